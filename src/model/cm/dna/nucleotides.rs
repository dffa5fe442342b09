//! The predictor of bases alone.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x16};

use super::repeats::RepeatModel;
use super::strand::Strand;
use crate::data::{Alphabet, Symbol};
use crate::model::Predictor;
use crate::model::cm::engine::math::{
    compute_errors, compute_odds_against, odds_to_probability, stretch,
};
use crate::model::cm::engine::memory::AlignedTable;
use crate::model::cm::engine::mixer::{LearningSchedule, Mixer, RowIndices};
use crate::model::cm::engine::{Inputs, LANES};

pub const BASE_ALPHABET: Alphabet = Alphabet::with_max_symbol(3);

/// The counts of each base in each context of `order` bases.
#[derive(Clone)]
struct OrderModel {
    order: u32,
    /// 3 for separate counts at each codon position, or else 1.
    phase_count: u32,
    /// The counts are halved when one exceeds this, which discounts old observations.
    max_count: u16,
    counts: AlignedTable<[u16; 4]>,
}

/// The pseudocount. It is large because most contexts in a genome are nearly uniform.
const PRIOR_COUNT: f32 = 6.0;

/// From this order up, the reverse complement of each observation is also counted.
const MIN_INVERTED_REPEAT_ORDER: u32 = 4;

impl OrderModel {
    fn new((order, phase_count, max_count): (u32, u32, u16), length: usize) -> Self {
        let order = order.min((length.max(1).ilog2() + 6) / 2);
        Self {
            order,
            phase_count,
            max_count,
            counts: AlignedTable::zeroed((phase_count as usize) << (2 * order)),
        }
    }

    #[inline]
    fn compute_index(&self, recent: u64, position: u32) -> usize {
        let phase = if self.phase_count == 1 { 0 } else { position % 3 };
        (phase as usize) << (2 * self.order) | recent as usize & ((1 << (2 * self.order)) - 1)
    }

    #[inline]
    fn increment_count(&mut self, index: usize, base: u64) {
        let counts = &mut self.counts[index];
        counts[base as usize] += 1;
        if counts[base as usize] > self.max_count {
            *counts = counts.map(|count| count / 2);
        }
    }

    /// Counts the last base of `strand`, and returns the weight of each possible next base.
    #[inline]
    fn update(&mut self, strand: &Strand) -> [f32; 4] {
        self.increment_count(
            self.compute_index(strand.recent >> 2, strand.length.wrapping_sub(1)),
            strand.recent & 3,
        );
        if self.order >= MIN_INVERTED_REPEAT_ORDER && self.phase_count == 1 {
            let reverse_complement = strand.reverse_complement_suffix(self.order + 1);
            self.increment_count(
                self.compute_index(reverse_complement >> 2, 0),
                reverse_complement & 3,
            );
        }
        self.counts[self.compute_index(strand.recent, strand.length)]
            .map(|count| f32::from(count) + PRIOR_COUNT)
    }
}

/// Each model's `order`, `phase_count` and `max_count`. Per-phase counts with a low maximum detect
/// the reading frame of a gene.
const ORDERS: [(u32, u32, u16); 10] = [
    (1, 1, 60),
    (2, 1, 250),
    (3, 1, 2000),
    (4, 1, 2000),
    (6, 1, 1000),
    (9, 1, 250),
    (11, 1, 250),
    (0, 3, 24),
    (1, 3, 30),
    (2, 3, 60),
];

const WEIGHT_SET_COUNT: usize = 4;
const ROWS_PER_SET: u32 = 4 * 64;

/// The predictor for the four-symbol base alphabet.
#[derive(Clone)]
pub struct NucleotidePredictor {
    level: Level,
    strand: Strand,
    orders: [OrderModel; ORDERS.len()],
    repeats: RepeatModel,
    mixer: Mixer<1>,
    inputs: Inputs<1>,
    rows: [RowIndices; WEIGHT_SET_COUNT],
    /// The odds against g or t; against c, given a or c; and against t, given g or t.
    odds: [f32; 4],
}

