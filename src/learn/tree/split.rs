//! The split on one feature that minimises the code length of the labels.

use std::ops::RangeInclusive;

use super::partition::{Cell, Partition, group_by_level};
use super::predicate::{MISSING_LEVEL, Predicate};
use crate::data::{Feature, Levels};
use crate::learn::Dirichlet;
use crate::learn::cost::compute_choice_bits;

/// Counting is faster than sorting up to this many counters per row.
const MAX_COUNTERS_PER_ROW: usize = 4;

/// A candidate split, the code length of its predicate, and that plus the code length of the labels
/// on both sides.
pub struct SplitCandidate {
    pub cut: Cut,
    pub predicate_bits: f64,
    pub total_bits: f64,
}

pub enum Cut {
    /// A threshold after one of these levels, and the `missing_result` of
    /// [`Predicate::LessOrEqual`].
    Threshold(RangeInclusive<u32>, Option<bool>),
    Subset(Vec<u32>),
}

/// The rows at a node.
pub struct NodeRows<'a> {
    pub rows: &'a [u32],
    /// The class of each row, as an index among the classes at this node.
    pub classes: &'a [u32],
    /// The row count of each of those classes.
    pub counts: &'a [u32],
    pub code: &'a Dirichlet,
    /// See [`GrowthConfig`](super::GrowthConfig).
    pub bucket_count: u32,
}

