//! Constraints on a distribution.

use std::fmt;
use std::str::FromStr;

use ndarray::Array2;

use super::solve::ExponentialFamily;
use crate::data::Decimal;
use crate::data::text::quote_text;
use crate::error::{Error, Result};
use crate::math::extrema::find_min_max;
use crate::message::{Parameter, message};

const MAX_CONSTRAINTS: usize = 32;

/// An expectation that a distribution must have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constraint {
    /// The mean of this power of x. It is written `mean=4.5` or `x^2=22`.
    Moment(u8, f64),
    /// The variance, which needs the mean too. It is written `variance=2`.
    Variance(f64),
    /// The probability of this value. It is written `P(6)=0.3` or `P(6)=1/3`.
    Probability(f64, f64),
}

impl Constraint {
    fn value(self) -> f64 {
        let (Self::Moment(_, value) | Self::Variance(value) | Self::Probability(_, value)) = self;
        value
    }
}

impl FromStr for Constraint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse_number = |text: &str| text.parse().ok().map(Decimal::to_f64);
        let compact = text.to_lowercase().replace(' ', "");
        let parsed = compact.split_once('=').and_then(|(name, value)| {
            let (numerator, denominator) = value.split_once('/').unwrap_or((value, "1"));
            let value = Some(parse_number(numerator)? / parse_number(denominator)?)
                .filter(|quotient| quotient.is_finite())?;
            match name.strip_circumfix("e[", ']').unwrap_or(name) {
                "mean" | "x" => Some(Self::Moment(1, value)),
                "variance" | "var" => Some(Self::Variance(value)),
                term => match term.strip_prefix("x^") {
                    Some(power) => Some(Self::Moment(power.parse().ok()?, value)),
                    None => Some(Self::Probability(
                        parse_number(name.strip_circumfix("p(", ')')?)?,
                        value,
                    )),
                },
            }
        });
        parsed.ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a valid constraint; write mean=4.5, variance=2, x^3=100 or P(6)=0.3",
                quote_text(text)
            ))
        })
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Moment(1, value) => write!(f, "mean={value}"),
            Self::Moment(power, value) => write!(f, "x^{power}={value}"),
            Self::Variance(value) => write!(f, "variance={value}"),
            Self::Probability(outcome, value) => write!(f, "P({outcome})={value}"),
        }
    }
}

/// Returns Jaynes's distribution: the one of maximum entropy on `values` that satisfies
/// `constraints`.
///
/// ```
/// let die = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// let probabilities = kolmos::select::maxent::distribution(&die, &["mean=4.5".parse()?])?;
/// assert_eq!(format!("{probabilities:.3?}"), "[0.054, 0.079, 0.114, 0.165, 0.240, 0.347]");
/// # Ok::<(), kolmos::Error>(())
/// ```
pub fn distribution(values: &[f64], constraints: &[Constraint]) -> Result<Vec<f64>> {
    if values.is_empty() {
        return Err(Error::invalid("give at least one value"));
    }
    if constraints.len() > MAX_CONSTRAINTS {
        return Err(Error::limit(format!("give at most {MAX_CONSTRAINTS} constraints")));
    }
    let mean = constraints.iter().find_map(|constraint| match constraint {
        Constraint::Moment(1, mean) => Some(*mean),
        _ => None,
    });
    let mut features = Array2::zeros((constraints.len(), values.len()));
    for (constraint, mut row) in constraints.iter().zip(features.rows_mut()) {
        for (deviation, &x) in row.iter_mut().zip(values) {
            *deviation = match (*constraint, mean) {
                (Constraint::Moment(power, value), _) => x.powi(power.into()) - value,
                (Constraint::Probability(outcome, value), _) => f64::from(x == outcome) - value,
                (Constraint::Variance(value), Some(mean)) => (x - mean).powi(2) - value,
                (Constraint::Variance(_), None) => {
                    let message =
                        message!("a variance needs a mean; add {}", Parameter::new("mean"));
                    return Err(Error::invalid(message));
                }
            };
        }
        let root_mean_square = (row.dot(&row) / values.len() as f64).sqrt();
        if !root_mean_square.is_finite() {
            let message = format!("{constraint} produces values past 1e154; use a lower power");
            return Err(Error::limit(message));
        }
        // A constraint value that is small relative to the row must still be satisfied to its own
        // precision.
        row /= root_mean_square.clamp(f64::MIN_POSITIVE, 1.0 + constraint.value().abs());
    }
    let solve_prefix = |count: usize| {
        ExponentialFamily::maximize_entropy(features.slice(ndarray::s![..count, ..]), &[])
    };
    if let Some(solution) = solve_prefix(constraints.len()) {
        return Ok(solution.probabilities.to_vec());
    }
    let feasible_count =
        (1..constraints.len()).take_while(|&count| solve_prefix(count).is_some()).count();
    let (feasible, infeasible) = (&constraints[..feasible_count], constraints[feasible_count]);
    let feasible: String = feasible.iter().map(|constraint| format!(" and {constraint}")).collect();
    let (low, high) = find_min_max(values);
    Err(Error::invalid(message!(
        "the constraints are infeasible: no distribution on {low}..{high} has \
         {infeasible}{feasible}; correct it, or widen {}",
        Parameter::new("range")
    )))
}
