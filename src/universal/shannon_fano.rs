//! The prefix code in the proof of the coding theorem (Li and Vitányi, Theorem 3).

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::format_bits;
use crate::bits::{BitReader, BitWriter};
use crate::error::{Error, Result};

/// Every `f64` is an integer multiple of 2^−`FRACTION_BITS`.
const FRACTION_BITS: usize = 1074;

/// How far a sum of probabilities may exceed 1 through rounding. They are then rescaled.
const SUM_TOLERANCE: f64 = 1e-9;

/// A prefix code for any semimeasure μ on 0, 1, 2, …, with codewords of at most −log₂ μ(x) + 2
/// bits.
///
/// [0, 1) is partitioned from the left into intervals of length μ(x), and the codeword of x
/// identifies the first of the longest dyadic intervals within its interval. So the codewords are
/// in lexicographic order.
///
/// ```
/// use kolmos::universal::ShannonFano;
///
/// let code = ShannonFano::new([0.5, 0.0, 0.2, 0.25])?;
/// assert_eq!([0, 1, 2, 3].map(|x| code.word(x)), [Some("0"), None, Some("100"), Some("110")]);
/// # Ok::<(), kolmos::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShannonFano {
    /// Each x of positive probability, with its codeword. Both are in ascending order.
    codewords: Vec<(usize, String)>,
}

/// Converts `probability` to units of 2^−[`FRACTION_BITS`].
fn to_fixed_point(probability: f64) -> UBig {
    let (exponent, fraction) = (probability.to_bits() >> 52, probability.to_bits() % (1 << 52));
    match exponent {
        0 => fraction.into(),
        _ => UBig::from(fraction | 1 << 52) << (exponent as usize - 1),
    }
}

impl ShannonFano {
    /// Creates the code for `probabilities`, whose sum may be less than 1. The arithmetic is exact.
    pub fn new(probabilities: impl IntoIterator<Item = f64>) -> Result<Self> {
        let support = Vec::from_iter((0..).zip(probabilities).filter(|entry| entry.1 != 0.0));
        let sum: f64 = support.iter().map(|entry| entry.1).sum();
        if !support.iter().all(|entry| entry.1 > 0.0) || sum > 1.0 + SUM_TOLERANCE {
            let message = "a semimeasure's values must be 0 or more, and sum to at most 1";
            return Err(Error::invalid(message));
        }
        let total = support
            .iter()
            .map(|entry| to_fixed_point(entry.1))
            .sum::<UBig>()
            .max(UBig::ONE << FRACTION_BITS);
        let mut end = UBig::ZERO;
        let codewords = support.into_iter().map(|(x, probability)| {
            let (start, width) = (end.clone(), to_fixed_point(probability));
            end += &width;
            let mut length = total.bit_len() - width.bit_len();
            loop {
                let first = ((&start << length) + &total - 1u8) / &total;
                if (&first + 1u8) * &total <= &end << length {
                    break (x, format_bits((0..length).rev().map(|index| first.bit(index))));
                }
                length += 1;
            }
        });
        Ok(Self { codewords: codewords.collect() })
    }

    /// The codeword of `x`, or `None` if its probability is 0.
    pub fn word(&self, x: usize) -> Option<&str> {
        let index = self.codewords.binary_search_by_key(&x, |entry| entry.0).ok()?;
        Some(&self.codewords[index].1)
    }

    /// Appends the codeword of `x`. Fails if its probability is 0.
    pub fn write(&self, x: usize, writer: &mut BitWriter) -> Result<()> {
        let make_error = || Error::invalid(format!("{x} has probability 0, so no codeword"));
        self.word(x).ok_or_else(make_error)?.chars().for_each(|bit| writer.write_bit(bit == '1'));
        Ok(())
    }

    /// Reads one codeword.
    pub fn read(&self, input: &mut BitReader) -> Result<usize> {
        let (mut candidates, mut length) = (&self.codewords[..], 0);
        loop {
            match candidates {
                [] => return Err(Error::not_a_program("no codeword matches them")),
                [(x, word)] if word.len() == length => return Ok(*x),
                _ => {}
            }
            let split_index =
                candidates.partition_point(|entry| entry.1.as_bytes()[length] == b'0');
            candidates = if input.read_bit()? {
                &candidates[split_index..]
            } else {
                &candidates[..split_index]
            };
            length += 1;
        }
    }
}
