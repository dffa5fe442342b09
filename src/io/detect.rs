//! The format detector, which chooses among the candidate formats of a command.

use std::borrow::Cow;
use std::collections::HashSet;

use encoding_rs::UTF_8;

use super::columnar::check_list_layout;
use super::dump::is_dump;
use super::npy::is_npy;
use super::scan::WordWidths;
use super::text::{decode_text, is_binary, split_lines};
use crate::data::{Decimal, InputFormat, Interval, Reading};

/// The separators of list items, in addition to whitespace.
pub const SEPARATORS: [char; 2] = [',', ';'];

/// The number of leading bytes that detection inspects, except for the items of a list.
const SAMPLE_BYTES: usize = 1 << 16;
/// The maximum length of a digit run that is read as a number.
const MAX_NUMBER_LENGTH: usize = 18;
/// The maximum length of an integer in a list of symbols.
const MAX_SYMBOL_LENGTH: usize = 3;
/// The minimum number of hexadecimal words in a dump. Fewer could be arbitrary identifiers.
const MIN_HEX_WORDS: usize = 8;
/// The minimum length of the longest line of a protein. A shorter one could be a word.
const MIN_PROTEIN_LINE_LENGTH: usize = 10;
/// The maximum number of distinct words in a word list, and their maximum length in characters.
const MAX_DISTINCT_WORDS: usize = 16;
const MAX_WORD_LENGTH: usize = 12;

/// Returns the first of `candidates` that matches the input that starts with `head`, or else the
/// last. `Bytes` matches binary data, and a `.npy` file matches `Array`, `Ints` and `Numbers`.
pub fn detect_format(candidates: &[InputFormat], head: &[u8]) -> InputFormat {
    let default_format = candidates.last().copied().unwrap_or(InputFormat::Bytes);
    Detector::new(head, false, None).find_format(candidates).unwrap_or(default_format)
}

impl InputFormat {
    /// Detects the format for a command that reads text as symbols by default. Returns another
    /// format only if characters would mislead.
    pub fn detect(bytes: &[u8]) -> Self {
        use InputFormat::{Bytes, Fasta, Fastq, Hex, Numbers, Symbols};
        detect_format(&[Bytes, Fasta, Fastq, Hex, Numbers, Symbols], bytes)
    }
}

/// The start of an input, and the rule that matches each format against it.
pub struct Detector<'a> {
    head: &'a [u8],
    /// The first [`SAMPLE_BYTES`] of `head`, decoded.
    text: Cow<'a, str>,
    /// Whether the input continues after `text`.
    is_truncated: bool,
    range: Option<Interval>,
}

impl<'a> Detector<'a> {
    /// `is_truncated` is true if the input continues after `head`. `range` has the values that
    /// could occur.
    pub fn new(head: &'a [u8], is_truncated: bool, range: Option<Interval>) -> Self {
        let text = UTF_8.decode(&head[..head.len().min(SAMPLE_BYTES)]).0;
        Self { head, text, is_truncated: is_truncated || head.len() > SAMPLE_BYTES, range }
    }

    /// Returns the first of `candidates` that matches.
    ///
    /// If `Symbols` or `Numbers` is a candidate, it reads all remaining text, so another format
    /// needs evidence. Otherwise a format matches if it parses the text.
    pub fn find_format(&self, candidates: &[InputFormat]) -> Option<InputFormat> {
        use InputFormat::*;
        let needs_evidence = candidates.iter().any(|format| matches!(format, Symbols | Numbers));
        let text = self.get_complete_text().trim();
        let is_hex_dump = || is_dump(text, Hex);
        let is_match = |&format: &InputFormat| match format {
            _ if is_npy(self.head) => matches!(format, Array | Ints | Numbers),
            Bytes if needs_evidence => is_binary(&self.text),
            Bytes => !self.is_text(),
            Fasta => is_fasta(self.text.trim_start()) && !is_binary(text),
            Fastq => is_fastq(self.text.trim_start(), self.is_truncated),
            Bits => {
                (!is_hex_dump() || is_dump(text, Bits)) && self.scan_word_widths(Bits).is_some()
            }
            Hex if needs_evidence => is_hex_dump() || is_spaced_hex(text),
            Hex => is_hex_dump() || has_hex_letter(text) && self.scan_word_widths(Hex).is_some(),
            Digits if needs_evidence => is_run_of_digits(self.head),
            Digits => {
                check_list_layout(text, true).is_ok() && self.scan_word_widths(Digits).is_some()
            }
            Ints | Tokens if needs_evidence => classify_list(self.head) == Some(format),
            Ints => is_hex_dump() || self.scan_word_widths(Ints).is_some(),
            Numbers => is_number_list(text),
            Tokens | Symbols | Base64 | Array | Image | Audio => false,
        };
        candidates.iter().copied().find(is_match)
    }

