//! Integer sequences, as decimal text or as binary words.

use dashu_int::IBig;

use super::Depth;
use super::integer_sequence::{IntegerSequence, MAX_ORDER};
use super::search_context::SearchContext;
use super::sequence_generator::{SequenceGenerator, make_iterator_generator};
use super::words::WordLayout;
use crate::bits::{BitReader, BitWriter};
use crate::data::{Sequence, Spelling};
use crate::error::Result;

const MIN_TERMS: usize = 5;
/// The recurrence order that is always tried, and the input bytes required for each additional
/// order.
const BASE_ORDER: usize = 3;
const BYTES_PER_ORDER: usize = 384;
/// Supported separators between numbers, in descending order of frequency.
const SEPARATORS: [&str; 10] = ["\n", "\r\n", " ", ",", ", ", "\t", ";", "; ", ",\n", ",\r\n"];
/// The maximum zero-padded width of a number.
const MAX_PADDING: usize = 40;

/// The text format of a list of numbers.
struct TextFormat {
    separator_index: usize,
    /// The zero-padded width of each number.
    padding: usize,
}

/// Parses up to `limit` numbers from the start of `text`, and returns their format and values.
fn parse_terms(mut text: &[u8], limit: usize) -> Option<(TextFormat, Vec<IBig>)> {
    let mut take_run = |is_number: bool| {
        let is_in_run = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-') == is_number;
        let length = text.iter().take(MAX_PADDING).take_while(is_in_run).count();
        str::from_utf8(text.split_off(..length)?).ok()
    };
    let first = take_run(true)?;
    let mut terms = vec![first.parse::<i128>().ok()?.into()];
    let separator_text = take_run(false)?;
    let separator = SEPARATORS.iter().position(|&separator| separator == separator_text)?;
    while let Some(term) = take_run(true).and_then(|number| number.parse::<i128>().ok()) {
        // The last number may be truncated.
        if terms.len() == limit || take_run(false) != Some(separator_text) {
            break;
        }
        terms.push(term.into());
    }
    let padding = if first.starts_with('0') && first.len() > 1 { first.len() } else { 0 };
    Some((TextFormat { separator_index: separator, padding }, terms))
}

/// Returns the strictly monotonic prefix of the words, because wraparound can prevent a fit.
fn read_monotonic_prefix(sequence: &Sequence, layout: WordLayout, limit: usize) -> Vec<IBig> {
    let (word_count, word) =
        (layout.count_words(sequence).min(limit), |index| layout.read_signed_word(sequence, index));
    // The first few terms of a recurrence are often equal or non-monotonic.
    let direction = |index: usize| word(index).cmp(&word(index - 1));
    let monotonic_indices = (4..word_count)
        .take_while(|&index| direction(index).is_ne() && direction(index) == direction(4));
    match monotonic_indices.last() {
        Some(last) if last + 1 >= word_count.min(8) => {
            (0..=last).map(|index| word(index).into()).collect()
        }
        _ => Vec::new(),
    }
}

pub fn search(context: &mut SearchContext) {
    let (sequence, spelling) = (context.sequence, context.sequence.spelling());
    let max_order = match context.depth {
        Depth::Max => MAX_ORDER,
        _ => MAX_ORDER.min(BASE_ORDER + sequence.bytes().len() / BYTES_PER_ORDER),
    };
    let limit = 2 * max_order + 4;
    let fit_terms = |terms: &[IBig]| {
        (terms.len() >= MIN_TERMS).then(|| IntegerSequence::fit(terms, max_order))?
    };
    if *spelling == Spelling::Bytes
        && let Some((text_format, terms)) = parse_terms(sequence.bytes(), limit)
        && let Some(integers) = fit_terms(&terms)
    {
        context.submit_candidate(
            || integers.describe() + ", as decimal text",
            |out| {
                integers.write(out);
                out.write_bit(true);
                out.write_natural(text_format.separator_index as u64);
                out.write_natural(text_format.padding as u64);
            },
        );
    }
    for layout in WordLayout::enumerate_aligned(spelling) {
        let Some(integers) = fit_terms(&read_monotonic_prefix(sequence, layout, limit)) else {
            continue;
        };
        let write = |out: &mut BitWriter| {
            integers.write(out);
            out.write_bit(false);
            layout.write(out);
        };
        let fits = |term: IBig| i128::try_from(term).is_ok_and(|term| layout.can_represent(term));
        let describe = || {
            let wraps = !integers.clone().take(layout.count_words(sequence)).all(fits);
            let modulus =
                if wraps { format!(", mod 2^{}", layout.bits_per_word()) } else { String::new() };
            integers.describe() + &modulus + &layout.describe()
        };
        context.submit_candidate(describe, write);
    }
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let mut integers = IntegerSequence::read(input)?;
    if input.read_bit()? {
        let separator = SEPARATORS[input.read_bounded_natural(SEPARATORS.len() - 1)?];
        let padding = input.read_bounded_natural(MAX_PADDING)?;
        let text =
            integers.flat_map(move |term| format!("{term:0padding$}{separator}").into_bytes());
        return Ok(make_iterator_generator(text.map(u64::from)));
    }
    let words = std::iter::from_fn(move || {
        integers.truncate_terms();
        u64::try_from(integers.next()? & IBig::from(u64::MAX)).ok()
    });
    Ok(WordLayout::read(spelling, input)?.split_words(make_iterator_generator(words)))
}
