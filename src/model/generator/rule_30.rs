//! The centre column of the cellular automaton with rule 30, which Wolfram uses as random bits.

use super::search_context::SearchContext;
use super::sequence_generator::{SequenceGenerator, make_iterator_generator};
use super::symbol_table::SymbolTable;
use crate::bits::BitReader;
use crate::data::Spelling;
use crate::error::Result;

/// The maximum number of cells computed. Rows grow, so n cells take n²/64 steps.
const MAX_CELLS: usize = 1 << 20;
/// The number of cells matched to detect the column.
const PREFIX_LENGTH: usize = 24;

/// Returns the centre cell of each row, starting with the single initial live cell.
fn generate_centre_column() -> impl Iterator<Item = u8> + Clone {
    // Each row is shifted by one cell relative to the previous row, so that it starts at bit 0.
    let (mut row, mut next_row) = (vec![0u64, 1], Vec::new());
    (0..MAX_CELLS).map(move |step| {
        let cell = row[1 + step / 64] >> (step % 64) & 1;
        row.resize(2 + (step + 1) / 32, 0);
        next_row.clear();
        next_row.push(0);
        next_row.extend(
            row.iter()
                .zip(&row[1..])
                .map(|(low, word)| (word << 2 | low >> 62) ^ (word << 1 | low >> 63 | word)),
        );
        std::mem::swap(&mut row, &mut next_row);
        cell as u8
    })
}

pub fn search(context: &mut SearchContext) {
    let spelling = context.sequence.spelling();
    // The first symbol in the table represents a live cell.
    let (symbol_table, indices) = SymbolTable::from_sequence(context.sequence, 2, PREFIX_LENGTH);
    if indices.len() == PREFIX_LENGTH
        && generate_centre_column().zip(indices).all(|(cell, index)| cell != index)
    {
        let describe = || "the centre column of the cellular automaton with rule 30".into();
        context.submit_candidate(describe, |out| symbol_table.write(spelling, out));
    }
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let symbol_table = SymbolTable::read(spelling, 2, input)?;
    Ok(make_iterator_generator(
        generate_centre_column().map(move |cell| symbol_table.0[usize::from(1 - cell)]),
    ))
}
