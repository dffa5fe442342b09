//! Arrays of binary numbers, as NumPy stores them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::float::{Float, Precision};
use super::{Buffer, Decimal, MAX_BYTES, Shape};
use crate::error::{Error, Result};

/// The type of an array's elements: a boolean of one byte, a signed or unsigned integer, or an
/// IEEE 754 float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant is named after its primitive type")]
pub enum ElementType {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl ElementType {
    /// Returns the number of bytes per element.
    pub const fn byte_width(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Returns whether the elements are floats.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

/// The order of the bytes within an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// The least significant byte first.
    Little,
    /// The most significant byte first.
    Big,
}

impl ByteOrder {
    /// The byte order of the target CPU.
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

/// The value of one element. A boolean is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub enum Element {
    Integer(i128),
    Float(Float),
}

impl Element {
    fn from_f16_bits(bits: u16) -> Self {
        Self::Float(Float::from_f16_bits(bits))
    }

    /// Returns the number that the element stands for. NaN and the infinities are errors, whose
    /// message ends with `suffix`.
    pub fn to_decimal(self, suffix: &str) -> Result<Decimal> {
        match self {
            Self::Integer(integer) => Ok(integer.into()),
            Self::Float(float) => (float.to_decimal())
                .ok_or_else(|| Decimal::make_parse_error(&float.value.to_string(), suffix)),
        }
    }

    /// Returns the `f64` nearest to the number that the element stands for.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float.to_f64(),
        }
    }

    /// Returns whether the element is NaN.
    #[inline]
    pub fn is_nan(self) -> bool {
        matches!(self, Self::Float(float) if float.value.is_nan())
    }
}

/// Elements of one type, with a shape. A clone shares the elements.
///
/// ```
/// use kolmos::data::{Array, ByteOrder, ElementType, Reading, Shape, Source};
///
/// let bytes = [0.1f32, 0.5, 0.2, 0.4].map(f32::to_le_bytes).concat();
/// let array = Array::new(bytes, ElementType::F32, ByteOrder::Little, Shape::new([2, 2], 1)?)?;
/// let sequence = Reading::default().read(&Source::Array { name: "a".into(), array })?;
/// assert_eq!(sequence.spelling().to_string(), "decimals 0.1..0.5");
/// assert_eq!(sequence.shape().dimensions(), [2, 2]);
/// # Ok::<(), kolmos::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Array {
    /// The elements in C order, each little-endian.
    bytes: Arc<Buffer>,
    element_type: ElementType,
    shape: Shape,
}

impl Array {
    /// Creates an array from the `bytes` of its elements in C order. Fails unless they exactly fill
    /// `shape`, are at most [`MAX_BYTES`], and are 0 or 1 if they are booleans.
    pub fn new(
        bytes: Vec<u8>,
        element_type: ElementType,
        byte_order: ByteOrder,
        shape: Shape,
    ) -> Result<Self> {
        Self::from_buffer(bytes.into(), element_type, byte_order, shape)
    }

    pub(crate) fn from_buffer(
        mut bytes: Buffer,
        element_type: ElementType,
        byte_order: ByteOrder,
        shape: Shape,
    ) -> Result<Self> {
        let (byte_count, width) = (bytes.len(), element_type.byte_width());
        if byte_count > MAX_BYTES {
            return Err(Error::limit("the array reaches the limit of 4 GiB; measure it in parts"));
        }
        let element_count = shape.element_count();
        if element_count.checked_mul(width) != Some(byte_count) {
            return Err(Error::invalid(format!(
                "the shape {shape} has {element_count} elements of {width} bytes, but the data has \
                 {byte_count} bytes"
            )));
        }
        if element_type == ElementType::Bool
            && let Some(index) = bytes.iter().position(|&byte| byte > 1)
        {
            let byte = bytes[index];
            return Err(Error::invalid(format!(
                "the boolean at index {index} is {byte}, not 0 or 1"
            )));
        }
        if byte_order == ByteOrder::Big {
            bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        Ok(Self { bytes: Arc::new(bytes), element_type, shape })
    }

    /// Returns the type of the elements.
    pub fn element_type(&self) -> ElementType {
        self.element_type
    }

    /// Returns the shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Returns the total size of the elements.
    pub(crate) fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// Returns the little-endian bytes of the element at `index`, in C order.
    pub(crate) fn element_bytes(&self, index: usize) -> &[u8] {
        let width = self.element_type.byte_width();
        &self.bytes[index * width..][..width]
    }

    /// Calls `visit` with each index from `start` and its element, in C order, until it fails. The
    /// loop is specialised for each element type.
    #[inline(always)]
    pub(crate) fn try_for_each<E>(
        &self,
        start: usize,
        mut visit: impl FnMut(usize, Element) -> Result<(), E>,
    ) -> Result<(), E> {
        macro_rules! visit_all {
            ($type:ty, $to_element:expr) => {
                for (&bytes, index) in self.bytes.as_chunks().0[start..].iter().zip(start..) {
                    visit(index, $to_element(<$type>::from_le_bytes(bytes).into()))?;
                }
            };
        }
        let to_float = |precision| move |value| Element::Float(Float { value, precision });
        match self.element_type {
            ElementType::Bool | ElementType::U8 => visit_all!(u8, Element::Integer),
            ElementType::U16 => visit_all!(u16, Element::Integer),
            ElementType::U32 => visit_all!(u32, Element::Integer),
            ElementType::U64 => visit_all!(u64, Element::Integer),
            ElementType::I8 => visit_all!(i8, Element::Integer),
            ElementType::I16 => visit_all!(i16, Element::Integer),
            ElementType::I32 => visit_all!(i32, Element::Integer),
            ElementType::I64 => visit_all!(i64, Element::Integer),
            ElementType::F16 => visit_all!(u16, Element::from_f16_bits),
            ElementType::F32 => visit_all!(f32, to_float(Precision::F32)),
            ElementType::F64 => visit_all!(f64, to_float(Precision::F64)),
        }
        Ok(())
    }

    /// Returns the element at `index`, in C order.
    pub(crate) fn element(&self, index: usize) -> Element {
        self.try_for_each(index, |_, element| Err(element)).expect_err("the index is in bounds")
    }

    /// Returns the elements in C order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Element> {
        (0..self.shape.element_count()).map(|index| self.element(index))
    }
}