    /// Returns whether control characters and decoding errors are at most 1/64 of the text.
    pub fn is_text(&self) -> bool {
        let is_utf16 = matches!(self.head, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let is_invalid = |&character: &char| {
            character == char::REPLACEMENT_CHARACTER
                || character.is_control() && !matches!(character, '\t' | '\n' | '\r')
                || is_utf16 && !character.is_ascii()
        };
        let max_invalid_count = self.head.len().min(SAMPLE_BYTES) / 64;
        !self.text.is_empty() && self.text.chars().filter(is_invalid).count() <= max_invalid_count
    }

    /// Returns the text without a last line or word that may be truncated.
    pub fn get_complete_text(&self) -> &str {
        let text = &*self.text;
        let is_near_end = |&end: &usize| self.is_truncated && end > text.len() / 2;
        let is_delimiter = |character: char| character.is_whitespace() || character == ',';
        let line_end = text.rfind(['\n', '\r']).filter(is_near_end);
        &text[..line_end.or(text.rfind(is_delimiter).filter(is_near_end)).unwrap_or(text.len())]
    }

    /// Returns the widths of the words in the text, or `None` if it does not parse as `format`.
    pub fn scan_word_widths(&self, format: InputFormat) -> Option<WordWidths> {
        let reading = Reading { range: self.range, ..Reading::from_format(format) };
        let mut stream = reading.stream(self.get_complete_text().as_bytes()).ok()?;
        while stream.next_block().ok()?.is_some() {}
        Some(stream.word_widths().unwrap_or_default())
    }
}

/// Returns whether `text` has only bases, N and whitespace.
pub fn is_dna(text: &str) -> bool {
    text.chars().all(|character| character.is_whitespace() || "acgtunACGTUN".contains(character))
}

fn has_hex_letter(text: &str) -> bool {
    text.contains(|character| matches!(character, 'a'..='f' | 'A'..='F')) && !is_dna(text)
}

/// Returns whether `text` is a header line followed by nucleotides or amino acids, not quoted email.
fn is_fasta(text: &str) -> bool {
    let mut lines = split_lines(text).map(str::trim).skip_while(|line| line.starts_with(';'));
    if !lines.next().is_some_and(|line| line.starts_with('>')) {
        return false;
    }
    let rows = lines.filter(|line| !line.starts_with(['>', ';']));
    let letters = rows.clone().flat_map(str::bytes);
    let bases = letters.clone().filter(|letter| b"acgtun-".contains(&letter.to_ascii_lowercase()));
    let are_all = |is_letter: fn(&u8) -> bool| {
        letters.clone().all(|letter| is_letter(&letter) || b"*-".contains(&letter))
    };
    let max_length = rows.map(str::len).max().unwrap_or(0);
    10 * bases.count() > 8 * letters.clone().count()
        || max_length >= MIN_PROTEIN_LINE_LENGTH && are_all(u8::is_ascii_uppercase)
        || max_length >= 3 * MIN_PROTEIN_LINE_LENGTH && are_all(u8::is_ascii_alphabetic)
}

/// Returns whether `text` is an `@` line, lines of bases, and a `+` line unless it is truncated.
fn is_fastq(text: &str, is_truncated: bool) -> bool {
    let is_bases = |line: &&str| {
        !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'.')
    };
    let mut lines = split_lines(text).skip(1).map(str::trim_end);
    text.starts_with('@')
        && lines.next().is_some_and(|line| is_bases(&line))
        && lines.find(|line| !is_bases(line)).map_or(is_truncated, |line| line.starts_with('+'))
}

