//! Formulas in disjunctive normal form, learnt from examples as in Li and Vitányi's section 7.
//!
//! Under the simple distribution, the examples that distinguish a formula from its neighbours are
//! frequent, since they have short descriptions. [`Recovery`] measures the effect on learning.

mod cover;
mod monotone;
mod recovery;
mod rows;
mod sample;
mod search;

pub use recovery::{Recovery, RecoveryPoint};

use super::family::{format_count, format_listing};
use super::labels::sort_labels_by_features;
use super::{Candidate, Data, Family, InputKind, Labels, Models, Prediction, Problem, Proposal};
use crate::data::Feature;
use crate::data::text::quote_text;
use crate::error::{Error, Result};
use crate::learn::Dirichlet;
use crate::learn::row_hash::{TrainingRowHashes, hash_items};
use crate::message::{Parameter, message};
use rows::RowSet;
use sample::{Literal, Sample, Term, Variable};
use search::FittedFormula;

/// The default and the upper limit of `max_size`.
const DEFAULT_MAX_TERMS: usize = 128;
const MAX_TERMS: usize = 1000;

/// Disjunctions of conjunctions of equality tests.
pub(super) struct NormalForms;

struct FittedFormulas {
    variables: Vec<Variable>,
    target: Variable,
    fitted: Vec<FittedFormula>,
    /// The training rows, by variable and value.
    columns: Vec<Vec<RowSet>>,
    row_count: usize,
}

/// Returns the hash of each of `row_count` rows, given the row set of each value of each variable.
fn hash_rows(columns: &[Vec<RowSet>], row_count: usize) -> impl Iterator<Item = u64> {
    let find_value =
        |values: &[RowSet], row| values.iter().take_while(|rows| !rows.contains(row)).count();
    (0..row_count)
        .map(move |row| hash_items(columns.iter().map(|values| find_value(values, row) as u32)))
}

impl Family for NormalForms {
    fn name(&self) -> &str {
        "dnf"
    }

    fn unit(&self) -> &str {
        "terms"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::Table
    }

    fn check_queries(&self, problem: &Problem, queries: &Data) -> Result<()> {
        let (Ok(table), roles) = (problem.data.to_table(), &problem.options.roles) else {
            return Ok(());
        };
        let (_, columns) = roles.columns(&table).unwrap_or_default();
        let names = columns.iter().map(|&column| &table.column_names()[column]);
        queries.to_table()?.find_named_columns(names).map(drop)
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let options = problem.options;
        let max_terms = options.resolve_max_size(DEFAULT_MAX_TERMS, MAX_TERMS)?;
        let table = problem.data.to_table()?;
        let (classes, columns) = options.roles.read_labels(&table)?;
        let target =
            Variable::from_feature(&classes).ok().filter(|variable| variable.values.len() == 2);
        let target = target.ok_or_else(|| {
            Error::invalid(message!(
                "column {} has {}, but a formula needs exactly two; choose another {}, or use \
                 'select tree'",
                quote_text(&classes.name),
                format_count(classes.category_names().len(), "value", "values"),
                Parameter::new("target")
            ))
        })?;
        let features = Vec::from_iter(
            columns.iter().map(|&column| Feature::from_categorical_column(&table, column)),
        );
        let variables = features.iter().map(Variable::from_feature).collect::<Result<Vec<_>>>()?;
        let columns = variables
            .iter()
            .zip(&features)
            .map(|(variable, column)| variable.build_row_sets(column))
            .collect();
        let [negative, positive] = target.build_row_sets(&classes).try_into().expect("two values");
        let sample = Sample { variables, columns, positive, negative };
        let fitted =
            search::find_formulas(&sample, max_terms, options.criterion, problem.progress)?;
        let subject = format!(
            "{} = {} from {} in {}",
            target.name,
            target.values[1],
            format_count(features.len(), "column", "columns"),
            format_count(table.row_count(), "row", "rows")
        );
        let candidates = fitted.iter().map(FittedFormula::to_candidate).collect();
        let proposal = Proposal::new(candidates, sort_labels_by_features(&features, &classes)?);
        let (Sample { variables, columns, .. }, row_count) = (sample, table.row_count());
        Ok(proposal.with_subject(subject).with(FittedFormulas {
            variables,
            target,
            fitted,
            columns,
            row_count,
        }))
    }
}

