//! Convergence curves as functions of the data length.

use serde::Serialize;

use super::Normalisation;
use crate::data::{Provenance, Spelling};
use crate::predict::serialize_description;

/// The performance of a mixture as the data grows. Each curve has a value for each of `points`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Convergence {
    /// The file's name, or the source's SPEC.
    pub input: String,
    /// How a file was read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The alphabet.
    #[serde(serialize_with = "serialize_description")]
    pub alphabet: Spelling,
    /// The number of sequences that the means are taken over.
    pub trials: usize,
    /// For a source: the mean entropy of its predictions late in the trials, in bits per symbol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entropy_rate: Option<f64>,
    /// The mixture's statistics, by ascending length.
    pub points: Vec<Point>,
    /// The mixture's members. The source, if any, is first.
    pub hypotheses: Vec<HypothesisCurve>,
    /// Codes, for comparison.
    pub codes: Vec<CodeCurve>,
    /// The unnormalised and normalised loss of the monotone machine, at separate lengths, if it is
    /// a member.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub normalisation: Vec<Normalisation>,
    /// The names of the user's models and codes that the curves depend on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relative_to: Vec<String>,
}

/// The mixture after `n` symbols.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// The number of symbols seen.
    pub n: usize,
    /// The log loss divided by `n`.
    pub bits_per_symbol: f64,
    /// The deviation from the source, if the source is known.
    #[serde(flatten)]
    pub errors: Option<Errors>,
}

/// Cumulative means over the trials, and their theoretical bounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Errors {
    /// Σ (M − μ)² over the predictions so far: of a 1 in the binary case, or else of every symbol.
    pub squared_error: f64,
    /// Its standard error, given two trials or more.
    pub squared_error_se: Option<f64>,
    /// The Kullback–Leibler divergence from source to mixture, summed over the predictions.
    pub kl_bits: f64,
    /// Its standard error.
    pub kl_bits_se: Option<f64>,
    /// The minimum of the two bounds on the expectation of `squared_error`.
    pub bound: f64,
    /// The minimum of the two bounds on the expectation of `kl_bits`.
    pub kl_bound: f64,
    /// The bound on `squared_error` from the source's own weight: Solomonoff's equation 4.
    pub prior_bound: f64,
    /// The bound from a member that learns the source's family: his equation 5.
    pub family_bound: Option<f64>,
    /// Gács's ratio M/μ on the n-th symbol: its 5th, 50th and 95th percentiles.
    pub ratio: [f64; 3],
}

/// The curves of one member of the mixture.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HypothesisCurve {
    /// Its SPEC or name.
    pub hypothesis: String,
    /// −log₂ of its prior weight.
    pub prior_bits: f64,
    /// Its mean posterior probability.
    pub weight: Vec<f64>,
    /// Its mean log loss per symbol; `None` once it assigns probability 0 to some trial.
    pub bits_per_symbol: Vec<Option<f64>>,
}

/// The curve of one code.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CodeCurve {
    /// Its name.
    pub code: String,
    /// Its mean length per symbol; `None` where it was not measured.
    pub bits_per_symbol: Vec<Option<f64>>,
}
