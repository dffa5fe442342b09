//! The request of `predict`.

use std::ffi::OsString;
use std::path::PathBuf;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::hypotheses::MixtureParameters;
use super::input::{InputParameters, check_stdin_count, list_inputs};
use super::request::{Frontend, Request, check_plot_size, prepare_plot, report_and_plot};
use crate::data::Source;
use crate::error::Result;
use crate::predict::Forecaster;

/// The maximum number of inputs in a plot, which has two panels for each.
const MAX_PLOTTED_INPUTS: usize = 20;

/// Predict what comes next, by a mixture of hypotheses weighted by their simplicity
#[derive(Clone, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos predict --text 0110100110010110100101100110100110010110
  kolmos predict corpora/samples/prose.txt --next 40
  kolmos predict --text 1626366465 --alphabet 123456 --hypothesis 'periodic(16, 1/2)'")]
pub struct PredictRequest {
    /// Files or directories; '-' is standard input
    #[arg(value_name = "FILE", required_unless_present = "text")]
    pub data: Vec<Source>,
    /// Continue this string; may be repeated
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    pub text: Vec<OsString>,
    /// Symbols in the continuation
    #[arg(long, value_name = "N", default_value_t = Self::default().next)]
    pub next: usize,
    /// The hypotheses to mix.
    #[command(flatten)]
    pub mixture: MixtureParameters,
    /// How to read the inputs.
    #[command(flatten)]
    pub input: InputParameters,
    /// Plot the next symbol's distribution and the posterior
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

impl Default for PredictRequest {
    fn default() -> Self {
        let (data, text, mixture, input, plot) = Default::default();
        Self { data, text, next: Forecaster::default().next, mixture, input, plot }
    }
}

impl Request for PredictRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let inputs = list_inputs(frontend, self.data, &self.text)?;
        let sources = inputs.iter().chain(self.mixture.iter_sources());
        check_stdin_count(sources.clone())?;
        let plot = prepare_plot(self.plot.as_deref(), sources)?;
        let inputs = self.input.split_inputs(frontend, inputs)?;
        check_plot_size(self.plot.as_deref(), inputs.len(), MAX_PLOTTED_INPUTS)?;
        let forecaster = Forecaster {
            hypotheses: self.mixture.read_hypotheses()?,
            next: self.next,
            reading: self.input.to_reading(),
            progress: frontend.progress().clone(),
        };
        report_and_plot(frontend, plot, |emit| forecaster.predict_each(&inputs, emit))
    }
}
