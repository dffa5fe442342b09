//! The distribution of forecast residuals: a moving scale, and an adaptive symmetric histogram of
//! residual / scale, which can fit normal, heavy-tailed or discrete shapes.

use std::sync::LazyLock;

/// The number of low bits of the float 1 + |residual| / scale that the bin index drops, leaving
/// eight bins per octave.
const BIN_SHIFT: u32 = 49;

/// Enough octaves for a residual of 2⁶⁴ at the minimum scale.
const BIN_COUNT: usize = 69 * 8;

/// Residuals this small round to the forecast, so a smaller scale would gain nothing.
const MIN_SCALE: f64 = 0.125;

/// The scale update clamps a residual to this multiple of the scale, which limits an outlier's
/// effect.
const OUTLIER_RATIO: f64 = 6.0;

/// The weight of the prior shape, in observations.
const PRIOR_WEIGHT: f64 = 64.0;

/// The prior weight beyond each bin's inner edge: nearly normal, with a Cauchy tail.
static PRIOR_TAIL_WEIGHTS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let compute_tail_probability =
        |z: f64| 0.98 * libm::exp(-0.68 * z - 0.15 * z * z) + 0.02 / (1.0 + z);
    let compute_inner_edge = |bin: u64| f64::from_bits(1f64.to_bits() + (bin << BIN_SHIFT)) - 1.0;
    (0..=BIN_COUNT as u64)
        .map(|bin| PRIOR_WEIGHT * compute_tail_probability(compute_inner_edge(bin)))
        .collect()
});

#[derive(Clone, Debug)]
pub struct ResidualDistribution {
    /// The moving mean of the absolute residuals.
    scale: f64,
    scale_window: usize,
    /// The number of remaining residuals from forecasts with an incomplete history. Each only sets
    /// the scale for the next.
    warm_up_count: usize,
    sample_count: usize,
    /// The weight of residuals beyond each bin's inner edge. Far tails stay precise, as they need
    /// no subtraction of large values.
    tail_weights: Vec<f64>,
}

/// An interval boundary on the residual axis.
#[derive(Clone, Copy)]
pub struct Edge {
    is_negative: bool,
    bin: usize,
    /// The weight farther from 0 on the same side, and the total weight of one side.
    tail_weight: f64,
    side_weight: f64,
}

impl Edge {
    /// Whether the density is constant between this edge and `other`.
    #[inline]
    pub fn is_in_same_bin(self, other: Self) -> bool {
        self.bin == other.bin && (self.is_negative == other.is_negative || self.bin == 0)
    }

    /// Returns the weight between this edge and `upper`, which is always positive.
    #[inline]
    pub fn compute_mass_to(self, upper: Self) -> f64 {
        let mass = if self.is_negative == upper.is_negative {
            (self.tail_weight - upper.tail_weight).abs()
        } else {
            (self.side_weight - self.tail_weight) + (self.side_weight - upper.tail_weight)
        };
        mass.max(f64::MIN_POSITIVE)
    }
}

impl ResidualDistribution {
    pub fn new(scale: f64, scale_window: usize, warm_up_count: usize) -> Self {
        Self {
            scale,
            scale_window: scale_window.max(1),
            warm_up_count,
            sample_count: 0,
            tail_weights: PRIOR_TAIL_WEIGHTS.clone(),
        }
    }

    #[inline]
    pub fn compute_edge(&self, residual: f64) -> Edge {
        let position = (1.0 + residual.abs() / self.scale).to_bits() - 1f64.to_bits();
        let bin = ((position >> BIN_SHIFT) as usize).min(BIN_COUNT - 1);
        let bin_fraction = (position % (1 << BIN_SHIFT)) as i64 as f64 / (1u64 << BIN_SHIFT) as f64;
        let tail_weight = self.tail_weights[bin]
            + (self.tail_weights[bin + 1] - self.tail_weights[bin]) * bin_fraction;
        Edge { is_negative: residual < 0.0, bin, tail_weight, side_weight: self.tail_weights[0] }
    }

    /// Returns the noise scale at `residual`: the current scale, or more if `residual` is an
    /// outlier.
    pub fn estimate_noise_scale(&self, residual: f64) -> f64 {
        self.scale.max(residual.abs() / OUTLIER_RATIO)
    }

    pub fn update(&mut self, residual: f64) {
        /// Before this many residuals, the scale estimate is too uncertain to identify outliers.
        const MIN_SAMPLES_FOR_OUTLIERS: usize = 8;
        if self.warm_up_count > 0 {
            self.warm_up_count -= 1;
            self.scale = residual.abs().max(self.scale / 16.0).max(MIN_SCALE);
            return;
        }
        let mut magnitude = residual.abs();
        if self.sample_count >= MIN_SAMPLES_FOR_OUTLIERS {
            let bin = self.compute_edge(residual).bin;
            self.tail_weights[..=bin].iter_mut().for_each(|weight| *weight += 1.0);
            magnitude = magnitude.min(OUTLIER_RATIO * self.scale);
        }
        self.sample_count += 1;
        // The window starts short, as early residuals come from a forecast that has not converged.
        let window = self.sample_count.min(4 + self.sample_count / 8).min(self.scale_window);
        self.scale += (magnitude - self.scale) / window as f64;
        self.scale = self.scale.max(MIN_SCALE);
    }
}
