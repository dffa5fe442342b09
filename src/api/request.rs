//! The interface between a request and the front end that runs it.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use super::Executor;
use crate::data::Source;
use crate::error::{Error, Result};
use crate::message::{Message, Parameter, Syntax, message};
use crate::progress::Progress;
use crate::report::plot::PlotFile;
use crate::report::{OutputFile, OutputKind, Report, escape_unprintable};

/// The parameters of one command.
pub trait Request: Send + 'static {
    /// Validates the parameters, does the work, and passes the reports to `frontend`.
    fn run(self, frontend: &impl Frontend) -> Result<()>;
}

/// A request whose work can be split into tiles for an [`Executor`].
pub trait DistributedRequest: Request {
    /// Returns the result of a `tile` that [`run`](Request::run) submitted for an equal request.
    fn process_tile<F: Frontend>(self, frontend: &F, tile: &[u8]) -> Result<Vec<u8>>;
}

/// Takes the report of one input, or its error. The work ends if this fails.
pub type Emit<'a, R> = &'a mut (dyn FnMut(Result<R>) -> Result<()> + Send);

/// The destination of a request's reports, errors and progress.
pub trait Frontend: Sync {
    /// How this front end's users write a parameter.
    const SYNTAX: Syntax;

    /// Returns the handle that observes and stops the work.
    fn progress(&self) -> &Progress;

    /// Runs `work` and outputs each report that it emits. A request calls this once.
    fn report_each<R: Report>(&self, work: impl FnOnce(Emit<R>) -> Result<()>) -> Result<()>;

    /// Handles an input that cannot be used. Returning an error ends the work.
    fn skip_input(&self, error: Error) -> Result<()>;

    /// Shows a failure that a report records too.
    fn warn(&self, error: &Error);

    /// Shows a note that belongs to no single report.
    fn add_remark(&self, remark: impl Into<Message>);

    /// Returns `remark` in this front end's syntax, with control characters escaped.
    fn render_remark(remark: impl Into<Message>) -> String {
        let text = remark.into().render(Self::SYNTAX);
        Vec::from_iter(text.lines().map(escape_unprintable)).join("\n")
    }

    /// Returns the executor for distributed work, if there is one.
    fn executor(&self) -> Option<Arc<dyn Executor>> {
        None
    }

    /// Shows the state of work that has no known end.
    fn set_status_line(&self, _line: String) {}

    /// Declares that the work has a partial result to report if it is interrupted.
    fn allow_partial_result(&self) {}

    /// Records that a test rejected an input.
    fn record_rejection(&self) {}
}

/// Returns the value of `result`, or `None` if `frontend` skips its error.
pub(super) fn accept_input<T>(frontend: &impl Frontend, result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| frontend.skip_input(error).map(|()| None))
}

/// Outputs `reports`.
pub(super) fn report_all<R: Report>(
    frontend: &impl Frontend,
    reports: impl IntoIterator<Item = R>,
) -> Result<()> {
    frontend.report_each(|emit| reports.into_iter().try_for_each(|report| emit(Ok(report))))
}

/// Outputs each report that `work` emits, and then writes the figure of them all to `plot`.
pub(super) fn report_and_plot<R: Report + Clone>(
    frontend: &impl Frontend,
    plot: Option<PlotFile>,
    work: impl FnOnce(Emit<R>) -> Result<()>,
) -> Result<()> {
    let Some(plot) = plot else { return frontend.report_each(work) };
    frontend.report_each(|emit| {
        let mut reports = Vec::new();
        work(&mut |result: Result<R>| {
            reports.extend(result.iter().cloned());
            emit(result)
        })?;
        match reports.is_empty() {
            true => Ok(()),
            false => R::plot(&reports).map_or(Ok(()), |figure| plot.write(&figure)),
        }
    })
}

/// Checks before the work starts that a plot can be written to `path`, which is none of `inputs`.
pub(super) fn prepare_plot<'a>(
    path: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a Source>,
) -> Result<Option<PlotFile>> {
    path.map(|path| PlotFile::try_new(path, inputs)).transpose()
}

/// Like [`prepare_plot`], for output of another `kind`.
pub(super) fn prepare_output<'a>(
    path: Option<&Path>,
    kind: OutputKind,
    inputs: impl IntoIterator<Item = &'a Source>,
) -> Result<Option<OutputFile>> {
    path.map(|path| OutputFile::try_new(path, kind, inputs)).transpose()
}

/// Fails if a plot at `path` would have more than `max_count` inputs.
pub(super) fn check_plot_size(path: Option<&Path>, count: usize, max_count: usize) -> Result<()> {
    if path.is_none() || count <= max_count {
        return Ok(());
    }
    let plot = Parameter::new("plot");
    Err(Error::limit(message!(
        "{} takes at most {max_count} inputs, not {count}; give fewer",
        plot
    )))
}

/// Fails if the parameter `name` is set although the `required` one is not.
pub(super) fn check_requirement(
    (name, is_set): (&'static str, bool),
    (required, is_required_set): (&'static str, bool),
) -> Result<()> {
    if is_required_set || !is_set {
        return Ok(());
    }
    Err(Error::invalid(message!("{} needs {}", Parameter::new(name), Parameter::new(required))))
}

/// Fails if any of `parameters` is set, as they do not apply to `subject`.
pub(super) fn check_unset(
    parameters: &[(&'static str, bool)],
    subject: impl Into<Message>,
) -> Result<()> {
    let Some(&(name, _)) = parameters.iter().find(|(_, is_set)| *is_set) else { return Ok(()) };
    Err(Error::invalid(message!("{} does not apply to {}; drop it", Parameter::new(name), subject)))
}

/// Returns the `value` of the required parameter `name`.
pub(super) fn require<T>(name: &'static str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::invalid(message!("{} is required", Parameter::new(name))))
}

/// Returns the help of a parameter that stays unset, and not at its `default`, unless it is given.
pub(super) fn format_help(summary: &str, default: impl Display) -> String {
    format!("{summary} [default: {default}]")
}
