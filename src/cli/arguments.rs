//! The commands, and the flags that all of them take.

use clap::{CommandFactory, Parser, Subcommand};

use super::manual::{Manual, SHARED_HEADING};
use crate::api::{
    BenchRequest, ClassifyRequest, ConvergeRequest, DistanceRequest, EnumerateRequest,
    EstimateRequest, PredictRequest, SampleRequest, ScoreRequest, SelectRequest, TestRequest,
};
use crate::report::Format;

/// Kolmogorov complexity by compression: every bound is a decodable program.
#[derive(Parser)]
#[command(name = "kolmos", version, max_term_width = 100)]
#[command(after_help = "Examples:
  kolmos estimate corpora/samples
  kolmos test corpora/samples/random.bin
  kolmos help converge")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object a line
    #[arg(long, global = true, help_heading = SHARED_HEADING)]
    json: bool,
    /// Print CSV
    #[arg(long, global = true, help_heading = SHARED_HEADING, conflicts_with = "json")]
    csv: bool,
    /// Threads to use, which never changes a result [default: one a core]
    #[arg(long, global = true, help_heading = SHARED_HEADING, value_name = "N")]
    pub threads: Option<usize>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    Estimate(Box<EstimateRequest>),
    Bench(Box<BenchRequest>),
    Test(Box<TestRequest>),
    Predict(Box<PredictRequest>),
    Converge(Box<ConvergeRequest>),
    Select(Box<SelectRequest>),
    Score(Box<ScoreRequest>),
    Classify(Box<ClassifyRequest>),
    Distance(Box<DistanceRequest>),
    Enumerate(Box<EnumerateRequest>),
    Sample(Box<SampleRequest>),
    #[command(flatten)]
    Manual(Manual),
}

impl Arguments {
    /// Parses the arguments of the process, or exits with help or an error. Only those need the
    /// definitions of all commands, which take longer to build than a small input takes to measure.
    pub fn parse_or_exit() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            Self::build_all_commands().try_get_matches().err().unwrap_or(error).exit()
        })
    }

    pub fn build_all_commands() -> clap::Command {
        let mut command = Self::command();
        command.build();
        command
    }

    pub fn format(&self) -> Format {
        match (self.json, self.csv) {
            (true, _) => Format::Json,
            (_, true) => Format::Csv,
            _ => Format::Text,
        }
    }
}
