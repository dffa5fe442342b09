//! Files with one string per line.

use super::{BlankLines, Language, Scorer};
use crate::data::{Provenance, Source};
use crate::error::Result;
use crate::io::text::{decode_text, split_lines};
use crate::message::{Message, Parameter, message};

impl Scorer {
    /// Reads the lines of `source`. Trailing whitespace is trimmed unless `alphabet` has
    /// whitespace. Also returns a note if `source` was unpacked.
    pub(crate) fn read_lines(&self, source: &Source) -> Result<(Vec<String>, Option<Message>)> {
        let (content, note) = source.load_content()?;
        let bytes = content.read()?;
        drop(content);
        let text = decode_text(&bytes).map_err(|error| error.with_context(source.name()))?;
        let keeps_whitespace =
            self.alphabet.as_ref().is_some_and(|alphabet| alphabet.contains(char::is_whitespace));
        let to_string = |line: &str| if keeps_whitespace { line } else { line.trim_end() }.into();
        Ok((split_lines(text.strip_suffix('\r').unwrap_or(&text)).map(to_string).collect(), note))
    }

    /// Like [`fit`](Self::fit), for a file with one string per line.
    pub fn fit_lines(&self, source: &Source) -> Result<Language> {
        let (lines, note) = self.read_lines(source)?;
        let blank_lines = self.blank_lines.unwrap_or_else(|| BlankLines::detect(&lines));
        let end = lines.iter().rposition(|line| !line.is_empty()).unwrap_or(0);
        let is_ambiguous = self.blank_lines.is_none() && lines[..end].iter().any(String::is_empty);
        let scorer = Self { blank_lines: Some(blank_lines), ..self.clone() };
        let mut language = scorer
            .fit(&blank_lines.filter_lines(lines))
            .map_err(|error| error.with_context(source.name()))?;
        language.provenance = Provenance::new("lines");
        language.notes.extend(note.map(|note| message!("{}: {}", source.name(), note)));
        language.notes.extend(is_ambiguous.then(|| {
            let (interpretation, alternative) = match blank_lines {
                BlankLines::Layout => ("skipped", "empty"),
                BlankLines::Empty => ("the empty string", "layout"),
            };
            let alternative = Parameter::with_value("blank_lines", alternative);
            message!("Blank lines are {interpretation}; {} changes that.", alternative)
        }));
        Ok(language)
    }
}

impl Language {
    /// Reads one string per line from `source`. Blank lines are interpreted as in the set's file.
    pub fn read(&self, source: &Source) -> Result<Vec<String>> {
        Ok(self.filter_lines(self.scorer.read_lines(source)?.0))
    }

    /// Removes the blank lines of `lines` if those of the set's file are layout.
    pub(crate) fn filter_lines(&self, lines: Vec<String>) -> Vec<String> {
        self.scorer.blank_lines.unwrap_or(BlankLines::Layout).filter_lines(lines)
    }
}
