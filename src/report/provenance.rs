//! The sentences that say how an input was read.

use super::escape_unprintable;
use crate::data::Provenance;

impl Provenance {
    /// Returns a line with the format and the notes, or nothing if no source was read.
    pub(super) fn describe(&self) -> String {
        let Some(format) = &self.read_as else { return String::new() };
        let notes = String::from_iter(self.input_notes.iter().map(|note| format!(" {note}")));
        escape_unprintable(&format!("Read as {format}.{notes}")) + "\n"
    }
}
