//! The model of one nibble of each byte. The two nibble models have no adaptive state in common.
//!
//! A nibble passes through three stages: contexts to states, states to inputs, and inputs to a
//! prediction. No stage depends on a later one, so [`NibbleModel::predict_and_update`] pipelines
//! them one step apart, without stalls. Quad q of a group (four contexts or four byte predictions)
//! fills lanes q, q + 4, q + 8 and q + 12.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u8x64, u32x4, u32x16};

use super::context_buffer::{ContextBuffer, ContextLayout, ContextSet, MixerSelector};
use super::engine::apm::Apm;
use super::engine::bit_history::{STATE_TABLE, StateTable};
use super::engine::hash_table::{Bucket, BucketQuad, Keys};
use super::engine::math::{MAX_LOGIT, compute_errors, compute_odds_against};
use super::engine::memory::AlignedTable;
use super::engine::mixer::{LearningSchedule, Mixer, RowIndices};
use super::engine::state_map::StateMaps;
use super::engine::{Inputs, States};
use super::nibble::Nibble;

/// The maximum number of weight sets that a context set selects from.
const MAX_WEIGHT_SETS: usize = 24;

/// The prefetch distance for buckets, in input bytes: enough to hide main memory latency.
const PREFETCH_DISTANCE: usize = 8;

type KeyGroups<const G: usize> = [[Keys; 4]; G];

/// A weight set's first row, its number of rows per selector value, and its selector type.
type WeightSet = (u32, u32, MixerSelector);

/// Aligned to prevent false sharing between threads.
#[derive(Clone)]
#[repr(align(128))]
pub struct NibbleModel<const G: usize> {
    nibble: Nibble,
    table: AlignedTable<Bucket>,
    state_maps: StateMaps<G>,
    weight_sets: Vec<WeightSet>,
    mixer: Mixer<G>,
    apms: Vec<Apm>,
}

/// The trade-offs between time, memory and code length for one model size.
struct Hyperparameters {
    schedule: LearningSchedule,
    /// The state maps update on one nibble in this many.
    update_interval: u32,
    /// The number of context lookups per bucket. Most contexts in a long input are repeats.
    contexts_per_bucket: usize,
    /// The maximum number of buckets, of 32 bytes each.
    max_buckets: usize,
}

const SMALL_MODEL: Hyperparameters = Hyperparameters {
    schedule: LearningSchedule {
        initial_weight: 0.13,
        min_rate: 0.0002,
        adaptive_rate: 0.02,
        initial_accumulator: 15.0,
    },
    update_interval: 16,
    contexts_per_bucket: 16,
    max_buckets: 1 << 21,
};

const LARGE_MODEL: Hyperparameters = Hyperparameters {
    schedule: LearningSchedule {
        initial_weight: 0.03,
        min_rate: 0.00003,
        adaptive_rate: 0.0024,
        initial_accumulator: 15.0,
    },
    update_interval: 2,
    contexts_per_bucket: 6,
    max_buckets: 1 << 23,
};

/// Copies the lanes of quad `index` from `states` to its group in `words`.
#[inline(always)]
fn insert_quad<S: Simd>(simd: S, words: &mut [u32x16<S>], index: usize, states: u8x64<S>) {
    let quad_indices = u32x16::block_splat(u32x4::load_array(simd, [0, 1, 2, 3]));
    words[index / 4] =
        quad_indices.simd_eq(index as u32 % 4).select(states.bitcast(), words[index / 4]);
}

impl<const G: usize> NibbleModel<G> {
    /// Creates a model for context sets of `layout`, with tables sized for `length` bytes.
    pub fn new(nibble: Nibble, layout: &ContextLayout, length: usize) -> Self {
        assert!(
            layout.context_quad_count + layout.prediction_quad_count <= 4 * G
                && layout.weight_sets.len() <= MAX_WEIGHT_SETS
        );
        let (mut row_count, mut weight_sets) = (0, Vec::new());
        for &(range, selector) in &layout.weight_sets {
            let rows_per_value = match selector {
                MixerSelector::BitPosition => 4,
                MixerSelector::Prefix => 256 >> nibble as u8,
                MixerSelector::Match => 4 * 2,
                MixerSelector::Order => 4 * 9,
            };
            weight_sets.push((row_count, rows_per_value, selector));
            row_count += range * rows_per_value;
        }
        let Hyperparameters { schedule, update_interval, contexts_per_bucket, max_buckets } =
            if G == 1 { SMALL_MODEL } else { LARGE_MODEL };
        // Inputs under 1 KiB use a higher learning rate, as they end before a low one converges.
        let learning_rate_scale = if length < 1 << 10 { 1.7 } else { 1.0 };
        let schedule = LearningSchedule {
            initial_weight: learning_rate_scale * schedule.initial_weight,
            adaptive_rate: learning_rate_scale * schedule.adaptive_rate,
            ..schedule
        };
        // In a short input most contexts are new.
        let lookup_count = 4 * layout.context_quad_count * length;
        let bucket_count = (lookup_count / contexts_per_bucket)
            .max((lookup_count / 2).min(1 << 15))
            .next_power_of_two()
            .min(max_buckets);
        Self {
            nibble,
            table: AlignedTable::zeroed(bucket_count),
            state_maps: StateMaps::new(update_interval, |group, lane| {
                4 * group + lane % 4 >= layout.context_quad_count
            }),
            weight_sets,
            mixer: Mixer::new(row_count as usize, schedule),
            apms: vec![Apm::new((4 * length).clamp(1, 1 << 16)); layout.apm_count],
        }
    }

