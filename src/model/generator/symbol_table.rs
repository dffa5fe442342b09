//! A table of the few distinct symbols in a sequence.

use crate::bits::{BitReader, BitWriter};
use crate::data::{Sequence, Spelling, Symbol};
use crate::error::Result;

/// Symbols, indexed in order of first occurrence.
#[derive(Clone)]
pub struct SymbolTable(pub Vec<Symbol>);

impl SymbolTable {
    /// Returns a table of the first `max_count` distinct symbols of `sequence`, and a prefix of
    /// `sequence` as table indices. The prefix ends after `limit` symbols, or before the first
    /// symbol that is not in the table.
    pub fn from_sequence(sequence: &Sequence, max_count: usize, limit: usize) -> (Self, Vec<u8>) {
        let mut symbols = Vec::new();
        let intern_symbol = |symbol| {
            let index = symbols.iter().position(|&entry| entry == symbol).unwrap_or(symbols.len());
            if index == symbols.len() && index < max_count {
                symbols.push(symbol);
            }
            (index < max_count).then_some(index as u8)
        };
        let indices = sequence.iter().take(limit).map_while(intern_symbol).collect();
        (Self(symbols), indices)
    }

    /// Formats the symbols for a description: as text if all are printable, otherwise in
    /// hexadecimal.
    pub fn format_names(&self, spelling: &Spelling) -> Vec<String> {
        let names = Vec::from_iter(self.0.iter().map(|&symbol| spelling.format_symbols([symbol])));
        let is_printable = |name: &String| {
            !name.contains(|c: char| c.is_control() || c.is_whitespace() || c == '\\')
        };
        if names.iter().all(is_printable) {
            names
        } else {
            self.0.iter().map(|symbol| format!("{symbol:#04x}")).collect()
        }
    }

    /// Writes the symbols, but not their count.
    pub fn write(&self, spelling: &Spelling, out: &mut BitWriter) {
        self.0
            .iter()
            .for_each(|&symbol| out.write_bits(symbol, spelling.alphabet().depth() as u32));
    }

    pub fn read(spelling: &Spelling, count: usize, input: &mut BitReader) -> Result<Self> {
        let read_symbol = |_| input.read_bits(spelling.alphabet().depth() as u32);
        Ok(Self((0..count).map(read_symbol).collect::<Result<_>>()?))
    }
}
