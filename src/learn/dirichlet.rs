//! The adaptive code of a symmetric Dirichlet prior.

use super::cost::{Cost, compute_empirical_bits};
use crate::math::gamma::log2_gamma;

/// An adaptive code for k outcomes of unknown frequencies, with predictive probability (count + α)
/// / (total + kα). For k ≤ 4, α is Krichevsky and Trofimov's ½. For larger k, kα stays at 2, since
/// most outcomes then never occur in any one context.
#[derive(Clone, Debug)]
pub struct Dirichlet {
    alpha: f64,
    concentration: f64,
    /// Cached log₂ of the rising factorials α(α + 1)… and kα(kα + 1)…, by number of factors.
    log_rising_factorials: Vec<[f64; 2]>,
}

impl Dirichlet {
    /// Creates the code for `outcome_count` outcomes, caching counts up to `max_cached_count`.
    pub fn new(outcome_count: usize, max_cached_count: usize) -> Self {
        Self::with_concentration(
            (outcome_count as f64 / 2.0).min(2.0),
            outcome_count,
            max_cached_count,
        )
    }

    /// Like [`new`](Self::new), with kα = `concentration`.
    pub fn with_concentration(
        concentration: f64,
        outcome_count: usize,
        max_cached_count: usize,
    ) -> Self {
        let alpha = concentration / outcome_count as f64;
        let bases = [alpha, concentration].map(|base| (base, log2_gamma(base)));
        let compute_entry =
            |count: usize| bases.map(|base| log2_gamma(base.0 + count as f64) - base.1);
        let log_rising_factorials = (0..=max_cached_count).map(compute_entry).collect();
        Self { alpha, concentration, log_rising_factorials }
    }

    /// Returns log₂ of the rising factorial of α with `count` factors: the term that an outcome
    /// subtracts from the [denominator](Self::compute_log_denominator) in the code length.
    #[inline]
    pub fn compute_log_numerator(&self, count: u32) -> f64 {
        self.log_rising_factorials
            .get(count as usize)
            .map_or_else(|| compute_log_rising_factorial(self.alpha, count), |entry| entry[0])
    }

    /// Returns log₂ of the rising factorial of kα with `total` factors: the term of the code length
    /// that depends only on the sum of the counts.
    #[inline]
    pub fn compute_log_denominator(&self, total: u32) -> f64 {
        self.log_rising_factorials.get(total as usize).map_or_else(
            || compute_log_rising_factorial(self.concentration, total),
            |entry| entry[1],
        )
    }

    pub fn compute_code_length(&self, counts: impl Iterator<Item = u32> + Clone) -> f64 {
        self.compute_log_denominator(counts.clone().sum())
            - counts.map(|count| self.compute_log_numerator(count)).sum::<f64>()
    }

    pub fn compute_cost(&self, counts: impl Iterator<Item = u32> + Clone) -> Cost {
        Cost::from_total(self.compute_code_length(counts.clone()), compute_empirical_bits(counts))
    }

    /// Returns the predictive probability of each outcome given `counts`. All are positive.
    pub fn compute_probabilities(&self, counts: &[u32]) -> Vec<f64> {
        let total = counts.iter().sum();
        counts.iter().map(|&count| self.compute_probability(count, total)).collect()
    }

    /// Returns the predictive probability of an outcome seen `count` times in `total`.
    #[inline]
    pub fn compute_probability(&self, count: u32, total: u32) -> f64 {
        (f64::from(count) + self.alpha) / (f64::from(total) + self.concentration)
    }
}

#[cold]
fn compute_log_rising_factorial(base: f64, factor_count: u32) -> f64 {
    log2_gamma(base + f64::from(factor_count)) - log2_gamma(base)
}
