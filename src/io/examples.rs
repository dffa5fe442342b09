//! Parses lists of example strings: Abbadingo files, or one string per line.

use super::text::{decode_text, split_lines};
use crate::data::text::{make_line_error, quote_text};
use crate::data::{Example, Examples};
use crate::error::{Error, Result};

/// The maximum alphabet size that a file may declare.
const MAX_SYMBOLS: usize = 1 << 16;

fn split_fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'))
        .filter(|field| !field.is_empty())
}

fn parse_header(line: &str) -> Option<(usize, usize)> {
    let [string_count, alphabet_size] = split_fields(line).collect::<Vec<_>>()[..] else {
        return None;
    };
    string_count.parse().ok().zip(alphabet_size.parse().ok())
}

/// Returns the lines that are neither blank nor comments, with their line numbers.
fn enumerate_content_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..)
        .zip(split_lines(text))
        .filter(|(_, text)| split_fields(text).next().is_some_and(|text| !text.starts_with('#')))
}

impl Examples {
    /// Parses one string of characters per line, ignoring trailing blank lines.
    pub(crate) fn from_lines(bytes: &[u8]) -> Result<Self> {
        Ok(Self::from_strings(
            split_lines(decode_text(bytes)?.trim_end_matches(['\n', '\r']))
                .map(|line| (line, None)),
        ))
    }

    /// Parses an Abbadingo file, or else one string of characters per line.
    pub(crate) fn from_abbadingo_or_lines(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes)?;
        if enumerate_content_lines(&text)
            .next()
            .is_some_and(|(_, line)| parse_header(line).is_some())
        {
            return Self::from_abbadingo(bytes);
        }
        Ok(Self::from_strings(split_lines(text.trim_end()).map(|line| (line.trim(), None))))
    }

    /// Parses a header line `count alphabet`, then `label length symbols…` for each string. The
    /// label is 1 for accepted, 0 for rejected, and −1 or ? for unknown.
    pub fn from_abbadingo(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes)?;
        let mut rows = enumerate_content_lines(&text);
        let (header_line, row) = rows.next().ok_or_else(|| Error::invalid("the file is empty"))?;
        let (string_count, alphabet_size) = parse_header(row).ok_or_else(|| {
            let expected = "the number of strings and the size of the alphabet, such as '100 2'";
            make_line_error(header_line, format!("{} should be {expected}", quote_text(row)))
        })?;
        if alphabet_size > MAX_SYMBOLS {
            return Err(Error::limit(format!(
                "the limit is {MAX_SYMBOLS} symbols, not {alphabet_size}"
            ))
            .with_line(header_line));
        }
        let mut examples = Self::default();
        for (line, row) in rows {
            examples
                .push_row(line, row, alphabet_size)
                .map_err(|message| make_line_error(line, message))?;
        }
        let actual_count = examples.strings().len();
        if actual_count != string_count {
            let message = format!(
                "the header counts {string_count} strings, but {actual_count} follow; correct it"
            );
            return Err(make_line_error(header_line, message));
        }
        Ok(examples)
    }

    fn push_row(&mut self, line: u64, row: &str, alphabet_size: usize) -> Result<(), String> {
        let mut fields = split_fields(row);
        let label = match fields.next().unwrap_or_default() {
            "1" => Some(true),
            "0" => Some(false),
            "-1" | "?" => None,
            other => {
                return Err(format!("the label {} is not 1 or 0; correct it", quote_text(other)));
            }
        };
        let length: usize = (fields.next().and_then(|length| length.parse().ok()))
            .ok_or("the string's length should follow its label, as in '1 3 0 1 1'")?;
        let mut string = Vec::new();
        for symbol in fields {
            // The header declares all numeric symbols, whether or not they occur.
            if self.symbols().is_empty() && symbol.parse::<usize>().is_ok() {
                (0..alphabet_size).for_each(|number| _ = self.intern_symbol(&number.to_string()));
            }
            string.push(self.intern_symbol(symbol));
            if self.symbols().len() > alphabet_size {
                return Err(format!(
                    "{} is not one of the header's {alphabet_size} symbols, which count from 0 and are \
                     separated by spaces",
                    quote_text(symbol)
                ));
            }
        }
        if string.len() != length {
            return Err(format!("the length is {length}, but {} symbols follow", string.len()));
        }
        self.push(Example { line, label, string });
        Ok(())
    }
}
