//! Parses the output of `xxd`, `od` and `hexdump`, skipping its offsets and text column.

use std::borrow::Cow;
use std::ops::Range;

use super::text::split_lines;
use crate::data::InputFormat;
use crate::data::text::quote_text;
use crate::message::{Message, Parameter, message};

/// The number of bytes inspected to detect a dump, and the maximum length of a dump line.
pub const WINDOW_BYTES: usize = 1 << 11;
/// The valid numbers of digits in an offset.
const OFFSET_WIDTHS: Range<usize> = 4..17;
/// The possible radices of an offset.
const RADICES: [u32; 3] = [16, 8, 10];
/// The possible sizes of a word, in bytes.
const WORD_SIZES: [u64; 4] = [1, 2, 4, 8];
/// The number of lines after the first whose offsets identify a dump.
const CHECKED_LINE_COUNT: usize = 3;

/// One line of a dump.
struct Row<'a> {
    offset: &'a str,
    /// Whether a colon ends the offset. If so, as in `xxd`, the text column has no delimiter.
    has_colon: bool,
    /// The data words.
    data: &'a str,
}

fn split_offset(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    line.split_at(line.bytes().take(OFFSET_WIDTHS.end).take_while(u8::is_ascii_hexdigit).count())
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (offset, suffix) = split_offset(line);
        let (has_colon, rest) =
            suffix.strip_prefix(':').map_or((false, suffix), |rest| (true, rest));
        let data = rest.split(|c| !has_colon && matches!(c, '|' | '>')).next()?;
        (OFFSET_WIDTHS.contains(&offset.len())
            && rest.chars().next().is_none_or(char::is_whitespace))
        .then_some(Self { offset, has_colon, data })
    }

    fn count_words(&self) -> u64 {
        self.data.split_whitespace().count() as u64
    }

    /// Returns the number of bytes from this row to `next_row` in `radix`, if both offsets are
    /// valid in it.
    fn compute_step(&self, next_row: &Row, radix: u32) -> Option<u64> {
        let parse_offset = |offset| u64::from_str_radix(offset, radix).ok();
        parse_offset(next_row.offset)?.checked_sub(parse_offset(self.offset)?)
    }

    /// Returns whether the offset of `next_row` is that of this row plus the size of its words.
    fn is_followed_by(&self, next_row: &Row, radix: u32) -> bool {
        let (word_count, is_end) = (self.count_words(), next_row.count_words() == 0);
        self.compute_step(next_row, radix).is_some_and(|step| {
            let fits_size =
                |&size: &u64| step.div_ceil(size) == word_count && (is_end || step % size == 0);
            WORD_SIZES.iter().any(fits_size)
        })
    }
}

/// Returns whether `text` starts with a dump rather than plain rows of numbers.
pub fn is_dump(text: &str, format: InputFormat) -> bool {
    let window = text[..text.floor_char_boundary(WINDOW_BYTES)].trim_start();
    let mut lines = split_lines(window).filter(|line| !line.trim().is_empty());
    let Some(first_row) = lines.next().and_then(Row::parse) else { return false };
    let (offset, mut words) = (first_row.offset, first_row.data.split_whitespace());
    let (is_padded, is_zero) = (offset.starts_with('0'), offset.bytes().all(|digit| digit == b'0'));
    if first_row.count_words() == 0 {
        return false;
    }
    if first_row.has_colon || format == InputFormat::Bits {
        return first_row.has_colon && is_padded && offset.len() >= 7;
    }
    // Only the offsets of `od`, of 6 or 7 digits, can be as wide as all its words.
    let is_distinct =
        words.any(|word| word.len() != offset.len()) || is_zero && matches!(offset.len(), 6 | 7);
    if !is_distinct || format != InputFormat::Hex && (!is_padded || offset.len() < 6) {
        return false;
    }
    if lines.clone().next().is_some_and(|line| line.trim() == "*") {
        return is_padded;
    }
    let parse_row = |line| Row::parse(line).filter(|row| row.offset.len() == offset.len());
    // A dump that starts at 0 needs one more offset as evidence.
    let later_rows = lines.map_while(parse_row).take(if is_zero { 1 } else { CHECKED_LINE_COUNT });
    let rows = Vec::from_iter([first_row].into_iter().chain(later_rows));
    let has_valid_steps =
        |&radix: &u32| rows.array_windows().all(|[row, next]| row.is_followed_by(next, radix));
    let has_evidence = match &rows[..] {
        [_] => false,
        [_, last_row] => {
            is_zero || is_padded && last_row.count_words() == 0 || rows[0].count_words() > 1
        }
        _ => is_padded || rows[0].count_words() > 1,
    };
    has_evidence && RADICES.iter().any(has_valid_steps)
}

/// Extracts the data words from the successive lines of a dump.
pub struct DumpParser {
    format: InputFormat,
    /// Whether to drop an incomplete last word of decimal digits.
    drops_partial_number: bool,
    /// The width of the data column of `xxd`, in bytes.
    data_width: Option<usize>,
    /// The radices that agree with the offsets so far.
    radices: Vec<u32>,
    /// The error for the next line, if its offset is invalid.
    offset_error: Option<Message>,
}

fn format_hint() -> Message {
    message!(
        "print it with `od -v -tx1` and read it {}, or give the file itself",
        Parameter::with_value("as", "hex")
    )
}

impl DumpParser {
    pub fn new(format: InputFormat, drops_partial_number: bool) -> Self {
        let radices = RADICES.into();
        Self { format, drops_partial_number, data_width: None, radices, offset_error: None }
    }

