//! Time-varying bias: slow drift and bursts.

use std::f64::consts::LN_2;

use super::differences::count_differences;
use crate::randomness::tilt_grid::{Score, compute_expectation, compute_log_mgf};
use crate::randomness::wealth::{
    argmax, compute_bet_fraction, compute_log2_growth, log2_mean_exp2,
};
use crate::randomness::{Bet, Block, View};

/// The data is split into spans of this many samples. Each further scale has spans four times as
/// long.
const MIN_SPAN_LENGTH: u64 = 1 << 10;
const SCALE_COUNT: u32 = 10;

/// For each strategy: the deviation of a span's score that it targets, in standard deviations of
/// either sign, and the fraction of wealth staked per span. `None` uses a decreasing fraction, for
/// rare bursts.
const STRATEGIES: [(f64, Option<f64>); 5] =
    [(0.4, Some(1.0)), (1.0, Some(1.0)), (3.0, Some(0.5)), (8.0, None), (24.0, None)];

pub struct Drift {
    score: Score,
    /// The score distribution that the scales' tilts were computed for.
    distribution: Vec<f64>,
    scales: Vec<Scale>,
}

#[derive(Default)]
struct Scale {
    span_length: u64,
    /// The mean score, and for each strategy the tilt and log MGF for a high score and for a low
    /// one.
    mean_score: f64,
    grid_points: [[(f64, f64); 2]; STRATEGIES.len()],
    span: Span,
    /// The completed span with the largest deviation.
    extreme_span: Span,
    /// For each strategy, its wealth before the current span.
    wealths: [f64; STRATEGIES.len()],
    /// For each strategy, the gain so far in the current span for a high score and for a low one.
    gains: [[f64; 2]; STRATEGIES.len()],
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u64,
    sample_count: u64,
    sum: u64,
    expected_sum: f64,
}

impl Span {
    fn compute_deviation(&self) -> f64 {
        (self.sum as f64 - self.expected_sum).abs() / (self.sample_count.max(1) as f64).sqrt()
    }
}

impl Scale {
    /// Recomputes the tilts of the strategies for scores with this `distribution`.
    fn set_distribution(&mut self, distribution: &[f64]) {
        let mean_score = compute_expectation(distribution, |score| score);
        let variance =
            compute_expectation(distribution, |score| (score - mean_score) * (score - mean_score));
        self.mean_score = mean_score;
        self.grid_points = STRATEGIES.map(|(deviations, _)| {
            let tilt = (deviations / (variance * self.span_length as f64).sqrt() / LN_2).min(8.0);
            [tilt, -tilt].map(|tilt| (tilt, compute_log_mgf(distribution, tilt)))
        });
    }

    /// Processes `segments`, each a (score sum, sample count) that does not cross a span boundary.
    fn add_segments(&mut self, segments: &[(u64, u64)]) {
        let (mean_score, grid_points) = (self.mean_score, self.grid_points);
        for &(sum, sample_count) in segments {
            for (gain, (tilt, log_mgf)) in
                self.gains.iter_mut().flatten().zip(grid_points.as_flattened())
            {
                *gain += tilt * sum as f64 - log_mgf * sample_count as f64;
            }
            let span = &mut self.span;
            (span.sum, span.sample_count) = (span.sum + sum, span.sample_count + sample_count);
            span.expected_sum += mean_score * sample_count as f64;
            if span.sample_count == self.span_length {
                (self.wealths, self.gains) = (self.compute_strategy_wealths(), Default::default());
                self.extreme_span = self.find_extreme_span();
                self.span = Span { start: self.span.start + self.span_length, ..Span::default() };
            }
        }
    }

    /// Returns each strategy's wealth, including the current span.
    fn compute_strategy_wealths(&self) -> [f64; STRATEGIES.len()] {
        std::array::from_fn(|index| {
            let fraction = STRATEGIES[index]
                .1
                .unwrap_or(compute_bet_fraction(self.span.start / self.span_length));
            let [high, low] = self.gains[index];
            // If `fraction` is less than 1, the losing side is counted as 0, for speed.
            let gain = if fraction == 1.0 {
                log2_mean_exp2(&[high, low])
            } else {
                compute_log2_growth(fraction, high.max(low) - 1.0)
            };
            self.wealths[index] + gain
        })
    }

    fn find_extreme_span(&self) -> Span {
        if self.span.compute_deviation() > self.extreme_span.compute_deviation() {
            self.span
        } else {
            self.extreme_span
        }
    }
}

impl Drift {
    pub fn from_view(view: &View) -> Option<Self> {
        let half = view.chances().len() / 2;
        let score = match view.has_bits() {
            true => Score::new(view, u8::count_ones),
            false => Score::new(view, |sample| (usize::from(sample) >= half).into()),
        };
        let scale =
            |scale: u32| Scale { span_length: MIN_SPAN_LENGTH << (2 * scale), ..Scale::default() };
        (view.is_single_byte() && !view.is_packed()).then(|| Self {
            score,
            distribution: Vec::new(),
            scales: (0..SCALE_COUNT).map(scale).collect(),
        })
    }

    fn compute_scale_wealths(&self) -> Vec<f64> {
        self.scales.iter().map(|scale| log2_mean_exp2(&scale.compute_strategy_wealths())).collect()
    }
}

/// Splits `items`, whose first element has index `start`, before each multiple of `length`.
fn split_aligned<T>(items: &[T], start: u64, length: u64) -> impl Iterator<Item = &[T]> {
    let (head, rest) = items.split_at(items.len().min((length - start % length) as usize));
    [head].into_iter().chain(rest.chunks(length as usize))
}

impl Bet for Drift {
    fn settle(&mut self, block: &Block) -> f64 {
        let (view, distribution) = (block.view, self.score.compute_distribution(block.view));
        if self.distribution != distribution {
            self.scales.iter_mut().for_each(|scale| scale.set_distribution(&distribution));
            self.distribution = distribution;
        }
        let half = (view.chances().len() / 2) as u8;
        let sum_scores = |samples: &[u8]| match view.has_bits() {
            true => count_differences(samples, &[0; MIN_SPAN_LENGTH as usize]).bit_count,
            false => samples.iter().filter(|&&sample| sample >= half).count() as u64,
        };
        let segments = split_aligned(block.cells.bytes(), block.start, MIN_SPAN_LENGTH);
        let mut segments =
            Vec::from_iter(segments.map(|samples| (sum_scores(samples), samples.len() as u64)));
        for scale in &mut self.scales {
            scale.add_segments(&segments);
            let merge_segments =
                |group: &[(u64, u64)]| group.iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
            segments = split_aligned(&segments, block.start / scale.span_length, 4)
                .map(merge_segments)
                .collect();
        }
        log2_mean_exp2(&self.compute_scale_wealths())
    }

    fn explain(&self, view: &View) -> String {
        let span = self.scales[argmax(self.compute_scale_wealths())].find_extreme_span();
        let (event, events_per_sample) = match view.has_bits() {
            true => ("bits are 1".into(), view.alphabet().depth()),
            false => {
                (format!("symbols are {} or more", view.format_sample(view.chances().len() / 2)), 1)
            }
        };
        let to_percent =
            |sum: f64| 100.0 * sum / (span.sample_count as f64 * events_per_sample as f64);
        format!(
            "in the {} {}s from offset {}, {event} in {:.2}% of cases, against {:.2}%",
            span.sample_count,
            view.get_sample_noun(),
            span.start,
            to_percent(span.sum as f64),
            to_percent(span.expected_sum),
        )
    }
}
