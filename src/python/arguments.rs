//! Conversions from keyword arguments to the types of a request's fields.

use std::ffi::OsString;
use std::fmt::Display;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyRange, PyString};

use crate::api::{Bind, ByteCount, ColumnName};
use crate::code::Effort;
use crate::converge::Kind;
use crate::data::{Decimal, InputFormat, Interval, SampleType, Shape};
use crate::error::{Error, Result};
use crate::hypothesis::Defaults;
use crate::induce::BlankLines;
use crate::measures::Measure;
use crate::message::Parameter;
use crate::randomness::Null;
use crate::select::Criterion;
use crate::select::maxent::Constraint;

/// The keyword arguments of a call, without those that were left at their defaults.
pub type Keywords<'py> = Bound<'py, PyDict>;

/// A type that the value of a keyword argument converts to.
pub trait FromArgument: Sized {
    /// Whether one string may list several values, separated by commas.
    const IS_COMMA_SEPARATED: bool = true;

    fn from_argument(value: &Bound<PyAny>) -> Result<Self>;
}

impl<T: FromArgument> Bind<Keywords<'_>> for T {
    fn bind(&mut self, name: &'static str, keywords: &Keywords) -> Result<()> {
        if let Some(value) = keywords.get_item(name)? {
            *self = T::from_argument(&value)
                .map_err(|error| error.with_context(Parameter::new(name)))?;
        }
        Ok(())
    }
}

/// Returns a `T` with its defaults, overridden by `keywords`.
pub fn bind_keywords<'py, T: Bind<Keywords<'py>> + Default>(keywords: &Keywords<'py>) -> Result<T> {
    let mut parameters = T::default();
    parameters.bind("", keywords).map(|()| parameters)
}

/// Returns the error for a `value` that is not of the `expected` kind.
pub fn make_type_error(value: &Bound<PyAny>, expected: &str) -> Error {
    Error::invalid(format!("expected {expected}, not {value:?}"))
}

impl<T: FromArgument> FromArgument for Option<T> {
    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        T::from_argument(value).map(Some)
    }
}

/// A lone value is a list of one.
impl<T: FromArgument> FromArgument for Vec<T> {
    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        let items = match value.is_instance_of::<PyString>() {
            true if T::IS_COMMA_SEPARATED => value.call_method1("split", (",",))?.try_iter().ok(),
            true => None,
            false => value.try_iter().ok().filter(|_| !value.is_instance_of::<PyBytes>()),
        };
        match items {
            Some(items) => items.map(|item| T::from_argument(&item?)).collect(),
            None => Ok(vec![T::from_argument(value)?]),
        }
    }
}

macro_rules! convert_by_extraction {
    ($($type:ty: $expected:literal,)*) => {$(
        impl FromArgument for $type {
            fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
                value.extract().map_err(|_| make_type_error(value, $expected))
            }
        }
    )*};
}

convert_by_extraction! {
    usize: "an integer from 0",
    u64: "an integer from 0",
    NonZeroUsize: "an integer from 1",
    NonZeroU64: "an integer from 1",
    f64: "a number",
    PathBuf: "a path",
    OsString: "a str",
}

/// Parses `str(value)`, so that a float counts as the decimal that it prints as.
pub fn parse_argument<T: FromStr<Err: Display>>(value: &Bound<PyAny>) -> Result<T> {
    if value.is_instance_of::<PyBytes>() {
        return Err(make_type_error(value, "a str"));
    }
    value.str()?.to_cow()?.parse().map_err(|error: T::Err| Error::invalid(error.to_string()))
}

macro_rules! convert_by_parsing {
    ($($type:ty: $is_comma_separated:literal),*) => {$(
        impl FromArgument for $type {
            const IS_COMMA_SEPARATED: bool = $is_comma_separated;

            fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
                parse_argument(value)
            }
        }
    )*};
}

convert_by_parsing!(String: true, Constraint: false, Null: false, Decimal: true, ByteCount: true, SampleType: true);

impl FromArgument for bool {
    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        match value.extract::<String>().as_deref() {
            Ok("yes") => Ok(true),
            Ok("no") => Ok(false),
            _ => value.extract().map_err(|_| make_type_error(value, "True or False")),
        }
    }
}

impl FromArgument for ColumnName {
    const IS_COMMA_SEPARATED: bool = false;

    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        parse_argument(value).map(Self)
    }
}

/// From `(512, 768)` or `"512x768"`.
impl FromArgument for Shape {
    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        match value.is_instance_of::<PyString>() {
            true => parse_argument(value),
            false => Self::new(Vec::from_argument(value)?, 1),
        }
    }
}

fn parse_choice<T: ValueEnum>(value: &Bound<PyAny>) -> Result<T> {
    T::from_str(&parse_argument::<String>(value)?, true).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names = Vec::from_iter(choices.map(|choice| format!("'{}'", choice.get_name())));
        make_type_error(value, &format!("one of {}", names.join(", ")))
    })
}

macro_rules! convert_by_name {
    ($($type:ty),*) => {$(
        impl FromArgument for $type {
            fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
                parse_choice(value)
            }
        }
    )*};
}

convert_by_name!(BlankLines, Criterion, Defaults, Effort, InputFormat, Kind, Measure);

/// From `(1, 6)`, `"1..6"` or `range(1, 7)`.
impl FromArgument for Interval {
    fn from_argument(value: &Bound<PyAny>) -> Result<Self> {
        if value.is_instance_of::<PyString>() {
            return parse_argument(value);
        }
        let ends = match value.cast::<PyRange>() {
            Ok(range) if range.getattr("step")?.eq(1)? => {
                vec![range.getattr("start")?, range.getattr("stop")?.sub(1)?]
            }
            Ok(_) => Vec::new(),
            Err(_) => value.try_iter().map_or(Ok(Vec::new()), Iterator::collect)?,
        };
        match &ends[..] {
            [low, high] => format!("{low}..{high}").parse(),
            _ => Err(make_type_error(value, "(lowest, highest), or a range with no step")),
        }
    }
}
