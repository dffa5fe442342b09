//! A library compressor as a hypothesis.
//!
//! On a complete sequence, it is scored by its [code](Spec::find_compressor_code). To predict one symbol, symbols
//! are grouped into blocks that fit in a byte. Each possible next block has weight 2^−(the
//! compressed length of the recent history plus that block), normalised as in Solomonoff's equation
//! 2.

use std::collections::VecDeque;
use std::sync::OnceLock;

use crate::bits::BitWriter;
use crate::code::library::{Brotli, Bzip2, Compressor, CompressorCodec, Deflate, Lzma, Ppmd, Zstd};
use crate::code::transform::TransformedCode;
use crate::code::{Code, Effort, Task};
use crate::data::{Alphabet, Sequence, Symbol};
use crate::error::Error;
use crate::hypothesis::Spec;
use crate::hypothesis::spec::{ArgumentKind, Family};
use crate::model::{Categorical, Predictor, Weights};
use crate::progress::Progress;

const NAMES: [&str; 6] =
    [Deflate::NAME, Zstd::NAME, Ppmd::NAME, Brotli::NAME, Lzma::NAME, Bzip2::NAME];
const CODES: [&dyn Code; 6] = [
    &TransformedCode(CompressorCodec(Deflate)),
    &TransformedCode(CompressorCodec(Zstd)),
    &TransformedCode(CompressorCodec(Ppmd)),
    &TransformedCode(CompressorCodec(Brotli)),
    &TransformedCode(CompressorCodec(Lzma)),
    &TransformedCode(CompressorCodec(Bzip2)),
];

/// The number of history blocks compressed with each candidate, which keeps the run time linear.
const WINDOW_BLOCKS: usize = 512;

pub fn create_compressor_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Choice(&NAMES)],
        required_count: 1,
        ..Family::new("compressor", "compressor(NAME)", |spec, config| {
            let (alphabet, alphabet_size) = (config.alphabet(), config.alphabet_size());
            let code = spec.find_compressor_code().filter(|_| (2..=256).contains(&alphabet_size));
            let code =
                code.ok_or_else(|| Error::limit("it requires an alphabet of 2 to 256 symbols"))?;
            let (block_count, (history, block_weights)) =
                (alphabet_size.pow(256usize.ilog(alphabet_size)), Default::default());
            Ok(Box::new(BlockPredictor {
                alphabet,
                code,
                block_count,
                history,
                range_start: 0,
                range_length: block_count,
                block_weights,
            }))
        })
    }
}

impl Spec {
    /// Returns the code that scores it on whole blocks, if it names a library compressor.
    pub(in crate::hypothesis) fn find_compressor_code(&self) -> Option<&'static dyn Code> {
        self.get_natural(0).filter(|_| self.family.name == "compressor").map(|choice| CODES[choice])
    }
}

#[derive(Clone)]
struct BlockPredictor {
    alphabet: Alphabet,
    code: &'static dyn Code,
    /// The number of distinct blocks.
    block_count: usize,
    history: VecDeque<u8>,
    /// The range of blocks that start with the symbols seen in the current block.
    range_start: usize,
    range_length: usize,
    /// The weight of every block, computed lazily.
    block_weights: OnceLock<Vec<f64>>,
}

impl BlockPredictor {
    /// Returns the compressed length in bits of the history followed by `block`.
    fn compute_compressed_bits(&self, block: u8) -> f64 {
        let data = Sequence::from(Vec::from_iter(self.history.iter().copied().chain([block])));
        let (progress, mut out) = (Progress::default(), BitWriter::new_counter());
        let task = Task { effort: Effort::Fast, ..Task::new(&data, &progress) };
        self.code.encode(&task, &mut out).expect("a few bytes compress in memory");
        out.length().as_f64()
    }

    /// Returns the weight of each next block. All blocks absent from the history share one length.
    fn compute_block_weights(&self) -> Vec<f64> {
        let mut unseen_block_bits = None;
        let compute_block_bits = |block: u8| match self.history.contains(&block) {
            true => self.compute_compressed_bits(block),
            false => *unseen_block_bits.get_or_insert_with(|| self.compute_compressed_bits(block)),
        };
        Weights::from_bits((0..=u8::MAX).take(self.block_count).map(compute_block_bits))
            .mantissas()
            .to_vec()
    }
}

impl Predictor for BlockPredictor {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let block_weights = &self.block_weights.get_or_init(|| self.compute_block_weights())
            [self.range_start..][..self.range_length];
        let weights_by_symbol =
            block_weights.chunks(self.range_length / self.alphabet.size() as usize);
        Categorical::new(&Vec::from_iter(weights_by_symbol.map(|weights| weights.iter().sum())))
            .probabilities(candidate, bit_probabilities);
    }

    fn update(&mut self, symbol: Symbol) {
        self.range_length /= self.alphabet.size() as usize;
        self.range_start += symbol as usize * self.range_length;
        if self.range_length == 1 {
            self.history.push_back(self.range_start as u8);
            self.history.drain(..self.history.len().saturating_sub(WINDOW_BLOCKS));
            (self.range_start, self.range_length, self.block_weights) =
                (0, self.block_count, OnceLock::new());
        }
    }
}
