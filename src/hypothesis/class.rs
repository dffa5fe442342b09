//! Hypothesis classes: the members of a mixture.

use std::collections::HashSet;

use super::{PredictorConfig, Prior, Spec, UserModel};
use crate::code::{Code, Machine};
use crate::error::{Error, Result};
use crate::math::neg_log2_sum_exp2;
use crate::message::{Parameter, message};
use crate::model::{Mixture, Predictor, Purpose};

/// The maximum prior bits. A loss is a difference of sums that include them, so larger values would
/// round it by over 10⁻⁴ bits.
const MAX_PRIOR_BITS: f64 = 1e12;

/// A predictor with a name and a prior.
#[derive(Clone)]
pub struct Hypothesis {
    /// The name in reports.
    pub name: String,
    /// −log₂ of its prior weight.
    pub prior_bits: f64,
    /// The predictor, before any symbol.
    pub predictor: Box<dyn Predictor>,
}

/// The set of built-in hypotheses in a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defaults {
    /// None: only those that are given.
    None,
    /// Frequencies, Markov chains, context trees, and switches among learners.
    Light,
    /// Also noisy periods, context mixing and the generator searches.
    Full,
}

impl Defaults {
    /// Returns the SPECs that support the alphabet of `config`.
    pub fn list_specs(self, config: &PredictorConfig) -> Vec<Spec> {
        let alphabet_size = config.alphabet_size();
        let ctw_spec = match alphabet_size {
            ..=8 => "ctw(10)",
            9..=32 => "ctw(5)",
            33..=256 => "ctw(3)",
            _ => "ctw(2)",
        };
        let light_specs =
            ["uniform", "categorical", "markov(1)", "markov(2)", ctw_spec, "switching"];
        let expensive_specs =
            [("generator", true), ("cm", alphabet_size <= 256), ("period", alphabet_size <= 32)];
        let expensive_specs = expensive_specs
            .into_iter()
            .filter(|&(_, is_supported)| is_supported && self == Self::Full);
        let texts = light_specs
            .into_iter()
            .filter(|_| self != Self::None)
            .chain(expensive_specs.map(|entry| entry.0));
        texts.map(|text| text.parse().expect("a valid SPEC")).collect()
    }
}

/// The user's selection of hypotheses, independent of the data.
#[derive(Clone)]
pub struct Hypotheses {
    /// The built-in hypotheses. If `None`, the command's default applies.
    pub defaults: Option<Defaults>,
    /// Additional SPECs, weighted by the prior.
    pub specs: Vec<Spec>,
    /// User-defined predictors, with user-defined weights.
    pub own: Vec<Hypothesis>,
    /// User-defined models, which are built for the alphabet of the data.
    pub models: Vec<UserModel>,
    /// The prior over the SPECs.
    pub prior: Prior,
}

impl Hypotheses {
    /// Creates the default selection, with a prior whose strings are programs of `machine`.
    pub fn new(machine: Machine) -> Self {
        let (specs, own, models) = Default::default();
        Self { defaults: None, specs, own, models, prior: Prior::new(machine) }
    }

    /// Builds the class for `config` from `first`, the defaults (`fallback_defaults` if unset) and
    /// the user's hypotheses. Duplicate SPECs are removed.
    pub fn build_class(
        &self,
        first: Option<&Spec>,
        fallback_defaults: Defaults,
        config: &PredictorConfig,
    ) -> Result<Class> {
        let defaults = self.defaults.unwrap_or(fallback_defaults).list_specs(config);
        let mut seen_specs = HashSet::new();
        let specs = first.into_iter().chain(&defaults).chain(&self.specs);
        let specs: Vec<_> = specs.filter(|&spec| seen_specs.insert(spec)).cloned().collect();
        let (member_count, limit) =
            (specs.len() + self.own.len() + self.models.len(), Class::MAX_MEMBERS);
        if !(1..=limit).contains(&member_count) {
            let message = message!(
                "there are {member_count} hypotheses; give from 1 to {limit} with {}",
                Parameter::new("hypotheses")
            );
            return Err(if member_count == 0 {
                Error::invalid(message)
            } else {
                Error::limit(message)
            });
        }
        let (memory, limit) = (
            specs.iter().map(|spec| spec.estimate_memory(config)).sum::<usize>(),
            Class::MAX_MEMORY,
        );
        if memory > limit {
            return Err(Error::limit(format!(
                "on this much data the hypotheses could take {:.1} GiB, and the limit is {} GiB; \
                 mix fewer of them at a time, or lower their orders and depths",
                memory as f64 / f64::from(1 << 30),
                limit >> 30
            )));
        }
        let build_hypothesis = |spec: &Spec| {
            let predictor = spec.build_predictor(config)?;
            let prior_bits = self.prior.compute_description_length(spec, config)?.as_f64();
            Ok(Hypothesis { name: spec.to_string(), prior_bits, predictor })
        };
        let mut members = specs.iter().map(build_hypothesis).collect::<Result<Vec<_>>>()?;
        members.extend(self.own.iter().cloned());
        members.extend(self.models.iter().map(|model| Hypothesis {
            name: model.name.clone(),
            prior_bits: model.prior_bits,
            predictor: model.build_predictor(config, Purpose::Prediction, 0),
        }));
        for custom_hypothesis in &self.own {
            let alphabet_size =
                custom_hypothesis.predictor.alphabet().size().try_into().unwrap_or(usize::MAX);
            config
                .check_alphabet_size(alphabet_size)
                .map_err(|error| error.with_context(&custom_hypothesis.name))?;
        }
        check_prior_weights(&members, &members[specs.len()..])?;
        Ok(Class { specs, members })
    }

