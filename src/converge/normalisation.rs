//! The gain from normalising M: Solomonoff's equations 1 to 3.

use serde::Serialize;

use super::positions::compute_positions;
use crate::data::Symbol;
use crate::error::Result;
use crate::hypothesis::{Class, Spec};
use crate::model::Predictor;

/// The log loss of the monotone machine after `n` symbols, averaged over the evaluated sequences.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Normalisation {
    /// The number of symbols seen.
    pub n: usize,
    /// −log₂ M(x): the log loss of the predictions M(xa) / M(x), which sum to less than 1.
    pub unnormalised_bits: f64,
    /// −log₂ M′(x): the log loss of M(xa) / (M(x0) + M(x1)), which is never greater.
    pub normalised_bits: f64,
}

impl Normalisation {
    /// The maximum number of symbols and of sequences evaluated. Most of the gain occurs early.
    pub(super) const MAX_LENGTH: usize = 1000;
    pub(super) const MAX_TRIALS: usize = 16;

    /// Returns the curves for `sequences` of equal length. Empty unless `class` contains the
    /// monotone machine.
    pub(super) fn compute_curve(
        class: &Class,
        sequences: impl Iterator<Item = Result<Vec<Symbol>>>,
    ) -> Result<Vec<Self>> {
        let Some(initial_beam) = class.specs().iter().find_map(Spec::build_monotone_beam) else {
            return Ok(Vec::new());
        };
        let compute_losses = |symbols: Vec<Symbol>| {
            let (mut beam, mut normalised) = (initial_beam.clone(), 0.0);
            let observe_symbol = |symbol| {
                normalised -= libm::log2(<dyn Predictor>::probability(&beam, symbol));
                beam.update(symbol);
                [beam.compute_log_loss(), normalised]
            };
            Vec::from_iter(symbols.into_iter().map(observe_symbol))
        };
        let curves =
            sequences.map(|symbols| symbols.map(compute_losses)).collect::<Result<Vec<_>>>()?;
        let compute_point = |n: usize| {
            let sum_losses =
                |column: usize| curves.iter().map(|curve| curve[n - 1][column]).sum::<f64>();
            let [unnormalised_bits, normalised_bits] =
                [0, 1].map(|column| sum_losses(column) / curves.len() as f64);
            Self { n, unnormalised_bits, normalised_bits }
        };
        let positions = curves.iter().take(1).flat_map(|curve| compute_positions(curve.len()));
        Ok(positions.map(compute_point).collect())
    }
}
