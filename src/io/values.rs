//! Converts the numbers of an array, a table or a text to symbols, exactly or by binning.

use super::array::{find_array_range, read_array};
use super::binning::Binning;
use super::columns::read_numeric_columns;
use super::matrix::{TextMatrix, detect_columns};
use super::numbers::{self, find_range, quantise_numbers};
use crate::data::{Array, InputFormat, Interval, Reading, Sequence, Table};
use crate::error::Result;

/// The numbers of an input.
pub enum Values<'a> {
    Array(&'a Array),
    /// The columns of a table at these indices.
    Columns(&'a Table, &'a [usize]),
    /// The text of a delimited list.
    List(&'a [u8]),
    Matrix(&'a TextMatrix),
}

impl Values<'_> {
    /// Reads the values in `format`, which is integers or numbers. Also returns the bins, if
    /// `reading` asks for any.
    pub fn read(
        &self,
        reading: &Reading,
        format: InputFormat,
    ) -> Result<(Sequence, Option<Binning>)> {
        if let Some(bin_count) = reading.quantiles {
            let values = self.quantise(reading, format)?;
            let (binning, indices) = Binning::from_quantiles(&values, bin_count)?;
            return Ok((indices, Some(binning)));
        }
        let Some(bin_count) = reading.bins else {
            return Ok((self.quantise(reading, format)?, None));
        };
        // If a value is invalid, `quantise` reports it with its position.
        let range = reading.range.or_else(|| self.find_range(format).ok().flatten());
        let indices = self.quantise(&Reading { range, ..reading.clone() }, format)?;
        Ok((indices, range.map(|range| Binning::from_range(range, bin_count))))
    }

    fn find_range(&self, format: InputFormat) -> Result<Option<Interval>> {
        match *self {
            Self::Array(array) => find_array_range(array),
            Self::Columns(table, columns) => find_range(|sink| {
                columns.iter().try_for_each(|&column| {
                    if let Some(array) = table.array(column) {
                        let mut bounds = find_array_range(array)?.into_iter();
                        return bounds.try_for_each(|range| sink(range.low).and(sink(range.high)));
                    }
                    let parse = table.build_number_parser(column)?;
                    (0..table.row_count())
                        .try_for_each(|row| parse(row)?.map_or(Ok(()), &mut *sink))
                })
            }),
            Self::List(bytes) => numbers::find_list_range(format, bytes),
            Self::Matrix(matrix) => find_range(|sink| matrix.for_each_number(sink)),
        }
    }

    fn quantise(&self, reading: &Reading, format: InputFormat) -> Result<Sequence> {
        match *self {
            Self::Array(array) => read_array(reading, format, array, &|index, error| {
                error.with_context(format!("index {index}"))
            }),
            Self::Columns(table, columns) => read_numeric_columns(reading, format, table, columns),
            Self::List(bytes) => {
                let sequence = numbers::read_list(reading, format, bytes)?;
                match detect_columns(bytes, sequence.len()) {
                    Some(shape) => sequence.with_shape(shape),
                    None => Ok(sequence),
                }
            }
            Self::Matrix(matrix) => {
                quantise_numbers(reading, format, |sink| matrix.for_each_number(sink))?
                    .with_shape(matrix.shape.clone())
            }
        }
    }
}
