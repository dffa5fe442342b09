//! A user-supplied external compressor as a code.

mod command;
mod group;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use self::command::{CommandTemplate, Job};
use super::Entry;
use super::byte_code::ByteCode;
use super::entry::is_valid_name;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};
use crate::progress::Progress;

/// The file names are fixed, so they carry no information to a decompressor. Archivers add an
/// extension to an archive that has none, and restore a file under its original name.
const UNCOMPRESSED_FILE_NAME: &str = "data";
const COMPRESSED_FILE_NAME: &str = "packed.bin";

/// A pair of commands, which converts into the [`Entry`] of a code. The program is the length of
/// the compressor's output, then that output.
///
/// Commands are split into words by shell rules, but no shell runs them. `{in}` and `{out}` are
/// file placeholders; a command without one uses standard input or output. Each run has a new
/// directory, so the decompressor can read only the compressed bytes there.
#[derive(Clone, Debug)]
pub struct External {
    name: String,
    compress: CommandTemplate,
    decompress: CommandTemplate,
    timeout: Duration,
    /// The size of the largest input so far, which sets the output size limit.
    max_input_bytes: Arc<AtomicUsize>,
}

impl External {
    /// The default timeout for one command on one input.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

    /// Validates `name` and the commands, and resolves their executables.
    pub fn new(name: &str, compress: &str, decompress: &str, timeout: Duration) -> Result<Self> {
        if !is_valid_name(name) {
            return Err(Error::invalid(message!(
                "'{name}' cannot name an external code; give a word of letters, digits and -_.+ \
                 first, as in {}",
                Parameter::with_value("external", "xz 'xz -9' 'xz -d'")
            )));
        }
        let parse =
            |command| CommandTemplate::parse(command).map_err(|error| error.with_context(name));
        let (compress, decompress) = (parse(compress)?, parse(decompress)?);
        Ok(Self {
            name: name.into(),
            compress,
            decompress,
            timeout,
            max_input_bytes: Arc::default(),
        })
    }

    /// Returns the code's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the compress and decompress command lines, each with its executable's path.
    pub fn commands(&self) -> [(&str, &Path); 2] {
        [&self.compress, &self.decompress].map(|command| (&*command.text, &*command.program))
    }

    /// Returns the timeout for one command on one input.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    fn create_job<'a>(
        &self,
        input: &'a [u8],
        file_names: [&'a str; 2],
        progress: &'a Progress,
    ) -> Job<'a> {
        /// The allowance for container overhead, in addition to twice the input size.
        const CONTAINER_OVERHEAD_BYTES: u64 = 1 << 20;
        let max_output_bytes =
            2 * self.max_input_bytes.load(Relaxed) as u64 + CONTAINER_OVERHEAD_BYTES;
        Job { input, file_names, max_output_bytes, timeout: self.timeout, progress }
    }

    fn run_compressor(&self, data: &[u8], progress: &Progress) -> Result<Vec<u8>> {
        self.max_input_bytes.fetch_max(data.len(), Relaxed);
        let file_names = [UNCOMPRESSED_FILE_NAME, COMPRESSED_FILE_NAME];
        let compressed = self.compress.run(&self.create_job(data, file_names, progress))?;
        if compressed.is_empty() && !data.is_empty() {
            return Err(Error::invalid(format!(
                "`{}` wrote nothing; it must write to {{out}}, or else to standard output",
                self.compress.text
            )));
        }
        Ok(compressed)
    }

    fn run_decompressor(&self, compressed: &[u8], progress: &Progress) -> Result<Vec<u8>> {
        let file_names = [COMPRESSED_FILE_NAME, UNCOMPRESSED_FILE_NAME];
        self.decompress.run(&self.create_job(compressed, file_names, progress))
    }
}

impl From<External> for Entry {
    /// Creates the code of `external`, which is relative to its decompressor.
    fn from(external: External) -> Self {
        let relative_to = format!("the decompressor of {}", external.name);
        let compressor = external.clone();
        let code = ByteCode {
            name: external.name.clone(),
            description: format!(
                "`{}`, relative to the external decompressor `{}`",
                external.compress.text, external.decompress.text
            ),
            compress: Box::new(move |data, progress| compressor.run_compressor(data, progress)),
            decompress: Box::new(move |data, progress| external.run_decompressor(data, progress)),
        };
        Self::new_relative(code, relative_to)
    }
}
