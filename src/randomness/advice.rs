//! Suggests the parameters that read an input, with the values that its start shows.

use std::collections::BTreeSet;

use crate::data::{Decimal, InputFormat, Interval, Sequence, Spelling};
use crate::io::text::split_lines;
use crate::io::{detect_format, is_dna, parse_word, split_cells};
use crate::message::{Message, Parameter, message};

/// The minimum number of values from which a bit width is inferred.
const MIN_VALUE_COUNT: usize = 32;
/// The maximum number of words in a suggested vocabulary.
const MAX_VOCABULARY_SIZE: usize = 64;
const RANGE_HINT: &str = "where A..B are the values that could occur, not just those that did";

/// Returns the advice to set `as` to `format`.
pub fn suggest_format(format: impl ToString) -> Parameter {
    Parameter::with_value("as", format)
}

/// Returns the advice to set `range`.
pub fn suggest_range() -> Parameter {
    Parameter::with_value("range", "A..B")
}

/// Returns the advice to set `bins`.
pub fn suggest_bins() -> Parameter {
    Parameter::with_value("bins", "N")
}

/// Returns the advice to set `alphabet`.
pub fn suggest_alphabet() -> Parameter {
    Parameter::with_value("alphabet", "CHARS")
}

/// Returns the advice to set `as` to `format`, and `range`.
fn suggest_format_and_range(format: &str) -> Message {
    message!("{} {}", suggest_format(format), suggest_range())
}

/// Returns the advice to set `range` to all values with as many bits as `max_value`.
fn suggest_bit_range(max_value: u64) -> Parameter {
    Parameter::with_value("range", format!("0..{}", u64::MAX >> max_value.max(1).leading_zeros()))
}

/// Returns the advice to give each of `values` a bin, if they are few and evenly spaced with gaps,
/// as −1 and 1 are.
fn suggest_spaced_values(values: &[i128]) -> Option<Message> {
    let distinct = Vec::from_iter(BTreeSet::from_iter(values));
    let [low, second, ..] = distinct[..] else { return None };
    let step = second.checked_sub(*low).filter(|&step| step > 1)?;
    let is_spaced = distinct.array_windows().all(|[a, b]| b.checked_sub(**a) == Some(step));
    let range = Parameter::with_value("range", format!("{low}..{}", distinct.last()?));
    (is_spaced && values.len() >= 8 * distinct.len())
        .then(|| message!("{} {}", range, Parameter::with_value("bins", distinct.len())))
}

/// Returns advice after a rejection, if the first `symbols` use only a part of their range.
pub fn suggest_narrower_range(symbols: &Sequence) -> Option<Message> {
    let first =
        symbols.spelling().first_integer().filter(|_| *symbols.spelling() != Spelling::Bytes)?;
    let values = Vec::from_iter(symbols.iter().map(|symbol| first + i128::from(symbol)));
    if let Some(advice) = suggest_spaced_values(&values) {
        return Some(message!("If only the evenly spaced values seen can occur, give {}.", advice));
    }
    let max_value =
        symbols.iter().max().filter(|_| first == 0 && values.len() >= MIN_VALUE_COUNT)?;
    (max_value > 0 && max_value.leading_zeros() > symbols.alphabet().max_symbol().leading_zeros())
        .then(|| {
            let bit_count = max_value.ilog2() + 1;
            message!(
                "The first values have at most {bit_count} bits. If no more can occur, give {}.",
                suggest_bit_range(max_value)
            )
        })
}

/// Returns the advice to read the words of `text` as numbers in `format`, which is bits or
/// hexadecimal, if they differ in width and none has a leading zero.
pub fn suggest_word_range(text: &str, format: InputFormat) -> Option<Message> {
    const MIN_WORD_COUNT: usize = 8;
    let radix = if format == InputFormat::Bits { 2 } else { 16 };
    let words = text.split(|character: char| character.is_whitespace() || character == ',');
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let parse_unpadded = |word: &&str| {
        let prefix = if radix == 2 { "0b" } else { "0x" };
        let digits = word.strip_prefix(prefix).unwrap_or(word);
        parse_word(word, radix).filter(|_| digits == "0" || !digits.starts_with('0'))
    };
    let max_value =
        words.iter().map(parse_unpadded).collect::<Option<Vec<_>>>()?.into_iter().max()?;
    (words.len() >= MIN_WORD_COUNT && words.iter().any(|word| word.len() != words[0].len())).then(|| {
        message!(
            "these words differ in width and have no leading zeros; give {} {}, with the values \
             that could occur, to test each as a number in base {radix}",
            suggest_format(format),
            suggest_bit_range(max_value)
        )
    })
}

