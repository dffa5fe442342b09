//! Converts marks to shapes. A new `Mark` variant needs a match arm in `collect_extent_points`,
//! `draw` and `draw_swatch`.

use std::f64::consts::{PI, TAU};

use plotters::style::RGBColor;

use super::canvas::{Anchor, Canvas, Rect, Text};
use super::figure::{Ink, Mark, Point, SHADE_COUNT, Series};
use super::scale::Scale;

/// Okabe and Ito's colour-blind-safe palette, without yellow, which has low contrast on white.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x00, 0x00, 0x00),
];

/// A single-hue sequential palette, which is readable with any colour vision deficiency.
const BLUES: [RGBColor; SHADE_COUNT] = [
    RGBColor(0xE3, 0xEC, 0xF4),
    RGBColor(0xBD, 0xD6, 0xE9),
    RGBColor(0x8F, 0xBB, 0xDC),
    RGBColor(0x5B, 0x9B, 0xCB),
    RGBColor(0x2B, 0x77, 0xB4),
    RGBColor(0x0F, 0x50, 0x8C),
    RGBColor(0x06, 0x29, 0x55),
];

/// Markers as regular polygons of similar visual weight: (vertex count, radius, angle of the first
/// vertex).
const MARKERS: [(u32, f64, f64); 5] =
    [(20, 2.7, 0.0), (4, 3.3, PI / 4.0), (3, 3.6, 0.0), (4, 3.3, 0.0), (3, 3.6, PI)];

const LINE_WIDTH: f64 = 1.17;
const ANNOTATION_GAP: f64 = 3.0;

impl Ink {
    pub(super) fn colour(self) -> RGBColor {
        match self {
            Self::Series(index) => PALETTE[index % PALETTE.len()],
            Self::Guide => RGBColor(0x80, 0x80, 0x80),
            Self::Shade(index) => BLUES[index.min(SHADE_COUNT - 1)],
        }
    }

    fn to_tint(self) -> RGBColor {
        let RGBColor(red, green, blue) = self.colour();
        let lighten = |channel: u8| 255 - (255 - channel) / 5;
        RGBColor(lighten(red), lighten(green), lighten(blue))
    }

    fn draw_marker(self, canvas: &mut Canvas, (x, y): Point) {
        let index = if let Self::Series(index) = self { index } else { 0 };
        let (vertex_count, radius, start_angle) = MARKERS[index % MARKERS.len()];
        let vertex = |vertex| {
            let (sine, cosine) =
                libm::sincos(start_angle + TAU * f64::from(vertex) / f64::from(vertex_count));
            (x + radius * sine, y - radius * cosine)
        };
        canvas.fill((0..vertex_count).map(vertex).collect(), self.colour());
    }

    fn draw_dashed_line(self, canvas: &mut Canvas, from: Point, to: Point) {
        let dash_count = (libm::hypot(to.0 - from.0, to.1 - from.1) / 5.0).ceil();
        for dash_index in (0..dash_count as u32).map(f64::from) {
            let endpoints = [dash_index, dash_index + 0.6]
                .map(|offset| interpolate_point(from, to, offset / dash_count));
            canvas.stroke(endpoints, 0.83, self.colour());
        }
    }
}

/// Interpolates linearly between `from` and `to` by `fraction`.
pub fn interpolate_point(from: Point, to: Point, fraction: f64) -> Point {
    (from.0 + (to.0 - from.0) * fraction, from.1 + (to.1 - from.1) * fraction)
}

/// The transform from data coordinates to page coordinates.
pub struct Viewport {
    pub area: Rect,
    pub x: Scale,
    pub y: Scale,
    /// Whether y increases down the page, as on a categorical axis.
    pub is_y_inverted: bool,
}

impl Viewport {
    pub fn map_x(&self, x: f64) -> Option<f64> {
        Some(self.area.left + self.x.normalise(x)? * (self.area.right - self.area.left))
    }

    pub fn map_y(&self, y: f64) -> Option<f64> {
        let offset = self.y.normalise(y)? * (self.area.bottom - self.area.top);
        Some(if self.is_y_inverted { self.area.top + offset } else { self.area.bottom - offset })
    }

    pub fn map_point(&self, (x, y): Point) -> Option<Point> {
        self.map_x(x).zip(self.map_y(y))
    }
}

