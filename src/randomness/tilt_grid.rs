//! Bets that a score is above or below its mean, over a grid of exponential tilts.
//!
//! The grid point with tilt λ multiplies its wealth by 2^(λ·score) / E[2^(λ·score)] at each trial.
//! This factor has mean 1, and its product over trials depends only on their count and the sum of
//! the scores.

use super::view::View;
use super::wealth::log2_mean_exp2;

/// A lookup table from each sample value to a small integer score.
#[derive(Clone)]
pub struct Score(Vec<u8>);

impl Score {
    pub fn new(view: &View, score_fn: impl Fn(u8) -> u32) -> Self {
        Self((0..view.chances().len()).map(|sample| score_fn(sample as u8) as u8).collect())
    }

    /// Returns the probability of each score under the distribution of `view`.
    pub fn compute_distribution(&self, view: &View) -> Vec<f64> {
        let mut probabilities =
            vec![0.0; usize::from(self.0.iter().copied().max().unwrap_or(0)) + 1];
        self.0
            .iter()
            .zip(view.chances())
            .for_each(|(&score, probability)| probabilities[usize::from(score)] += probability);
        probabilities
    }

    /// Returns the sum of the scores and the number of samples, given the `counts` of each value.
    pub fn sum_scores(&self, counts: &[u32]) -> (u64, u64) {
        // A block has too few samples to overflow, and an overflow check would prevent
        // vectorisation.
        let terms =
            self.0.iter().zip(counts).map(|(&score, &count)| count.wrapping_mul(score.into()));
        let trial_count = counts.iter().copied().fold(0, u32::wrapping_add);
        (terms.fold(0, u32::wrapping_add).into(), trial_count.into())
    }
}

/// Returns the expectation of `f` over scores with this `distribution`.
pub fn compute_expectation(distribution: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    distribution.iter().enumerate().map(|(score, probability)| probability * f(score as f64)).sum()
}

/// Returns log₂ E[2^(λ·score)], the base-2 cumulant generating function at λ = `tilt`.
pub fn compute_log_mgf(distribution: &[f64], tilt: f64) -> f64 {
    libm::log2(compute_expectation(distribution, |score| libm::exp2(tilt * score)))
}

/// A grid of tilts, with the log moment generating function at each.
#[derive(Clone)]
pub struct TiltGrid {
    tilts: Vec<f64>,
    log_mgfs: Vec<f64>,
    distribution: Vec<f64>,
    mean: f64,
}

impl TiltGrid {
    /// Creates tilts of both signs, from 8 (near certainty) down through `octave_count` halvings.
    /// More `steps_per_octave` fit a bias better, but give each tilt less weight.
    pub fn new(octave_count: u32, steps_per_octave: u32) -> Self {
        let compute_tilt =
            |index: u32| libm::exp2(3.0 - f64::from(index) / f64::from(steps_per_octave));
        let tilts = (0..=octave_count * steps_per_octave)
            .flat_map(|index| [compute_tilt(index), -compute_tilt(index)])
            .collect();
        Self { tilts, log_mgfs: Vec::new(), distribution: Vec::new(), mean: 0.0 }
    }

    /// Recomputes the log moment generating functions for scores with this `distribution`.
    pub fn set_distribution(&mut self, distribution: &[f64]) {
        if self.distribution != distribution {
            self.log_mgfs =
                self.tilts.iter().map(|&tilt| compute_log_mgf(distribution, tilt)).collect();
            self.mean = compute_expectation(distribution, |score| score);
            self.distribution = distribution.to_vec();
        }
    }

    /// Creates an accumulator with no trials.
    pub fn create_accumulator(&self) -> ScoreAccumulator {
        ScoreAccumulator {
            log2_wealths: vec![0.0; self.tilts.len()],
            max_wealth: 0.0,
            sum: 0,
            trial_count: 0,
            expected_sum: 0.0,
        }
    }
}

/// The accumulated statistics and wealth of one score.
#[derive(Clone)]
pub struct ScoreAccumulator {
    log2_wealths: Vec<f64>,
    /// The maximum log₂ wealth over the grid points.
    pub max_wealth: f64,
    pub sum: u64,
    pub trial_count: u64,
    /// The expectation of `sum` under the reference distribution.
    pub expected_sum: f64,
}

impl ScoreAccumulator {
    /// Adds `trial_count` trials whose scores add up to `sum`.
    pub fn add(&mut self, grid: &TiltGrid, (sum, trial_count): (u64, u64)) {
        let mut max_wealth = f64::NEG_INFINITY;
        for ((wealth, tilt), log_mgf) in
            self.log2_wealths.iter_mut().zip(&grid.tilts).zip(&grid.log_mgfs)
        {
            *wealth += tilt * sum as f64 - log_mgf * trial_count as f64;
            max_wealth = if *wealth > max_wealth { *wealth } else { max_wealth };
        }
        (self.max_wealth, self.sum, self.trial_count) =
            (max_wealth, self.sum + sum, self.trial_count + trial_count);
        self.expected_sum += grid.mean * trial_count as f64;
    }

    /// Returns the value that [`max_wealth`](Self::max_wealth) would have if `sum` were greater by
    /// `extra`.
    pub fn compute_max_wealth_with(&self, grid: &TiltGrid, extra: u64) -> f64 {
        let log2_wealths = self
            .log2_wealths
            .iter()
            .zip(&grid.tilts)
            .map(|(wealth, tilt)| wealth + tilt * extra as f64);
        log2_wealths.fold(
            f64::NEG_INFINITY,
            |max_wealth, wealth| if wealth > max_wealth { wealth } else { max_wealth },
        )
    }

    pub fn compute_wealth(&self) -> f64 {
        log2_mean_exp2(&self.log2_wealths)
    }

    /// Formats the observed and expected rates of an event, given `events_per_trial` possible
    /// occurrences per trial.
    pub fn format_rates(&self, events_per_trial: usize) -> String {
        let event_count = self.trial_count as f64 * events_per_trial as f64;
        let (observed, expected) =
            (100.0 * self.sum as f64 / event_count, 100.0 * self.expected_sum / event_count);
        let precision =
            (1.0 - libm::log10((observed - expected).abs())).ceil().clamp(0.0, 8.0) as usize;
        format!("in {observed:.precision$}% of cases, against {expected:.precision$}%")
    }
}
