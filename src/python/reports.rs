//! A request's reports, which are rendered on demand.

use std::ops::Range;

use pyo3::prelude::*;

use super::errors::catch_panic;
use crate::error::{Error, Result};
use crate::report::Report;

/// A list of reports of any one type.
trait ReportList: Send + Sync {
    fn len(&self) -> usize;
    fn format_json(&self, index: usize) -> serde_json::Result<String>;
    fn format_totals(&self) -> serde_json::Result<String>;
    fn format_text(&self, range: Range<usize>) -> String;
    fn render_svg(&self, range: Range<usize>) -> Result<Option<String>>;
}

impl<R: Report> ReportList for Vec<R> {
    fn len(&self) -> usize {
        self.len()
    }

    fn format_json(&self, index: usize) -> serde_json::Result<String> {
        serde_json::to_string(&self[index])
    }

    fn format_totals(&self) -> serde_json::Result<String> {
        serde_json::to_string(&R::compute_totals(self))
    }

    fn format_text(&self, range: Range<usize>) -> String {
        if range.is_empty() { String::new() } else { R::text(&self[range]).trim_end().into() }
    }

    fn render_svg(&self, range: Range<usize>) -> Result<Option<String>> {
        let figure = if range.is_empty() { None } else { R::plot(&self[range]) };
        figure.map(|figure| figure.svg()).transpose()
    }
}

#[pyclass(frozen, module = "kolmos._native")]
pub struct Reports(Box<dyn ReportList>);

impl Reports {
    pub fn new(reports: Vec<impl Report>) -> Self {
        Self(Box::new(reports))
    }
}

#[pymethods]
impl Reports {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn format_json(&self, index: usize) -> Result<String> {
        catch_panic(|| self.0.format_json(index).map_err(Error::internal))
    }

    fn format_totals(&self) -> Result<String> {
        catch_panic(|| self.0.format_totals().map_err(Error::internal))
    }

    fn format_text(&self, py: Python<'_>, start: usize, end: usize) -> Result<String> {
        py.detach(|| catch_panic(|| Ok(self.0.format_text(start..end))))
    }

    fn render_svg(&self, py: Python<'_>, start: usize, end: usize) -> Result<Option<String>> {
        py.detach(|| catch_panic(|| self.0.render_svg(start..end)))
    }
}
