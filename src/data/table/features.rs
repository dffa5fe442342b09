//! Table columns as numeric or categorical features, with missing values.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Table;
use super::category::normalise_category;
use super::quantity::{Unit, parse_number};
use crate::data::text::quote_text;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// The maximum number of distinct values with which a column of mixed numbers and words is read as
/// categorical.
const MAX_MIXED_LEVELS: usize = 32;

/// The distinct values of a column, sorted.
#[derive(Clone, Debug, PartialEq)]
pub enum Levels {
    /// Numeric values.
    Numbers(Vec<f64>),
    /// Category names.
    Categories(Vec<String>),
}

/// A column in which each cell is encoded as an index into the column's levels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// The distinct values.
    pub levels: Levels,
    /// Each row's level index, or [`missing_code`](Self::missing_code).
    pub codes: Vec<u32>,
    /// The unit of numeric levels.
    pub(crate) unit: Unit,
}

impl Feature {
    /// The value of a category that did not occur in training.
    pub(crate) const UNSEEN_CATEGORY: f64 = -1.0;

    /// Reads `column` as categorical, regardless of its content. A category with several notations
    /// is named by the first.
    pub fn from_categorical_column(table: &Table, column: usize) -> Self {
        let (mut ids_by_cell, mut ids_by_key, mut sorted) =
            (HashMap::new(), HashMap::new(), Vec::new());
        let mut intern = |cell| {
            *ids_by_cell.entry(cell).or_insert_with(|| {
                *ids_by_key.entry(normalise_category(cell)).or_insert_with(|| {
                    sorted.push((cell, sorted.len()));
                    sorted.len() - 1
                })
            })
        };
        let ids: Vec<_> =
            (0..table.row_count()).map(|row| table.cell(row, column).map(&mut intern)).collect();
        sorted.sort_unstable();
        let mut ranks = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|(&(_, id), rank)| ranks[id] = rank);
        Self {
            name: table.column_names()[column].clone(),
            codes: ids.iter().map(|id| id.map_or(ranks.len() as u32, |id| ranks[id])).collect(),
            levels: Levels::Categories(sorted.iter().map(|entry| entry.0.into()).collect()),
            unit: Unit::Plain,
        }
    }

    /// Reads `column` as numeric. A non-numeric cell is an error.
    pub fn from_numeric_column(table: &Table, column: usize) -> Result<Self> {
        let floats = table.parse_floats(column)?;
        let mut sorted: Vec<_> =
            floats.iter().enumerate().filter_map(|(row, &float)| Some((float?, row))).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let runs = || sorted.chunk_by(|a, b| a.0 == b.0);
        let values: Vec<_> = runs().map(|run| run[0].0).collect();
        let mut codes = vec![values.len() as u32; floats.len()];
        runs().zip(0..).for_each(|(run, code)| run.iter().for_each(|entry| codes[entry.1] = code));
        Ok(Self {
            name: table.column_names()[column].clone(),
            levels: Levels::Numbers(values),
            codes,
            unit: table.detect_unit(column),
        })
    }

    /// The code of a missing value, which is the number of levels.
    pub fn missing_code(&self) -> u32 {
        match &self.levels {
            Levels::Numbers(values) => values.len() as u32,
            Levels::Categories(names) => names.len() as u32,
        }
    }

    /// Returns the category names, which are empty for a numeric feature.
    pub fn category_names(&self) -> &[String] {
        if let Levels::Categories(names) = &self.levels { names } else { &[] }
    }

    /// Counts the rows at each level. The last entry counts the missing values.
    pub(crate) fn count_levels(&self) -> Vec<usize> {
        let mut counts = vec![0; self.missing_code() as usize + 1];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        counts
    }

    /// Returns a warning if two class names differ only in case. Single letters are exempt, since
    /// their case is often significant.
    pub(crate) fn check_case_collisions(&self) -> Option<String> {
        let mut seen = HashMap::new();
        let mut words = self.category_names().iter().filter(|name| name.chars().count() > 1);
        let (first_name, second_name) =
            words.find_map(|name| Some((seen.insert(name.to_lowercase(), name)?, name)))?;
        let (first_name, second_name) = (quote_text(first_name), quote_text(second_name));
        Some(format!(
            "{first_name} and {second_name} are two classes; if they are one, spell them alike."
        ))
    }

    /// Fails if there is exactly one class.
    pub(crate) fn require_multiple_classes(&self) -> Result<()> {
        let [only] = self.category_names() else { return Ok(()) };
        Err(Error::invalid(message!(
            "every row has {} in column {}, so there is only one class; add rows of another, \
             or choose another {}",
            quote_text(only),
            quote_text(&self.name),
            Parameter::new("target")
        )))
    }

    /// Returns the value of `code`, as [`extract_values`](Self::extract_values) represents it.
    #[inline]
    pub(crate) fn decode_value(&self, code: u32) -> f64 {
        match &self.levels {
            _ if code == self.missing_code() => f64::NAN,
            Levels::Numbers(values) => values[code as usize],
            Levels::Categories(_) => code.into(),
        }
    }

    /// Returns the values of each of `features` in each row of `table`: a number, or a category's
    /// level index. A missing value is NaN, and an unseen category is
    /// [`UNSEEN_CATEGORY`](Self::UNSEEN_CATEGORY).
    pub(crate) fn extract_values(features: &[Self], table: &Table) -> Result<Vec<Vec<f64>>> {
        let columns = table.find_named_columns(features.iter().map(|feature| &feature.name))?;
        let values = features
            .par_iter()
            .zip(columns)
            .map(|(feature, column)| feature.read_column(table, column));
        // Collect in order first, so that the reported error does not depend on thread scheduling.
        values.collect::<Vec<_>>().into_iter().collect()
    }

    /// Describes the first category in `row` of `table` that did not occur in training. `values` are
    /// those of [`extract_values`](Self::extract_values).
    pub(crate) fn find_unseen_category(
        features: &[Self],
        values: &[Vec<f64>],
        table: &Table,
        row: usize,
    ) -> Option<String> {
        let (feature, _) = features.iter().zip(values).find(|(feature, values)| {
            values[row] == Self::UNSEEN_CATEGORY && matches!(feature.levels, Levels::Categories(_))
        })?;
        Some(table.describe_cell(row, table.find_named_column(&feature.name).ok()?))
    }

    fn read_column(&self, table: &Table, column: usize) -> Result<Vec<f64>> {
        let Levels::Categories(names) = &self.levels else {
            return Ok(table
                .parse_floats(column)?
                .iter()
                .map(|value| value.unwrap_or(f64::NAN))
                .collect());
        };
        let levels: HashMap<_, _> =
            names.iter().map(|name| normalise_category(name)).zip(0u32..).collect();
        let find_level = |cell| {
            // A cell that equals a key has that key, which saves normalising most cells.
            let level = levels.get(cell).or_else(|| levels.get(&*normalise_category(cell)));
            level.map_or(Self::UNSEEN_CATEGORY, |&level| level.into())
        };
        Ok((0..table.row_count())
            .map(|row| table.cell(row, column).map_or(f64::NAN, find_level))
            .collect())
    }
}

