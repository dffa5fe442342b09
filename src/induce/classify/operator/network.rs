//! A neural network with one hidden ReLU layer. Each refit continues its training.

use fearless_simd::{Level, Simd, dispatch};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use super::base::BaseClassifier;
use crate::error::Result;
use crate::induce::classify::columns::{Columns, Sample, TrainingSet};
use crate::math::lanes::{LANES, Lanes, add_scaled, apply_relu_mask, dot};
use crate::math::softmax::softmax;
use crate::progress::Progress;

/// One value per hidden unit.
type Layer = [Lanes; 8];
const ZEROS: Layer = [[0.0; LANES]; 8];

/// The minimum row count for using the network, in total and per column.
const MIN_ROWS: usize = 1000;
const MIN_ROWS_PER_COLUMN: usize = 64;

/// The epochs per refit, and the step limit. A refit always runs at least one epoch.
const EPOCH_COUNT: usize = 6;
const MAX_STEPS: usize = 1 << 18;

/// The learning rate at the start of a refit. It decays linearly to 0.
const INITIAL_LEARNING_RATE: f32 = 0.02;

/// A category with fewer rows gets no input, because the network would overfit them.
const MIN_CATEGORY_ROWS: usize = 128;

/// The maximum number of category inputs.
const MAX_CATEGORIES: usize = 1 << 12;

/// Classes with a smaller probability error are not updated.
const MIN_UPDATE_ERROR: f32 = 2e-3;

pub struct Network {
    numeric_features: Vec<usize>,
    /// The categorical features that have inputs, and the input index of each bin that has one.
    categorical_features: Vec<usize>,
    bin_inputs: Vec<Option<u32>>,
    /// The weights from each input: the bias, the numbers, then the categories.
    hidden_weights: Vec<Layer>,
    /// The weights to each class.
    output_weights: Vec<Layer>,
}

impl Network {
    /// Returns an untrained network, or `None` if the table is too small.
    pub fn new(columns: &Columns, class_count: usize) -> Option<Self> {
        let (feature_count, row_count) =
            (columns.features.len(), columns.features.first()?.codes.len());
        if row_count < MIN_ROWS.max(MIN_ROWS_PER_COLUMN * feature_count) {
            return None;
        }
        let (numeric_features, non_numeric_features): (Vec<_>, Vec<_>) =
            (0..feature_count).partition(|&feature| columns.scalers[feature].is_numeric());
        let (mut bin_inputs, mut category_count, mut categorical_features) =
            (vec![None; columns.bin_count()], 0, Vec::new());
        for feature in non_numeric_features {
            let (counts, previous_count) =
                (columns.features[feature].count_levels(), category_count);
            for (bin_input, count) in
                bin_inputs[columns.bin_offsets[feature]..].iter_mut().zip(counts)
            {
                if count >= MIN_CATEGORY_ROWS && category_count < MAX_CATEGORIES {
                    (*bin_input, category_count) = (
                        Some((1 + numeric_features.len() + category_count) as u32),
                        category_count + 1,
                    );
                }
            }
            categorical_features.extend((category_count > previous_count).then_some(feature));
        }
        // Each unit's pre-activation has an initial variance of about 1/3.
        let (mut rng, init_scale) =
            (ChaCha8Rng::seed_from_u64(0), (1.0 + feature_count as f32).sqrt());
        let mut random_weight = |_| (rng.next_u32() as i32 as f32 / i32::MAX as f32) / init_scale;
        let hidden_weights = (0..=numeric_features.len() + category_count)
            .map(|_| ZEROS.map(|lanes| lanes.map(&mut random_weight)));
        let hidden_weights = hidden_weights.collect();
        Some(Self {
            numeric_features,
            categorical_features,
            bin_inputs,
            hidden_weights,
            output_weights: vec![ZEROS; class_count],
        })
    }

