//! Reads an input until a byte limit or an interruption, including one that arrives during a
//! blocking read.

use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use super::End;
use crate::data::Source;
use crate::error::Result;
use crate::progress::{Progress, Stage};

/// How long a read blocks before it checks for an interruption.
const POLL_TIMEOUT: Duration = Duration::from_millis(50);
const CHUNK_SIZE: usize = 1 << 16;

/// Reports a limit or an interruption as a read error, so that a truncated number is not parsed as
/// complete.
pub struct LimitedReader<'a> {
    reader: Box<dyn Read + Send + 'a>,
    remaining_bytes: u64,
    stage: Stage<'a>,
    /// Why a read failed, unless the input itself returned the error.
    pub stop_reason: Arc<OnceLock<End>>,
}

impl<'a> LimitedReader<'a> {
    pub fn open(source: &'a Source, limit: Option<u64>, progress: &'a Progress) -> Result<Self> {
        let remaining_bytes = limit.unwrap_or(u64::MAX);
        let reader = match source {
            Source::Stdin => BackgroundReader::spawn(Source::Stdin, remaining_bytes),
            Source::File(path) if path.exists() && !path.is_file() => {
                BackgroundReader::spawn(source.clone(), remaining_bytes)
            }
            _ => source.open()?,
        };
        let size = Some(source.size_hint()).filter(|&size| size > 0).or(limit);
        let stage = progress.start_stage(size.unwrap_or(0).min(remaining_bytes));
        Ok(Self { reader, remaining_bytes, stage, stop_reason: Arc::default() })
    }

    fn stop_reading(&self, end: End) -> io::Result<usize> {
        self.stop_reason.get_or_init(|| end);
        Err(io::Error::other("the input was truncated by the byte limit or an interruption"))
    }
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read_size = self.remaining_bytes.min(buffer.len() as u64) as usize;
        loop {
            if self.remaining_bytes == 0 {
                return self.stop_reading(End::Limit);
            }
            let result = self.reader.read(&mut buffer[..read_size]);
            let count = *result.as_ref().unwrap_or(&0) as u64;
            self.remaining_bytes -= count;
            if self.stage.advance(count).is_err() {
                return self.stop_reading(End::Interrupted);
            }
            match result {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

/// Reads a pipe or a device on a detached thread, which may stay blocked.
struct BackgroundReader {
    receiver: Receiver<io::Result<Vec<u8>>>,
    chunk: io::Cursor<Vec<u8>>,
}

impl BackgroundReader {
    fn spawn(source: Source, limit: u64) -> Box<dyn Read + Send> {
        let (sender, receiver) = mpsc::sync_channel(32);
        thread::spawn(move || {
            let forward_chunks = || {
                let mut reader = source.open().map_err(io::Error::other)?.take(limit);
                let mut buffer = vec![0; CHUNK_SIZE];
                loop {
                    let count = match reader.read(&mut buffer) {
                        Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                        count => count?,
                    };
                    if count == 0 || sender.send(Ok(buffer[..count].to_vec())).is_err() {
                        return Ok(());
                    }
                }
            };
            if let Err(error) = forward_chunks() {
                // A send error means that the receiver was dropped, and can be ignored.
                let _ = sender.send(Err(error));
            }
        });
        Box::new(Self { receiver, chunk: io::Cursor::default() })
    }
}

impl Read for BackgroundReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = match self.receiver.recv_timeout(POLL_TIMEOUT) {
                Ok(chunk) => io::Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::Interrupted.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            };
        }
        self.chunk.read(buffer)
    }
}