impl NucleotidePredictor {
    pub fn new(level: Level, is_large: bool, length: usize) -> Self {
        let schedule = LearningSchedule {
            initial_weight: 0.2,
            min_rate: 0.00013,
            adaptive_rate: 0.009,
            initial_accumulator: 15.0,
        };
        Self {
            level,
            strand: Strand::new(length),
            orders: ORDERS.map(|order| OrderModel::new(order, length)),
            repeats: RepeatModel::new(is_large, length),
            mixer: Mixer::new(WEIGHT_SET_COUNT * ROWS_PER_SET as usize, schedule),
            inputs: Inputs::ZERO,
            rows: [[0; 4]; WEIGHT_SET_COUNT],
            odds: [1.0; 4],
        }
    }

    /// Returns the probability of each base.
    pub fn compute_distribution(&self) -> [f64; 4] {
        let [high, c, t, _] = self.odds.map(odds_to_probability);
        [(1.0 - high) * (1.0 - c), (1.0 - high) * c, high * (1.0 - t), high * t]
    }

    #[inline(always)]
    fn update_and_predict<S: Simd>(&mut self, simd: S, base: u8) {
        let path_mask =
            f32x4::load_array(simd, [1.0, f32::from(1 - base / 2), f32::from(base / 2), 0.0]);
        let errors = compute_errors(
            simd,
            [0b0000, 0b0100, 0b1000, 0b1010][usize::from(base)],
            self.odds.simd_into(simd),
        );
        self.mixer.update(simd, &self.inputs, &self.rows, errors * path_mask);

        self.strand.push(base);
        let mut base_weights = [[1.0; 4]; LANES];
        let (order_weights, repeat_weights) = base_weights.split_at_mut(ORDERS.len());
        order_weights
            .iter_mut()
            .zip(&mut self.orders)
            .for_each(|(weights, order)| *weights = order.update(&self.strand));
        let [confidence, agreement] = self.repeats.update(&self.strand, repeat_weights);

        let [a, c, g, t] = transpose_weights(simd, &base_weights);
        for (inputs, (zero_weight, one_weight)) in
            self.inputs.0.iter_mut().zip([(a + c, g + t), (a, c), (g, t)])
        {
            inputs[0] = stretch(one_weight / (zero_weight + one_weight)).to_array();
        }
        for (set, selector) in
            [0, self.strand.recent as u32 & 15, confidence, agreement].into_iter().enumerate()
        {
            // Only the set selected by the last two bases has separate weights for each node.
            let first_row = set as u32 * ROWS_PER_SET + 4 * selector;
            self.rows[set] = if set == 1 {
                [first_row, first_row + 1, first_row + 2, first_row + 3]
            } else {
                [first_row, first_row, first_row, first_row]
            };
        }
        self.odds = compute_odds_against(self.mixer.mix(simd, &self.inputs, &self.rows)).to_array();
    }
}

/// Transposes `base_weights` into one vector per base.
#[inline(always)]
fn transpose_weights<S: Simd>(simd: S, base_weights: &[[f32; 4]; LANES]) -> [f32x16<S>; 4] {
    let vectors = base_weights.as_flattened().as_chunks::<LANES>().0;
    let first =
        f32x16::load_array(simd, vectors[0]).deinterleave(f32x16::load_array(simd, vectors[1]));
    let second =
        f32x16::load_array(simd, vectors[2]).deinterleave(f32x16::load_array(simd, vectors[3]));
    let ((a, g), (c, t)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
    [a, c, g, t]
}

impl Predictor for NucleotidePredictor {
    fn alphabet(&self) -> Alphabet {
        BASE_ALPHABET
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        bit_probabilities.copy_from_slice(&[
            odds_to_probability(self.odds[0]),
            odds_to_probability(self.odds[1 + candidate as usize / 2]),
        ]);
    }

    fn update(&mut self, symbol: Symbol) {
        dispatch!(self.level, simd => self.update_and_predict(simd, symbol as u8));
    }
}
