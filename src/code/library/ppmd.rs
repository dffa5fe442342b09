//! Prediction by partial matching: Shkarin's variant H, with 7-Zip's range coder.

use std::io::{Read, Write};

use ppmd_rust::{PPMD7_MAX_ORDER, PPMD7_MIN_ORDER, Ppmd7Decoder, Ppmd7Encoder};

use super::Compressor;
use crate::bits::{BitReader, BitWriter, Bits};
use crate::code::Effort;
use crate::data::MAX_BYTES;
use crate::error::{Error, Result};

/// The setting is the order. The stream follows the order and the length, so it needs no end marker.
pub struct Ppmd;

/// Returns the model memory for `size` bytes at `order`. The library clears all of it, so it is
/// kept minimal. It is capped at 256 MiB, and the model restarts when full.
fn compute_memory_size(size: usize, order: u32) -> u32 {
    size.saturating_mul(4 * order as usize).saturating_add(1 << 16).min(1 << 28) as u32
}

impl Ppmd {
    /// Two copies must fit in the model's memory.
    pub const WINDOW_SIZE: usize = 1 << 22;
}

impl Compressor for Ppmd {
    const NAME: &str = "ppmd";

    fn select_setting(&self, _: Effort, _: usize) -> u32 {
        6
    }

    fn list_settings(&self) -> Vec<u32> {
        (PPMD7_MIN_ORDER..=16).chain([20, 24, 32, 48, PPMD7_MAX_ORDER]).collect()
    }

    fn count_setting_bits(&self, order: u32) -> Option<Bits> {
        Some(Bits::of_natural((order - PPMD7_MIN_ORDER).into()))
    }

    fn describe_setting(&self, order: u32) -> String {
        format!("PPMd of order {order}")
    }

    fn compress_with_window(
        &self,
        _: u32,
        data: &[u8],
        _: &[u8],
        order: u32,
        out: &mut BitWriter,
    ) -> Result<()> {
        let mut encoder =
            Ppmd7Encoder::new(Vec::new(), order, compute_memory_size(data.len(), order))
                .map_err(Error::internal)?;
        let stream = encoder
            .write_all(data)
            .and_then(|()| encoder.finish(false))
            .map_err(Error::internal)?;
        out.write_natural((order - PPMD7_MIN_ORDER).into());
        out.write_natural(data.len() as u64);
        // The range coder's first byte is always 0.
        out.write_bytes(&stream[1..]);
        Ok(())
    }

    fn decompress(&self, _: &[u8], input: &mut BitReader) -> Result<Vec<u8>> {
        let order = input.read_bounded_natural((PPMD7_MAX_ORDER - PPMD7_MIN_ORDER) as usize)?
            as u32
            + PPMD7_MIN_ORDER;
        let size = input.read_bounded_natural(MAX_BYTES)?;
        let stream = input.peek_bytes();
        let mut unread = stream.as_slice();
        let decoder =
            Ppmd7Decoder::new([0].chain(&mut unread), order, compute_memory_size(size, order))
                .map_err(Error::not_a_program)?;
        let mut data = Vec::new();
        if decoder.take(size as u64).read_to_end(&mut data).map_err(Error::not_a_program)? < size {
            return Err(Error::not_a_program("a PPMd stream is truncated"));
        }
        input.skip(Bits::of_bytes(stream.len() - unread.len())).map(|()| data)
    }
}
