//! Renders a canvas as SVG or PNG with the plotters back ends.

use ab_glyph::Font;
use plotters::prelude::{BitMapBackend, Color, DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontTransform, IntoFont, RGBColor, WHITE};

use super::Point;
use super::canvas::{Anchor, Canvas, FONT, Shape, TEXT_COLOUR, Text, get_glyph_advance};
use crate::error::{Error, Result};

/// plotters uses integer coordinates, so each point is divided into this many units.
const UNITS_PER_POINT: f64 = 6.0;

/// The supersampling factor for anti-aliasing: a PNG pixel averages N × N units, which gives 216
/// dpi.
const UNITS_PER_PIXEL: usize = 2;

/// The maximum PNG height in points: about 20 pages, which take 750 MB to render.
const MAX_PNG_HEIGHT: f64 = 15_000.0;

/// Verdana has the same width as DejaVu Sans, so the layout remains valid with the fallback font.
const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

fn to_units(length: f64) -> i32 {
    (length * UNITS_PER_POINT).round() as i32
}

/// Converts `points` to units. A run of points with the same x is reduced to its first, minimum,
/// maximum and last, so a curve of any length has a few points per unit.
fn to_decimated_path(points: &[Point]) -> Vec<(i32, i32)> {
    let scaled: Vec<_> = points.iter().map(|&(x, y)| (to_units(x), to_units(y))).collect();
    let decimate = |run: &[(i32, i32)]| {
        [run.first(), run.iter().min(), run.iter().max(), run.last()].map(|point| point.copied())
    };
    let mut path = Vec::new();
    for run in scaled.chunk_by(|a, b| a.0 == b.0) {
        if run.len() <= 4 {
            path.extend(run)
        } else {
            path.extend(decimate(run).into_iter().flatten())
        }
    }
    path.dedup();
    path
}

/// Returns the page size in units, rounded up to an integer number of points.
fn compute_page_size(canvas: &Canvas) -> (u32, u32) {
    (to_units(canvas.width.ceil()) as u32, to_units(canvas.height.ceil()) as u32)
}

