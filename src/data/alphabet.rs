//! A symbol as a path of binary decisions.

/// A member of an [`Alphabet`]: a zero-based index.
pub type Symbol = u64;

/// The symbols `0..=max_symbol`.
///
/// A symbol is encoded as [`depth`](Self::depth) binary digits, most significant first. A digit
/// that must be 0, because a 1 would exceed the maximum symbol, is not a decision and costs no
/// bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alphabet {
    max_symbol: Symbol,
}

/// One step on the path to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The index of the binary digit, from 0 for the most significant.
    pub level: usize,
    /// The symbol's digit.
    pub bit: bool,
}

impl Alphabet {
    /// 0 and 1.
    pub const BINARY: Self = Self::with_max_symbol(1);
    /// The 256 bytes.
    pub const BYTES: Self = Self::with_max_symbol(255);
    /// The maximum [`depth`](Self::depth).
    pub const MAX_DEPTH: usize = Symbol::BITS as usize;

    /// Creates the alphabet `0..=max_symbol`.
    pub const fn with_max_symbol(max_symbol: Symbol) -> Self {
        Self { max_symbol }
    }

    /// Returns the maximum symbol.
    pub const fn max_symbol(self) -> Symbol {
        self.max_symbol
    }

    /// The number of symbols.
    pub const fn size(self) -> u128 {
        self.max_symbol as u128 + 1
    }

    /// The number of binary digits in a symbol; at least 1.
    pub const fn depth(self) -> usize {
        (self.max_symbol | 1).bit_width() as usize
    }

    /// The number of bytes per symbol.
    pub const fn byte_width(self) -> usize {
        self.depth().div_ceil(8)
    }

    /// Whether every string of [`depth`](Self::depth) digits is a symbol.
    pub const fn is_full(self) -> bool {
        self.max_symbol.count_ones() as usize == self.depth()
    }

    /// Returns the bit mask of the binary digit at `level`.
    #[inline]
    pub const fn place(self, level: usize) -> Symbol {
        1 << (self.depth() - 1 - level)
    }

    /// Returns the smallest symbol that has the same first `level` digits as `symbol`.
    #[inline]
    pub const fn prefix(self, symbol: Symbol, level: usize) -> Symbol {
        symbol & Symbol::MAX.unbounded_shl((self.depth() - level) as u32)
    }

    /// Whether a 1 can follow the first `level` digits of `symbol`.
    #[inline]
    pub const fn allows_one(self, symbol: Symbol, level: usize) -> bool {
        self.prefix(symbol, level) | self.place(level) <= self.max_symbol
    }

    /// Returns the decisions that encode `symbol`.
    #[inline]
    pub fn path(self, symbol: Symbol) -> impl Iterator<Item = Decision> + Clone {
        let is_full = self.is_full();
        (0..self.depth())
            .filter(move |&level| is_full || self.allows_one(symbol, level))
            .map(move |level| Decision { level, bit: symbol & self.place(level) != 0 })
    }

    /// Among the symbols with the same first `level` digits as `symbol`, returns the fraction whose
    /// next digit is 1.
    #[inline]
    pub fn compute_uniform_bit_probability(self, symbol: Symbol, level: usize) -> f64 {
        let (bit_mask, max_suffix) =
            (self.place(level), self.max_symbol - self.prefix(symbol, level));
        if max_suffix / 2 >= bit_mask {
            return 0.5;
        }
        max_suffix.saturating_sub(bit_mask - 1) as f64 / (max_suffix as f64 + 1.0)
    }

    /// Returns the probability of `symbol`, where `bit_probabilities[level]` is P(bit = 1) at each
    /// level of its path.
    pub fn probability(self, symbol: Symbol, bit_probabilities: &[f64]) -> f64 {
        self.path(symbol)
            .map(|decision| {
                if decision.bit {
                    bit_probabilities[decision.level]
                } else {
                    1.0 - bit_probabilities[decision.level]
                }
            })
            .product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uniform_bit_probabilities_give_a_uniform_distribution() {
        for alphabet in (0..70).chain([u64::MAX / 3, u64::MAX]).map(Alphabet::with_max_symbol) {
            for symbol in (0..=alphabet.max_symbol()).rev().take(70) {
                let bit_probabilities: Vec<_> = (0..alphabet.depth())
                    .map(|level| alphabet.compute_uniform_bit_probability(symbol, level))
                    .collect();
                let ratio =
                    alphabet.probability(symbol, &bit_probabilities) * alphabet.size() as f64;
                assert!((ratio - 1.0).abs() < 1e-12, "{symbol} of {alphabet:?}");
            }
        }
    }

    #[test]
    fn path_skips_levels_where_a_one_exceeds_the_max_symbol() {
        let levels = |symbol| {
            Alphabet::with_max_symbol(5)
                .path(symbol)
                .map(|decision| decision.level)
                .collect::<Vec<_>>()
        };
        assert_eq!(levels(3), [0, 1, 2]);
        assert_eq!(levels(5), [0, 2]);
    }
}
