//! Arithmetic coding of a sequence's symbols with a predictor's probabilities.

use super::{Known, Task};
use crate::bits::{BitReader, BitWriter, Decoder, Encoder};
use crate::data::{Alphabet, Sequence, Symbol};
use crate::error::Result;
use crate::model::Predictor;

/// Arithmetic-codes the task's symbols. Stops and returns false if `out` exceeds the best length.
pub(super) fn write_symbols(
    predictor: &mut dyn Predictor,
    task: &Task,
    out: &mut BitWriter,
) -> Result<bool> {
    let alphabet = predictor.alphabet();
    let stage = task.known.progress.start_stage(task.sequence.len() as u64);
    let mut encoder = Encoder::new(out);
    let is_complete = predictor.scan_sequence(task.sequence, |symbols, bit_probabilities| {
        for (&symbol, bit_probabilities) in
            symbols.iter().zip(bit_probabilities.chunks_exact(alphabet.depth()))
        {
            for step in alphabet.path(symbol) {
                encoder.encode(step.bit, bit_probabilities[step.level]);
            }
        }
        stage.advance(symbols.len() as u64)?;
        Ok(!task.exceeds_best_length(encoder.bits_written()))
    })?;
    encoder.finish();
    Ok(is_complete)
}

/// Reads `length` symbols that [`write_symbols`] wrote.
///
/// It takes a candidate symbol, decodes until a bit differs, and takes a new candidate. So decoding
/// also verifies that the predictor never reads a bit before predicting it.
pub(super) fn read_symbols(
    predictor: &mut dyn Predictor,
    known: &Known,
    length: usize,
    input: &mut BitReader,
) -> Result<Sequence> {
    const PROGRESS_INTERVAL: usize = 1 << 12;
    let alphabet = predictor.alphabet();
    let stage = known.progress.start_stage(length as u64);
    let mut sequence = Sequence::empty(known.spelling.clone());
    let mut candidate_cache = CandidateCache::new(alphabet, length);
    let mut decoder = Decoder::new(input);
    let mut bit_probabilities = vec![0.0; alphabet.depth()];
    for position in 0..length {
        let mut symbol = candidate_cache.find_candidate(0, 0);
        predictor.probabilities(symbol, &mut bit_probabilities);
        for level in 0..alphabet.depth() {
            let bit_mask = alphabet.place(level);
            if alphabet.allows_one(symbol, level)
                && decoder.decode(bit_probabilities[level])? != (symbol & bit_mask != 0)
            {
                symbol = candidate_cache.find_candidate(symbol ^ bit_mask, level + 1);
                if bit_mask > 1 {
                    predictor.probabilities(symbol, &mut bit_probabilities);
                }
            }
        }
        predictor.update(symbol);
        candidate_cache.update(symbol);
        sequence.push(symbol)?;
        if position % PROGRESS_INTERVAL == 0 {
            predictor.check_failure()?;
            stage.advance(PROGRESS_INTERVAL as u64)?;
        }
    }
    decoder.finish().map(|()| sequence)
}

/// The last symbol seen after each pair of symbols and bit prefix. Hits affect only run time.
struct CandidateCache {
    alphabet: Alphabet,
    table: Vec<Symbol>,
    recent_symbols: [Symbol; 2],
    /// The table indices accessed for the current symbol.
    accessed_indices: Vec<usize>,
}

impl CandidateCache {
    fn new(alphabet: Alphabet, length: usize) -> Self {
        let table = vec![0; length.min(1 << 15).next_power_of_two()];
        Self { alphabet, table, recent_symbols: [0; 2], accessed_indices: Vec::new() }
    }

    /// Returns a symbol whose first `level` bits are those of `prefix_symbol`.
    fn find_candidate(&mut self, prefix_symbol: Symbol, level: usize) -> Symbol {
        let prefix = self.alphabet.prefix(prefix_symbol, level);
        let key = [self.recent_symbols[0], self.recent_symbols[1], prefix, level as u64];
        let hash = key.iter().fold(0, |hash: u64, key_word| {
            (hash ^ key_word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32)
        });
        let index = hash as usize & (self.table.len() - 1);
        self.accessed_indices.push(index);
        let candidate = self.table[index];
        if self.alphabet.prefix(candidate, level) == prefix { candidate } else { prefix }
    }

    fn update(&mut self, symbol: Symbol) {
        self.accessed_indices.drain(..).for_each(|index| self.table[index] = symbol);
        self.recent_symbols = [symbol, self.recent_symbols[0]];
    }
}
