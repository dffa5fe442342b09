//! Extracts the random bits of UUIDs, whose version and variant bits are layout.

use crate::data::text::quote_text;
use crate::message::Message;

/// The length of a UUID with its hyphens.
const UUID_LENGTH: usize = 36;

/// Returns the words of `text`, without the punctuation of a list and the URN prefix.
fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let is_delimiter =
        |character: char| character.is_whitespace() || ",;\"'[]{}".contains(character);
    let words = text.split(is_delimiter).filter(|word| !word.is_empty());
    words.map(|word| word.strip_prefix("urn:uuid:").unwrap_or(word))
}

/// Parses a UUID in its form with hyphens.
fn parse_uuid(word: &str) -> Option<u128> {
    let is_valid = |(index, byte): (usize, u8)| match index {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    (word.len() == UUID_LENGTH && word.bytes().enumerate().all(is_valid))
        .then(|| u128::from_str_radix(&word.replace('-', ""), 16).ok())?
}

/// Returns whether the first word of `text` is a UUID.
pub fn starts_with_uuid(text: &str) -> bool {
    split_words(text).next().and_then(parse_uuid).is_some()
}

/// Returns the 122 random bits of each UUID in `line`, as binary digits (RFC 9562, section 5.4).
pub fn format_random_bits(line: &str) -> Result<String, Message> {
    let format_word = |word| match parse_uuid(word).map(|uuid| format!("{uuid:0128b}")) {
        Some(bits) if &bits[48..52] == "0100" && &bits[64..66] == "10" => {
            Ok([&bits[..48], &bits[52..64], &bits[66..]].concat())
        }
        _ => Err(Message::from(format!(
            "{} is not a random UUID (version 4); other versions hold a time or a hash, so \
             extract their random digits",
            quote_text(word)
        ))),
    };
    split_words(line).map(format_word).collect()
}
