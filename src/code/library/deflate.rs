//! Raw deflate (RFC 1951), the stream inside gzip.

use std::io::Write;

use flate2::write::ZlibEncoder;
use flate2::{Compress, Compression, Decompress, FlushDecompress, Status};

use super::{Compressor, decompress_stream};
use crate::bits::{BitReader, BitWriter};
use crate::code::Effort;
use crate::error::{Error, Result};

/// The setting is the level. Priming uses the last 32 KiB of y, the size of the deflate window.
pub struct Deflate;

fn slice_dictionary(given: &[u8]) -> &[u8] {
    &given[given.len().saturating_sub(1 << 15)..]
}

impl Deflate {
    /// The window size minus the library's lookahead buffer.
    pub const WINDOW_SIZE: usize = (1 << 15) - 262;
}

impl Compressor for Deflate {
    const NAME: &str = "deflate";
    const SUPPORTS_CONDITIONING: bool = true;

    fn select_setting(&self, effort: Effort, _: usize) -> u32 {
        if effort == Effort::Fast { 6 } else { 9 }
    }

    fn list_settings(&self) -> Vec<u32> {
        (1..=9).collect()
    }

    fn describe_setting(&self, level: u32) -> String {
        format!("deflate at level {level}")
    }

    fn compress_with_window(
        &self,
        _: u32,
        data: &[u8],
        given: &[u8],
        level: u32,
        out: &mut BitWriter,
    ) -> Result<()> {
        let mut compressor = Compress::new(Compression::new(level), false);
        compressor.set_dictionary(slice_dictionary(given)).map_err(Error::internal)?;
        let mut encoder = ZlibEncoder::new_with_compress(Vec::new(), compressor);
        out.write_bytes(
            &encoder.write_all(data).and_then(|()| encoder.finish()).map_err(Error::internal)?,
        );
        Ok(())
    }

    fn decompress(&self, given: &[u8], input: &mut BitReader) -> Result<Vec<u8>> {
        let mut decompressor = Decompress::new(false);
        decompressor.set_dictionary(slice_dictionary(given)).map_err(Error::internal)?;
        decompress_stream(input, |stream, data| {
            let start_offset = decompressor.total_in();
            let status = decompressor
                .decompress_vec(stream, data, FlushDecompress::None)
                .map_err(Error::not_a_program)?;
            Ok(((decompressor.total_in() - start_offset) as usize, status == Status::StreamEnd))
        })
    }
}
