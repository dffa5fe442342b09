//! The complexity of Lempel and Ziv (1976).

use std::collections::HashMap;

use crate::data::Sequence;
use crate::math::suffix_array::{build_suffix_array, build_wide_suffix_array};

/// Marks a suffix that has no neighbour on one side.
const NO_NEIGHBOUR: u32 = u32::MAX;

/// The Lempel–Ziv phrase count of a sequence.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Lz76 {
    /// The number of phrases, c.
    #[serde(rename = "lz76")]
    pub phrases: usize,
    /// c log_b(n) / n for n symbols of which b, at least 2, are distinct. It tends to 1 for
    /// uniform random symbols. It is 0 for no symbols.
    #[serde(rename = "lz76_normalised")]
    pub normalised: f64,
    /// The variant of the LZ76 count that is used.
    #[serde(rename = "lz76_variant", skip_deserializing, default = "get_variant_name")]
    pub variant: &'static str,
}

fn get_variant_name() -> &'static str {
    "exhaustive history, Kaspar–Schuster count"
}

/// Counts the phrases of the exhaustive history, in linear time.
///
/// Each phrase is the shortest string that does not start at any earlier position; the earlier
/// copy may overlap it. An unfinished last phrase counts, as in Kaspar and Schuster's algorithm.
///
/// ```
/// // 1 · 0 · 01 · 1110 · 1100 · 0010
/// assert_eq!(kolmos::measures::lz76(&"1001111011000010".into()).phrases, 6);
/// ```
pub fn lz76(sequence: &Sequence) -> Lz76 {
    let (phrase_count, distinct_count) = if sequence.alphabet().byte_width() == 1 {
        let mut seen = [false; 256];
        sequence.bytes().iter().for_each(|&byte| seen[usize::from(byte)] = true);
        let phrase_count = count_phrases(sequence.bytes(), build_suffix_array(sequence.bytes()));
        (phrase_count, seen.iter().filter(|&&seen| seen).count())
    } else {
        let mut symbol_ids = HashMap::new();
        let intern = |symbol| {
            let next_id = symbol_ids.len() as u32;
            *symbol_ids.entry(symbol).or_insert(next_id)
        };
        let text: Vec<_> = sequence.iter().map(intern).collect();
        (count_phrases(&text, build_wide_suffix_array(&text)), symbol_ids.len())
    };
    let length = sequence.len().max(1) as f64;
    let normalised = phrase_count as f64 * libm::log2(length)
        / libm::log2(distinct_count.max(2) as f64)
        / length;
    Lz76 { phrases: phrase_count, normalised, variant: get_variant_name() }
}

/// Counts the phrases of `text`. The longest previous match of a suffix starts at one of its two
/// nearest neighbours, in sorted order, among the suffixes that start before it (Crochemore and
/// Ilie).
fn count_phrases<T: Eq>(text: &[T], suffix_array: Vec<u32>) -> usize {
    let mut neighbours = vec![[NO_NEIGHBOUR; 2]; text.len()];
    let mut stack: Vec<u32> = Vec::new();
    for start in suffix_array.into_iter().map(Some).chain([None]) {
        while let Some(later) = stack.pop_if(|top| Some(*top) > start) {
            neighbours[later as usize] =
                [stack.last().copied(), start].map(|index| index.unwrap_or(NO_NEIGHBOUR));
        }
        stack.extend(start);
    }
    let (mut position, mut count) = (0, 0);
    while position < text.len() {
        let match_length = |earlier: u32| {
            let copy = text.get(earlier as usize..).unwrap_or_default();
            copy.iter().zip(&text[position..]).take_while(|(a, b)| a == b).count()
        };
        let [before, after] = neighbours[position].map(match_length);
        (position, count) = (position + before.max(after) + 1, count + 1);
    }
    count
}
