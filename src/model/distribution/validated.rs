//! Validation of a [`DistributionPredictor`]'s output, and the order of calls to it.

use std::fmt::Display;
use std::sync::Arc;

use super::{DistributionModel, DistributionPredictor};
use crate::data::Symbol;
use crate::error::{Error, Result};
use crate::progress::Progress;

/// The maximum difference between 1 and the sum of a distribution.
const SUM_TOLERANCE: f64 = 1e-3;

/// A model, with all that is needed to create its predictors and to report their errors.
pub(crate) struct PredictorFactory {
    /// The model's name in errors.
    pub name: String,
    pub model: Arc<dyn DistributionModel>,
    /// At most 2¹⁶.
    pub alphabet_size: usize,
    /// The length of the y of K(x|y), which precedes the sequence.
    pub given_length: usize,
    /// Checked before each prediction, as one may be slow.
    pub progress: Progress,
}

impl PredictorFactory {
    /// Creates a predictor in its initial state. Its errors count symbols from `position`.
    pub(super) fn create_predictor(
        self: &Arc<Self>,
        position: usize,
    ) -> Result<ValidatedPredictor> {
        let predictor = self.model.create_predictor(self.alphabet_size)?;
        Ok(ValidatedPredictor { factory: self.clone(), predictor, position, row: Vec::new() })
    }

    /// Creates an error about the prediction of the symbol at `position`.
    pub(super) fn create_error(&self, position: usize, cause: impl Display) -> Error {
        let location = match position.checked_sub(self.given_length) {
            Some(index) => format!("index {index}"),
            None => format!("index {position} of the given sequence"),
        };
        Error::invalid(format!("model '{}', symbol at {location}: {cause}", self.name))
    }

    /// Fails unless each of `rows` is a distribution. `method` returned them for the symbols from
    /// `position`.
    fn validate_rows(&self, method: &str, position: usize, rows: &[f64]) -> Result<()> {
        // A NaN or an infinity fails the comparison of the sum.
        let is_distribution = |row: &[f64]| {
            let (sum, has_negative) =
                row.iter().fold((0.0, false), |(sum, has_negative), &value| {
                    (sum + value, has_negative | (value < 0.0))
                });
            !has_negative && (sum - 1.0).abs() <= SUM_TOLERANCE
        };
        let mut rows = rows.chunks_exact(self.alphabet_size).enumerate();
        let Some((offset, row)) = rows.find(|(_, row)| !is_distribution(row)) else {
            return Ok(());
        };
        let cause = match row.iter().position(|&value| value < 0.0 || !value.is_finite()) {
            Some(symbol) => format!(
                "{method} returned the probability {} for symbol {symbol}; \
                 it must be finite and not negative",
                row[symbol]
            ),
            None => format!(
                "{method} returned probabilities that sum to {}; \
                 the sum must be within {SUM_TOLERANCE} of 1",
                row.iter().sum::<f64>()
            ),
        };
        Err(self.create_error(position + offset, cause))
    }
}

/// A predictor whose rows are valid, and whose `predict` runs exactly once before each `update`.
pub(super) struct ValidatedPredictor {
    factory: Arc<PredictorFactory>,
    predictor: Box<dyn DistributionPredictor>,
    position: usize,
    /// The next symbol's distribution, or empty if it has not been requested.
    row: Vec<f64>,
}

impl ValidatedPredictor {
    /// Returns the next symbol's distribution, not normalised.
    pub fn predict(&mut self) -> Result<&[f64]> {
        if self.row.is_empty() {
            self.factory.progress.check_interrupted()?;
            let result = self.predictor.predict(&mut self.row);
            result.map_err(|error| self.locate_error(error))?;
            let (length, expected) = (self.row.len(), self.factory.alphabet_size);
            if length != expected {
                let cause = format!("predict returned {length} probabilities; expected {expected}");
                return Err(self.factory.create_error(self.position, cause));
            }
            self.factory.validate_rows("predict", self.position, &self.row)?;
        }
        Ok(&self.row)
    }

    pub fn update(&mut self, symbol: Symbol) -> Result<()> {
        self.predict()?;
        self.advance(1);
        self.predictor.update(symbol)
    }

    /// Predicts and learns `symbols`, and returns their rows, unless batches are not supported.
    pub fn predict_all(&mut self, symbols: &[Symbol]) -> Result<Option<Vec<f64>>> {
        self.factory.progress.check_interrupted()?;
        let result = self.predictor.predict_all(symbols).map_err(|error| self.locate_error(error));
        let Some((rows, shape)) = result? else { return Ok(None) };
        let expected = [symbols.len(), self.factory.alphabet_size];
        if shape != expected || rows.len() != expected[0] * expected[1] {
            let cause = format!(
                "predict_all returned {} values of shape {shape:?}; expected the shape \
                 {expected:?}, with a row for each symbol",
                rows.len()
            );
            return Err(self.factory.create_error(self.position, cause));
        }
        self.factory.validate_rows("predict_all", self.position, &rows)?;
        self.advance(symbols.len());
        Ok(Some(rows))
    }

    /// Adds the model's name and the symbol's index to an error about invalid output.
    fn locate_error(&self, error: Error) -> Error {
        match error {
            Error::Invalid(cause) => self.factory.create_error(self.position, cause),
            other => other,
        }
    }

    fn advance(&mut self, symbol_count: usize) {
        self.position += symbol_count;
        self.row.clear();
    }
}
