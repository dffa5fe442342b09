//! The identity of a category, which does not depend on the program that wrote it.

use std::borrow::Cow;

use super::time::parse_date;
use crate::data::Decimal;

/// Parses `cell` if it is a number as programs format one. Codes such as `007` and `1E3` are not.
fn parse_formatted_number(cell: &str) -> Option<Decimal> {
    // In 1,000 the comma may separate thousands.
    let has_decimal_comma =
        || cell.split_once(',').is_some_and(|(_, fraction)| fraction.len() != 3);
    let number = Decimal::parse(cell, b'.')
        .or_else(|| Decimal::parse(cell, b',').filter(|_| has_decimal_comma()))?;
    let has_leading_zero =
        matches!(cell.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..]);
    let has_unsigned_exponent =
        cell.split_once(['e', 'E']).is_some_and(|(_, exponent)| !exponent.starts_with(['+', '-']));
    (!has_leading_zero && !has_unsigned_exponent).then_some(number)
}

/// Returns a key that is equal for all notations of a category: `7` and `7.0`; `True`, `TRUE` and
/// `1`; a date and its midnight.
pub fn normalise_category(cell: &str) -> Cow<'_, str> {
    if let Some(bit) = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)) {
        return ["0", "1"][bit].into();
    }
    let key = parse_formatted_number(cell).map(|number| number.to_string());
    key.or_else(|| parse_date(cell).map(|seconds| format!("\0{seconds}")))
        .map_or(cell.into(), Cow::Owned)
}
