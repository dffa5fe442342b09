//! Maps numbers to symbols, exactly or by binning.

use std::num::NonZeroU64;

use dashu_int::IBig;

use crate::data::{Alphabet, Decimal, InputFormat, Interval, Sequence, Spelling, Symbol};
use crate::error::{Error, Result};
use crate::message::{Message, Parameter, message};

/// The function from numbers to symbols.
#[derive(Clone, Copy)]
pub enum Mapping {
    /// A symbol for each multiple of 10^−`scale`.
    Grid { min_scaled: i128, max_scaled: i128, scale: u32 },
    /// A symbol for each float.
    Floats { is_f32: bool },
    /// This many bins of equal width.
    Bins(u64),
}

/// Maps each number in a range to a symbol.
pub struct Quantiser {
    pub spelling: Spelling,
    pub range: Interval,
    pub mapping: Mapping,
    /// Whether −0 has a symbol of its own, just below that of 0.
    pub separates_zeros: bool,
}

impl Quantiser {
    /// Creates a quantiser with one symbol per integer in `range`.
    pub fn with_integers(range: Interval) -> Result<Self> {
        Self::with_scale(range, 0).ok_or_else(|| {
            let message = message!(
                "the range {range} must have integer bounds and contain at most 2^64 integers; \
                 for other numbers, use {}",
                format_binning_parameters()
            );
            if range.scale() == 0 { Error::limit(message) } else { Error::invalid(message) }
        })
    }

    /// Creates a quantiser with one symbol per multiple of 10^−`scale` in `range`, if there are at
    /// most 2⁶⁴.
    fn with_scale(range: Interval, scale: u32) -> Option<Self> {
        let (min_scaled, max_scaled) =
            (range.low.to_scaled_i128(scale)?, range.high.to_scaled_i128(scale)?);
        let spelling = Spelling::from_decimals(min_scaled, max_scaled, scale)?;
        Some(Self {
            spelling,
            range,
            mapping: Mapping::Grid { min_scaled, max_scaled, scale },
            separates_zeros: false,
        })
    }

    /// Like [`with_scale`](Self::with_scale), unless the grid is much finer than the floats, which
    /// would cost bits for digits that never occur.
    pub fn with_compact_grid(range: Interval, scale: u32, is_f32: bool) -> Option<Self> {
        let max_depth = if is_f32 { u32::BITS } else { f64::MANTISSA_DIGITS } as usize;
        Self::with_scale(range, scale)
            .filter(|grid| scale == 0 || grid.spelling.alphabet().depth() <= max_depth)
    }

    /// Creates a quantiser with one symbol per float.
    pub fn with_floats(range: Interval, is_f32: bool) -> Self {
        Self {
            spelling: Spelling::Floats { is_f32 },
            range,
            mapping: Mapping::Floats { is_f32 },
            separates_zeros: false,
        }
    }

    /// Creates a lossless quantiser for decimals of at most `scale` fractional digits.
    /// `are_floats` returns whether they are all floats in print, and stay distinct as floats.
    pub fn with_decimals(
        range: Interval,
        scale: u32,
        are_floats: impl FnOnce() -> bool,
    ) -> Result<Self> {
        (Self::with_compact_grid(range, scale, false))
            .or_else(|| are_floats().then(|| Self::with_floats(range, false)))
            .or_else(|| Self::with_scale(range, scale))
            .ok_or_else(make_span_error)
    }

    /// Gives −0 a symbol of its own if the data `has_both_zeros`.
    pub fn separate_zeros(mut self, has_both_zeros: bool) -> Result<Self> {
        self.separates_zeros = has_both_zeros && self.range.contains(0.into());
        if let Mapping::Grid { min_scaled, scale, .. } = self.mapping
            && self.separates_zeros
        {
            let max_symbol = self.spelling.alphabet().max_symbol().checked_add(1);
            let alphabet = Alphabet::with_max_symbol(max_symbol.ok_or_else(make_span_error)?);
            let negative_zero = -min_scaled as Symbol;
            self.spelling = Spelling::SignedDecimals { negative_zero, scale, alphabet };
        }
        Ok(self)
    }

    /// Creates a quantiser with `bins` bins of equal width. Each includes its lower edge, and the
    /// last also its upper edge.
    pub fn with_bins(range: Interval, bins: NonZeroU64) -> Self {
        let spelling = Spelling::Naturals(Alphabet::with_max_symbol(bins.get() - 1));
        Self { spelling, range, mapping: Mapping::Bins(bins.get()), separates_zeros: false }
    }

