//! The symbols that stand for the four bases.

use crate::data::{Alphabet, Symbol};

/// The symbols that encode the four bases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BaseEncoding {
    /// The symbols 0 to 3.
    Numeric,
    /// The bytes a, c, g and t, in either case.
    Dna,
    /// The bytes a, c, g and u, in either case.
    Rna,
}

impl BaseEncoding {
    /// All encodings.
    pub const ALL: [Self; 3] = [Self::Numeric, Self::Dna, Self::Rna];

    /// The bases in lower case, then in upper case.
    pub fn symbols(self) -> [u8; 8] {
        match self {
            Self::Numeric => [0, 1, 2, 3, 0, 1, 2, 3],
            Self::Dna => *b"acgtACGT",
            Self::Rna => *b"acguACGU",
        }
    }

    /// Whether `alphabet` contains all symbols of this encoding.
    pub fn fits_alphabet(self, alphabet: Alphabet) -> bool {
        self.symbols().iter().all(|&symbol| Symbol::from(symbol) <= alphabet.max_symbol())
    }
}
