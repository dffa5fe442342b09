//! The options that say how an input is read as a sequence.

use std::num::NonZeroU64;

use super::{Interval, SampleType, Shape};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// The format in which a file encodes a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum InputFormat {
    /// The file as it is; with a range, one sample per byte.
    Bytes,
    /// The characters 0 and 1.
    Bits,
    /// Decimal digits, one symbol each.
    Digits,
    /// Hexadecimal digits, one symbol each; plain, or as xxd, od or hexdump print them.
    Hex,
    /// Integers between any separators, or a .npy file.
    Ints,
    /// Decimals, exactly as written, or a .npy file.
    Numbers,
    /// The bytes that base64 text encodes.
    Base64,
    /// Bases or amino acids in either case, without their headers.
    Fasta,
    /// The bases of sequencing reads, without their headers and qualities.
    Fastq,
    /// Characters, without line ends.
    Symbols,
    /// Words between spaces.
    Tokens,
    /// The values and the shape of a .npy file, a matrix in text, or raw samples.
    Array,
    /// The pixels of an image.
    Image,
    /// The samples of a WAV file.
    Audio,
}

impl std::fmt::Display for InputFormat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The layout of a table, where detection cannot settle it.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// Whether the first row holds the names of the columns.
    pub header: Option<bool>,
    /// The number of lines to ignore at the start.
    pub skip_lines: usize,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
}

/// How to read a source. By default the symbols are its bytes, or the values of an array or a
/// table.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The format in which the input encodes its sequence, so that its layout costs nothing.
    pub form: Option<InputFormat>,
    /// The values that could occur, both ends included.
    pub range: Option<Interval>,
    /// Quantise numbers into N bins of equal width, over `range` or else the data's own.
    pub bins: Option<NonZeroU64>,
    /// Quantise numbers into N bins of equal count.
    pub quantiles: Option<NonZeroU64>,
    /// Read this column of a table: a name, or else a position from 1.
    pub column: Option<String>,
    /// The layout of a table. Its `skip_lines` applies to any text.
    pub table: TableOptions,
    /// Read raw binary samples of this type.
    pub dtype: Option<SampleType>,
    /// The dimensions of raw samples, slowest first.
    pub shape: Option<Shape>,
    /// The characters that could occur.
    pub alphabet: Option<String>,
}

impl Reading {
    /// Creates options that set the input format to `format` and nothing else.
    pub fn from_format(format: InputFormat) -> Self {
        Self { form: Some(format), ..Self::default() }
    }

    /// Returns the explicit format, or else the one that the other options imply. Fails if an
    /// option is incompatible with it.
    pub(crate) fn resolve_format(&self) -> Result<InputFormat> {
        use InputFormat::{
            Array, Audio, Bits, Bytes, Digits, Hex, Image, Ints, Numbers, Symbols, Tokens,
        };
        self.check_conflicts()?;
        let options: [(_, _, &[InputFormat]); 8] = [
            ("alphabet", self.alphabet.is_some(), &[Symbols]),
            ("dtype", self.dtype.is_some(), &[Array, Ints, Numbers]),
            ("bins", self.bins.is_some(), &[Numbers, Array, Image, Audio]),
            ("quantiles", self.quantiles.is_some(), &[Numbers, Array, Image, Audio]),
            ("column", self.column.is_some(), &[Numbers, Ints, Symbols, Tokens, Array]),
            ("header", self.table.header.is_some(), &[Numbers, Ints, Symbols, Tokens, Array]),
            ("sheet", self.table.sheet.is_some(), &[Numbers, Ints, Symbols, Tokens, Array]),
            (
                "range",
                self.range.is_some(),
                &[Bytes, Bits, Digits, Hex, Ints, Numbers, Array, Image, Audio],
            ),
        ];
        let mut set_options = options.into_iter().filter(|&(_, is_set, _)| is_set).peekable();
        let format =
            self.form.or(set_options.peek().map(|(.., formats)| formats[0])).unwrap_or(Bytes);
        let Some((name, _, formats)) = set_options.find(|(.., formats)| !formats.contains(&format))
        else {
            return Ok(format);
        };
        let other_formats =
            String::from_iter(formats[1..].iter().map(|other| format!(", {other}")));
        Err(Error::invalid(message!(
            "{} does not apply to {}; it requires {}{other_formats}",
            Parameter::new(name),
            Parameter::with_value("as", format),
            Parameter::with_value("as", formats[0])
        )))
    }

    fn check_conflicts(&self) -> Result<()> {
        if self.bins.is_some() && self.quantiles.is_some() {
            let [bins, quantiles] = ["bins", "quantiles"].map(Parameter::new);
            return Err(Error::invalid(message!("give {} or {}, not both", bins, quantiles)));
        }
        if self.shape.is_some() && self.dtype.is_none() {
            return Err(Error::invalid(message!(
                "{} applies to raw samples; give their type, such as {}",
                Parameter::new("shape"),
                Parameter::with_value("dtype", "u8")
            )));
        }
        Ok(())
    }
}
