//! Urns, Markov chains and context trees.

use kolmos::select::{Options, Selector, Target};
use proptest::prelude::*;

use super::{TestRng, input_text, select_by_likelihood, select_default, select_with_options};
use crate::support::create_seeded_config;

fn generate_chain(order: usize, length: usize, rng: &mut TestRng) -> String {
    let one_probabilities: Vec<_> = (0..1 << order).map(|_| rng.next_uniform()).collect();
    let mut context = 0;
    let next_bit = |_| {
        let bit = rng.next_uniform() < one_probabilities[context];
        context = (context << 1 | usize::from(bit)) % one_probabilities.len();
        if bit { '1' } else { '0' }
    };
    (0..length).map(next_bit).collect()
}

fn generate_draws(length: usize, rng: &mut TestRng) -> String {
    (0..length).map(|_| if rng.next_below(3) == 0 { '1' } else { '0' }).collect()
}

#[test]
fn markov_finds_the_order_of_random_chains() {
    let mut rng = TestRng::new(1);
    let orders = (0..140).map(|trial| trial % 7);
    let correct_trials = orders.filter(|&order| {
        select_default("markov", &input_text(&generate_chain(order, 100_000, &mut rng))).best.size
            == order
    });
    let correct_count = correct_trials.count();
    println!("{correct_count} of 140");
    assert!(correct_count >= 133);
}

#[test]
fn maximum_likelihood_selects_the_highest_order() {
    let data = input_text(&generate_chain(0, 5000, &mut TestRng::new(2)));
    assert_eq!(
        (
            select_default("markov", &data).best.size,
            select_by_likelihood("markov", &data).best.size
        ),
        (0, 12)
    );
}

#[test]
fn uniform_noise_over_large_alphabets_has_order_zero() {
    let mut rng = TestRng::new(6);
    for alphabet in ["acgt", "0123456789", "abcdefghijklmnopqrstuvwxyz"].map(str::as_bytes) {
        let noise = String::from_iter(
            (0..1000).map(|_| char::from(alphabet[rng.next_below(alphabet.len())])),
        );
        assert_eq!(select_default("markov", &input_text(&noise)).best.size, 0);
        assert_eq!(select_default("context-tree", &input_text(&noise)).best.size, 1);
    }
}

#[test]
fn initial_symbols_do_not_increase_the_order() {
    assert_eq!(select_default("markov", &input_text(&"01".repeat(500))).best.size, 1);
    let selection = select_default("markov", &input_text(&"001".repeat(500)));
    assert_eq!(selection.best.size, 2);
    let next = selection
        .apply(&input_text("100\n01\n"))
        .unwrap()
        .into_iter()
        .map(|prediction| prediction.prediction);
    assert_eq!(Vec::from_iter(next), ["1", "0"].map(|label| Target::Label(label.into())));
}

#[test]
fn an_unseen_symbol_has_positive_probability() {
    for (family, input, unseen) in
        [("urn", "0000", "1"), ("markov", "0000", "1"), ("context-tree", "1232", "7")]
    {
        let probabilities =
            &select_default(family, &input_text(input)).apply(&input_text("0\n")).unwrap()[0]
                .probabilities;
        assert!(
            probabilities[unseen] > 0.0
                && (probabilities.values().sum::<f64>() - 1.0).abs() < 1e-12
        );
    }
}

#[test]
fn totals_satisfy_krafts_inequality() {
    for family in ["urn", "markov", "context-tree"] {
        let selections =
            (0..256).map(|bits| select_default(family, &input_text(&format!("{bits:08b}"))));
        let sum: f64 =
            selections.flat_map(|item| item.candidates).map(|item| (-item.total_bits).exp2()).sum();
        assert!((0.4..=1.0).contains(&sum), "{family}: {sum}");
    }
}

#[test]
fn urn_selects_one_third_although_no_frequency_equals_it() {
    let mut rng = TestRng::new(3);
    let runs: Vec<_> = (0..200).map(|_| input_text(&generate_draws(1000, &mut rng))).collect();
    let one_third_count =
        runs.iter().filter(|run| select_default("urn", run).best.model == "P(1) = 1/3").count();
    println!("{one_third_count} of 200");
    assert!(one_third_count >= 180);
    assert!(runs[..20].iter().all(|run| 1000 % select_by_likelihood("urn", run).best.size == 0));
}

