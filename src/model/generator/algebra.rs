//! Exact big-integer arithmetic, serialisation and formatting.

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{BitTest, Gcd, PowerOfTwo, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::bits::{BitReader, BitWriter};
use crate::error::Result;

/// Solves k linear equations in k unknowns by Bareiss elimination. Each of `rows` has k
/// coefficients and a right-hand side. Returns the numerators and their least positive common
/// denominator.
pub fn solve_linear_system(mut rows: Vec<Vec<IBig>>) -> Option<(Vec<IBig>, UBig)> {
    let size = rows.len();
    let mut determinant = IBig::ONE;
    for column in 0..size {
        let pivot_index = (column..size).find(|&row| !rows[row][column].is_zero())?;
        rows.swap(column, pivot_index);
        let pivot = std::mem::take(&mut rows[column]);
        for row in rows.iter_mut().filter(|row| !row.is_empty()) {
            for index in column + 1..=size {
                row[index] =
                    (&row[index] * &pivot[column] - &pivot[index] * &row[column]) / &determinant;
            }
        }
        determinant = pivot[column].clone();
        rows[column] = pivot;
    }
    let common_divisor =
        rows.iter().fold((&determinant).unsigned_abs(), |divisor, row| gcd(&divisor, &row[size]));
    let common_divisor = IBig::from(common_divisor) * determinant.signum();
    let numerators = rows.iter().map(|row| &row[size] / &common_divisor).collect();
    Some((numerators, (determinant / common_divisor).unsigned_abs()))
}

/// Returns the greatest common divisor, which is 0 for two zeros.
pub fn gcd(a: &UBig, b: &IBig) -> UBig {
    if b.is_zero() { a.clone() } else { a.gcd(b.unsigned_abs()) }
}

/// Returns the non-negative residue of `n` modulo `modulus`.
pub fn reduce_mod(n: impl Into<IBig>, modulus: &UBig) -> UBig {
    n.into().rem_euclid(IBig::from(modulus.clone()))
}

/// Returns `a / b` modulo `modulus`, if `b` is invertible.
pub fn divide_mod(a: &IBig, b: &IBig, modulus: &UBig) -> Option<UBig> {
    if *modulus <= UBig::ONE {
        return None;
    }
    let ring = ConstDivisor::new(modulus.clone());
    Some(
        (ring.reduce(reduce_mod(b.clone(), modulus)).inv()?
            * ring.reduce(reduce_mod(a.clone(), modulus)))
        .residue(),
    )
}

/// Writes the bit length of `n`, then its bits without the leading 1.
pub fn write_big_integer(n: &UBig, out: &mut BitWriter) {
    out.write_natural(n.bit_len() as u64);
    (0..n.bit_len().saturating_sub(1)).rev().for_each(|bit_index| out.write_bit(n.bit(bit_index)));
}

/// Reads an integer of at most `max_bits` bits, in the format of [`write_big_integer`].
pub fn read_big_integer(input: &mut BitReader, max_bits: usize) -> Result<UBig> {
    let bits = input.read_bounded_natural(max_bits)?;
    (1..bits).try_fold(UBig::from(bits > 0), |n, _| Ok((n << 1) + u8::from(input.read_bit()?)))
}

/// Writes `modulus` > 1 as its distance below a power of two, which is usually small.
pub fn write_modulus(modulus: &UBig, out: &mut BitWriter) {
    let bits = (modulus - 1u8).bit_len();
    out.write_natural(bits as u64 - 1);
    write_big_integer(&((UBig::ONE << bits) - modulus), out);
}

/// Reads a modulus of at most 2^`max_bits`, in the format of [`write_modulus`].
pub fn read_modulus(input: &mut BitReader, max_bits: usize) -> Result<UBig> {
    let bits = input.read_bounded_natural(max_bits - 1)? + 1;
    Ok((UBig::ONE << bits) - read_big_integer(input, bits - 1)?)
}

/// Formats `modulus` in conventional notation: 2^32, 2^31 − 1, 233280.
pub fn format_modulus(modulus: &UBig) -> String {
    let bits = (modulus - 1u8).bit_len();
    let gap = (UBig::ONE << bits) - modulus;
    match gap.bit_len() {
        _ if modulus.is_power_of_two() => format!("2^{bits}"),
        gap_bits if 3 * gap_bits <= bits && bits > 12 => format!("2^{bits} − {gap}"),
        _ => modulus.to_string(),
    }
}

/// Formats Σ coefficient·name in conventional notation. An empty name denotes the constant term.
pub fn format_sum(terms: impl IntoIterator<Item = (IBig, String)>) -> String {
    let mut sum = String::new();
    for (coefficient, name) in terms.into_iter().filter(|(coefficient, _)| !coefficient.is_zero()) {
        sum += match (sum.is_empty(), coefficient < IBig::ZERO) {
            (true, false) => "",
            (true, true) => "−",
            (false, false) => " + ",
            (false, true) => " − ",
        };
        sum += &match coefficient.unsigned_abs() {
            magnitude if name.is_empty() => magnitude.to_string(),
            magnitude if magnitude.is_one() => name,
            magnitude => format!("{magnitude}·{name}"),
        };
    }
    if sum.is_empty() { "0".into() } else { sum }
}

/// Formats the term at `lag`.
pub fn format_lag(lag: usize) -> String {
    format!("x[n−{lag}]")
}
