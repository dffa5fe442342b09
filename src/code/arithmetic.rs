//! Arithmetic coding, which makes a code from any predictor.

use super::predictor_cache::CacheKey;
use super::symbols::{read_symbols, write_symbols};
use super::{Code, Known, Task};
use crate::bits::{BitReader, BitWriter};
use crate::data::{Alphabet, MAX_BYTES, Sequence};
use crate::error::{Error, Result};
use crate::model::Predictor;

/// The member of a [`Model`] selected for a sequence.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// The member's parameters, in a prefix code.
    pub parameters: BitWriter,
    /// A description of the member.
    pub description: String,
}

impl Fit {
    /// Creates a fit whose parameters are written by `write`.
    pub fn new(description: impl Into<String>, write: impl FnOnce(&mut BitWriter)) -> Self {
        let mut parameters = BitWriter::new();
        write(&mut parameters);
        Self { parameters, description: description.into() }
    }
}

/// A parametric family of predictors.
///
/// The encoder also builds its predictor by decoding the parameters, so all information that passes
/// from `fit` to the predictor counts towards the program's length.
pub trait Model: Send + Sync {
    /// See [`Code::name`].
    fn name(&self) -> &str;

    /// Selects a member from the whole sequence. Returns `None` if no member is suitable.
    fn fit(&self, task: &Task) -> Result<Option<Fit>>;

    /// Reads a member's parameters, and builds it for a sequence of `length` symbols.
    fn build(
        &self,
        known: &Known,
        length: usize,
        parameters: &mut BitReader,
    ) -> Result<Box<dyn Predictor>>;

    /// See [`Code::supports_conditioning`]. A predictor is primed by training on y before x.
    fn supports_conditioning(&self) -> bool {
        true
    }

    /// Returns whether a member built for one length also supports any shorter sequence. Inputs
    /// much shorter than y then share one predictor, which trains on y once.
    fn supports_shorter_input(&self) -> bool {
        false
    }
}

/// A name and a function from an alphabet to a predictor form a model with no parameters.
impl<F: Fn(Alphabet) -> P + Send + Sync, P: Predictor + 'static> Model for (&str, F) {
    fn name(&self) -> &str {
        self.0
    }

    fn fit(&self, _: &Task) -> Result<Option<Fit>> {
        Ok(Some(Fit::new(self.0, |_| {})))
    }

    fn build(&self, known: &Known, _: usize, _: &mut BitReader) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(self.1(known.alphabet())))
    }

    fn supports_shorter_input(&self) -> bool {
        true
    }
}

/// The code of a [`Model`]: the length, the parameters, then the symbols, arithmetic-coded.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic<M>(pub M);

/// Inputs at least this many times shorter than y share a predictor.
const SHARED_LENGTH_DIVISOR: usize = 16;

impl<M: Model> Arithmetic<M> {
    /// Returns the length that the shared predictor is built for, if `length` symbols can use it.
    fn compute_shared_length(&self, known: &Known, length: usize) -> Option<usize> {
        let max_length = known.given?.len() / SHARED_LENGTH_DIVISOR;
        (self.0.supports_shorter_input() && length <= max_length).then_some(max_length)
    }

    /// Builds the predictor that `fit` specifies for `task`, before any symbol of x.
    fn build_fitted_predictor(&self, task: &Task, fit: &Fit) -> Result<Box<dyn Predictor>> {
        let (known, length, parameters) = (&task.known, task.sequence.len(), &fit.parameters);
        let build_primed = || self.build_primed_predictor(known, length, &mut parameters.reader());
        match (known.predictor_cache, known.given, self.compute_shared_length(known, length)) {
            (Some(cache), Some(given), Some(length)) => cache.get_or_build(
                &CacheKey { model: self.0.name(), parameters, length, given },
                build_primed,
            ),
            _ => build_primed(),
        }
    }

    fn build_primed_predictor(
        &self,
        known: &Known,
        length: usize,
        parameters: &mut BitReader,
    ) -> Result<Box<dyn Predictor>> {
        let length = self.compute_shared_length(known, length).unwrap_or(length);
        let mut predictor = self.0.build(known, length, parameters)?;
        if let Some(given) = known.given {
            let stage = known.progress.start_stage(given.len() as u64);
            predictor.scan_sequence(given, |symbols, _| {
                stage.advance(symbols.len() as u64).map(|()| true)
            })?;
        }
        Ok(predictor)
    }
}

impl<M: Model> Code for Arithmetic<M> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        let Some(fit) = self.0.fit(task)? else { return Ok(None) };
        out.write_natural(task.sequence.len() as u64);
        out.append(&fit.parameters);
        if task.exceeds_best_length(out.length()) {
            return Ok(None);
        }
        let mut predictor = self.build_fitted_predictor(task, &fit)?;
        Ok(write_symbols(&mut *predictor, task, out)?.then_some(fit.description))
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        let length = input.read_bounded_natural(MAX_BYTES)?;
        let mut predictor = self.build_primed_predictor(known, length, input)?;
        match read_symbols(&mut *predictor, known, length, input) {
            // A predictor's failure can make the input look invalid, so it takes precedence.
            result @ (Ok(_) | Err(Error::NotAProgram(_))) => predictor.check_failure().and(result),
            result => result,
        }
    }

    fn supports_conditioning(&self) -> bool {
        self.0.supports_conditioning()
    }

    fn build_predictor(&self, task: &Task) -> Result<Option<Box<dyn Predictor>>> {
        let given = task.known.given.map(|given| given.transcode(task.known.spelling));
        let task = &Task { known: Known { given: given.as_deref(), ..task.known }, ..*task };
        self.0.fit(task)?.map(|fit| self.build_fitted_predictor(task, &fit)).transpose()
    }
}