#[test]
fn urn_recovers_the_probabilities_of_a_biased_die() {
    let mut rng = TestRng::new(4);
    let throws: String = (0..3000).map(|_| char::from(b"12345666"[rng.next_below(8)])).collect();
    assert_eq!(
        select_default("urn", &input_text(&throws)).best.model,
        "1/8, 1/8, 1/8, 1/8, 1/8, 3/8"
    );
}

#[test]
fn deficiency_is_positive_only_for_unmodelled_structure() {
    let (random, selector) = (generate_draws(2000, &mut TestRng::new(5)), Selector::default());
    let compute_deficiency =
        |input: &str| selector.select("urn", &input_text(input)).unwrap().deficiency_bits;
    assert!(compute_deficiency(&random) < Some(0.0));
    assert!(compute_deficiency(&random.repeat(2)) > Some(1500.0));
}

/// Returns the (leaf count, total bits) of every tree of observed contexts rooted at `context`.
fn enumerate_trees(bits: &str, context: &str) -> Vec<(usize, f64)> {
    let positions =
        (context.len()..bits.len()).filter(|&position| bits[..position].ends_with(context));
    let (mut counts, mut leaf_bits) = ([0.5f64; 2], 1.0);
    for bit in positions.map(|position| usize::from(bits.as_bytes()[position] - b'0')) {
        leaf_bits -= (counts[bit] / (counts[0] + counts[1])).log2();
        counts[bit] += 1.0;
    }
    match counts {
        [0.5, 0.5] => vec![(0, 0.0)],
        _ if context.len() == 4 => vec![(1, leaf_bits)],
        _ => {
            let split_bits = 1.0 + f64::from(bits.starts_with(context));
            let [zero, one] =
                ["0", "1"].map(|bit| enumerate_trees(bits, &format!("{bit}{context}")));
            let split_trees = zero
                .iter()
                .flat_map(|a| one.iter().map(move |b| (a.0 + b.0, split_bits + a.1 + b.1)));
            split_trees.chain([(1, leaf_bits)]).collect()
        }
    }
}

proptest! {
    #![proptest_config(create_seeded_config(96))]

    #[test]
    fn the_context_tree_equals_brute_force(seed: u64, order in 0..4usize, length in 8..300usize, max_leaves in 1..12usize) {
        let bits = generate_chain(order, length, &mut TestRng::new(seed));
        let options = Options { max_size: Some(max_leaves), ..Options::default() };
        let best = select_with_options(options, "context-tree", &input_text(&bits))?.best;
        let trees = enumerate_trees(&bits, "").into_iter().filter(|tree| tree.0 <= max_leaves);
        let min_total = trees.map(|tree| tree.1).fold(f64::MAX, f64::min);
        let is_deeper = best.model.rsplit(' ').next().unwrap().parse::<usize>()? > 4;
        prop_assert!((best.total_bits - min_total).abs() < 1e-9 || is_deeper && best.total_bits < min_total);
    }
}

#[test]
fn list_separators_are_not_symbols() {
    for items in [["0", "0", "1"], ["H", "H", "T"], ["12", "12", "13"], ["heads", "heads", "tails"]]
    {
        for separator in [" ", ",", ", ", ";", "\t", "\r\n"] {
            let list = items.repeat(100).join(separator);
            assert_eq!(select_default("urn", &input_text(&list)).best.size, 3, "{list:.20}");
            let chain = select_default("markov", &input_text(&list));
            assert_eq!(chain.best.size, 2, "{list:.20}");
            let query = input_text(&items[..2].join(separator.trim_end_matches("\r\n")));
            if separator != "\r\n" {
                let next = &chain.apply(&query).unwrap()[0].prediction;
                assert_eq!(*next, Target::Label(items[2].into()));
            }
        }
    }
    assert!(
        select_default("urn", &input_text("0010\n1101\n0110")).subject.starts_with("12 symbols")
    );
}
