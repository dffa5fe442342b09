//! The request of `distance`.

use std::path::PathBuf;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::input::{InputParameters, check_stdin_count, list_inputs};
use super::request::{
    DistributedRequest, Frontend, Request, prepare_output, prepare_plot, report_and_plot,
};
use crate::data::Source;
use crate::distance::{DistanceEstimator, Distances, Inputs};
use crate::error::Result;
use crate::report::plot::PlotFile;
use crate::report::{OutputFile, OutputKind};

/// Measure how alike the inputs are, from 0 (the same) to 1 (unrelated), and join them in a tree
#[derive(Clone, Default, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos distance corpora/samples
  kolmos distance corpora/samples --tree samples.nwk --plot samples.svg
  kolmos distance corpora/samples/prose.txt corpora/samples/weather.csv --code lzma")]
pub struct DistanceRequest {
    /// Files or directories; '-' is standard input. One FASTA or FASTQ file is its records
    #[arg(value_name = "FILE", required = true)]
    pub data: Vec<Source>,
    /// Use the classical formula with this compressor, instead of conditional codes
    #[arg(long, value_name = "NAME")]
    pub code: Option<String>,
    /// How to read the inputs.
    #[command(flatten)]
    pub input: InputParameters,
    /// Write the neighbour-joining tree in Newick format
    #[arg(long, value_name = "FILE")]
    pub tree: Option<PathBuf>,
    /// Write the matrix in PHYLIP format
    #[arg(long, value_name = "FILE")]
    pub phylip: Option<PathBuf>,
    /// Plot the tree and a heat map
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

impl Request for DistanceRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let estimator = self.build_estimator(frontend)?;
        let files = list_inputs(frontend, self.data, &[])?;
        check_stdin_count(&files)?;
        let tree = prepare_output(self.tree.as_deref(), OutputKind::Newick, &files)?;
        let matrix = prepare_output(self.phylip.as_deref(), OutputKind::Phylip, &files)?;
        let plot = prepare_plot(self.plot.as_deref(), &files)?;
        let plot_file = plot.as_ref().map(PlotFile::file);
        OutputFile::check_distinct(tree.iter().chain(&matrix).chain(plot_file))?;
        let mut inputs = self.input.split_inputs(frontend, files)?;
        if inputs.len() == 1 {
            inputs = estimator.split_lone_input(inputs.remove(0))?;
        }
        DistanceEstimator::check_input_count(inputs.len())?;
        if self.plot.is_some() {
            Distances::check_plot_size(inputs.len())?;
        }
        let Inputs { names, sequences, provenance } =
            estimator.read_inputs(&inputs, |error| frontend.skip_input(error))?;
        let mut distances = match frontend.executor() {
            Some(executor) => estimator.compare_distributed(&*executor, names, &sequences),
            None => estimator.compare(names, &sequences),
        }?;
        distances.provenance = provenance;
        if let Some(file) = tree {
            file.write(format!("{}\n", distances.newick).as_bytes())?;
        }
        if let Some(file) = matrix {
            file.write_with(|writer| distances.write_phylip(writer))?;
        }
        report_and_plot(frontend, plot, |emit| emit(Ok(distances)))
    }
}

impl DistributedRequest for DistanceRequest {
    fn process_tile<F: Frontend>(self, frontend: &F, tile: &[u8]) -> Result<Vec<u8>> {
        self.build_estimator(frontend)?.process_tile(tile)
    }
}

impl DistanceRequest {
    fn build_estimator(&self, frontend: &impl Frontend) -> Result<DistanceEstimator> {
        let estimator = DistanceEstimator {
            code: self.code.clone(),
            reading: self.input.to_reading(),
            progress: frontend.progress().clone(),
            ..DistanceEstimator::default()
        };
        if let Some(name) = &estimator.code {
            estimator.machine.find_opcode(name)?;
        }
        Ok(estimator)
    }
}
