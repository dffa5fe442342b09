//! Kernel ridge regression of each class's indicator, on the rows that were not already classified
//! with a sufficient margin. As in a support vector machine, the support points lie near the
//! decision boundaries.

use fearless_simd::{Level, Simd, dispatch};

use super::base::BaseClassifier;
use super::metric::{Metric, MetricSpace};
use crate::error::Result;
use crate::induce::classify::columns::{Columns, Sample, TrainingSet};
use crate::learn::prototypes::PointSet;
use crate::math::lanes::{LANES, Lanes};
use crate::math::lanes::{add_scaled, dot};
use crate::progress::Progress;

/// The maximum number of support points. Training time is cubic in it.
const MAX_SUPPORT_SIZE: usize = 1024;

/// On a wide table the support is limited to this many coordinates, or to one point per this many
/// rows if that is larger.
const MAX_COORDINATES: usize = 1 << 18;
const ROWS_PER_SUPPORT_POINT: usize = 16;

/// A row joins the support unless its class has this margin over every other; 1 is a perfect fit.
const MARGIN: f64 = 0.7;

/// Before calibration, a margin of 1 corresponds to these log odds.
const LOGIT_SCALE: f64 = 8.0;

/// Its vectors are zero-padded to a multiple of `LANES`.
pub struct KernelRidge {
    metric: Metric,
    gamma: f32,
    ridge: f32,
    space: MetricSpace,
    support: PointSet,
    capacity: usize,
    /// The rows of L⁻¹, where LLᵀ is the support's kernel matrix plus the ridge.
    inverse_cholesky: Vec<Vec<Lanes>>,
    /// For each class, each support point's coefficient.
    coefficients: Vec<Vec<Lanes>>,
}

impl KernelRidge {
    pub fn new(
        metric: Metric,
        gamma: f32,
        ridge: f32,
        columns: &Columns,
        class_count: usize,
    ) -> Self {
        let (space, coefficients) =
            (metric.create_initial_space(columns), vec![Vec::new(); class_count]);
        let (support, inverse_cholesky) = (space.create_point_set(), Vec::new());
        let row_count = columns.features[0].codes.len();
        let capacity = (MAX_COORDINATES / space.axis_count())
            .max(row_count / ROWS_PER_SUPPORT_POINT)
            .min(MAX_SUPPORT_SIZE);
        Self { metric, gamma, ridge, space, support, capacity, inverse_cholesky, coefficients }
    }

    /// Returns the rational quadratic kernel (1 + gamma × distance / 4)⁻⁴ between `sample` and each
    /// support point.
    #[inline(always)]
    fn evaluate_kernel(&self, sample: &Sample) -> Vec<Lanes> {
        let mut values = self.support.compute_distances(&self.space.project(sample));
        for value in values.as_flattened_mut() {
            let base = 1.0 + self.gamma / 4.0 * *value;
            *value = 1.0 / ((base * base) * (base * base));
        }
        values
    }

    #[inline(always)]
    fn predict(&self, simd: impl Simd, sample: &Sample) -> Vec<f64> {
        let (similarities, mut scores) =
            (self.evaluate_kernel(sample), Vec::with_capacity(self.coefficients.len()));
        for coefficients in &self.coefficients {
            scores.push(LOGIT_SCALE * f64::from(dot(simd, coefficients, &similarities)));
        }
        scores
    }

    #[inline(always)]
    fn add_support_point(
        &mut self,
        simd: impl Simd,
        sample: &Sample,
        class: usize,
        scores: &[f64],
    ) {
        // The new row's residual after projection onto the support, and the residual's variance.
        let (support_size, similarities) =
            (self.inverse_cholesky.len(), self.evaluate_kernel(sample));
        let (mut residual, mut variance) =
            (vec![[0.0; LANES]; support_size / LANES + 1], 1.0 + self.ridge);
        for row in &self.inverse_cholesky {
            let projection = dot(simd, row, &similarities);
            add_scaled(simd, &mut residual, -projection, row);
            variance -= projection * projection;
        }
        residual.as_flattened_mut()[support_size] = 1.0;
        let (variance, class_prior) = (variance.max(self.ridge), 1.0 / scores.len() as f32);
        for (class_index, coefficients) in self.coefficients.iter_mut().enumerate() {
            let error = f32::from(u8::from(class_index == class))
                - class_prior
                - (scores[class_index] / LOGIT_SCALE) as f32;
            coefficients.resize(residual.len(), [0.0; LANES]);
            add_scaled(simd, coefficients, error / variance, &residual);
        }
        residual.as_flattened_mut().iter_mut().for_each(|value| *value /= variance.sqrt());
        self.inverse_cholesky.push(residual);
        self.support.push(&self.space.project(sample));
    }
}

impl BaseClassifier for KernelRidge {
    fn name(&self) -> String {
        format!("kernel ridge {}, sharpness {}, {}", self.ridge, self.gamma, self.metric.name())
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        dispatch!(Level::new(), simd => self.predict(simd, sample))
    }

    fn update(&mut self, sample: &Sample, class: usize, scores: &[f64]) {
        let is_within_margin = |class_index: usize| {
            class_index != class && scores[class] - scores[class_index] < LOGIT_SCALE * MARGIN
        };
        if self.inverse_cholesky.len() < self.capacity && (0..scores.len()).any(is_within_margin) {
            dispatch!(Level::new(), simd => self.add_support_point(simd, sample, class, scores));
        }
    }

    fn refit(
        &mut self,
        training: &TrainingSet,
        seen_count: usize,
        progress: &Progress,
    ) -> Result<()> {
        let Some(space) = self.metric.refit_space(training, seen_count) else { return Ok(()) };
        (self.support, self.space, self.inverse_cholesky) =
            (space.create_point_set(), space, Vec::new());
        self.coefficients.iter_mut().for_each(Vec::clear);
        for (sample, class) in (0..seen_count).map(|index| training.get_example(index)) {
            if self.inverse_cholesky.len() == self.capacity {
                break;
            }
            self.update(sample, class, &self.compute_scores(sample));
            progress.check_interrupted()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Feature, Table};

    /// Ridge regression solves (K + ridge) α = y, so a support point's fitted value is y − ridge ×
    /// α.
    #[test]
    fn support_points_satisfy_the_normal_equations() {
        let column = |cell: fn(usize) -> usize| (0..50).map(|row| cell(row).to_string()).collect();
        let columns = [("x", column(|row| row * row % 53)), ("class", column(|row| row % 3))];
        let table = Table::from_columns(&columns).unwrap();
        let columns = Columns::from_table(&table, &[0], &[], 3).unwrap();
        let labels = Feature::from_categorical_column(&table, 1);
        let training = TrainingSet::new(&columns, &table, &labels).unwrap();
        let mut model = KernelRidge::new(Metric::Uniform, 1.5, 0.3, &columns, 3);
        let examples = || (0..50).map(|index| training.get_example(index));
        for (sample, class) in examples() {
            let scores = model.compute_scores(sample);
            dispatch!(Level::new(), simd => model.add_support_point(simd, sample, class, &scores));
        }
        for ((sample, class), alpha) in examples().zip(model.coefficients[0].as_flattened()) {
            let expected = f64::from(u8::from(class == 0)) - 1.0 / 3.0 - 0.3 * f64::from(*alpha);
            assert!((model.compute_scores(sample)[0] / LOGIT_SCALE - expected).abs() < 1e-3);
        }
    }
}
