//! Columns of numbers, with decimal points or decimal commas.

use super::Table;
use super::quantity::{Unit, parse_number, parse_quantity, parse_with_mark};
use crate::data::text::{make_line_error, quote_text};
use crate::data::{Array, Decimal};
use crate::error::{Error, Result};

impl Table {
    fn enumerate_cells(&self, column: usize) -> impl Iterator<Item = (usize, &str)> {
        self.columns[column].cells().iter().enumerate().filter_map(|(row, cell)| Some((row, cell?)))
    }

    /// Returns the decimal mark of the first cell in `column` that parses with exactly one of the
    /// two marks. Floats have a point.
    fn find_unambiguous_mark(&self, column: usize) -> Option<u8> {
        if let Some(array) = self.array(column) {
            return array.element_type().is_float().then_some(b'.');
        }
        self.enumerate_cells(column).filter(|(_, cell)| cell.contains(['.', ','])).find_map(
            |(_, cell)| match (parse_with_mark(cell, b'.'), parse_with_mark(cell, b',')) {
                (Some(_), None) => Some(b'.'),
                (None, Some(_)) => Some(b','),
                _ => None,
            },
        )
    }

    /// Returns the first unambiguous decimal mark in any column.
    pub(super) fn find_table_mark(&self) -> Option<u8> {
        let find_mark =
            || (0..self.names.len()).find_map(|column| self.find_unambiguous_mark(column));
        self.parent_mark.or_else(|| *self.decimal_mark.0.get_or_init(find_mark))
    }

    /// Returns the decimal mark that applies to questions on `column`, if the table shows one.
    pub(super) fn find_known_mark(&self, column: usize) -> Option<u8> {
        let has_mark = || {
            self.array(column).is_none()
                && self
                    .enumerate_cells(column)
                    .take(1000)
                    .any(|(_, cell)| cell.contains(['.', ',']))
        };
        match self.inherited_marks.get(column) {
            Some(&mark) => mark,
            None if has_mark() => self.detect_decimal_mark(column).ok(),
            None => self.find_table_mark(),
        }
    }

    /// Resolves ambiguous numbers, such as 1,234, as the columns of `training` with the same names do.
    pub(crate) fn inherit_decimal_marks(self, training: &Self) -> Self {
        let find_mark =
            |name: &String| training.find_known_mark(training.find_named_column(name).ok()?);
        Self { inherited_marks: self.names.iter().map(find_mark).collect(), ..self }
    }

    /// Returns the unit of the first number in `column` that is not a bare 0.
    pub(crate) fn detect_unit(&self, column: usize) -> Unit {
        if self.array(column).is_some() {
            return Unit::Plain;
        }
        let mut quantities =
            self.enumerate_cells(column).map_while(|(_, cell)| parse_quantity(cell));
        quantities
            .find(|&quantity| quantity != (0.into(), Unit::Plain))
            .map_or(Unit::Plain, |quantity| quantity.1)
    }

    /// Detects the decimal mark of `column`. Cells such as 1,234 are ambiguous, so the other cells
    /// and columns must determine it.
    fn detect_decimal_mark(&self, column: usize) -> Result<u8> {
        let inherited_mark = self.inherited_marks.get(column).copied().flatten();
        if let Some(decimal_mark) = self.find_unambiguous_mark(column).or(inherited_mark) {
            return Ok(decimal_mark);
        }
        let is_ambiguous = |(_, cell): &(usize, &str)| {
            cell.contains(['.', ',']) && parse_with_mark(cell, b'.') != parse_with_mark(cell, b',')
        };
        let Some((row, cell)) = self.enumerate_cells(column).find(is_ambiguous) else {
            return Ok(b'.');
        };
        let table_mark = || self.find_table_mark();
        let has_integers = || self.enumerate_cells(column).any(|(_, cell)| !cell.contains('.'));
        match (cell.contains(','), self.separator) {
            (false, b',') => Ok(b'.'),
            (false, separator) if separator != b';' && table_mark().is_none() => Ok(b'.'),
            (false, _) if table_mark() == Some(b'.') && !has_integers() => Ok(b'.'),
            (true, b',') if table_mark() == Some(b'.') => Ok(b'.'),
            (true, _) if table_mark() == Some(b',') => Ok(b','),
            (true, b';') if table_mark().is_none() => Ok(b','),
            _ => Err(self.make_cell_error(
                row,
                column,
                format!(
                    "{} may have a decimal mark or a thousands separator; \
                 write numbers with a decimal point and no other mark",
                    quote_text(cell)
                ),
            )),
        }
    }

