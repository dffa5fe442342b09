//! The per-symbol loop that simple predictors use for a block.

use crate::data::{Alphabet, Symbol};

impl Alphabet {
    /// Calls `step` with this alphabet, each of `symbols`, and that symbol's entries of
    /// `bit_probabilities`.
    ///
    /// The binary and byte alphabets are passed as constants, so the compiler can remove an inlined
    /// `step`'s decision loop and its checks for impossible branches. That halves its run time.
    #[inline(always)]
    pub(crate) fn for_each_symbol(
        self,
        symbols: &[Symbol],
        bit_probabilities: &mut [f64],
        mut step: impl FnMut(Self, Symbol, &mut [f64]),
    ) {
        match self {
            Self::BINARY => Self::BINARY.run_steps(symbols, bit_probabilities, &mut step),
            Self::BYTES => Self::BYTES.run_steps(symbols, bit_probabilities, &mut step),
            _ => self.run_steps(symbols, bit_probabilities, &mut step),
        }
    }

    #[inline(always)]
    fn run_steps(
        self,
        symbols: &[Symbol],
        bit_probabilities: &mut [f64],
        step: &mut impl FnMut(Self, Symbol, &mut [f64]),
    ) {
        for (&symbol, bit_probabilities) in
            symbols.iter().zip(bit_probabilities.chunks_exact_mut(self.depth()))
        {
            step(self, symbol, bit_probabilities);
        }
    }
}
