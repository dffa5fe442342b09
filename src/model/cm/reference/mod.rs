//! A lightweight conditional model: the unconditional predictions for x, corrected by a static
//! index of y.
//!
//! The index is not updated while x is read, so y is indexed once for any number of x. The
//! unconditional predictions do not depend on y, so they are computed once for any number of y.
//! Each pair then needs only a few lookups and a small mixer, with a byte's eight decisions in
//! vector lanes.

mod index;
mod matching;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i8x16, i16x8, i32x4, i32x8, u8x32, u32x4, u32x8};

pub use index::ReferenceIndex;

use super::engine::math::{MAX_LOGIT, compute_odds_against};
use crate::data::Sequence;
use crate::error::Result;
use crate::model::{Predictor, compute_log_losses};
use crate::progress::Progress;
use index::{
    COUNT_LOGIT_SCALE, EntryIndices, MATCH_COUNT, MATCH_WINDOW, ORDER_COUNT, split_nibbles,
};
use matching::Match;

/// The fixed-point scale of x's stored log-odds, in units per bit.
const BASE_LOGIT_SCALE: f32 = 512.0;

/// The mixer inputs: x's unconditional log-odds; each order's log-odds, unscaled and scaled by the
/// unconditional uncertainty; and each match's log-odds.
const INPUT_COUNT: usize = 1 + 2 * ORDER_COUNT + MATCH_COUNT;

/// The prefetch distance for the index, in input bytes: enough to hide main memory latency.
const PREFETCH_DISTANCE: usize = 4;

/// Learning rates. That of the weights is `MIN_RATE` plus an extra rate, which decays to half its
/// initial value after [`EXTRA_RATE_HALF_LIFE`] bytes.
const MIN_RATE: f32 = 0.0005;
const INITIAL_EXTRA_RATE: f32 = 0.003;
const EXTRA_RATE_HALF_LIFE: f32 = 500.0;
const CONFIDENCE_RATE: f32 = 0.3;
const SUBSTITUTION_RATE: f32 = 0.07;

/// A sequence x, with a predictor's log-odds for each of its bits.
pub struct PredictedSequence {
    /// x, preceded by [`MATCH_WINDOW`] zeros.
    padded: Vec<u8>,
    logits: Vec<[i16; 8]>,
    /// −log₂ of the probability of x under the predictor.
    pub code_length: f64,
}

impl PredictedSequence {
    /// Runs a `predictor` of bytes over `sequence`.
    pub fn new(
        mut predictor: Box<dyn Predictor>,
        sequence: &Sequence,
        progress: &Progress,
    ) -> Result<Self> {
        let (mut logits, mut code_length) = (Vec::with_capacity(sequence.len()), 0.0);
        predictor.scan_sequence(sequence, |symbols, bit_probabilities| {
            for bit_probabilities in bit_probabilities.as_chunks::<8>().0 {
                let to_logit = |p_one: f64| {
                    libm::log2f((p_one / (1.0 - p_one)) as f32).clamp(-MAX_LOGIT, MAX_LOGIT)
                };
                logits.push(
                    bit_probabilities.map(|p_one| (to_logit(p_one) * BASE_LOGIT_SCALE) as i16),
                );
            }
            compute_log_losses(sequence.alphabet(), symbols, bit_probabilities, 0.0)
                .for_each(|loss| code_length += loss);
            progress.check_interrupted().map(|()| true)
        })?;
        Ok(Self { padded: [&[0; MATCH_WINDOW], sequence.bytes()].concat(), logits, code_length })
    }
}

impl ReferenceIndex {
    /// Returns −log₂ of the probability of `x`, given this reference and x's length.
    pub fn compute_code_length(&self, x: &PredictedSequence) -> f64 {
        dispatch!(Level::new(), simd => self.compute_code_length_simd(simd, x))
    }

