//! The result types of model selection.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{Candidate, Criterion, Data, Fit, InputKind, Models, Prediction};
use crate::bits::Bits;
use crate::data::{Provenance, Table, TableOptions};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// Models with at most this posterior weight are excluded from predictions.
const POSTERIOR_THRESHOLD: f64 = 1e-6;

/// The baseline: the reference machine's shortest program for the same data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    /// The name of the program's code.
    pub code: String,
    /// A description of the program.
    pub description: String,
    /// The program length.
    pub bits: Bits,
    /// The minimum `total_bits` of the candidates minus `bits`.
    pub lead_bits: f64,
}

/// The ranked models of a family.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// The input's name.
    pub input: String,
    /// How the input was read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The family's name.
    pub family: String,
    /// The ranking criterion.
    pub criterion: Criterion,
    /// A description of the modelled data.
    pub subject: String,
    /// The best candidate.
    pub best: Candidate,
    /// The full description of the best candidate: a formula, rules or a table.
    pub description: String,
    /// All candidates, best first.
    pub candidates: Vec<Candidate>,
    /// The baseline. `None` if there was no data or [`Selector::fit`](super::Selector::fit) skipped
    /// it.
    pub rival: Option<Baseline>,
    /// The randomness deficiency of the best candidate: its `data_bits` minus the baseline's
    /// `bits`.
    pub deficiency_bits: Option<f64>,
    /// Notes to show with the result.
    pub notes: Vec<String>,
    /// The unit of [`Candidate::size`].
    pub unit: String,
    #[serde(skip)]
    pub(super) models: Arc<dyn Models>,
    #[serde(skip)]
    pub(super) input_kind: InputKind,
    #[serde(skip)]
    pub(super) training_layout: Option<TrainingLayout>,
}

/// The layout of a training table, with which its queries are read.
#[derive(Clone)]
pub(super) struct TrainingLayout {
    pub template: Table,
    pub options: TableOptions,
    pub target: usize,
}

impl Selection {
    /// Returns the best model in Graphviz DOT format.
    pub fn to_graphviz(&self) -> Result<String> {
        self.models.to_graphviz(self.best.index).ok_or_else(|| {
            Error::invalid(message!(
                "{} models are not graphs; omit {}",
                &self.family,
                Parameter::new("graphviz")
            ))
        })
    }

    /// Returns the observed and fitted values of the best model, if the family supports plotting.
    pub fn compute_fit(&self) -> Option<Fit> {
        self.models.compute_fit(self.best.index)
    }

    /// Returns a prediction for each row or string of `queries`, from the posterior mixture or,
    /// under maximum likelihood, from the best model alone.
    pub fn apply(&self, queries: &Data) -> Result<Vec<Prediction>> {
        let significant =
            self.candidates.iter().filter(|candidate| candidate.posterior > POSTERIOR_THRESHOLD);
        let total_weight: f64 = significant.clone().map(|candidate| candidate.posterior).sum();
        let mixture = match self.criterion {
            Criterion::Mdl => significant
                .map(|candidate| (candidate.index, candidate.posterior / total_weight))
                .collect(),
            Criterion::Ml => vec![(self.best.index, 1.0)],
        };
        let mut predictions = self
            .read_queries(queries)?
            .run_with_error_context(|queries| self.models.apply(&mixture, queries))?;
        let provenance = Provenance::new(match self.input_kind {
            InputKind::Sequence => "lines",
            InputKind::Table | InputKind::MixedTable => "table",
            InputKind::Examples => "examples",
        });
        predictions.iter_mut().for_each(|prediction| prediction.provenance = provenance.clone());
        Ok(predictions)
    }

    /// Reads a source of `queries` with the layout of the training table, if there is one.
    pub(super) fn read_queries<'a>(&self, queries: &'a Data) -> Result<Cow<'a, Data>> {
        let (Some(layout), Data::Source(source)) = (&self.training_layout, queries) else {
            return Ok(Cow::Borrowed(queries));
        };
        let table = layout.template.read_questions(source, &layout.options, layout.target)?;
        Ok(Cow::Owned(Data::from_parsed_table(source, table)))
    }
}

impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selection").field("best", &self.best).finish_non_exhaustive()
    }
}
