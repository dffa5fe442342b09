//! The gamma function, in the log domain.

use std::f64::consts::LN_2;

/// Returns log₂ Γ(x).
pub fn log2_gamma(x: f64) -> f64 {
    libm::lgamma(x) / LN_2
}
