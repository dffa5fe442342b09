//! The symbol type of a sequence: the mapping from symbols to values.

mod prefix;
mod transcode;
mod vocabulary;

use std::fmt;
use std::sync::Arc;

use super::{Alphabet, Decimal, Symbol};

const HEX_DIGITS: [char; 16] =
    ['0', '1', '2', '3', '4', '5', '6', '7', '8', '9', 'a', 'b', 'c', 'd', 'e', 'f'];
const BASES: [char; 4] = ['a', 'c', 'g', 't'];

/// The symbol type of a sequence. It determines the alphabet, and its encoding counts toward every
/// program's length.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// Bytes, as in a file.
    Bytes,
    /// The integers from 0 to the alphabet's maximum symbol.
    Naturals(Alphabet),
    /// The characters 0 and 1.
    Bits,
    /// The characters 0 to 9.
    Digits,
    /// The characters 0 to 9 and a to f.
    Hex,
    /// The bases a, c, g and t, as 0, 1, 2 and 3.
    Dna,
    /// Evenly spaced numbers: symbol s is (`first` + s) / 10^`scale`.
    Decimals {
        /// The smallest number, multiplied by 10^`scale`.
        first: i128,
        /// The number of digits after the point; 0 for integers.
        scale: u32,
        /// The symbols.
        alphabet: Alphabet,
    },
    /// Evenly spaced numbers among which both zeros occur: those of [`Decimals`](Self::Decimals),
    /// with one more symbol, −0, just below 0.
    SignedDecimals {
        /// The symbol of −0, which is the count of negative numbers.
        negative_zero: Symbol,
        /// The number of digits after the point.
        scale: u32,
        /// The symbols.
        alphabet: Alphabet,
    },
    /// All IEEE 754 floats in ascending order, for numbers that fit no single decimal scale.
    Floats {
        /// Whether the floats have 32 bits rather than 64.
        is_f32: bool,
    },
    /// Distinct characters: symbol s is the s-th.
    Characters(Arc<[char]>),
    /// Distinct words: symbol s is the s-th. The encoding is shortest if they are sorted.
    Tokens(Arc<[String]>),
}

impl Spelling {
    /// Returns the spelling with the shortest encoding for `characters`, in this order.
    pub fn from_characters(characters: &[char]) -> Self {
        [Self::Bits, Self::Digits, Self::Hex, Self::Dna]
            .into_iter()
            .find(|spelling| spelling.characters() == Some(characters))
            .unwrap_or_else(|| Self::Characters(characters.into()))
    }

    /// Returns the spelling with the shortest encoding for `first..=last` divided by 10^`scale`, if
    /// the range has at most 2⁶⁴ numbers.
    pub(crate) fn from_decimals(first: i128, last: i128, scale: u32) -> Option<Self> {
        let alphabet = Alphabet::with_max_symbol(last.checked_sub(first)?.try_into().ok()?);
        Some(match (first, scale) {
            (0, 0) => Self::Naturals(alphabet),
            _ => Self::Decimals { first, scale, alphabet },
        })
    }

    /// Returns the alphabet of valid symbols.
    pub fn alphabet(&self) -> Alphabet {
        let make_alphabet =
            |size: usize| Alphabet::with_max_symbol(size.saturating_sub(1) as Symbol);
        match self {
            Self::Bytes => Alphabet::BYTES,
            Self::Naturals(alphabet)
            | Self::Decimals { alphabet, .. }
            | Self::SignedDecimals { alphabet, .. } => *alphabet,
            Self::Floats { is_f32: true } => Alphabet::with_max_symbol(u32::MAX.into()),
            Self::Floats { is_f32: false } => Alphabet::with_max_symbol(u64::MAX),
            Self::Tokens(words) => make_alphabet(words.len()),
            _ => make_alphabet(self.characters().unwrap_or_default().len()),
        }
    }

    /// Returns the value of symbol 0, if the symbols represent consecutive integers.
    pub(crate) fn first_integer(&self) -> Option<i128> {
        self.decimal_grid().filter(|&(_, scale)| scale == 0).map(|(first, _)| first)
    }

    /// Returns the first number multiplied by 10^scale, and the scale, if the symbols are evenly
    /// spaced numbers.
    pub(crate) fn decimal_grid(&self) -> Option<(i128, u32)> {
        match *self {
            Self::Bytes | Self::Naturals(_) | Self::Bits | Self::Digits | Self::Hex => Some((0, 0)),
            Self::Decimals { first, scale, .. } => Some((first, scale)),
            _ => None,
        }
    }

    /// Returns whether the symbols were read as numbers, so that adjacent symbols have adjacent
    /// values.
    pub fn is_numeric(&self) -> bool {
        matches!(
            self,
            Self::Naturals(_)
                | Self::Decimals { .. }
                | Self::SignedDecimals { .. }
                | Self::Floats { .. }
        )
    }

    /// Returns the symbol of −0, if it has one. The next symbol is 0.
    pub(crate) fn find_negative_zero(&self) -> Option<Symbol> {
        match *self {
            Self::SignedDecimals { negative_zero, .. } => Some(negative_zero),
            Self::Floats { is_f32 } => Some(Self::encode_float(-0.0, is_f32)),
            _ => None,
        }
    }

    /// Whether the symbols 0 to 3 are the bases a, c, g and t (or u). Codes such as n may follow.
    pub fn is_nucleotides(&self) -> bool {
        let bases = self.characters().unwrap_or_default().iter().take(4);
        matches!(&*bases.map(char::to_ascii_lowercase).collect::<String>(), "acgt" | "acgu")
    }

