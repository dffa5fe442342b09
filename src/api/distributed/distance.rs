//! Distributed distance matrices. A tile is a block of rows and columns, each primed once.

use std::ops::Range;

use serde_bytes::{ByteBuf, Bytes};

use super::{Executor, dispatch_tiles, run_tile, split_into_ranges};
use crate::data::Sequence;
use crate::distance::{DistanceEstimator, Distances, Lengths};
use crate::error::Result;

/// Predicting a column costs far more than indexing a row, so tiles have more rows than columns.
const MAX_TILE_ROWS: usize = 1024;
const MAX_ROW_BYTES: usize = 1 << 25;
const MAX_COLUMN_BYTES: usize = 1 << 23;

impl DistanceEstimator {
    /// Like [`compare`](Self::compare), but on `executor`.
    pub(crate) fn compare_distributed(
        &self,
        executor: &dyn Executor,
        names: Vec<String>,
        inputs: &[Sequence],
    ) -> Result<Distances> {
        let (input_count, sizes) = (inputs.len(), Vec::from_iter(inputs.iter().map(Sequence::len)));
        Self::check_input_count(input_count)?;
        self.progress.check_interrupted()?;
        let row_ranges = split_into_ranges(&sizes, MAX_TILE_ROWS, MAX_ROW_BYTES);
        let column_ranges = split_into_ranges(&sizes, input_count.isqrt(), MAX_COLUMN_BYTES);
        let mut tile_ranges = row_ranges
            .iter()
            .flat_map(|rows| column_ranges.iter().map(move |columns| (rows, columns)));
        let collect_bytes = |range: &Range<usize>| {
            Vec::from_iter(inputs[range.clone()].iter().map(|input| Bytes::new(input.bytes())))
        };
        let tiles = tile_ranges
            .clone()
            .map(|(rows, columns)| Ok((collect_bytes(rows), collect_bytes(columns))));
        let mut lengths = Lengths {
            unconditional: vec![0.0; input_count],
            pairwise: vec![Vec::new(); input_count],
        };
        dispatch_tiles(executor, tiles, |(unconditional, pairwise): (Vec<f64>, Vec<Vec<f64>>)| {
            let (rows, columns) = tile_ranges.next().expect("each tile has one result");
            lengths.unconditional[columns.clone()].copy_from_slice(&unconditional);
            for (row, tile_row) in lengths.pairwise[rows.clone()].iter_mut().zip(pairwise) {
                row.reserve_exact(input_count - row.len());
                row.extend(tile_row);
            }
            Ok(())
        })?;
        Ok(self.compute_distances(names, lengths))
    }

    pub(crate) fn process_tile(&self, tile: &[u8]) -> Result<Vec<u8>> {
        let to_sequences = |inputs: Vec<ByteBuf>| {
            Vec::from_iter(inputs.into_iter().map(|bytes| Sequence::from(bytes.into_vec())))
        };
        run_tile(tile, |(rows, columns)| {
            let Lengths { unconditional, pairwise } =
                self.compute_lengths(&to_sequences(rows), &to_sequences(columns))?;
            Ok((unconditional, pairwise))
        })
    }
}