/// Returns whether `text` is a dump without offsets: at least `MIN_HEX_WORDS` space-separated
/// hexadecimal words of equal width.
fn is_spaced_hex(text: &str) -> bool {
    let width = text.find(' ').filter(|width| matches!(width, 2 | 4 | 8));
    let is_word =
        |word: &str| Some(word.len()) == width && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.split_whitespace().all(is_word)
        && text.split_whitespace().nth(MIN_HEX_WORDS - 1).is_some()
        && text.contains(char::is_alphabetic)
        && text.contains(char::is_numeric)
}

/// Returns whether `text` is decimals, or lines of integers of differing widths (wrapped digits
/// have equal widths). A numeric column with a title or a few non-numeric lines also matches, so
/// that the parser reports the invalid line.
fn is_number_list(text: &str) -> bool {
    let is_number =
        |word: &str| b".,".iter().any(|&decimal_mark| Decimal::parse(word, decimal_mark).is_some());
    let words =
        Vec::from_iter(text.split_whitespace().map(|word| word.trim_end_matches([',', ';'])));
    let [first, middle @ .., _] = &words[..] else { return false };
    let rows = Vec::from_iter(split_lines(text).map(str::trim).filter(|row| !row.is_empty()));
    if !words.iter().all(|word| is_number(word)) {
        let is_padded = |row: &str| matches!(row.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let is_valid =
            |row: &str| row.len() <= MAX_NUMBER_LENGTH && is_number(row) && !is_padded(row);
        let invalid_count = rows.iter().filter(|row| !is_valid(row)).count();
        return rows.len() > 3 && invalid_count <= rows.len().div_ceil(10);
    }
    let has_fractions = words.iter().filter(|word| word.contains(['.', ','])).count() > 1;
    let is_column = rows.len() == words.len()
        && middle.iter().any(|word| word.len() != first.len())
        && words.iter().all(|word| word.len() <= MAX_NUMBER_LENGTH)
        && text.contains(|character| matches!(character, '2'..='9' | '-'));
    has_fractions || is_column
}

/// Returns whether `text` is a single run of digits, or digit runs of which one exceeds
/// `MAX_NUMBER_LENGTH`.
fn is_run_of_digits(text: &[u8]) -> bool {
    let runs = || text.split(u8::is_ascii_whitespace).filter(|run| !run.is_empty());
    runs().flatten().all(u8::is_ascii_digit)
        && (runs().nth(1).is_none() || runs().any(|run| run.len() > MAX_NUMBER_LENGTH))
}

/// Returns `Ints` for a list of small integers, and `Tokens` for one of single characters, or of
/// repeated words from a small vocabulary.
fn classify_list(bytes: &[u8]) -> Option<InputFormat> {
    let text = decode_text(bytes).ok()?;
    let is_delimiter =
        |character: char| character.is_whitespace() || SEPARATORS.contains(&character);
    let items = || text.split(is_delimiter).filter(|item| !item.is_empty());
    items().nth(1)?;
    let is_integer = |item: &str| {
        item.len() <= MAX_SYMBOL_LENGTH
            && item.parse::<i16>().is_ok_and(|value| value.to_string() == item)
    };
    let is_character = |item: &str| item.chars().nth(1).is_none();
    let has_small_vocabulary = || {
        let mut words = HashSet::new();
        let is_word = |item: &str| {
            item.chars().count() <= MAX_WORD_LENGTH
                && item.chars().all(char::is_alphabetic)
                && !item.chars().all(|character| "ACGTN".contains(character.to_ascii_uppercase()))
        };
        items()
            .all(|item| (!words.insert(item) || is_word(item)) && words.len() <= MAX_DISTINCT_WORDS)
            && items().nth(2 * words.len() - 1).is_some()
    };
    let format = if items().all(is_character) {
        // With one character per line, the text already parses as symbols.
        text.lines().find(|line| line.trim_end_matches('\r').contains(is_delimiter))?;
        if items().all(is_integer) { InputFormat::Ints } else { InputFormat::Tokens }
    } else if items().all(is_integer) {
        InputFormat::Ints
    } else {
        has_small_vocabulary().then_some(InputFormat::Tokens)?
    };
    Some(format)
}
