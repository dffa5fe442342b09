//! Fixed points of short substitutions, such as the Thue–Morse and Fibonacci words.

use super::search_context::SearchContext;
use super::sequence_generator::{SequenceGenerator, make_iterator_generator};
use super::symbol_table::SymbolTable;
use crate::bits::BitReader;
use crate::data::Spelling;
use crate::error::{Error, Result};

const MAX_LETTERS: usize = 4;
const MAX_IMAGE_LENGTH: usize = 8;
/// The maximum prefix length that a substitution must match before it is submitted.
const MAX_PREFIX_LENGTH: usize = 256;
const MIN_LENGTH: usize = 24;

/// The images inferred so far, indexed by letter.
type Images<'a> = Vec<&'a [u8]>;

/// Extends `images` so that the image of `word[read_index..]` matches `word[write_index..]`.
///
/// A fixed point is its own image, so only the length of each letter's image is a free parameter.
fn infer_images<'a>(
    word: &'a [u8],
    images: &mut Images<'a>,
    mut read_index: usize,
    mut write_index: usize,
) -> bool {
    while write_index < word.len() {
        let rest = &word[write_index..];
        let Some(image) = images.get(usize::from(word[read_index])) else {
            // An image is accepted only if the remaining input is long enough for it to recur.
            let min_length = if read_index == 0 { 2 } else { 1 };
            return (min_length..=MAX_IMAGE_LENGTH.min(rest.len() / 4)).any(|length| {
                images.push(&rest[..length]);
                infer_images(word, images, read_index + 1, write_index + length)
                    || images.pop().is_none()
            });
        };
        if image.iter().zip(rest).any(|(a, b)| a != b) {
            return false;
        }
        (read_index, write_index) = (read_index + 1, write_index + image.len());
    }
    word.iter().all(|&letter| usize::from(letter) < images.len())
}

/// Returns the number of bits in a letter's index.
fn count_index_bits(letter_count: usize) -> u32 {
    letter_count.next_power_of_two().ilog2()
}

pub fn search(context: &mut SearchContext) {
    let (sequence, spelling) = (context.sequence, context.sequence.spelling());
    let prefix_length = (sequence.len() / 2)
        .clamp(2 * MIN_LENGTH, MAX_PREFIX_LENGTH)
        .min(sequence.len().saturating_sub(2));
    let (symbol_table, word) = SymbolTable::from_sequence(sequence, MAX_LETTERS, prefix_length);
    let mut images = Vec::new();
    if word.len() < prefix_length.max(MIN_LENGTH)
        || symbol_table.0.len() < 2
        || !infer_images(&word, &mut images, 0, 0)
    {
        return;
    }
    let names = symbol_table.format_names(spelling);
    let separator = if names.iter().all(|name| name.chars().count() == 1) { "" } else { " " };
    let rules = Vec::from_iter(names.iter().zip(&images).map(|(name, image)| {
        let image = Vec::from_iter(image.iter().map(|&letter| &*names[usize::from(letter)]));
        format!("{name} → {}", image.join(separator))
    }));
    let name = match images[..] {
        [[0, 1], [1, 0]] => "the Thue–Morse sequence, ",
        [[0, 1], [0]] => "the Fibonacci word, ",
        _ => "",
    };
    context.submit_candidate(
        || format!("{name}the fixed point of {}", rules.join(", ")),
        |out| {
            out.write_natural(images.len() as u64 - 2);
            symbol_table.write(spelling, out);
            for image in &images {
                out.write_bits(image.len() as u64 - 1, MAX_IMAGE_LENGTH.ilog2());
                image.iter().for_each(|&letter| {
                    out.write_bits(letter.into(), count_index_bits(images.len()))
                });
            }
        },
    );
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let letter_count = input.read_bounded_natural(MAX_LETTERS - 2)? + 2;
    let symbol_table = SymbolTable::read(spelling, letter_count, input)?;
    let mut images = vec![Vec::new(); letter_count];
    for image in &mut images {
        for _ in 0..=input.read_bits(MAX_IMAGE_LENGTH.ilog2())? {
            image.push(input.read_bits(count_index_bits(letter_count))? as u8);
        }
    }
    if !matches!(images[0][..], [0, _, ..])
        || images.concat().iter().any(|&letter| usize::from(letter) >= letter_count)
    {
        return Err(Error::not_a_program("a substitution has no fixed point"));
    }
    let (mut word, mut read_index) = (images[0].clone(), 1);
    Ok(make_iterator_generator((0..).map(move |position: usize| {
        if position == word.len() {
            word.extend_from_slice(&images[usize::from(word[read_index])]);
            read_index += 1;
        }
        symbol_table.0[usize::from(word[position])]
    })))
}
