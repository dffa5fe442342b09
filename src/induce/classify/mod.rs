//! Operator induction: P(A | Q) = Σ aⱼ Oʲ(A | Q), Solomonoff's equation 11.
//!
//! The weight aⱼ is 2^−(description length of operator j + its code length for the training
//! labels).

mod columns;
mod operator;
mod scale;
mod schema;
mod sequential;
mod stacker;
mod terms;

use rayon::prelude::*;
use serde::Serialize;

use self::columns::TrainingSet;
use self::operator::WeightedTree;
pub(crate) use self::schema::Schema;
use self::sequential::Ensemble;
use super::WeightedModel;
use crate::data::{Provenance, Source, Table, TableOptions};
use crate::error::Result;
use crate::learn::cost::compute_choice_bits;
use crate::learn::row_hash::TrainingRowHashes;
use crate::learn::{Answers, Prediction, Probabilities, Roles, Target};
use crate::progress::Progress;

/// Operators with no more than this weight are omitted from [`Classified::weights`].
const MIN_REPORTED_WEIGHT: f64 = 1e-6;

/// Fits a probabilistic classifier to a labelled table.
#[derive(Clone, Debug, Default)]
pub struct Classifier {
    /// The roles of the columns.
    pub roles: Roles,
    /// Receives progress updates and signals cancellation.
    pub progress: Progress,
}

/// The weighted mixture of operators that a [`Classifier`] fitted.
pub struct Fitted {
    schema: Schema,
    ensemble: Ensemble,
    tree: Option<WeightedTree>,
    /// The base classifiers, their stacker, then the tree.
    operators: Vec<WeightedModel>,
    notes: Vec<String>,
    training_row_hashes: TrainingRowHashes,
    progress: Progress,
}

/// The prediction for one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Classified {
    /// The row's line number.
    pub line: u64,
    /// The most probable class.
    pub label: String,
    /// The probability of each class, always positive.
    pub probabilities: Probabilities,
    /// The true label, if the row has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// Whether a training row has the same feature values.
    pub repeats_training: bool,
    /// The posterior weight of each operator whose weight is not negligible.
    pub weights: Probabilities,
    /// How the row was read.
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// The predictions for all rows of a table.
pub type Classification = Answers<Classified>;

/// Returns how `table` was read, without the notes, which every row would repeat.
fn get_provenance(table: &Table) -> Provenance {
    Provenance { input_notes: Vec::new(), ..table.provenance() }
}

impl Classifier {
    /// Fits the operators and their weights to `table`. The result is independent of row order.
    pub fn fit(&self, table: &Table) -> Result<Fitted> {
        self.fit_with_schema(table, Schema::from_table(table, &self.roles)?)
    }

    /// Like [`fit`](Self::fit), given the `schema` of `table`.
    pub(crate) fn fit_with_schema(&self, table: &Table, schema: Schema) -> Result<Fitted> {
        let (progress, Schema { classes, columns, .. }) = (self.progress.clone(), &schema);
        let training = TrainingSet::new(columns, table, classes)?;
        let (ensemble, tree) = rayon::join(
            || Ensemble::train(&training, &progress),
            || WeightedTree::fit(&training, &progress),
        );
        let (ensemble, tree) = (ensemble?, tree?);
        let tree_bits = tree.as_ref().map(|tree| ("weighted decision tree".into(), tree.bits()));
        let code_lengths = Vec::from_iter(ensemble.code_lengths().chain(tree_bits));
        let prior_bits = compute_choice_bits(code_lengths.len() + ensemble.pruned_count());
        let training_row_hashes = training.row_hashes.into_iter().collect();
        let mut notes = columns.notes.clone();
        notes.extend(classes.check_case_collisions());
        notes.extend((ensemble.pruned_count() > 0).then(|| {
            format!(
                "Operators dropped on the way, as they added nothing: {}.",
                ensemble.pruned_count()
            )
        }));
        let mut operators = WeightedModel::from_code_lengths(
            code_lengths.into_iter().map(|entry| (entry.0, prior_bits, entry.1)).collect(),
        );
        operators.iter_mut().for_each(|operator| operator.provenance = get_provenance(table));
        Ok(Fitted { schema, ensemble, tree, operators, notes, training_row_hashes, progress })
    }
}

impl Fitted {
    /// Returns the name of the target column.
    pub fn target(&self) -> &str {
        &self.schema.classes.name
    }

    /// Returns the class names, sorted bytewise.
    pub fn classes(&self) -> &[String] {
        self.schema.classes.category_names()
    }

    /// Returns the operators, with their code lengths and weights.
    pub fn operators(&self) -> &[WeightedModel] {
        &self.operators
    }

    /// Returns diagnostic notes on decisions made during fitting.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Reads the rows to classify from `source`, with the training table's layout. If that was
    /// labelled text, each line is a row, with or without a label.
    pub fn read(&self, source: &Source) -> Result<Table> {
        let Schema { template, target, .. } = &self.schema;
        let table = template.read_questions(source, &TableOptions::default(), *target)?;
        self.schema
            .check_label_separator(&table)
            .map_err(|error| error.with_context(source.name()))?;
        Ok(table)
    }

    /// Returns the probability of each of the [`classes`](Self::classes) for each row of `table`.
    pub fn probabilities(&self, table: &Table) -> Result<Vec<Vec<f64>>> {
        let answers = self.classify(table)?.answers.into_iter();
        Ok(answers.map(|answer| answer.probabilities.values().copied().collect()).collect())
    }

    /// Classifies each row of `table`, which has the training table's columns in any order, with or
    /// without the target. Each prediction is independent of the other rows.
    pub fn classify(&self, table: &Table) -> Result<Classification> {
        self.schema.check_columns(table)?;
        let labels = Probabilities::validate_labels(self.classes(), table.row_count())?;
        let (target, rows) =
            (table.find_named_column(self.target()).ok(), self.schema.columns.read_rows(table)?);
        let stage = self.progress.start_stage(table.row_count() as u64);
        let predict = |row: usize| {
            let sample = rows.build_sample(row);
            let mut distributions = self.ensemble.predict(&sample);
            distributions
                .extend(self.tree.iter().map(|tree| tree.predict(&sample, self.classes().len())));
            let weights = self.operators.iter().map(|operator| operator.weight);
            let actual = target.and_then(|column| table.cell(row, column));
            stage.advance(1)?;
            Ok(Prediction::from_labels(table.line_number(row), &labels, weights.zip(distributions))
                .with_actual_label(actual)
                .with_unseen_category(rows.find_unseen_category(table, row))
                .with_repeats_training(self.training_row_hashes.contains(&rows.hash_row(row))))
        };
        let predictions =
            (0..table.row_count()).into_par_iter().map(predict).collect::<Result<Vec<_>>>()?;
        let reported_operators =
            self.operators.iter().filter(|operator| operator.weight > MIN_REPORTED_WEIGHT);
        let weights = Probabilities::from_iter(
            reported_operators.map(|operator| (operator.model.clone(), operator.weight)),
        );
        let provenance = get_provenance(table);
        let label = |answer| if let Target::Label(label) = answer { Some(label) } else { None };
        Ok(Answers::from(predictions).map(|prediction| Classified {
            line: prediction.line,
            label: label(prediction.prediction).unwrap_or_default(),
            probabilities: prediction.probabilities,
            actual: prediction.actual.and_then(label),
            repeats_training: prediction.repeats_training == Some(true),
            weights: weights.clone(),
            provenance: provenance.clone(),
        }))
    }
}
