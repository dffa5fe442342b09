//! Removes the layout around the values in a text, which its first lines determine.

use super::columnar::check_list_layout;
use super::dump::{DumpParser, WINDOW_BYTES, is_dump};
use super::padding::PaddedWords;
use super::scan::{ScanError, ScanResult};
use super::uuid::{format_random_bits, starts_with_uuid};
use crate::data::{InputFormat, Interval};
use crate::error::Error;
use crate::message::{Parameter, message};

enum Layout {
    Plain,
    Dump(DumpParser),
    DumpWithoutOffsets(PaddedWords),
    Uuids,
}

/// Passes only the data words of a dump, or the random bits of UUIDs, to a scanner. Other text
/// passes through unchanged.
pub struct LayoutFilter {
    format: InputFormat,
    /// Whether the numbers are samples of a stream. Then similar columns are one sequence, and an
    /// incomplete last word of a dump is no sample.
    is_stream: bool,
    /// The values that could occur in a stream.
    range: Option<Interval>,
    layout: Option<Layout>,
}

impl LayoutFilter {
    pub fn new(format: InputFormat) -> Self {
        Self { format, is_stream: false, range: None, layout: None }
    }

    pub fn for_stream(format: InputFormat, range: Option<Interval>) -> Self {
        Self { is_stream: true, range, ..Self::new(format) }
    }

    /// Returns the layout of the input that starts with `text`.
    fn detect_layout(&self, text: &str, is_last: bool) -> Result<Layout, ScanError> {
        let window = &text[..text.floor_char_boundary(WINDOW_BYTES)];
        let select_word_layout = || {
            let words = PaddedWords::detect(window, self.format, self.range);
            words.filter(|_| self.is_stream).map_or(Layout::Plain, Layout::DumpWithoutOffsets)
        };
        match self.format {
            _ if is_dump(window, self.format) => {
                Ok(Layout::Dump(DumpParser::new(self.format, self.is_stream)))
            }
            InputFormat::Bits if starts_with_uuid(window) => Ok(Layout::Uuids),
            _ if starts_with_uuid(window) => {
                let advice = Parameter::with_value("as", "bits");
                let message =
                    message!("these are UUIDs; give {} to read their random bits", advice);
                Err(ScanError::invalid(0, message))
            }
            InputFormat::Ints | InputFormat::Numbers => {
                let is_complete = is_last && text.len() < WINDOW_BYTES;
                let end = if is_complete {
                    window.len()
                } else {
                    window.rfind(['\n', '\r']).unwrap_or(0)
                };
                check_list_layout(&window[..end], self.is_stream)
                    .map_err(|message| ScanError::invalid(0, message))?;
                Ok(select_word_layout())
            }
            _ => Ok(select_word_layout()),
        }
    }

    /// Like [`Scanner::scan`](super::scan::Scanner::scan). `is_truncated` means that reading the
    /// remaining input failed.
    pub fn scan(
        &mut self,
        text: &str,
        (is_last, is_truncated): (bool, bool),
        mut scan: impl FnMut(&str, bool) -> ScanResult,
    ) -> ScanResult {
        if self.layout.is_none() && (is_last || is_truncated || text.len() >= WINDOW_BYTES) {
            self.layout = Some(self.detect_layout(text, is_last)?);
        }
        let mut dump_parser = match &mut self.layout {
            None => return Ok(0),
            Some(Layout::Plain) => return scan(text, is_last),
            Some(Layout::DumpWithoutOffsets(words)) => {
                // The last word so far is withheld until more input or the end follows.
                let last_start = text.trim_end().rfind(' ');
                let end = last_start.filter(|start| text.len() - start < WINDOW_BYTES);
                return match is_last {
                    true => scan(words.trim_last_word(text), true).map(|_| text.len()),
                    false => scan(&text[..end.unwrap_or(text.len())], false),
                };
            }
            Some(Layout::Dump(parser)) => Some(parser),
            Some(Layout::Uuids) => None,
        };
        let mut position = 0;
        // A line is parsed with its successor, whose offset gives its length.
        while position < text.len()
            && let Some((line, end)) = find_line(text, position, is_last)?
            && let Some((next_line, _)) = find_line(text, end, is_last)?
        {
            let values = match &mut dump_parser {
                Some(parser) => parser.parse_line(line, next_line),
                None => format_random_bits(line).map(Into::into),
            };
            let values = values.map_err(|message| ScanError::invalid(position, message))?;
            scan(&values, true).map_err(|error| ScanError { offset: position, ..error })?;
            position = end;
        }
        Ok(position)
    }
}

/// Returns the line of `text` at `start` and the start of the next, unless it is incomplete.
fn find_line(text: &str, start: usize, is_last: bool) -> Result<Option<(&str, usize)>, ScanError> {
    let rest = &text[start..];
    let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes());
    let (line, suffix) = rest.split_at(length.unwrap_or(rest.len()));
    if line.len() > WINDOW_BYTES {
        let message = "a line of this dump or list exceeds the limit of 2 KiB; print shorter lines";
        return Err(ScanError { offset: start, error: Error::limit(message) });
    }
    let ending_length = if suffix.starts_with("\r\n") { 2 } else { suffix.len().min(1) };
    Ok((length.is_some() || is_last).then_some((line, start + line.len() + ending_length)))
}
