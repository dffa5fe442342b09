//! Streams raw binary samples.

use std::num::NonZeroU64;

use super::quantiser::Quantiser;
use crate::data::{Array, ElementType, Interval, SampleType, Sequence, Shape, Spelling};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

pub struct SampleDecoder {
    sample_type: SampleType,
    quantiser: Quantiser,
    /// The bytes of an incomplete sample.
    pending: Vec<u8>,
    sample_count: u64,
}

/// Returns all values of `element_type`, if it is an integer type.
fn compute_full_range(element_type: ElementType) -> Option<Interval> {
    use ElementType::{I8, I16, I32, I64};
    let size = 1i128 << (8 * element_type.byte_width());
    let low = if matches!(element_type, I8 | I16 | I32 | I64) { -size / 2 } else { 0 };
    (!element_type.is_float()).then(|| Interval { low: low.into(), high: (low + size - 1).into() })
}

impl SampleDecoder {
    /// Fails for floats without both `range` and `bins`.
    pub fn new(
        sample_type: SampleType,
        range: Option<Interval>,
        bins: Option<NonZeroU64>,
    ) -> Result<(Self, Spelling)> {
        let quantiser = match (range.or(compute_full_range(sample_type.element_type)), bins) {
            (Some(range), Some(bins)) => Quantiser::with_bins(range, bins),
            (Some(range), None) if !sample_type.element_type.is_float() => {
                Quantiser::with_integers(range)?
            }
            _ => {
                return Err(Error::invalid(message!(
                    "floats have no fixed alphabet; give {} and {}",
                    Parameter::with_value("range", "A..B"),
                    Parameter::with_value("bins", "N")
                )));
            }
        };
        let spelling = quantiser.spelling.clone();
        Ok((Self { sample_type, quantiser, pending: Vec::new(), sample_count: 0 }, spelling))
    }

    /// Appends the samples that `chunk` completes to `out`. An empty chunk ends the input. Returns
    /// whether more input may follow.
    pub fn decode(&mut self, chunk: &[u8], out: &mut Sequence) -> Result<bool> {
        let SampleType { element_type, byte_order } = self.sample_type;
        let width = element_type.byte_width();
        if chunk.is_empty() && !self.pending.is_empty() {
            let (dtype, pending_count) = (Parameter::new("dtype"), self.pending.len());
            return Err(Error::invalid(message!(
                "the last sample has {pending_count} of its {width} bytes; check {}, or remove them",
                dtype
            )));
        }
        self.pending.extend_from_slice(chunk);
        let count = self.pending.len() / width;
        let remainder = self.pending.split_off(count * width);
        let bytes = std::mem::replace(&mut self.pending, remainder);
        for element in Array::new(bytes, element_type, byte_order, Shape::flat(count))?.iter() {
            (element.to_decimal("").and_then(|number| self.quantiser.push(number, out)))
                .map_err(|error| error.with_context(format!("index {}", self.sample_count)))?;
            self.sample_count += 1;
        }
        Ok(!chunk.is_empty())
    }
}
