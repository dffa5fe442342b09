//! The built-in families. To add one, define its [`Family`] in a file and append it to the list.

mod chain;
mod change;
mod cm;
mod compressor;
mod generator;
mod independent;
mod monotone;
mod periodic;

use super::spec::{Family, Spec};

/// Returns the built-in families, in descending order of prior weight.
pub(super) fn create_built_in_families() -> Vec<Family> {
    vec![
        independent::create_uniform_family(),
        independent::create_bernoulli_family(),
        independent::create_categorical_family(),
        chain::create_markov_family(),
        chain::create_ctw_family(),
        chain::create_tree_family(),
        periodic::create_periodic_family(),
        generator::create_generator_family(),
        cm::create_cm_family(),
        change::create_switch_family(),
        change::create_switching_family(),
        change::create_recent_family(),
        periodic::create_period_family(),
        chain::create_random_tree_family(),
        compressor::create_compressor_family(),
        monotone::create_monotone_family(),
    ]
}

impl Spec {
    /// Returns whether it has no parameters to learn: true for `markov(1, 0.1, 0.9)`, false for
    /// `markov(1)`.
    pub(crate) fn is_fully_specified(&self) -> bool {
        self.collect_nodes().into_iter().all(|node| match node.family.name {
            "uniform" | "tree" | "random-tree" | "periodic" | "switch" => true,
            "markov" => node.child_specs().next().is_some(),
            _ => node.fixed_probabilities().is_some(),
        })
    }
}