    /// Returns the symbol of `number`.
    #[inline]
    pub fn quantise(&self, number: Decimal) -> Result<Symbol> {
        let symbol = match self.mapping {
            Mapping::Grid { min_scaled, max_scaled, scale } => (number.to_scaled_i128(scale))
                .filter(|digits| (min_scaled..=max_scaled).contains(digits))
                .map(|digits| {
                    let is_shifted =
                        self.separates_zeros && digits >= 0 && !number.is_negative_zero();
                    (digits - min_scaled) as Symbol + Symbol::from(is_shifted)
                }),
            Mapping::Bins(bin_count) => {
                self.range.contains(number).then(|| compute_bin(number, self.range, bin_count))
            }
            Mapping::Floats { is_f32 } => {
                let is_shifted = self.separates_zeros && number.is_negative_zero();
                (self.range.contains(number))
                    .then(|| Spelling::encode_decimal(number, is_f32) - Symbol::from(is_shifted))
            }
        };
        symbol.ok_or_else(|| self.make_error(number))
    }

    /// Appends the symbol of `number` to `out`.
    #[inline]
    pub fn push(&self, number: Decimal, out: &mut Sequence) -> Result<()> {
        out.push(self.quantise(number)?)
    }

    #[cold]
    fn make_error(&self, number: Decimal) -> Error {
        let range = self.range;
        if range.contains(number) {
            return make_non_integer_error(number);
        }
        Error::invalid(message!(
            "{number} is outside the range {range}; widen {}",
            Parameter::new("range")
        ))
    }
}

fn make_span_error() -> Error {
    Error::limit(message!(
        "the numbers span more than 2^64 steps of their finest decimal place; round them, or use {}",
        format_binning_parameters()
    ))
}

fn format_binning_parameters() -> Message {
    message!("{} {}", Parameter::with_value("as", "numbers"), Parameter::with_value("bins", "N"))
}

pub fn make_non_integer_error(number: Decimal) -> Error {
    Error::invalid(message!(
        "{number} is not an integer; use {}, with {} to quantise",
        Parameter::with_value("as", "numbers"),
        Parameter::with_value("bins", "N")
    ))
}

/// Returns ⌊bin_count × (number − low) / (high − low)⌋ without rounding error, capped at `bin_count
/// - 1`.
fn compute_bin(number: Decimal, Interval { low, high }: Interval, bin_count: u64) -> Symbol {
    if number == high {
        return bin_count - 1;
    }
    let scale = number.scale().max(low.scale()).max(high.scale());
    let compute_in_i128 = || {
        let offset_from_low =
            |x: Decimal| x.to_scaled_i128(scale)?.checked_sub(low.to_scaled_i128(scale)?);
        Some(
            (offset_from_low(number)?.checked_mul(bin_count.into())? / offset_from_low(high)?)
                as Symbol,
        )
    };
    compute_in_i128().unwrap_or_else(|| {
        let offset_from_low =
            |x: Decimal| -> IBig { x.to_scaled_bigint(scale) - low.to_scaled_bigint(scale) };
        (offset_from_low(number) * bin_count / offset_from_low(high))
            .try_into()
            .expect("the bin index is below `bin_count`")
    })
}

/// Returns the number of digits with which the nearest `f64` prints as `number`, if it does: 0 for
/// its shortest form. The float and the result determine `number`.
pub fn find_float_precision(number: Decimal) -> Option<u8> {
    let (float, digits) = (number.to_f64(), number.precision() - 1);
    let parses_to_number = |text: String| Decimal::parse(&text, b'.') == Some(number);
    (parses_to_number(format!("{float:e}")).then_some(0))
        .or_else(|| parses_to_number(format!("{float:.digits$e}")).then_some(digits as u8 + 1))
}

/// Returns the spelling of `range`, whose bounds must be integers in `0..=max_value`.
pub fn make_range_spelling(
    range: Interval,
    max_value: u8,
    format: InputFormat,
) -> Result<Spelling> {
    if range.low < 0.into() || range.high > i128::from(max_value).into() {
        return Err(Error::invalid(message!(
            "{} reads values in 0..{max_value}, and {} exceeds that; \
             for integers written as text, use {}",
            Parameter::with_value("as", format),
            Parameter::with_value("range", range),
            Parameter::with_value("as", "ints")
        )));
    }
    let spelling = Quantiser::with_integers(range)?.spelling;
    Ok(if spelling.alphabet().max_symbol() == 255 { Spelling::Bytes } else { spelling })
}
