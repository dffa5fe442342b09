//! Collects parsed rows into the columns of a table.

use std::collections::HashSet;

use crate::data::{Cells, Table};

pub struct Rows {
    columns: Vec<(String, Cells)>,
    line_numbers: Vec<u64>,
}

impl Rows {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let columns = names.into_iter().map(|name| (name.into(), Cells::default())).collect();
        Self { columns, line_numbers: Vec::new() }
    }

    /// Reserves space for the rows of `text`, in which each cell takes at least one byte.
    pub fn reserve_for(&mut self, text: &str) {
        let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let row_count = line_count.min(text.len() / self.columns.len().max(1));
        self.columns.iter_mut().for_each(|(_, cells)| cells.reserve(row_count));
    }

    /// Appends the row that starts on `line`. It must have a cell for each column; any further
    /// cells are ignored.
    pub fn push<'a>(&mut self, line: u64, cells: impl IntoIterator<Item = &'a str>) {
        self.columns.iter_mut().zip(cells).for_each(|((_, column), cell)| column.push(cell));
        self.line_numbers.push(line);
    }

    /// Returns the table, with its columns named by position and without trailing empty ones.
    pub fn into_headerless_table(mut self, separator: u8) -> Table {
        while self.columns.len() > 1
            && self.columns.pop_if(|(_, cells)| cells.iter().all(|cell| cell.is_none())).is_some()
        {
        }
        self.columns
            .iter_mut()
            .zip(1..)
            .for_each(|((name, _), position)| *name = format!("column {position}"));
        self.into_table(separator).into_headerless()
    }

    /// Returns the table, without each unnamed column that is empty or a leading row index. The
    /// other unnamed columns are named by position.
    pub fn into_table(self, separator: u8) -> Table {
        let has_several_columns = self.columns.len() > 1;
        let is_kept = |(index, (name, cells)): &(usize, (String, Cells))| {
            let is_index = || *index == 0 && has_several_columns && is_row_index(cells);
            !name.is_empty() || cells.iter().any(|cell| cell.is_some()) && !is_index()
        };
        let kept_columns = self.columns.into_iter().enumerate().filter(is_kept);
        let columns = kept_columns.zip(1..).map(|((_, (name, cells)), position)| {
            (if name.is_empty() { format!("column {position}") } else { name }, cells)
        });
        Table::from_cells(columns.collect(), self.line_numbers, separator)
    }
}

/// Returns whether `cells` are distinct row numbers, as pandas and R write them.
fn is_row_index(cells: &Cells) -> bool {
    let mut seen = HashSet::new();
    let mut indices = cells.iter().map(|cell| cell?.parse::<u64>().ok());
    indices.all(|index| index.is_some_and(|index| seen.insert(index)))
}
