//! Text and CSV reports for upper bounds on K(x).

use std::collections::BTreeMap;

use super::{
    Cell, MAX_NAME_WIDTH, Report, Table, escape_unprintable, format_thousands, truncate_middle,
};
use crate::bits::Bits;
use crate::estimate::Estimate;
use crate::measures::Measures;
use crate::message::Syntax;
use crate::report::plot::Figure;

fn to_rate_cell(bits: Bits, symbol_count: usize) -> Cell {
    if symbol_count == 0 { Cell::Empty } else { Cell::Real(bits.as_f64() / symbol_count as f64, 4) }
}

impl Measures {
    fn to_cells(&self) -> Vec<(&'static str, Cell)> {
        let lz76 = self.lz76.iter().flat_map(|complexity| {
            [
                ("lz76", complexity.phrases.into()),
                ("lz76_normalised", Cell::Real(complexity.normalised, 4)),
            ]
        });
        lz76.chain(self.bdm.map(|bits| ("bdm", Cell::Real(bits, 3)))).collect()
    }

    /// Formats one line per measure.
    fn format_lines(&self) -> String {
        let lz76 = self.lz76.map(|complexity| {
            format!(
                "\nLZ76, which is no bound: {} phrases, {:.4} normalised ({}).",
                format_thousands(complexity.phrases as u64),
                complexity.normalised,
                complexity.variant
            )
        });
        let bdm = self
            .bdm
            .map(|bits| format!("\nBDM, which is an estimate and no bound: {bits:.3} bits."));
        lz76.into_iter().chain(bdm).collect()
    }

    /// Formats a sentence on what the measures were computed on, if there are any.
    fn format_note(&self) -> Option<String> {
        let suffix = if self.measures_ignore_given { ", ignoring the given input" } else { "" };
        Some(format!("The measures are on {}{suffix}.", self.measured_as.as_ref()?))
    }
}

impl Estimate {
    fn format_input_name(&self) -> String {
        escape_unprintable(&truncate_middle(&self.input, MAX_NAME_WIDTH))
    }

    /// Formats what the bound is relative to as a clause, which is empty if there is nothing.
    fn format_relative_suffix(&self) -> String {
        let format_clause = |object| format!(", relative to {}", escape_unprintable(object));
        self.relative_to.as_deref().map(format_clause).unwrap_or_default()
    }

    /// Returns sentences on how the input was read, unless as plain bytes, and then measured.
    fn list_notes(&self) -> Vec<String> {
        let format = self.provenance.read_as.iter().filter(|format| *format != "bytes");
        let notes = (format.map(|format| format!("Read as {format}.")))
            .chain(self.provenance.input_notes.iter().map(ToString::to_string))
            .chain(self.measures.format_note());
        notes.map(|note| escape_unprintable(&note)).collect()
    }

    /// Formats once the notes that all `estimates` share, and then the others by input.
    fn format_notes(estimates: &[Self]) -> String {
        let notes = Vec::from_iter(estimates.iter().map(Self::list_notes));
        let mut shared = notes.first().cloned().unwrap_or_default();
        shared.retain(|note| notes.iter().all(|others| others.contains(note)));
        let mut text = String::from_iter(shared.iter().map(|note| format!("\n{note}")));
        for (estimate, mut notes) in estimates.iter().zip(notes) {
            notes.retain(|note| !shared.contains(note));
            if !notes.is_empty() {
                text += &format!("\n{}: {}", estimate.format_input_name(), notes.join(" "));
            }
        }
        text
    }

    /// Formats a one-sentence summary, followed by each code's length.
    fn format_details(&self) -> String {
        let codes = Table::from_records(self.codes.iter().map(|entry| {
            vec![
                ("code", Cell::from(&entry.code)),
                ("bits", entry.bits.into()),
                ("bits/symbol", to_rate_cell(entry.bits, self.symbols)),
                ("program", Cell::from(&entry.description)),
            ]
        }));
        format!(
            "{}: K ≤ {} bits for {} symbols{}{}\n\n{codes}\n\nAll programs found give it a prior of at least 2^-{:.2}.{}",
            self.format_input_name(),
            format_thousands(self.bits.0),
            format_thousands(self.symbols as u64),
            if self.verified { ", verified by decoding" } else { "" },
            self.format_relative_suffix(),
            self.prior_bits,
            self.measures.format_lines(),
        )
    }