    /// Returns the odds against a 1 at each of the nibble's decisions, given the preceding bits of
    /// `candidate`.
    #[inline(always)]
    pub fn predict<S: Simd>(&self, simd: S, context_set: ContextSet, candidate: u8) -> [f32; 4] {
        let mut keys: KeyGroups<G> = [Default::default(); G];
        let (mut states, mut inputs, mut rows) =
            (States::ZERO, Inputs::ZERO, [[0; 4]; MAX_WEIGHT_SETS]);
        self.nibble.compute_keys(
            simd,
            &self.table,
            context_set,
            candidate,
            keys.as_flattened_mut(),
        );
        self.find_states(
            simd,
            context_set,
            &keys,
            candidate,
            &mut [[BucketQuad::empty(simd); 4]; G],
            &mut states,
        );
        self.state_maps.predict(&states, &mut inputs);
        self.select_rows(simd, context_set, &states, candidate, &mut rows);
        let logits = self.mixer.mix(simd, &inputs, &rows[..self.weight_sets.len()]);
        compute_odds_against(self.apply_apms(context_set, candidate, logits)).to_array()
    }

    /// For each of `bytes`, writes the result of [`predict`](Self::predict) to `odds`, then updates
    /// the model.
    #[inline(always)]
    pub fn predict_and_update<S: Simd>(
        &mut self,
        simd: S,
        buffer: &ContextBuffer,
        bytes: &[u8],
        odds: &mut [[f32; 4]],
    ) {
        let state_table = &*STATE_TABLE;
        let mut keys: [KeyGroups<G>; PREFETCH_DISTANCE] =
            [[Default::default(); G]; PREFETCH_DISTANCE];
        let mut quads = [[BucketQuad::empty(simd); 4]; G];
        let (mut states, mut inputs, mut rows) =
            (States::ZERO, Inputs::ZERO, [[0; 4]; MAX_WEIGHT_SETS]);
        let prefetch_distance = PREFETCH_DISTANCE.min(bytes.len());
        for step in 0..bytes.len() + prefetch_distance + 2 {
            let index = step.wrapping_sub(prefetch_distance + 2);
            if let Some(&byte) = bytes.get(index) {
                odds[index] = self.mix_and_update(
                    simd,
                    buffer.get(index),
                    &inputs,
                    &rows[..self.weight_sets.len()],
                    byte,
                );
            }
            let index = step.wrapping_sub(prefetch_distance + 1);
            if let Some(&byte) = bytes.get(index) {
                self.state_maps.predict(&states, &mut inputs);
                self.select_rows(simd, buffer.get(index), &states, byte, &mut rows);
                self.state_maps.update(simd, &states, self.nibble.extract(byte));
            }
            let index = step.wrapping_sub(prefetch_distance);
            if let Some(&byte) = bytes.get(index) {
                self.find_states(
                    simd,
                    buffer.get(index),
                    &keys[index % PREFETCH_DISTANCE],
                    byte,
                    &mut quads,
                    &mut states,
                );
                self.update_histories(
                    simd,
                    state_table,
                    &keys[index % PREFETCH_DISTANCE],
                    &quads.as_flattened()[..buffer.layout.context_quad_count],
                    &states,
                    byte,
                );
            }
            if let Some(&byte) = bytes.get(step) {
                self.nibble.compute_keys(
                    simd,
                    &self.table,
                    buffer.get(step),
                    byte,
                    keys[step % PREFETCH_DISTANCE].as_flattened_mut(),
                );
            }
        }
    }

