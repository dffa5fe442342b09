//! Integer sequences with a short definition: polynomials, linear recurrences and the primes.

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;

use super::algebra::{
    format_lag, format_sum, read_big_integer, solve_linear_system, write_big_integer,
};
use crate::bits::{BitReader, BitWriter};
use crate::error::{Error, Result};

/// The maximum number of initial values of a polynomial or recurrence.
pub const MAX_ORDER: usize = 10;
/// The maximum bit length of a parameter.
const MAX_BITS: usize = 256;
/// The number of terms that a fit must match beyond those that determine it.
const CHECK_COUNT: usize = 2;

/// A sequence's definition and current position, which iterates over the remaining terms.
#[derive(Clone, Debug)]
pub enum IntegerSequence {
    /// The next term, followed by its forward differences of increasing order.
    Polynomial(Vec<IBig>),
    /// The next terms, and the coefficient of each in the term that follows them.
    Linear { terms: Vec<IBig>, coefficients: Vec<IBig> },
    /// The sieved primes in descending order, and the start of the next sieve segment.
    Primes { sieved: Vec<u64>, sieve_start: u64 },
}

impl IntegerSequence {
    /// Fits a sequence to `terms`. Recurrences are tried up to `max_order`.
    pub fn fit(terms: &[IBig], max_order: usize) -> Option<Self> {
        let linear = || (1..=max_order).find_map(|order| Self::fit_linear(terms, order));
        Self::fit_polynomial(terms).or_else(|| Self::fit_primes(terms)).or_else(linear)
    }

    fn fit_polynomial(terms: &[IBig]) -> Option<Self> {
        let mut differences = terms.to_vec();
        for order in 1..=MAX_ORDER.min(terms.len().checked_sub(CHECK_COUNT)?) {
            (order..differences.len()).rev().for_each(|index| {
                differences[index] = &differences[index] - &differences[index - 1]
            });
            if differences[order..].iter().all(IBig::is_zero) {
                return (order > 1).then(|| Self::Polynomial(differences[..order].to_vec()));
            }
        }
        None
    }

    fn fit_primes(terms: &[IBig]) -> Option<Self> {
        /// An exclusive upper bound on the gaps between primes below 2³².
        const MAX_PRIME_GAP: u32 = 400;
        let is_plausible_pair = |pair: &[IBig]| {
            u32::try_from(&pair[1] - &pair[0]).is_ok_and(|gap| gap > 0 && gap < MAX_PRIME_GAP)
                && &pair[1] % 2 == 1
        };
        let sequence = Self::Primes {
            sieved: Vec::new(),
            sieve_start: u32::try_from(terms.first()?).ok()?.into(),
        };
        (terms.windows(2).all(is_plausible_pair) && sequence.clone().starts_with(terms))
            .then_some(sequence)
    }

    fn fit_linear(terms: &[IBig], order: usize) -> Option<Self> {
        terms.get(2 * order + CHECK_COUNT - 1)?;
        let (coefficients, denominator) =
            solve_linear_system(terms.windows(order + 1).take(order).map(<[_]>::to_vec).collect())?;
        let sequence = Self::Linear { terms: terms[..order].to_vec(), coefficients };
        (denominator.is_one() && sequence.clone().starts_with(terms)).then_some(sequence)
    }

    fn starts_with(self, terms: &[IBig]) -> bool {
        self.zip(terms).all(|(generated, observed)| generated == *observed)
    }

    /// Reduces the state modulo 2^64, which bounds the size of later terms.
    pub fn truncate_terms(&mut self) {
        if let Self::Polynomial(terms) | Self::Linear { terms, .. } = self {
            terms.iter_mut().for_each(|term| *term &= IBig::from(u64::MAX));
        }
    }

