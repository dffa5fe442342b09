//! Exact parsing of probabilities.

use super::spec::Argument;

/// The maximum number of decimal places for a 64-bit denominator.
const MAX_SCALE: usize = u64::MAX.ilog10() as usize;

/// Parses `1/3`, `0.25`, `25%` or `1e-6` as a fraction in lowest terms, if it is in [0, 1].
pub(super) fn parse_probability(word: &str) -> Option<Argument> {
    let (numerator, denominator) = match (word.split_once('/'), word.strip_suffix('%')) {
        (Some((numerator, denominator)), _) => {
            (numerator.trim().parse().ok()?, denominator.trim().parse().ok()?)
        }
        (None, Some(percentage)) => parse_decimal(percentage.trim_end(), 2)?,
        (None, None) => parse_decimal(word, 0)?,
    };
    let (mut divisor, mut remainder) = (denominator, numerator);
    while remainder > 0 {
        (divisor, remainder) = (remainder, divisor % remainder);
    }
    (denominator > 0 && numerator <= denominator)
        .then(|| Argument::Probability(numerator / divisor, denominator / divisor))
}

/// Parses `word` / 10^`shift` as a fraction, truncated to [`MAX_SCALE`] decimal places so that any
/// printed float is accepted. Returns `None` if that truncates a positive probability to 0.
fn parse_decimal(word: &str, shift: i64) -> Option<(u64, u64)> {
    let (number, exponent) = word.split_once(['e', 'E']).unwrap_or((word, "0"));
    let (integer_part, fraction_part) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{integer_part}{fraction_part}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let scale = (fraction_part.len() as i64 + shift).checked_sub(exponent.parse().ok()?)?;
    let scale = usize::try_from(scale).ok()?;
    let kept_digit_count = digits.len().saturating_sub(scale.saturating_sub(MAX_SCALE));
    let numerator: u64 = format!("0{}", &digits[..kept_digit_count]).parse().ok()?;
    let is_representable = numerator > 0 || digits.bytes().all(|byte| byte == b'0');
    is_representable.then_some((numerator, 10u64.pow(scale.min(MAX_SCALE) as u32)))
}