    /// Returns the names of the user's models, to which results are relative.
    pub(crate) fn list_model_names(&self) -> Vec<String> {
        self.models.iter().map(|model| model.name.clone()).collect()
    }
}

/// Fails unless the weights of `members` are positive and sum to at most 1. Only those of the
/// `user_members` among them can violate that.
fn check_prior_weights(members: &[Hypothesis], user_members: &[Hypothesis]) -> Result<()> {
    if let Some(Hypothesis { name, prior_bits, .. }) =
        user_members.iter().find(|member| !(0.0..=MAX_PRIOR_BITS).contains(&member.prior_bits))
    {
        return Err(Error::invalid(format!(
            "hypothesis '{name}' has prior_bits {prior_bits}; it must be from 0 to {MAX_PRIOR_BITS:e}"
        )));
    }
    let total_bits = neg_log2_sum_exp2(members.iter().map(|member| member.prior_bits));
    let heaviest = user_members.iter().min_by(|a, b| a.prior_bits.total_cmp(&b.prior_bits));
    match heaviest.filter(|_| total_bits < -1e-9) {
        Some(Hypothesis { name, prior_bits, .. }) => Err(Error::invalid(format!(
            "the prior weights 2^−prior_bits of the {} hypotheses sum to {:.4}, and must sum to at \
             most 1; raise the prior_bits of '{name}', which is {prior_bits}",
            members.len(),
            libm::exp2(-total_bits)
        ))),
        None => Ok(()),
    }
}

/// A member of a class, typed by how it scores a given sequence.
pub(crate) enum Member {
    /// Its predictor scores each symbol.
    Sequential(Hypothesis),
    /// A library compressor. Its lengths are whole bytes, so its per-symbol probabilities are ties
    /// or noise; the code scores it by 2^−length at the end of each block.
    BlockScored(Hypothesis, &'static dyn Code),
}

/// Hypotheses over one alphabet, whose weights sum to at most 1.
#[derive(Clone)]
pub struct Class {
    specs: Vec<Spec>,
    members: Vec<Hypothesis>,
}

impl Class {
    /// The maximum number of hypotheses in a class.
    pub const MAX_MEMBERS: usize = 100_000;
    /// The limit on the estimated memory of its SPECs, in bytes: 16 full context trees.
    pub const MAX_MEMORY: usize = 4 << 30;

    /// Returns the hypotheses, in the order of the mixture's weights.
    pub fn members(&self) -> &[Hypothesis] {
        &self.members
    }

    /// Returns the SPECs of the members that precede the user-defined predictors.
    pub(crate) fn specs(&self) -> &[Spec] {
        &self.specs
    }

    /// Returns each member's prior bits.
    pub(crate) fn list_prior_bits(&self) -> Vec<f64> {
        self.members.iter().map(|member| member.prior_bits).collect()
    }

    /// Moves out the members, whose tables may be large, typed by how they score a given sequence.
    pub(crate) fn into_members(self) -> impl Iterator<Item = Member> {
        self.members.into_iter().enumerate().map(move |(index, hypothesis)| {
            match self.specs.get(index).and_then(Spec::find_compressor_code) {
                Some(code) => Member::BlockScored(hypothesis, code),
                None => Member::Sequential(hypothesis),
            }
        })
    }

    /// Builds the mixture of the members, before any symbol.
    pub fn build_mixture(&self) -> Mixture {
        let members =
            self.members.iter().map(|member| (member.prior_bits, member.predictor.clone()));
        Mixture::new(self.members[0].predictor.alphabet(), members)
    }
}
