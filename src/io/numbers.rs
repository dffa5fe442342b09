//! Reads decimal numbers as a sequence, over an alphabet that is inferred from them.

use std::collections::BTreeSet;

use super::input::Input;
use super::list::{self, ListParser};
use super::quantiser::{Quantiser, find_float_precision, make_non_integer_error};
use crate::data::{Decimal, InputFormat, Interval, Reading, Sequence, Spelling, Symbol};
use crate::error::{Error, Result};

/// A callback that consumes a number, or rejects it.
pub type NumberSink<'a> = &'a mut dyn FnMut(Decimal) -> Result<()>;

/// The result of a first pass over the numbers.
#[derive(Default)]
struct Summary {
    range: Option<Interval>,
    /// The maximum number of fractional digits.
    scale: u32,
    /// Whether 0 and −0 occur.
    has_zeros: [bool; 2],
}

impl Summary {
    #[inline]
    fn add(&mut self, number: Decimal) {
        let Interval { low, high } =
            self.range.get_or_insert(Interval { low: number, high: number });
        (*low, *high) = (number.min(*low), number.max(*high));
        self.scale = self.scale.max(number.scale());
        self.has_zeros[usize::from(number.is_negative_zero())] |= number == 0.into();
    }
}

/// Returns the minimum and the maximum of the numbers that `for_each_number` yields, if any.
pub fn find_range(for_each_number: impl Fn(NumberSink) -> Result<()>) -> Result<Option<Interval>> {
    let mut summary = Summary::default();
    for_each_number(&mut |number| {
        summary.add(number);
        Ok(())
    })?;
    Ok(summary.range)
}

/// Quantises the numbers that `for_each_number` yields. It may be called several times.
pub fn quantise_numbers(
    reading: &Reading,
    format: InputFormat,
    for_each_number: impl Fn(NumberSink) -> Result<()>,
) -> Result<Sequence> {
    let mut summary = Summary::default();
    if reading.range.is_none() || format == InputFormat::Numbers && reading.bins.is_none() {
        for_each_number(&mut |number| {
            summary.add(number);
            if format == InputFormat::Ints && summary.scale > 0 {
                Err(make_non_integer_error(number))
            } else {
                Ok(())
            }
        })?;
    }
    let range =
        reading.range.or(summary.range).unwrap_or(Interval { low: 0.into(), high: 0.into() });
    let quantiser = match reading.bins {
        Some(bin_count) => Quantiser::with_bins(range, bin_count),
        None if format == InputFormat::Ints => Quantiser::with_integers(range)?,
        None => {
            let scale = summary.scale.max(range.scale());
            let exact = Quantiser::with_decimals(range, scale, || are_floats(&for_each_number))
                .and_then(|exact| exact.separate_zeros(summary.has_zeros == [true; 2]));
            match exact {
                Err(_) if reading.range.is_none() => return encode_by_rank(for_each_number),
                exact => exact?,
            }
        }
    };
    let mut sequence = Sequence::empty(quantiser.spelling.clone());
    for_each_number(&mut |number| quantiser.push(number, &mut sequence)).map(|()| sequence)
}

/// Returns whether each number is an `f64` in print, and no two distinct ones are the same `f64`.
fn are_floats(for_each_number: impl Fn(NumberSink) -> Result<()>) -> bool {
    let mut floats = Vec::new();
    let result = for_each_number(&mut |number| {
        let float = number.to_f64();
        // A count of fractional digits is faster to verify, and is kept apart from the other counts.
        let precision = (number.is_rounding_of(float).then(|| u8::MAX - number.scale() as u8))
            .or_else(|| find_float_precision(number))
            .ok_or_else(|| Error::invalid("not a float"))?;
        floats.push((float.to_bits(), precision));
        Ok(())
    });
    result.is_ok()
        && (floats.iter().all(|&(_, precision)| precision == floats[0].1) || {
            floats.sort_unstable();
            floats.array_windows().all(|[left, right]| left.0 != right.0 || left.1 == right.1)
        })
}

/// Encodes each number as its rank among the distinct ones, whose texts are the vocabulary.
fn encode_by_rank(for_each_number: impl Fn(NumberSink) -> Result<()>) -> Result<Sequence> {
    let to_key = |number: Decimal| (number, !number.is_negative_zero());
    let mut keys = BTreeSet::new();
    for_each_number(&mut |number| {
        keys.insert(to_key(number));
        Ok(())
    })?;
    let keys = Vec::from_iter(keys);
    let words = keys.iter().map(|&(number, has_own_text)| match has_own_text {
        true => number.to_string(),
        false => "-0".into(),
    });
    let mut sequence = Sequence::empty(Spelling::Tokens(words.collect()));
    for_each_number(&mut |number| {
        sequence.push(keys.partition_point(|key| *key < to_key(number)) as Symbol)
    })?;
    Ok(sequence)
}

fn for_each_list_number(format: InputFormat, bytes: &[u8], sink: NumberSink) -> Result<()> {
    let (mut input, mut list) = (Input::from_bytes(bytes), ListParser::new(format));
    list::read_header(&mut input)?;
    input.skip_offsets(format);
    while input.advance(|text, is_last| list.for_each_number(text, is_last, &mut *sink))? {}
    Ok(())
}

/// Returns the range that the header of a list states, or else that of its numbers.
pub fn find_list_range(format: InputFormat, bytes: &[u8]) -> Result<Option<Interval>> {
    match list::read_header(&mut Input::from_bytes(bytes))? {
        None => find_range(|sink| for_each_list_number(format, bytes, sink)),
        range => Ok(range),
    }
}

/// Reads a delimited list of numbers.
pub fn read_list(reading: &Reading, format: InputFormat, bytes: &[u8]) -> Result<Sequence> {
    let range = reading.range.or(list::read_header(&mut Input::from_bytes(bytes))?);
    quantise_numbers(&Reading { range, ..reading.clone() }, format, |sink| {
        for_each_list_number(format, bytes, sink)
    })
}
