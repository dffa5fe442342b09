//! Solomonoff's second and third kinds of induction: on unordered sets, and on operators.
//!
//! From a set of strings, a [`Scorer`] learns the probability of a new one.
//!
//! ```
//! use kolmos::induce::Scorer;
//!
//! let set: Vec<_> = (1..40).map(|count| "ab".repeat(1 + count % 5)).collect();
//! let language = Scorer::default().fit(&set)?;
//! assert!(language.bits("ababab") + 10.0 < language.bits("abbaab"));
//! assert_eq!(language.complete("aba", 1)?[0].string, "abab");
//! # Ok::<(), kolmos::Error>(())
//! ```
//!
//! From a labelled table, a [`Classifier`] learns the probability of each class given a row.
//!
//! ```
//! use kolmos::data::Table;
//! use kolmos::induce::Classifier;
//!
//! let sizes = (0..40).map(|size| size.to_string()).collect();
//! let kinds = (0..40).map(|size| if size < 20 { "small" } else { "big" }.into()).collect();
//! let fitted = Classifier::default().fit(&Table::from_columns(&[("size", sizes), ("kind", kinds)])?)?;
//! assert_eq!(fitted.classes(), ["big", "small"]);
//!
//! let questions = Table::from_columns(&[("size", vec!["2.5".into(), "35".into()])])?;
//! let probabilities = fitted.probabilities(&questions)?;
//! assert!(probabilities[0][1] > 0.9 && probabilities[1][0] > 0.9);
//! assert_eq!(fitted.classify(&questions)?.repeats, 1);
//! # Ok::<(), kolmos::Error>(())
//! ```

mod classify;
mod set;
mod weighted_model;

pub(crate) use classify::Schema;
pub use classify::{Classification, Classified, Classifier, Fitted};
pub use set::{BlankLines, Language, Scored, Scorer};
pub(crate) use set::{ContextTree, MixtureState};
pub use weighted_model::WeightedModel;
