//! Formats a prediction as a table, text and a figure.

use super::plot::{Axis, Figure, Ink, Mark, Panel};
use super::{
    Cell, MAX_NAME_WIDTH, Report, Table, escape_unprintable, format_thousands, truncate_middle,
};
use crate::message::Syntax;
use crate::predict::{HypothesisPosterior, Prediction};

/// The maximum number of symbols, and of hypotheses, in text output and plots.
const MAX_DISPLAYED_ENTRIES: usize = 8;

/// Formats `probability`. The result is 0 or 1 only if the value is within rounding error of that.
fn format_probability(probability: f64) -> String {
    match probability {
        0.0 | 1.0 => format!("{probability}"),
        ..1e-4 => format!("{probability:.1e}"),
        0.9999.. => format!("1 − {:.1e}", 1.0 - probability),
        _ => format!("{probability:.4}"),
    }
}

/// Returns the line that declares the user's objects `relative_to`, or else an empty string.
pub(super) fn format_relative_note(relative_to: &[String]) -> String {
    if relative_to.is_empty() {
        return String::new();
    }
    format!("These figures are relative to {}.\n", join_names(relative_to))
}

/// Returns a panel's `title`, followed by the user's objects `relative_to` if there are any.
pub(super) fn format_relative_title(title: &str, relative_to: &[String]) -> String {
    if relative_to.is_empty() {
        return title.into();
    }
    format!("{title}, relative to {}", join_names(relative_to))
}

fn join_names(names: &[String]) -> String {
    let format_name = |name: &String| escape_unprintable(&truncate_middle(name, MAX_NAME_WIDTH));
    Vec::from_iter(names.iter().map(format_name)).join(", ")
}

impl Prediction {
    /// Iterates over the most probable hypotheses, and the user's models at any rank.
    fn iter_displayed_hypotheses(&self) -> impl Iterator<Item = &HypothesisPosterior> {
        self.posterior.iter().enumerate().filter_map(|(rank, entry)| {
            (rank < MAX_DISPLAYED_ENTRIES || self.relative_to.contains(&entry.hypothesis))
                .then_some(entry)
        })
    }

    /// Returns the most probable next symbols, quoted, with their probabilities.
    fn find_top_symbols(&self) -> Vec<(String, f64)> {
        let mut next = Vec::from_iter(&self.next);
        next.sort_by(|a, b| b.1.total_cmp(&a.1));
        next.iter()
            .take(MAX_DISPLAYED_ENTRIES)
            .map(|(symbol, probability)| {
                (format!("'{}'", escape_unprintable(symbol)), *probability)
            })
            .collect()
    }

    fn format_details(&self) -> String {
        let top_symbols = self.find_top_symbols();
        let mut text = format!(
            "{}: next comes {}, with probability {}.\n",
            escape_unprintable(&truncate_middle(&self.input, MAX_NAME_WIDTH)),
            top_symbols[0].0,
            format_probability(top_symbols[0].1)
        );
        if !self.continuation.is_empty() {
            text += &format!(
                "Likely continuation (probability {}): {}\n",
                format_probability(libm::exp2(-self.continuation_bits)),
                escape_unprintable(&self.continuation)
            );
        }
        text += &format!(
            "Log loss: {:.1} bits on {} symbols, {:.4} a symbol. Alphabet: {}.\n",
            self.bits,
            format_thousands(self.symbols as u64),
            self.bits / self.symbols.max(1) as f64,
            self.alphabet
        );
        text += &(self.provenance.describe() + &format_relative_note(&self.relative_to));
        let symbols = Table::from_records(top_symbols.into_iter().map(|(symbol, probability)| {
            vec![
                ("next", Cell::Text(symbol)),
                ("probability", Cell::Text(format_probability(probability))),
            ]
        }));
        let hypotheses = Table::from_records(self.iter_displayed_hypotheses().map(|posterior| {
            vec![
                ("hypothesis", Cell::Text(truncate_middle(&posterior.hypothesis, MAX_NAME_WIDTH))),
                ("prior bits", Cell::Real(posterior.prior_bits, 0)),
                (
                    "loss bits",
                    posterior.bits.map_or("ruled out".into(), |bits| Cell::Real(bits, 1)),
                ),
                ("posterior", Cell::Text(format_probability(posterior.weight))),
            ]
        }));
        format!("{text}\n{symbols}\n\n{hypotheses}\n")
    }

    /// Plots, for each prediction, bar charts of the most probable next symbols and hypotheses.
    pub fn figure(predictions: &[Self]) -> Figure {
        let build_bar_panel = |title: String, values: Vec<(String, f64)>| {
            let to_bar = |(row, entry): (usize, &(String, f64))| {
                ((entry.1, row as f64), format_probability(entry.1))
            };
            let bars = Mark::Bars(values.iter().enumerate().map(to_bar).collect());
            let names = Axis::categories(values.into_iter().map(|(name, _)| name));
            Panel::new(title, Axis::from_zero("probability"), names).with("", Ink::Series(0), bars)
        };
        Figure::stacked(predictions.iter().flat_map(|prediction| {
            let posteriors = prediction.iter_displayed_hypotheses();
            let posteriors =
                posteriors.map(|posterior| (posterior.hypothesis.clone(), posterior.weight));
            let title = format!("Next symbol after {}", prediction.input);
            [
                build_bar_panel(title, prediction.find_top_symbols()),
                build_bar_panel(
                    format_relative_title("Posterior", &prediction.relative_to),
                    posteriors.collect(),
                ),
            ]
        }))
    }
}

impl Report for Prediction {
    fn to_table(&self) -> Table {
        Table::from_records(self.next.iter().map(|(symbol, probability)| {
            vec![
                ("input", Cell::from(&self.input)),
                ("symbols", self.symbols.into()),
                ("bits", Cell::Real(self.bits, 1)),
                ("next", symbol.into()),
                ("probability", Cell::Real(*probability, 4)),
                ("continuation", Cell::from(&self.continuation)),
                ("hypothesis", Cell::from(&self.posterior[0].hypothesis)),
                ("weight", Cell::Real(self.posterior[0].weight, 4)),
            ]
        }))
    }

    fn text(reports: &[Self]) -> String {
        reports.iter().map(Self::format_details).collect::<Vec<_>>().join("\n")
    }

    fn apply_syntax(&mut self, syntax: Syntax) {
        self.provenance.apply_syntax(syntax);
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        Some(Self::figure(reports))
    }
}
