//! Selection of the target and feature columns of a table.

use crate::data::text::quote_text;
use crate::data::{Decimal, Feature, Table, parse_number};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

const MAX_CLASSES: usize = 1000;

/// The error values that spreadsheets and programs write in cells.
const ERROR_VALUES: [&str; 8] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "NaN"];

/// A numeric column with more distinct values than this is continuous, unless they number classes.
const MAX_NUMERIC_CLASSES: usize = 20;

/// The same limit for fractions that seldom repeat.
const MAX_FRACTIONAL_CLASSES: usize = 5;

/// Returns whether the `classes` of a numeric column are measurements.
fn is_continuous(classes: &Feature) -> bool {
    let numbers =
        Vec::from_iter(classes.category_names().iter().filter_map(|name| parse_number(name)));
    let is_repetitive = 2 * numbers.len() <= classes.codes.len();
    if numbers.iter().any(|number| number.scale() > 0) {
        return numbers.len()
            > if is_repetitive { MAX_NUMERIC_CLASSES } else { MAX_FRACTIONAL_CLASSES };
    }
    // Classes are numbered from 0 or 1.
    let is_class_number =
        |number: &Decimal| (0.into()..=(numbers.len() as i128).into()).contains(number);
    numbers.len() > MAX_NUMERIC_CLASSES && !(is_repetitive && numbers.iter().all(is_class_number))
}

/// The target, feature and categorical columns of a table, each by name or by position from 1.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// The column to predict (default: the last).
    pub target: Option<String>,
    /// The columns to predict it from (default: all others).
    pub features: Vec<String>,
    /// The columns to read as categorical, regardless of their values.
    pub categories: Vec<String>,
}

impl Roles {
    /// Returns the indices of the target column and the feature columns of `table`.
    pub fn columns(&self, table: &Table) -> Result<(usize, Vec<usize>)> {
        let target = table.find_target(self.target.as_deref())?;
        let mut features = match self.features[..] {
            [] => (0..table.column_names().len()).collect(),
            _ => table.find_columns(&self.features)?,
        };
        features.retain(|&column| column != target);
        features.sort_unstable();
        features.dedup();
        if features.is_empty() {
            let message = "there is no column to predict from, besides the target; add one";
            return Err(Error::invalid(message));
        }
        Ok((target, features))
    }

    /// Returns the indices of the columns of `table` that are categorical whatever they hold.
    pub(crate) fn find_categories(&self, table: &Table) -> Result<Vec<usize>> {
        Ok([&table.find_columns(&self.categories)?, table.categorical_columns()].concat())
    }

    /// Fails if `questions` lack one of the `columns` of `training`, or have a cell that is not of
    /// its type. Errors in these roles are left for fitting to report.
    pub(crate) fn check_questions(
        &self,
        training: &Table,
        columns: &[usize],
        questions: &Table,
    ) -> Result<()> {
        let categories = self.find_categories(training).unwrap_or_default();
        for &column in columns {
            let index = questions.find_named_column(&training.column_names()[column])?;
            if !categories.contains(&column)
                && let Err(error) = questions.parse_floats(index)
                && training.is_numeric(column)
            {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Like [`read_labels`](Self::read_labels), but fails if the target is continuous or has too
    /// many classes.
    pub(crate) fn read_classes(&self, table: &Table) -> Result<(Feature, Vec<usize>)> {
        let (classes, features) = self.read_labels(table)?;
        let (target, class_count) =
            (table.find_target(self.target.as_deref())?, classes.category_names().len());
        let (name, row_count) = (quote_text(&classes.name), table.row_count());
        let summary = format!("column {name} has {class_count} values in {row_count} rows");
        if !self.find_categories(table)?.contains(&target)
            && is_continuous(&classes)
            && table.is_numeric(target)
        {
            let mut message = message!(
                "{summary}, too many for classes; choose another {}, or use 'select polynomial', \
                 which fits one feature (there is no 'select regression' for several yet)",
                Parameter::new("target")
            );
            if class_count <= MAX_CLASSES {
                message.push(message!(
                    "; if they are classes, name the column in {}",
                    Parameter::new("categories")
                ));
            }
            return Err(Error::invalid(message));
        }
        if class_count > MAX_CLASSES {
            return Err(Error::limit(message!(
                "{summary}, and the limit is {MAX_CLASSES} classes; choose another {}",
                Parameter::new("target")
            )));
        }
        Ok((classes, features))
    }

    /// Returns the target column as categories, and the indices of the feature columns. Fails if a
    /// target value is missing.
    pub(crate) fn read_labels(&self, table: &Table) -> Result<(Feature, Vec<usize>)> {
        let (target, features) = self.columns(table)?;
        let classes = Feature::from_categorical_column(table, target);
        if table.row_count() == 0 {
            return Err(Error::invalid("the table has no rows below its header"));
        }
        if let Some(row) = classes.codes.iter().position(|&code| code == classes.missing_code()) {
            return Err(table.make_missing_error(row, target));
        }
        let is_error_value =
            |&code: &u32| ERROR_VALUES.contains(&&*classes.category_names()[code as usize]);
        if let Some(row) = classes.codes.iter().position(is_error_value) {
            let label = quote_text(table.cell(row, target).unwrap_or_default());
            let message = format!("{label} is a failed calculation; correct it, or remove the row");
            return Err(table.make_cell_error(row, target, &message));
        }
        Ok((classes, features))
    }
}
