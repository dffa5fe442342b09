//! Text decoding and line splitting.

use std::borrow::Cow;
use std::io::{self, BufRead};

use crate::data::text::{make_line_error, normalise_nfc};
use crate::error::Result;

/// The error message for text in which decoding produced a replacement character.
pub const INVALID_UTF8_MESSAGE: &str = "the text is not UTF-8; save it as UTF-8";

/// Decodes `bytes` as UTF-8, or as UTF-16 with a byte-order mark, and applies [`normalise_nfc`].
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        Some(offset) => Err(make_line_error(
            1 + count_line_endings(&text.as_bytes()[..offset]),
            INVALID_UTF8_MESSAGE,
        )),
        None => Ok(normalise_nfc(text)),
    }
}

/// Returns whether `text` contains control codes below tab. Small binary samples are valid UTF-8,
/// but their values 10 and 13 are not line endings.
pub fn is_binary(text: &str) -> bool {
    text.bytes().min().is_some_and(|min_byte| min_byte < b'\t')
}

/// Splits `text` at LF, CRLF or CR.
pub fn split_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split_terminator('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// Counts the line endings in `text`: LF, CRLF or CR.
pub fn count_line_endings(text: &[u8]) -> u64 {
    let bare_returns =
        memchr::memchr_iter(b'\r', text).filter(|&offset| text.get(offset + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', text).count() + bare_returns.count()) as u64
}

/// Consumes `line_count` lines of `reader`. Returns the UTF-16 byte-order mark that it consumed with
/// them, if any, which the remaining text needs.
pub fn skip_lines(reader: &mut impl BufRead, line_count: usize) -> io::Result<&'static [u8]> {
    if line_count == 0 {
        return Ok(&[]);
    }
    let (bom, line_feed, carriage_return): (&[u8], &[u8], &[u8]) = match reader.fill_buf()? {
        [0xFF, 0xFE, ..] => (b"\xFF\xFE", b"\n\0", b"\r\0"),
        [0xFE, 0xFF, ..] => (b"\xFE\xFF", b"\0\n", b"\0\r"),
        _ => (b"", b"\n", b"\r"),
    };
    let (unit, mut skipped_count) = (&mut [0; 2][..line_feed.len()], 0);
    while skipped_count < line_count && !reader.fill_buf()?.is_empty() {
        reader.read_exact(unit)?;
        let is_bare_return = unit == carriage_return && !reader.fill_buf()?.starts_with(line_feed);
        skipped_count += usize::from(unit == line_feed || is_bare_return);
    }
    Ok(bom)
}

/// Converts text with a byte-order mark to UTF-8 without one.
pub fn convert_to_utf8(bytes: Vec<u8>) -> Vec<u8> {
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, bom_length)) if encoding == encoding_rs::UTF_8 => {
            bytes[bom_length..].to_vec()
        }
        Some((encoding, _)) => encoding.decode(&bytes).0.as_bytes().to_vec(),
        None => bytes,
    }
}

/// Removes the first `line_count` lines of `bytes`. For text, `keeps_line_numbers` leaves an empty
/// line for each.
pub fn remove_lines(bytes: Vec<u8>, line_count: usize, keeps_line_numbers: bool) -> Vec<u8> {
    if line_count == 0 {
        return bytes;
    }
    let mut bytes = if keeps_line_numbers { convert_to_utf8(bytes) } else { bytes };
    let mut rest = bytes.as_slice();
    let end = skip_lines(&mut rest, line_count).map_or(bytes.len(), |_| bytes.len() - rest.len());
    let empty_line_count = if keeps_line_numbers { count_line_endings(&bytes[..end]) } else { 0 };
    bytes.splice(..end, std::iter::repeat_n(b'\n', empty_line_count as usize));
    bytes
}
