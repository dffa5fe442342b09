//! Reads the numeric columns of a table as a sequence with a channel for each.

use super::array::read_array;
use super::numbers::quantise_numbers;
use crate::data::{
    Array, ByteOrder, Element, ElementType, InputFormat, Reading, Sequence, Shape, Table,
};
use crate::error::{Error, Result};

/// Reads `columns` of `table` in `format`, which is integers or numbers. A missing value is an
/// error, unless it is among those that end a single column.
pub fn read_numeric_columns(
    reading: &Reading,
    format: InputFormat,
    table: &Table,
    columns: &[usize],
) -> Result<Sequence> {
    let row_count = match *columns {
        [column] => table.count_sequence_rows(column),
        _ => table.row_count(),
    };
    let shape = Shape::new([row_count], columns.len())?;
    let locate_error = |row, column, error: Error| match reading.column {
        Some(_) => error.with_line(table.line_number(row)),
        None => table.locate_error(row, column, error),
    };
    let parsers = columns.iter().map(|&column| table.build_number_parser(column));
    let parsers = parsers.collect::<Result<Vec<_>>>()?;
    let get_number = |row, channel: usize| {
        parsers[channel](row)?.ok_or_else(|| table.make_missing_error(row, columns[channel]))
    };
    // A single column has the precision of its text, whatever its element type.
    let can_keep_narrow_floats = reading.column.is_none();
    let arrays = columns.iter().map(|&column| table.array(column)).collect::<Option<Vec<_>>>();
    if let Some(array) =
        arrays.and_then(|arrays| interleave(&arrays, &shape, can_keep_narrow_floats))
    {
        return read_array(reading, format, &array?, &|index, error| {
            let (row, channel) = (index / columns.len(), index % columns.len());
            get_number(row, channel)
                .err()
                .unwrap_or_else(|| locate_error(row, columns[channel], error))
        });
    }
    let sequence = quantise_numbers(reading, format, |sink| {
        for row in 0..row_count {
            for (channel, &column) in columns.iter().enumerate() {
                sink(get_number(row, channel)?)
                    .map_err(|error| locate_error(row, column, error))?;
            }
        }
        Ok(())
    });
    sequence?.with_shape(shape)
}

/// Interleaves `arrays` as the channels of `shape`. They keep a common element type, or else become
/// `f64`. Returns `None` if that would round an integer.
fn interleave(
    arrays: &[&Array],
    shape: &Shape,
    can_keep_narrow_floats: bool,
) -> Option<Result<Array>> {
    let first_type = arrays[0].element_type();
    let keeps_type = arrays.iter().all(|array| array.element_type() == first_type)
        && (can_keep_narrow_floats || !matches!(first_type, ElementType::F16 | ElementType::F32));
    if keeps_type
        && let [array] = arrays
        && array.shape().element_count() == shape.element_count()
    {
        return Some(Ok((*array).clone()));
    }
    let element_type = if keeps_type { first_type } else { ElementType::F64 };
    let mut bytes = Vec::with_capacity(shape.element_count() * element_type.byte_width());
    for row in 0..shape.dimensions()[0] {
        for array in arrays {
            match array.element(row) {
                _ if keeps_type => bytes.extend_from_slice(array.element_bytes(row)),
                Element::Integer(integer) if integer.abs() > 1 << f64::MANTISSA_DIGITS => {
                    return None;
                }
                element => bytes.extend(element.to_f64().to_le_bytes()),
            }
        }
    }
    Some(Array::new(bytes, element_type, ByteOrder::Little, shape.clone()))
}
