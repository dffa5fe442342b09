//! Pseudo-random generators.

use kolmos::data::{Alphabet, Spelling};
use kolmos::model::generator::{Depth, search};
use kolmos::{Progress, Sequence};
use proptest::prelude::*;

use super::streams::*;
use super::{
    corrupt_bytes, estimate_with_generator, find_generator, make_natural_sequence,
    predict_after_prefix,
};
use crate::support::{create_seeded_config, generate_random_bytes};

/// A stream constructor that takes a seed, the expected description prefix, the prefix length in
/// bytes that must suffice for detection, and the maximum code length in bits for 64 KiB (state,
/// constants and unpredicted bits).
type Case = (fn(u64) -> Stream, &'static str, usize, u64);

#[rustfmt::skip]
const CASES: &[Case] = &[
    (|seed| make_congruential(seed, [22_695_477, 1, 1 << 32], 4), "x[n] = 22695477·x[n−1] + 1 mod 2^32", 256, 200),
    (|seed| make_congruential(seed, [2_862_933_555_777_941_757, 3_037_000_493, 1 << 64], 8), "x[n] = 2862933555777941757·x[n−1] + 3037000493 mod 2^64", 256, 300),
    (|seed| make_congruential(seed, [48_271, 0, (1 << 31) - 1], 4), "x[n] = 48271·x[n−1] mod 2^31 − 1", 256, 200),
    (|seed| make_congruential(seed, [48_271, 0, (1 << 31) - 1], 3), "the top 24 bits of x[n] = 48271·x[n−1] mod 2^31 − 1", 1024, 200),
    (|seed| make_congruential(seed, [65_539, 0, 1 << 31], 3), "the top 24 bits of x[n] = 65539·x[n−1] mod 2^31", 1024, 200),
    (|seed| make_congruential(seed, [69_069, 1, 1 << 32], 1), "the top 8 bits of x[n] = 69069·x[n−1] + 1 mod 2^32", 1024, 200),
    (|seed| make_congruential(seed, [1_103_515_245, 12_345, 1 << 31], 2), "the top 16 bits of x[n] = 1103515245·x[n−1] + 12345 mod 2^31", 1024, 200),
    (|seed| make_congruential(seed, [25_214_903_917, 11, 1 << 48], 4), "the top 32 bits of x[n] = 25214903917·x[n−1] + 11 mod 2^48", 1024, 250),
    (|seed| make_congruential(seed, [3_935_559_000_370_003_845, 1, 1 << 64], 4), "the top 32 bits of x[n] = 3935559000370003845·x[n−1] + ", 1024, 350),
    (|seed| make_multiply_with_carry(seed, 4_164_903_690), "x[n] = 4164903690·x[n−1] + carry mod 2^32", 1024, 300),
    (make_multiple_recursive, "a linear recurrence of order", 2048, 400_000),
    (|seed| make_lagged_fibonacci(seed, 37, 100, 4), "x[n] = x[n−37] + x[n−100] mod 2^32", 1024, 3400),
    (|seed| make_lagged_fibonacci(seed, 3, 31, 3), "x[n] = x[n−3] + x[n−31] + e mod 2^24 with 0 ≤ e ≤ 1", 512, 23_000),
    (|seed| make_subtract_with_borrow(seed, 5, 12, 4), "x[n] = x[n−5] − x[n−12] − borrow mod 2^32", 512, 600),
    (|seed| make_lfsr(seed, &[25, 26, 30, 32]), "x[n] = x[n−25] xor x[n−26] xor x[n−30] xor x[n−32]", 128, 400),
    (|seed| make_xorshift(seed, 4, [5, 17, 13]), "a linear recurrence over GF(2) of degree 32", 512, 1200),
    (|seed| make_xorshift(seed, 8, [21, 35, 4]), "a linear recurrence over GF(2) of degree 64", 1536, 4300),
    (|seed| make_multiword_xorshift(seed, 4, [15, 4, 21]), "a linear recurrence over GF(2) of degree 128", 1536, 4400),
    (|seed| make_mersenne_twister(seed, 4, false), "the Mersenne Twister MT19937, in", 2560, 20_100),
    (|seed| make_mersenne_twister(seed, 8, false), "the Mersenne Twister MT19937-64, in", 2560, 20_100),
    (|seed| make_mersenne_twister(seed, 4, true), "the Mersenne Twister MT19937 with seed 1,", 2560, 100),
    (|seed| make_mersenne_twister(seed, 8, true), "the Mersenne Twister MT19937-64 with seed 1,", 2560, 100),
];

const STREAM_SIZE: usize = 1 << 16;

fn compute_saved_bits(probabilities: &[f64], sequence: &Sequence) -> f64 {
    probabilities
        .iter()
        .map(|probability| (probability * sequence.alphabet().size() as f64).log2())
        .sum()
}

#[test]
fn each_generator_is_named_and_costs_little_more_than_its_state() {
    for (stream, description, _, max_bits) in CASES {
        let result = estimate_with_generator(stream(1).into_bytes(STREAM_SIZE, false));
        assert!(result.description.starts_with(description), "{}", result.description);
        assert!(result.bits.0 <= *max_bits, "{description}: {}", result.bits);
    }
}

#[test]
fn ten_corrupted_bytes_cost_at_most_a_thousand_bits_and_are_reported() {
    for (stream, description, ..) in CASES.iter().filter(|case| case.3 < 100_000) {
        let bytes = stream(2).into_bytes(STREAM_SIZE, true);
        let (clean_estimate, corrupted_estimate) =
            (estimate_with_generator(bytes.clone()), estimate_with_generator(corrupt_bytes(bytes)));
        assert!(
            corrupted_estimate.bits.0 <= clean_estimate.bits.0 + 1000,
            "{description}: {}",
            corrupted_estimate.bits
        );
        assert!(
            corrupted_estimate.description.ends_with(" exceptions"),
            "{}",
            corrupted_estimate.description
        );
        assert!(
            !clean_estimate.description.contains("exception"),
            "{}",
            clean_estimate.description
        );
    }
}

#[test]
fn a_short_prefix_predicts_the_continuation_for_any_endianness_and_offset() {
    for &(stream, description, prefix_length, _) in CASES {
        for offset in 0..8 {
            let bytes =
                stream(offset as u64).into_bytes(offset + prefix_length + 128, offset % 3 == 1);
            let sequence = Sequence::from(&bytes[offset..]);
            let saved_bits = predict_after_prefix(&sequence, prefix_length)
                .map(|probabilities| compute_saved_bits(&probabilities, &sequence));
            assert!(saved_bits > Some(100.0), "{description} from {offset}: {saved_bits:?}");
        }
    }
}

#[test]
fn word_sized_symbols_are_detected_from_the_same_prefix_length() {
    for &(stream, description, prefix_length, _) in CASES {
        let Stream { width, words } = stream(3);
        let sequence = make_natural_sequence(
            u64::MAX >> (64 - 8 * width),
            words.take(prefix_length / width + 32),
        );
        let saved_bits = predict_after_prefix(&sequence, prefix_length / width)
            .map(|probabilities| compute_saved_bits(&probabilities, &sequence));
        assert!(saved_bits > Some(100.0), "{description}: {saved_bits:?}");
    }
}

#[test]
fn decimal_words_are_detected_with_an_inferred_range() {
    for (stream, description, ..) in CASES.iter().filter(|case| case.3 < 100_000) {
        let Stream { width, words } = stream(1);
        let words = Vec::from_iter(words.take(2000));
        let signed = |word: u64| i128::from((word << (64 - 8 * width)) as i64 >> (64 - 8 * width));
        for values in [
            Vec::from_iter(words.iter().map(|&word| word.into())),
            words.iter().map(|&word| signed(word)).collect(),
        ] {
            let (first, last) = (*values.iter().min().unwrap(), *values.iter().max().unwrap());
            let alphabet = Alphabet::with_max_symbol((last - first) as u64);
            let symbols = values.iter().map(|value| (value - first) as u64);
            let result = estimate_with_generator(
                Sequence::new(Spelling::Decimals { first, scale: 0, alphabet }, symbols).unwrap(),
            );
            let name = description.trim_end_matches(", in").trim_end_matches(',');
            assert!(result.description.starts_with(name), "{name}: {}", result.description);
            assert!(!result.description.contains("exception"), "{}", result.description);
        }
    }
}

#[test]
fn words_encoded_as_bits_or_hexadecimal_digits_are_detected() {
    let bytes = make_congruential(4, [25_214_903_917, 11, 1 << 48], 4).into_bytes(4096, true);
    for depth in [1, 4] {
        let last = (1 << depth) - 1;
        let digits = |&byte: &u8| {
            (0..8).step_by(depth).rev().map(move |shift| u64::from(byte) >> shift & last)
        };
        let result =
            estimate_with_generator(make_natural_sequence(last, bytes.iter().flat_map(digits)));
        assert!(
            result.description.contains("25214903917·x[n−1] + 11 mod 2^48"),
            "{}",
            result.description
        );
    }
}

#[test]
fn only_the_low_bit_of_xorshift_plus_is_predicted() {
    let sequence = Sequence::from(make_xorshift_plus(5).into_bytes(4096, false));
    let description = find_generator(&sequence.slice(0..2560)).unwrap().description;
    assert!(description.contains("GF(2) of degree 128 for bit 0,"), "{description}");
    let saved_bits = compute_saved_bits(&predict_after_prefix(&sequence, 2560).unwrap(), &sequence);
    assert!((190.0..=192.0).contains(&saved_bits), "{saved_bits} bits of 192 words");
}

#[test]
fn a_recurrence_resynchronises_after_reseeding() {
    let bytes = [
        make_mersenne_twister(1, 4, true).into_bytes(2 * STREAM_SIZE, false),
        make_mersenne_twister(2, 4, true).into_bytes(STREAM_SIZE, false),
    ];
    let result = estimate_with_generator(bytes.concat());
    assert!(result.bits.0 < 2 * 22_000, "{}: {}", result.description, result.bits);
}

#[test]
fn a_generator_followed_by_noise_is_not_detected() {
    let bytes = [
        make_mersenne_twister(1, 4, false).into_bytes(STREAM_SIZE, false),
        generate_random_bytes(1, STREAM_SIZE),
    ]
    .concat();
    assert!(find_generator(&bytes.into()).is_none());
}

#[test]
fn a_short_cycle_is_explained_by_its_generator_and_not_by_its_period() {
    assert_eq!(
        estimate_with_generator(make_lfsr(1, &[9, 11]).into_bytes(STREAM_SIZE, false)).description,
        "x[n] = x[n−9] xor x[n−11]"
    );
}

#[test]
fn a_long_stream_is_detected_after_a_header() {
    let bytes = make_congruential(6, [69_069, 1, 1 << 32], 4).into_bytes(4 * STREAM_SIZE, false);
    assert!(estimate_with_generator([b"header ".repeat(19), bytes].concat()).bits.0 < 9000);
}

#[test]
fn max_depth_search_detects_high_degrees_and_wide_states() {
    let describe_at_max_depth = |stream: Stream| {
        let (sequence, progress) =
            (stream.into_bytes(STREAM_SIZE, false).into(), Progress::default());
        search(&sequence, Depth::Max, &progress).next().unwrap().unwrap().description
    };
    assert_eq!(
        describe_at_max_depth(make_lfsr(7, &[4187, 9689])),
        "x[n] = x[n−4187] xor x[n−9689]"
    );
    let description =
        describe_at_max_depth(make_congruential(7, [3_935_559_000_370_003_845, 0, 1 << 64], 1));
    assert_eq!(description, "the top 8 bits of x[n] = 3935559000370003845·x[n−1] mod 2^64");
}

proptest! {
    #![proptest_config(create_seeded_config(100))]

    #[test]
    fn full_period_generators_with_any_constants_are_predicted_exactly(
        a: u64, c: u64, seed: u64, big_endian: bool,
        (bits, width) in prop::sample::select(&[(32, 1), (32, 2), (32, 3), (32, 4), (48, 3), (48, 4), (64, 4), (64, 8)][..]),
    ) {
        let m = 1u128 << bits;
        let constants = [u128::from(a) % m / 8 * 8 + 5, (u128::from(c) % m) | 1, m];
        let result = estimate_with_generator(make_congruential(seed, constants, width).into_bytes(4096, big_endian));
        prop_assert!(result.description.contains(&format!("= {}·x[n−1] + ", constants[0])), "{}", result.description);
        prop_assert!(result.bits.0 <= 3 * bits + 110);
    }

    #[test]
    fn xorshifts_with_any_shifts_are_found(shifts in [1..32u32, 1..32, 1..32], seed: u64) {
        let result = estimate_with_generator(make_xorshift(seed, 4, shifts).into_bytes(4096, false));
// Some shifts give a cycle so short that the data fails the randomness prefilter.
        let is_cycle = result.description.starts_with("repeats") && result.bits.0 <= 8 * 512;
        prop_assert!(result.bits.0 <= 1250 || is_cycle, "{}: {}", result.description, result.bits);
    }
}
