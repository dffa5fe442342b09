//! Constants, integer sequences, periods, substitutions and cellular automata.

use std::iter::successors;

use dashu_int::{IBig, UBig};
use kolmos::Sequence;
use kolmos::data::{Alphabet, Spelling};
use proptest::prelude::*;

use super::{
    corrupt_bytes, estimate_with_generator, find_generator, make_natural_sequence,
    predict_after_prefix,
};
use crate::support::{
    build_verifying_estimator, create_seeded_config, generate_random_bytes, resolve_data_path,
};

#[track_caller]
fn assert_detected(sequence: impl Into<Sequence>, description: &str, max_bits: u64) {
    let result = estimate_with_generator(sequence);
    assert!(result.description.starts_with(description), "{}", result.description);
    assert!(result.bits.0 <= max_bits, "{description}: {}", result.bits);
}

/// Returns Σ sign^k / ((2k + 1)·x^(2k + 1)) times `scale`: arctan(1/x) or artanh(1/x).
fn compute_inverse_tangent(x: i32, sign: i32, scale: &IBig) -> IBig {
    let powers = successors(Some(scale / x), |power| Some(power / (sign * x * x)));
    powers.take_while(|power| !power.is_zero()).zip(0..).map(|(power, k)| power / (2 * k + 1)).sum()
}

/// Computes π by Machin's formula, with `fraction_digits` digits after the point.
fn compute_pi_digits(radix: u32, fraction_digits: usize) -> String {
    let scale = IBig::from(radix).pow(fraction_digits) << 32;
    let pi: IBig =
        16 * compute_inverse_tangent(5, -1, &scale) - 4 * compute_inverse_tangent(239, -1, &scale);
    (pi >> 32).in_radix(radix as _).to_string()
}

fn parse_digits(text: &str, radix: u32) -> Sequence {
    make_natural_sequence(
        u64::from(radix) - 1,
        text.chars().map(|digit| digit.to_digit(radix).unwrap().into()),
    )
}

fn join_terms(terms: impl Iterator<Item = impl ToString>, separator: &str) -> Vec<u8> {
    terms.flat_map(|term| (term.to_string() + separator).into_bytes()).collect()
}

fn generate_thue_morse(length: u64) -> Sequence {
    make_natural_sequence(1, (0..length).map(|n| u64::from(n.count_ones() % 2)))
}

fn generate_primes() -> impl Iterator<Item = u64> {
    (2u64..).filter(|n| (2..=n.isqrt()).all(|divisor| n % divisor != 0))
}

#[test]
fn constants_match_their_published_digits() {
    for (text, name) in [
        ("3.14159265358979323846264338327950288419716939937510", "π"),
        ("2.71828182845904523536028747135266249775724709369995", "e"),
        ("1.61803398874989484820458683436563811772030917980576", "the golden ratio"),
        ("0.69314718055994530941723212145817656807550013436025", "ln 2"),
        ("1.41421356237309504880168872420969807856967187537694", "√2"),
        ("2.23606797749978969640917366873127623544061835961152", "√5"),
    ] {
        assert_eq!(estimate_with_generator(text).description, format!("decimal digits of {name}"));
    }
}

#[test]
fn long_expansions_match_independent_formulas() {
    let scale = IBig::from(10).pow(5020);
    let terms = (1..).scan(scale.clone(), |term, k: i32| Some(std::mem::replace(term, &*term / k)));
    let e: IBig = terms.take_while(|term| !term.is_zero()).sum();
    let ln_2: IBig = 2 * compute_inverse_tangent(3, 1, &scale);
    for (text, name) in [
        (compute_pi_digits(10, 5020), "π"),
        (e.to_string(), "e"),
        (ln_2.to_string(), "ln 2 after the point"),
    ] {
        assert_eq!(
            estimate_with_generator(&text[..5000]).description,
            format!("decimal digits of {name}")
        );
    }
}