pub fn render_svg(canvas: &Canvas) -> Result<String> {
    let (mut document, (width, height)) = (String::new(), compute_page_size(canvas));
    let mut backend = SVGBackend::with_string(&mut document, (width, height));
    backend
        .draw_rect((0, 0), (width as i32, height as i32), &WHITE, true)
        .map_err(Error::internal)?;
    for shape in &canvas.shapes {
        match shape {
            Shape::Stroke { points, width, colour } => backend.draw_path(
                to_decimated_path(points),
                &colour.stroke_width(to_units(*width) as u32),
            ),
            Shape::Fill { corners, colour } => {
                backend.fill_polygon(to_decimated_path(corners), colour)
            }
            Shape::Text { text, position: at, anchor } => {
                let (alignment, rotation) = match anchor {
                    Anchor::Start => (HPos::Left, FontTransform::None),
                    Anchor::Middle => (HPos::Center, FontTransform::None),
                    Anchor::End => (HPos::Right, FontTransform::None),
                    Anchor::Vertical => (HPos::Center, FontTransform::Rotate270),
                };
                // plotters divides a font's size by 1.24.
                let font = (FONT_FAMILY, text.size * UNITS_PER_POINT * 1.24)
                    .into_font()
                    .transform(rotation);
                let style = font.color(&TEXT_COLOUR).pos(Pos::new(alignment, VPos::Center));
                backend.draw_text(&text.content, &style, (to_units(at.0), to_units(at.1)))
            }
        }
        .map_err(Error::internal)?;
    }
    backend.present().map_err(Error::internal)?;
    drop(backend);
    let size_in_units = format!(r#"width="{width}" height="{height}""#);
    let (width, height) = (canvas.width.ceil(), canvas.height.ceil());
    let size_in_points =
        format!(r#"width="{width}pt" height="{height}pt" stroke-linejoin="round""#);
    Ok(document.replacen(&size_in_units, &size_in_points, 1))
}

pub fn render_png(canvas: &Canvas) -> Result<Vec<u8>> {
    if canvas.height > MAX_PNG_HEIGHT {
        return Err(Error::invalid("the plot is too tall for a PNG; plot less, or as SVG"));
    }
    let (width, height) = compute_page_size(canvas);
    let mut supersampled = vec![u8::MAX; 3 * width as usize * height as usize];
    let mut backend = BitMapBackend::with_buffer(&mut supersampled, (width, height));
    for shape in &canvas.shapes {
        match shape {
            Shape::Stroke { points, width, colour } => {
                draw_polyline(&mut backend, points, *width, *colour)?
            }
            Shape::Fill { corners, colour } => {
                backend
                    .fill_polygon(to_decimated_path(corners), colour)
                    .map_err(Error::internal)?;
            }
            Shape::Text { text, position: at, anchor } => {
                draw_glyphs(&mut backend, text, *at, *anchor)
            }
        }
    }
    drop(backend);
    encode_png(&supersampled, width as usize).map_err(Error::internal)
}

/// Draws a polyline segment by segment with round joins. The joins of plotters produce spikes at
/// sharp angles.
fn draw_polyline(
    backend: &mut BitMapBackend,
    points: &[Point],
    width: f64,
    colour: RGBColor,
) -> Result<()> {
    let (path, width) = (to_decimated_path(points), to_units(width) as u32);
    for (index, segment) in path.windows(2).enumerate() {
        backend
            .draw_line(segment[0], segment[1], &colour.stroke_width(width))
            .map_err(Error::internal)?;
        if index > 0 {
            backend.draw_circle(segment[0], width / 2, &colour, true).map_err(Error::internal)?;
        }
    }
    Ok(())
}

/// Draws `text` glyph by glyph. plotters ignores side bearings, which makes letter spacing uneven.
fn draw_glyphs(backend: &mut BitMapBackend, text: &Text, origin: Point, anchor: Anchor) {
    /// The distance from the vertical centre of a digit to the baseline, in ems.
    const BASELINE_OFFSET: f64 = 0.35;
    let em = text.size * UNITS_PER_POINT;
    let scale = em as f32 * FONT.height_unscaled() / FONT.units_per_em().unwrap_or(1.0);
    let mut cursor_x = match anchor {
        Anchor::Start => 0.0,
        Anchor::Middle | Anchor::Vertical => -text.measure_width() * UNITS_PER_POINT / 2.0,
        Anchor::End => -text.measure_width() * UNITS_PER_POINT,
    };
    for character in text.content.chars() {
        let position = (cursor_x as f32, (BASELINE_OFFSET * em) as f32);
        cursor_x += get_glyph_advance(character) * em;
        let glyph = FONT.glyph_id(character).with_scale_and_position(scale, position);
        let Some(outline) = FONT.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            let (x, y) = (corner.x as i32 + x as i32, corner.y as i32 + y as i32);
            let (x, y) = if anchor == Anchor::Vertical { (y, -x) } else { (x, y) };
            let colour = TEXT_COLOUR.mix(coverage.min(1.0).into()).to_backend_color();
            // Drawing into memory cannot fail, and out-of-bounds pixels are skipped.
            let _ = backend.draw_pixel((to_units(origin.0) + x, to_units(origin.1) + y), colour);
        });
    }
}

/// Downsamples the RGB image `supersampled`, which is `width` units wide, and encodes it as PNG.
fn encode_png(supersampled: &[u8], width: usize) -> Result<Vec<u8>, png::EncodingError> {
    const N: usize = UNITS_PER_PIXEL;
    let mut pixels = Vec::with_capacity(supersampled.len() / (N * N));
    for rows in supersampled.chunks_exact(3 * width * N) {
        pixels.extend((0..width / N * 3).map(|index| {
            let first_offset = index / 3 * 3 * N + index % 3;
            let samples = (0..N * N).map(|sample_index| {
                rows[first_offset + 3 * (sample_index / N * width + sample_index % N)]
            });
            (samples.map(usize::from).sum::<usize>() / (N * N)) as u8
        }));
    }
    let mut png_bytes = Vec::new();
    let (width, height) = (width / N, supersampled.len() / (3 * width * N));
    let mut encoder = png::Encoder::new(&mut png_bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let pixels_per_metre = (UNITS_PER_POINT / N as f64 * 72.0 / 0.0254).round() as u32;
    let density = png::PixelDimensions {
        xppu: pixels_per_metre,
        yppu: pixels_per_metre,
        unit: png::Unit::Meter,
    };
    encoder.set_pixel_dims(Some(density));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(png_bytes)
}
