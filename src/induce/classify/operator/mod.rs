//! The operators. To add one, implement [`BaseClassifier`] in its own file and register it in
//! [`create_base_classifiers`].

mod base;
mod discriminant;
mod joint;
mod kernel;
mod linear;
mod metric;
mod network;
mod prototypes;
mod tree;

pub use base::BaseClassifier;
pub use tree::WeightedTree;

use self::discriminant::Discriminant;
use self::joint::NaiveBayes;
use self::kernel::KernelRidge;
use self::linear::SoftmaxRegression;
use self::metric::Metric;
use self::network::Network;
use self::prototypes::{NearestNeighbours, TextNeighbours, TraceNeighbours};
use self::tree::Forest;
use super::columns::Columns;

/// The linear classifiers' learning rates. Above this column count they dominate the running time,
/// so only the first rate is used.
const LEARNING_RATES: [f32; 2] = [1.0, 6.0];
const MAX_MULTI_RATE_COLUMNS: usize = 512;

/// Creates the base classifiers that are applicable to `columns`.
pub fn create_base_classifiers(
    columns: &Columns,
    class_count: usize,
) -> Vec<Box<dyn BaseClassifier>> {
    let mut classifiers: Vec<Box<dyn BaseClassifier>> = Vec::new();
    let mut add = |classifier: Box<dyn BaseClassifier>| classifiers.push(classifier);
    add(Box::new(NaiveBayes::without_features(class_count)));
    add(Box::new(NaiveBayes::from_columns(columns, class_count)));
    let has_numbers = columns.scalers.iter().any(|scaler| scaler.is_numeric());
    let learning_rates = if columns.features.len() > MAX_MULTI_RATE_COLUMNS {
        &LEARNING_RATES[..1]
    } else {
        &LEARNING_RATES
    };
    for has_extra_features in [false, true] {
        if !has_extra_features || has_numbers || columns.phrases.term_count() > 0 {
            for &learning_rate in learning_rates {
                add(Box::new(SoftmaxRegression::new(
                    columns,
                    class_count,
                    learning_rate,
                    has_extra_features,
                )));
            }
        }
    }
    for is_shared in [true, false] {
        Discriminant::new(columns, class_count, is_shared)
            .into_iter()
            .for_each(|classifier| add(Box::new(classifier)));
    }
    if !columns.features.is_empty() {
        add(Box::new(Forest::new(class_count)));
        Network::new(columns, class_count)
            .into_iter()
            .for_each(|classifier| add(Box::new(classifier)));
        add(Box::new(NearestNeighbours::new(Metric::RelevanceWeighted, columns, class_count)));
        for (metric, gamma, ridge) in [
            (Metric::Uniform, 1.5, 0.02),
            (Metric::RelevanceWeighted, 1.5, 0.02),
            (Metric::RelevanceWeighted, 0.5, 0.3),
        ] {
            add(Box::new(KernelRidge::new(metric, gamma, ridge, columns, class_count)));
        }
    }
    if columns.words.term_count() > 0 {
        add(Box::new(TextNeighbours::new(columns, class_count)));
    }
    for (column, name) in columns.traces.iter().enumerate() {
        for point_count in [16, 48] {
            add(Box::new(TraceNeighbours::new(column, name, point_count, class_count)));
        }
    }
    classifiers
}
