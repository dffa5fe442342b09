//! Hypotheses as short expressions, and their prior.
//!
//! A [`Spec`] names a probability measure on sequences. The [`Prior`] weights it by 2^−(its
//! description length), and a [`Class`] of weighted hypotheses forms a
//! [`Mixture`](crate::model::Mixture).
//!
//! ```
//! use kolmos::hypothesis::Spec;
//!
//! let die: Spec = "categorical(1/2, 1/4, 0.25)".parse()?;
//! assert_eq!(die.fixed_probabilities(), Some(vec![0.5, 0.25, 0.25]));
//! # Ok::<(), kolmos::Error>(())
//! ```

mod class;
pub(crate) mod code;
mod config;
mod family;
mod parse;
mod prior;
mod probability;
mod registry;
mod spec;
mod user_model;

pub(crate) use class::Member;
pub use class::{Class, Defaults, Hypotheses, Hypothesis};
pub use config::PredictorConfig;
pub use prior::Prior;
pub use spec::Spec;
pub use user_model::UserModel;
