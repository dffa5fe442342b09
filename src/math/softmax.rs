//! Conversion of class scores to class probabilities.

use std::f64::consts::{LN_2, LOG2_E};

/// Returns e^`x` for `x` ≤ 0, to eight significant digits, clamped below at e⁻⁷⁰⁰. It uses only
/// branchless arithmetic, so loops over it vectorise and results are bit-identical on every CPU.
#[inline(always)]
fn exp(x: f64) -> f64 {
    /// Adding this rounds to an integer, which is then in the low mantissa bits.
    const ROUNDING_BIAS: f64 = (3u64 << 51) as f64;
    const TAYLOR_COEFFICIENTS: [f64; 7] =
        [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = if x > -700.0 { x } else { -700.0 };
    let rounded = x * LOG2_E + ROUNDING_BIAS;
    let remainder = x - (rounded - ROUNDING_BIAS) * LN_2;
    let factor = TAYLOR_COEFFICIENTS.iter().fold(1.0 / 5040.0, |sum, term| sum * remainder + term);
    f64::from_bits(factor.to_bits().wrapping_add(rounded.to_bits() << 52))
}

/// Returns probabilities proportional to e^score.
#[inline(always)]
pub fn softmax(mut scores: Vec<f64>) -> Vec<f64> {
    let max_score = scores
        .iter()
        .fold(f64::MIN, |max_score, &score| if score > max_score { score } else { max_score });
    for score in &mut scores {
        *score = exp(*score - max_score);
    }
    let normaliser = scores.iter().sum::<f64>().recip();
    scores.iter_mut().for_each(|score| *score *= normaliser);
    scores
}

/// Mixes `probabilities` with the uniform distribution at weight 1 / (4(`sample_count` + 1)), so
/// that none is 0. Over n predictions this costs at most ¼ log₂ n + 1 bits.
pub fn smooth_probabilities(mut probabilities: Vec<f64>, sample_count: usize) -> Vec<f64> {
    let smoothing_mass = 0.25 / (sample_count + 1) as f64;
    let mass_per_class = smoothing_mass / probabilities.len() as f64;
    probabilities.iter_mut().for_each(|probability| {
        *probability = (1.0 - smoothing_mass) * *probability + mass_per_class
    });
    probabilities
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_has_relative_error_below_1e_minus_8() {
        for x in (0..70_000).map(|step| f64::from(step) / -100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-8, "{x}");
        }
    }
}
