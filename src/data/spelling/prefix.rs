//! The prefix code that encodes a program's [`Spelling`].

use super::{Spelling, vocabulary};
use crate::bits::{BitReader, BitWriter};
use crate::data::Alphabet;
use crate::data::decimal::MAX_EXPONENT;
use crate::error::{Error, Result};

/// Common character sets, which are encoded by index.
const PREDEFINED_SETS: [&str; 3] = ["ACGT", "acgtn", "acgu"];

/// The tag that no spelling has. It introduces a shape.
const SHAPE_TAG: usize = 10;

/// The tag of [`Spelling::SignedDecimals`], which is the last.
const SIGNED_DECIMALS_TAG: usize = 11;

impl Spelling {
    /// Writes the spelling in a prefix code. Bytes take one bit; bits four; digits, hex and DNA five.
    pub fn write(&self, out: &mut BitWriter) {
        self.write_given(&Self::Bytes, out);
    }

    /// Decodes the output of [`write`](Self::write).
    pub fn read(input: &mut BitReader) -> Result<Self> {
        Self::read_given(&Self::Bytes, input)
    }

    /// Writes the spelling conditional on `given`: one bit if they are equal, and one bit for each
    /// word common to both vocabularies.
    pub(crate) fn write_given(&self, given: &Self, out: &mut BitWriter) {
        if *given != Self::Bytes {
            out.write_bit(self == given);
            if self == given {
                return;
            }
        }
        match self {
            Self::Bytes => out.write_natural(0),
            Self::Naturals(alphabet) => {
                out.write_natural(1);
                out.write_natural(alphabet.max_symbol());
            }
            Self::Bits => out.write_natural(2),
            Self::Digits => out.write_natural(3),
            Self::Hex => out.write_natural(4),
            Self::Dna => out.write_natural(5),
            Self::Decimals { first, scale, alphabet } => {
                let zigzag = ((first << 1) ^ (first >> 127)).cast_unsigned();
                let fields = [6, (zigzag >> 64) as u64, zigzag as u64, (*scale).into()];
                fields.into_iter().for_each(|field| out.write_natural(field));
                out.write_natural(alphabet.max_symbol());
            }
            &Self::SignedDecimals { negative_zero, scale, alphabet } => {
                let fields = [
                    SIGNED_DECIMALS_TAG as u64,
                    negative_zero,
                    scale.into(),
                    alphabet.max_symbol(),
                ];
                fields.into_iter().for_each(|field| out.write_natural(field));
            }
            Self::Floats { is_f32 } => {
                out.write_natural(7);
                out.write_bit(*is_f32);
            }
            Self::Characters(characters) => {
                out.write_natural(8);
                write_characters(characters, out);
            }
            Self::Tokens(words) => {
                out.write_natural(9);
                vocabulary::write_vocabulary(words, given.words(), out);
            }
        }
    }

    /// Writes the codeword that no spelling has, conditional on `given`.
    pub(in crate::data) fn write_shape_tag(given: &Self, out: &mut BitWriter) {
        if *given != Self::Bytes {
            out.write_bit(false);
        }
        out.write_natural(SHAPE_TAG as u64);
    }

    /// Decodes the output of [`write_given`](Self::write_given).
    pub(crate) fn read_given(given: &Self, input: &mut BitReader) -> Result<Self> {
        Self::read_unless_shape_tag(given, input)?
            .ok_or_else(|| Error::not_a_program("expected a spelling, but found a shape"))
    }

    /// Like [`read_given`](Self::read_given), but returns `None` for the output of
    /// [`write_shape_tag`](Self::write_shape_tag).
    pub(in crate::data) fn read_unless_shape_tag(
        given: &Self,
        input: &mut BitReader,
    ) -> Result<Option<Self>> {
        if *given != Self::Bytes && input.read_bit()? {
            return Ok(Some(given.clone()));
        }
        Ok(Some(match input.read_bounded_natural(SIGNED_DECIMALS_TAG)? {
            0 => Self::Bytes,
            1 => Self::Naturals(Alphabet::with_max_symbol(input.read_natural()?)),
            2 => Self::Bits,
            3 => Self::Digits,
            4 => Self::Hex,
            5 => Self::Dna,
            6 => {
                let high = u128::from(input.read_natural()?);
                let zigzag = high << 64 | u128::from(input.read_natural()?);
                Self::Decimals {
                    first: (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed(),
                    scale: input.read_bounded_natural(MAX_EXPONENT as usize)? as u32,
                    alphabet: Alphabet::with_max_symbol(input.read_natural()?),
                }
            }
            7 => Self::Floats { is_f32: input.read_bit()? },
            8 => Self::Characters(read_characters(input)?.into()),
            9 => Self::Tokens(vocabulary::read_vocabulary(given.words(), input)?.into()),
            SIGNED_DECIMALS_TAG => Self::SignedDecimals {
                negative_zero: input.read_natural()?,
                scale: input.read_bounded_natural(MAX_EXPONENT as usize)? as u32,
                alphabet: Alphabet::with_max_symbol(input.read_natural()?),
            },
            _ => return Ok(None),
        }))
    }

    fn words(&self) -> &[String] {
        if let Self::Tokens(words) = self { words } else { &[] }
    }
}

/// Writes the index of a predefined set, or else the count and then each code point's difference
/// from the successor of the previous one.
fn write_characters(characters: &[char], out: &mut BitWriter) {
    if let Some(set_index) =
        PREDEFINED_SETS.iter().position(|set| set.chars().eq(characters.iter().copied()))
    {
        return out.write_natural(set_index as u64);
    }
    out.write_natural((PREDEFINED_SETS.len() + characters.len()) as u64);
    let mut expected = 0;
    for &character in characters {
        out.write_integer(character as i64 - expected);
        expected = character as i64 + 1;
    }
}

fn read_characters(input: &mut BitReader) -> Result<Vec<char>> {
    let tag = input.read_bounded_natural(PREDEFINED_SETS.len() + char::MAX as usize)?;
    if let Some(set) = PREDEFINED_SETS.get(tag) {
        return Ok(set.chars().collect());
    }
    let mut expected = 0;
    let read_next = |_| {
        let code_point = u32::try_from(input.read_integer()?.saturating_add(expected)).ok();
        let character = code_point.and_then(char::from_u32);
        let character = character.ok_or_else(|| Error::not_a_program("invalid code point"))?;
        expected = character as i64 + 1;
        Ok(character)
    };
    (PREDEFINED_SETS.len()..tag).map(read_next).collect()
}
