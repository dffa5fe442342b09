//! Transcodes a sequence to another [`Spelling`].

use std::borrow::Cow;
use std::collections::HashMap;

use super::Spelling;
use crate::data::{Decimal, Sequence, Symbol};

impl Spelling {
    /// Returns a symbol whose value is close to `number`, if the symbols are numbers.
    fn quantise_number(&self, number: Decimal) -> Option<Symbol> {
        if let Self::Floats { is_f32 } = *self {
            return Some(Self::encode_decimal(number, is_f32));
        }
        let offset = if let Self::SignedDecimals { negative_zero, scale, .. } = *self {
            let digits = number.to_truncated_i128(scale)?;
            digits.saturating_add(i128::from(negative_zero) + i128::from(digits >= 0))
        } else {
            let (first, scale) = self.decimal_grid()?;
            number.to_truncated_i128(scale)?.saturating_sub(first)
        };
        Some(offset.clamp(0, self.alphabet().max_symbol().into()) as Symbol)
    }

    /// Returns the text of each symbol, paired with the symbol.
    fn enumerate_symbols(&self) -> impl Iterator<Item = (String, Symbol)> {
        (0..=self.alphabet().max_symbol()).map(|symbol| (self.format_symbols([symbol]), symbol))
    }
}

impl Sequence {
    /// Converts as much of this sequence as `spelling` can represent: the y of K(x|y), in x's
    /// alphabet.
    ///
    /// A number maps to a close one in range. A character or word that is not in `spelling` is
    /// dropped. The shape is kept unless a symbol is dropped.
    pub fn transcode(&self, spelling: &Spelling) -> Cow<'_, Self> {
        let source_spelling = self.spelling();
        if source_spelling == spelling {
            return Cow::Borrowed(self);
        }
        let both_nucleotides = source_spelling.is_nucleotides() && spelling.is_nucleotides();
        let transcoded = if source_spelling.is_numeric() || spelling.is_numeric() {
            let negative_zeros =
                source_spelling.find_negative_zero().zip(spelling.find_negative_zero());
            let symbols = self.iter().filter_map(|symbol| {
                if let Some((_, zero)) = negative_zeros.filter(|zeros| zeros.0 == symbol) {
                    return Some(zero.min(spelling.alphabet().max_symbol()));
                }
                spelling.quantise_number(source_spelling.decode_number(symbol)?)
            });
            Self::new(spelling.clone(), symbols)
        } else {
            let symbols: HashMap<_, _> = spelling.enumerate_symbols().collect();
            let translate = |(text, symbol)| match symbol {
                0..4 if both_nucleotides => Some(symbol),
                _ => symbols.get(&text).copied(),
            };
            let table: Vec<_> = source_spelling.enumerate_symbols().map(translate).collect();
            Self::new(spelling.clone(), self.iter().filter_map(|symbol| table[symbol as usize]))
        };
        let transcoded = transcoded.and_then(|sequence| match sequence.len() == self.len() {
            true => sequence.with_shape(self.shape()),
            false => Ok(sequence),
        });
        Cow::Owned(transcoded.expect("the symbols match `spelling` and the shape"))
    }
}
