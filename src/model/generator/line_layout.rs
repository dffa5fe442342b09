//! The text layout of a generator's output: fixed-width lines and a trailing line ending.

use super::sequence_generator::{Prediction, SequenceGenerator};
use crate::bits::{BitReader, BitWriter};
use crate::data::{MAX_BYTES, Sequence, Spelling};
use crate::error::Result;

const WHITESPACE: [u8; 4] = *b"\r\n \t";
const MAX_SEPARATOR_LENGTH: usize = 16;

/// Text with the same whitespace `separator` after `first_width` characters, and then after every
/// `width`.
#[derive(Clone, Debug)]
pub struct LineLayout {
    /// The length of the suffix of `separator` that precedes the first character.
    indent: usize,
    first_width: usize,
    width: usize,
    separator: Vec<u8>,
}

impl LineLayout {
    /// Detects the layout of the first lines of `prefix`, and returns it with the text without
    /// separators.
    pub fn detect(prefix: &[u8]) -> Option<(Self, Vec<u8>)> {
        let layout = Self::detect_with_separators(&WHITESPACE, prefix)
            .or_else(|| Self::detect_with_separators(&WHITESPACE[..2], prefix))?;
        let (first_line, rest) = prefix[layout.indent..].split_at(layout.first_width);
        let lines = rest.chunks(layout.separator.len() + layout.width);
        let rest = lines.flat_map(|line| line.get(layout.separator.len()..).unwrap_or_default());
        let text = Vec::from_iter(first_line.iter().chain(rest).copied());
        Some((layout, text))
    }

    fn detect_with_separators(separator_bytes: &[u8], prefix: &[u8]) -> Option<Self> {
        const SAMPLE_LINE_COUNT: usize = 6;
        let mut rest = prefix;
        let mut take_run = |is_separator: bool| {
            let length = rest
                .iter()
                .take_while(|byte| separator_bytes.contains(byte) == is_separator)
                .count();
            rest.split_off(..length).unwrap_or_default()
        };
        let (indent, first_width, separator, width) =
            (take_run(true), take_run(false).len(), take_run(true), take_run(false).len());
        if width == 0 || separator.len() > MAX_SEPARATOR_LENGTH || !separator.ends_with(indent) {
            return None;
        }
        let mut width = width;
        for line in 0..SAMPLE_LINE_COUNT {
            match (take_run(true), take_run(false).len()) {
                // The only full line is the first.
                (_, 0) if line == 0 => width = (width <= first_width).then_some(first_width)?,
                (_, 0) => break,
                (whitespace, length) if whitespace == separator && length == width => {}
                (whitespace, length) if whitespace == separator && length < width => {
                    take_run(true);
                    take_run(false).is_empty().then_some(())?;
                    break;
                }
                _ => return None,
            }
        }
        Some(Self { indent: indent.len(), first_width, width, separator: separator.to_vec() })
    }

    pub fn write(&self, out: &mut BitWriter) {
        out.write_natural(self.separator.len() as u64 - 1);
        for byte in &self.separator {
            out.write_bits(
                WHITESPACE.iter().take_while(|&candidate| candidate != byte).count() as u64,
                2,
            );
        }
        out.write_natural(self.indent as u64);
        out.write_natural(self.width as u64 - 1);
        out.write_integer(self.first_width as i64 - self.width as i64);
    }

    pub fn read(input: &mut BitReader) -> Result<Self> {
        let separator = (0..=input.read_bounded_natural(MAX_SEPARATOR_LENGTH - 1)?)
            .map(|_| Ok(WHITESPACE[input.read_bits(2)? as usize]))
            .collect::<Result<Vec<_>>>()?;
        let indent = input.read_bounded_natural(separator.len())?;
        let width = input.read_bounded_natural(MAX_BYTES)? + 1;
        let first_width = width.saturating_add_signed(input.read_integer()? as isize).max(1);
        Ok(Self { indent, first_width, width, separator })
    }

