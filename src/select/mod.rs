//! Model selection: chooses the model that minimises bits(model) + bits(data given model).
//!
//! This is Rissanen's minimum description length, which Li and Vitányi derive from Solomonoff's
//! prior: 2^−total is a model's posterior weight. Leaving out the first term gives Fisher's maximum
//! likelihood; allowing no exceptions gives Gold's identification by enumeration.
//!
//! ```
//! use kolmos::select::Selector;
//! use kolmos::data::Source;
//!
//! let draws = Source::text("001".repeat(100));
//! let selection = Selector::default().select("urn", &draws.into())?;
//! assert_eq!(selection.best.size, 3);
//! // No urn explains why every third ball is the same.
//! assert!(selection.deficiency_bits > Some(200.0));
//! # Ok::<(), kolmos::Error>(())
//! ```
//!
//! # Parameters
//!
//! [`Options`] are common to all families. A family's own parameters are fields of its type, such
//! as [`Compressors`] or [`MaximumEntropy`], which [replaces](Selector::replace) the default.
//!
//! # Custom families
//!
//! A [`Family`] proposes models with their code lengths. The selector ranks them, computes their
//! posterior and compares them with the reference machine as a baseline. A [`Cost`] is the code
//! length of the model and of the data given the model; here a model fits exactly or not at all, so
//! the second part is 0. To describe, plot or apply the models too, pass [`Models`] to
//! [`Proposal::with`].
//!
//! ```
//! use kolmos::select::{Candidate, Cost, Family, Problem, Proposal, Selector};
//! use kolmos::{Bits, Result, Sequence};
//!
//! /// A block that repeats without a fault.
//! struct Periodic;
//!
//! impl Family for Periodic {
//!     fn name(&self) -> &str {
//!         "periodic"
//!     }
//!
//!     fn unit(&self) -> &str {
//!         "period"
//!     }
//!
//!     fn propose(&self, problem: &Problem) -> Result<Proposal> {
//!         let sequence = problem.sequence()?;
//!         let bytes = sequence.bytes();
//!         let periods = (1..=bytes.len()).filter(|&period| bytes.starts_with(&bytes[period..]));
//!         let candidates = periods.map(|period| {
//!             let model = Bits::of_natural(period as u64) + Bits::of_bytes(period);
//!             Candidate::new(format!("period {period}"), period, Cost::model(model.as_f64()))
//!         });
//!         Ok(Proposal::new(candidates.collect(), sequence.into_owned()))
//!     }
//! }
//!
//! let mut selector = Selector::default();
//! selector.add(Periodic)?;
//! let selection = selector.select("periodic", &Sequence::from("abcabcabcabc").into())?;
//! assert_eq!(selection.best.model, "period 3");
//! // The period takes a few bits and its block 24; the next shortest model needs a block more.
//! assert!(selection.best.total_bits < 32.0 && selection.best.posterior > 0.999);
//! assert!(selection.rival.is_some());
//! # Ok::<(), kolmos::Error>(())
//! ```

mod automaton;
mod candidate;
mod code;
mod criterion;
pub mod dnf;
mod elastic;
mod family;
mod held_out;
mod labels;
pub mod maxent;
mod options;
mod polynomial;
mod problem;
mod pruning;
mod selection;
mod sequence;
mod tree;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

pub use candidate::Candidate;
pub use code::Compressors;
pub use criterion::Criterion;
pub use family::{Family, Fit, Models, Proposal};
pub use maxent::MaximumEntropy;
pub use options::{InputKind, Options};
pub use problem::{Data, Problem};
pub use selection::{Baseline, Selection};

use self::selection::TrainingLayout;
use crate::data::{Provenance, Sequence, Source, Table};
use crate::error::{Error, Result};
use crate::estimate::Estimator;
pub use crate::learn::{Answers, Cost, Labels, Prediction, Probabilities, Roles, Score, Target};
use crate::math::neg_log2_sum_exp2;
use crate::message::{Message, Parameter, message};

/// Ranks the models of a family by the two-part description length of the data.
#[derive(Clone)]
pub struct Selector {
    /// The selection options.
    pub options: Options,
    /// The estimator that computes the baseline. The selector also reports to its `progress`.
    pub estimator: Estimator,
    families: Vec<Arc<dyn Family>>,
}