    /// Fails if the last row is labelled as a total and equals the sum of some column.
    pub(crate) fn reject_total_row(&self) -> Result<()> {
        let (Some(last_row), columns) = (self.row_count().checked_sub(1), 0..self.names.len())
        else {
            return Ok(());
        };
        let is_label = |cell: &str| {
            let label = cell.trim_end_matches(':').to_lowercase();
            ["total", "totals", "grand total", "sum"].contains(&&*label)
        };
        let is_sum = |column| {
            let numbers = self.parse_numbers(column).unwrap_or_default();
            let [above @ .., Some(total)] = &numbers[..] else { return false };
            let sum: f64 = above.iter().flatten().map(|number| number.to_f64()).sum();
            (sum - total.to_f64()).abs() < 1e-3 * sum.abs()
        };
        let has_total_label = columns.clone().any(|column| {
            self.array(column).is_none() && self.cell(last_row, column).is_some_and(is_label)
        });
        if has_total_label && columns.into_iter().any(is_sum) {
            return Err(make_line_error(
                self.line_number(last_row),
                "the row is a total of those above; remove it",
            ));
        }
        Ok(())
    }

    /// Returns whether every non-missing cell of `column` has numeric syntax. NaN and infinity
    /// count, although [`parse_numbers`](Self::parse_numbers) rejects them.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.numeric_array(column).is_some()
            || self
                .enumerate_cells(column)
                .all(|(_, cell)| parse_number(cell).is_some() || cell.parse::<f64>().is_ok())
    }

    /// Like [`parse_numbers`](Self::parse_numbers), but rounds each to the nearest `f64`.
    pub fn parse_floats(&self, column: usize) -> Result<Vec<Option<f64>>> {
        let parse_row = self.build_cell_parser(column)?;
        let array = self.numeric_array(column);
        let parse_float = |row| match array.map(|array| array.element(row).to_f64()) {
            // The addition turns −0.0 into 0.0, as parsing does.
            Some(float) if float.is_finite() => Ok(Some(float + 0.0)),
            _ => Ok(parse_row(row)?.map(Decimal::to_f64)),
        };
        let floats = (0..self.row_count()).map(parse_float).collect::<Result<Vec<_>>>()?;
        match floats.iter().position(|float| float.is_some_and(f64::is_infinite)) {
            Some(row) => {
                Err(self.make_cell_error(row, column, "the number exceeds 1e308; rescale it"))
            }
            None => Ok(floats),
        }
    }

    /// Parses the exact number in each row of `column`. A non-numeric cell is an error.
    pub fn parse_numbers(&self, column: usize) -> Result<Vec<Option<Decimal>>> {
        (0..self.row_count()).map(self.build_cell_parser(column)?).collect()
    }

    /// Returns a function from a row to its exact number in `column`. A boolean is 0 or 1.
    pub(crate) fn build_number_parser(
        &self,
        column: usize,
    ) -> Result<impl Fn(usize) -> Result<Option<Decimal>>> {
        self.build_parser(column, self.array(column))
    }

    /// Like [`build_number_parser`](Self::build_number_parser), but a boolean is not a number.
    fn build_cell_parser(
        &self,
        column: usize,
    ) -> Result<impl Fn(usize) -> Result<Option<Decimal>>> {
        self.build_parser(column, self.numeric_array(column))
    }

    /// Returns a function from a row to its number in `array`, or else in the text of `column`.
    fn build_parser(
        &self,
        column: usize,
        array: Option<&Array>,
    ) -> Result<impl Fn(usize) -> Result<Option<Decimal>>> {
        const ADVICE: &str = "; correct it";
        let decimal_mark = if array.is_some() { b'.' } else { self.detect_decimal_mark(column)? };
        let column_unit = self.detect_unit(column);
        // Spreadsheets omit a currency symbol in some cells.
        let is_money = |unit| matches!(unit, Unit::Plain | Unit::Currency(_));
        let parse_cell = move |cell| {
            let problem = match parse_with_mark(cell, decimal_mark) {
                Some((number, unit)) if unit == column_unit => return Ok(number),
                Some((number, Unit::Plain)) if number == 0.into() || is_money(column_unit) => {
                    return Ok(number);
                }
                Some((number, Unit::Currency(_))) if column_unit == Unit::Plain => {
                    return Ok(number);
                }
                Some(_) => "unit",
                None if parse_number(cell).is_some() => "decimal mark",
                None => return Err(Decimal::make_parse_error(cell, ADVICE)),
            };
            Err(Error::invalid(format!(
                "{} has another {problem} than the rest{ADVICE}",
                quote_text(cell)
            )))
        };
        Ok(move |row| {
            let number = match array.map(|array| array.element(row)) {
                Some(element) => (!element.is_nan()).then(|| element.to_decimal(ADVICE)),
                None => self.cell(row, column).map(parse_cell),
            };
            number.transpose().map_err(|error| self.locate_error(row, column, error))
        })
    }
}
