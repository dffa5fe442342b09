//! The index of the reference sequence y: counts at several orders, and match positions.

use crate::model::cm::engine::hash_table::compute_node_indices;
use crate::model::cm::engine::memory::prefetch;

/// The fixed-point scale of the stored log-odds, in units per bit.
pub const COUNT_LOGIT_SCALE: f32 = 8.0;

/// The number of bytes over which a match candidate in y is compared.
pub const MATCH_WINDOW: usize = 32;

pub const ORDER_COUNT: usize = 4;
pub const MATCH_COUNT: usize = 2;

/// A hash table keyed by the last `context_bits` bits of packed symbols.
pub(super) struct HashIndex<T> {
    context_bits: u32,
    pub(super) entries: Vec<T>,
}

impl<T: Clone + Default> HashIndex<T> {
    fn new(context_bits: u32, entry_count: usize) -> Self {
        Self {
            context_bits,
            entries: vec![T::default(); entry_count.clamp(16, 1 << 22).next_power_of_two()],
        }
    }

    /// Returns the entry index for `recent` and `salt`, and a nonzero checksum byte.
    #[inline(always)]
    fn find_entry(&self, recent: u64, salt: u8) -> (usize, i8) {
        let masked = recent & u64::MAX >> (64 - self.context_bits);
        let hash = (masked ^ (u64::from(salt) + 1).wrapping_mul(0xD6E8_FEB8_6659_FD93))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((hash >> (64 - self.entries.len().ilog2())) as usize, (hash >> 32) as i8 | 1)
    }
}

/// Returns each nibble of `byte`, with the salt that distinguishes its slot from the other's.
#[inline(always)]
pub fn split_nibbles(byte: u8) -> [(u8, u8); 2] {
    [(byte >> 4, 16), (byte & 15, byte >> 4)]
}

/// Packs the last symbols into a word, with the fewest bits per symbol that distinguish the
/// frequent ones.
pub(super) struct SymbolPacking {
    pub(super) ranks: [u8; 256],
    symbol_bits: u32,
}

impl SymbolPacking {
    fn from_bytes(bytes: &[u8]) -> Self {
        let mut counts = [0; 256];
        bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        let mut bytes_by_count: Vec<usize> = (0..256).collect();
        bytes_by_count.sort_by_key(|&byte| std::cmp::Reverse(counts[byte]));
        let has_coverage = |symbol_bits: &u32| {
            20 * bytes_by_count[..1 << symbol_bits].iter().map(|&byte| counts[byte]).sum::<usize>()
                >= 19 * bytes.len()
        };
        let mut packing = Self {
            ranks: [0; 256],
            symbol_bits: [1, 2].into_iter().find(has_coverage).unwrap_or(8),
        };
        for (rank, &byte) in bytes_by_count.iter().enumerate() {
            packing.ranks[byte] = (rank % (1 << packing.symbol_bits)) as u8;
        }
        packing
    }

    #[inline(always)]
    fn push(&self, recent: u64, byte: u8) -> u64 {
        recent << self.symbol_bits | u64::from(self.ranks[usize::from(byte)])
    }

    /// Yields each of `bytes` with its context: the packed symbols before it.
    #[inline(always)]
    pub fn iter_contexts(&self, bytes: &[u8]) -> impl Iterator<Item = (u64, u8)> {
        bytes.iter().scan(0, |recent, &byte| {
            Some((std::mem::replace(recent, self.push(*recent, byte)), byte))
        })
    }
}

/// An indexed reference sequence y.
pub struct ReferenceIndex {
    /// y, preceded by [`MATCH_WINDOW`] zeros. Nucleotides are followed by their reverse complement.
    pub(super) padded: Vec<u8>,
    pub(super) packing: SymbolPacking,
    /// Each entry is a checksum byte, then the log-odds at each node of a nibble's tree.
    pub(super) orders: [HashIndex<[i8; 16]>; ORDER_COUNT],
    /// The position in `padded` after each seed string.
    pub(super) seeds: [HashIndex<u32>; MATCH_COUNT],
}

/// The indices of the [`ReferenceIndex`] entries for one byte of x.
#[derive(Clone, Copy, Default)]
pub struct EntryIndices {
    /// For each order and nibble, the entry index and the expected checksum byte.
    pub slots: [[(usize, i8); 2]; ORDER_COUNT],
    pub seeds: [usize; MATCH_COUNT],
}

