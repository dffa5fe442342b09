//! Shapes on a page. Coordinates are in typographic points from the top left corner.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};
use plotters::style::RGBColor;

use super::Point;
use crate::report::{escape_unprintable, truncate_middle};

pub static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("a valid font"));

/// The font size of all text except titles, in points.
pub const FONT_SIZE: f64 = 8.0;
pub const TEXT_COLOUR: RGBColor = RGBColor(0x22, 0x22, 0x22);

/// A rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    /// Creates the rectangle centred on (`x`, `y`) with the given `half_width` and `half_height`.
    pub fn from_centre((x, y): Point, half_width: f64, half_height: f64) -> Self {
        Self {
            left: x - half_width,
            top: y - half_height,
            right: x + half_width,
            bottom: y + half_height,
        }
    }

    pub fn corners(&self) -> Vec<Point> {
        let Self { left, top, right, bottom } = *self;
        vec![(left, top), (right, top), (right, bottom), (left, bottom)]
    }

    pub fn centre(&self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.left <= other.left
            && other.right <= self.right
            && self.top <= other.top
            && other.bottom <= self.bottom
    }
}

/// The alignment of text relative to its position. Text is always centred vertically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and rotated 90° anticlockwise.
    Vertical,
}

/// One line of text, without characters that are invalid in XML.
#[derive(Clone, Debug)]
pub struct Text {
    pub content: String,
    pub size: f64,
}

impl Text {
    pub fn new(content: &str) -> Self {
        Self { content: escape_unprintable(content), size: FONT_SIZE }
    }

    /// Truncates the middle of the text until its width is at most `max_width`.
    pub fn truncate_to_width(self, max_width: f64) -> Self {
        /// An upper bound on the number of characters that fit in the page width.
        const MAX_CHARACTERS: usize = 200;
        let truncate = |length| Self { content: truncate_middle(&self.content, length), ..self };
        (4..=MAX_CHARACTERS)
            .rev()
            .map(truncate)
            .find(|text| text.measure_width() <= max_width)
            .unwrap_or(truncate(3))
    }

    pub fn measure_width(&self) -> f64 {
        self.content.chars().map(get_glyph_advance).sum::<f64>() * self.size
    }
}

/// Returns the horizontal advance of `character`, in ems.
pub fn get_glyph_advance(character: char) -> f64 {
    (FONT.h_advance_unscaled(FONT.glyph_id(character)) / FONT.units_per_em().unwrap_or(1.0)).into()
}

#[derive(Clone, Debug)]
pub enum Shape {
    Stroke { points: Vec<Point>, width: f64, colour: RGBColor },
    Fill { corners: Vec<Point>, colour: RGBColor },
    Text { text: Text, position: Point, anchor: Anchor },
}

/// A list of shapes in drawing order.
#[derive(Clone, Debug, Default)]
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

impl Canvas {
    pub fn stroke(&mut self, points: impl Into<Vec<Point>>, width: f64, colour: RGBColor) {
        self.shapes.push(Shape::Stroke { points: points.into(), width, colour });
    }

    pub fn fill(&mut self, corners: Vec<Point>, colour: RGBColor) {
        self.shapes.push(Shape::Fill { corners, colour });
    }

    pub fn draw_text(&mut self, text: Text, position: Point, anchor: Anchor) {
        if !text.content.is_empty() {
            self.shapes.push(Shape::Text { text, position, anchor });
        }
    }
}
