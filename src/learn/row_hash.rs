//! Row hashes, for detecting queries that duplicate training rows.

use std::collections::HashSet;

use crate::data::Feature;

/// Combines `item` into `hash`.
#[inline]
pub fn combine_hash(hash: u64, item: impl Into<u64>) -> u64 {
    let product =
        (hash.rotate_left(26) ^ item.into()).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ product >> 32
}

/// Hashes a row's `values`, as returned by [`Feature::extract_values`].
pub fn hash_values(values: impl IntoIterator<Item = f64>) -> u64 {
    // Adding 0 normalises −0 to 0.
    values.into_iter().map(|value| (value + 0.0).to_bits()).fold(0, combine_hash)
}

/// Hashes a sequence of `u32` items.
pub fn hash_items(items: impl IntoIterator<Item = u32>) -> u64 {
    items.into_iter().fold(0, combine_hash)
}

/// The feature hashes of the training rows.
pub type TrainingRowHashes = HashSet<u64>;

/// Hashes each row of `features`.
pub fn hash_rows(features: &[Feature]) -> TrainingRowHashes {
    let row_count = features.first().map_or(0, |feature| feature.codes.len());
    (0..row_count)
        .map(|row| {
            hash_values(features.iter().map(|feature| feature.decode_value(feature.codes[row])))
        })
        .collect()
}
