//! Prequential operators: each training label is coded given the preceding rows, so their
//! parameters need no separate description.

use std::ops::Range;

use rayon::prelude::*;

use super::columns::{Sample, TrainingSet};
use super::operator::{BaseClassifier, create_base_classifiers};
use super::stacker::LogLinearStacker;
use crate::error::Result;
use crate::math::softmax::{smooth_probabilities, softmax};
use crate::progress::Progress;

/// Stackers are refitted whenever the row count has grown by 1 / divisor. The first divisor applies
/// below `FREQUENT_REFIT_ROWS` rows.
const REFIT_GROWTH_DIVISORS: [usize; 2] = [6, 3];
const FREQUENT_REFIT_ROWS: usize = 1 << 9;

/// The maximum number of rows coded in one block.
const MAX_BLOCK_ROWS: usize = 1 << 11;

/// Pruning needs these minimum numbers of table cells, rows seen, and rows seen per class. A base
/// classifier is pruned if the stacker's relative loss increase is within the tolerance.
const MIN_PRUNING_CELLS: usize = 1 << 16;
const MIN_PRUNING_ROWS: usize = 1 << 10;
const MIN_PRUNING_ROWS_PER_CLASS: usize = 16;
const PRUNING_TOLERANCE: f64 = 0.002;

/// The fixed time cost of a row, as an equivalent number of cells.
const ROW_OVERHEAD_CELLS: usize = 8;

/// The minimum number of rows before the first refit of the base classifiers.
const MIN_REFIT_ROWS: usize = 4;

/// A base classifier and its cumulative code length.
struct Member {
    classifier: Box<dyn BaseClassifier>,
    /// Maps scores to probabilities. `None` if the scores are log joint probabilities.
    calibrator: Option<LogLinearStacker>,
    bits: f64,
}

impl Member {
    fn calibrate_scores(&self, scores: &[f64], seen_count: usize) -> Vec<f64> {
        let calibrated = self.calibrator.as_ref().map(|calibrator| calibrator.predict(scores));
        smooth_probabilities(calibrated.unwrap_or_else(|| softmax(scores.into())), seen_count)
    }

    /// Codes and trains on the labels in `block`. Returns the log probabilities predicted for each
    /// row.
    fn encode_block(
        &mut self,
        training: &TrainingSet,
        block: Range<usize>,
        progress: &Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let encode_row = |sample_index| {
            let (sample, class) = training.get_example(sample_index);
            let scores = self.classifier.compute_scores(sample);
            let probabilities = self.calibrate_scores(&scores, sample_index);
            self.bits -= libm::log2(probabilities[class]);
            self.classifier.update(sample, class, &scores);
            if let Some(calibrator) = &mut self.calibrator {
                calibrator.observe(scores, class);
            }
            progress
                .check_interrupted()
                .map(|()| probabilities.into_iter().map(libm::log).collect())
        };
        block.map(encode_row).collect()
    }
}

/// The base classifiers applicable to a table, and their stacker, which is one more operator.
pub struct Ensemble {
    members: Vec<Member>,
    stacker: LogLinearStacker,
    stacker_bits: f64,
    seen_count: usize,
    pruned_count: usize,
}

