//! A predictor that combines a deterministic generator with an adaptive error rate.

use super::sequence_generator::{Prediction, SequenceGenerator};
use crate::data::{Alphabet, Symbol};
use crate::model::Predictor;

/// The prior pseudocount of misses. With KT's ½, an error-free run of n symbols would cost ½ log n
/// bits; this value makes it ⅛ log n, for two extra bits at the first miss.
const PRIOR_MISSES: f64 = 0.125;

/// Uses a generator's predictions, and estimates the rate at which a decision contradicts them.
/// After a contradiction, the rest of that symbol is uniform.
#[derive(Clone)]
pub struct NoisyGeneratorPredictor {
    alphabet: Alphabet,
    generator: Box<dyn SequenceGenerator>,
    prediction: Prediction,
    /// One bit for each of the last eight predictions, set if it missed.
    miss_history: u8,
    /// Indexed by [`compute_error_context`](Self::compute_error_context), because errors occur in
    /// bursts.
    miss_statistics: [MissStatistics; 3],
}

#[derive(Clone, Copy)]
struct MissStatistics {
    miss_count: f64,
    decision_count: f64,
}

impl NoisyGeneratorPredictor {
    pub fn new(alphabet: Alphabet, generator: Box<dyn SequenceGenerator>) -> Self {
        let miss_statistics =
            [MissStatistics { miss_count: PRIOR_MISSES, decision_count: 4.0 * PRIOR_MISSES }; 3];
        Self {
            alphabet,
            prediction: generator.predict(),
            generator,
            miss_history: 0,
            miss_statistics,
        }
    }

    /// Returns 2 if the last prediction missed, 1 if another of the last eight did, and otherwise
    /// 0.
    fn compute_error_context(&self) -> usize {
        usize::from(self.miss_history != 0) + usize::from(self.miss_history & 1)
    }

    /// Among the predicted symbols whose first `level` bits equal those of `candidate`, returns the
    /// fraction whose next bit is 1, or `None` if there are none.
    #[inline]
    fn compute_p_one(&self, candidate: Symbol, level: usize) -> Option<f64> {
        let (alphabet, bit_mask) = (self.alphabet, self.alphabet.place(level));
        let known_bit = |value: u64, known_mask: u64| {
            (known_mask & bit_mask != 0
                && alphabet.prefix((value ^ candidate) & known_mask, level) == 0)
                .then(|| f64::from(value & bit_mask != 0))
        };
        match self.prediction {
            Prediction::Any => None,
            Prediction::Exact(value) => known_bit(value, u64::MAX),
            Prediction::Bits { value, known_mask } => known_bit(value, known_mask),
            Prediction::Range { low, span } => {
                let count_in_subtree = |start: u64| {
                    let overlap = |low: i128| {
                        let end = (low + i128::from(span) + 1)
                            .min(i128::from(start) + i128::from(bit_mask));
                        (end - low.max(start.into())).max(0) as u64
                    };
                    (overlap(low.into()) + overlap(i128::from(low) - (1 << alphabet.depth())))
                        as f64
                };
                let start = alphabet.prefix(candidate, level);
                let (zero_count, one_count) =
                    (count_in_subtree(start), count_in_subtree(start | bit_mask));
                (zero_count + one_count > 0.0).then(|| one_count / (zero_count + one_count))
            }
        }
    }
}

impl Predictor for NoisyGeneratorPredictor {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let statistics = self.miss_statistics[self.compute_error_context()];
        let error_probability = (statistics.miss_count / statistics.decision_count).min(0.5);
        let smooth = |fraction: f64| error_probability + fraction * (1.0 - 2.0 * error_probability);
        // Fast path for the common case, equivalent to the general loop below.
        if self.prediction == Prediction::Exact(candidate) {
            let smoothed_probabilities = [smooth(0.0), smooth(1.0)];
            for (bit_index, p_one) in bit_probabilities.iter_mut().rev().enumerate() {
                *p_one = smoothed_probabilities[(candidate >> bit_index & 1) as usize];
            }
            return;
        }
        for (level, p_one) in bit_probabilities.iter_mut().enumerate() {
            *p_one = match self.compute_p_one(candidate, level) {
                Some(fraction) => smooth(fraction),
                None => self.alphabet.compute_uniform_bit_probability(candidate, level),
            };
        }
    }

    fn update(&mut self, symbol: Symbol) {
        if self.prediction != Prediction::Any {
            let is_miss = !self.prediction.contains(symbol, self.alphabet);
            let known_bit_count = self.prediction.count_known_bits(self.alphabet);
            let statistics = &mut self.miss_statistics[self.compute_error_context()];
            // An uninformative prediction fails at its second decision on average.
            statistics.decision_count +=
                if is_miss { known_bit_count.min(2.0) } else { known_bit_count };
            statistics.miss_count += f64::from(is_miss);
            self.miss_history = self.miss_history << 1 | u8::from(is_miss);
        }
        self.generator.update(symbol);
        self.prediction = self.generator.predict();
    }
}
