//! The uniform measure.

use super::Predictor;
use crate::data::{Alphabet, Symbol};

/// Assigns equal probability to every symbol, regardless of the history.
#[derive(Clone, Copy, Debug)]
pub struct Uniform(pub Alphabet);

impl Predictor for Uniform {
    fn alphabet(&self) -> Alphabet {
        self.0
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        for (level, p_one) in bit_probabilities.iter_mut().enumerate() {
            *p_one = self.0.compute_uniform_bit_probability(candidate, level);
        }
    }

    fn update(&mut self, _: Symbol) {}

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        self.0.for_each_symbol(
            symbols,
            bit_probabilities,
            #[inline(always)]
            |alphabet, symbol, bit_probabilities| {
                Self(alphabet).probabilities(symbol, bit_probabilities);
            },
        );
    }
}
