//! Text, CSV and Markdown reports for benchmarks.

mod figures;
mod grouping;
mod output_directory;

use std::collections::BTreeSet;

use self::grouping::{describe_corpus, find_entry_row, group_by_corpus, group_by_input};
use super::table::escape_markdown;
use super::{Cell, Report, Table, escape_unprintable, format_thousands};
use crate::bench::{ExternalSetup, Results, Row, Setup, Total, format_effort};
use crate::code::Effort;
use crate::message::{Message, Syntax};
use crate::report::plot::Figure;

fn to_effort_cell(effort: Option<Effort>) -> Cell {
    effort.map(format_effort).as_ref().into()
}

fn to_rate_cell(bits_per_byte: Option<f64>) -> Cell {
    bits_per_byte.map(|rate| Cell::Real(rate, 4)).into()
}

impl Report for Row {
    fn to_table(&self) -> Table {
        Table::from_records([vec![
            ("corpus", Cell::from(&self.corpus)),
            ("input", Cell::from(&self.input)),
            ("code", Cell::from(&self.code)),
            ("effort", to_effort_cell(self.effort)),
            ("bytes", self.bytes.into()),
            ("bits", self.bits.into()),
            ("bits_per_byte", to_rate_cell(self.bits_per_byte)),
            ("cpu_seconds", Cell::Real(self.cpu_seconds, 3)),
            ("wall_seconds", Cell::Real(self.wall_seconds, 3)),
            ("verify_cpu_seconds", Cell::Real(self.verify_cpu_seconds, 3)),
            ("verified", self.verified.into()),
            ("description", Cell::from(&self.description)),
            ("failure", self.failure.as_ref().map(Message::to_string).map(Cell::Text).into()),
            ("sha256", Cell::from(&self.sha256)),
        ]])
    }

    fn text(rows: &[Self]) -> String {
        let sections = build_sections(rows).map(|Section { heading, totals, files }| {
            format!(
                "{}\n\n{totals}\n\n{PER_FILE_HEADING}\n{files}\n\n",
                escape_unprintable(&heading)
            )
        });
        sections.collect::<String>() + &format_notes(rows, &[], escape_unprintable)
    }

    fn plot(rows: &[Self]) -> Option<Figure> {
        Some(figures::build_frontier_figure(&Total::from_rows(rows)))
    }

    fn compute_totals(rows: &[Self]) -> Vec<impl serde::Serialize> {
        Total::from_rows(rows)
    }

    fn apply_syntax(&mut self, syntax: Syntax) {
        self.failure.iter_mut().for_each(|failure| failure.apply_syntax(syntax));
    }
}

const PER_FILE_HEADING: &str = "Bits a byte, by file:";

/// The report section for one corpus.
struct Section {
    heading: String,
    totals: Table,
    files: Table,
}

fn build_sections(rows: &[Row]) -> impl Iterator<Item = Section> {
    group_by_corpus(rows).map(|rows| {
        let totals = Total::from_rows(rows);
        let mut heading = describe_corpus(&totals[0]);
        if let Some(bits) = totals[0].bits {
            heading += &format!(
                "; shortest is {}, at {} bits",
                totals[0].entry_name(),
                format_thousands(bits.0)
            );
        }
        let names: Vec<_> = totals.iter().map(Total::entry_name).collect();
        let files = Table::from_records(group_by_input(rows).map(|rows| {
            let rates = totals.iter().map(|total| {
                to_rate_cell(find_entry_row(total, rows).and_then(|row| row.bits_per_byte))
            });
            [("file", Cell::from(&rows[0].input)), ("bytes", rows[0].bytes.into())]
                .into_iter()
                .chain(names.iter().map(String::as_str).zip(rates))
                .collect()
        }));
        Section {
            heading,
            totals: Table::from_records(totals.iter().map(to_ranking_record)),
            files,
        }
    })
}