    /// Returns the length in bits for each code in `names`, so that all inputs have the same column
    /// order.
    fn iter_code_cells<'a>(&self, names: &'a [String]) -> impl Iterator<Item = (&'a str, Cell)> {
        names.iter().map(|name| {
            (
                name.as_str(),
                self.codes
                    .iter()
                    .find(|entry| entry.code == *name)
                    .map_or(Cell::Empty, |entry| entry.bits.into()),
            )
        })
    }
}

impl Report for Estimate {
    fn to_table(&self) -> Table {
        if let Some(profile) = &self.profile {
            return profile.to_table(self);
        }
        let mut record = vec![
            ("input", Cell::from(&self.input)),
            ("symbols", self.symbols.into()),
            ("bits", self.bits.into()),
            ("code", Cell::from(&self.code)),
            ("description", Cell::from(&self.description)),
            ("prior_bits", Cell::Real(self.prior_bits, 2)),
            ("verified", self.verified.into()),
            ("external", self.external.into()),
        ];
        record.extend(self.measures.to_cells());
        record.extend(self.iter_code_cells(&self.compared_codes));
        Table::from_records([record])
    }

    fn text(estimates: &[Self]) -> String {
        let bounds = if let [estimate] = estimates {
            estimate.format_details()
        } else {
            Self::format_comparison(estimates)
        } + &Self::format_notes(estimates);
        let profiles = estimates.iter().filter_map(|estimate| {
            Some(estimate.profile.as_ref()?.format_text(&estimate.format_input_name()))
        });
        profiles.fold(bounds, |text, profile| text + "\n\n" + &profile)
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        Some(Self::figure(reports))
    }

    fn apply_syntax(&mut self, syntax: Syntax) {
        self.provenance.apply_syntax(syntax);
        self.failures.iter_mut().for_each(|failure| failure.cause.apply_syntax(syntax));
    }
}

impl Estimate {
    fn format_comparison(estimates: &[Self]) -> String {
        let to_name_cell = |estimate: &Self| ("input", Cell::Text(estimate.format_input_name()));
        let bounds = Table::from_records(estimates.iter().map(|estimate| {
            let bound = vec![
                to_name_cell(estimate),
                ("symbols", estimate.symbols.into()),
                ("K ≤ bits", estimate.bits.into()),
                ("bits/symbol", to_rate_cell(estimate.bits, estimate.symbols)),
            ];
            let program = vec![
                ("code", Cell::from(&estimate.code)),
                ("program", Cell::from(&estimate.description)),
            ];
            [bound, estimate.measures.to_cells(), program].concat()
        }));
        let mut text = format!(
            "{bounds}\n\nIn all: {} bits for {} symbols{}.",
            format_thousands(estimates.iter().map(|estimate| estimate.bits.0).sum()),
            format_thousands(estimates.iter().map(|estimate| estimate.symbols as u64).sum()),
            if estimates.iter().all(|estimate| estimate.verified) {
                ", each program verified by decoding"
            } else {
                ""
            },
        );
        let objects_by_code = estimates
            .iter()
            .filter_map(|estimate| Some((&estimate.code, estimate.relative_to.as_ref()?)));
        for (code, object) in BTreeMap::from_iter(objects_by_code) {
            text += &format!("\nBounds by {code} are relative to {}.", escape_unprintable(object));
        }
        if estimates.iter().any(|estimate| estimate.compared_codes.len() > 1) {
            let to_record = |estimate| {
                [to_name_cell(estimate)]
                    .into_iter()
                    .chain(estimate.iter_code_cells(&estimates[0].compared_codes))
                    .collect()
            };
            text += &format!(
                "\n\nBits by code:\n{}",
                Table::from_records(estimates.iter().map(to_record))
            );
        }
        text
    }
}
