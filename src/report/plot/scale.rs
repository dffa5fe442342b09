//! Computes an axis's range and ticks from the data.

use super::figure::{Axis, AxisKind};
use crate::report::format_thousands;

/// Values of greater magnitude are omitted, so that no range overflows.
const MAX_MAGNITUDE: f64 = 1e300;

/// The padding on each side of the data, as a fraction of the data range.
const MARGIN_FRACTION: f64 = 0.05;

/// An axis fitted to a set of values.
#[derive(Debug)]
pub struct Scale {
    is_log: bool,
    /// The lower and upper bounds; on a log axis, their base-10 logarithms.
    bounds: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// Fits `axis` to those `values` that it can show, with at most about `max_ticks` ticks.
    pub fn fit(axis: &Axis, values: impl Iterator<Item = f64>, max_ticks: usize) -> Self {
        let is_log = axis.kind == AxisKind::Log;
        let (mut low, mut high) = values
            .filter_map(|value| transform_value(value, is_log))
            .chain((axis.kind == AxisKind::FromZero).then_some(0.0))
            .fold(None, |bounds, value| {
                Some(bounds.map_or((value, value), |(a, b)| (value.min(a), value.max(b))))
            })
            .unwrap_or((0.0, 1.0));
        let min_bound = if axis.kind == AxisKind::FromZero && low == 0.0 { 0.0 } else { f64::MIN };
        if high - low <= 1e-9 * high.abs() + 1.0 / MAX_MAGNITUDE {
            let half_range = if high.abs() < 1e-290 || is_log { 0.5 } else { high.abs() / 10.0 };
            (low, high) = (low - half_range, high + half_range);
        }
        let margin = (high - low) * MARGIN_FRACTION;
        let bounds = ((low - margin).max(min_bound), high + margin);
        let max_ticks = max_ticks.max(3) as f64;
        let (bounds, ticks) = match &axis.kind {
            AxisKind::Categories(names) => {
                let ticks =
                    names.iter().enumerate().map(|(index, name)| (index as f64, name.clone()));
                ((-0.5, names.len().max(1) as f64 - 0.5), ticks.collect())
            }
            AxisKind::Log => (bounds, compute_log_ticks(bounds, max_ticks)),
            AxisKind::Linear | AxisKind::FromZero => {
                (bounds, compute_linear_ticks(bounds, max_ticks))
            }
        };
        Self { is_log, bounds, ticks }
    }

    /// Maps `value` to its position on the axis, from 0 to 1. Returns `None` if the axis cannot
    /// show it.
    pub fn normalise(&self, value: f64) -> Option<f64> {
        let (low, high) = self.bounds;
        Some(((transform_value(value, self.is_log)? - low) / (high - low)).clamp(0.0, 1.0))
    }
}

fn transform_value(value: f64, is_log: bool) -> Option<f64> {
    let is_plottable = value.abs() <= MAX_MAGNITUDE && (!is_log || value >= 1.0 / MAX_MAGNITUDE);
    is_plottable.then(|| if is_log { libm::log10(value) } else { value })
}

/// Returns the multiples of the smallest step of 1, 2 or 5 × 10ⁿ that gives at most `max_ticks`
/// steps in the range.
fn compute_linear_ticks((low, high): (f64, f64), max_ticks: f64) -> Vec<(f64, String)> {
    let min_step = (high - low) / max_ticks;
    let exponent = libm::log10(min_step).floor() as i32;
    let (digit, exponent) = [(1, exponent), (2, exponent), (5, exponent)]
        .into_iter()
        .find(|&(digit, exponent)| scale_by_power_of_ten(digit, exponent) >= min_step)
        .unwrap_or((1, exponent + 1));
    let step = scale_by_power_of_ten(digit, exponent);
    ((low / step).ceil() as i64..=(high / step).floor() as i64)
        .map(|multiple| {
            (
                multiple as f64 * step,
                format_tick_label(multiple * digit, exponent, (-5..=7).contains(&exponent)),
            )
        })
        .collect()
}

