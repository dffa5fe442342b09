//! Standard output for reports, standard error for progress and errors, and the exit status.

use std::io::{self, ErrorKind, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::interrupt::{self, StopHandle};
use crate::api::{Emit, Frontend};
use crate::error::{Error, Result};
use crate::message::{Message, Parameter, Syntax};
use crate::progress::Progress;
use crate::report::{Format, Printer, Report};

/// Exit statuses. The highest applies.
const REJECTED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INTERNAL_ERROR: u8 = 3;

/// The interval at which the progress bar is drawn. Work that ends sooner shows none.
const REDRAW_INTERVAL: Duration = Duration::from_millis(300);

/// The front end of a terminal.
pub struct Console {
    progress: Progress,
    format: Format,
    bar: ProgressBar,
    exit_status: AtomicU8,
    stop_handle: StopHandle,
}

fn format_flag(parameter: &Parameter) -> String {
    let flag = format!("--{}", parameter.name.replace('_', "-"));
    parameter.value.iter().fold(flag, |flag, value| flag + " " + value)
}

impl Console {
    pub fn new(format: Format) -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden());
        let (progress, exit_status, stop_handle) = Default::default();
        Self { progress, format, bar, exit_status, stop_handle }
    }

    /// Runs `command`, with a progress bar if standard error is a terminal.
    pub fn supervise(&self, command: impl FnOnce() -> Result<()>) -> ExitCode {
        let handler_result = interrupt::install_handler(self.stop_handle.clone());
        let (sender, receiver) = mpsc::channel::<()>();
        let result = thread::scope(|scope| {
            if !ProgressDrawTarget::stderr().is_hidden() {
                scope.spawn(move || {
                    while receiver.recv_timeout(REDRAW_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                        self.draw_bar();
                    }
                });
            }
            // Dropping the sender ends the drawing thread.
            let _sender = sender;
            panic::catch_unwind(AssertUnwindSafe(|| handler_result.and_then(|()| command())))
        });
        self.bar.finish_and_clear();
        match result {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.warn(&error),
            Err(_) => self.raise_exit_status(INTERNAL_ERROR),
        }
        self.exit_status.load(Relaxed).into()
    }

    fn draw_bar(&self) {
        let (done_count, total_count) = self.progress.step_counts();
        if total_count > 0 || !self.bar.message().is_empty() {
            let template = match total_count {
                0 => "{elapsed} {msg}",
                _ => "{wide_bar} {percent:>3}% {elapsed} {msg}",
            };
            self.bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
            if self.bar.is_hidden() {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.bar.update(|state| {
                state.set_len(total_count);
                state.set_pos(done_count);
            });
        }
    }

    fn raise_exit_status(&self, status: u8) {
        self.exit_status.fetch_max(status, Relaxed);
    }
}

impl Frontend for Console {
    const SYNTAX: Syntax = format_flag;

    fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The reports that were emitted are printed even if `work` then fails.
    fn report_each<R: Report>(&self, work: impl FnOnce(Emit<R>) -> Result<()>) -> Result<()> {
        let wrap_error = || Error::io("standard output");
        let mut printer = Printer::new(self.format, io::stdout());
        let result = work(&mut |result| {
            let mut report: R = match result {
                Ok(report) => report,
                Err(error) => return self.skip_input(error),
            };
            report.apply_syntax(Self::SYNTAX);
            report.discard_plot_data();
            let result = self.bar.suspend(|| printer.print(report));
            result.map_err(wrap_error()).inspect_err(|_| self.progress.stop())
        });
        self.bar.finish_and_clear();
        result.and(printer.finish().map_err(wrap_error()))
    }

    fn skip_input(&self, error: Error) -> Result<()> {
        self.warn(&error);
        Ok(())
    }

    /// Also raises the exit status. A closed pipe is ignored.
    fn warn(&self, error: &Error) {
        match error {
            Error::Io { source, .. } if source.kind() == ErrorKind::BrokenPipe => return,
            Error::Internal(_) | Error::NotAProgram(_) => self.raise_exit_status(INTERNAL_ERROR),
            _ => self.raise_exit_status(BAD_INPUT),
        }
        self.add_remark(error);
    }

    fn add_remark(&self, remark: impl Into<Message>) {
        let text = Self::render_remark(remark);
        // A failure of standard error cannot be reported.
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "kolmos: {text}"));
    }

    fn set_status_line(&self, line: String) {
        self.bar.set_message(line);
    }

    /// Makes the first Ctrl-C stop the work, and the second the process.
    fn allow_partial_result(&self) {
        self.stop_handle.get_or_init(|| self.progress.clone());
    }

    fn record_rejection(&self) {
        self.raise_exit_status(REJECTED);
    }
}
