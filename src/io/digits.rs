//! Text in which each binary, decimal or hexadecimal digit is a symbol.

use super::quantiser::make_range_spelling;
use super::scan::{ScanError, ScanResult, Scanner, WordWidths, get_whitespace_length};
use crate::data::{InputFormat, Interval, Sequence, Spelling};
use crate::error::Result;
use crate::message::{Parameter, message};

/// Marks a byte that has no symbol in a byte-to-symbol table.
pub const NO_SYMBOL: u8 = u8::MAX;

/// Appends the symbols of the longest prefix of `text` that `symbols` maps, and returns its length.
#[inline]
pub fn translate_run(text: &[u8], symbols: &[u8; 256], out: &mut Sequence) -> usize {
    let to_symbol = |&byte: &u8| symbols[usize::from(byte)];
    let run_length =
        text.iter().position(|byte| to_symbol(byte) == NO_SYMBOL).unwrap_or(text.len());
    out.bytes_mut().extend(text[..run_length].iter().map(to_symbol));
    run_length
}

pub struct DigitScanner {
    format: InputFormat,
    radix: u32,
    range: Option<Interval>,
    symbols: [u8; 256],
    widths: WordWidths,
    /// The number of digits so far in the current word, and whether it began with `0x`.
    width: u64,
    has_prefix: bool,
    seen_point: bool,
}

impl DigitScanner {
    pub fn new(format: InputFormat, range: Option<Interval>) -> Result<(Self, Spelling)> {
        let full_spelling = match format {
            InputFormat::Bits => Spelling::Bits,
            InputFormat::Digits => Spelling::Digits,
            _ => Spelling::Hex,
        };
        let radix = full_spelling.alphabet().size() as u32;
        let restricted =
            range.map(|range| make_range_spelling(range, radix as u8 - 1, format)).transpose()?;
        let spelling = restricted
            .filter(|restricted| restricted.alphabet() != full_spelling.alphabet())
            .unwrap_or(full_spelling);
        let first_digit = spelling.first_integer().unwrap_or_default() as u32;
        let symbols = std::array::from_fn(|byte| {
            let symbol = char::from(byte as u8)
                .to_digit(radix)
                .and_then(|digit| digit.checked_sub(first_digit));
            let symbol =
                symbol.filter(|&symbol| u64::from(symbol) <= spelling.alphabet().max_symbol());
            symbol.map_or(NO_SYMBOL, |symbol| symbol as u8)
        });
        let (widths, width, has_prefix, seen_point) = Default::default();
        Ok((
            Self { format, radix, range, symbols, widths, width, has_prefix, seen_point },
            spelling,
        ))
    }

    fn end_word(&mut self) {
        self.widths.add_word(std::mem::take(&mut self.width));
        self.has_prefix = false;
    }

    fn make_error(&self, text: &str, offset: usize) -> ScanError {
        let character = char::from(text.as_bytes()[offset]);
        let message = match self.range {
            Some(range) if character.is_digit(self.radix) => {
                message!(
                    "{character} is outside the range {range}; widen {}",
                    Parameter::new("range")
                )
            }
            _ if character == '.' => message!(
                "a second '.'; for a list of decimals, use {}",
                Parameter::with_value("as", "numbers")
            ),
            _ => {
                let advice = message!("remove it, or choose another {}", Parameter::new("as"));
                let expected = match self.format {
                    InputFormat::Bits => message!("0 or 1; {}", advice),
                    InputFormat::Digits => message!("a decimal digit; {}", advice),
                    _ => {
                        "a hexadecimal digit; give the digits alone, as `xxd -p` writes them".into()
                    }
                };
                return ScanError::unexpected_character(text, offset, expected);
            }
        };
        ScanError::invalid(offset, message)
    }
}

impl Scanner for DigitScanner {
    fn scan(&mut self, text: &str, is_last: bool, out: &mut Sequence) -> ScanResult {
        let (bytes, mut offset) = (text.as_bytes(), 0);
        while offset < bytes.len() {
            if self.width == 0 && !self.has_prefix {
                match bytes[offset..] {
                    [b'0'] if !is_last => return Ok(offset),
                    [b'0', b'x' | b'X', ..] => (offset, self.has_prefix) = (offset + 2, true),
                    [b'0', b'b', ..] if self.radix == 2 => {
                        (offset, self.has_prefix) = (offset + 2, true)
                    }
                    _ => {}
                }
            }
            let run_length = translate_run(&bytes[offset..], &self.symbols, out);
            (offset, self.width) = (offset + run_length, self.width + run_length as u64);
            offset += match bytes.get(offset) {
                None => break,
                Some(b' ' | b'\n' | b'\r' | b',') => 1,
                Some(b'.') if !std::mem::replace(&mut self.seen_point, true) => 1,
                Some(_) => get_whitespace_length(text, offset)
                    .ok_or_else(|| self.make_error(text, offset))?,
            };
            self.end_word();
        }
        if is_last {
            self.end_word();
        }
        Ok(offset)
    }

    fn word_widths(&self) -> Option<WordWidths> {
        Some(self.widths)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use crate::data::{InputFormat, Reading};

    #[test]
    fn common_hex_word_width_is_independent_of_read_boundaries() {
        let cases = [("0xab 0xcd", Some(2)), ("abcd\n0123\nef", Some(4)), ("ab c de", None)];
        for (text, width) in cases {
            for (front, back) in
                (0..text.len()).map(|split_index| text.as_bytes().split_at(split_index))
            {
                let mut stream =
                    Reading::from_format(InputFormat::Hex).stream(front.chain(back)).unwrap();
                while stream.next_block().unwrap().is_some() {}
                assert_eq!(stream.word_widths().unwrap().common_width(), width);
            }
        }
    }
}
