//! Writing and reading bit strings, most significant bit first.

use super::Bits;
use crate::error::{Error, Result};

/// A growing bit string, or only its length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitWriter {
    /// Bits past `length` in the last byte are 0.
    bytes: Vec<u8>,
    length: u64,
    is_counting: bool,
}

impl BitWriter {
    /// An empty bit string.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a writer that counts bits without storing them.
    pub fn new_counter() -> Self {
        Self { is_counting: true, ..Self::default() }
    }

    /// Returns the number of bits that `write` writes.
    pub fn count_bits(write: impl FnOnce(&mut Self)) -> Bits {
        let mut writer = Self::new_counter();
        write(&mut writer);
        writer.length()
    }

    /// Frees the stored bits and keeps only the length, like [`new_counter`](Self::new_counter).
    pub fn discard_bits(&mut self) {
        *self = Self { length: self.length, ..Self::new_counter() };
    }

    /// The number of bits written.
    pub fn length(&self) -> Bits {
        Bits(self.length)
    }

    /// Appends one bit.
    pub fn write_bit(&mut self, bit: bool) {
        self.write_bits(bit.into(), 1);
    }

    /// Appends the low `count` bits of `value`, for a `count` of at most 64.
    pub fn write_bits(&mut self, value: u64, count: u32) {
        let used_bits = (self.length % 8) as u32;
        self.length += u64::from(count);
        if self.is_counting || count == 0 {
            return;
        }
        let partial_byte = if used_bits > 0 { self.bytes.pop().unwrap_or(0) } else { 0 };
        let joined =
            u128::from(partial_byte) << 120 | u128::from(value) << (128 - count) >> used_bits;
        self.bytes
            .extend_from_slice(&joined.to_be_bytes()[..(used_bits + count).div_ceil(8) as usize]);
    }

    /// Appends whole bytes.
    pub fn write_bytes(&mut self, bytes: &[u8]) {
        if self.is_counting {
            self.length += Bits::of_bytes(bytes.len()).0;
            return;
        }
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.write_bits(u64::from_be_bytes(word), 64));
        rest.iter().for_each(|&byte| self.write_bits(byte.into(), 8));
    }

    /// Appends the bits stored in `other`.
    pub fn append(&mut self, other: &Self) {
        let (full_bytes, trailing_bits) = (other.length as usize / 8, other.length as u32 % 8);
        self.write_bytes(&other.bytes[..full_bytes]);
        if trailing_bits > 0 {
            self.write_bits((other.bytes[full_bytes] >> (8 - trailing_bits)).into(), trailing_bits);
        }
    }

    /// Adds 1 to the string, read as a binary number that is not all ones.
    pub(super) fn propagate_carry(&mut self) {
        let mut increment = 1 << (self.length.wrapping_neg() % 8);
        for byte in self.bytes.iter_mut().rev() {
            let overflowed;
            (*byte, overflowed) = byte.overflowing_add(increment);
            if !overflowed {
                return;
            }
            increment = 1;
        }
    }

    /// Returns a reader at the start of the stored bits.
    pub fn reader(&self) -> BitReader<'_> {
        BitReader { length: self.length, ..BitReader::new(&self.bytes) }
    }
}

/// A position in a bit string.
#[derive(Clone, Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    length: u64,
    position: u64,
}

impl<'a> BitReader<'a> {
    /// Reads all the bits of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, length: Bits::of_bytes(bytes.len()).0, position: 0 }
    }

    /// The number of bits read.
    pub fn position(&self) -> Bits {
        Bits(self.position)
    }

    /// The number of bits not yet read.
    pub fn remaining(&self) -> Bits {
        Bits(self.length - self.position)
    }

    /// Returns the 64 bits that start `offset` bits after the position, with zeros past the end.
    pub(super) fn peek(&self, offset: u64) -> u64 {
        let start = self.position + offset;
        let rest = self.bytes.get((start / 8) as usize..).unwrap_or_default();
        let mut window = [0; 16];
        let available = rest.len().min(window.len());
        window[..available].copy_from_slice(&rest[..available]);
        (u128::from_be_bytes(window) << (start % 8) >> 64) as u64
    }

    /// Returns the remaining bits, padded with zeros to whole bytes, without advancing.
    pub fn peek_bytes(&self) -> Vec<u8> {
        self.peek_bytes_up_to(usize::MAX)
    }

    /// Returns the first `count` bytes of [`peek_bytes`](Self::peek_bytes), or all if there are
    /// fewer.
    pub fn peek_bytes_up_to(&self, count: usize) -> Vec<u8> {
        let count = count.min(self.remaining().0.div_ceil(8) as usize);
        let words = (0..).step_by(64).map(|offset| self.peek(offset));
        words.flat_map(u64::to_be_bytes).take(count).collect()
    }

    /// Advances by `count` bits.
    pub fn skip(&mut self, count: Bits) -> Result<()> {
        if count > self.remaining() {
            return Err(Error::not_a_program("unexpected end of input"));
        }
        self.position += count.0;
        Ok(())
    }

    /// Reads one bit.
    pub fn read_bit(&mut self) -> Result<bool> {
        Ok(self.read_bits(1)? == 1)
    }

    /// Reads a number of `count` bits, at most 64.
    pub fn read_bits(&mut self, count: u32) -> Result<u64> {
        let value = self.peek(0).unbounded_shr(64 - count);
        self.skip(Bits(count.into())).map(|()| value)
    }

    /// Reads `count` whole bytes.
    pub fn read_bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let bytes = self.peek_bytes_up_to(count);
        self.skip(Bits((count as u64).saturating_mul(8))).map(|()| bytes)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::create_seeded_config(256))]

        #[test]
        fn fields_of_any_width_round_trip(fields: Vec<(u64, u8)>, bytes: Vec<u8>) {
            let fields: Vec<_> = fields.iter().map(|&(value, width)| (value, u32::from(width) % 65)).collect();
            let mut inner = BitWriter::new();
            fields.iter().for_each(|&(value, width)| inner.write_bits(value, width));
            inner.write_bytes(&bytes);
            let mut outer = BitWriter::new();
            outer.write_bit(true);
            outer.append(&inner);

            let mut reader = outer.reader();
            prop_assert!(reader.read_bit()?);
            for (value, width) in fields {
                prop_assert_eq!(reader.read_bits(width)?, value & u64::MAX.unbounded_shr(64 - width));
            }
            prop_assert_eq!(reader.read_bytes(bytes.len())?, bytes);
            prop_assert!(reader.read_bit().is_err());
        }
    }
}