    #[inline(always)]
    fn compute_code_length_simd<S: Simd>(&self, simd: S, x: &PredictedSequence) -> f64 {
        let zero = f32x8::splat(simd, 0.0);
        let bit_masks = i32x8::load_array(simd, [128, 64, 32, 16, 8, 4, 2, 1]);
        let mut shared_weights = [zero; INPUT_COUNT];
        shared_weights[0] += 1.0;
        shared_weights[INPUT_COUNT - MATCH_COUNT..].fill(zero + 0.2);
        let mut weight_sets = [[zero; INPUT_COUNT]; 4 * (ORDER_COUNT + 1)];
        let mut confidences = [[0.0f32; Match::STATE_COUNT]; MATCH_COUNT];
        // Bias terms for substitutions, some of which are more probable than others, such as a for
        // g.
        let mut substitutions = [[zero; 16]; 4];
        let mut matches = [Match { pointer: MATCH_WINDOW, hit_history: 0 }; MATCH_COUNT];
        let (mut exponent_sum, mut inverse_probability) = (0, 1.0f64);
        let (mut upcoming, mut prefetched) = (
            self.packing.iter_contexts(&x.padded[MATCH_WINDOW..]),
            [EntryIndices::default(); PREFETCH_DISTANCE],
        );
        for (indices, (recent, byte)) in prefetched.iter_mut().zip(&mut upcoming) {
            *indices = self.prefetch_entries(recent, byte);
        }
        for (position, logits) in x.logits.iter().enumerate() {
            let EntryIndices { slots, seeds } = prefetched[position % PREFETCH_DISTANCE];
            if let Some((recent, byte)) = upcoming.next() {
                prefetched[position % PREFETCH_DISTANCE] = self.prefetch_entries(recent, byte);
            }
            let (preceding, byte) = (
                u8x32::from_slice(simd, &x.padded[position..][..MATCH_WINDOW]),
                x.padded[position + MATCH_WINDOW],
            );
            let (low, high) = i16x8::load_array(simd, *logits).widen();
            let mut inputs = [zero; INPUT_COUNT];
            inputs[0] = low.combine(high).to_float::<f32x8<S>>() * (1.0 / BASE_LOGIT_SCALE);
            let uncertainty = f32x8::splat(simd, 2.0) / (inputs[0].abs() + 2.0);
            let mut found_order_count = 0;
            let [(high, _), (low, _)] = split_nibbles(byte);
            let paths = u32x4::splat(simd, (high | 16).into())
                .combine(u32x4::splat(simd, (low | 16).into()));
            let nodes =
                ((paths >> u32x8::load_array(simd, [4, 3, 2, 1, 4, 3, 2, 1])) << 24).to_bytes();
            for (order, (index, [high, low])) in self.orders.iter().zip(slots).enumerate() {
                found_order_count += usize::from(index.entries[high.0][0] == high.1);
                let slots = i8x16::load_array_ref(simd, &index.entries[high.0])
                    .combine(i8x16::load_array_ref(simd, &index.entries[low.0]));
                // Each word gets its decision's log-odds in the top byte, and the checksum in the
                // others.
                let words: i32x8<S> = slots.swizzle_dyn_within_blocks(nodes).bitcast();
                let checksums =
                    i32x4::splat(simd, high.1.into()).combine(i32x4::splat(simd, low.1.into()));
                let count_logits = ((words ^ checksums) & 0xFF)
                    .simd_eq(0)
                    .select(words >> 24, i32x8::splat(simd, 0));
                inputs[1 + 2 * order] =
                    count_logits.to_float::<f32x8<S>>() * (1.0 / COUNT_LOGIT_SCALE);
                inputs[2 + 2 * order] = inputs[1 + 2 * order] * uncertainty;
            }
            let mut expected_signs = [zero; MATCH_COUNT];
            for (match_index, current) in matches.iter_mut().enumerate() {
                let pointer = (self.seeds[match_index].entries[seeds[match_index]] as usize)
                    .max(MATCH_WINDOW);
                let hit_history =
                    u8x32::from_slice(simd, &self.padded[pointer - MATCH_WINDOW..pointer])
                        .simd_eq(preceding)
                        .to_bitmask() as u32;
                let candidate = Match { pointer, hit_history };
                *current = std::hint::select_unpredictable(
                    candidate.compute_score(match_index) > current.compute_score(match_index),
                    candidate,
                    *current,
                );
                let expected = self.byte_at(current.pointer);
                let prefix_matches = (i32x8::splat(simd, (expected ^ byte).into())
                    & -(bit_masks + bit_masks))
                    .simd_eq(0);
                let sign =
                    (bit_masks & i32::from(expected)).simd_eq(0).select(zero - 1.0, zero + 1.0);
                expected_signs[match_index] = prefix_matches.select(sign, zero);
                let prior = (current.hit_history.count_ones() as f32 - 10.0).max(0.0) * 0.3;
                inputs[INPUT_COUNT - MATCH_COUNT + match_index] = expected_signs[match_index]
                    * (prior + confidences[match_index][current.compute_state()]);
            }

            let selected_weights = &mut weight_sets
                [4 * found_order_count + (matches[1].hit_history.count_ones() as usize / 8).min(3)];
            let expected_rank = self.packing.ranks[usize::from(self.byte_at(matches[1].pointer))];
            let substitution = &mut substitutions[usize::from(expected_rank % 4)]
                [matches[1].compute_codon_context()];
            let mut logit = *substitution;
            for input in 0..INPUT_COUNT {
                logit += (shared_weights[input] + selected_weights[input]) * inputs[input];
            }
            let sign = (bit_masks & i32::from(byte)).simd_eq(0).select(zero - 1.0, zero + 1.0);
            let (first, last) = (logit * sign).max(-MAX_LOGIT).min(MAX_LOGIT).split();
            let odds = compute_odds_against(first).combine(compute_odds_against(last));
            let (first, last) = (odds + 1.0).widen();
            inverse_probability *= (first * last).reduce_product();
            // Moving the exponent out of the product prevents overflow.
            let exponent = (inverse_probability.to_bits() >> 52) - 1023;
            inverse_probability = f64::from_bits(inverse_probability.to_bits() - (exponent << 52));
            exponent_sum += exponent;

            let error = sign * odds / (odds + 1.0);
            *substitution += error * SUBSTITUTION_RATE;
            let step = error
                * (MIN_RATE
                    + INITIAL_EXTRA_RATE * EXTRA_RATE_HALF_LIFE
                        / (EXTRA_RATE_HALF_LIFE + position as f32));
            for input in 0..INPUT_COUNT {
                shared_weights[input] += inputs[input] * step;
                selected_weights[input] += inputs[input] * step;
            }
            for (match_index, current) in matches.iter_mut().enumerate() {
                confidences[match_index][current.compute_state()] +=
                    (expected_signs[match_index] * error).reduce_sum() * CONFIDENCE_RATE;
                let is_hit = self.padded.get(current.pointer) == Some(&byte);
                *current = Match {
                    pointer: current.pointer + 1,
                    hit_history: current.hit_history >> 1 | u32::from(is_hit) << 31,
                };
                if current.has_diverged() {
                    *current = Match { pointer: self.padded.len(), hit_history: 0 };
                }
            }
        }
        exponent_sum as f64 + libm::log2(inverse_probability)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Alphabet;
    use crate::model::Markov;

    #[test]
    fn continuation_probabilities_sum_to_the_prefix_probability() {
        let text = include_bytes!("../../../../corpora/samples/prose.txt").as_slice();
        for y in [text, include_bytes!("../../../../corpora/samples/dna.txt")] {
            let reference = ReferenceIndex::new(y);
            let compute_code_length = |x: Vec<u8>| {
                let base_predictor = Box::new(Markov::new(Alphabet::BYTES, 1));
                reference.compute_code_length(
                    &PredictedSequence::new(base_predictor, &x.into(), &Progress::default())
                        .unwrap(),
                )
            };
            for prefix in [&y[..0], &y[500..600], &[&y[500..540], b"!", &y[541..544]].concat()] {
                let marginal_length = crate::math::neg_log2_sum_exp2(Vec::from_iter(
                    (0..=255).map(|next| compute_code_length([prefix, &[next]].concat())),
                ));
                assert!(
                    (marginal_length - compute_code_length(prefix.to_vec())).abs() < 0.01,
                    "{marginal_length}"
                );
            }
        }
    }
}
