//! Bit stream generators whose output was stored in big-endian words.
//!
//! The recurrence of such a stream is detectable in far fewer bytes once each word is byte-swapped.

use super::generator::GeneratorBet;
use crate::data::{Alphabet, Sequence};
use crate::randomness::wealth::{argmax, log2_mean_exp2};
use crate::randomness::{Bet, Block, View};

/// The word sizes, in bytes.
const WORD_SIZES: [usize; 2] = [4, 8];
/// The positions that are bet on. Earlier blocks end inside words, and at later positions the
/// recurrence of entire words is detectable.
const ACTIVE_RANGE: std::ops::Range<u64> = 64..1024;

/// For each word size, the generator bet and its wealth.
pub struct ReversedWords([(GeneratorBet, f64); WORD_SIZES.len()]);

impl ReversedWords {
    pub fn from_view(view: &View) -> Option<Self> {
        let create_bet =
            || GeneratorBet::from_view(view).filter(|_| view.alphabet() == Alphabet::BYTES);
        Some(Self([(create_bet()?, 0.0), (create_bet()?, 0.0)]))
    }
}

impl Bet for ReversedWords {
    fn settle(&mut self, block: &Block) -> f64 {
        let is_active = ACTIVE_RANGE.contains(&block.start);
        for (word_size, (generator, wealth)) in
            WORD_SIZES.into_iter().zip(&mut self.0).filter(|_| is_active)
        {
            let words = block.cells.bytes().chunks(word_size);
            let samples =
                Sequence::from(Vec::from_iter(words.flat_map(|word| word.iter().rev().copied())));
            let reversed = Block::new(block.view, &samples, block.start, block.is_complete);
            // The bytes of a word are bet on out of order, so the stake on an incomplete block is
            // lost.
            let is_complete = block.is_complete && samples.len().is_multiple_of(word_size);
            *wealth = if is_complete { generator.settle(&reversed) } else { f64::NEG_INFINITY };
        }
        log2_mean_exp2(&self.0.each_ref().map(|entry| entry.1))
    }

    fn explain(&self, view: &View) -> String {
        let best_index = argmax(self.0.iter().map(|entry| entry.1));
        format!(
            "with every {} bytes reversed, {}",
            WORD_SIZES[best_index],
            self.0[best_index].0.explain(view)
        )
    }
}
