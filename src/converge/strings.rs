//! Convergence on sets and operators: Solomonoff's equation 12.
//!
//! The answers are strings. Over all their symbols and terminators, the expected sum of the squared
//! differences between the mixture's probabilities and the source's is less than k ln 2, where k is
//! the length of the source's description. A set is the case with no questions.

use std::f64::consts::LN_2;

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use serde::Serialize;

use super::experiment::sample_index;
use super::positions::{compute_positions, iter_spans};
use super::tally::Bound;
use super::trial::{Deviation, LogCache, Snapshot};
use super::{Convergence, Converger, Tally, Trial};
use crate::data::Symbol;
use crate::error::{Error, Result};
use crate::hypothesis::{Defaults, Hypothesis, PredictorConfig, Spec};
use crate::induce::{ContextTree, MixtureState};
use crate::message::{Parameter, message};
use crate::model::{Predictor, Weights};
use crate::progress::Stage;

/// The probability that a SPEC's string ends, before each symbol.
const END_PROBABILITY: f64 = 0.25;

/// The maximum context length of the context trees. 80% of the strings are shorter.
const MAX_CONTEXT_DEPTH: usize = 6;

/// Fewer than one string in 10⁸ is longer than this.
const STRING_LENGTH_HINT: usize = 64;

/// The maximum alphabet size, and number of strings per trial. The context trees store all their
/// input.
const MAX_SYMBOLS: usize = 256;
const MAX_STRINGS: usize = 1_000_000;

/// One of Solomonoff's three kinds of induction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The next symbol of one long sequence.
    #[default]
    Sequence,
    /// The next of some independent strings.
    Set,
    /// The answer to the next question, where the domain changes half way.
    Operator,
}

/// Curves whose `n` counts strings, so that their `bits_per_symbol` are bits per string.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StringConvergence {
    /// Sets or operators.
    pub kind: Kind,
    /// For operators: the number of questions before the domain changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_at: Option<usize>,
    /// The curves. Weights are those for the domain of the latest question.
    #[serde(flatten)]
    pub curves: Convergence,
}

/// One string source per domain, with the hypothesis class that contains them.
struct Domains<'a> {
    converger: &'a Converger,
    /// Each is reset for each string. The context trees follow them in the mixture.
    members: Vec<Hypothesis>,
    /// For each domain: the index of its source in `members`, and its number of strings.
    sources: Vec<(usize, usize)>,
    /// The number of distinct questions per domain, and the alphabet size.
    question_count: usize,
    alphabet_size: usize,
    empty_tree: ContextTree,
}

impl Converger {
    /// Returns the curves for sets of `length` strings. Each string is sampled from the initial
    /// state of `source`, and ends before each symbol with probability ¼.
    pub fn run_set_induction(&self, source: &Spec) -> Result<StringConvergence> {
        let curves = Domains::compute_curves(self, &[source], source.to_string(), false)?;
        Ok(StringConvergence { kind: Kind::Set, change_at: None, curves })
    }

    /// Returns the curves for `length` questions, each a domain and a random symbol q. The answer
    /// is a string as in [`run_set_induction`](Self::run_set_induction), with q added to each
    /// symbol. The first half of the questions are in the domain of `source`, and the rest in that
    /// of `second_source`: by default `bernoulli(9/10)` for bits, or else `categorical`.
    pub fn run_operator_induction(
        &self,
        source: &Spec,
        second_source: Option<&Spec>,
    ) -> Result<StringConvergence> {
        if self.length < 2 {
            return Err(Error::invalid(message!(
                "{} must be at least 2, for two domains",
                Parameter::new("length")
            )));
        }
        let is_binary = self.resolve_config(source)?.alphabet().size() == 2;
        let default_source = if is_binary { "bernoulli(9/10)" } else { "categorical" }.parse()?;
        let second_source = second_source.unwrap_or(&default_source);
        let curves = Domains::compute_curves(
            self,
            &[source, second_source],
            format!("{source}, then {second_source}"),
            true,
        )?;
        Ok(StringConvergence { kind: Kind::Operator, change_at: Some(self.length / 2), curves })
    }
}

