//! Decodes images.

use std::fmt::{Debug, Display};
use std::io::Cursor;

use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;

use super::pnm::parse_pnm;
use crate::data::{Array, ByteOrder, ElementType, Shape};
use crate::error::{Error, Result};

/// The maximum size of the pixels that a decoder allocates on the word of a header.
const MAX_PIXEL_BYTES: usize = 256 << 20;

/// Returns the pixels of `file` as height × width with channels.
pub fn decode_image(file: &[u8]) -> Result<Array> {
    match file {
        [0x89, b'P', b'N', b'G', ..] => decode_png(file),
        [0xFF, 0xD8, ..] => decode_jpeg(file),
        [b'B', b'M', ..] => decode_bmp(file),
        [b'G', b'I', b'F', b'8', ..] => decode_gif(file),
        [b'P', kind @ b'1'..=b'6', rest @ ..] => parse_pnm(kind - b'0', rest),
        [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..] => {
            Err(Error::invalid("TIFF images are not supported; convert it to PNG"))
        }
        _ => Err(Error::invalid("the file is not a PNG, JPEG, PNM, BMP or GIF image")),
    }
}

fn make_corruption_error(format: &str, cause: impl Display) -> Error {
    let cause = cause.to_string();
    Error::invalid(format!("the {format} image is truncated or corrupt: {}", cause.trim()))
}

/// Allocates the pixels of an image, unless they exceed [`MAX_PIXEL_BYTES`].
fn allocate_pixels(
    format: &str,
    (width, height): (usize, usize),
    pixel_bytes: usize,
) -> Result<Vec<u8>> {
    match width.saturating_mul(height).saturating_mul(pixel_bytes) {
        byte_count @ ..=MAX_PIXEL_BYTES => Ok(vec![0; byte_count]),
        _ => Err(Error::limit(format!(
            "the {format} image of {width} × {height} pixels exceeds the limit of 256 MiB; crop it"
        ))),
    }
}

/// Returns the array of 8-bit `pixels`. If they are `from_palette`, which has no way to say so, it
/// omits an alpha that is always opaque, and keeps one channel if they are all grey.
fn build_array(
    mut pixels: Vec<u8>,
    (width, height): (usize, usize),
    channel_count: usize,
    from_palette: bool,
) -> Result<Array> {
    let mut kept_count = channel_count;
    if from_palette && channel_count >= 3 {
        let iter_pixels = || pixels.chunks_exact(channel_count);
        if iter_pixels().all(|pixel| pixel.get(3).is_none_or(|&alpha| alpha == 255)) {
            let is_grey = iter_pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
            kept_count = if is_grey { 1 } else { 3 };
        }
        let mut channels = (0..channel_count).cycle();
        pixels.retain(|_| channels.next() < Some(kept_count));
    }
    Array::new(pixels, ElementType::U8, ByteOrder::Big, Shape::new([height, width], kept_count)?)
}

fn make_animation_error(format: &str) -> Error {
    Error::invalid(format!("the {format} image has several frames; save one as a PNG image"))
}

fn decode_png(file: &[u8]) -> Result<Array> {
    let make_error = |cause| make_corruption_error("PNG", cause);
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(make_error)?;
    let png::Info { width, height, bit_depth, color_type, animation_control, .. } = *reader.info();
    if animation_control.is_some_and(|control| control.num_frames > 1) {
        return Err(make_animation_error("PNG"));
    }
    let (size, channel_count) =
        ((width as usize, height as usize), reader.output_color_type().0.samples());
    let mut pixels =
        allocate_pixels("PNG", size, channel_count * (bit_depth as usize).div_ceil(8))?;
    reader.next_frame(&mut pixels).and_then(|_| reader.finish()).map_err(make_error)?;
    let is_indexed = color_type == png::ColorType::Indexed;
    match bit_depth as u8 {
        16 => {
            let shape = Shape::new([size.1, size.0], channel_count)?;
            return Array::new(pixels, ElementType::U16, ByteOrder::Big, shape);
        }
        // The expansion scaled the samples to 0..255.
        depth @ ..8 if !is_indexed => pixels.iter_mut().for_each(|sample| *sample >>= 8 - depth),
        _ => {}
    }
    build_array(pixels, size, channel_count, is_indexed)
}

/// Returns options under which damage is an error, and only [`allocate_pixels`] limits the size.
fn create_strict_options() -> DecoderOptions {
    DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
}

fn decode_jpeg(file: &[u8]) -> Result<Array> {
    let make_error = |cause| make_corruption_error("JPEG", cause);
    let options = create_strict_options();
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers().map_err(make_error)?;
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let colorspace = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colorspace));
    let (size, channel_count) =
        (decoder.dimensions().unwrap_or_default(), colorspace.num_components());
    let mut pixels = allocate_pixels("JPEG", size, channel_count)?;
    decoder.decode_into(&mut pixels).map_err(make_error)?;
    build_array(pixels, size, channel_count, false)
}

fn decode_bmp(file: &[u8]) -> Result<Array> {
    fn make_error(cause: impl Debug) -> Error {
        make_corruption_error("BMP", format_args!("{cause:?}"))
    }
    let mut decoder =
        zune_bmp::BmpDecoder::new_with_options(ZCursor::new(file), create_strict_options());
    decoder.decode_headers().map_err(make_error)?;
    // The decoder pads some truncated files, so the size in the header is checked here.
    let stated_size = file[2..].first_chunk().map_or(0, |&size| u32::from_le_bytes(size));
    if file.len() < stated_size as usize {
        return Err(make_corruption_error("BMP", "it ends before its last pixel"));
    }
    let size = decoder.dimensions().unwrap_or_default();
    let channel_count = decoder.colorspace().map_or(1, |colorspace| colorspace.num_components());
    let mut pixels = allocate_pixels("BMP", size, channel_count)?;
    decoder.decode_into(&mut pixels).map_err(make_error)?;
    build_array(pixels, size, channel_count, true)
}

fn decode_gif(file: &[u8]) -> Result<Array> {
    let make_error = |cause| make_corruption_error("GIF", cause);
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(file).map_err(make_error)?;
    let frame = decoder.next_frame_info().map_err(make_error)?;
    let frame = frame.ok_or_else(|| make_corruption_error("GIF", "it has no frame"))?;
    let size = (frame.width.into(), frame.height.into());
    let mut pixels = allocate_pixels("GIF", size, 4)?;
    decoder.read_into_buffer(&mut pixels).map_err(make_error)?;
    if decoder.next_frame_info().map_err(make_error)?.is_some() {
        return Err(make_animation_error("GIF"));
    }
    build_array(pixels, size, 4, true)
}
