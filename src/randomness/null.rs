//! The null hypothesis.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::hypothesis::Spec;
use crate::message::{Parameter, message};

/// The null hypothesis: the distribution that counts as random.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Null {
    /// Independent symbols, all equally likely.
    #[default]
    Uniform,
    /// Independent symbols, with any fixed frequencies.
    Iid,
    /// A fully specified source, such as `bernoulli(0.3)`.
    Explicit(Spec),
}

impl FromStr for Null {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "uniform" => Ok(Self::Uniform),
            "iid" => Ok(Self::Iid),
            _ => text.parse().map(Self::Explicit).map_err(|error: Error| {
                Error::invalid(format!("the null must be uniform, iid or a SPEC; {error}"))
            }),
        }
    }
}

impl fmt::Display for Null {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uniform => f.write_str("uniform"),
            Self::Iid => f.write_str("iid"),
            Self::Explicit(spec) => spec.fmt(f),
        }
    }
}

impl Null {
    /// Returns an error for a family of sources: a p-value under their mixture would be valid for
    /// none of them.
    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Explicit(spec) if !spec.is_fully_specified() => Err(Error::invalid(message!(
                "{} has unspecified probabilities; specify them, as in bernoulli(0.3) \
                 or markov(1, 0.2, 0.7), or give {} for unknown frequencies",
                Parameter::with_value("null", spec),
                Parameter::with_value("null", "iid")
            ))),
            _ => Ok(()),
        }
    }

    /// Whether it specifies the probabilities of independent bits, so that a byte is read as eight
    /// bits.
    pub(super) fn is_bernoulli(&self) -> bool {
        matches!(self, Self::Explicit(spec) if spec.fixed_probabilities().is_some_and(|masses| masses.len() == 2))
    }
}
