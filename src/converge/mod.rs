//! Measures how fast the mixture converges: curves against the data length, with their theoretical
//! bounds.
//!
//! ```
//! use kolmos::converge::Converger;
//!
//! let converger = Converger { length: 200, trials: 50, ..Converger::default() };
//! let convergence = converger.source(&"bernoulli(1/3)".parse()?)?;
//! let errors = convergence.points.last().and_then(|point| point.errors).unwrap();
//! assert!(errors.squared_error < errors.bound);
//! # Ok::<(), kolmos::Error>(())
//! ```

mod converger;
mod curves;
mod experiment;
mod normalisation;
mod positions;
mod prefixes;
mod sequence;
mod strings;
mod tally;
mod trial;

pub use converger::{Converger, Runner};
pub use curves::{CodeCurve, Convergence, Errors, HypothesisCurve, Point};
pub use experiment::Experiment;
pub use normalisation::Normalisation;
pub use strings::{Kind, StringConvergence};
pub use tally::Tally;
pub use trial::Trial;
