//! Conversion between per-symbol probabilities and per-decision probabilities.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::Predictor;
use crate::data::{Alphabet, Symbol};

/// Independent symbols with fixed probabilities, which may be 0.
#[derive(Clone, Debug)]
pub struct Categorical {
    alphabet: Alphabet,
    /// P(bit = 1) at each decision node, in heap order: the children of node n are 2n and 2n + 1.
    node_probabilities: Arc<[f64]>,
}

impl Categorical {
    /// Creates a distribution on 0, 1, … proportional to `masses`, which must not be empty.
    pub fn new(masses: &[f64]) -> Self {
        let alphabet = Alphabet::with_max_symbol(masses.len() as Symbol - 1);
        let leaf_count = 1 << alphabet.depth();
        let (mut sums, mut node_probabilities) = (vec![0.0; 2 * leaf_count], vec![0.0; leaf_count]);
        sums[leaf_count..][..masses.len()].copy_from_slice(masses);
        for node in (1..leaf_count).rev() {
            sums[node] = sums[2 * node] + sums[2 * node + 1];
            node_probabilities[node] = Self::compute_p_one(sums[2 * node], sums[2 * node + 1]);
        }
        Self { alphabet, node_probabilities: node_probabilities.into() }
    }

    /// Gives the same result as `Self::new(masses).probabilities(symbol, bit_probabilities)`, with
    /// no allocation. It overwrites `masses` with the sums of subtrees.
    #[inline(always)]
    pub(super) fn compute_path_probabilities(
        masses: &mut [f64],
        symbol: Symbol,
        bit_probabilities: &mut [f64],
    ) {
        let (mut node_count, mut node) = (masses.len(), symbol as usize);
        for p_one in bit_probabilities.iter_mut().rev() {
            let get_children = |masses: &[f64], parent: usize| {
                let one_child = 2 * parent + 1;
                (masses[2 * parent], if one_child < node_count { masses[one_child] } else { 0.0 })
            };
            node /= 2;
            let (zero_mass, one_mass) = get_children(masses, node);
            *p_one = Self::compute_p_one(zero_mass, one_mass);
            for parent in 0..node_count.div_ceil(2) {
                let (zero_mass, one_mass) = get_children(masses, parent);
                masses[parent] = zero_mass + one_mass;
            }
            node_count = node_count.div_ceil(2);
        }
    }

    /// Returns P(bit = 1) from the masses of both outcomes. The result is below 1 if `zero_mass` is
    /// positive.
    #[inline]
    pub(crate) fn compute_p_one(zero_mass: f64, one_mass: f64) -> f64 {
        match (zero_mass, one_mass) {
            (0.0, 0.0) => 0.5,
            (0.0, _) => 1.0,
            _ => (one_mass / (zero_mass + one_mass)).min(1.0f64.next_down()),
        }
    }
}

impl Predictor for Categorical {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let leaf = self.node_probabilities.len() | candidate as usize;
        for (height, p_one) in bit_probabilities.iter_mut().rev().enumerate() {
            *p_one = self.node_probabilities[leaf >> (height + 1)];
        }
    }

    fn update(&mut self, _: Symbol) {}
}

impl dyn Predictor + '_ {
    /// Returns the next-symbol distribution. The alphabet must be small enough to enumerate.
    pub fn distribution(&self) -> Vec<f64> {
        let alphabet = self.alphabet();
        let bit_probabilities = &mut [0.0; Alphabet::MAX_DEPTH][..alphabet.depth()];
        let probability = |symbol: Symbol| {
            // An odd symbol has the same decision nodes as the preceding even symbol.
            if symbol.is_multiple_of(2) {
                self.probabilities(symbol, bit_probabilities);
            }
            alphabet.probability(symbol, bit_probabilities)
        };
        (0..=alphabet.max_symbol()).map(probability).collect()
    }

    /// Returns the smallest symbol with the maximum probability, by best-first search.
    pub(crate) fn find_argmax_symbol(&self) -> Symbol {
        let alphabet = self.alphabet();
        let bit_probabilities = &mut [0.0; Alphabet::MAX_DEPTH][..alphabet.depth()];
        // Each entry is a subtree: its total probability, its smallest symbol and its level.
        // Non-negative floats have the same order as their bit patterns.
        let mut frontier = BinaryHeap::from([(1f64.to_bits(), Reverse(0), 0)]);
        loop {
            let (probability, Reverse(min_symbol), level) =
                frontier.pop().expect("the frontier is not empty");
            if level == alphabet.depth() {
                return min_symbol;
            }
            self.probabilities(min_symbol, bit_probabilities);
            let mut probability = f64::from_bits(probability);
            for decision in alphabet.path(min_symbol).filter(|decision| decision.level >= level) {
                let (sibling, p_one) = (
                    min_symbol | alphabet.place(decision.level),
                    bit_probabilities[decision.level],
                );
                frontier.push((
                    (probability * p_one).abs().to_bits(),
                    Reverse(sibling),
                    decision.level + 1,
                ));
                probability *= 1.0 - p_one;
            }
            frontier.push((probability.abs().to_bits(), Reverse(min_symbol), alphabet.depth()));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::create_seeded_config(256))]

        #[test]
        fn best_first_search_finds_the_first_argmax(masses in prop::collection::vec(0..4u8, 1..40)) {
            let predictor: &dyn Predictor = &Categorical::new(&Vec::from_iter(masses.into_iter().map(f64::from)));
            let probabilities = predictor.distribution();
            let expected = probabilities.iter().position(|probability| probabilities.iter().all(|other| other <= probability));
            prop_assert_eq!(Some(predictor.find_argmax_symbol() as usize), expected);
        }
    }
}
