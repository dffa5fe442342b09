//! Sequential predictors: each assigns a probability to the next symbol, then updates its state.

mod categorical;
pub mod cm;
mod context_trie;
mod ctw;
mod distribution;
pub mod generator;
mod log_loss;
mod markov;
mod mixture;
pub(crate) mod monotone;
mod series;
mod stepwise;
mod uniform;
mod weights;

use dyn_clone::DynClone;

pub use categorical::Categorical;
pub(crate) use context_trie::Counts;
pub use ctw::ContextTreeWeighting;
pub(crate) use distribution::{DistributionAdapter, PredictorFactory, Purpose};
pub use distribution::{DistributionModel, DistributionPredictor};
pub(crate) use log_loss::{compute_log_losses, iter_log_losses};
pub use markov::Markov;
pub use mixture::Mixture;
pub use series::{Axis, ForecastMethod, Lattice, SeriesPredictor};
pub use uniform::Uniform;
pub use weights::Weights;

use crate::data::{Alphabet, Sequence, Symbol};
use crate::error::Result;

/// A probability measure on sequences, defined by its conditional next-symbol distributions.
///
/// A symbol is a [path](Alphabet::path) of binary decisions, so this trait covers alphabets of any
/// size, and predictions sum to 1 by construction. For bit-identical results on every CPU, use only
/// integer arithmetic, floating-point `+ − × ÷`, or `libm`.
pub trait Predictor: DynClone + Send + Sync {
    /// Returns the alphabet of the predicted symbols.
    fn alphabet(&self) -> Alphabet;

    /// Sets `bit_probabilities[level]` to the probability that the next symbol's bit at `level` is
    /// 1, given that its earlier bits equal those of `candidate`. The result must not depend on the
    /// later bits.
    ///
    /// `bit_probabilities` has [`Alphabet::depth`] entries. Entries for levels with only one
    /// possible bit are ignored.
    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]);

    /// Updates the state with the observed `symbol`.
    fn update(&mut self, symbol: Symbol);

    /// For each of `symbols`, calls [`probabilities`](Self::probabilities) on the next entries of
    /// `bit_probabilities`, then [`update`](Self::update). An override may use lookahead for speed,
    /// but must give identical results.
    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        for (&symbol, bit_probabilities) in
            symbols.iter().zip(bit_probabilities.chunks_exact_mut(self.alphabet().depth()))
        {
            self.probabilities(symbol, bit_probabilities);
            self.update(symbol);
        }
    }

    /// Fails if an earlier call failed, which only a [`DistributionModel`]'s can. The predictions
    /// since then are arbitrary, so call this before using any result, and regularly in a long loop.
    /// The original error is returned once. A predictor that holds fallible ones must forward this.
    fn check_failure(&mut self) -> Result<()> {
        Ok(())
    }
}

dyn_clone::clone_trait_object!(Predictor);

/// Binary decisions per block: large enough to amortise threading, small enough to fit in cache.
const DECISIONS_PER_BLOCK: usize = 1 << 17;

impl dyn Predictor + '_ {
    /// Returns the probability that the next symbol is `symbol`.
    pub fn probability(&self, symbol: Symbol) -> f64 {
        let alphabet = self.alphabet();
        let bit_probabilities = &mut [0.0; Alphabet::MAX_DEPTH][..alphabet.depth()];
        self.probabilities(symbol, bit_probabilities);
        alphabet.probability(symbol, bit_probabilities)
    }

    /// Predicts and updates on `sequence`, passing each block of symbols and its
    /// [`predict_all`](Predictor::predict_all) output to `visit`. Stops and returns `false` as soon
    /// as `visit` does. Each block is visited in parallel with the prediction of the next. Fails if
    /// the predictor does.
    pub fn scan_sequence(
        &mut self,
        sequence: &Sequence,
        mut visit: impl FnMut(&[Symbol], &[f64]) -> Result<bool> + Send,
    ) -> Result<bool> {
        let depth = self.alphabet().depth();
        let block_size = DECISIONS_PER_BLOCK / depth;
        let mut predict_block =
            |start: usize, (symbols, bit_probabilities): &mut (Vec<Symbol>, Vec<f64>)| {
                symbols.clear();
                symbols.extend(sequence.symbols(start..sequence.len().min(start + block_size)));
                bit_probabilities.resize(symbols.len() * depth, 0.0);
                self.predict_all(symbols, bit_probabilities);
                self.check_failure()
            };
        let (mut current_block, mut next_block) = Default::default();
        predict_block(0, &mut current_block)?;
        for start in (block_size..sequence.len()).step_by(block_size) {
            let (prediction, should_continue) = rayon::join(
                || predict_block(start, &mut next_block),
                || visit(&current_block.0, &current_block.1),
            );
            prediction?;
            if !should_continue? {
                return Ok(false);
            }
            std::mem::swap(&mut current_block, &mut next_block);
        }
        visit(&current_block.0, &current_block.1)
    }
}
