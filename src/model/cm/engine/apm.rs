//! The adaptive probability map (APM, or SSE): a learnt per-context correction to the mixer's
//! log-odds.

use super::memory::AlignedTable;

/// A correction is interpolated linearly between this many knots, [`KNOT_SPACING`] bits of log-odds
/// apart.
const KNOT_COUNT: usize = 8;
const KNOT_SPACING: f32 = 3.0;

/// A higher rate adapts faster and is noisier.
const LEARNING_RATE: f32 = 0.03;

#[derive(Clone)]
pub struct Apm(AlignedTable<[f32; KNOT_COUNT]>);

impl Apm {
    /// Creates an APM with capacity for about `context_count` contexts, with all corrections 0.
    pub fn new(context_count: usize) -> Self {
        Self(AlignedTable::zeroed(context_count))
    }

    /// Returns the row for `context`, the knot below `logit`, and the interpolation weight of the
    /// knot above.
    #[inline(always)]
    fn find_knot(&self, context: u32, logit: f32) -> (usize, usize, f32) {
        let position = (logit * (1.0 / KNOT_SPACING) + 0.5 * (KNOT_COUNT - 1) as f32)
            .clamp(0.0, KNOT_COUNT as f32 - 1.001);
        (self.0.hash_to_index(context), position as usize, position - (position as u32) as f32)
    }

    #[inline(always)]
    pub fn compute_correction(&self, context: u32, logit: f32) -> f32 {
        let (row, knot, upper_weight) = self.find_knot(context, logit);
        self.0[row][knot] * (1.0 - upper_weight) + self.0[row][knot + 1] * upper_weight
    }

    /// Updates the two knots around `logit`. `error` is the bit minus P(bit = 1) after all
    /// corrections.
    #[inline(always)]
    pub fn update(&mut self, context: u32, logit: f32, error: f32) {
        let (row, knot, upper_weight) = self.find_knot(context, logit);
        let row = &mut self.0[row];
        row[knot] += LEARNING_RATE * error * (1.0 - upper_weight);
        row[knot + 1] += LEARNING_RATE * error * upper_weight;
    }
}
