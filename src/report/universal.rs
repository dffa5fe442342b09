//! Text and CSV reports for enumerations and samples.

use super::{Cell, Report, Table, format_thousands};
use crate::universal::{Example, LowerBounds, Output, OutputDistribution, Prefix};

/// The maximum number of strings in a text table.
const MAX_DISPLAYED_STRINGS: usize = 30;

/// Formats the first `MAX_DISPLAYED_STRINGS` of `records` as a table, followed by the number
/// omitted.
fn format_top_records<'a>(records: impl ExactSizeIterator<Item = Vec<(&'a str, Cell)>>) -> String {
    match (records.len(), Table::from_records(records.take(MAX_DISPLAYED_STRINGS))) {
        (0, _) => "There is no string to list; allow more steps or longer strings.".into(),
        (..=MAX_DISPLAYED_STRINGS, table) => table.to_string(),
        (count, table) => {
            let omitted_count = format_thousands((count - MAX_DISPLAYED_STRINGS) as u64);
            format!(
                "{table}\n\n… and {omitted_count} more; the CSV and JSON outputs list them all."
            )
        }
    }
}

impl Output {
    fn to_cells(&self, bits_column_name: &'static str) -> Vec<(&'static str, Cell)> {
        vec![
            ("string", Cell::from(&self.string)),
            ("count", Cell::Integer(self.count)),
            (bits_column_name, Cell::Real(self.bits, 3)),
        ]
    }
}

impl Report for OutputDistribution {
    fn to_table(&self) -> Table {
        Table::from_records(self.strings.iter().map(|output| output.to_cells("bits")))
    }

    fn text(reports: &[Self]) -> String {
        let format_report = |distribution: &Self| {
            format!(
                "The {} {}-state Turing machines, each run on both blank tapes with a step limit \
                 of {}, halt {} times.\nD(x) is the share of those runs that print x.\n\n{}\n",
                format_thousands(distribution.machines),
                distribution.states,
                format_thousands(distribution.steps as u64),
                format_thousands(distribution.halting),
                format_top_records(
                    distribution.strings.iter().map(|output| output.to_cells("−log₂ D(x)"))
                )
            )
        };
        reports.iter().map(format_report).collect()
    }
}

impl Prefix {
    fn to_halted_bits_cell(&self) -> Cell {
        self.halted.as_ref().map_or(Cell::Empty, |halted| Cell::Real(halted.bits, 3))
    }
}

impl Report for LowerBounds {
    fn to_table(&self) -> Table {
        Table::from_records(self.strings.iter().map(|prefix| {
            let halted = prefix.halted.as_ref();
            vec![
                ("string", Cell::from(&prefix.string)),
                ("count", Cell::Integer(prefix.count)),
                ("bits", Cell::Real(prefix.bits, 3)),
                ("probability", Cell::Real(prefix.probability, 6)),
                ("program_bits", Cell::Integer(prefix.program_bits)),
                ("program", Cell::from(&prefix.program)),
                ("listing", Cell::from(&prefix.listing)),
                ("halted_bits", prefix.to_halted_bits_cell()),
                ("halted_program_bits", halted.map(|halted| halted.program_bits as usize).into()),
                ("halted_shannon_fano", halted.map(|halted| &halted.shannon_fano).into()),
            ]
        }))
    }

    fn text(reports: &[Self]) -> String {
        let to_record = |prefix: &Prefix| {
            vec![
                ("string", Cell::from(&prefix.string)),
                ("−log₂ M(x) ≤", Cell::Real(prefix.bits, 3)),
                ("programs", Cell::Integer(prefix.count)),
                ("shortest", Cell::from(&prefix.listing)),
                ("its bits", Cell::Integer(prefix.program_bits)),
                ("−log₂ m(x) ≤", prefix.to_halted_bits_cell()),
            ]
        };
        let format_report = |bounds: &Self| {
            format!(
                "{} programs of the monotone machine shared a step budget of {}, and {} halted.\nM(x) is the \
                 probability that a random program's output starts with x; m(x), that it prints x and \
                 halts.\n\n{}\n",
                format_thousands(bounds.machines),
                format_thousands(bounds.steps),
                format_thousands(bounds.halting),
                format_top_records(bounds.strings.iter().map(to_record))
            )
        };
        reports.iter().map(format_report).collect()
    }
}

impl Example {
    fn iter_column_names(&self) -> impl Iterator<Item = String> {
        let variables = (1..=self.string.len()).map(|number| format!("x{number}"));
        variables.chain(self.label.map(|_| "label".into()))
    }

    fn iter_values(&self) -> impl Iterator<Item = bool> {
        self.string.chars().map(|digit| digit == '1').chain(self.label)
    }
}

/// The text format is also CSV, which `select dnf` accepts as input.
impl Report for Example {
    fn to_table(&self) -> Table {
        let names = Vec::from_iter(self.iter_column_names());
        let cells = self.iter_values().map(|value| Cell::Integer(value.into()));
        Table::from_records([names.iter().map(String::as_str).zip(cells).collect()])
    }

    fn text(examples: &[Self]) -> String {
        let mut text =
            Vec::from_iter(examples.iter().take(1).flat_map(Self::iter_column_names)).join(",");
        for example in examples {
            for (column, value) in example.iter_values().enumerate() {
                text.extend([if column == 0 { '\n' } else { ',' }, if value { '1' } else { '0' }]);
            }
        }
        text
    }
}
