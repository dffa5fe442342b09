//! Distributed convergence experiments. A tile is a contiguous range of trials.

use std::iter::repeat_n;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Executor, decode, dispatch_tiles, encode, split_into_batches};
use crate::converge::{Converger, Runner, Tally, Trial};
use crate::error::Result;
use crate::parallel::for_each_in_order;

impl Runner for Arc<dyn Executor> {
    fn run(
        &self,
        converger: &Converger,
        _: &(dyn Fn(usize) -> Result<Trial> + Sync),
        tally: &mut Tally,
    ) -> Result<()> {
        let tiles = split_into_batches(repeat_n(converger.length as u64, converger.trials));
        dispatch_tiles(&**self, tiles.into_iter().map(Ok), |trials: Vec<Trial>| {
            trials.iter().try_for_each(|trial| tally.add(trial))
        })
    }
}

/// Runs only the trials in `indices`, and stores their results.
struct TileRunner {
    indices: Vec<usize>,
    trials: OnceLock<Vec<Trial>>,
}

impl Runner for TileRunner {
    fn run(
        &self,
        _: &Converger,
        run_trial: &(dyn Fn(usize) -> Result<Trial> + Sync),
        tally: &mut Tally,
    ) -> Result<()> {
        let mut trials = Vec::new();
        for_each_in_order(
            &self.indices,
            |&index| run_trial(index),
            |result| result.map(|result| trials.push(result)),
        )?;
        self.trials.get_or_init(|| trials).iter().try_for_each(|trial| tally.add(trial))
    }
}

/// Runs the trials of `tile` by passing a runner to `run_experiment`. Returns the serialised
/// trials.
pub fn process_trial_tile(
    tile: &[u8],
    run_experiment: impl FnOnce(Arc<dyn Runner>) -> Result<()>,
) -> Result<Vec<u8>> {
    let indices = decode::<Range<usize>>(tile)?.collect();
    let runner = Arc::new(TileRunner { indices, trials: OnceLock::new() });
    run_experiment(runner.clone())?;
    encode(&runner.trials.get())
}