#[test]
fn pi_is_detected_in_every_digit_format() {
    for (radix, name) in [(2, "binary"), (10, "decimal"), (16, "hexadecimal")] {
        let (text, name) = (compute_pi_digits(radix, 1000), format!("{name} digits of π"));
        let (integer_part, fraction) = text.split_at(text.len() - 1000);
        assert_detected(parse_digits(&text, radix), &name, 64);
        assert_detected(parse_digits(fraction, radix), &name, 64);
        let wrapped = join_terms(text.as_bytes().chunks(60).map(String::from_utf8_lossy), "\r\n  ");
        let wrapped = String::from_utf8(wrapped).unwrap().trim_end().to_string();
        for text in
            [&text, &text.to_uppercase(), &format!("{integer_part}.{fraction}"), fraction, &wrapped]
        {
            for ending in ["", "\n", "\r\n"] {
                let result = estimate_with_generator(format!("{text}{ending}").as_str());
                assert!(result.description.starts_with(&name) && result.bits.0 <= 100);
                assert!(!result.description.contains("exception"));
            }
        }
    }
    let bytes = |bits: &str| UBig::from_str_radix(bits, 2).unwrap().to_be_bytes().into_vec();
    let (bits, reverse_bits) = (compute_pi_digits(2, 8000), |byte: &u8| byte.reverse_bits());
    assert_detected(bytes(&bits), "base-256 digits of π", 64);
    assert_detected(bytes(&bits[2..]), "base-256 digits of π after the point", 64);
    assert_detected(bytes(&bits[..8000]), "packed binary digits of π", 64);
    assert_detected(
        Vec::from_iter(bytes(&bits[..8000]).iter().map(reverse_bits)),
        "packed binary digits of π, low bit first",
        64,
    );
}

#[test]
fn characters_are_read_as_digits_and_other_symbols_by_index() {
    let parse_characters = |alphabet: &str, text: &str| {
        let spelling = Spelling::from_characters(&Vec::from_iter(alphabet.chars()));
        Sequence::new(spelling, text.chars().map(|c| alphabet.find(c).unwrap() as u64)).unwrap()
    };
    let result = estimate_with_generator(parse_characters(
        ".9876543210",
        &format!("3.{}", &compute_pi_digits(10, 300)[1..]),
    ));
    assert_eq!(result.description, "decimal digits of π");
    let tenths =
        Spelling::Decimals { first: 5, scale: 1, alphabet: Alphabet::with_max_symbol(999) };
    let result = estimate_with_generator(Sequence::new(tenths, 0..1000).unwrap());
    assert_eq!(result.description, "the integers from 0, with the symbols numbered from 0");
}

#[test]
fn a_header_or_a_byte_order_mark_costs_only_its_own_bytes() {
    let column = String::from_utf8(join_terms(-5..500, "\r\n")).unwrap();
    for (header, text, description) in [
        ("\u{FEFF}", compute_pi_digits(16, 500), "hexadecimal digits of π"),
        ("pi = ", compute_pi_digits(10, 500), "decimal digits of π, after a heading"),
        ("\u{FEFF}index\r\n", column, "the integers from −5, as decimal text, after a heading"),
    ] {
        assert_detected(
            format!("{header}{text}").as_str(),
            description,
            80 + 8 * header.len() as u64,
        );
    }
}

#[test]
fn a_prefix_of_pi_followed_by_noise_is_not_detected() {
    let noise = generate_random_bytes(1, 5000).into_iter().map(|byte| b'0' + byte % 10);
    assert!(
        find_generator(&Vec::from_iter(compute_pi_digits(10, 2000).bytes().chain(noise)).into())
            .is_none()
    );
}

#[test]
fn a_short_prefix_predicts_the_continuation() {
    let period = make_natural_sequence(9, [3, 1, 1, 7, 0, 3, 9].repeat(20));
    let bits = make_natural_sequence(1, [0, 1, 1, 0, 1, 0, 0].repeat(20));
    for (sequence, prefix_length) in [
        (parse_digits(&compute_pi_digits(10, 3000), 10), 200),
        (generate_thue_morse(3000), 64),
        (period, 42),
        (bits, 42),
    ] {
        assert!(
            predict_after_prefix(&sequence, prefix_length)
                .unwrap()
                .iter()
                .all(|&probability| probability > 0.99)
        );
    }
}

#[test]
fn decimal_sequences_take_at_most_256_bits_and_tolerate_errors() {
    let fibonacci = successors(Some((UBig::ONE, UBig::ONE)), |(a, b)| Some((b.clone(), a + b)));
    for separator in ["\n", "\r\n", ", "] {
        for (text, description) in [
            (join_terms(1..=100_000, separator), "the integers from 1"),
            (
                join_terms(fibonacci.clone().take(1000).map(|pair| pair.0), separator),
                "the Fibonacci numbers",
            ),
            (join_terms((1..=1000).map(|n| n * n), separator), "the squares"),
            (join_terms(generate_primes().take(1000), separator), "the primes from 2"),
            (
                join_terms(generate_primes().skip(10_000).take(1000), separator),
                "the primes from 104743",
            ),
            (join_terms((0..1000).map(|n| format!("{n:06}")), separator), "the integers from 0"),
        ] {
            assert_detected(text.clone(), description, 256);
            assert_detected(corrupt_bytes(text), description, 600);
        }
    }
}

