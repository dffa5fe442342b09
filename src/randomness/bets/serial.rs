//! Serial correlation: samples that match the sample at a fixed lag too often or too rarely.

use super::differences::{Differences, count_differences};
use crate::randomness::tilt_grid::{Score, ScoreAccumulator, TiltGrid};
use crate::randomness::wealth::{argmax, log2_mean_exp2};
use crate::randomness::{Bet, Block, View};

const LAGS: [usize; 10] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32];
const MAX_LAG: usize = LAGS[LAGS.len() - 1];

/// Under a uniform distribution, the agreement score is independent of the earlier sample.
pub struct Serial {
    /// The last [`MAX_LAG`] samples.
    history: Vec<u8>,
    /// The agreement of samples and optionally of their bits, with an accumulator for each lag.
    statistics: Vec<(Agreement, TiltGrid, [ScoreAccumulator; LAGS.len()])>,
}

#[derive(Clone, Copy)]
enum Agreement {
    Samples,
    Bits(usize),
}

impl Agreement {
    /// The number of comparisons per sample.
    fn comparisons_per_sample(self) -> usize {
        if let Self::Bits(depth) = self { depth } else { 1 }
    }

    /// Returns the number of matches among `sample_count` samples with these `differences`.
    fn count_matches(self, sample_count: usize, differences: Differences) -> u64 {
        let differing =
            if let Self::Samples = self { differences.sample_count } else { differences.bit_count };
        (self.comparisons_per_sample() * sample_count) as u64 - differing
    }
}

impl Serial {
    pub fn from_view(view: &View) -> Option<Self> {
        let depth = view.alphabet().depth();
        let bits = (view.has_bits() && depth > 1).then_some(Agreement::Bits(depth));
        let statistics = [Agreement::Samples].into_iter().chain(bits).map(|agreement| {
            let mut grid = TiltGrid::new(17, 1);
            let score_against_zero = Score::new(view, |sample| {
                agreement.count_matches(1, count_differences(&[sample], &[0])) as u32
            });
            grid.set_distribution(&score_against_zero.compute_distribution(view));
            let accumulators = LAGS.map(|_| grid.create_accumulator());
            (agreement, grid, accumulators)
        });
        (view.is_single_byte() && view.is_uniform())
            .then(|| Self { history: Vec::new(), statistics: statistics.collect() })
    }

    /// Compares each of `samples` from index `start` with the sample at each lag, and updates the
    /// accumulators.
    fn compare_lags(&mut self, samples: &[u8], start: usize) {
        for (index, lag) in LAGS.into_iter().enumerate().filter(|entry| entry.1 < samples.len()) {
            let current = &samples[start.max(lag)..];
            let differences = count_differences(current, &samples[start.max(lag) - lag..]);
            for (agreement, grid, accumulators) in &mut self.statistics {
                let sum = agreement.count_matches(current.len(), differences);
                accumulators[index].add(grid, (sum, current.len() as u64));
            }
        }
    }

    fn iter_accumulators(&self) -> impl Iterator<Item = &ScoreAccumulator> {
        self.statistics.iter().flat_map(|statistic| &statistic.2)
    }
}

impl Bet for Serial {
    fn settle(&mut self, block: &Block) -> f64 {
        let samples = block.cells.bytes();
        let boundary = [&self.history, &samples[..samples.len().min(MAX_LAG)]].concat();
        self.compare_lags(&boundary, self.history.len());
        if samples.len() > MAX_LAG {
            self.compare_lags(samples, MAX_LAG);
        }
        let latest = if samples.len() > MAX_LAG { samples } else { &boundary };
        self.history = latest[latest.len().saturating_sub(MAX_LAG)..].to_vec();
        log2_mean_exp2(&Vec::from_iter(
            self.iter_accumulators().map(ScoreAccumulator::compute_wealth),
        ))
    }

    fn explain(&self, view: &View) -> String {
        let index = argmax(self.iter_accumulators().map(|accumulator| accumulator.max_wealth));
        let ((agreement, _, accumulators), index) =
            (&self.statistics[index / LAGS.len()], index % LAGS.len());
        let (noun, lag) = (view.get_sample_noun(), LAGS[index]);
        let rates = accumulators[index].format_rates(agreement.comparisons_per_sample());
        match agreement {
            Agreement::Samples => format!("a {noun} equals the one {lag} before it {rates}"),
            Agreement::Bits(_) => {
                format!("a {noun}'s bits equal those of the one {lag} before it {rates}")
            }
        }
    }
}
