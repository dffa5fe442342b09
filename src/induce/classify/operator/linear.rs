//! Softmax regression by averaged stochastic gradient descent.

use super::base::BaseClassifier;
use crate::error::Result;
use crate::induce::classify::columns::{Columns, Sample, TrainingSet};
use crate::math::softmax::softmax;
use crate::progress::Progress;

/// The number of epochs per refit.
const EPOCH_COUNT: usize = 3;

/// The training margin of the true class's logit. Calibration compensates for it.
const MARGIN: f64 = 2.0;

/// The constant input, relative to the unit norm of each kind of input.
const BIAS: f32 = 0.3;

/// The norm of a text's phrase vector, relative to its word vector.
const PHRASE_WEIGHT: f32 = 0.7;

/// Classes with a smaller probability error are not updated.
const MIN_UPDATE_ERROR: f32 = 1e-4;

/// Above this many rows per input, one epoch is as accurate as several, so refits are skipped.
const MAX_REFIT_ROWS_PER_INPUT: usize = 32;

/// The number of classes processed together.
const GROUP_SIZE: usize = 4;

/// For one input and one group of classes: the weights, and Σ step number × update for averaging.
type Weights = [[f32; GROUP_SIZE]; 2];

pub struct SoftmaxRegression {
    class_count: usize,
    learning_rate: f32,
    /// Whether the inputs include the bins of numeric features, and phrases.
    has_extra_features: bool,
    is_numeric: Vec<bool>,
    /// The first input index of the bins, words and phrases. The bias and numeric inputs come
    /// first.
    input_offsets: [usize; 3],
    /// Indexed by input, then by group.
    weights: Vec<Weights>,
    step_count: f32,
}

impl SoftmaxRegression {
    pub fn new(
        columns: &Columns,
        class_count: usize,
        learning_rate: f32,
        has_extra_features: bool,
    ) -> Self {
        let is_numeric = Vec::from_iter(columns.scalers.iter().map(|scaler| scaler.is_numeric()));
        let bin_offset = 1 + is_numeric.len();
        let word_offset = bin_offset + columns.bin_count();
        let phrase_offset = word_offset + columns.words.term_count();
        let input_count =
            phrase_offset + if has_extra_features { columns.phrases.term_count() } else { 0 };
        let weights = vec![Weights::default(); input_count * class_count.div_ceil(GROUP_SIZE)];
        Self {
            class_count,
            learning_rate,
            has_extra_features,
            is_numeric,
            input_offsets: [bin_offset, word_offset, phrase_offset],
            weights,
            step_count: 1.0,
        }
    }

    /// Returns the nonzero inputs as (offset of the input's first weight group, value).
    fn collect_inputs(&self, sample: &Sample) -> Vec<(usize, f32)> {
        let ([bin_offset, word_offset, phrase_offset], term_count) =
            (self.input_offsets, sample.words.len() + sample.phrases.len());
        let mut inputs = Vec::with_capacity(2 * bin_offset + term_count);
        inputs.push((0, BIAS));
        let feature_scale = (self.is_numeric.len() as f32).sqrt().recip();
        for (feature, &is_numeric) in self.is_numeric.iter().enumerate() {
            if is_numeric {
                inputs.push((1 + feature, feature_scale * sample.point[feature]));
            }
            let uses_bin =
                self.has_extra_features || !is_numeric || sample.values[feature].is_nan();
            if uses_bin && let Some(bin) = sample.bins[feature] {
                inputs.push((bin_offset + bin as usize, feature_scale));
            }
        }
        inputs.extend(sample.words.iter().map(|term| (word_offset + term.0 as usize, term.1)));
        if self.has_extra_features {
            inputs.extend(
                sample
                    .phrases
                    .iter()
                    .map(|term| (phrase_offset + term.0 as usize, PHRASE_WEIGHT * term.1)),
            );
        }
        inputs.iter_mut().for_each(|input| input.0 *= self.group_count());
        inputs
    }

    fn group_count(&self) -> usize {
        self.class_count.div_ceil(GROUP_SIZE)
    }

    /// Returns each class's logit, using weight − `averaging_factor` × step-weighted updates.
    fn compute_logits(&self, inputs: &[(usize, f32)], averaging_factor: f32) -> Vec<f64> {
        let mut scores = Vec::with_capacity(GROUP_SIZE * self.group_count());
        for group in 0..self.group_count() {
            let mut sums = [0.0; GROUP_SIZE];
            for &(offset, input) in inputs {
                let [weights, weighted_updates] = self.weights[offset + group];
                (0..GROUP_SIZE).for_each(|lane| {
                    sums[lane] +=
                        input * (weights[lane] - averaging_factor * weighted_updates[lane])
                });
            }
            scores.extend(sums.into_iter().map(f64::from));
        }
        scores.truncate(self.class_count);
        scores
    }
}

impl BaseClassifier for SoftmaxRegression {
    fn name(&self) -> String {
        let suffix = if self.has_extra_features { " with bins and phrases" } else { "" };
        format!("linear{suffix}, rate {}", self.learning_rate)
    }

    fn min_rows_before_pruning(&self) -> usize {
        self.weights.len() / self.group_count()
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        self.compute_logits(&self.collect_inputs(sample), self.step_count.recip())
    }

    fn update(&mut self, sample: &Sample, class: usize, _: &[f64]) {
        let inputs = self.collect_inputs(sample);
        let mut logits = self.compute_logits(&inputs, 0.0);
        logits[class] -= MARGIN;
        let mut errors = softmax(logits);
        errors[class] -= 1.0;
        for (group, errors) in errors.chunks(GROUP_SIZE).enumerate() {
            let mut updates = [0.0; GROUP_SIZE];
            for (update, error) in updates.iter_mut().zip(errors.iter().map(|&error| -error as f32))
            {
                *update =
                    if error.abs() < MIN_UPDATE_ERROR { 0.0 } else { self.learning_rate * error };
            }
            for &(offset, input) in if updates == [0.0; GROUP_SIZE] { &[][..] } else { &inputs } {
                let [mut weights, mut weighted_updates] = self.weights[offset + group];
                for lane in 0..GROUP_SIZE {
                    weights[lane] += updates[lane] * input;
                    weighted_updates[lane] += self.step_count * (updates[lane] * input);
                }
                self.weights[offset + group] = [weights, weighted_updates];
            }
        }
        self.step_count += 1.0;
    }

    fn refit(
        &mut self,
        training: &TrainingSet,
        seen_count: usize,
        progress: &Progress,
    ) -> Result<()> {
        if seen_count > MAX_REFIT_ROWS_PER_INPUT * self.min_rows_before_pruning() {
            return Ok(());
        }
        self.weights.fill(Weights::default());
        self.step_count = 1.0;
        for index in (0..seen_count).cycle().take(EPOCH_COUNT * seen_count) {
            let (sample, class) = training.get_example(index);
            self.update(sample, class, &[]);
            progress.check_interrupted()?;
        }
        Ok(())
    }
}
