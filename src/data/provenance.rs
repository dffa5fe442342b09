//! How an input was read, which every report states.

use serde::{Deserialize, Serialize};

use super::Sequence;
use crate::message::{Message, Syntax};

/// The maximum number of notes in a result on several inputs.
const MAX_MERGED_NOTES: usize = 8;

/// How an input was read. Reports flatten it into their JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The name of an [`InputFormat`](super::InputFormat), or `table`, `lines` or `examples`.
    /// `None` if the data was not read from a source.
    #[serde(default)]
    pub read_as: Option<String>,
    /// Sentences on anything else that reading did, such as unpacking or binning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub input_notes: Vec<Message>,
}

impl Provenance {
    /// Creates the provenance of an input that was read as `format`.
    pub fn new(format: impl ToString) -> Self {
        Self { read_as: Some(format.to_string()), input_notes: Vec::new() }
    }

    /// Adds `other`, for a result on several inputs. Formats that differ are all listed.
    pub(crate) fn merge(&mut self, other: Self) {
        match (&mut self.read_as, other.read_as) {
            (Some(formats), Some(format)) if !formats.split(", ").any(|known| known == format) => {
                *formats += &format!(", {format}");
            }
            (formats @ None, format) => *formats = format,
            _ => {}
        }
        for note in other.input_notes {
            if self.input_notes.len() < MAX_MERGED_NOTES && !self.input_notes.contains(&note) {
                self.input_notes.push(note);
            }
        }
    }

    /// Rewrites the parameters in the notes in `syntax`.
    pub fn apply_syntax(&mut self, syntax: Syntax) {
        self.input_notes.iter_mut().for_each(|note| note.apply_syntax(syntax));
    }
}

/// A sequence that was read from a source.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// The symbols.
    pub sequence: Sequence,
    /// How they were read.
    pub provenance: Provenance,
}
