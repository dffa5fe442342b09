//! The configuration of a randomness test.

use super::{Null, Test};
use crate::data::{InputFormat, Reading};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};
use crate::progress::Progress;

/// The configuration of a randomness test.
#[derive(Clone)]
pub struct Tester {
    /// The significance level: the maximum probability of rejecting data generated under the null.
    pub alpha: f64,
    /// The null hypothesis.
    pub null: Null,
    /// The input options. If no format is set, it is detected from the first bytes: bytes, bits or
    /// hexadecimal, or, if a range is set, bytes, integers or digits. Other text is an error.
    pub reading: Reading,
    /// The maximum number of bytes to read from a source.
    pub limit: Option<u64>,
    /// Whether to stop at the first rejection.
    pub stop: bool,
    /// The tests that split the initial wealth. They must be chosen independently of the data.
    pub tests: Vec<Test>,
    /// Reports progress in bytes. Stopping it ends a test early, with the outcome so far.
    pub progress: Progress,
}

impl Default for Tester {
    fn default() -> Self {
        let (null, reading, limit, stop, progress) = Default::default();
        Self { alpha: 0.001, null, reading, limit, stop, tests: Test::all(), progress }
    }
}

impl Tester {
    /// Validates the options that do not depend on the input.
    pub(crate) fn validate(&self) -> Result<()> {
        if !(f64::MIN_POSITIVE..1.0).contains(&self.alpha) {
            let alpha = Parameter::with_value("alpha", format!("{:?}", self.alpha));
            return Err(Error::limit(message!(
                "{} is no level of significance; give one between 0 and 1",
                alpha
            )));
        }
        if self.reading.quantiles.is_some() {
            return Err(Error::invalid(message!(
                "{} takes the bins from the data, which a test may not do; give {} and {}, with {}",
                Parameter::new("quantiles"),
                Parameter::with_value("range", "A..B"),
                Parameter::with_value("bins", "N"),
                Parameter::with_value("null", "iid")
            )));
        }
        // In a test, `alphabet` also lists tokens.
        let is_tokens = self.reading.form == Some(InputFormat::Tokens);
        let alphabet = self.reading.alphabet.clone().filter(|_| !is_tokens);
        Reading { alphabet, ..self.reading.clone() }.resolve_stream_format()?;
        self.null.validate()
    }

    /// Returns the deficiency at which the null is rejected, in bits: just above −log₂ α.
    pub(super) fn compute_threshold(&self) -> f64 {
        -libm::log2(self.alpha) + 1e-12
    }
}