#[test]
fn sequences_are_found_in_binary_words_and_as_wide_symbols() {
    let counter = Vec::from_iter((7..5000u32).flat_map(u32::to_be_bytes));
    assert_detected(counter, "the integers from 7, in 32-bit big-endian words", 100);
    let pell =
        successors(Some((0u64, 1u64)), |&(a, b)| Some((b, a.wrapping_add(b.wrapping_mul(2)))));
    let pell = Vec::from_iter(pell.take(500).flat_map(|pair| pair.0.to_le_bytes()));
    assert_detected(pell, "x[n] = 2·x[n−1] + x[n−2] from 0, 1, mod 2^64", 100);
    assert_detected(
        make_natural_sequence(9999, generate_primes().take(1000)),
        "the primes from 2",
        100,
    );
}

#[test]
fn fixed_points_of_substitutions_are_named() {
    assert_detected(generate_thue_morse(1 << 20), "the Thue–Morse sequence", 100);
    let substitute = |word: &String| {
        Some(word.chars().map(|letter| ["ab", "ac", "a"][letter as usize - 97]).collect())
    };
    let tribonacci = successors(Some("a".to_string()), substitute).nth(14).unwrap();
    assert_detected(tribonacci.as_str(), "the fixed point of a → ab, b → ac, c → a", 100);
}

#[test]
fn an_error_in_a_period_does_not_propagate() {
    let mut bytes = corrupt_bytes(generate_random_bytes(2, 100).repeat(500));
    bytes[30] ^= 1;
    assert_detected(bytes, "repeats with period 100, with 12 exceptions", 800 + 12 * 40);
}

fn evolve_automaton(rule: u8, row: Vec<u8>) -> impl Iterator<Item = Vec<u8>> {
    successors(Some(row), move |row| {
        let cell = |index: usize| row[index % row.len()];
        let next = |index| {
            rule >> (4 * cell(index + row.len() - 1) + 2 * cell(index) + cell(index + 1)) & 1
        };
        Some((0..row.len()).map(next).collect())
    })
}

#[test]
fn cellular_automata_cost_their_first_row() {
    let name = "the elementary cellular automaton with rule";
    let random = generate_random_bytes(3, 150).iter().map(|byte| byte & 1).collect();
    let cells = evolve_automaton(110, random).take(200).flatten().map(u64::from);
    assert_detected(
        make_natural_sequence(1, cells),
        &format!("{name} 110 on a ring of 150 cells"),
        250,
    );

    let rows =
        evolve_automaton(30, (0..1001).map(|index| u8::from(index == 500)).collect()).take(500);
    let rows = Vec::from_iter(rows);
    let format_row =
        |row: &Vec<u8>| String::from_iter(row.iter().map(|&cell| [' ', '#'][usize::from(cell)]));
    assert_detected(join_terms(rows.iter().map(format_row), "\n"), &format!("{name} 30"), 160);
    assert_detected(
        make_natural_sequence(1, rows.iter().map(|row| row[500].into())),
        "the centre column",
        64,
    );
}

proptest! {
    #![proptest_config(create_seeded_config(100))]

    #[test]
    fn any_small_polynomial_is_found(coefficients in prop::collection::vec(-50..50i64, 0..5), leading_coefficient in 1..9i64) {
        let value = |n: i64| coefficients.iter().fold(leading_coefficient * n, |sum, coefficient| (sum + coefficient) * n);
        let result = estimate_with_generator(join_terms((0..300).map(value), "\n"));
        prop_assert!(result.bits.0 <= 256 && !result.description.contains("exception"));
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn a_million_digits_of_each_public_constant_take_at_most_128_bits() {
    let text = |path: &str| std::fs::read_to_string(resolve_data_path(path)).unwrap();
    let bits =
        |name| parse_digits(&text(&format!("nist-random/data.{name}")).replace([' ', '\n'], ""), 2);
    for (sequence, description) in [
        (text("numbers/pi.txt").as_str().into(), "decimal digits of π"),
        (bits("pi"), "binary digits of π"),
        // The last two digits of NIST's file differ from those of e.
        (bits("e"), "binary digits of e, with 2 exceptions"),
        (bits("sqrt2"), "binary digits of √2"),
        (bits("sqrt3"), "binary digits of √3"),
    ] {
        let result = build_verifying_estimator(&[]).estimate(&sequence).unwrap();
        assert_eq!(result.description, description);
        assert!(result.bits.0 <= 128, "{description}: {}", result.bits);
    }
}
