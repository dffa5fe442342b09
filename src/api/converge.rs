//! The request of `converge`.

use std::path::PathBuf;
use std::sync::Arc;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::codes::{CodeChoice, build_machine};
use super::distributed::process_trial_tile;
use super::hypotheses::{MixtureParameters, parse_spec};
use super::input::{InputParameters, check_stdin_count};
use super::request::{
    DistributedRequest, Frontend, Request, check_unset, format_help, prepare_plot, report_and_plot,
};
use crate::converge::{Converger, Kind, Runner};
use crate::data::Source;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};
use crate::report::Report;
use crate::report::plot::PlotFile;

/// Show how fast the mixture learns a known source, under Solomonoff's bound, or a file
#[derive(Clone, Default, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos converge --source 'bernoulli(1/3)' --plot coin.svg
  kolmos converge --source 'markov(1, 0.1, 0.7)' --length 10000 --trials 100 --csv
  kolmos converge --kind operator --source 'bernoulli(1/3)' --trials 50 --plot domains.svg
  kolmos converge corpora/samples/prose.txt --plot prose.png")]
pub struct ConvergeRequest {
    /// Real data to follow; '-' is standard input
    #[arg(value_name = "FILE")]
    pub data: Option<Source>,
    /// Draw the data from this source, such as 'bernoulli(1/3)'
    #[arg(long, value_name = "SPEC")]
    pub source: Option<String>,
    /// What is learnt from the source
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub kind: Kind,
    /// operator: the second domain's source [default: bernoulli(9/10), or categorical]
    #[arg(long, value_name = "SPEC")]
    pub then: Option<String>,
    /// The length of a trial.
    #[arg(long, value_name = "N")]
    #[arg(help = format_help("Symbols, strings or questions in each trial", Converger::default().length))]
    pub length: Option<usize>,
    /// The number of trials.
    #[arg(long, value_name = "N", help = format_help("Sequences to draw", Converger::default().trials))]
    pub trials: Option<usize>,
    /// The seed of the trials.
    #[arg(long, value_name = "N", help = format_help("The random seed", Converger::default().seed))]
    pub seed: Option<u64>,
    /// The hypotheses to mix.
    #[command(flatten)]
    pub mixture: MixtureParameters,
    /// The codes to compare with.
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    #[arg(help = format_help("Codes to compare with, or 'all', or 'none'", Converger::default().codes.join(",")))]
    pub codes: Vec<CodeChoice>,
    /// How to read the data.
    #[command(flatten)]
    pub input: InputParameters,
    /// Plot the curves
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

impl Request for ConvergeRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        self.validate()?;
        let sources = self.data.iter().chain(self.mixture.iter_sources());
        check_stdin_count(sources.clone())?;
        let plot = prepare_plot(self.plot.as_deref(), sources)?;
        let runner = frontend.executor().map(|executor| Arc::new(executor) as Arc<dyn Runner>);
        self.run_experiment(frontend, runner, plot)
    }
}

impl DistributedRequest for ConvergeRequest {
    fn process_tile<F: Frontend>(self, frontend: &F, tile: &[u8]) -> Result<Vec<u8>> {
        process_trial_tile(tile, |runner| self.run_experiment(frontend, Some(runner), None))
    }
}

impl ConvergeRequest {
    fn validate(&self) -> Result<()> {
        if self.then.is_some() && self.kind != Kind::Operator {
            let operator = Parameter::with_value("kind", "operator");
            return Err(Error::invalid(message!(
                "{} goes with {}",
                Parameter::new("then"),
                operator
            )));
        }
        if self.data.is_some() {
            let trial_parameters = [
                ("source", self.source.is_some()),
                ("length", self.length.is_some()),
                ("trials", self.trials.is_some()),
                ("seed", self.seed.is_some()),
            ];
            if self.input.has_several_inputs() {
                let message = "converge follows one sequence; give one column, and no records";
                return Err(Error::invalid(message));
            }
            return check_unset(&trial_parameters, "real data");
        }
        let InputParameters { bins, quantiles, column, table, dtype, shape, records, .. } =
            &self.input;
        let file_parameters = [
            ("bins", bins.is_some()),
            ("quantiles", quantiles.is_some()),
            ("column", !column.is_empty()),
            ("header", table.header.is_some()),
            ("skip_lines", table.skip_lines.is_some()),
            ("sheet", table.sheet.is_some()),
            ("dtype", dtype.is_some()),
            ("shape", shape.is_some()),
            ("records", *records),
        ];
        check_unset(&file_parameters, "a known source")
    }

    fn run_experiment(
        self,
        frontend: &impl Frontend,
        runner: Option<Arc<dyn Runner>>,
        plot: Option<PlotFile>,
    ) -> Result<()> {
        let (defaults, (codes, machine)) = (Converger::default(), build_machine(&self.codes)?);
        let converger = Converger {
            runner,
            hypotheses: self.mixture.read_hypotheses()?,
            codes: if codes.is_empty() { defaults.codes } else { codes },
            machine,
            length: self.length.unwrap_or(defaults.length),
            trials: self.trials.unwrap_or(defaults.trials),
            seed: self.seed.unwrap_or(defaults.seed),
            reading: self.input.to_reading(),
            progress: frontend.progress().clone(),
        };
        let source = self.source.map(|text| parse_spec("source", &text)).transpose()?;
        let then = self.then.map(|text| parse_spec("then", &text)).transpose()?;
        let source_parameter = Parameter::with_value("source", "SPEC");
        match (self.kind, source, self.data) {
            (Kind::Sequence, Some(source), _) => report(frontend, plot, converger.source(&source)?),
            (Kind::Set, Some(source), _) => {
                report(frontend, plot, converger.run_set_induction(&source)?)
            }
            (Kind::Operator, Some(source), _) => {
                report(frontend, plot, converger.run_operator_induction(&source, then.as_ref())?)
            }
            (Kind::Sequence, None, Some(data)) => {
                report(frontend, plot, converger.run_on_file(&data)?)
            }
            (Kind::Sequence, None, None) => Err(Error::invalid(message!(
                "there is no input; give data or {}",
                source_parameter
            ))),
            (_, None, _) => Err(Error::invalid(message!(
                "sets and operators need a known source; give {}, not a file",
                source_parameter
            ))),
        }
    }
}

fn report(
    frontend: &impl Frontend,
    plot: Option<PlotFile>,
    curves: impl Report + Clone,
) -> Result<()> {
    report_and_plot(frontend, plot, |emit| emit(Ok(curves)))
}
