//! The blocks of a bzip2 file, without magic numbers and checksums.

use std::io::Write;

use bzip2::write::BzEncoder;
use bzip2::{Compression, Decompress};

use super::Compressor;
use crate::bits::{BitReader, BitWriter, Bits};
use crate::code::Effort;
use crate::data::MAX_BYTES;
use crate::error::{Error, Result};

/// The setting is the block size in units of 100 kB. A 1 comes before each block, a 0 after the last.
pub struct Bzip2;

/// The bytes before a file's first block: the file magic, the block magic and a zero checksum.
const HEADER: &[u8] = b"BZh91AY&SY\0\0\0\0";

/// The end-of-stream magic, which precedes a 32-bit checksum and padding to a byte boundary.
const END_MAGIC: u64 = 0x1772_4538_5090;

/// Returns how many bytes of `data` fit in `capacity`, with runs of 4 to 255 encoded as 5 bytes.
fn compute_block_length(data: &[u8], capacity: usize) -> usize {
    let runs = data.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(255)).map(<[u8]>::len);
    let mut used_bytes = 0;
    runs.take_while(|&run| {
        used_bytes += if run < 4 { run } else { 5 };
        used_bytes < capacity
    })
    .sum()
}

/// Compresses `data` as a single block and returns its bits.
fn compress_block(data: &[u8]) -> Result<BitWriter> {
    let mut encoder =
        BzEncoder::new(Vec::new(), Compression::new((data.len() as u32 / 75_000 + 1).min(9)));
    let file = encoder.write_all(data).and_then(|()| encoder.finish()).map_err(Error::internal)?;
    let body = BitReader::new(&file[HEADER.len()..]);
    let has_end_magic_at = |length: &u64| {
        let mut reader = body.clone();
        reader
            .skip(Bits(*length))
            .and_then(|()| reader.read_bits(48))
            .is_ok_and(|magic| magic == END_MAGIC)
    };
    let length = (0..8).map(|padding| body.remaining().0 - 80 - padding).find(has_end_magic_at);
    let length = length.ok_or_else(|| Error::internal("bzip2 wrote an unexpected footer"))?;
    let (mut body, mut block) = (body, BitWriter::new());
    block.write_bytes(&body.read_bytes(length as usize / 8)?);
    block.write_bits(body.read_bits(length as u32 % 8)?, length as u32 % 8);
    Ok(block)
}

/// Decompresses one block. The library outputs all of it before reporting the checksum error.
fn decompress_block(input: &BitReader) -> Vec<u8> {
    const MAX_BLOCK_BYTES: usize = 1 << 21;
    let file = [HEADER, &input.peek_bytes_up_to(MAX_BLOCK_BYTES), &[0; 8]].concat();
    let (mut decoder, mut data) = (Decompress::new(false), Vec::new());
    loop {
        data.reserve(1 << 12);
        let status = decoder.decompress_vec(&file[decoder.total_in() as usize..], &mut data);
        if status.is_err() || data.len() < data.capacity() {
            return data;
        }
    }
}

impl Bzip2 {
    /// Two copies must fit in a block, even if run-length encoding expands them by a quarter.
    pub const WINDOW_SIZE: usize = 359_000;
}

impl Compressor for Bzip2 {
    const NAME: &str = "bzip2";

    fn select_setting(&self, _: Effort, _: usize) -> u32 {
        9
    }

    fn list_settings(&self) -> Vec<u32> {
        (1..=9).collect()
    }

    fn describe_setting(&self, block_size: u32) -> String {
        format!("bzip2 with blocks of {block_size}00 kB")
    }

    fn compress_with_window(
        &self,
        _: u32,
        mut data: &[u8],
        _: &[u8],
        block_size: u32,
        out: &mut BitWriter,
    ) -> Result<()> {
        /// The library ends a block slightly before it is full.
        const RESERVED_BYTES: usize = 32;
        while !data.is_empty() {
            let block;
            (block, data) = data.split_at(compute_block_length(
                data,
                block_size as usize * 100_000 - RESERVED_BYTES,
            ));
            out.write_bit(true);
            out.append(&compress_block(block)?);
        }
        out.write_bit(false);
        Ok(())
    }

    /// The library does not report a block's end bit, so each block is recompressed to find it.
    fn decompress(&self, _: &[u8], input: &mut BitReader) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        while input.read_bit()? {
            let block = decompress_block(input);
            if block.is_empty() || data.len() + block.len() > MAX_BYTES {
                return Err(Error::not_a_program("a bzip2 block is corrupt"));
            }
            input.skip(compress_block(&block)?.length())?;
            data.extend(block);
        }
        Ok(data)
    }
}