impl FittedFormula {
    fn to_candidate(&self) -> Candidate {
        let [[_, false_negatives], [false_positives, _]] = self.confusion_matrix;
        let parts = [
            format_count(self.terms.len(), "term", "terms"),
            format_count(self.terms.iter().map(Vec::len).sum(), "literal", "literals"),
            format_count((false_negatives + false_positives) as usize, "exception", "exceptions"),
        ];
        Candidate::new(parts.join(", "), self.terms.len(), self.cost)
    }
}

impl FittedFormulas {
    fn format_term(&self, term: &Term) -> String {
        let format_literal = |literal: &Literal| {
            let Variable { name, values, is_boolean } = &self.variables[literal.variable];
            match (is_boolean, literal.value) {
                (true, 0) => format!("!{name}"),
                (true, _) => name.clone(),
                (false, value) => format!("{name} = {}", values[value]),
            }
        };
        if term.is_empty() {
            "true".into()
        } else {
            Vec::from_iter(term.iter().map(format_literal)).join(" & ")
        }
    }
}

impl Models for FittedFormulas {
    fn describe(&self, index: usize) -> Option<String> {
        let terms = &self.fitted[index].terms;
        let lines = terms.iter().enumerate().map(|(position, term)| {
            format!("{}{}", if position == 0 { "" } else { "| " }, self.format_term(term))
        });
        Some(if terms.is_empty() { "false".into() } else { format_listing(lines) })
    }

    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let table = queries.to_table()?;
        let column_indices =
            table.find_named_columns(self.variables.iter().map(|variable| &variable.name))?;
        let build_row_sets = |(variable, column): (&Variable, _)| {
            variable.build_row_sets(&Feature::from_categorical_column(&table, column))
        };
        let columns = Vec::from_iter(
            self.variables.iter().zip(column_indices.iter().copied()).map(build_row_sets),
        );
        let training_hashes =
            TrainingRowHashes::from_iter(hash_rows(&self.columns, self.row_count));
        let (labels, target) = (
            Labels::from(&self.target.values[..]),
            table.find_named_column(&self.target.name).ok(),
        );
        let code = Dirichlet::new(2, 0);
        let predict = |(row, row_hash)| {
            let is_satisfied =
                |literal: &Literal| columns[literal.variable][literal.value].contains(row);
            let components = mixture.iter().map(|&(index, weight)| {
                let FittedFormula { terms, confusion_matrix: outcomes, .. } = &self.fitted[index];
                let is_covered = terms.iter().any(|term| term.iter().all(is_satisfied));
                (weight, code.compute_probabilities(&outcomes[usize::from(is_covered)]))
            });
            let actual = target.and_then(|column| table.cell(row, column));
            let actual = actual
                .map(|cell| self.target.find_value(cell).map_or(cell, |value| &labels[value]));
            let is_unseen = |&(values, &column): &(&Vec<RowSet>, &usize)| {
                !values.iter().any(|rows| rows.contains(row)) && table.cell(row, column).is_some()
            };
            let unseen = columns.iter().zip(&column_indices).find(is_unseen);
            Prediction::from_labels(table.line_number(row), &labels, components)
                .with_actual_label(actual)
                .with_unseen_category(unseen.map(|(_, &column)| table.describe_cell(row, column)))
                .with_repeats_training(training_hashes.contains(&row_hash))
        };
        Ok(hash_rows(&columns, table.row_count()).enumerate().map(predict).collect())
    }
}