impl Default for Selector {
    fn default() -> Self {
        Self::new(Options::default())
    }
}

impl Selector {
    /// Creates a selector with the built-in families.
    pub fn new(options: Options) -> Self {
        let families: Vec<Arc<dyn Family>> = vec![
            Arc::new(Compressors::default()),
            Arc::new(sequence::MarkovChains),
            Arc::new(sequence::ContextTrees),
            Arc::new(sequence::Urns),
            Arc::new(polynomial::Polynomials),
            Arc::new(MaximumEntropy::default()),
            Arc::new(tree::DecisionTrees),
            Arc::new(automaton::Automata),
            Arc::new(elastic::ElasticMatching),
            Arc::new(dnf::NormalForms),
        ];
        Self { options, estimator: Estimator::default(), families }
    }

    /// Registers a custom `family`. Fails if its name is already registered.
    pub fn add(&mut self, family: impl Family + 'static) -> Result<()> {
        if self.find_family(family.name()).is_ok() {
            return Err(Error::invalid(format!(
                "there is already a family named '{}'; choose another name",
                family.name()
            )));
        }
        self.families.push(Arc::new(family));
        Ok(())
    }

    /// Replaces the registered family of the same name with `family`, which sets that family's own
    /// parameters. Fails if the name is not registered.
    pub fn replace(&mut self, family: impl Family + 'static) -> Result<()> {
        let index = self.find_family_index(family.name())?;
        self.families[index] = Arc::new(family);
        Ok(())
    }

    /// Returns the registered families.
    pub fn families(&self) -> impl Iterator<Item = &dyn Family> {
        self.families.iter().map(|family| &**family)
    }

    /// Returns the family called `name`, ignoring case.
    pub fn find_family(&self, name: &str) -> Result<&dyn Family> {
        Ok(&*self.families[self.find_family_index(name)?])
    }

    fn find_family_index(&self, name: &str) -> Result<usize> {
        let normalized_name = name.trim().replace('_', "-");
        self.families()
            .position(|family| family.name().eq_ignore_ascii_case(&normalized_name))
            .ok_or_else(|| {
                let names: Vec<_> = self.families().map(Family::name).collect();
                Error::invalid(format!(
                    "there is no family named '{name}'; the families are {}",
                    names.join(", ")
                ))
            })
    }

    /// Ranks the models that the family called `family` proposes for `data`, and compares them with
    /// the reference machine as a baseline.
    pub fn select(&self, family: &str, data: &Data) -> Result<Selection> {
        let (mut selection, modelled_sequence) = self.rank_candidates(family, data)?;
        if let Some(modelled_sequence) = modelled_sequence {
            let estimate =
                data.run_with_error_context(|_| self.estimator.estimate(&modelled_sequence))?;
            let totals = selection.candidates.iter().map(|candidate| candidate.total_bits);
            let lead_bits = totals.fold(f64::MAX, f64::min) - estimate.bits.as_f64();
            selection.deficiency_bits = Some(selection.best.data_bits - estimate.bits.as_f64());
            selection.rival = Some(Baseline {
                code: estimate.code,
                description: estimate.description,
                bits: estimate.bits,
                lead_bits,
            });
        }
        Ok(selection)
    }

    /// Like [`select`](Self::select), but skips the baseline, which predictions do not need.
    pub fn fit(&self, family: &str, data: &Data) -> Result<Selection> {
        Ok(self.rank_candidates(family, data)?.0)
    }

    /// Returns the family called `name`. Fails if an option does not apply to it.
    fn find_applicable_family(&self, name: &str) -> Result<&dyn Family> {
        let family = self.find_family(name)?;
        if let Some(parameter) = self.options.find_inapplicable_parameter(family.input_kind()) {
            let message = message!("{} does not apply to {}; drop it", parameter, family.name());
            return Err(Error::invalid(message));
        }
        Ok(family)
    }

