//! The classes and columns of a training table, against which questions are checked.

use super::columns::Columns;
use crate::data::text::quote_text;
use crate::data::{Feature, Table};
use crate::error::{Error, Result};
use crate::learn::Roles;
use crate::message::{Message, message};

/// What a classifier knows of its training table before it is fitted.
pub struct Schema {
    /// The training table's header and layout, with no rows.
    pub(super) template: Table,
    pub(super) target: usize,
    pub(super) classes: Feature,
    pub(super) columns: Columns,
}

impl Schema {
    /// Detects the classes and the column types of `table`.
    pub fn from_table(table: &Table, roles: &Roles) -> Result<Self> {
        let (classes, features) = roles.read_classes(table)?;
        classes.require_multiple_classes()?;
        let categories = roles.find_categories(table)?;
        let columns =
            Columns::from_table(table, &features, &categories, classes.category_names().len())?;
        let target = table.find_target(roles.target.as_deref())?;
        Ok(Self { template: table.to_template(), target, classes, columns })
    }

    /// Fails if the fitted classifier could not read `questions`.
    pub fn check_questions(&self, questions: &Table) -> Result<()> {
        self.check_label_separator(questions)?;
        self.check_columns(questions)?;
        self.columns.read_rows(questions).map(drop)
    }

    /// Fails if `texts` are labelled text with another separator than a tab.
    pub(super) fn check_label_separator(&self, texts: &Table) -> Result<()> {
        let starts_with_class = |row| {
            let fields = texts.cell(row, 0).and_then(|text| text.split_once([',', ';']));
            fields.is_some_and(|(prefix, _)| {
                self.classes.category_names().iter().any(|class| class == prefix)
            })
        };
        if self.template.is_labelled_text()
            && texts.column_names().len() == 1
            && texts.row_count() > 1
            && (0..texts.row_count()).all(starts_with_class)
        {
            let message =
                "every line starts with a label but has no tab; put a tab after each label";
            return Err(Error::invalid(message));
        }
        Ok(())
    }

    /// Fails unless `table` has rows, every feature, and no column that training lacks.
    pub(super) fn check_columns(&self, table: &Table) -> Result<()> {
        let mismatch_error = |cause: Message| {
            Err(Error::invalid(message!("the columns differ from the training table's: {}", cause)))
        };
        if let Err(error) = table.find_named_columns(self.columns.required_names()) {
            return mismatch_error(Message::from(&error));
        }
        if let Some(name) = table.column_names().iter().find(|name| !self.template.has_column(name))
        {
            return mismatch_error(message!(
                "that has no column {}; remove or rename it",
                quote_text(name)
            ));
        }
        if table.row_count() == 0 {
            return Err(Error::invalid("there are no questions: the table has no rows"));
        }
        Ok(())
    }
}
