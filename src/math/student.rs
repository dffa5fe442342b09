//! Mixtures of Student's t distributions.

use std::f64::consts::{FRAC_2_PI, SQRT_2};

use super::extrema::find_min_max;

/// Above this many degrees of freedom, a corrected normal approximation is accurate to 10⁻⁵.
const MAX_EXACT_DEGREES_OF_FREEDOM: usize = 100;

/// One component of a mixture.
pub struct Component {
    pub weight: f64,
    pub centre: f64,
    pub scale: f64,
}

/// Returns P(T ≤ t), by the finite series for integer `degrees_of_freedom`.
fn compute_cdf(t: f64, degrees_of_freedom: usize) -> f64 {
    let nu = degrees_of_freedom as f64;
    if degrees_of_freedom > MAX_EXACT_DEGREES_OF_FREEDOM {
        let z = t * (1.0 - 0.25 / nu) / libm::hypot(1.0, t / (2.0 * nu).sqrt());
        return libm::erfc(-z / SQRT_2) / 2.0;
    }
    let angle = libm::atan(t / nu.sqrt());
    let (sine, cosine) = libm::sincos(angle);
    let is_odd = degrees_of_freedom % 2 == 1;
    let (mut sum, mut term) = (0.0, if is_odd { cosine } else { 1.0 });
    for power in (degrees_of_freedom % 2..degrees_of_freedom - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    0.5 + 0.5 * if is_odd { FRAC_2_PI * (angle + sine * sum) } else { sine * sum }
}

/// Returns the quantile of `mixture` at `probability`, which must be between 0.01 and 0.99.
pub fn find_quantile(mixture: &[Component], degrees_of_freedom: usize, probability: f64) -> f64 {
    /// Every t distribution has less than 1% of its mass above this many scale units.
    const BRACKET_RADIUS: f64 = 32.0;
    let bounds = mixture.iter().flat_map(|component| {
        [-BRACKET_RADIUS, BRACKET_RADIUS].map(|z| component.centre + z * component.scale)
    });
    let (mut low, mut high) = find_min_max(&bounds.collect::<Vec<_>>());
    let tolerance = 1e-5 * mixture.iter().map(|component| component.scale).fold(f64::MAX, f64::min);
    loop {
        let middle = low / 2.0 + high / 2.0;
        if !(high - low > tolerance && low < middle && middle < high) {
            return middle;
        }
        let compute_weighted_cdf = |component: &Component| {
            component.weight
                * compute_cdf((middle - component.centre) / component.scale, degrees_of_freedom)
        };
        *if mixture.iter().map(compute_weighted_cdf).sum::<f64>() < probability {
            &mut low
        } else {
            &mut high
        } = middle;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_published_table() {
        let standard = [Component { weight: 1.0, centre: 0.0, scale: 1.0 }];
        for (degrees_of_freedom, t) in
            [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (120, 1.980)]
        {
            assert!(
                (find_quantile(&standard, degrees_of_freedom, 0.975) - t).abs() < 6e-4,
                "{degrees_of_freedom}"
            );
        }
    }
}
