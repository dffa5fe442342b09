//! Maps a column's values to normalised coordinates and to discrete bins.

use crate::data::{Feature, Levels};

/// The number of equal-frequency bins for a numeric column.
const QUANTILE_BIN_COUNT: usize = 8;

/// A column with higher kurtosis is dominated by outliers, so it is rank-transformed.
const MAX_KURTOSIS: f64 = 12.0;

/// The maximum absolute coordinate, in standard deviations.
const MAX_Z_SCORE: f64 = 8.0;

/// Transforms one feature's values, from [`Feature::extract_values`], into classifier inputs.
pub enum FeatureScaler {
    Categories(usize),
    Numbers(NumericScaler),
}

/// The bin edges and normalisation of a numeric column, fitted to the training rows.
pub struct NumericScaler {
    /// The lower edge of each bin except the first.
    edges: [f64; QUANTILE_BIN_COUNT - 1],
    normalization: Normalization,
}

/// The transform from a number to a coordinate.
enum Normalization {
    /// The mean and standard deviation, in a `unit` that keeps squares finite.
    ZScore { unit: f64, mean: f64, deviation: f64 },
    /// The distinct values, and the fraction of rows below each, followed by 1.
    Ranks { values: Vec<f64>, cumulative: Vec<f64> },
}

impl NumericScaler {
    fn new(values: &[f64], counts: Vec<usize>) -> Self {
        let mut counts = Vec::from_iter(counts.into_iter().map(|count| count as f64));
        counts.pop();
        let total = counts.iter().sum::<f64>().max(1.0);
        let mut cumulative = vec![0.0];
        counts
            .iter()
            .for_each(|count| cumulative.push(cumulative[cumulative.len() - 1] + count / total));
        let unit = values.iter().fold(f64::MIN_POSITIVE, |max, value| max.max(value.abs()));
        let compute_mean = |term: &dyn Fn(f64) -> f64| {
            values.iter().zip(&counts).map(|(value, count)| count * term(value / unit)).sum::<f64>()
                / total
        };
        let mean = compute_mean(&|x| x);
        let square = |x: f64| (x - mean) * (x - mean);
        let (variance, fourth_moment) =
            (compute_mean(&square), compute_mean(&|x| square(x) * square(x)));
        let is_light_tailed = variance > 0.0 && fourth_moment <= MAX_KURTOSIS * variance * variance;
        let ranks = Vec::from_iter(cumulative.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0));
        let edges = std::array::from_fn(|bin| {
            let first =
                ranks.partition_point(|rank| rank * (QUANTILE_BIN_COUNT as f64) < (bin + 1) as f64);
            values.get(first).copied().unwrap_or(f64::INFINITY)
        });
        let normalization = match is_light_tailed {
            true => Normalization::ZScore { unit, mean, deviation: variance.sqrt() },
            false => Normalization::Ranks { values: values.into(), cumulative },
        };
        Self { edges, normalization }
    }
}

impl Normalization {
    fn normalize(&self, value: f64) -> f64 {
        match self {
            Self::ZScore { unit, mean, deviation } => {
                ((value / unit - mean) / deviation).clamp(-MAX_Z_SCORE, MAX_Z_SCORE)
            }
            Self::Ranks { values, cumulative } => {
                // Ties count half. The uniform distribution on [0, 1] has variance 1/12.
                let first = values.partition_point(|&level| level < value);
                let last = first + usize::from(values.get(first) == Some(&value));
                ((cumulative[first] + cumulative[last]) / 2.0 - 0.5) * 12f64.sqrt()
            }
        }
    }
}

impl FeatureScaler {
    pub fn from_feature(feature: &Feature) -> Self {
        match &feature.levels {
            Levels::Categories(names) => Self::Categories(names.len()),
            Levels::Numbers(values) => {
                Self::Numbers(NumericScaler::new(values, feature.count_levels()))
            }
        }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Numbers(_))
    }

    /// Returns the number of bins. The last bin holds missing values.
    pub fn bin_count(&self) -> usize {
        1 + if let Self::Categories(count) = self { *count } else { QUANTILE_BIN_COUNT }
    }

    /// Returns the bin of `value`, or `None` for an unseen category.
    pub fn find_bin(&self, value: f64) -> Option<usize> {
        match self {
            _ if value.is_nan() => Some(self.bin_count() - 1),
            Self::Categories(_) => (value != Feature::UNSEEN_CATEGORY).then_some(value as usize),
            Self::Numbers(scaler) => {
                Some(scaler.edges.iter().filter(|&&edge| edge <= value).count())
            }
        }
    }

    /// Returns the coordinate of `value`. A number is in standard deviations from the mean, and a
    /// missing number is 0. Categories are at least 2 apart.
    pub fn normalize(&self, value: f64) -> f32 {
        (match self {
            Self::Categories(_) => self.find_bin(value).map_or(-2.0, |bin| 2.0 * bin as f64),
            Self::Numbers(_) if value.is_nan() => 0.0,
            Self::Numbers(scaler) => scaler.normalization.normalize(value),
        }) as f32
    }
}
