//! The preceding bases, packed so that one word comparison covers 32.

/// Limits the repeat distance to 2³⁰ bases, which take 256 MiB.
const MAX_WORDS: usize = 1 << 25;

#[derive(Clone)]
pub struct Strand {
    /// 32 bases per word, the earliest most significant.
    words: Vec<u64>,
    /// The number of bases pushed, modulo 2³².
    pub length: u32,
    /// The last 32 bases, the latest in the low bits.
    pub recent: u64,
}

/// Returns the reverse complement of 32 packed `bases`.
#[inline]
pub fn reverse_complement(bases: u64) -> u64 {
    let reversed = !bases.reverse_bits();
    reversed >> 1 & 0x5555_5555_5555_5555 | (reversed & 0x5555_5555_5555_5555) << 1
}

impl Strand {
    pub fn new(length: usize) -> Self {
        Self {
            words: vec![0; (length / 32 + 2).min(MAX_WORDS).next_power_of_two()],
            length: 0,
            recent: 0,
        }
    }

    #[inline]
    fn position_to_index(&self, position: u32) -> usize {
        (position / 32) as usize & (self.words.len() - 1)
    }

    #[inline]
    pub fn push(&mut self, base: u8) {
        self.recent = self.recent << 2 | u64::from(base);
        let index = self.position_to_index(self.length);
        self.words[index] = self.recent << (62 - 2 * (self.length % 32));
        self.length = self.length.wrapping_add(1);
    }

    #[inline]
    pub fn base_at(&self, position: u32) -> u8 {
        (self.words[self.position_to_index(position)] >> (62 - 2 * (position % 32)) & 3) as u8
    }

    /// Returns the 32 bases that start at `position`, the last in the low bits.
    #[inline]
    pub fn read_word(&self, position: u32) -> u64 {
        let (first, second) = (
            self.words[self.position_to_index(position)],
            self.words[self.position_to_index(position.wrapping_add(32))],
        );
        ((u128::from(first) << 64 | u128::from(second)) << (2 * (position % 32)) >> 64) as u64
    }

    /// Returns the reverse complement of the last `count` bases, with its last base in the low
    /// bits.
    #[inline]
    pub fn reverse_complement_suffix(&self, count: u32) -> u64 {
        reverse_complement(self.recent) >> (64 - 2 * count)
    }
}
