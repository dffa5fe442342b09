//! Writes benchmark results to an output directory.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::Path;

use serde::Serialize;

use super::build_totals_table;
use crate::bench::{Bench, Corpus, Results, Row};
use crate::error::{Error, Result};
use crate::report::plot::PlotFile;
use crate::report::{Format, OutputFile, OutputKind, Printer};

impl Bench {
    /// Like [`run`](Self::run), but also writes the results to `output_directory`, which is created
    /// if missing.
    ///
    /// `setup.json` is written first, `rows.csv` and `rows.jsonl` are appended to row by row, and
    /// the other files are written at the end. A previous run's files are removed when the first
    /// row arrives, so the directory never mixes two runs.
    pub fn run_to_directory(
        &self,
        output_directory: &Path,
        corpora: &[Corpus],
        emit: impl FnMut(Result<Row>) -> Result<()>,
    ) -> Result<Results> {
        self.record_results(output_directory, corpora, None, |emit| self.run(corpora, emit), emit)
    }

    /// Like [`run_to_directory`](Self::run_to_directory), with the rows that `run` emits. The directory's
    /// files must not include `other_output`.
    pub(crate) fn record_results(
        &self,
        output_directory: &Path,
        corpora: &[Corpus],
        other_output: Option<&OutputFile>,
        run: impl FnOnce(&mut dyn FnMut(Result<Row>) -> Result<()>) -> Result<Results>,
        mut emit: impl FnMut(Result<Row>) -> Result<()>,
    ) -> Result<Results> {
        let setup_json = to_pretty_json(&self.collect_setup()?)?;
        fs::create_dir_all(output_directory).map_err(Error::io(output_directory.display()))?;
        let prepare_file = |name: &str, prefix| {
            let kind = OutputKind::Benchmark(prefix);
            OutputFile::try_new(&output_directory.join(name), kind, Corpus::iter_sources(corpora))
        };
        let prepare_plot = |name: &str| {
            PlotFile::try_new(&output_directory.join(name), Corpus::iter_sources(corpora))
        };
        let setup_file = prepare_file("setup.json", r#"{"version":"#)?;
        let logs = [
            (prepare_file("rows.csv", "corpus,input,code,")?, Format::Csv),
            (prepare_file("rows.jsonl", r#"{"corpus":"#)?, Format::Json),
        ];
        let summary_files = [
            prepare_file("totals.csv", "corpus,code,")?,
            prepare_file("results.json", r#"{"setup":"#)?,
            prepare_file("summary.md", "#Benchmarkkolmos")?,
        ];
        let frontier_plots = [prepare_plot("frontier.svg")?, prepare_plot("frontier.png")?];
        let per_file_plots = [prepare_plot("files.svg")?, prepare_plot("files.png")?];
        let plots = frontier_plots.iter().chain(&per_file_plots).map(PlotFile::file);
        OutputFile::check_distinct(plots.clone().chain(other_output))?;

        let start_logs = || {
            summary_files
                .iter()
                .chain(plots.clone())
                .map(OutputFile::path)
                .try_for_each(remove_if_exists)?;
            setup_file.write(&setup_json)?;
            let open_log = |(file, format): &(OutputFile, Format)| {
                let log = File::create(file.path()).map_err(Error::io(file.path().display()))?;
                Ok(Printer::new(*format, AtomicAppendFile(log)))
            };
            logs.iter().map(open_log).collect::<Result<Vec<_>>>()
        };
        let mut printers = Vec::new();
        let results = run(&mut |row| {
            if let Ok(row) = &row {
                if printers.is_empty() {
                    printers = start_logs()?;
                }
                for (printer, (file, _)) in printers.iter_mut().zip(&logs) {
                    printer.print(row.clone()).map_err(Error::io(file.path().display()))?;
                }
            }
            emit(row)
        })?;

        if !results.rows.is_empty() {
            let totals =
                build_totals_table(&results.totals).to_csv(true).map_err(Error::internal)?;
            let contents = [totals, to_pretty_json(&results)?, results.to_markdown().into_bytes()];
            summary_files.iter().zip(contents).try_for_each(|(file, bytes)| file.write(&bytes))?;
            frontier_plots
                .iter()
                .try_for_each(|file| file.write(&results.build_frontier_figure()))?;
            per_file_plots
                .iter()
                .try_for_each(|file| file.write(&results.build_per_file_figure()))?;
        }
        Ok(results)
    }
}

/// A file that rolls back a failed write, so that a full disk leaves no partial row.
struct AtomicAppendFile(File);

impl Write for AtomicAppendFile {
    fn write(&mut self, row: &[u8]) -> io::Result<usize> {
        let previous_length = self.0.stream_position()?;
        self.0.write_all(row).or_else(|error| self.0.set_len(previous_length).and(Err(error)))?;
        Ok(row.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn to_pretty_json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value).map_err(Error::internal)? + "\n").into_bytes())
}

fn remove_if_exists(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.map_err(Error::io(path.display())),
    }
}
