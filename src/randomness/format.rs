//! Chooses the input format among a fixed list of candidates, or refuses the input with advice.

use super::advice::{
    describe_text, suggest_column, suggest_format, suggest_sample_type, suggest_word_range,
};
use super::{Null, Tester};
use crate::data::InputFormat::{self, Bits, Bytes, Digits, Hex, Ints};
use crate::data::{Decimal, Interval, Reading};
use crate::error::{Error, Result};
use crate::io::text::split_lines;
use crate::io::{Detector, check_list_layout};
use crate::message::{Message, Parameter, message};

/// The maximum number of lines that advice proposes to skip.
const MAX_BANNER_LINES: usize = 40;

/// Returns the formats among which detection chooses. The p-value pays for their number.
pub fn list_candidates(reading: &Reading) -> &'static [InputFormat] {
    if reading.range.is_some() { &[Bytes, Ints, Digits] } else { &[Bytes, Bits, Hex] }
}

/// Returns the format of the input that starts with `head`, which is one of the candidates.
/// `is_truncated` is true if the input continues after `head`.
pub fn select_format(tester: &Tester, head: &[u8], is_truncated: bool) -> Result<InputFormat> {
    let (reading, range) = (&tester.reading, tester.reading.range);
    let detector = Detector::new(head, is_truncated, range);
    let text = detector.get_complete_text();
    let format = detector.find_format(list_candidates(reading));
    let refusal = match (format, range) {
        (Some(Bytes), _) => check_binary(tester, head),
        _ if has_decimal_commas(text) && format != Some(Bits) => Some(message!(
            "each line may be a number with a decimal comma, or two integers. For decimals, write \
             a point and give {} {} {}; for pairs, give {} {}",
            suggest_format("numbers"),
            Parameter::with_value("range", "A..B"),
            Parameter::with_value("bins", "N"),
            suggest_format("ints"),
            Parameter::with_value("range", "A..B")
        )),
        (Some(Bits), _) => suggest_word_range(text, Bits),
        (Some(Hex), _) => (detector.scan_word_widths(Hex))
            .filter(|widths| widths.word_count > 0 && widths.common_width().is_none())
            .map(|_| describe_unequal_widths(text)),
        (Some(_), _) => None,
        (None, _) if let Some(advice) = suggest_skipping(reading, text) => Some(advice),
        (None, None) => Some(match check_list_layout(text, true) {
            Err(message) if suggest_column(text, None).is_none() => message,
            _ => describe_text(text),
        }),
        (None, Some(range)) => return select_unparsed_format(&detector, range),
    };
    refusal.map_or(Ok(format.unwrap_or(Bytes)), |message| Err(Error::invalid(message)))
}

/// Returns the format of text that is neither integers nor digits in `range`.
fn select_unparsed_format(detector: &Detector, range: Interval) -> Result<InputFormat> {
    let text = detector.get_complete_text();
    let is_numeric = text.contains(|character: char| character.is_ascii_digit())
        && text.contains(|character: char| character.is_whitespace() || character == ',')
        && text.chars().filter(|character| character.is_alphabetic()).count() <= text.len() / 4;
    if let Some(advice) = suggest_column(text, Some(range)) {
        return Err(Error::invalid(message!("this is a table; give {}", advice)));
    }
    if is_numeric || detector.scan_word_widths(Bytes).is_none() {
        // Reading integers reports the invalid line.
        return Ok(Ints);
    }
    if (range.low, range.high) != (0.into(), 255.into()) {
        return Ok(Bytes);
    }
    Err(Error::invalid(message!(
        "this is text, and not one sample per byte; drop {} to read the values it encodes, or give \
         {} to test the file's own bytes",
        Parameter::new("range"),
        suggest_format("bytes")
    )))
}

/// Returns the reason to refuse binary data, if its samples seem not to be its bytes.
fn check_binary(tester: &Tester, head: &[u8]) -> Option<Message> {
    match tester.reading.range {
        None if tester.null.is_bernoulli() && head.iter().max().is_some_and(|&byte| byte <= 1) => {
            Some(message!(
                "every byte is 0 or 1; give {} for one bit per byte, or {} for eight",
                Parameter::with_value("range", "0..1"),
                suggest_format("bytes")
            ))
        }
        // An explicit null may make most bytes zero.
        Some(range) if !matches!(tester.null, Null::Explicit(_)) => Some(message!(
            "the samples seem to be wider than a byte; give {}, or {} for one sample per byte",
            suggest_sample_type(head, Some(range))?,
            suggest_format("bytes")
        )),
        _ => None,
    }
}

/// Returns the error message for detected hexadecimal words of unequal widths, which start `text`.
pub fn describe_unequal_widths(text: &str) -> Message {
    suggest_word_range(text, Hex).unwrap_or_else(|| {
        message!(
            "these hexadecimal words differ in width, so leading zeros may be missing; give {} {} \
             to test each word as a number, or {} alone to test the digits unchanged",
            suggest_format("hex"),
            Parameter::with_value("range", "A..B"),
            suggest_format("hex")
        )
    })
}

/// Fails with advice if `text` parses in the stated `format` only after its first lines.
pub fn check_banner(reading: &Reading, format: InputFormat, text: &str) -> Result<()> {
    let detector = Detector::new(text.as_bytes(), false, reading.range);
    let is_invalid = reading.bins.is_none() && detector.scan_word_widths(format).is_none();
    let advice = is_invalid.then(|| suggest_skipping(reading, text)).flatten();
    advice.map_or(Ok(()), |message| Err(Error::invalid(message)))
}

/// Returns the advice to skip the fewest lines of `text` after which it parses, if they start with
/// words and are at most half of it.
fn suggest_skipping(reading: &Reading, text: &str) -> Option<Message> {
    let lines = Vec::from_iter(split_lines(text));
    let is_letter = |character: char| character.is_alphabetic() && !character.is_ascii_hexdigit();
    // A banner may start with a rule.
    let first_line = lines.iter().find(|line| line.contains(char::is_alphanumeric))?;
    if !first_line.contains(is_letter) || suggest_column(text, None).is_some() {
        return None;
    }
    let find_format = |skipped_count: usize| {
        let rest = lines[skipped_count..].join("\n");
        let detector = Detector::new(rest.as_bytes(), false, reading.range);
        let format = match reading.form {
            Some(format) => detector.scan_word_widths(format).map(|_| format),
            None => detector.find_format(list_candidates(reading)),
        };
        Some((skipped_count, format.filter(|&format| format != Bytes)?))
    };
    let (skipped_count, format) =
        (1..=MAX_BANNER_LINES.min(lines.len() / 2)).find_map(find_format)?;
    Some(message!(
        "this is text that reads as {format} after line {skipped_count}; give {}",
        Parameter::with_value("skip_lines", reading.table.skip_lines + skipped_count)
    ))
}

fn has_decimal_commas(text: &str) -> bool {
    let is_number = |line: &str| Decimal::parse(line.trim(), b',').is_some();
    let has_comma = |line: &&str| line.trim().trim_end_matches(',').contains(',');
    let mut lines = split_lines(text).filter(|line| !line.trim().is_empty());
    lines.clone().filter(has_comma).count() > 2 && lines.all(is_number)
}
