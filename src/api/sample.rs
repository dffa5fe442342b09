//! The request of `sample`.

use std::path::PathBuf;

use super::request::{
    Frontend, Request, check_requirement, check_unset, prepare_plot, report_and_plot,
};
use crate::error::Result;
use crate::message::Parameter;
use crate::select::dnf::Recovery;
use crate::universal::{Distribution, Formula, Sampler};

/// Draw vectors of bits, the simpler the likelier, as a table of examples for 'select dnf'
#[derive(Clone, clap::Args)]
#[command(after_help = "Examples:
  kolmos sample --variables 8 --formula 'x1 & x2 | x3 & !x4' | kolmos select dnf -
  kolmos sample --variables 12 --formula 'x1 x2 x3 x4 x5 x6 x7 x8' --trials 20 --plot needed.svg")]
pub struct SampleRequest {
    /// The bits in a vector, up to 64
    #[arg(long, value_name = "N")]
    pub variables: u32,
    /// The number of examples, up to 10^7
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub count: usize,
    /// Label each example by this formula, such as 'x1 & !x2 | x3'
    #[arg(long, value_name = "DNF")]
    pub formula: Option<Formula>,
    /// How to draw [default: simple]
    #[arg(long, value_enum, ignore_case = true)]
    pub distribution: Option<Distribution>,
    /// The same seed gives the same examples
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Print no examples, but how often the formula is learnt exactly in this many samples of each
    /// size up to the count, under both distributions
    #[arg(long, value_name = "N")]
    pub trials: Option<usize>,
    /// Plot those trials
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
}

impl Request for SampleRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let Self { variables, count, formula, distribution, seed, trials, plot } = self;
        check_requirement(("plot", plot.is_some()), ("trials", trials.is_some()))?;
        check_requirement(("trials", trials.is_some()), ("formula", formula.is_some()))?;
        let sampler = Sampler {
            variables,
            count,
            formula,
            distribution: distribution.unwrap_or_default(),
            seed,
        };
        let Some(trials) = trials else {
            let mut examples = sampler.sample_examples()?;
            let stage = frontend.progress().start_stage(count as u64);
            return frontend.report_each(|emit| {
                examples.try_for_each(|example| stage.advance(1).and_then(|()| emit(Ok(example))))
            });
        };
        check_unset(&[("distribution", distribution.is_some())], Parameter::new("trials"))?;
        let plot = prepare_plot(plot.as_deref(), [])?;
        let recovery = Recovery::measure(&sampler, trials, frontend.progress())?;
        report_and_plot(frontend, plot, |emit| emit(Ok(recovery)))
    }
}