    /// Returns the data words of `line`, without the padding that the offset of `next_line` shows.
    /// Fails unless its offset follows the previous line's and its words match the format.
    pub fn parse_line<'a>(
        &mut self,
        line: &'a str,
        next_line: &str,
    ) -> Result<Cow<'a, str>, Message> {
        if let Some(error) = self.offset_error.take() {
            return Err(error);
        }
        if line.trim().is_empty() {
            return Ok("".into());
        }
        let row = self.parse_row(line)?;
        let (word_count, data) = (row.count_words(), row.data.trim_end());
        let Some(next_row) = Row::parse(next_line).filter(|_| word_count > 0) else {
            return Ok(data.into());
        };
        let digit_count = data.split_whitespace().map(str::len).sum::<usize>() as u64;
        let byte_count = match self.format {
            InputFormat::Bits => digit_count / 8,
            InputFormat::Hex => digit_count / 2,
            // `od` prints decimal words in fields whose width depends on their size.
            _ => {
                let size_index =
                    [5, 8, 12].partition_point(|&width| width * word_count < data.len() as u64);
                word_count * WORD_SIZES[size_index]
            }
        };
        let is_decimal = matches!(self.format, InputFormat::Ints | InputFormat::Numbers);
        let compute_padding =
            |&radix: &u32| byte_count.checked_sub(row.compute_step(&next_row, radix)?);
        if next_row.count_words() == 0 && !row.has_colon {
            // Offsets of 6 digits are those of `od -Ax`.
            let radices =
                self.radices.iter().filter(|&&radix| radix == 16 || row.offset.len() != 6);
            let remove = |padding| self.remove_padding(data, byte_count / word_count, padding);
            // Random bytes are rarely zero, so the radix with the most padding is the true one.
            let paddings = radices.filter_map(compute_padding);
            if let Some(data) =
                paddings.filter(|&padding| remove(padding).is_some()).max().and_then(remove)
            {
                return Ok(data);
            }
        }
        self.radices.retain(|radix| compute_padding(radix) == Some(0));
        if self.radices.is_empty() && !is_decimal {
            let offset = next_row.offset;
            self.offset_error = Some(message!(
                "the offset {offset} is not {byte_count} bytes after the previous one; {}",
                format_hint()
            ));
        }
        Ok(data.into())
    }

    /// Removes `padding` zero bytes from the last word of `data`, whose words have `word_size` bytes
    /// in either byte order. Returns `None` if the word has no such padding.
    fn remove_padding<'a>(
        &self,
        data: &'a str,
        word_size: u64,
        padding: u64,
    ) -> Option<Cow<'a, str>> {
        let (prefix, word) = data.rsplit_once(char::is_whitespace)?;
        if padding == 0 || padding >= word_size {
            return (padding == 0).then_some(data.into());
        }
        if self.format == InputFormat::Hex {
            let zeros = "00".repeat(padding as usize);
            let digits = word.strip_prefix(&zeros).or(word.strip_suffix(&zeros))?;
            return Some(format!("{prefix} {digits}").into());
        }
        let value: i128 = word.parse().ok()?;
        (value >> (8 * (word_size - padding)) == 0 || value % (1 << (8 * padding)) == 0)
            .then_some(if self.drops_partial_number { prefix } else { data }.into())
    }

    /// Parses `line` as a row without its text column. Fails unless its words match the format.
    fn parse_row<'a>(&mut self, line: &'a str) -> Result<Row<'a>, Message> {
        let mut row = Row::parse(line).ok_or_else(|| match line.trim() {
            "*" => "this dump omits repeated lines; print it with `od -v`, `hexdump -v` or \
                    `xxd` without -a"
                .into(),
            line => {
                message!(
                    "{} has no offset, as the lines of this dump do; {}",
                    quote_text(line),
                    format_hint()
                )
            }
        })?;
        if row.has_colon {
            let width = *self.data_width.get_or_insert_with(|| find_data_width(row.data));
            row.data = &row.data[..row.data.floor_char_boundary(width)];
        }
        let mut words = row.data.split_whitespace();
        let first_width = words.clone().next().map_or(0, str::len);
        let matches_format = |word: &str| match self.format {
            InputFormat::Bits => word.len().is_multiple_of(8),
            InputFormat::Hex => {
                row.has_colon || word.len() == first_width && matches!(first_width, 2 | 4 | 8 | 16)
            }
            // Octal and hexadecimal words are padded with zeros, and decimal ones are not.
            InputFormat::Ints | InputFormat::Numbers => {
                !row.has_colon && !matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..])
            }
            _ => false,
        };
        match words.find(|word| !matches_format(word)) {
            Some(word) => Err(message!(
                "this is a dump, whose word {} does not match {}; {}",
                quote_text(word),
                Parameter::with_value("as", self.format),
                format_hint()
            )),
            None => Ok(row),
        }
    }
}

/// Returns the width of the data in a row of `xxd`. Two spaces follow it, and then at most a
/// character per byte. `xxd -e` also has spaces before an incomplete word.
fn find_data_width(data: &str) -> usize {
    let ends_data = |&index: &usize| {
        let digit_count = data[..index].bytes().filter(u8::is_ascii_hexdigit).count();
        digit_count > 0 && data[index..].trim().chars().count() <= digit_count / 2
    };
    data.match_indices("  ").map(|(index, _)| index).find(ends_data).unwrap_or(usize::MAX)
}
