//! The mixture of grammars.

use kolmos::Parameter;
use kolmos::data::Source;
use kolmos::induce::{Language, Scorer};
use proptest::prelude::*;

use super::TestRng;
use crate::support::create_seeded_config;

fn fit_language(set: &[impl AsRef<str>]) -> Language {
    Scorer::default().fit(set).unwrap()
}

/// Returns every string over `alphabet` of length at most `max_length`.
fn enumerate_strings(alphabet: &str, max_length: usize) -> Vec<String> {
    let extend_strings = |strings: &Vec<String>| {
        Some(
            strings
                .iter()
                .flat_map(|prefix| alphabet.chars().map(move |symbol| format!("{prefix}{symbol}")))
                .collect(),
        )
    };
    std::iter::successors(Some(vec![String::new()]), extend_strings)
        .take(max_length + 1)
        .flatten()
        .collect()
}

/// For each state, the probability and next state of each symbol. The remaining probability
/// terminates the string.
struct ProbabilisticAutomaton(Vec<Vec<(f64, usize)>>);

impl ProbabilisticAutomaton {
    fn random(state_count: usize, symbol_count: usize, rng: &mut TestRng) -> Self {
        let random_state = |_| {
            let weights = Vec::from_iter((0..symbol_count).map(|_| -rng.next_uniform().ln()));
            let scale = (0.98 - 0.18 * rng.next_uniform()) / weights.iter().sum::<f64>();
            weights.iter().map(|weight| (weight * scale, rng.next_below(state_count))).collect()
        };
        Self((0..state_count).map(random_state).collect())
    }

    /// Returns a random string and its code length in bits.
    fn sample_string(&self, rng: &mut TestRng) -> (String, f64) {
        let (mut string, mut bits, mut state) = (String::new(), 0.0, 0);
        loop {
            let (row, mut remaining) = (&self.0[state], rng.next_uniform());
            let Some(symbol) = row.iter().position(|transition| {
                remaining -= transition.0;
                remaining < 0.0
            }) else {
                return (
                    string,
                    bits - (1.0 - row.iter().map(|transition| transition.0).sum::<f64>()).log2(),
                );
            };
            string.push(char::from(b'a' + symbol as u8));
            (bits, state) = (bits - row[symbol].0.log2(), row[symbol].1);
        }
    }
}

#[test]
fn perplexity_is_within_one_percent_of_the_generating_automaton() {
    for (state_count, symbol_count) in [(5, 2), (12, 8), (20, 3), (30, 2), (30, 5)] {
        let mut rng = TestRng::new((state_count * symbol_count) as u64);
        let automaton = ProbabilisticAutomaton::random(state_count, symbol_count, &mut rng);
        let language =
            fit_language(&Vec::from_iter((0..20_000).map(|_| automaton.sample_string(&mut rng).0)));
        let (test_strings, true_bits): (Vec<_>, Vec<_>) =
            (0..4000).map(|_| automaton.sample_string(&mut rng)).unzip();
        let bits: f64 =
            language.score(&test_strings).unwrap().iter().map(|scored| scored.bits).sum();
        let excess_bits = bits - true_bits.iter().sum::<f64>();
        let test_symbol_count: usize = test_strings.iter().map(|string| string.len() + 1).sum();
        let [ratio_per_symbol, ratio_per_string] = [test_symbol_count, test_strings.len()]
            .map(|count| (excess_bits / count as f64).exp2());
        println!(
            "{state_count} states, {symbol_count} symbols: {ratio_per_symbol:.5} a symbol, {ratio_per_string:.5} a string"
        );
        assert!(ratio_per_symbol < 1.01 && ratio_per_string < 1.01);
    }
}

#[test]
fn probabilities_of_all_strings_sum_to_one() {
    let set = Vec::from_iter(["0", "01", "1", "110", ""].into_iter().cycle().take(500));
    let scores = fit_language(&set).score(&enumerate_strings("01", 9)).unwrap();
    let sum: f64 = scores.iter().map(|scored| (-scored.bits).exp2()).sum();
    assert!((0.99..=1.0).contains(&sum), "{sum}");
}

#[test]
fn completions_match_brute_force_ranking() {
    let mut rng = TestRng::new(7);
    let automaton = ProbabilisticAutomaton::random(4, 2, &mut rng);
    let language =
        fit_language(&Vec::from_iter((0..2000).map(|_| automaton.sample_string(&mut rng).0)));
    let ranked = language.rank("ab", &enumerate_strings("ab", 12)).unwrap();
    assert_eq!(language.complete("ab", 5).unwrap(), ranked[..5]);
    assert!(ranked.iter().filter_map(|scored| scored.probability).sum::<f64>() <= 1.0);
}

#[test]
fn unseen_and_out_of_alphabet_characters_cost_increasingly_more_bits() {
    let language = fit_language(&["acca", "caca", "aacc", "ccaa"]);
    let [seen, unseen, ascii_outside, non_ascii] =
        ["acac", "acgc", "acxc", "ac🦀c"].map(|string| language.bits(string));
    assert!(
        seen < unseen && unseen < ascii_outside && ascii_outside < non_ascii && non_ascii < 100.0,
        "{seen} {unseen} {ascii_outside} {non_ascii}"
    );
}

proptest! {
    #![proptest_config(create_seeded_config(40))]

    #[test]
    fn scores_are_invariant_to_set_order(
        (set, shuffled) in prop::collection::vec("[abé ]{0,8}", 1..60)
            .prop_flat_map(|set| (Just(set.clone()), Just(set).prop_shuffle())),
        candidate in "[abcé]{0,20}",
    ) {
        let bits = fit_language(&set).bits(&candidate);
        prop_assert!(bits > 0.0 && bits.is_finite());
        prop_assert_eq!(bits, fit_language(&shuffled).bits(&candidate));
    }
}

#[test]
fn the_note_on_blank_lines_refers_to_their_parameter() {
    let language = Scorer::default().fit_lines(&Source::text("Al\n\nBo\n")).unwrap();
    let parameters = Vec::from_iter(language.notes()[0].parameters());
    assert_eq!(parameters, [&Parameter::with_value("blank_lines", "empty")]);
}
