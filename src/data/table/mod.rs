//! Tables of named columns, which hold text or numbers.

mod category;
mod column;
mod features;
mod numeric;
mod quantity;
mod time;

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::category::normalise_category;
use self::column::{Cache, StoredColumn};
pub use self::column::{Cells, Column, is_missing};
pub use self::features::{Feature, Features, Levels};
pub use self::quantity::{Unit, parse_number, parse_quantity};
use super::text::{normalise_nfc, quote_text};
use super::{Array, ByteOrder, ElementType, Provenance, Shape};
use crate::error::{Error, Result};
use crate::message::{Message, message};

/// Named columns of text or numbers, in which a cell may be missing. A clone shares the cells.
///
/// Errors from its methods include the line number; [`Error::with_context`] adds the input's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    names: Arc<[String]>,
    columns: Arc<[Arc<StoredColumn>]>,
    line_numbers: Arc<Vec<u64>>,
    /// The separator of the cells in the file, which constrains the decimal mark.
    separator: u8,
    is_labelled_text: bool,
    /// Whether the file has no header, so that the columns are named by position.
    is_headerless: bool,
    /// The indices of the columns that were given as [`Column::Categories`].
    categorical_columns: Arc<[usize]>,
    /// The decimal mark of each column in the training table, if this is a table of questions.
    inherited_marks: Arc<[Option<u8>]>,
    /// The first unambiguous decimal mark in the table from which this column was selected.
    parent_mark: Option<u8>,
    /// Sentences on how the file was read.
    notes: Vec<Message>,
    /// The column indices for each name, keyed by [`normalise_name`].
    #[serde(skip)]
    column_indices: Arc<Cache<HashMap<String, Vec<usize>>>>,
    /// The first unambiguous decimal mark in any column.
    #[serde(skip)]
    decimal_mark: Arc<Cache<Option<u8>>>,
}

/// Lowercases `name` and removes its whitespace, `_`, `-` and any leading comment marker.
fn normalise_name(name: &str) -> String {
    let name = normalise_nfc(name.trim_start_matches("# ").into());
    name.replace(|c: char| c.is_whitespace() || c == '_' || c == '-', "").to_lowercase()
}

impl Table {
    /// Creates a table from named `columns` of text. Its rows are numbered as lines 1, 2, …
    pub fn from_columns<S: AsRef<str>>(columns: &[(S, Vec<String>)]) -> Result<Self> {
        let columns = columns.iter().map(|(name, cells)| {
            (
                name.as_ref().into(),
                StoredColumn::Text(cells.iter().map(|cell| cell.trim()).collect()),
            )
        });
        Self::from_stored_columns(columns, 1)
    }

    /// Creates a table from named `columns`, such as a data frame's. It behaves as their CSV file
    /// would, so its rows are numbered as lines 2, 3, …, but numbers are not converted to text.
    pub fn from_values(columns: Vec<(String, Column)>) -> Result<Self> {
        let is_categorical = |&index: &usize| matches!(columns[index].1, Column::Categories(_));
        let categorical_columns = (0..columns.len()).filter(is_categorical).collect();
        let columns = columns.into_iter().zip(1..).map(|((name, column), position)| {
            let name = match name.trim() {
                "" => format!("column {position}"),
                name => normalise_nfc(name.into()).into(),
            };
            (name, column.into())
        });
        let table = Self { categorical_columns, ..Self::from_stored_columns(columns, 2)? };
        table.reject_total_row().map(|()| table)
    }

    /// Creates the table of `label<TAB>text` lines that has these `labels` and `texts`.
    pub fn from_labelled_texts(labels: Column, texts: Vec<Option<String>>) -> Result<Self> {
        let columns = [("label", labels), ("text", Column::Text(texts))];
        let columns = columns.into_iter().map(|(name, column)| (name.into(), column.into()));
        Self::from_stored_columns(columns, 1).map(Self::into_labelled_text)
    }

    /// Creates a table with the columns x0, x1, … from an `array` of two dimensions.
    pub(crate) fn from_array(array: &Array) -> Result<Self> {
        let shape = array.shape();
        let (&[row_count, column_count], 1) = (shape.dimensions(), shape.channel_count()) else {
            return Err(Error::invalid(format!(
                "a table needs an array of two dimensions, but this one has the shape {shape}; \
                 reshape it to rows and columns"
            )));
        };
        let extract_column = |column| {
            let mut bytes = Vec::with_capacity(array.byte_count() / column_count);
            (0..row_count).for_each(|row| {
                bytes.extend_from_slice(array.element_bytes(row * column_count + column))
            });
            let array =
                Array::new(bytes, array.element_type(), ByteOrder::Little, Shape::flat(row_count))?;
            Ok((format!("x{column}"), Column::Numbers(array)))
        };
        // Without rows, the data does not bound the column count, and the table is empty.
        let columns = (0..column_count).take_while(|_| row_count > 0).map(extract_column);
        Self::from_values(columns.collect::<Result<_>>()?)
    }

