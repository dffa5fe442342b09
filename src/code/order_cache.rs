//! A cache of the estimated code length of each Markov order, so that the count-based codes count
//! the n-grams of an input only once.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::data::Sequence;

/// The order limit, and whether y is given. With the sequence, they determine the lengths.
type CacheKey = (usize, bool);

/// The lengths for one sequence. The cache affects only run time, never results.
#[derive(Debug)]
pub(crate) struct OrderLengthCache<'a> {
    sequence: &'a Sequence,
    lengths: Mutex<BTreeMap<CacheKey, Option<Vec<f64>>>>,
}

impl<'a> OrderLengthCache<'a> {
    pub fn new(sequence: &'a Sequence) -> Self {
        Self { sequence, lengths: Mutex::default() }
    }

    /// Returns the lengths cached for `key`, or else calls `compute_lengths`. Any other `sequence`
    /// than the cache's own, such as a transform of it, bypasses the cache.
    pub(super) fn get_or_compute(
        &self,
        sequence: &Sequence,
        key: CacheKey,
        compute_lengths: impl FnOnce() -> Option<Vec<f64>>,
    ) -> Option<Vec<f64>> {
        if !std::ptr::eq(sequence, self.sequence) {
            return compute_lengths();
        }
        let mut lengths = self.lengths.lock().unwrap_or_else(PoisonError::into_inner);
        lengths.entry(key).or_insert_with(compute_lengths).clone()
    }
}
