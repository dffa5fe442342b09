//! Finite automata.

use std::collections::BTreeSet;

use kolmos::data::Examples;
use kolmos::select::{Data, Options};
use proptest::prelude::*;

use super::{
    TestRng, assert_rejects, compute_accuracy, input_text, select_by_likelihood, select_default,
    select_with_options,
};
use crate::support::create_seeded_config;

/// Returns the binary strings at these 1-based `indices` in shortlex order.
fn generate_strings(indices: impl IntoIterator<Item = usize>) -> Vec<String> {
    indices.into_iter().map(|index| format!("{index:b}").split_off(1)).collect()
}

fn label_strings(strings: &[String], mut label: impl FnMut(&str) -> bool) -> Data {
    Examples::from_strings(strings.iter().map(|string| (string.as_str(), Some(label(string)))))
        .into()
}

fn run_automaton(transitions: &[usize], string: &str) -> usize {
    string.bytes().fold(0, |state, bit| transitions[2 * state + usize::from(bit - b'0')])
}

/// Returns the language of a random automaton with exactly `state_count` reachable states.
fn generate_language(state_count: usize, rng: &mut TestRng) -> impl Fn(&str) -> bool + use<> {
    let total_state_count = state_count * 5 / 4;
    loop {
        let transitions: Vec<_> =
            (0..2 * total_state_count).map(|_| rng.next_below(total_state_count)).collect();
        let expand_reachable = |set: BTreeSet<usize>, _| {
            set.iter()
                .flat_map(|&state| [state, transitions[2 * state], transitions[2 * state + 1]])
                .collect()
        };
        if (0..total_state_count).fold(BTreeSet::from([0]), expand_reachable).len() == state_count {
            let accepts: Vec<_> = (0..total_state_count).map(|_| rng.next_below(2) == 0).collect();
            return move |string| accepts[run_automaton(&transitions, string)];
        }
    }
}

/// Returns the number of 10 random languages for which the held-out accuracy reaches
/// `min_accuracy`.
fn count_learnt_languages(
    state_count: usize,
    training_count: usize,
    noise: f64,
    min_accuracy: f64,
) -> usize {
    let is_learnt = |&seed: &u64| {
        let (mut rng, mut seen) = (TestRng::new(seed), BTreeSet::new());
        let language = generate_language(state_count, &mut rng);
        let indices = std::iter::repeat_with(|| 1 + rng.next_below((1 << 16) - 1));
        let all_strings = generate_strings(
            indices.filter(|&index| seen.insert(index)).take(training_count + 1800),
        );
        let train = label_strings(&all_strings[..training_count], |string| {
            language(string) != (rng.next_uniform() < noise)
        });
        compute_accuracy(
            &select_default("automaton", &train),
            &label_strings(&all_strings[training_count..], &language),
        ) >= min_accuracy
    };
    let learnt_count = (0..10).filter(is_learnt).count();
    println!("{state_count} states: {learnt_count} of 10");
    learnt_count
}

#[test]
fn the_papers_example_selects_the_odd_length_automaton() {
    let strings = [1, 3, 5, 9, 0, 2, 6].map(|zeros| "0".repeat(zeros));
    let selection =
        select_default("automaton", &label_strings(&strings, |string| string.len() % 2 == 1));
    assert_eq!(selection.best.model, "2 states, 0 exceptions");
    assert_eq!(selection.notes, ["By enumeration, the smallest consistent machine has 2 states."]);
}

