//! The interface of the scanners, which convert chunks of text to symbols.

use super::text::INVALID_UTF8_MESSAGE;
use crate::data::Sequence;
use crate::data::text::quote_text;
use crate::error::Error;
use crate::message::{Message, Parameter, message};

/// An error, and the byte offset in the scanned text to which it refers.
pub struct ScanError {
    pub offset: usize,
    pub error: Error,
}

impl ScanError {
    /// Creates an [`Error::Invalid`] at `offset`.
    pub fn invalid(offset: usize, message: impl Into<Message>) -> Self {
        Self { offset, error: Error::invalid(message) }
    }

    /// Creates the error for a character at `offset` that is not `expected`.
    pub fn unexpected_character(text: &str, offset: usize, expected: impl Into<Message>) -> Self {
        let message = match text[offset..].chars().next().unwrap_or_default() {
            char::REPLACEMENT_CHARACTER | '\0' => {
                message!(
                    "{INVALID_UTF8_MESSAGE}, or read it {}",
                    Parameter::with_value("as", "bytes")
                )
            }
            character => message!("{} is not {}", quote_text(&character.to_string()), expected),
        };
        Self::invalid(offset, message)
    }
}

/// The number of bytes that a scanner consumed, or its error.
pub type ScanResult = std::result::Result<usize, ScanError>;

/// Converts text to symbols. The result must not depend on chunk boundaries.
pub trait Scanner: Send {
    /// Appends the symbols in `text` to `out`. Unless `is_last`, a short incomplete suffix may be
    /// left unconsumed; it is passed again in the next call.
    fn scan(&mut self, text: &str, is_last: bool, out: &mut Sequence) -> ScanResult;

    /// Returns the widths of the words scanned so far, if they are runs of digits.
    fn word_widths(&self) -> Option<WordWidths> {
        None
    }
}

/// Returns the length in bytes of the whitespace character at `offset`, if there is one.
pub fn get_whitespace_length(text: &str, offset: usize) -> Option<usize> {
    let is_space = |&c: &char| c.is_whitespace() || c == '\u{FEFF}';
    text[offset..].chars().next().filter(is_space).map(char::len_utf8)
}

/// The widths of a text's words, in digits, excluding any `0x` prefix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordWidths {
    /// The number of words.
    pub word_count: u64,
    /// The width of the first word.
    pub first_width: u64,
    /// The width of the most recent word.
    pub last_width: u64,
    /// The number of words whose width differs from the first's.
    pub mismatch_count: u64,
}

impl WordWidths {
    /// Returns the width shared by all words, if any. The last word may be shorter, as in a dump.
    pub fn common_width(self) -> Option<u64> {
        (self.word_count > 0
            && self.mismatch_count == u64::from(self.last_width < self.first_width))
        .then_some(self.first_width)
    }

    pub(super) fn add_word(&mut self, width: u64) {
        if width > 0 {
            self.first_width = if self.word_count == 0 { width } else { self.first_width };
            self.mismatch_count += u64::from(width != self.first_width);
            (self.word_count, self.last_width) = (self.word_count + 1, width);
        }
    }
}
