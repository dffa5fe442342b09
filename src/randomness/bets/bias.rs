//! Overall bit bias: towards 1, or towards the adjacent bit.

use crate::randomness::tilt_grid::{Score, ScoreAccumulator, TiltGrid};
use crate::randomness::wealth::{argmax, log2_mean_exp2};
use crate::randomness::{Bet, Block, View};

pub struct Bias(Vec<BiasStatistic>);

struct BiasStatistic {
    /// The description of the scored event, and its possible occurrences per sample.
    event: (String, usize),
    score: Score,
    grid: TiltGrid,
    accumulator: ScoreAccumulator,
}

impl Bias {
    pub fn from_view(view: &View) -> Option<Self> {
        let (depth, size) = (view.alphabet().depth(), view.chances().len());
        let create_statistic = |event: &str, events_per_sample, score: &dyn Fn(u8) -> u32| {
            let (score, grid) = (Score::new(view, score), TiltGrid::new(20, 2));
            BiasStatistic {
                event: (event.into(), events_per_sample),
                score,
                accumulator: grid.create_accumulator(),
                grid,
            }
        };
        let mut statistics = Vec::new();
        if view.has_bits() {
            statistics.push(create_statistic("bits are 1", depth, &u8::count_ones));
        } else if view.is_single_byte() && !view.is_packed() {
            let event = format!("symbols are {} or more", view.format_sample(size / 2));
            statistics.push(create_statistic(&event, 1, &|sample| {
                (usize::from(sample) >= size / 2).into()
            }));
        }
        if view.has_bits() && depth > 1 {
            let count_equal_neighbours =
                |sample: u8| (!(sample ^ sample >> 1) << (9 - depth)).count_ones();
            statistics.push(create_statistic(
                "neighbouring bits are equal",
                depth - 1,
                &count_equal_neighbours,
            ));
        }
        (!statistics.is_empty()).then_some(Self(statistics))
    }
}

impl Bet for Bias {
    fn settle(&mut self, block: &Block) -> f64 {
        let counts = block.count_values();
        let update_statistic = |statistic: &mut BiasStatistic| {
            statistic.grid.set_distribution(&statistic.score.compute_distribution(block.view));
            statistic.accumulator.add(&statistic.grid, statistic.score.sum_scores(&counts));
            statistic.accumulator.compute_wealth()
        };
        log2_mean_exp2(&Vec::from_iter(self.0.iter_mut().map(update_statistic)))
    }

    fn explain(&self, _: &View) -> String {
        let BiasStatistic { event, accumulator, .. } =
            &self.0[argmax(self.0.iter().map(|statistic| statistic.accumulator.max_wealth))];
        format!("{} {}", event.0, accumulator.format_rates(event.1))
    }
}
