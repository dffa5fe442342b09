//! Gaussian discriminant analysis: joint models in which each class's numeric features are normal,
//! with unknown mean and covariance.
//!
//! Under a normal-inverse-Wishart prior, the posterior predictive is Student's t distribution.

use fearless_simd::{Level, Simd, dispatch};

use super::base::BaseClassifier;
use crate::induce::classify::columns::{Columns, Sample};
use crate::math::lanes::{LANES, Lanes, add_scaled, dot};

/// The maximum number of multiplications per row: classes × columns².
const MAX_MULTIPLICATIONS: usize = 1 << 18;

/// The prior scatter on each axis, where the whole table's variance is 1.
const PRIOR_SCATTER: f32 = 0.5;

/// The pseudocount of the prior mean.
const PRIOR_ROWS: f64 = 0.1;

/// The rows needed per axis of each covariance matrix before the model can be pruned.
const MIN_ROWS_PER_AXIS: usize = 8;

/// The scatter matrix: the sum of the outer products of the rows' offsets from their means.
#[derive(Clone)]
struct Scatter {
    /// The columns of a matrix W such that WᵀW is the inverse scatter. Unlike an explicit inverse,
    /// WᵀW stays positive definite under rounding errors.
    whitening: Vec<Vec<Lanes>>,
    row_count: f64,
    log_determinant: f64,
    /// The logarithm of the Γ functions in Student's density.
    log_gammas: f64,
}

impl Scatter {
    fn new(axis_count: usize) -> Self {
        let column = |axis: usize| {
            let mut column = vec![[0.0; LANES]; axis_count.div_ceil(LANES)];
            column.as_flattened_mut()[axis] = PRIOR_SCATTER.sqrt().recip();
            column
        };
        let whitening = (0..axis_count).map(column).collect();
        let initial = Self { whitening, row_count: 0.0, log_determinant: 0.0, log_gammas: 0.0 };
        Self { log_gammas: initial.compute_log_gammas(), ..initial }
    }

    fn compute_log_gammas(&self) -> f64 {
        libm::lgamma(self.compute_exponent()) - libm::lgamma((self.row_count + 3.0) / 2.0)
    }

    /// Returns the exponent of Student's density.
    fn compute_exponent(&self) -> f64 {
        (self.row_count + 3.0 + self.whitening.len() as f64) / 2.0
    }

    /// Sets `whitened` to W (`point` − `mean`).
    #[inline(always)]
    fn whiten(&self, simd: impl Simd, point: &[f32], mean: &[f32], whitened: &mut [Lanes]) {
        for (block, output) in whitened.iter_mut().enumerate() {
            let mut sum = [[0.0; LANES]];
            for ((x, mean), column) in point.iter().zip(mean).zip(&self.whitening) {
                add_scaled(simd, &mut sum, x - mean, &column[block..=block]);
            }
            *output = sum[0];
        }
    }

    /// Adds `weight` × the outer product of the offset whose whitened form is `whitened`, by
    /// Potter's square-root update.
    #[inline(always)]
    fn add_outer_product(&mut self, simd: impl Simd, whitened: &[Lanes], weight: f64) {
        let determinant_ratio = 1.0 + weight * f64::from(dot(simd, whitened, whitened));
        let factor = (weight / (determinant_ratio + determinant_ratio.sqrt())) as f32;
        for column in &mut self.whitening {
            let projection = dot(simd, column, whitened);
            add_scaled(simd, column, -factor * projection, whitened);
        }
        self.row_count += 1.0;
        self.log_determinant += libm::log(determinant_ratio);
        self.log_gammas = self.compute_log_gammas();
    }
}

/// The sufficient statistics of one class.
#[derive(Clone)]
struct ClassStatistics {
    row_count: f64,
    mean: Vec<f32>,
    /// The logarithm of the factors of its density that depend only on its number of rows.
    log_factor: f64,
}

impl ClassStatistics {
    fn new(row_count: f64, mean: Vec<f32>) -> Self {
        let log_factor = libm::log(row_count + 0.5)
            + mean.len() as f64 * libm::log(compute_scatter_weight(row_count)) / 2.0;
        Self { row_count, mean, log_factor }
    }
}

/// Returns the weight of the next row's outer product in the scatter, after `row_count` rows.
fn compute_scatter_weight(row_count: f64) -> f64 {
    (row_count + PRIOR_ROWS) / (row_count + PRIOR_ROWS + 1.0)
}

