//! Aggregates trials into mean curves.

use std::collections::HashSet;

use super::trial::Snapshot;
use super::{CodeCurve, Convergence, Errors, HypothesisCurve, Point, Trial};
use crate::data::Spelling;
use crate::error::{Error, Result};

/// Upper bounds on log μ(x)/M(x) for sequences of a given length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bound {
    /// −log₂ w(μ).
    pub prior_bits: f64,
    /// −log₂ α(n), if a member learns a family that contains μ.
    pub family_bits: Option<f64>,
    /// The maximum squared error per bit of divergence: ½ ln 2 on one of two symbols, else ln 2.
    pub error_per_bit: f64,
}

/// Welford's running mean and variance.
#[derive(Clone, Copy, Debug, Default)]
struct RunningMean {
    count: f64,
    value: f64,
    squared_deviations: f64,
}

impl RunningMean {
    /// Adds `value`. `None` makes the mean NaN.
    fn add(&mut self, value: impl Into<Option<f64>>) {
        let value = value.into().unwrap_or(f64::NAN);
        let delta = value - self.value;
        self.count += 1.0;
        self.value += delta / self.count;
        self.squared_deviations += delta * (value - self.value);
    }

    fn normalise(self, n: usize) -> Option<f64> {
        (self.count > 0.0 && self.value.is_finite()).then(|| self.value / n as f64)
    }

    fn compute_standard_error(self) -> Option<f64> {
        (self.count > 1.0)
            .then(|| (self.squared_deviations / (self.count - 1.0) / self.count).sqrt())
    }
}

/// The statistics of all trials at one position.
#[derive(Clone, Debug, Default)]
struct PositionStatistics {
    n: usize,
    bits: RunningMean,
    squared_error: RunningMean,
    kl_bits: RunningMean,
    entropy_bits: RunningMean,
    ratios: Vec<f32>,
    /// Each member's loss and posterior.
    members: Vec<(RunningMean, RunningMean)>,
    /// Each code's length, minus the source's loss on the same trial if there is a source.
    codes: Vec<RunningMean>,
}

impl PositionStatistics {
    /// Returns the bits per symbol of code `index`. Codes run on few trials, which may be
    /// unrepresentative, so only their excess over the source is estimated from those.
    fn compute_code_rate(&self, index: usize) -> Option<f64> {
        let source_rate =
            if self.ratios.is_empty() { 0.0 } else { self.members[0].0.normalise(self.n)? };
        Some((source_rate + self.codes[index].normalise(self.n)?).max(0.0))
    }

    fn compute_point(&mut self, bound: Option<Bound>) -> Point {
        self.ratios.sort_by(f32::total_cmp);
        let errors = bound.zip(self.ratios.len().checked_sub(1)).map(|(bound, last_index)| {
            let Bound { prior_bits, family_bits, error_per_bit } = bound;
            let kl_bound = family_bits.map_or(prior_bits, |bits| bits.min(prior_bits));
            Errors {
                squared_error: self.squared_error.value,
                squared_error_se: self.squared_error.compute_standard_error(),
                kl_bits: self.kl_bits.value,
                kl_bits_se: self.kl_bits.compute_standard_error(),
                bound: error_per_bit * kl_bound,
                kl_bound,
                prior_bound: error_per_bit * prior_bits,
                family_bound: family_bits.map(|bits| error_per_bit * bits),
                ratio: [5, 50, 95]
                    .map(|percent| self.ratios[(last_index * percent + 50) / 100].into()),
            }
        });
        Point { n: self.n, bits_per_symbol: self.bits.value / self.n as f64, errors }
    }
}

/// Means over trials. The same trials in the same order give the same result, bit for bit.
#[derive(Clone, Debug)]
pub struct Tally {
    statistics: Vec<PositionStatistics>,
    members: Vec<(String, f64)>,
    codes: Vec<String>,
    relative_to: Vec<String>,
    trial_count: usize,
}

