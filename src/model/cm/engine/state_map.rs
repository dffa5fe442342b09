//! State maps: adaptive tables from each input's state to the log-odds of a 1.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::bit_history::STATE_TABLE;
use super::math::stretch;
use super::{Inputs, LANES, States, nibble_to_bits};

/// An entry packs a probability above a count of this many bits. The update rate is 1 / count.
const COUNT_BITS: u32 = 10;
const MAX_COUNT: i32 = (1 << COUNT_BITS) - 1;
const MAX_PROBABILITY: i32 = i32::MAX >> COUNT_BITS;

/// The weight of the initial probability, in observations.
const PRIOR_COUNT: i32 = 7;

/// The update is the most expensive step for a nibble, and the maps converge quickly. So after this
/// many nibbles, only a sample of the nibbles updates them.
const WARM_UP_NIBBLES: u32 = 12_000;

/// The state map of one input.
#[derive(Clone, Copy)]
struct StateMap {
    logits: [f32; 256],
    entries: [i32; 256],
}

impl StateMap {
    fn new(p_one: impl Fn(usize) -> f32) -> Self {
        let logit = |state| libm::log2f(p_one(state) / (1.0 - p_one(state)));
        let entry =
            |state| ((p_one(state) * MAX_PROBABILITY as f32) as i32) << COUNT_BITS | PRIOR_COUNT;
        Self {
            logits: std::array::from_fn(|state| if state == 0 { 0.0 } else { logit(state) }),
            entries: std::array::from_fn(entry),
        }
    }
}

/// The initial map for bit histories: each state's KT estimate.
static BIT_HISTORY_MAP: LazyLock<StateMap> = LazyLock::new(|| {
    StateMap::new(|state| {
        let [zero_count, one_count] = STATE_TABLE.counts[state].map(f32::from);
        (one_count + 0.5) / (zero_count + one_count + 1.0)
    })
});

/// The initial map for byte predictions, whose states have the expected bit as their low bit.
static BYTE_PREDICTION_MAP: LazyLock<StateMap> =
    LazyLock::new(|| StateMap::new(|state| if state % 2 == 1 { 0.75 } else { 0.25 }));

/// One state map for each input.
#[derive(Clone)]
pub struct StateMaps<const G: usize> {
    maps: Vec<[StateMap; LANES]>,
    nibble_count: u32,
    /// The fraction of nibbles that update the maps after the warm-up, in units of 2⁻³².
    update_threshold: u32,
}

impl<const G: usize> StateMaps<G> {
    /// Creates maps that update on one nibble in `update_interval` after the warm-up.
    pub fn new(update_interval: u32, is_byte_prediction: impl Fn(usize, usize) -> bool) -> Self {
        let mut maps = vec![[*BIT_HISTORY_MAP; LANES]; G];
        for (group, lane) in (0..G * LANES).map(|input| (input / LANES, input % LANES)) {
            if is_byte_prediction(group, lane) {
                maps[group][lane] = *BYTE_PREDICTION_MAP;
            }
        }
        Self { maps, nibble_count: 0, update_threshold: u32::MAX / update_interval }
    }

    /// Writes the log-odds of `states` to the first `G` groups of `inputs`.
    #[inline(always)]
    pub fn predict<const TOTAL_GROUPS: usize>(
        &self,
        states: &States<G>,
        inputs: &mut Inputs<TOTAL_GROUPS>,
    ) {
        for (group, (maps, states)) in self.maps[..G].iter().zip(&states.0).enumerate() {
            for lane in 0..LANES {
                for (inputs, state) in inputs.0.iter_mut().zip(states[lane]) {
                    inputs[group][lane] = maps[lane].logits[usize::from(state)];
                }
            }
        }
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, states: &States<G>, nibble: u8) {
        self.nibble_count = self.nibble_count.wrapping_add(1);
        // Sampling by multiples of the golden ratio avoids aliasing with any record length.
        if self.nibble_count > WARM_UP_NIBBLES
            && self.nibble_count.wrapping_mul(0x9E37_79B9) > self.update_threshold
        {
            return;
        }
        for (maps, states) in self.maps.iter_mut().zip(&states.0) {
            for (decision, bit) in nibble_to_bits(nibble).into_iter().enumerate() {
                let mut entries = [0; LANES];
                for lane in 0..LANES {
                    entries[lane] = maps[lane].entries[usize::from(states[lane][decision])];
                }
                let entries = i32x16::load_array(simd, entries);
                let count = entries & MAX_COUNT;
                let error: f32x16<S> =
                    (-(entries >> COUNT_BITS) + MAX_PROBABILITY * i32::from(bit)).to_float();
                let step: i32x16<S> = (error / count.to_float::<f32x16<S>>()).to_int();
                let entries = (entries - count + (step << COUNT_BITS)) | (count + 1).min(MAX_COUNT);
                let probabilities =
                    (entries | MAX_COUNT).to_float::<f32x16<S>>() * (0.999_999 / i32::MAX as f32);
                // Scattering the lanes from memory is cheaper than extracting each from a register.
                let updated = (entries.to_array(), stretch(probabilities).to_array());
                let (entries, logits) = std::hint::black_box(&updated);
                for lane in 0..LANES {
                    let state = usize::from(states[lane][decision]);
                    (maps[lane].entries[state], maps[lane].logits[state]) =
                        (entries[lane], logits[lane]);
                }
            }
            maps.iter_mut().for_each(|map| map.logits[0] = 0.0);
        }
    }
}
