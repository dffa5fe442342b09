//! The search for short automata: enumeration, exact state merging and noise-tolerant state
//! merging.

use std::collections::BTreeMap;

use super::machine::{Machine, Sample};
use crate::error::Result;
use crate::learn::cost::compute_choice_bits;
use crate::learn::state_merging::Merger;
use crate::math::gamma::log2_gamma;
use crate::select::{Criterion, Problem};

/// The label error probabilities to merge under, after exact merging. Values far below the true
/// rate separate states that differ on few strings.
const NOISE_LEVELS: [f64; 5] = [0.05, 0.15, 0.01, 0.001, 0.0001];

/// The numbers of blue states that one merging step compares, one per round.
const WINDOW_SIZES: [usize; 3] = [16, 4, 64];

/// Step budgets: for enumeration; for the first merging run; for all later runs together; and for
/// the local search on a primary or a secondary candidate.
const ENUMERATION_STEPS: u64 = 4_000_000;
const FIRST_MERGING_STEPS: u64 = 2_000_000_000;
const LATER_MERGING_STEPS: u64 = 100_000_000;
const LOCAL_SEARCH_STEPS: u64 = 60_000_000;
const SHORT_LOCAL_SEARCH_STEPS: u64 = 4_000_000;

/// The state limit for noise-tolerant merging. A machine with more states overfits the noise.
const MAX_NOISY_STATES: usize = 128;

/// The transition limit for enumeration, which bounds its recursion depth.
const MAX_ENUMERATED_TRANSITIONS: usize = 512;

/// Machines with up to this many states are always searched, regardless of their cost bound.
const ALWAYS_SEARCHED_STATES: usize = 16;

/// A search that records the best automaton for each state count.
pub struct Search<'a> {
    sample: &'a Sample,
    problem: &'a Problem<'a>,
    max_states: usize,
    /// The remaining step budget for merging.
    remaining_steps: u64,
    pub best_by_size: BTreeMap<usize, Machine>,
    /// Enumeration has proved that no machine with fewer states is consistent with all labels.
    pub state_lower_bound: usize,
}

impl<'a> Search<'a> {
    pub fn run(sample: &'a Sample, problem: &'a Problem<'a>, max_states: usize) -> Result<Self> {
        let (best_by_size, remaining_steps) = (BTreeMap::new(), FIRST_MERGING_STEPS);
        let mut search = Self {
            sample,
            problem,
            max_states,
            remaining_steps,
            best_by_size,
            state_lower_bound: 1,
        };
        search.record_machine(sample.build_machine(&vec![0; sample.tree.symbol_count()], 1));
        search.enumerate_machines()?;
        let stage = problem.progress.start_stage((WINDOW_SIZES.len() * NOISE_LEVELS.len()) as u64);
        for window in WINDOW_SIZES {
            let previous_bits = search.find_shortest().cost.total();
            if !search.has_significant_exact_fit() {
                search.run_merging(window, f64::MIN, usize::MAX, &sample.build_exact_evidence())?;
            }
            search.remaining_steps = search.remaining_steps.min(LATER_MERGING_STEPS);
            for noise in NOISE_LEVELS {
                if !search.has_significant_exact_fit() {
                    // A single label error must not create a new state.
                    let min_evidence = libm::log2(noise);
                    search.run_merging(
                        window,
                        min_evidence,
                        usize::MAX,
                        &sample.build_noisy_evidence(noise),
                    )?;
                }
                stage.advance(1)?;
            }
            // Stop when two rounds give the same total and it is under half the one-state total.
            let current_bits = search.find_shortest().cost.total();
            if current_bits == previous_bits
                && 2.0 * current_bits < search.best_by_size[&1].cost.total()
            {
                break;
            }
        }
        search.search_smaller_machines()?;
        while let Some(larger) = sample.split_state(search.find_shortest(), LOCAL_SEARCH_STEPS)
            && larger.state_count() <= max_states
        {
            let previous_bits = search.find_shortest().cost.total();
            search.record_machine(sample.run_local_search(larger, LOCAL_SEARCH_STEPS));
            problem.progress.check_interrupted()?;
            if search.find_shortest().cost.total() >= previous_bits {
                break;
            }
        }
        Ok(search)
    }

    fn record_machine(&mut self, machine: Machine) {
        let best =
            self.best_by_size.entry(machine.state_count()).or_insert_with(|| machine.clone());
        if self.problem.options.criterion.compare(machine.cost, best.cost).is_lt() {
            *best = machine;
        }
    }

    fn find_shortest(&self) -> &Machine {
        let by_total = |a: &&Machine, b: &&Machine| a.cost.total().total_cmp(&b.cost.total());
        self.best_by_size
            .values()
            .min_by(by_total)
            .expect("the one-state machine is always recorded")
    }

    /// Returns whether a machine without exceptions is too short to be a random fit.
    fn has_significant_exact_fit(&self) -> bool {
        let is_exact = |machine: &&Machine| machine.exception_count == 0;
        let one_state_bits = self.best_by_size[&1].cost.total();
        self.best_by_size.values().filter(is_exact).any(|machine| {
            4.0 * machine.cost.total() < one_state_bits || machine.state_count() == 1
        })
    }

