//! The content of a file that may be compressed.

use std::io::{self, Read};

use crate::data::{MAX_BYTES, Source};
use crate::error::{Error, Result};
use crate::message::Message;

/// Longer content is first counted without being stored, so that content past the input limit is
/// refused in bounded memory. It is then decompressed a second time.
const MAX_SINGLE_PASS_BYTES: u64 = 128 << 20;

impl Source {
    /// Returns the source in memory, unpacked if it is a gzip, bzip2, xz or zstd file, and then
    /// with a note that says so. Arrays and tables are returned as they are.
    pub fn load_content(&self) -> Result<(Self, Option<Message>)> {
        match self.clone().load()? {
            Self::Memory { name, bytes } => {
                let (bytes, note) = unpack(bytes).map_err(|error| error.with_context(&name))?;
                Ok((Self::Memory { name, bytes }, note))
            }
            values => Ok((values, None)),
        }
    }
}

/// Returns the content of `file`, with a note if it was compressed.
pub fn unpack(file: Vec<u8>) -> Result<(Vec<u8>, Option<Message>)> {
    let Some(compression) = Compression::detect(&file) else { return Ok((file, None)) };
    let note = format!("Unpacked from {}.", compression.name());
    Ok((compression.decompress(&file)?, Some(note.into())))
}

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// Returns the format whose signature starts `file`.
    fn detect(file: &[u8]) -> Option<Self> {
        match file {
            [0x1F, 0x8B, 8, ..] => Some(Self::Gzip),
            // A block or the end of the stream follows the level.
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => Some(Self::Bzip2),
            [0xFD, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            // pzstd starts with a skippable frame.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        }
    }

    /// Opens a decoder for all the concatenated members of `file`.
    fn open_decoder(self, file: &[u8]) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
            Self::Xz => Box::new(xz2::bufread::XzDecoder::new_multi_decoder(file)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(file)?;
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
        })
    }

    fn decompress(self, file: &[u8]) -> Result<Vec<u8>> {
        let name = self.name();
        let make_error = |cause: io::Error| match cause.kind() {
            io::ErrorKind::OutOfMemory => {
                Error::limit(format!("the content of the {name} file does not fit in memory"))
            }
            _ => Error::invalid(format!("the {name} file is truncated or corrupt: {cause}")),
        };
        self.decompress_within_limit(file).map_err(make_error)?.ok_or_else(|| {
            Error::limit(format!(
                "the content of the {name} file reaches the limit of 4 GiB; unpack it and measure \
                 it in parts"
            ))
        })
    }

    /// Returns `None` if the content exceeds [`MAX_BYTES`].
    fn decompress_within_limit(self, file: &[u8]) -> io::Result<Option<Vec<u8>>> {
        if matches!(self, Self::Xz) && read_xz_content_size(file) > Some(MAX_BYTES as u64) {
            return Ok(None);
        }
        let mut decoder = self.open_decoder(file)?.take(MAX_BYTES as u64 + 1);
        let mut content = Vec::new();
        let stored_size = decoder.by_ref().take(MAX_SINGLE_PASS_BYTES).read_to_end(&mut content)?;
        if (stored_size as u64) < MAX_SINGLE_PASS_BYTES {
            content.shrink_to_fit();
            return Ok(Some(content));
        }
        content = Vec::new();
        let mut reader = io::BufReader::with_capacity(1 << 18, decoder);
        let size = MAX_SINGLE_PASS_BYTES + io::copy(&mut reader, &mut io::sink())?;
        if size > MAX_BYTES as u64 {
            return Ok(None);
        }
        content.try_reserve_exact(size as usize)?;
        self.open_decoder(file)?.read_to_end(&mut content)?;
        Ok(Some(content))
    }
}

/// Returns the size of the content of an xz `file`, as the indices of its streams state it.
fn read_xz_content_size(mut file: &[u8]) -> Option<u64> {
    const HEADER_BYTES: u64 = 12;
    let mut content_size = 0u64;
    while let Some((body, footer)) = file.split_last_chunk::<12>() {
        let index_size = 4 * (u32::from_le_bytes(*footer[4..].first_chunk()?) as usize + 1);
        let (blocks, index) = body.split_at(body.len().checked_sub(index_size)?);
        // After an indicator byte, integers of 7 bits per byte: a count, and two sizes per block.
        let fields = index[1..].split_inclusive(|&byte| byte < 0x80);
        let mut integers = fields
            .map(|field| field.iter().rfold(0, |value, &byte| value << 7 | u64::from(byte & 0x7F)));
        let mut stream_start = (blocks.len() as u64).checked_sub(HEADER_BYTES)?;
        for _ in 0..integers.next().filter(|_| footer.ends_with(b"YZ"))? {
            let block_size = integers.next()?.checked_next_multiple_of(4)?;
            stream_start = stream_start.checked_sub(block_size)?;
            content_size = content_size.saturating_add(integers.next()?);
        }
        file = &file[..stream_start as usize];
    }
    Some(content_size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn xz_indices_state_the_size_of_concatenated_streams() {
        let mut file = Vec::new();
        for size in [0, 1, 300_000] {
            let content = io::repeat(7).take(size);
            xz2::read::XzEncoder::new(content, 0).read_to_end(&mut file).unwrap();
        }
        assert_eq!(read_xz_content_size(&file), Some(300_001));
        assert_eq!(read_xz_content_size(&file[..file.len() - 1]), None);
    }
}
