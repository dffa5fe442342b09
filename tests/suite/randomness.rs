//! Validity of the p-value: exhaustive sums over all inputs, and false positive rates on random
//! data.

use std::collections::HashMap;

use kolmos::Sequence;
use kolmos::data::{Alphabet, Spelling};
use kolmos::randomness::{Outcome, Test, Tester, Verdict};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::support::generate_random_bytes;

/// The total initial wealth of the tests.
const INITIAL_WEALTH: f64 = 1.0 / 3.0;

/// A source that satisfies a null: the probability of a symbol given the previous one, which is
/// initially 0.
struct Case {
    null: &'static str,
    alphabet_size: u64,
    transition_probability: fn(u64, u64) -> f64,
}

const UNIFORM_BITS: Case =
    Case { null: "uniform", alphabet_size: 2, transition_probability: |_, _| 0.5 };
const UNIFORM_BYTES: Case =
    Case { null: "uniform", alphabet_size: 256, transition_probability: |_, _| 1.0 / 256.0 };
const UNIFORM_SIX_SYMBOLS: Case =
    Case { null: "uniform", alphabet_size: 6, transition_probability: |_, _| 1.0 / 6.0 };
const BIASED_BITS: Case = Case {
    null: "bernoulli(0.3)",
    alphabet_size: 2,
    transition_probability: |_, symbol| [0.7, 0.3][symbol as usize],
};
const IID: Case = Case { null: "iid", ..BIASED_BITS };
const MARKOV_CHAIN: Case = Case {
    null: "markov(1, 0.2, 0.7)",
    alphabet_size: 2,
    transition_probability: |previous, symbol| {
        [[0.8, 0.2], [0.3, 0.7]][previous as usize][symbol as usize]
    },
};

/// Each case with a length at which all inputs can be enumerated and packed samples occur.
const EXHAUSTIVE_CASES: [(Case, usize); 9] = [
    (UNIFORM_BITS, 9),
    (BIASED_BITS, 9),
    (IID, 9),
    (
        Case {
            null: "iid",
            alphabet_size: 3,
            transition_probability: |_, symbol| [0.9, 0.09, 0.01][symbol as usize],
        },
        5,
    ),
    (MARKOV_CHAIN, 8),
    (UNIFORM_SIX_SYMBOLS, 3),
    (UNIFORM_BYTES, 1),
    (Case { null: "uniform", alphabet_size: 300, transition_probability: |_, _| 1.0 / 300.0 }, 1),
    (Case { null: "uniform", alphabet_size: 512, transition_probability: |_, _| 1.0 / 512.0 }, 1),
];

impl Case {
    fn run_tests(&self, tests: &[Test], symbols: &[u64]) -> Outcome {
        let spelling = match self.alphabet_size {
            256 => Spelling::Bytes,
            alphabet_size => Spelling::Naturals(Alphabet::with_max_symbol(alphabet_size - 1)),
        };
        let tester =
            Tester { null: self.null.parse().unwrap(), tests: tests.into(), ..Tester::default() };
        tester.test_sequence(&Sequence::new(spelling, symbols.iter().copied()).unwrap()).unwrap()
    }

    fn enumerate_inputs(&self, length: usize) -> Vec<Vec<u64>> {
        let to_digits = |number: u64| {
            (0..length as u32)
                .map(move |index| number / self.alphabet_size.pow(index) % self.alphabet_size)
        };
        (0..self.alphabet_size.pow(length as u32))
            .map(|number| to_digits(number).collect())
            .collect()
    }

    fn compute_probability(&self, symbols: &[u64]) -> f64 {
        [0].iter()
            .chain(symbols)
            .zip(symbols)
            .map(|(&previous, &symbol)| (self.transition_probability)(previous, symbol))
            .product()
    }

    fn sample_symbols(&self, seed: u64, length: usize) -> Vec<u64> {
        let (mut rng, mut previous) = (ChaCha8Rng::seed_from_u64(seed), 0);
        let sample_next = |_| {
            let mut remaining = rng.next_u64() as f64 / 2f64.powi(64);
            let is_selected = |&symbol: &u64| {
                remaining -= (self.transition_probability)(previous, symbol);
                remaining < 0.0
            };
            previous = (0..self.alphabet_size).find(is_selected).unwrap_or(0);
            previous
        };
        (0..length).map(sample_next).collect()
    }

