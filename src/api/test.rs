//! The request of `test`.

use std::path::PathBuf;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::input::{InputParameters, check_stdin_count, list_inputs};
use super::request::{Frontend, Request, check_plot_size, prepare_plot, report_and_plot};
use crate::data::Source;
use crate::error::{Error, Result};
use crate::randomness::{Checkpoint, Null, Tester, Verdict, parse_size};
use crate::report::format_thousands;

/// The maximum number of inputs in a plot, which has a panel for each.
const MAX_PLOTTED_INPUTS: usize = 40;

/// Test each input for randomness, with one p-value that holds at any length and stopping time
#[derive(Clone, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos test corpora/samples/random.bin corpora/samples/minstd.bin
  kolmos test --limit 1M --stop < /dev/urandom
  kolmos test corpora/examples/rolls.txt --range 1..6
  kolmos test corpora/samples/random.bin --null 'bernoulli(0.3)' --plot evidence.svg

The exit status is 1 if an input is rejected. Ctrl-C reports on what has been read.")]
pub struct TestRequest {
    /// Files or directories; '-', or none, is standard input
    #[arg(value_name = "FILE")]
    pub data: Vec<Source>,
    /// The maximum probability of rejecting good data, for each input
    #[arg(long, value_name = "P", default_value_t = Self::default().alpha)]
    pub alpha: f64,
    /// What is tested: uniform, iid (independent, with any frequencies) or a SPEC
    #[arg(long, value_name = "uniform|iid|SPEC", default_value_t)]
    pub null: Null,
    /// End at the first rejection
    #[arg(long)]
    pub stop: bool,
    /// Read at most this many bytes of each input, such as 4096, 64K or 1GiB
    #[arg(long, value_name = "SIZE")]
    pub limit: Option<ByteCount>,
    /// How to read the inputs.
    #[command(flatten)]
    pub input: InputParameters,
    /// Plot each test's evidence against the data read
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

/// A number of bytes, which is parsed with an optional unit.
#[derive(Clone, Copy, Debug)]
pub struct ByteCount(pub u64);

impl std::str::FromStr for ByteCount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_size(text).map(Self)
    }
}

impl Default for TestRequest {
    fn default() -> Self {
        let (data, null, stop, limit, input, plot) = Default::default();
        Self { data, alpha: Tester::default().alpha, null, stop, limit, input, plot }
    }
}

impl Request for TestRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let tester = Tester {
            alpha: self.alpha,
            null: self.null,
            reading: self.input.to_reading(),
            limit: self.limit.map(|limit| limit.0),
            stop: self.stop,
            progress: frontend.progress().clone(),
            ..Tester::default()
        };
        tester.validate()?;
        let inputs = list_inputs(frontend, self.data, &[])?;
        check_stdin_count(&inputs)?;
        let plot = prepare_plot(self.plot.as_deref(), &inputs)?;
        let inputs = self.input.split_inputs(frontend, inputs)?;
        check_plot_size(self.plot.as_deref(), inputs.len(), MAX_PLOTTED_INPUTS)?;
        frontend.allow_partial_result();

        let show_checkpoint = |checkpoint: &Checkpoint| {
            let (count, bits) = (format_thousands(checkpoint.symbol_count), checkpoint.deficiency);
            frontend.set_status_line(format!("{count} symbols, deficiency {bits:.1} bits"));
        };
        report_and_plot(frontend, plot, |emit| {
            tester.test_each(&inputs, show_checkpoint, |result| {
                match &result {
                    Err(Error::Interrupted) => return Err(Error::Interrupted),
                    Ok(outcome) if outcome.verdict == Verdict::Reject => {
                        frontend.record_rejection()
                    }
                    _ => {}
                }
                emit(result)
            })
        })
    }
}
