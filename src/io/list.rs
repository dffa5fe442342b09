//! Parses delimited lists of numbers.

use std::io::Read;

use super::input::Input;
use super::quantiser::Quantiser;
use super::scan::{ScanError, ScanResult, Scanner, get_whitespace_length};
use super::text::INVALID_UTF8_MESSAGE;
use crate::data::text::quote_text;
use crate::data::{Decimal, InputFormat, Interval, Sequence};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// The maximum length of a number, and of a header line.
const MAX_WORD_BYTES: usize = 512;
const MAX_LINE_BYTES: usize = 1 << 16;

/// Skips the `#` comments and dieharder header lines at the start of a list. Returns the range that
/// `numbit` specifies.
pub fn read_header(input: &mut Input<impl Read>) -> Result<Option<Interval>> {
    const PREFIXES: [&str; 4] = ["#", "type:", "count:", "numbit:"];
    const MAX_INDENTATION: usize = 32;
    let (mut range, mut done) = (None, false);
    while !done {
        input.advance(|text, is_last| {
            let mut offset = 0;
            loop {
                offset = text.len() - text[offset..].trim_start().len();
                let rest = &text[offset..];
                let Some(prefix) = PREFIXES.into_iter().find(|&key| rest.starts_with(key)) else {
                    done = is_last || !PREFIXES.iter().any(|key| key.starts_with(rest));
                    // The first line keeps its indentation, which identifies the fields of `od`.
                    let indentation = text[..offset].bytes().rev().take_while(|&byte| byte == b' ');
                    return Ok(offset - indentation.take(MAX_INDENTATION).count());
                };
                let end = rest.find(['\n', '\r']);
                let line = &rest[..end.unwrap_or(rest.len())];
                let describe_line = |problem| format!("{} {problem}", quote_text(line));
                let make_error = |problem| ScanError::invalid(offset, describe_line(problem));
                match (prefix, line[prefix.len()..].trim()) {
                    _ if line.len() > MAX_LINE_BYTES => {
                        let error = Error::limit(describe_line("is past the limit of 64 KiB"));
                        return Err(ScanError { offset, error });
                    }
                    _ if end.is_none() && !is_last => return Ok(offset),
                    ("type:", kind) if kind != "d" => {
                        return Err(make_error("is not decimal, 'type: d'"));
                    }
                    ("numbit:", bit_count) => {
                        let bit_count = bit_count
                            .parse::<u32>()
                            .ok()
                            .filter(|bit_count| (1..=64).contains(bit_count));
                        let size =
                            1 << bit_count.ok_or_else(|| make_error("should give 1 to 64 bits"))?;
                        range = Some(Interval { low: 0.into(), high: Decimal::from(size - 1) });
                    }
                    _ => {}
                }
                offset += line.len();
            }
        })?;
    }
    Ok(range)
}

/// The role of a comma between digits.
#[derive(Clone, Copy, PartialEq)]
enum CommaRole {
    Unknown,
    Separator,
    DecimalMark,
}

pub struct ListParser {
    format: InputFormat,
    comma_role: CommaRole,
    has_parsed_number: bool,
}

