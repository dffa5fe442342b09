//! The first rows of a table under one separator, and the titles among them.

use csv::StringRecord;

use super::records::Records;
use crate::data::{is_missing, parse_number};

/// The number of rows that layout detection inspects.
pub const SAMPLE_ROWS: usize = 100;

/// The maximum number of preamble rows to skip when searching for the header.
const MAX_PREAMBLE_ROWS: usize = 20;

pub struct Row {
    pub line: u64,
    /// The number of cells, including trailing empty ones.
    pub width: usize,
    /// The cells, excluding trailing empty ones.
    pub cells: StringRecord,
    /// Whether the row starts with a quote.
    pub is_quoted: bool,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// Returns whether the row is a comment or Excel's `sep=` directive.
    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with("# ") || self.cell(0).starts_with("sep=")
    }

    /// Returns whether any cell is a number.
    pub fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| parse_number(cell).is_some())
    }
}

/// The first rows, split by one separator.
pub struct Sample {
    pub separator: u8,
    pub rows: Vec<Row>,
    /// The most frequent row width, and the number of rows that have it.
    pub width: usize,
    pub matching_row_count: usize,
}

impl Sample {
    pub fn new(text: &str, separator: u8) -> Self {
        let (mut records, mut rows) = (Records::new(text, separator), Vec::new());
        while rows.len() < SAMPLE_ROWS && records.advance().unwrap_or(false) {
            let cells = records.cells().take(records.used_width()).collect();
            rows.push(Row {
                line: records.line,
                width: records.width(),
                cells,
                is_quoted: records.is_quoted(),
            });
        }
        let count_rows = |width| rows.iter().filter(|row| row.width == width).count();
        let mode = rows.iter().map(|row| (count_rows(row.width), row.width)).max();
        let (matching_row_count, width) = mode.unwrap_or_default();
        Self { separator, rows, width, matching_row_count }
    }

    /// Returns the first column in which the row at `index` has text above numeric cells, provided
    /// that the row has no number above numeric cells.
    pub fn find_numeric_column_header(&self, index: usize) -> Option<usize> {
        let (row, below) = self.rows.get(index..)?.split_first()?;
        let is_numeric = |&column: &usize| {
            let mut cells =
                below.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell));
            cells.clone().next().is_some() && cells.all(|cell| parse_number(cell).is_some())
        };
        let mut first = None;
        for column in (0..row.cells.len()).filter(is_numeric) {
            if parse_number(row.cell(column)).is_some() {
                return None;
            }
            first = first.or((!is_missing(row.cell(column))).then_some(column));
        }
        first
    }

    pub fn is_numeric_header(&self, index: usize) -> bool {
        self.find_numeric_column_header(index).is_some()
    }

    /// Counts the rows above the header.
    pub fn count_title_rows(&self) -> usize {
        let modal_rows = self.rows.iter().filter(|row| row.width == self.width);
        let used_width = modal_rows.map(|row| row.cells.len()).max().unwrap_or(0);
        let follows_blank = |index: usize| {
            let above = &self.rows[index - 1];
            above.cells.is_empty() || self.rows[index].line > above.line + 1
        };
        let is_title = |&index: &usize| {
            let [row, next, ..] = &self.rows[index..] else { return false };
            let is_short = row.cells.len() < used_width;
            2 * row.cells.len() <= used_width
                || is_short && (follows_blank(index + 1) || row.is_comment())
                || row.is_comment() && (next.is_comment() || used_width == 1 && !next.has_number())
                || (is_short || row.is_comment()) && self.is_numeric_header(index + 1)
        };
        // Preamble rows may be as wide as the table if a blank row separates them from a header
        // above numeric columns.
        let is_preamble = |row: &&Row| {
            row.width != self.width || row.cells.len() < used_width || !row.has_number()
        };
        let preamble_end =
            1 + self.rows.iter().skip(1).take(MAX_PREAMBLE_ROWS).take_while(is_preamble).count();
        let header_after_blank =
            (1..preamble_end).find(|&index| follows_blank(index) && self.is_numeric_header(index));
        (header_after_blank.unwrap_or(0)..self.rows.len())
            .find(|index| !is_title(index))
            .unwrap_or(0)
    }
}