    /// Creates a table from the parsed `columns` of a file, which have a cell for each line number.
    pub(crate) fn from_cells(
        columns: Vec<(String, Cells)>,
        line_numbers: Vec<u64>,
        separator: u8,
    ) -> Self {
        let (names, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        Self {
            names: names.into(),
            columns: columns.into_iter().map(StoredColumn::Text).map(Arc::new).collect(),
            line_numbers: line_numbers.into(),
            separator,
            ..Self::default()
        }
    }

    fn from_stored_columns(
        columns: impl Iterator<Item = (String, StoredColumn)>,
        first_line: u64,
    ) -> Result<Self> {
        let (names, columns): (Vec<_>, Vec<_>) = columns.unzip();
        let row_count =
            columns.first().ok_or_else(|| Error::invalid("the table is empty"))?.row_count();
        for (name, column) in names.iter().zip(&columns) {
            let problem = match (column, column.row_count()) {
                (StoredColumn::Numbers { array, .. }, _) if !array.shape().is_flat() => {
                    format!("the shape {}; give one value per row", array.shape())
                }
                (_, cell_count) if cell_count != row_count => {
                    format!("{cell_count} cells, but the first has {row_count}")
                }
                _ => continue,
            };
            return Err(Error::invalid(format!("column {} has {problem}", quote_text(name))));
        }
        Ok(Self {
            names: names.into(),
            columns: columns.into_iter().map(Arc::new).collect(),
            line_numbers: Arc::new((first_line..).take(row_count).collect()),
            separator: b',',
            ..Self::default()
        })
    }

    /// Marks the table as `label<TAB>text` lines.
    pub(crate) fn into_labelled_text(self) -> Self {
        Self { is_labelled_text: true, ..self }
    }

    /// Returns whether the table is `label<TAB>text` lines.
    pub(crate) fn is_labelled_text(&self) -> bool {
        self.is_labelled_text
    }

    /// Marks the table as read from a file without a header.
    pub(crate) fn into_headerless(self) -> Self {
        Self { is_headerless: true, ..self }
    }

    /// Returns whether the table's file has no header.
    pub(crate) fn is_headerless(&self) -> bool {
        self.is_headerless
    }

    /// Returns the separator of the cells in the table's file.
    pub(crate) fn separator(&self) -> u8 {
        self.separator
    }

    /// Returns the indices of the columns that were given as [`Column::Categories`].
    pub(crate) fn categorical_columns(&self) -> &[usize] {
        &self.categorical_columns
    }

    /// Renames the columns.
    pub(crate) fn with_column_names(self, names: Vec<String>) -> Self {
        Self { names: names.into(), column_indices: Arc::default(), ..self }
    }

    /// Appends `notes` on how the table was read.
    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = Message>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Returns how the table was read: its notes state any unpacking and any guessed layout.
    pub fn provenance(&self) -> Provenance {
        Provenance { input_notes: self.notes.clone(), ..Provenance::new("table") }
    }

    /// Returns the table of the column at `index` alone. It shares the cells, and keeps the line
    /// numbers, the notes and the other columns' evidence on the decimal mark.
    pub fn select_column(&self, index: usize) -> Self {
        Self {
            names: [self.names[index].clone()].into(),
            columns: [self.columns[index].clone()].into(),
            is_labelled_text: false,
            categorical_columns: self
                .categorical_columns
                .contains(&index)
                .then_some(0)
                .into_iter()
                .collect(),
            inherited_marks: self.inherited_marks.get(index).copied().into_iter().collect(),
            parent_mark: self.find_table_mark(),
            column_indices: Arc::default(),
            decimal_mark: Arc::default(),
            ..self.clone()
        }
    }

    /// Returns a table with the same column names, layout and decimal marks, but without rows.
    pub(crate) fn to_template(&self) -> Self {
        let column = Arc::new(StoredColumn::Text(Cells::default()));
        Self {
            columns: vec![column; self.names.len()].into(),
            line_numbers: Arc::default(),
            inherited_marks: (0..self.names.len())
                .map(|column| self.find_known_mark(column))
                .collect(),
            ..self.clone()
        }
    }

    /// Counts the rows of `column` as a sequence, which trailing missing cells end. A column without
    /// values keeps all its rows, so that reading it reports the first as missing.
    pub fn count_sequence_rows(&self, column: usize) -> usize {
        let has_value = |row| match self.array(column) {
            Some(array) => !array.element(row).is_nan(),
            None => self.cell(row, column).is_some(),
        };
        (0..self.row_count()).rposition(has_value).map_or(self.row_count(), |last_row| last_row + 1)
    }

    /// Returns the approximate size of the cells.
    pub(crate) fn byte_count(&self) -> usize {
        self.columns.iter().map(|column| column.byte_count()).sum()
    }

    /// Returns the elements of `column`, unless it holds text.
    pub(crate) fn array(&self, column: usize) -> Option<&Array> {
        match &*self.columns[column] {
            StoredColumn::Text(_) => None,
            StoredColumn::Numbers { array, .. } => Some(array),
        }
    }

    /// Like [`array`](Self::array), but `None` for booleans, which are categories.
    fn numeric_array(&self, column: usize) -> Option<&Array> {
        self.array(column).filter(|array| array.element_type() != ElementType::Bool)
    }

    /// Returns the column names. For `label<TAB>text` lines they are `label` and `text`.
    pub fn column_names(&self) -> &[String] {
        &self.names
    }

    /// Returns the number of rows below the header.
    pub fn row_count(&self) -> usize {
        self.line_numbers.len()
    }

    /// Returns the 1-based number of the line on which `row` starts.
    pub fn line_number(&self, row: usize) -> u64 {
        self.line_numbers[row]
    }

    /// Returns a cell without its padding and quotes, or `None` if it is missing. The first call for
    /// a column of numbers formats them all.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Option<&str> {
        self.columns[column].cells().get(row)
    }

