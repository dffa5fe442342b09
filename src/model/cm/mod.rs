//! Context mixing: many contexts each predict a decision, and a learnt weighting combines them.
//!
//! An archiver must work bit by bit, as its decoder does not know the next bit. An estimator has
//! the whole input, so it predicts four decisions at once in vector lanes, prefetches cache lines,
//! and models the two nibbles of a byte on two threads. `engine` holds the kernels; `general`,
//! `bitmap` and `dna` supply their inputs, and `reference` conditions any of those on another
//! sequence.

mod bitmap;
mod context_buffer;
mod context_models;
mod dna;
mod engine;
mod general;
mod nibble;
mod nibble_model;
mod reference;

use fearless_simd::Level;

pub(crate) use context_models::MAX_WINDOW;
pub use context_models::SampleFormat;
pub use dna::BaseEncoding;
pub(crate) use reference::{PredictedSequence, ReferenceIndex};

use super::Predictor;
use crate::data::Alphabet;

/// The type of data that a context mixer models. A wrong type affects only the code length, never
/// correctness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    /// Words and lines.
    Text,
    /// Records, machine code, signal samples, or any other data.
    Binary {
        /// The length in bytes of a record or an image row, at least 3.
        stride: u32,
        /// The storage format of numeric samples.
        sample_format: SampleFormat,
    },
    /// A bilevel image, eight pixels per byte, the leftmost most significant.
    Bitmap {
        /// The length in bytes of a row, at least 3.
        stride: u32,
    },
    /// Nucleotides, with repeats on both strands.
    Dna(BaseEncoding),
}

/// The configuration of a context mixer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContextMixing {
    /// The type of data to model.
    pub data_type: DataType,
    /// Whether to use the large model, which has many more contexts and takes about ten times as
    /// long.
    pub is_large: bool,
}

impl ContextMixing {
    /// Builds the predictor for an `alphabet` of at most 256 symbols, with tables sized for
    /// `length` symbols.
    pub fn build_predictor(self, alphabet: Alphabet, length: usize) -> Box<dyn Predictor> {
        self.build_predictor_for_level(Level::new(), alphabet, length)
    }

    /// As [`build_predictor`](Self::build_predictor), with the kernels of one SIMD `level`.
    ///
    /// Public only for the integration tests. A unit test would compile every kernel a second time.
    #[doc(hidden)]
    pub fn build_predictor_for_level(
        self,
        level: Level,
        alphabet: Alphabet,
        length: usize,
    ) -> Box<dyn Predictor> {
        assert!(alphabet.byte_width() == 1, "context mixing requires a symbol width of 1 byte");
        match self.data_type {
            DataType::Dna(encoding) if encoding.fits_alphabet(alphabet) => {
                dna::build_predictor(level, alphabet, encoding, self.is_large, length)
            }
            DataType::Bitmap { stride } if alphabet == Alphabet::BYTES => {
                Box::new(bitmap::BitmapPredictor::new(level, stride, length))
            }
            DataType::Binary { stride, sample_format } => general::build_predictor(
                level,
                alphabet,
                context_models::build_binary_models(stride, sample_format, self.is_large, length),
                length,
            ),
            _ => general::build_predictor(
                level,
                alphabet,
                context_models::build_text_models(self.is_large, length),
                length,
            ),
        }
    }
}