    /// Reads `data` and `queries` alike, and checks that the models of `family` will apply to the
    /// queries. Returns both in memory, and notes on how the queries were read.
    pub(crate) fn prepare_queries(
        &self,
        family: &str,
        data: Data,
        queries: Source,
    ) -> Result<([Data; 2], Vec<Message>)> {
        let (family, Options { roles, reading, .. }) =
            (self.find_applicable_family(family)?, &self.options);
        let (data, queries, notes) = match &data {
            Data::Source(source) if family.input_kind().is_table() => {
                let [training, questions] = Table::read_with_questions(
                    source,
                    &queries.clone().load()?,
                    &reading.table,
                    roles.target.as_deref(),
                )?;
                let notes = questions.provenance().input_notes;
                (
                    Data::from_parsed_table(source, training),
                    Data::from_parsed_table(&queries, questions),
                    notes,
                )
            }
            _ => {
                let (content, note) = queries.load_content()?;
                (data, content.into(), Vec::from_iter(note))
            }
        };
        let (progress, provenance) = (&self.estimator.progress, &OnceLock::new());
        let problem = Problem { data: &data, options: &self.options, progress, provenance };
        queries.run_with_error_context(|queries| family.check_queries(&problem, queries))?;
        Ok(([data, queries], notes))
    }

    /// Reads a source of tables or examples, and records how in `provenance`. Each family of
    /// sequences has its own default format, so [`Problem`] reads those.
    fn load_data<'a>(
        &self,
        kind: InputKind,
        data: &'a Data,
        provenance: &OnceLock<Provenance>,
    ) -> Result<Cow<'a, Data>> {
        Ok(match data {
            Data::Source(source) if kind.is_table() => {
                let table = Table::read_with_options(source, &self.options.reading.table)?;
                provenance.get_or_init(|| table.provenance());
                Cow::Owned(table.into())
            }
            Data::Source(source) if kind == InputKind::Examples => {
                let (content, note) = source.load_content()?;
                provenance.get_or_init(|| Provenance {
                    input_notes: Vec::from_iter(note),
                    ..Provenance::new("examples")
                });
                Cow::Owned(content.into())
            }
            _ => Cow::Borrowed(data),
        })
    }

    /// Returns the ranked candidates and the sequence that they model.
    fn rank_candidates(&self, family: &str, data: &Data) -> Result<(Selection, Option<Sequence>)> {
        let family = self.find_applicable_family(family)?;
        let Options { criterion, max_size, ref roles, ref reading } = self.options;
        let (progress, provenance) = (&self.estimator.progress, OnceLock::new());
        // This step shows progress until the family starts its own stages.
        let _stage = progress.start_stage(1);
        let loaded_data = self.load_data(family.input_kind(), data, &provenance)?;
        let training_layout = match &*loaded_data {
            Data::Table(table) => {
                table.find_target(roles.target.as_deref()).ok().map(|target| TrainingLayout {
                    template: table.to_template(),
                    options: reading.table.clone(),
                    target,
                })
            }
            _ => None,
        };
        let problem = Problem {
            data: &loaded_data,
            options: &self.options,
            progress,
            provenance: &provenance,
        };
        let Proposal { mut candidates, modelled_sequence, subject, notes, models } =
            data.run_with_error_context(|_| family.propose(&problem))?;
        candidates.iter_mut().zip(0..).for_each(|(candidate, index)| candidate.index = index);
        candidates.retain(|candidate| {
            candidate.total_bits.is_finite() && max_size.is_none_or(|limit| candidate.size <= limit)
        });
        let mixture_bits =
            neg_log2_sum_exp2(candidates.iter().map(|candidate| candidate.total_bits));
        candidates.iter_mut().for_each(|candidate| {
            candidate.posterior = libm::exp2(mixture_bits - candidate.total_bits)
        });
        candidates.sort_by(|a, b| criterion.compare(a.cost(), b.cost()).then(a.size.cmp(&b.size)));
        let best = data.run_with_error_context(|_| {
            candidates.first().cloned().ok_or_else(|| {
                let mut message = message!("no {} model can describe the data", family.name());
                if max_size.is_some() {
                    message.push(message!("; raise {}", Parameter::new("max_size")));
                }
                Error::invalid(message)
            })
        })?;
        let selection = Selection {
            input: data.name(),
            provenance: provenance.into_inner().unwrap_or_default(),
            family: family.name().into(),
            criterion,
            subject,
            description: models.describe(best.index).unwrap_or_else(|| best.model.clone()),
            deficiency_bits: None,
            best,
            candidates,
            rival: None,
            notes,
            unit: family.unit().into(),
            models: models.into(),
            input_kind: family.input_kind(),
            training_layout,
        };
        Ok((selection, modelled_sequence))
    }
}
