//! Prefix trees, and state merging in Lang, Pearlmutter and Price's blue-fringe framework.

use std::cmp::Reverse;

use crate::error::{Error, Result};

/// The maximum number of transitions and counters in a prefix tree (256 MiB). A search copies the
/// tree.
const MAX_ENTRIES: usize = 1 << 26;

/// The sentinel for a missing transition.
const NO_TRANSITION: u32 = u32::MAX;

/// A trie with one state per prefix of the inserted strings, and caller-defined counters per state.
/// State 0 is the empty prefix, and parents precede their children.
#[derive(Clone, Debug)]
pub struct PrefixTree {
    symbol_count: usize,
    counters_per_state: usize,
    transitions: Vec<u32>,
    counts: Vec<u32>,
    /// The number of strings that pass through or end at each state.
    weights: Vec<u32>,
}

impl PrefixTree {
    /// Creates an empty tree over `symbol_count` symbols, with `counters_per_state` counters.
    pub fn new(symbol_count: usize, counters_per_state: usize) -> Self {
        Self {
            symbol_count,
            counters_per_state,
            transitions: vec![NO_TRANSITION; symbol_count],
            counts: vec![0; counters_per_state],
            weights: vec![0],
        }
    }

    /// Inserts `string`. `update_counts` receives the counters of each state on its path and the
    /// next symbol, which is `None` at the end.
    pub fn insert(
        &mut self,
        string: &[u32],
        mut update_counts: impl FnMut(&mut [u32], Option<u32>),
    ) -> Result<()> {
        let mut state = 0;
        for symbol in string.iter().copied().map(Some).chain([None]) {
            self.weights[state] += 1;
            update_counts(
                &mut self.counts[state * self.counters_per_state..][..self.counters_per_state],
                symbol,
            );
            let Some(symbol) = symbol else { break };
            let edge = state * self.symbol_count + symbol as usize;
            if self.transitions[edge] == NO_TRANSITION {
                if self.transitions.len() + self.counts.len() > MAX_ENTRIES {
                    let limit = MAX_ENTRIES / (self.symbol_count + self.counters_per_state);
                    let message =
                        format!("the strings have over {limit} prefixes; use fewer of them");
                    return Err(Error::limit(message));
                }
                self.transitions[edge] = self.state_count() as u32;
                self.transitions.resize(self.transitions.len() + self.symbol_count, NO_TRANSITION);
                self.counts.resize(self.counts.len() + self.counters_per_state, 0);
                self.weights.push(0);
            }
            state = self.transitions[edge] as usize;
        }
        Ok(())
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.weights.len()
    }

    /// The alphabet size.
    pub fn symbol_count(&self) -> usize {
        self.symbol_count
    }

    /// Returns the target of the transition from `state` on `symbol`, if there is one.
    pub fn next_state(&self, state: usize, symbol: usize) -> Option<usize> {
        Some(self.transitions[state * self.symbol_count + symbol])
            .filter(|&target| target != NO_TRANSITION)
            .map(|target| target as usize)
    }

    /// The counters of `state`.
    #[inline]
    pub fn counts(&self, state: usize) -> &[u32] {
        &self.counts[state * self.counters_per_state..][..self.counters_per_state]
    }

    /// Combines the counts of `source` into those of `target` by `operation`: addition to merge,
    /// subtraction to undo.
    #[inline]
    fn combine_counts(
        &mut self,
        target: usize,
        source: usize,
        operation: impl Fn(u32, u32) -> u32,
    ) {
        self.weights[target] = operation(self.weights[target], self.weights[source]);
        let (target, source) = (target * self.counters_per_state, source * self.counters_per_state);
        (0..self.counters_per_state).for_each(|i| {
            self.counts[target + i] = operation(self.counts[target + i], self.counts[source + i])
        });
    }
}

/// The index of a transition from a red state to a blue state, which is the root of a subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlueEdge(usize);

/// A position in the undo log of a [`Merger`].
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint([usize; 3]);

/// A partially merged prefix tree. Red states are confirmed states of the automaton, and the other
/// states form subtrees below them.
#[derive(Clone, Debug)]
pub struct Merger {
    graph: PrefixTree,
    red_states: Vec<usize>,
    is_red: Vec<bool>,
    /// The undo log: merged pairs of states, and transitions with their previous targets.
    merged_pairs: Vec<(u32, u32)>,
    redirected: Vec<(usize, u32)>,
    pending: Vec<(u32, u32)>,
    step_count: u64,
}

impl Merger {
    /// Creates a merger in which only the start state is red.
    pub fn new(graph: PrefixTree) -> Self {
        let is_red = (0..graph.state_count()).map(|state| state == 0).collect();
        let (merged_pairs, redirected, pending) = Default::default();
        Self {
            graph,
            red_states: vec![0],
            is_red,
            merged_pairs,
            redirected,
            pending,
            step_count: 0,
        }
    }

    /// The red states, beginning with the start state.
    pub fn red_states(&self) -> &[usize] {
        &self.red_states
    }

    /// Returns the target of each red state on each symbol as an index into
    /// [`red_states`](Self::red_states), or `None` if the target is missing or not red.
    pub fn build_transitions(&self) -> Vec<Option<u32>> {
        let mut red_indices = vec![None; self.graph.state_count()];
        self.red_states
            .iter()
            .zip(0..)
            .for_each(|(&state, index)| red_indices[state] = Some(index));
        let targets = |&state| {
            (0..self.graph.symbol_count).map(move |symbol| self.graph.next_state(state, symbol))
        };
        self.red_states.iter().flat_map(targets).map(|target| red_indices[target?]).collect()
    }

