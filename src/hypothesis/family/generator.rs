//! The generator searches as a hypothesis that depends only on past symbols.

use crate::data::{Alphabet, Sequence, Symbol};
use crate::hypothesis::spec::Family;
use crate::model::generator::{Depth, search};
use crate::model::{Markov, Predictor};
use crate::progress::Progress;

pub fn create_generator_family() -> Family {
    Family::new("generator", "generator", |_, config| {
        let history = Sequence::empty(config.spelling().clone());
        let fallback = Markov::new(config.alphabet(), 0);
        Ok(Box::new(OnlineGeneratorSearch {
            history,
            next_search_length: MIN_SEARCH_LENGTH,
            generator: None,
            needs_search: true,
            fallback,
        }))
    })
}

/// The minimum and maximum history length at which a search runs.
const MIN_SEARCH_LENGTH: usize = 4;
const MAX_SEARCH_LENGTH: usize = 1 << 20;

/// A symbol with at most this probability under the current generator triggers a new search.
const MISPREDICTION_THRESHOLD: f64 = 0.5;

/// Returns the length of the search after one at `length`. Short histories are searched more often.
fn compute_next_search_length(length: usize) -> usize {
    match length {
        ..128 => length + length.div_ceil(16),
        128..1024 => length + length / 4,
        _ => 2 * length,
    }
}

/// Predicts with the best generator from the last search, or else with symbol frequencies.
///
/// A generator predicts only symbols after its detection, so its parameters cost no bits.
#[derive(Clone)]
struct OnlineGeneratorSearch {
    history: Sequence,
    /// The history length at the next search.
    next_search_length: usize,
    generator: Option<Box<dyn Predictor>>,
    /// Whether the last search failed or its generator mispredicted. If not, the next is skipped.
    needs_search: bool,
    fallback: Markov,
}

impl OnlineGeneratorSearch {
    /// Appends `symbol` to the history, and runs a search if one is scheduled.
    fn record_symbol(&mut self, symbol: Symbol) {
        if self.next_search_length > MAX_SEARCH_LENGTH {
            return;
        }
        self.history.push(symbol).expect("a symbol of the alphabet");
        if self.history.len() == self.next_search_length {
            self.next_search_length = compute_next_search_length(self.next_search_length);
            if self.needs_search {
                self.generator = self.find_generator();
                self.needs_search = self.generator.is_none();
            }
        }
    }

    fn find_generator(&self) -> Option<Box<dyn Predictor>> {
        let detection = search(&self.history, Depth::Normal, &Progress::default()).next()?.ok()?;
        let mut predictor = detection.predictor().ok()?;
        self.history.iter().for_each(|symbol| predictor.update(symbol));
        Some(predictor)
    }
}

impl Predictor for OnlineGeneratorSearch {
    fn alphabet(&self) -> Alphabet {
        self.history.alphabet()
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        self.generator
            .as_deref()
            .unwrap_or(&self.fallback)
            .probabilities(candidate, bit_probabilities);
    }

    fn update(&mut self, symbol: Symbol) {
        self.fallback.update(symbol);
        if let Some(generator) = &mut self.generator {
            self.needs_search =
                self.needs_search || generator.probability(symbol) <= MISPREDICTION_THRESHOLD;
            generator.update(symbol);
        }
        self.record_symbol(symbol);
    }

    fn predict_all(&mut self, mut symbols: &[Symbol], mut bit_probabilities: &mut [f64]) {
        let alphabet = self.alphabet();
        while !symbols.is_empty() {
            // No search runs within a chunk, so one predictor covers it.
            let chunk_length = if self.next_search_length > MAX_SEARCH_LENGTH {
                usize::MAX
            } else {
                self.next_search_length - self.history.len()
            };
            let (chunk, later_symbols) = symbols.split_at(chunk_length.min(symbols.len()));
            let (chunk_probabilities, later_probabilities) =
                bit_probabilities.split_at_mut(chunk.len() * alphabet.depth());
            self.fallback.predict_all(chunk, chunk_probabilities);
            if let Some(generator) = &mut self.generator {
                generator.predict_all(chunk, chunk_probabilities);
                let mut predicted = chunk.iter().zip(chunk_probabilities.chunks(alphabet.depth()));
                self.needs_search = self.needs_search
                    || predicted.any(|(&symbol, bit_probabilities)| {
                        alphabet.probability(symbol, bit_probabilities) <= MISPREDICTION_THRESHOLD
                    });
            }
            chunk.iter().for_each(|&symbol| self.record_symbol(symbol));
            (symbols, bit_probabilities) = (later_symbols, later_probabilities);
        }
    }
}
