//! Selection of the degree of a polynomial regression.
//!
//! In an orthonormal basis the coefficients have a normal prior with g times the noise variance.
//! They, the constant and the noise are integrated out, and g is summed over powers of 2, so no
//! scale is assumed. A decimal y represents every value that rounds to it. By Jensen's inequality,
//! adding the rounding variance to the residuals gives a lower bound on its probability. This
//! prevents a fit from modelling digits beyond the precision of the input.

mod points;

use std::f64::consts::{E, LN_2, PI};

use libm::log2;
use ndarray::Array1;

use self::points::{Points, find_xy_columns, read_complete_column};
use super::{
    Candidate, Cost, Criterion, Data, Family, Fit, InputKind, Models, Prediction, Problem,
    Proposal, Target,
};
use crate::data::text::quote_text;
use crate::error::{Error, Result};
use crate::learn::cost::compute_natural_bits;
use crate::learn::row_hash::{TrainingRowHashes, hash_values};
use crate::math::extrema::find_min_max;
use crate::math::gamma::log2_gamma;
use crate::math::neg_log2_sum_exp2;
use crate::math::polynomial_basis::Basis;
use crate::math::student::{Component, find_quantile};
use crate::message::{Parameter, message};

const DEFAULT_MAX_DEGREE: usize = 20;
const MAX_DEGREE: usize = 100;

/// The maximum number of basis values, points × polynomials (1 GiB).
const MAX_VALUES: usize = 1 << 27;

/// With fewer points than this, even an exact line may be no shorter than noise.
const MIN_RELIABLE_POINTS: usize = 6;

/// The range of log₂ g: from a barely detectable signal to the limit of floating-point precision.
const LOG_RATIOS: std::ops::Range<i32> = 2..128;

/// Polynomials with normal noise.
pub struct Polynomials;

/// The posterior predictive parameters for one degree.
struct DegreePosterior {
    cost: Cost,
    /// The mean of g / (1 + g), by which the coefficients shrink.
    shrinkage: f64,
    variance: f64,
    /// The unbiased estimate of the noise variance, from the residuals alone.
    residual_variance: f64,
}

impl DegreePosterior {
    /// Computes the posterior for `degree` from the `explained` and `residual` sums of squares.
    fn new(points: &Points, degree: usize, explained: f64, residual: f64) -> Self {
        let point_count = points.y.len() as f64;
        let (degrees_of_freedom, residual) =
            (point_count - 1.0, residual + points.rounding_variance);
        let ratios = LOG_RATIOS.zip(1..).map(|(power, rank)| {
            let ratio = libm::exp2(power.into());
            let sum_of_squares = residual + explained / (1.0 + ratio);
            let bits = log2(f64::from(rank * (rank + 1)))
                + degree as f64 / 2.0 * log2(1.0 + ratio)
                + degrees_of_freedom / 2.0 * log2(PI * sum_of_squares);
            (bits, ratio / (1.0 + ratio), sum_of_squares / degrees_of_freedom)
        });
        let ratios: Vec<_> = ratios.collect();
        let mixture_bits = neg_log2_sum_exp2(ratios.iter().map(|term| term.0));
        // The magnitude of y is coded as a number of binary digits. The constant has a uniform
        // prior within it, and the noise has a log-uniform prior.
        let digits = (-points.log_gap).max(0.0).ceil();
        let scale_bits = compute_natural_bits(digits as usize) + 2.0 + log2((digits + 3.0) * LN_2);
        let integral = 1.0 + log2(point_count) / 2.0 - log2_gamma(degrees_of_freedom / 2.0);
        let quantization_bits = -point_count * points.log_gap;
        let total =
            compute_natural_bits(degree) + scale_bits + integral + mixture_bits + quantization_bits;
        let data_bits =
            point_count / 2.0 * log2(2.0 * PI * E * residual / point_count) + quantization_bits;
        let compute_weight = |bits: f64| libm::exp2(mixture_bits - bits);
        Self {
            cost: Cost::from_total(total, data_bits),
            residual_variance: residual / (degrees_of_freedom - degree as f64).max(1.0),
            shrinkage: ratios.iter().map(|term| compute_weight(term.0) * term.1).sum(),
            variance: ratios.iter().map(|term| compute_weight(term.0) * term.2).sum(),
        }
    }
}

/// The index of a fit is its degree.
struct FittedPolynomials {
    points: Points,
    basis: Basis,
    /// The least-squares coefficients in the basis, common to all degrees.
    weights: Vec<f64>,
    degrees: Vec<DegreePosterior>,
}

impl Family for Polynomials {
    fn name(&self) -> &str {
        "polynomial"
    }

    fn unit(&self) -> &str {
        "degree"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::Table
    }