impl NodeRows<'_> {
    /// Returns the best split on `feature` at bucket resolution, or `None` if the feature is
    /// constant.
    pub fn find_split(&self, feature: &Feature) -> Option<SplitCandidate> {
        let (codes, missing) = (self.gather_codes(feature), feature.missing_code());
        if let Levels::Categories(_) = feature.levels {
            return self.find_best_subset(&self.count_cells(&codes, missing, |code| code));
        }
        let low = codes.iter().fold(missing, |low, &code| low.min(code));
        let high =
            codes.iter().fold(0, |high, &code| high.max(if code == missing { 0 } else { code }));
        if low == missing {
            return None;
        }
        let (cut, length, distinct_count) = self.find_best_cut(&codes, missing, low..=high)?;
        // The threshold is coded as one of the gaps between the distinct values at this node, whose
        // number buckets only bound. One more bit codes the side of the missing values.
        let has_missing = usize::from(matches!(cut, Cut::Threshold(_, Some(_))));
        let value_count =
            distinct_count.unwrap_or(codes.len().min((high - low) as usize + 1 + has_missing));
        let predicate_bits = compute_choice_bits(value_count - 1) + has_missing as f64;
        Some(SplitCandidate { cut, predicate_bits, total_bits: length + predicate_bits })
    }

    /// Refines `split` to an exact threshold, and returns its predicate and each row's result.
    pub fn finalize_split(
        &self,
        feature: &Feature,
        split: &mut SplitCandidate,
    ) -> (Predicate, Vec<bool>) {
        let (codes, missing) = (self.gather_codes(feature), feature.missing_code());
        while let Cut::Threshold(levels, _) = &split.cut
            && levels.start() < levels.end()
            && let Some((cut, length, _)) = self.find_best_cut(&codes, missing, levels.clone())
        {
            (split.cut, split.total_bits) = (cut, length + split.predicate_bits);
        }
        match &split.cut {
            Cut::Subset(levels) => {
                let predicate_levels =
                    levels.iter().map(|&code| if code == missing { MISSING_LEVEL } else { code });
                let results = codes.iter().map(|code| levels.binary_search(code).is_ok());
                (Predicate::InSet(predicate_levels.collect()), results.collect())
            }
            &Cut::Threshold(ref levels, missing_result) => {
                let last = *levels.end();
                let below = codes
                    .iter()
                    .fold(0, |max_code, &code| max_code.max(if code > last { 0 } else { code }));
                let above =
                    codes.iter().map(|&code| if code > last { code } else { missing }).min();
                let threshold = match above.filter(|&above| above != missing) {
                    Some(above) => {
                        compute_midpoint(feature.decode_value(below), feature.decode_value(above))
                    }
                    None => f64::INFINITY,
                };
                let is_true =
                    |&code: &u32| code <= last || code == missing && missing_result == Some(true);
                (
                    Predicate::LessOrEqual { threshold, missing_result },
                    codes.iter().map(is_true).collect(),
                )
            }
        }
    }

    fn gather_codes(&self, feature: &Feature) -> Vec<u32> {
        self.rows.iter().map(|&row| feature.codes[row as usize]).collect()
    }

    fn is_counting_faster(&self, last_level: u32) -> bool {
        (last_level as usize + 1) * self.counts.len() <= MAX_COUNTERS_PER_ROW * self.rows.len()
    }

    /// Returns the non-empty cells in sorted order. `level` maps a code to a level of at most
    /// `last`.
    #[inline(always)]
    fn count_cells(&self, codes: &[u32], last: u32, level: impl Fn(u32) -> u32) -> Vec<Cell> {
        let (pairs, class_count) = (codes.iter().zip(self.classes), self.counts.len());
        let mut cells = Vec::with_capacity(codes.len().min((last as usize + 1) * class_count));
        if self.is_counting_faster(last) {
            let mut counts = vec![0; (last as usize + 1) * class_count];
            pairs.for_each(|(&code, &class)| {
                counts[level(code) as usize * class_count + class as usize] += 1;
            });
            for (level, counts) in (0..).zip(counts.chunks_exact(class_count)) {
                let nonzero = (0..).zip(counts).filter(|entry| *entry.1 > 0);
                cells.extend(nonzero.map(|(class, &count)| Cell { level, class, count }));
            }
        } else {
            let key = |(&code, &class)| u64::from(level(code)) << 32 | u64::from(class);
            let mut keys = Vec::from_iter(pairs.map(key));
            keys.sort_unstable();
            cells.extend(keys.chunk_by(u64::eq).map(|run| Cell {
                level: (run[0] >> 32) as u32,
                class: run[0] as u32,
                count: run.len() as u32,
            }));
        }
        cells
    }

    /// Returns the best cut within `levels` at bucket resolution, the code length of the labels
    /// after it, and the number of distinct codes if no bucket holds more than one.
    fn find_best_cut(
        &self,
        codes: &[u32],
        missing: u32,
        levels: RangeInclusive<u32>,
    ) -> Option<(Cut, f64, Option<usize>)> {
        let (low, span) = (*levels.start(), levels.end() - levels.start());
        let coarse_shift = (span / self.bucket_count + 1).next_power_of_two().ilog2();
        let shift = if self.is_counting_faster(span >> coarse_shift) { coarse_shift } else { 0 };
        let last = (span >> shift) + 1;
        let to_bucket = |code: u32| {
            if code == missing { last } else { code.saturating_sub(low).min(span) >> shift }
        };
        let cells = self.count_cells(codes, last, to_bucket);
        let (present, absent) = cells.split_at(cells.partition_point(|cell| cell.level < last));
        let mut best = (f64::INFINITY, 0, None);
        let missing_results: &[_] =
            if absent.is_empty() { &[None] } else { &[Some(false), Some(true)] };
        for &missing_result in missing_results {
            let mut partition = Partition::new(self.code, self.counts);
            partition.move_cells(if missing_result == Some(true) { absent } else { &[] }, 0);
            for cells in group_by_level(present) {
                partition.move_cells(cells, 0);
                // A threshold above the last value separates the missing values from all others.
                if partition.totals[1] > 0 && partition.compute_code_length() < best.0 {
                    best = (partition.compute_code_length(), cells[0].level, missing_result);
                }
            }
        }
        let (length, bucket, missing_result) = best;
        // The exact cut is searched in that bucket and the next non-empty one.
        let next_bucket =
            present.iter().map(|item| item.level).find(|&item| item > bucket).unwrap_or(bucket);
        let last_level_of = |bucket: u32| low + (((bucket + 1) << shift) - 1).min(span);
        let is_narrower = shift > 0 && 2 * (next_bucket - bucket) < last;
        let cut = match is_narrower {
            true => low + (bucket << shift)..=last_level_of(next_bucket),
            false => last_level_of(bucket)..=last_level_of(bucket),
        };
        let distinct_count = (shift == 0).then(|| group_by_level(&cells).count());
        length.is_finite().then_some((Cut::Threshold(cut, missing_result), length, distinct_count))
    }
}

/// Returns a number in `below..above`: the mean, or `below` if rounding puts the mean outside.
fn compute_midpoint(below: f64, above: f64) -> f64 {
    Some(below / 2.0 + above / 2.0).filter(|mean| (below..above).contains(mean)).unwrap_or(below)
}