    /// Runs Gold's identification by enumeration: finds the first machine, in order of size, that
    /// is consistent with all labels. Machines that share an inconsistent partial assignment are
    /// pruned together.
    fn enumerate_machines(&mut self) -> Result<()> {
        let (mut merger, agreement) =
            (Merger::new(self.sample.tree.clone()), self.sample.build_exact_evidence());
        let max_enumerated_states =
            MAX_ENUMERATED_TRANSITIONS / self.sample.tree.symbol_count().max(1);
        for state_count in 1..=self.max_states.min(max_enumerated_states) {
            self.problem.progress.check_interrupted()?;
            match complete_machine(&mut merger, state_count, &agreement) {
                Some(false) => self.state_lower_bound = state_count + 1,
                Some(true) => {
                    self.record_machine(self.sample.build_merged_machine(&merger));
                    break;
                }
                None => break,
            }
        }
        Ok(())
    }

    /// Merges states by `evidence`, and creates a new state where that is below `min_evidence` and
    /// there are fewer than `state_limit`. Aborts once the structure alone costs more than the best
    /// recorded machine.
    fn run_merging(
        &mut self,
        window: usize,
        min_evidence: f64,
        state_limit: usize,
        evidence: &impl Fn(&[u32], &[u32]) -> f64,
    ) -> Result<()> {
        let mut merger = Merger::new(self.sample.tree.clone());
        let (is_exact, is_ml) =
            (min_evidence == f64::MIN, self.problem.options.criterion == Criterion::Ml);
        let best_length =
            if is_exact && is_ml { f64::MAX } else { self.find_shortest().cost.total() };
        let max_states = self.max_states.min(if is_exact { usize::MAX } else { MAX_NOISY_STATES });
        let (mut transition_count, step_budget) = (0.0, self.remaining_steps);
        loop {
            self.problem.progress.check_interrupted()?;
            self.remaining_steps = step_budget.saturating_sub(merger.step_count());
            let state_count = merger.red_states().len();
            let structure_bits = state_count as f64
                + transition_count * compute_choice_bits(state_count)
                - log2_gamma(state_count as f64);
            if state_count > max_states
                || state_count > ALWAYS_SEARCHED_STATES && structure_bits > best_length
                || self.remaining_steps == 0
            {
                return Ok(());
            }
            let (window, min_evidence) = if state_count < state_limit {
                (window, min_evidence)
            } else {
                (1, f64::NEG_INFINITY)
            };
            if !merger.advance(window, min_evidence, evidence) {
                break;
            }
            transition_count += 1.0;
        }
        let machine = self.sample.build_merged_machine(&merger);
        let is_primary = state_limit == usize::MAX || state_limit == self.max_states;
        let budget = if is_primary { LOCAL_SEARCH_STEPS } else { SHORT_LOCAL_SEARCH_STEPS };
        if self.best_by_size.get(&machine.state_count()) != Some(&machine) {
            self.record_machine(self.sample.run_local_search(machine.clone(), budget));
            self.record_machine(machine);
        }
        Ok(())
    }

    /// Searches machines with fewer states, which have more exceptions.
    fn search_smaller_machines(&mut self) -> Result<()> {
        let state_count = self.find_shortest().state_count();
        self.remaining_steps = LATER_MERGING_STEPS / 4;
        let end = if self.has_significant_exact_fit() {
            state_count
        } else {
            state_count.max(ALWAYS_SEARCHED_STATES) + 1
        };
        let end = end.min(self.max_states).min(MAX_NOISY_STATES);
        let state_limits = std::iter::successors(Some(2), |state_limit| {
            Some(state_limit + 1.max(state_limit / 3))
        });
        let requested_size =
            self.problem.options.max_size.filter(|_| !self.has_significant_exact_fit());
        let evidence = self.sample.build_noisy_evidence(NOISE_LEVELS[0]);
        for state_limit in requested_size
            .into_iter()
            .chain(state_limits.take_while(|&state_limit| state_limit < end))
        {
            self.run_merging(WINDOW_SIZES[1], 0.0, state_limit, &evidence)?;
        }
        Ok(())
    }
}

/// Assigns every transition consistently with at most `max_states` states, and returns whether that
/// is possible. Returns `None` if the step budget is exhausted.
fn complete_machine(
    merger: &mut Merger,
    max_states: usize,
    agreement: &impl Fn(&[u32], &[u32]) -> f64,
) -> Option<bool> {
    let Some(&blue) = merger.compute_fringe().first() else { return Some(true) };
    let (checkpoint, red_count) = (merger.checkpoint(), merger.red_states().len());
    if merger.step_count() > ENUMERATION_STEPS {
        return None;
    }
    for red_index in 0..max_states.min(red_count + 1) {
        let is_consistent = match merger.red_states().get(red_index) {
            Some(&red_state) => merger.merge(blue, red_state, 0.0, agreement) >= 0.0,
            None => {
                merger.promote(blue);
                true
            }
        };
        if is_consistent && complete_machine(merger, max_states, agreement)? {
            return Some(true);
        }
        merger.restore(checkpoint);
    }
    Some(false)
}
