//! Normalisation of user text, and its display in messages.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::Error;
use crate::message::Message;

/// Returns `text` in Unicode Normalization Form C, in which é is always one code point.
pub fn normalise_nfc(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

impl Error {
    /// Prefixes the message with the 1-based `line`.
    pub(crate) fn with_line(self, line: u64) -> Self {
        self.with_context(format!("line {line}"))
    }
}

/// Creates an error with `message` at the 1-based `line`.
pub fn make_line_error(line: u64, message: impl Into<Message>) -> Error {
    Error::invalid(message).with_line(line)
}

/// Truncates, escapes and quotes user `text` for display in a message.
pub fn quote_text(text: &str) -> String {
    const MAX_CHARS: usize = 48;
    let prefix: String = text.chars().take(MAX_CHARS).collect();
    let ellipsis = if prefix.len() < text.len() { "…" } else { "" };
    format!("'{}{ellipsis}'", prefix.escape_debug())
}
