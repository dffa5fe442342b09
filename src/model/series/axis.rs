//! The mapping from symbols to positions on the real line.

use crate::data::{Sequence, Spelling, Symbol};

/// Floats are scaled to below 2^`SCALE_EXPONENT`, the magnitude of wide integers.
const SCALE_EXPONENT: i32 = 60;

/// The spacing of symbols on the real line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Neighbouring symbols are 1 apart.
    Uniform,
    /// Like `Uniform`, but the symbols of −0 and 0 share a position.
    SignedZero {
        /// The symbol of −0. The next one is 0.
        negative_zero: Symbol,
    },
    /// The symbols are [`Spelling::Floats`].
    Floats {
        /// Whether they have 32 bits.
        single: bool,
        /// Their magnitudes are expected to be below 2^`max_exponent`.
        max_exponent: i16,
    },
}

impl Axis {
    /// Returns the axis for the symbol type and the magnitudes of `sequence`.
    pub fn from_sequence(sequence: &Sequence) -> Self {
        let Spelling::Floats { is_f32: single } = *sequence.spelling() else {
            return Self::from_grid(sequence.spelling());
        };
        let magnitudes = sequence.iter().map(|symbol| Spelling::decode_float(symbol, single).abs());
        Self::Floats { single, max_exponent: libm::frexp(magnitudes.fold(0.0, f64::max)).1 as i16 }
    }

    /// Returns the axis of a `spelling` whose values are evenly spaced.
    pub fn from_grid(spelling: &Spelling) -> Self {
        match *spelling {
            Spelling::SignedDecimals { negative_zero, .. } => Self::SignedZero { negative_zero },
            _ => Self::Uniform,
        }
    }

    /// Returns the index of the position of `symbol`.
    #[inline]
    pub fn to_index(self, symbol: Symbol) -> Symbol {
        match self {
            Self::SignedZero { negative_zero } => symbol - Symbol::from(symbol > negative_zero),
            _ => symbol,
        }
    }

    /// Returns whether `symbol` has the same position as the one below it.
    #[inline]
    pub(super) fn shares_position(self, symbol: Symbol) -> bool {
        symbol > 0 && self.to_index(symbol) == self.to_index(symbol - 1)
    }

    /// Returns the position with the index `a` minus that with `b`. Integers are rounded only after
    /// the subtraction.
    #[inline]
    pub(super) fn compute_difference(self, a: Symbol, b: Symbol) -> f64 {
        let Self::Floats { single, max_exponent } = self else {
            return if a >= b { (a - b) as f64 } else { -((b - a) as f64) };
        };
        let to_position = |symbol: Symbol| {
            let float = Spelling::decode_float(symbol, single);
            let magnitude = libm::scalbn(float.abs(), SCALE_EXPONENT - i32::from(max_exponent))
                .min((4u64 << SCALE_EXPONENT) as f64);
            if symbol >> if single { 31 } else { 63 } == 1 { magnitude } else { -magnitude }
        };
        to_position(a) - to_position(b)
    }

    /// The first decision level from which the remaining symbols are uniformly spaced.
    pub(super) fn first_uniform_level(self) -> usize {
        match self {
            Self::Uniform | Self::SignedZero { .. } => 0,
            Self::Floats { single: true, .. } => (u32::BITS + 1 - f32::MANTISSA_DIGITS) as usize,
            Self::Floats { single: false, .. } => (u64::BITS + 1 - f64::MANTISSA_DIGITS) as usize,
        }
    }
}