    /// Returns the fraction of `run_count` runs rejected at α = 0.1 and α = 0.01, and asserts that
    /// it is at most α.
    fn measure_false_positive_rates(&self, length: usize, run_count: u64) -> [f64; 2] {
        let compute_p_value =
            |seed| self.run_tests(&Test::all(), &self.sample_symbols(seed, length)).p_value;
        let p_values: Vec<_> = (0..run_count).into_par_iter().map(compute_p_value).collect();
        [0.1, 0.01].map(|alpha| {
            let rate = p_values.iter().filter(|&&p| p <= alpha).count() as f64 / run_count as f64;
            assert!(rate <= alpha, "{} at {length}: {rate} > {alpha}", self.null);
            rate
        })
    }
}

fn get_final_wealth(outcome: &Outcome) -> f64 {
    outcome.trace.last().unwrap().wealth
}

#[test]
fn each_bet_has_a_mean_wealth_of_at_most_one() {
    for (case, length) in EXHAUSTIVE_CASES {
        let inputs = case.enumerate_inputs(length);
        Test::all().par_chunks(1).for_each(|test| {
            let compute_term = |x: &Vec<u64>| {
                case.compute_probability(x) * get_final_wealth(&case.run_tests(test, x)).exp2()
            };
            let mean = inputs.iter().map(compute_term).sum::<f64>() / INITIAL_WEALTH;
            assert!(mean <= 1.0, "{} under {}: {mean}", test[0].name(), case.null);
        });
    }
}

/// This also holds when stopping at the length that minimises the p-value.
#[test]
fn rejection_probability_is_at_most_alpha_under_optional_stopping() {
    let mut max_probability: f64 = 0.0;
    for (case, length) in EXHAUSTIVE_CASES {
        let prefixes =
            Vec::from_iter((1..=length).flat_map(|length| case.enumerate_inputs(length)));
        let p_values: HashMap<_, _> = prefixes
            .par_iter()
            .map(|x| (&x[..], case.run_tests(&Test::all(), x).p_value))
            .collect();
        let find_min_p_value =
            |x: &[u64]| (1..=length).map(|end| p_values[&x[..end]]).fold(1.0, f64::min);
        let inputs = case.enumerate_inputs(length);
        for alpha in p_values.values().copied().filter(|&p| p < 1.0) {
            let rejected = inputs.iter().filter(|x| find_min_p_value(x) <= alpha);
            let rejection_probability: f64 = rejected.map(|x| case.compute_probability(x)).sum();
            assert!(
                rejection_probability <= alpha,
                "{}: {rejection_probability} > {alpha}",
                case.null
            );
            max_probability = max_probability.max(rejection_probability);
        }
    }
    assert!(max_probability > 0.0, "nothing was ever rejected");
}

/// Adaptive bets stake nothing on short inputs. Here they have a pattern to bet on, and a bet that
/// read the next byte in advance would gain on average.
#[test]
fn trained_bets_are_fair_on_the_next_byte() {
    let step = |x: &u32| Some(x.wrapping_mul(69069).wrapping_add(1));
    let words = std::iter::successors(Some(1), step).flat_map(u32::to_le_bytes).take(256);
    let text = b"a rose is a rose is ".iter().copied().cycle().take(2304);
    // These report only their maximum component, or count an unresolved stake as lost.
    let conservative_tests =
        ["bit position", "value position", "drift", "runs", "repeats", "reversed words", "zstd"];
    let mut tests = Test::all();
    tests
        .retain(|test| !conservative_tests.contains(&test.name()) && test.name() != "context tree");
    tests.par_chunks(1).for_each(|test| {
        let history: Vec<u64> = match test[0].name() {
            "generator" => words.clone().map(u64::from).collect(),
            _ => text.clone().map(u64::from).collect(),
        };
        let wealth_before = get_final_wealth(&UNIFORM_BYTES.run_tests(test, &history));
        let compute_wealth_after = |byte| {
            get_final_wealth(&UNIFORM_BYTES.run_tests(test, &[&history[..], &[byte]].concat()))
        };
        let mean =
            (0..256).map(|byte| (compute_wealth_after(byte) - wealth_before).exp2()).sum::<f64>()
                / 256.0;
        assert!(
            wealth_before > 20.0 && (mean - 1.0).abs() < 1e-6,
            "{}: {wealth_before}, {mean}",
            test[0].name()
        );
    });
}

#[test]
fn false_positive_rate_is_at_most_alpha() {
    for case in [UNIFORM_BYTES, UNIFORM_SIX_SYMBOLS, BIASED_BITS, IID, MARKOV_CHAIN] {
        case.measure_false_positive_rates(300, 20);
    }
}

