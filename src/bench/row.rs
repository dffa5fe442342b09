//! The measurement of one benchmark entry on one input.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::bits::Bits;
use crate::code::Effort;
use crate::data::Provenance;
use crate::error::Error;
use crate::message::{Message, message};

/// The measurement of one entry on one input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The corpus's name.
    pub corpus: String,
    /// The input's name within the corpus.
    pub input: String,
    /// How it was read, which is always as bytes.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The code's name, or [`FULL_MACHINE_NAME`](super::FULL_MACHINE_NAME).
    pub code: String,
    /// The effort, or `None` for the code of an external command or a user's object.
    pub effort: Option<Effort>,
    /// The input's length in bytes.
    pub bytes: usize,
    /// The length of the complete program, if there is one and it decoded to the input.
    pub bits: Option<Bits>,
    /// `bits` divided by `bytes`.
    pub bits_per_byte: Option<f64>,
    /// User and system time to compress, over all threads and child processes.
    pub cpu_seconds: f64,
    /// Wall-clock time to compress.
    pub wall_seconds: f64,
    /// User and system time to decode and compare.
    pub verify_cpu_seconds: f64,
    /// Whether the program was run and decoded to the input.
    pub verified: bool,
    /// A human-readable description of the program.
    pub description: String,
    /// The error message, if the code failed. A code that is not applicable to the input has not
    /// failed.
    pub failure: Option<Message>,
    /// The input's SHA-256 digest.
    pub sha256: String,
    /// The external command or user's object that `bits` is relative to, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative_to: Option<String>,
}

impl Row {
    /// Returns the entry's name as [`Bench::codes`](super::Bench::codes) accepts it.
    pub fn entry_name(&self) -> String {
        format_entry_name(&self.code, self.effort)
    }

    /// Returns the failure as an error: `Error::Invalid` for the code of an external command or a
    /// user's object, otherwise `Error::Internal`.
    pub fn to_error(&self) -> Option<Error> {
        let (corpus, input) = (&self.corpus, &self.input);
        let message = message!("{input} in {corpus}: {}", self.failure.as_ref()?);
        Some(if self.effort.is_none() { Error::invalid(message) } else { Error::internal(message) })
    }
}

pub(super) fn format_entry_name(code: &str, effort: Option<Effort>) -> String {
    match effort {
        None | Some(Effort::Default) => code.into(),
        Some(effort) => format!("{code}:{}", format_effort(effort)),
    }
}

pub(crate) fn format_effort(effort: Effort) -> String {
    format!("{effort:?}").to_lowercase()
}

pub(super) fn compute_bits_per_byte(bits: Option<Bits>, byte_count: usize) -> Option<f64> {
    bits.filter(|_| byte_count > 0).map(|bits| bits.as_f64() / byte_count as f64)
}

pub(super) fn compute_sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
