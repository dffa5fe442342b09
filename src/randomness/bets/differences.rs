//! SIMD counting of the differences between two slices of samples.

use fearless_simd::{Level, dispatch};

/// The number of differing samples and of differing bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Differences {
    pub sample_count: u64,
    pub bit_count: u64,
}

impl Differences {
    /// Adds the eight samples of `xor`, in which a set bit is a difference.
    #[inline(always)]
    fn add(&mut self, xor: u64) {
        const LOW_BITS_MASK: u64 = u64::from_le_bytes([0x7F; 8]);
        // No sum can overflow, and an overflow check would prevent vectorisation.
        let nonzero = ((xor & LOW_BITS_MASK).wrapping_add(LOW_BITS_MASK) | xor) & !LOW_BITS_MASK;
        self.sample_count = self.sample_count.wrapping_add(nonzero.count_ones().into());
        self.bit_count = self.bit_count.wrapping_add(xor.count_ones().into());
    }
}

/// Counts the differences between `samples` and the prefix of `others` of the same length.
pub fn count_differences(samples: &[u8], others: &[u8]) -> Differences {
    let ((words, rest), (others, other_rest)) =
        (samples.as_chunks(), others[..samples.len()].as_chunks());
    let mut total = dispatch!(Level::new(), _ => count_word_differences(words, others));
    rest.iter().zip(other_rest).for_each(|(a, b)| total.add((a ^ b).into()));
    total
}

#[inline(always)]
fn count_word_differences(words: &[[u8; 8]], others: &[[u8; 8]]) -> Differences {
    let mut total = Differences::default();
    for index in 0..words.len().min(others.len()) {
        total.add(u64::from_le_bytes(words[index]) ^ u64::from_le_bytes(others[index]));
    }
    total
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::create_seeded_config(64))]

        #[test]
        fn vectorised_count_matches_scalar_count(pairs in vec((0..4u8, 0..4u8, 0..7u8), 0..300)) {
            let (a, b): (Vec<_>, Vec<_>) = pairs.iter().map(|(a, b, shift)| (a << shift, b << shift)).unzip();
            let bit_count = a.iter().zip(&b).map(|(a, b)| u64::from((a ^ b).count_ones())).sum();
            let sample_count = pairs.iter().filter(|(a, b, _)| a != b).count() as u64;
            prop_assert_eq!(count_differences(&a, &b), Differences { sample_count, bit_count });
        }
    }
}
