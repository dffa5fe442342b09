//! The request of `estimate`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::codes::{CodeChoice, build_machine};
use super::external::ExternalParameters;
use super::input::{InputParameters, check_stdin_count, list_inputs};
use super::request::{
    DistributedRequest, Frontend, Request, accept_input, check_requirement, check_unset,
    prepare_plot, report_and_plot,
};
use crate::code::Effort;
use crate::data::{InputFormat, Reading, Source};
use crate::error::Result;
use crate::estimate::{Codes, Estimate, Estimator};
use crate::measures::Measure;

/// Bound the Kolmogorov complexity of each input by the shortest program found for it
#[derive(Clone, Default, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos estimate corpora/samples
  kolmos estimate --text abracadabra --codes all
  kolmos estimate corpora/samples/pi.txt --as digits --verify
  kolmos estimate --text 'tick tock tick' --given corpora/samples/periodic.txt
  kolmos estimate corpora/samples/weather.csv --profile --plot profile.svg")]
pub struct EstimateRequest {
    /// Files or directories; '-', or none, is standard input
    #[arg(value_name = "FILE")]
    pub data: Vec<Source>,
    /// Measure this string; may be repeated
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    pub text: Vec<OsString>,
    /// Measure each line on its own
    #[arg(long)]
    pub lines: bool,
    /// How to read the inputs.
    #[command(flatten)]
    pub input: InputParameters,
    /// Bound K(x|y), with this file as y
    #[arg(long, value_name = "FILE")]
    pub given: Option<Source>,
    /// The search effort
    #[arg(long, value_enum, default_value_t)]
    pub effort: Effort,
    /// Run just these codes, or 'all', and show them side by side [default: those that can win]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    pub codes: Vec<CodeChoice>,
    /// Decode the shortest program, with random bits appended, and compare
    #[arg(long)]
    pub verify: bool,
    /// Also show these measures, which are not bounds
    #[arg(long, value_enum, value_name = "NAME,…", value_delimiter = ',')]
    pub measures: Vec<Measure>,
    /// External compressors.
    #[command(flatten)]
    pub externals: ExternalParameters,
    /// Show the bits per symbol along each input
    #[arg(long)]
    pub profile: bool,
    /// Symbols in each window of the profile [default: for 40 to 100 windows]
    #[arg(long, value_name = "N")]
    pub window: Option<NonZeroUsize>,
    /// Plot the profiles, or else the bounds
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

impl Request for EstimateRequest {
    fn run(mut self, frontend: &impl Frontend) -> Result<()> {
        check_requirement(("window", self.window.is_some()), ("profile", self.profile))?;
        let inputs = list_inputs(frontend, std::mem::take(&mut self.data), &self.text)?;
        check_stdin_count(inputs.iter().chain(&self.given))?;
        let plot = prepare_plot(self.plot.as_deref(), inputs.iter().chain(&self.given))?;
        if self.input.has_several_inputs() {
            let given = self.given.is_some() && !self.input.records;
            check_unset(&[("lines", self.lines), ("given", given)], "several columns or records")?;
        }
        let (mut inputs, mut line_numbers) =
            (self.input.split_inputs(frontend, inputs)?, Vec::new());
        if self.lines {
            let reading = self.input.to_reading();
            let is_bytes = reading.resolve_format()? == InputFormat::Bytes;
            for input in std::mem::take(&mut inputs) {
                let lines = if is_bytes {
                    input.read_lines()
                } else {
                    input.load_content().and_then(|(content, _)| content.read_lines())
                };
                let lines = accept_input(frontend, lines)?.unwrap_or_default();
                for (number, line) in (1..).zip(lines).skip(reading.table.skip_lines) {
                    line_numbers.push(number);
                    inputs.push(line);
                }
            }
        }
        let estimator = self.build_estimator(frontend)?;
        report_and_plot(frontend, plot, |emit| {
            let mut line_numbers = line_numbers.iter().copied();
            let emit = |result: Result<Estimate>| {
                let line = line_numbers.next();
                let result = result.map(|estimate| Estimate { line, ..estimate });
                result.iter().flat_map(Estimate::errors).for_each(|error| frontend.warn(&error));
                emit(result)
            };
            match frontend.executor() {
                Some(executor) => Estimator::estimate_distributed(&*executor, &inputs, emit),
                None => estimator.estimate_each(&inputs, emit),
            }
        })
    }
}

impl DistributedRequest for EstimateRequest {
    fn process_tile<F: Frontend>(self, frontend: &F, tile: &[u8]) -> Result<Vec<u8>> {
        self.build_estimator(frontend)?.process_tile(tile, F::SYNTAX)
    }
}

impl EstimateRequest {
    fn build_estimator(self, frontend: &impl Frontend) -> Result<Estimator> {
        let mut reading = self.input.to_reading();
        let (names, machine) = build_machine(&self.codes)?;
        let given = self.given.map(Source::load).transpose()?;
        let has_data_edges =
            reading.quantiles.is_some() || reading.bins.is_some() && reading.range.is_none();
        let given_values = given.as_ref().filter(|_| has_data_edges).map(|given| {
            let form = Some(reading.resolve_format()?);
            Reading { form, range: None, bins: None, quantiles: None, ..reading.clone() }
                .read(given)
        });
        let given_values = given_values.transpose()?;
        let given = given.map(|given| reading.read(&given)).transpose()?;
        if self.lines {
            reading.table.skip_lines = 0;
        }
        let mut estimator = Estimator {
            machine,
            codes: Codes::from_names(&names),
            effort: self.effort,
            given,
            given_values,
            reading,
            verify: self.verify,
            measures: self.measures,
            profile: self.profile,
            window: self.window,
            progress: frontend.progress().clone(),
        };
        for external in self.externals.build_codes()? {
            estimator.machine.add(external)?;
        }
        Ok(estimator)
    }
}
