//! The prefix lengths at which curves have points.

use std::ops::Range;

const POINTS_PER_DECADE: f64 = 12.0;

/// Returns lengths from 1 to `length`, evenly spaced on a logarithmic axis, including every power
/// of ten.
pub(super) fn compute_positions(length: usize) -> Vec<usize> {
    let candidates =
        (0..).map(|step| libm::exp10(f64::from(step) / POINTS_PER_DECADE).round() as usize);
    let mut positions =
        Vec::from_iter(candidates.take_while(|&position| position < length).chain([length]));
    positions.dedup();
    positions
}

/// Returns the ranges between consecutive `positions`, starting at 0.
pub(super) fn iter_spans(positions: &[usize]) -> impl Iterator<Item = Range<usize>> {
    [&0].into_iter().chain(positions).zip(positions).map(|(&start, &end)| start..end)
}
