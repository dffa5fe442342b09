//! The log loss of a symbol: −log₂ of the probability that a predictor assigned to it.

use std::collections::VecDeque;

use super::Predictor;
use crate::data::{Alphabet, Symbol};

/// Binary decisions per call of [`Predictor::predict_all`]: enough for a predictor to use threads.
const DECISIONS_PER_BATCH: usize = 1 << 17;

/// Returns the log loss of each of `symbols`, given their [`Predictor::predict_all`] output. Each
/// symbol's probability is clamped to at least `min_probability`.
pub(crate) fn compute_log_losses(
    alphabet: Alphabet,
    symbols: &[Symbol],
    bit_probabilities: &[f64],
    min_probability: f64,
) -> impl Iterator<Item = f64> {
    let predictions = symbols.iter().zip(bit_probabilities.chunks_exact(alphabet.depth()));
    predictions.map(move |(&symbol, bit_probabilities)| {
        -libm::log2(alphabet.probability(symbol, bit_probabilities).max(min_probability))
    })
}

/// Feeds `symbols` to `predictor`, and yields their [log losses](compute_log_losses).
///
/// Symbols are predicted in batches that reuse the same buffers, so `predictor` is ahead of the
/// iterator until that is exhausted.
pub(crate) fn iter_log_losses(
    predictor: &mut dyn Predictor,
    mut symbols: impl Iterator<Item = Symbol>,
    min_probability: f64,
) -> impl Iterator<Item = f64> {
    let alphabet = predictor.alphabet();
    let (mut batch, mut bit_probabilities) = (Vec::new(), Vec::new());
    let mut losses = VecDeque::new();
    std::iter::from_fn(move || {
        if losses.is_empty() {
            batch.clear();
            batch.extend(symbols.by_ref().take(DECISIONS_PER_BATCH / alphabet.depth()));
            if batch.is_empty() {
                return None;
            }
            bit_probabilities.resize(batch.len() * alphabet.depth(), 0.0);
            predictor.predict_all(&batch, &mut bit_probabilities);
            let batch_losses =
                compute_log_losses(alphabet, &batch, &bit_probabilities, min_probability);
            losses.extend(batch_losses);
        }
        losses.pop_front()
    })
}
