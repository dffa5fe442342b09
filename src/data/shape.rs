//! The dimensions and channels of a sequence or an array.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Dimensions, slowest first, and the number of channels at each position. Elements are in C order
/// with the channels interleaved, so an RGB image is height × width with 3 channels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    dimensions: Vec<usize>,
    channel_count: usize,
}

impl Shape {
    /// The maximum number of dimensions, the same as NumPy's.
    pub const MAX_RANK: usize = 64;

    /// Creates a shape of at most [`MAX_RANK`](Self::MAX_RANK) `dimensions`, which may be 0, and at
    /// least one channel. A scalar has no dimensions.
    pub fn new(dimensions: impl Into<Vec<usize>>, channel_count: usize) -> Result<Self> {
        let shape = Self { dimensions: dimensions.into(), channel_count };
        let (rank, max_rank) = (shape.dimensions.len(), Self::MAX_RANK);
        if rank > max_rank {
            return Err(Error::limit(format!(
                "the shape has {rank} dimensions; the limit is {max_rank}"
            )));
        }
        if channel_count == 0 {
            return Err(Error::invalid("the channel count is 0; a shape needs at least 1"));
        }
        // Zeros are skipped, so that no partial product can overflow either.
        if shape.iter_sizes().filter(|&size| size > 0).try_fold(1, usize::checked_mul).is_none() {
            return Err(Error::limit(format!("the element count of the shape {shape} overflows")));
        }
        Ok(shape)
    }

    /// Creates the shape with one dimension, `length`, and one channel.
    pub fn flat(length: usize) -> Self {
        Self { dimensions: vec![length], channel_count: 1 }
    }

    /// Returns the size of each dimension, slowest first.
    pub fn dimensions(&self) -> &[usize] {
        &self.dimensions
    }

    /// Returns the number of elements at each position.
    pub fn channel_count(&self) -> usize {
        self.channel_count
    }

    /// Returns the product of the dimensions and the channel count.
    pub fn element_count(&self) -> usize {
        self.iter_sizes().product()
    }

    /// Returns whether at most one of the dimensions and the channel count differs from 1.
    pub fn is_flat(&self) -> bool {
        self.iter_sizes().filter(|&size| size != 1).count() <= 1
    }

    fn iter_sizes(&self) -> impl Iterator<Item = usize> {
        self.dimensions.iter().copied().chain([self.channel_count])
    }

    /// Drops the dimensions of size 1.
    pub(super) fn squeeze(mut self) -> Self {
        self.dimensions.retain(|&size| size != 1);
        self
    }

    /// Returns the number of elements in one step of the first dimension.
    pub(super) fn stride(&self) -> usize {
        self.iter_sizes().skip(1).product()
    }

    /// Returns the shape of the elements in `range`, if they are whole steps of the first dimension.
    pub(super) fn slice(&self, range: Range<usize>) -> Option<Self> {
        let (stride, mut shape) = (self.stride(), self.clone());
        *shape.dimensions.first_mut()? = range.len().checked_div(stride)?;
        (range.start.is_multiple_of(stride) && range.end.is_multiple_of(stride)).then_some(shape)
    }
}

impl fmt::Display for Shape {
    /// Writes, for example, `512 × 768 with 3 channels`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = Vec::from_iter(self.dimensions.iter().map(usize::to_string));
        f.write_str(&if sizes.is_empty() { "()".into() } else { sizes.join(" × ") })?;
        match self.channel_count {
            1 => Ok(()),
            count => write!(f, " with {count} channels"),
        }
    }
}
