//! The figure of one or more estimates.

use super::plot::{Axis, Figure, Ink, Mark, Panel};
use super::{MAX_NAME_WIDTH, format_thousands, truncate_middle};
use crate::bits::Bits;
use crate::data::Alphabet;
use crate::estimate::Estimate;

/// The maximum number of profiles plotted. Later ones are omitted.
const MAX_PROFILES: usize = 12;

/// The maximum number of inputs in a bar chart. More inputs get a scatter plot.
const MAX_BARS: usize = 40;

const UNCOMPRESSED_LABEL: &str = "uncompressed";

impl Estimate {
    /// Plots the profiles, if there are any; otherwise the code lengths of a single input, or the
    /// bounds of several inputs.
    pub fn figure(estimates: &[Self]) -> Figure {
        let mut profiles = estimates.iter().filter_map(Self::build_profile_panel).peekable();
        match estimates {
            _ if profiles.peek().is_some() => Figure::stacked(profiles.take(MAX_PROFILES)),
            [estimate] => {
                let codes = estimate
                    .codes
                    .iter()
                    .map(|entry| (&entry.code, entry.bits, estimate.symbols, ""));
                build_bar_panel(estimate.format_title(), codes.collect(), estimates).into()
            }
            _ if estimates.len() <= MAX_BARS => {
                let inputs = estimates.iter().map(|estimate| {
                    (&estimate.input, estimate.bits, estimate.symbols, &*estimate.code)
                });
                build_bar_panel(
                    "The shortest program for each input".into(),
                    inputs.collect(),
                    estimates,
                )
                .into()
            }
            _ => build_scatter_panel(estimates).into(),
        }
    }

    fn format_title(&self) -> String {
        let (name, bits) =
            (truncate_middle(&self.input, MAX_NAME_WIDTH / 2), format_thousands(self.bits.0));
        let relative_suffix =
            if self.external { format!(", relative to {}", self.code) } else { "".into() };
        format!("{name}: K ≤ {bits} bits{relative_suffix}")
    }

    fn build_profile_panel(&self) -> Option<Panel> {
        let mean = self.bits.as_f64() / self.symbols as f64;
        let panel = self
            .profile
            .as_ref()?
            .build_panel(self.format_title(), get_unit_name(std::slice::from_ref(self)));
        Some(panel.with("whole input", Ink::Series(1), Mark::HorizontalRule(mean)).with(
            UNCOMPRESSED_LABEL,
            Ink::Guide,
            Mark::HorizontalRule(compute_uncompressed_rate(self.alphabet)),
        ))
    }
}

fn compute_uncompressed_rate(alphabet: Alphabet) -> f64 {
    libm::log2(alphabet.size() as f64)
}

fn get_unit_name(estimates: &[Estimate]) -> &'static str {
    if estimates.iter().all(|estimate| estimate.alphabet == Alphabet::BYTES) {
        "byte"
    } else {
        "symbol"
    }
}

fn build_rate_axis(estimates: &[Estimate]) -> Axis {
    Axis::from_zero(format!("program length (bits a {})", get_unit_name(estimates)))
}

/// Adds a reference line at the uncompressed rate, if all `estimates` have the same alphabet.
fn add_uncompressed_rate(
    panel: Panel,
    estimates: &[Estimate],
    make_rule: fn(f64) -> Mark,
) -> Panel {
    match estimates.first().map(|first| first.alphabet) {
        Some(alphabet) if estimates.iter().all(|estimate| estimate.alphabet == alphabet) => panel
            .with(UNCOMPRESSED_LABEL, Ink::Guide, make_rule(compute_uncompressed_rate(alphabet))),
        _ => panel,
    }
}

/// Builds a bar chart with one bar per (name, bits, symbol count, annotation) in `entries`.
fn build_bar_panel(
    title: String,
    entries: Vec<(&String, Bits, usize, &str)>,
    estimates: &[Estimate],
) -> Panel {
    let name_axis = Axis::categories(entries.iter().map(|entry| entry.0.clone()));
    let bars = entries.iter().enumerate().map(|(index, &(_, bits, symbol_count, annotation))| {
        let rate = if symbol_count == 0 { 0.0 } else { bits.as_f64() / symbol_count as f64 };
        let separator = if annotation.is_empty() { "" } else { ", " };
        ((rate, index as f64), format!("{} bits{separator}{annotation}", format_thousands(bits.0)))
    });
    let panel = Panel::new(title, build_rate_axis(estimates), name_axis);
    add_uncompressed_rate(panel, estimates, Mark::VerticalRule).with(
        "",
        Ink::Series(0),
        Mark::Bars(bars.collect()),
    )
}

fn build_scatter_panel(estimates: &[Estimate]) -> Panel {
    let title = format!(
        "The shortest program for each of {} inputs",
        format_thousands(estimates.len() as u64)
    );
    let length_axis = Axis::log(format!("input length ({}s)", get_unit_name(estimates)));
    let points = estimates.iter().map(|estimate| {
        (estimate.symbols as f64, estimate.bits.as_f64() / estimate.symbols as f64)
    });
    let panel = Panel::new(title, length_axis, build_rate_axis(estimates));
    add_uncompressed_rate(panel, estimates, Mark::HorizontalRule).with(
        "",
        Ink::Series(0),
        Mark::Points(points.collect()),
    )
}
