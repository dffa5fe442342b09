//! The state of the grammar mixture at a position within a string.

use std::collections::HashMap;

use super::automaton::Automaton;
use super::context_tree::{ContextTree, CountOverlay, History};
use crate::model::Weights;

#[derive(Clone)]
pub struct MixtureState<'a> {
    tree: &'a ContextTree,
    automata: &'a [Automaton],
    /// The weights of the context trees, then of the automata.
    weights: Weights,
    history: History,
    states: Vec<u32>,
    overlay: CountOverlay,
    /// For each automaton, the counts added since the training set, keyed by (state, outcome). An
    /// outcome of `None` holds the state's total.
    visit_counts: Vec<HashMap<(u32, Option<u32>), u32>>,
}

impl<'a> MixtureState<'a> {
    /// Returns the state at the start of a string.
    pub(super) fn new(tree: &'a ContextTree, automata: &'a [Automaton], weights: Weights) -> Self {
        let (states, visit_counts) =
            (vec![0; automata.len()], vec![HashMap::new(); automata.len()]);
        Self {
            tree,
            automata,
            weights,
            history: 0,
            states,
            overlay: CountOverlay::default(),
            visit_counts,
        }
    }

    /// Returns the state at the start of a string, for a mixture of the context trees only.
    pub fn from_tree(tree: &'a ContextTree) -> Self {
        Self::new(tree, &[], Weights::from_bits(tree.code_lengths().map(|entry| entry.1)))
    }

    /// Returns the probability of `outcome` under each tree, then under each automaton.
    fn compute_likelihoods(&self, tree_probabilities: &[f64], outcome: u32) -> Vec<f64> {
        let automata = self.automata.iter().zip(&self.states).zip(&self.visit_counts);
        let probabilities = automata.map(|((automaton, &state), visit_counts)| {
            let [count, total] =
                [Some(outcome), None].map(|key| *visit_counts.get(&(state, key)).unwrap_or(&0));
            automaton.compute_probability(state, outcome, count, total)
        });
        tree_probabilities.iter().copied().chain(probabilities).collect()
    }

    fn mix_likelihoods(&self, likelihoods: &[f64]) -> f64 {
        let weights = self.weights.mantissas();
        weights.iter().zip(likelihoods).map(|(weight, likelihood)| weight * likelihood).sum::<f64>()
            / weights.iter().sum::<f64>()
    }

    /// Returns the probability that `outcome` is next.
    pub fn compute_probability(&self, outcome: u32) -> f64 {
        self.mix_likelihoods(
            &self.compute_likelihoods(
                &self.tree.predict(&self.overlay, self.history, outcome),
                outcome,
            ),
        )
    }

    /// Returns the probability of each outcome.
    pub fn compute_distribution(&self) -> Vec<f64> {
        (0..self.tree.outcome_count() as u32)
            .map(|outcome| self.compute_probability(outcome))
            .collect()
    }

    /// Counts `outcome`, advances past it and returns its code length. `END` starts a new string.
    pub fn update(&mut self, outcome: u32) -> f64 {
        let tree_probabilities = self.tree.update(&mut self.overlay, self.history, outcome);
        let likelihoods = self.compute_likelihoods(&tree_probabilities, outcome);
        for (visit_counts, &state) in self.visit_counts.iter_mut().zip(&self.states) {
            [Some(outcome), None]
                .into_iter()
                .for_each(|key| *visit_counts.entry((state, key)).or_default() += 1);
        }
        self.advance(&likelihoods, outcome)
    }

    /// Advances past `outcome` without counting it, so that clones stay small.
    pub(super) fn advance_without_counting(&mut self, outcome: u32) {
        let tree_probabilities = self.tree.predict(&self.overlay, self.history, outcome);
        self.advance(&self.compute_likelihoods(&tree_probabilities, outcome), outcome);
    }

    fn advance(&mut self, likelihoods: &[f64], outcome: u32) -> f64 {
        let bits = -libm::log2(self.mix_likelihoods(likelihoods));
        self.weights.update(likelihoods);
        self.history = self.tree.advance_history(self.history, outcome);
        self.states
            .iter_mut()
            .zip(self.automata)
            .for_each(|(state, automaton)| *state = automaton.next_state(*state, outcome));
        bits
    }
}
