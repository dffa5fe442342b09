//! Streaming symbol input, in bounded memory.

use std::io::Read;

use super::base64::Base64Scanner;
use super::characters::AlphabetScanner;
use super::digits::DigitScanner;
use super::fasta::FastaScanner;
use super::input::Input;
use super::layout::LayoutFilter;
use super::list::{self, ListParser};
use super::quantiser::{Quantiser, make_range_spelling};
use super::samples::SampleDecoder;
use super::scan::{Scanner, WordWidths};
use super::words::WordScanner;
use crate::data::{InputFormat, Interval, Reading, Sequence, Spelling};
use crate::error::{Error, Result};
use crate::message::{Message, Parameter, message};

enum Decoding {
    /// One sample per byte. `position` is the number of bytes read so far.
    Samples {
        range: Option<Interval>,
        position: u64,
    },
    Raw(Box<SampleDecoder>),
    Text(Box<dyn Scanner>),
}

/// The symbols of an input of any length, one block at a time.
///
/// Block boundaries depend on the reads. The symbols, and any error after them, do not.
pub struct SymbolStream<R> {
    input: Input<R>,
    decoding: Decoding,
    block: Sequence,
    /// Whether more input may follow, or the error to return after the current block.
    state: Result<bool>,
}

impl Reading {
    /// Streams the symbols in `reader`. The options, or dieharder's header, must determine the
    /// alphabet in advance. Errors include the line number; [`Error::with_context`] adds the
    /// input's name. `reader` must start after any `skip_lines`.
    pub fn stream<R: Read>(&self, reader: R) -> Result<SymbolStream<R>> {
        let input = Input::new(reader, usize::MAX).add_preceding_lines(self.table.skip_lines);
        SymbolStream::new(self, self.resolve_stream_format()?, input)
    }

    /// Like [`resolve_format`](Self::resolve_format). Raw samples are an array.
    pub(crate) fn resolve_stream_format(&self) -> Result<InputFormat> {
        let format = self.resolve_format()?;
        Ok(if self.dtype.is_some() && self.form.is_none() { InputFormat::Array } else { format })
    }
}

