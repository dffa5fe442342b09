//! Predictions for new rows and strings.

use serde::Serialize;

use super::{Labels, Probabilities};
use crate::data::{Provenance, normalise_category};

/// A predicted or actual target value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Target {
    /// A class or a symbol.
    Label(String),
    /// A numeric value.
    Number(f64),
}

/// The prediction for one query.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The line number of the query.
    pub line: u64,
    /// The most probable label, or the mean.
    pub prediction: Target,
    /// The probability of each label.
    #[serde(skip_serializing_if = "Probabilities::is_empty")]
    pub probabilities: Probabilities,
    /// The central 95% prediction interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// The actual target value, if the query includes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<Target>,
    /// Whether the query duplicates a training row. `None` for families without features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats_training: Option<bool>,
    /// How the query was read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// A description of a category in the query that did not occur in training.
    #[serde(skip)]
    pub(crate) unseen_category: Option<String>,
}

impl Prediction {
    /// Predicts the most probable of `labels` under a `mixture` of (weight, probabilities) pairs.
    pub fn from_labels(
        line: u64,
        labels: &Labels,
        mixture: impl IntoIterator<Item = (f64, Vec<f64>)>,
    ) -> Self {
        let probabilities = Probabilities::from_mixture(labels, mixture);
        let most_probable = probabilities.iter().min_by(|a, b| b.1.total_cmp(a.1));
        let prediction =
            Target::Label(most_probable.map(|entry| entry.0.clone()).unwrap_or_default());
        Self {
            line,
            prediction,
            probabilities,
            interval: None,
            actual: None,
            repeats_training: None,
            provenance: Provenance::default(),
            unseen_category: None,
        }
    }

    /// Creates a numeric prediction with its 95% `interval`.
    pub fn from_number(line: u64, mean: f64, interval: Option<[f64; 2]>) -> Self {
        let prediction = Target::Number(mean);
        Self {
            line,
            prediction,
            probabilities: Probabilities::default(),
            interval,
            actual: None,
            repeats_training: None,
            provenance: Provenance::default(),
            unseen_category: None,
        }
    }

    /// Sets the actual target value.
    #[must_use]
    pub fn with_actual(self, actual: Option<Target>) -> Self {
        Self { actual, ..self }
    }

    /// Sets the actual target value to `label`, in the notation of the training data.
    pub(crate) fn with_actual_label(self, label: Option<&str>) -> Self {
        let find_class = |label: &str| {
            let key = self.probabilities.get(label).is_none().then(|| normalise_category(label))?;
            self.probabilities.keys().find(|class| normalise_category(class) == key).cloned()
        };
        let actual = label.map(|label| Target::Label(find_class(label).unwrap_or(label.into())));
        self.with_actual(actual)
    }

    /// Sets the description of a category that did not occur in training.
    pub(crate) fn with_unseen_category(self, unseen_category: Option<String>) -> Self {
        Self { unseen_category, ..self }
    }

    /// Sets whether the query duplicates a training row.
    #[must_use]
    pub fn with_repeats_training(self, is_duplicate: bool) -> Self {
        Self { repeats_training: Some(is_duplicate), ..self }
    }
}
