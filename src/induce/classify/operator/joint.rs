//! Solomonoff's first solution: code each pair (Q, A) as one object, and condition (equation 9).

use std::collections::BTreeSet;

use super::base::BaseClassifier;
use crate::induce::classify::columns::{Columns, Sample};

/// The pseudocounts of each bin and of each word.
const BIN_PRIOR: f32 = 0.5;
const WORD_PRIOR: f32 = 0.1;

/// The count of each (outcome, class) pair, with ln(1 + count / prior) cached.
struct CountTable {
    class_count: usize,
    prior: f32,
    counts: Vec<(u32, f32)>,
}

impl CountTable {
    fn new(outcome_count: usize, class_count: usize, prior: f32) -> Self {
        Self { class_count, prior, counts: vec![(0, 0.0); outcome_count * class_count] }
    }

    fn outcome_count(&self) -> usize {
        self.counts.len() / self.class_count
    }

    fn increment(&mut self, outcome: u32, class: usize) {
        let (count, log_count) = &mut self.counts[outcome as usize * self.class_count + class];
        *count += 1;
        *log_count = libm::log1pf(*count as f32 / self.prior);
    }

    fn add_log_counts(&self, scores: &mut [f64], outcome: u32) {
        let counts = &self.counts[outcome as usize * self.class_count..];
        scores.iter_mut().zip(counts).for_each(|(score, entry)| *score += f64::from(entry.1));
    }
}

/// Naive Bayes: codes the class by its frequency, then each column and each distinct word by its
/// frequency given that class.
pub struct NaiveBayes {
    /// Each class's row count and word count.
    totals: Vec<(f64, f64)>,
    /// The numbers of features and words used. If both are 0, it predicts the class frequencies.
    feature_count: usize,
    vocabulary_size: usize,
    /// The distinct per-feature bin counts, and each feature's index into them.
    distinct_bin_counts: Vec<usize>,
    bin_count_indices: Vec<usize>,
    bin_table: CountTable,
    word_table: CountTable,
    /// For each class and distinct bin count: ln(class row count + `BIN_PRIOR` × bin count).
    log_normalizers: Vec<Vec<f64>>,
}

impl NaiveBayes {
    pub fn without_features(class_count: usize) -> Self {
        Self::new(Vec::new(), 0, class_count)
    }

    pub fn from_columns(columns: &Columns, class_count: usize) -> Self {
        Self::new(
            columns.scalers.iter().map(|scaler| scaler.bin_count()).collect(),
            columns.words.term_count(),
            class_count,
        )
    }

    fn new(bin_counts: Vec<usize>, vocabulary_size: usize, class_count: usize) -> Self {
        let bin_table = CountTable::new(bin_counts.iter().sum(), class_count, BIN_PRIOR);
        let word_table = CountTable::new(vocabulary_size, class_count, WORD_PRIOR);
        let distinct_bin_counts = Vec::from_iter(BTreeSet::from_iter(bin_counts.iter().copied()));
        let bin_count_indices = bin_counts
            .iter()
            .map(|bin_count| distinct_bin_counts.partition_point(|other| other < bin_count))
            .collect();
        let (feature_count, totals) = (bin_counts.len(), vec![(0.0, 0.0); class_count]);
        let log_normalizers = vec![compute_log_normalizers(&distinct_bin_counts, 0.0); class_count];
        Self {
            totals,
            feature_count,
            vocabulary_size,
            distinct_bin_counts,
            bin_count_indices,
            bin_table,
            word_table,
            log_normalizers,
        }
    }

    /// Returns (feature, bin) for each feature used. Unseen categories are skipped.
    fn get_bins<'a>(&self, sample: &'a Sample) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        let bins = sample.bins.iter().take(self.feature_count).enumerate();
        bins.filter_map(|(feature, &bin)| Some((feature, bin?)))
    }

    fn get_words<'a>(&self, sample: &'a Sample) -> &'a [(u32, f32)] {
        if self.vocabulary_size == 0 { &[] } else { &sample.words }
    }
}

fn compute_log_normalizers(distinct_bin_counts: &[usize], row_count: f64) -> Vec<f64> {
    distinct_bin_counts
        .iter()
        .map(|&bin_count| libm::log(row_count + f64::from(BIN_PRIOR) * bin_count as f64))
        .collect()
}

impl BaseClassifier for NaiveBayes {
    fn name(&self) -> String {
        let is_prior_only = self.distinct_bin_counts.is_empty() && self.vocabulary_size == 0;
        if is_prior_only {
            "frequencies of the answers"
        } else {
            "joint: independent given the answer"
        }
        .into()
    }

    fn is_joint(&self) -> bool {
        true
    }

    /// The class-frequency model is never pruned, because it is the baseline for the others.
    fn min_rows_before_pruning(&self) -> usize {
        let outcome_count = self.bin_table.outcome_count() + self.word_table.outcome_count();
        if outcome_count == 0 { usize::MAX } else { outcome_count }
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        let words = self.get_words(sample);
        let total_word_prior = f64::from(WORD_PRIOR) * self.vocabulary_size.max(1) as f64;
        let mut known_counts = vec![0.0; self.distinct_bin_counts.len()];
        self.get_bins(sample)
            .for_each(|(feature, _)| known_counts[self.bin_count_indices[feature]] += 1.0);
        let initial_score =
            |(&(row_count, word_count), log_normalizers): (&(f64, f64), &Vec<f64>)| {
                let bin_normalizer: f64 = known_counts
                    .iter()
                    .zip(log_normalizers)
                    .map(|(count, normalizer)| count * normalizer)
                    .sum();
                let word_normalizer =
                    if words.is_empty() { 0.0 } else { libm::log(word_count + total_word_prior) };
                libm::log(row_count + 0.5) - bin_normalizer - words.len() as f64 * word_normalizer
            };
        let mut scores =
            Vec::from_iter(self.totals.iter().zip(&self.log_normalizers).map(initial_score));
        self.get_bins(sample).for_each(|(_, bin)| self.bin_table.add_log_counts(&mut scores, bin));
        words.iter().for_each(|word| self.word_table.add_log_counts(&mut scores, word.0));
        scores
    }

    fn update(&mut self, sample: &Sample, class: usize, _: &[f64]) {
        let words = self.get_words(sample);
        self.get_bins(sample).for_each(|(_, bin)| self.bin_table.increment(bin, class));
        words.iter().for_each(|word| self.word_table.increment(word.0, class));
        let (row_count, word_count) = &mut self.totals[class];
        (*row_count, *word_count) = (*row_count + 1.0, *word_count + words.len() as f64);
        self.log_normalizers[class] =
            compute_log_normalizers(&self.distinct_bin_counts, *row_count);
    }
}
