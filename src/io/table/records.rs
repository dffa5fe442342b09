//! The rows of delimited text, with their line numbers.

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::data::text::make_line_error;
use crate::error::{Error, Result};
use crate::io::text::count_line_endings;

/// The separator of a single-column table. NUL never occurs in a table.
pub const NO_SEPARATOR: u8 = 0;

/// The separator that stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';

const UNCLOSED_QUOTE_MESSAGE: &str = "a quoted cell has no closing quote";

/// A cursor over the rows that are not blank.
pub struct Records<'a> {
    text: &'a str,
    separator: u8,
    reader: Reader<&'a [u8]>,
    record: StringRecord,
    /// The byte offset and line number at which the current row starts.
    start: usize,
    pub line: u64,
}

/// Strips padding from `cell`, and any quotes that enclose all of it.
pub fn unquote_cell(cell: &str) -> &str {
    let cell = cell.trim();
    let inside = cell.strip_circumfix('"', '"');
    inside.filter(|inside| !inside.contains('"')).map_or(cell, str::trim)
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        if separator == SPACES {
            builder.delimiter(NO_SEPARATOR).quoting(false);
        }
        let reader = builder.from_reader(text.as_bytes());
        Self { text, separator, reader, record: StringRecord::new(), start: 0, line: 1 }
    }

    /// Moves to the next row. Returns whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let read_start = self.reader.position().byte() as usize;
            if !self.reader.read_record(&mut self.record).map_err(Error::internal)? {
                return Ok(false);
            }
            let end = self.reader.position().byte() as usize;
            let raw_record = self.text[read_start..end].trim_start_matches(['\n', '\r']);
            let start = end - raw_record.len();
            self.line += count_line_endings(&self.text.as_bytes()[self.start..start]);
            self.start = start;
            if self.separator == SPACES {
                self.split_at_spaces(raw_record.trim())?;
            }
            // After an unclosed quote, the csv crate reads the following rows as part of the cell.
            let has_line_break =
                |cell: &str| memchr::memchr2(b'\n', b'\r', cell.as_bytes()).is_some();
            let is_closed = |cell: &str| {
                let escaped = cell.trim_end_matches(' ').replace('"', "\"\"");
                let after = raw_record.split_once(&escaped).map_or("", |(_, after)| after);
                after.trim_start_matches(' ').starts_with('"')
            };
            if has_line_break(self.record.as_slice())
                && !self.record.iter().filter(|cell| has_line_break(cell)).all(is_closed)
            {
                return Err(make_line_error(self.line, UNCLOSED_QUOTE_MESSAGE));
            }
            // In a single-column table, `""` denotes a missing value.
            if self.cells().any(|cell| !cell.is_empty()) || raw_record.trim_end() == "\"\"" {
                return Ok(true);
            }
        }
    }

    /// Replaces the record by the words and quoted cells of `row`. A comment marker belongs to the
    /// first word.
    fn split_at_spaces(&mut self, mut row: &str) -> Result<()> {
        self.record.clear();
        while !row.is_empty() {
            let marker_length = if self.record.is_empty() && row.starts_with("# ") {
                row.len() - row[1..].trim_start().len()
            } else {
                0
            };
            let end = if let Some(quoted) = row.strip_prefix('"') {
                let is_last = |&offset: &usize| {
                    quoted[offset + 1..].chars().next().is_none_or(char::is_whitespace)
                        && !quoted[..offset].ends_with('\\')
                };
                let length = memchr::memchr_iter(b'"', quoted.as_bytes()).find(is_last);
                let length =
                    length.ok_or_else(|| make_line_error(self.line, UNCLOSED_QUOTE_MESSAGE))?;
                self.record
                    .push_field(&quoted[..length].replace("\\\"", "\"").replace("\"\"", "\""));
                length + 2
            } else {
                let end = row[marker_length..]
                    .find([' ', '\t'])
                    .map_or(row.len(), |length| marker_length + length);
                self.record.push_field(&row[..end]);
                end
            };
            row = row[end..].trim_start();
        }
        Ok(())
    }

    /// Returns whether the row starts with a quote.
    pub fn is_quoted(&self) -> bool {
        self.text[self.start..].starts_with('"')
    }

    /// The cells of the row, without padding.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> {
        // The csv crate keeps quotes that come after padding.
        self.record
            .iter()
            .map(|cell| if cell.starts_with(' ') { unquote_cell(cell) } else { cell.trim() })
    }

    /// The number of cells.
    pub fn width(&self) -> usize {
        self.record.len()
    }

    /// Returns the number of cells, excluding trailing empty ones.
    pub fn used_width(&self) -> usize {
        self.width() - self.cells().rev().take_while(|cell| cell.is_empty()).count()
    }
}
