//! `kolmos.Hypothesis` and `kolmos.Compressor` as a model and a codec.

use std::sync::Arc;

use pyo3::buffer::PyBuffer;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyByteArray, PyBytes, PyList, PyString};

use super::arguments::{FromArgument, make_type_error};
use crate::api::{CodeChoice, HypothesisChoice};
use crate::code::{Codec, Entry};
use crate::data::Symbol;
use crate::error::{Error, Result};
use crate::hypothesis::UserModel;
use crate::model::{DistributionModel, DistributionPredictor};

impl FromArgument for CodeChoice {
    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        if value.is_instance_of::<PyString>() {
            String::from_argument(value).map(Self::Named)
        } else if is_instance(value, "Hypothesis")? {
            Self::from_model(convert_hypothesis(value)?)
        } else if is_instance(value, "Compressor")? {
            let codec = PythonCodec {
                compress: value.getattr("compress")?.unbind(),
                decompress: value.getattr("decompress")?.unbind(),
            };
            Entry::from_codec(&get_attribute::<String>(value, "name")?, codec).map(Self::Custom)
        } else {
            Err(make_type_error(value, "a name, a kolmos.Hypothesis or a kolmos.Compressor"))
        }
    }
}

impl FromArgument for HypothesisChoice {
    const IS_COMMA_SEPARATED: bool = false;

    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        if value.is_instance_of::<PyString>() {
            String::from_argument(value).map(Self::Spec)
        } else if is_instance(value, "Hypothesis")? {
            convert_hypothesis(value).map(Self::Custom)
        } else {
            Err(make_type_error(value, "a SPEC or a kolmos.Hypothesis"))
        }
    }
}

fn is_instance(value: &Bound<PyAny>, class_name: &str) -> PyResult<bool> {
    value.is_instance(&value.py().import("kolmos")?.getattr(class_name)?)
}

fn get_attribute<T: FromArgument>(value: &Bound<PyAny>, name: &str) -> Result<T> {
    T::from_argument(&value.getattr(name)?).map_err(|error| error.with_context(name))
}

fn convert_hypothesis(value: &Bound<PyAny>) -> Result<UserModel> {
    Ok(UserModel {
        name: get_attribute(value, "name")?,
        model: Arc::new(PythonModel(value.getattr("create_predictor")?.unbind())),
        prior_bits: get_attribute(value, "prior_bits")?,
    })
}

struct PythonCodec {
    compress: Py<PyAny>,
    decompress: Py<PyAny>,
}

impl Codec for PythonCodec {
    fn compress(&self, data: &[u8]) -> Result<Vec<u8>> {
        transform_bytes(&self.compress, data)
    }

    fn decompress(&self, compressed: &[u8]) -> Result<Vec<u8>> {
        transform_bytes(&self.decompress, compressed)
    }
}

fn transform_bytes(function: &Py<PyAny>, input: &[u8]) -> Result<Vec<u8>> {
    Python::attach(|py| {
        let output = function.bind(py).call1((PyBytes::new(py, input),))?;
        let bytes = output.extract::<PyBackedBytes>();
        Ok(bytes.map_err(|_| make_return_error(&output, "bytes"))?.to_vec())
    })
}

fn make_return_error(value: &Bound<PyAny>, expected: &str) -> Error {
    Error::invalid(format!("expected {expected}, but the function returned a {}", value.get_type()))
}

/// The function that creates a predictor.
struct PythonModel(Py<PyAny>);

impl DistributionModel for PythonModel {
    fn create_predictor(&self, alphabet_size: usize) -> Result<Box<dyn DistributionPredictor>> {
        Python::attach(|py| {
            let predictor = self.0.bind(py).call1((alphabet_size,))?;
            Ok(Box::new(PythonPredictor {
                predict: predictor.getattr("predict")?.unbind(),
                update: predictor.getattr("update")?.unbind(),
                predict_all: predictor.getattr_opt("predict_all")?.map(Bound::unbind),
            }) as _)
        })
    }
}

/// The bound methods of a predictor.
struct PythonPredictor {
    predict: Py<PyAny>,
    update: Py<PyAny>,
    predict_all: Option<Py<PyAny>>,
}

impl DistributionPredictor for PythonPredictor {
    fn predict(&mut self, probabilities: &mut Vec<f64>) -> Result<()> {
        Python::attach(|py| {
            let row = self.predict.bind(py).call0()?;
            let make_error = |_| make_return_error(&row, "a sequence of numbers");
            if let Ok(list) = row.cast::<PyList>() {
                for value in list {
                    probabilities.push(value.extract().map_err(make_error)?);
                }
            } else {
                let list = row.getattr_opt(intern!(py, "tolist"))?.map(|tolist| tolist.call0());
                *probabilities =
                    list.transpose()?.as_ref().unwrap_or(&row).extract().map_err(make_error)?;
            }
            Ok(())
        })
    }

    fn update(&mut self, symbol: Symbol) -> Result<()> {
        Python::attach(|py| Ok(self.update.bind(py).call1((symbol,)).map(drop)?))
    }

    fn predict_all(&mut self, symbols: &[Symbol]) -> Result<Option<(Vec<f64>, [usize; 2])>> {
        let Some(predict_all) = &self.predict_all else { return Ok(None) };
        Python::attach(|py| {
            let (numpy, bytes) = (py.import("numpy")?, bytemuck::cast_slice(symbols));
            let symbols = numpy.call_method1("frombuffer", (PyByteArray::new(py, bytes), "i8"))?;
            let rows = predict_all.bind(py).call1((symbols,))?;
            let make_error = || make_return_error(&rows, "an array with a row for each symbol");
            let array = numpy.call_method1("asarray", (&rows, "f8")).map_err(|_| make_error())?;
            let buffer = PyBuffer::<f64>::get(&array).map_err(|_| make_error())?;
            let shape = *buffer.shape().as_array().ok_or_else(make_error)?;
            Ok(Some((buffer.to_vec(py)?, shape)))
        })
    }
}
