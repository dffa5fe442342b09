//! The ranking of models by their costs.

use std::cmp::Ordering;

use crate::learn::Cost;

/// The criterion by which models are ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    /// Minimum description length: the bits of the model and of the data.
    #[default]
    Mdl,
    /// Maximum likelihood: the bits of the data alone, which overfits.
    Ml,
}

impl Criterion {
    /// Orders the better cost first. Likelihoods equal up to rounding are ordered by total length.
    pub(crate) fn compare(self, a: Cost, b: Cost) -> Ordering {
        let quantize_data_bits = |cost: Cost| (cost.data * 1e10).round() as i128;
        let by_total = a.total().total_cmp(&b.total());
        if self == Self::Ml {
            quantize_data_bits(a).cmp(&quantize_data_bits(b)).then(by_total)
        } else {
            by_total
        }
    }
}
