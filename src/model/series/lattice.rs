//! Uniformly spaced symbols, such as the readings of a sensor with a resolution of half a degree.

use super::Axis;
use crate::data::{Sequence, Symbol};

/// The symbols congruent to `remainder` modulo `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    step: u64,
    remainder: u64,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn find_mode(values: impl Iterator<Item = u64>) -> Option<u64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.chunk_by(u64::eq).max_by_key(|run| run.len()).map(|run| run[0])
}

impl Lattice {
    /// The lattice through `symbol` with a `step` of at least 1.
    pub fn new(step: u64, symbol: Symbol) -> Self {
        Self { step: step.max(1), remainder: symbol % step.max(1) }
    }

    /// Returns the lattice that most of `sample` appears to lie on, if its step is more than 1.
    pub fn detect(sample: &Sequence) -> Option<Self> {
        /// Large enough that a spurious common divisor is rare, and small enough that most chunks
        /// have no outlier.
        const DIFFERENCES_PER_GCD: usize = 6;
        let axis = Axis::from_grid(sample.spelling());
        let indices = sample.iter().map(|symbol| axis.to_index(symbol));
        let differences = indices.clone().zip(indices.clone().skip(1)).map(|(a, b)| a.abs_diff(b));
        let differences: Vec<_> = differences.filter(|&difference| difference > 0).collect();
        let divisors = differences
            .chunks(DIFFERENCES_PER_GCD)
            .map(|differences| differences.iter().copied().fold(0, gcd));
        let step = find_mode(divisors).filter(|&step| step > 1)?;
        Some(Self::new(step, find_mode(indices.map(|index| index % step))?))
    }

    /// The distance between neighbouring points.
    pub fn step(self) -> u64 {
        self.step
    }

    /// Returns the distance from `symbol` to the first point at or above it.
    pub fn distance_to_point(self, symbol: Symbol) -> u64 {
        let residue = symbol % self.step;
        self.remainder
            .checked_sub(residue)
            .unwrap_or_else(|| self.step - (residue - self.remainder))
    }

    /// Returns the distance from `symbol` to the first point above it.
    pub(super) fn distance_to_next_point(self, symbol: Symbol) -> u64 {
        Some(self.distance_to_point(symbol)).filter(|&distance| distance > 0).unwrap_or(self.step)
    }
}
