//! A classifier that stays fitted between calls.

use std::sync::Arc;

use pyo3::prelude::*;

use super::sources::convert_columns;
use super::supervisor::{PoolConfig, supervise};
use crate::data::{Column, Table};
use crate::induce::{Classifier, Fitted};
use crate::progress::Progress;
use crate::select::Roles;

/// An exception stops its progress for good, so it must then be fitted again.
#[pyclass(frozen, module = "kolmos._native")]
pub struct FittedClassifier {
    fitted: Arc<Fitted>,
    progress: Progress,
}

#[pymethods]
impl FittedClassifier {
    /// Learns the last column from the others. With `is_text`, the one other column is free text.
    #[new]
    fn new(
        columns: &Bound<PyAny>,
        is_text: bool,
        categories: Vec<String>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let roles = Roles { categories, ..Roles::default() };
        let classifier = Classifier { roles, ..Classifier::default() };
        let (py, progress) = (columns.py(), classifier.progress.clone());
        let mut columns = convert_columns(columns)?;
        let config = PoolConfig { thread_count: threads, has_callbacks: false };
        let fitted = supervise(py, config, &progress, None, move |_| {
            let table = match &mut columns[..] {
                [(_, Column::Text(texts)), (_, labels)] if is_text => {
                    Table::from_labelled_texts(labels.clone(), std::mem::take(texts))
                }
                _ => Table::from_values(columns),
            };
            classifier.fit(&table?)
        })?;
        Ok(Self { fitted: fitted.into(), progress })
    }

    /// Returns, for each row, the probability of each class, in the order of their names.
    fn predict_probabilities(
        &self,
        columns: &Bound<PyAny>,
        threads: Option<usize>,
    ) -> PyResult<Vec<Vec<f64>>> {
        let (py, fitted, columns) = (columns.py(), self.fitted.clone(), convert_columns(columns)?);
        let config = PoolConfig { thread_count: threads, has_callbacks: false };
        let work = move |_| fitted.probabilities(&Table::from_values(columns)?);
        supervise(py, config, &self.progress, None, work)
    }
}
