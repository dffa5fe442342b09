//! The maximum-entropy distribution with given expectations, by Newton's method on the dual.

use ndarray::{Array1, ArrayView2, Axis};

use crate::math::linear_algebra::solve_cholesky;

const MAX_STEPS: usize = 400;

/// Added to the Hessian's diagonal, which is 0 for a vacuous constraint.
const RIDGE: f64 = 1e-30;

/// The tolerances on the expectations: for stopping the iteration, and for accepting its result.
const TOLERANCES: [f64; 2] = [1e-11, 1e-7];

/// A distribution p(x) ∝ exp Σ λⱼ fⱼ(x).
#[derive(Clone, Debug)]
pub struct ExponentialFamily {
    pub multipliers: Array1<f64>,
    pub probabilities: Array1<f64>,
    /// −E ln p(x) under any distribution that satisfies the constraints. Its minimum is the
    /// entropy.
    pub cross_entropy: f64,
}

impl ExponentialFamily {
    /// `features` has a row for each fⱼ, minus its required expectation.
    pub fn new(features: ArrayView2<f64>, multipliers: Array1<f64>) -> Self {
        let mut exponents = Array1::zeros(features.ncols());
        (multipliers.iter().zip(features.rows()))
            .for_each(|(&multiplier, row)| exponents.scaled_add(multiplier, &row));
        let max_exponent =
            exponents.fold(f64::MIN, |max_exponent, &exponent| max_exponent.max(exponent));
        let weights = exponents.mapv_into(|exponent| libm::exp(exponent - max_exponent));
        let sum = weights.sum();
        Self {
            multipliers,
            probabilities: weights / sum,
            cross_entropy: max_exponent + libm::log(sum),
        }
    }

    /// Returns the distribution under which every feature has expectation 0, if there is one.
    /// `initial_multipliers` is padded with zeros.
    pub fn maximize_entropy(
        features: ArrayView2<f64>,
        initial_multipliers: &[f64],
    ) -> Option<Self> {
        let initial_multipliers =
            (0..features.nrows()).map(|row| initial_multipliers.get(row).copied().unwrap_or(0.0));
        let mut best = Self::new(features, initial_multipliers.collect());
        for _ in 0..MAX_STEPS {
            let gradient = features.dot(&best.probabilities);
            // Entropy is never negative, so a negative upper bound proves that the constraints are
            // infeasible.
            if best.satisfies_constraints(features, TOLERANCES[0]) || best.cross_entropy < -1e-6 {
                break;
            }
            let centred = &features - &gradient.view().insert_axis(Axis(1));
            let weighted = &(&centred * &best.probabilities);
            let compute_hessian_row = |row: usize| {
                centred.rows().into_iter().map(move |other| other.dot(&weighted.row(row)))
            };
            let hessian = (0..gradient.len()).flat_map(compute_hessian_row).collect();
            let step = Array1::from(solve_cholesky(hessian, gradient.to_vec(), |_| RIDGE));
            let mut backtracking = (0..60).map(|halvings| {
                Self::new(features, &best.multipliers - &(&step / libm::exp2(halvings.into())))
            });
            match backtracking.find(|trial| trial.cross_entropy <= best.cross_entropy + 1e-14) {
                Some(improved) if improved.multipliers != best.multipliers => best = improved,
                _ => break,
            }
        }
        best.satisfies_constraints(features, TOLERANCES[1]).then_some(best)
    }

    /// Returns whether each feature's expectation is 0 within `tolerance` × max(1, its mean
    /// absolute value).
    fn satisfies_constraints(&self, features: ArrayView2<f64>, tolerance: f64) -> bool {
        features.rows().into_iter().all(|row| {
            let mean_magnitude: f64 =
                row.iter().zip(&self.probabilities).map(|(value, p)| value.abs() * p).sum();
            row.dot(&self.probabilities).abs() < tolerance * mean_magnitude.max(1.0)
        })
    }
}