fn complement_base(symbol: u8) -> Option<u8> {
    b"acgtACGT".iter().position(|&base| base == symbol).map(|index| b"tgcaTGCA"[index])
}

impl ReferenceIndex {
    /// Indexes `bytes`.
    pub fn new(bytes: &[u8]) -> Self {
        let packing = SymbolPacking::from_bytes(bytes);
        let mut padded = [&[0; MATCH_WINDOW], bytes].concat();
        let log2_length = bytes.len().max(256).ilog2();
        let (orders, seeds) = if packing.symbol_bits == 8 {
            ([8, 16, 24, 32], [40, 64])
        } else {
            padded.extend(bytes.iter().rev().filter_map(|&symbol| complement_base(symbol)));
            (
                [6, log2_length - 2, log2_length + 6, log2_length + 10],
                [log2_length + 18, log2_length + 12],
            )
        };
        let orders =
            orders.map(|context_bits| Self::build_logit_index(&packing, bytes, context_bits));
        let seeds = seeds.map(|context_bits| {
            let mut seeds = HashIndex::new(context_bits, 2 * padded.len());
            for (position, (recent, _)) in
                (MATCH_WINDOW..).zip(packing.iter_contexts(&padded[MATCH_WINDOW..]))
            {
                let (entry_index, _) = seeds.find_entry(recent, 0);
                seeds.entries[entry_index] = position as u32;
            }
            seeds
        });
        Self { padded, packing, orders, seeds }
    }

    /// Builds the index of each decision's log-odds in each context of `context_bits` bits. On a
    /// collision, the first context keeps the slot.
    fn build_logit_index(
        packing: &SymbolPacking,
        bytes: &[u8],
        context_bits: u32,
    ) -> HashIndex<[i8; 16]> {
        let mut index = HashIndex::<[i8; 16]>::new(
            context_bits,
            (4 * bytes.len()).min(64 << context_bits.min(16)),
        );
        let mut counts = vec![[[0u8; 2]; 16]; index.entries.len()];
        for (recent, byte) in packing.iter_contexts(bytes) {
            for (nibble, salt) in split_nibbles(byte) {
                let (entry_index, checksum) = index.find_entry(recent, salt);
                if [0, checksum].contains(&index.entries[entry_index][0]) {
                    index.entries[entry_index][0] = checksum;
                    for (node, shift) in compute_node_indices(nibble).into_iter().zip([3, 2, 1, 0])
                    {
                        let (pair, bit) = (
                            &mut counts[entry_index][usize::from(node)],
                            usize::from(nibble >> shift & 1),
                        );
                        *pair =
                            if pair[bit] == u8::MAX { pair.map(|count| count / 2) } else { *pair };
                        pair[bit] += 1;
                    }
                }
            }
        }
        let log_counts: [f32; 256] =
            std::array::from_fn(|count| COUNT_LOGIT_SCALE * libm::log2f(count as f32 + 0.4));
        for (slot, counts) in index.entries.iter_mut().zip(counts).filter(|(slot, _)| slot[0] != 0)
        {
            for (logit, [zero_count, one_count]) in slot.iter_mut().zip(counts).skip(1) {
                *logit = (log_counts[usize::from(one_count)] - log_counts[usize::from(zero_count)])
                    as i8;
            }
        }
        index
    }

    /// Returns the entry indices for `byte` in the context `recent`, and prefetches the entries.
    #[inline(always)]
    pub(super) fn prefetch_entries(&self, recent: u64, byte: u8) -> EntryIndices {
        let mut indices = EntryIndices::default();
        for (slots, index) in indices.slots.iter_mut().zip(&self.orders) {
            for (slot, (_, salt)) in slots.iter_mut().zip(split_nibbles(byte)) {
                *slot = index.find_entry(recent, salt);
                prefetch(&index.entries, slot.0);
            }
        }
        for (seed, index) in indices.seeds.iter_mut().zip(&self.seeds) {
            *seed = index.find_entry(recent, 0).0;
            prefetch(&index.entries, *seed);
        }
        indices
    }

    #[inline(always)]
    pub(super) fn byte_at(&self, position: usize) -> u8 {
        *self.padded.get(position).unwrap_or(&0)
    }
}
