//! Recurrences over GF(2): LFSRs, xorshift, WELL, and the low bits of many others.
//!
//! Every bit of such a generator's words satisfies the same recurrence, so Berlekamp–Massey on one
//! bit finds it from twice as many words as its degree.

use super::Depth;
use super::algebra::format_lag;
use super::recurrence::{MAX_LAG, Recurrence};
use super::search_context::SearchContext;
use super::sequence_generator::{Prediction, SequenceGenerator, make_bit_mask};
use super::words::WordLayout;
use crate::bits::BitReader;
use crate::data::Spelling;
use crate::error::Result;

/// The number of bits beyond twice its degree that a recurrence must match.
const MIN_CONFIRMING_BITS: usize = 24;
/// The degree that is always searched. The limit grows with the input length.
const BASE_DEGREE: usize = 512;

/// The maximum number of polynomial factors searched, because one bit may not reveal all of them.
const MAX_FACTORS: usize = 4;

/// x\[n\] is the XOR of the words at `lags`, in the bits of `known_mask`.
#[derive(Clone)]
struct ShiftRegister {
    /// In ascending order.
    lags: Vec<usize>,
    known_mask: u64,
}

impl Recurrence for ShiftRegister {
    fn max_lag(&self) -> usize {
        self.lags.last().copied().unwrap_or(0)
    }

    fn predict(&self, history: impl Fn(usize) -> u64) -> Prediction {
        let value = self.lags.iter().fold(0, |sum, &lag| sum ^ history(lag));
        Prediction::Bits { value, known_mask: self.known_mask }
    }
}

impl ShiftRegister {
    fn describe(&self, layout: WordLayout) -> String {
        let recurrence = match self.lags.len() {
            ..=6 => format!(
                "x[n] = {}",
                Vec::from_iter(self.lags.iter().map(|&lag| format_lag(lag))).join(" xor ")
            ),
            _ => format!("a linear recurrence over GF(2) of degree {}", self.max_lag()),
        };
        let bits = match self.known_mask {
            known_mask if known_mask == make_bit_mask(layout.bits_per_word()) => String::new(),
            known_mask if known_mask.is_power_of_two() => {
                format!(" for bit {}", known_mask.ilog2())
            }
            known_mask => format!(" for the bits {known_mask:#x}"),
        };
        format!("{recurrence}{bits}{}", layout.describe())
    }
}

/// Returns the lags of the shortest recurrence that `bits` satisfy, if [`MIN_CONFIRMING_BITS`] bits
/// confirm it (Massey 1969).
///
/// It stops at the first recurrence with enough confirmation, so later errors in the data have no
/// effect.
fn run_berlekamp_massey(bits: impl ExactSizeIterator<Item = bool>) -> Option<Vec<usize>> {
    let bit_count = bits.len();
    // Stored in reverse, so that the preceding bits align with the polynomial's coefficients.
    let mut reversed = vec![0u64; bit_count / 64 + 3];
    let (mut current, mut previous, mut scratch) =
        (vec![0u64; bit_count / 64 + 3], vec![1u64], vec![]);
    current[0] = 1;
    let (mut degree, mut update_shift, mut confirmed_count) = (0, 1, 0);
    let window = |low: u64, high: u64, shift: usize| low >> shift | high << 1 << (63 - shift);
    for (index, bit) in bits.enumerate() {
        let (word, shift) = ((bit_count - 1 - index) / 64, (bit_count - 1 - index) % 64);
        reversed[word] |= u64::from(bit) << shift;
        let active_taps = &current[..=degree / 64];
        let earlier = reversed[word..].iter().zip(&reversed[word + 1..]);
        let products = active_taps
            .iter()
            .zip(earlier)
            .map(|(taps, (&low, &high))| taps & window(low, high, shift));
        if products.fold(0, |sum, product| sum ^ product).count_ones() % 2 == 1 {
            let degree_increases = 2 * degree <= index;
            if degree_increases {
                scratch.clear();
                scratch.extend_from_slice(active_taps);
            }
            let mut previous_taps = 0u64;
            for (target, &taps) in
                current[update_shift / 64..].iter_mut().zip(previous.iter().chain(&[0]))
            {
                *target ^=
                    taps << (update_shift % 64) | previous_taps >> 1 >> (63 - update_shift % 64);
                previous_taps = taps;
            }
            if degree_increases {
                std::mem::swap(&mut previous, &mut scratch);
                (degree, update_shift) = (index + 1 - degree, 0);
            }
        }
        update_shift += 1;
        confirmed_count = (index + 1).saturating_sub(2 * degree);
        // A sparse seed can match a short recurrence temporarily, but not for this many bits.
        if confirmed_count >= 8 * MIN_CONFIRMING_BITS + degree {
            break;
        }
    }
    let is_tap = |lag: &usize| current[lag / 64] >> (lag % 64) & 1 == 1;
    (confirmed_count >= MIN_CONFIRMING_BITS).then(|| (1..=degree).filter(is_tap).collect())
}

