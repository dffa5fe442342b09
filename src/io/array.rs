//! Converts the elements of an array to symbols.
//!
//! The result is that of reading their decimals as text.
//! Each mapping has a fast path on the binary value, and falls back to the exact decimal.

use super::quantiser::{Mapping, Quantiser, find_float_precision, make_non_integer_error};
use crate::data::{
    Array, Decimal, Element, ElementType, InputFormat, Interval, Reading, Sequence, Spelling,
    Symbol,
};
use crate::error::{Error, Result};

/// The number of elements from which the decimal scale of an array is first guessed.
const SCALE_PREFIX_LENGTH: usize = 1 << 12;

/// Adds the position of the element at an index to an error about it.
pub type LocateError<'a> = &'a dyn Fn(usize, Error) -> Error;

struct ArrayReader<'a> {
    array: &'a Array,
    locate_error: LocateError<'a>,
}

/// The result of a first pass over the elements.
struct Summary {
    /// The minimum and the maximum, unless the array is empty.
    range: Option<Interval>,
    /// Whether both 0.0 and −0.0 occur.
    has_both_zeros: bool,
}

/// Returns the minimum and the maximum of `array`, unless it is empty.
pub fn find_array_range(array: &Array) -> Result<Option<Interval>> {
    Ok(ArrayReader { array, locate_error: &|_, error| error }.summarise()?.range)
}

/// Reads `array` in `format`, which is integers or numbers. The sequence has the array's shape.
pub fn read_array(
    reading: &Reading,
    format: InputFormat,
    array: &Array,
    locate_error: LocateError,
) -> Result<Sequence> {
    let reader = ArrayReader { array, locate_error };
    let summary = reader.summarise()?;
    let range =
        reading.range.or(summary.range).unwrap_or(Interval { low: 0.into(), high: 0.into() });
    let select_float_quantiser =
        |end| reader.select_float_quantiser(range, end)?.separate_zeros(summary.has_both_zeros);
    let quantiser = match reading.bins {
        Some(bin_count) => Quantiser::with_bins(range, bin_count),
        None if format == InputFormat::Ints => {
            reader.check_integers()?;
            Quantiser::with_integers(range)?
        }
        None if array.element_type().is_float() => {
            // A prefix nearly always determines the scale, and saves a pass. If it does not, the
            // conversion fails at the first finer element.
            let guess = select_float_quantiser(SCALE_PREFIX_LENGTH);
            match guess.and_then(|guess| reader.convert(&guess, &summary)) {
                Err(_) => select_float_quantiser(usize::MAX)?,
                sequence => return sequence,
            }
        }
        None => Quantiser::with_decimals(range, range.scale(), || {
            let to_precision =
                |element: Element| find_float_precision(element.to_decimal("").ok()?);
            array.iter().all(|element| to_precision(element) == Some(0))
        })?,
    };
    reader.convert(&quantiser, &summary)
}

