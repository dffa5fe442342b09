//! Formats a profile (bits per symbol by position) as a table, text and a plot panel.

use super::plot::{Axis, Ink, Mark, Panel};
use super::{Cell, Table, format_thousands};
use crate::estimate::{Estimate, Method, Profile};

/// The length, in characters, of the bar of the window with the most bits per symbol.
const MAX_BAR_WIDTH: f64 = 40.0;

impl Profile {
    fn describe_method(&self) -> String {
        let method = match self.method {
            Method::Predictor => "by the predictions of",
            Method::Prefixes => "by coding each prefix with",
        };
        format!("windows of {}, {method} {}", format_thousands(self.window as u64), self.code)
    }

    pub(super) fn to_table(&self, estimate: &Estimate) -> Table {
        Table::from_records(self.windows.iter().map(|window| {
            vec![
                ("input", Cell::from(&estimate.input)),
                ("code", Cell::from(&self.code)),
                ("start", window.start.into()),
                ("end", window.end.into()),
                ("bits", Cell::Real(window.bits, 1)),
                ("bits_per_symbol", Cell::Real(window.bits_per_symbol, 4)),
            ]
        }))
    }

    pub(super) fn format_text(&self, name: &str) -> String {
        let max_rate = self.windows.iter().map(|window| window.bits_per_symbol).fold(0.0, f64::max);
        let table = Table::from_records(self.windows.iter().map(|window| {
            let bar =
                "█".repeat((MAX_BAR_WIDTH * window.bits_per_symbol / max_rate).round() as usize);
            vec![
                ("start", window.start.into()),
                ("end", window.end.into()),
                ("bits", Cell::Real(window.bits, 1)),
                ("bits/symbol", Cell::Real(window.bits_per_symbol, 4)),
                ("", Cell::Text(bar)),
            ]
        }));
        format!("Along {name}, in {}:\n{table}", self.describe_method())
    }

    /// Builds a step plot of the profile. `unit` is the name of a symbol in the axis labels.
    pub(super) fn build_panel(&self, title: String, unit: &str) -> Panel {
        let vertices: Vec<_> = (self.windows.iter())
            .flat_map(|window| {
                [window.start, window.end].map(|x| (x as f64, window.bits_per_symbol))
            })
            .collect();
        let filled_area = vertices.iter().map(|&(x, y)| (x, 0.0, y)).collect();
        let (x, y) = (format!("position ({unit}s)"), format!("code length (bits a {unit})"));
        Panel::new(title, Axis::from_zero(x), Axis::from_zero(y))
            .aspect(0.33)
            .with("", Ink::Series(0), Mark::Band(filled_area))
            .with(self.describe_method(), Ink::Series(0), Mark::Steps(vertices))
    }
}
