//! The interface of an operator that is trained online.

use crate::error::Result;
use crate::induce::classify::columns::{Sample, TrainingSet};
use crate::progress::Progress;

/// An operator that is trained online, one row at a time.
pub trait BaseClassifier: Send + Sync {
    /// Returns the name used in reports.
    fn name(&self) -> String;

    /// Returns a score for each class: approximately its log probability plus a constant.
    fn compute_scores(&self, sample: &Sample) -> Vec<f64>;

    /// Returns whether the scores are exactly ln P(sample, class) plus a constant. The
    /// probabilities then follow Solomonoff's equation 9; other scores are calibrated.
    fn is_joint(&self) -> bool {
        false
    }

    /// Trains on a sample and its class, given the scores just computed for that sample.
    fn update(&mut self, _sample: &Sample, _class: usize, _scores: &[f64]) {}

    /// Returns the number of rows that it must see before it can be pruned.
    fn min_rows_before_pruning(&self) -> usize {
        0
    }

    /// Optionally retrains on the first `seen_count` rows, all of which were passed to `update`. It
    /// must not read later labels.
    fn refit(
        &mut self,
        _training: &TrainingSet,
        _seen_count: usize,
        _progress: &Progress,
    ) -> Result<()> {
        Ok(())
    }
}
