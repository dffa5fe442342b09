//! A finite sequence over any alphabet.

use std::ops::Range;

use super::{Alphabet, Shape, Spelling, Symbol};
use crate::error::{Error, Result};

/// The maximum size of one input: 4 GiB minus one byte.
pub const MAX_BYTES: usize = u32::MAX as usize;

/// A sequence of symbols, with their element type, which is a [`Spelling`], and their [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence {
    spelling: Spelling,
    alphabet: Alphabet,
    bytes: Vec<u8>,
    /// The shape without its unit dimensions, or `None` if it is flat.
    shape: Option<Box<Shape>>,
}

impl Sequence {
    /// A sequence of `symbols`, which must lie in the spelling's alphabet.
    pub fn new(spelling: Spelling, symbols: impl IntoIterator<Item = Symbol>) -> Result<Self> {
        let mut sequence = Self::empty(spelling);
        symbols.into_iter().try_for_each(|symbol| sequence.push(symbol))?;
        Ok(sequence)
    }

    /// Creates an empty sequence.
    pub fn empty(spelling: Spelling) -> Self {
        Self { alphabet: spelling.alphabet(), spelling, bytes: Vec::new(), shape: None }
    }

    /// The sequence whose [`bytes`](Self::bytes) are `bytes`.
    pub fn from_bytes(spelling: Spelling, bytes: Vec<u8>) -> Result<Self> {
        let sequence = Self { bytes, ..Self::empty(spelling) };
        if !sequence.bytes.len().is_multiple_of(sequence.alphabet.byte_width()) {
            return Err(Error::invalid("the bytes end inside a symbol"));
        }
        if sequence.alphabet != Alphabet::BYTES {
            sequence.iter().try_for_each(|symbol| sequence.validate_symbol(symbol))?;
        }
        Ok(sequence)
    }

    /// Returns the same symbols in `shape`, whose element count must be the length. Dimensions of
    /// size 1 are dropped, so n × 1 is flat.
    pub fn with_shape(self, shape: Shape) -> Result<Self> {
        let (expected_length, length) = (shape.element_count(), self.len());
        if expected_length != length {
            return Err(Error::invalid(format!(
                "the shape {shape} has {expected_length} elements, but the sequence has {length}"
            )));
        }
        Ok(Self { shape: (!shape.is_flat()).then(|| Box::new(shape.squeeze())), ..self })
    }

    fn validate_symbol(&self, symbol: Symbol) -> Result<()> {
        let max_symbol = self.alphabet.max_symbol();
        if symbol > max_symbol {
            return Err(Error::invalid(format!(
                "the symbol {symbol} is outside the alphabet 0..{max_symbol}"
            )));
        }
        Ok(())
    }

    /// Appends `symbol`, which must lie in the alphabet. The sequence becomes flat.
    #[inline]
    pub fn push(&mut self, symbol: Symbol) -> Result<()> {
        self.validate_symbol(symbol)?;
        match self.alphabet.byte_width() {
            1 => self.bytes_mut().push(symbol as u8),
            width => self.bytes_mut().extend_from_slice(&symbol.to_be_bytes()[8 - width..]),
        }
        Ok(())
    }

    /// Makes the sequence flat and returns its byte buffer. Callers must append only complete
    /// symbols of the alphabet.
    #[inline]
    pub(crate) fn bytes_mut(&mut self) -> &mut Vec<u8> {
        if self.shape.is_some() {
            self.shape = None;
        }
        &mut self.bytes
    }

    /// Returns the shape. A flat sequence has one dimension, its length, and one channel.
    pub fn shape(&self) -> Shape {
        self.shape.as_deref().cloned().unwrap_or_else(|| Shape::flat(self.len()))
    }

    /// Returns the shape, unless it is flat.
    pub(super) fn non_flat_shape(&self) -> Option<&Shape> {
        self.shape.as_deref()
    }

    /// Returns the symbol type.
    pub fn spelling(&self) -> &Spelling {
        &self.spelling
    }

    /// The symbols that could occur.
    pub fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.alphabet.byte_width()
    }

    /// Whether there are no symbols.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The symbols, each in [`Alphabet::byte_width`] bytes, most significant first.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The symbols in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Symbol> + DoubleEndedIterator + Clone {
        self.symbols(0..self.len())
    }

    /// Returns the symbols at the indices in `range`.
    pub fn symbols(
        &self,
        range: Range<usize>,
    ) -> impl ExactSizeIterator<Item = Symbol> + DoubleEndedIterator + Clone {
        let width = self.alphabet.byte_width();
        self.bytes[range.start * width..range.end * width].chunks_exact(width).map(|bytes| {
            match bytes {
                &[byte] => byte.into(),
                _ => bytes.iter().fold(0, |symbol, &byte| symbol << 8 | Symbol::from(byte)),
            }
        })
    }

    /// Returns a copy of the symbols at the indices in `range`. If `range` covers whole steps of the
    /// first dimension, the other dimensions and the channels are kept. Otherwise the copy is flat.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let width = self.alphabet.byte_width();
        Self {
            bytes: self.bytes[range.start * width..range.end * width].to_vec(),
            shape: (self.shape.as_ref().and_then(|shape| shape.slice(range)))
                .filter(|shape| !shape.is_flat())
                .map(|shape| Box::new(shape.squeeze())),
            ..Self::empty(self.spelling.clone())
        }
    }
}

impl From<Vec<u8>> for Sequence {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::empty(Spelling::Bytes) }
    }
}

impl From<&[u8]> for Sequence {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl From<&str> for Sequence {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}
