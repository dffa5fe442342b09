//! Upper bounds on Kolmogorov complexity: K(x) is at most the length of the shortest program found.

mod measured;
mod profile;
mod result;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

pub use profile::{Method, Profile, Window};
pub use result::{CodeLength, Estimate, Failure};

use self::measured::{measure_sequence, measure_source};
use self::profile::{Profiler, resolve_window_size};
use crate::bits::BitWriter;
use crate::code::{
    Effort, Known, Machine, Opcode, OrderLengthCache, PrimedPredictorCache, Program, Task,
};
use crate::data::{Decoded, Provenance, Reading, Sequence, Source};
use crate::error::{Error, Result};
use crate::math::neg_log2_sum_exp2;
use crate::measures::{Measure, Measures};
use crate::parallel::for_each_in_order;
use crate::progress::Progress;

/// The selection of codes to run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Codes {
    /// The codes that are applicable to the input, each stopped once it exceeds the best length.
    #[default]
    Auto,
    /// Every code, run to completion.
    All,
    /// The codes with these names, each run to completion.
    Named(Vec<String>),
}

impl Codes {
    /// Parses a list of code names: an empty list selects [`Self::Auto`], and `all` every code.
    pub fn from_names(names: &[String]) -> Self {
        match names {
            [] => Self::Auto,
            [single_name] if single_name.eq_ignore_ascii_case("all") => Self::All,
            _ => Self::Named(names.to_vec()),
        }
    }

    /// Returns the selected codes of `machine` in opcode order. Codes that are
    /// [relative](crate::code::Descriptor::relative_to) to an object or a command are always
    /// selected.
    pub fn resolve(&self, machine: &Machine) -> Result<Vec<Opcode>> {
        let Self::Named(names) = self else { return Ok(machine.opcodes().collect()) };
        let named_opcodes =
            names.iter().map(|name| machine.find_opcode(name)).collect::<Result<Vec<_>>>()?;
        let is_selected = |opcode: &Opcode| {
            named_opcodes.contains(opcode) || machine.code(*opcode).relative_to().is_some()
        };
        Ok(machine.opcodes().filter(is_selected).collect())
    }
}

/// Searches for short programs.
#[derive(Clone, Default)]
pub struct Estimator {
    /// The machine that the bounds are relative to.
    pub machine: Machine,
    /// The codes to run.
    pub codes: Codes,
    /// The search effort.
    pub effort: Effort,
    /// The input options with which [`estimate_each`](Self::estimate_each) reads a source.
    pub reading: Reading,
    /// The y of K(x|y).
    pub given: Option<Sequence>,
    /// The numbers of y before binning. If they are set and `reading` has bins,
    /// [`estimate_each`](Self::estimate_each) replaces `given` by their indices in the bins of x.
    pub given_values: Option<Sequence>,
    /// Whether to run the shortest program and check its output.
    pub verify: bool,
    /// Additional measures to report with the bound.
    pub measures: Vec<Measure>,
    /// Whether to compute the code length of each window of the input.
    pub profile: bool,
    /// The profile's window size in symbols. By default there are 40 to 100 windows.
    pub window: Option<NonZeroUsize>,
    /// The progress tracker.
    pub progress: Progress,
}

impl Estimator {
    /// Bounds K(x), or K(x|y) if a y is given.
    pub fn estimate(&self, sequence: &Sequence) -> Result<Estimate> {
        self.estimate_task(self.create_task(sequence), measure_sequence(&self.measures, sequence)?)
    }

