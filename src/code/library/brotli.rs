//! Brotli (RFC 7932), whose built-in dictionary of English and markup helps short text.

use brotli::enc::BrotliEncoderParams;
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState, HeapAlloc, HuffmanCode};

use super::{Compressor, compute_window_log, decompress_stream};
use crate::bits::{BitReader, BitWriter};
use crate::code::Effort;
use crate::error::{Error, Result};

/// The setting is the quality.
pub struct Brotli;

/// Below this input size, literal context modelling dominates the run time and gains nothing.
const MIN_CONTEXT_MODELING_BYTES: usize = 1 << 9;

impl Brotli {
    /// The largest window size of the format.
    pub const WINDOW_SIZE: usize = (1 << 24) - 16;
}

impl Compressor for Brotli {
    const NAME: &str = "brotli";
    const WINDOW_LOGS: std::ops::Range<u32> = 16..24;

    fn select_setting(&self, effort: Effort, _: usize) -> u32 {
        if effort == Effort::Fast { 5 } else { 11 }
    }

    fn list_settings(&self) -> Vec<u32> {
        (0..=11).collect()
    }

    fn describe_setting(&self, quality: u32) -> String {
        format!("Brotli at quality {quality}")
    }

    fn compress_with_window(
        &self,
        max_window_log: u32,
        mut data: &[u8],
        _: &[u8],
        quality: u32,
        out: &mut BitWriter,
    ) -> Result<()> {
        // A window of 2¹⁶ takes one bit to encode, and smaller ones take seven.
        let lgwin = compute_window_log(data.len() + 16, 16..=24).min(max_window_log) as i32;
        let parameters = BrotliEncoderParams {
            quality: quality as i32,
            lgwin,
            size_hint: data.len(),
            disable_literal_context_modeling: (data.len() < MIN_CONTEXT_MODELING_BYTES).into(),
            ..Default::default()
        };
        let mut stream = Vec::new();
        brotli::BrotliCompress(&mut data, &mut stream, &parameters).map_err(Error::internal)?;
        out.write_bytes(&stream);
        Ok(())
    }

    fn decompress(&self, _: &[u8], input: &mut BitReader) -> Result<Vec<u8>> {
        let mut state = BrotliState::new_strict(
            HeapAlloc::new(0),
            HeapAlloc::new(0),
            HeapAlloc::new(HuffmanCode::default()),
        );
        let mut buffer = vec![0; 1 << 14];
        decompress_stream(input, |stream, data| {
            let (mut bytes_read, mut bytes_written) = (0, 0);
            let (mut available_input, mut available_output) = (stream.len(), buffer.len());
            let result = BrotliDecompressStream(
                &mut available_input,
                &mut bytes_read,
                stream,
                &mut available_output,
                &mut bytes_written,
                &mut buffer,
                &mut 0,
                &mut state,
            );
            data.extend_from_slice(&buffer[..bytes_written]);
            match result {
                BrotliResult::ResultFailure => {
                    Err(Error::not_a_program("a Brotli stream is corrupt"))
                }
                _ => Ok((bytes_read, matches!(result, BrotliResult::ResultSuccess))),
            }
        })
    }
}