    /// Returns the nonzero inputs as (index, value).
    #[inline(always)]
    fn collect_inputs(&self, sample: &Sample) -> Vec<(usize, f32)> {
        let mut inputs =
            Vec::with_capacity(1 + self.numeric_features.len() + self.categorical_features.len());
        inputs.push((0, 1.0));
        inputs
            .extend((1..).zip(self.numeric_features.iter().map(|&feature| sample.point[feature])));
        let find_input = |&feature: &usize| self.bin_inputs[sample.bins[feature]? as usize];
        inputs.extend(
            self.categorical_features
                .iter()
                .filter_map(find_input)
                .map(|index| (index as usize, 1.0)),
        );
        inputs
    }

    /// Returns the hidden activations and the score of each class.
    #[inline(always)]
    fn forward(&self, simd: impl Simd, inputs: &[(usize, f32)]) -> (Layer, Vec<f64>) {
        let mut hidden = ZEROS;
        for &(input, value) in inputs {
            add_scaled(simd, &mut hidden, value, &self.hidden_weights[input]);
        }
        let pre_activations = hidden;
        apply_relu_mask(simd, &mut hidden, &pre_activations);
        let mut scores = vec![0.0; self.output_weights.len()];
        for (score, weights) in scores.iter_mut().zip(&self.output_weights) {
            *score = dot(simd, weights, &hidden).into();
        }
        (hidden, scores)
    }

    /// Takes one step of stochastic gradient descent.
    #[inline(always)]
    fn train_step(&mut self, simd: impl Simd, sample: &Sample, class: usize, learning_rate: f32) {
        let inputs = self.collect_inputs(sample);
        let ((hidden, scores), mut hidden_gradient) = (self.forward(simd, &inputs), ZEROS);
        let probabilities = softmax(scores);
        if 1.0 - (probabilities[class] as f32) < MIN_UPDATE_ERROR {
            return;
        }
        // The step is normalised by the squared activations, so no row can make the weights
        // diverge.
        let output_rate = learning_rate / (learning_rate * dot(simd, &hidden, &hidden)).max(1.0);
        for (class_index, (weights, probability)) in
            self.output_weights.iter_mut().zip(probabilities).enumerate()
        {
            let error = f32::from(u8::from(class_index == class)) - probability as f32;
            if error.abs() >= MIN_UPDATE_ERROR {
                add_scaled(simd, &mut hidden_gradient, error, weights);
                add_scaled(simd, weights, output_rate * error, &hidden);
            }
        }
        apply_relu_mask(simd, &mut hidden_gradient, &hidden);
        let squared_norm: f32 = inputs.iter().map(|input| input.1 * input.1).sum();
        let hidden_rate = learning_rate
            / (learning_rate * squared_norm * dot(simd, &hidden_gradient, &hidden_gradient))
                .max(1.0);
        for (input, value) in inputs {
            add_scaled(
                simd,
                &mut self.hidden_weights[input],
                hidden_rate * value,
                &hidden_gradient,
            );
        }
    }
}

impl BaseClassifier for Network {
    fn name(&self) -> String {
        "neural network".into()
    }

    fn min_rows_before_pruning(&self) -> usize {
        usize::MAX
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        dispatch!(Level::new(), simd => self.forward(simd, &self.collect_inputs(sample)).1)
    }

    fn refit(
        &mut self,
        training: &TrainingSet,
        seen_count: usize,
        progress: &Progress,
    ) -> Result<()> {
        let (step_count, level) =
            ((EPOCH_COUNT * seen_count).min(MAX_STEPS).max(seen_count), Level::new());
        for step in 0..step_count {
            // The newest rows, which no earlier refit has used, come last.
            let (sample, class) =
                training.get_example(seen_count - 1 - (step_count - 1 - step) % seen_count);
            let learning_rate =
                INITIAL_LEARNING_RATE * (step_count - step) as f32 / step_count as f32;
            dispatch!(level, simd => self.train_step(simd, sample, class, learning_rate));
            progress.check_interrupted()?;
        }
        Ok(())
    }
}
