//! Jaynes's maximum entropy: the distribution for given constraints, and selection of the
//! constraints.
//!
//! Nearly all sequences that satisfy a set of constraints have the maximum-entropy frequencies, so
//! those frequencies give such a sequence its shortest code.

mod constraint;
mod solve;

use std::f64::consts::LN_2;

pub use constraint::{Constraint, distribution};
use ndarray::{Array1, ArrayView2, Axis, s};

use self::solve::ExponentialFamily;
use super::family::{format_count, format_listing};
use super::{Candidate, Cost, Data, Family, Fit, Models, Prediction, Problem, Proposal};
use crate::bits::BitWriter;
use crate::data::{Decimal, InputFormat, Reading, Sequence, Source};
use crate::error::{Error, Result};
use crate::learn::cost::compute_natural_bits;
use crate::math::polynomial_basis::Basis;
use crate::message::{Parameter, message};

const DEFAULT_MAX_MOMENTS: usize = 6;
const MAX_MOMENTS: usize = 16;
const MAX_VALUES: u128 = 1 << 18;

/// Candidates omit their probabilities if the support has more values than this.
const MAX_LISTED_VALUES: usize = 1024;

/// The family `maxent`: the maximum-entropy distributions given the first k moments of the data.
///
/// With [`Data::Nothing`], it has one model: the distribution that satisfies `mean` and
/// `constraints`, over the integers in [`Reading::range`].
#[derive(Clone, Debug, Default)]
pub struct MaximumEntropy {
    /// The required mean.
    pub mean: Option<f64>,
    /// The other required expectations.
    pub constraints: Vec<Constraint>,
}

struct Distributions {
    values: Vec<f64>,
    /// The relative frequency of each value, or empty if there is no data.
    frequencies: Vec<f64>,
    /// The constraints and probabilities of each model.
    models: Vec<(Vec<Constraint>, Vec<f64>)>,
}

/// Returns the numeric value of every symbol in the alphabet of `sequence`.
fn list_support(sequence: &Sequence) -> Result<Vec<f64>> {
    if sequence.alphabet().size() > MAX_VALUES {
        return Err(Error::limit(message!(
            "more than {MAX_VALUES} values could occur; narrow {}, or add {}",
            Parameter::new("range"),
            Parameter::with_value("bins", "N")
        )));
    }
    let numbers = (0..=sequence.alphabet().max_symbol())
        .map(|symbol| sequence.spelling().decode_number(symbol));
    numbers.map(|number| number.map(Decimal::to_f64)).collect::<Option<_>>().ok_or_else(|| {
        Error::invalid(message!(
            "moments need numbers; read the data {}, digits or numbers",
            Parameter::with_value("as", "ints")
        ))
    })
}

/// Returns the length of the shortest two-part code for `observation_count` observations: a
/// precision, the multipliers rounded to it in the crate's integer code, then the data given those.
fn compute_two_part_bits(
    features: ArrayView2<f64>,
    best: &ExponentialFamily,
    observation_count: f64,
) -> f64 {
    let compute_bits_at_precision = |digits: i64| {
        let step = libm::exp2(-digits as f64);
        let mut quantized = best.multipliers.mapv(|multiplier| (multiplier / step).round());
        // A last multiplier of 0 would duplicate the model with one moment fewer.
        quantized.slice_mut(s![-1..]).mapv_inplace(|last| last.abs().max(1.0).copysign(last));
        let parameter_bits = BitWriter::count_bits(|out| {
            out.write_integer(digits);
            quantized.iter().for_each(|&multiple| out.write_integer(multiple as i64));
        });
        parameter_bits.as_f64()
            + observation_count * ExponentialFamily::new(features, quantized * step).cross_entropy
                / LN_2
    };
    match best.multipliers.len() {
        0 => observation_count * best.cross_entropy / LN_2,
        _ => (-6..=16).map(compute_bits_at_precision).fold(f64::MAX, f64::min),
    }
}

impl Distributions {
    fn build_candidate(&self, index: usize, model: String, cost: Cost) -> Candidate {
        let (constraints, probabilities) = &self.models[index];
        let parameters = if probabilities.len() <= MAX_LISTED_VALUES {
            probabilities.clone()
        } else {
            Vec::new()
        };
        Candidate::new(model, constraints.len(), cost).with_parameters(parameters)
    }

    fn from_constraints(problem: &Problem, constraints: Vec<Constraint>) -> Result<Proposal> {
        let range = problem.options.reading.range.ok_or_else(|| {
            Error::invalid(message!(
                "give a file of numbers, or values and constraints: {} {}",
                Parameter::with_value("range", "1..6"),
                Parameter::with_value("mean", 4.5)
            ))
        })?;
        let reading = Reading { range: Some(range), ..Reading::from_format(InputFormat::Ints) };
        let empty_source = Source::Memory { name: "maxent".into(), bytes: Vec::new() };
        let values = list_support(&reading.read(&empty_source)?)?;
        let probabilities = distribution(&values, &constraints)?;
        let entropy = probabilities
            .iter()
            .filter(|&&probability| probability > 0.0)
            .map(|probability| -probability * libm::log2(*probability))
            .sum();
        let model = format_count(constraints.len(), "constraint", "constraints");
        let distributions =
            Self { values, frequencies: Vec::new(), models: vec![(constraints, probabilities)] };
        let candidate = distributions.build_candidate(0, model, Cost { model: 0.0, data: entropy });
        let subject = format!("the integers {range}, with entropy {entropy:.4} bits");
        Ok(Proposal::new(vec![candidate], None).with_subject(subject).with(distributions))
    }

