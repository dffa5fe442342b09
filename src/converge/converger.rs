//! The options of a convergence measurement, and the execution of its trials.

use std::sync::Arc;

use super::{Tally, Trial};
use crate::code::{Machine, Opcode};
use crate::data::{InputFormat, Reading, Source};
use crate::error::{Error, Result};
use crate::estimate::Codes;
use crate::hypothesis::{Class, Hypotheses, PredictorConfig, Spec};
use crate::message::{Parameter, message};
use crate::parallel::for_each_in_order;
use crate::progress::Progress;

/// Measures the convergence of a mixture on a file, or on many samples from a known source.
#[derive(Clone)]
pub struct Converger {
    /// The hypotheses of the mixture. By default, the light set for a source and the full set for a
    /// file.
    pub hypotheses: Hypotheses,
    /// The names of codes to compare with the hypotheses, or `all`, or `none`.
    pub codes: Vec<String>,
    /// The machine that provides those codes.
    pub machine: Machine,
    /// The number of symbols in each trial of a source.
    pub length: usize,
    /// The number of trials of a source.
    pub trials: usize,
    /// The random seed of the trials.
    pub seed: u64,
    /// The input options for a file. For a source, they can specify the alphabet.
    pub reading: Reading,
    /// The executor of the trials. If `None`, they all run in this process.
    pub runner: Option<Arc<dyn Runner>>,
    /// The progress reporter.
    pub progress: Progress,
}

/// Runs trials outside this process. Each trial depends only on the converger's options and its
/// index.
pub trait Runner: Send + Sync {
    /// Adds the trials of `converger` to `tally`, in order. `run_trial` runs one of them locally.
    fn run(
        &self,
        converger: &Converger,
        run_trial: &(dyn Fn(usize) -> Result<Trial> + Sync),
        tally: &mut Tally,
    ) -> Result<()>;
}

impl Default for Converger {
    fn default() -> Self {
        let codes = ["ppmd", "lzma", "deflate"].map(String::from).into();
        let (hypotheses, machine, reading, runner, progress) = Default::default();
        Self {
            hypotheses,
            codes,
            machine,
            length: 1000,
            trials: 200,
            seed: 1,
            reading,
            runner,
            progress,
        }
    }
}

impl Converger {
    /// The maximum number of symbols in a trial.
    pub const MAX_LENGTH: usize = 1_000_000_000;
    /// The maximum number of trials.
    pub const MAX_TRIALS: usize = 1_000_000;

    /// Returns the alphabet and length of the trials of `source`.
    pub(super) fn resolve_config(&self, source: &Spec) -> Result<PredictorConfig> {
        let sizes =
            [("length", self.length, Self::MAX_LENGTH), ("trials", self.trials, Self::MAX_TRIALS)];
        if let Some((name, _, limit)) =
            sizes.iter().find(|(_, size, limit)| !(1..=*limit).contains(size))
        {
            return Err(Error::limit(message!(
                "{} must be from 1 to {limit}",
                Parameter::new(name)
            )));
        }
        let Reading { form, range, alphabet, .. } = &self.reading;
        let spelling = if form.is_some() || range.is_some() || alphabet.is_some() {
            let explicit_reading =
                Reading { form: form.or(range.map(|_| InputFormat::Ints)), ..self.reading.clone() };
            let empty = Source::Memory { name: "source".into(), bytes: Vec::new() };
            explicit_reading.read(&empty)?.spelling().clone()
        } else {
            source.infer_spelling()?
        };
        if spelling.alphabet().size() < 2 {
            return Err(Error::invalid(message!(
                "a source needs two symbols or more; specify them with {} or {}",
                Parameter::new("alphabet"),
                Parameter::new("range")
            )));
        }
        Ok(PredictorConfig::new(spelling, self.length)?.with_progress(&self.progress))
    }

    pub(super) fn resolve_opcodes(&self) -> Result<Vec<Opcode>> {
        match &self.codes[..] {
            [] => Ok(Vec::new()),
            [name] if name.eq_ignore_ascii_case("none") => Ok(Vec::new()),
            names => Codes::from_names(names).resolve(&self.machine),
        }
    }

    pub(super) fn create_tally(
        &self,
        class: &Class,
        opcodes: &[Opcode],
        positions: &[usize],
    ) -> Tally {
        let members = class.members().iter().map(|member| (member.name.clone(), member.prior_bits));
        let codes = opcodes.iter().map(|&opcode| self.machine.code(opcode));
        let user_codes = codes.clone().filter(|code| code.relative_to().is_some());
        let mut relative_to = self.hypotheses.list_model_names();
        relative_to.extend(user_codes.map(|code| code.name().into()));
        Tally::new(positions, members, codes.map(|code| code.name().into()), relative_to)
    }

    pub(super) fn run_trials(
        &self,
        run_trial: &(dyn Fn(usize) -> Result<Trial> + Sync),
        tally: &mut Tally,
    ) -> Result<()> {
        if let Some(runner) = &self.runner {
            return runner.run(self, run_trial, tally);
        }
        let indices = Vec::from_iter(0..self.trials);
        for_each_in_order(&indices, |&index| run_trial(index), |trial| tally.add(&trial?))
    }
}
