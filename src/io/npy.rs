//! Parses NumPy `.npy` files.

use std::io::{self, Read};

use crate::data::text::quote_text;
use crate::data::{Array, Buffer, ByteOrder, ElementType, MAX_BYTES, Shape, Source};
use crate::error::{Error, Result};

const MAGIC: &[u8] = b"\x93NUMPY";

/// The maximum header length, the same as NumPy's.
const MAX_HEADER_BYTES: usize = 10_000;

/// Returns whether `bytes` start with the `.npy` magic string.
pub fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

impl ElementType {
    /// Parses a NumPy type descriptor, such as `<f8`: the `str` attribute of a `dtype`.
    pub fn parse_descriptor(descriptor: &str) -> Result<(Self, ByteOrder)> {
        let (byte_order, code) = match descriptor.split_at_checked(1) {
            Some(("<", code)) => (ByteOrder::Little, code),
            Some((">", code)) => (ByteOrder::Big, code),
            Some(("=" | "|", code)) => (ByteOrder::NATIVE, code),
            _ => (ByteOrder::NATIVE, descriptor),
        };
        let element_type = match code {
            "b1" => Self::Bool,
            "i1" => Self::I8,
            "i2" => Self::I16,
            "i4" => Self::I32,
            "i8" => Self::I64,
            "u1" => Self::U8,
            "u2" => Self::U16,
            "u4" => Self::U32,
            "u8" => Self::U64,
            "f2" => Self::F16,
            "f4" => Self::F32,
            "f8" => Self::F64,
            _ => {
                return Err(Error::invalid(format!(
                    "arrays of type {} are not supported; convert to integers, or use a.astype(float)",
                    quote_text(descriptor)
                )));
            }
        };
        Ok((element_type, byte_order))
    }
}

/// The entries of the Python dictionary in a header.
struct NpyHeader<'a> {
    descriptor: &'a str,
    is_fortran_order: bool,
    dimensions: Vec<usize>,
}

/// The unparsed suffix of a header. Each method first skips whitespace.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    /// Consumes `token`, if it is next.
    fn consume(&mut self, token: &str) -> Option<()> {
        self.0.trim_ascii_start().strip_prefix(token).map(|rest| self.0 = rest)
    }

    fn parse_string(&mut self) -> Option<&'a str> {
        let quote = ["'", "\""].into_iter().find(|quote| self.consume(quote).is_some())?;
        let (string, rest) = self.0.split_once(quote)?;
        self.0 = rest;
        Some(string)
    }

    fn parse_boolean(&mut self) -> Option<bool> {
        self.consume("True").map(|()| true).or_else(|| self.consume("False").map(|()| false))
    }

    /// Parses an integer. Python 2 appends `L` to a long one.
    fn parse_size(&mut self) -> Option<usize> {
        let text = self.0.trim_ascii_start();
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest.strip_prefix('L').unwrap_or(rest);
        digits.parse().ok()
    }

    /// Parses comma-separated items between the brackets `open` and `close`.
    fn parse_items<T>(
        &mut self,
        [open, close]: [&str; 2],
        mut parse_item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.consume(open)?;
        let mut items = Vec::new();
        while self.consume(close).is_none() {
            items.push(parse_item(self)?);
            if self.consume(",").is_none() {
                self.consume(close)?;
                break;
            }
        }
        Some(items)
    }
}

/// Parses a dictionary that has each of the three keys exactly once.
fn parse_header(header: &[u8]) -> Option<NpyHeader<'_>> {
    let mut cursor = Cursor(str::from_utf8(header).ok()?);
    let (mut descriptor, mut is_fortran_order, mut dimensions) = (None, None, None);
    let entries = cursor.parse_items(["{", "}"], |cursor| {
        let key = cursor.parse_string()?;
        cursor.consume(":")?;
        match key {
            "descr" => descriptor = Some(cursor.parse_string()?),
            "fortran_order" => is_fortran_order = Some(cursor.parse_boolean()?),
            "shape" => dimensions = Some(cursor.parse_items(["(", ")"], Cursor::parse_size)?),
            _ => return None,
        }
        Some(())
    })?;
    let header = NpyHeader {
        descriptor: descriptor?,
        is_fortran_order: is_fortran_order?,
        dimensions: dimensions?,
    };
    (entries.len() == 3 && cursor.0.trim_ascii().is_empty()).then_some(header)
}

fn make_corruption_error(message: &str) -> Error {
    Error::invalid(format!("the .npy file is corrupt: {message}"))
}

