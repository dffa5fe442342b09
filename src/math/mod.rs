//! Mathematics that knows nothing of sequences or codes.

pub(crate) mod extrema;
pub(crate) mod gamma;
pub(crate) mod lanes;
pub(crate) mod linear_algebra;
mod log_domain;
pub(crate) mod polynomial_basis;
pub(crate) mod softmax;
pub(crate) mod student;
pub mod suffix_array;

pub use log_domain::neg_log2_sum_exp2;
