//! Plots for the coding theorem: −log of a string's probability against its shortest program's
//! length.

use super::plot::{Axis, Figure, Ink, Mark, Panel, Point};
use crate::data::{Sequence, Spelling};
use crate::error::Result;
use crate::estimate::Estimator;
use crate::universal::{LowerBounds, OutputDistribution};

/// All items are plotted up to this rank. After it, the stride is 1 + rank / `MAX_DENSE_RANK`.
const MAX_DENSE_RANK: usize = 200;

const BOUND_LABEL: &str = "compression bound (bits)";

fn subsample_by_rank<T>(items: &[T]) -> impl Iterator<Item = &T> + Clone {
    let ranks = std::iter::successors(Some(0), |rank| Some(rank + 1 + rank / MAX_DENSE_RANK));
    ranks.map_while(|rank| items.get(rank))
}

/// Returns markers for `points`, with overlapping points deduplicated.
fn build_scatter_mark(points: impl IntoIterator<Item = Point>) -> Mark {
    let mut points = Vec::from_iter(points);
    let to_grid_cell = |point: &Point| ((point.0 * 8.0) as i64, (point.1 * 8.0) as i64);
    points.sort_by_key(to_grid_cell);
    points.dedup_by_key(|point| to_grid_cell(point));
    Mark::Points(points)
}

/// Plots `points`, which are −log₂ `measure` against a length, with the diagonal y = x.
fn build_panel(title: &str, length_label: &str, measure: &str, points: Vec<Point>) -> Panel {
    let extremes =
        [f64::min, f64::max].map(|extreme| points.iter().map(|point| point.0).reduce(extreme));
    let diagonal =
        Mark::Line(extremes.into_iter().flatten().map(|extreme| (extreme, extreme)).collect());
    Panel::new(title, Axis::linear(length_label), Axis::from_zero(format!("−log {measure} (bits)")))
        .with("equality", Ink::Guide, diagonal)
        .with("strings", Ink::Series(0), build_scatter_mark(points))
        .aspect(0.7)
}

/// Pairs each of `values` with the reference machine's bound for its string.
fn pair_with_bounds<'a>(
    estimator: &Estimator,
    values: impl Iterator<Item = (&'a String, f64)>,
) -> Result<Vec<Point>> {
    let to_point = |(string, value): (&String, f64)| {
        let sequence =
            Sequence::new(Spelling::Bits, string.chars().map(|digit| (digit == '1').into()))?;
        Ok((estimator.estimate(&sequence)?.bits.as_f64(), value))
    };
    values.map(to_point).collect()
}

impl OutputDistribution {
    /// Plots −log D(x) against the length of x, and against the bound that `estimator` finds.
    pub fn figure(&self, estimator: &Estimator) -> Result<Figure> {
        let values = subsample_by_rank(&self.strings).map(|output| (&output.string, output.bits));
        let lengths = values.clone().map(|(string, bits)| (string.len() as f64, bits)).collect();
        let title = format!("All {}-state Turing machines", self.states);
        let panels = vec![
            build_panel(&title, "length of the string (bits)", "D(x)", lengths),
            build_panel(
                "Against compression",
                BOUND_LABEL,
                "D(x)",
                pair_with_bounds(estimator, values)?,
            ),
        ];
        Ok(Figure { panels, column_count: 2 })
    }
}

impl LowerBounds {
    /// Plots −log m(x) and −log M(x) against the shortest program's length, and against the bound
    /// that `estimator` finds.
    pub fn figure(&self, estimator: &Estimator) -> Result<Figure> {
        let halted = self
            .strings
            .iter()
            .filter_map(|prefix| Some((&prefix.string, prefix.halted.as_ref()?)));
        let halted = Vec::from_iter(halted);
        let (halted, prefixes) = (subsample_by_rank(&halted), subsample_by_rank(&self.strings));
        let codeword_lengths = halted
            .clone()
            .map(|(_, halting)| (halting.program_bits as f64, halting.shannon_fano.len() as f64));
        let length_label = "shortest program (bits)";
        let discrete = halted
            .clone()
            .map(|(_, halting)| (halting.program_bits as f64, halting.bits))
            .collect();
        let continuous =
            prefixes.clone().map(|prefix| (prefix.program_bits as f64, prefix.bits)).collect();
        let discrete_bounds =
            pair_with_bounds(estimator, halted.map(|(x, halting)| (*x, halting.bits)))?;
        let continuous_bounds =
            pair_with_bounds(estimator, prefixes.map(|prefix| (&prefix.string, prefix.bits)))?;
        let panels = vec![
            build_panel("Programs that print x and halt", length_label, "m(x)", discrete).with(
                "their Shannon–Fano words",
                Ink::Series(1),
                build_scatter_mark(codeword_lengths),
            ),
            build_panel("m(x) against compression", BOUND_LABEL, "m(x)", discrete_bounds),
            build_panel("Programs whose output starts with x", length_label, "M(x)", continuous),
            build_panel("M(x) against compression", BOUND_LABEL, "M(x)", continuous_bounds),
        ];
        Ok(Figure { panels, column_count: 2 })
    }
}
