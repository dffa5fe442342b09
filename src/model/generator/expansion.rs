//! Mathematical constants, computed to arbitrary precision.

use std::ops::Range;

use dashu_int::ops::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// The maximum integer whose square root is a [`Constant`].
const MAX_RADICAND: u8 = 99;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constant {
    Pi,
    E,
    GoldenRatio,
    Ln2,
    Sqrt(u8),
}

impl Constant {
    /// Returns every constant, the most common first.
    pub fn all() -> impl Iterator<Item = Self> {
        let roots = (2..=MAX_RADICAND).filter(|n| n.isqrt().pow(2) != *n).map(Self::Sqrt);
        [Self::Pi, Self::E, Self::GoldenRatio, Self::Ln2].into_iter().chain(roots)
    }

    pub fn name(self) -> String {
        match self {
            Self::Pi => "π".into(),
            Self::E => "e".into(),
            Self::GoldenRatio => "the golden ratio".into(),
            Self::Ln2 => "ln 2".into(),
            Self::Sqrt(n) => format!("√{n}"),
        }
    }

    /// Returns the constant times 2^`bits`, with an absolute error of a few units.
    pub fn compute_scaled(self, bits: usize) -> UBig {
        let scaled_sqrt = |n: u32| (UBig::from(n) << (2 * bits)).sqrt();
        let int = IBig::from;
        match self {
            // The Chudnovsky series gains 47 bits per term.
            Self::Pi => {
                let (sum, denominator) = sum_series(bits / 47 + 2, bits, &|k| {
                    let numerator = -int(6 * k - 5) * (2 * k - 1) * (6 * k - 1);
                    (
                        numerator,
                        int(k).pow(3) * 10_939_058_860_032_000u64,
                        int(k) * 545_140_134 + 13_591_409,
                    )
                });
                scaled_sqrt(10_005) * 426_880u32 * &denominator
                    / (denominator * 13_591_409u32 + sum).unsigned_abs()
            }
            // Σ 1/k!
            Self::E => {
                let mut precision_bits = 0;
                let terms = (1usize..).take_while(|k| {
                    precision_bits += k.ilog2() as usize;
                    precision_bits < bits + 64
                });
                let (sum, denominator) =
                    sum_series(terms.count(), bits, &|k| (int(1), int(k), int(1)));
                ((sum + &denominator).unsigned_abs() << bits) / denominator
            }
            // ¾ Σ (−1)^k k!² / (2^k (2k + 1)!) gains 3 bits per term.
            Self::Ln2 => {
                let (sum, denominator) =
                    sum_series(bits / 3 + 2, bits, &|k| (int(-k), int(8 * k + 4), int(1)));
                ((sum + &denominator).unsigned_abs() << (bits - 2)) * 3u8 / denominator
            }
            Self::GoldenRatio => (scaled_sqrt(5) + (UBig::ONE << bits)) >> 1,
            Self::Sqrt(n) => scaled_sqrt(n.into()),
        }
    }
}

/// Maps a term's index k to the p(k), q(k) and a(k) of a series.
type Term<'a> = &'a dyn Fn(i64) -> (IBig, IBig, IBig);

/// Returns Σ a(k) Π p(j)/q(j), for j from 1 to k and k from 1 to `term_count`, as a fraction
/// accurate to `bits` bits.
fn sum_series(term_count: usize, bits: usize, term: Term) -> (IBig, UBig) {
    let (_, denominator, sum) = split_series(1..term_count as i64 + 1, term);
    let denominator = denominator.unsigned_abs();
    let excess_bits = denominator.bit_len().saturating_sub(bits + 64);
    (sum >> excess_bits, denominator >> excess_bits)
}

/// Binary splitting: returns Π p, Π q, and the partial sum over `range` times Π q.
fn split_series(range: Range<i64>, term: Term) -> (IBig, IBig, IBig) {
    if range.end - range.start == 1 {
        let (p, q, a) = term(range.start);
        return (p.clone(), q, p * a);
    }
    let middle = range.start.midpoint(range.end);
    let ((p, q, sum), upper_half) =
        (split_series(range.start..middle, term), split_series(middle..range.end, term));
    (&p * upper_half.0, q * &upper_half.1, sum * upper_half.1 + p * upper_half.2)
}
