//! Common proxies for complexity. They are not program lengths, so they are not bounds on K.

mod bdm;
mod lz76;

pub use bdm::bdm;
pub use lz76::{Lz76, lz76};

use crate::data::Sequence;
use crate::error::Result;

/// A measure that can be reported alongside a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The Lempel–Ziv phrase count of 1976, and its usual normalisation.
    Lz76,
    /// For bits: how rarely small Turing machines print each block of 12.
    Bdm,
}

/// The values of the requested measures.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Measures {
    /// The phrase count.
    #[serde(flatten)]
    pub lz76: Option<Lz76>,
    /// The block decomposition, in bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bdm: Option<f64>,
    /// A description of the sequence that an estimate measured, which need not be that of its bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_as: Option<String>,
    /// Whether the bound is conditional on a given input, which no measure uses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub measures_ignore_given: bool,
}

impl Measures {
    /// Computes each of the `requested` measures for `sequence`.
    pub fn compute(sequence: &Sequence, requested: &[Measure]) -> Result<Self> {
        let bdm = requested.contains(&Measure::Bdm).then(|| bdm(sequence)).transpose()?;
        Ok(Self {
            lz76: requested.contains(&Measure::Lz76).then(|| lz76(sequence)),
            bdm,
            ..Self::default()
        })
    }
}
