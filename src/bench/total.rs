//! Sums over a corpus, and the Pareto front of size against time.

use serde::Serialize;

use super::row::{Row, compute_bits_per_byte, format_entry_name};
use crate::bits::Bits;
use crate::code::Effort;

/// The totals of one entry on one corpus.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Total {
    /// The corpus's name.
    pub corpus: String,
    /// See [`Row::code`].
    pub code: String,
    /// See [`Row::effort`].
    pub effort: Option<Effort>,
    /// The number of inputs.
    pub files: usize,
    /// The number of inputs with a verified program.
    pub verified_files: usize,
    /// The total length of the inputs in bytes.
    pub bytes: usize,
    /// The total length of the programs, or `None` if any input has none: a partial sum is not
    /// comparable.
    pub bits: Option<Bits>,
    /// `bits` divided by `bytes`.
    pub bits_per_byte: Option<f64>,
    /// The sum of [`Row::cpu_seconds`].
    pub cpu_seconds: f64,
    /// The sum of [`Row::verify_cpu_seconds`].
    pub verify_cpu_seconds: f64,
    /// Whether the entry is Pareto-optimal: no other is at least as good in size and time, and
    /// better in one.
    pub pareto: bool,
    /// The first [`Row::relative_to`] that is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_to: Option<String>,
}

impl Total {
    /// Computes the totals of `rows` per corpus, sorted by ascending size. The rows of a corpus
    /// must be contiguous.
    pub fn from_rows(rows: &[Row]) -> Vec<Self> {
        rows.chunk_by(|a, b| a.corpus == b.corpus).flat_map(Self::from_corpus_rows).collect()
    }

    /// Returns the entry's name as [`Bench::codes`](super::Bench::codes) accepts it.
    pub fn entry_name(&self) -> String {
        format_entry_name(&self.code, self.effort)
    }

    fn from_corpus_rows(rows: &[Row]) -> Vec<Self> {
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by_key(|row| (&row.code, row.effort));
        let entry_groups = rows.chunk_by(|a, b| (&a.code, a.effort) == (&b.code, b.effort));
        let mut totals: Vec<_> = entry_groups.map(Self::sum_rows).collect();
        totals.sort_by_key(|total| (total.bits.is_none(), total.bits));
        let scores: Vec<_> = totals.iter().filter_map(Self::size_and_time).collect();
        for total in &mut totals {
            total.pareto = total.size_and_time().is_some_and(|current| {
                !scores
                    .iter()
                    .any(|&other| other != current && other.0 <= current.0 && other.1 <= current.1)
            });
        }
        totals
    }

    fn size_and_time(&self) -> Option<(Bits, f64)> {
        Some((self.bits?, self.cpu_seconds))
    }

    fn sum_rows(rows: &[&Row]) -> Self {
        let bytes = rows.iter().map(|row| row.bytes).sum();
        let bits = rows.iter().map(|row| row.bits).sum();
        // Round to the clock's resolution of 1 µs; further digits are floating-point rounding
        // error.
        let sum_seconds = |get_seconds: fn(&&Row) -> f64| {
            (rows.iter().map(get_seconds).sum::<f64>() * 1e6).round() / 1e6
        };
        Self {
            corpus: rows[0].corpus.clone(),
            code: rows[0].code.clone(),
            effort: rows[0].effort,
            files: rows.len(),
            verified_files: rows.iter().filter(|row| row.verified).count(),
            bytes,
            bits,
            bits_per_byte: compute_bits_per_byte(bits, bytes),
            cpu_seconds: sum_seconds(|row| row.cpu_seconds),
            verify_cpu_seconds: sum_seconds(|row| row.verify_cpu_seconds),
            pareto: false,
            relative_to: rows.iter().find_map(|row| row.relative_to.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::create_seeded_config;

    proptest! {
        #![proptest_config(create_seeded_config(200))]

        #[test]
        fn entry_is_pareto_optimal_iff_smallest_within_a_time_budget(
            scores in prop::collection::vec((prop::option::of(0..6u64), 0..6u8), 1..8),
        ) {
            let rows: Vec<_> = scores.iter().enumerate().map(|(index, &(bits, seconds))| Row {
                code: index.to_string(),
                bits: bits.map(Bits),
                cpu_seconds: seconds.into(),
                ..Row::default()
            }).collect();
            let find_best_in_budget = |budget| {
                scores.iter().filter(|score| score.1 <= budget).filter_map(|&(bits, seconds)| Some((bits?, seconds))).min()
            };
            for total in Total::from_rows(&rows) {
                let (bits, seconds) = scores[total.code.parse::<usize>().unwrap()];
                let expected_pareto = bits.is_some_and(|bits| (0..6).any(|budget| find_best_in_budget(budget) == Some((bits, seconds))));
                prop_assert_eq!(total.pareto, expected_pareto);
            }
        }
    }
}
