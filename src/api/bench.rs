//! The request of `bench`.

use std::path::PathBuf;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::codes::{CodeChoice, split_choices};
use super::external::ExternalParameters;
use super::request::{DistributedRequest, Frontend, Request, prepare_plot, report_and_plot};
use crate::bench::{Bench, Corpus, Row};
use crate::code::Effort;
use crate::data::Source;
use crate::error::Result;
use crate::report::plot::PlotFile;

/// Compare codes on corpora by size and CPU time, verifying every round trip
#[derive(Clone, Default, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos bench corpora/samples --out report
  kolmos bench corpora/samples --codes kolmos,zstd --effort fast,default,max --plot front.svg
  kolmos bench corpora/samples --codes lzma:max --external gzip 'gzip -9' 'gzip -d'")]
pub struct BenchRequest {
    /// Directories, each a corpus; files given one by one make up one more
    #[arg(value_name = "CORPUS", required = true)]
    pub corpora: Vec<Source>,
    /// The entries: codes, 'kolmos' for what estimate would find, or 'all'; 'zstd:max' fixes an
    /// effort [default: kolmos and the general-purpose compressors]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    pub codes: Vec<CodeChoice>,
    /// Run each code at each of these efforts [default: default]
    #[arg(long, value_enum, value_name = "EFFORT,…", value_delimiter = ',')]
    pub effort: Vec<Effort>,
    /// External compressors.
    #[command(flatten)]
    pub externals: ExternalParameters,
    /// Write rows, totals, settings and plots into this directory
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Plot size against CPU time
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

impl Request for BenchRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let bench = self.build_bench(frontend)?;
        let corpora = list_corpora(frontend, self.corpora)?;
        let plot = prepare_plot(self.plot.as_deref(), Corpus::iter_sources(&corpora))?;
        report_and_plot(frontend, plot.clone(), |emit| {
            let mut emit = |row: Result<Row>| {
                row.iter().filter_map(Row::to_error).for_each(|error| frontend.warn(&error));
                emit(row)
            };
            let run = |emit: &mut dyn FnMut(Result<Row>) -> Result<()>| match frontend.executor() {
                Some(executor) => bench.run_distributed(&*executor, &corpora, emit),
                None => bench.run(&corpora, emit),
            };
            match &self.out {
                Some(directory) => bench.record_results(
                    directory,
                    &corpora,
                    plot.as_ref().map(PlotFile::file),
                    run,
                    emit,
                ),
                None => run(&mut emit),
            }
            .map(drop)
        })
    }
}

impl DistributedRequest for BenchRequest {
    fn process_tile<F: Frontend>(self, frontend: &F, tile: &[u8]) -> Result<Vec<u8>> {
        self.build_bench(frontend)?.process_tile(tile)
    }
}

impl BenchRequest {
    fn build_bench<F: Frontend>(&self, frontend: &F) -> Result<Bench> {
        let (codes, user_codes) = split_choices(&self.codes);
        Ok(Bench {
            codes,
            user_codes,
            syntax: Some(F::SYNTAX),
            efforts: self.effort.clone(),
            externals: self.externals.build_codes()?,
            progress: frontend.progress().clone(),
            ..Bench::default()
        })
    }
}

/// Returns the corpora on disk, and then one of the inputs in memory.
fn list_corpora(frontend: &impl Frontend, sources: Vec<Source>) -> Result<Vec<Corpus>> {
    let (mut paths, mut inputs, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for source in sources {
        match source {
            Source::File(path) => paths.push(path),
            Source::Stdin => paths.push("-".into()),
            _ => inputs.push((source.name(), source)),
        }
    }
    let mut corpora = Corpus::from_paths(&paths, |error| errors.push(error))?;
    errors.into_iter().try_for_each(|error| frontend.skip_input(error))?;
    corpora.extend((!inputs.is_empty()).then(|| Corpus { name: "(memory)".into(), inputs }));
    Ok(corpora)
}
