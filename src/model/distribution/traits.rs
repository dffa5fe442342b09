//! The interface of a model that outputs whole distributions.

use crate::data::Symbol;
use crate::error::Result;

/// A source of predictors, which holds the data that they share, such as weights.
///
/// A [`UserModel`](crate::hypothesis::UserModel) makes it a hypothesis or a code.
pub trait DistributionModel: Send + Sync {
    /// Creates a predictor of the symbols `0..alphabet_size`, before any symbol. Predictors must be
    /// independent of each other, and give equal results for equal calls.
    fn create_predictor(&self, alphabet_size: usize) -> Result<Box<dyn DistributionPredictor>>;
}

/// The state of a [`DistributionModel`] on one sequence.
///
/// A distribution has a finite, non-negative value for each symbol. The values must sum to 1 within
/// 0.001, and are then normalised. An error from any method ends the operation, which returns it.
pub trait DistributionPredictor: Send {
    /// Appends the next symbol's distribution to the empty `probabilities`. It is called exactly
    /// once before each [`update`](Self::update).
    fn predict(&mut self, probabilities: &mut Vec<f64>) -> Result<()>;

    /// Updates the state with the observed `symbol`.
    fn update(&mut self, symbol: Symbol) -> Result<()>;

    /// Does the work of [`predict`](Self::predict) and [`update`](Self::update) for each of
    /// `symbols`. Returns the distributions in row-major order with their shape, `[symbols.len(),
    /// alphabet_size]`; or `None`, with the state unchanged, if batches are not supported.
    ///
    /// The rows are checked against `predict`, which may be called once before this method. An
    /// implementation that starts from the initial state in each call is detected and not used.
    fn predict_all(&mut self, _symbols: &[Symbol]) -> Result<Option<(Vec<f64>, [usize; 2])>> {
        Ok(None)
    }
}