/// Splits `file` into the dictionary of its header and the data.
fn split_file(file: &[u8]) -> Result<(&[u8], &[u8])> {
    let (length, rest) = match file[MAGIC.len()..] {
        [1, 0, a, b, ref rest @ ..] => (u16::from_le_bytes([a, b]).into(), rest),
        [2 | 3, 0, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]) as usize, rest),
        [major, minor, _, _, _, _, ..] => {
            return Err(make_corruption_error(&format!("its version {major}.{minor} is unknown")));
        }
        _ => return Err(make_corruption_error("it ends inside its header")),
    };
    if length > MAX_HEADER_BYTES {
        return Err(Error::limit(
            "the .npy file is corrupt: its header is truncated, or extends past 10,000 bytes",
        ));
    }
    rest.split_at_checked(length).ok_or_else(|| make_corruption_error("its header is truncated"))
}

/// Reorders elements of `width` bytes from Fortran order, in which the first of `dimensions` is the
/// fastest, to C order.
fn transpose(data: &[u8], width: usize, dimensions: &[usize]) -> Vec<u8> {
    let mut stride = width;
    let strides = Vec::from_iter(dimensions.iter().map(|size| {
        let next_stride = stride.saturating_mul(*size);
        std::mem::replace(&mut stride, next_stride)
    }));
    let (mut transposed, mut offset) = (Vec::with_capacity(data.len()), 0);
    let mut indices = vec![0; dimensions.len()];
    while transposed.len() < data.len() {
        transposed.extend_from_slice(&data[offset..][..width]);
        for ((index, size), stride) in indices.iter_mut().zip(dimensions).zip(&strides).rev() {
            (*index, offset) = (*index + 1, offset + stride);
            if *index < *size {
                break;
            }
            (*index, offset) = (0, offset - size * stride);
        }
    }
    transposed
}

/// Parses `file`, for which [`is_npy`] holds.
pub fn parse_npy(file: Vec<u8>) -> Result<Array> {
    parse_buffer(file.into())
}

fn parse_buffer(mut file: Buffer) -> Result<Array> {
    let (header, data) = split_file(&file)?;
    // Only a structured type has more brackets than those of the dictionary and the shape.
    if header.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        let message = "arrays with named fields are not supported; save one field, such as a['x']";
        return Err(Error::limit(message));
    }
    let header = parse_header(header).ok_or_else(|| {
        make_corruption_error("its header is not a dictionary of descr, fortran_order and shape")
    })?;
    let (element_type, byte_order) = ElementType::parse_descriptor(header.descriptor)?;
    let (shape, width) = (Shape::new(header.dimensions, 1)?, element_type.byte_width());
    let byte_count = shape.element_count().saturating_mul(width);
    if data.len() != byte_count {
        let position = if data.len() < byte_count { "ends before" } else { "continues after" };
        return Err(make_corruption_error(&format!("it {position} its last element")));
    }
    if header.is_fortran_order {
        file = transpose(data, width, shape.dimensions()).into();
    } else {
        file.remove_prefix(file.len() - byte_count);
    }
    Array::from_buffer(file, element_type, byte_order, shape)
}

/// Reads `source` into huge pages, if it is a `.npy` file that is large enough to gain by them.
pub fn read_large_npy(source: &Source) -> Result<Option<Array>> {
    const MIN_BYTES: usize = 4 << 20;
    let size = source.size_hint() as usize;
    if !matches!(source, Source::File(_)) || !(MIN_BYTES..=MAX_BYTES).contains(&size) {
        return Ok(None);
    }
    let (mut reader, mut magic) = (source.open()?, [0; MAGIC.len()]);
    let mut read_file = || -> io::Result<_> {
        reader.read_exact(&mut magic)?;
        if !is_npy(&magic) {
            return Ok(None);
        }
        let mut file = Buffer::allocate_huge_pages(size)?;
        MAGIC.chain(&mut reader).read_exact(&mut file)?;
        Ok(Some(file))
    };
    let file = read_file().map_err(Error::io(source.name()))?;
    file.map(parse_buffer).transpose().map_err(|error| error.with_context(source.name()))
}

impl Array {
    /// Reads the `.npy` file in `source`.
    pub fn read(source: &Source) -> Result<Self> {
        match read_large_npy(source)? {
            Some(array) => Ok(array),
            None => parse_npy(source.read()?).map_err(|error| error.with_context(source.name())),
        }
    }
}
