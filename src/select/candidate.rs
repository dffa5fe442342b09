//! A model that a family proposes.

use serde::Serialize;

use crate::learn::Cost;

/// A model and the two-part code length of the data under it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// A short description of the model.
    pub model: String,
    /// The model size, in the family's [unit](super::Family::unit).
    pub size: usize,
    /// The code length of the structure and parameters, in bits.
    pub model_bits: f64,
    /// −log₂ of the maximised likelihood.
    pub data_bits: f64,
    /// `model_bits` + `data_bits`.
    pub total_bits: f64,
    /// 2^−`total_bits`, normalised over the candidates.
    pub posterior: f64,
    /// The parameter values, if there are few: coefficients by ascending power, or probabilities.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<f64>,
    #[serde(skip)]
    pub(super) index: usize,
}

impl Candidate {
    /// Creates an unranked candidate.
    pub fn new(model: impl Into<String>, size: usize, cost: Cost) -> Self {
        Self {
            model: model.into(),
            size,
            model_bits: cost.model,
            data_bits: cost.data,
            total_bits: cost.total(),
            posterior: 0.0,
            parameters: Vec::new(),
            index: 0,
        }
    }

    /// Sets the parameter values.
    #[must_use]
    pub fn with_parameters(self, parameters: Vec<f64>) -> Self {
        Self { parameters, ..self }
    }

    pub(crate) fn cost(&self) -> Cost {
        Cost { model: self.model_bits, data: self.data_bits }
    }
}

/// Returns the bucket index of `size`, which keeps candidate lists short: each size up to 64 has
/// its own bucket, and each doubling above that has eight.
pub(super) fn compute_size_bucket(size: usize) -> usize {
    if size <= 64 {
        return size;
    }
    let shift = size.ilog2() as usize - 3;
    33 + 8 * shift + (size >> shift)
}
