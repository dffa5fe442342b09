//! Base64, standard or URL-safe, padded or not: wrapped, armoured, or a list of tokens.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::scan::{ScanError, ScanResult, Scanner, get_whitespace_length};
use crate::data::Sequence;
use crate::message::{Parameter, message};

/// Maps each byte to its character in the standard base64 alphabet, or to 0.
const STANDARD_CHARS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = match byte {
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' => byte,
            b'-' => b'+',
            b'_' => b'/',
            _ => 0,
        };
        byte += 1;
    }
    table
};

/// The number of bytes inspected to distinguish tokens from wrapped lines.
const WINDOW_BYTES: usize = 1 << 14;
/// The number of zero fill bits that identifies tokens. Wrapped lines have them with probability
/// 2⁻²⁰.
const MIN_FILL_BITS: u32 = 20;
/// The starts of the boundary lines of PEM, OpenPGP, SSH and `uuencode -m`.
const BOUNDARY_PREFIXES: [&str; 5] =
    ["-----BEGIN ", "-----END ", "---- BEGIN ", "---- END ", "begin-base64 "];
/// The number of bytes that identifies a line of armour.
const LINE_PREFIX_BYTES: usize = 32;

#[derive(Default)]
pub struct Base64Scanner {
    /// Characters not yet decoded.
    pending: Vec<u8>,
    /// Whether each word is encoded separately. It is unknown until one ends inside a group.
    has_tokens: Option<bool>,
    is_armoured: bool,
    is_inside_line: bool,
    is_skipping_line: bool,
}

/// Returns the number of fill bits in `word`, if it is a complete encoding, in which they are zero.
fn count_fill_bits(word: &[u8]) -> Option<u32> {
    let suffix = word[word.len() / 4 * 4..].iter().map(|&byte| STANDARD_CHARS[usize::from(byte)]);
    STANDARD_NO_PAD.decode(Vec::from_iter(suffix)).ok().map(|_| 6 * (word.len() % 4) as u32 % 8)
}

impl Base64Scanner {
    /// Decodes the complete groups of four characters, and also the remainder if `is_end`. Errors
    /// are reported at `offset`.
    fn decode(&mut self, is_end: bool, offset: usize, out: &mut Sequence) -> Result<(), ScanError> {
        let (groups, rest) = self.pending.split_at(self.pending.len() / 4 * 4);
        let decoded = STANDARD_NO_PAD.decode_vec(groups, out.bytes_mut()).and_then(|()| {
            let rest = if is_end { STANDARD_NO_PAD.decode(rest)? } else { Vec::new() };
            out.bytes_mut().extend(rest);
            Ok(())
        });
        self.pending.drain(..if is_end { self.pending.len() } else { groups.len() });
        let message = "the base64 data ends inside a byte; is part of it missing?";
        decoded.map_err(|_| ScanError::invalid(offset, message))
    }

    /// Returns whether the pending word and those in `rest` are tokens and not wrapped lines, or
    /// `None` if more text is needed.
    fn detect_tokens(&self, rest: &str, is_last: bool) -> Result<Option<bool>, &'static str> {
        let Some(mut fill_bits) = count_fill_bits(&self.pending) else { return Ok(Some(false)) };
        let window = &rest.as_bytes()[..rest.len().min(WINDOW_BYTES)];
        let is_complete = is_last && rest.len() < WINDOW_BYTES;
        let mut joined = self.pending[self.pending.len() / 4 * 4..].to_vec();
        let pending_length = joined.len();
        for item in window.split_inclusive(|&byte| STANDARD_CHARS[usize::from(byte)] == 0) {
            let has_delimiter = STANDARD_CHARS[usize::from(item[item.len() - 1])] == 0;
            let word = &item[..item.len() - usize::from(has_delimiter)];
            if fill_bits >= MIN_FILL_BITS || !has_delimiter && !is_complete {
                break;
            }
            let Some(bit_count) = count_fill_bits(word) else { return Ok(Some(false)) };
            fill_bits += bit_count;
            joined.extend(word);
        }
        if fill_bits >= MIN_FILL_BITS || rest.len() >= WINDOW_BYTES {
            return Ok(Some(true));
        }
        // Wrapped base64 with padding is a whole number of groups.
        let has_padding = window.contains(&b'=');
        match count_fill_bits(&joined) {
            _ if !is_last => Ok(None),
            Some(_) if has_padding => Ok(Some(false)),
            Some(_) if joined.len() > pending_length => Err(
                "these lines may be separate tokens, or one wrapped text; for tokens, pad each \
                 with = to a multiple of 4 characters; for one text, remove the line ends",
            ),
            _ => Ok(Some(true)),
        }
    }

    /// Returns whether the line that starts with `prefix` is a boundary, a header or a checksum.
    fn is_armour_line(&mut self, prefix: &str) -> bool {
        let is_boundary = BOUNDARY_PREFIXES.iter().any(|boundary| prefix.starts_with(boundary));
        self.is_armoured |= is_boundary;
        is_boundary || self.is_armoured && (prefix.starts_with('=') || prefix.contains(':'))
    }
}

impl Scanner for Base64Scanner {
    fn scan(&mut self, text: &str, is_last: bool, out: &mut Sequence) -> ScanResult {
        let to_standard = |&byte: &u8| STANDARD_CHARS[usize::from(byte)];
        let (bytes, mut offset) = (text.as_bytes(), 0);
        loop {
            if !self.is_inside_line {
                let rest = &text[offset..];
                let prefix = &rest[..rest.floor_char_boundary(LINE_PREFIX_BYTES)];
                let line_end = memchr::memchr2(b'\n', b'\r', prefix.as_bytes());
                if line_end.is_none() && rest.len() < LINE_PREFIX_BYTES && !is_last {
                    return self.decode(false, offset, out).map(|()| offset);
                }
                self.is_inside_line = true;
                self.is_skipping_line =
                    self.is_armour_line(prefix[..line_end.unwrap_or(prefix.len())].trim_start());
                if self.is_skipping_line {
                    self.decode(true, offset, out)?;
                }
            }
            if self.is_skipping_line {
                offset = memchr::memchr2(b'\n', b'\r', &bytes[offset..])
                    .map_or(bytes.len(), |length| offset + length);
            }
            let rest = &bytes[offset..];
            let run_length =
                rest.iter().position(|byte| to_standard(byte) == 0).unwrap_or(rest.len());
            self.pending.extend(rest[..run_length].iter().map(to_standard));
            offset += run_length;
            match (bytes.get(offset), get_whitespace_length(text, offset)) {
                (Some(byte), Some(space_length)) => {
                    if !self.pending.len().is_multiple_of(4) && !self.is_armoured {
                        if self.has_tokens.is_none() {
                            self.decode(false, offset, out)?;
                            self.has_tokens = (self.detect_tokens(&text[offset..], is_last))
                                .map_err(|message| ScanError::invalid(offset, message))?;
                        }
                        match self.has_tokens {
                            None => return Ok(offset),
                            Some(true) => self.decode(true, offset, out)?,
                            Some(false) => {}
                        }
                    }
                    self.is_inside_line = !matches!(byte, b'\n' | b'\r');
                    offset += space_length;
                }
                (None, _) => return self.decode(is_last, offset, out).map(|()| offset),
                (Some(b'='), _) => offset += self.decode(true, offset, out).map(|()| 1)?,
                _ => {
                    let expected = message!(
                        "a base64 character; remove it, or choose another {}",
                        Parameter::new("as")
                    );
                    return self
                        .decode(false, offset, out)
                        .and(Err(ScanError::unexpected_character(text, offset, expected)));
                }
            }
        }
    }
}