/// Columns of a table, each with its inferred type.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Features {
    /// The features.
    pub columns: Vec<Feature>,
    /// A warning for each column whose numbers were read as categories.
    pub notes: Vec<String>,
}

impl Features {
    /// Reads `columns`. Those in `categories` are categorical regardless of their content.
    ///
    /// A column in which at least half of the cells are numbers is numeric, and a word in it is an
    /// error. The exception is a few distinct integers mixed with frequent words, such as 2, 4 and
    /// `more`.
    pub fn from_table(table: &Table, columns: &[usize], categories: &[usize]) -> Result<Self> {
        let read_feature = |column: &usize| match categories.contains(column) {
            true => Ok((Feature::from_categorical_column(table, *column), None)),
            false => match Feature::from_numeric_column(table, *column) {
                Err(_) if !table.is_numeric(*column) => Self::read_mixed_column(table, *column),
                numbers => Ok((numbers?, None)),
            },
        };
        let results: Vec<_> = columns.par_iter().map(read_feature).collect();
        let (columns, notes): (_, Vec<_>) = results.into_iter().collect::<Result<_>>()?;
        Ok(Self { columns, notes: notes.into_iter().flatten().collect() })
    }

    /// Reads a column that is not entirely numeric, with a warning if most of its cells are
    /// numbers.
    fn read_mixed_column(table: &Table, column: usize) -> Result<(Feature, Option<String>)> {
        let feature = Feature::from_categorical_column(table, column);
        let names = feature.category_names();
        let counts = feature.count_levels();
        let numbers: Vec<_> = names.iter().map(|name| parse_number(name)).collect();
        let word_levels = || (0..names.len()).filter(|&level| numbers[level].is_none());
        let cell_count = table.row_count() - counts[names.len()];
        if 2 * word_levels().map(|word| counts[word]).sum::<usize>() > cell_count {
            return Ok((feature, None));
        }
        let is_rare = |word: usize| counts[word] < 3.max(cell_count / (4 * names.len()));
        let is_ordinal = names.len() <= MAX_MIXED_LEVELS
            && numbers.iter().flatten().all(|number| number.scale() == 0);
        let is_invalid = |&code: &u32| {
            let level = code as usize;
            numbers.get(level) == Some(&None) && (!is_ordinal || is_rare(level))
        };
        if let Some(row) = feature.codes.iter().position(is_invalid) {
            let cell = quote_text(table.cell(row, column).unwrap_or_default());
            let message = message!(
                "{cell} is not a number, as most cells are; correct it, write ? if it is missing, \
                 or name the column in {}",
                Parameter::new("categories")
            );
            return Err(table.make_cell_error(row, column, message));
        }
        let note = word_levels().next().map(|word| {
            let (name, word) = (quote_text(&feature.name), quote_text(&names[word]));
            format!("Column {name} has {word} among its numbers, so it is read as categories.")
        });
        Ok((feature, note))
    }
}

impl Table {
    /// Applies [`find_column`](Self::find_column) to each of `names`.
    pub(crate) fn find_columns<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<Vec<usize>> {
        names.into_iter().map(|name| self.find_column(name)).collect()
    }

    /// Applies [`find_named_column`](Self::find_named_column) to each of `names`.
    pub(crate) fn find_named_columns<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<Vec<usize>> {
        names.into_iter().map(|name| self.find_named_column(name)).collect()
    }

    /// Quotes a cell and the name of its column.
    pub(crate) fn describe_cell(&self, row: usize, column: usize) -> String {
        let cell = self.cell(row, column).unwrap_or_default();
        format!("{} in column {}", quote_text(cell), quote_text(&self.names[column]))
    }
}
