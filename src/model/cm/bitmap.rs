//! The context mixer for bilevel images: predicts each pixel from templates of its neighbours.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};

use super::context_models::HistoryBuffer;
use super::engine::bit_history::{STATE_TABLE, StateTable};
use super::engine::math::{compute_errors, compute_odds_against, stretch, write_probabilities};
use super::engine::memory::AlignedTable;
use super::engine::mixer::{LearningSchedule, Mixer, RowIndices};
use super::engine::state_map::StateMaps;
use super::engine::{Inputs, LANES, States, nibble_to_bits};
use crate::data::{Alphabet, Symbol};
use crate::model::{Counts, Predictor};

/// The number of rows above a pixel in its neighbourhood.
const CONTEXT_ROWS: usize = 6;

/// Returns a template: a bit mask over a neighbourhood of 64 pixels, which are the 10 to the left,
/// then the 9 around the pixel's column in each row above. It keeps `left_count` of the former, and
/// `radii[row]` pixels to each side in each row, where −1 omits the row.
const fn build_template(left_count: u32, radii: [i32; CONTEXT_ROWS]) -> u64 {
    let (mut mask, mut row) = ((1 << left_count) - 1, 0);
    while row < CONTEXT_ROWS {
        if radii[row] >= 0 {
            mask |= ((2 << (2 * radii[row])) - 1) << (14 + 9 * row as i32 - radii[row]);
        }
        row += 1;
    }
    mask
}

/// The templates range from a few nearest pixels, which adapt fast, to all 64, which match whole
/// glyphs.
const TEMPLATES: [u64; LANES] = [
    build_template(1, [1, -1, -1, -1, -1, -1]),
    build_template(2, [1, 0, -1, -1, -1, -1]),
    build_template(2, [2, 1, -1, -1, -1, -1]),
    build_template(3, [3, 2, 0, -1, -1, -1]),
    build_template(4, [3, 3, 1, -1, -1, -1]),
    build_template(4, [4, 3, 2, 1, -1, -1]),
    build_template(5, [4, 4, 3, 2, 1, -1]),
    build_template(7, [4, 4, 4, 3, 3, 2]),
    build_template(10, [4, 4, 4, 4, 4, 4]),
    build_template(10, [0, -1, -1, -1, -1, -1]),
    build_template(6, [4, -1, -1, -1, -1, -1]),
    build_template(1, [0, 0, 0, 0, 0, 0]),
    build_template(1, [1, 1, 1, 1, 1, 1]),
    build_template(2, [2, 2, 2, 2, 2, -1]),
    build_template(2, [1, -1, 3, -1, 3, -1]),
    build_template(3, [1, 4, -1, 2, -1, 2]),
];

/// The number of mixer weight sets, and of rows in each.
const WEIGHT_SET_COUNT: usize = 4;
const ROWS_PER_SET: u32 = 256;

/// The pseudocount. It is small because most neighbourhoods are nearly deterministic.
const PRIOR_COUNT: f32 = 0.05;
const COUNT_BITS: u32 = 12;
const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;

/// Returns `entry` updated with `bit`. Both counts are halved when one reaches its maximum.
#[inline(always)]
fn update_entry(entry: u32, bit: u8, state_table: &StateTable) -> u32 {
    let (mut counts, shift) = (entry >> 8, COUNT_BITS * u32::from(bit));
    if counts >> shift & MAX_COUNT == MAX_COUNT {
        counts = (counts & !(1 << COUNT_BITS)) >> 1;
    }
    (counts + (1 << shift)) << 8 | u32::from(state_table.next_state(entry as u8, bit))
}

#[derive(Clone)]
pub struct BitmapPredictor {
    level: Level,
    stride: u32,
    history: HistoryBuffer,
    /// For each hashed template and neighbourhood: a bit history (nonstationary) in the low byte,
    /// and above it the counts of zeros and of ones (stationary).
    entries: AlignedTable<u32>,
    state_maps: StateMaps<1>,
    mixer: Mixer<2>,
    /// The counts for pixels with no black neighbour. These are most of a page, and skip the mixer.
    blank_counts: Counts,
}

