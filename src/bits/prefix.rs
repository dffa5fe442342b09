//! Self-delimiting codes for integers and strings: no codeword is a prefix of another.

use super::{BitReader, BitWriter, Bits};
use crate::error::{Error, Result};

impl Bits {
    /// The length of [`BitWriter::write_natural`]'s codeword for `n`: log n + 2 log log n + O(1).
    pub fn of_natural(n: u64) -> Self {
        BitWriter::count_bits(|out| out.write_natural(n))
    }
}

impl BitWriter {
    /// Writes Elias's δ code of `n + 1`: 0 takes one bit, 1 and 2 take four, 3 to 6 take five.
    pub fn write_natural(&mut self, n: u64) {
        let mantissa_bits = (u128::from(n) + 1).ilog2();
        let zero_count = (mantissa_bits + 1).ilog2();
        self.write_bits((mantissa_bits + 1).into(), 2 * zero_count + 1);
        self.write_bits(n.wrapping_add(1), mantissa_bits);
    }

    /// Writes 0, −1, 1, −2, … as the naturals 0, 1, 2, 3, …
    pub fn write_integer(&mut self, n: i64) {
        self.write_natural(((n << 1) ^ (n >> 63)).cast_unsigned());
    }

    /// Writes the length of `bytes`, then the bytes.
    pub fn write_string(&mut self, bytes: &[u8]) {
        self.write_natural(bytes.len() as u64);
        self.write_bytes(bytes);
    }
}

impl BitReader<'_> {
    /// Reads what [`BitWriter::write_natural`] wrote.
    pub fn read_natural(&mut self) -> Result<u64> {
        let overflow_error = || Error::not_a_program("an integer exceeds 64 bits");
        let zero_count = self.peek(0).leading_zeros();
        if zero_count > 6 {
            return Err(overflow_error());
        }
        let mantissa_bits = self.read_bits(2 * zero_count + 1)? as u32 - 1;
        if mantissa_bits > 64 {
            return Err(overflow_error());
        }
        let successor = 1 << mantissa_bits | u128::from(self.read_bits(mantissa_bits)?);
        u64::try_from(successor - 1).map_err(|_| overflow_error())
    }

    /// Reads a natural number, and returns an error if it exceeds `max_value`.
    pub fn read_bounded_natural(&mut self, max_value: usize) -> Result<usize> {
        let n = self.read_natural()?;
        if n > max_value as u64 {
            return Err(Error::not_a_program(format!("value {n} exceeds the maximum {max_value}")));
        }
        Ok(n as usize)
    }

    /// Reads what [`BitWriter::write_integer`] wrote.
    pub fn read_integer(&mut self) -> Result<i64> {
        let n = self.read_natural()?;
        Ok((n >> 1).cast_signed() ^ -(n & 1).cast_signed())
    }

    /// Reads what [`BitWriter::write_string`] wrote.
    pub fn read_string(&mut self) -> Result<Vec<u8>> {
        let length = self.read_bounded_natural(usize::MAX)?;
        self.read_bytes(length)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn naturals_are_elias_delta_codewords() {
        for (n, codeword) in
            [(1, "1"), (2, "0100"), (7, "01111"), (10, "00100010"), (17, "001010001")]
        {
            let mut out = BitWriter::new();
            out.write_natural(n - 1);
            assert_eq!(out.length(), Bits(codeword.len() as u64));
            assert_eq!(
                out.reader().read_bits(codeword.len() as u32).ok(),
                u64::from_str_radix(codeword, 2).ok()
            );
        }
    }

    proptest! {
        #![proptest_config(crate::testing::create_seeded_config(256))]

        #[test]
        fn codewords_are_self_delimiting(n: u64, shift in 0..64, integer: i64, string: Vec<u8>) {
            let mut out = BitWriter::new();
            out.write_natural(n >> shift);
            out.write_integer(integer >> shift);
            out.write_string(&string);
            out.write_natural(u64::MAX);
            let mut reader = out.reader();
            prop_assert_eq!(reader.read_natural()?, n >> shift);
            prop_assert_eq!(reader.read_integer()?, integer >> shift);
            prop_assert_eq!(reader.read_string()?, string);
            prop_assert_eq!(reader.read_natural()?, u64::MAX);
            prop_assert_eq!(reader.remaining(), Bits(0));
        }
    }
}
