//! Parses delimited text whose layout is known.

use super::layout::{Header, Layout};
use super::records::{Records, SPACES};
use super::rows::Rows;
use crate::data::Table;
use crate::data::text::make_line_error;
use crate::error::Result;
use crate::message::{Message, Parameter, message};

impl Layout {
    /// Parses `text`, which has this layout.
    pub fn parse(self, text: &str) -> Result<Table> {
        let mut records = Records::new(text, self.separator);
        for _ in 0..=self.title_row_count {
            records.advance()?;
        }
        let (first_line, has_header) = (records.line, self.header != Header::Absent);
        let name_count = if has_header { records.used_width() } else { records.width() };
        let mut rows = Rows::new(
            records.cells().take(name_count).map(|name| if has_header { name } else { "" }),
        );
        rows.reserve_for(text);
        if !has_header {
            rows.push(first_line, records.cells());
        }
        let row_name_count = usize::from(self.header == Header::Short);
        let width = row_name_count + name_count;
        while records.advance()? {
            if records.width() < width || records.width() > width && records.used_width() > width {
                let cell_count =
                    if records.width() < width { records.width() } else { records.used_width() };
                return Err(make_line_error(
                    records.line,
                    self.describe_mismatch(cell_count, first_line, width),
                ));
            }
            rows.push(records.line, records.cells().skip(row_name_count));
        }
        let table = match has_header {
            true => rows.into_table(self.separator),
            false => rows.into_headerless_table(self.separator),
        };
        if table.column_names().is_empty() {
            return Err(make_line_error(
                first_line,
                "the header names no column; add a line that does",
            ));
        }
        table.reject_total_row().map(|()| table)
    }

    fn describe_mismatch(self, cell_count: usize, first_line: u64, width: usize) -> Message {
        let first_row = if self.header == Header::Absent { "first row" } else { "header" };
        let separator = char::from(self.separator);
        format!(
            "the row has {cell_count} cells, but the {first_row} on line {first_line} has {width}; \
             write ? for a missing value, and quote a cell that contains {separator:?}"
        )
        .into()
    }

    /// Describes the parts of the layout of `table` that were guessed. `is_header_stated` says
    /// whether the presence of a header was not.
    pub fn describe_guesses(self, table: &Table, is_header_stated: bool) -> Vec<Message> {
        let mut notes = Vec::new();
        if self.separator == SPACES {
            notes.push("Spaces separate the columns.".into());
        }
        let has_numeric_names =
            || table.column_names().iter().any(|name| name.parse::<u32>().is_ok());
        let [yes, no] = ["yes", "no"].map(|value| Parameter::with_value("header", value));
        notes.extend(match self.header {
            Header::Short => Some(
                "The header is one cell short, so the first cell of each row is its name.".into(),
            ),
            _ if is_header_stated => None,
            Header::Absent => {
                let line = table.line_number(0).to_string();
                Some(message!(
                    "The table has no header, and its rows start on line {line}; {} changes that.",
                    yes
                ))
            }
            Header::Full => has_numeric_names().then(|| {
                message!("The numbers in the first row are column names; {} changes that.", no)
            }),
        });
        notes
    }
}
