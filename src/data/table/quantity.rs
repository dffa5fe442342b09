//! The number in a cell: a decimal, a percentage, an amount of money, a date or a time.

use super::time::{format_date, format_time_of_day, parse_date, parse_time_of_day};
use crate::data::Decimal;

/// The currency symbols that contain letters.
const CURRENCY_CODES: [&str; 20] = [
    "US$", "CA$", "AU$", "NZ$", "HK$", "A$", "C$", "R$", "USD", "EUR", "GBP", "JPY", "CHF", "CNY",
    "CAD", "AUD", "INR", "SEK", "kr", "zł",
];

/// The unit that the notation of a number states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// No unit.
    Plain,
    /// Percentage points: `37%` is 37.
    Percent,
    /// A currency, identified by its code point or its index in [`CURRENCY_CODES`].
    Currency(u32),
    /// Seconds since 1970-01-01 UTC.
    Date,
    /// Seconds since midnight.
    TimeOfDay,
}

impl Unit {
    /// Returns whether the unit is that of dates or times.
    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Date | Self::TimeOfDay)
    }

    /// Describes the unit, if a number in it differs from its text.
    pub fn describe_conversion(self) -> Option<&'static str> {
        match self {
            Self::Date => Some("seconds since 1970-01-01 UTC"),
            Self::TimeOfDay => Some("seconds since midnight"),
            _ => None,
        }
    }

    /// Formats `value`, which is in this unit.
    pub fn format_value(self, value: f64) -> String {
        match self {
            Self::Plain | Self::Currency(_) => value.to_string(),
            Self::Percent => format!("{value}%"),
            Self::Date => format_date(value),
            Self::TimeOfDay => format_time_of_day(value),
        }
    }
}

/// Parses `cell` with the given `decimal_mark`, allowing thousands separators.
fn parse_decimal(cell: &str, decimal_mark: u8) -> Option<Decimal> {
    Decimal::parse(cell, decimal_mark).or_else(|| {
        let other_mark = if decimal_mark == b'.' { ',' } else { '.' };
        let group_separators = [other_mark, ' ', '\'', '\u{A0}', '\u{202F}'];
        let (integer_part, fraction) =
            cell.split_at(cell.find(char::from(decimal_mark)).unwrap_or(cell.len()));
        let group_separator = integer_part.chars().find(|c| group_separators.contains(c))?;
        let mut groups = integer_part.trim_start_matches(['-', '+', '−']).split(group_separator);
        let first_group = groups.next()?;
        let is_grouped = (1..=3).contains(&first_group.len())
            && !first_group.starts_with('0')
            && groups.all(|group| group.len() == 3);
        Decimal::parse(&(integer_part.replace(group_separator, "") + fraction), decimal_mark)
            .filter(|_| is_grouped)
    })
}

/// Returns the unit of a currency `symbol`.
fn find_currency(symbol: &str) -> Option<Unit> {
    let index = match symbol.parse() {
        Ok(character @ ('$' | '¢'..='¥' | '฿' | '\u{20A0}'..='\u{20CF}')) => character as usize,
        _ => CURRENCY_CODES.iter().position(|&code| code == symbol)?,
    };
    Some(Unit::Currency(index as u32))
}

/// Parses an amount such as `-$1,200`, `($5.00)` or `3,50 €`.
fn parse_money(cell: &str, decimal_mark: u8) -> Option<(Decimal, Unit)> {
    let negated = cell.strip_circumfix('(', ')').or(cell.strip_prefix(['-', '−']));
    let text = negated.or(cell.strip_prefix('+')).unwrap_or(cell);
    let start = text.find(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-' | '−'))?;
    let end = 1 + text.rfind(|c: char| c.is_ascii_digit())?;
    let (prefix, amount, suffix) =
        (text[..start].trim(), text.get(start..end)?, text[end..].trim());
    let unit = match (prefix, suffix) {
        (symbol, "") | ("", symbol) => find_currency(symbol)?,
        _ => return None,
    };
    // A comma before three digits separates thousands wherever these symbols are a prefix.
    let is_grouped =
        matches!(prefix, "$" | "£" | "¥" | "₹") && parse_decimal(amount, b'.').is_some();
    if decimal_mark == b',' && is_grouped {
        return None;
    }
    let sign = if negated.is_some() { "-" } else { "" };
    Some((parse_decimal(&format!("{sign}{amount}"), decimal_mark)?, unit))
}

/// Parses `cell` with the given `decimal_mark`.
#[inline]
pub fn parse_with_mark(cell: &str, decimal_mark: u8) -> Option<(Decimal, Unit)> {
    if let Some(number) = parse_decimal(cell, decimal_mark) {
        return Some((number, Unit::Plain));
    }
    if let Some(points) = cell.strip_suffix('%') {
        return Some((parse_decimal(points.trim_end(), decimal_mark)?, Unit::Percent));
    }
    (parse_date(cell).map(|seconds| (seconds, Unit::Date)))
        .or_else(|| Some((parse_time_of_day(cell)?, Unit::TimeOfDay)))
        .or_else(|| parse_money(cell, decimal_mark))
}

/// Parses `cell` with either decimal mark.
pub fn parse_quantity(cell: &str) -> Option<(Decimal, Unit)> {
    parse_with_mark(cell, b'.').or_else(|| parse_with_mark(cell, b','))
}

/// Like [`parse_quantity`], without the unit.
pub fn parse_number(cell: &str) -> Option<Decimal> {
    parse_quantity(cell).map(|(number, _)| number)
}
