//! Examples drawn from the simple distribution, as in Li and Vitányi's section 7.

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use serde::Serialize;

use super::{Formula, VectorCode, format_bits};
use crate::bits::{BitReader, Bits};
use crate::error::{Error, Result, check_limits};
use crate::message::{Parameter, message};

/// The distribution of the vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Distribution {
    /// In proportion to 2^-(the length of the shortest program).
    #[default]
    Simple,
    /// All alike.
    Uniform,
}

/// The options of `kolmos sample`.
#[derive(Clone, Debug)]
pub struct Sampler {
    /// The bits in a vector, up to 64.
    pub variables: u32,
    /// The number of examples, up to 10^7.
    pub count: usize,
    /// Label each example by this formula, such as 'x1 & !x2 | x3'.
    pub formula: Option<Formula>,
    /// How to draw.
    pub distribution: Distribution,
    /// The same seed gives the same examples.
    pub seed: u64,
}

/// A sampled vector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// Its bits, starting with x1.
    pub string: String,
    /// The length of its shortest program in the [`VectorCode`].
    pub bits: Bits,
    /// The formula's value, if there is a formula.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<bool>,
}

impl Sampler {
    /// The maximum number of examples.
    pub const MAX_COUNT: usize = 10_000_000;

    /// Creates a sampler of `count` unlabelled vectors of `variables` bits from the simple
    /// distribution.
    pub fn new(variables: u32, count: usize) -> Self {
        Self { variables, count, formula: None, distribution: Distribution::Simple, seed: 1 }
    }

    /// Samples the vectors, with x1 as the lowest bit.
    ///
    /// Uses rejection sampling: random bits are run as a program, and the output is accepted if
    /// that is its canonical shortest program. So a vector's probability is exactly proportional to
    /// 2^−bound.
    pub fn sample_vectors(&self) -> Result<impl Iterator<Item = u64> + use<>> {
        let code = VectorCode::new(self.variables)?;
        check_limits("count", self.count, 1..=Self::MAX_COUNT)?;
        let required_variables = self.formula.as_ref().map_or(0, Formula::count_variables);
        if required_variables > self.variables {
            let message = message!(
                "the formula has x{required_variables}; give {} or more",
                Parameter::with_value("variables", required_variables)
            );
            return Err(Error::invalid(message));
        }
        let (mut rng, distribution) = (ChaCha8Rng::seed_from_u64(self.seed), self.distribution);
        let try_sample = move || {
            if distribution == Distribution::Uniform {
                return Some(rng.next_u64() & code.mask());
            }
            // More bits than the longest program reads.
            let mut random_bits = [0; 12];
            rng.fill_bytes(&mut random_bits);
            let (vector, is_shortest) = code.run(&mut BitReader::new(&random_bits)).ok()?;
            is_shortest.then_some(vector)
        };
        Ok(std::iter::repeat_with(try_sample).flatten().take(self.count))
    }

    /// Samples the same vectors as [`sample_vectors`](Self::sample_vectors), with their bounds and
    /// labels.
    pub fn sample_examples(&self) -> Result<impl Iterator<Item = Example>> {
        let code = VectorCode::new(self.variables)?;
        Ok(self.sample_vectors()?.map(move |vector| Example {
            string: format_bits((0..self.variables).map(|index| vector >> index & 1 == 1)),
            bits: code.compute_bound(vector),
            label: self.formula.as_ref().map(|formula| formula.evaluate(vector)),
        }))
    }
}