pub struct Discriminant {
    /// The numeric features.
    axes: Vec<usize>,
    classes: Vec<ClassStatistics>,
    /// One for all classes, or one for each.
    scatters: Vec<Scatter>,
}

impl Discriminant {
    /// Returns the model with one covariance for all classes if `is_shared`, or else one per class.
    /// Returns `None` if there are no numeric features or too many.
    pub fn new(columns: &Columns, class_count: usize, is_shared: bool) -> Option<Self> {
        let axes = Vec::from_iter(
            (0..columns.scalers.len()).filter(|&feature| columns.scalers[feature].is_numeric()),
        );
        let axis_count = axes.len();
        (1..=MAX_MULTIPLICATIONS).contains(&(class_count * axis_count * axis_count)).then(|| Self {
            axes,
            classes: vec![ClassStatistics::new(0.0, vec![0.0; axis_count]); class_count],
            scatters: vec![Scatter::new(axis_count); if is_shared { 1 } else { class_count }],
        })
    }

    /// Returns the numeric coordinates of `sample`, and a buffer for their whitened form.
    fn extract_point(&self, sample: &Sample) -> (Vec<f32>, Vec<Lanes>) {
        let buffer = vec![[0.0; LANES]; self.axes.len().div_ceil(LANES)];
        (self.axes.iter().map(|&axis| sample.point[axis]).collect(), buffer)
    }

    #[inline(always)]
    fn compute_log_densities(&self, simd: impl Simd, sample: &Sample) -> Vec<f64> {
        let (point, mut whitened) = self.extract_point(sample);
        let mut scores = Vec::with_capacity(self.classes.len());
        for (class, scatter) in self.classes.iter().zip(self.scatters.iter().cycle()) {
            scatter.whiten(simd, &point, &class.mean, &mut whitened);
            let squared_distance = compute_scatter_weight(class.row_count)
                * f64::from(dot(simd, &whitened, &whitened));
            let log_factors = class.log_factor + scatter.log_gammas - scatter.log_determinant / 2.0;
            scores
                .push(log_factors - scatter.compute_exponent() * libm::log(1.0 + squared_distance));
        }
        scores
    }

    #[inline(always)]
    fn add_sample(&mut self, simd: impl Simd, sample: &Sample, class: usize) {
        let ((point, mut whitened), scatter_count) =
            (self.extract_point(sample), self.scatters.len());
        let (scatter, class) =
            (&mut self.scatters[class % scatter_count], &mut self.classes[class]);
        scatter.whiten(simd, &point, &class.mean, &mut whitened);
        scatter.add_outer_product(simd, &whitened, compute_scatter_weight(class.row_count));
        let step_size = (1.0 - compute_scatter_weight(class.row_count)) as f32;
        let mean =
            point.into_iter().zip(&class.mean).map(|(x, mean)| mean + step_size * (x - mean));
        *class = ClassStatistics::new(class.row_count + 1.0, mean.collect());
    }
}

impl BaseClassifier for Discriminant {
    fn name(&self) -> String {
        format!(
            "joint: {} discriminant",
            if self.scatters.len() == 1 { "linear" } else { "quadratic" }
        )
    }

    fn is_joint(&self) -> bool {
        true
    }

    fn min_rows_before_pruning(&self) -> usize {
        MIN_ROWS_PER_AXIS * self.axes.len() * self.scatters.len()
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        dispatch!(Level::new(), simd => self.compute_log_densities(simd, sample))
    }

    fn update(&mut self, sample: &Sample, class: usize, _: &[f64]) {
        dispatch!(Level::new(), simd => self.add_sample(simd, sample, class));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After the offsets (1, 2) and (3, −1) the scatter is [[10.5, −1], [−1, 5.5]].
    #[test]
    fn whitening_inverts_the_scatter() {
        let (mut scatter, mut whitened) = (Scatter::new(2), [[0.0; LANES]]);
        let squared_distance = dispatch!(Level::new(), simd => {
            for offset in [[1.0, 2.0], [3.0, -1.0]] {
                scatter.whiten(simd, &offset, &[0.0; 2], &mut whitened);
                scatter.add_outer_product(simd, &whitened, 1.0);
            }
            scatter.whiten(simd, &[1.0, 1.0], &[0.0; 2], &mut whitened);
            dot(simd, &whitened, &whitened)
        });
        assert!((squared_distance - 18.0 / 56.75).abs() < 1e-6);
        assert!((scatter.log_determinant - f64::ln(56.75 / 0.25)).abs() < 1e-5);
    }
}
