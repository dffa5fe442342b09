//! Approximate logarithms and powers from the bit patterns of floats, identical on every CPU.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x4, i32x16};

/// The increase in a float's bit pattern, read as an integer, when the float doubles.
const EXPONENT_UNIT: f32 = (1 << 23) as f32;

/// The maximum log-odds, in bits, that the arithmetic coder can use.
pub const MAX_LOGIT: f32 = 32.0;

/// Returns log₂(p / (1 − p)) to within 0.09.
#[inline(always)]
pub fn stretch<S: Simd>(p: f32x16<S>) -> f32x16<S> {
    let (p_one_bits, p_zero_bits): (i32x16<S>, i32x16<S>) = (p.bitcast(), (-p + 1.0).bitcast());
    (p_one_bits - p_zero_bits).to_float::<f32x16<S>>() * (1.0 / EXPONENT_UNIT)
}

/// Returns 2^−x to within 0.3%, for |x| ≤ [`MAX_LOGIT`]: the odds against a 1 with log-odds `x`.
#[inline(always)]
pub fn compute_odds_against<S: Simd>(x: f32x4<S>) -> f32x4<S> {
    let linear = (-x * EXPONENT_UNIT).to_int::<i32x4<S>>();
    let fraction = (linear & ((1 << 23) - 1)).to_float::<f32x4<S>>();
    let quadratic_correction = fraction * (-fraction + EXPONENT_UNIT) * (0.34 / EXPONENT_UNIT);
    (linear - quadratic_correction.to_int::<i32x4<S>>() + 1f32.to_bits().cast_signed()).bitcast()
}

/// Returns P(bit = 1) from the `odds` against it. Probabilities near 1 need the `f64` precision.
#[inline(always)]
pub fn odds_to_probability(odds: f32) -> f64 {
    1.0 / (1.0 + f64::from(odds))
}

/// Fills `bit_probabilities` from the `odds` of a byte's last decisions.
#[inline]
pub fn write_probabilities(odds: [[f32; 4]; 2], bit_probabilities: &mut [f64]) {
    let odds = &odds.as_flattened()[8 - bit_probabilities.len()..];
    bit_probabilities
        .iter_mut()
        .zip(odds)
        .for_each(|(p_one, &odds)| *p_one = odds_to_probability(odds));
}

/// Returns each bit of `nibble` minus P(bit = 1), given the `odds` against a 1.
#[inline(always)]
pub fn compute_errors<S: Simd>(simd: S, nibble: u8, odds: f32x4<S>) -> f32x4<S> {
    let bits = (i32x4::splat(simd, nibble.into()) & i32x4::load_array(simd, [8, 4, 2, 1])).min(1);
    bits.to_float::<f32x4<S>>() - f32x4::splat(simd, 1.0) / (odds + 1.0)
}

/// Returns the sum of each vector's lanes, added in a fixed order.
#[inline(always)]
pub fn sum_lanes<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> f32x4<S> {
    let (ab, cd) = (sum_pairs(a, b), sum_pairs(c, d));
    let abcd = sum_pairs(ab, cd);
    let (low, high) = abcd.split();
    let (ab, cd) = (low.unzip_low(high) + low.unzip_high(high)).split();
    ab.unzip_low(cd) + ab.unzip_high(cd)
}

#[inline(always)]
fn sum_pairs<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
    a.unzip_low(b) + a.unzip_high(b)
}
