//! Exact decimal numbers.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use dashu_int::IBig;

use super::text::quote_text;
use crate::error::{Error, Result};
use crate::message::{Message, message};

/// The maximum magnitude of a decimal exponent: enough for any 64-bit float.
pub(super) const MAX_EXPONENT: u32 = 400;

/// A decimal of up to 38 digits. Trailing zeros are normalised away: 1.50 equals 1.5.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Decimal {
    digits: i128,
    /// Negative only if `digits` does not end in 0, and positive only if `digits * 10` overflows.
    exponent: i32,
    /// Whether it was parsed from a zero with a minus sign. Comparisons ignore this.
    is_negative_zero: bool,
}

impl Decimal {
    /// `digits` × 10^`exponent`.
    #[inline]
    pub(crate) fn new(mut digits: i128, mut exponent: i32) -> Self {
        // 64-bit division is much faster than 128-bit division.
        let ends_in_zero = |n: i128| i64::try_from(n).map_or_else(|_| n % 10 == 0, |n| n % 10 == 0);
        while exponent < 0 && ends_in_zero(digits) {
            digits = i64::try_from(digits).map_or_else(|_| digits / 10, |n| (n / 10).into());
            exponent += 1;
        }
        while exponent > 0
            && let Some(shifted_digits) = digits.checked_mul(10)
        {
            (digits, exponent) = (shifted_digits, exponent - 1);
        }
        Self { digits, exponent, is_negative_zero: false }
    }

    /// Creates 0, or −0 if `is_negative`.
    pub(super) fn create_zero(is_negative: bool) -> Self {
        Self { digits: 0, exponent: 0, is_negative_zero: is_negative }
    }

    /// Parses numbers such as `-12`, `.5` or `1.3e+05`, with the given `decimal_mark`.
    pub(crate) fn parse(word: &str, decimal_mark: u8) -> Option<Self> {
        let (negative, unsigned) = match word.as_bytes() {
            [b'-', rest @ ..] | [0xE2, 0x88, 0x92, rest @ ..] => (true, rest),
            [b'+', rest @ ..] | rest => (false, rest),
        };
        let (mut digits, mut digit_count, mut integer_digit_count, mut exponent) =
            (0u128, 0, None, 0);
        for (index, &byte) in unsigned.iter().enumerate() {
            match byte {
                b'0'..=b'9' if digits < 10u128.pow(37) => {
                    (digits, digit_count) =
                        (digits * 10 + u128::from(byte - b'0'), digit_count + 1);
                }
                b'e' | b'E' => {
                    exponent = str::from_utf8(&unsigned[index + 1..]).ok()?.parse::<i16>().ok()?;
                    break;
                }
                _ if byte == decimal_mark && integer_digit_count.is_none() => {
                    integer_digit_count = Some(digit_count)
                }
                _ => return None,
            }
        }
        let exponent = i64::from(exponent)
            - integer_digit_count
                .map_or(0, |integer_digit_count| digit_count - integer_digit_count);
        let digits = if negative { -(digits as i128) } else { digits as i128 };
        (digit_count > 0 && exponent.unsigned_abs() <= MAX_EXPONENT.into()).then(|| Self {
            is_negative_zero: negative && digits == 0,
            ..Self::new(digits, exponent as i32)
        })
    }

    /// Returns the error for a `word` that [`parse`](Self::parse) rejected. It ends with `suffix`.
    pub(crate) fn make_parse_error(word: &str, suffix: impl Into<Message>) -> Error {
        let quoted = quote_text(word);
        match word.parse::<f64>() {
            Err(_) => Error::invalid(message!("{quoted} is not a number{}", suffix)),
            Ok(_) if word.contains(['n', 'N']) => {
                Error::invalid(message!("{quoted} is not a finite number{}", suffix))
            }
            Ok(_) => Error::limit(message!(
                "{quoted} exceeds the limit of 38 digits and exponents of ±400{}",
                suffix
            )),
        }
    }

    /// Returns the number of digits after the decimal point.
    pub fn scale(self) -> u32 {
        self.exponent.min(0).unsigned_abs()
    }

    /// Returns whether the number was written as a zero with a minus sign.
    pub(crate) fn is_negative_zero(self) -> bool {
        self.is_negative_zero
    }

    /// Returns the number of significant digits.
    pub(crate) fn precision(self) -> usize {
        self.digits.unsigned_abs().max(1).ilog10() as usize + 1
    }

    /// Returns `self` × 10^`scale`, if that is an integer that fits in an `i128`.
    #[inline]
    pub(crate) fn to_scaled_i128(self, scale: u32) -> Option<i128> {
        match u32::try_from(self.exponent + scale as i32).ok()? {
            0 => Some(self.digits),
            _ if self.digits == 0 => Some(0),
            shift => self.digits.checked_mul(10i128.checked_pow(shift)?),
        }
    }

    /// Returns `self` × 10^`scale`, where `scale` is at least `self.scale()`.
    pub(crate) fn to_scaled_bigint(self, scale: u32) -> IBig {
        IBig::from(self.digits) * IBig::from(10).pow((self.exponent + scale as i32) as usize)
    }