    #[inline(always)]
    fn find_states<S: Simd>(
        &self,
        simd: S,
        context_set: ContextSet,
        keys: &KeyGroups<G>,
        byte: u8,
        quads: &mut [[BucketQuad<S>; 4]; G],
        states: &mut States<G>,
    ) {
        let (table, nibble) = (&*self.table, self.nibble.extract(byte));
        let mut words = [u32x16::splat(simd, 0); G];
        let quads_and_keys = quads.as_flattened_mut().iter_mut().zip(keys.as_flattened());
        for (index, (quad, keys)) in quads_and_keys.take(context_set.contexts.len()).enumerate() {
            *quad = BucketQuad::find(simd, table, keys);
            insert_quad(simd, &mut words, index, quad.get_histories(simd, nibble));
        }
        for (index, byte_predictions) in
            (context_set.contexts.len()..).zip(context_set.byte_predictions)
        {
            insert_quad(
                simd,
                &mut words,
                index,
                self.nibble.compute_prediction_states(simd, byte_predictions, byte),
            );
        }
        for (words, states) in words.into_iter().zip(&mut states.0) {
            words.to_bytes().store_slice(states.as_flattened_mut());
        }
    }

    #[inline(always)]
    fn update_histories<S: Simd>(
        &mut self,
        simd: S,
        state_table: &StateTable,
        keys: &KeyGroups<G>,
        quads: &[BucketQuad<S>],
        states: &States<G>,
        byte: u8,
    ) {
        let (table, nibble) = (&mut *self.table, self.nibble.extract(byte));
        for ((quads, keys), states) in quads.chunks(4).zip(keys).zip(&states.0) {
            let next_states = state_table.next_states(
                simd,
                u8x64::from_slice(simd, states.as_flattened()),
                nibble,
            );
            for (word_index, (quad, keys)) in quads.iter().zip(keys).enumerate() {
                quad.store(simd, table, keys, nibble, next_states, word_index as u8);
            }
        }
    }

    /// Selects the `rows` of each weight set.
    #[inline(always)]
    fn select_rows<S: Simd>(
        &self,
        simd: S,
        context_set: ContextSet,
        states: &States<G>,
        byte: u8,
        rows: &mut [RowIndices; MAX_WEIGHT_SETS],
    ) {
        let nonempty_mask =
            u8x64::from_slice(simd, states.0[0].as_flattened()).simd_gt(0).to_bitmask();
        let first_prediction =
            states.0[context_set.contexts.len() / 4][context_set.contexts.len() % 4];
        let mut offsets = [[0, 1, 2, 3]; 4];
        offsets[MixerSelector::Prefix as usize] = self.nibble.compute_prefixes(byte);
        for decision in 0..4 {
            offsets[MixerSelector::Match as usize][decision] +=
                4 * u32::from(first_prediction[decision] != 0);
            offsets[MixerSelector::Order as usize][decision] +=
                4 * (nonempty_mask & 0x0011_0011_0011_0011 << decision).count_ones();
        }
        for ((rows, &(first_row, rows_per_value, selector)), value) in
            rows.iter_mut().zip(&self.weight_sets).zip(context_set.selectors)
        {
            *rows = (u32x4::load_array(simd, offsets[selector as usize])
                + (first_row + rows_per_value * value))
                .to_array();
        }
    }

    #[inline(always)]
    fn apply_apms<S: Simd>(&self, context_set: ContextSet, byte: u8, logits: f32x4<S>) -> f32x4<S> {
        let mut corrected = logits;
        for (apm, context) in self.apms.iter().zip(context_set.apm_contexts) {
            for (decision, prefix) in self.nibble.compute_prefixes(byte).into_iter().enumerate() {
                corrected[decision] +=
                    apm.compute_correction(context << 8 | prefix, logits[decision]);
            }
        }
        corrected.max(-MAX_LOGIT).min(MAX_LOGIT)
    }

    #[inline(always)]
    fn mix_and_update<S: Simd>(
        &mut self,
        simd: S,
        context_set: ContextSet,
        inputs: &Inputs<G>,
        rows: &[RowIndices],
        byte: u8,
    ) -> [f32; 4] {
        let (logits, nibble) = (self.mixer.mix(simd, inputs, rows), self.nibble.extract(byte));
        let odds = compute_odds_against(logits);
        self.mixer.update(simd, inputs, rows, compute_errors(simd, nibble, odds));
        if self.apms.is_empty() {
            return odds.to_array();
        }
        let odds = compute_odds_against(self.apply_apms(context_set, byte, logits));
        let errors = compute_errors(simd, nibble, odds);
        for (apm, context) in self.apms.iter_mut().zip(context_set.apm_contexts) {
            for (decision, prefix) in self.nibble.compute_prefixes(byte).into_iter().enumerate() {
                apm.update(context << 8 | prefix, logits[decision], errors[decision]);
            }
        }
        odds.to_array()
    }
}
