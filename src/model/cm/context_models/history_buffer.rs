//! The ring buffer of preceding bytes.

use crate::model::cm::engine::memory::prefetch;

/// The maximum match distance: 64 MiB.
pub const MAX_WINDOW: usize = 1 << 26;

/// The number of bytes by which [`HistoryBuffer::lookahead`] leads `recent`.
const LOOKAHEAD_DISTANCE: usize = 8;

/// A sliding window over the preceding bytes. Bytes before the start of the input are 0.
#[derive(Clone)]
pub struct HistoryBuffer {
    window: Vec<u8>,
    /// The number of bytes pushed, modulo 2³².
    pub position: u32,
    /// The last sixteen bytes, the latest in the low byte.
    pub recent: u128,
    /// The probable value of `recent` after [`LOOKAHEAD_DISTANCE`] more bytes. Only prefetching may
    /// use it.
    pub lookahead: u128,
}

impl HistoryBuffer {
    /// Creates an empty buffer with capacity for `length` bytes.
    pub fn new(length: usize) -> Self {
        Self {
            window: vec![0; (length + 1).min(MAX_WINDOW).next_power_of_two()],
            position: 0,
            recent: 0,
            lookahead: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, byte: u8, upcoming: &[u8]) {
        let index = self.position_to_index(self.position);
        self.window[index] = byte;
        self.position = self.position.wrapping_add(1);
        self.recent = self.recent << 8 | u128::from(byte);
        self.lookahead =
            self.lookahead << 8 | u128::from(*upcoming.get(LOOKAHEAD_DISTANCE - 1).unwrap_or(&0));
    }

    #[inline]
    fn position_to_index(&self, position: u32) -> usize {
        position as usize & (self.window.len() - 1)
    }

    /// Returns the byte at `position`.
    #[inline]
    pub fn byte_at(&self, position: u32) -> u32 {
        self.window[self.position_to_index(position)].into()
    }

    /// Returns the byte `distance` positions before the next; 1 is the last byte.
    #[inline]
    pub fn byte_at_distance(&self, distance: u32) -> u32 {
        self.byte_at(self.position.wrapping_sub(distance))
    }

    /// Returns the last `count` bytes, for a `count` from 1 to 4.
    #[inline]
    pub fn last_bytes(&self, count: u32) -> u32 {
        self.recent as u32 & u32::MAX >> (32 - 8 * count)
    }

    /// Prefetches the bytes just before `position`.
    #[inline]
    pub fn prefetch_before(&self, position: u32) {
        prefetch(&self.window, self.position_to_index(position.wrapping_sub(8)));
    }

    /// Returns how many of the bytes before `position` match the latest bytes, up to sixteen.
    #[inline]
    pub fn compute_match_length(&self, position: u32) -> u32 {
        let preceding = &self.window[..self.position_to_index(position)];
        let bytes = match preceding.last_chunk() {
            Some(&bytes) => u128::from_be_bytes(bytes),
            None => preceding.iter().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte)),
        };
        (bytes ^ self.recent).trailing_zeros() / 8
    }
}

/// Returns a hash of the low `count` bytes of `bytes`, for a `count` from 1 to 16.
#[inline]
pub fn hash_suffix(bytes: u128, count: u32) -> u32 {
    let masked = bytes & u128::MAX >> (128 - 8 * count);
    let high_hash = ((masked >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(32);
    ((masked as u64 ^ high_hash).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}