/// Returns the advice to read `head` as raw samples wider than a byte, if they all lie in `range`
/// or, without one, leave more of their high bits unused than bytes do.
pub fn suggest_sample_type(head: &[u8], range: Option<Interval>) -> Option<Message> {
    let mut best = None;
    // The bytes set the fraction of used bits to beat.
    let mut min_fraction = f64::from(8 - head.iter().max()?.leading_zeros()) / 8.0;
    for (width, order) in [2, 4, 8].into_iter().flat_map(|width| [(width, "le"), (width, "be")]) {
        let to_word = |bytes: &[u8]| {
            let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
            if order == "le" { bytes.iter().rfold(0, append) } else { bytes.iter().fold(0, append) }
        };
        let words = Vec::from_iter(head.chunks_exact(width).map(to_word));
        if words.len() < MIN_VALUE_COUNT || words.iter().all(|&word| word == words[0]) {
            continue;
        }
        let bit_count = 8 * width as u32;
        let suggest_type =
            |kind| Parameter::with_value("dtype", format!("{kind}{bit_count}{order}"));
        let to_signed = |word: u64| (word << (64 - bit_count)) as i64 >> (64 - bit_count);
        let to_float = |&word: &u64| match width {
            4 => f32::from_bits(word as u32).into(),
            _ => f64::from_bits(word),
        };
        let max_word = *words.iter().max()?;
        let fraction = f64::from(64 - max_word.leading_zeros()) / f64::from(bit_count);
        if width > 2 && words.iter().map(to_float).all(|float| (1e-9..1.0).contains(&float)) {
            let [range, bins] = [("range", "0..1"), ("bins", "256")]
                .map(|(name, value)| Parameter::with_value(name, value));
            best = Some(message!("{} {} {}", suggest_type('f'), range, bins));
            min_fraction = 0.0;
        } else if let Some(range) = range {
            if words.iter().all(|&word| range.contains(i128::from(to_signed(word)).into())) {
                best = Some(suggest_type('i').into());
            } else if words.iter().all(|&word| range.contains(i128::from(word).into())) {
                best = Some(suggest_type('u').into());
            }
        } else if fraction < min_fraction {
            best = Some(message!("{} {}", suggest_type('u'), suggest_bit_range(max_word)));
            min_fraction = fraction;
        }
    }
    best
}

/// Returns the advice to read the last numeric column of `text` that is no index, if `text` is a
/// table with a header or with other columns than numbers in `range`.
pub fn suggest_column(text: &str, range: Option<Interval>) -> Option<Message> {
    let lines = Vec::from_iter(split_lines(text).filter(|line| !line.trim().is_empty()));
    // The first line may be a header, and a delimited cell may contain spaces.
    let body = lines.get(1..).filter(|body| body.len() > 1)?;
    let is_delimited = |delimiter: &char| {
        lines.iter().all(|line| line.trim().trim_end_matches(*delimiter).contains(*delimiter))
    };
    let delimiter = ['\t', ';', '|', ','].into_iter().find(is_delimited);
    let rows = Vec::from_iter(body.iter().map(|line| match delimiter {
        Some(delimiter) => {
            line.split(delimiter).map(|cell| cell.trim_matches([' ', '"'])).collect()
        }
        None => split_cells(line),
    }));
    let column_count = rows[0].len();
    if column_count < 2 || rows.iter().any(|row| row.len() != column_count) {
        return None;
    }
    let parse_column = |index: usize| {
        let parse_cell = |row: &Vec<&str>| Decimal::parse(row[index], b'.');
        let column = rows.iter().map(parse_cell).collect::<Option<Vec<_>>>()?;
        let is_in_range =
            range.is_none_or(|range| column.iter().all(|&value| range.contains(value)));
        (is_in_range && (rows.len() < 8 || !column.is_sorted_by(|a, b| a < b)))
            .then_some((index, column))
    };
    let columns = Vec::from_iter((0..column_count).filter_map(parse_column));
    let has_header = split_cells(lines[0]).iter().any(|cell| Decimal::parse(cell, b'.').is_none());
    let is_grouped = |row: &Vec<&str>| delimiter == Some(',') && row[1].len() == 3;
    let has_other_columns = (0..column_count).any(|index| {
        // A few values outside the range are an error in a wrapped list.
        let is_value = |row: &&Vec<&str>| {
            Decimal::parse(row[index], b'.')
                .is_some_and(|value| range.is_none_or(|range| range.contains(value)))
        };
        2 * rows.iter().filter(is_value).count() < rows.len()
    });
    let is_table =
        has_header || has_other_columns || range.is_none() && columns.len() < column_count;
    let (index, column) =
        columns.last().filter(|_| is_table && (has_header || !rows.iter().all(is_grouped)))?;
    let mut advice = Message::from(Parameter::with_value("column", index + 1));
    if range.is_none() {
        advice.push(message!(" {}", suggest_range()));
    }
    if column.iter().any(|value| value.scale() > 0) {
        advice.push(message!(" {}", suggest_bins()));
    }
    if range.is_none() {
        let (low, high) = (column.iter().min()?, column.iter().max()?);
        advice.push(format!(", {RANGE_HINT} (here from {low} to {high})"));
    }
    Some(advice)
}

