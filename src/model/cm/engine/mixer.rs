//! The mixer: online logistic regression over the inputs.
//!
//! A decision's weights are a common initial weight plus one row from each of several weight sets,
//! selected by small contexts. paq instead mixes the outputs of one mixer per set. Summing the rows
//! takes a single dot product, and an unused row starts from what the other rows have learnt.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};

use super::math::{MAX_LOGIT, sum_lanes};
use super::memory::AlignedTable;
use super::{Inputs, LANES};

/// The selected row of one weight set for each of four decisions.
pub type RowIndices = [u32; 4];

/// The update is skipped if no error exceeds this, as the gain would not justify the time.
const MIN_ERROR: f32 = 1.0 / 1024.0;

/// A mixer's learning parameters. A row's learning rate is `min_rate + adaptive_rate /
/// √accumulator`, where the accumulator is the sum of its squared gradients (AdaGrad, with a floor
/// for nonstationary data).
#[derive(Clone, Copy)]
pub struct LearningSchedule {
    /// The initial weight of every input.
    pub initial_weight: f32,
    pub min_rate: f32,
    pub adaptive_rate: f32,
    /// The initial value of each row's accumulator, which limits the size of its first steps.
    pub initial_accumulator: f32,
}

#[derive(Clone)]
pub struct Mixer<const G: usize> {
    weights: AlignedTable<[[f32; LANES]; G]>,
    accumulators: Vec<f32>,
    schedule: LearningSchedule,
}

impl<const G: usize> Mixer<G> {
    pub fn new(row_count: usize, schedule: LearningSchedule) -> Self {
        Self {
            weights: AlignedTable::zeroed(row_count),
            accumulators: vec![schedule.initial_accumulator; row_count],
            schedule,
        }
    }

    /// Returns the log-odds of a 1 at each decision.
    #[inline(always)]
    pub fn mix<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs<G>,
        weight_sets: &[RowIndices],
    ) -> f32x4<S> {
        let table = &*self.weights;
        let mut products = [f32x16::splat(simd, 0.0); 4];
        for decision in 0..4 {
            let mut weights = [f32x16::splat(simd, self.schedule.initial_weight); G];
            for rows in weight_sets {
                for (sum, row_weights) in weights.iter_mut().zip(&table[rows[decision] as usize]) {
                    *sum += f32x16::load_array_ref(simd, row_weights);
                }
            }
            for (weights, inputs) in weights.into_iter().zip(&inputs.0[decision]) {
                products[decision] += weights * f32x16::load_array_ref(simd, inputs);
            }
        }
        sum_lanes(products).max(-MAX_LOGIT).min(MAX_LOGIT)
    }

    /// Takes a gradient step on the code length. `errors` holds each bit minus its predicted P(bit
    /// = 1).
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        inputs: &Inputs<G>,
        weight_sets: &[RowIndices],
        errors: f32x4<S>,
    ) {
        if errors.abs().simd_gt(MIN_ERROR).all_false() {
            return;
        }
        let mut squares = [f32x16::splat(simd, 5.0); 4];
        for (squares, inputs) in squares.iter_mut().zip(&inputs.0) {
            *squares *= G as f32;
            for inputs in inputs {
                *squares +=
                    f32x16::load_array_ref(simd, inputs) * f32x16::load_array_ref(simd, inputs);
            }
        }
        let squared_gradients = errors * errors * sum_lanes(squares) * (1.0 / (G * LANES) as f32);
        let table = &mut *self.weights;
        let accumulators = &mut self.accumulators[..table.len()];
        for rows in weight_sets {
            let [a, b, c, d] =
                [rows[0] as usize, rows[1] as usize, rows[2] as usize, rows[3] as usize];
            let accumulator = f32x4::load_array(
                simd,
                [accumulators[a], accumulators[b], accumulators[c], accumulators[d]],
            );
            // The step uses the old accumulator, so that the square root does not depend on this
            // error.
            [accumulators[a], accumulators[b], accumulators[c], accumulators[d]] =
                (accumulator + squared_gradients).to_array();
            let steps = errors
                * (f32x4::splat(simd, self.schedule.adaptive_rate) / accumulator.sqrt()
                    + self.schedule.min_rate);
            for ((row, step), inputs) in
                [a, b, c, d].into_iter().zip(steps.to_array()).zip(&inputs.0)
            {
                for (weights, inputs) in table[row].iter_mut().zip(inputs) {
                    *weights = (f32x16::load_array_ref(simd, weights)
                        + f32x16::load_array_ref(simd, inputs) * step)
                        .to_array();
                }
            }
        }
    }
}
