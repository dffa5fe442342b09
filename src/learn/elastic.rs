//! Elastic matching of pen traces to prototypes, as in Gao, Li and Vitányi's experiment.

use fearless_simd::{Level, dispatch};

use super::prototypes::{Dimension, PointSet, compute_class_scores, fast_min};
use crate::data::Trace;
use crate::math::lanes::{LANES, Lanes};

/// The maximum prototype count, which bounds the matching time per trace.
const MAX_PROTOTYPES: usize = 1 << 15;

/// A comparison without warping, on at most this many points, selects the prototypes to match: the
/// nearest overall, and the nearest in each of the nearest classes.
const COARSE_POINT_COUNT: usize = 8;
const SHORTLIST_SIZE: usize = 2 * LANES;
const SHORTLIST_CLASS_COUNT: usize = LANES;

/// The length of the direction vector, with the trace's longer side normalised to 1.
const DIRECTION_WEIGHT: f32 = 0.2;

/// Added to each mean squared distance, so that an exact copy has a finite score.
const DISTANCE_EPSILON: f32 = 1e-3;

/// Labelled traces, each resampled to the same number of points.
#[derive(Clone, Debug)]
pub struct ElasticPrototypes {
    point_count: usize,
    class_count: usize,
    labels: Vec<u32>,
    samples: Vec<[f32; 4]>,
    coarse_points: PointSet,
}

fn resample_trace(trace: &Trace, point_count: usize) -> Vec<[f32; 4]> {
    let weighted = |[x, y, dx, dy]: [f32; 4]| [x, y, DIRECTION_WEIGHT * dx, DIRECTION_WEIGHT * dy];
    trace.resample(point_count).into_iter().map(weighted).collect()
}

impl ElasticPrototypes {
    /// Creates an empty set for `class_count` classes, with `point_count` points per prototype.
    pub fn new(point_count: usize, class_count: usize) -> Self {
        let dimension = Dimension { weight: 1.0, max_squared_difference: f32::INFINITY };
        let coarse_points = PointSet::new(vec![dimension; 4 * point_count.min(COARSE_POINT_COUNT)]);
        Self { point_count, class_count, labels: Vec::new(), samples: Vec::new(), coarse_points }
    }

    fn compute_coarse_features(&self, trace: &Trace) -> Vec<f32> {
        resample_trace(trace, self.point_count.min(COARSE_POINT_COUNT)).into_flattened()
    }

    /// Adds `trace` as a prototype of `class`.
    pub fn add_prototype(&mut self, trace: &Trace, class: u32) {
        if self.labels.len() < MAX_PROTOTYPES {
            self.labels.push(class);
            self.samples.extend(resample_trace(trace, self.point_count));
            self.coarse_points.push(&self.compute_coarse_features(trace));
        }
    }

    fn select_shortlist(&self, trace: &Trace) -> Vec<usize> {
        // Non-negative floats have the same order as their bit patterns.
        let keys = self
            .coarse_points
            .compute_distances(&self.compute_coarse_features(trace))
            .into_flattened()
            .into_iter()
            .zip(0u64..);
        let keys = keys.map(|(distance, index)| u64::from(distance.to_bits()) << 32 | index);
        let (mut nearest, mut class_nearest) =
            (vec![u64::MAX; SHORTLIST_SIZE], vec![u64::MAX; self.class_count]);
        for (key, &class) in keys.zip(&self.labels) {
            if key < class_nearest[class as usize] {
                class_nearest[class as usize] = key;
            }
            if key < nearest[SHORTLIST_SIZE - 1] {
                nearest.pop();
                nearest.insert(nearest.partition_point(|&other_key| other_key < key), key);
            }
        }
        class_nearest.sort_unstable();
        nearest.extend(class_nearest.into_iter().take(SHORTLIST_CLASS_COUNT));
        nearest.sort_unstable();
        nearest.dedup();
        nearest.into_iter().filter(|&key| key != u64::MAX).map(|key| key as u32 as usize).collect()
    }

