//! Fallible models of whole next-symbol distributions, and their adapter to binary decisions.

mod adapter;
mod batch_check;
mod driver;
mod traits;
mod validated;

pub(crate) use adapter::DistributionAdapter;
pub(crate) use driver::Purpose;
pub use traits::{DistributionModel, DistributionPredictor};
pub(crate) use validated::PredictorFactory;
