//! The tasks on which each library compressor can have the shortest program.

use super::zstd::MAX_HIGH_LEVEL_BYTES;
use super::{Brotli, Bzip2, Compressor, Deflate, Lzma, Ppmd, Zstd};
use crate::bits::{BitWriter, Bits};
use crate::code::{Effort, Task, long_runs};

/// Above this input size, the weights of context mixing have converged and it outperforms PPMd.
const MAX_PPMD_BYTES: usize = 1 << 12;

/// Above this input size, adaptive models compress as well as Brotli's static dictionary.
const MAX_DICTIONARY_INPUT_BYTES: usize = 12 << 10;

/// Below this input size, a code without a dictionary may fail to compress text.
const SHORT_TEXT_BYTES: usize = 1 << 8;

impl Ppmd {
    /// At fast effort it replaces context mixing. Otherwise it is competitive only on short inputs.
    pub fn is_applicable(task: &Task) -> bool {
        task.effort == Effort::Fast || task.sequence.bytes().len() < MAX_PPMD_BYTES
    }
}

impl Brotli {
    /// It is best on short text, which its dictionary covers, and with long matches.
    pub fn is_applicable(task: &Task) -> bool {
        let size = task.sequence.bytes().len();
        let is_short_text =
            size < MAX_DICTIONARY_INPUT_BYTES && task.sequence.alphabet().max_symbol() == 255;
        // Input that the earlier codes could not compress contains no dictionary words.
        let may_contain_words = size < SHORT_TEXT_BYTES
            || task.best_length.is_none()
            || task.exceeds_compression_ratio(1);
        is_short_text && may_contain_words || size < 1 << 20 && is_highly_repetitive(task)
    }
}

impl Zstd {
    /// At fast effort its run time is negligible. Otherwise it is best only with long-range
    /// matches.
    pub fn is_applicable(task: &Task) -> bool {
        let size = task.known.given_bytes().len() + task.sequence.bytes().len();
        task.effort == Effort::Fast || size > MAX_HIGH_LEVEL_BYTES || is_highly_repetitive(task)
    }
}

impl Lzma {
    /// It is best only with long matches.
    pub fn is_applicable(task: &Task) -> bool {
        is_highly_repetitive(task)
    }
}

impl Bzip2 {
    /// It is best only with long matches.
    pub fn is_applicable(task: &Task) -> bool {
        is_highly_repetitive(task)
    }
}

impl Deflate {
    /// The fixed Huffman table needs no header, which matters only on short inputs.
    pub fn is_applicable(task: &Task) -> bool {
        task.effort == Effort::Max && task.sequence.bytes().len() < 1 << 10
    }
}

/// Returns whether the input is so repetitive that long matches may outperform symbol prediction.
fn is_highly_repetitive(task: &Task) -> bool {
    /// The maximum factor by which a high setting or another library improves on zstd level 1.
    const MAX_GAIN_FACTOR: u64 = 16;
    let passes_fast_probe = || {
        let mut out = BitWriter::new_counter();
        let result = Zstd.compress(task.sequence.bytes(), task.known.given_bytes(), 1, &mut out);
        result.is_ok() && task.best_length > Some(Bits(out.length().0 / MAX_GAIN_FACTOR))
    };
    let is_improvable = || !task.is_near_minimum_length() && !long_runs::replaces_slow_codes(task);
    task.effort > Effort::Fast
        && task.exceeds_compression_ratio(200)
        && is_improvable()
        && passes_fast_probe()
}