/// The intermediate values of the prediction of four pixels, kept for the update.
struct PredictionState {
    indices: [[u32; LANES]; 4],
    states: States<1>,
    /// One group from the bit histories, then one from the counts.
    inputs: Inputs<2>,
    rows: [RowIndices; WEIGHT_SET_COUNT],
    odds: [f32; 4],
}

impl PredictionState {
    const INITIAL: Self = Self {
        indices: [[0; LANES]; 4],
        states: States::ZERO,
        inputs: Inputs::ZERO,
        rows: [[0; 4]; WEIGHT_SET_COUNT],
        odds: [1.0; 4],
    };
}

impl BitmapPredictor {
    pub fn new(level: Level, stride: u32, length: usize) -> Self {
        let schedule = LearningSchedule {
            initial_weight: 0.06,
            min_rate: 0.0001,
            adaptive_rate: 0.007,
            initial_accumulator: 15.0,
        };
        let entries =
            AlignedTable::zeroed((16 * length).clamp(1 << 10, 1 << 25).next_power_of_two());
        let (state_maps, mixer) = (
            StateMaps::new(4, |_, _| false),
            Mixer::new(WEIGHT_SET_COUNT * ROWS_PER_SET as usize, schedule),
        );
        Self {
            level,
            stride,
            history: HistoryBuffer::new(length),
            entries,
            state_maps,
            mixer,
            blank_counts: Counts::default(),
        }
    }

    /// Returns the neighbourhood of each pixel of `byte`.
    #[inline(always)]
    fn compute_neighbourhoods(&self, byte: u8) -> [u64; 8] {
        let current_row = self.history.last_bytes(2) << 8 | u32::from(byte);
        let mut pixels: [u64; 8] =
            std::array::from_fn(|pixel| u64::from(current_row >> (8 - pixel) & 0x3FF));
        for row in 0..CONTEXT_ROWS {
            let distance = (row as u32 + 1) * self.stride;
            let row_above = self.history.byte_at_distance(distance + 1) << 16
                | self.history.byte_at_distance(distance) << 8
                | self.history.byte_at_distance(distance - 1);
            for (pixel, neighbourhood) in pixels.iter_mut().enumerate() {
                *neighbourhood |= u64::from(row_above >> (11 - pixel) & 0x1FF) << (10 + 9 * row);
            }
        }
        pixels
    }

    #[inline(always)]
    fn compute_inputs<S: Simd>(
        &self,
        simd: S,
        neighbourhoods: &[u64; 4],
        state: &mut PredictionState,
    ) {
        let low = u32x16::load_array(simd, TEMPLATES.map(|mask| mask as u32));
        let high = u32x16::load_array(simd, TEMPLATES.map(|mask| (mask >> 32) as u32));
        let entries = &*self.entries;
        for (pixel, &neighbourhood) in neighbourhoods.iter().enumerate() {
            let hashes = (low & neighbourhood as u32) * 0x2C1B_3C6D + low;
            let hashes = (hashes ^ (hashes >> 15) ^ (high & (neighbourhood >> 32) as u32))
                * 0x85EB_CA6B
                + high;
            let hashes = (hashes ^ (hashes >> 13)) * 0x9E37_79B1;
            state.indices[pixel] = (hashes >> (32 - entries.len().ilog2())).to_array();
            let mut lane_entries = [0; LANES];
            for (lane, &index) in state.indices[pixel].iter().enumerate() {
                lane_entries[lane] = entries[index as usize];
                state.states.0[0][lane][pixel] = lane_entries[lane] as u8;
            }
            let lane_entries = u32x16::load_array(simd, lane_entries);
            let one_counts =
                (lane_entries >> (8 + COUNT_BITS)).to_float::<f32x16<S>>() + PRIOR_COUNT;
            let zero_counts = (lane_entries >> 8 & MAX_COUNT).to_float::<f32x16<S>>() + PRIOR_COUNT;
            state.inputs.0[pixel][1] = stretch(one_counts / (zero_counts + one_counts)).to_array();
            let nonempty_mask = lane_entries.simd_gt(0).to_bitmask() as u32;
            let neighbourhood = neighbourhood as u32;
            let selectors = [
                0,
                neighbourhood & 3 | neighbourhood >> 10 & 0x7C | neighbourhood >> 16 & 0x80,
                nonempty_mask >> 4 & 31 | nonempty_mask >> 13 << 5,
                neighbourhood & 15 | (neighbourhood >> 10).count_ones().min(15) << 4,
            ];
            for (set, selector) in selectors.into_iter().enumerate() {
                state.rows[set][pixel] = set as u32 * ROWS_PER_SET + selector;
            }
        }
        self.state_maps.predict(&state.states, &mut state.inputs);
    }

