//! The textual forms of the type and the shape of raw samples.

use std::str::FromStr;

use super::{ByteOrder, ElementType, Shape};
use crate::error::{Error, Result};

/// The type of raw binary samples, written as in `u8`, `i16le` or `f32be`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleType {
    /// The type of each sample.
    pub element_type: ElementType,
    /// The order of its bytes.
    pub byte_order: ByteOrder,
}

impl FromStr for SampleType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        use ElementType::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let name = text.trim().to_uppercase();
        let parse = |element_type: ElementType| {
            let byte_order = match name.strip_prefix(&format!("{element_type:?}"))? {
                "LE" => ByteOrder::Little,
                "BE" => ByteOrder::Big,
                "" if element_type.byte_width() == 1 => ByteOrder::Little,
                _ => return None,
            };
            Some(Self { element_type, byte_order })
        };
        [U8, U16, U32, U64, I8, I16, I32, I64, F16, F32, F64]
            .into_iter()
            .find_map(parse)
            .ok_or_else(|| {
                Error::invalid(
                    "expected u, i or f, a width in bits, and le or be, as in u8, i16le or f32be",
                )
            })
    }
}

/// Parses dimensions such as `512x768x3`.
impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sizes = text.split(['x', 'X', '×', ',']).map(|size| size.trim().parse());
        let sizes = sizes.collect::<Result<Vec<_>, _>>();
        Self::new(sizes.map_err(|_| Error::invalid("expected dimensions, as in 512x768x3"))?, 1)
    }
}