fn is_separator(byte: u8) -> bool {
    // A `match` here compiles to a branch that is often mispredicted.
    static TABLE: [bool; 256] = {
        let (mut table, mut separators) =
            ([false; 256], b"\t\n\x0B\x0C\r ,;:|\"'()[]{}".as_slice());
        while let [byte, rest @ ..] = separators {
            (table[*byte as usize], separators) = (true, rest);
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Parses a short number such as `-12.5` or `1.5e+03` at the start of `bytes`, if a separator terminates it.
/// Returns the number and its length.
#[inline(always)]
fn parse_short_number(bytes: &[u8], allow_point: bool) -> Option<(Decimal, usize)> {
    /// The maximum number of digits that always fit in a `u64`.
    const MAX_DIGITS: usize = 19;
    let (sign_length, mut value, mut fraction_start) = (usize::from(bytes[0] == b'-'), 0, None);
    for (offset, &byte) in bytes[sign_length..].iter().take(MAX_DIGITS + 2).enumerate() {
        match byte {
            b'0'..=b'9' if offset < MAX_DIGITS + usize::from(fraction_start.is_some()) => {
                value = value * 10 + u64::from(byte - b'0')
            }
            b'.' if allow_point && fraction_start.is_none() && offset > 0 => {
                fraction_start = Some(offset + 1)
            }
            _ if offset == 0 => return None,
            // The general parser keeps the sign of a zero.
            _ if sign_length == 1 && value == 0 => return None,
            _ => {
                let digits = if sign_length == 0 { i128::from(value) } else { -i128::from(value) };
                let scale =
                    fraction_start.map_or(0, |fraction_start| (offset - fraction_start) as i32);
                let (exponent, suffix_length) = match bytes[sign_length + offset..] {
                    _ if is_separator(byte) => (0, 0),
                    [
                        b'e',
                        sign @ (b'+' | b'-'),
                        tens @ b'0'..=b'9',
                        ones @ b'0'..=b'9',
                        end,
                        ..,
                    ] if is_separator(end) && value != 0 => {
                        let magnitude = i32::from(10 * (tens - b'0') + (ones - b'0'));
                        (if sign == b'+' { magnitude } else { -magnitude }, 4)
                    }
                    _ => return None,
                };
                let length = sign_length + offset + suffix_length;
                return Some((Decimal::new(digits, exponent - scale), length));
            }
        }
    }
    None
}

impl ListParser {
    pub fn new(format: InputFormat) -> Self {
        Self { format, comma_role: CommaRole::Unknown, has_parsed_number: false }
    }

    /// Passes each number in `text` to `sink`, which may reject it.
    pub fn for_each_number(
        &mut self,
        text: &str,
        is_last: bool,
        mut sink: impl FnMut(Decimal) -> Result<()>,
    ) -> ScanResult {
        let (bytes, mut offset) = (text.as_bytes(), 0);
        while offset < bytes.len() {
            if is_separator(bytes[offset]) {
                offset += 1;
                continue;
            }
            let short_number =
                parse_short_number(&bytes[offset..], self.comma_role != CommaRole::DecimalMark);
            let (number, length) = match short_number {
                Some((number, length))
                    if self.comma_role == CommaRole::Separator
                        || bytes[offset + length] != b',' =>
                {
                    (number, length)
                }
                _ if let Some(space_length) = get_whitespace_length(text, offset) => {
                    offset += space_length;
                    continue;
                }
                _ => match self
                    .parse_number(&text[offset..], is_last)
                    .map_err(|error| ScanError { offset, error })?
                {
                    Some(number) => number,
                    None => break,
                },
            };
            sink(number).map_err(|error| ScanError { offset, error })?;
            (offset, self.has_parsed_number) = (offset + length, true);
        }
        Ok(offset)
    }

    /// Parses the number at the start of `text`. Returns it with its length, or `None` if more text
    /// is needed.
    fn parse_number(&mut self, text: &str, is_last: bool) -> Result<Option<(Decimal, usize)>> {
        let find_word_end = |start: usize| {
            let is_delimiter =
                |c: char| if c.is_ascii() { is_separator(c as u8) } else { c.is_whitespace() };
            let mut rest = text[start..].char_indices();
            let end = rest
                .find(|&(offset, c)| offset >= MAX_WORD_BYTES || is_delimiter(c))
                .map(|(offset, _)| start + offset);
            end.or(is_last.then_some(text.len()))
        };
        let Some(mut end) = find_word_end(0) else { return Ok(None) };
        if self.comma_role != CommaRole::Separator && text[end..].starts_with(',') {
            let Some(next_end) = find_word_end(end + 1) else { return Ok(None) };
            if text[end + 1..].starts_with(|c: char| c.is_ascii_digit()) {
                if self.comma_role == CommaRole::Unknown {
                    let classify = if self.format == InputFormat::Ints {
                        classify_integer_comma
                    } else {
                        classify_comma
                    };
                    self.comma_role = classify(&text[..next_end], text[next_end..].chars().next())?;
                }
                end = if self.comma_role == CommaRole::DecimalMark { next_end } else { end };
            }
        }
        let (word, decimal_mark) =
            (&text[..end], if self.comma_role == CommaRole::DecimalMark { b',' } else { b'.' });
        match Decimal::parse(word, decimal_mark).filter(|_| end < MAX_WORD_BYTES) {
            Some(number) => Ok(Some((number, end))),
            None if word.contains([char::REPLACEMENT_CHARACTER, '\0']) => {
                Err(Error::invalid(INVALID_UTF8_MESSAGE))
            }
            None if self.has_parsed_number => {
                Err(Decimal::make_parse_error(word, "; correct or remove it"))
            }
            None => {
                let column = Parameter::with_value("column", "NAME");
                Err(Decimal::make_parse_error(
                    word,
                    message!("; if this is a table, give {}", column),
                ))
            }
        }
    }
}

/// Like [`classify_comma`], for integers. Only an isolated `1,234` is ambiguous.
fn classify_integer_comma(pair: &str, next_character: Option<char>) -> Result<CommaRole> {
    let (left, right) = pair.trim_start_matches('-').split_once(',').unwrap_or_default();
    let is_grouped = left.len() <= 3 && !left.starts_with('0') && right.len() == 3;
    if is_grouped && matches!(next_character, Some('\n' | '\r' | '"')) {
        return Err(Error::invalid(format!(
            "{} may be one number or two; for one, remove the thousands separators; for two, put \
             a space after the comma",
            quote_text(pair)
        )));
    }
    Ok(CommaRole::Separator)
}

/// Infers the role of commas from the first comma-joined `pair` of words and the `next_character`.
fn classify_comma(pair: &str, next_character: Option<char>) -> Result<CommaRole> {
    let (left, right) = pair.split_once(',').unwrap_or_default();
    let may_be_thousands = left.len() <= 3 && !left.contains('.') && right.find('.') == Some(3);
    match next_character {
        Some(',' | ']' | ')' | '}') => Ok(CommaRole::Separator),
        _ if !may_be_thousands && Decimal::parse(pair, b',').is_none() => Ok(CommaRole::Separator),
        Some(';') if !may_be_thousands => Ok(CommaRole::DecimalMark),
        _ => Err(Error::invalid(message!(
            "{} may be one number or two; for one, add a header line and give {}; \
             for two, put a space after the comma or use {}",
            quote_text(pair),
            Parameter::with_value("column", "NAME"),
            Parameter::with_value("as", "ints")
        ))),
    }
}

impl Scanner for (ListParser, Quantiser) {
    fn scan(&mut self, text: &str, is_last: bool, out: &mut Sequence) -> ScanResult {
        self.0.for_each_number(text, is_last, |number| self.1.push(number, out))
    }
}
