//! Bit histories: the bits seen in a context, as a one-byte state.
//!
//! A state's low bit is the last bit seen. The other bits index a pair of counts: of that bit
//! value, and of the opposite one. A change of bit discounts the opposite count, so recent bits
//! weigh more. States are ordered by total count, and state 0 is the empty history.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u32x16};

use super::nibble_to_bits;

/// The transition table of the bit-history state machine.
pub struct StateTable {
    /// The next state after a 0. By symmetry, that after a bit b is `next_on_zero[state ^ b] ^ b`.
    next_on_zero: [u8; 256],
    /// The counts of zeros and ones that each state represents.
    pub counts: [[u8; 2]; 256],
}

pub static STATE_TABLE: LazyLock<StateTable> = LazyLock::new(StateTable::new);

/// The maximum of the larger count, indexed by the smaller count. Skewed pairs are the most
/// informative, so they get most of the 128 indices.
const MAX_COUNTS: [u8; 6] = [40, 24, 14, 9, 7, 6];

/// The discounted value of each count after the opposite bit occurs.
const DISCOUNTED_COUNTS: [u8; 16] = [0, 1, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 7, 7, 7, 8];

/// Returns the counts of the new last bit and of its opposite. `is_repeat` is whether the new bit
/// equals the previous one.
fn compute_next_counts((last_bit_count, other_bit_count): (u8, u8), is_repeat: bool) -> (u8, u8) {
    let (mut last_bit_count, mut other_bit_count) = if is_repeat {
        (last_bit_count + 1, other_bit_count)
    } else {
        (other_bit_count + 1, DISCOUNTED_COUNTS[usize::from(last_bit_count.min(15))])
    };
    while MAX_COUNTS
        .get(usize::from(last_bit_count.min(other_bit_count)))
        .is_none_or(|&limit| last_bit_count.max(other_bit_count) > limit)
    {
        (last_bit_count, other_bit_count) = match (last_bit_count, other_bit_count) {
            (_, 2..) if last_bit_count >= other_bit_count => {
                (last_bit_count - last_bit_count.div_ceil(other_bit_count), other_bit_count - 1)
            }
            _ if last_bit_count > other_bit_count => (last_bit_count - 1, other_bit_count),
            _ => (last_bit_count, other_bit_count - 1),
        };
    }
    (last_bit_count, other_bit_count)
}

impl StateTable {
    fn new() -> Self {
        let mut pairs = vec![(0, 0)];
        let mut visited_count = 0;
        while let Some(&pair) = pairs.get(visited_count) {
            for next in [compute_next_counts(pair, true), compute_next_counts(pair, false)] {
                if !pairs.contains(&next) {
                    pairs.push(next);
                }
            }
            visited_count += 1;
        }
        pairs.sort_by_key(|&(last_bit_count, other_bit_count)| last_bit_count + other_bit_count);
        let mut state_table = Self { next_on_zero: [0; 256], counts: [[0; 2]; 256] };
        for state in 0..2 * pairs.len() {
            let ((last_bit_count, other_bit_count), last_is_zero) =
                (pairs[state / 2], state % 2 == 0);
            let next = compute_next_counts((last_bit_count, other_bit_count), last_is_zero);
            state_table.next_on_zero[state] =
                2 * pairs.iter().take_while(|&&pair| pair != next).count() as u8;
            state_table.counts[state] = if last_is_zero {
                [last_bit_count, other_bit_count]
            } else {
                [other_bit_count, last_bit_count]
            };
        }
        state_table
    }

    /// Returns the state that follows `state` on `bit`.
    #[inline(always)]
    pub fn next_state(&self, state: u8, bit: u8) -> u8 {
        self.next_on_zero[usize::from(state ^ bit)] ^ bit
    }

    /// Returns the successors of sixteen words of four `states`, on the four bits of `nibble`.
    #[inline(always)]
    pub fn next_states<S: Simd>(&self, simd: S, states: u8x64<S>, nibble: u8) -> u8x64<S> {
        let bits = u32x16::splat(simd, u32::from_le_bytes(nibble_to_bits(nibble))).to_bytes();
        let (states, table) = (states ^ bits, self.next_on_zero.as_chunks::<64>().0);
        let low = u8x64::load_array(simd, table[0])
            .concat_swizzle_dyn(u8x64::load_array(simd, table[1]), states & 127);
        let high = u8x64::load_array(simd, table[2])
            .concat_swizzle_dyn(u8x64::load_array(simd, table[3]), states & 127);
        states.simd_lt(128).select(low, high) ^ bits
    }
}