fn to_ranking_record(total: &Total) -> Vec<(&'static str, Cell)> {
    let tags = [(total.pareto, "Pareto front"), (total.effort.is_none(), "external")];
    let tags: Vec<_> = tags.iter().filter(|tag| tag.0).map(|tag| tag.1).collect();
    vec![
        ("code", Cell::Text(total.entry_name())),
        ("bits", total.bits.into()),
        ("bytes", total.bits.map(|bits| Cell::Integer(bits.0.div_ceil(8))).into()),
        ("bits/byte", to_rate_cell(total.bits_per_byte)),
        ("CPU s", Cell::Real(total.cpu_seconds, 3)),
        ("verify CPU s", Cell::Real(total.verify_cpu_seconds, 3)),
        ("verified", Cell::Text(format!("{} of {}", total.verified_files, total.files))),
        ("", Cell::Text(tags.join(", "))),
    ]
}

/// Formats the notes on `rows`. One note covers all `listed_externals`, whose commands the report
/// lists; any other relative code has its own.
fn format_notes(
    rows: &[Row],
    listed_externals: &[ExternalSetup],
    escape: fn(&str) -> String,
) -> String {
    let mut notes = "Every size is that of a whole program, verified by decoding.".to_owned();
    if !listed_externals.is_empty() {
        notes += "\nAn external code's size is relative to its own decompressor.";
    }
    let objects_by_code = rows
        .iter()
        .filter(|row| listed_externals.iter().all(|external| external.name != row.code))
        .filter_map(|row| Some((&row.code, row.relative_to.as_ref()?)));
    for (code, object) in BTreeSet::from_iter(objects_by_code) {
        notes += &format!("\nSizes by {} are relative to {}.", escape(code), escape(object));
    }
    if rows.iter().any(|row| !row.verified) {
        notes += "\nA code that failed on a file, or has no program for it, gets no total.";
    }
    notes
}

/// Tabulates `totals` for CSV output. Column names match the JSON field names.
fn build_totals_table(totals: &[Total]) -> Table {
    Table::from_records(totals.iter().map(|total| {
        vec![
            ("corpus", Cell::from(&total.corpus)),
            ("code", Cell::from(&total.code)),
            ("effort", to_effort_cell(total.effort)),
            ("files", total.files.into()),
            ("verified_files", total.verified_files.into()),
            ("bytes", total.bytes.into()),
            ("bits", total.bits.into()),
            ("bits_per_byte", to_rate_cell(total.bits_per_byte)),
            ("cpu_seconds", Cell::Real(total.cpu_seconds, 3)),
            ("verify_cpu_seconds", Cell::Real(total.verify_cpu_seconds, 3)),
            ("pareto", total.pareto.into()),
        ]
    }))
}

impl Results {
    /// Formats the totals and each file's bits per byte as a Markdown document.
    pub fn to_markdown(&self) -> String {
        let Setup { version, platform, processor, threads, externals, .. } = &self.setup;
        let processor = escape_markdown(processor.as_deref().unwrap_or("an unknown processor"));
        let mut document = format!(
            "# Benchmark\n\nkolmos {version} on {processor} ({platform}); threads: {threads}.\n{}\n",
            format_notes(&self.rows, externals, escape_markdown)
        );
        if !externals.is_empty() {
            let commands = Table::from_records(externals.iter().map(|external| {
                vec![
                    ("external code", Cell::from(&external.name)),
                    ("compress", Cell::from(&external.compress.command)),
                    ("decompress", Cell::from(&external.decompress.command)),
                ]
            }));
            document += &format!("\n{}", commands.to_markdown());
        }
        for Section { heading, totals, files } in build_sections(&self.rows) {
            let (heading, totals, files) =
                (escape_markdown(&heading), totals.to_markdown(), files.to_markdown());
            document += &format!("\n## {heading}\n\n{totals}\n{PER_FILE_HEADING}\n\n{files}");
        }
        document
    }
}
