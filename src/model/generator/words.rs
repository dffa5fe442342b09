//! Reading a sequence as machine words.

use super::sequence_generator::make_bit_mask;
use crate::bits::{BitReader, BitWriter};
use crate::data::{MAX_BYTES, Sequence, Spelling};
use crate::error::{Error, Result};

/// Word sizes in bits, in descending order of frequency.
const WORD_SIZES: [usize; 5] = [32, 64, 8, 24, 16];

/// The grouping of symbols into words. A single-symbol word is the symbol's integer value, in two's
/// complement if it can be negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordLayout {
    /// The number of symbols before the first word.
    pub offset: usize,
    pub big_endian: bool,
    /// The number of symbols in a word.
    pub symbols_per_word: usize,
    /// The number of bits in a symbol.
    pub bits_per_symbol: usize,
    /// The integer value of the all-zero word.
    pub min_value: i128,
    /// Whether the symbols are not integers, so that their alphabet indices are used as values.
    pub uses_ranks: bool,
}

impl WordLayout {
    pub fn new(
        spelling: &Spelling,
        symbols_per_word: usize,
        big_endian: bool,
        offset: usize,
    ) -> Self {
        let min_value = spelling.first_integer().filter(|_| symbols_per_word == 1).unwrap_or(0);
        let (bits_per_symbol, uses_ranks) =
            (spelling.alphabet().depth(), spelling.first_integer().is_none());
        Self { offset, big_endian, symbols_per_word, bits_per_symbol, min_value, uses_ranks }
    }

    /// Returns every layout with offset 0.
    pub fn enumerate_aligned(spelling: &Spelling) -> impl Iterator<Item = Self> {
        let (alphabet, bits_per_symbol) = (spelling.alphabet(), spelling.alphabet().depth());
        let is_multi_symbol = move |bits: &usize| {
            alphabet.is_full() && 8 % bits_per_symbol == 0 && *bits > bits_per_symbol
        };
        let multi_symbol_layouts =
            WORD_SIZES.into_iter().filter(is_multi_symbol).flat_map(move |bits| {
                [false, true]
                    .map(|big_endian| Self::new(spelling, bits / bits_per_symbol, big_endian, 0))
            });
        multi_symbol_layouts.chain([Self::new(spelling, 1, false, 0)])
    }

    /// Returns whether the first word starts at the first symbol.
    pub fn is_aligned(self) -> bool {
        self.offset == 0
    }

    /// Returns the number of bits in a word.
    pub fn bits_per_word(self) -> usize {
        self.symbols_per_word * self.bits_per_symbol
    }

    /// Returns the mask of the bits that can be set in a word.
    fn value_mask(self) -> u64 {
        if self.min_value > 0 { u64::MAX } else { make_bit_mask(self.bits_per_word()) }
    }

    /// Returns the number of complete words in `sequence`.
    pub fn count_words(self, sequence: &Sequence) -> usize {
        sequence.len().saturating_sub(self.offset) / self.symbols_per_word
    }

    /// Returns the word at `index`.
    #[inline]
    pub fn read_word(self, sequence: &Sequence, index: usize) -> u64 {
        let start = self.offset + index * self.symbols_per_word;
        if self.bits_per_symbol == 8
            && let Some(&bytes) = sequence.bytes()[start..].first_chunk()
        {
            return self.decode_raw_word(match self.big_endian {
                true => u64::from_be_bytes(bytes) >> (64 - self.bits_per_word()),
                false => u64::from_le_bytes(bytes) & make_bit_mask(self.bits_per_word()),
            });
        }
        let symbols = sequence.symbols(start..start + self.symbols_per_word);
        let join = |word: u64, symbol| word.unbounded_shl(self.bits_per_symbol as u32) | symbol;
        self.decode_raw_word(if self.big_endian {
            symbols.fold(0, join)
        } else {
            symbols.rfold(0, join)
        })
    }

    /// Returns the word at `index` as a signed integer.
    pub fn read_signed_word(self, sequence: &Sequence, index: usize) -> i128 {
        let raw_word = self.read_word(sequence, index).wrapping_sub(self.min_value as u64)
            & make_bit_mask(self.bits_per_word());
        self.min_value + i128::from(raw_word)
    }

    /// Returns whether a word can represent `integer`.
    pub fn can_represent(self, integer: i128) -> bool {
        integer >= self.min_value && integer.abs_diff(self.min_value) >> self.bits_per_word() == 0
    }

    /// Returns the first `limit` words, or all if there are fewer.
    pub fn read_words(self, sequence: &Sequence, limit: usize) -> Vec<u64> {
        (0..self.count_words(sequence).min(limit))
            .map(|index| self.read_word(sequence, index))
            .collect()
    }

    /// Returns the word whose concatenated symbols are `raw_word`.
    pub fn decode_raw_word(self, raw_word: u64) -> u64 {
        raw_word.wrapping_add(self.min_value as u64) & self.value_mask()
    }

    /// Estimates the number of possible values of `words`. The result is a power of two, unless the
    /// words fill an alphabet whose size is too close to that power, or too far from it, to be a
    /// random sample maximum.
    pub fn estimate_range(self, sequence: &Sequence, words: &[u64]) -> u128 {
        let max_word = u128::from(words.iter().fold(1, |max_word, &word| word.max(max_word)));
        let power = (max_word + 1).next_power_of_two();
        let declared_range =
            self.min_value.unsigned_abs().saturating_add(sequence.alphabet().size());
        let is_filled =
            (max_word + 1..power.min(max_word + max_word / 4)).contains(&declared_range);
        let is_sampling_gap =
            |gap: u128| (power >> 12..12 * power).contains(&(gap * sequence.len() as u128));
        let use_declared_range = self.symbols_per_word == 1
            && self.min_value >= 0
            && is_filled
            && !is_sampling_gap(power - declared_range);
        if use_declared_range { declared_range } else { power }
    }

    /// Returns a suffix for a generator's description.
    pub fn describe(self) -> String {
        let order = if self.big_endian { "big" } else { "little" };
        let words_clause = match self.symbols_per_word {
            1 if self.min_value < 0 => format!(", as signed {}-bit integers", self.bits_per_word()),
            1 => String::new(),
            _ => format!(", in {}-bit {order}-endian words", self.bits_per_word()),
        };
        let ranks_clause = if self.uses_ranks { ", with the symbols numbered from 0" } else { "" };
        match self.offset {
            0 => words_clause + ranks_clause,
            offset => format!("{words_clause}{ranks_clause}, from offset {offset}"),
        }
    }

    pub fn write(self, out: &mut BitWriter) {
        out.write_natural(self.symbols_per_word as u64 - 1);
        out.write_bit(self.big_endian);
        out.write_natural(self.offset as u64);
    }

    pub fn read(spelling: &Spelling, input: &mut BitReader) -> Result<Self> {
        let (symbols_per_word, big_endian) =
            (input.read_bounded_natural(63)? + 1, input.read_bit()?);
        let layout = Self::new(
            spelling,
            symbols_per_word,
            big_endian,
            input.read_bounded_natural(MAX_BYTES)?,
        );
        if layout.bits_per_word() > 64 {
            return Err(Error::not_a_program("a word has more than 64 bits"));
        }
        Ok(layout)
    }
}
