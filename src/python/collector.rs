//! The front end that keeps a request's output for the Python caller.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

use super::errors::format_keyword;
use super::reports::Reports;
use crate::api::{Emit, Executor, Frontend};
use crate::error::{Error, Result};
use crate::message::{Message, Syntax};
use crate::progress::Progress;
use crate::report::Report;

/// The reports, warnings and remarks of a request.
#[derive(Default, IntoPyObject)]
pub struct Output(Option<Reports>, Vec<String>, Vec<String>);

/// Collects the output of a request. The first bad input ends the work.
pub struct Collector {
    progress: Progress,
    executor: Option<Arc<dyn Executor>>,
    output: Mutex<Output>,
}

impl Collector {
    pub fn new(progress: Progress, executor: Option<Arc<dyn Executor>>) -> Self {
        Self { progress, executor, output: Mutex::default() }
    }

    pub fn into_output(self) -> Output {
        std::mem::take(&mut self.lock_output())
    }

    fn lock_output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Frontend for Collector {
    const SYNTAX: Syntax = format_keyword;

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn report_each<R: Report>(&self, work: impl FnOnce(Emit<R>) -> Result<()>) -> Result<()> {
        let mut reports = Vec::new();
        work(&mut |result| {
            let mut report: R = result?;
            report.apply_syntax(Self::SYNTAX);
            reports.push(report);
            self.progress.check_interrupted()
        })?;
        self.lock_output().0 = Some(Reports::new(reports));
        Ok(())
    }

    fn skip_input(&self, error: Error) -> Result<()> {
        Err(error)
    }

    fn warn(&self, error: &Error) {
        self.lock_output().1.push(error.render(Self::SYNTAX));
    }

    fn add_remark(&self, remark: impl Into<Message>) {
        self.lock_output().2.push(Self::render_remark(remark));
    }

    fn executor(&self) -> Option<Arc<dyn Executor>> {
        self.executor.clone()
    }
}