    /// The number of state pairs compared and transitions scanned so far.
    pub fn step_count(&self) -> u64 {
        self.step_count
    }

    /// Returns the transitions to blue states, in descending order of string count.
    pub fn compute_fringe(&mut self) -> Vec<BlueEdge> {
        let PrefixTree { symbol_count, transitions, weights, .. } = &self.graph;
        let edges = self
            .red_states
            .iter()
            .flat_map(|state| state * symbol_count..(state + 1) * symbol_count);
        let is_blue = |&edge: &usize| {
            transitions[edge] != NO_TRANSITION && !self.is_red[transitions[edge] as usize]
        };
        let mut fringe: Vec<_> = edges.filter(is_blue).map(BlueEdge).collect();
        fringe.sort_by_key(|blue| Reverse(weights[transitions[blue.0] as usize]));
        self.step_count += (self.red_states.len() * symbol_count) as u64;
        fringe
    }

    /// Promotes the target of `blue` to a red state.
    pub fn promote(&mut self, blue: BlueEdge) {
        let state = self.graph.transitions[blue.0] as usize;
        self.is_red[state] = true;
        self.red_states.push(state);
    }

    /// Folds the subtree at `blue` into `red_state`, and returns the sum of `evidence` over the
    /// counters of each merged pair of states. If the sum falls below `abort_threshold`, returns −∞
    /// and leaves a partial merge that must be [undone](Self::restore).
    pub fn merge(
        &mut self,
        blue: BlueEdge,
        red_state: usize,
        abort_threshold: f64,
        evidence: &impl Fn(&[u32], &[u32]) -> f64,
    ) -> f64 {
        let (graph, mut total_evidence) = (&mut self.graph, 0.0);
        let root = std::mem::replace(&mut graph.transitions[blue.0], red_state as u32);
        self.redirected.push((blue.0, root));
        self.pending.clear();
        self.pending.push((red_state as u32, root));
        while let Some(pair) = self.pending.pop() {
            let (target, source) = (pair.0 as usize, pair.1 as usize);
            self.step_count += 1;
            total_evidence += evidence(graph.counts(target), graph.counts(source));
            if total_evidence < abort_threshold {
                return f64::NEG_INFINITY;
            }
            graph.combine_counts(target, source, |a, b| a + b);
            self.merged_pairs.push(pair);
            for symbol in 0..graph.symbol_count {
                let edge = target * graph.symbol_count + symbol;
                match (
                    graph.transitions[edge],
                    graph.transitions[source * graph.symbol_count + symbol],
                ) {
                    (_, NO_TRANSITION) => {}
                    (NO_TRANSITION, child) => {
                        self.redirected.push((edge, NO_TRANSITION));
                        graph.transitions[edge] = child;
                    }
                    pair => self.pending.push(pair),
                }
            }
        }
        total_evidence
    }

    /// Returns the current position in the undo log.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint([self.merged_pairs.len(), self.redirected.len(), self.red_states.len()])
    }

    /// Undoes every merge and promotion since `checkpoint`.
    pub fn restore(&mut self, Checkpoint([merged_count, redirected_count, red_count]): Checkpoint) {
        for (target, source) in self.merged_pairs.drain(merged_count..).rev() {
            self.graph.combine_counts(target as usize, source as usize, |a, b| a - b);
        }
        self.redirected
            .drain(redirected_count..)
            .rev()
            .for_each(|(edge, previous_target)| self.graph.transitions[edge] = previous_target);
        self.red_states.drain(red_count..).for_each(|state| self.is_red[state] = false);
    }

    /// Returns the red state with the highest evidence for a merge with `blue`, and that evidence.
    fn find_best_merge(
        &mut self,
        blue: BlueEdge,
        abort_threshold: f64,
        evidence: &impl Fn(&[u32], &[u32]) -> f64,
    ) -> (usize, f64) {
        let (checkpoint, mut best) = (self.checkpoint(), (0, f64::NEG_INFINITY));
        for index in 0..self.red_states.len() {
            let total_evidence =
                self.merge(blue, self.red_states[index], abort_threshold, evidence);
            self.restore(checkpoint);
            if total_evidence > best.1 {
                best = (self.red_states[index], total_evidence);
            }
        }
        best
    }

    /// Runs one step of evidence-driven merging over the `window` blue states with the most
    /// strings: promotes the first whose best evidence is below `min_evidence`, or else performs
    /// the best merge. Returns `false` if there was no blue state.
    pub fn advance(
        &mut self,
        window: usize,
        min_evidence: f64,
        evidence: &impl Fn(&[u32], &[u32]) -> f64,
    ) -> bool {
        /// A merge is aborted once its evidence is this many bits below `min_evidence`.
        const ABORT_MARGIN_BITS: f64 = 24.0;
        let mut best: Option<(BlueEdge, usize, f64)> = None;
        for blue in self.compute_fringe().into_iter().take(window) {
            let (red_state, total_evidence) =
                self.find_best_merge(blue, min_evidence - ABORT_MARGIN_BITS, evidence);
            if total_evidence < min_evidence {
                self.promote(blue);
                return true;
            }
            best = best.filter(|best| best.2 >= total_evidence).or(Some((
                blue,
                red_state,
                total_evidence,
            )));
        }
        best.map(|(blue, red_state, _)| self.merge(blue, red_state, f64::NEG_INFINITY, evidence))
            .is_some()
    }
}