impl Mark {
    /// Returns the points that the axes must span. A rule has NaN for its missing coordinate.
    pub(super) fn collect_extent_points(&self) -> Vec<Point> {
        match self {
            Self::Line(points)
            | Self::Steps(points)
            | Self::Points(points)
            | Self::Cells(points) => points.clone(),
            Self::Labelled(points) | Self::Bars(points) => {
                points.iter().map(|entry| entry.0).collect()
            }
            Self::Band(spans) => spans.iter().flat_map(|&(x, a, b)| [(x, a), (x, b)]).collect(),
            Self::HorizontalRule(y) => vec![(f64::NAN, *y)],
            Self::VerticalRule(x) => vec![(*x, f64::NAN)],
        }
    }

    /// Returns how far the mark may extend past the right end of the x axis, in points.
    pub(super) fn measure_overhang(&self) -> f64 {
        let Self::Bars(bars) = self else { return 0.0 };
        bars.iter().map(|(_, annotation)| Text::new(annotation).measure_width()).fold(0.0, f64::max)
    }
}

impl Series {
    pub(super) fn draw(&self, canvas: &mut Canvas, viewport: &Viewport) {
        let (ink, Rect { left, top, right, bottom }) = (self.ink, viewport.area);
        match &self.mark {
            Mark::Line(points) => {
                draw_polyline(canvas, ink, points.iter().map(|&point| viewport.map_point(point)))
            }
            Mark::Steps(points) => {
                let step_vertices =
                    points.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1)]);
                draw_polyline(
                    canvas,
                    ink,
                    step_vertices
                        .chain(points.last().copied())
                        .map(|point| viewport.map_point(point)),
                );
            }
            Mark::Points(_) | Mark::Labelled(_) => {
                let positions = self
                    .mark
                    .collect_extent_points()
                    .into_iter()
                    .filter_map(|point| viewport.map_point(point));
                positions.for_each(|position| ink.draw_marker(canvas, position));
            }
            Mark::Band(spans) => {
                let edges = spans.iter().filter_map(|&(x, low, high)| {
                    let high = viewport.map_point((x, high))?;
                    Some((high, (high.0, viewport.map_y(low).unwrap_or(bottom))))
                });
                let (upper, lower): (Vec<_>, Vec<_>) = edges.unzip();
                canvas.fill(
                    upper.into_iter().chain(lower.into_iter().rev()).collect(),
                    ink.to_tint(),
                );
            }
            Mark::Bars(bars) => {
                for (point, annotation) in bars {
                    let Some((x, y)) = viewport.map_point(*point) else { continue };
                    let bar = Rect { left, right: x, ..Rect::from_centre((x, y), 0.0, 4.5) };
                    canvas.fill(bar.corners(), ink.colour());
                    canvas.draw_text(Text::new(annotation), (x + ANNOTATION_GAP, y), Anchor::Start);
                }
            }
            Mark::Cells(centres) => {
                for &(x, y) in centres {
                    let corners = Rect::from_centre((x, y), 0.5, 0.5).corners().into_iter();
                    canvas.fill(
                        corners.filter_map(|point| viewport.map_point(point)).collect(),
                        ink.colour(),
                    );
                }
            }
            Mark::HorizontalRule(y) => {
                viewport
                    .map_y(*y)
                    .into_iter()
                    .for_each(|y| ink.draw_dashed_line(canvas, (left, y), (right, y)));
            }
            Mark::VerticalRule(x) => {
                viewport
                    .map_x(*x)
                    .into_iter()
                    .for_each(|x| ink.draw_dashed_line(canvas, (x, top), (x, bottom)));
            }
        }
    }

    /// Draws the series's legend swatch in `area`.
    pub(super) fn draw_swatch(&self, canvas: &mut Canvas, area: Rect) {
        let (ink, centre) = (self.ink, area.centre());
        let (from, to) = ((area.left, centre.1), (area.right, centre.1));
        match self.mark {
            Mark::Line(_) | Mark::Steps(_) => canvas.stroke([from, to], LINE_WIDTH, ink.colour()),
            Mark::Points(_) | Mark::Labelled(_) => ink.draw_marker(canvas, centre),
            Mark::Band(_) => canvas.fill(area.corners(), ink.to_tint()),
            Mark::Bars(_) | Mark::Cells(_) => canvas.fill(area.corners(), ink.colour()),
            Mark::HorizontalRule(_) | Mark::VerticalRule(_) => {
                ink.draw_dashed_line(canvas, from, to)
            }
        }
    }
}

/// Draws a polyline through `positions`, with a gap at each `None`.
fn draw_polyline(canvas: &mut Canvas, ink: Ink, positions: impl Iterator<Item = Option<Point>>) {
    for run in positions.collect::<Vec<_>>().split(Option::is_none) {
        canvas.stroke(Vec::from_iter(run.iter().flatten().copied()), LINE_WIDTH, ink.colour());
    }
}
