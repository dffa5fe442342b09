//! Matrices in text: a row of numbers, or of unseparated bits, on each line.

use super::numbers::NumberSink;
use super::text::{decode_text, split_lines};
use crate::data::text::make_line_error;
use crate::data::{Decimal, Shape};
use crate::error::Result;
use crate::message::{Parameter, message};

/// A list with more numbers on each line is taken to be wrapped, and not to have columns.
const MAX_LIST_COLUMNS: usize = 8;

/// The text of a matrix, whose rows all have the same length.
pub struct TextMatrix {
    text: String,
    /// Whether each row is one word of 0s and 1s.
    is_unseparated: bool,
    pub shape: Shape,
}

/// Returns the number and the text of each line that has more than separators and a `#` comment.
fn iter_rows(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let rows = split_lines(text).map(|line| line.split('#').next().unwrap_or_default());
    (1..).zip(rows).filter(|(_, row)| split_cells(row).next().is_some())
}

/// In a row with semicolons, a comma is a decimal mark and not a separator.
fn split_cells(row: &str) -> impl Iterator<Item = &str> {
    let separator = if row.trim_end_matches([';', ' ']).contains(';') { ';' } else { ',' };
    row.split(move |c: char| {
        c == separator || c.is_whitespace() || matches!(c, ';' | '"' | '[' | ']')
    })
    .filter(|cell| !cell.is_empty())
}

impl TextMatrix {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes)?.into_owned();
        let is_bit_string = |row: &str| row.trim().bytes().all(|byte| matches!(byte, b'0' | b'1'));
        let is_unseparated = iter_rows(&text).all(|(_, row)| is_bit_string(row));
        let get_width =
            |row: &str| if is_unseparated { row.trim().len() } else { split_cells(row).count() };
        let (mut row_count, mut first_row) = (0, None);
        for (line, row) in iter_rows(&text) {
            let width = get_width(row);
            let (first_line, first_width) = *first_row.get_or_insert((line, width));
            if width != first_width {
                let message = message!(
                    "the row has {width} values, but the row on line {first_line} has \
                     {first_width}; give {} to ignore a title, or {} for a list",
                    Parameter::with_value("skip_lines", "N"),
                    Parameter::with_value("as", "numbers")
                );
                return Err(make_line_error(line, message));
            }
            row_count += 1;
        }
        let shape = Shape::new([row_count, first_row.map_or(1, |(_, width)| width)], 1)?;
        Ok(Self { text, is_unseparated, shape })
    }

    /// Passes the values to `sink`, row by row.
    pub fn for_each_number(&self, sink: NumberSink) -> Result<()> {
        let parse_cell = |cell: &str| {
            Decimal::parse(cell, b'.').or_else(|| Decimal::parse(cell, b',')).ok_or_else(|| {
                let skip_lines = Parameter::with_value("skip_lines", "N");
                Decimal::make_parse_error(
                    cell,
                    message!("; give {} to ignore a header", skip_lines),
                )
            })
        };
        iter_rows(&self.text).try_for_each(|(line, row)| {
            let result = match self.is_unseparated {
                true => row.trim().bytes().try_for_each(|bit| sink(i128::from(bit - b'0').into())),
                false => split_cells(row).try_for_each(|cell| sink(parse_cell(cell)?)),
            };
            result.map_err(|error| error.with_line(line))
        })
    }
}

/// Returns the shape with a channel for each column, if a list of `length` numbers has the same few
/// on each line, and more lines than columns.
pub fn detect_columns(list: &[u8], length: usize) -> Option<Shape> {
    let text = encoding_rs::UTF_8.decode(list).0;
    let mut widths =
        iter_rows(&text).map(|(_, row)| split_cells(row).take(MAX_LIST_COLUMNS + 1).count());
    let width = widths.next().filter(|width| (2..=MAX_LIST_COLUMNS).contains(width))?;
    let row_count = widths.try_fold(1, |count, other| (other == width).then_some(count + 1))?;
    Shape::new([row_count], width).ok().filter(|_| row_count * width == length && row_count > width)
}
