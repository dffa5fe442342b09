//! Distributed benchmarks. A tile is a contiguous range of rows.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Executor, dispatch_tiles, run_tile, split_into_batches};
use crate::bench::{Bench, Corpus, Results, Row, Total};
use crate::data::Source;
use crate::error::Result;

/// The job of measuring one entry on one input.
#[derive(Serialize, Deserialize)]
struct MeasurementJob {
    corpus: String,
    input: String,
    bytes: ByteBuf,
    entry_index: usize,
}

impl Bench {
    /// Like [`run`](Self::run), but on `executor`. An unreadable input aborts the run.
    pub(crate) fn run_distributed(
        &self,
        executor: &dyn Executor,
        corpora: &[Corpus],
        mut emit: impl FnMut(Result<Row>) -> Result<()>,
    ) -> Result<Results> {
        let (entry_count, setup) = (self.resolve_entries()?.len(), self.collect_setup()?);
        let mut jobs = Vec::new();
        for corpus in corpora {
            for (input, source) in &corpus.inputs {
                jobs.extend(
                    (0..entry_count).map(|entry_index| (corpus, input, source, entry_index)),
                );
            }
        }
        let load_job =
            |&(corpus, input, source, entry_index): &(&Corpus, &String, &Source, usize)| {
                let (corpus, input) = (corpus.name.clone(), input.clone());
                Ok(MeasurementJob { corpus, input, bytes: source.read()?.into(), entry_index })
            };
        let ranges = split_into_batches(jobs.iter().map(|(_, _, source, _)| source.size_hint()));
        let tiles = ranges.into_iter().map(|range| jobs[range].iter().map(load_job).collect());
        let mut rows = Vec::new();
        dispatch_tiles::<Vec<MeasurementJob>, Vec<Row>>(executor, tiles, |tile_rows| {
            rows.extend_from_slice(&tile_rows);
            tile_rows.into_iter().map(Ok).try_for_each(&mut emit)
        })?;
        Ok(Results { setup, totals: Total::from_rows(&rows), rows })
    }

    pub(crate) fn process_tile(&self, tile: &[u8]) -> Result<Vec<u8>> {
        let entries = self.resolve_entries()?;
        let measure = |MeasurementJob { corpus, input, bytes, entry_index }| {
            entries[entry_index].measure(&corpus, &input, &bytes.into_vec().into())
        };
        run_tile(tile, |jobs: Vec<MeasurementJob>| {
            jobs.into_iter().map(measure).collect::<Result<Vec<_>>>()
        })
    }
}
