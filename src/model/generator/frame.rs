//! The framing of a generator's output in a text file: a header and line breaks.

use super::line_layout::{LineLayout, prepend_bytes};
use super::sequence_generator::SequenceGenerator;
use crate::bits::{BitReader, BitWriter};
use crate::data::{Sequence, Spelling};
use crate::error::Result;

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
const MAX_HEADER_LENGTH: usize = 80;
/// The number of input bytes searched for framed content.
const PREFIX_LENGTH: usize = 1 << 16;

/// A header, such as `pi = ` or a column name, followed by the output with an optional line layout.
#[derive(Clone, Debug, Default)]
pub struct TextFrame {
    header: Vec<u8>,
    line_layout: Option<LineLayout>,
}

/// Returns whether `text` starts with numbers.
fn is_numeric(text: &[u8]) -> bool {
    const SAMPLE_LENGTH: usize = 12;
    let is_numeric_byte = |byte: &u8| byte.is_ascii_digit() || b"-.,; \t\r\n".contains(byte);
    matches!(text, [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..])
        && text.get(..SAMPLE_LENGTH).is_some_and(|start| start.iter().all(is_numeric_byte))
}

impl TextFrame {
    /// Returns the candidate frames of `sequence`, each with a prefix of its content.
    pub fn detect(sequence: &Sequence) -> Vec<(Self, Sequence)> {
        if *sequence.spelling() != Spelling::Bytes {
            return Vec::new();
        }
        let prefix = &sequence.bytes()[..sequence.len().min(PREFIX_LENGTH)];
        let bom_length =
            if prefix.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let numeric_start =
            (0..prefix.len().min(MAX_HEADER_LENGTH)).find(|&index| is_numeric(&prefix[index..]));
        let mut frames = Vec::new();
        for length in
            [bom_length].into_iter().chain(numeric_start.filter(|&index| index > bom_length))
        {
            let (header, body) = prefix.split_at(length);
            let unwrapped = (length > 0).then(|| (None, body.to_vec()));
            let wrapped =
                LineLayout::detect(body).map(|(line_layout, text)| (Some(line_layout), text));
            for (line_layout, text) in unwrapped.into_iter().chain(wrapped) {
                frames.push((Self { header: header.to_vec(), line_layout }, text.into()));
            }
        }
        frames
    }

    /// Returns a suffix for a generator's description, which is empty if the header is blank.
    pub fn describe(&self) -> &'static str {
        let header = self.header.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.header);
        if header.trim_ascii().is_empty() { "" } else { ", after a heading" }
    }

    pub fn write(&self, out: &mut BitWriter) {
        out.write_string(&self.header);
        out.write_bit(self.line_layout.is_some());
        self.line_layout.iter().for_each(|line_layout| line_layout.write(out));
    }

    pub fn read(input: &mut BitReader) -> Result<Self> {
        let length = input.read_bounded_natural(MAX_HEADER_LENGTH)?;
        let header = input.read_bytes(length)?;
        let line_layout = if input.read_bit()? { Some(LineLayout::read(input)?) } else { None };
        Ok(Self { header, line_layout })
    }

    /// Returns a generator that outputs the symbols of `generator` in this frame.
    pub fn wrap_generator(
        self,
        generator: Box<dyn SequenceGenerator>,
    ) -> Box<dyn SequenceGenerator> {
        prepend_bytes(
            self.header,
            self.line_layout
                .into_iter()
                .fold(generator, |generator, line_layout| line_layout.wrap_generator(generator)),
        )
    }
}
