//! The mixture of the default class as a code.

use super::prior::MIXTURE_CODE_NAME;
use super::{Defaults, Hypotheses, PredictorConfig};
use crate::bits::{BitReader, Bits};
use crate::code::{Effort, Fit, Known, Machine, Model, Task};
use crate::error::{Error, Result};
use crate::model::Predictor;

/// The full default class. It has no parameters, so no option changes what its decoder computes.
pub struct DefaultMixture;

/// The mixture outperforms its best member's own code only on a non-stationary source. That needs a
/// small alphabet and a long enough input, and takes the run time of all members combined.
const MAX_ALPHABET_SIZE: u128 = 16;
const MIN_LENGTH: usize = 1 << 10;

impl DefaultMixture {
    /// Returns whether the alphabet is small, and the length suits the task's effort.
    pub fn is_applicable(task: &Task) -> bool {
        let max_length = match task.effort {
            Effort::Fast => 0,
            Effort::Default => 1 << 14,
            Effort::Max => 1 << 22,
        };
        let length = task.sequence.len() + task.known.given.map_or(0, |given| given.len());
        task.sequence.alphabet().size() <= MAX_ALPHABET_SIZE
            && task.sequence.len() >= MIN_LENGTH
            && length <= max_length
            && task.best_length.is_none_or(|best| best > Bits(128))
    }
}

impl Model for DefaultMixture {
    fn name(&self) -> &str {
        MIXTURE_CODE_NAME
    }

    fn fit(&self, task: &Task) -> Result<Option<Fit>> {
        let is_supported = task.sequence.alphabet().size() <= PredictorConfig::MAX_SYMBOLS as u128;
        Ok(is_supported.then(|| Fit::new("a Bayesian mixture of the default hypotheses", |_| {})))
    }

    fn build(&self, known: &Known, length: usize, _: &mut BitReader) -> Result<Box<dyn Predictor>> {
        let length = length + known.given.map_or(0, |given| given.len());
        let config =
            PredictorConfig::new(known.spelling.clone(), length).map_err(Error::not_a_program)?;
        // No default hypothesis contains a string, so their prior needs no codes.
        let hypotheses = Hypotheses::new(Machine::from_entries(Vec::new()));
        Ok(Box::new(hypotheses.build_class(None, Defaults::Full, &config)?.build_mixture()))
    }
}