impl ArrayReader<'_> {
    fn convert(&self, quantiser: &Quantiser, summary: &Summary) -> Result<Sequence> {
        let Quantiser { range, separates_zeros, .. } = *quantiser;
        let is_in_range = summary
            .range
            .is_none_or(|Interval { low, high }| range.contains(low) && range.contains(high));
        let sequence = match quantiser.mapping {
        // The exact path reports the first element that is out of range.
        _ if !is_in_range => self.map_elements(quantiser, |_| None),
        Mapping::Grid { min_scaled, scale, .. } => self.map_elements(
            quantiser,
            #[inline(always)]
            |element| {
                let is_shifted = separates_zeros
                    && matches!(element, Element::Float(float) if float.value.is_sign_positive());
                let scaled = match element {
                    Element::Integer(integer) => (scale == 0).then_some(integer),
                    Element::Float(float) => float.to_scaled_i128(scale),
                };
                scaled.map(|scaled| (scaled - min_scaled) as Symbol + Symbol::from(is_shifted))
            },
        ),
        Mapping::Floats { is_f32 } => self.map_elements(quantiser, |element| match element {
            Element::Integer(_) => None,
            Element::Float(float) => Some(Spelling::encode_float(float.value, is_f32)),
        }),
        Mapping::Bins(bin_count) => self
            .map_elements(quantiser, build_bin_estimator(range, bin_count, self.array.element_type())),
    };
        sequence?.with_shape(self.array.shape().clone())
    }

    /// Fails if an element is NaN or infinite.
    fn summarise(&self) -> Result<Summary> {
        let (mut min_integer, mut max_integer) = (i128::MAX, i128::MIN);
        let (mut min_float, mut max_float) = ((f64::INFINITY, 0), (f64::NEG_INFINITY, 0));
        let (mut has_positive_zero, mut has_negative_zero) = (false, false);
        self.array.try_for_each(
            0,
            #[inline(always)]
            |index, element| {
                match element {
                    Element::Integer(integer) => {
                        (min_integer, max_integer) =
                            (min_integer.min(integer), max_integer.max(integer));
                    }
                    Element::Float(float) => {
                        let value = float.value;
                        if !(min_float.0..=max_float.0).contains(&value) {
                            if !value.is_finite() {
                                self.get_decimal(index)?;
                            }
                            min_float =
                                if value < min_float.0 { (value, index) } else { min_float };
                            max_float =
                                if value > max_float.0 { (value, index) } else { max_float };
                        }
                        has_positive_zero |= value.to_bits() == 0;
                        has_negative_zero |= value.to_bits() == 1 << 63;
                    }
                }
                Ok::<_, Error>(())
            },
        )?;
        let range = if min_float.0.is_finite() {
            Some(Interval {
                low: self.get_decimal(min_float.1)?,
                high: self.get_decimal(max_float.1)?,
            })
        } else {
            (min_integer <= max_integer)
                .then(|| Interval { low: min_integer.into(), high: max_integer.into() })
        };
        Ok(Summary { range, has_both_zeros: has_positive_zero && has_negative_zero })
    }

    #[inline(never)]
    fn get_decimal(&self, index: usize) -> Result<Decimal> {
        self.array.element(index).to_decimal("").map_err(|error| (self.locate_error)(index, error))
    }

    /// Returns the index of the first element in `start..end` with more than `scale` fractional digits.
    fn find_finer_element(&self, start: usize, end: usize, scale: u32) -> Option<usize> {
        let result = self.array.try_for_each(
            start,
            #[inline(always)]
            |index, element| match element {
                _ if index >= end => Err(None),
                Element::Float(float) if !float.fits_scale(scale) => Err(Some(index)),
                _ => Ok(()),
            },
        );
        result.err().flatten()
    }

    fn check_integers(&self) -> Result<()> {
        let Some(index) = self.find_finer_element(0, usize::MAX, 0) else { return Ok(()) };
        Err((self.locate_error)(index, make_non_integer_error(self.get_decimal(index)?)))
    }

    /// Returns the coarsest decimal grid that has a symbol for each distinct float before `end`, if
    /// it is compact, or else a symbol for every float.
    fn select_float_quantiser(&self, range: Interval, end: usize) -> Result<Quantiser> {
        let is_f32 = self.array.element_type() != ElementType::F64;
        let (mut start, mut scale) = (0, range.scale());
        while let Some(grid) = Quantiser::with_compact_grid(range, scale, is_f32) {
            let Some(index) = self.find_finer_element(start, end, scale) else { return Ok(grid) };
            (start, scale) = (index + 1, self.get_decimal(index)?.scale());
        }
        Ok(Quantiser::with_floats(range, is_f32))
    }

    #[inline(never)]
    fn quantise_exactly(&self, quantiser: &Quantiser, index: usize) -> Result<Symbol> {
        quantiser
            .quantise(self.get_decimal(index)?)
            .map_err(|error| (self.locate_error)(index, error))
    }

    /// Maps each element by `fast_path`, or by `quantiser` if that returns `None`.
    fn map_elements(
        &self,
        quantiser: &Quantiser,
        fast_path: impl Fn(Element) -> Option<Symbol>,
    ) -> Result<Sequence> {
        let mut sequence = Sequence::empty(quantiser.spelling.clone());
        let width = sequence.alphabet().byte_width();
        let byte_count = self.array.shape().element_count() * width;
        // Each symbol is stored as 8 bytes, of which the next symbol overwrites the excess.
        let mut bytes = vec![0; byte_count + size_of::<Symbol>()];
        let buffer = bytes.as_mut_slice();
        self.array.try_for_each(
            0,
            #[inline(always)]
            move |index, element| {
                let symbol = match fast_path(element) {
                    Some(symbol) => symbol,
                    None => self.quantise_exactly(quantiser, index)?,
                };
                let padded = (symbol << (64 - 8 * width)).to_be_bytes();
                buffer[index * width..][..padded.len()].copy_from_slice(&padded);
                Ok::<_, Error>(())
            },
        )?;
        bytes.truncate(byte_count);
        *sequence.bytes_mut() = bytes;
        Ok(sequence)
    }
}

/// Returns a function that computes the bin of an element of `range` in floating point, unless the
/// element is within the rounding error of an edge.
fn build_bin_estimator(
    range: Interval,
    bin_count: u64,
    element_type: ElementType,
) -> impl Fn(Element) -> Option<Symbol> {
    // Bounds on the relative and the subnormal distance from an element to its decimal.
    let (epsilon, min_gap) = match element_type {
        ElementType::F16 => (1e-3, 1e-7),
        ElementType::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE),
    };
    let (low, high) = (range.low.to_f64(), range.high.to_f64());
    let bins_per_unit = bin_count as f64 / (high - low);
    // The roundings in `position` add at most 7 `f64::EPSILON` of the largest magnitude.
    let max_error = low.abs().max(high.abs()) * (epsilon + 16.0 * f64::EPSILON) + min_gap;
    let margin = max_error * bins_per_unit;
    let is_usable = bins_per_unit.is_normal() && margin < 0.5;
    move |element| {
        let value = match element {
            Element::Integer(integer) => i64::try_from(integer).ok()? as f64,
            Element::Float(float) => float.value,
        };
        let position = (value - low) * bins_per_unit;
        let (min_bin, max_bin) = ((position - margin) as i64, (position + margin) as i64);
        (is_usable && min_bin == max_bin).then_some(min_bin as Symbol)
    }
}
