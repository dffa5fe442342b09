//! The result types of an estimate.

use serde::{Deserialize, Serialize};

use super::profile::Profile;
use crate::bits::Bits;
use crate::data::{Alphabet, Provenance};
use crate::error::Error;
use crate::measures::Measures;
use crate::message::{Message, message};

/// An upper bound on the Kolmogorov complexity of one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The input's name.
    pub input: String,
    /// The input's length in symbols.
    pub symbols: usize,
    /// The length of the shortest program found: K(x) ≤ bits, up to the machine's constant.
    pub bits: Bits,
    /// The name of that program's code.
    pub code: String,
    /// A description of that program.
    pub description: String,
    /// −log₂ Σ 2^−length over all programs found: m(x) ≥ 2^−prior_bits.
    pub prior_bits: f64,
    /// The shortest program of each code that completed one, shortest first.
    pub codes: Vec<CodeLength>,
    /// Whether the shortest program was run, and its output matched the input.
    pub verified: bool,
    /// Whether the bound is relative to an external command or a user's object, as well as to the
    /// machine.
    pub external: bool,
    /// A description of that command or object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative_to: Option<String>,
    /// The external commands and user's objects that failed, which are excluded from the bound.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    /// How the input was read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The input's line number in its file, if each line is an input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The additional measures that were requested. They are not bounds.
    #[serde(flatten)]
    pub measures: Measures,
    /// The code length of each window, if requested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    #[serde(skip, default = "default_alphabet")]
    pub(crate) alphabet: Alphabet,
    /// The names of the codes that the user selected for comparison.
    #[serde(skip)]
    pub(crate) compared_codes: Vec<String>,
}

fn default_alphabet() -> Alphabet {
    Alphabet::BYTES
}

/// The result of one code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CodeLength {
    /// The code's name.
    pub code: String,
    /// The length of its whole program.
    pub bits: Bits,
    /// A description of the program.
    pub description: String,
}

/// The failure of a code that is relative to an external command or a user's object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The code's name.
    pub code: String,
    /// The error message.
    pub cause: Message,
}

impl Failure {
    pub(super) fn to_error(&self) -> Error {
        Error::invalid(message!("{} is left out: {}", &self.code, &self.cause))
    }
}

impl Estimate {
    /// Returns the [`failures`](Self::failures) as errors to report.
    pub fn errors(&self) -> impl Iterator<Item = Error> {
        self.failures.iter().map(|failure| failure.to_error().with_context(&self.input))
    }
}