    fn check_queries(&self, problem: &Problem, queries: &Data) -> Result<()> {
        let (Ok(table), roles) = (problem.data.to_table(), &problem.options.roles) else {
            return Ok(());
        };
        let (Ok(columns), queries) = (find_xy_columns(&table, roles), queries.to_table()?) else {
            return Ok(());
        };
        let [x, y] = columns.map(|column| queries.find_named_column(&table.column_names()[column]));
        read_complete_column(&queries, x?)?;
        y.map_or(Ok(()), |column| queries.parse_floats(column).map(drop))
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let max_degree = problem.options.resolve_max_size(DEFAULT_MAX_DEGREE, MAX_DEGREE)?;
        let table = problem.data.to_table()?;
        if let (row_count, limit) = (table.row_count(), MAX_VALUES / (max_degree + 1))
            && row_count > limit
        {
            return Err(Error::limit(message!(
                "there are {row_count} points, and up to degree {max_degree} the limit is {limit}; \
                 lower {}, or use a sample",
                Parameter::new("max_size")
            )));
        }
        // Parsing the points and building the basis each take about as long as fitting all degrees.
        let phase_step_count = max_degree as u64 + 1;
        let stage = problem.progress.start_stage(3 * phase_step_count);
        let columns = find_xy_columns(&table, &problem.options.roles)?;
        let points = Points::from_table(&table, columns)?;
        let unit_notes = columns.into_iter().filter_map(|column| {
            let unit = table.detect_unit(column).describe_conversion()?;
            Some(format!("Column {} is in {unit}.", quote_text(&table.column_names()[column])))
        });
        stage.advance(phase_step_count)?;
        let distinct_count = points.x.chunk_by(f64::eq).count();
        let (basis, values) = Basis::from_points(&points.x, max_degree.min(distinct_count - 1));
        stage.advance(phase_step_count)?;
        let mut residuals = Array1::from(points.y.clone());
        let (mut weights, mut degrees) = (Vec::new(), Vec::new());
        for (degree, polynomial) in values.rows().into_iter().enumerate() {
            stage.advance(1)?;
            // A second pass removes the rounding error of the first.
            let passes = [(); 2].map(|()| {
                let weight = polynomial.dot(&residuals);
                residuals.scaled_add(-weight, &polynomial);
                weight
            });
            weights.push(passes[0] + passes[1]);
            let explained = weights[1..].iter().map(|weight| weight * weight).sum();
            let mut fit =
                DegreePosterior::new(&points, degree, explained, residuals.dot(&residuals));
            if problem.options.criterion == Criterion::Ml {
                let variance =
                    (residuals.dot(&residuals) + points.rounding_variance) / residuals.len() as f64;
                fit = DegreePosterior { shrinkage: 1.0, variance, ..fit };
            }
            degrees.push(fit);
        }
        let fits = FittedPolynomials { points, basis, weights, degrees };
        let candidates = fits.degrees.iter().enumerate().map(|(degree, fit)| {
            Candidate::new(format!("degree {degree}"), degree, fit.cost)
                .with_parameters(fits.compute_coefficients(degree, 0.0))
        });
        let Points { names: [x, y], exact_y, .. } = &fits.points;
        let subject = format!("{y} from {x} at {} points", exact_y.len());
        let note = (exact_y.len() < MIN_RELIABLE_POINTS).then(|| {
            "So few points can hardly pay for a curve; see the posteriors, or add points.".into()
        });
        Ok(Proposal::new(candidates.collect(), exact_y.clone())
            .with_subject(subject)
            .with_notes(unit_notes.chain(note))
            .with(fits))
    }
}

/// Formats `number` to `digits` significant digits, with an exponent only if it is far from 1.
fn format_significant(number: f64, digits: usize) -> String {
    let number: f64 = format!("{number:.0$e}", digits - 1).parse().unwrap_or(number);
    let is_fixed_point = number == 0.0 || (1e-4..1e12).contains(&number.abs());
    if is_fixed_point { number.to_string() } else { format!("{number:e}") }
}

impl FittedPolynomials {
    fn compute_coefficients(&self, degree: usize, origin: f64) -> Vec<f64> {
        let powers = self.basis.to_monomial_coefficients(&self.weights[..=degree], origin);
        powers.iter().map(|coefficient| coefficient * self.points.scale).collect()
    }

