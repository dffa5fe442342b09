//! Decodes an input into symbols over an alphabet that does not depend on the data.

use std::io::{BufReader, Cursor, Read};
use std::sync::{Arc, OnceLock};

use super::advice::{suggest_sample_type, suggest_word_range};
use super::buffered::{check_fixed_alphabet, decode_buffered, extract_bases};
use super::format::{check_banner, describe_unequal_widths, select_format};
use super::limited_reader::LimitedReader;
use super::{End, Tester};
use crate::data::InputFormat::{self, *};
use crate::data::{MAX_BYTES, Reading, Sequence, Source, Spelling};
use crate::error::{Error, Result};
use crate::io::text::skip_lines;
use crate::io::{Detector, SymbolStream, is_npy, parse_npy, starts_with_uuid};
use crate::message::{Message, Parameter, message};

/// The number of bytes used for format detection.
const HEAD_SIZE: usize = 1 << 12;

pub struct Input<'a> {
    /// The input format, specified by the user or detected from the first bytes.
    pub format: InputFormat,
    pub spelling: Spelling,
    /// Sentences on anything else that reading did.
    pub notes: Vec<Message>,
    /// Another way to read the input, for the report of a rejection.
    pub advice: Option<Message>,
    /// Whether hexadecimal was auto-detected, which requires all words to have the same width.
    is_detected_hex: bool,
    symbols: SymbolSource<'a>,
    stop_reason: Arc<OnceLock<End>>,
}

enum SymbolSource<'a> {
    Stream(Box<SymbolStream<Box<dyn Read + 'a>>>),
    /// Tables, arrays, media, FASTQ and tokens are read fully into memory.
    Buffered(Sequence),
}

impl<'a> Input<'a> {
    pub fn open(tester: &'a Tester, source: &'a Source) -> Result<Self> {
        let (reading, name) = (&tester.reading, source.name());
        if source.has_values() {
            if tester.limit.is_some_and(|limit| limit < source.size_hint()) {
                return Err(make_truncation_error().with_context(name));
            }
            return Self::from_buffer(reading, source);
        }
        let limited_reader = LimitedReader::open(source, tester.limit, &tester.progress)?;
        let stop_reason = limited_reader.stop_reason.clone();
        let mut reader: Box<dyn Read> = Box::new(limited_reader);
        let load_source = |reader| -> Result<Source> {
            Ok(Source::Memory { name: name.clone(), bytes: read_all(reader, &name, &stop_reason)? })
        };
        let is_whole_format = matches!(reading.form, Some(Array | Image | Audio | Fastq | Tokens));
        if reading.column.is_some() || is_whole_format && reading.dtype.is_none() {
            let reading = set_buffered_format(reading);
            check_fixed_alphabet(&reading).map_err(|error| error.with_context(&name))?;
            return Self::from_buffer(&reading, &load_source(reader)?);
        }

        let (mut head, mut notes) = (Vec::new(), Vec::new());
        let read_head = |reader: &mut Box<dyn Read + 'a>, head: &mut Vec<u8>| match reader
            .take((HEAD_SIZE - head.len()) as u64)
            .read_to_end(head)
        {
            Err(error) if stop_reason.get().is_none() => Err(Error::io(&name)(error)),
            _ if head.is_empty() && stop_reason.get() == Some(&End::Interrupted) => {
                Err(Error::Interrupted)
            }
            _ => Ok(()),
        };
        read_head(&mut reader, &mut head)?;
        let is_textual =
            reading.form.is_some_and(|format| format != Bytes) && reading.dtype.is_none();
        if is_textual && is_compressed(&head) {
            let file = load_source(Box::new(Cursor::new(std::mem::take(&mut head)).chain(reader)))?;
            let (content, note) = file.load_content()?;
            notes.extend(note);
            let bytes = match content {
                Source::Memory { bytes, .. } => bytes,
                other => other.read()?,
            };
            reader = Box::new(Cursor::new(bytes));
            read_head(&mut reader, &mut head)?;
        }
        if is_npy(&head)
            && reading.dtype.is_none()
            && matches!(reading.form, None | Some(Ints | Numbers))
        {
            let bytes = read_all(Cursor::new(head).chain(reader), &name, &stop_reason)?;
            let array = parse_npy(bytes).map_err(|error| error.with_context(&name))?;
            let source = Source::Array { name: name.clone(), array };
            return Ok(Self {
                notes,
                ..Self::from_buffer(&set_buffered_format(reading), &source)?
            });
        }
        if reading.table.skip_lines > 0 {
            let mut lines = BufReader::new(Cursor::new(head).chain(reader));
            head = match skip_lines(&mut lines, reading.table.skip_lines) {
                Err(error) if stop_reason.get().is_none() => return Err(Error::io(&name)(error)),
                bom => bom.unwrap_or_default().into(),
            };
            reader = Box::new(lines);
            read_head(&mut reader, &mut head)?;
        }
        let input = Self::from_stream(tester, head, reader, stop_reason.clone());
        let mut input = input.map_err(|error| error.with_context(&name))?;
        input.notes.splice(..0, notes);
        Ok(input)
    }

