//! A binary arithmetic coder with bit-granular termination.
//!
//! Invariant: the decisions so far correspond to the interval `[low, low + range)`, in units of
//! 2⁻⁶⁴ of the last bit written, and `range ≥ 2³²`. So both outcomes of a 32-bit probability get a
//! nonempty subinterval. The code ends with the fewest bits whose every continuation lies in the
//! interval. Hence it decodes correctly with any suffix, and is less than two bits longer than
//! −log₂ of the interval's width.

use super::{BitReader, BitWriter, Bits};
use crate::error::Result;

/// The width in bits of probabilities and of output words.
const WORD_BITS: u32 = 32;

#[derive(Clone, Copy, Debug)]
struct Interval {
    low: u64,
    range: u64,
}

impl Interval {
    const FULL: Self = Self { low: 0, range: u64::MAX };

    /// Returns the width of the lower subinterval, which encodes a 0. Neither subinterval is empty.
    #[inline]
    fn compute_split(self, p_one: f64) -> u64 {
        let p_one = ((p_one * (1u64 << WORD_BITS) as f64) as u32).max(1);
        self.range - ((u128::from(self.range) * u128::from(p_one)) >> WORD_BITS) as u64
    }

    /// Narrows to the subinterval of `bit`, and returns whether `low` overflowed.
    #[inline]
    fn narrow(&mut self, bit: bool, split: u64) -> bool {
        let carry;
        (self.low, carry) = self.low.overflowing_add(split * u64::from(bit));
        self.range = std::hint::select_unpredictable(bit, self.range - split, split);
        carry
    }

    /// Restores the invariant if necessary, and returns the word shifted out.
    #[inline]
    fn renormalize(&mut self) -> Option<u64> {
        (self.range >> WORD_BITS == 0).then(|| {
            let word = self.low >> WORD_BITS;
            *self = Self { low: self.low << WORD_BITS, range: self.range << WORD_BITS };
            word
        })
    }

    /// Returns the start and the bit count of the widest aligned block inside the interval.
    fn compute_termination(self) -> (u128, u32) {
        let (low, high) = (u128::from(self.low), u128::from(self.low) + u128::from(self.range));
        (1..=64)
            .map(|bit_count| (low.next_multiple_of(1 << (64 - bit_count)), bit_count))
            .find(|&(start, bit_count)| start + (1 << (64 - bit_count)) <= high)
            .expect("the interval is not empty")
    }
}

/// Encodes each binary decision in about −log₂ of its probability, in bits.
#[derive(Debug)]
pub struct Encoder<'a> {
    interval: Interval,
    /// Whether `low` has overflowed since the last output word. Intervals nest, so it overflows at
    /// most once.
    carry: bool,
    out: &'a mut BitWriter,
}

impl<'a> Encoder<'a> {
    /// Starts a code at the end of `out`.
    pub fn new(out: &'a mut BitWriter) -> Self {
        Self { interval: Interval::FULL, carry: false, out }
    }

    /// Encodes `bit`, where `p_one` is P(bit = 1). No decision costs over 33 bits.
    #[inline]
    pub fn encode(&mut self, bit: bool, p_one: f64) {
        self.carry |= self.interval.narrow(bit, self.interval.compute_split(p_one));
        if let Some(word) = self.interval.renormalize() {
            self.write_word(word, WORD_BITS);
        }
    }

    fn write_word(&mut self, value: u64, bit_count: u32) {
        if std::mem::take(&mut self.carry) {
            self.out.propagate_carry();
        }
        self.out.write_bits(value, bit_count);
    }

    /// The length of the output so far, which lags the decisions by at most 33 bits.
    pub fn bits_written(&self) -> Bits {
        self.out.length()
    }

    /// Ends the code.
    pub fn finish(mut self) {
        let (start, bit_count) = self.interval.compute_termination();
        self.carry |= start >> 64 == 1;
        self.write_word(start as u64 >> (64 - bit_count), bit_count);
    }
}

/// Reads what an [`Encoder`] wrote, given the same probabilities.
#[derive(Debug)]
pub struct Decoder<'a, 'b> {
    interval: Interval,
    /// The input value minus `low`.
    offset: u64,
    input: &'a mut BitReader<'b>,
}

impl<'a, 'b> Decoder<'a, 'b> {
    /// Starts at the position of `input`.
    pub fn new(input: &'a mut BitReader<'b>) -> Self {
        Self { interval: Interval::FULL, offset: input.peek(0), input }
    }

    /// Decodes a bit, where `p_one` is P(bit = 1).
    #[inline]
    pub fn decode(&mut self, p_one: f64) -> Result<bool> {
        let split = self.interval.compute_split(p_one);
        let bit = self.offset >= split;
        self.offset -= split * u64::from(bit);
        self.interval.narrow(bit, split);
        if self.interval.renormalize().is_some() {
            self.offset = self.offset << WORD_BITS | self.input.peek(64) >> WORD_BITS;
            self.input.skip(Bits(WORD_BITS.into()))?;
        }
        Ok(bit)
    }

    /// Advances the input to just past the code's last bit.
    pub fn finish(self) -> Result<()> {
        self.input.skip(Bits(self.interval.compute_termination().1.into()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn encode_decisions(decisions: &[(bool, f64)]) -> BitWriter {
        let mut out = BitWriter::new();
        out.write_bits(0b101, 3);
        let mut encoder = Encoder::new(&mut out);
        decisions.iter().for_each(|&(bit, p_one)| encoder.encode(bit, p_one));
        encoder.finish();
        out
    }

    fn generate_decisions(
        probability: impl Strategy<Value = f64>,
    ) -> impl Strategy<Value = Vec<(bool, f64)>> {
        prop::collection::vec((any::<bool>(), probability), 0..400)
    }

    proptest! {
        #![proptest_config(crate::testing::create_seeded_config(2000))]

        #[test]
        fn round_trips_and_stops_at_the_code_end_for_any_suffix(
            decisions in generate_decisions(prop_oneof![0.0..1.0, Just(0.0), Just(0.5), Just(1.0)]),
            suffix in prop_oneof![Just(0), Just(u64::MAX), any::<u64>()],
            suffix_length in 0..=64u32,
        ) {
            let mut program = encode_decisions(&decisions);
            let length = program.length();
            program.write_bits(suffix, suffix_length);
            let mut reader = program.reader();
            prop_assert_eq!(reader.read_bits(3)?, 0b101);
            let mut decoder = Decoder::new(&mut reader);
            for &(bit, p_one) in &decisions {
                prop_assert_eq!(decoder.decode(p_one)?, bit);
            }
            decoder.finish()?;
            prop_assert_eq!(reader.position(), length);
        }

        #[test]
        fn redundancy_is_under_two_bits(decisions in generate_decisions(0.01..0.99)) {
            let information: f64 =
                decisions.iter().map(|&(bit, p_one)| -f64::log2(if bit { p_one } else { 1.0 - p_one })).sum();
            let redundancy = encode_decisions(&decisions).length().as_f64() - 3.0 - information;
            prop_assert!((-0.001..2.001).contains(&redundancy), "{redundancy}");
        }
    }
}
