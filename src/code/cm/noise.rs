//! Detects incompressible input in a small fraction of the mixer's time: ciphertext, or the output
//! of a good random generator or a strong compressor.

use super::detect;

/// For shorter inputs, context mixing takes little longer than this test.
const MIN_INPUT_LENGTH: usize = 1 << 16;

/// Large enough for a χ² test, and small enough that a few lines of text in a block are detected.
const BLOCK_SIZE: usize = 1 << 12;

/// The z-scores that indicate structure: in any one block, and in the whole input.
const BLOCK_Z_THRESHOLD: f64 = 6.0;
const GLOBAL_Z_THRESHOLD: f64 = 4.0;

/// The trial compression uses a sixteenth of the input, clamped to these lengths.
const MIN_TRIAL_LENGTH: usize = 1 << 14;
const MAX_TRIAL_LENGTH: usize = 1 << 18;

/// The maximum number of strings sampled in the search for a repeat.
const MAX_SAMPLED_STRINGS: usize = 1 << 22;

/// Whether bytes and byte pairs are uniformly distributed, no sampled string repeats, and a trial
/// compression saves nothing.
pub fn is_noise(bytes: &[u8]) -> bool {
    let trial_length = (bytes.len() / 16).clamp(MIN_TRIAL_LENGTH, MAX_TRIAL_LENGTH);
    bytes.len() >= MIN_INPUT_LENGTH
        && has_uniform_blocks(bytes)
        && has_uniform_pairs(bytes)
        && !has_repeat(bytes)
        && !detect::is_sample_compressible(bytes, trial_length)
}

/// Returns the z-score of Pearson's χ² statistic for `counts` against the uniform distribution.
fn compute_chi_square_z_score(counts: &[u32]) -> f64 {
    let (total, sum_of_squares) = counts
        .iter()
        .map(|&count| u64::from(count))
        .fold((0, 0), |sums, count| (sums.0 + count, sums.1 + count * count));
    let (bin_count, total) = (counts.len() as f64, total as f64);
    (bin_count * sum_of_squares as f64 / total - total - (bin_count - 1.0))
        / (2.0 * (bin_count - 1.0)).sqrt()
}

fn has_uniform_blocks(bytes: &[u8]) -> bool {
    let (block_count, mut z_score_sum) = (bytes.len().div_ceil(BLOCK_SIZE), 0.0);
    let is_uniform = |block_index: usize| {
        let mut counts = [0; 256];
        let block =
            &bytes[(block_index * BLOCK_SIZE).min(bytes.len() - BLOCK_SIZE)..][..BLOCK_SIZE];
        block.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        let z_score = compute_chi_square_z_score(&counts);
        z_score_sum += z_score;
        z_score.abs() < BLOCK_Z_THRESHOLD
    };
    (0..block_count).all(is_uniform)
        && z_score_sum.abs() < GLOBAL_Z_THRESHOLD * (block_count as f64).sqrt()
}

/// Whether single bytes, differences of adjacent bytes, and byte pairs are all uniformly
/// distributed.
fn has_uniform_pairs(bytes: &[u8]) -> bool {
    let mut pair_counts = vec![0; 1 << 16];
    bytes.array_windows().for_each(|&pair| pair_counts[usize::from(u16::from_be_bytes(pair))] += 1);
    let (mut byte_counts, mut difference_counts) = ([0; 256], [0; 256]);
    for (pair, count) in pair_counts.iter().enumerate() {
        byte_counts[pair >> 8] += count;
        difference_counts[(pair - (pair >> 8)) % 256] += count;
    }
    [&pair_counts[..], &byte_counts, &difference_counts]
        .iter()
        .all(|counts| compute_chi_square_z_score(counts).abs() < GLOBAL_Z_THRESHOLD)
}

/// Whether an eight-byte string occurs twice, in a sample of strings selected by hash value.
fn has_repeat(bytes: &[u8]) -> bool {
    let hash_threshold = u64::MAX / (bytes.len() / MAX_SAMPLED_STRINGS).max(32) as u64;
    let hash = |&string: &[u8; 8]| u64::from_le_bytes(string).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut hashes =
        Vec::from_iter(bytes.array_windows().map(hash).filter(|&value| value < hash_threshold));
    hashes.sort_unstable();
    hashes.array_windows().any(|[previous, next]| previous == next)
}
