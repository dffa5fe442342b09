//! Two-part costs, and code length functions for the parts of a model.

use std::{iter, ops};

use crate::bits::Bits;
use crate::math::gamma::log2_gamma;

/// The two-part code length of data under a model, in bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// The code length of the model's structure and parameters: the total minus `data`.
    pub model: f64,
    /// −log₂ of the maximised likelihood.
    pub data: f64,
}

impl Cost {
    /// Creates a cost of `model` bits with no data term.
    pub fn model(model: f64) -> Self {
        Self { model, data: 0.0 }
    }

    /// Creates a cost of `total` bits, of which `data` is −log₂ of the maximised likelihood.
    pub fn from_total(total: f64, data: f64) -> Self {
        Self { model: total - data, data }
    }

    /// Returns `model` + `data`.
    pub fn total(self) -> f64 {
        self.model + self.data
    }
}

impl ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { model: self.model + other.model, data: self.data + other.data }
    }
}

impl iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), ops::Add::add)
    }
}

/// Returns the length of `n` in the crate's prefix code for natural numbers.
pub fn compute_natural_bits(n: usize) -> f64 {
    Bits::of_natural(n as u64).as_f64()
}

/// Returns log₂ `count`, the length of a uniform code over `count` items.
pub fn compute_choice_bits(count: usize) -> f64 {
    libm::log2(count as f64)
}

/// Returns log₂ C(`count`, `subset_size`), the length of a uniform code over subsets.
pub fn compute_subset_bits(count: usize, subset_size: usize) -> f64 {
    let log2_factorial = |n: usize| log2_gamma(n as f64 + 1.0);
    log2_factorial(count) - log2_factorial(subset_size) - log2_factorial(count - subset_size)
}

/// Returns −log₂ of the maximised multinomial likelihood of `counts`.
pub fn compute_empirical_bits(counts: impl Iterator<Item = u32> + Clone) -> f64 {
    let total = f64::from(counts.clone().sum::<u32>());
    let nonzero_counts = counts.filter(|&count| count > 0).map(f64::from);
    nonzero_counts.fold(0.0, |bits, count| bits + count * libm::log2(total / count))
}
