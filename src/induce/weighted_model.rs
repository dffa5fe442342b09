//! A model's code lengths and posterior weight in a mixture.

use serde::Serialize;

use crate::data::Provenance;
use crate::model::Weights;

/// A grammar or an operator, with its weight in the mixture.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WeightedModel {
    /// The model's name.
    pub model: String,
    /// The model's description length: −log₂ of its prior weight.
    pub prior_bits: f64,
    /// The model's code length for the set, or for the training labels.
    pub data_bits: f64,
    /// The posterior weight: 2^−(`prior_bits` + `data_bits`), normalised over all models.
    pub weight: f64,
    /// How the training data was read.
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl WeightedModel {
    /// Computes the posterior weights of `models`, given as (name, prior bits, data bits).
    pub(super) fn from_code_lengths(models: Vec<(String, f64, f64)>) -> Vec<Self> {
        let weights = Weights::from_bits(models.iter().map(|entry| entry.1 + entry.2)).posterior();
        let to_weighted_model = |((model, prior_bits, data_bits), weight)| Self {
            model,
            prior_bits,
            data_bits,
            weight,
            provenance: Provenance::default(),
        };
        models.into_iter().zip(weights).map(to_weighted_model).collect()
    }
}