    fn from_data(problem: &Problem) -> Result<Proposal> {
        let max_moments = problem.options.resolve_max_size(DEFAULT_MAX_MOMENTS, MAX_MOMENTS)?;
        let sequence = problem.read_sequence_as(InputFormat::Numbers)?;
        let (values, observation_count) = (list_support(&sequence)?, sequence.len() as f64);
        let mut frequencies = Array1::<f64>::zeros(values.len());
        sequence.iter().for_each(|symbol| frequencies[symbol as usize] += 1.0);
        frequencies /= observation_count;
        let (_, polynomials) = Basis::from_points(&values, max_moments.min(values.len() - 1));
        let mut features = &polynomials.slice(s![1.., ..]) * (values.len() as f64).sqrt();
        features -= &features.dot(&frequencies).insert_axis(Axis(1));
        let compute_moment = |power: u8| {
            let terms = values
                .iter()
                .zip(&frequencies)
                .map(|(x, frequency)| frequency * x.powi(power.into()));
            let mean: f64 = terms.sum();
            Constraint::Moment(power, format!("{mean:.5e}").parse().unwrap_or(mean))
        };
        let mut distributions =
            Self { values: values.clone(), frequencies: frequencies.to_vec(), models: Vec::new() };
        let (mut candidates, mut initial_multipliers) = (Vec::new(), Vec::new());
        for moment_count in 0..=features.nrows() {
            problem.progress.check_interrupted()?;
            let features = features.slice(s![..moment_count, ..]);
            let Some(best) = ExponentialFamily::maximize_entropy(features, &initial_multipliers)
            else {
                break;
            };
            let total = compute_natural_bits(moment_count)
                + compute_two_part_bits(features, &best, observation_count);
            let cost =
                Cost::from_total(total, (observation_count * best.cross_entropy / LN_2).max(0.0));
            let model = match moment_count {
                0 => "no constraint".into(),
                1 => "the mean".into(),
                2 => "the mean and variance".into(),
                _ => format!("the first {moment_count} moments"),
            };
            initial_multipliers = best.multipliers.to_vec();
            distributions.models.push((
                (1..=moment_count as u8).map(compute_moment).collect(),
                best.probabilities.to_vec(),
            ));
            candidates.push(distributions.build_candidate(moment_count, model, cost));
        }
        Ok(Proposal::new(candidates, sequence.into_owned()).with(distributions))
    }
}

impl Family for MaximumEntropy {
    fn name(&self) -> &str {
        "maxent"
    }

    fn unit(&self) -> &str {
        "constraints"
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let mean = self.mean.map(|mean| Constraint::Moment(1, mean));
        let constraints = Vec::from_iter(mean.into_iter().chain(self.constraints.clone()));
        match problem.data {
            Data::Nothing => Distributions::from_constraints(problem, constraints),
            _ if constraints.is_empty() => Distributions::from_data(problem),
            _ => Err(Error::invalid(
                "constraints cannot be combined with data; give one or the other",
            )),
        }
    }
}

impl Models for Distributions {
    fn describe(&self, index: usize) -> Option<String> {
        let (constraints, probabilities) = &self.models[index];
        let header: String =
            constraints.iter().map(|constraint| format!("given {constraint}\n")).collect();
        let lines = self
            .values
            .iter()
            .zip(probabilities)
            .map(|(x, probability)| format!("P({x}) = {probability:.6}"));
        Some(header + &format_listing(lines))
    }

    fn compute_fit(&self, index: usize) -> Option<Fit> {
        let to_points = |probabilities: &[f64]| {
            self.values.iter().copied().zip(probabilities.to_vec()).collect()
        };
        Some(Fit {
            axis_labels: ["value".into(), "probability".into()],
            observed: to_points(&self.frequencies),
            fitted: to_points(&self.models[index].1),
            ..Fit::default()
        })
    }

    /// Returns the probability of the number on each line.
    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let numbers = match queries {
            Data::Sequence(sequence) => sequence.clone(),
            Data::Source(source) => Reading::from_format(InputFormat::Numbers).read(source)?,
            _ => return Err(Error::invalid("this family is applied to a list of numbers")),
        };
        let predict = |(line, symbol)| {
            let x = numbers.spelling().decode_number(symbol).map_or(f64::NAN, Decimal::to_f64);
            let position = self.values.binary_search_by(|value| value.total_cmp(&x));
            let compute_probability = |value_index: usize| {
                mixture
                    .iter()
                    .map(|component| component.1 * self.models[component.0].1[value_index])
                    .sum()
            };
            Prediction::from_number(line, position.map_or(0.0, compute_probability), None)
        };
        Ok((1..).zip(numbers.iter()).map(predict).collect())
    }
}
