//! One typed request for each command, in which each parameter is declared once.
//!
//! The command line and the Python package both build a request, and [run](Request::run) it on
//! their own [`Frontend`]. A field's name is its flag and its keyword, and its comment is its help.

// The comments on parameters are help text for a terminal.
#![allow(rustdoc::invalid_html_tags)]

mod bench;
mod binding;
mod choices;
mod classify;
mod codes;
mod converge;
mod distance;
mod distributed;
mod enumerate;
mod estimate;
mod external;
mod hypotheses;
mod input;
mod predict;
mod request;
mod sample;
mod score;
mod select;
mod test;

pub use bench::BenchRequest;
pub use binding::Bind;
#[cfg(feature = "python")]
pub(crate) use binding::BindFields;
pub use classify::ClassifyRequest;
pub use codes::CodeChoice;
pub use converge::ConvergeRequest;
pub use distance::DistanceRequest;
pub use distributed::Executor;
pub use enumerate::{EnumerateRequest, MachineKind};
pub use estimate::EstimateRequest;
pub use external::ExternalParameters;
pub use hypotheses::{HypothesisChoice, MixtureParameters};
pub use input::{ColumnName, ColumnParameters, InputParameters, TableParameters};
pub use predict::PredictRequest;
pub use request::{DistributedRequest, Emit, Frontend, Request};
pub use sample::SampleRequest;
pub use score::ScoreRequest;
pub use select::SelectRequest;
pub use test::{ByteCount, TestRequest};
