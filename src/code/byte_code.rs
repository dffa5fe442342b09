//! The code of a compressor whose output is not self-delimiting.

use super::{Code, Known, Task};
use crate::bits::{BitReader, BitWriter};
use crate::data::Sequence;
use crate::error::Result;
use crate::progress::Progress;

/// A compressor or a decompressor, which may poll for cancellation.
type ByteFunction = Box<dyn Fn(&[u8], &Progress) -> Result<Vec<u8>> + Send + Sync>;

/// The length of the output of `compress`, then that output.
pub struct ByteCode {
    pub name: String,
    /// The description of every program.
    pub description: String,
    pub compress: ByteFunction,
    pub decompress: ByteFunction,
}

impl Code for ByteCode {
    fn name(&self) -> &str {
        &self.name
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        out.write_string(&(self.compress)(task.sequence.bytes(), task.known.progress)?);
        Ok(Some(self.description.clone()))
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        let bytes = (self.decompress)(&input.read_string()?, known.progress)?;
        Sequence::from_bytes(known.spelling.clone(), bytes)
    }
}