/// Returns ticks at powers of ten: with a stride if there are many, and also at 2 and 5 × 10ⁿ if
/// there are few.
fn compute_log_ticks((low, high): (f64, f64), max_ticks: f64) -> Vec<(f64, String)> {
    if high - low < 1.0 {
        return compute_linear_ticks((libm::exp10(low), libm::exp10(high)), max_ticks.min(5.0));
    }
    let digits: &[i64] = if 2.4 * (high - low) <= max_ticks { &[1, 2, 5] } else { &[1] };
    let stride = ((high - low) / (max_ticks + 1.0)).ceil() as i32;
    let is_positional = low > -5.0 && high < 7.0;
    (low.floor() as i32..=high.ceil() as i32)
        .filter(|exponent| exponent % stride == 0)
        .flat_map(|exponent| digits.iter().map(move |&digit| (digit, exponent)))
        .map(|(digit, exponent)| {
            (
                scale_by_power_of_ten(digit, exponent),
                format_tick_label(digit, exponent, is_positional),
            )
        })
        .filter(|(value, _)| (low..=high).contains(&libm::log10(*value)))
        .collect()
}

fn scale_by_power_of_ten(mantissa: i64, exponent: i32) -> f64 {
    mantissa as f64 * libm::exp10(exponent.into())
}

/// Formats `mantissa` × 10^`exponent`, in positional notation if `is_positional` and otherwise in
/// scientific notation.
fn format_tick_label(mantissa: i64, exponent: i32, is_positional: bool) -> String {
    let (sign, magnitude) =
        (if mantissa < 0 { "−" } else { "" }, scale_by_power_of_ten(mantissa.abs(), exponent));
    if is_positional && exponent < 0 {
        return format!("{sign}{magnitude:.0$}", exponent.unsigned_abs() as usize);
    }
    if is_positional || mantissa == 0 {
        return format!("{sign}{}", format_thousands(magnitude.round() as u64));
    }
    let to_superscript = |character: char| {
        "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(character.to_digit(10).unwrap_or(10) as usize).unwrap_or('⁻')
    };
    let power: String = exponent.to_string().chars().map(to_superscript).collect();
    match mantissa.abs() {
        1 => format!("{sign}10{power}"),
        mantissa => format!("{sign}{mantissa}×10{power}"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::create_seeded_config;

    fn format_tick_labels(axis: Axis, values: [f64; 2]) -> String {
        let ticks = Scale::fit(&axis, values.into_iter(), 6).ticks;
        ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(format_tick_labels(Axis::linear(""), [-0.1, 0.3]), "−0.1 0.0 0.1 0.2 0.3");
        assert_eq!(
            format_tick_labels(Axis::from_zero(""), [7e3, 21e3]),
            "0 5,000 10,000 15,000 20,000"
        );
        assert_eq!(format_tick_labels(Axis::log(""), [0.01, 100.0]), "0.01 0.1 1 10 100");
        assert_eq!(format_tick_labels(Axis::log(""), [1e-12, 1e-9]), "10⁻¹² 10⁻¹¹ 10⁻¹⁰ 10⁻⁹");
    }

    proptest! {
        #![proptest_config(create_seeded_config(2000))]

        #[test]
        fn tick_count_is_bounded_and_values_normalise_to_the_unit_interval(
            values in prop::collection::vec(prop::num::f64::ANY, 0..4),
        ) {
            for axis in [Axis::linear(""), Axis::from_zero(""), Axis::log("")] {
                let scale = Scale::fit(&axis, values.iter().copied(), 6);
                prop_assert!((1..=8).contains(&scale.ticks.len()), "{scale:?}");
                for fraction in values.iter().filter_map(|&value| scale.normalise(value)) {
                    prop_assert!((0.0..1.0).contains(&fraction), "{scale:?}");
                }
            }
        }
    }
}
