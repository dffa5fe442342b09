//! Benchmarks codes on corpora: measures compressed size and time, and verifies each program.
//!
//! ```
//! use kolmos::bench::{Bench, Corpus};
//! use kolmos::data::Source;
//!
//! let bench = Bench { codes: vec!["literal".into(), "zstd:max".into()], ..Bench::default() };
//! let inputs = vec![("laugh".into(), Source::text("ha".repeat(500)))];
//! let results = bench.run(&[Corpus { name: "jokes".into(), inputs }], |row| row.map(drop))?;
//! assert!(results.rows.iter().all(|row| row.verified));
//! assert_eq!(results.totals[0].code, "zstd");
//! # Ok::<(), kolmos::Error>(())
//! ```

mod corpus;
mod entry;
mod row;
mod setup;
mod timing;
mod total;

use std::collections::BTreeSet;

use serde::Serialize;

pub use corpus::Corpus;
pub use entry::{BenchmarkEntry, FULL_MACHINE_NAME};
pub use row::Row;
pub(crate) use row::format_effort;
pub use setup::{ExternalCommand, ExternalSetup, Setup};
pub use total::Total;

use self::entry::{parse_effort, resolve_opcodes};
use crate::code::{Effort, Entry, External, Machine, Opcode};
use crate::data::Sequence;
use crate::error::{Error, Result};
use crate::estimate::Estimator;
use crate::message::Syntax;
use crate::progress::Progress;

/// The default entries: the general-purpose codes.
const DEFAULT_CODES: [&str; 8] =
    [FULL_MACHINE_NAME, "cm", "ppmd", "brotli", "zstd", "lzma", "bzip2", "deflate"];

/// A benchmark that compares codes.
#[derive(Clone, Default)]
pub struct Bench {
    /// The machine whose codes are benchmarked.
    pub machine: Machine,
    /// The entries: a code's name, [`FULL_MACHINE_NAME`] or `all`, each with an optional effort, as
    /// in `zstd:max`. If empty, the full machine and the general-purpose compressors.
    pub codes: Vec<String>,
    /// The efforts for codes that do not specify one. If empty, the default effort.
    pub efforts: Vec<Effort>,
    /// External compressors to benchmark as well. They are not part of the full machine.
    pub externals: Vec<External>,
    /// Other codes to benchmark as well. They are not part of the full machine either.
    pub user_codes: Vec<Entry>,
    /// If set, each [`Row::failure`] is rendered in this syntax at once. Rows that are written to a
    /// directory or returned by a worker are serialised before a front end can render them.
    pub syntax: Option<Syntax>,
    /// The progress reporter.
    pub progress: Progress,
}

/// The results of a benchmark run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The run's settings and environment.
    pub setup: Setup,
    /// One total per entry and corpus, sorted by ascending size within each corpus.
    pub totals: Vec<Total>,
    /// One row per entry and input.
    pub rows: Vec<Row>,
}

impl Bench {
    /// Measures every entry on every input, and passes each row to `emit` as it finishes. Read
    /// errors are also passed to `emit`; only an error from `emit`, an [`Error::Callback`] or an
    /// interruption aborts the run. Rows run sequentially, so that each has exclusive use of all
    /// cores and the CPU clock.
    pub fn run(
        &self,
        corpora: &[Corpus],
        mut emit: impl FnMut(Result<Row>) -> Result<()>,
    ) -> Result<Results> {
        let (entries, setup) = (self.resolve_entries()?, self.collect_setup()?);
        let total_bytes: u64 = Corpus::iter_sources(corpora).map(|source| source.size_hint()).sum();
        let stage = self.progress.start_stage(total_bytes * entries.len() as u64);
        let mut rows = Vec::new();
        for corpus in corpora {
            for (input, source) in &corpus.inputs {
                let sequence = match source.read() {
                    Ok(bytes) => Sequence::from(bytes),
                    Err(error) => {
                        emit(Err(error))?;
                        continue;
                    }
                };
                for entry in &entries {
                    let row = entry.measure(&corpus.name, input, &sequence)?;
                    emit(Ok(row.clone()))?;
                    rows.push(row);
                    stage.advance(sequence.len() as u64)?;
                }
            }
        }
        Ok(Results { setup, totals: Total::from_rows(&rows), rows })
    }

    /// Returns the versions and settings that a run would use.
    pub fn collect_setup(&self) -> Result<Setup> {
        let entry_names = self.resolve_entries()?.iter().map(BenchmarkEntry::name).collect();
        Ok(Setup::new(entry_names, &self.externals))
    }

    /// Returns the entries in the order given, without duplicates.
    pub fn resolve_entries(&self) -> Result<Vec<BenchmarkEntry>> {
        let mut extended_machine = self.machine.clone();
        let externals = self.externals.iter().cloned().map(Entry::from);
        let added_opcodes = externals
            .chain(self.user_codes.iter().cloned())
            .map(|entry| extended_machine.add_entry(entry))
            .collect::<Result<Vec<_>>>()?;
        if extended_machine.find_opcode(FULL_MACHINE_NAME).is_ok() {
            let message = format!(
                "'{FULL_MACHINE_NAME}' is reserved for the full machine; choose another name"
            );
            return Err(Error::invalid(message));
        }
        let build_entry = |opcode: Option<Opcode>, effort| {
            let machine = if opcode.is_some() { &extended_machine } else { &self.machine }.clone();
            let progress = self.progress.clone();
            let estimator =
                Estimator { machine, effort, progress, verify: true, ..Estimator::default() };
            BenchmarkEntry { estimator, opcode, syntax: self.syntax }
        };
        let mut entries = Vec::new();
        for spec in self.list_code_specs() {
            let (name, efforts) = match spec.split_once(':') {
                Some((name, effort)) => (name, vec![parse_effort(effort)?]),
                None if self.efforts.is_empty() => (spec, vec![Effort::Default]),
                None => (spec, self.efforts.clone()),
            };
            for opcode in resolve_opcodes(&extended_machine, name)? {
                entries.extend(efforts.iter().map(|&effort| build_entry(opcode, effort)));
            }
        }
        for opcode in added_opcodes.into_iter().map(Some) {
            if entries.iter().all(|entry| entry.opcode != opcode) {
                entries.push(build_entry(opcode, Effort::Default));
            }
        }
        let mut seen = BTreeSet::new();
        entries.retain(|entry| seen.insert(entry.name()));
        Ok(entries)
    }

    fn list_code_specs(&self) -> Vec<&str> {
        if !self.codes.is_empty() {
            return self.codes.iter().map(String::as_str).collect();
        }
        DEFAULT_CODES
            .into_iter()
            .filter(|name| resolve_opcodes(&self.machine, name).is_ok())
            .collect()
    }
}