    /// Streams `head` and then `reader`.
    fn from_stream(
        tester: &Tester,
        head: Vec<u8>,
        reader: Box<dyn Read + 'a>,
        stop_reason: Arc<OnceLock<End>>,
    ) -> Result<Self> {
        let reading = &tester.reading;
        let is_truncated = head.len() == HEAD_SIZE || stop_reason.get().is_some();
        let implied_format = reading.resolve_stream_format()?;
        let is_detected = reading.form.is_none() && implied_format == Bytes;
        let format =
            if is_detected { select_format(tester, &head, is_truncated)? } else { implied_format };
        let detector = Detector::new(&head, is_truncated, None);
        let text = detector.get_complete_text();
        if matches!(reading.form, Some(Bits | Digits | Hex | Ints | Base64)) {
            check_banner(reading, format, text)?;
        }
        let advice = match (format, reading.range) {
            (Bytes, None) => suggest_sample_type(&head, None)
                .map(|advice| message!("If the samples are wider than a byte, give {}.", advice)),
            (Bits | Hex, None) => {
                suggest_word_range(text, format).map(|advice| message!("Note that {}.", advice))
            }
            _ => None,
        };
        let note = (format == Bits && starts_with_uuid(text)).then(|| {
            "Each UUID is read as its 122 random bits, without version and variant.".into()
        });
        let reader = Box::new(Cursor::new(head).chain(reader)) as Box<dyn Read>;
        let form = reading.form.or(is_detected.then_some(format));
        let stream = Reading { form, ..reading.clone() }.stream(reader)?;
        Ok(Self {
            format,
            // Of FASTA, only the four bases are tested.
            spelling: if format == Fasta { Spelling::Dna } else { stream.spelling().clone() },
            notes: Vec::from_iter(note),
            advice,
            is_detected_hex: is_detected && format == Hex,
            symbols: SymbolSource::Stream(Box::new(stream)),
            stop_reason,
        })
    }

    /// Reads all of a `source` that is in memory.
    fn from_buffer(reading: &Reading, source: &Source) -> Result<Self> {
        let mut reading =
            if reading.column.is_some() { set_buffered_format(reading) } else { reading.clone() };
        if reading.form != Some(Tokens) {
            reading = reading.resolve_defaults(source)?;
        }
        check_fixed_alphabet(&reading).map_err(|error| error.with_context(source.name()))?;
        let decoded = decode_buffered(&reading, source)?;
        Ok(Self {
            format: reading.form.unwrap_or(Ints),
            spelling: decoded.sequence.spelling().clone(),
            notes: decoded.provenance.input_notes,
            advice: None,
            is_detected_hex: false,
            symbols: SymbolSource::Buffered(decoded.sequence),
            stop_reason: Arc::default(),
        })
    }

    /// Appends the [bytes](Sequence::bytes) of the next symbols. Returns the reason if the input
    /// has ended.
    pub fn read_symbols(&mut self, bytes: &mut Vec<u8>) -> Result<Option<End>> {
        let stream = match &mut self.symbols {
            SymbolSource::Stream(stream) => stream,
            SymbolSource::Buffered(sequence) => {
                bytes.extend(sequence.bytes());
                return Ok(Some(End::Input));
            }
        };
        let end = match stream.next_block() {
            Ok(Some(block)) if self.format == Fasta => {
                bytes.extend(extract_bases(block)?);
                None
            }
            Ok(Some(block)) => {
                bytes.extend(block.bytes());
                None
            }
            Ok(None) => Some(End::Input),
            Err(error) => Some(*self.stop_reason.get().ok_or(error)?),
        };
        let widths =
            stream.word_widths().filter(|widths| self.is_detected_hex && widths.word_count > 0);
        match widths.is_some_and(|widths| widths.common_width().is_none()) {
            true => Err(Error::invalid(describe_unequal_widths(""))),
            false => Ok(end),
        }
    }
}

/// Returns whether `head` has the signature of a compressed file. A signature alone never unpacks.
fn is_compressed(head: &[u8]) -> bool {
    const SIGNATURE_SIZE: usize = 8;
    !matches!(Source::text(&head[..head.len().min(SIGNATURE_SIZE)]).load_content(), Ok((_, None)))
}

/// Returns `reading` with the format of a column or a `.npy` file, which is integers by default.
fn set_buffered_format(reading: &Reading) -> Reading {
    let implied_format = match reading {
        Reading { alphabet: Some(_), .. } => Symbols,
        Reading { bins: Some(_), .. } => Numbers,
        _ => Ints,
    };
    Reading { form: reading.form.or(Some(implied_format)), ..reading.clone() }
}

fn make_truncation_error() -> Error {
    let limit = Parameter::new("limit");
    Error::invalid(message!(
        "tables, arrays, media, tokens and compressed files are read in full; drop {}, or give fewer rows",
        limit
    ))
}

/// Reads all bytes of the input called `name`.
fn read_all(reader: impl Read, name: &str, stop_reason: &OnceLock<End>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let result = reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    result.map_err(|error| match stop_reason.get() {
        None => Error::io(name)(error),
        Some(End::Interrupted) => Error::Interrupted,
        Some(_) => make_truncation_error().with_context(name),
    })?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::limit("the input reaches the limit of 4 GiB; give fewer rows")
            .with_context(name));
    }
    Ok(bytes)
}
