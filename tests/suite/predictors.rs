//! Predictors against their closed forms and against brute force.

use kolmos::data::{Alphabet, Symbol};
use kolmos::model::{ContextTreeWeighting, Markov, Predictor};
use proptest::prelude::*;

use crate::support::create_seeded_config;

/// Returns log₂ of the probability that `predictor` assigns to `symbols`.
fn compute_log_probability(mut predictor: impl Predictor, symbols: &[Symbol]) -> f64 {
    let predictor: &mut dyn Predictor = &mut predictor;
    let step = |&symbol: &Symbol| {
        let probability = predictor.probability(symbol);
        predictor.update(symbol);
        probability.log2()
    };
    symbols.iter().map(step).sum()
}

/// Returns log₂ of Γ(a + ½) Γ(b + ½) / (π Γ(a + b + 1)), for a zeros and b ones in `bits`.
fn compute_log_kt(bits: impl Iterator<Item = bool>) -> f64 {
    let counts = bits.fold([0.0; 2], |[a, b], bit| if bit { [a, b + 1.0] } else { [a + 1.0, b] });
    let [a, b] = counts;
    (libm::lgamma(a + 0.5) + libm::lgamma(b + 0.5)
        - libm::lgamma(a + b + 1.0)
        - std::f64::consts::PI.ln())
        / 2f64.ln()
}

/// A context, most recent symbol first.
type Context = Vec<Symbol>;

/// Returns every tree rooted at `root`: its leaves, and its prior cost of one bit per node
/// shallower than `depth`.
fn enumerate_trees(root: &Context, alphabet_size: u64, depth: usize) -> Vec<(Vec<Context>, f64)> {
    if root.len() == depth {
        return vec![(vec![root.clone()], 0.0)];
    }
    let mut split = vec![(Vec::new(), 1.0)];
    for symbol in 0..alphabet_size {
        let subtrees = enumerate_trees(&[root, &[symbol][..]].concat(), alphabet_size, depth);
        let extend = |(leaves, cost): &(Vec<Context>, f64)| -> Vec<_> {
            subtrees
                .iter()
                .map(|(subtree_leaves, subtree_cost)| {
                    ([&leaves[..], subtree_leaves].concat(), cost + subtree_cost)
                })
                .collect()
        };
        split = split.iter().flat_map(extend).collect();
    }
    split.push((vec![root.clone()], 1.0));
    split
}

/// Returns log₂ Σ over trees of prior × Π over leaves of KT, for the decision that `select_bit`
/// extracts.
fn compute_log_sum_over_trees(
    symbols: &[Symbol],
    alphabet_size: u64,
    depth: usize,
    select_bit: impl Fn(Symbol) -> Option<bool>,
) -> f64 {
    let matches_context = |position: usize, leaf: &Context| {
        leaf.iter().enumerate().all(|(lag, &symbol)| {
            position.checked_sub(lag + 1).map_or(0, |index| symbols[index]) == symbol
        })
    };
    let leaf = |leaf: &Context| {
        compute_log_kt(
            (0..symbols.len())
                .filter(|&index| matches_context(index, leaf))
                .filter_map(|index| select_bit(symbols[index])),
        )
    };
    let lengths: Vec<_> = enumerate_trees(&vec![], alphabet_size, depth)
        .iter()
        .map(|(leaves, cost)| cost - leaves.iter().map(leaf).sum::<f64>())
        .collect();
    -kolmos::math::neg_log2_sum_exp2(lengths)
}

proptest! {
    #![proptest_config(create_seeded_config(64))]

    #[test]
    fn kt_matches_its_closed_form(bits in prop::collection::vec(0..2u64, 0..200)) {
        let expected = compute_log_kt(bits.iter().map(|&bit| bit == 1));
        prop_assert!((compute_log_probability(Markov::new(Alphabet::BINARY, 0), &bits) - expected).abs() < 1e-9);
    }

    #[test]
    fn a_markov_chain_is_kt_in_each_context(bits in prop::collection::vec(0..2u64, 0..200)) {
        let padded = [&[0, 0], &bits[..]].concat();
        let context_log_kt = |context: [u64; 2]| compute_log_kt(padded.windows(3).filter(|w| w[..2] == context).map(|w| w[2] == 1));
        let expected: f64 = [[0, 0], [0, 1], [1, 0], [1, 1]].map(context_log_kt).iter().sum();
        prop_assert!((compute_log_probability(Markov::new(Alphabet::BINARY, 2), &bits) - expected).abs() < 1e-9);
    }

    #[test]
    fn ctw_equals_the_sum_over_binary_trees(bits in prop::collection::vec(0..2u64, 0..60), depth in 0..=4usize) {
        let expected = compute_log_sum_over_trees(&bits, 2, depth, |bit| Some(bit == 1));
        let actual = compute_log_probability(ContextTreeWeighting::new(Alphabet::BINARY, depth), &bits);
        prop_assert!((actual - expected).abs() < 1e-9);
    }

    #[test]
    fn ctw_on_four_symbols_sums_over_trees_for_each_decision(symbols in prop::collection::vec(0..4u64, 0..60)) {
        let second_bit_log_probability = |high_bit| compute_log_sum_over_trees(&symbols, 4, 2, |symbol| (symbol / 2 == high_bit).then_some(symbol % 2 == 1));
        let expected = compute_log_sum_over_trees(&symbols, 4, 2, |symbol| Some(symbol >= 2)) + second_bit_log_probability(0) + second_bit_log_probability(1);
        let actual = compute_log_probability(ContextTreeWeighting::new(Alphabet::with_max_symbol(3), 2), &symbols);
        prop_assert!((actual - expected).abs() < 1e-9);
    }
}

#[test]
fn ctw_recovers_from_odds_beyond_the_range_of_floats() {
    // Alternation lowers the root's leaf odds to 2^−2000; the runs that follow restore them.
    let bits = [[0, 1].repeat(1000), vec![0; 1000], vec![1; 1000]].concat();
    let expected = compute_log_sum_over_trees(&bits, 2, 1, |bit| Some(bit == 1));
    assert!(
        (compute_log_probability(ContextTreeWeighting::new(Alphabet::BINARY, 1), &bits) - expected)
            .abs()
            < 1e-6
    );
}
