//! The points to fit, and their decimal precision.

use crate::data::text::quote_text;
use crate::data::{Decimal, InputFormat, Reading, Sequence, Source, Spelling, Table};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};
use crate::select::Roles;

const MIN_POINTS: usize = 3;

/// The approximate floating-point error of a value, in the input or in the fit, relative to the
/// largest value.
const RELATIVE_FLOAT_ERROR: f64 = 16.0 * f64::EPSILON;

/// Pairs (x, y), sorted by x.
pub struct Points {
    pub names: [String; 2],
    pub x: Vec<f64>,
    /// y in units of `scale`.
    pub y: Vec<f64>,
    /// The maximum of |y|, or 1 if that is 0.
    pub scale: f64,
    /// The y values exactly as given in the input.
    pub exact_y: Sequence,
    /// The mean of log₂ of the gap between a y and the next representable value, in units of
    /// `scale`.
    pub log_gap: f64,
    /// The sum of the rounding variances of the y values, in units of `scale`.
    pub rounding_variance: f64,
}

/// Returns the floats of `column`. Fails if a value is missing.
pub fn read_complete_column(table: &Table, column: usize) -> Result<Vec<f64>> {
    let floats = table.parse_floats(column)?.into_iter().enumerate();
    floats.map(|(row, float)| float.ok_or_else(|| table.make_missing_error(row, column))).collect()
}

/// Returns the indices of the x and y columns of `table`.
pub fn find_xy_columns(table: &Table, roles: &Roles) -> Result<[usize; 2]> {
    // Columns named x and y take those roles, at any position.
    let has_xy_columns =
        table.find_column("x").and(table.find_column("y")).is_ok() && roles.features.is_empty();
    let target = roles.target.clone().or(has_xy_columns.then(|| "y".into()));
    let (target, mut features) = Roles { target, ..roles.clone() }.columns(table)?;
    if let Some(x) =
        table.find_column("x").ok().filter(|&x| x != target && roles.features.is_empty())
    {
        features = vec![x];
    }
    let [feature] = features[..] else {
        let (count, last_name) =
            (features.len(), &table.column_names()[features[features.len() - 1]]);
        return Err(Error::invalid(message!(
            "a polynomial takes one column as x, but there are {count}; name it, as in {}",
            Parameter::with_value("features", quote_text(last_name))
        )));
    };
    Ok([feature, target])
}

impl Points {
    pub fn from_table(table: &Table, [feature, target]: [usize; 2]) -> Result<Self> {
        let column_name = |column: usize| table.column_names()[column].clone();
        let (x, y) = (read_complete_column(table, feature)?, read_complete_column(table, target)?);
        if x.len() < MIN_POINTS {
            return Err(Error::invalid(format!(
                "too few points: a fit requires at least {MIN_POINTS}, and there are {}",
                x.len()
            )));
        }
        if x.iter().all(|&other| other == x[0]) {
            let message = "every row has this same value, so no curve can be fitted; vary x";
            return Err(table.make_cell_error(0, feature, message));
        }
        let mut order = Vec::from_iter(0..x.len());
        order.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        let decimals: Vec<_> = table.parse_numbers(target)?.into_iter().flatten().collect();
        let max_magnitude = y.iter().fold(0.0, |max_magnitude, y| y.abs().max(max_magnitude));
        let scale = if max_magnitude > 0.0 { max_magnitude } else { 1.0 };
        let parse_numbers =
            |text: String| Reading::from_format(InputFormat::Numbers).read(&Source::text(text));
        let exact_y =
            parse_numbers(order.iter().map(|&row| format!("{} ", decimals[row])).collect())
                .or_else(|_| {
                    parse_numbers(order.iter().map(|&row| format!("{:e} ", y[row])).collect())
                })?;
        let decimal_scale = decimals.iter().map(|decimal| decimal.scale()).max().unwrap_or(0);
        let resolution = libm::exp10(-f64::from(decimal_scale));
        let compute_gap = |y: f64| match exact_y.spelling() {
            Spelling::Floats { .. } => y.abs().next_up() - y.abs(),
            _ => resolution,
        };
        // Numbers printed to a fixed number of significant digits have a rounding step that grows
        // with their magnitude.
        let digits = decimals
            .iter()
            .zip(&y)
            .map(|(decimal, &y)| count_significant_digits(*decimal, y))
            .fold(1.0, f64::max);
        let compute_step =
            |y: f64| libm::exp10(compute_decimal_magnitude(y) - digits).max(compute_gap(y)) / scale;
        let log_gaps = y.iter().map(|&y| libm::log2(compute_gap(y)) - libm::log2(scale));
        Ok(Self {
            names: [column_name(feature), column_name(target)],
            log_gap: log_gaps.sum::<f64>() / y.len() as f64,
            rounding_variance: y
                .iter()
                .map(|&y| compute_step(y).max(RELATIVE_FLOAT_ERROR).powi(2) / 12.0)
                .sum(),
            x: order.iter().map(|&row| x[row]).collect(),
            y: order.iter().map(|&row| y[row] / scale).collect(),
            scale,
            exact_y,
        })
    }
}

/// Returns the number of digits before the decimal point, or minus the number of leading zeros
/// after it.
fn compute_decimal_magnitude(y: f64) -> f64 {
    libm::log10(y.abs()).floor() + 1.0
}

fn count_significant_digits(decimal: Decimal, y: f64) -> f64 {
    compute_decimal_magnitude(y) + f64::from(decimal.scale())
}
