//! Bets with a fast compressor on entire blocks, to detect strongly non-random regions.

use crate::bits::BitWriter;
use crate::code::library::{Compressor, Zstd};
use crate::randomness::wealth::{compute_bet_fraction, compute_log2_growth};
use crate::randomness::{Bet, Block, View};

/// Shorter blocks cannot amortise the compressor's framing overhead.
const MIN_BLOCK_SIZE: usize = 32;
/// Every block is compressed up to this position, and one in [`SAMPLING_INTERVAL`] after it.
const SAMPLING_START: u64 = 1 << 26;
const SAMPLING_INTERVAL: u64 = 8;

/// Compressed blocks are a prefix code, so 2^−length sums to at most 1 over a block's contents.
#[derive(Default)]
pub struct CompressorBet {
    block_count: u64,
    loss_count: u64,
    wealth: f64,
    /// The maximum gain, with its block's start, sample count and compressed size in bytes.
    best_block: (f64, u64, usize, u64),
}

impl CompressorBet {
    pub fn from_view(view: &View) -> Option<Self> {
        (view.is_single_byte() && view.alphabet().depth() > 4).then(Self::default)
    }
}

impl Bet for CompressorBet {
    fn settle(&mut self, block: &Block) -> f64 {
        self.block_count += 1;
        // Depends only on the block's start, because its end may depend on the data.
        let is_selected =
            block.start < SAMPLING_START || self.block_count.is_multiple_of(SAMPLING_INTERVAL);
        if block.start < 8 * MIN_BLOCK_SIZE as u64 || !is_selected {
            return self.wealth;
        }
        let mut writer = BitWriter::new_counter();
        let is_compressed =
            block.is_complete && Zstd.compress(block.cells.bytes(), &[], 1, &mut writer).is_ok();
        let gain = match is_compressed {
            true => block.compute_log_loss() - writer.length().as_f64(),
            false => f64::NEG_INFINITY,
        };
        self.wealth += compute_log2_growth(compute_bet_fraction(self.loss_count), gain);
        self.loss_count = if gain > 0.0 { 0 } else { self.loss_count + 1 };
        if gain > self.best_block.0 {
            self.best_block = (gain, block.start, block.cells.len(), writer.length().0 / 8);
        }
        self.wealth
    }

    fn explain(&self, view: &View) -> String {
        let (_, start, sample_count, byte_count) = self.best_block;
        format!(
            "the {sample_count} {}s from offset {start} compress to {byte_count} bytes",
            view.get_sample_noun()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Sequence, Spelling};

    fn compute_wealth(samples: Vec<u8>, is_complete: bool) -> f64 {
        let view = &View::create_all(&Spelling::Bytes, true)[0];
        CompressorBet::default().settle(&Block::new(
            view,
            &Sequence::from(samples),
            1 << 10,
            is_complete,
        ))
    }

    #[test]
    fn an_incomplete_block_gains_no_wealth() {
        assert!(
            compute_wealth(vec![0; 128], true) > 800.0 && compute_wealth(vec![0; 128], false) < 0.0
        );
    }

    #[test]
    fn the_mean_wealth_over_all_blocks_is_at_most_one() {
        let wealths = (0..=u8::MAX).map(|sample| libm::exp2(compute_wealth(vec![sample], true)));
        assert!(wealths.sum::<f64>() / 256.0 <= 1.0);
    }
}
