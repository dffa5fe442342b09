//! An adapter from a generator of words to a generator of their symbols.

use super::sequence_generator::{Prediction, SequenceGenerator, make_bit_mask};
use super::words::WordLayout;

impl WordLayout {
    /// Returns a generator that outputs the words of `generator` one symbol at a time.
    pub fn split_words(self, generator: Box<dyn SequenceGenerator>) -> Box<dyn SequenceGenerator> {
        let (prediction, skip_count) = (self.to_raw_prediction(generator.predict()), self.offset);
        Box::new(WordSplitter {
            layout: self,
            generator,
            skip_count,
            prediction,
            symbol_index: 0,
            raw_word: 0,
        })
    }

    /// Converts a prediction of a word to a prediction of its raw value, the concatenation of its
    /// symbols.
    fn to_raw_prediction(self, prediction: Prediction) -> Prediction {
        let to_raw = |word: u64| word.wrapping_sub(self.min_value as u64);
        match prediction {
            Prediction::Any => Prediction::Any,
            Prediction::Exact(word) => Prediction::Exact(to_raw(word)),
            Prediction::Bits { value, known_mask } => {
                Prediction::Bits { value: to_raw(value), known_mask }
            }
            Prediction::Range { low, span } => Prediction::Range { low: to_raw(low), span },
        }
    }
}

#[derive(Clone)]
struct WordSplitter {
    layout: WordLayout,
    generator: Box<dyn SequenceGenerator>,
    skip_count: usize,
    /// The prediction of the current word, narrowed by its observed symbols.
    prediction: Prediction,
    symbol_index: usize,
    raw_word: u64,
}

impl WordSplitter {
    /// Returns the bit offset of the next symbol in its word.
    fn next_symbol_shift(&self) -> usize {
        let WordLayout { symbols_per_word, bits_per_symbol, big_endian, .. } = self.layout;
        bits_per_symbol
            * if big_endian { symbols_per_word - 1 - self.symbol_index } else { self.symbol_index }
    }

    /// Narrows the prediction to the words in `low..=low + span` whose next symbol is `observed`,
    /// if any.
    fn narrow_range(&mut self, low: u64, span: u64, observed: u64) {
        let (shift, symbol_mask) =
            (self.next_symbol_shift(), u128::from(make_bit_mask(self.layout.bits_per_symbol)));
        let (low, high) = (u128::from(low), u128::from(low) + u128::from(span));
        let start = ((low >> shift)
            + (u128::from(observed).wrapping_sub(low >> shift) & symbol_mask))
            << shift;
        if start <= high {
            let (low, high) = if self.layout.big_endian {
                (low.max(start), high.min(start + (1 << shift) - 1))
            } else {
                (start, start + ((high - start) & !(symbol_mask << shift)))
            };
            self.prediction = Prediction::Range { low: low as u64, span: (high - low) as u64 };
        }
    }
}

impl SequenceGenerator for WordSplitter {
    fn predict(&self) -> Prediction {
        let shift = self.next_symbol_shift();
        let prediction = match self.prediction {
            _ if self.skip_count > 0 => Prediction::Any,
            Prediction::Any => Prediction::Any,
            Prediction::Exact(word) => Prediction::Exact(word >> shift),
            Prediction::Bits { value, known_mask } => {
                Prediction::Bits { value: value >> shift, known_mask: known_mask >> shift }
            }
            Prediction::Range { low, span } => {
                let span = (low & make_bit_mask(shift)).saturating_add(span) >> shift;
                Prediction::Range { low: low >> shift, span }
            }
        };
        prediction.truncate_to_bits(self.layout.bits_per_symbol)
    }

    fn update(&mut self, observed: u64) {
        if self.skip_count > 0 {
            self.skip_count -= 1;
            return;
        }
        if let Prediction::Range { low, span } = self.prediction {
            self.narrow_range(low, span, observed);
        }
        self.raw_word |= observed << self.next_symbol_shift();
        self.symbol_index += 1;
        if self.symbol_index == self.layout.symbols_per_word {
            self.generator.update(self.layout.decode_raw_word(self.raw_word));
            (self.prediction, self.symbol_index, self.raw_word) =
                (self.layout.to_raw_prediction(self.generator.predict()), 0, 0);
        }
    }
}