    /// Returns `self` × 10^`scale` truncated toward zero, if that fits in an `i128`.
    pub(crate) fn to_truncated_i128(self, scale: u32) -> Option<i128> {
        match self.scale().checked_sub(scale) {
            None | Some(0) => self.to_scaled_i128(scale),
            Some(excess_digits) => {
                Some(10i128.checked_pow(excess_digits).map_or(0, |divisor| self.digits / divisor))
            }
        }
    }

    /// Returns the nearest `f64`.
    pub fn to_f64(self) -> f64 {
        // Both parts are exact floats here, so their quotient is rounded correctly.
        if self.digits.unsigned_abs() < 1 << 53 && (-18..=0).contains(&self.exponent) {
            return self.digits as i64 as f64 / 10i64.pow(self.scale()) as f64;
        }
        let (mut digits, mut exponent) = (fmt::NumBuffer::new(), fmt::NumBuffer::new());
        [self.digits.format_into(&mut digits), "e", self.exponent.format_into(&mut exponent)]
            .concat()
            .parse()
            .expect("the string is a valid float literal")
    }

    /// Returns true only if the number is `float`, a normal one, rounded to the number's last
    /// digit. It returns false for a tie, and where 128 bits are too few to decide.
    pub(crate) fn is_rounding_of(self, float: f64) -> bool {
        let bits = float.abs().to_bits();
        let mantissa = u128::from(bits & ((1 << 52) - 1) | 1 << 52);
        // |float| × 10^scale = mantissa × 5^scale / 2^shift.
        let shift = 1075 - (bits >> 52) as i32 - self.scale() as i32;
        let scaled = 5u128.checked_pow(self.scale()).and_then(|power| power.checked_mul(mantissa));
        let Some(scaled) = scaled.filter(|_| self.exponent < 0 && (1..128).contains(&shift)) else {
            return false;
        };
        let (half, remainder) = (1 << (shift - 1), scaled & ((1 << shift) - 1));
        remainder != half
            && (scaled >> shift) + u128::from(remainder > half) == self.digits.unsigned_abs()
    }
}

impl From<i128> for Decimal {
    fn from(digits: i128) -> Self {
        Self { digits, exponent: 0, is_negative_zero: false }
    }
}

impl PartialEq for Decimal {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.digits, self.exponent) == (other.digits, other.exponent)
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.exponent == other.exponent {
            return self.digits.cmp(&other.digits);
        }
        if self.exponent < other.exponent {
            return other.cmp(self).reverse();
        }
        let shifted = Self { exponent: self.exponent - other.exponent, ..*self }.to_scaled_i128(0);
        shifted.map_or_else(|| self.digits.cmp(&0), |digits| digits.cmp(&other.digits))
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Self::parse(word.trim(), b'.').ok_or_else(|| Self::make_parse_error(word, ""))
    }
}

impl fmt::Display for Decimal {
    /// A precision pads the fraction with zeros; it never rounds.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = (self.scale() as usize).max(f.precision().unwrap_or(0));
        let zeros = "0".repeat(scale.saturating_add_signed(self.exponent as isize));
        let digits = format!("{}{zeros}", self.digits.unsigned_abs());
        let digits = format!("{digits:0>width$}", width = scale + 1);
        let (integer_part, fraction) = digits.split_at(digits.len() - scale);
        let sign = if self.digits < 0 { "-" } else { "" };
        write!(f, "{sign}{integer_part}{}{fraction}", if scale > 0 { "." } else { "" })
    }
}

/// A closed interval, written `A..B`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The lower bound.
    pub low: Decimal,
    /// The upper bound.
    pub high: Decimal,
}

impl Interval {
    /// Returns whether `number` lies within the bounds.
    #[inline]
    pub(crate) fn contains(self, number: Decimal) -> bool {
        (self.low..=self.high).contains(&number)
    }

    /// Returns the larger [scale](Decimal::scale) of the bounds.
    pub(crate) fn scale(self) -> u32 {
        self.low.scale().max(self.high.scale())
    }
}

impl FromStr for Interval {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let make_syntax_error = || Error::invalid("write a range as A..B with A ≤ B, such as 1..6");
        let (low, high) = text.split_once("..").ok_or_else(make_syntax_error)?;
        if high.starts_with('.') {
            return Err(make_syntax_error());
        }
        let (low, high) = (low.parse()?, high.trim_start_matches('=').parse()?);
        if low > high { Err(make_syntax_error()) } else { Ok(Self { low, high }) }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.low, self.high)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::create_seeded_config(512))]

        #[test]
        fn only_the_printed_digits_are_the_rounding(x in 1e-3..1e3f64, scale in 14..25usize) {
            let printed: Decimal = format!("{x:.scale$}").parse().unwrap();
            prop_assert!(printed.is_rounding_of(x));
            for step in [-1, 1] {
                let neighbour = Decimal { digits: printed.digits + step, ..printed };
                prop_assert!(!neighbour.is_rounding_of(x));
            }
        }

        #[test]
        fn decimals_round_trip_and_compare_like_floats(a: f64, b: f64, cents: i32) {
            let to_decimal = |x: f64| format!("{x:e}").parse::<Decimal>().unwrap();
            for x in [a, f64::from(cents) / 100.0] {
                prop_assert_eq!(to_decimal(x).to_f64(), x);
                prop_assert_eq!(to_decimal(x).to_string().parse::<f64>()?, x);
                prop_assert_eq!(to_decimal(x).partial_cmp(&to_decimal(b)), x.partial_cmp(&b));
            }
        }
    }
}
