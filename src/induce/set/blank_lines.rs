//! The interpretation of blank lines in a file of strings.

use std::collections::HashSet;

/// With an alphabet of at most this size, a short string has up to [`MAX_SHORT_LENGTH`] characters.
/// With a larger alphabet it has one.
const SMALL_ALPHABET_SIZE: usize = 16;
const MAX_SHORT_LENGTH: usize = 3;

/// The interpretation of a blank line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlankLines {
    /// A separator, which is skipped.
    Layout,
    /// The empty string.
    Empty,
}

impl BlankLines {
    /// Detects the meaning of the blank lines in `set`. A source that emits the empty string also
    /// emits other short strings, which repeat because there are few of them. Hand-written lists
    /// have no such duplicates, and trailing blank lines alone come from an editor.
    pub(super) fn detect(set: &[String]) -> Self {
        let end = set.iter().rposition(|string| !string.is_empty()).unwrap_or(0);
        let characters = HashSet::<char>::from_iter(set.iter().flat_map(|string| string.chars()));
        let max_length = if characters.len() <= SMALL_ALPHABET_SIZE { MAX_SHORT_LENGTH } else { 1 };
        let mut short_strings =
            set.iter().filter(|string| (1..=max_length).contains(&string.chars().count()));
        let mut seen = HashSet::new();
        let is_sample = set[..end].iter().any(String::is_empty)
            && short_strings.any(|string| !seen.insert(string));
        if is_sample { Self::Empty } else { Self::Layout }
    }

    pub(super) fn filter_lines(self, mut lines: Vec<String>) -> Vec<String> {
        lines.retain(|line| self == Self::Empty || !line.is_empty());
        lines
    }
}