    fn estimate_task(&self, task: Task, mut measures: Measures) -> Result<Estimate> {
        let sequence = task.sequence;
        let window =
            self.profile.then(|| resolve_window_size(self.window, sequence.len())).transpose()?;
        measures.measures_ignore_given = self.given.is_some() && !self.measures.is_empty();
        let (mut programs, failures) = self.search_programs(&task)?;
        let prior_bits =
            neg_log2_sum_exp2(programs.iter().map(|program| program.length().as_f64()));
        let mut seen_opcodes = BTreeSet::new();
        programs.retain(|program| seen_opcodes.insert(program.opcode));
        let Some(shortest) = programs.first() else {
            let message =
                "none of the chosen codes has a program for this input; add literal to them";
            return Err(failures.first().map_or(Error::invalid(message), Failure::to_error));
        };
        let relative_to = self.machine.code(shortest.opcode).descriptor.relative_to.clone();
        let is_external = relative_to.is_some();
        if self.verify && !is_external {
            self.machine.verify(shortest, &task)?;
        }
        let profiler = window.map(|window| Profiler { machine: &self.machine, task, window });
        let allows_fallback = !matches!(self.codes, Codes::Named(_));
        let profile = profiler
            .map(|profiler| profiler.compute_profile(shortest, allows_fallback))
            .transpose()?;
        let codes: Vec<_> =
            programs.iter().map(|program| self.summarise_program(program)).collect();
        let CodeLength { code, bits, description } = self.summarise_program(shortest);
        let (input, symbol_count, verified) =
            (String::new(), sequence.len(), self.verify || is_external);
        let compared_codes = match self.codes {
            Codes::Auto => Vec::new(),
            _ => self
                .resolve_opcodes()?
                .iter()
                .map(|&opcode| self.machine.code(opcode).name().into())
                .collect(),
        };
        Ok(Estimate {
            input,
            symbols: symbol_count,
            bits,
            code,
            description,
            prior_bits,
            codes,
            verified,
            external: is_external,
            relative_to,
            failures,
            provenance: Provenance::default(),
            line: None,
            measures,
            profile,
            alphabet: sequence.alphabet(),
            compared_codes,
        })
    }

    /// Estimates `sources` in parallel, and passes the results to `emit` in order. A source's error
    /// is passed on as its result; only an error from `emit`, an [`Error::Callback`] or an
    /// interruption aborts the batch.
    pub fn estimate_each(
        &self,
        sources: &[Source],
        mut emit: impl FnMut(Result<Estimate>) -> Result<()> + Send,
    ) -> Result<()> {
        self.resolve_opcodes()?;
        let pending_stage = self.progress.start_stage(sources.iter().map(Source::size_hint).sum());
        let predictor_cache = (sources.len() > 1).then(PrimedPredictorCache::default);
        let estimate_source = |source: &Source| {
            pending_stage.cancel_steps(source.size_hint());
            self.estimate_source(source, predictor_cache.as_ref())
        };
        for_each_in_order(sources, estimate_source, |result: Result<Estimate>| match result {
            Err(error) if error.is_fatal() => Err(error),
            result => emit(result),
        })
    }

    fn estimate_source(
        &self,
        source: &Source,
        predictor_cache: Option<&PrimedPredictorCache>,
    ) -> Result<Estimate> {
        // The measures may read the source again, which a pipe does not allow.
        let loaded = (!self.measures.is_empty()).then(|| source.clone().load()).transpose()?;
        let (Decoded { sequence, mut provenance }, binning) =
            self.reading.decode_with_bins(loaded.as_ref().unwrap_or(source))?;
        let input = source.name();
        let add_name = |error: Error| error.with_context(&input);
        let measures =
            loaded.map(|loaded| measure_source(&self.measures, &self.reading, &loaded, &sequence));
        let measures = measures.transpose().map_err(add_name)?.unwrap_or_default();
        let binned_given = (binning.zip(self.given_values.as_ref()))
            .map(|(binning, values)| binning.assign_bins(values))
            .transpose()?;
        let mut task = self.create_task(&sequence);
        if let Some(given) = &binned_given {
            // The cache assumes that all inputs have the same y.
            task.known.given = Some(given);
            provenance.input_notes.push("The given input is quantised by the same edges.".into());
        } else {
            task.known.predictor_cache = predictor_cache;
        }
        let estimate = self.estimate_task(task, measures).map_err(add_name)?;
        Ok(Estimate { input, provenance, ..estimate })
    }

