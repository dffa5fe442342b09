//! Bases among other symbols: letters of either case, line ends, headers and ambiguity codes.

use super::BaseEncoding;
use super::nucleotides::NucleotidePredictor;
use crate::data::{Alphabet, Symbol};
use crate::model::{Markov, Predictor};

/// The symbol classes are lower-case base (0), upper-case base (1), line end and other.
const LINE_END: usize = 2;
const OTHER: usize = 3;

/// Predicts the class of the next symbol, then the base, or any other symbol by a Markov chain.
#[derive(Clone)]
pub struct FastaPredictor {
    bases: NucleotidePredictor,
    base_symbols: [u8; 8],
    fallback: Markov,
    /// The count of each symbol class, indexed by [`compute_context`](Self::compute_context).
    class_counts: [[f64; 4]; 64],
    last_class: usize,
    last_case: usize,
    in_header: bool,
    /// The number of symbols in this line, and of bases in the last line that had any.
    column: usize,
    line_width: usize,
}

impl FastaPredictor {
    pub(super) fn new(
        bases: NucleotidePredictor,
        alphabet: Alphabet,
        encoding: BaseEncoding,
    ) -> Self {
        let (base_symbols, fallback) = (encoding.symbols(), Markov::new(alphabet, 1));
        Self {
            bases,
            base_symbols,
            fallback,
            class_counts: [[0.05; 4]; 64],
            last_class: 0,
            last_case: 0,
            in_header: false,
            column: 0,
            line_width: 0,
        }
    }

    fn compute_context(&self) -> usize {
        let line_is_full = self.column == self.line_width && self.line_width > 0;
        self.last_class
            + 4 * self.last_case
            + 8 * usize::from(self.in_header)
            + 16 * usize::from(line_is_full)
    }
}

impl Predictor for FastaPredictor {
    fn alphabet(&self) -> Alphabet {
        self.fallback.alphabet()
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let (alphabet, class_counts, base_probabilities) = (
            self.alphabet(),
            self.class_counts[self.compute_context()],
            self.bases.compute_distribution(),
        );
        // The weights of the symbols whose leading bits match those of `candidate`.
        let mut base_weights: [f64; 8] =
            std::array::from_fn(|index| class_counts[index / 4] * base_probabilities[index % 4]);
        let mut fallback_weight = class_counts[LINE_END] + class_counts[OTHER];
        self.fallback.probabilities(candidate, bit_probabilities);
        for step in alphabet.path(candidate) {
            let bit_mask = alphabet.place(step.level) as u8;
            let mut branch_weights = [
                fallback_weight * (1.0 - bit_probabilities[step.level]),
                fallback_weight * bit_probabilities[step.level],
            ];
            fallback_weight = branch_weights[usize::from(step.bit)];
            for (weight, base_symbol) in base_weights.iter_mut().zip(self.base_symbols) {
                let bit = base_symbol & bit_mask != 0;
                let weight_if_one = if bit { *weight } else { 0.0 };
                branch_weights = [
                    branch_weights[0] + (*weight - weight_if_one),
                    branch_weights[1] + weight_if_one,
                ];
                *weight = if bit == step.bit { *weight } else { 0.0 };
            }
            bit_probabilities[step.level] =
                branch_weights[1] / (branch_weights[0] + branch_weights[1]);
        }
    }

    fn update(&mut self, symbol: Symbol) {
        let context = self.compute_context();
        self.in_header |= self.column == 0 && symbol == Symbol::from(b'>');
        let base_index = self
            .base_symbols
            .iter()
            .position(|&base_symbol| symbol == Symbol::from(base_symbol))
            .filter(|_| !self.in_header);
        self.last_class = match base_index {
            Some(index) => {
                self.bases.update(index as Symbol % 4);
                self.last_case = index / 4;
                self.last_case
            }
            None => {
                self.fallback.update(symbol);
                if symbol == Symbol::from(b'\n') { LINE_END } else { OTHER }
            }
        };
        self.class_counts[context][self.last_class] += 1.0;
        self.column += usize::from(symbol != Symbol::from(b'\r'));
        if self.last_class == LINE_END {
            self.line_width = if self.in_header { self.line_width } else { self.column - 1 };
            (self.column, self.in_header) = (0, false);
        }
    }
}
