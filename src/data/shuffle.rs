//! A row permutation that is independent of the input order.

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

/// Returns the indices `0..count`, sorted by `key` and then shuffled with `seed`. Training on rows
/// in this order gives the same result for any order of the input file.
pub fn shuffle_indices<K: Ord>(
    count: usize,
    seed: u64,
    key: impl FnMut(&usize) -> K,
) -> Vec<usize> {
    let (mut indices, mut rng) = (Vec::from_iter(0..count), ChaCha8Rng::seed_from_u64(seed));
    indices.sort_by_cached_key(key);
    for last in (1..count).rev() {
        indices.swap(last, (rng.next_u64() % (last as u64 + 1)) as usize);
    }
    indices
}