/// Returns a message that describes the apparent content of `text` and the parameters to read it.
pub fn describe_text(text: &str) -> Message {
    const MAX_SHOWN_WORDS: usize = 6;
    let is_delimiter =
        |character: char| character.is_whitespace() || ",;:|\"'[](){}".contains(character);
    let words = Vec::from_iter(text.split(is_delimiter).filter(|word| !word.is_empty()));
    let (description, advice) = classify_text(text, &words);
    let preview =
        String::from_iter(words[..words.len().min(MAX_SHOWN_WORDS)].join(" ").chars().take(40));
    message!(
        "this is text, which starts \"{preview}\" and seems to hold {description}.\n\
         Give {}.\nTo test the file's own bytes, give {}.",
        advice,
        suggest_format("bytes")
    )
}

/// Returns a description of `text`, which consists of `words`, and the advice to read it.
fn classify_text(text: &str, words: &[&str]) -> (String, Message) {
    use InputFormat::{Bytes, Fasta, Fastq};
    let parse_number =
        |&word| Some((str::parse::<f64>(word).ok().filter(|value| value.is_finite())?, word));
    let mut numbers = Vec::from_iter(words.iter().filter_map(parse_number));
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let value_range = (numbers.first().zip(numbers.last()))
        .map_or(String::new(), |(low, high)| format!(" from {} to {}", low.1, high.1));
    let characters =
        BTreeSet::from_iter(text.chars().filter(|character| !character.is_whitespace()));
    let list_characters = || String::from_iter(characters.iter().take(70));
    let has_only = |is_member: fn(&char) -> bool, others: &str| {
        characters.iter().all(|character| is_member(character) || others.contains(*character))
    };
    let vocabulary = Vec::from_iter(BTreeSet::from_iter(words.iter().copied()));
    let sequence_format = detect_format(&[Fasta, Fastq, Bytes], text.as_bytes());
    let is_armoured =
        ["-BEGIN ", "- BEGIN ", "begin-base64 "].iter().any(|line| text.contains(line));

    if let Some((_, rest)) = text.split_once("numbit:") {
        let mut values = rest.split_whitespace().filter_map(|word| word.parse::<u64>().ok());
        let (bit_count, mut advice) =
            (values.next().unwrap_or(0), Message::from(suggest_format("ints")));
        if let Some(max_value) = values.clone().max().filter(|_| values.count() >= MIN_VALUE_COUNT)
            && u64::from(64 - max_value.leading_zeros()) < bit_count
        {
            let range = suggest_bit_range(max_value);
            advice.push(message!(" {}, if the values have fewer bits than numbit says", range));
        }
        ("dieharder's integers".into(), advice)
    } else if has_only(char::is_ascii_digit, ".")
        && text.matches('.').count() <= 1
        && words.iter().any(|word| word.len() > 20)
    {
        let advice = message!("{}, {RANGE_HINT}", suggest_format_and_range("digits"));
        (format!("the digits {}", list_characters()), advice)
    } else if let Some(advice) = suggest_column(text, None) {
        ("a table".into(), advice)
    } else if let Ok(integers) =
        words.iter().map(|word| word.parse()).collect::<Result<Vec<_>, _>>()
    {
        let advice = match suggest_spaced_values(&integers) {
            Some(advice) => message!("{}, if no other values can occur", advice),
            None => message!(
                "{}, {RANGE_HINT}; for digits that run together, {}",
                suggest_format_and_range("ints"),
                suggest_format_and_range("digits")
            ),
        };
        (format!("integers{value_range}"), advice)
    } else if numbers.len() == words.len() {
        let advice = message!(
            "{} {}, {RANGE_HINT}; for measurements, add {}",
            suggest_format_and_range("numbers"),
            suggest_bins(),
            Parameter::with_value("null", "iid")
        );
        (format!("decimals{value_range}"), advice)
    } else if sequence_format != Bytes || is_dna(text) {
        ("DNA".into(), suggest_format(if sequence_format == Fastq { Fastq } else { Fasta }).into())
    } else if 2 * numbers.len() >= words.len() && text.lines().count() > 2 {
        let advice = message!(
            "{} {}, and for decimals {}, {RANGE_HINT}",
            Parameter::with_value("column", "NAME"),
            suggest_range(),
            suggest_bins()
        );
        (format!("a table with numbers{value_range}"), advice)
    } else if (2..=MAX_VOCABULARY_SIZE).contains(&vocabulary.len())
        && words.len() >= 4 * vocabulary.len()
        && (vocabulary.iter().any(|word| word.chars().count() > 1)
            || text.trim().contains([' ', ',']))
    {
        let alphabet = Parameter::with_value("alphabet", vocabulary.join(","));
        let advice = message!(
            "{} {}, with all the words that could occur",
            suggest_format("tokens"),
            alphabet
        );
        (format!("{} words that repeat", vocabulary.len()), advice)
    } else if is_armoured
        || has_only(char::is_ascii_alphanumeric, "+/=-_")
            && !text.trim().contains(' ')
            && characters.len() > 16
    {
        let advice = message!(
            "{}, or {} for other characters",
            suggest_format("base64"),
            suggest_alphabet()
        );
        ("base64".into(), advice)
    } else {
        let advice = message!("{}, with the characters that could occur", suggest_alphabet());
        (format!("the characters {}", list_characters()), advice)
    }
}
