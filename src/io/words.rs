//! Text in which each binary or hexadecimal word is one integer.

use super::quantiser::Quantiser;
use super::scan::{ScanError, ScanResult, Scanner};
use crate::data::Sequence;
use crate::data::text::quote_text;

/// The maximum length of a word: 64 binary digits and a prefix.
const MAX_WORD_BYTES: usize = 66;

pub struct WordScanner {
    /// 2 or 16.
    pub radix: u32,
    pub quantiser: Quantiser,
}

/// Parses `word` in `radix`, which is 2 or 16, after any `0b` or `0x` prefix.
pub fn parse_word(word: &str, radix: u32) -> Option<u64> {
    let prefixes = if radix == 2 { ["0b", "0B"] } else { ["0x", "0X"] };
    let digits = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
    u64::from_str_radix(digits, radix).ok().filter(|_| word.len() <= MAX_WORD_BYTES)
}

impl Scanner for WordScanner {
    fn scan(&mut self, text: &str, is_last: bool, out: &mut Sequence) -> ScanResult {
        let is_delimiter = |character: char| character.is_whitespace() || character == ',';
        let mut offset = 0;
        for item in text.split_inclusive(is_delimiter) {
            let word = item.trim_end_matches(is_delimiter);
            if word.len() == item.len() && word.len() <= MAX_WORD_BYTES && !is_last {
                break;
            }
            if !word.is_empty() {
                let value = parse_word(word, self.radix).ok_or_else(|| {
                    let word = quote_text(&word[..word.floor_char_boundary(MAX_WORD_BYTES)]);
                    let radix = self.radix;
                    let message = format!("{word} is not an integer of 64 bits in base {radix}");
                    ScanError::invalid(offset, message)
                })?;
                (self.quantiser.push(i128::from(value).into(), out))
                    .map_err(|error| ScanError { offset, error })?;
            }
            offset += item.len();
        }
        Ok(offset)
    }
}
