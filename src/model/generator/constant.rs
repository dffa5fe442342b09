//! The digits of π, e, the golden ratio, ln 2 and square roots: computed, never stored.

use std::sync::{Arc, Mutex, OnceLock};

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::digit_encoding::{DIGIT_ENCODINGS, DigitEncoding, symbol_to_value, value_to_symbol};
use super::expansion::Constant;
use super::search_context::SearchContext;
use super::sequence_generator::{SequenceGenerator, make_iterator_generator};
use crate::bits::BitReader;
use crate::data::Spelling;
use crate::error::{Error, Result};

/// The maximum precision in bits: ten million decimal digits.
const MAX_BITS: usize = 1 << 25;
/// Extra bits of precision, so that rounding errors do not reach the last digit.
const GUARD_BITS: usize = 64;
/// The maximum ratio between successive expansion lengths. It limits both recomputation and the
/// work wasted on data that matches only a prefix of a constant.
const GROWTH_FACTOR: usize = 16;

#[derive(Clone, Copy)]
struct Base {
    radix: u32,
    name: &'static str,
    /// The number of digits in the lookup key: about 24 bits.
    key_digits: usize,
}

const BASES: [Base; 4] = [
    Base { radix: 10, name: "decimal digits", key_digits: 7 },
    Base { radix: 2, name: "binary digits", key_digits: 24 },
    Base { radix: 16, name: "hexadecimal digits", key_digits: 6 },
    Base { radix: 256, name: "base-256 digits", key_digits: 3 },
];

/// The position of the first digit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum StartPosition {
    /// 3, 1, 4, …
    IntegerPart,
    /// 1, 4, …
    Fraction,
    /// At the first 1 in binary, as when bits are packed: C9, 0F, …
    LeadingBit,
}

const START_POSITIONS: [StartPosition; 3] =
    [StartPosition::IntegerPart, StartPosition::Fraction, StartPosition::LeadingBit];

/// Returns the digits of `number` in `radix`, zero-padded to at least `count`.
fn convert_to_digits(number: &UBig, radix: u32, count: usize) -> Vec<u8> {
    let digits = match radix {
        256 => number.to_be_bytes().into_vec(),
        _ => {
            let text = number.in_radix(radix as _).to_string();
            text.chars()
                .filter_map(|digit| digit.to_digit(radix))
                .map(|digit| digit as u8)
                .collect()
        }
    };
    [vec![0; count.saturating_sub(digits.len())], digits].concat()
}

/// Returns the precision in bits for `count` digits, including the guard bits.
fn count_required_bits(count: usize, radix: u32) -> usize {
    GUARD_BITS + if radix == 10 { count * 3322 / 1000 } else { count * radix.ilog2() as usize }
}

/// Returns at least the first `count` digits of `scaled` / 2^`bits`.
fn extract_digits(
    scaled: &UBig,
    bits: usize,
    radix: u32,
    start: StartPosition,
    count: usize,
) -> Vec<u8> {
    let point = if start == StartPosition::LeadingBit { scaled.bit_len() } else { bits };
    let (fraction, integer_part) = scaled.clone().split_bits(point);
    let fraction =
        convert_to_digits(&((fraction * UBig::from(radix).pow(count)) >> point), radix, count);
    if start == StartPosition::IntegerPart {
        [convert_to_digits(&integer_part, radix, 1), fraction].concat()
    } else {
        fraction
    }
}

/// Returns at least the first `count` digits of `constant`.
///
/// A detection is verified, encoded and possibly decoded, so the last long expansion is cached.
fn compute_expansion(
    constant: Constant,
    radix: u32,
    start: StartPosition,
    count: usize,
) -> Arc<[u8]> {
    /// Fewer digits take under a millisecond.
    const MIN_CACHED_DIGITS: usize = 1 << 12;
    type CacheEntry = ((Constant, u32, StartPosition), Arc<[u8]>);
    static CACHE: Mutex<Option<CacheEntry>> = Mutex::new(None);
    let (cache_key, lock_cache) =
        ((constant, radix, start), || CACHE.lock().expect("the cache mutex is not poisoned"));
    if let Some((_, cached_digits)) =
        lock_cache().as_ref().filter(|entry| entry.0 == cache_key && entry.1.len() >= count)
    {
        return cached_digits.clone();
    }
    let bits = count_required_bits(count, radix);
    let computed_digits: Arc<[u8]> =
        extract_digits(&constant.compute_scaled(bits), bits, radix, start, count).into();
    if count >= MIN_CACHED_DIGITS {
        *lock_cache() = Some((cache_key, computed_digits.clone()));
    }
    computed_digits
}

