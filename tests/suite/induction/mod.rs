//! Induction on sets and operators.

mod classification;
mod commands;
mod convergence;
mod handwriting;
mod public_data;
mod sets;

use kolmos::data::Table;

use crate::select::TestRng;

fn parse_table(header: &str, rows: &[String]) -> Table {
    Table::parse(format!("{header}\n{}\n", rows.join("\n")).as_bytes()).unwrap()
}
