//! The LZMA stream inside a `.lzma` file, with its end marker.

use std::io::Write;

use xz2::stream::{Action, LzmaOptions, Status, Stream};
use xz2::write::XzEncoder;

use super::{Compressor, compute_window_log, decompress_stream};
use crate::bits::{BitReader, BitWriter};
use crate::code::Effort;
use crate::error::{Error, Result};

/// The setting is the preset, where 10 stands for `-9e`.
pub struct Lzma;

/// Dictionary sizes range from the library's minimum to 16 MiB, for which the encoder needs 190
/// MiB.
const DICTIONARY_LOGS: std::ops::RangeInclusive<u32> = 12..=24;

const PRESET_EXTREME_FLAG: u32 = 1 << 31;

/// Builds the file header (preset properties, unknown size) and the range coder's first byte.
fn build_header(dictionary_log: u32) -> Vec<u8> {
    [&[0x5D][..], &(1u32 << dictionary_log).to_le_bytes(), &[0xFF; 8], &[0]].concat()
}

impl Lzma {
    /// The largest dictionary size.
    pub const WINDOW_SIZE: usize = 1 << *DICTIONARY_LOGS.end();
}

impl Compressor for Lzma {
    const NAME: &str = "lzma";
    const WINDOW_LOGS: std::ops::Range<u32> = *DICTIONARY_LOGS.start()..*DICTIONARY_LOGS.end();
    const ENCODES_WINDOW_SIZE: bool = false;

    fn select_setting(&self, effort: Effort, _: usize) -> u32 {
        if effort == Effort::Fast { 1 } else { 10 }
    }

    fn list_settings(&self) -> Vec<u32> {
        (0..=10).collect()
    }

    fn describe_setting(&self, preset: u32) -> String {
        if preset > 9 { "LZMA at preset 9e".into() } else { format!("LZMA at preset {preset}") }
    }

    fn compress_with_window(
        &self,
        max_window_log: u32,
        data: &[u8],
        _: &[u8],
        preset: u32,
        out: &mut BitWriter,
    ) -> Result<()> {
        let dictionary_log = compute_window_log(data.len(), DICTIONARY_LOGS).min(max_window_log);
        let mut options =
            LzmaOptions::new_preset(if preset > 9 { 9 | PRESET_EXTREME_FLAG } else { preset })
                .map_err(Error::internal)?;
        let stream = Stream::new_lzma_encoder(options.dict_size(1 << dictionary_log))
            .map_err(Error::internal)?;
        let mut encoder = XzEncoder::new_stream(Vec::new(), stream);
        let file =
            encoder.write_all(data).and_then(|()| encoder.finish()).map_err(Error::internal)?;
        let body = file.strip_prefix(build_header(dictionary_log).as_slice());
        out.write_bytes(body.ok_or_else(|| Error::internal("LZMA wrote an unexpected header"))?);
        Ok(())
    }

    /// The largest dictionary decodes the streams of all smaller ones, so the size is not encoded.
    fn decompress(&self, _: &[u8], input: &mut BitReader) -> Result<Vec<u8>> {
        let mut decoder = Stream::new_lzma_decoder(u64::MAX).map_err(Error::internal)?;
        let mut decode_chunk = |stream: &[u8], data: &mut Vec<u8>| {
            let start_offset = decoder.total_in();
            let status =
                decoder.process_vec(stream, data, Action::Run).map_err(Error::not_a_program)?;
            Ok(((decoder.total_in() - start_offset) as usize, status == Status::StreamEnd))
        };
        decode_chunk(&build_header(*DICTIONARY_LOGS.end()), &mut Vec::with_capacity(1))?;
        decompress_stream(input, decode_chunk)
    }
}
