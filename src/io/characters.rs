//! Reads text as characters or as words.

use std::collections::HashMap;

use super::scan::{ScanError, ScanResult, Scanner};
use super::text::{decode_text, is_binary, split_lines};
use crate::data::text::quote_text;
use crate::data::{InputFormat, Reading, Sequence, Spelling, Symbol, Table};
use crate::error::{Error, Result};
use crate::message::{Message, Parameter, message};

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Scans the characters of an alphabet that is known in advance.
pub struct AlphabetScanner {
    /// The symbol of each code point.
    symbols: Vec<Option<u32>>,
    expected: Message,
}

impl AlphabetScanner {
    pub fn new(alphabet: &str) -> Result<(Self, Spelling)> {
        let make_error = |problem: String| {
            let example = Parameter::with_value("alphabet", "acgt");
            Error::invalid(message!("{} {problem}, as in {}", Parameter::new("alphabet"), example))
        };
        let characters: Vec<_> = alphabet.chars().collect();
        let max_character =
            characters.iter().max().ok_or_else(|| make_error("needs characters".into()))?;
        let mut symbols = vec![None; *max_character as usize + 1];
        for (&character, symbol) in characters.iter().zip(0..) {
            if symbols[character as usize].replace(symbol).is_some() {
                return Err(make_error(format!(
                    "has {character:?} twice; list each character once"
                )));
            }
        }
        let expected = message!(
            "in the alphabet {}; add it to {}",
            quote_text(alphabet),
            Parameter::new("alphabet")
        );
        Ok((Self { symbols, expected }, Spelling::from_characters(&characters)))
    }
}

impl Scanner for AlphabetScanner {
    fn scan(&mut self, text: &str, _: bool, out: &mut Sequence) -> ScanResult {
        for (offset, character) in text.char_indices().filter(|(_, c)| !LINE_ENDS.contains(c)) {
            let symbol = self.symbols.get(character as usize).copied().flatten();
            (symbol.and_then(|symbol| out.push(symbol.into()).ok()))
                .ok_or_else(|| ScanError::unexpected_character(text, offset, &self.expected))?;
        }
        Ok(text.len())
    }
}

/// Reads the characters of a file, or all of its bytes if it is not text.
pub fn read_symbols(bytes: Vec<u8>) -> Result<Sequence> {
    let text = decode_text(&bytes).ok().filter(|text| !is_binary(text));
    text.map(|text| read_characters(&text)).unwrap_or_else(|| Ok(bytes.into()))
}

/// Reads `text` in the first of these alphabets that covers it: binary, digits, DNA bases, bytes.
/// For non-ASCII text, the alphabet is the characters that occur. Trailing whitespace on a line is
/// ignored when matching the first three.
fn read_characters(text: &str) -> Result<Sequence> {
    let trimmed_lines = || split_lines(text).map(str::trim_end);
    let covers_text = |alphabet: &&str| {
        let mut is_member = [false; 256];
        alphabet.bytes().for_each(|byte| is_member[usize::from(byte)] = true);
        trimmed_lines().all(|line| line.bytes().all(|byte| is_member[usize::from(byte)]))
    };
    match ["01", "0123456789", "acgt", "ACGT"].into_iter().find(covers_text) {
        Some(alphabet) => encode_in_alphabet(alphabet, (1..).zip(trimmed_lines())),
        None if text.is_ascii() => Ok(String::from_iter(split_lines(text)).into_bytes().into()),
        None => {
            let mut occurs =
                vec![false; text.chars().max().map_or(0, |character| character as usize + 1)];
            split_lines(text)
                .flat_map(str::chars)
                .for_each(|character| occurs[character as usize] = true);
            let occurring = (0..).zip(occurs).filter_map(|(code_point, is_present)| {
                char::from_u32(code_point).filter(|_| is_present)
            });
            encode_in_alphabet(&String::from_iter(occurring), (1..).zip(split_lines(text)))
        }
    }
}

/// Encodes `fragments`, each a line number and its text, in `alphabet`.
fn encode_in_alphabet<'a>(
    alphabet: &str,
    fragments: impl Iterator<Item = (u64, &'a str)>,
) -> Result<Sequence> {
    let (mut scanner, spelling) = AlphabetScanner::new(alphabet)?;
    let mut sequence = Sequence::empty(spelling);
    for (line, fragment) in fragments {
        scanner
            .scan(fragment, true, &mut sequence)
            .map_err(|ScanError { error, .. }| error.with_line(line))?;
    }
    Ok(sequence)
}

/// Reads the whitespace-separated words of a file.
pub fn read_tokens(bytes: &[u8]) -> Result<Sequence> {
    encode_words(decode_text(bytes)?.split_whitespace())
}

/// Encodes each word as its rank in the sorted vocabulary.
fn encode_words<'a>(words: impl Iterator<Item = &'a str>) -> Result<Sequence> {
    let mut word_ids = HashMap::new();
    let intern = |word| {
        let next_id = word_ids.len() as u32;
        *word_ids.entry(word).or_insert(next_id)
    };
    let ids: Vec<_> = words.map(intern).collect();
    // An 8-byte prefix decides most comparisons without dereferencing the string.
    let prefix_key = |word: &str| {
        u64::from_be_bytes(std::array::from_fn(|index| *word.as_bytes().get(index).unwrap_or(&0)))
    };
    let mut sorted =
        Vec::from_iter(word_ids.into_iter().map(|(word, id)| (prefix_key(word), word, id)));
    sorted.sort_unstable();
    let mut ranks: Vec<Symbol> = vec![0; sorted.len()];
    sorted.iter().zip(0..).for_each(|(&(.., id), rank)| ranks[id as usize] = rank);
    let spelling = Spelling::Tokens(sorted.iter().map(|&(_, word, _)| word.into()).collect());
    Sequence::new(spelling, ids.into_iter().map(|id| ranks[id as usize]))
}

/// Reads the cells of `column` as one token each, or as characters.
pub fn read_column(
    reading: &Reading,
    format: InputFormat,
    table: &Table,
    column: usize,
) -> Result<Sequence> {
    let get_cell =
        |row| table.cell(row, column).ok_or_else(|| table.make_missing_error(row, column));
    let cells = (0..table.count_sequence_rows(column)).map(get_cell).collect::<Result<Vec<_>>>()?;
    if format == InputFormat::Tokens {
        return encode_words(cells.into_iter());
    }
    let Some(alphabet) = &reading.alphabet else { return read_characters(&cells.concat()) };
    encode_in_alphabet(
        alphabet,
        (0..table.count_sequence_rows(column)).map(|row| table.line_number(row)).zip(cells),
    )
}
