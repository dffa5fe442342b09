//! The output distribution D(n) of all Turing machines of n states and two symbols.
//!
//! The formalism is Delahaye and Zenil's. A rule writes, moves and enters a state, or else writes
//! and halts without moving. The output is the cells that the head has visited. Each machine runs
//! twice: on a tape of zeros, and on a tape of ones.

mod rules;
mod run;
mod search;

use std::collections::HashMap;

use serde::Serialize;

use super::format_bits;
use crate::error::{Error, Result, check_limits};
use crate::message::{Parameter, message};
use crate::parallel::for_each_in_order;
use crate::progress::Progress;
use rules::{MAX_STATES, PartialMachine, count_completions};
use search::{SearchResult, WILDCARD_SYMBOL};

/// By number of states: Radó's busy beaver step counts, after which no machine halts, and a
/// conventional limit for five states.
const DEFAULT_STEPS: [usize; MAX_STATES] = [1, 6, 21, 107, 500];

/// The number of defined rules at which the tree is split into parallel tasks. Five states give
/// 1,676 branches.
const SPLIT_DEPTH: usize = 4;

/// The options of `kolmos enumerate turing`.
#[derive(Clone, Copy, Debug)]
pub struct Turing {
    /// The number of states, from 1 to 5.
    pub states: usize,
    /// The steps that a machine may take, up to 10000 (default: enough for all that halt; 500 for
    /// five states).
    pub steps: Option<usize>,
    /// List only strings of up to this length.
    pub max_length: Option<usize>,
    /// List only the least of a string, its mirror image and their complements, whose counts agree.
    pub distinct: bool,
}

/// The output distribution of all machines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OutputDistribution {
    /// The number of states.
    pub states: usize,
    /// The step limit, including the halting step.
    pub steps: usize,
    /// The number of machines: (4 × states + 2)^(2 × states).
    pub machines: u64,
    /// The number of halting runs, out of two runs per machine. It is the sum of all counts.
    pub halting: u64,
    /// The number of machines that halt on a tape of zeros: half of `halting`.
    pub halting_blank0: u64,
    /// The outputs, the most frequent first.
    pub strings: Vec<Output>,
}

/// A string that some machine prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Output {
    /// The string.
    pub string: String,
    /// The number of runs that print it.
    pub count: u64,
    /// −log₂ D(x), where D(x) is its fraction of the halting runs.
    pub bits: f64,
}

impl Turing {
    /// The maximum step limit.
    pub const MAX_STEPS: usize = 10_000;

    /// Creates the options to list all outputs of the machines with `states` states, at the default
    /// step limit.
    pub fn of(states: usize) -> Self {
        Self { states, steps: None, max_length: None, distinct: false }
    }

    /// Runs the machines, on all threads.
    pub fn enumerate(&self, progress: &Progress) -> Result<OutputDistribution> {
        let states = self.states;
        check_limits("states", states, 1..=MAX_STATES)?;
        let steps = self.steps.unwrap_or(DEFAULT_STEPS[states - 1]);
        check_limits("steps", steps, 1..=Self::MAX_STEPS)?;
        if self.max_length == Some(0) {
            return Err(Error::invalid(message!(
                "{} must be 1 or more",
                Parameter::new("max_length")
            )));
        }
        let SearchResult { mut outputs, branches } =
            SearchResult::search_subtree(&PartialMachine::new(states), steps, SPLIT_DEPTH);
        let stage = progress.start_stage(branches.len() as u64);
        for_each_in_order(
            &branches,
            |branch| SearchResult::search_subtree(branch, steps, usize::MAX).outputs,
            |branch_outputs| {
                branch_outputs
                    .into_iter()
                    .for_each(|(tape, n)| *outputs.entry(tape).or_default() += n);
                stage.advance(1)
            },
        )?;
        let counts = expand_symmetries(&outputs);
        let halting = counts.values().sum();
        let listed = counts.into_iter().filter(|(bits, _)| {
            self.max_length.is_none_or(|max_length| bits.len() <= max_length)
                && (!self.distinct || list_symmetries(bits).iter().all(|variant| bits <= variant))
        });
        let mut strings = Vec::from_iter(listed.map(|(bits, count)| Output {
            string: format_bits(bits),
            count,
            bits: libm::log2(halting as f64 / count as f64),
        }));
        strings.sort_unstable_by(|a, b| {
            (b.count, a.string.len(), &a.string).cmp(&(a.count, b.string.len(), &b.string))
        });
        let machines = count_completions(states, 2 * states);
        Ok(OutputDistribution {
            states,
            steps,
            machines,
            halting,
            halting_blank0: halting / 2,
            strings,
        })
    }
}

/// Returns `bits`, its reversal, and their complements.
fn list_symmetries(bits: &[bool]) -> [Vec<bool>; 4] {
    let reversed = Vec::from_iter(bits.iter().rev().copied());
    let complement = |bits: &[bool]| bits.iter().map(|bit| !bit).collect();
    [bits.to_vec(), complement(bits), complement(&reversed), reversed]
}

/// Returns the count of each string. Half of the machines counted for an output produce its
/// reversal, and on a tape of ones equally many produce the complements.
fn expand_symmetries(outputs: &HashMap<Box<[u8]>, u64>) -> HashMap<Vec<bool>, u64> {
    let mut counts = HashMap::new();
    for (tape, count) in outputs {
        for final_bit in [false, true] {
            let bits = tape
                .iter()
                .map(|&cell| if cell == WILDCARD_SYMBOL { final_bit } else { cell == 1 });
            for variant in list_symmetries(&Vec::from_iter(bits)) {
                *counts.entry(variant).or_default() += count / 2;
            }
        }
    }
    counts
}
