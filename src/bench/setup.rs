//! The versions and settings of a run.

use std::env::consts::{ARCH, OS};
use std::fs;

use serde::Serialize;

use super::row::compute_sha256;
use crate::code::External;

/// The versions and settings needed to reproduce a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Setup {
    /// The version of kolmos.
    pub version: String,
    /// The operating system and architecture.
    pub platform: String,
    /// The processor's model name, if the system reports it.
    pub processor: Option<String>,
    /// The number of threads available to a code.
    pub threads: usize,
    /// The entries' names, as [`Bench::codes`](super::Bench::codes) accepts them.
    pub contestants: Vec<String>,
    /// The configurations of the external codes.
    pub externals: Vec<ExternalSetup>,
}

/// The configuration of an external code.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExternalSetup {
    /// The code's name.
    pub name: String,
    /// The compression command.
    pub compress: ExternalCommand,
    /// The decompression command.
    pub decompress: ExternalCommand,
    /// The timeout of each command per input, in seconds.
    pub time_limit_seconds: f64,
}

/// One command of an external code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExternalCommand {
    /// The command as it was given.
    pub command: String,
    /// The SHA-256 digest of the executable, if it is readable. It substitutes for the version,
    /// which programs have no standard way to report.
    pub program_sha256: Option<String>,
}

impl Setup {
    /// Describes a run of the entries `entry_names` in this process.
    pub(super) fn new(entry_names: Vec<String>, externals: &[External]) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            platform: format!("{OS} {ARCH}"),
            processor: read_processor_model(),
            threads: rayon::current_num_threads(),
            contestants: entry_names,
            externals: externals.iter().map(ExternalSetup::from_external).collect(),
        }
    }
}

impl ExternalSetup {
    fn from_external(external: &External) -> Self {
        let [compress, decompress] =
            external.commands().map(|(command, program)| ExternalCommand {
                command: command.into(),
                program_sha256: fs::read(program).ok().map(|bytes| compute_sha256(&bytes)),
            });
        let time_limit_seconds = external.timeout().as_secs_f64();
        Self { name: external.name().into(), compress, decompress, time_limit_seconds }
    }
}

fn read_processor_model() -> Option<String> {
    let cpu_info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let (_, model) =
        cpu_info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?;
    Some(model.trim().into())
}