#[test]
#[ignore = "takes minutes"]
fn false_alarms_in_2000_runs() {
    for length in [1, 10, 100, 1000] {
        for case in [UNIFORM_BYTES, UNIFORM_SIX_SYMBOLS, BIASED_BITS, IID, MARKOV_CHAIN] {
            let rates = case.measure_false_positive_rates(length, 2000);
            println!("{} on {} symbols, length {length}: {rates:?}", case.null, case.alphabet_size);
        }
    }
}

#[test]
fn each_injected_defect_is_detected_and_explained() {
    type InjectDefect = fn(&mut [u8]);
    let defects: [(InjectDefect, &str); 7] = [
        (|x| x.chunks_mut(4).for_each(|word| word[1] |= 32), "bit 13 of every 32-bit word is 1"),
        (|x| x.iter_mut().step_by(33).for_each(|byte| *byte |= *byte << 1), "bits are 1 in 50."),
        (|x| x.copy_within(1000..5096, 100_001), "from 99001 back"),
        (|x| x[70_001..70_033].fill(9), "32 bytes in a row are 9, from offset 70001"),
        (
            |x| x[65_536..66_560].iter_mut().for_each(|byte| *byte |= 1),
            "from offset 65536, bits are 1",
        ),
        (
            |x| (7..x.len()).step_by(97).for_each(|index| x[index] = x[index - 7]),
            "equals the one 7 before",
        ),
        (|x| x.iter_mut().step_by(600).for_each(|byte| *byte = 77), "is 77 in"),
    ];
    defects.par_iter().for_each(|(inject_defect, expected_text)| {
        let mut bytes = generate_random_bytes(1, 1 << 17);
        inject_defect(&mut bytes);
        let outcome = Tester::default().test_sequence(&bytes.into()).unwrap();
        let findings = outcome.findings;
        assert!(
            findings.iter().any(|finding| finding.explanation.contains(expected_text)),
            "{expected_text}: {findings:?}"
        );
    });
}

/// The table of repeats is rebuilt several times between the original and its copy.
#[test]
fn a_repeat_is_found_after_the_table_has_grown() {
    let mut bytes = generate_random_bytes(1, 1 << 22);
    bytes.copy_within(..4096, 4_000_000);
    let tests = Test::all().into_iter().filter(|test| test.name() == "repeats").collect();
    let outcome = Tester { tests, ..Tester::default() }.test_sequence(&bytes.into()).unwrap();
    assert!(outcome.findings[0].explanation.contains("from 4000000 back"));
}

#[test]
fn a_shift_register_in_big_endian_words_is_detected_in_256_bytes() {
    let step = |x: &u32| Some((x >> 1) ^ ((x & 1) * 0xA300_0000));
    let bits = Vec::from_iter(std::iter::successors(Some(0x1234_5678), step).take(8 * 256));
    let pack_word = |bits: &[u32]| {
        bits.iter().rfold(0, |pack_word, x| (pack_word << 1) | (x & 1)).to_be_bytes()
    };
    let bytes = Vec::from_iter(bits.chunks(32).flat_map(pack_word));
    let outcome = Tester::default().test_sequence(&bytes.into()).unwrap();
    assert!(outcome.p_value < 1e-10 && outcome.findings[0].test == "reversed words");
}

#[test]
fn a_wrong_null_is_rejected() {
    let compute_verdict = |null: &Case, source: &Case| {
        null.run_tests(&Test::all(), &source.sample_symbols(1, 2000)).verdict
    };
    for (null, source) in [
        (UNIFORM_BITS, BIASED_BITS),
        (BIASED_BITS, UNIFORM_BITS),
        (IID, MARKOV_CHAIN),
        (MARKOV_CHAIN, BIASED_BITS),
    ] {
        assert_eq!(compute_verdict(&null, &source), Verdict::Reject, "{}", null.null);
    }
}

#[test]
fn too_short_is_set_only_if_a_constant_input_would_pass() {
    let is_too_short = |length: &usize| {
        UNIFORM_BITS.run_tests(&Test::all(), &UNIFORM_BITS.sample_symbols(1, *length)).too_short
    };
    let max_length = (1..100).take_while(is_too_short).last().unwrap();
    assert_eq!(UNIFORM_BITS.run_tests(&Test::all(), &vec![0; max_length]).verdict, Verdict::Pass);
    assert_eq!(
        UNIFORM_BITS.run_tests(&Test::all(), &vec![0; max_length + 5]).verdict,
        Verdict::Reject
    );
}
