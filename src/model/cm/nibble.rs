//! Per-nibble hash keys and states, derived from a byte's context set.

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u32x4, u32x16};

use super::context_buffer::ContextSet;
use super::engine::hash_table::{Bucket, Keys, broadcast_bytes, compute_node_indices};

/// The high or the low nibble of a byte. The discriminant is its shift.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nibble {
    High = 4,
    Low = 0,
}

impl Nibble {
    #[inline(always)]
    pub fn extract(self, byte: u8) -> u8 {
        byte >> self as u8 & 15
    }

    /// Returns the nibble that precedes this one in `byte`, or 0.
    #[inline(always)]
    fn extract_preceding(self, byte: u8) -> u32 {
        u32::from(byte) >> 4 >> self as u8
    }

    /// Returns, for each decision, the preceding bits of `byte` as a number below 256.
    #[inline(always)]
    pub fn compute_prefixes(self, byte: u8) -> [u32; 4] {
        let (preceding, [a, b, c, d]) =
            (self.extract_preceding(byte) << 4, compute_node_indices(self.extract(byte)));
        [
            preceding | u32::from(a),
            preceding | u32::from(b),
            preceding | u32::from(c),
            preceding | u32::from(d),
        ]
    }

    /// Returns the states of four `byte_predictions`: the confidence and the expected bit, or 0
    /// once the preceding bits of `byte` differ from the prediction.
    #[inline(always)]
    pub fn compute_prediction_states<S: Simd>(
        self,
        simd: S,
        byte_predictions: &[u32; 4],
        byte: u8,
    ) -> u8x64<S> {
        let (predicted_byte, confidence) = (
            broadcast_bytes(simd, byte_predictions, 0),
            broadcast_bytes(simd, byte_predictions, 1),
        );
        let (bit_mask, prefix_mask) = if self == Self::High {
            (0x1020_4080, 0xE0C0_8000)
        } else {
            (0x0102_0408, 0xFEFC_F8F0)
        };
        let (bit_mask, prefix_mask) =
            (u32x16::splat(simd, bit_mask).to_bytes(), u32x16::splat(simd, prefix_mask).to_bytes());
        let prefix_matches =
            ((predicted_byte ^ byte) & prefix_mask).simd_eq(0) & confidence.simd_gt(0);
        prefix_matches
            .select(confidence | (predicted_byte & bit_mask).min(1), u8x64::splat(simd, 0))
    }

    /// Hashes the contexts of `context_set` for this nibble of `byte`, and prefetches their
    /// buckets.
    #[inline(always)]
    pub fn compute_keys<S: Simd>(
        self,
        simd: S,
        table: &[Bucket],
        context_set: ContextSet,
        byte: u8,
        keys: &mut [Keys],
    ) {
        const GOLDEN_RATIO: u32 = 0x9E37_79B1;
        let mut salts = (u32x4::load_array(simd, [0, 16, 32, 48]) + self.extract_preceding(byte))
            * GOLDEN_RATIO;
        for (keys, contexts) in keys.iter_mut().zip(context_set.contexts) {
            *keys = Keys::new(table, u32x4::load_array_ref(simd, contexts), salts);
            keys.prefetch(table);
            salts += GOLDEN_RATIO.wrapping_mul(64);
        }
    }
}
