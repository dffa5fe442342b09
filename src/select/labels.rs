//! Class labels as the sequence that the baseline encodes.

use crate::data::{Alphabet, Feature, Sequence, Spelling};
use crate::error::Result;

/// Returns the labels of `rows` as a sequence, for the baseline to encode.
pub(super) fn to_label_sequence(classes: &Feature, rows: Vec<usize>) -> Result<Sequence> {
    let spelling =
        Spelling::Naturals(Alphabet::with_max_symbol(u64::from(classes.missing_code() - 1).max(1)));
    Sequence::new(spelling, rows.into_iter().map(|row| classes.codes[row].into()))
}

/// Returns the labels sorted by their rows' features, which the decoder has as side information.
pub(super) fn sort_labels_by_features(features: &[Feature], classes: &Feature) -> Result<Sequence> {
    let mut rows = Vec::from_iter(0..classes.codes.len());
    let key = |row: usize| features.iter().map(move |feature| feature.codes[row]);
    rows.sort_by(|&a, &b| key(a).cmp(key(b)));
    to_label_sequence(classes, rows)
}
