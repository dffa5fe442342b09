//! Tests the Lempel–Ziv count against its definition.

use kolmos::Sequence;
use kolmos::data::{Alphabet, Spelling};
use kolmos::math::suffix_array::{build_suffix_array, build_wide_suffix_array};
use kolmos::measures::lz76;
use proptest::prelude::*;

use crate::support::create_seeded_config;

/// Counts phrases by extending each while it also starts at an earlier position.
fn count_phrases_by_brute_force(symbols: &[u64]) -> usize {
    let (mut start, mut count) = (0, 0);
    while start < symbols.len() {
        let is_new = |&end: &usize| {
            !(0..start).any(|position| symbols[position..].starts_with(&symbols[start..end]))
        };
        (start, count) =
            ((start + 1..=symbols.len()).find(is_new).unwrap_or(symbols.len()), count + 1);
    }
    count
}

#[test]
fn counts_the_example_of_lempel_and_ziv() {
    // 0 · 001 · 10 · 100 · 1000 · 101
    let measure = lz76(&"0001101001000101".into());
    assert_eq!((measure.phrases, measure.normalised), (6, 6.0 * 4.0 / 16.0));
    assert_eq!(lz76(&"".into()).normalised, 0.0);
    assert_eq!(lz76(&vec![7; 100_000].into()).phrases, 2);
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn equals_brute_force(bytes: Vec<u8>, alphabet_size in 1..6u8, repeat_count in 1..4usize, is_wide: bool) {
        let unit = if is_wide { 1 << 40 } else { 1 };
        let symbols: Vec<_> = bytes.repeat(repeat_count).iter().map(|byte| u64::from(byte % alphabet_size) * unit).collect();
        let sequence = Sequence::new(Spelling::Naturals(Alphabet::with_max_symbol(5 * unit)), symbols.clone())?;
        prop_assert_eq!(lz76(&sequence).phrases, count_phrases_by_brute_force(&symbols));
    }
}

proptest! {
    #![proptest_config(create_seeded_config(512))]

    #[test]
    fn suffix_arrays_match_a_naive_sort(bytes: Vec<u8>, alphabet_size in 1..5u8, repeat_count in 1..5usize) {
        let text: Vec<_> = bytes.repeat(repeat_count).iter().map(|byte| byte % alphabet_size).collect();
        let mut expected: Vec<_> = (0..text.len() as u32).collect();
        expected.sort_by_key(|&position| &text[position as usize..]);
        let wide_text = Vec::from_iter(text.iter().map(|&symbol| 300 * u32::from(symbol)));
        prop_assert_eq!(&build_suffix_array(&text), &expected);
        prop_assert_eq!(build_wide_suffix_array(&wide_text), expected);
    }
}
