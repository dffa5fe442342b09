//! Binary floats as the decimals that they stand for, by integer arithmetic.

use dashu_int::UBig;

use super::Decimal;

/// The precision of an IEEE 754 binary format.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Precision {
    /// The number of significant bits.
    pub bit_count: i32,
    /// The base-2 logarithm of the smallest positive value.
    pub min_exponent: i32,
}

impl Precision {
    pub const F16: Self = Self { bit_count: 11, min_exponent: -24 };
    pub const F32: Self = Self { bit_count: 24, min_exponent: -149 };
    pub const F64: Self = Self { bit_count: 53, min_exponent: -1074 };
}

/// A float of any width.
///
/// If it is an integer that fits in an `i128`, it stands for exactly that. Any other finite float
/// stands for the shortest decimal that rounds to it, or the closest of several.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Float {
    /// The exact value.
    pub value: f64,
    pub precision: Precision,
}

/// The powers of 5 that fit in a `u64`.
const POWERS_OF_FIVE: [u64; 28] = {
    let (mut powers, mut index) = ([1; 28], 1);
    while index < powers.len() {
        powers[index] = 5 * powers[index - 1];
        index += 1;
    }
    powers
};

/// The decimals that round to a float, as the integers `below + 1..=last` times 10^−`scale`.
///
/// The ends of the rounding interval have more fractional digits than the float itself, so it does
/// not matter whether they are included.
struct Candidates {
    below: u64,
    last: u64,
    /// Twice the float's magnitude in the same unit, rounded down.
    twice_value: u64,
    scale: u32,
}

impl Candidates {
    /// Returns the candidate with the most trailing zeros, or the closest of several, as in Ryū
    /// (Adams, 2018). Ties round up.
    #[inline(always)]
    fn select_shortest(&self) -> Option<u64> {
        let Self { mut below, mut last, mut twice_value, .. } = *self;
        if last - below <= 1 {
            return (last > below).then_some(last);
        }
        let mut unit = 1;
        while last / 10 > below / 10 {
            (below, last, twice_value, unit) = (below / 10, last / 10, twice_value / 10, unit * 10);
        }
        Some(twice_value.div_ceil(2).max(below + 1).min(last) * unit)
    }
}

/// Returns ⌊`mantissa` × 5^`scale` / 2^`shift`⌋, which must fit in a `u64`.
#[inline(always)]
fn scale_mantissa(mantissa: u64, scale: u32, shift: u32) -> u64 {
    #[cold]
    fn scale_as_bigint(mantissa: u64, scale: u32, shift: u32) -> u64 {
        let product = UBig::from(5u8).pow(scale as usize) * mantissa;
        (product >> shift as usize).try_into().expect("the result fits in 64 bits")
    }
    match POWERS_OF_FIVE.get(scale as usize) {
        Some(&power) => (u128::from(mantissa) * u128::from(power)).unbounded_shr(shift) as u64,
        None => scale_as_bigint(mantissa, scale, shift),
    }
}

impl Float {
    /// Creates a float from the bits of an IEEE 754 binary16.
    #[inline]
    pub fn from_f16_bits(bits: u16) -> Self {
        let (exponent, fraction) = (bits >> 10 & 0x1F, bits & 0x3FF);
        let magnitude = match exponent {
            0 => f64::from(fraction),
            0x1F if fraction == 0 => f64::INFINITY,
            0x1F => f64::NAN,
            _ => (u64::from(fraction | 0x400) << (exponent - 1)) as f64,
        } / f64::from(1 << 24);
        Self {
            value: if bits >> 15 == 0 { magnitude } else { -magnitude },
            precision: Precision::F16,
        }
    }

    /// Returns whether the float, which must be finite, is an integer.
    #[inline(always)]
    fn is_integer(self) -> bool {
        self.value as i64 as f64 == self.value || self.value.abs() >= i64::MAX as f64
    }

    /// Returns the candidates of at most `max_scale` fractional digits, for a finite non-integer.
    #[inline(always)]
    fn find_candidates(self, max_scale: u32) -> Candidates {
        let Precision { bit_count, min_exponent } = self.precision;
        let bits = self.value.abs().to_bits();
        let biased_exponent = (bits >> 52).max(1);
        let wide_mantissa = bits - ((biased_exponent - 1) << 52);
        let wide_exponent = biased_exponent as i32 - 1075;
        // The magnitude is mantissa × 2^exponent, and the next float is 2^exponent above it.
        let exponent = (wide_exponent + 53 - bit_count).max(min_exponent);
        let mantissa = wide_mantissa >> (exponent - wide_exponent);
        let is_lower_gap_half = mantissa == 1 << (bit_count - 1) && exponent > min_exponent;
        // This scale has 10 to 100 decimals per gap. 78913 / 2^18 approximates log₁₀ 2.
        let scale = max_scale.min(((exponent.unsigned_abs() * 78913) >> 18) + 2);
        let shift = 2 + exponent.unsigned_abs() - scale;
        Candidates {
            below: scale_mantissa(4 * mantissa - 2 + u64::from(is_lower_gap_half), scale, shift),
            last: scale_mantissa(4 * mantissa + 2, scale, shift),
            twice_value: scale_mantissa(8 * mantissa, scale, shift),
            scale,
        }
    }

