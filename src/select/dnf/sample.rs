//! Labelled examples, stored as the set of rows that satisfy each literal.

use super::rows::RowSet;
use crate::data::text::quote_text;
use crate::data::{Feature, normalise_category};
use crate::error::{Error, Result};
use crate::learn::cost::{compute_choice_bits, compute_natural_bits, compute_subset_bits};
use crate::learn::{Cost, Dirichlet};
use crate::math::gamma::log2_gamma;
use crate::message::{Parameter, message};

/// The accepted representations of false and true.
const BOOLEAN_WORDS: [[&str; 2]; 8] = [
    ["0", "1"],
    ["-1", "1"],
    ["false", "true"],
    ["f", "t"],
    ["no", "yes"],
    ["n", "y"],
    ["-", "+"],
    ["negative", "positive"],
];

/// Returns whether `cell` equals `word`, ignoring case, or is the same number.
fn matches_word(word: &str, cell: &str) -> bool {
    word.eq_ignore_ascii_case(cell)
        || cell.parse::<f64>().is_ok_and(|number| word.parse() == Ok(number))
}

/// The maximum number of distinct values in a column.
const MAX_VALUES: usize = 64;

/// A column and its possible values.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub values: Vec<String>,
    /// Whether the values are false and true, in that order.
    pub is_boolean: bool,
}

impl Variable {
    pub fn new_boolean(name: String) -> Self {
        Self { name, values: BOOLEAN_WORDS[0].map(String::from).into(), is_boolean: true }
    }

    /// Creates the variable of a categorical `column`.
    pub fn from_feature(column: &Feature) -> Result<Self> {
        let (name, names) = (column.name.clone(), column.category_names());
        let covers_all_names = |pair: &&[&str; 2]| {
            names.iter().all(|name| pair.iter().any(|word| matches_word(word, name)))
        };
        if let Some(pair) = BOOLEAN_WORDS.iter().find(covers_all_names) {
            let find_original_text = |word: &str| {
                names.iter().find(|text| matches_word(word, text)).cloned().unwrap_or(word.into())
            };
            return Ok(Self {
                name,
                values: pair.map(find_original_text).into(),
                is_boolean: true,
            });
        }
        if names.len() > MAX_VALUES {
            return Err(Error::limit(message!(
                "column {} has {} values, and the limit for dnf is {MAX_VALUES}; exclude it with \
                 {}, or use 'select tree', which compares numbers",
                quote_text(&name),
                names.len().to_string(),
                Parameter::new("features")
            )));
        }
        Ok(Self { name, values: names.to_vec(), is_boolean: false })
    }

    /// Returns the index of the value of `cell`. A boolean may use any of `BOOLEAN_WORDS`.
    pub fn find_value(&self, cell: &str) -> Option<usize> {
        match self.is_boolean {
            true => BOOLEAN_WORDS
                .iter()
                .find_map(|entry| entry.iter().position(|entry| matches_word(entry, cell))),
            false => {
                let key = normalise_category(cell);
                self.values.iter().position(|value| normalise_category(value) == key)
            }
        }
    }

    /// Returns the rows of `column` that have each value. A missing cell is in no set.
    pub fn build_row_sets(&self, column: &Feature) -> Vec<RowSet> {
        let values = Vec::from_iter(
            column.category_names().iter().map(|name| self.find_value(name)).chain([None]),
        );
        let build_row_set = |value| {
            RowSet::from_predicate(&column.codes, |&code| values[code as usize] == Some(value))
        };
        (0..self.values.len()).map(build_row_set).collect()
    }
}

/// The condition that `variable` equals `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub variable: usize,
    pub value: usize,
}

/// A conjunction, with each variable at most once.
pub type Term = Vec<Literal>;

/// The training examples for a formula.
pub struct Sample {
    pub variables: Vec<Variable>,
    /// The row sets, indexed by variable and value.
    pub columns: Vec<Vec<RowSet>>,
    pub positive: RowSet,
    pub negative: RowSet,
}

impl Sample {
    pub fn get_rows(&self, literal: Literal) -> &RowSet {
        &self.columns[literal.variable][literal.value]
    }

    /// Returns the subset of `rows` that satisfies `term`.
    pub fn filter_matching(&self, rows: &RowSet, term: &[Literal]) -> RowSet {
        term.iter().fold(rows.clone(), |rows, &literal| rows.intersection(self.get_rows(literal)))
    }

    /// Returns the literals that `row` satisfies.
    pub fn list_literals(&self, row: usize) -> Term {
        let find_literal = |(variable, values): (usize, &Vec<RowSet>)| {
            Some(Literal { variable, value: values.iter().position(|rows| rows.contains(row))? })
        };
        self.columns.iter().enumerate().filter_map(find_literal).collect()
    }

    /// Returns the [negative, positive] example counts outside `covered` and inside it.
    pub fn compute_confusion_matrix(&self, covered: &RowSet) -> [[u32; 2]; 2] {
        let labels = [&self.negative, &self.positive];
        [
            labels.map(|examples| examples.count() - examples.count_intersection(covered)),
            labels.map(|examples| examples.count_intersection(covered)),
        ]
    }

    /// Returns the code length of the formula of `terms`, which is true on `covered`, and of the
    /// labels given it.
    ///
    /// The formula is coded as one bit for whether it is monotone, then a set of terms: each a set
    /// of variables and, unless it is monotone, their values. The labels are coded adaptively,
    /// separately inside and outside `covered`, so exceptions have a finite cost.
    pub fn compute_cost<'a>(
        &self,
        terms: impl Iterator<Item = &'a Term> + Clone,
        covered: &RowSet,
    ) -> Cost {
        let (term_count, variable_count) = (terms.clone().count(), self.variables.len());
        let mut literals = terms
            .clone()
            .flatten()
            .map(|literal| (&self.variables[literal.variable], literal.value));
        let value_bits =
            literals.clone().map(|(variable, _)| compute_choice_bits(variable.values.len())).sum();
        let is_monotone = literals.all(|(variable, value)| variable.is_boolean && value == 1);
        let variable_set_bits: f64 = terms
            .map(|term| {
                compute_choice_bits(variable_count + 1)
                    + compute_subset_bits(variable_count, term.len())
            })
            .sum();
        let formula_bits = 1.0 + compute_natural_bits(term_count) + variable_set_bits
            - log2_gamma(term_count as f64 + 1.0);
        let label_costs = self
            .compute_confusion_matrix(covered)
            .map(|counts| Dirichlet::new(2, 0).compute_cost(counts.into_iter()));
        Cost::model(formula_bits + if is_monotone { 0.0 } else { value_bits })
            + label_costs.into_iter().sum()
    }
}
