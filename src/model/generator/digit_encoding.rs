//! Encodings of a constant's digits as symbols.

use crate::data::{Spelling, Symbol};

/// The encoding of a digit as a byte value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DigitEncoding {
    Raw,
    Lowercase,
    Uppercase,
    /// A byte in least-significant-bit-first order.
    BitReversed,
}

pub const DIGIT_ENCODINGS: [DigitEncoding; 4] = [
    DigitEncoding::Raw,
    DigitEncoding::Lowercase,
    DigitEncoding::Uppercase,
    DigitEncoding::BitReversed,
];

impl DigitEncoding {
    /// Returns the byte value that encodes `digit`.
    pub fn encode(self, digit: u8) -> u8 {
        let character = || char::from_digit(digit.into(), 16).unwrap_or('?') as u8;
        match self {
            Self::Raw => digit,
            Self::Lowercase => character(),
            Self::Uppercase => character().to_ascii_uppercase(),
            Self::BitReversed => digit.reverse_bits(),
        }
    }

    pub fn decode(self, value: u8, radix: u32) -> Option<u32> {
        match self {
            Self::Raw => Some(value.into()).filter(|&digit| digit < radix),
            Self::BitReversed => (radix == 256).then_some(value.reverse_bits().into()),
            Self::Lowercase | Self::Uppercase
                if radix > 16 || (self == Self::Uppercase && radix < 16) =>
            {
                None
            }
            Self::Lowercase | Self::Uppercase => char::from(value).to_digit(radix),
        }
    }
}

/// Returns the integer value of `symbol`, or else its character's code point, if that fits in a
/// byte.
pub fn symbol_to_value(symbol: Symbol, spelling: &Spelling) -> Option<u8> {
    match spelling.first_integer() {
        Some(min_value) => min_value.checked_add(symbol.into())?.try_into().ok(),
        None => (*spelling.characters()?.get(symbol as usize)?).try_into().ok(),
    }
}

/// The inverse of [`symbol_to_value`]. Returns `Symbol::MAX` if no symbol has `value`.
pub fn value_to_symbol(value: u8, spelling: &Spelling) -> Symbol {
    let symbol = match (spelling.first_integer(), spelling.characters()) {
        (Some(min_value), _) => i128::from(value).saturating_sub(min_value).try_into().ok(),
        (None, characters) => characters
            .unwrap_or_default()
            .iter()
            .position(|&c| c == char::from(value))
            .map(|index| index as Symbol),
    };
    symbol.unwrap_or(Symbol::MAX)
}
