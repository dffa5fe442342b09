//! The measurements on one sequence.

use std::f64::consts::LOG2_E;

use serde::{Deserialize, Serialize};

use crate::model::Weights;

/// The results for one sequence, serialisable for transfer between processes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// One for each position.
    pub(super) snapshots: Vec<Snapshot>,
    /// For each code, its bits at each position. Empty if the codes were not run on this trial.
    pub(super) codes: Vec<Vec<Option<f64>>>,
}

/// A mixture at one position of one trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Snapshot {
    /// The mixture's cumulative log loss.
    pub bits: f64,
    /// Each member's log loss; `None` if it assigns probability 0 to the data.
    pub losses: Vec<Option<f64>>,
    /// Each member's posterior probability.
    pub posterior: Vec<f64>,
    /// The deviation from the source, if the source is known.
    pub deviation: Option<Deviation>,
}

impl Snapshot {
    /// Creates a snapshot of a mixture from its members' `prior_bits` and log `losses`.
    pub fn from_losses(prior_bits: &[f64], losses: &[f64], deviation: Option<Deviation>) -> Self {
        let (bits, weights) = Weights::from_losses(prior_bits, losses);
        let losses = losses.iter().map(|&loss| loss.is_finite().then_some(loss)).collect();
        Self { bits, losses, posterior: weights.posterior(), deviation }
    }
}

/// Running sums over the predictions of a source μ and a mixture M.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Deviation {
    /// Σ (M − μ)².
    pub squared_error: f64,
    /// Σ μ log₂(μ/M).
    pub kl_bits: f64,
    /// −Σ μ log₂ μ.
    pub entropy_bits: f64,
    /// M/μ on the last symbol alone.
    pub ratio: f64,
}

impl Deviation {
    /// Adds one pair of predicted distributions; `outcome` is the observed index. With two outcomes
    /// only one counts towards the squared error, as in Solomonoff's equation 4.
    #[inline(always)]
    pub fn add(
        &mut self,
        source: &[f64],
        mixture: &[f64],
        outcome: usize,
        log_cache: &mut LogCache,
    ) {
        let pairs = source.iter().zip(mixture);
        let counted = pairs.clone().skip(usize::from(source.len() == 2));
        self.squared_error += counted.map(|(p, q)| (p - q) * (p - q)).sum::<f64>();
        let (mut entropy, mut divergence) = (0.0, 0.0);
        for (&p, &q) in pairs.filter(|&(&p, _)| p > 0.0) {
            entropy -= p * log_cache.compute_log2(p);
            divergence += p * compute_log_ratio(p, q.max(f64::MIN_POSITIVE));
        }
        self.entropy_bits += entropy;
        self.kl_bits += divergence.max(0.0);
        self.ratio = mixture[outcome] / source[outcome];
    }
}

/// Returns log₂(`p`/`q`). A mixture soon converges so closely that the series for 2 artanh is exact
/// to machine precision.
#[inline(always)]
fn compute_log_ratio(p: f64, q: f64) -> f64 {
    /// Below this, the first omitted term is under 2⁻⁵³ of the sum.
    const SERIES_THRESHOLD: f64 = 1.0 / 32.0;
    let z = (p - q) / (p + q);
    if z.abs() > SERIES_THRESHOLD {
        return libm::log2(p / q);
    }
    let square = z * z;
    let tail = 1.0 / 5.0 + square * (1.0 / 7.0 + square * (1.0 / 9.0));
    2.0 * LOG2_E * z * (1.0 + square * (1.0 / 3.0 + square * tail))
}

/// A direct-mapped cache of base-2 logarithms: most sources have few distinct probabilities.
pub(super) struct LogCache([(f64, f64); Self::CAPACITY]);

impl Default for LogCache {
    fn default() -> Self {
        Self([(1.0, 0.0); Self::CAPACITY])
    }
}

impl LogCache {
    const CAPACITY: usize = 256;
    /// 2⁶⁴ divided by the golden ratio, as in Fibonacci hashing.
    const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

    #[inline(always)]
    fn compute_log2(&mut self, p: f64) -> f64 {
        let index =
            p.to_bits().wrapping_mul(Self::HASH_MULTIPLIER) >> (u64::BITS - Self::CAPACITY.ilog2());
        let entry = &mut self.0[index as usize];
        if entry.0 != p {
            *entry = (p, libm::log2(p));
        }
        entry.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agrees_with_the_logarithm() {
        for q in (1..4000).map(|step| f64::from(step) / 4000.0) {
            assert!((compute_log_ratio(0.3, q) - (0.3 / q).log2()).abs() < 1e-14, "{q}");
        }
    }
}
