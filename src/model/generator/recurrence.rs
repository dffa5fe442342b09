//! Generators that compute each word from earlier words, and so must correct errors in their
//! history.

use super::sequence_generator::{Prediction, SequenceGenerator};

/// The maximum lag in a program: enough for the Mersenne Twister's degree over GF(2).
pub const MAX_LAG: usize = 20_000;

/// Each corrected word adds this to the error score, and each matching word subtracts 1.
const ERROR_PENALTY: usize = 4;
/// The error score at which the history, rather than the data, is assumed to be wrong.
const RESYNC_THRESHOLD: usize = 32 * ERROR_PENALTY;

/// A word as a function of earlier ones.
pub trait Recurrence: Clone + Send + Sync + 'static {
    /// Returns the maximum lag.
    fn max_lag(&self) -> usize;

    /// Predicts x\[n\], where `history(lag)` is x\[n − lag\].
    fn predict(&self, history: impl Fn(usize) -> u64) -> Prediction;

    /// Returns the generator's most probable output, given `prediction` and the `observed` word.
    fn correct_word(&self, prediction: Prediction, observed: u64) -> u64 {
        match prediction {
            Prediction::Exact(word) => word,
            Prediction::Bits { value, known_mask } => value & known_mask | observed & !known_mask,
            Prediction::Any | Prediction::Range { .. } => observed,
        }
    }

    /// Converts this recurrence to a generator. It stores corrected words, so a corrupted word
    /// costs one miss. After persistent misses, as after reseeding, it refills its history from the
    /// data.
    fn into_generator(self) -> Box<dyn SequenceGenerator> {
        let (history, prediction) = (Vec::new(), Prediction::Any);
        Box::new(ErrorCorrectingRecurrence {
            recurrence: self,
            history,
            prediction,
            error_score: 0,
            refill_count: 0,
        })
    }
}

#[derive(Clone)]
struct ErrorCorrectingRecurrence<R> {
    recurrence: R,
    history: Vec<u64>,
    prediction: Prediction,
    error_score: usize,
    /// The number of words still to be stored without correction.
    refill_count: usize,
}

impl<R: Recurrence> SequenceGenerator for ErrorCorrectingRecurrence<R> {
    fn predict(&self) -> Prediction {
        self.prediction
    }

    fn update(&mut self, observed: u64) {
        let max_lag = self.recurrence.max_lag();
        let word = if self.refill_count > 0 {
            observed
        } else {
            self.recurrence.correct_word(self.prediction, observed)
        };
        self.refill_count = self.refill_count.saturating_sub(1);
        self.error_score = if word == observed {
            self.error_score.saturating_sub(1)
        } else {
            self.error_score + ERROR_PENALTY
        };
        if self.error_score >= RESYNC_THRESHOLD {
            (self.error_score, self.refill_count) = (0, max_lag);
        }
        self.history.push(word);
        if self.history.len() > 2 * max_lag + 256 {
            self.history.drain(..self.history.len() - max_lag);
        }
        let history = &self.history;
        self.prediction = if history.len() < max_lag {
            Prediction::Any
        } else {
            self.recurrence.predict(|lag| history[history.len() - lag])
        };
    }
}