    /// Returns what [`to_scaled_i128`](Self::to_scaled_i128) does, for a short decimal only.
    ///
    /// Within the limits below, at most one multiple of 10^−`scale` rounds to the float, it is the
    /// nearest, and rounding its quotient to `f64` and then to `f32` equals rounding once.
    #[inline(always)]
    fn scale_short_decimal(self, scale: u32) -> Option<i64> {
        const POWERS_OF_TEN: [f64; 13] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];
        /// A sum with this has no fractional bits.
        const ROUNDING_OFFSET: f64 = (3u64 << 51) as f64;
        let power = POWERS_OF_TEN.get(scale as usize)?;
        let digits = (self.value * power + ROUNDING_OFFSET) - ROUNDING_OFFSET;
        let is_short = digits.abs() < (1u64 << (self.precision.bit_count - 3)) as f64;
        let round_trips = match self.precision {
            Precision::F32 => (digits / power) as f32 == self.value as f32,
            Precision::F64 => digits / power == self.value,
            _ => false,
        };
        (is_short && round_trips).then_some(digits as i64)
    }

    /// Returns whether the decimal of this finite float has at most `scale` fractional digits.
    #[inline(always)]
    pub fn fits_scale(self, scale: u32) -> bool {
        self.scale_short_decimal(scale).is_some() || self.is_integer() || {
            let Candidates { below, last, .. } = self.find_candidates(scale);
            last > below
        }
    }

    /// Returns the decimal of this finite float × 10^`scale`, if that is an integer that fits in an
    /// `i128`.
    #[inline(always)]
    pub fn to_scaled_i128(self, scale: u32) -> Option<i128> {
        if let Some(digits) = self.scale_short_decimal(scale) {
            return Some(digits.into());
        }
        let (digits, digits_scale) = self.find_digits(scale)?;
        match scale - digits_scale {
            0 => Some(digits),
            shift => Decimal::from(digits).to_scaled_i128(shift),
        }
    }

    /// Returns the decimal of this finite float as digits and their scale, if that can be at most
    /// `max_scale` and the digits fit in an `i128`.
    #[inline(always)]
    fn find_digits(self, max_scale: u32) -> Option<(i128, u32)> {
        if !self.is_integer() {
            let candidates = self.find_candidates(max_scale);
            let sign = self.value.to_bits().cast_signed() >> 63 | 1;
            let digits = sign * candidates.select_shortest()?.cast_signed();
            Some((digits.into(), candidates.scale))
        } else if self.value.abs() < i64::MAX as f64 {
            Some(((self.value as i64).into(), 0))
        } else {
            (self.value.abs() < i128::MAX as f64).then_some((self.value as i128, 0))
        }
    }

    /// Returns the decimal that the float stands for, unless it is NaN or infinite.
    pub fn to_decimal(self) -> Option<Decimal> {
        if !self.value.is_finite() {
            return None;
        }
        match self.find_digits(u32::MAX) {
            _ if self.value == 0.0 => Some(Decimal::create_zero(self.value.is_sign_negative())),
            Some((digits, scale)) => Some(Decimal::new(digits, -(scale as i32))),
            // Only magnitudes from 2^127 are left, which no grid of symbols can hold.
            None => Decimal::parse(&self.format_shortest(), b'.'),
        }
    }

    /// Returns the `f64` nearest to the decimal. Zeros, infinities and NaN are unchanged.
    #[inline]
    pub fn to_f64(self) -> f64 {
        if self.precision == Precision::F64 {
            return self.value;
        }
        self.to_decimal().map_or(self.value, |number| number.to_f64().copysign(self.value))
    }

    /// Formats the float as Python does: `1.0`, `0.0001`, `1e-05`, `1e+16` or `inf`.
    pub fn format_shortest(self) -> String {
        let text = match self.precision {
            Precision::F32 => format!("{:?}", self.value as f32),
            _ => format!("{:?}", self.to_f64()),
        };
        match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
            Some((digits, Ok(exponent))) => format!("{digits}e{exponent:+03}"),
            _ => text,
        }
    }
}
