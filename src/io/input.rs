//! Decodes a stream as text and passes it to a scanner in chunks.

use std::io::{ErrorKind, Read};

use encoding_rs::{Decoder, UTF_8};

use super::layout::LayoutFilter;
use super::scan::{ScanError, ScanResult};
use super::text::count_line_endings;
use crate::data::InputFormat;
use crate::error::{Error, Result};

/// The maximum number of bytes requested per read.
const CHUNK_BYTES: usize = 1 << 16;

/// A stream of bytes, or of text in UTF-8 or in UTF-16 with a byte-order mark.
pub struct Input<R> {
    reader: R,
    chunk: Vec<u8>,
    decoder: Decoder,
    /// Text that is decoded but not yet consumed.
    text: String,
    /// The line on which `text` starts.
    line: u64,
    is_eof: bool,
    layout_filter: Option<LayoutFilter>,
}

impl<'a> Input<&'a [u8]> {
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self::new(bytes, bytes.len())
    }
}

impl<R: Read> Input<R> {
    /// Wraps `reader`, which has about `size_hint` bytes.
    pub fn new(reader: R, size_hint: usize) -> Self {
        let (chunk, decoder) = (vec![0; size_hint.clamp(1, CHUNK_BYTES)], UTF_8.new_decoder());
        Self {
            reader,
            chunk,
            decoder,
            text: String::new(),
            line: 1,
            is_eof: false,
            layout_filter: None,
        }
    }

    /// If the remaining text is a dump, skips everything but its data words, which must match
    /// `format`. Numbers that are not one sequence, such as columns, become an error.
    pub fn skip_offsets(&mut self, format: InputFormat) {
        self.set_layout_filter(LayoutFilter::new(format));
    }

    /// Passes the remaining text through `filter`.
    pub fn set_layout_filter(&mut self, filter: LayoutFilter) {
        self.layout_filter = Some(filter);
    }

    /// Numbers the lines as if `line_count` lines preceded the input.
    pub fn add_preceding_lines(mut self, line_count: usize) -> Self {
        self.line = self.line.saturating_add(line_count.min(u32::MAX as usize) as u64);
        self
    }

    /// Performs one read and returns its bytes, which are empty at the end of the input.
    pub fn read_chunk(&mut self) -> Result<&[u8]> {
        loop {
            match self.reader.read(&mut self.chunk) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::invalid(error.to_string())),
                Ok(count) => return Ok(&self.chunk[..count]),
            }
        }
    }

    /// Reads one chunk and passes the unconsumed text to `scan`. Returns whether more may follow.
    /// If the read fails, the preceding text is still scanned.
    pub fn advance(&mut self, mut scan: impl FnMut(&str, bool) -> ScanResult) -> Result<bool> {
        let read_result = (!self.is_eof).then(|| self.read_chunk().map(<[u8]>::len)).transpose();
        if let Ok(Some(count)) = read_result {
            self.is_eof = count == 0;
            self.text.reserve(self.decoder.max_utf8_buffer_length(count).unwrap_or_default());
            let _ =
                self.decoder.decode_to_string(&self.chunk[..count], &mut self.text, self.is_eof);
        }
        // A trailing CR is deferred, so that a CRLF is never counted as two line endings.
        let text = self.text.strip_suffix('\r').filter(|_| !self.is_eof).unwrap_or(&self.text);
        let line_at = |offset: usize| {
            let inside_crlf = text[..offset].ends_with('\r') && text[offset..].starts_with('\n');
            self.line + count_line_endings(&text.as_bytes()[..offset]) - u64::from(inside_crlf)
        };
        let scan_result = match &mut self.layout_filter {
            Some(filter) => filter.scan(text, (self.is_eof, read_result.is_err()), scan),
            None => scan(text, self.is_eof),
        };
        let consumed =
            scan_result.map_err(|ScanError { offset, error }| error.with_line(line_at(offset)))?;
        self.line = line_at(consumed);
        self.text.drain(..consumed);
        read_result.map(|_| !self.is_eof)
    }
}
