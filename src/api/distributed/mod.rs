//! Distributed execution: splits work into tiles (work units) for other processes.
//!
//! A tile contains its input data, so workers need no shared file system. Tiles and results are
//! serialised as MessagePack, which preserves floats exactly, and are merged in the order of a
//! local run.

mod bench;
mod converge;
mod distance;
mod estimate;

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::converge::process_trial_tile;
use crate::error::{Error, Result};

/// Default limits on the number and total size of pending tiles. The executor may override them.
const MAX_PENDING_TILES: usize = 10_000;
const MAX_PENDING_BYTES: usize = 1 << 30;

/// The maximum number of symbols in a tile of independent jobs: about one second of work.
const MAX_BATCH_SYMBOLS: usize = 1 << 20;

/// Submits tiles to workers and receives their results.
pub trait Executor: Send + Sync {
    /// Returns the maximum number of pending tiles, if the user set one.
    fn max_pending(&self) -> Option<NonZeroUsize>;

    /// Submits `tile` to a worker.
    fn submit(&self, tile: Vec<u8>) -> Result<()>;

    /// Waits for the result of the oldest tile that has not been received.
    fn receive(&self) -> Result<Vec<u8>>;
}

/// Submits `tiles` to `executor` and passes their results to `emit` in order. A tile is built only
/// when the pending limits allow another.
fn dispatch_tiles<T: Serialize, R: DeserializeOwned>(
    executor: &dyn Executor,
    tiles: impl IntoIterator<Item = Result<T>>,
    mut emit: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let mut receive_next = || emit(decode(&executor.receive()?)?);
    let (max_tiles, max_bytes) = executor
        .max_pending()
        .map_or((MAX_PENDING_TILES, MAX_PENDING_BYTES), |limit| (limit.get(), usize::MAX));
    let (mut pending_sizes, mut pending_bytes) = (VecDeque::new(), 0);
    for tile in tiles {
        let tile = encode(&tile?)?;
        pending_sizes.push_back(tile.len());
        pending_bytes += tile.len();
        executor.submit(tile)?;
        while pending_sizes.len() >= max_tiles || pending_bytes > max_bytes {
            pending_bytes -= pending_sizes.pop_front().unwrap_or_default();
            receive_next()?;
        }
    }
    pending_sizes.iter().try_for_each(|_| receive_next())
}

/// The worker side of [`dispatch_tiles`]: decodes `tile`, applies `process` and encodes the result.
fn run_tile<T: DeserializeOwned, R: Serialize>(
    tile: &[u8],
    process: impl FnOnce(T) -> Result<R>,
) -> Result<Vec<u8>> {
    encode(&process(decode(tile)?)?)
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(Error::internal)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).map_err(Error::internal)
}

/// Splits the indices of `sizes` into contiguous ranges of at most `max_items` items and total size
/// at most `max_size`. A larger item gets its own range.
fn split_into_ranges(sizes: &[usize], max_items: usize, max_size: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut range_size) = (Vec::<Range<usize>>::new(), 0);
    for (index, &size) in sizes.iter().enumerate() {
        range_size += size;
        match ranges.last_mut() {
            Some(range) if range.len() < max_items && range_size <= max_size => range.end += 1,
            _ => {
                ranges.push(index..index + 1);
                range_size = size;
            }
        }
    }
    ranges
}

/// Splits independent jobs into tiles. The tile count and the tile size both grow with the square
/// root of the job count.
fn split_into_batches(sizes: impl Iterator<Item = u64>) -> Vec<Range<usize>> {
    let sizes = Vec::from_iter(sizes.map(|size| size as usize));
    split_into_ranges(&sizes, 2 * sizes.len().isqrt(), MAX_BATCH_SYMBOLS)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::create_seeded_config;

    proptest! {
        #![proptest_config(create_seeded_config(200))]

        #[test]
        fn ranges_partition_the_items_and_are_maximal_within_the_limits(
            sizes in prop::collection::vec(0..20usize, 0..40),
            max_items in 1..6usize,
            max_size in 0..50usize,
        ) {
            let ranges = split_into_ranges(&sizes, max_items, max_size);
            prop_assert!(ranges.iter().cloned().flatten().eq(0..sizes.len()));
            let is_within_limits = |range: &[usize]| range.len() <= max_items && range.iter().sum::<usize>() <= max_size;
            for range in ranges {
                prop_assert!(range.len() == 1 || is_within_limits(&sizes[range.clone()]));
                prop_assert!(!sizes.get(range.start..=range.end).is_some_and(is_within_limits));
            }
        }
    }
}
