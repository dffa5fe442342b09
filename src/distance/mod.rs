//! The normalised information distance of Li, Chen, Li, Ma and Vitányi, max(K(x|y), K(y|x)) /
//! max(K(x), K(y)), with code lengths for K.

mod estimator;
mod inputs;
mod lengths;
mod neighbours;
mod tree;

pub use estimator::{DistanceEstimator, Distances, MAX_INPUT_BYTES, MAX_INPUTS};
pub use inputs::Inputs;
pub use lengths::Lengths;
pub use tree::{Tree, Visit};