    /// Returns a generator that outputs the symbols of `generator` in this layout.
    pub fn wrap_generator(
        self,
        generator: Box<dyn SequenceGenerator>,
    ) -> Box<dyn SequenceGenerator> {
        let Self { indent, first_width, width, separator } = self;
        Box::new(SeparatorInserter {
            generator,
            pending_bytes: indent,
            symbols_until_separator: first_width,
            separator,
            width,
        })
    }
}

/// A line ending after the generator's last symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnding {
    None,
    Lf,
    CrLf,
}

impl LineEnding {
    pub fn detect(sequence: &Sequence) -> Self {
        match (sequence.spelling(), sequence.bytes()) {
            (Spelling::Bytes, [.., b'\r', b'\n']) => Self::CrLf,
            (Spelling::Bytes, [.., b'\n']) => Self::Lf,
            _ => Self::None,
        }
    }

    pub fn bytes(self) -> &'static [u8] {
        match self {
            Self::None => b"",
            Self::Lf => b"\n",
            Self::CrLf => b"\r\n",
        }
    }

    /// Returns `Self::None` if `generator` predicts these bytes next, and otherwise `self`.
    pub fn clear_if_predicted(self, mut generator: Box<dyn SequenceGenerator>) -> Self {
        let is_predicted = self.bytes().iter().all(|&byte| {
            let is_match = generator.predict().contains(byte.into(), Spelling::Bytes.alphabet());
            generator.update(byte.into());
            is_match
        });
        if is_predicted { Self::None } else { self }
    }

    pub fn write(self, spelling: &Spelling, out: &mut BitWriter) {
        if *spelling == Spelling::Bytes {
            out.write_natural(self.bytes().len() as u64);
        }
    }

    pub fn read(spelling: &Spelling, input: &mut BitReader) -> Result<Self> {
        let length = if *spelling == Spelling::Bytes { input.read_bounded_natural(2)? } else { 0 };
        Ok([Self::None, Self::Lf, Self::CrLf][length])
    }

    /// Returns a generator that inserts this line ending as the end of the first `length` symbols.
    pub fn wrap_generator(
        self,
        generator: Box<dyn SequenceGenerator>,
        length: usize,
    ) -> Box<dyn SequenceGenerator> {
        if self == Self::None {
            return generator;
        }
        let separator = self.bytes().to_vec();
        let symbols_until_separator = length.saturating_sub(separator.len()).max(1);
        Box::new(SeparatorInserter {
            generator,
            pending_bytes: 0,
            symbols_until_separator,
            separator,
            width: usize::MAX,
        })
    }
}

/// Returns a generator that outputs `bytes`, then the symbols of `generator`.
pub fn prepend_bytes(
    bytes: Vec<u8>,
    generator: Box<dyn SequenceGenerator>,
) -> Box<dyn SequenceGenerator> {
    if bytes.is_empty() {
        return generator;
    }
    Box::new(SeparatorInserter {
        generator,
        pending_bytes: bytes.len(),
        symbols_until_separator: usize::MAX,
        separator: bytes,
        width: usize::MAX,
    })
}

/// Outputs the last `pending_bytes` bytes of `separator` and `symbols_until_separator` symbols of
/// `generator`, then alternates between `separator` and `width` symbols.
#[derive(Clone)]
struct SeparatorInserter {
    generator: Box<dyn SequenceGenerator>,
    pending_bytes: usize,
    symbols_until_separator: usize,
    separator: Vec<u8>,
    width: usize,
}

impl SequenceGenerator for SeparatorInserter {
    fn predict(&self) -> Prediction {
        match self.pending_bytes {
            0 => self.generator.predict(),
            pending_bytes => {
                Prediction::Exact(self.separator[self.separator.len() - pending_bytes].into())
            }
        }
    }

    fn update(&mut self, observed: u64) {
        if self.pending_bytes > 0 {
            self.pending_bytes -= 1;
            return;
        }
        self.generator.update(observed);
        self.symbols_until_separator -= 1;
        if self.symbols_until_separator == 0 {
            (self.pending_bytes, self.symbols_until_separator) = (self.separator.len(), self.width);
        }
    }
}
