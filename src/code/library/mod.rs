//! Compression libraries as codes, without their containers and checksums.

mod applicability;
mod brotli;
mod bzip2;
mod deflate;
mod lzma;
mod ppmd;
mod variants;
mod zstd;

use std::ops::Range;

pub use self::variants::{Variant, list_variants};
pub use self::{
    brotli::Brotli, bzip2::Bzip2, deflate::Deflate, lzma::Lzma, ppmd::Ppmd, zstd::Zstd,
};
use super::{Code, Effort, Known, Task};
use crate::bits::{BitReader, BitWriter, Bits};
use crate::data::{MAX_BYTES, Sequence};
use crate::error::{Error, Result};

/// A compressor of bytes with one setting, such as a level or an order.
pub trait Compressor: Send + Sync {
    /// See [`Code::name`].
    const NAME: &str;

    /// See [`Code::supports_conditioning`].
    const SUPPORTS_CONDITIONING: bool = false;

    /// The base-2 logarithms of the window sizes that it can be limited to, if any.
    const WINDOW_LOGS: Range<u32> = 0..0;

    /// Whether the stream encodes its window size.
    const ENCODES_WINDOW_SIZE: bool = true;

    /// Returns the setting to use for `size` bytes.
    fn select_setting(&self, effort: Effort, size: usize) -> u32;

    /// Returns the candidate settings for model selection.
    fn list_settings(&self) -> Vec<u32>;

    /// Returns the number of bits that encode the setting in the stream, if decompression needs it.
    fn count_setting_bits(&self, _setting: u32) -> Option<Bits> {
        None
    }

    /// Returns a description of the compressor at `setting`.
    fn describe_setting(&self, setting: u32) -> String;

    /// Appends `data` to `out`, self-delimited, with the parameters that decompression needs.
    fn compress(&self, data: &[u8], given: &[u8], setting: u32, out: &mut BitWriter) -> Result<()> {
        self.compress_with_window(u32::MAX, data, given, setting, out)
    }

    /// Like `compress`, with a window of at most 2^`max_window_log` bytes if the compressor has
    /// [`Self::WINDOW_LOGS`].
    fn compress_with_window(
        &self,
        max_window_log: u32,
        data: &[u8],
        given: &[u8],
        setting: u32,
        out: &mut BitWriter,
    ) -> Result<()>;

    /// Reads exactly the bits that `compress` wrote, and returns the data.
    fn decompress(&self, given: &[u8], input: &mut BitReader) -> Result<Vec<u8>>;
}

/// A [`Compressor`] applied to a sequence's bytes.
pub struct CompressorCodec<C>(pub C);

impl<C: Compressor> Code for CompressorCodec<C> {
    fn name(&self) -> &str {
        C::NAME
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        let data = task.sequence.bytes();
        let setting = self.0.select_setting(task.effort, data.len());
        self.0.compress(data, task.known.given_bytes(), setting, out)?;
        Ok(Some(self.0.describe_setting(setting)))
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        Sequence::from_bytes(known.spelling.clone(), self.0.decompress(known.given_bytes(), input)?)
    }

    fn supports_conditioning(&self) -> bool {
        C::SUPPORTS_CONDITIONING
    }
}

/// Runs a streaming decompressor to the end of its stream, and advances `input` past the stream.
///
/// `decode_chunk` takes the unread bytes and a buffer with spare capacity. It returns the number of
/// bytes read, and whether the stream ended.
fn decompress_stream(
    input: &mut BitReader,
    mut decode_chunk: impl FnMut(&[u8], &mut Vec<u8>) -> Result<(usize, bool)>,
) -> Result<Vec<u8>> {
    let stream = input.peek_bytes();
    let (mut data, mut position) = (Vec::new(), 0);
    loop {
        data.reserve(1 << 12);
        let previous_length = data.len();
        let (bytes_read, has_ended) = decode_chunk(&stream[position..], &mut data)?;
        position += bytes_read;
        if has_ended {
            return input.skip(Bits::of_bytes(position)).map(|()| data);
        }
        if bytes_read == 0 && data.len() == previous_length || data.len() > MAX_BYTES {
            return Err(Error::not_a_program("a compressed stream does not end"));
        }
    }
}

/// Returns the base-2 logarithm of a window that spans `size` bytes, clamped to `limits`.
fn compute_window_log(size: usize, limits: std::ops::RangeInclusive<u32>) -> u32 {
    size.next_power_of_two().ilog2().clamp(*limits.start(), *limits.end())
}
