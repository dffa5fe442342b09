//! Text and CSV reports for ranked models and their predictions.

mod figure;
mod held_out;
mod prediction;

use super::{
    Cell, MAX_NAME_WIDTH, Report, Table, escape_unprintable, format_thousands, truncate_middle,
};
use crate::message::Syntax;
use crate::report::plot::Figure;
use crate::select::{Baseline, Candidate, Criterion, Selection};

/// The maximum number of candidates in text output.
const MAX_DISPLAYED_CANDIDATES: usize = 10;

/// The minimum gain of the baseline, in bits, that is reported as structure the family misses.
const MIN_SIGNIFICANT_GAIN_BITS: f64 = 10.0;

impl Candidate {
    fn to_cells(&self) -> Vec<(&'static str, Cell)> {
        vec![
            ("model", Cell::from(&self.model)),
            ("size", self.size.into()),
            ("model_bits", Cell::Real(self.model_bits, 1)),
            ("data_bits", Cell::Real(self.data_bits, 1)),
            ("total_bits", Cell::Real(self.total_bits, 1)),
            ("posterior", Cell::Real(self.posterior, 4)),
        ]
    }
}

impl Selection {
    /// Tabulates the best candidates, with `baseline` inserted at the rank of its code length.
    fn build_ranking_table(&self, baseline: &Baseline) -> Table {
        let displayed = &self.candidates[..self.candidates.len().min(MAX_DISPLAYED_CANDIDATES)];
        let mut table = Table::from_records(displayed.iter().map(Candidate::to_cells));
        table.header[1].clone_from(&self.unit);
        table.header.iter_mut().for_each(|name| *name = name.replace('_', " "));
        let mut row = vec![Cell::Empty; table.header.len()];
        row[0] = Cell::Text(format!("rival: {}", baseline.code));
        row[4] = Cell::Real(baseline.bits.as_f64(), 1);
        let precedes_baseline = |candidate: &&Candidate| {
            self.criterion == Criterion::Ml || candidate.total_bits <= baseline.bits.as_f64()
        };
        table.rows.insert(displayed.iter().take_while(precedes_baseline).count(), row);
        table
    }

    fn format_baseline_comparison(&self, baseline: &Baseline) -> String {
        let conclusion = match baseline.lead_bits {
            gain_bits @ MIN_SIGNIFICANT_GAIN_BITS.. => {
                format!("It beats every model by {gain_bits:.0} bits: the family misses structure.")
            }
            _ => "It finds nothing that the family misses.".into(),
        };
        format!(
            "The rival is the reference machine's best program, {} bits: {}.\n\
             The winner's randomness deficiency against it is {:.1} bits. {conclusion}",
            format_thousands(baseline.bits.0),
            escape_unprintable(&baseline.description),
            self.deficiency_bits.unwrap_or_default(),
        )
    }

    /// Describes the excess length of the maximum likelihood model, if another model has a shorter
    /// description.
    fn describe_overfitting(&self) -> Option<String> {
        let shortest =
            self.candidates.iter().min_by(|a, b| a.total_bits.total_cmp(&b.total_bits))?;
        let excess_bits = self.best.total_bits - shortest.total_bits;
        (excess_bits > 0.0).then(|| {
            format!(
                "Maximum likelihood overfits: its choice takes {excess_bits:.1} bits more in all than {}.",
                escape_unprintable(&shortest.model)
            )
        })
    }

    fn format_details(&self) -> String {
        let name = truncate_middle(&self.input, MAX_NAME_WIDTH)
            + if self.input.is_empty() { "" } else { ": " };
        let mut paragraphs =
            vec![escape_unprintable(&format!("{name}{}, for {}", self.best.model, self.subject))];
        if self.description != self.best.model {
            let lines =
                self.description.lines().map(|line| format!("  {}", escape_unprintable(line)));
            paragraphs.push(lines.collect::<Vec<_>>().join("\n"));
        }
        if let Some(baseline) = &self.rival {
            let omitted_note = match self.candidates.len().saturating_sub(MAX_DISPLAYED_CANDIDATES)
            {
                0 => String::new(),
                count => format!("\n… and {count} more, which the JSON and CSV reports list"),
            };
            paragraphs.extend([
                format!("{}{omitted_note}", self.build_ranking_table(baseline)),
                self.format_baseline_comparison(baseline),
            ]);
        }
        paragraphs.extend(self.describe_overfitting());
        let input_notes = self.provenance.input_notes.iter();
        paragraphs.extend(input_notes.map(|note| escape_unprintable(&note.to_string())));
        paragraphs.extend(self.notes.iter().map(|note| escape_unprintable(note)));
        paragraphs.join("\n\n")
    }
}

impl Report for Selection {
    fn to_table(&self) -> Table {
        let to_bits_cell = |bits: Option<f64>| bits.map_or(Cell::Empty, |bits| Cell::Real(bits, 1));
        Table::from_records(self.candidates.iter().map(|candidate| {
            let mut cells = vec![("input", Cell::from(&self.input))];
            cells.extend(candidate.to_cells());
            cells.push(("rival_bits", self.rival.as_ref().map(|baseline| baseline.bits).into()));
            let deficiency =
                self.rival.as_ref().map(|baseline| candidate.data_bits - baseline.bits.as_f64());
            cells.push(("deficiency_bits", to_bits_cell(deficiency)));
            cells
        }))
    }

    fn text(selections: &[Self]) -> String {
        selections.iter().map(Self::format_details).collect::<Vec<_>>().join("\n\n")
    }

    fn apply_syntax(&mut self, syntax: Syntax) {
        self.provenance.apply_syntax(syntax);
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        reports.as_array().map(|[report]| report.figure())
    }
}
