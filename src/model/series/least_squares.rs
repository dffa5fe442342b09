//! Linear prediction by weighted least squares, refitted as values arrive.
//!
//! It regresses the next difference on a constant, the level and the latest differences. That spans
//! the same forecasts as the latest values do, and is far better conditioned on smooth series.

use crate::math::linear_algebra::{dot, solve_cholesky};

/// The maximum number of values between two fits, which trades speed against adaptation delay.
const MAX_REFIT_INTERVAL: usize = 256;

/// The effective number of values in a fit, which trades precision against adaptation speed.
const EFFECTIVE_WINDOW: f64 = 16384.0;

/// The prior precision of each weight: the prior has mean 0 and standard deviation 0.5.
const RIDGE: f64 = 4.0;

#[derive(Clone, Debug)]
pub struct LeastSquares {
    /// 1, the level relative to the first value, then the differences, latest first.
    inputs: Vec<f64>,
    /// Weighted sums of products: of input pairs (the lower triangle of a row-major square matrix),
    /// and of each input with the target difference.
    gram_matrix: Vec<f64>,
    cross_products: Vec<f64>,
    weights: Vec<f64>,
    sample_count: usize,
    last_fit_count: usize,
}

impl LeastSquares {
    pub fn new(order: usize) -> Self {
        let zeros = vec![0.0; order + 1];
        let mut inputs = zeros.clone();
        inputs[0] = 1.0;
        let gram_matrix = vec![0.0; zeros.len().pow(2)];
        Self {
            inputs,
            gram_matrix,
            cross_products: zeros.clone(),
            weights: zeros,
            sample_count: 0,
            last_fit_count: 0,
        }
    }

    /// Returns the forecast of the next value minus the latest value.
    pub fn predict_difference(&self) -> f64 {
        Some(dot(&self.weights, &self.inputs))
            .filter(|difference| difference.is_finite())
            .unwrap_or(0.0)
    }

    /// Updates the fit with the next `difference`, whose noise is about `noise_scale`.
    pub fn update(&mut self, difference: f64, noise_scale: f64) {
        let size = self.inputs.len();
        // Until the history is full, an equation would treat the missing differences as 0.
        if self.sample_count + 2 >= size {
            self.add_equation(difference, 1.0 / (noise_scale * noise_scale));
        }
        self.inputs[1] += difference;
        if size > 2 {
            self.inputs.copy_within(2..size - 1, 3);
            self.inputs[2] = difference;
        }
        self.sample_count += 1;
    }

    fn add_equation(&mut self, difference: f64, precision: f64) {
        for (index, row) in self.gram_matrix.chunks_exact_mut(self.inputs.len()).enumerate() {
            let weighted = self.inputs[index] * precision;
            for (sum, input) in row[..=index].iter_mut().zip(&self.inputs) {
                *sum += weighted * input;
            }
            self.cross_products[index] += weighted * difference;
        }
        let samples_since_fit = self.sample_count - self.last_fit_count;
        if samples_since_fit >= (self.sample_count / 16).min(MAX_REFIT_INTERVAL) {
            self.fit(precision);
            let decay = 1.0 - samples_since_fit as f64 / EFFECTIVE_WINDOW;
            self.gram_matrix
                .iter_mut()
                .chain(&mut self.cross_products)
                .for_each(|sum| *sum *= decay);
            self.last_fit_count = self.sample_count;
        }
    }

    /// Solves the normal equations. The constant's prior precision is the noise `precision`.
    fn fit(&mut self, precision: f64) {
        let ridge = |row| if row == 0 { precision } else { RIDGE };
        self.weights = solve_cholesky(self.gram_matrix.clone(), self.cross_products.clone(), ridge);
    }
}
