//! Input parsing for prediction, where the next symbol may be outside the observed range.

use std::collections::HashSet;

use crate::data::InputFormat::{self, Bytes, Fasta, Fastq, Hex, Ints, Numbers, Symbols};
use crate::data::{Decoded, Interval, Reading, Sequence, Source};
use crate::error::Result;
use crate::hypothesis::PredictorConfig;
use crate::io::{Resolved, SEPARATORS, is_npy};

/// The formats that prediction detects. Words are read as characters, which can spell a new one.
const CANDIDATES: [InputFormat; 7] = [Bytes, Fasta, Fastq, Hex, Numbers, Ints, Symbols];

/// A range that is still growing is extended by this many times its size.
const RANGE_GROWTH_FACTOR: i128 = 3;

/// Reads the sequence in `source`. Unless `reading` sets or implies a format, it is detected.
pub fn decode_sequence(reading: &Reading, source: &Source) -> Result<Decoded> {
    let is_detected = reading.needs_detection(source);
    if is_detected && reading.range.is_some() {
        return reading.decode_with_format_detection(Symbols, source);
    }
    let mut input = reading.resolve_input(&CANDIDATES, source)?;
    if is_detected && matches!(input.reading.form, Some(Ints | Numbers)) {
        select_integer_reading(&mut input)?;
    }
    let (decoded, reading) = (input.decode()?, &input.reading);
    let has_observed_range = matches!(reading.resolve_format()?, Ints | Numbers)
        && reading.range.is_none()
        && reading.bins.or(reading.quantiles).is_none();
    match has_observed_range.then(|| compute_widened_range(&decoded.sequence)).flatten() {
        Some((low, high, scale)) => {
            input.reading.range = Some(create_interval(low, high, scale)?);
            input.decode()
        }
        None => Ok(decoded),
    }
}

/// Integers that repeat, such as die rolls, are read as values. Those that do not, such as the
/// squares, are read as text, which can continue with any number.
fn select_integer_reading(input: &mut Resolved) -> Result<()> {
    let (bytes, is_list) = (input.get_bytes()?, input.reading.form == Some(Ints));
    if is_npy(&bytes) {
        return Ok(());
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if !is_list && !text.split_whitespace().all(|word| word.parse::<i64>().is_ok()) {
        return Ok(());
    }
    let is_delimiter =
        |character: char| character.is_whitespace() || SEPARATORS.contains(&character);
    let items = text.split(is_delimiter).filter(|item| !item.is_empty());
    if 2 * HashSet::<&str>::from_iter(items.clone()).len() <= items.clone().count() {
        // As with unseparated digits, the alphabet includes digits that have not occurred yet.
        let are_all_in =
            |digits: &str| items.clone().all(|item| item.len() == 1 && digits.contains(item));
        let max_digit =
            [("01", 1), ("0123456789", 9)].into_iter().find(|digit_set| are_all_in(digit_set.0));
        let range = max_digit.map(|(_, max_digit)| create_interval(0, max_digit, 0)).transpose()?;
        (input.reading.form, input.reading.range) = (Some(Ints), range);
    } else if is_list {
        input.reading.form = Some(Symbols);
    } else {
        let bytes = String::from_iter(items.flat_map(|item| [item, "\n"])).into_bytes();
        input.content = Source::Memory { name: input.content.name(), bytes };
        input.reading = Reading::from_format(Bytes);
    }
    Ok(())
}

fn create_interval(low: i128, high: i128, scale: u32) -> Result<Interval> {
    format!("{low}e-{scale}..{high}e-{scale}").parse()
}

/// Returns the range, extended beyond the last number if that is a strict maximum or minimum, as
/// two scaled integers and their decimal scale.
fn compute_widened_range(sequence: &Sequence) -> Option<(i128, i128, u32)> {
    let mut earlier_symbols = sequence.iter();
    let (last, (low, scale)) = (earlier_symbols.next_back()?, sequence.spelling().decimal_grid()?);
    let alphabet_size = sequence.alphabet().size() as i128;
    let extension = (RANGE_GROWTH_FACTOR * alphabet_size)
        .min(PredictorConfig::MAX_SYMBOLS as i128 - alphabet_size);
    let high = low.checked_add(alphabet_size - 1).filter(|_| extension > 0)?;
    if earlier_symbols.clone().all(|symbol| symbol < last) {
        return Some((low, high.checked_add(extension)?, scale));
    }
    earlier_symbols.all(|symbol| symbol > last).then_some((
        low.checked_sub(extension)?,
        high,
        scale,
    ))
}