    pub fn describe(&self) -> String {
        let format_prefix = |count| {
            let terms = self.clone().take(count).map(|term| term.to_string().replace('-', "−"));
            Vec::from_iter(terms).join(", ")
        };
        match self {
            Self::Primes { sieve_start, .. } => format!("the primes from {sieve_start}"),
            Self::Polynomial(differences) => match (differences.len() - 1, &*format_prefix(4)) {
                (1, _) if differences[1].is_one() => {
                    format!("the integers from {}", format_prefix(1))
                }
                (1, prefix) => format!("the arithmetic progression {prefix}, …"),
                (2, prefix @ ("0, 1, 4, 9" | "1, 4, 9, 16")) => format!("the squares {prefix}, …"),
                (degree, _) => format!(
                    "the polynomial of degree {degree} with values {}, …",
                    format_prefix(degree + 2)
                ),
            },
            Self::Linear { terms, coefficients } => {
                let sum = format_sum(coefficients.iter().rev().cloned().zip((1..).map(format_lag)));
                let is_fibonacci = *coefficients == [IBig::ONE; 2]
                    && matches!(&*format_prefix(2), "0, 1" | "1, 1" | "1, 2");
                let name = if is_fibonacci { "the Fibonacci numbers, " } else { "" };
                format!("{name}x[n] = {sum} from {}", format_prefix(terms.len()))
            }
        }
    }

    pub fn write(&self, out: &mut BitWriter) {
        let (kind, order, numbers) = match self {
            Self::Polynomial(differences) => (0, differences.len(), differences.clone()),
            Self::Linear { terms, coefficients } => {
                (1, terms.len(), [&terms[..], coefficients].concat())
            }
            Self::Primes { sieve_start, .. } => (2, 1, vec![(*sieve_start).into()]),
        };
        out.write_natural(kind);
        out.write_natural(order as u64 - 1);
        for number in numbers {
            out.write_bit(number < IBig::ZERO);
            write_big_integer(&number.unsigned_abs(), out);
        }
    }

    pub fn read(input: &mut BitReader) -> Result<Self> {
        let (kind, order) =
            (input.read_bounded_natural(2)?, input.read_bounded_natural(MAX_ORDER - 1)? + 1);
        let mut read_number = || {
            let sign = if input.read_bit()? { -1 } else { 1 };
            Ok(IBig::from(read_big_integer(input, MAX_BITS)?) * sign)
        };
        let mut read_numbers = || (0..order).map(|_| read_number()).collect::<Result<Vec<_>>>();
        Ok(match kind {
            0 => Self::Polynomial(read_numbers()?),
            1 => Self::Linear { terms: read_numbers()?, coefficients: read_numbers()? },
            _ => {
                let sieve_start =
                    u32::try_from(&read_numbers()?[0]).map_err(Error::not_a_program)?;
                Self::Primes { sieved: Vec::new(), sieve_start: sieve_start.into() }
            }
        })
    }
}

impl Iterator for IntegerSequence {
    type Item = IBig;

    fn next(&mut self) -> Option<IBig> {
        match self {
            Self::Polynomial(differences) => {
                let term = differences[0].clone();
                (1..differences.len()).for_each(|index| {
                    differences[index - 1] = &differences[index - 1] + &differences[index]
                });
                Some(term)
            }
            Self::Linear { terms, coefficients } => {
                terms.push(
                    terms
                        .iter()
                        .zip(&*coefficients)
                        .map(|(term, coefficient)| term * coefficient)
                        .sum(),
                );
                Some(terms.remove(0))
            }
            Self::Primes { sieved, sieve_start } => {
                while sieved.is_empty() {
                    let (start, end) =
                        ((*sieve_start).max(2), *sieve_start + 4 * sieve_start.isqrt() + 32);
                    (*sieved, *sieve_start) = (sieve_primes(start, end), end);
                }
                sieved.pop().map(IBig::from)
            }
        }
    }
}

/// Returns the primes in `start..end`, in descending order.
fn sieve_primes(start: u64, end: u64) -> Vec<u64> {
    let mut is_prime = vec![true; (end - start) as usize];
    for divisor in [2].into_iter().chain((3..=end.isqrt()).step_by(2)) {
        let first = start.next_multiple_of(divisor).max(divisor * divisor);
        (first..end).step_by(divisor as usize).for_each(|n| is_prime[(n - start) as usize] = false);
    }
    (start..end).rev().filter(|n| is_prime[(n - start) as usize]).collect()
}
