//! Evaluation metrics for predictions.

use serde::Serialize;

use super::{Prediction, Target};

/// Evaluation metrics for a set of predictions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Score {
    /// Classification metrics.
    Labels {
        /// The number of queries with a known target.
        answered: usize,
        /// The fraction of correct predictions.
        accuracy: f64,
        /// The mean of −log₂ P(target), over the targets that occurred in training.
        log_loss: f64,
    },
    /// Regression metrics.
    Numbers {
        /// The number of queries with a known target.
        answered: usize,
        /// The root mean squared error.
        error: f64,
        /// The fraction of targets within their prediction intervals.
        coverage: f64,
    },
}

impl Score {
    /// Scores the `predictions` with a known target. Returns `None` if there are none.
    pub fn from_predictions<'a>(
        predictions: impl IntoIterator<Item = &'a Prediction>,
    ) -> Option<Self> {
        let mut predictions =
            predictions.into_iter().filter(|prediction| prediction.actual.is_some()).peekable();
        let first = *predictions.peek()?;
        let (mut answered, mut correct_count, mut losses) = (0, 0, Vec::new());
        for prediction in predictions {
            let (is_correct, loss) = match (&prediction.prediction, &prediction.actual) {
                (Target::Number(mean), Some(Target::Number(actual))) => (
                    prediction.interval.is_some_and(|[low, high]| (low..=high).contains(actual)),
                    Some((mean - actual).powi(2)),
                ),
                (Target::Label(label), Some(Target::Label(actual))) => {
                    (label == actual, prediction.probabilities.get(actual).map(|&p| -libm::log2(p)))
                }
                _ => continue,
            };
            (answered, correct_count) = (answered + 1, correct_count + usize::from(is_correct));
            losses.extend(loss);
        }
        let correct_fraction = correct_count as f64 / answered as f64;
        let mean_loss = losses.iter().sum::<f64>() / losses.len() as f64;
        Some(match first.prediction {
            Target::Label(_) => {
                Self::Labels { answered, accuracy: correct_fraction, log_loss: mean_loss }
            }
            Target::Number(_) => {
                Self::Numbers { answered, error: mean_loss.sqrt(), coverage: correct_fraction }
            }
        })
    }
}

/// The predictions for a file of queries, with their evaluation metrics.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answers<T> {
    /// One prediction per query.
    pub answers: Vec<T>,
    /// The number of queries that duplicate training rows.
    pub repeats: usize,
    /// The number of targets whose class did not occur in training.
    pub unknown_answers: usize,
    /// The number of queries with a category that did not occur in training.
    pub unseen_category_count: usize,
    /// A description of the first such category.
    #[serde(skip)]
    pub(crate) first_unseen_category: Option<String>,
    /// The score, if any targets are known.
    pub score: Option<Score>,
    /// The score on the queries that duplicate no training row, since duplicates inflate `score`.
    pub score_without_repeats: Option<Score>,
}

impl From<Vec<Prediction>> for Answers<Prediction> {
    fn from(answers: Vec<Prediction>) -> Self {
        let filter_unseen =
            || answers.iter().filter(|prediction| prediction.repeats_training != Some(true));
        let is_unknown = |prediction: &&Prediction| match &prediction.actual {
            Some(Target::Label(label)) => prediction.probabilities.get(label).is_none(),
            _ => false,
        };
        let mut unseen_categories =
            answers.iter().filter_map(|prediction| prediction.unseen_category.as_ref());
        Self {
            unseen_category_count: unseen_categories.clone().count(),
            first_unseen_category: unseen_categories.next().cloned(),
            repeats: answers.len() - filter_unseen().count(),
            unknown_answers: answers.iter().filter(is_unknown).count(),
            score: Score::from_predictions(&answers),
            score_without_repeats: Score::from_predictions(filter_unseen()),
            answers,
        }
    }
}

impl<T> Answers<T> {
    /// Applies `convert` to each element of `answers`.
    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> Answers<U> {
        Answers {
            answers: self.answers.into_iter().map(convert).collect(),
            repeats: self.repeats,
            unknown_answers: self.unknown_answers,
            unseen_category_count: self.unseen_category_count,
            first_unseen_category: self.first_unseen_category,
            score: self.score,
            score_without_repeats: self.score_without_repeats,
        }
    }
}
