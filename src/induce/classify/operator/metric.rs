//! Distance metrics between rows, normalised to a mean of 1.

use crate::induce::classify::columns::{Columns, Sample, TrainingSet};
use crate::learn::cost::compute_empirical_bits;
use crate::learn::prototypes::{Dimension, PointSet};

/// The minimum relevance of a column, in bits per row, in case it matters only in interactions.
const MIN_RELEVANCE_BITS: f64 = 1e-3;

/// The maximum number of relevance-weighted columns. More would add only noise and time.
const MAX_WEIGHTED_COLUMNS: usize = 64;

/// Above both this row count and this row count per class, the relevances have converged.
const MAX_REFIT_ROWS: usize = 1 << 13;
const MAX_REFIT_ROWS_PER_CLASS: usize = 1 << 9;

/// The columns that a metric uses, and each one's contribution to a distance.
pub struct MetricSpace {
    axes: Vec<usize>,
    dimensions: Vec<Dimension>,
}

impl MetricSpace {
    /// Two numbers of variance 1 differ by 2 in mean square, as two different categories do.
    fn new(columns: &Columns, weights: Vec<(usize, f64)>) -> Self {
        let total = 2.0 * weights.iter().map(|entry| entry.1).sum::<f64>();
        let dimension = |&(axis, weight): &(usize, f64)| Dimension {
            weight: (weight / total) as f32,
            max_squared_difference: if columns.scalers[axis].is_numeric() {
                f32::INFINITY
            } else {
                2.0
            },
        };
        let dimensions = weights.iter().map(dimension).collect();
        Self { axes: weights.into_iter().map(|entry| entry.0).collect(), dimensions }
    }

    pub fn axis_count(&self) -> usize {
        self.axes.len()
    }

    pub fn create_point_set(&self) -> PointSet {
        PointSet::new(self.dimensions.clone())
    }

    pub fn project(&self, sample: &Sample) -> Vec<f32> {
        self.axes.iter().map(|&axis| sample.point[axis]).collect()
    }
}

/// The weighting of columns in a distance.
#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    /// Equal weights.
    Uniform,
    /// The square root of the column's information gain on the labels seen so far.
    RelevanceWeighted,
}

impl Metric {
    pub fn name(self) -> &'static str {
        if self == Self::Uniform { "even columns" } else { "weighted columns" }
    }

    /// Returns the space to use before any labels are seen.
    pub fn create_initial_space(self, columns: &Columns) -> MetricSpace {
        let max_axes = if self == Self::Uniform { usize::MAX } else { MAX_WEIGHTED_COLUMNS };
        MetricSpace::new(
            columns,
            (0..columns.scalers.len().min(max_axes)).map(|axis| (axis, 1.0)).collect(),
        )
    }

    /// Returns the space fitted to the first `seen_count` labels, or `None` if no refit is needed.
    pub fn refit_space(self, training: &TrainingSet, seen_count: usize) -> Option<MetricSpace> {
        (self == Self::RelevanceWeighted
            && seen_count <= MAX_REFIT_ROWS.max(MAX_REFIT_ROWS_PER_CLASS * training.class_count()))
        .then(|| {
            let mut weights =
                Vec::from_iter(compute_relevances(training, seen_count).into_iter().enumerate());
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            weights.truncate(MAX_WEIGHTED_COLUMNS);
            MetricSpace::new(training.columns, weights)
        })
    }
}

fn compute_relevances(training: &TrainingSet, seen_count: usize) -> Vec<f64> {
    let (class_count, columns) = (training.class_count(), training.columns);
    let (mut counts, mut totals) =
        (vec![0; columns.bin_count() * class_count], vec![0; class_count]);
    for (sample, class) in (0..seen_count).map(|index| training.get_example(index)) {
        totals[class] += 1;
        sample
            .bins
            .iter()
            .flatten()
            .for_each(|&bin| counts[bin as usize * class_count + class] += 1);
    }
    let baseline_bits = compute_empirical_bits(totals.into_iter());
    let relevance = |bounds: &[usize]| {
        let bins = counts[bounds[0] * class_count..bounds[1] * class_count].chunks(class_count);
        let used_bin_count = bins.clone().filter(|bin| bin.iter().any(|&count| count > 0)).count();
        // The expected gain of an uninformative column: half a nat per free parameter.
        let bias_bits = ((used_bin_count.max(1) - 1) * (class_count - 1)) as f64
            * std::f64::consts::LOG2_E
            / 2.0;
        let gain_bits = baseline_bits
            - bins.map(|bin| compute_empirical_bits(bin.iter().copied())).sum::<f64>()
            - bias_bits;
        ((gain_bits.max(0.0) + 1.0) / seen_count as f64 + MIN_RELEVANCE_BITS).sqrt()
    };
    columns.bin_offsets.windows(2).map(relevance).collect()
}