/// Returns the lags of the product of two recurrences' polynomials.
fn multiply_polynomials(a: &[usize], b: &[usize]) -> Vec<usize> {
    let mut coefficients = vec![false; a.last().unwrap_or(&0) + b.last().unwrap_or(&0) + 1];
    for i in [0].iter().chain(a) {
        [0].iter().chain(b).for_each(|j| coefficients[i + j] ^= true);
    }
    (1..coefficients.len()).filter(|&lag| coefficients[lag]).collect()
}

/// Submits recurrences for increasingly many bits of the words, starting with the bit in
/// `bit_mask`.
fn search_from_bit(
    search: &mut SearchContext,
    layout: WordLayout,
    mut bit_mask: u64,
    word_count: usize,
) {
    let (sequence, full_mask) = (search.sequence, make_bit_mask(layout.bits_per_word()));
    let (mut residuals, mut lags) = (layout.read_words(sequence, word_count), Vec::new());
    for _ in 0..MAX_FACTORS {
        let Some(factor) = run_berlekamp_massey(residuals.iter().map(|word| word & bit_mask != 0))
        else {
            return;
        };
        let max_lag = factor.last().copied().unwrap_or(0);
        let residual = |index: usize| {
            factor.iter().fold(residuals[index], |sum, lag| sum ^ residuals[index - lag])
        };
        residuals = (max_lag..residuals.len()).map(residual).collect();

        lags = multiply_polynomials(&lags, &factor);
        // A bit is linear if it rarely mismatches. The first words may precede the generator's
        // cycle.
        let sample = &residuals[..residuals.len().min(16 * MIN_CONFIRMING_BITS)];
        let count_mismatches = |bit: &u64| sample.iter().filter(|&word| word & bit != 0).count();
        let linear_bits = (0..layout.bits_per_word())
            .map(|bit| 1 << bit)
            .filter(|bit| count_mismatches(bit) <= sample.len() / 64);
        let register = ShiftRegister { lags: lags.clone(), known_mask: linear_bits.sum() };
        if register.known_mask == 0 {
            return;
        }
        if !lags.is_empty() {
            search.submit_candidate(
                || register.describe(layout),
                |out| {
                    layout.write(out);
                    out.write_bit(register.known_mask == full_mask);
                    if register.known_mask != full_mask {
                        out.write_natural(register.known_mask);
                    }
                    out.write_natural(register.max_lag() as u64 - 1);
                    (1..register.max_lag())
                        .for_each(|lag| out.write_bit(lags.binary_search(&lag).is_ok()));
                },
            );
        }
        if register.known_mask == full_mask {
            return;
        }
        bit_mask = 1 << register.known_mask.trailing_ones();
    }
}

pub fn search(context: &mut SearchContext) {
    let sequence = context.sequence;
    let degree = match context.depth {
        Depth::Fast => return,
        Depth::Max => MAX_LAG,
        Depth::Normal => (2 * sequence.bytes().len().isqrt()).clamp(BASE_DEGREE, MAX_LAG / 4),
    };
    // Byte order and offset only permute the bits, so one layout per size suffices, with the low
    // bit of each of its bytes. All are tried, because any may have the shortest description.
    let mut layouts = context.layouts().to_vec();
    layouts.retain(|layout| !layout.big_endian && layout.offset.is_multiple_of(8));
    let depth = sequence.alphabet().depth();
    for layout in layouts {
        let lane_count = if depth > 8 { 1 } else { layout.bits_per_word().div_ceil(8) };
        let degree = if layout.skips_header() { BASE_DEGREE } else { degree };
        for lane in 0..lane_count {
            search_from_bit(context, layout, 1 << (8 * lane), 2 * (degree + MIN_CONFIRMING_BITS));
        }
    }
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let layout = WordLayout::read(spelling, input)?;
    let known_mask = if input.read_bit()? { u64::MAX } else { input.read_natural()? };
    let max_lag = input.read_bounded_natural(MAX_LAG - 1)? + 1;
    let mut lags = Vec::new();
    for lag in 1..=max_lag {
        if lag == max_lag || input.read_bit()? {
            lags.push(lag);
        }
    }
    Ok(layout.split_words(ShiftRegister { lags, known_mask }.into_generator()))
}