impl Tally {
    /// Creates a tally at ascending `positions`, for `members` with their prior bits and for
    /// `codes`. The curves are relative to the objects named in `relative_to`, which may repeat.
    pub(super) fn new(
        positions: &[usize],
        members: impl IntoIterator<Item = (String, f64)>,
        codes: impl IntoIterator<Item = String>,
        mut relative_to: Vec<String>,
    ) -> Self {
        let mut seen_names = HashSet::new();
        relative_to.retain(|name| seen_names.insert(name.clone()));
        let (members, codes) = (Vec::from_iter(members), Vec::from_iter(codes));
        let statistics = positions.iter().map(|&n| PositionStatistics {
            n,
            members: vec![Default::default(); members.len()],
            codes: vec![RunningMean::default(); codes.len()],
            ..PositionStatistics::default()
        });
        Self { statistics: statistics.collect(), members, codes, relative_to, trial_count: 0 }
    }

    /// Adds the next trial.
    pub fn add(&mut self, trial: &Trial) -> Result<()> {
        let is_compatible = |snapshot: &Snapshot| snapshot.posterior.len() == self.members.len();
        if trial.snapshots.len() != self.statistics.len()
            || !trial.snapshots.iter().all(is_compatible)
        {
            return Err(Error::invalid("the trial belongs to a different experiment"));
        }
        self.trial_count += 1;
        for (position_index, (statistics, snapshot)) in
            self.statistics.iter_mut().zip(&trial.snapshots).enumerate()
        {
            statistics.bits.add(snapshot.bits);
            let members = snapshot.losses.iter().zip(&snapshot.posterior);
            for (means, (&loss, &weight)) in statistics.members.iter_mut().zip(members) {
                means.0.add(loss);
                means.1.add(weight);
            }
            let source_loss = snapshot.deviation.and(snapshot.losses[0]).unwrap_or(0.0);
            for (mean, lengths) in statistics.codes.iter_mut().zip(&trial.codes) {
                mean.add(
                    lengths
                        .get(position_index)
                        .copied()
                        .flatten()
                        .map(|length| length - source_loss),
                );
            }
            if let Some(deviation) = snapshot.deviation {
                statistics.squared_error.add(deviation.squared_error);
                statistics.kl_bits.add(deviation.kl_bits);
                statistics.entropy_bits.add(deviation.entropy_bits);
                statistics.ratios.push(deviation.ratio as f32);
            }
        }
        Ok(())
    }

    /// Returns the curves. `compute_bound` gives the bound for each length.
    pub(super) fn finish(
        mut self,
        input: String,
        alphabet: Spelling,
        compute_bound: impl Fn(usize) -> Option<Bound>,
    ) -> Result<Convergence> {
        if self.trial_count == 0 {
            return Err(Error::invalid("there are no trials to average"));
        }
        let points = self
            .statistics
            .iter_mut()
            .map(|statistics| statistics.compute_point(compute_bound(statistics.n)))
            .collect();
        let (statistics, entropy_rate) = (&self.statistics, self.estimate_entropy_rate());
        let build_hypothesis_curve =
            |(index, (hypothesis, prior_bits)): (usize, _)| HypothesisCurve {
                hypothesis,
                prior_bits,
                weight: statistics.iter().map(|point| point.members[index].1.value).collect(),
                bits_per_symbol: statistics
                    .iter()
                    .map(|point| point.members[index].0.normalise(point.n))
                    .collect(),
            };
        let code = |(index, code): (usize, _)| CodeCurve {
            code,
            bits_per_symbol: statistics
                .iter()
                .map(|point| point.compute_code_rate(index))
                .collect(),
        };
        let hypotheses = self.members.into_iter().enumerate().map(build_hypothesis_curve).collect();
        let codes = self.codes.into_iter().enumerate().map(code).collect();
        let trial_count = self.trial_count;
        Ok(Convergence {
            input,
            alphabet,
            trials: trial_count,
            entropy_rate,
            points,
            hypotheses,
            codes,
            normalisation: Vec::new(),
            provenance: Default::default(),
            relative_to: self.relative_to,
        })
    }

    /// Estimates the source's entropy per symbol, from the last position in the first half to the
    /// end.
    fn estimate_entropy_rate(&self) -> Option<f64> {
        let last = self.statistics.last().filter(|last| last.entropy_bits.count > 0.0)?;
        let midpoint = self.statistics.iter().rfind(|statistics| 2 * statistics.n <= last.n);
        let (n, bits) =
            midpoint.map_or((0, 0.0), |midpoint| (midpoint.n, midpoint.entropy_bits.value));
        Some((last.entropy_bits.value - bits) / (last.n - n) as f64)
    }
}
