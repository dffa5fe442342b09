//! Probabilistic automata, found by merging the states of the set's prefix tree.
//!
//! Transitions are deterministic. Each state emits a symbol or the end, with unknown frequencies.

mod local_search;
mod merge;

use rayon::prelude::*;

use self::merge::{ExplicitTransitions, REJECTION_THRESHOLDS, merge_states};
use super::symbol_table::END;
use crate::error::Result;
use crate::learn::Dirichlet;
use crate::learn::cost::{compute_choice_bits, compute_natural_bits};
use crate::learn::state_merging::PrefixTree;
use crate::math::gamma::log2_gamma;
use crate::progress::Progress;

/// The maximum of symbols × outcomes in a prefix tree. A larger set is subsampled for the search.
const MAX_CELLS: usize = 1 << 23;

/// The candidate pseudocounts per outcome and state. An automaton's description selects one.
const PSEUDOCOUNTS: [f64; 4] = [1.0, 0.3, 0.08, 0.02];

pub struct Automaton {
    outcome_count: usize,
    transitions: ExplicitTransitions,
    /// The next state and the count for each (state, outcome). `END` leads to the initial state, 0.
    next: Vec<u32>,
    counts: Vec<u32>,
    totals: Vec<u32>,
    code: Dirichlet,
    pub structure_bits: f64,
    pub data_bits: f64,
}

impl Automaton {
    /// Returns the distinct automata that the searches find for `strings`, which must be sorted.
    pub fn find_candidates(
        strings: &[Vec<u32>],
        outcome_count: usize,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let (symbol_count, capacity) = (
            strings.iter().map(|string| string.len() + 1).sum::<usize>(),
            MAX_CELLS / outcome_count,
        );
        let (mut tree, mut remaining) =
            (PrefixTree::new(outcome_count, outcome_count), 2 * capacity);
        let mut sample = Vec::new();
        for string in strings.iter().step_by(symbol_count.div_ceil(capacity)) {
            let string = &string[..string.len().min(remaining)];
            tree.insert(string, |counts, next| counts[next.unwrap_or(END) as usize] += 1)?;
            sample.extend(string.iter().chain(&[END]));
            remaining -= string.len();
        }
        let all_symbols =
            Vec::from_iter(strings.iter().flat_map(|string| string.iter().chain(&[END])).copied());
        let code = Dirichlet::new(outcome_count, symbol_count.min(1 << 16));
        let stage = progress.start_stage(3 * REJECTION_THRESHOLDS.len() as u64);
        let search = |rejection_threshold| {
            let transitions = merge_states(tree.clone(), &code, rejection_threshold, progress)?;
            stage.advance(1)?;
            let best = Self::from_transitions(
                transitions,
                &sample,
                Dirichlet::new(outcome_count, 0),
                outcome_count,
            )
            .run_local_search(&sample, progress)?;
            stage.advance(1)?;
            let codes = PSEUDOCOUNTS.map(|pseudocount| {
                Dirichlet::with_concentration(pseudocount * outcome_count as f64, outcome_count, 0)
            });
            let fitted = codes.map(|code| {
                Self::from_transitions(best.transitions.clone(), &all_symbols, code, outcome_count)
            });
            stage.advance(1)?;
            Ok(fitted
                .into_iter()
                .min_by(|a, b| a.data_bits.total_cmp(&b.data_bits))
                .unwrap_or(best))
        };
        let mut automata =
            REJECTION_THRESHOLDS.into_par_iter().map(search).collect::<Result<Vec<_>>>()?;
        automata.sort_by(|a, b| a.transitions.cmp(&b.transitions));
        automata.dedup_by(|a, b| a.transitions == b.transitions);
        Ok(automata)
    }

    /// Builds the automaton with the explicit `transitions` and counts `text`, a concatenation of
    /// terminated strings. Any other transition goes to the most frequent target of its symbol.
    ///
    /// The description codes the state count n, which transitions are explicit, and log n bits for
    /// each of them, minus log (n − 1)! for the equivalent state numberings, then the pseudocount.
    fn from_transitions(
        transitions: ExplicitTransitions,
        text: &[u32],
        code: Dirichlet,
        outcome_count: usize,
    ) -> Self {
        let transitions = remove_unreachable_states(&transitions, outcome_count);
        let state_count = transitions.len() / outcome_count;
        let default_targets = Vec::from_iter((0..outcome_count).map(|outcome| {
            let mut in_degrees = vec![0; state_count];
            transitions[outcome..]
                .iter()
                .step_by(outcome_count)
                .flatten()
                .for_each(|&target| in_degrees[target as usize] += 1);
            (0..state_count as u32)
                .rev()
                .max_by_key(|&state| in_degrees[state as usize])
                .unwrap_or(0)
        }));
        let next = Vec::from_iter(
            transitions
                .iter()
                .zip(default_targets.iter().cycle())
                .map(|(transition, &default_target)| transition.unwrap_or(default_target)),
        );
        let mut counts = vec![0; next.len()];
        text.iter().fold(0, |state, &outcome| {
            let edge = state * outcome_count + outcome as usize;
            counts[edge] += 1;
            next[edge] as usize
        });
        let (edge_count, explicit_count) =
            (state_count * (outcome_count - 2), transitions.iter().flatten().count());
        let mask_bits = Dirichlet::new(2, 0).compute_code_length(
            [explicit_count as u32, (edge_count - explicit_count) as u32].into_iter(),
        );
        let target_bits = explicit_count as f64 * compute_choice_bits(state_count)
            - log2_gamma(state_count as f64);
        Self {
            structure_bits: compute_natural_bits(state_count - 1)
                + mask_bits
                + target_bits
                + compute_choice_bits(PSEUDOCOUNTS.len()),
            data_bits: counts
                .chunks(outcome_count)
                .map(|row| code.compute_code_length(row.iter().copied().filter(|&count| count > 0)))
                .sum(),
            totals: counts.chunks(outcome_count).map(|row| row.iter().sum()).collect(),
            outcome_count,
            transitions,
            next,
            counts,
            code,
        }
    }

    pub fn name(&self) -> String {
        format!("{}-state automaton", self.totals.len())
    }

    pub fn next_state(&self, state: u32, outcome: u32) -> u32 {
        self.next[state as usize * self.outcome_count + outcome as usize]
    }

    /// Returns the probability of `outcome` in `state`, given `count` additional occurrences in
    /// `total` additional visits.
    pub fn compute_probability(&self, state: u32, outcome: u32, count: u32, total: u32) -> f64 {
        let training_count = self.counts[state as usize * self.outcome_count + outcome as usize];
        self.code.compute_probability(training_count + count, self.totals[state as usize] + total)
    }
}

/// Returns the transitions of the reachable states, renumbered in breadth-first order.
fn remove_unreachable_states(
    transitions: &[Option<u32>],
    outcome_count: usize,
) -> ExplicitTransitions {
    let (mut order, mut new_indices) = (vec![0], vec![None; transitions.len() / outcome_count]);
    new_indices[0] = Some(0);
    let mut renumbered = Vec::with_capacity(transitions.len());
    while let Some(&state) = order.get(renumbered.len() / outcome_count) {
        for target in &transitions[state as usize * outcome_count..][..outcome_count] {
            renumbered.push(target.map(|target| {
                *new_indices[target as usize].get_or_insert_with(|| {
                    order.push(target);
                    order.len() as u32 - 1
                })
            }));
        }
    }
    renumbered
}
