//! Sequence prediction by a mixture of hypotheses, each weighted by 2^−(its description length).
//!
//! ```
//! use kolmos::data::{Source, Spelling};
//! use kolmos::predict::Forecaster;
//!
//! let forecaster = Forecaster { next: 5, ..Forecaster::default() };
//! let prediction = forecaster.predict_source(&Source::text("314159265358979323846"))?;
//! assert_eq!((prediction.alphabet, &*prediction.continuation), (Spelling::Digits, "26433"));
//! # Ok::<(), kolmos::Error>(())
//! ```

mod continuation;
mod input;
mod pass;

pub(crate) use input::decode_sequence;
pub(crate) use pass::{PredictionPass, update_mixture};

use serde::{Serialize, Serializer};

use crate::data::{Decoded, Provenance, Reading, Sequence, Source, Spelling};
use crate::error::{Error, Result};
use crate::hypothesis::{Defaults, Hypotheses, PredictorConfig};
use crate::message::{Parameter, message};
use crate::model::Weights;
use crate::parallel::for_each_in_order;
use crate::progress::Progress;

/// Predicts by a mixture of hypotheses.
#[derive(Clone)]
pub struct Forecaster {
    /// The hypotheses to mix. By default, the full default set.
    pub hypotheses: Hypotheses,
    /// The length of the continuation, at most [`Self::MAX_NEXT`].
    pub next: usize,
    /// The input options. With none set, text is read as symbols.
    pub reading: Reading,
    /// The progress tracker.
    pub progress: Progress,
}

/// The mixture's prediction for a sequence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The input's name.
    pub input: String,
    /// How it was read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The symbols that could occur.
    #[serde(serialize_with = "serialize_description")]
    pub alphabet: Spelling,
    /// The input's length in symbols.
    pub symbols: usize,
    /// The log loss of the whole input, −log₂ M(x).
    pub bits: f64,
    /// Each symbol, in alphabet order, with its probability of being next.
    #[serde(serialize_with = "serialize_as_map")]
    pub next: Vec<(String, f64)>,
    /// A likely continuation: the greedy one, or a copy that a compressor scores higher.
    pub continuation: String,
    /// −log₂ of the continuation's probability.
    pub continuation_bits: f64,
    /// Every hypothesis, in descending order of posterior probability.
    pub posterior: Vec<HypothesisPosterior>,
    /// The names of the user's models that the figures depend on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relative_to: Vec<String>,
}

/// The prior, loss and posterior of one hypothesis.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HypothesisPosterior {
    /// Its SPEC or name.
    pub hypothesis: String,
    /// −log₂ of its prior weight.
    pub prior_bits: f64,
    /// Its log loss, or `None` if it assigns probability 0 to the data.
    pub bits: Option<f64>,
    /// Its posterior probability.
    pub weight: f64,
}

pub(crate) fn serialize_description<S: Serializer>(
    spelling: &Spelling,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(spelling)
}

fn serialize_as_map<S: Serializer>(
    pairs: &[(String, f64)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl Default for Forecaster {
    fn default() -> Self {
        let (hypotheses, reading, progress) = Default::default();
        Self { hypotheses, next: 20, reading, progress }
    }
}

impl Forecaster {
    /// The maximum continuation length.
    pub const MAX_NEXT: usize = 1_000_000;

    /// Reads `source` and predicts it.
    pub fn predict_source(&self, source: &Source) -> Result<Prediction> {
        let (input, Decoded { sequence, provenance }) =
            (source.name(), decode_sequence(&self.reading, source)?);
        let prediction = self.predict(&sequence).map_err(|error| error.with_context(&input))?;
        Ok(Prediction { input, provenance, ..prediction })
    }

    /// Predicts `sources` in parallel, and passes the results to `emit` in order. A source's error
    /// is passed on as its result; only an error from `emit` aborts the batch.
    pub fn predict_each(
        &self,
        sources: &[Source],
        emit: impl FnMut(Result<Prediction>) -> Result<()> + Send,
    ) -> Result<()> {
        self.validate_options()?;
        for_each_in_order(sources, |source| self.predict_source(source), emit)
    }

    fn validate_options(&self) -> Result<()> {
        if self.next > Self::MAX_NEXT {
            let limit = Self::MAX_NEXT;
            return Err(Error::limit(message!("{} is at most {limit}", Parameter::new("next"))));
        }
        Ok(())
    }

    /// Predicts each symbol of `sequence` from the preceding ones, and then a continuation.
    pub fn predict(&self, sequence: &Sequence) -> Result<Prediction> {
        self.validate_options()?;
        let (spelling, symbol_count) = (sequence.spelling(), sequence.len());
        let config =
            PredictorConfig::new(spelling.clone(), symbol_count)?.with_progress(&self.progress);
        let class = self.hypotheses.build_class(None, Defaults::Full, &config)?;
        let names = Vec::from_iter(class.members().iter().map(|member| member.name.clone()));
        let mut pass = PredictionPass::new(class, sequence, &self.progress);
        let losses = pass.advance(symbol_count)?;
        let (bits, weights) = Weights::from_losses(&pass.prior_bits, &losses);

        let outcomes = losses.iter().copied().zip(weights.posterior());
        let mut posterior: Vec<_> = (names.into_iter().zip(&pass.prior_bits).zip(outcomes))
            .map(|((hypothesis, &prior_bits), (loss, weight))| HypothesisPosterior {
                hypothesis,
                prior_bits,
                bits: loss.is_finite().then_some(loss),
                weight,
            })
            .collect();
        let compute_total_bits =
            |entry: &HypothesisPosterior| entry.prior_bits + entry.bits.unwrap_or(f64::INFINITY);
        posterior.sort_by(|a, b| compute_total_bits(a).total_cmp(&compute_total_bits(b)));

        let probabilities = pass.predict_next(&losses)?;
        let next = (0..)
            .zip(probabilities)
            .map(|(symbol, probability)| (spelling.format_symbols([symbol]), probability))
            .collect();
        let (continuation, extended_bits) = pass.generate_continuation(self.next)?;
        Ok(Prediction {
            input: String::new(),
            provenance: Provenance::default(),
            alphabet: spelling.clone(),
            symbols: symbol_count,
            bits,
            next,
            continuation: spelling.format_symbols(continuation),
            continuation_bits: (extended_bits - bits).max(0.0),
            posterior,
            relative_to: self.hypotheses.list_model_names(),
        })
    }
}