    /// Returns the index of the column called `name`, or else at that position, counted from 1. An
    /// exact match of a name takes precedence over one that ignores case and spacing.
    pub fn find_column(&self, name: &str) -> Result<usize> {
        match name.trim().parse::<usize>() {
            Ok(position)
                if (1..=self.names.len()).contains(&position) && !self.has_column(name) =>
            {
                Ok(position - 1)
            }
            _ => self.find_named_column(name),
        }
    }

    /// Returns whether any column is called `name`, ignoring case and spacing.
    pub(crate) fn has_column(&self, name: &str) -> bool {
        !self.list_matching_columns(name).is_empty()
    }

    fn list_matching_columns(&self, name: &str) -> &[usize] {
        let column_indices = self.column_indices.0.get_or_init(|| {
            let mut column_indices = HashMap::<_, Vec<_>>::new();
            for (column, name) in self.names.iter().enumerate() {
                column_indices.entry(normalise_name(name)).or_default().push(column);
            }
            column_indices
        });
        column_indices.get(&normalise_name(name)).map_or(&[], Vec::as_slice)
    }

    /// Like [`find_column`](Self::find_column), but `name` is never a position.
    pub(crate) fn find_named_column(&self, name: &str) -> Result<usize> {
        let normalised_matches = self.list_matching_columns(name);
        let exact_matches = Vec::from_iter(
            normalised_matches.iter().copied().filter(|&index| self.names[index] == name),
        );
        let candidates = if exact_matches.is_empty() { normalised_matches } else { &exact_matches };
        const MAX_LISTED_NAMES: usize = 30;
        let message = match *candidates {
            [column] => return Ok(column),
            [] => {
                let names: Vec<_> =
                    self.names.iter().take(MAX_LISTED_NAMES).map(|name| quote_text(name)).collect();
                let suffix = match &self.names[..] {
                    [only] if only.contains(' ') => {
                        "; separate columns with commas or tabs, not spaces"
                    }
                    names if names.len() > MAX_LISTED_NAMES => ", …",
                    _ => "",
                };
                format!(
                    "there is no column {}; the columns are {}{suffix}",
                    quote_text(name),
                    names.join(", ")
                )
            }
            _ => format!(
                "{} columns are called {}; rename all but one",
                candidates.len(),
                quote_text(name)
            ),
        };
        Err(Error::invalid(message))
    }

    /// Returns the index of the target column: the one called `name`, or else the label of labelled
    /// text, or else the last.
    pub fn find_target(&self, name: Option<&str>) -> Result<usize> {
        let default_column =
            if self.is_labelled_text { 0 } else { self.names.len().saturating_sub(1) };
        name.map_or(Ok(default_column), |name| self.find_column(name))
    }

    /// Creates the error for a required cell that is missing.
    pub(crate) fn make_missing_error(&self, row: usize, column: usize) -> Error {
        self.make_cell_error(row, column, "the value is missing; fill it in, or remove the row")
    }

    pub(crate) fn make_cell_error(
        &self,
        row: usize,
        column: usize,
        message: impl Into<Message>,
    ) -> Error {
        self.locate_error(row, column, Error::invalid(message))
    }

    /// Prefixes the message of `error` with the line of `row` and the name of `column`.
    pub(crate) fn locate_error(&self, row: usize, column: usize, mut error: Error) -> Error {
        if let Error::Invalid(message) | Error::Limit(message) = &mut error {
            *message = message!("in column {}, {}", quote_text(&self.names[column]), &*message);
        }
        error.with_line(self.line_number(row))
    }
}
