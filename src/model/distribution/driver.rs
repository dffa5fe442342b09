//! The choice between batched and stepwise calls to a model, and the replay of its history.

use std::sync::Arc;

use super::PredictorFactory;
use super::batch_check::{
    BatchSupport, check_agreement, check_batch_support, check_synthetic_symbols,
};
use super::validated::ValidatedPredictor;
use crate::data::Symbol;
use crate::error::Result;

/// The maximum number of symbols on which `predict_all` is compared with `predict` row by row.
const MAX_PREFIX_LENGTH: usize = 256;

/// The maximum number of probabilities in a batch: 32 MiB.
const MAX_BATCH_VALUES: usize = 1 << 22;

/// The maximum number of symbols in a batch, which bounds the distance between two checks.
const MAX_BATCH_LENGTH: usize = 1 << 13;

/// What the predictions are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Log losses and forecasts, which tolerate the rounding differences of `predict_all`.
    Prediction,
    /// Arithmetic coding. The encoder must make the same calls as the decoder, so `predict_all` is
    /// checked but not used.
    Coding,
}

/// Runs a model along one sequence.
pub(super) struct Driver {
    factory: Arc<PredictorFactory>,
    /// False for coding, and for a sequence that the checked prefix covers.
    allows_batches: bool,
    /// The length of the prefix on which `predict_all` is checked.
    prefix_length: usize,
    /// `None` until that prefix is known. Calls are stepwise until then.
    batch_support: Option<BatchSupport>,
    history: Vec<u16>,
    /// A predictor that has learned `history`, created on demand.
    predictor: Option<ValidatedPredictor>,
}

impl Clone for Driver {
    fn clone(&self) -> Self {
        let (factory, history) = (self.factory.clone(), self.history.clone());
        Self { factory, history, predictor: None, ..*self }
    }
}

impl Driver {
    /// Creates a driver for about `length` symbols, after the given ones.
    pub fn new(factory: PredictorFactory, purpose: Purpose, length: usize) -> Self {
        let max_length = MAX_PREFIX_LENGTH.min(MAX_BATCH_VALUES / factory.alphabet_size);
        let length = factory.given_length + length;
        Self {
            prefix_length: length.clamp(1, max_length),
            factory: Arc::new(factory),
            allows_batches: purpose == Purpose::Prediction && length > max_length,
            batch_support: None,
            history: Vec::new(),
            predictor: None,
        }
    }

    /// Returns the maximum number of symbols for [`predict_batch`](Self::predict_batch).
    pub fn max_batch_length(&self) -> usize {
        MAX_BATCH_LENGTH.min(MAX_BATCH_VALUES / self.factory.alphabet_size)
    }

    /// Returns the next symbol's distribution, not normalised.
    pub fn predict(&mut self) -> Result<&[f64]> {
        self.get_or_create_predictor()?.predict()
    }

    pub fn update(&mut self, symbol: Symbol) -> Result<()> {
        self.check_prefix(&[symbol])?;
        self.get_or_create_predictor()?.update(symbol)?;
        self.history.push(symbol as u16);
        Ok(())
    }

    /// Predicts and learns `symbols`, and returns their rows. Returns `None`, and learns nothing,
    /// if they must be predicted stepwise.
    pub fn predict_batch(&mut self, symbols: &[Symbol]) -> Result<Option<Vec<f64>>> {
        self.check_prefix(symbols)?;
        if !self.is_batched() {
            return Ok(None);
        }
        let (position, expected_row) = (self.history.len(), self.predict()?.to_vec());
        let Some(rows) = self.get_or_create_predictor()?.predict_all(symbols)? else {
            return Ok(None);
        };
        let first_row = &rows[..expected_row.len()];
        check_agreement(&self.factory, position, first_row, &expected_row)?;
        // The first row that differs from the others settles an inconclusive check.
        if self.batch_support == Some(BatchSupport::Inconclusive)
            && let Some(index) = rows.chunks_exact(first_row.len()).position(|row| row != first_row)
        {
            let batch_support = check_batch_support(&self.factory, &symbols[..=index], position)?;
            if batch_support == BatchSupport::Unusable {
                (self.batch_support, self.predictor) = (Some(batch_support), None);
                return Ok(None);
            }
            // If a new predictor's rows were all equal, this one's differed because of its state.
            self.batch_support = Some(BatchSupport::Stateful);
        }
        self.history.extend(symbols.iter().map(|&symbol| symbol as u16));
        Ok(Some(rows))
    }

    fn is_batched(&self) -> bool {
        self.allows_batches
            && self.batch_support.is_some_and(|support| support != BatchSupport::Unusable)
    }

    /// Checks `predict_all`, if the history followed by `symbols` first completes the prefix.
    fn check_prefix(&mut self, symbols: &[Symbol]) -> Result<()> {
        if self.batch_support.is_none() && self.history.len() + symbols.len() >= self.prefix_length
        {
            let known =
                self.history.iter().map(|&symbol| symbol.into()).chain(symbols.iter().copied());
            let prefix = Vec::from_iter(known.take(self.prefix_length));
            self.batch_support = Some(match check_batch_support(&self.factory, &prefix, 0)? {
                BatchSupport::Inconclusive if self.allows_batches => {
                    check_synthetic_symbols(&self.factory, prefix.len())?
                }
                batch_support => batch_support,
            });
        }
        Ok(())
    }

    fn get_or_create_predictor(&mut self) -> Result<&mut ValidatedPredictor> {
        match self.predictor {
            Some(ref mut predictor) => Ok(predictor),
            None => self.replay_history().map(|predictor| self.predictor.insert(predictor)),
        }
    }

    fn replay_history(&self) -> Result<ValidatedPredictor> {
        let mut predictor = self.factory.create_predictor(0)?;
        for block in self.history.chunks(self.max_batch_length()) {
            let symbols = Vec::from_iter(block.iter().map(|&symbol| Symbol::from(symbol)));
            if !self.is_batched() || predictor.predict_all(&symbols)?.is_none() {
                symbols.into_iter().try_for_each(|symbol| predictor.update(symbol))?;
            }
        }
        Ok(predictor)
    }
}
