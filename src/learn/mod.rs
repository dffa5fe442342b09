//! The code lengths, search algorithms and result types that model selection and induction share.

pub mod cost;
mod dirichlet;
pub mod elastic;
pub mod ngrams;
mod prediction;
mod probabilities;
pub mod prototypes;
mod roles;
pub mod row_hash;
mod score;
pub mod state_merging;
pub mod tree;

pub use cost::Cost;
pub use dirichlet::Dirichlet;
pub use prediction::{Prediction, Target};
pub use probabilities::{Labels, Probabilities};
pub use roles::Roles;
pub use score::{Answers, Score};
