//! Words that are approximately a linear function of earlier words, modulo their range: lagged
//! Fibonacci and with-carry generators, and other relations found by lattice reduction.

use dashu_int::{IBig, UBig};

use super::Depth;
use super::algebra::{format_lag, format_modulus, format_sum, read_modulus, write_modulus};
use super::recurrence::{MAX_LAG, Recurrence};
use super::search_context::SearchContext;
use super::sequence_generator::{Prediction, SequenceGenerator};
use super::words::WordLayout;
use crate::bits::{BitReader, BitWriter};
use crate::data::Spelling;
use crate::error::{Error, Result};

/// Lags up to this value are always searched.
const MIN_SEARCH_LAG: usize = 127;
/// The maximum lag searched: that of the longest common pair, (418, 1279).
const MAX_SEARCH_LAG: usize = 1279;
/// The number of words that a pair of lags must match.
const CHECK_COUNT: usize = 16;
/// The maximum error in a sum of two words that carries from truncated low bits can cause.
const MAX_CARRY_ERROR: u64 = 2;
const MAX_TERMS: usize = 256;
const MAX_COEFFICIENT: u64 = 1 << 48;

/// x\[n\] = Σ coefficient·x\[n − lag\] + `constant` + e modulo `range`, for some e in `0..=span`.
#[derive(Clone)]
pub struct LinearRelation {
    /// Lags in ascending order, with their coefficients.
    terms: Vec<(usize, i64)>,
    range: u128,
    constant: u64,
    span: u64,
    /// Whether the carry from the previous sum is added.
    has_carry: bool,
}

impl LinearRelation {
    /// Fits a relation with `terms` to `words`. Returns `None` if the error spans half of `range`
    /// or more.
    pub fn fit(terms: Vec<(usize, i64)>, range: u128, words: &[u64]) -> Option<Self> {
        let base_relation = Self { terms, range, constant: 0, span: 0, has_carry: false };
        let error = |index: usize| {
            i128::from(words[index]) - base_relation.compute_sum(|lag| words[index - lag])
        };
        let max_lag = base_relation.terms.last()?.0;
        let first_error = words.get(max_lag).map(|_| error(max_lag))?;
        let errors = (max_lag..words.len())
            .map(|index| base_relation.reduce_centred(error(index) - first_error));
        let (low, high) =
            errors.fold((0, 0), |(low, high), error| (error.min(low), error.max(high)));
        // A sum of many errors has tails beyond the sample's range.
        let tail = if base_relation.has_small_coefficients() { 0 } else { (high - low) / 8 };
        let (constant, span) = (
            base_relation.reduce_mod_range(first_error + low - tail),
            (high - low + 2 * tail) as u128,
        );
        let fitted = Self { constant, span: span as u64, ..base_relation.clone() };
        let carry_relation = Self { has_carry: true, ..base_relation };
        let matches_with_carry = |index: usize| {
            carry_relation.predict(|lag| words[index - lag]) == Prediction::Exact(words[index])
        };
        if span == 1 && (max_lag + 1..words.len()).all(matches_with_carry) {
            return Some(carry_relation);
        }
        (span < range / 2).then_some(fitted)
    }

    fn compute_sum(&self, history: impl Fn(usize) -> u64) -> i128 {
        self.terms
            .iter()
            .map(|&(lag, coefficient)| i128::from(coefficient) * i128::from(history(lag)))
            .sum()
    }

    fn reduce_mod_range(&self, n: i128) -> u64 {
        let range = self.range as i128;
        (if self.range.is_power_of_two() { n & (range - 1) } else { n.rem_euclid(range) }) as u64
    }

    /// Returns the residue of `n` with the smallest magnitude.
    fn reduce_centred(&self, n: i128) -> i128 {
        let half = self.range as i128 / 2;
        i128::from(self.reduce_mod_range(n + half)) - half
    }

