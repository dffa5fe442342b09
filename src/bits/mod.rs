//! Bit strings, prefix codes for integers and strings, and the arithmetic coder.

mod arithmetic;
mod prefix;
mod stream;

use std::{fmt, iter, ops};

pub use arithmetic::{Decoder, Encoder};
pub use stream::{BitReader, BitWriter};

/// The length of a bit string.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Bits(pub u64);

impl Bits {
    /// The length of `count` bytes.
    pub const fn of_bytes(count: usize) -> Self {
        Self(8 * count as u64)
    }

    /// The length as a real number.
    pub const fn as_f64(self) -> f64 {
        self.0 as f64
    }
}

impl ops::Add for Bits {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl iter::Sum for Bits {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        Self(lengths.map(|length| length.0).sum())
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bits", self.0)
    }
}
