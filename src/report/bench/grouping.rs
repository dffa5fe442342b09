//! Groups benchmark rows by corpus, input and entry, for tables and plots.

use crate::bench::{Row, Total};
use crate::report::format_thousands;

pub fn group_by_corpus(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|a, b| a.corpus == b.corpus)
}

pub fn group_by_input(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|a, b| a.input == b.input)
}

/// Finds the row in `rows` with the same code and effort as `total`.
pub fn find_entry_row<'a>(total: &Total, rows: &'a [Row]) -> Option<&'a Row> {
    rows.iter().find(|row| (&row.code, row.effort) == (&total.code, total.effort))
}

pub fn describe_corpus(total: &Total) -> String {
    let noun = if total.files == 1 { "file" } else { "files" };
    format!(
        "{}: {} {noun}, {} bytes",
        total.corpus,
        total.files,
        format_thousands(total.bytes as u64)
    )
}
