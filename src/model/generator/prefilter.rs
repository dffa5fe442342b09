//! A prefilter that skips the search on data that cannot be a pseudo-random generator's output.

use super::Depth;
use super::words::WordLayout;
use crate::data::{Sequence, Spelling};

/// The offset of a second search, in case the file starts with a header.
const HEADER_SKIP_OFFSET: usize = 1024;

/// Magic numbers of compressed files: gzip, zip, Zstandard, xz, bzip2, 7z, LZ4, PNG, JPEG, GIF,
/// Ogg, FLAC and WOFF. Random data matches one with a probability of about 1 in 5 million.
const SIGNATURES: [&[u8]; 13] = [
    b"\x1F\x8B\x08",
    b"PK\x03\x04",
    b"\x28\xB5\x2F\xFD",
    b"\xFD7zXZ",
    b"BZh",
    b"7z\xBC\xAF",
    b"\x04\x22\x4D\x18",
    b"\x89PNG",
    b"\xFF\xD8\xFF",
    b"GIF8",
    b"OggS",
    b"fLaC",
    b"wOF2",
];

impl WordLayout {
    /// Returns the layouts under which `sequence` could be a pseudo-random generator's output. Most
    /// data has none.
    pub fn find_candidates(sequence: &Sequence, depth: Depth) -> Vec<Self> {
        let mut layouts = Vec::new();
        let is_long = sequence.len() >= 256 * HEADER_SKIP_OFFSET || depth == Depth::Max;
        let is_compressed = depth != Depth::Max && is_compressed_file(sequence);
        for start in [(!is_compressed).then_some(0), is_long.then_some(HEADER_SKIP_OFFSET)]
            .into_iter()
            .flatten()
        {
            if is_plausibly_random(sequence, start, if depth == Depth::Max { 4 } else { 1 }) {
                let shift_count = if sequence.alphabet().depth() == 8 { 8 } else { 1 };
                for shift in 0..shift_count {
                    let shifted = Self::enumerate_aligned(sequence.spelling())
                        .filter(|layout| shift < layout.symbols_per_word)
                        .map(|layout| Self { offset: start + shift, ..layout });
                    layouts.extend(shifted);
                }
            }
        }
        layouts
    }

    /// Returns whether this layout starts after a possible header.
    pub fn skips_header(self) -> bool {
        self.offset >= HEADER_SKIP_OFFSET
    }
}

/// A compressed file appears random, but its first words are a header, which matches no generator.
fn is_compressed_file(sequence: &Sequence) -> bool {
    *sequence.spelling() == Spelling::Bytes
        && SIGNATURES.iter().any(|signature| sequence.bytes().starts_with(signature))
}

/// Returns whether the leading bytes of the symbols from `start` have about the collision rate of
/// random bytes. Zeros are excluded as padding, unless they are most of the bytes.
fn is_plausibly_random(sequence: &Sequence, start: usize, tolerance: usize) -> bool {
    const SAMPLE_SIZE: usize = 1024;

    let (alphabet, depth) = (sequence.alphabet(), sequence.alphabet().depth());
    let symbols_per_word = if alphabet.is_full() && 8 % depth == 0 { 8 / depth } else { 1 };
    let layout = WordLayout {
        min_value: 0,
        ..WordLayout::new(sequence.spelling(), symbols_per_word, true, start)
    };
    let word_count = layout.count_words(sequence).min(SAMPLE_SIZE);
    // Bytes have many layouts, so they cost more to search.
    let min_word_count = if layout.bits_per_word() == 8 { 96 } else { 24 };
    if tolerance * word_count < min_word_count || layout.bits_per_word() < 6 {
        return false;
    }
    let words = (0..word_count).map(|index| layout.read_word(sequence, index));
    let max_word = if depth > 8 { words.clone().max().unwrap_or(0) } else { 0 };
    let shift = (max_word | 0xFF).ilog2() - 7;
    let mut counts = [0u16; 256];
    let mut collision_count = 0;
    for byte in words.map(|word| (word >> shift) as usize).filter(|&byte| byte != 0) {
        collision_count += usize::from(counts[byte]);
        counts[byte] += 1;
    }
    let nonzero_count = usize::from(counts.iter().sum::<u16>());
    let value_count = if layout.bits_per_word() == 8 && alphabet.is_full() {
        256
    } else {
        1 << (layout.bits_per_word().min(8) - 1)
    };
    // The expected collision count is nonzero_count² / (2 × value_count).
    3 * nonzero_count > word_count
        && collision_count <= 4 + tolerance * nonzero_count * nonzero_count * 3 / (4 * value_count)
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_core::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_compressed_file_is_searched_only_past_its_header_or_at_max_effort() {
        let find_layouts = |prefix: &[u8], size: usize, depth| {
            let mut bytes = vec![0; size];
            ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut bytes);
            bytes[..prefix.len()].copy_from_slice(prefix);
            WordLayout::find_candidates(&bytes.into(), depth)
        };
        assert!(!find_layouts(b"", 4000, Depth::Normal).is_empty());
        assert!(find_layouts(b"\x1F\x8B\x08", 4000, Depth::Normal).is_empty());
        assert!(find_layouts(b"BZh", 4000, Depth::Max)[0].is_aligned());
        assert!(find_layouts(b"PK\x03\x04", 300_000, Depth::Normal)[0].skips_header());
    }
}
