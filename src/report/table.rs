//! Tables for terminals, CSV and Markdown, with escaping of user-supplied text.

use std::{fmt, io};

use unicode_width::UnicodeWidthStr;

use crate::bits::Bits;

/// One value of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Text, which may be user-supplied.
    Text(String),
    /// An unsigned integer.
    Integer(u64),
    /// A floating-point number and its decimal places in text output. CSV has full precision.
    Real(f64, usize),
    /// No value.
    Empty,
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<bool> for Cell {
    fn from(value: bool) -> Self {
        Self::Text(value.to_string())
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Integer(count as u64)
    }
}

impl From<Bits> for Cell {
    fn from(length: Bits) -> Self {
        Self::Integer(length.0)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell {
    fn to_display_string(&self) -> String {
        match self {
            Self::Text(text) => escape_unprintable(text),
            Self::Integer(number) => format_thousands(*number),
            Self::Real(number, decimals) => format!("{number:.decimals$}"),
            Self::Empty => String::new(),
        }
    }

    /// Returns the CSV field. Text that a spreadsheet would evaluate as a formula is prefixed with
    /// an apostrophe.
    fn to_csv_field(&self) -> String {
        match self {
            Self::Text(text) if is_formula(text) => format!("'{}", escape_unprintable(text)),
            Self::Text(text) => escape_unprintable(text),
            Self::Integer(number) => number.to_string(),
            Self::Real(number, _) => format!("{number:?}"),
            Self::Empty => String::new(),
        }
    }
}

/// Returns whether a spreadsheet would evaluate `text` as a formula. A signed number, such as the
/// label -1, is not a formula.
fn is_formula(text: &str) -> bool {
    let is_number = text.parse().is_ok_and(f64::is_finite);
    text.len() > 1 && text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number
}

/// Escapes the control characters, line separators, bidirectional controls and the noncharacters
/// U+FFFE and U+FFFF in `text`.
pub fn escape_unprintable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
        {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// The maximum length of a name in a text table, in characters. Longer names, such as input lines,
/// are truncated in the middle.
pub(super) const MAX_NAME_WIDTH: usize = 60;

/// Truncates `text` to at most `width` characters by replacing its middle with an ellipsis.
pub(super) fn truncate_middle(text: &str, width: usize) -> String {
    let length = text.chars().count();
    if length <= width {
        return text.into();
    }
    let (head, tail) = (text.chars().take(width / 2), text.chars().skip(length - (width - 1) / 2));
    head.chain(['…']).chain(tail).collect()
}

/// Escapes the unprintable characters and Markdown metacharacters in `text`.
pub(super) fn escape_markdown(text: &str) -> String {
    let escape_prefix = |character| r"\`*_[]<>|&~$#".contains(character).then_some('\\');
    escape_unprintable(text)
        .chars()
        .flat_map(|character| escape_prefix(character).into_iter().chain([character]))
        .collect()
}

/// Formats `number` with commas as thousands separators.
pub fn format_thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", format_thousands(number / 1000), number % 1000)
    }
}

/// A table with named columns. `Display` aligns them for a terminal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The columns' names.
    pub header: Vec<String>,
    /// The rows, each as long as the header.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// Builds a table from records of (column name, cell) pairs. The first record's names become
    /// the header.
    pub fn from_records<'a>(records: impl IntoIterator<Item = Vec<(&'a str, Cell)>>) -> Self {
        let mut table = Self::default();
        for record in records {
            if table.rows.is_empty() {
                table.header = record.iter().map(|(name, _)| name.to_string()).collect();
            }
            table.rows.push(record.into_iter().map(|(_, cell)| cell).collect());
        }
        table
    }

    /// Serialises the rows as CSV, preceded by the header if `with_header` is true.
    pub fn to_csv(&self, with_header: bool) -> io::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        if with_header {
            writer.write_record(self.header.iter().map(|name| Cell::from(name).to_csv_field()))?;
        }
        self.rows
            .iter()
            .try_for_each(|row| writer.write_record(row.iter().map(Cell::to_csv_field)))?;
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    /// Formats the table as Markdown.
    pub fn to_markdown(&self) -> String {
        let format_line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let format_alignment =
            |column| if self.is_numeric(column) { "--:" } else { "---" }.to_owned();
        let format_cells = |row: &Vec<Cell>| {
            row.iter().map(|cell| escape_markdown(&cell.to_display_string())).collect()
        };
        let header = self.header.iter().map(|name| escape_markdown(name)).collect();
        [header, (0..self.header.len()).map(format_alignment).collect()]
            .into_iter()
            .chain(self.rows.iter().map(format_cells))
            .map(format_line)
            .collect()
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Cell::Integer(_) | Cell::Real(..)))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let iter_lines = || {
            let format_cells = |row: &Vec<Cell>| row.iter().map(Cell::to_display_string).collect();
            let header: Vec<_> = self.header.iter().map(|name| escape_unprintable(name)).collect();
            [header].into_iter().chain(self.rows.iter().map(format_cells))
        };
        let mut columns =
            Vec::from_iter((0..self.header.len()).map(|column| (1, self.is_numeric(column))));
        for cells in iter_lines() {
            for ((width, _), cell) in columns.iter_mut().zip(cells) {
                *width = cell.width().max(*width);
            }
        }
        for (line_index, cells) in iter_lines().enumerate() {
            let mut line = String::from(if line_index == 0 {
                ""
            } else {
                "
"
            });
            for (&(width, is_numeric), cell) in columns.iter().zip(cells) {
                let padding = " ".repeat(width - cell.width());
                line.extend(if is_numeric {
                    [&padding, &cell, "  "]
                } else {
                    [&cell, &padding, "  "]
                });
            }
            f.write_str(line.trim_end_matches(' '))?;
        }
        Ok(())
    }
}
