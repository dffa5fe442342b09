//! Polynomials that are orthonormal on given points, so that no fit is ill-conditioned.

use ndarray::{Array1, Array2, s};

use super::extrema::find_min_max;

/// Polynomials of degree 0, 1, 2, …, from Arnoldi's iteration: each is x times the previous one,
/// minus its projections on the earlier ones.
#[derive(Clone, Debug)]
pub struct Basis {
    centre: f64,
    radius: f64,
    constant: f64,
    /// For each degree from 1, the subtracted projections followed by the norm of the residual.
    recurrences: Vec<Array1<f64>>,
}

impl Basis {
    /// Returns the basis up to `degree`, or up to the numerical rank of `points`, and its values at
    /// `points`, one row per degree.
    pub fn from_points(points: &[f64], degree: usize) -> (Self, Array2<f64>) {
        let (low, high) = find_min_max(points);
        let (centre, radius) =
            (low / 2.0 + high / 2.0, (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE));
        let scaled = Array1::from_iter(points.iter().map(|x| (x - centre) / radius));
        let constant = (points.len() as f64).sqrt().recip();
        let mut values = Array2::from_elem((degree + 1, points.len()), constant);
        let mut recurrences = Vec::new();
        for current_degree in 1..=degree {
            let mut residual = &scaled * &values.row(current_degree - 1);
            let mut recurrence = Array1::zeros(current_degree + 1);
            // In exact arithmetic only the last two projections are nonzero. A full pass then
            // corrects rounding errors.
            for lower_degree in
                (current_degree.saturating_sub(2)..current_degree).chain(0..current_degree)
            {
                let projection = values.row(lower_degree).dot(&residual);
                residual.scaled_add(-projection, &values.row(lower_degree));
                recurrence[lower_degree] += projection;
            }
            recurrence[current_degree] = residual.dot(&residual).sqrt();
            if recurrence[current_degree] < 1e-10 {
                break;
            }
            values.row_mut(current_degree).assign(&(residual / recurrence[current_degree]));
            recurrences.push(recurrence);
        }
        let values = values.slice_move(s![..=recurrences.len(), ..]);
        (Self { centre, radius, constant, recurrences }, values)
    }

    /// Evaluates each polynomial up to `degree` at `x`.
    pub fn evaluate(&self, x: f64, degree: usize) -> Vec<f64> {
        let mut values = vec![self.constant];
        for (previous_degree, recurrence) in self.recurrences[..degree].iter().enumerate() {
            let projection_sum: f64 =
                values.iter().zip(recurrence).map(|(value, projection)| value * projection).sum();
            values.push(
                ((x - self.centre) / self.radius * values[previous_degree] - projection_sum)
                    / recurrence[previous_degree + 1],
            );
        }
        values
    }

    /// Returns Σ `weights`ₖ × polynomial k as the coefficients of the powers of x − `origin`.
    pub fn to_monomial_coefficients(&self, weights: &[f64], origin: f64) -> Vec<f64> {
        let mut powers = Array2::zeros((weights.len(), weights.len()));
        powers[[0, 0]] = self.constant;
        for (previous_degree, recurrence) in
            self.recurrences[..weights.len() - 1].iter().enumerate()
        {
            let mut next_row =
                &powers.row(previous_degree) * ((origin - self.centre) / self.radius);
            next_row
                .slice_mut(s![1..])
                .scaled_add(self.radius.recip(), &powers.slice(s![previous_degree, ..-1]));
            (0..=previous_degree).for_each(|lower_degree| {
                next_row.scaled_add(-recurrence[lower_degree], &powers.row(lower_degree))
            });
            powers
                .row_mut(previous_degree + 1)
                .assign(&(next_row / recurrence[previous_degree + 1]));
        }
        powers.t().dot(&ndarray::aview1(weights)).to_vec()
    }
}
