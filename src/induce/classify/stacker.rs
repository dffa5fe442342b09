//! Log-linear stacking: probabilities proportional to e^(Σ weight × score), with weights fitted to
//! earlier labels.
//!
//! With one input it calibrates a classifier. With the log probabilities of several classifiers, it
//! combines them.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use crate::math::softmax::softmax;

/// Bounds on the number of rows in the fitting window and, within them, the maximum number of
/// scores per input: with many classes a row is more informative and slower to process.
const WINDOW_SIZE_RANGE: RangeInclusive<usize> = 256..=1 << 12;
const MAX_SCORES: usize = 1 << 17;

/// Coordinate descent sweeps to minimise a quadratic, and the maximum halvings of a rejected step.
const SWEEP_COUNT: usize = 32;
const MAX_STEP_HALVINGS: usize = 6;

/// Classes with no more than this probability are left out of the Hessian.
const MIN_HESSIAN_PROBABILITY: f64 = 1e-4;

/// A loss increase of up to this many nats on the window is not evidence that an input is useful.
const LOSS_TOLERANCE_NATS: f64 = 1.0;

/// The second-order approximation of the loss at the current weights.
struct Quadratic {
    loss: f64,
    gradient: Vec<f64>,
    hessian: Vec<Vec<f64>>,
}

impl Quadratic {
    /// Returns the minimising non-negative weights and the minimum. Weights for which `is_active`
    /// is false are fixed at 0. `weights` is the point of expansion.
    fn minimize(&self, weights: &[f64], is_active: &[bool]) -> (Vec<f64>, f64) {
        let mut deltas = vec![0.0; weights.len()];
        let hessian_product = |index: usize, deltas: &[f64]| -> f64 {
            deltas.iter().zip(&self.hessian[index]).map(|(a, b)| a * b).sum()
        };
        for index in (0..weights.len()).cycle().take(SWEEP_COUNT * weights.len()) {
            let step = (self.gradient[index] + hessian_product(index, &deltas))
                / self.hessian[index][index];
            let unclamped_delta = if is_active[index] { deltas[index] - step } else { f64::MIN };
            deltas[index] = unclamped_delta.max(-weights[index]);
        }
        let loss_change = |index: usize| {
            deltas[index] * (self.gradient[index] + hessian_product(index, &deltas) / 2.0)
        };
        let loss = self.loss + (0..weights.len()).map(loss_change).sum::<f64>();
        (weights.iter().zip(&deltas).map(|(weight, delta)| weight + delta).collect(), loss)
    }
}

pub struct LogLinearStacker {
    class_count: usize,
    weights: Vec<f64>,
    /// The inverse variance of each weight's prior, whose mean is 1 / the number of inputs.
    prior_precision: f64,
    /// Recent rows: each input's score for each class, and the true class.
    window: VecDeque<(Vec<f64>, usize)>,
    observed_count: usize,
}

impl LogLinearStacker {
    pub fn new(input_count: usize, class_count: usize) -> Self {
        let (weights, window) = (vec![1.0 / input_count as f64; input_count], VecDeque::new());
        Self {
            class_count,
            weights,
            prior_precision: input_count as f64,
            window,
            observed_count: 0,
        }
    }

    pub fn predict(&self, scores: &[f64]) -> Vec<f64> {
        self.predict_with_weights(&self.weights, scores)
    }

