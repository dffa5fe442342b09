//! The reference distribution that sets the payouts of bets under a null.

use super::Null;
use super::bet::Block;
use super::view::{BYTE_VALUE_COUNT, View};
use super::wealth::compute_log_likelihood;
use crate::data::Spelling;
use crate::error::{Error, Result};
use crate::hypothesis::PredictorConfig;
use crate::message::{Parameter, message};
use crate::model::Predictor;

/// The probability assigned to symbols that are impossible under the null. This can only favour the
/// null.
const MIN_PROBABILITY: f64 = 1e-19;

/// A distribution of independent symbols with known probabilities, the only kind that bets handle.
///
/// For other nulls it is estimated from earlier blocks. A bet's wealth against the null is then its
/// wealth against this distribution, times the likelihood ratio of this distribution to the null.
pub struct ReferenceDistribution {
    pub spelling: Spelling,
    /// The probability of each symbol in the next block. Empty if uniform.
    probabilities: Vec<f64>,
    /// The number of occurrences of each one-byte symbol.
    pub counts: Vec<u64>,
    /// −log₂ of the probability of the data so far under this distribution.
    log_loss: FixedPointSum,
    null_likelihood: NullLikelihood,
}

/// A fixed-point sum of bits, which accumulates no rounding error over many blocks.
#[derive(Default)]
struct FixedPointSum(i128);

impl FixedPointSum {
    const UNIT: f64 = 1.0 / (1u128 << 64) as f64;

    /// Adds `bits` and returns the total.
    fn add(&mut self, bits: f64) -> f64 {
        self.0 += (bits / Self::UNIT) as i128;
        self.0 as f64 * Self::UNIT
    }
}

enum NullLikelihood {
    /// The null equals the reference distribution.
    SameAsReference,
    /// The maximum-likelihood frequencies of the data.
    MaximumLikelihood,
    /// A source, and its log loss on the data so far.
    Source(Box<dyn Predictor>, FixedPointSum),
}

impl ReferenceDistribution {
    pub fn new(null: &Null, spelling: &Spelling) -> Result<Self> {
        let size = spelling.alphabet().size();
        if size < 2 {
            return Err(Error::invalid(format!(
                "the alphabet ({spelling}) has one symbol, but a test needs at least two"
            )));
        }
        if size > BYTE_VALUE_COUNT as u128 && *null != Null::Uniform {
            return Err(Error::limit(message!(
                "{} takes at most 256 symbols, not {size}; group them with {} {} {}",
                Parameter::with_value("null", null),
                Parameter::with_value("as", "numbers"),
                Parameter::with_value("range", "A..B"),
                Parameter::with_value("bins", 256)
            )));
        }
        let size = if size > BYTE_VALUE_COUNT as u128 { 0 } else { size as usize };
        let uniform = vec![1.0 / size as f64; size];
        let (probabilities, null_likelihood) = match null {
            Null::Uniform => (Vec::new(), NullLikelihood::SameAsReference),
            Null::Iid => (uniform, NullLikelihood::MaximumLikelihood),
            Null::Explicit(spec) => match spec.fixed_probabilities() {
                Some(specified) => (
                    Self::resolve_probabilities(null, &specified, spelling)?,
                    NullLikelihood::SameAsReference,
                ),
                None => {
                    let source =
                        spec.build_predictor(&PredictorConfig::new(spelling.clone(), 0)?)?;
                    (uniform, NullLikelihood::Source(source, FixedPointSum::default()))
                }
            },
        };
        let is_uniform = matches!(null_likelihood, NullLikelihood::SameAsReference)
            && probabilities.iter().all(|&probability| probability == probabilities[0]);
        let probabilities = if is_uniform { Vec::new() } else { probabilities };
        Ok(Self {
            spelling: spelling.clone(),
            probabilities,
            counts: vec![0; size],
            log_loss: FixedPointSum::default(),
            null_likelihood,
        })
    }

    fn resolve_probabilities(null: &Null, stated: &[f64], spelling: &Spelling) -> Result<Vec<f64>> {
        let sum: f64 = stated.iter().sum();
        let specified = Vec::from_iter(
            stated.iter().map(|probability| (probability / sum).max(MIN_PROBABILITY)),
        );
        let size = spelling.alphabet().size();
        if null.is_bernoulli() && *spelling == Spelling::Bytes {
            let compute_byte_probability =
                |byte: usize| (0..8).map(|bit| specified[byte >> bit & 1]).product();
            return Ok((0..BYTE_VALUE_COUNT).map(compute_byte_probability).collect());
        }
        if specified.len() as u128 != size {
            return Err(Error::invalid(message!(
                "{} is about {} symbols, but the input is read as {spelling}, which \
                 are {size}; give the {} or {} that matches the null",
                Parameter::with_value("null", null),
                specified.len().to_string(),
                Parameter::with_value("range", "A..B"),
                Parameter::with_value("alphabet", "CHARS")
            )));
        }
        Ok(specified)
    }

    pub fn is_uniform(&self) -> bool {
        self.probabilities.is_empty()
    }

    /// Sets the probabilities of `view` for the next block.
    pub fn configure_view(&self, view: &mut View) {
        if !self.is_uniform() {
            view.set_probabilities(&self.probabilities);
        }
    }

    /// Processes a block of symbols. Returns the log₂ likelihood ratio of this distribution to the
    /// null over all data.
    pub fn observe_block(&mut self, block: &Block) -> f64 {
        if block.view.is_single_byte() {
            self.counts
                .iter_mut()
                .zip(block.count_values())
                .for_each(|(total, count)| *total += u64::from(count));
        }
        let reference_loss = self.log_loss.add(block.compute_log_loss());
        let null_loss = match &mut self.null_likelihood {
            NullLikelihood::SameAsReference => return 0.0,
            NullLikelihood::MaximumLikelihood => {
                let total = self.counts.iter().sum::<u64>() as f64;
                let observed =
                    self.counts.iter().filter(|&&count| count > 0).map(|&count| count as f64);
                observed.map(|count| count * libm::log2(total / count)).sum()
            }
            NullLikelihood::Source(source, log_loss) => log_loss.add(-compute_log_likelihood(
                &mut **source,
                block.cells.iter(),
                MIN_PROBABILITY,
            )),
        };
        null_loss - reference_loss
    }

    /// Updates estimated probabilities to the Krichevsky–Trofimov estimate from the blocks so far.
    pub fn update_estimate(&mut self) {
        if !matches!(self.null_likelihood, NullLikelihood::SameAsReference) {
            let total = self.counts.iter().sum::<u64>() as f64 + 0.5 * self.counts.len() as f64;
            self.probabilities =
                self.counts.iter().map(|&count| (count as f64 + 0.5) / total).collect();
        }
    }

    /// Returns an upper bound on the null's log loss for any input of `symbol_count` symbols.
    pub fn compute_max_log_loss(&self, symbol_count: u64) -> f64 {
        let uniform = 1.0 / self.spelling.alphabet().size() as f64;
        let min_probability = match self.null_likelihood {
            NullLikelihood::SameAsReference => {
                self.probabilities.iter().copied().fold(uniform, f64::min)
            }
            NullLikelihood::MaximumLikelihood => uniform.max(1.0 / symbol_count as f64),
            NullLikelihood::Source(..) => MIN_PROBABILITY,
        };
        -libm::log2(min_probability) * symbol_count as f64
    }
}
