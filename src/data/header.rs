//! The part of a program that states the element type and the shape of its output.

use super::{Sequence, Shape, Spelling};
use crate::bits::{BitReader, BitWriter};
use crate::error::{Error, Result};

/// The element type and the shape of a sequence, in a prefix code.
///
/// A flat sequence's header is the codeword of its [`Spelling`]. Any other has a tag that no
/// spelling has, the shape, and then that codeword.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    spelling: Spelling,
    /// The result of [`get_stated_shape`].
    shape: Option<Shape>,
}

/// Returns the shape of `sequence`, unless it is flat. The first dimension is set to 0 if the
/// length, which every code states, determines it.
fn get_stated_shape(sequence: &Sequence) -> Option<Shape> {
    sequence.non_flat_shape().map(|shape| shape.slice(0..0).unwrap_or_else(|| shape.clone()))
}

fn get_given_spelling(given: Option<&Sequence>) -> &Spelling {
    given.map_or(&Spelling::Bytes, Sequence::spelling)
}

impl Header {
    /// Creates the header of `sequence`.
    pub fn new(sequence: &Sequence) -> Self {
        Self { spelling: sequence.spelling().clone(), shape: get_stated_shape(sequence) }
    }

    /// Returns the element type.
    pub fn spelling(&self) -> &Spelling {
        &self.spelling
    }

    /// Writes the header conditional on that of `given`. An equal spelling or shape takes one bit.
    pub fn write(&self, given: Option<&Sequence>, out: &mut BitWriter) {
        let given_spelling = get_given_spelling(given);
        if let Some(shape) = &self.shape {
            Spelling::write_shape_tag(given_spelling, out);
            let is_equal = given.and_then(get_stated_shape).map(|other| other == *shape);
            is_equal.into_iter().for_each(|bit| out.write_bit(bit));
            if is_equal != Some(true) {
                write_shape(shape, out);
            }
        }
        self.spelling.write_given(given_spelling, out);
    }

    /// Decodes the output of [`write`](Self::write).
    pub fn read(given: Option<&Sequence>, input: &mut BitReader) -> Result<Self> {
        let given_spelling = get_given_spelling(given);
        if let Some(spelling) = Spelling::read_unless_shape_tag(given_spelling, input)? {
            return Ok(Self { spelling, shape: None });
        }
        let shape = match given.and_then(get_stated_shape) {
            Some(given_shape) if input.read_bit()? => given_shape,
            _ => read_shape(input)?,
        };
        Ok(Self { spelling: Spelling::read_given(given_spelling, input)?, shape: Some(shape) })
    }

    /// Returns the symbols that a code `decoded`, in the shape that the header states.
    pub fn restore_shape(&self, decoded: Sequence) -> Result<Sequence> {
        let shape = match &self.shape {
            None => Shape::flat(decoded.len()),
            Some(shape) => shape.slice(0..decoded.len()).unwrap_or_else(|| shape.clone()),
        };
        decoded.with_shape(shape).map_err(Error::not_a_program)
    }
}

/// Writes the channel count, the rank and the dimensions after the first. The first follows only if
/// one of those is 0.
fn write_shape(shape: &Shape, out: &mut BitWriter) {
    let (first, others) = shape.dimensions().split_at(1);
    out.write_natural(shape.channel_count() as u64 - 1);
    out.write_natural(others.len() as u64);
    for &size in others.iter().chain(first.iter().filter(|_| others.contains(&0))) {
        // No size is 1, so 0, 2, 3, … are written as 0, 1, 2, …
        out.write_natural(size.saturating_sub(1) as u64);
    }
}

fn read_shape(input: &mut BitReader) -> Result<Shape> {
    let read_size = |input: &mut BitReader| {
        input.read_bounded_natural(usize::MAX - 1).map(|code| code + usize::from(code > 0))
    };
    let channel_count = input.read_bounded_natural(usize::MAX - 1)? + 1;
    let other_count = input.read_bounded_natural(Shape::MAX_RANK - 1)?;
    let mut dimensions = (0..other_count).map(|_| read_size(input)).collect::<Result<Vec<_>>>()?;
    dimensions.insert(0, if dimensions.contains(&0) { read_size(input)? } else { 0 });
    Shape::new(dimensions, channel_count).map_err(Error::not_a_program)
}
