//! Formats results as text, JSON, CSV or plots.

mod bench;
mod converge;
mod converge_figure;
mod converge_strings;
mod distance;
mod estimate;
mod estimate_figure;
mod induce;
mod normalisation;
mod output;
mod output_kind;
mod phylip;
pub mod plot;
mod predict;
mod profile;
mod provenance;
mod randomness;
mod recovery;
mod select;
mod table;
mod universal;
mod universal_figure;

use std::io::{self, Write};

use serde::Serialize;

use self::plot::Figure;
use crate::message::Syntax;

pub use output::OutputFile;
pub(crate) use output::finish_writes;
pub use output_kind::OutputKind;
pub use table::{Cell, Table};
use table::{MAX_NAME_WIDTH, truncate_middle};
pub(crate) use table::{escape_unprintable, format_thousands};

/// The result of a command for one input. Its JSON is its `Serialize` form.
pub trait Report: Serialize + Sized + Send + Sync + 'static {
    /// Returns the result as a table for CSV output. Column names match the JSON field names.
    fn to_table(&self) -> Table;

    /// Formats the results for all inputs as human-readable text, with the summary first.
    fn text(reports: &[Self]) -> String;

    /// Returns the figure of one or more results, if they have one.
    fn plot(_reports: &[Self]) -> Option<Figure> {
        None
    }

    /// Returns the totals over `reports`, if such results have any.
    fn compute_totals(_reports: &[Self]) -> Vec<impl Serialize> {
        Vec::<()>::new()
    }

    /// Rewrites the parameters in the result's messages in `syntax`.
    fn apply_syntax(&mut self, _syntax: Syntax) {}

    /// Frees the data that only [`plot`](Self::plot) needs.
    fn discard_plot_data(&mut self) {}
}

/// The output format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Human-readable text, written once all results are available.
    #[default]
    Text,
    /// One JSON object per line, written as results arrive.
    Json,
    /// A header, then rows as results arrive.
    Csv,
}

/// Writes a series of results in one [`Format`].
#[derive(Debug)]
pub struct Printer<R, W> {
    format: Format,
    writer: W,
    is_header_written: bool,
    buffered_reports: Vec<R>,
}

impl<R: Report, W: Write> Printer<R, W> {
    /// Creates a printer that writes `format` to `writer`.
    pub fn new(format: Format, writer: W) -> Self {
        Self { format, writer, is_header_written: false, buffered_reports: Vec::new() }
    }

    /// Writes `report`, or buffers it if the format is text.
    pub fn print(&mut self, report: R) -> io::Result<()> {
        let bytes = match self.format {
            Format::Text => {
                self.buffered_reports.push(report);
                return Ok(());
            }
            Format::Json => (serde_json::to_string(&report)?
                + "
")
            .into_bytes(),
            Format::Csv => match report.to_table() {
                table if table.rows.is_empty() => return Ok(()),
                table => table.to_csv(!std::mem::replace(&mut self.is_header_written, true))?,
            },
        };
        self.write(&bytes)
    }

    /// Writes the buffered reports.
    pub fn finish(mut self) -> io::Result<()> {
        if self.buffered_reports.is_empty() {
            return Ok(());
        }
        self.write(
            format!(
                "{}
",
                R::text(&self.buffered_reports).trim_end()
            )
            .as_bytes(),
        )
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        output::run_guarded_write(|| {
            self.writer.write_all(bytes).and_then(|()| self.writer.flush())
        })
    }
}
