//! SIMD vector arithmetic with a fixed evaluation order, so results are identical on every CPU.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The number of values per SIMD block.
pub const LANES: usize = 16;

/// One value per SIMD lane.
pub type Lanes = [f32; LANES];

/// Returns the inner product of `a` and `b`.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Lanes], b: &[Lanes]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
    }
    sums.reduce_sum()
}

/// Adds `factor` × `term` to `sum`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sum: &mut [Lanes], factor: f32, term: &[Lanes]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        let scaled = f32x16::load_array_ref(simd, term) * factor;
        *sum = (f32x16::load_array_ref(simd, sum) + scaled).into();
    }
}

/// Zeroes each element of `values` whose element in `activations` is not positive.
#[inline(always)]
pub fn apply_relu_mask<S: Simd>(simd: S, values: &mut [Lanes], activations: &[Lanes]) {
    for (value, activation) in values.iter_mut().zip(activations) {
        let is_positive = f32x16::load_array_ref(simd, activation).simd_gt(0.0);
        *value = is_positive
            .select(f32x16::load_array_ref(simd, value), f32x16::splat(simd, 0.0))
            .into();
    }
}