    /// Returns, for each class, −ln of the distance from `trace` to its nearest prototypes.
    pub fn score_classes(&self, trace: &Trace) -> Vec<f64> {
        let (query, mut class_distances) = (resample_trace(trace, self.point_count), Vec::new());
        let mut block = vec![[[0.0; LANES]; 4]; self.point_count];
        for group in self.select_shortlist(trace).chunks(LANES) {
            for (lane, &prototype) in group.iter().enumerate() {
                for (target, source) in
                    block.iter_mut().zip(&self.samples[prototype * self.point_count..])
                {
                    (0..4).for_each(|axis| target[axis][lane] = source[axis]);
                }
            }
            let sums = dispatch!(Level::new(), _simd => compute_dtw_distances(&query, &block));
            let distances = sums.map(|sum| sum / self.point_count as f32 + DISTANCE_EPSILON);
            class_distances
                .extend(group.iter().map(|&prototype| self.labels[prototype]).zip(distances));
        }
        compute_class_scores(self.class_count, class_distances.into_iter())
    }
}

/// Dynamic time warping: returns, for each lane's trace, the minimum sum of squared distances over
/// monotone alignments with `query`. The band radius is a quarter of the length.
#[inline(always)]
fn compute_dtw_distances(query: &[[f32; 4]], prototypes: &[[Lanes; 4]]) -> Lanes {
    const INFINITE_COST: Lanes = [f32::INFINITY; LANES];
    let (point_count, band_radius) = (query.len(), query.len().div_ceil(4));
    let mut sums = vec![INFINITE_COST; point_count + 1];
    sums[0] = [0.0; LANES];
    for (index, point) in query.iter().enumerate() {
        let band_start = index.saturating_sub(band_radius);
        let (mut diagonal, mut horizontal) =
            (std::mem::replace(&mut sums[band_start], INFINITE_COST), INFINITE_COST);
        for (prototype_point, sum) in prototypes[band_start..]
            .iter()
            .zip(&mut sums[band_start + 1..])
            .take(index + band_radius + 1 - band_start)
        {
            let vertical = *sum;
            for lane in 0..LANES {
                let square = |axis: usize| {
                    let difference = prototype_point[axis][lane] - point[axis];
                    difference * difference
                };
                let cost = (square(0) + square(1)) + (square(2) + square(3));
                horizontal[lane] =
                    cost + fast_min(horizontal[lane], fast_min(vertical[lane], diagonal[lane]));
            }
            (diagonal, *sum) = (vertical, horizontal);
        }
    }
    sums[point_count]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the minimum cost over all alignments of the first `i + 1` and `j + 1` points.
    fn brute_force_dtw(a: &[[f32; 4]], b: &[[f32; 4]], i: usize, j: usize) -> f32 {
        if i.abs_diff(j) > a.len().div_ceil(4) {
            return f32::INFINITY;
        }
        let predecessors =
            [(1, 0), (0, 1), (1, 1)].into_iter().filter(|step| step.0 <= i && step.1 <= j);
        let predecessors =
            predecessors.map(|step| brute_force_dtw(a, b, i - step.0, j - step.1)).reduce(f32::min);
        predecessors.unwrap_or(0.0)
            + a[i].iter().zip(b[j]).map(|(x, y)| (x - y).powi(2)).sum::<f32>()
    }

    #[test]
    fn dtw_matches_brute_force() {
        let a = Trace::new(&[[0.0, 0.0], [1.0, 5.0], [4.0, 4.0], [2.0, 0.0], [9.0, 1.0]]);
        let b = Trace::new(&[[0.0, 1.0], [0.0, 9.0], [5.0, 7.0], [3.0, 1.0], [4.0, 0.0]]);
        for point_count in 2..=8 {
            let (a, b) = (resample_trace(&a, point_count), resample_trace(&b, point_count));
            let block =
                Vec::from_iter(b.iter().map(|point| point.map(|coordinate| [coordinate; LANES])));
            let expected = brute_force_dtw(&a, &b, point_count - 1, point_count - 1);
            assert!(
                (compute_dtw_distances(&a, &block)[0] - expected).abs() < 1e-5,
                "{point_count} points"
            );
        }
    }
}
