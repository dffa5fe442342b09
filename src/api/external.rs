//! The parameters for compressors that are external commands.

use std::time::Duration;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use crate::code::External;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// External compressors.
#[derive(Clone, Debug, clap::Args, BindFields!)]
pub struct ExternalParameters {
    /// Also run your own compressor; may be repeated. No shell is used. In a command, {in} and
    /// {out} are files; without them, standard input and output are used
    #[arg(long, num_args = 3, value_names = ["NAME", "COMPRESS", "DECOMPRESS"])]
    pub external: Vec<String>,
    /// How long an external command may run on one input
    #[arg(long, value_name = "SECONDS", default_value_t = Self::default().time_limit)]
    pub time_limit: f64,
}

impl Default for ExternalParameters {
    fn default() -> Self {
        Self { external: Vec::new(), time_limit: External::DEFAULT_TIMEOUT.as_secs_f64() }
    }
}

impl ExternalParameters {
    pub(super) fn build_codes(&self) -> Result<Vec<External>> {
        let timeout = Duration::try_from_secs_f64(self.time_limit).ok();
        let timeout = timeout.filter(|timeout| !timeout.is_zero()).ok_or_else(|| {
            Error::invalid(message!("{} takes seconds above 0", Parameter::new("time_limit")))
        })?;
        let build_code = |[name, compress, decompress]: &[String; 3]| {
            External::new(name, compress, decompress, timeout)
        };
        self.external.as_chunks().0.iter().map(build_code).collect()
    }
}
