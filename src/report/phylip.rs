//! A distance matrix in the relaxed PHYLIP format.

use std::collections::HashSet;
use std::io::{self, Write};

use crate::distance::Distances;

/// The width of the name field in the strict format, to which shorter names are padded.
const NAME_WIDTH: usize = 10;

impl Distances {
    /// Writes the number of inputs, and then each input's name and distances on a line.
    ///
    /// Characters that would end a name or a tree's label become `_`, and a name that would then
    /// repeat gets more of them.
    pub fn write_phylip(&self, writer: &mut dyn Write) -> io::Result<()> {
        writeln!(writer, "{}", self.names.len())?;
        let is_reserved = |character: char| {
            character.is_whitespace() || character.is_control() || "():;,[]'".contains(character)
        };
        let mut used_labels = HashSet::from([String::new()]);
        for (name, row) in self.names.iter().zip(&self.matrix) {
            let mut label = name.replace(is_reserved, "_");
            while !used_labels.insert(label.clone()) {
                label.push('_');
            }
            write!(writer, "{label:<NAME_WIDTH$}")?;
            row.iter().try_for_each(|distance| write!(writer, " {distance:.6}"))?;
            writeln!(writer)?;
        }
        Ok(())
    }
}
