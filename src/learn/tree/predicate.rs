//! The predicate of an internal node.

use crate::data::Feature;

/// The level of a missing category in a [`Predicate`].
pub const MISSING_LEVEL: u32 = u32::MAX;

/// A boolean test on a feature value.
#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    /// True if the value is at most `threshold`.
    LessOrEqual {
        /// The midpoint of two adjacent training values.
        threshold: f64,
        /// The result for a missing value, if any reached this node in training.
        missing_result: Option<bool>,
    },
    /// True if the category is one of these sorted levels, which may include [`MISSING_LEVEL`].
    InSet(Box<[u32]>),
}

impl Predicate {
    /// Evaluates the predicate on `value`. Returns `None` for an unseen category, or for a missing
    /// number if none reached this node in training.
    #[inline]
    pub fn evaluate(&self, value: f64) -> Option<bool> {
        match self {
            Self::LessOrEqual { missing_result, .. } if value.is_nan() => *missing_result,
            Self::LessOrEqual { threshold, .. } => Some(value <= *threshold),
            Self::InSet(levels) => {
                let level = if value.is_nan() { MISSING_LEVEL } else { value as u32 };
                (value != Feature::UNSEEN_CATEGORY).then(|| levels.binary_search(&level).is_ok())
            }
        }
    }
}
