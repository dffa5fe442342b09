//! Decides whether the first row of a table names its columns.

use std::collections::{HashMap, HashSet};

use super::sample::{Row, Sample};
use crate::data::text::{make_line_error, quote_text};
use crate::data::{is_missing, parse_number, parse_quantity};
use crate::error::Result;
use crate::message::{Parameter, message};

/// The number of rows from which a word that does not recur in a column of categories is suspect.
const MIN_CATEGORY_ROWS: usize = 20;

/// The type of a cell's value.
#[derive(Clone, Copy, PartialEq)]
enum CellType {
    Text,
    Number,
    Time,
}

/// Returns the type of `cell`, unless it is missing.
fn detect_type(cell: &str) -> Option<CellType> {
    match parse_quantity(cell) {
        Some((_, unit)) if unit.is_temporal() => Some(CellType::Time),
        Some(_) => Some(CellType::Number),
        // NaN, infinity and spreadsheet errors such as #DIV/0! replace values of any type.
        None if is_missing(cell)
            || cell.parse::<f64>().is_ok()
            || cell.strip_circumfix('#', '!').is_some() =>
        {
            None
        }
        None => Some(CellType::Text),
    }
}

/// A cell of the first row, with the cells below it.
struct SampleColumn<'a> {
    first: &'a str,
    first_type: CellType,
    below: Vec<&'a str>,
    /// Whether `first` occurs below.
    recurs: bool,
}

impl SampleColumn<'_> {
    /// Returns whether the cells below are all numbers or all times, and the first is not.
    fn has_other_type(&self) -> bool {
        let mut types = self.below.iter().filter_map(|cell| detect_type(cell));
        types.next().is_some_and(|below_type| {
            ![CellType::Text, self.first_type].contains(&below_type)
                && types.all(|other| other == below_type)
        })
    }

    /// Returns whether the first cell is a word that is none of the categories below, which each
    /// occur at least `min_count` times.
    fn is_new_category(&self, min_count: usize) -> bool {
        let mut counts = HashMap::<_, usize>::new();
        self.below.iter().for_each(|cell| *counts.entry(cell).or_default() += 1);
        self.first_type == CellType::Text
            && !self.recurs
            && 2 * counts.len() <= self.below.len()
            && counts.values().all(|&count| count >= min_count)
    }
}

/// Returns whether `numbers` are a progression that labels columns, such as years or pandas' 0, 1,
/// 2, …, and not values like those below.
fn are_column_numbers(numbers: &[&SampleColumn], has_name: bool) -> bool {
    let values = numbers.iter().map(|column| column.first.parse::<u32>().map(i64::from));
    let Ok(values) = values.collect::<Result<Vec<_>, _>>() else { return false };
    let is_index = values.iter().copied().eq(0..values.len() as i64);
    let is_progression = matches!(values[..], [first, second, ..]
        if first < second && values.windows(2).all(|pair| pair[1] - pair[0] == second - first));
    let is_unlike_below = |column: &&SampleColumn| {
        !column
            .below
            .iter()
            .any(|cell| cell.len() == column.first.len() && cell.parse::<u32>().is_ok())
    };
    let is_above_text =
        |column: &&SampleColumn| column.below.iter().all(|cell| parse_number(cell).is_none());
    (is_index || has_name && is_progression)
        && !numbers.iter().all(|column| column.recurs)
        && (values.len() > 2
            || numbers.iter().all(is_unlike_below)
            || numbers.iter().any(is_above_text))
}

impl Sample {
    /// Returns whether the row at `index` is a header. Fails if the evidence conflicts.
    pub fn detect_header(&self, index: usize) -> Result<bool> {
        let [first_row, rows @ ..] = &self.rows[index..] else { return Ok(true) };
        // Concatenated files repeat their header.
        let other_rows = Vec::from_iter(rows.iter().filter(|row| row.cells != first_row.cells));
        let columns = first_row.cells.iter().enumerate().filter_map(|(column, first)| {
            Some(SampleColumn {
                first,
                first_type: detect_type(first)?,
                below: other_rows.iter().map(|row| row.cell(column)).collect(),
                recurs: other_rows.len() < rows.len()
                    || rows.iter().any(|row| row.cell(column) == first),
            })
        });
        let columns = Vec::from_iter(columns);
        let has_row_index = first_row.cell(0).is_empty()
            && (0..).zip(rows).all(|(position, row)| row.cell(0).parse() == Ok(position));
        if columns.is_empty()
            || has_row_index && !rows.is_empty()
            || columns.iter().any(SampleColumn::has_other_type)
        {
            return Ok(true);
        }
        let (words, numbers): (Vec<_>, Vec<_>) =
            columns.iter().partition(|column| column.first_type == CellType::Text);
        let recurring_count = words.iter().filter(|column| column.recurs).count();
        if numbers.is_empty() {
            return Ok(recurring_count == 0
                || 2 * recurring_count <= words.len()
                    && (rows.len() < 4 || words.iter().any(|column| column.is_new_category(1))));
        }
        if recurring_count > 0 {
            return Ok(false);
        }
        if !rows.is_empty() && are_column_numbers(&numbers, !words.is_empty()) {
            return Ok(true);
        }
        let name = words.iter().find(|column| {
            rows.len() >= MIN_CATEGORY_ROWS && column.is_new_category(MIN_CATEGORY_ROWS / 4)
        });
        let Some(name) = name else { return Ok(false) };
        let (name, number) = (quote_text(name.first), quote_text(numbers[0].first));
        let [yes, no] = ["yes", "no"].map(|value| Parameter::with_value("header", value));
        let message =
            message!("{name} may name a column, but {number} may be data; give {} or {}", yes, no);
        Err(make_line_error(first_row.line, message))
    }

    /// Returns whether the row at `index` is a header without a cell for the row names below it, as
    /// R's `write.table` writes.
    pub fn is_short_header(&self, index: usize) -> bool {
        let [header, rows @ ..] = &self.rows[index..] else { return false };
        let mut names = HashSet::new();
        let is_named = |(position, row): (u64, &Row)| {
            let name = row.cell(0);
            row.width == header.width + 1
                && names.insert(name.to_owned())
                && (row.is_quoted || name.parse() == Ok(position) || parse_number(name).is_none())
        };
        // Without quotes, one cell is a title, and an extra comma may belong to a value.
        let is_plausible = header.is_quoted || header.width > 1 && !b",;".contains(&self.separator);
        is_plausible
            && !header.is_comment()
            && header.cells.len() == header.width
            && rows.first().is_some_and(|row| row.line == header.line + 1)
            && header.cells.iter().all(|cell| header.is_quoted || parse_number(cell).is_none())
            && (1..).zip(rows).all(is_named)
            && !self.is_numeric_header(index + 1)
    }

    /// Fails if a second header row follows the header at `index`.
    pub fn reject_second_header(&self, index: usize) -> Result<()> {
        let [header, below @ ..] = &self.rows[index..] else { return Ok(()) };
        let Some(column) = self.find_numeric_column_header(index + 1).filter(|_| below.len() > 2)
        else {
            return Ok(());
        };
        let message = format!(
            "in column {}, {} is not a number, as the cells below are; correct it, or remove the \
             row if it is units or a second header",
            quote_text(header.cell(column)),
            quote_text(below[0].cell(column))
        );
        Err(make_line_error(below[0].line, message))
    }
}
