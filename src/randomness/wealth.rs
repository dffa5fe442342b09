//! Arithmetic on wealth. All wealth values are stored as base-2 logarithms.

use super::bet::Block;
use crate::data::Symbol;
use crate::math::neg_log2_sum_exp2;
use crate::model::{Predictor, iter_log_losses};

/// A term this many bits below another does not change their floating-point sum.
const NEGLIGIBLE_BITS: f64 = 60.0;

/// Returns log₂ Σ 2^w over `log2_wealths`.
pub fn log2_sum_exp2(log2_wealths: impl IntoIterator<Item = f64, IntoIter: Clone>) -> f64 {
    let log2_wealths = log2_wealths.into_iter();
    let max_wealth = log2_wealths.clone().fold(f64::NEG_INFINITY, f64::max);
    -neg_log2_sum_exp2(
        log2_wealths.filter(|&wealth| wealth >= max_wealth - NEGLIGIBLE_BITS).map(|wealth| -wealth),
    )
}

/// Returns the log₂ wealth of an equally weighted mixture of `log2_wealths`.
pub fn log2_mean_exp2(log2_wealths: &[f64]) -> f64 {
    log2_sum_exp2(log2_wealths.iter().copied()) - libm::log2(log2_wealths.len() as f64)
}

/// Returns the index of the maximum of `values`.
pub fn argmax(values: impl IntoIterator<Item = f64>) -> usize {
    values.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |entry| entry.0)
}

/// Returns log₂ of the wealth growth when `fraction` of the wealth is staked and the stake is
/// multiplied by 2^`log2_gain`.
pub fn compute_log2_growth(fraction: f64, log2_gain: f64) -> f64 {
    if log2_gain > NEGLIGIBLE_BITS {
        return libm::log2(fraction) + log2_gain;
    }
    libm::log2(1.0 - fraction + fraction * libm::exp2(log2_gain))
}

/// Returns the fraction to stake on a rare event after `loss_count` lost bets. A billion losses
/// cost under 4 bits.
pub fn compute_bet_fraction(loss_count: u64) -> f64 {
    1.0 / (8 * (loss_count + 1)) as f64
}

/// Returns log₂ of the probability that `predictor` assigns to `symbols`, and updates it with them.
/// Each symbol's probability is clamped to at least `min_probability`.
pub fn compute_log_likelihood(
    predictor: &mut dyn Predictor,
    symbols: impl Iterator<Item = Symbol>,
    min_probability: f64,
) -> f64 {
    /// Partial sums of this many terms limit the rounding error.
    const BATCH_SIZE: usize = 1 << 12;
    let (mut losses, mut sum) =
        (iter_log_losses(predictor, symbols, min_probability).peekable(), 0.0);
    while losses.peek().is_some() {
        sum -= losses.by_ref().take(BATCH_SIZE).sum::<f64>();
    }
    sum
}

/// Wealth split into a reserve and a stake that is bet on a predictor for a limited number of
/// samples.
pub struct FractionalBet {
    reserve: f64,
    stake: f64,
    /// The active predictor and its remaining number of samples.
    active_predictor: Option<(Box<dyn Predictor>, usize)>,
}

impl FractionalBet {
    pub fn new() -> Self {
        Self { reserve: 0.0, stake: f64::NEG_INFINITY, active_predictor: None }
    }

    /// Stakes `fraction` of the total wealth on `predictor` for the next `sample_count` samples.
    pub fn stake_on_predictor(
        &mut self,
        predictor: Box<dyn Predictor>,
        fraction: f64,
        sample_count: usize,
    ) {
        let wealth = self.compute_wealth();
        (self.reserve, self.stake) =
            (wealth + libm::log2(1.0 - fraction), wealth + libm::log2(fraction));
        self.active_predictor = Some((predictor, sample_count));
    }

    /// Multiplies the stake by the likelihood ratio of the predictor to the reference distribution
    /// on `block`.
    pub fn settle(&mut self, block: &Block) {
        let Some((predictor, remaining)) = &mut self.active_predictor else { return };
        let count = block.cells.len().min(*remaining);
        self.stake += compute_log_likelihood(&mut **predictor, block.cells.symbols(0..count), 0.0);
        self.stake += block.view.compute_log_loss(block.cells.symbols(0..count));
        *remaining -= count;
        if *remaining == 0 {
            self.active_predictor = None;
        }
    }

    pub fn compute_wealth(&self) -> f64 {
        log2_sum_exp2([self.reserve, self.stake])
    }
}
