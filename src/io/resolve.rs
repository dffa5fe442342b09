//! Reads a sequence in its detected format, when the options do not determine one.

use super::detect::{SEPARATORS, detect_format};
use super::text::{decode_text, skip_lines};
use crate::data::InputFormat::{self, *};
use crate::data::{Decoded, Reading, Source};
use crate::error::{Error, Result};
use crate::message::Message;

/// The candidates of a command that reads text as symbols by default.
const SYMBOL_CANDIDATES: [InputFormat; 8] =
    [Bytes, Fasta, Fastq, Hex, Numbers, Ints, Tokens, Symbols];
/// The candidates of a command that expects numbers.
const NUMBER_CANDIDATES: [InputFormat; 3] = [Bytes, Digits, Numbers];

/// An input in memory, with options that determine its format.
pub struct Resolved {
    pub reading: Reading,
    pub content: Source,
    /// The note on unpacking.
    note: Option<Message>,
}

impl Resolved {
    /// Reads the content.
    pub fn decode(&self) -> Result<Decoded> {
        let mut decoded = self.reading.decode(&self.content)?;
        decoded.provenance.input_notes.splice(..0, self.note.clone());
        Ok(decoded)
    }

    /// Returns the bytes of the content after the lines to skip. An array or a table has none.
    pub fn get_bytes(&self) -> Result<std::borrow::Cow<'_, [u8]>> {
        let Source::Memory { name, bytes } = &self.content else { return Ok([].as_slice().into()) };
        let mut rest = bytes.as_slice();
        let bom = skip_lines(&mut rest, self.reading.table.skip_lines).map_err(Error::io(name))?;
        Ok(if bom.is_empty() { rest.into() } else { [bom, rest].concat().into() })
    }
}

impl Reading {
    /// Like [`decode`](Self::decode), in the format that [`detect_format`] chooses among
    /// `candidates` for the unpacked content, unless the options state or imply one.
    pub fn decode_detected(&self, candidates: &[InputFormat], source: &Source) -> Result<Decoded> {
        self.resolve_input(candidates, source)?.decode()
    }

    /// Like [`decode`](Self::decode), for a command whose `default_format` need not be raw bytes.
    pub(crate) fn decode_with_format_detection(
        &self,
        default_format: InputFormat,
        source: &Source,
    ) -> Result<Decoded> {
        let expects_numbers = default_format == Numbers || self.range.is_some();
        if self.column.is_some() && self.form.is_none() && !self.has_value_options() {
            let form = Some(if expects_numbers { Numbers } else { Tokens });
            return Self { form, ..self.clone() }.decode(source);
        }
        match default_format {
            Bytes => self.decode(source),
            _ if expects_numbers => self.decode_detected(&NUMBER_CANDIDATES, source),
            _ => self.decode_detected(&SYMBOL_CANDIDATES, source),
        }
    }

    /// Returns whether an option other than `as` and `column` implies the format.
    fn has_value_options(&self) -> bool {
        self.alphabet.is_some() || self.bins.or(self.quantiles).is_some() || self.dtype.is_some()
    }

    /// Returns whether the format of `source` has to be detected.
    pub(crate) fn needs_detection(&self, source: &Source) -> bool {
        self.form.is_none()
            && self.column.is_none()
            && !self.has_value_options()
            && !source.has_values()
    }

    /// Loads `source`, and sets its format to one of `candidates` if it has to be detected.
    pub(crate) fn resolve_input(
        &self,
        candidates: &[InputFormat],
        source: &Source,
    ) -> Result<Resolved> {
        if !self.needs_detection(source) {
            let (reading, content) = (self.resolve_defaults(source)?, source.clone().load()?);
            return Ok(Resolved { reading, content, note: None });
        }
        let (content, note) = source.load_content()?;
        let mut resolved = Resolved { reading: self.clone(), content, note };
        let format = detect_format(candidates, &resolved.get_bytes()?);
        resolved.reading.form = Some(format);
        if let (Tokens, Source::Memory { bytes, .. }) = (format, &mut resolved.content) {
            *bytes = decode_text(bytes)?.replace(SEPARATORS, " ").into_bytes();
        }
        Ok(resolved)
    }
}
