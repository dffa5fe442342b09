//! The context mixer for nucleotides: counts at several orders, and approximate repeats on both
//! strands.
//!
//! Bases are 0 to 3 for a, c, g and t, so the complement of base b is 3 − b. A base is two
//! decisions, and all three nodes of its tree are predicted at once.

mod encoding;
mod fasta;
mod nucleotides;
mod repeats;
mod strand;

use fearless_simd::Level;

pub use self::encoding::BaseEncoding;
use self::fasta::FastaPredictor;
use self::nucleotides::{BASE_ALPHABET, NucleotidePredictor};
use crate::data::Alphabet;
use crate::model::Predictor;

pub fn build_predictor(
    level: Level,
    alphabet: Alphabet,
    encoding: BaseEncoding,
    is_large: bool,
    length: usize,
) -> Box<dyn Predictor> {
    let bases = NucleotidePredictor::new(level, is_large, length);
    if alphabet == BASE_ALPHABET {
        Box::new(bases)
    } else {
        Box::new(FastaPredictor::new(bases, alphabet, encoding))
    }
}