    /// Creates the task of encoding `sequence` with these options.
    pub fn create_task<'a>(&'a self, sequence: &'a Sequence) -> Task<'a> {
        let mut task = Task { effort: self.effort, ..Task::new(sequence, &self.progress) };
        task.known.given = self.given.as_ref();
        task
    }

    /// Returns every program found, shortest first. With `verify`, the first keeps its bits.
    pub fn find_programs(&self, task: &Task) -> Result<Vec<Program>> {
        self.search_programs(task).map(|(programs, _)| programs)
    }

    fn search_programs(&self, task: &Task) -> Result<(Vec<Program>, Vec<Failure>)> {
        // An unrelated y can lengthen a program, so each code also runs without it:
        // K(x|y) ≤ K(x) + 1.
        let priming_modes: &[bool] =
            if task.known.given.is_some() { &[true, false] } else { &[false] };
        let order_cache = OrderLengthCache::new(task.sequence);
        let known = Known { order_cache: Some(&order_cache), ..task.known };
        let is_pruning = self.codes == Codes::Auto;
        let (mut programs, mut failures) = (Vec::new(), Vec::new());
        let mut ordered_opcodes = self.resolve_opcodes()?;
        ordered_opcodes.sort_by_key(|&opcode| !self.machine.code(opcode).descriptor.has_priority);
        for opcode in ordered_opcodes {
            let code = self.machine.code(opcode);
            for &is_primed in priming_modes
                .iter()
                .filter(|&&is_primed| !is_primed || code.supports_conditioning())
            {
                self.progress.check_interrupted()?;
                let task = Task {
                    known,
                    best_length: programs.iter().map(Program::length).min().filter(|_| is_pruning),
                    ..*task
                };
                if code.relative_to().is_some() {
                    match self.encode_and_verify(opcode, is_primed, &task) {
                        Ok(program) => programs.extend(program),
                        Err(error) if error.is_fatal() => return Err(error),
                        Err(error) => failures
                            .push(Failure { code: code.name().into(), cause: (&error).into() }),
                    }
                } else if !is_pruning || code.is_applicable(&task.keep_given(is_primed)) {
                    let out = if self.verify { BitWriter::new() } else { BitWriter::new_counter() };
                    programs.extend(self.machine.encode(opcode, is_primed, &task, out)?);
                }
                programs.sort_by_key(Program::length);
                programs.iter_mut().skip(1).for_each(|program| program.bits.discard_bits());
            }
        }
        Ok((programs, failures))
    }

    /// Runs the code to completion, ignoring the best length, and verifies its program.
    fn encode_and_verify(
        &self,
        opcode: Opcode,
        is_primed: bool,
        task: &Task,
    ) -> Result<Option<Program>> {
        let task = Task { best_length: None, ..*task };
        let program = self.machine.encode(opcode, is_primed, &task, BitWriter::new())?;
        program.iter().try_for_each(|program| self.machine.verify(program, &task))?;
        Ok(program)
    }

    fn resolve_opcodes(&self) -> Result<Vec<Opcode>> {
        let opcodes = self.codes.resolve(&self.machine)?;
        let supports_conditioning =
            |opcode: &Opcode| self.machine.code(*opcode).supports_conditioning();
        if self.given.is_some() && !opcodes.iter().any(supports_conditioning) {
            let conditional_code_names: Vec<_> = self
                .machine
                .opcodes()
                .filter(supports_conditioning)
                .map(|opcode| self.machine.code(opcode).name())
                .collect();
            return Err(Error::invalid(format!(
                "none of the chosen codes can be primed with a given input; these can: {}",
                conditional_code_names.join(", ")
            )));
        }
        Ok(opcodes)
    }

    fn summarise_program(&self, program: &Program) -> CodeLength {
        let ignores_given = self.given.is_some() && !program.is_primed;
        CodeLength {
            code: self.machine.code(program.opcode).name().into(),
            bits: program.length(),
            description: program.description.clone()
                + if ignores_given { ", ignoring the given input" } else { "" },
        }
    }
}
