//! Zstandard frames with no magic number, size or checksum.

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, DParameter, FrameFormat, InBuffer, OutBuffer};

use super::{Compressor, compute_window_log, decompress_stream};
use crate::bits::{BitReader, BitWriter};
use crate::code::Effort;
use crate::error::{Error, Result};

/// The setting is the level. The window spans y and x together, up to 1 GiB.
pub struct Zstd;

const MAX_WINDOW_LOG: u32 = 30;

/// Above this input size, level 19 is slower than context mixing.
pub(super) const MAX_HIGH_LEVEL_BYTES: usize = 1 << 26;

fn convert_error_code(error_code: usize) -> Error {
    Error::internal(zstd_safe::get_error_name(error_code))
}

impl Zstd {
    /// Two copies must fit in the largest window.
    pub const WINDOW_SIZE: usize = 1 << (MAX_WINDOW_LOG - 1);
}

impl Compressor for Zstd {
    const NAME: &str = "zstd";
    const SUPPORTS_CONDITIONING: bool = true;
    const WINDOW_LOGS: std::ops::Range<u32> = 10..MAX_WINDOW_LOG;

    fn select_setting(&self, effort: Effort, size: usize) -> u32 {
        if effort == Effort::Fast || size > MAX_HIGH_LEVEL_BYTES { 3 } else { 19 }
    }

    fn list_settings(&self) -> Vec<u32> {
        (1..=22).collect()
    }

    fn describe_setting(&self, level: u32) -> String {
        format!("Zstandard at level {level}")
    }

    fn compress_with_window(
        &self,
        max_window_log: u32,
        data: &[u8],
        given: &[u8],
        level: u32,
        out: &mut BitWriter,
    ) -> Result<()> {
        let log2_window_size =
            compute_window_log(given.len() + data.len(), 10..=MAX_WINDOW_LOG).min(max_window_log);
        // The library ignores a prefix that shares memory with the input.
        let overlaps = given.as_ptr_range().contains(&data.as_ptr());
        let given_copy = if overlaps { given.to_vec() } else { Vec::new() };
        let mut context = CCtx::create();
        for parameter in [
            CParameter::CompressionLevel(level as i32),
            CParameter::Format(FrameFormat::Magicless),
            CParameter::ContentSizeFlag(false),
            CParameter::WindowLog(log2_window_size),
            CParameter::EnableLongDistanceMatching(log2_window_size > 20),
            CParameter::DeterministicRefPrefix(true),
        ] {
            context.set_parameter(parameter).map_err(convert_error_code)?;
        }
        context
            .ref_prefix(if overlaps { &given_copy } else { given })
            .map_err(convert_error_code)?;
        let mut frame = Vec::with_capacity(zstd_safe::compress_bound(data.len()));
        context.compress2(&mut frame, data).map_err(convert_error_code)?;
        // Omit the first byte, which only indicates that no size, checksum or dictionary ID
        // follows.
        out.write_bytes(&frame[1..]);
        Ok(())
    }

    fn decompress(&self, given: &[u8], input: &mut BitReader) -> Result<Vec<u8>> {
        let mut context = DCtx::create();
        for parameter in
            [DParameter::Format(FrameFormat::Magicless), DParameter::WindowLogMax(MAX_WINDOW_LOG)]
        {
            context.set_parameter(parameter).map_err(convert_error_code)?;
        }
        context.ref_prefix(given).map_err(convert_error_code)?;
        let mut decode_chunk = |stream: &[u8], data: &mut Vec<u8>| {
            let (mut stream, output_offset) = (InBuffer::around(stream), data.len());
            let input_size_hint = context
                .decompress_stream(&mut OutBuffer::around_pos(data, output_offset), &mut stream);
            Ok((
                stream.pos(),
                input_size_hint
                    .map_err(|error_code| Error::not_a_program(convert_error_code(error_code)))?
                    == 0,
            ))
        };
        decode_chunk(&[0], &mut Vec::new())?;
        decompress_stream(input, decode_chunk)
    }
}
