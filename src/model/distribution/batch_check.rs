//! Checks of a model's `predict_all` against its `predict`.

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use super::PredictorFactory;
use crate::data::Symbol;
use crate::error::Result;

/// Two probabilities agree if they differ by at most `ABSOLUTE_TOLERANCE` plus `RELATIVE_TOLERANCE`
/// of the larger. That covers long float32 computations in different orders.
const ABSOLUTE_TOLERANCE: f64 = 1e-5;
const RELATIVE_TOLERANCE: f64 = 1e-3;

/// What a check established about `predict_all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BatchSupport {
    /// It is not implemented, or it does not continue from the predictor's state.
    Unusable,
    /// All rows were equal, which does not show whether it continues from the state.
    Inconclusive,
    /// It continues from the state, and updates it.
    Stateful,
}

/// Runs `symbols` through new predictors, in a batch and stepwise, and fails if the rows disagree.
/// Errors count symbols from `position`.
pub(super) fn check_batch_support(
    factory: &Arc<PredictorFactory>,
    symbols: &[Symbol],
    position: usize,
) -> Result<BatchSupport> {
    let Some(rows) = factory.create_predictor(position)?.predict_all(symbols)? else {
        return Ok(BatchSupport::Unusable);
    };
    let rows = Vec::from_iter(rows.chunks_exact(factory.alphabet_size));
    let mut stepwise = factory.create_predictor(position)?;
    let initial_row = stepwise.predict()?.to_vec();
    // The row farthest from the initial one best separates a learned state from the initial state.
    let (mut split_index, mut max_distance) = (0, 0.0);
    for (index, (&symbol, row)) in symbols.iter().zip(&rows).enumerate() {
        let expected_row = stepwise.predict()?;
        check_agreement(factory, position + index, row, expected_row)?;
        let distance = compute_distance(expected_row, &initial_row);
        if distance > max_distance {
            (split_index, max_distance) = (index, distance);
        }
        stepwise.update(symbol)?;
    }
    drop(stepwise);
    if split_index == 0 {
        return Ok(BatchSupport::Inconclusive);
    }
    let is_learned_row = |row: &[f64]| {
        find_disagreement(row, rows[split_index]).is_none()
            && compute_distance(row, rows[split_index]) < compute_distance(row, &initial_row)
    };
    let mut split = factory.create_predictor(position)?;
    let is_stateful = split.predict_all(&symbols[..split_index])?.is_some()
        && is_learned_row(split.predict()?)
        && split.predict_all(&symbols[split_index..][..1])?.is_some_and(|row| is_learned_row(&row));
    Ok(if is_stateful { BatchSupport::Stateful } else { BatchSupport::Unusable })
}

/// Repeats an inconclusive check on `length` pseudo-random symbols that the initial row allows. The
/// data may not have varied the rows, as a run of zeros does not for a fixed Markov chain.
pub(super) fn check_synthetic_symbols(
    factory: &Arc<PredictorFactory>,
    length: usize,
) -> Result<BatchSupport> {
    let initial_row = factory.create_predictor(0)?.predict()?.to_vec();
    let support =
        Vec::from_iter((0..initial_row.len()).filter(|&symbol| initial_row[symbol] > 0.0));
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let symbols = (0..length).map(|_| support[rng.next_u32() as usize % support.len()] as Symbol);
    check_batch_support(factory, &Vec::from_iter(symbols), 0)
}

/// Fails unless `predict_all` and `predict` gave the symbol at `position` the same distribution.
pub(super) fn check_agreement(
    factory: &PredictorFactory,
    position: usize,
    batch_row: &[f64],
    stepwise_row: &[f64],
) -> Result<()> {
    let Some(symbol) = find_disagreement(batch_row, stepwise_row) else { return Ok(()) };
    let cause = format!(
        "predict_all returned the probability {} for symbol {symbol}, but predict returned {}; \
         a row must depend on all earlier symbols as predict does, and must not look ahead",
        batch_row[symbol], stepwise_row[symbol]
    );
    Err(factory.create_error(position, cause))
}

/// Returns the first symbol whose probabilities in the two rows do not agree.
fn find_disagreement(first_row: &[f64], second_row: &[f64]) -> Option<usize> {
    (normalise_row(first_row).zip(normalise_row(second_row)))
        .position(|(p, q)| (p - q).abs() > ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * p.max(q))
}

/// Returns the L1 distance between two rows.
fn compute_distance(first_row: &[f64], second_row: &[f64]) -> f64 {
    normalise_row(first_row).zip(normalise_row(second_row)).map(|(p, q)| (p - q).abs()).sum()
}

fn normalise_row(row: &[f64]) -> impl Iterator<Item = f64> {
    let sum: f64 = row.iter().sum();
    row.iter().map(move |value| value / sum)
}