    /// Returns the odds against each pixel being 1. Both nibbles are predicted before either
    /// update.
    #[inline(always)]
    fn predict<S: Simd>(
        &self,
        simd: S,
        neighbourhoods: &[u64; 8],
        state: &mut [PredictionState; 2],
    ) -> [[f32; 4]; 2] {
        let mut odds = [[(1.0 / self.blank_counts.estimate(0.5) - 1.0) as f32; 4]; 2];
        for ((odds, state), nibble_neighbourhoods) in
            odds.iter_mut().zip(state).zip(neighbourhoods.as_chunks().0)
        {
            if *nibble_neighbourhoods != [0; 4] {
                self.compute_inputs(simd, nibble_neighbourhoods, state);
                state.odds = compute_odds_against(self.mixer.mix(simd, &state.inputs, &state.rows))
                    .to_array();
                for pixel in (0..4).filter(|&pixel| nibble_neighbourhoods[pixel] != 0) {
                    odds[pixel] = state.odds[pixel];
                }
            }
        }
        odds
    }

    #[inline(always)]
    fn predict_and_update<S: Simd>(
        &mut self,
        simd: S,
        symbols: &[Symbol],
        bit_probabilities: &mut [f64],
    ) {
        let (state_table, mut state) = (&*STATE_TABLE, [PredictionState::INITIAL; 2]);
        for (&symbol, bit_probabilities) in
            symbols.iter().zip(bit_probabilities.as_chunks_mut::<8>().0)
        {
            let (byte, neighbourhoods) = (symbol as u8, self.compute_neighbourhoods(symbol as u8));
            write_probabilities(self.predict(simd, &neighbourhoods, &mut state), bit_probabilities);
            for ((state, nibble_neighbourhoods), nibble) in
                state.iter().zip(neighbourhoods.as_chunks::<4>().0).zip([byte >> 4, byte & 15])
            {
                if *nibble_neighbourhoods != [0; 4] {
                    self.mixer.update(
                        simd,
                        &state.inputs,
                        &state.rows,
                        compute_errors(simd, nibble, state.odds.simd_into(simd)),
                    );
                    self.state_maps.update(simd, &state.states, nibble);
                }
                let entries = &mut *self.entries;
                for ((indices, &neighbourhood), bit) in
                    state.indices.iter().zip(nibble_neighbourhoods).zip(nibble_to_bits(nibble))
                {
                    if neighbourhood == 0 {
                        self.blank_counts.add(bit == 1);
                        continue;
                    }
                    for &index in indices {
                        entries[index as usize] =
                            update_entry(entries[index as usize], bit, state_table);
                    }
                }
            }
            self.history.push(byte, &[]);
        }
    }
}

impl Predictor for BitmapPredictor {
    fn alphabet(&self) -> Alphabet {
        Alphabet::BYTES
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let (neighbourhoods, state) =
            (self.compute_neighbourhoods(candidate as u8), &mut [PredictionState::INITIAL; 2]);
        write_probabilities(
            dispatch!(self.level, simd => self.predict(simd, &neighbourhoods, state)),
            bit_probabilities,
        );
    }

    fn update(&mut self, symbol: Symbol) {
        self.predict_all(&[symbol], &mut [0.0; 8]);
    }

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        dispatch!(self.level, simd => self.predict_and_update(simd, symbols, bit_probabilities));
    }
}
