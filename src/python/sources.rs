//! Sources from the values that `python/kolmos/_inputs.py` prepares.

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString, PyTuple};

use super::arguments::FromArgument;
use crate::data::{Array, Column, ElementType, Shape, Source, Table};
use crate::error::Result;

/// From a path, or from a name with bytes, an array or a list of named columns.
impl FromArgument for Source {
    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        if value.is_instance_of::<PyString>() {
            return Ok(Self::File(value.extract()?));
        }
        let (name, content): (String, Bound<PyAny>) = value.extract()?;
        if let Ok(bytes) = content.cast::<PyBytes>() {
            return Ok(Self::Memory { name, bytes: bytes.as_bytes().to_vec() });
        }
        let source = match content.is_instance_of::<PyList>() {
            true => (convert_columns(&content).and_then(Table::from_values))
                .map(|table| Self::Table { name: name.clone(), table }),
            false => convert_array(&content).map(|array| Self::Array { name: name.clone(), array }),
        };
        source.map_err(|error| error.with_context(name))
    }
}

/// Copies the elements, since Python may change them while the work runs.
fn convert_array(value: &Bound<PyAny>) -> Result<Array> {
    let (dtype, dimensions, buffer): (String, Vec<usize>, PyBuffer<u8>) = value.extract()?;
    let (element_type, byte_order) = ElementType::parse_descriptor(&dtype)?;
    Array::new(buffer.to_vec(value.py())?, element_type, byte_order, Shape::new(dimensions, 1)?)
}

/// From names with an array, a list of text, or the subclass of list that marks categories.
pub fn convert_columns(value: &Bound<PyAny>) -> Result<Vec<(String, Column)>> {
    let convert_column = |(name, cells): (String, Bound<PyAny>)| {
        let column = if cells.is_instance_of::<PyTuple>() {
            Column::Numbers(convert_array(&cells)?)
        } else if cells.is_exact_instance_of::<PyList>() {
            Column::Text(cells.extract()?)
        } else {
            Column::Categories(cells.extract()?)
        };
        Ok((name, column))
    };
    value.extract::<Vec<_>>()?.into_iter().map(convert_column).collect()
}
