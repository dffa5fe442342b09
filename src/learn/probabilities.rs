//! A probability distribution over labels.

use std::ops::Index;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::error::{Error, Result};

/// The maximum number of probabilities in the predictions for one file (1 GiB).
const MAX_PROBABILITIES: usize = 1 << 27;

/// Labels, shared by all predictions for a file.
pub type Labels = Arc<[String]>;

/// A map from labels to their probabilities. In JSON it is an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probabilities {
    labels: Labels,
    probabilities: Vec<f64>,
}

impl Probabilities {
    /// Returns the weighted sum of the distributions over `labels` in `mixture`.
    pub(crate) fn from_mixture(
        labels: &Labels,
        mixture: impl IntoIterator<Item = (f64, Vec<f64>)>,
    ) -> Self {
        let mut probabilities = vec![0.0; labels.len()];
        for (weight, component) in mixture {
            probabilities
                .iter_mut()
                .zip(component)
                .for_each(|(sum, probability)| *sum += weight * probability);
        }
        Self { labels: labels.clone(), probabilities }
    }

    /// Converts `labels` to shared labels. Fails if `query_count` predictions would exceed
    /// `MAX_PROBABILITIES`.
    pub(crate) fn validate_labels(labels: &[String], query_count: usize) -> Result<Labels> {
        let (label_count, limit) = (labels.len(), MAX_PROBABILITIES / labels.len().max(1));
        if query_count > limit {
            return Err(Error::limit(format!(
                "there are {query_count} queries, and with {label_count} labels the limit is \
                 {limit}; split the file"
            )));
        }
        Ok(labels.into())
    }

    /// Returns the probability of `label`, or `None` if it is not one of the labels.
    pub fn get(&self, label: &str) -> Option<&f64> {
        self.iter().find(|entry| entry.0 == label).map(|entry| entry.1)
    }

    /// Iterates over (label, probability) pairs.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &f64)> {
        self.keys().zip(self.values())
    }

    /// Iterates over the labels.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.labels.iter()
    }

    /// Iterates over the probabilities, in label order.
    pub fn values(&self) -> impl Iterator<Item = &f64> {
        self.probabilities.iter()
    }

    /// Returns whether there are no labels.
    pub fn is_empty(&self) -> bool {
        self.probabilities.is_empty()
    }
}

impl FromIterator<(String, f64)> for Probabilities {
    fn from_iter<I: IntoIterator<Item = (String, f64)>>(pairs: I) -> Self {
        let (labels, probabilities): (Vec<_>, _) = pairs.into_iter().unzip();
        Self { labels: labels.into(), probabilities }
    }
}

impl Index<&str> for Probabilities {
    type Output = f64;

    fn index(&self, label: &str) -> &f64 {
        self.get(label).unwrap_or_else(|| panic!("there is no label '{label}'"))
    }
}

impl Serialize for Probabilities {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