    /// Returns the mean and the 95% prediction interval of y at `x`.
    fn predict_at(&self, mixture: &[(usize, f64)], x: f64) -> (f64, [f64; 2]) {
        let values = self.basis.evaluate(x, mixture.iter().map(|entry| entry.0).max().unwrap_or(0));
        let build_component = |&(degree, weight): &(usize, f64)| {
            let DegreePosterior { shrinkage, variance, .. } = self.degrees[degree];
            let shrunk_value = |k: usize| values[k] * if k == 0 { 1.0 } else { shrinkage };
            let leverage: f64 = (0..=degree).map(|k| shrunk_value(k) * values[k]).sum();
            let centre = (0..=degree).map(|k| shrunk_value(k) * self.weights[k]).sum();
            Component { weight, centre, scale: (variance * (1.0 + leverage)).sqrt() }
        };
        let components: Vec<_> = mixture.iter().map(build_component).collect();
        let mean: f64 = components.iter().map(|entry| entry.weight * entry.centre).sum();
        let compute_quantile = |probability| {
            self.points.scale * find_quantile(&components, self.points.y.len() - 1, probability)
        };
        (self.points.scale * mean, [0.025, 0.975].map(compute_quantile))
    }
}

impl Models for FittedPolynomials {
    /// If the points are far from 0, uses powers of x minus a round origin to avoid cancellation.
    fn describe(&self, degree: usize) -> Option<String> {
        let (Points { names: [x, y], scale, .. }, (low, high)) =
            (&self.points, find_min_max(&self.points.x));
        let unit = libm::exp10(libm::log10(high - low).floor());
        let is_far = degree > 1 && low.abs().min(high.abs()) > 5.0 * (high - low);
        let origin: f64 = if is_far {
            format_significant((low / unit).round() * unit, 15).parse().ok()?
        } else {
            0.0
        };
        let variable = match origin {
            0.0 => x.clone(),
            _ => format!("({x} {} {})", if origin < 0.0 { '+' } else { '-' }, origin.abs()),
        };
        let max_offset = (low - origin).abs().max((high - origin).abs());
        let mut terms = String::new();
        for (power, coefficient) in (0..).zip(self.compute_coefficients(degree, origin)) {
            if coefficient.abs() * max_offset.powi(power) > 1e-14 * scale {
                let signs = if terms.is_empty() { ["", "-"] } else { [" + ", " - "] };
                let sign = signs[usize::from(coefficient < 0.0)];
                let factor = match power {
                    0 => String::new(),
                    1 => format!(" {variable}"),
                    _ => format!(" {variable}^{power}"),
                };
                let term = format_significant(coefficient.abs(), 9 + degree / 6) + &factor;
                terms += &format!("{sign}{}", term.strip_prefix("1 ").unwrap_or(&term));
            }
        }
        let noise = format_significant(self.degrees[degree].residual_variance.sqrt() * scale, 3);
        let terms = if terms.is_empty() { "0" } else { &terms };
        Some(format!("{y} = {terms}\nnoise, with rounding: standard deviation {noise}"))
    }

    fn compute_fit(&self, degree: usize) -> Option<Fit> {
        let (Points { names, x, y, scale, .. }, (low, high)) =
            (&self.points, find_min_max(&self.points.x));
        let grid = (0..=300).map(|step| low + (high - low) * f64::from(step) / 300.0);
        let predictions: Vec<_> = grid.map(|x| (x, self.predict_at(&[(degree, 1.0)], x))).collect();
        Some(Fit {
            axis_labels: names.clone(),
            category_labels: Vec::new(),
            observed: x.iter().zip(y).map(|(&x, y)| (x, y * scale)).collect(),
            fitted: predictions.iter().map(|&(x, (mean, _))| (x, mean)).collect(),
            prediction_band: predictions
                .iter()
                .map(|&(x, (_, [low, high]))| (x, low, high))
                .collect(),
        })
    }

    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let (table, [x, y]) = (queries.to_table()?, &self.points.names);
        let targets =
            table.find_named_column(y).ok().map(|column| table.parse_floats(column)).transpose()?;
        let column = table.find_named_column(x)?;
        // Repeated x values are normal, so a row duplicates a training row only if y is equal too.
        let Points { x: xs, y: ys, scale, .. } = &self.points;
        let training_hashes =
            TrainingRowHashes::from_iter(xs.iter().zip(ys).map(|(&x, &y)| hash_values([x, y])));
        let predict = |(row, x): (usize, f64)| {
            let (mean, interval) = self.predict_at(mixture, x);
            if !(mean + interval[0] + interval[1]).is_finite() {
                return Err(table.make_cell_error(
                    row,
                    column,
                    "the value is too far from the data to predict",
                ));
            }
            let actual = targets.as_ref().and_then(|values| values[row]);
            Ok(Prediction::from_number(table.line_number(row), mean, Some(interval))
                .with_actual(actual.map(Target::Number))
                .with_repeats_training(
                    actual.is_some_and(|y| training_hashes.contains(&hash_values([x, y / scale]))),
                ))
        };
        read_complete_column(&table, column)?.into_iter().enumerate().map(predict).collect()
    }
}
