//! The storage of one column of a table.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::data::text::normalise_nfc;
use crate::data::{Array, Element, ElementType};

/// The values of one column, such as a data frame's.
#[derive(Clone, Debug)]
pub enum Column {
    /// A flat array. NaN is a missing value, and booleans are the categories `True` and `False`.
    Numbers(Array),
    /// Cells as in a CSV file, so `NA`, `?` and the empty string are missing values too.
    Text(Vec<Option<String>>),
    /// Like `Text`, but the cells are categories even if they are numbers.
    Categories(Vec<Option<String>>),
}

/// Returns whether `cell` denotes a missing value.
pub fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "?" | "NA" | "N/A" | "n/a" | "#N/A")
}

/// Text cells, concatenated. A missing cell is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells {
    text: String,
    end_offsets: Vec<usize>,
}

impl Cells {
    /// Reserves space for `cell_count` more cells, excluding their text.
    pub fn reserve(&mut self, cell_count: usize) {
        self.end_offsets.reserve_exact(cell_count);
    }

    /// Appends `cell`, which may denote a missing value.
    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(if is_missing(cell) { "" } else { cell });
        self.end_offsets.push(self.text.len());
    }

    /// Returns the cell in `row`, unless it is missing.
    #[inline]
    pub fn get(&self, row: usize) -> Option<&str> {
        let start = row.checked_sub(1).map_or(0, |previous| self.end_offsets[previous]);
        Some(&self.text[start..self.end_offsets[row]]).filter(|cell| !cell.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&str>> {
        (0..self.end_offsets.len()).map(|row| self.get(row))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(iterator: I) -> Self {
        let mut cells = Self::default();
        iterator.into_iter().for_each(|cell| cells.push(cell.as_ref()));
        cells
    }
}

/// A value that is derived on first use, and so is ignored by comparisons.
#[derive(Debug)]
pub struct Cache<T>(pub OnceLock<T>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> PartialEq for Cache<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Cache<T> {}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StoredColumn {
    Text(Cells),
    Numbers {
        array: Array,
        /// The elements as text, for use as categories.
        #[serde(skip)]
        cells: Cache<Cells>,
    },
}

impl From<Column> for StoredColumn {
    fn from(column: Column) -> Self {
        match column {
            Column::Numbers(array) => Self::Numbers { array, cells: Cache::default() },
            Column::Text(cells) | Column::Categories(cells) => {
                let cells = cells.iter().map(|cell| cell.as_deref().unwrap_or_default());
                Self::Text(cells.map(|cell| normalise_nfc(cell.trim().into())).collect())
            }
        }
    }
}

impl StoredColumn {
    pub fn row_count(&self) -> usize {
        match self {
            Self::Text(cells) => cells.end_offsets.len(),
            Self::Numbers { array, .. } => array.shape().element_count(),
        }
    }

    /// Returns the size of the elements, or of the text with a separator after each cell.
    pub fn byte_count(&self) -> usize {
        match self {
            Self::Text(cells) => cells.text.len() + cells.end_offsets.len(),
            Self::Numbers { array, .. } => array.byte_count(),
        }
    }

    /// Returns the cells as text. Elements are formatted on the first call, as Python prints them.
    #[inline]
    pub fn cells(&self) -> &Cells {
        match self {
            Self::Text(cells) => cells,
            Self::Numbers { array, cells } => cells.0.get_or_init(|| format_elements(array)),
        }
    }
}

fn format_elements(array: &Array) -> Cells {
    let format_element = |element| match element {
        Element::Integer(bit) if array.element_type() == ElementType::Bool => {
            if bit == 0 { "False" } else { "True" }.into()
        }
        Element::Integer(integer) => integer.to_string(),
        Element::Float(float) if float.value.is_nan() => String::new(),
        Element::Float(float) => float.format_shortest(),
    };
    array.iter().map(format_element).collect()
}
