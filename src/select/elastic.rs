//! Selection of the sampling resolution for handwriting, as in Gao, Li and Vitányi's experiment.
//!
//! The traces are side information, so only their labels are coded. Each label is coded from the
//! preceding rows, which are the prototypes: a class has probability proportional to d^−β, where d
//! is the elastic distance to its nearest prototypes. The model is the number of points and the
//! inverse temperature β.

use rayon::prelude::*;

use super::family::format_count;
use super::labels::to_label_sequence;
use super::{
    Candidate, Cost, Data, Family, InputKind, Models, Prediction, Probabilities, Problem, Proposal,
};
use crate::data::{Feature, Trace, shuffle_indices};
use crate::error::{Error, Result};
use crate::learn::cost::{compute_choice_bits, compute_natural_bits};
use crate::learn::elastic::ElasticPrototypes;
use crate::learn::row_hash::{TrainingRowHashes, hash_items};
use crate::math::softmax::{smooth_probabilities, softmax};
use crate::message::{Parameter, message};
use crate::model::Weights;
use crate::progress::Stage;

const DEFAULT_MAX_POINTS: usize = 128;
const MAX_POINTS: usize = 256;

/// The number of values of β: successive powers of the cube root of 2, starting at ½.
const BETA_COUNT: usize = 20;

/// Nearest-prototype classifiers at each sampling resolution.
pub(super) struct ElasticMatching;

struct Matcher {
    prototypes: ElasticPrototypes,
    /// The posterior of each β.
    weights: Weights,
    observation_count: usize,
}

struct Matchers {
    column: String,
    classes: Feature,
    training_hashes: TrainingRowHashes,
    matchers: Vec<Matcher>,
}

impl Matcher {
    /// Codes the labels of `rows` sequentially, and returns their cost and the trained matcher.
    fn train(
        point_count: usize,
        class_count: usize,
        rows: &[(&Trace, u32)],
        stage: &Stage,
    ) -> Result<(Cost, Self)> {
        let prior_bits = compute_choice_bits(BETA_COUNT);
        let weights = Weights::from_bits([prior_bits; BETA_COUNT]);
        let mut matcher = Self {
            prototypes: ElasticPrototypes::new(point_count, class_count),
            weights,
            observation_count: 0,
        };
        for &(trace, class) in rows {
            let likelihoods = Vec::from_iter(
                matcher
                    .compute_probabilities(trace)
                    .map(|probabilities| probabilities[class as usize]),
            );
            matcher.weights.update(&likelihoods);
            matcher.prototypes.add_prototype(trace, class);
            matcher.observation_count += 1;
            stage.advance(1)?;
        }
        let data_bits =
            matcher.weights.iter_code_lengths().fold(f64::INFINITY, f64::min) - prior_bits;
        Ok((
            Cost::from_total(
                compute_natural_bits(point_count) + matcher.weights.compute_total_bits(),
                data_bits,
            ),
            matcher,
        ))
    }

    /// Returns the class probabilities of `trace` for each β.
    fn compute_probabilities(&self, trace: &Trace) -> impl Iterator<Item = Vec<f64>> {
        let (similarities, observation_count) =
            (self.prototypes.score_classes(trace), self.observation_count);
        (0..BETA_COUNT).map(move |step| {
            let beta = libm::exp2(step as f64 / 3.0 - 1.0);
            smooth_probabilities(
                softmax(similarities.iter().map(|similarity| beta * similarity).collect()),
                observation_count,
            )
        })
    }
}

impl Family for ElasticMatching {
    fn name(&self) -> &str {
        "elastic"
    }

    fn unit(&self) -> &str {
        "points"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::MixedTable
    }

    fn check_queries(&self, problem: &Problem, queries: &Data) -> Result<()> {
        let (Ok(table), roles) = (problem.data.to_table(), &problem.options.roles) else {
            return Ok(());
        };
        let (_, mut columns) = roles.columns(&table).unwrap_or_default();
        columns.retain(|&column| table.has_traces(column));
        let ([column], queries) = (&columns[..], queries.to_table()?) else { return Ok(()) };
        queries.parse_traces(queries.find_named_column(&table.column_names()[*column])?).map(drop)
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let (table, options) = (problem.data.to_table()?, problem.options);
        let (classes, mut columns) = options.roles.read_classes(&table)?;
        classes.require_multiple_classes()?;
        let categories = options.roles.find_categories(&table)?;
        columns.retain(|column| !categories.contains(column) && table.has_traces(*column));
        let [column] = columns[..] else {
            return Err(Error::invalid(match columns.len() {
                0 => "no column holds pen traces; write each as x y;x y;…".into(),
                count => message!(
                    "{count} columns hold pen traces; name one in {}",
                    Parameter::new("features")
                ),
            }));
        };
        let traces = table.parse_traces(column)?;
        let order = shuffle_indices(table.row_count(), 0, |&row| {
            (traces[row].coordinate_bits().collect::<Vec<_>>(), classes.codes[row])
        });
        let rows = Vec::from_iter(order.iter().map(|&row| (&traces[row], classes.codes[row])));
        let limit = options.resolve_max_size(DEFAULT_MAX_POINTS, MAX_POINTS)?;
        let sizes = (0..).flat_map(|doublings| [2 << doublings, 3 << doublings]);
        let sizes = Vec::from_iter(sizes.take_while(|&size| size <= limit));
        let class_count = classes.category_names().len();
        let stage = problem.progress.start_stage((sizes.len() * rows.len()) as u64);
        let results = sizes
            .par_iter()
            .map(|&point_count| Matcher::train(point_count, class_count, &rows, &stage));
        let (costs, matchers): (Vec<_>, Vec<_>) = results.collect::<Result<_>>()?;
        let build_candidate = |(&size, cost)| Candidate::new(format!("{size} points"), size, cost);
        let candidates = sizes.iter().zip(costs).map(build_candidate).collect();
        let labels = to_label_sequence(&classes, order)?;
        let training_hashes =
            traces.iter().map(|trace| hash_items(trace.coordinate_bits())).collect();
        let subject =
            format!("{} from {}", classes.name, format_count(rows.len(), "trace", "traces"));
        let models = Matchers {
            column: table.column_names()[column].clone(),
            classes,
            training_hashes,
            matchers,
        };
        Ok(Proposal::new(candidates, labels).with_subject(subject).with(models))
    }
}

impl Models for Matchers {
    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let table = queries.to_table()?;
        let labels =
            Probabilities::validate_labels(self.classes.category_names(), table.row_count())?;
        let traces = table.parse_traces(table.find_named_column(&self.column)?)?;
        let target = table.find_named_column(&self.classes.name).ok();
        let predict = |(row, trace): (usize, &Trace)| {
            let components = mixture.iter().flat_map(|&(index, weight)| {
                let matcher = &self.matchers[index];
                let weights = matcher
                    .weights
                    .posterior()
                    .into_iter()
                    .map(move |posterior| posterior * weight);
                weights.zip(matcher.compute_probabilities(trace))
            });
            let actual = target.and_then(|column| table.cell(row, column));
            Prediction::from_labels(table.line_number(row), &labels, components)
                .with_actual_label(actual)
                .with_repeats_training(
                    self.training_hashes.contains(&hash_items(trace.coordinate_bits())),
                )
        };
        Ok(traces.par_iter().enumerate().map(predict).collect())
    }
}