    /// The character of each symbol, if symbols are characters.
    pub fn characters(&self) -> Option<&[char]> {
        match self {
            Self::Bits => Some(&HEX_DIGITS[..2]),
            Self::Digits => Some(&HEX_DIGITS[..10]),
            Self::Hex => Some(&HEX_DIGITS),
            Self::Dna => Some(&BASES),
            Self::Characters(characters) => Some(characters),
            _ => None,
        }
    }

    /// Formats `symbols` as text, with a space between numbers or words. Bytes that are not UTF-8
    /// are written as `\xff`.
    pub fn format_symbols(&self, symbols: impl IntoIterator<Item = Symbol>) -> String {
        let symbols = symbols.into_iter();
        if let Some(characters) = self.characters() {
            return symbols.filter_map(|symbol| characters.get(symbol as usize)).collect();
        }
        if *self == Self::Bytes {
            let bytes: Vec<_> = symbols.map(|symbol| symbol as u8).collect();
            let chunks = bytes.utf8_chunks();
            return chunks
                .map(|chunk| chunk.valid().to_owned() + &chunk.invalid().escape_ascii().to_string())
                .collect();
        }
        symbols.map(|symbol| self.format_word(symbol)).collect::<Vec<_>>().join(" ")
    }

    fn format_word(&self, symbol: Symbol) -> String {
        match self {
            Self::Tokens(words) => words.get(symbol as usize).cloned().unwrap_or_default(),
            Self::Floats { is_f32: true } => {
                format!("{:?}", Self::decode_float(symbol, true) as f32)
            }
            Self::Floats { is_f32: false } => format!("{:?}", Self::decode_float(symbol, false)),
            &Self::SignedDecimals { negative_zero, scale, .. } => {
                let sign = if symbol == negative_zero { "-" } else { "" };
                let number = self.decode_number(symbol).unwrap_or(0.into());
                format!("{sign}{number:.*}", scale as usize)
            }
            _ => {
                let scale = self.decimal_grid().map_or(0, |(_, scale)| scale as usize);
                self.decode_number(symbol)
                    .map(|number| format!("{number:.scale$}"))
                    .unwrap_or_default()
            }
        }
    }

    /// Returns the number that `symbol` represents, if any.
    pub fn decode_number(&self, symbol: Symbol) -> Option<Decimal> {
        if let Self::Floats { .. } = self {
            return Decimal::parse(&self.format_word(symbol), b'.');
        }
        if let Self::SignedDecimals { negative_zero, scale, .. } = *self {
            let digits = i128::from(symbol) - i128::from(negative_zero);
            return Some(Decimal::new(digits - i128::from(digits > 0), -(scale as i32)));
        }
        let (first, scale) = self.decimal_grid()?;
        Some(Decimal::new(first.checked_add(symbol.into())?, -(scale as i32)))
    }

    /// Returns the float that `symbol` represents.
    #[inline]
    pub(crate) fn decode_float(symbol: Symbol, is_f32: bool) -> f64 {
        let to_float_bits =
            |sign_mask: Symbol| if symbol & sign_mask == 0 { !symbol } else { symbol ^ sign_mask };
        if is_f32 {
            f32::from_bits(to_float_bits(1 << 31) as u32).into()
        } else {
            f64::from_bits(to_float_bits(1 << 63))
        }
    }

    /// Returns the symbol of `value`, which must be exactly an `f32` if `is_f32`.
    #[inline]
    pub(crate) fn encode_float(value: f64, is_f32: bool) -> Symbol {
        let (bits, sign_mask) = match is_f32 {
            true => ((value as f32).to_bits().into(), 1 << 31),
            false => (value.to_bits(), 1 << 63),
        };
        std::hint::select_unpredictable(
            bits & sign_mask == 0,
            bits | sign_mask,
            !bits & (sign_mask - 1),
        )
    }

    /// Returns the symbol of the float nearest to `number`.
    pub(crate) fn encode_decimal(number: Decimal, is_f32: bool) -> Symbol {
        let to_f32 =
            || number.to_string().parse::<f32>().expect("a decimal is a valid float literal");
        Self::encode_float(if is_f32 { to_f32().into() } else { number.to_f64() }, is_f32)
    }
}

impl fmt::Display for Spelling {
    /// Writes a short description of the alphabet, for reports.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_LISTED_CHARS: usize = 40;
        let alphabet = self.alphabet();
        match self {
            Self::Bytes => f.write_str("bytes"),
            Self::Bits => f.write_str("bits"),
            Self::Digits => f.write_str("decimal digits"),
            Self::Hex => f.write_str("hexadecimal digits"),
            Self::Dna => f.write_str("DNA bases"),
            Self::Floats { .. } => write!(f, "{}-bit floats", alphabet.depth()),
            Self::Tokens(words) => write!(f, "{} distinct words", words.len()),
            Self::Characters(characters) if characters.len() > MAX_LISTED_CHARS => {
                write!(f, "{} characters", characters.len())
            }
            Self::Characters(characters) => {
                write!(f, "the characters {:?}", String::from_iter(&**characters))
            }
            Self::Naturals(_) | Self::Decimals { .. } | Self::SignedDecimals { .. } => {
                let kind = if self.first_integer().is_some() { "integers" } else { "decimals" };
                write!(
                    f,
                    "{kind} {}..{}",
                    self.format_word(0),
                    self.format_word(alphabet.max_symbol())
                )
            }
        }
    }
}
