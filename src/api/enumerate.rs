//! The request of `enumerate`.

use std::path::PathBuf;

use super::request::{Frontend, Request, prepare_plot, report_all};
use crate::error::Result;
use crate::estimate::Estimator;
use crate::report::Report;
use crate::report::plot::{Figure, PlotFile};
use crate::universal::{Dovetail, LowerBounds, OutputDistribution, Turing};

/// Approach the universal prior from below, by running every small program
#[derive(Clone, clap::Args)]
#[command(after_help = "Examples:
  kolmos enumerate turing --states 4
  kolmos enumerate monotone --steps 100000000 --plot prior.svg")]
pub struct EnumerateRequest {
    /// The machines to run.
    #[command(subcommand)]
    pub machine: MachineKind,
    /// Plot each string's probability against its programs and its compression bound
    #[arg(long, global = true, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

/// The machines whose programs are enumerated.
#[derive(Clone, clap::Subcommand)]
pub enum MachineKind {
    /// Count the outputs of all Turing machines of a few states and two symbols
    Turing {
        /// The number of states, from 1 to 5
        #[arg(long, value_name = "N", default_value_t = 3)]
        states: usize,
        /// The steps that a machine may take, up to 10000 [default: enough for all that halt; 500 for
        /// five states]
        #[arg(long, value_name = "N")]
        steps: Option<usize>,
        /// List only strings of up to this length
        #[arg(long, value_name = "N")]
        max_length: Option<usize>,
        /// List only the least of a string, its mirror image and their complements, whose counts agree
        #[arg(long)]
        distinct: bool,
    },
    /// Bound M(x) from below, by dovetailing the programs of a universal monotone machine
    Monotone {
        /// The budget, up to 10^10, of which a program of L bits gets one part in 2^L
        #[arg(long, value_name = "N", default_value_t = Dovetail::default().steps)]
        steps: u64,
        /// List strings of up to this length, at most 32
        #[arg(long, value_name = "N", default_value_t = Dovetail::default().max_length)]
        max_length: usize,
    },
}

impl Request for EnumerateRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let plot = prepare_plot(self.plot.as_deref(), [])?;
        match self.machine {
            MachineKind::Turing { states, steps, max_length, distinct } => {
                let outputs = Turing { states, steps, max_length, distinct }
                    .enumerate(frontend.progress())?;
                report(frontend, outputs, plot, OutputDistribution::figure)
            }
            MachineKind::Monotone { steps, max_length } => {
                let bounds = Dovetail { steps, max_length }.enumerate(frontend.progress())?;
                report(frontend, bounds, plot, LowerBounds::figure)
            }
        }
    }
}

/// Outputs `result`, also if its plot fails. The figure needs an estimate for each string.
fn report<R: Report>(
    frontend: &impl Frontend,
    result: R,
    plot: Option<PlotFile>,
    build_figure: fn(&R, &Estimator) -> Result<Figure>,
) -> Result<()> {
    let estimator = Estimator { progress: frontend.progress().clone(), ..Estimator::default() };
    let plot_result = plot.map_or(Ok(()), |plot| plot.write(&build_figure(&result, &estimator)?));
    report_all(frontend, [result]).and(plot_result)
}