impl<R: Read> SymbolStream<R> {
    pub(super) fn new(reading: &Reading, format: InputFormat, mut input: Input<R>) -> Result<Self> {
        fn wrap_scanner(scanner: (impl Scanner + 'static, Spelling)) -> (Decoding, Spelling) {
            (Decoding::Text(Box::new(scanner.0)), scanner.1)
        }
        let make_error = |requirement: Message| {
            Error::invalid(message!("to be streamed, this input {}", requirement))
        };
        let make_unset_error =
            |name, value| make_error(message!("needs {}", Parameter::with_value(name, value)));
        let range = reading.range;
        let (decoding, spelling) = match format {
            _ if reading.column.is_some() => return Err(make_error("may not be a table".into())),
            _ if let Some(sample_type) = reading.dtype => {
                let (decoder, spelling) = SampleDecoder::new(sample_type, range, reading.bins)?;
                (Decoding::Raw(Box::new(decoder)), spelling)
            }
            InputFormat::Tokens
            | InputFormat::Fastq
            | InputFormat::Array
            | InputFormat::Image
            | InputFormat::Audio => {
                return Err(make_error(message!(
                    "needs a fixed alphabet, and {format} input has none"
                )));
            }
            InputFormat::Bytes => {
                let spelling = range
                    .map_or(Ok(Spelling::Bytes), |range| make_range_spelling(range, 255, format));
                (Decoding::Samples { range, position: 0 }, spelling?)
            }
            InputFormat::Bits | InputFormat::Hex
                if let radix = if format == InputFormat::Bits { 2 } else { 16 }
                    && let Some(range) = range
                    && range.high >= i128::from(radix).into() =>
            {
                let quantiser = Quantiser::with_integers(range)?;
                let spelling = quantiser.spelling.clone();
                input.set_layout_filter(LayoutFilter::for_stream(format, Some(range)));
                wrap_scanner((WordScanner { radix, quantiser }, spelling))
            }
            InputFormat::Bits | InputFormat::Digits | InputFormat::Hex => {
                input.set_layout_filter(LayoutFilter::for_stream(format, range));
                wrap_scanner(DigitScanner::new(format, range)?)
            }
            InputFormat::Base64 => wrap_scanner((Base64Scanner::default(), Spelling::Bytes)),
            InputFormat::Fasta => wrap_scanner(FastaScanner::new()),
            InputFormat::Symbols => {
                let alphabet = reading.alphabet.as_deref();
                wrap_scanner(AlphabetScanner::new(
                    alphabet.ok_or_else(|| make_unset_error("alphabet", "CHARS"))?,
                )?)
            }
            InputFormat::Ints | InputFormat::Numbers => {
                let range = range.or(list::read_header(&mut input)?);
                let range = range.ok_or_else(|| make_unset_error("range", "A..B"))?;
                let quantiser = match reading.bins {
                    Some(bins) => Quantiser::with_bins(range, bins),
                    None if format == InputFormat::Ints => Quantiser::with_integers(range)?,
                    None => return Err(make_unset_error("bins", "N")),
                };
                let spelling = quantiser.spelling.clone();
                input.set_layout_filter(LayoutFilter::for_stream(format, Some(range)));
                wrap_scanner(((ListParser::new(format), quantiser), spelling))
            }
        };
        Ok(Self { input, decoding, block: Sequence::empty(spelling), state: Ok(true) })
    }

    /// Returns the symbol type.
    pub fn spelling(&self) -> &Spelling {
        self.block.spelling()
    }

    /// For bits, digits and hex, returns the widths of the words completed so far.
    pub(crate) fn word_widths(&self) -> Option<WordWidths> {
        match &self.decoding {
            Decoding::Text(scanner) => scanner.word_widths(),
            Decoding::Samples { .. } | Decoding::Raw(_) => None,
        }
    }

    /// Returns a non-empty block, or `None` at the end. All symbols that precede an error are
    /// returned before it.
    pub fn next_block(&mut self) -> Result<Option<&Sequence>> {
        self.block.bytes_mut().clear();
        while self.block.is_empty() {
            if !std::mem::replace(&mut self.state, Ok(false))? {
                return Ok(None);
            }
            self.state = self.extend_block();
        }
        Ok(Some(&self.block))
    }

    pub(super) fn into_sequence(mut self) -> Result<Sequence> {
        while self.extend_block()? {}
        Ok(self.block)
    }

    /// Appends the symbols of one read to the block. Returns whether more input may follow.
    fn extend_block(&mut self) -> Result<bool> {
        let (range, position) = match &mut self.decoding {
            Decoding::Samples { range, position } => (*range, position),
            Decoding::Raw(decoder) => {
                return decoder.decode(self.input.read_chunk()?, &mut self.block);
            }
            Decoding::Text(scanner) => {
                return self
                    .input
                    .advance(|chunk, is_last| scanner.scan(chunk, is_last, &mut self.block));
            }
        };
        let bytes = self.input.read_chunk()?;
        let Some(range) = range else {
            self.block.bytes_mut().extend_from_slice(bytes);
            return Ok(!bytes.is_empty());
        };
        let min_value = self.block.spelling().first_integer().unwrap_or_default() as u8;
        let max_symbol = self.block.alphabet().max_symbol() as u8;
        let valid_count =
            bytes.iter().take_while(|byte| byte.wrapping_sub(min_value) <= max_symbol).count();
        self.block.bytes_mut().extend(bytes[..valid_count].iter().map(|byte| byte - min_value));
        *position += valid_count as u64;
        let Some(&byte) = bytes.get(valid_count) else { return Ok(!bytes.is_empty()) };
        let advice = if byte.is_ascii_graphic() || byte.is_ascii_whitespace() {
            let [ints, digits] =
                ["ints", "digits"].map(|format| Parameter::with_value("as", format));
            message!("if this is text, add {} or {}", ints, digits)
        } else {
            message!("widen {}", Parameter::new("range"))
        };
        let byte_number = *position + 1;
        Err(Error::invalid(message!(
            "byte {byte_number} has the value {byte}, outside the range {range}; {}",
            advice
        )))
    }
}