impl Ensemble {
    /// Codes all training labels. The base classifiers are refitted after all rows, half of them, a
    /// quarter, and so on.
    pub fn train(training: &TrainingSet, progress: &Progress) -> Result<Self> {
        let (row_count, class_count) = (training.row_indices.len(), training.class_count());
        let members = Vec::from_iter(
            create_base_classifiers(training.columns, class_count).into_iter().map(|classifier| {
                let calibrator =
                    (!classifier.is_joint()).then(|| LogLinearStacker::new(1, class_count));
                Member { classifier, calibrator, bits: 0.0 }
            }),
        );
        let stacker = LogLinearStacker::new(members.len(), class_count);
        let mut ensemble =
            Self { members, stacker, stacker_bits: 0.0, seen_count: 0, pruned_count: 0 };
        let stage = progress.start_stage(row_count as u64);
        for halvings in (0..=(row_count / MIN_REFIT_ROWS).max(1).ilog2()).rev() {
            let end = row_count >> halvings;
            while ensemble.seen_count < end {
                let growth = ensemble.seen_count
                    / REFIT_GROWTH_DIVISORS
                        [usize::from(ensemble.seen_count >= FREQUENT_REFIT_ROWS)];
                let next_refit = end.min(ensemble.seen_count + growth.max(1));
                while ensemble.seen_count < next_refit {
                    let block_size = MAX_BLOCK_ROWS.min(next_refit - ensemble.seen_count);
                    ensemble.encode_block(
                        training,
                        ensemble.seen_count..ensemble.seen_count + block_size,
                        progress,
                    )?;
                    stage.advance(block_size as u64)?;
                }
                let calibrators =
                    ensemble.members.par_iter_mut().filter_map(|member| member.calibrator.as_mut());
                calibrators.chain([&mut ensemble.stacker]).for_each(LogLinearStacker::refit);
            }
            let is_large = row_count * (training.columns.features.len() + ROW_OVERHEAD_CELLS)
                >= MIN_PRUNING_CELLS;
            if is_large
                && halvings > 0
                && end >= MIN_PRUNING_ROWS.max(MIN_PRUNING_ROWS_PER_CLASS * class_count)
            {
                ensemble.prune_members();
            }
            ensemble
                .members
                .par_iter_mut()
                .try_for_each(|member| member.classifier.refit(training, end, progress))?;
        }
        Ok(ensemble)
    }

    fn encode_block(
        &mut self,
        training: &TrainingSet,
        block: Range<usize>,
        progress: &Progress,
    ) -> Result<()> {
        let member_scores = self
            .members
            .par_iter_mut()
            .map(|member| member.encode_block(training, block.clone(), progress));
        let member_scores = member_scores.collect::<Result<Vec<_>>>()?;
        self.seen_count = block.end;
        for (offset, sample_index) in block.enumerate() {
            let scores =
                Vec::from_iter(member_scores.iter().map(|block_scores| &block_scores[offset][..]))
                    .concat();
            let class = training.get_example(sample_index).1;
            self.stacker_bits -= libm::log2(
                smooth_probabilities(self.stacker.predict(&scores), sample_index)[class],
            );
            self.stacker.observe(scores, class);
        }
        Ok(())
    }

    /// Prunes the base classifiers that have seen enough rows and do not improve the stacker.
    fn prune_members(&mut self) {
        let is_prunable = self
            .members
            .iter()
            .map(|member| self.seen_count >= member.classifier.min_rows_before_pruning());
        let mut keep_flags =
            self.stacker.prune_inputs(&Vec::from_iter(is_prunable), PRUNING_TOLERANCE).into_iter();
        self.pruned_count += keep_flags.clone().filter(|is_kept| !is_kept).count();
        self.members.retain(|_| keep_flags.next() == Some(true));
    }

    /// Returns the number of pruned classifiers. They coded only some labels, so they have no
    /// weight.
    pub fn pruned_count(&self) -> usize {
        self.pruned_count
    }

    /// Returns the name and code length of each base classifier, then of the stacker.
    pub fn code_lengths(&self) -> impl Iterator<Item = (String, f64)> {
        let members = self.members.iter().map(|member| (member.classifier.name(), member.bits));
        members.chain([("blend of the sequential operators".into(), self.stacker_bits)])
    }

    /// Returns the class probabilities from each base classifier, then from the stacker.
    pub fn predict(&self, sample: &Sample) -> Vec<Vec<f64>> {
        let predict_member = |member: &Member| {
            member.calibrate_scores(&member.classifier.compute_scores(sample), self.seen_count)
        };
        let mut distributions = Vec::from_iter(self.members.iter().map(predict_member));
        let scores = Vec::from_iter(distributions.iter().flatten().copied().map(libm::log));
        distributions.push(smooth_probabilities(self.stacker.predict(&scores), self.seen_count));
        distributions
    }
}
