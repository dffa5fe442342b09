//! A bit or a value that is too frequent or too rare at one offset within a word.

use crate::randomness::tilt_grid::{Score, ScoreAccumulator, TiltGrid};
use crate::randomness::wealth::{argmax, log2_mean_exp2};
use crate::randomness::{Bet, Block, View};

/// The word sizes, in samples.
const PERIODS: [usize; 5] = [1, 2, 3, 4, 8];

/// The events are bits or values. Events with the same probability in every block form a class,
/// which shares one tilt grid.
pub struct PositionBet {
    /// A score for each bit. Empty if the events are values.
    bit_scores: Vec<Score>,
    event_count: usize,
    /// One for each class.
    grids: Vec<TiltGrid>,
    /// For each period, one lane per offset.
    lanes: [Vec<Lane>; PERIODS.len()],
}

/// The statistics of one offset within a word.
#[derive(Clone)]
struct Lane {
    /// The number of occurrences of each event.
    sums: Vec<u64>,
    /// For each class, the accumulator of an event with no occurrences.
    baselines: Vec<ScoreAccumulator>,
}

/// The event with the maximum wealth for one period.
struct BestEvent {
    lane: usize,
    event: usize,
    accumulator: ScoreAccumulator,
    /// Its contribution to the period's wealth.
    wealth: f64,
}

impl PositionBet {
    pub fn for_bits(view: &View) -> Option<Self> {
        let depth = view.alphabet().depth();
        let create_bit_scores =
            || (0..depth).map(|bit| Score::new(view, |sample| (sample >> bit & 1).into()));
        (view.has_bits() && depth > 1).then(|| Self {
            bit_scores: create_bit_scores().collect(),
            ..Self::new(view, depth, TiltGrid::new(17, 1))
        })
    }

    pub fn for_values(view: &View) -> Option<Self> {
        view.is_single_byte().then(|| Self::new(view, view.chances().len(), TiltGrid::new(13, 1)))
    }

    fn new(view: &View, event_count: usize, grid: TiltGrid) -> Self {
        let class_count = if view.is_uniform() { 1 } else { event_count };
        let lane = Lane {
            sums: vec![0; event_count],
            baselines: vec![grid.create_accumulator(); class_count],
        };
        let lanes = PERIODS.map(|period| vec![lane.clone(); period]);
        Self { bit_scores: Vec::new(), event_count, grids: vec![grid; class_count], lanes }
    }

    fn find_best_event(&self, lanes: &[Lane]) -> BestEvent {
        let class_size = self.event_count / self.grids.len();
        let (mut max_wealth, mut lane, mut class, mut sum) = (f64::NEG_INFINITY, 0, 0, 0);
        for (offset, Lane { sums, baselines }) in lanes.iter().enumerate() {
            for (index, (sums, baselines)) in sums.chunks(class_size).zip(baselines).enumerate() {
                // Wealth is convex in the sum, so its maximum in a class is at the minimum or
                // maximum count.
                let extremes = [sums.iter().min(), sums.iter().max()];
                for &extreme in extremes.into_iter().flatten().take(class_size) {
                    let candidate_wealth =
                        baselines.compute_max_wealth_with(&self.grids[index], extreme);
                    if candidate_wealth >= max_wealth {
                        (max_wealth, lane, class, sum) = (candidate_wealth, offset, index, extreme);
                    }
                }
            }
        }
        let Lane { sums, baselines } = &lanes[lane];
        let event =
            sums[..(class + 1) * class_size].iter().rposition(|&count| count == sum).unwrap_or(0);
        let mut accumulator = baselines[class].clone();
        accumulator.add(&self.grids[class], (sum, 0));
        let wealth =
            accumulator.compute_wealth() - libm::log2((lanes.len() * self.event_count) as f64);
        BestEvent { lane, event, accumulator, wealth }
    }

    fn find_best_events(&self) -> [BestEvent; PERIODS.len()] {
        self.lanes.each_ref().map(|lanes| self.find_best_event(lanes))
    }
}

impl Bet for PositionBet {
    fn settle(&mut self, block: &Block) -> f64 {
        for (event, grid) in self.grids.iter_mut().enumerate() {
            let probability = block.view.chances()[event];
            match self.bit_scores.get(event) {
                Some(score) => grid.set_distribution(&score.compute_distribution(block.view)),
                None => grid.set_distribution(&[1.0 - probability, probability]),
            }
        }
        for (period, lanes) in PERIODS.into_iter().zip(&mut self.lanes) {
            // A short block covers only some offsets.
            for position in (block.start..).take(period.min(block.cells.len())) {
                let offset = (position % period as u64) as usize;
                let (Lane { sums, baselines }, counts) =
                    (&mut lanes[offset], block.count_values_in_lane(offset, period));
                match self.bit_scores.is_empty() {
                    true => sums
                        .iter_mut()
                        .zip(&counts)
                        .for_each(|(sum, &count)| *sum += u64::from(count)),
                    false => sums
                        .iter_mut()
                        .zip(&self.bit_scores)
                        .for_each(|(sum, score)| *sum += score.sum_scores(&counts).0),
                }
                let trial_count = counts.iter().copied().map(u64::from).sum();
                baselines
                    .iter_mut()
                    .zip(&self.grids)
                    .for_each(|(baseline, grid)| baseline.add(grid, (0, trial_count)));
            }
        }
        log2_mean_exp2(&self.find_best_events().map(|best_event| best_event.wealth))
    }

    fn explain(&self, view: &View) -> String {
        let best_events = self.find_best_events();
        let best_index = argmax(best_events.iter().map(|best_event| best_event.wealth));
        let (period, event_count, &BestEvent { lane, event, ref accumulator, .. }) =
            (PERIODS[best_index], self.event_count, &best_events[best_index]);
        if !self.bit_scores.is_empty() {
            // Digits are written most significant first, and bytes in memory least.
            let lane = if view.is_packed() { period - 1 - lane } else { lane };
            let value = match accumulator.sum {
                0 => "0".into(),
                one_count if one_count == accumulator.trial_count => "1".into(),
                _ => format!("1 {}", accumulator.format_rates(1)),
            };
            let (bit, width) = (lane * event_count + event, period * event_count);
            return format!("bit {bit} of every {width}-bit word is {value}");
        }
        let (noun, value) = (view.get_sample_noun(), view.format_sample(event));
        let subject = match period {
            1 => format!("a {noun}"),
            _ => format!("{noun} {} of every {period}", lane + 1),
        };
        match accumulator.sum {
            0 => format!("{subject} is never {value}"),
            hit_count if hit_count == accumulator.trial_count => {
                format!("{subject} is always {value}")
            }
            _ => format!("{subject} is {value} {}", accumulator.format_rates(1)),
        }
    }
}
