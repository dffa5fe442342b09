//! The adapter from whole distributions to a [`Predictor`]'s binary decisions.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::driver::Driver;
use super::{PredictorFactory, Purpose};
use crate::data::{Alphabet, Symbol};
use crate::error::{Error, Result};
use crate::model::{Categorical, Predictor, Uniform};

/// The arithmetic coder's minimum probability of a decision. Clamping to it changes no program, and
/// makes the log loss of a symbol of probability 0 equal to its cost in the program.
const MIN_CODED_PROBABILITY: f64 = 1.0 / (1u64 << 32) as f64;

/// A [`DistributionModel`](super::DistributionModel) as a [`Predictor`].
///
/// A clone creates its own predictor on first use, and replays the history. After a failure the
/// model is not called again, and [`check_failure`](Predictor::check_failure) returns the error.
pub(crate) struct DistributionAdapter {
    alphabet: Alphabet,
    purpose: Purpose,
    /// `probabilities` takes `&self`, but calls the model.
    state: Mutex<State>,
}

enum State {
    Running(Box<RunningState>),
    /// The error, until it is reported.
    Failed(Option<Error>),
}

#[derive(Clone)]
struct RunningState {
    driver: Driver,
    /// The next symbol's distribution, once it has been requested.
    distribution: Option<Categorical>,
}

impl State {
    /// Runs `operation` and stores its error, unless one is stored. Returns whether it succeeded.
    fn try_run(&mut self, operation: impl FnOnce(&mut RunningState) -> Result<()>) -> bool {
        let Self::Running(state) = self else { return false };
        operation(state).map_err(|error| *self = Self::Failed(Some(error))).is_ok()
    }
}

impl RunningState {
    fn predict(&mut self, candidate: Symbol, bit_probabilities: &mut [f64]) -> Result<()> {
        let distribution = match &mut self.distribution {
            Some(distribution) => distribution,
            unset => unset.insert(Categorical::new(self.driver.predict()?)),
        };
        distribution.probabilities(candidate, bit_probabilities);
        Ok(())
    }

    fn update(&mut self, symbol: Symbol) -> Result<()> {
        self.distribution = None;
        self.driver.update(symbol)
    }

    fn predict_all(
        &mut self,
        alphabet: Alphabet,
        symbols: &[Symbol],
        bit_probabilities: &mut [f64],
    ) -> Result<()> {
        let (batch_length, depth) = (self.driver.max_batch_length(), alphabet.depth());
        for (symbols, bit_probabilities) in
            symbols.chunks(batch_length).zip(bit_probabilities.chunks_mut(batch_length * depth))
        {
            if let Some(mut rows) = self.driver.predict_batch(symbols)? {
                self.distribution = None;
                convert_rows(alphabet, &mut rows, symbols, bit_probabilities);
                continue;
            }
            for (&symbol, bit_probabilities) in
                symbols.iter().zip(bit_probabilities.chunks_mut(depth))
            {
                self.predict(symbol, bit_probabilities)?;
                self.update(symbol)?;
            }
        }
        Ok(())
    }
}

/// Writes the probabilities of the decisions of each of `symbols` under its row, which it overwrites.
fn convert_rows(
    alphabet: Alphabet,
    mut rows: &mut [f64],
    symbols: &[Symbol],
    bit_probabilities: &mut [f64],
) {
    alphabet.for_each_symbol(
        symbols,
        bit_probabilities,
        #[inline(always)]
        |alphabet, symbol, bit_probabilities| {
            let row =
                rows.split_off_mut(..alphabet.size() as usize).expect("a row for each symbol");
            Categorical::compute_path_probabilities(row, symbol, bit_probabilities);
        },
    );
}

impl DistributionAdapter {
    /// Creates a predictor for about `length` symbols. The model is first called when it is used.
    pub fn new(factory: PredictorFactory, purpose: Purpose, length: usize) -> Self {
        let alphabet = Alphabet::with_max_symbol(factory.alphabet_size as Symbol - 1);
        let state =
            RunningState { driver: Driver::new(factory, purpose, length), distribution: None };
        Self { alphabet, purpose, state: State::Running(Box::new(state)).into() }
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_state_mut(&mut self) -> &mut State {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn clamp_for_coding(&self, bit_probabilities: &mut [f64]) {
        if self.purpose == Purpose::Coding {
            let (min, max) = (MIN_CODED_PROBABILITY, 1.0 - MIN_CODED_PROBABILITY);
            bit_probabilities.iter_mut().for_each(|p_one| *p_one = p_one.clamp(min, max));
        }
    }
}

impl Clone for DistributionAdapter {
    fn clone(&self) -> Self {
        let state = match &*self.lock_state() {
            State::Running(state) => State::Running(state.clone()),
            State::Failed(_) => State::Failed(None),
        };
        Self { state: state.into(), ..*self }
    }
}

impl Predictor for DistributionAdapter {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        if !self.lock_state().try_run(|state| state.predict(candidate, bit_probabilities)) {
            Uniform(self.alphabet).probabilities(candidate, bit_probabilities);
        }
        self.clamp_for_coding(bit_probabilities);
    }

    fn update(&mut self, symbol: Symbol) {
        self.get_state_mut().try_run(|state| state.update(symbol));
    }

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        let alphabet = self.alphabet;
        if !self
            .get_state_mut()
            .try_run(|state| state.predict_all(alphabet, symbols, bit_probabilities))
        {
            Uniform(alphabet).predict_all(symbols, bit_probabilities);
        }
        self.clamp_for_coding(bit_probabilities);
    }

    fn check_failure(&mut self) -> Result<()> {
        let State::Failed(error) = self.get_state_mut() else { return Ok(()) };
        Err(error.take().unwrap_or_else(|| Error::internal("a model was used after its failure")))
    }
}
