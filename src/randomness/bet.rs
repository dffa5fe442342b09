//! The interface of a randomness test: a bet against the reference distribution.

use std::cell::OnceCell;
use std::sync::Arc;

use super::view::{BYTE_VALUE_COUNT, View};
use crate::data::Sequence;

/// Samples are counted by their position modulo this value, which every word size divides.
pub(super) const LANE_COUNT: usize = 24;

/// A betting strategy that starts with a wealth of 1 and bets on each sample before observing it.
pub trait Bet: Send {
    /// Processes the next block and returns log₂ of the wealth at its end.
    ///
    /// Contract: if samples are drawn independently from the [view's distribution](View::chances),
    /// the wealth never exceeds some non-negative martingale that starts at 1 and is updated per
    /// sample. So stakes depend only on earlier samples, and an unresolved stake counts as lost.
    fn settle(&mut self, block: &Block) -> f64;

    /// Describes the deviation that the bet has detected. Called only when the wealth is high.
    fn explain(&self, view: &View) -> String;
}

/// Creates a bet on a view, or returns `None` if the test does not apply to it.
type BetFactory = dyn Fn(&View) -> Option<Box<dyn Bet>> + Send + Sync;

/// A kind of [`Bet`], with its name and its weight in the initial wealth.
#[derive(Clone)]
pub struct Test {
    pub(super) name: String,
    pub(super) weight: u32,
    pub(super) factory: Arc<BetFactory>,
}

impl Test {
    /// Creates a test that calls `factory` on each view to create a bet, if one applies. `weight`
    /// is relative: the built-in tests use 1 or 2.
    pub fn new<B: Bet + 'static>(
        name: &str,
        weight: u32,
        factory: impl Fn(&View) -> Option<B> + Send + Sync + 'static,
    ) -> Self {
        let factory = move |view: &View| Some(Box::new(factory(view)?) as Box<dyn Bet>);
        Self { name: name.into(), weight, factory: Arc::new(factory) }
    }

    /// The test's name in reports.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The next samples of a view. Block boundaries are fixed before any data is read.
pub struct Block<'a> {
    /// The sample type and its reference distribution.
    pub view: &'a View,
    /// The samples. Never empty.
    pub cells: &'a Sequence,
    /// The number of samples before this block.
    pub start: u64,
    /// Whether the block reached its fixed end. If not, the data ended, possibly depending on its
    /// content, and a bet on the entire block must count its stake as lost.
    pub is_complete: bool,
    lane_counts: OnceCell<Vec<[u32; BYTE_VALUE_COUNT]>>,
}

impl<'a> Block<'a> {
    pub(super) fn new(view: &'a View, cells: &'a Sequence, start: u64, is_complete: bool) -> Self {
        Self { view, cells, start, is_complete, lane_counts: OnceCell::new() }
    }

    /// Returns the number of occurrences of each value, for one-byte samples.
    pub fn count_values(&self) -> Vec<u32> {
        self.count_values_in_lane(0, 1)
    }

    /// Returns −log₂ of the probability of the samples under the view's distribution.
    pub fn compute_log_loss(&self) -> f64 {
        if self.view.is_uniform() {
            return self.view.compute_log_loss(self.cells.iter());
        }
        self.view.compute_log_loss_from_counts(&self.count_values())
    }

    /// Like [`count_values`](Self::count_values), but only at positions congruent to `lane` modulo
    /// `period`.
    pub(super) fn count_values_in_lane(&self, lane: usize, period: usize) -> Vec<u32> {
        let mut counts = vec![0; self.view.chances().len()];
        // For short blocks, counting directly is faster than summing the per-lane tables.
        if self.cells.len() <= BYTE_VALUE_COUNT {
            let first = (lane + period - (self.start % period as u64) as usize) % period;
            let samples = self.cells.bytes().iter().skip(first).step_by(period);
            samples.for_each(|&sample| counts[usize::from(sample)] += 1);
            return counts;
        }
        for lane in
            self.lane_counts.get_or_init(|| self.count_lanes())[lane..].iter().step_by(period)
        {
            counts.iter_mut().zip(lane).for_each(|(sum, count)| *sum += count);
        }
        counts
    }

    fn count_lanes(&self) -> Vec<[u32; BYTE_VALUE_COUNT]> {
        let mut lane_counts = vec![[0; BYTE_VALUE_COUNT]; LANE_COUNT];
        let (rows, remainder) = self.cells.bytes().as_chunks::<LANE_COUNT>();
        let mut count_row = |row: &[u8]| {
            lane_counts[..LANE_COUNT]
                .iter_mut()
                .zip(row)
                .for_each(|(lane, &sample)| lane[usize::from(sample)] += 1);
        };
        rows.iter().for_each(|row| count_row(row));
        count_row(remainder);
        lane_counts.rotate_right((self.start % LANE_COUNT as u64) as usize);
        lane_counts
    }
}
