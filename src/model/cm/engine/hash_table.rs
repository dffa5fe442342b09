//! The hash table from a context to the bit histories of one nibble.
//!
//! A slot is 16 bytes: a checksum byte, then a bit history for each of the 15 decisions in a
//! nibble's tree. A bucket is two slots, the more recently used first. Four buckets, a quad, are
//! searched and later rewritten together by a few branch-free vector operations.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64, u32x4, u32x16};

use super::memory::prefetch;

pub type Bucket = [[u8; 16]; 2];

/// The bucket indices and checksums of four contexts.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    bucket_indices: [u32; 4],
    /// Each checksum is the low byte of its word.
    checksums: [u32; 4],
}

impl Keys {
    /// Hashes `contexts`, each with its own salt, into a table whose length is a power of two.
    #[inline(always)]
    pub fn new<S: Simd>(table: &[Bucket], contexts: u32x4<S>, salts: u32x4<S>) -> Self {
        let hashes = contexts * 0x2C1B_3C6D + salts;
        let hashes = (hashes ^ (hashes >> 16)) * 0x85EB_CA6B;
        let checksums = hashes ^ hashes >> 15;
        Self {
            bucket_indices: (checksums >> 8 & (table.len() as u32 - 1)).to_array(),
            checksums: checksums.to_array(),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, table: &[Bucket]) {
        self.bucket_indices.iter().for_each(|&bucket_index| prefetch(table, bucket_index as usize));
    }
}

/// Returns a vector whose i-th block of 16 bytes is filled with byte `offset` of `words[i]`.
#[inline(always)]
pub fn broadcast_bytes<S: Simd>(simd: S, words: &[u32; 4], offset: u8) -> u8x64<S> {
    const BLOCK_WORD_OFFSETS: [[u8; 16]; 4] = [[0; 16], [4; 16], [8; 16], [12; 16]];
    let indices = u8x64::from_slice(simd, BLOCK_WORD_OFFSETS.as_flattened()) + offset;
    u32x16::block_splat(u32x4::load_array_ref(simd, words))
        .to_bytes()
        .swizzle_dyn_within_blocks(indices)
}

/// Returns the tree node indices, 1 to 15, of the four decisions of `nibble`.
#[inline(always)]
pub const fn compute_node_indices(nibble: u8) -> [u8; 4] {
    let path = nibble | 16;
    [1, path >> 3, path >> 2, path >> 1]
}

/// For each nibble and each byte of a slot, the index of the decision stored there, or 128 if none.
static DECISION_INDICES: [[u8; 16]; 16] = {
    let mut table = [[128; 16]; 16];
    let mut entry = 0;
    while entry < 64 {
        let (nibble, decision) = (entry / 4, entry % 4);
        table[nibble][compute_node_indices(nibble as u8)[decision] as usize] = decision as u8;
        entry += 1;
    }
    table
};

/// The buckets of four contexts, one per block.
#[derive(Clone, Copy)]
pub struct BucketQuad<S: Simd> {
    /// Each context's slot, which is empty if the context is new.
    selected: u8x64<S>,
    /// The other slot that the bucket retains.
    retained: u8x64<S>,
}

impl<S: Simd> BucketQuad<S> {
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self { selected: u8x64::splat(simd, 0), retained: u8x64::splat(simd, 0) }
    }

    /// Finds each context's slot. A new context replaces the slot with the lower count.
    #[inline(always)]
    pub fn find(simd: S, table: &[Bucket], keys: &Keys) -> Self {
        let [a, b, c, d] = keys.bucket_indices;
        let [a, b, c, d] =
            [&table[a as usize], &table[b as usize], &table[c as usize], &table[d as usize]];
        let first = concat_slots(simd, [&a[0], &b[0], &c[0], &d[0]]);
        let second = concat_slots(simd, [&a[1], &b[1], &c[1], &d[1]]);
        let (checksum_index, root_index) = (u8x64::splat(simd, 0), u8x64::splat(simd, 1));
        let checksums = broadcast_bytes(simd, &keys.checksums, 0);
        let in_first = first.swizzle_dyn_within_blocks(checksum_index).simd_eq(checksums);
        let in_second = second.swizzle_dyn_within_blocks(checksum_index).simd_eq(checksums);
        let second_has_priority = second
            .swizzle_dyn_within_blocks(root_index)
            .simd_gt(first.swizzle_dyn_within_blocks(root_index));
        let empty = checksums & u8x64::block_splat(u8x16::load_array(simd, 0xFFu128.to_le_bytes()));
        Self {
            selected: in_first.select(first, in_second.select(second, empty)),
            retained: in_first
                .select(second, in_second.select(first, second_has_priority.select(second, first))),
        }
    }

    /// Returns the bit histories of the four decisions of `nibble`, in every word of each block.
    #[inline(always)]
    pub fn get_histories(self, simd: S, nibble: u8) -> u8x64<S> {
        self.selected.swizzle_dyn_within_blocks(
            u32x16::splat(simd, u32::from_le_bytes(compute_node_indices(nibble))).to_bytes(),
        )
    }

    /// Writes the buckets back, with the new `histories` from word `word_index` of each block.
    #[inline(always)]
    pub fn store(
        self,
        simd: S,
        table: &mut [Bucket],
        keys: &Keys,
        nibble: u8,
        histories: u8x64<S>,
        word_index: u8,
    ) {
        let decision = u8x64::block_splat(u8x16::load_array_ref(
            simd,
            &DECISION_INDICES[usize::from(nibble & 15)],
        ));
        let selected = decision.simd_lt(128).select(
            histories.swizzle_dyn_within_blocks(decision & 3 | (4 * word_index)),
            self.selected,
        );
        let (selected, retained) = (selected.to_array(), self.retained.to_array());
        for (block, &bucket_index) in keys.bucket_indices.iter().enumerate() {
            table[bucket_index as usize] =
                [selected.as_chunks().0[block], retained.as_chunks().0[block]];
        }
    }
}

#[inline(always)]
fn concat_slots<S: Simd>(simd: S, [a, b, c, d]: [&[u8; 16]; 4]) -> u8x64<S> {
    let ab = u8x16::load_array_ref(simd, a).combine(u8x16::load_array_ref(simd, b));
    ab.combine(u8x16::load_array_ref(simd, c).combine(u8x16::load_array_ref(simd, d)))
}