#[test]
fn tomita_languages_select_their_minimal_automata() {
    fn count_bit(string: &str, bit: char) -> usize {
        string.matches(bit).count()
    }
    fn has_no_odd_zeros_after_odd_ones(string: &str) -> bool {
        let runs: Vec<_> = string.as_bytes().chunk_by(u8::eq).collect();
        !runs
            .windows(2)
            .any(|pair| pair[0][0] == b'1' && pair[0].len() % 2 == 1 && pair[1].len() % 2 == 1)
    }
    type Language = fn(&str) -> bool;
    let languages: [(usize, Language); 7] = [
        (2, |string| !string.contains('0')),
        (3, |string| string.replace("10", "").is_empty()),
        (5, has_no_odd_zeros_after_odd_ones),
        (4, |string| !string.contains("000")),
        (4, |string| {
            count_bit(string, '0').is_multiple_of(2) && count_bit(string, '1').is_multiple_of(2)
        }),
        (3, |string| count_bit(string, '0') % 3 == count_bit(string, '1') % 3),
        (5, |string| string.matches("10").count() <= 1),
    ];
    for (state_count, language) in languages {
        let selection =
            select_default("automaton", &label_strings(&generate_strings(1..512), language));
        assert_eq!(selection.best.size, state_count);
        assert_eq!(
            compute_accuracy(&selection, &label_strings(&generate_strings(1..8192), language)),
            1.0
        );
    }
}

#[test]
fn machines_of_64_states_are_learnt() {
    assert!(count_learnt_languages(64, 4456, 0.0, 0.99) >= 8);
}

#[test]
fn machines_of_10_states_are_learnt_from_noisy_labels() {
    assert!(count_learnt_languages(10, 3000, 0.05, 0.97) >= 8);
}

#[test]
fn random_labels_give_one_state() {
    let mut rng = TestRng::new(1);
    assert_eq!(
        select_default(
            "automaton",
            &label_strings(&generate_strings(1..400), |_| rng.next_below(2) == 0)
        )
        .best
        .size,
        1
    );
}

#[test]
fn a_state_limit_causes_exceptions() {
    let data = label_strings(&generate_strings(1..512), |string| !string.contains("000"));
    let best = select_with_options(
        Options { max_size: Some(3), ..Options::default() },
        "automaton",
        &data,
    )
    .unwrap()
    .best;
    assert!(best.size <= 3 && best.data_bits > 0.0);
}

#[test]
fn degenerate_files_are_fitted_and_errors_name_the_line() {
    let contradictory = select_default("automaton", &input_text("3 2\n1 1 0\n0 0\n0 1 0\n"));
    assert!(
        contradictory.notes[0].starts_with("Lines 2 and 4 give one string contradictory labels")
    );
    assert_eq!(select_default("automaton", &input_text("1 2\n1 0\n")).best.size, 1);
    assert_rejects("automaton", "2 2\n1 1 0\n", "line 1: the header counts 2 strings, but 1");
    assert_rejects("automaton", "1 2\n1 2 0\n", "line 2: the length is 2, but 1");
    assert_rejects("automaton", "1 2\n1 1 2\n", "line 2: '2' is not one of the header's 2");
    assert_rejects("automaton", "1 2\nyes 1 0\n", "line 2: the label 'yes'");
    assert_rejects("automaton", "1 2\n-1 1 0\n", "line 2: the string has no label");
    assert_rejects("automaton", "1 1 0\n", "line 1: '1 1 0' should be the number of strings");
}

proptest! {
    #![proptest_config(create_seeded_config(24))]

    #[test]
    fn enumeration_equals_brute_force(labels in prop::collection::btree_map(1..32usize, any::<bool>(), 2..10)) {
        let strings = generate_strings(labels.keys().copied());
        let has_consistent_machine = |&state_count: &usize| (0..state_count.pow(2 * state_count as u32)).any(|number| {
            let transitions: Vec<_> = (0..2 * state_count as u32).map(|digit| number / state_count.pow(digit) % state_count).collect();
            let mut seen = [None; 4];
            strings.iter().zip(labels.values()).all(|(string, label)| *seen[run_automaton(&transitions, string)].get_or_insert(label) == label)
        });
        let mut remaining_labels = labels.values();
        let selection = select_by_likelihood("automaton", &label_strings(&strings, |_| *remaining_labels.next().unwrap()));
        let consistent = selection.candidates.iter().filter(|candidate| candidate.model.ends_with(" 0 exceptions"));
        prop_assert_eq!(consistent.map(|item| item.size).min().filter(|&item| item <= 4), (1..=4).find(has_consistent_machine));
    }
}
