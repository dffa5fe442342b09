//! Prototype storage, SIMD distance computation and distance-based class scores.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use crate::math::lanes::{LANES, Lanes};

/// Returns the minimum, in a form that compiles to one instruction.
#[inline(always)]
pub(super) fn fast_min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// A coordinate's term in the distance: `weight` × min(`max_squared_difference`, squared
/// difference).
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub weight: f32,
    pub max_squared_difference: f32,
}

/// Points with at least one dimension, in a blocked layout for SIMD comparison.
#[derive(Clone, Debug)]
pub struct PointSet {
    dimensions: Vec<Dimension>,
    /// For each block of points, one entry per coordinate.
    blocks: Vec<Lanes>,
    point_count: usize,
    simd_level: Level,
}

impl PointSet {
    pub fn new(dimensions: Vec<Dimension>) -> Self {
        Self { dimensions, blocks: Vec::new(), point_count: 0, simd_level: Level::new() }
    }

    pub fn push(&mut self, point: &[f32]) {
        let (block, lane, width) =
            (self.point_count / LANES, self.point_count % LANES, self.dimensions.len());
        self.blocks.resize((block + 1) * width, [0.0; LANES]);
        self.blocks[block * width..].iter_mut().zip(point).for_each(|(lanes, &x)| lanes[lane] = x);
        self.point_count += 1;
    }

    /// Returns each stored point's distance from `point`. Padding lanes hold the origin's distance.
    pub fn compute_distances(&self, point: &[f32]) -> Vec<Lanes> {
        let mut distances = vec![[0.0; LANES]; self.point_count.div_ceil(LANES)];
        dispatch!(self.simd_level, simd => self.fill_distances(simd, point, &mut distances));
        distances
    }

    /// Returns a soft minimum of the distances from `point`, each increased by `epsilon`, or `None`
    /// if the set is empty.
    pub fn compute_soft_min_distance(&self, point: &[f32], epsilon: f32) -> Option<f32> {
        let mut distances = self.compute_distances(point);
        distances.as_flattened_mut()[self.point_count..].fill(f32::INFINITY);
        let sum = dispatch!(self.simd_level, simd => sum_inverse_powers(simd, &distances, epsilon));
        (self.point_count > 0).then(|| sum.sqrt().sqrt().sqrt().recip())
    }

    #[inline(always)]
    fn fill_distances<S: Simd>(&self, simd: S, point: &[f32], distances: &mut [Lanes]) {
        for (block, out) in self.blocks.chunks_exact(self.dimensions.len()).zip(distances) {
            let mut sums = f32x16::splat(simd, 0.0);
            for ((stored, &x), dimension) in block.iter().zip(point).zip(&self.dimensions) {
                let difference = f32x16::load_array_ref(simd, stored) - x;
                sums += (difference * difference).min(dimension.max_squared_difference)
                    * dimension.weight;
            }
            *out = sums.into();
        }
    }
}

/// Returns Σ (distance + `epsilon`)⁻⁸.
#[inline(always)]
fn sum_inverse_powers<S: Simd>(simd: S, distances: &[Lanes], epsilon: f32) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for distances in distances {
        let inverse =
            f32x16::splat(simd, 1.0) / (f32x16::load_array_ref(simd, distances) + epsilon);
        let fourth_power = (inverse * inverse) * (inverse * inverse);
        sums += fourth_power * fourth_power;
    }
    sums.reduce_sum()
}

/// Returns x⁻⁸.
#[inline(always)]
fn compute_inverse_eighth_power(x: f64) -> f64 {
    let fourth_power = (x * x) * (x * x);
    1.0 / (fourth_power * fourth_power)
}

/// Returns, for each of `class_count` classes, −ln of a soft minimum of its distances in
/// `prototypes`, which yields (class, positive distance). A class without prototypes gets twice the
/// maximum distance.
pub fn compute_class_scores(
    class_count: usize,
    prototypes: impl Iterator<Item = (u32, f32)>,
) -> Vec<f64> {
    let (mut sums, mut max_distance) = (vec![0.0; class_count], 1e-6f32);
    for (class, distance) in prototypes {
        sums[class as usize] += compute_inverse_eighth_power(distance.into());
        max_distance = -fast_min(-distance, -max_distance);
    }
    let min_sum = compute_inverse_eighth_power(2.0 * f64::from(max_distance));
    sums.into_iter().map(|sum| libm::log(sum + min_sum) / 8.0).collect()
}