    fn predict_with_weights(&self, weights: &[f64], scores: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.class_count];
        for (weight, scores) in weights.iter().zip(scores.chunks_exact(self.class_count)) {
            sums.iter_mut().zip(scores).for_each(|(sum, score)| *sum += weight * score);
        }
        softmax(sums)
    }

    /// Adds a row to the window. The first quarter of all rows is discarded, because its scores
    /// came from undertrained classifiers.
    pub fn observe(&mut self, scores: Vec<f64>, class: usize) {
        self.observed_count += 1;
        let capacity = (MAX_SCORES / self.class_count)
            .clamp(*WINDOW_SIZE_RANGE.start(), *WINDOW_SIZE_RANGE.end());
        self.window.push_back((scores, class));
        if self.window.len() > capacity.min(self.observed_count - self.observed_count / 4) {
            self.window.pop_front();
        }
    }

    /// Returns −ln of the prior density of `weights`, up to a constant.
    fn compute_penalty(&self, weights: &[f64]) -> f64 {
        let mean = 1.0 / weights.len() as f64;
        weights.iter().map(|weight| (weight - mean) * (weight - mean)).sum::<f64>()
            * self.prior_precision
            / 2.0
    }

    /// Takes one Newton step towards the non-negative maximum a posteriori weights.
    pub fn refit(&mut self) {
        let quadratic = self.approximate_loss();
        let (mut candidate, _) = quadratic.minimize(&self.weights, &vec![true; self.weights.len()]);
        for _ in 0..MAX_STEP_HALVINGS {
            let losses = self.window.iter().map(|(scores, class)| {
                compute_log_loss(self.predict_with_weights(&candidate, scores)[*class])
            });
            if self.compute_penalty(&candidate) + losses.sum::<f64>() <= quadratic.loss {
                self.weights = candidate;
                return;
            }
            candidate
                .iter_mut()
                .zip(&self.weights)
                .for_each(|(new, old)| *new = (*new + old) / 2.0);
        }
    }

    /// Removes inputs marked in `is_prunable`, least useful first, while the estimated relative
    /// loss increase is within `tolerance`. Returns whether each input is kept.
    pub fn prune_inputs(&mut self, is_prunable: &[bool], tolerance: f64) -> Vec<bool> {
        let (quadratic, mut is_kept) = (self.approximate_loss(), vec![true; is_prunable.len()]);
        let (mut weights, min_loss) = quadratic.minimize(&self.weights, &is_kept);
        loop {
            let minimize_without = |input: usize| {
                let is_kept = Vec::from_iter(
                    (0..is_kept.len()).map(|index| is_kept[index] && index != input),
                );
                (quadratic.minimize(&self.weights, &is_kept), input)
            };
            let candidates = (0..is_kept.len())
                .filter(|&index| is_kept[index] && is_prunable[index])
                .map(minimize_without);
            match candidates.min_by(|a, b| a.0.1.total_cmp(&b.0.1)) {
                Some(((pruned_weights, loss), input))
                    if loss <= min_loss * (1.0 + tolerance) + LOSS_TOLERANCE_NATS =>
                {
                    (weights, is_kept[input]) = (pruned_weights, false);
                }
                _ => break,
            }
        }
        self.weights = weights
            .into_iter()
            .zip(&is_kept)
            .filter(|entry| *entry.1)
            .map(|entry| entry.0)
            .collect();
        for (scores, _) in &mut self.window {
            let kept_inputs =
                scores.chunks_exact(self.class_count).zip(&is_kept).filter(|entry| *entry.1);
            *scores = kept_inputs.flat_map(|entry| entry.0).copied().collect();
        }
        self.refit();
        is_kept
    }

    /// Returns the penalised loss on the window, with its gradient and Hessian.
    fn approximate_loss(&self) -> Quadratic {
        let input_count = self.weights.len();
        let mut loss = self.compute_penalty(&self.weights);
        let prior_gradient =
            |weight: &f64| self.prior_precision * (weight - 1.0 / input_count as f64);
        let mut gradient = Vec::from_iter(self.weights.iter().map(prior_gradient));
        let mut hessian = vec![vec![0.0; input_count]; input_count];
        (0..input_count).for_each(|index| hessian[index][index] = self.prior_precision);
        let (mut means, mut offsets) = (vec![0.0; input_count], vec![0.0; input_count]);
        for (scores, class) in &self.window {
            let probabilities = self.predict(scores);
            loss += compute_log_loss(probabilities[*class]);
            for (input, scores) in scores.chunks_exact(self.class_count).enumerate() {
                means[input] = scores
                    .iter()
                    .zip(&probabilities)
                    .map(|(score, probability)| score * probability)
                    .sum();
                gradient[input] += means[input] - scores[*class];
            }
            for (class, &probability) in
                probabilities.iter().enumerate().filter(|entry| *entry.1 > MIN_HESSIAN_PROBABILITY)
            {
                (0..input_count).for_each(|input| {
                    offsets[input] = scores[input * self.class_count + class] - means[input]
                });
                for (row, offset) in hessian.iter_mut().zip(&offsets) {
                    row.iter_mut()
                        .zip(&offsets)
                        .for_each(|(sum, other)| *sum += probability * offset * other);
                }
            }
        }
        Quadratic { loss, gradient, hessian }
    }
}

fn compute_log_loss(probability: f64) -> f64 {
    -libm::log(probability.max(f64::MIN_POSITIVE))
}
