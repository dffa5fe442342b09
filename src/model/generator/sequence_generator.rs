//! The deterministic generator trait and its predictions, without an error model.

use dyn_clone::DynClone;

use crate::data::{Alphabet, Symbol};

/// The predicted set of values for the next symbol or word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prediction {
    /// Any value.
    Any,
    /// Exactly this value.
    Exact(u64),
    /// A value that equals `value` in the bits of `known_mask`.
    Bits { value: u64, known_mask: u64 },
    /// A value in `low..=low + span`, wrapping to 0 after the maximum for the bit width.
    Range { low: u64, span: u64 },
}

/// Returns a mask with the low `bits` bits set.
pub const fn make_bit_mask(bits: usize) -> u64 {
    u64::MAX.unbounded_shr(64 - bits as u32)
}

impl Prediction {
    /// Returns the prediction for the low `bits` bits, in canonical form.
    #[inline]
    pub fn truncate_to_bits(self, bits: usize) -> Self {
        let full_mask = make_bit_mask(bits);
        match self {
            Self::Exact(value) | Self::Range { low: value, span: 0 } => {
                Self::Exact(value & full_mask)
            }
            Self::Bits { value, known_mask } if known_mask & full_mask == full_mask => {
                Self::Exact(value & full_mask)
            }
            Self::Bits { value, known_mask } if known_mask & full_mask != 0 => {
                Self::Bits { value: value & full_mask, known_mask: known_mask & full_mask }
            }
            Self::Range { low, span } if span < full_mask => {
                Self::Range { low: low & full_mask, span }
            }
            _ => Self::Any,
        }
    }

    /// Returns whether `symbol` is in the predicted set.
    #[inline]
    pub fn contains(self, symbol: Symbol, alphabet: Alphabet) -> bool {
        match self {
            Self::Any => true,
            Self::Exact(value) => symbol == value,
            Self::Bits { value, known_mask } => (symbol ^ value) & known_mask == 0,
            Self::Range { low, span } => {
                symbol.wrapping_sub(low) & make_bit_mask(alphabet.depth()) <= span
            }
        }
    }

    /// Returns the approximate number of a symbol's bits that the prediction determines.
    #[inline]
    pub fn count_known_bits(self, alphabet: Alphabet) -> f64 {
        match self {
            Self::Any => 0.0,
            Self::Exact(_) => alphabet.depth() as f64,
            Self::Bits { known_mask, .. } => known_mask.count_ones().into(),
            Self::Range { span, .. } => alphabet.depth() as f64 - libm::log2(span as f64 + 1.0),
        }
    }
}

/// A generator that advances in step with the data.
pub trait SequenceGenerator: DynClone + Send + Sync {
    /// Returns the prediction for the next value.
    fn predict(&self) -> Prediction;

    /// Advances past `observed`, whether or not it matched the prediction.
    fn update(&mut self, observed: u64);
}

dyn_clone::clone_trait_object!(SequenceGenerator);

/// Returns a generator that outputs `values` and ignores the data, so errors cannot corrupt its
/// state.
pub fn make_iterator_generator(
    mut values: impl Iterator<Item = u64> + Clone + Send + Sync + 'static,
) -> Box<dyn SequenceGenerator> {
    Box::new(IteratorGenerator { next: values.next(), values })
}

#[derive(Clone)]
struct IteratorGenerator<I> {
    next: Option<u64>,
    values: I,
}

impl<I: Iterator<Item = u64> + Clone + Send + Sync> SequenceGenerator for IteratorGenerator<I> {
    fn predict(&self) -> Prediction {
        self.next.map_or(Prediction::Any, Prediction::Exact)
    }

    fn update(&mut self, _: u64) {
        self.next = self.values.next();
    }
}
