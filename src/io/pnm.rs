//! Parses Netpbm images: PBM, PGM and PPM, in text or binary.

use crate::data::{Array, ByteOrder, ElementType, Shape};
use crate::error::{Error, Result};

fn make_corruption_error(cause: &str) -> Error {
    Error::invalid(format!("the PNM image is truncated or corrupt: {cause}"))
}

/// Consumes whitespace and comments, and then a number of at most `max_digits`.
fn parse_number(rest: &mut &[u8], max_digits: usize) -> Result<usize> {
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        *rest =
            rest[memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..].trim_ascii_start();
    }
    let digit_count = rest.iter().take(max_digits).take_while(|byte| byte.is_ascii_digit()).count();
    let digits;
    (digits, *rest) = rest.split_at(digit_count);
    String::from_utf8_lossy(digits)
        .parse()
        .map_err(|_| make_corruption_error("a number is missing"))
}

/// Parses the image of `kind`, 1 to 6, from the bytes after its signature. In PBM, 1 is black.
pub fn parse_pnm(kind: u8, mut rest: &[u8]) -> Result<Array> {
    let mut parse_field = || parse_number(&mut rest, usize::MAX);
    let (is_bitmap, width, height) = (kind % 3 == 1, parse_field()?, parse_field()?);
    let max_value = if is_bitmap { 1 } else { parse_field()? };
    if width == 0 || !(1..=0xFFFF).contains(&max_value) {
        return Err(make_corruption_error("its width or its maximum value is out of range"));
    }
    let shape = Shape::new([height, width], if kind.is_multiple_of(3) { 3 } else { 1 })?;
    let element_type = if max_value > 255 { ElementType::U16 } else { ElementType::U8 };
    let (sample_count, sample_width) = (shape.element_count(), element_type.byte_width());
    // One whitespace byte precedes a binary raster.
    let get_raster = |byte_count: usize| {
        let raster = rest.get(1..).and_then(|raster| raster.get(..byte_count));
        raster.ok_or_else(|| make_corruption_error("it ends before its last pixel"))
    };
    let bytes = match kind {
        1..=3 => {
            let mut bytes = Vec::new();
            for _ in 0..sample_count {
                let sample = parse_number(&mut rest, if is_bitmap { 1 } else { usize::MAX })?;
                if sample > max_value {
                    return Err(make_corruption_error("a sample exceeds its maximum value"));
                }
                bytes.extend(&(sample as u16).to_be_bytes()[2 - sample_width..]);
            }
            bytes
        }
        4 => (get_raster(width.div_ceil(8) * height)?.chunks(width.div_ceil(8)))
            .flat_map(|row| (0..width).map(|x| row[x / 8] >> (7 - x % 8) & 1))
            .collect(),
        _ => get_raster(sample_count.saturating_mul(sample_width))?.to_vec(),
    };
    Array::new(bytes, element_type, ByteOrder::Big, shape)
}