    /// Returns whether a small error in one word causes only small errors in later sums.
    fn has_small_coefficients(&self) -> bool {
        self.terms.iter().map(|(_, coefficient)| coefficient.unsigned_abs()).sum::<u64>() <= 3
    }

    pub fn describe(&self) -> String {
        let modulus = format_modulus(&UBig::from(self.range));
        if self.terms.len() > 4 {
            let (max_lag, span) = (self.max_lag(), self.span);
            return format!(
                "a linear recurrence of order {max_lag} mod {modulus}, to within {span}"
            );
        }
        let mut terms = self.terms.clone();
        terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
        let terms =
            terms.into_iter().map(|(lag, coefficient)| (IBig::from(coefficient), format_lag(lag)));
        let low = self.reduce_centred(self.constant.into());
        let (constant, suffix) = match self.span {
            _ if self.has_carry && self.terms.iter().any(|term| term.1 < 0) => (0, " − borrow"),
            _ if self.has_carry => (0, " + carry"),
            0 => (low, ""),
            _ => (0, " + e"),
        };
        let sum = format_sum(terms.chain([(constant.into(), String::new())]));
        let bounds = format!(" with {low} ≤ e ≤ {}", low + i128::from(self.span)).replace('-', "−");
        format!("x[n] = {sum}{suffix} mod {modulus}{}", if self.span > 0 { &bounds } else { "" })
    }

    pub fn write(&self, layout: WordLayout, out: &mut BitWriter) {
        layout.write(out);
        write_modulus(&self.range.into(), out);
        out.write_natural(self.terms.len() as u64 - 1);
        let mut previous = 0;
        for &(lag, coefficient) in &self.terms {
            out.write_natural((lag - std::mem::replace(&mut previous, lag) - 1) as u64);
            out.write_integer(coefficient);
        }
        out.write_integer(self.reduce_centred(self.constant.into()) as i64);
        out.write_natural(self.span);
        out.write_bit(self.has_carry);
    }
}

impl Recurrence for LinearRelation {
    fn max_lag(&self) -> usize {
        self.terms.last().map_or(0, |&(lag, _)| lag) + usize::from(self.has_carry)
    }

    fn predict(&self, history: impl Fn(usize) -> u64) -> Prediction {
        let mut sum = self.compute_sum(&history) + i128::from(self.constant);
        if self.has_carry {
            let excess = self.compute_sum(|lag| history(lag + 1)) - i128::from(history(1));
            sum += (excess - self.reduce_centred(excess)) / self.range as i128;
        }
        match self.span {
            0 => Prediction::Exact(self.reduce_mod_range(sum)),
            span => Prediction::Range { low: self.reduce_mod_range(sum), span },
        }
    }

    fn correct_word(&self, prediction: Prediction, observed: u64) -> u64 {
        match prediction {
            Prediction::Exact(word) => word,
            // A corrected word is approximate, so later uncorrupted words may fall slightly outside
            // the range.
            Prediction::Range { low, span } if self.has_small_coefficients() => {
                let middle = i128::from(low) + i128::from(span / 2);
                let is_near = self.reduce_centred(i128::from(observed) - middle).abs()
                    <= 4 * i128::from(span);
                if is_near { observed } else { self.reduce_mod_range(middle) }
            }
            _ => observed,
        }
    }
}

