//! Validation of a candidate generator against the data.

use super::frame::TextFrame;
use super::line_layout::LineEnding;
use super::sequence_generator::{Prediction, SequenceGenerator};
use crate::bits::{BitReader, BitWriter};
use crate::data::{Sequence, Spelling};
use crate::error::Result;

/// The number of misses allowed above the tolerated rate before validation stops early.
const MAX_BURST_MISSES: usize = 64;
/// At most one in this many predictions may miss.
const MIN_PREDICTIONS_PER_MISS: usize = 16;
/// The minimum bits saved by a detection, net of its parameters, which makes false positives rare.
const MIN_GAIN_BITS: f64 = 12.0;

/// Builds a generator from its parameters, given the symbol type and the approximate length.
pub type BuildGenerator =
    fn(&Spelling, usize, &mut BitReader) -> Result<Box<dyn SequenceGenerator>>;

/// Reads a generator's text frame, and then its parameters by `build`.
pub fn read_framed_generator(
    build: BuildGenerator,
    spelling: &Spelling,
    length: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let frame = TextFrame::read(input)?;
    Ok(frame.wrap_generator(build(spelling, length, input)?))
}

/// A generator's running statistics on a sequence, excluding any trailing line ending.
pub struct Validator<'a> {
    sequence: &'a Sequence,
    pub generator: Box<dyn SequenceGenerator>,
    pub position: usize,
    pub end: usize,
    /// The number of symbols before the first prediction.
    pub warm_up_length: usize,
    pub last_prediction_index: Option<usize>,
    pub prediction_count: usize,
    pub miss_count: usize,
    /// The number of bits determined by correct predictions.
    pub correct_bits: f64,
}

impl<'a> Validator<'a> {
    /// `parameters` start with the index of the family that `build` belongs to.
    pub fn new(
        sequence: &'a Sequence,
        build: BuildGenerator,
        parameters: &BitWriter,
    ) -> Result<Self> {
        let mut input = parameters.reader();
        input.read_natural()?;
        Ok(Self {
            sequence,
            generator: read_framed_generator(
                build,
                sequence.spelling(),
                sequence.len(),
                &mut input,
            )?,
            position: 0,
            end: sequence.len() - LineEnding::detect(sequence).bytes().len(),
            warm_up_length: 0,
            last_prediction_index: None,
            prediction_count: 0,
            miss_count: 0,
            correct_bits: 0.0,
        })
    }

    /// Tests the next symbol. Returns `false` at the end of the sequence.
    #[inline]
    pub fn advance(&mut self) -> bool {
        let next = self.position..self.end.min(self.position + 1);
        let Some(symbol) = self.sequence.symbols(next).next() else { return false };
        let (prediction, alphabet) = (self.generator.predict(), self.sequence.alphabet());
        if prediction == Prediction::Any {
            self.warm_up_length += usize::from(self.prediction_count == 0);
        } else {
            (self.prediction_count, self.last_prediction_index) =
                (self.prediction_count + 1, Some(self.position));
            if prediction.contains(symbol, alphabet) {
                self.correct_bits += prediction.count_known_bits(alphabet);
            } else {
                self.miss_count += 1;
            }
        }
        self.generator.update(symbol);
        self.position += 1;
        true
    }

    /// Returns whether the miss count is too high to continue.
    pub fn has_failed(&self) -> bool {
        self.miss_count > MAX_BURST_MISSES + self.prediction_count / MIN_PREDICTIONS_PER_MISS
    }

    /// Estimates the bits saved on the entire sequence. Returns `None` if the miss rate is too high
    /// or the gain is below [`MIN_GAIN_BITS`].
    pub fn estimate_gain(&self, parameters: &BitWriter) -> Option<f64> {
        let miss_cost =
            libm::log2(self.prediction_count as f64 / self.miss_count.max(1) as f64) + 4.0;
        let saved_bits = self.correct_bits - self.miss_count as f64 * miss_cost;
        let scale =
            (self.end - self.warm_up_length) as f64 / (self.position - self.warm_up_length) as f64;
        let gain_bits = saved_bits * scale - parameters.length().as_f64();
        (self.miss_count * MIN_PREDICTIONS_PER_MISS <= self.prediction_count
            && gain_bits >= MIN_GAIN_BITS)
            .then_some(gain_bits)
    }
}
