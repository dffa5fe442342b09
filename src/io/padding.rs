//! The zero padding in the last word of a dump without offsets, as `od -An` prints it.

use super::text::split_lines;
use crate::data::{InputFormat, Interval};

/// The word sizes in bytes, each with the field widths of its unsigned and signed decimals.
const DECIMAL_FIELD_WIDTHS: [(u32, [usize; 2]); 3] = [(2, [6, 7]), (4, [11, 12]), (8, [21, 21])];

/// The words of a dump without offsets, if they are wider than a byte.
#[derive(Clone, Copy)]
pub struct PaddedWords {
    radix: u32,
    bit_count: u32,
}

impl PaddedWords {
    /// Returns the words of `text`, if its first line has the fields of `od`. Decimal words must
    /// also span `range`, since smaller values show no padding.
    pub fn detect(text: &str, format: InputFormat, range: Option<Interval>) -> Option<Self> {
        let line = split_lines(text).next().filter(|line| line.starts_with(' '))?;
        let has_field_width = |width: usize| line.len() == width * line.split_whitespace().count();
        let is_decimal = matches!(format, InputFormat::Ints | InputFormat::Numbers);
        let (size, _) = DECIMAL_FIELD_WIDTHS.into_iter().find(|&(size, widths)| {
            if is_decimal {
                let is_wide = range.is_some_and(|range| range.high >= (1 << (8 * size - 2)).into());
                return is_wide && widths.into_iter().any(has_field_width);
            }
            // A lone hexadecimal word may look like bits or digits.
            (format == InputFormat::Hex || text.trim().len() == 2 * size as usize)
                && has_field_width(1 + 2 * size as usize)
        })?;
        Some(Self { radix: if is_decimal { 10 } else { 16 }, bit_count: 8 * size })
    }

    /// Removes the last word of `text` if a byte at either end of it is zero. Every prefix of a
    /// stream has a valid p-value, so removing a complete word is harmless.
    pub fn trim_last_word(self, text: &str) -> &str {
        let Some((prefix, word)) = text.trim_end().rsplit_once(' ') else { return text };
        let may_be_padded = |value: u64| value >> (self.bit_count - 8) == 0 || value as u8 == 0;
        let value = i128::from_str_radix(word, self.radix).map(|value| value as u64);
        if value.is_ok_and(may_be_padded) { prefix } else { text }
    }
}
