//! Long runs of a single value.

use std::iter::repeat_n;

use crate::randomness::{Bet, Block, View};

/// Runs are detected by the aligned groups of this many samples that they cover.
const GROUP_SIZE: usize = 8;

/// For each position and length, a small fraction of the wealth is staked entirely on that run.
/// Only the maximum of these bets is counted.
pub struct Runs {
    wealth: f64,
    /// The value, start and length of the run with the maximum wealth.
    best_run: (u8, u64, usize),
}

/// Returns log₂ of the weight 1 / ((n + 1)(n + 2)). The weights sum to 1 over n from 0.
fn compute_log2_weight(n: u64) -> f64 {
    -libm::log2((n + 1) as f64 * (n + 2) as f64)
}

impl Runs {
    pub fn from_view(view: &View) -> Option<Self> {
        let runs = Self { wealth: f64::NEG_INFINITY, best_run: (0, 0, 0) };
        (view.is_single_byte() && !view.is_packed()).then_some(runs)
    }
}

impl Bet for Runs {
    fn settle(&mut self, block: &Block) -> f64 {
        let samples = block.cells.bytes();
        let mut end = 0;
        for (index, group) in samples.as_chunks::<GROUP_SIZE>().0.iter().enumerate() {
            let (value, offset) = (group[0], index * GROUP_SIZE);
            if *group != [value; GROUP_SIZE] || offset < end {
                continue;
            }
            let start = offset
                - samples[..offset].iter().rev().take_while(|&&sample| sample == value).count();
            end = offset + samples[offset..].iter().take_while(|&&sample| sample == value).count();
            let (position, length) = (block.start + start as u64, end - start);
            let gain = block.view.compute_log_loss(repeat_n(value.into(), length - 1));
            let wealth = compute_log2_weight(position)
                + compute_log2_weight((length - GROUP_SIZE) as u64)
                + gain;
            if wealth > self.wealth {
                (self.wealth, self.best_run) = (wealth, (value, position, length));
            }
        }
        self.wealth
    }

    fn explain(&self, view: &View) -> String {
        let (value, start, length) = self.best_run;
        let (noun, value) = (view.get_sample_noun(), view.format_sample(value.into()));
        format!("at least {length} {noun}s in a row are {value}, from offset {start}")
    }
}