/// Finds terms x\[n − a\] ± x\[n − b\] whose sum approximates each of the last [`CHECK_COUNT`]
/// words.
///
/// For each a, the last word determines x\[n − b\], so one hash table lookup finds b.
fn find_lags(words: &[u64], range: u128) -> Option<Vec<(usize, i64)>> {
    /// Large enough that nearly every lookup finds an empty bucket, which keeps the branch
    /// predictable.
    const BUCKETS_PER_WORD: usize = 16;
    let (last_index, max_lag) =
        (words.len().checked_sub(1)?, words.len().checked_sub(CHECK_COUNT)?);
    let bucket_count = (BUCKETS_PER_WORD * words.len()).next_power_of_two();
    let shift = (range - 1).bit_width().saturating_sub(bucket_count.ilog2());
    let bucket = |word: u64| (word >> shift) as usize & (bucket_count - 1);
    let (mut bucket_heads, mut next_in_bucket) =
        (vec![0u16; bucket_count], vec![0u16; max_lag + 1]);
    for lag in (1..=max_lag).rev() {
        next_in_bucket[lag] =
            std::mem::replace(&mut bucket_heads[bucket(words[last_index - lag])], lag as u16);
    }
    // Arithmetic modulo 2^64, in which `range` may be 0.
    let subtract_mod =
        |a: u64, b: u64| a.wrapping_sub(b).wrapping_add(if a < b { range as u64 } else { 0 });
    for (a, sign) in (1..=max_lag).flat_map(|a| [(a, 1), (a, -1)]) {
        let expected = |index: usize| match sign {
            1 => subtract_mod(words[index], words[index - a]),
            _ => subtract_mod(words[index - a], words[index]),
        };
        let is_near = |index: usize, b: usize| {
            subtract_mod(expected(index), words[index - b])
                .min(subtract_mod(words[index - b], expected(index)))
                <= MAX_CARRY_ERROR
        };
        let target = expected(last_index);
        let (low, high) =
            (target.saturating_sub(MAX_CARRY_ERROR), target.saturating_add(MAX_CARRY_ERROR));
        for mut b in (bucket(low)..bucket(high.min((range - 1) as u64)) + 1)
            .map(|bucket_index| usize::from(bucket_heads[bucket_index]))
        {
            while b > 0 {
                if a != b && (max_lag..last_index + 1).all(|index| is_near(index, b)) {
                    let mut terms = vec![(a, 1), (b, sign)];
                    terms.sort_unstable();
                    return Some(terms);
                }
                b = next_in_bucket[b].into();
            }
        }
    }
    None
}

pub fn search(context: &mut SearchContext) {
    let (sequence, is_max_depth) = (context.sequence, context.depth == Depth::Max);
    for &layout in context.layouts().iter().filter(|layout| layout.bits_per_word() >= 8) {
        if context.remaining_steps() == 0 {
            return;
        }
        // Use at most the first half, so that later errors do not prevent detection.
        let divisor = if layout.is_aligned() || is_max_depth { 2 } else { 128 };
        let max_lag =
            (layout.count_words(sequence) / divisor).clamp(MIN_SEARCH_LAG, MAX_SEARCH_LAG);
        let words = layout.read_words(sequence, max_lag + CHECK_COUNT);
        let range = layout.estimate_range(sequence, &words);
        let fitted =
            find_lags(&words, range).and_then(|terms| LinearRelation::fit(terms, range, &words));
        let Some(relation) = fitted else { continue };
        let describe = || relation.describe() + &layout.describe();
        if context.submit_candidate(describe, |out| relation.write(layout, out))
            && relation.span == 0
        {
            return;
        }
    }
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let layout = WordLayout::read(spelling, input)?;
    let range = u128::try_from(read_modulus(input, 64)?).map_err(Error::not_a_program)?;
    let (mut terms, mut lag) = (Vec::new(), 0);
    for _ in 0..=input.read_bounded_natural(MAX_TERMS - 1)? {
        lag += input.read_bounded_natural(MAX_LAG)? + 1;
        let coefficient = input.read_integer()?;
        if lag > MAX_LAG || coefficient.unsigned_abs() > MAX_COEFFICIENT {
            return Err(Error::not_a_program("a recurrence's lag or coefficient is too large"));
        }
        terms.push((lag, coefficient));
    }
    let constant = i128::from(input.read_integer()?).rem_euclid(range as i128) as u64;
    let (span, has_carry) = (input.read_natural()?, input.read_bit()?);
    Ok(layout
        .split_words(LinearRelation { terms, range, constant, span, has_carry }.into_generator()))
}
