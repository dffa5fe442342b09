//! The interface between a model family and the selector.

use super::{Candidate, Data, InputKind, Prediction, Problem};
use crate::data::Sequence;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// A model class, such as polynomials or automata. Parameters that are specific to it are fields of
/// the implementing type.
pub trait Family: Send + Sync {
    /// The name by which the selector finds the family.
    fn name(&self) -> &str;

    /// The unit of a candidate's size, such as "degree" or "states".
    fn unit(&self) -> &str;

    /// Returns the kind of data that the family models, by default a sequence. The selector refuses
    /// [options](super::Options) that do not apply to it.
    fn input_kind(&self) -> InputKind {
        InputKind::Sequence
    }

    /// Fails if the models that would be fitted to `problem` could not be applied to `queries`. It
    /// is called before the fit, to which it leaves any error in the training data.
    fn check_queries(&self, _problem: &Problem, _queries: &Data) -> Result<()> {
        Ok(())
    }

    /// Fits candidate models to the data of `problem`. Their code lengths must satisfy Kraft's
    /// inequality given the side information: the number of observations, or the features.
    fn propose(&self, problem: &Problem) -> Result<Proposal>;
}

/// The candidate models that a family returns.
pub struct Proposal {
    pub(super) candidates: Vec<Candidate>,
    pub(super) modelled_sequence: Option<Sequence>,
    pub(super) subject: String,
    pub(super) notes: Vec<String>,
    pub(super) models: Box<dyn Models>,
}

impl Proposal {
    /// Creates a proposal of `candidates` that each encode `modelled_sequence`, on which the
    /// baseline is then computed.
    pub fn new(candidates: Vec<Candidate>, modelled_sequence: impl Into<Option<Sequence>>) -> Self {
        let modelled_sequence = modelled_sequence.into();
        let subject = modelled_sequence.as_ref().map_or(String::new(), |sequence| {
            format!(
                "{} ({})",
                format_count(sequence.len(), "symbol", "symbols"),
                sequence.spelling()
            )
        });
        Self { candidates, modelled_sequence, subject, notes: Vec::new(), models: Box::new(()) }
    }

    /// Sets a short description of the modelled data, such as "y from x in 30 rows".
    #[must_use]
    pub fn with_subject(self, subject: String) -> Self {
        Self { subject, ..self }
    }

    /// Appends `notes` to show with the result.
    #[must_use]
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Attaches the fitted `models`.
    #[must_use]
    pub fn with(self, models: impl Models + 'static) -> Self {
        Self { models: Box::new(models), ..self }
    }
}

/// The fitted models of a [`Proposal`], addressed by candidate index.
pub trait Models: Send + Sync {
    /// Returns the full description of a model: a formula, rules or a table.
    fn describe(&self, _index: usize) -> Option<String> {
        None
    }

    /// Returns a model in Graphviz DOT format.
    fn to_graphviz(&self, _index: usize) -> Option<String> {
        None
    }

    /// Returns the observed and fitted values of a model.
    fn compute_fit(&self, _index: usize) -> Option<Fit> {
        None
    }

    /// Returns a prediction for each query from a mixture of (index, weight) pairs, in descending
    /// order of weight.
    fn apply(&self, _mixture: &[(usize, f64)], _queries: &Data) -> Result<Vec<Prediction>> {
        Err(Error::invalid(message!(
            "this family makes no predictions; omit {}",
            Parameter::new("apply")
        )))
    }
}

impl Models for () {}

/// Observed and fitted values, for plotting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// The labels of the x and y axes.
    pub axis_labels: [String; 2],
    /// The labels of x = 0, 1, 2, …, if x is categorical.
    pub category_labels: Vec<String>,
    /// The observed values, as (x, y).
    pub observed: Vec<(f64, f64)>,
    /// The fitted values, as (x, y).
    pub fitted: Vec<(f64, f64)>,
    /// The 95% prediction interval, as (x, low, high).
    pub prediction_band: Vec<(f64, f64, f64)>,
}

/// Returns `text` as a quoted and escaped Graphviz DOT string.
pub(super) fn quote_dot_string(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", escaped.replace('\n', r"\n").replace(char::is_control, " "))
}

/// Formats `count` followed by the `singular` or `plural` noun.
pub(super) fn format_count(count: usize, singular: &str, plural: &str) -> String {
    format!("{count} {}", if count == 1 { singular } else { plural })
}

/// Joins up to `MAX_LINES` of `lines`, followed by the number of omitted lines.
pub(super) fn format_listing(mut lines: impl ExactSizeIterator<Item = String>) -> String {
    const MAX_LINES: usize = 128;
    let mut output_lines: Vec<_> = lines.by_ref().take(MAX_LINES).collect();
    output_lines.extend((lines.len() > 0).then(|| format!("… and {} more", lines.len())));
    output_lines.join("\n")
}
