//! Distributed estimates. A tile is a contiguous range of inputs.

use super::{Executor, dispatch_tiles, run_tile, split_into_batches};
use crate::data::{Alphabet, Source, Symbol};
use crate::error::Result;
use crate::estimate::{Estimate, Estimator};
use crate::message::Syntax;
use crate::report::Report;

/// Sources that are in memory.
type Tile = Vec<Source>;

/// Each estimate, with the fields that serialisation skips.
type Estimates = Vec<(Estimate, Symbol, Vec<String>)>;

impl Estimator {
    /// Like [`estimate_each`](Self::estimate_each), but on `executor`. A read error aborts.
    pub(crate) fn estimate_distributed(
        executor: &dyn Executor,
        sources: &[Source],
        mut emit: impl FnMut(Result<Estimate>) -> Result<()>,
    ) -> Result<()> {
        let ranges = split_into_batches(sources.iter().map(Source::size_hint));
        let tiles = ranges
            .into_iter()
            .map(|range| sources[range].iter().cloned().map(Source::load).collect());
        dispatch_tiles::<Tile, Estimates>(executor, tiles, |estimates| {
            estimates.into_iter().try_for_each(|(estimate, last_symbol, compared)| {
                emit(Ok(Estimate {
                    alphabet: Alphabet::with_max_symbol(last_symbol),
                    compared_codes: compared,
                    ..estimate
                }))
            })
        })
    }

    pub(crate) fn process_tile(&self, tile: &[u8], syntax: Syntax) -> Result<Vec<u8>> {
        run_tile(tile, |tile: Tile| {
            let mut estimates = Estimates::new();
            self.estimate_each(&tile, |estimate| {
                let mut estimate = estimate?;
                estimate.apply_syntax(syntax);
                let (last_symbol, compared) =
                    (estimate.alphabet.max_symbol(), estimate.compared_codes.clone());
                estimates.push((estimate, last_symbol, compared));
                Ok(())
            })?;
            Ok(estimates)
        })
    }
}
