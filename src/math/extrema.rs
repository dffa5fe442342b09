//! The extrema of a set of numbers.

/// Returns the minimum and maximum of `values`.
pub fn find_min_max(values: &[f64]) -> (f64, f64) {
    values
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}
