//! Errors as Python's exceptions, with parameters in Python's syntax.

use std::io;
use std::panic::{self, AssertUnwindSafe};

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::message::Parameter;

/// Formats `parameter` as a keyword argument: `range=`, `bins=N` or `as_="ints"`.
pub fn format_keyword(parameter: &Parameter) -> String {
    let name = if parameter.name == "as" { "as_" } else { parameter.name };
    match parameter.value.as_deref() {
        None => format!("{name}="),
        Some(number) if number == "N" || number.parse::<f64>().is_ok() => {
            format!("{name}={number}")
        }
        Some(text) => format!("{name}={text:?}"),
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.render(format_keyword);
        match error {
            Error::Io { source, .. } => io::Error::new(source.kind(), message).into(),
            Error::Invalid(_) | Error::Limit(_) => PyValueError::new_err(message),
            Error::Interrupted => PyKeyboardInterrupt::new_err(message),
            Error::Callback(cause) => {
                cause.downcast().map_or_else(|_| PyRuntimeError::new_err(message), |cause| *cause)
            }
            Error::Internal(_) | Error::NotAProgram(_) => PyRuntimeError::new_err(message),
        }
    }
}

impl From<PyErr> for Error {
    fn from(exception: PyErr) -> Self {
        Self::Callback(Box::new(exception))
    }
}

/// Runs `work`, and converts a panic to an error.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown");
        Err(Error::Internal(format!("a bug in kolmos: {message}")))
    })
}
