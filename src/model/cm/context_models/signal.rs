//! The audio and image model: linear prediction of each sample from its neighbours.

use super::HistoryBuffer;
use super::context_model::{ContextModel, hash};
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};

/// The storage format of a signal's samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFormat {
    /// One byte each.
    Bytes,
    /// Two bytes each, the low byte first.
    LittleEndian,
    /// Two bytes each, the high byte first.
    BigEndian,
    /// `LittleEndian` at an offset of one byte.
    ShiftedLittleEndian,
}

impl SampleFormat {
    /// All formats.
    pub const ALL: [Self; 4] =
        [Self::Bytes, Self::LittleEndian, Self::BigEndian, Self::ShiftedLittleEndian];

    /// The sample width in bytes.
    pub fn width(self) -> u32 {
        if self == Self::Bytes { 1 } else { 2 }
    }

    /// Whether a sample starts at `position`.
    pub fn is_sample_start(self, position: u32) -> bool {
        position % self.width() == u32::from(self == Self::ShiftedLittleEndian)
    }

    /// Decodes the sample that starts with `first_byte` and ends with `last_byte`.
    pub fn decode(self, first_byte: u8, last_byte: u8) -> i32 {
        match self {
            Self::Bytes => first_byte.into(),
            Self::BigEndian => i16::from_be_bytes([first_byte, last_byte]).into(),
            _ => i16::from_le_bytes([first_byte, last_byte]).into(),
        }
    }

    /// Returns the context for the next byte of the `expected` sample, given its `first_byte` if
    /// that has been read.
    fn compute_context(self, expected: i32, first_byte: Option<u8>) -> u32 {
        (match (self, first_byte) {
            (Self::BigEndian, None) => expected >> 8 & 0xFF | (expected >> 6 & 3) << 8,
            (Self::BigEndian, Some(high)) => {
                (expected - self.decode(high, 0)).clamp(-64, 319) + 2048
            }
            (_, None) => expected & 0xFF,
            (_, Some(low)) => (expected - i32::from(low) + 128) >> 8 & 0xFF | 1024,
        })
        .cast_unsigned()
    }
}

const NEIGHBOUR_COUNT: usize = 16;

/// The step sizes of the two filters: one slow and stable, one fast to adapt.
const LEARNING_RATES: [f32; 2] = [0.003, 0.03];

/// Normalised least-mean-squares (NLMS) filters over the preceding samples and the rows above.
#[derive(Clone)]
pub struct SignalModel {
    format: SampleFormat,
    /// The number of samples in a row.
    row_length: u32,
    /// The neighbouring samples, minus the last sample.
    neighbours: [f32; NEIGHBOUR_COUNT],
    weights: [[f32; NEIGHBOUR_COUNT]; 2],
    predictions: [f32; 2],
    /// Both filter predictions, rounded, and the planar prediction from the three nearest samples.
    expected: [i32; 3],
    recent_error: f32,
}

impl SignalModel {
    pub fn new(format: SampleFormat, stride: u32) -> Self {
        let (row_length, zeros) = ((stride / format.width()).max(3), [0.0; NEIGHBOUR_COUNT]);
        Self {
            format,
            row_length,
            neighbours: zeros,
            weights: [zeros; 2],
            predictions: [0.0; 2],
            expected: [0; 3],
            recent_error: 0.0,
        }
    }

    fn predict_sample(&mut self, history: &HistoryBuffer) {
        let (format, width, row_length) = (self.format, self.format.width(), self.row_length);
        let get_sample = |lag: u32| {
            format.decode(
                history.byte_at_distance(lag * width) as u8,
                history.byte_at_distance((lag - 1) * width + 1) as u8,
            )
        };
        let last_sample = get_sample(1) as f32;
        let dot = |a: &[f32; NEIGHBOUR_COUNT], b: &[f32; NEIGHBOUR_COUNT]| {
            a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>()
        };
        let power = dot(&self.neighbours, &self.neighbours) + NEIGHBOUR_COUNT as f32;
        // The floor prevents slow subnormal arithmetic during silence.
        self.recent_error +=
            ((last_sample - self.predictions[0]).abs().max(0.01) - self.recent_error) / 4.0;
        for ((weights, prediction), rate) in
            self.weights.iter_mut().zip(self.predictions).zip(LEARNING_RATES)
        {
            let step = rate * (last_sample - prediction) / power;
            weights
                .iter_mut()
                .zip(self.neighbours)
                .for_each(|(weight, neighbour)| *weight += step * neighbour);
        }
        let lags = [
            2,
            3,
            4,
            5,
            6,
            7,
            row_length - 2,
            row_length - 1,
            row_length,
            row_length + 1,
            row_length + 2,
            row_length + 3,
            2 * row_length - 1,
            2 * row_length,
            2 * row_length + 1,
            3 * row_length,
        ];
        self.neighbours = lags.map(|lag| get_sample(lag) as f32 - last_sample);
        self.predictions = self.weights.map(|weights| {
            (last_sample + dot(&weights, &self.neighbours)).clamp(-65536.0, 65536.0)
        });
        let [slow, fast] = self.predictions.map(|prediction| prediction.round() as i32);
        self.expected =
            [slow, fast, get_sample(1) + get_sample(row_length) - get_sample(row_length + 1)];
    }
}

impl ContextModel for SignalModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        let first_byte =
            (!self.format.is_sample_start(history.position)).then_some(history.last_bytes(1) as u8);
        if first_byte.is_none() {
            self.predict_sample(history);
        }
        let [slow, fast, planar] =
            self.expected.map(|expected| self.format.compute_context(expected, first_byte));
        let error_level =
            ((self.recent_error * self.recent_error) as u32).saturating_add(1).ilog2().min(15);
        let selector = 2 * error_level + u32::from(first_byte.is_some());
        buffer.add_contexts([
            slow,
            hash([slow >> 1, error_level >> 1]),
            hash([slow >> 3, error_level]),
            hash([fast >> 1, error_level >> 2]),
            hash([planar >> 1, slow >> 3]),
        ]);
        buffer.add_byte_prediction(slow as u8, 1 + selector + 32 * (slow >> 2 & 1));
        buffer.add_selector(selector, 32, MixerSelector::BitPosition);
    }
}
