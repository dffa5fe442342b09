//! Elementary cellular automata in row-major order, identified by Wolfram rule number.

use super::Depth;
use super::search_context::SearchContext;
use super::sequence_generator::{SequenceGenerator, make_iterator_generator};
use super::symbol_table::SymbolTable;
use crate::bits::{BitReader, BitWriter};
use crate::data::Spelling;
use crate::error::Result;

const MIN_WIDTH: usize = 8;
const MAX_WIDTH: usize = 1 << 12;
/// The minimum number of rows needed to infer an automaton.
const MIN_ROWS: usize = 8;
/// The maximum number of cell transitions near which a width is tested. In uniform regions, a wrong
/// width can also match.
const MAX_PROBES: usize = 256;
/// The maximum number of widths submitted.
const MAX_CANDIDATES: usize = 4;

struct Automaton {
    /// Bit 4·left + 2·centre + right is a cell's next state.
    rule_number: u8,
    /// Whether the boundary is periodic. Otherwise the cells outside the row are 0.
    is_cyclic: bool,
    row: Vec<u8>,
}

fn encode_neighbourhood(row: &[u8], index: usize, is_cyclic: bool) -> u8 {
    let boundary_cell = |cell: u8| if is_cyclic { cell } else { 0 };
    let left_neighbour =
        if index == 0 { boundary_cell(row[row.len() - 1]) } else { row[index - 1] };
    left_neighbour << 2
        | row[index] << 1
        | row.get(index + 1).copied().unwrap_or(boundary_cell(row[0]))
}

impl Automaton {
    /// Infers an automaton that derives each of the `cells` at `probes` from the previous row, if
    /// any.
    fn infer(
        cells: &[u8],
        width: usize,
        is_cyclic: bool,
        probes: impl Iterator<Item = usize>,
    ) -> Option<Self> {
        let mut neighbourhood_sets = [0u8; 2];
        for index in probes.filter(|index| (width..cells.len()).contains(index)) {
            let column = index % width;
            let previous_row = &cells[index - column - width..index - column];
            neighbourhood_sets[usize::from(cells[index])] |=
                1 << encode_neighbourhood(previous_row, column, is_cyclic);
            if neighbourhood_sets[0] & neighbourhood_sets[1] != 0 {
                return None;
            }
        }
        Some(Self { rule_number: neighbourhood_sets[1], is_cyclic, row: cells[..width].to_vec() })
    }

    fn find_single_live_cell(&self) -> Option<usize> {
        let mut live_indices = (0..self.row.len()).filter(|&index| self.row[index] == 1);
        live_indices.next().filter(|_| live_indices.next().is_none())
    }

    fn describe(&self) -> String {
        let (rule_number, width) = (self.rule_number, self.row.len());
        let shape = if self.is_cyclic { "a ring" } else { "a row" };
        let start =
            if self.find_single_live_cell().is_some() { ", from a single cell" } else { "" };
        format!(
            "the elementary cellular automaton with rule {rule_number} on {shape} of {width} cells{start}"
        )
    }

    fn write(&self, out: &mut BitWriter) {
        out.write_bits(self.rule_number.into(), 8);
        out.write_bit(self.is_cyclic);
        out.write_natural((self.row.len() - MIN_WIDTH) as u64);
        out.write_bit(self.find_single_live_cell().is_some());
        match self.find_single_live_cell() {
            Some(index) => out.write_natural(index as u64),
            None => self.row.iter().for_each(|&cell| out.write_bit(cell == 1)),
        }
    }
}

pub fn search(context: &mut SearchContext) {
    let (sequence, spelling) = (context.sequence, context.sequence.spelling());
    let max_width = MAX_WIDTH.min(sequence.len() / MIN_ROWS);
    if max_width < MIN_WIDTH || context.depth == Depth::Fast {
        return;
    }
    let (mut symbol_table, mut cells) =
        SymbolTable::from_sequence(sequence, 2, max_width * MIN_ROWS / 2);
    if symbol_table.0.len() < 2 || cells.len() < max_width * MIN_ROWS / 2 {
        return;
    }
    // The smaller symbol is the dead cell, except that `.` is always dead, as when paired with `#`
    // or `*`.
    let rank = |symbol: u64| {
        if *spelling == Spelling::Bytes && symbol == u64::from(b'.') { 0 } else { symbol }
    };
    if rank(symbol_table.0[0]) > rank(symbol_table.0[1]) {
        symbol_table.0.reverse();
        cells.iter_mut().for_each(|cell| *cell ^= 1);
    }
    let transitions = Vec::from_iter(
        (1..cells.len()).filter(|&index| cells[index] != cells[index - 1]).take(MAX_PROBES),
    );
    let shapes = (MIN_WIDTH..=max_width).flat_map(|width| [(width, true), (width, false)]);
    let automata = shapes.filter_map(|(width, is_cyclic)| {
        let probes = transitions
            .iter()
            .flat_map(|&index| [index - 1, index, index + width - 1, index + width]);
        Automaton::infer(&cells, width, is_cyclic, probes)?;
        Some(Automaton::infer(&cells, width, is_cyclic, 0..cells.len()))
    });
    for automaton in automata.take(4 * MAX_CANDIDATES).flatten().take(MAX_CANDIDATES) {
        context.submit_candidate(
            || automaton.describe(),
            |out| {
                symbol_table.write(spelling, out);
                automaton.write(out);
            },
        );
    }
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let symbol_table = SymbolTable::read(spelling, 2, input)?;
    let (rule_number, is_cyclic) = (input.read_bits(8)? as u8, input.read_bit()?);
    let mut row = vec![0; input.read_bounded_natural(MAX_WIDTH - MIN_WIDTH)? + MIN_WIDTH];
    if input.read_bit()? {
        let index = input.read_bounded_natural(row.len() - 1)?;
        row[index] = 1;
    } else {
        row = row.iter().map(|_| input.read_bit().map(u8::from)).collect::<Result<_>>()?;
    }
    let rows = std::iter::successors(Some(row), move |row| {
        Some(
            (0..row.len())
                .map(|index| rule_number >> encode_neighbourhood(row, index, is_cyclic) & 1)
                .collect(),
        )
    });
    Ok(make_iterator_generator(rows.flatten().map(move |cell| symbol_table.0[usize::from(cell)])))
}