/// Returns every expansion in `BASES[base_index]`, sorted by the key formed from its first digits.
fn get_prefix_index(base_index: usize) -> &'static [(u32, usize, StartPosition)] {
    static INDEXES: [OnceLock<Vec<(u32, usize, StartPosition)>>; BASES.len()] =
        [const { OnceLock::new() }; _];
    INDEXES[base_index].get_or_init(|| {
        let (Base { radix, key_digits, .. }, mut index) = (BASES[base_index], Vec::new());
        for (constant_index, constant) in Constant::all().enumerate() {
            let scaled = constant.compute_scaled(GUARD_BITS - 4);
            for start in START_POSITIONS
                .into_iter()
                .filter(|&start| start != StartPosition::LeadingBit || radix > 10)
            {
                let digits = extract_digits(&scaled, GUARD_BITS - 4, radix, start, key_digits);
                let key = digits[..key_digits]
                    .iter()
                    .fold(0, |key, &digit| key * radix + u32::from(digit));
                index.push((key, constant_index, start));
            }
        }
        index.sort_unstable();
        index
    })
}

pub fn search(context: &mut SearchContext) {
    let spelling = context.sequence.spelling();
    let values = context.sequence.iter().map_while(|symbol| symbol_to_value(symbol, spelling));
    let prefix = Vec::from_iter(values.take(32));
    for (base_index, Base { radix, name, key_digits }) in BASES.into_iter().enumerate() {
        for encoding in DIGIT_ENCODINGS {
            let is_text = matches!(encoding, DigitEncoding::Lowercase | DigitEncoding::Uppercase);
            let point = prefix.iter().take(5).position(|&value| is_text && value == b'.');
            let mut digits = (0..prefix.len())
                .filter(|&position| Some(position) != point)
                .map(|position| encoding.decode(prefix[position], radix));
            let key = (0..key_digits).try_fold(0, |key, _| Some(key * radix + digits.next()??));
            let Some(key) = key else { continue };
            let index = get_prefix_index(base_index);
            let entries = &index[index.partition_point(|entry| entry.0 < key)..];
            for &(_, constant_index, start) in entries.iter().take_while(|entry| entry.0 == key) {
                let Some(constant) = Constant::all().nth(constant_index) else { continue };
                let description = match (start, encoding) {
                    (StartPosition::LeadingBit, _) => {
                        format!("packed binary digits of {}", constant.name())
                    }
                    (StartPosition::Fraction, _) => {
                        format!("{name} of {} after the point", constant.name())
                    }
                    (StartPosition::IntegerPart, _) => format!("{name} of {}", constant.name()),
                };
                let order =
                    if encoding == DigitEncoding::BitReversed { ", low bit first" } else { "" };
                if point.is_some_and(|point| point != count_integer_digits(constant, radix, start))
                {
                    continue;
                }
                context.submit_candidate(
                    || description + order,
                    |out| {
                        out.write_natural(constant_index as u64);
                        [base_index, start as usize, encoding as usize]
                            .iter()
                            .for_each(|&n| out.write_bits(n as u64, 2));
                        out.write_bit(point.is_some());
                    },
                );
            }
        }
    }
}

/// Returns the number of digits before the radix point.
fn count_integer_digits(constant: Constant, radix: u32, start: StartPosition) -> usize {
    match start {
        StartPosition::IntegerPart => {
            convert_to_digits(&(constant.compute_scaled(GUARD_BITS) >> GUARD_BITS), radix, 1).len()
        }
        StartPosition::Fraction | StartPosition::LeadingBit => 0,
    }
}

pub fn build_generator(
    spelling: &Spelling,
    length: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let invalid_format =
        || Error::not_a_program("the constant's index or start position is invalid");
    let constant =
        Constant::all().nth(input.read_bounded_natural(usize::MAX)?).ok_or_else(invalid_format)?;
    let radix = BASES[input.read_bits(2)? as usize].radix;
    let start = *START_POSITIONS.get(input.read_bits(2)? as usize).ok_or_else(invalid_format)?;
    let encoding = DIGIT_ENCODINGS[input.read_bits(2)? as usize];
    let point = input.read_bit()?.then(|| count_integer_digits(constant, radix, start));
    let max_digits = MAX_BITS * 1000 / (count_required_bits(1000, radix) - GUARD_BITS);
    let mut cached_digits: Arc<[u8]> = Arc::new([]);
    let mut get_digit = move |digit_index: usize| {
        if digit_index >= cached_digits.len() && digit_index < max_digits {
            // The stages grow to just above the expected `length`, and double after that.
            let stages = std::iter::successors(Some(length.min(max_digits) + 64), |count| {
                Some(count / GROWTH_FACTOR)
            });
            let count = stages.take_while(|&count| count > digit_index.max(16)).last();
            let count = count.unwrap_or(2 * digit_index).min(max_digits);
            cached_digits = compute_expansion(constant, radix, start, count);
        }
        cached_digits.get(digit_index).map(|&digit| encoding.encode(digit))
    };
    let values = (0..).map_while(move |position: usize| match point {
        Some(point) if position == point => Some(b'.'),
        _ => get_digit(position - usize::from(point.is_some_and(|point| position > point))),
    });
    let symbols = Vec::from_iter((0..=u8::MAX).map(|value| value_to_symbol(value, spelling)));
    Ok(make_iterator_generator(values.map(move |value| symbols[usize::from(value)])))
}