impl Domains<'_> {
    fn compute_curves(
        converger: &Converger,
        specs: &[&Spec],
        name: String,
        has_questions: bool,
    ) -> Result<Convergence> {
        let (config, length) = (converger.resolve_config(specs[0])?, converger.length);
        let alphabet_size = config.alphabet().size() as usize;
        if alphabet_size > MAX_SYMBOLS || length > MAX_STRINGS {
            return Err(Error::limit(message!(
                "sets and operators allow at most {MAX_SYMBOLS} symbols and a {} of {MAX_STRINGS}",
                Parameter::new("length")
            )));
        }
        // Members are cloned for each string, so their tables must be sized for one string.
        let config = PredictorConfig::new(config.spelling().clone(), STRING_LENGTH_HINT)?
            .with_progress(&converger.progress);
        let mut hypotheses = converger.hypotheses.clone();
        hypotheses.specs.splice(0..0, specs.iter().copied().cloned());
        hypotheses
            .specs
            .extend(hypotheses.defaults.is_none().then(|| "uniform".parse()).transpose()?);
        let class = hypotheses.build_class(Some(specs[0]), Defaults::None, &config)?;
        let sources = specs.iter().enumerate().map(|(domain, &spec)| {
            let count = (domain + 1) * length / specs.len() - domain * length / specs.len();
            (class.specs().iter().position(|candidate| candidate == spec).unwrap_or(0), count)
        });
        let domains = Domains {
            converger,
            members: class.members().into(),
            sources: sources.collect(),
            question_count: if has_questions { alphabet_size } else { 1 },
            alphabet_size,
            empty_tree: ContextTree::empty(alphabet_size + 1, MAX_CONTEXT_DEPTH),
        };
        let mut tally = Tally::new(
            &domains.compute_positions(),
            domains.list_priors(),
            [],
            hypotheses.list_model_names(),
        );
        let stage = converger.progress.start_stage((converger.trials * length) as u64);
        converger.run_trials(&|index| domains.run_trial(index, &stage), &mut tally)?;
        let curves =
            tally.finish(name, config.spelling().clone(), |n| Some(domains.compute_bound(n)))?;
        Ok(Convergence { entropy_rate: curves.entropy_rate.filter(|_| !has_questions), ..curves })
    }

    /// Returns each member's name and description length. One bit distinguishes a SPEC from the
    /// context trees.
    fn list_priors(&self) -> Vec<(String, f64)> {
        let specs =
            self.members.iter().map(|member| (member.name.clone(), 1.0 + member.prior_bits));
        specs.chain([("context trees".into(), 1.0)]).collect()
    }

    /// Iterates over the domains, each with the number of strings before it.
    fn iter_with_offsets(&self) -> impl Iterator<Item = (usize, &(usize, usize))> {
        self.sources
            .iter()
            .scan(0, |next, domain| Some((std::mem::replace(next, *next + domain.1), domain)))
    }

    fn compute_positions(&self) -> Vec<usize> {
        self.iter_with_offsets()
            .flat_map(|(start, domain)| {
                compute_positions(domain.1).into_iter().map(move |n| start + n)
            })
            .collect()
    }

    /// An operator's description length is the sum over the domains that occur in the first `n`
    /// questions.
    fn compute_bound(&self, n: usize) -> Bound {
        let (priors, seen_domains) =
            (self.list_priors(), self.iter_with_offsets().filter(|domain| domain.0 < n));
        Bound {
            prior_bits: seen_domains.map(|(_, domain)| priors[domain.0].1).sum(),
            family_bits: None,
            error_per_bit: LN_2,
        }
    }

    /// Runs trial `index`. The mixture over all assignments of members to domains factorises into
    /// one mixture per domain.
    fn run_trial(&self, index: usize, stage: &Stage) -> Result<Trial> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.converger.seed);
        rng.set_stream(index as u64);
        let (priors, mut snapshots) = (self.list_priors(), Vec::new());
        let mut state = TrialState {
            rng,
            losses: vec![0.0; priors.len()],
            bits: 0.0,
            deviation: Deviation::default(),
            log_cache: LogCache::default(),
        };
        for &(source_index, count) in &self.sources {
            let mut weights = Weights::from_bits(priors.iter().map(|prior| prior.1));
            let mut tree_predictors =
                vec![MixtureState::from_tree(&self.empty_tree); self.question_count];
            for span in iter_spans(&compute_positions(count)) {
                for _ in span {
                    let question = (state.rng.next_u64() % self.question_count as u64) as usize;
                    self.sample_answer(
                        &mut state,
                        source_index,
                        question,
                        &mut weights,
                        &mut tree_predictors[question],
                    )?;
                    stage.advance(1)?;
                }
                let losses =
                    state.losses.iter().map(|&loss| loss.is_finite().then_some(loss)).collect();
                let (posterior, deviation) = (weights.posterior(), Some(state.deviation));
                snapshots.push(Snapshot { bits: state.bits, losses, posterior, deviation });
            }
        }
        Ok(Trial { snapshots, codes: Vec::new() })
    }

    /// Samples one answer from the member `source_index`, and predicts it with the mixture. Outcome
    /// 0 is the terminator, and outcome i + 1 is symbol i.
    fn sample_answer(
        &self,
        state: &mut TrialState,
        source_index: usize,
        question: usize,
        weights: &mut Weights,
        tree_predictor: &mut MixtureState,
    ) -> Result<()> {
        let mut predictors =
            Vec::from_iter(self.members.iter().map(|member| member.predictor.clone()));
        let compute_outcome_distribution = |predictor: &dyn Predictor| {
            let mut probabilities = predictor.distribution();
            probabilities.rotate_right(question);
            Vec::from_iter([END_PROBABILITY].into_iter().chain(
                probabilities.iter().map(|probability| (1.0 - END_PROBABILITY) * probability),
            ))
        };
        loop {
            let distributions = predictors
                .iter()
                .map(|predictor| compute_outcome_distribution(&**predictor))
                .chain([tree_predictor.compute_distribution()]);
            let distributions = Vec::from_iter(distributions);
            let mixture = weights.mix_distributions(&distributions);
            let outcome = sample_index(&mut state.rng, &distributions[source_index]);
            state.deviation.add(
                &distributions[source_index],
                &mixture,
                outcome,
                &mut state.log_cache,
            );
            state.bits -= libm::log2(mixture[outcome]);
            let likelihoods =
                Vec::from_iter(distributions.iter().map(|distribution| distribution[outcome]));
            state
                .losses
                .iter_mut()
                .zip(&likelihoods)
                .for_each(|(loss, &likelihood)| *loss -= libm::log2(likelihood));
            weights.update(&likelihoods);
            tree_predictor.update(outcome as u32);
            let Some(symbol) = outcome.checked_sub(1) else {
                return predictors.iter_mut().try_for_each(|predictor| predictor.check_failure());
            };
            let symbol = (symbol + self.alphabet_size - question) % self.alphabet_size;
            predictors.iter_mut().for_each(|predictor| predictor.update(symbol as Symbol));
        }
    }
}

/// The state of a running trial, with the code lengths of each member and of the mixture.
struct TrialState {
    rng: ChaCha8Rng,
    losses: Vec<f64>,
    bits: f64,
    deviation: Deviation,
    log_cache: LogCache,
}
