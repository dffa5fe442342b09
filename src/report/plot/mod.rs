//! Figures, described as data and rendered as SVG or PNG.
//!
//! ```
//! use kolmos::report::plot::{Axis, Figure, Ink, Mark, Panel};
//!
//! let panel = Panel::new("Decay", Axis::log("time (s)"), Axis::from_zero("error (bits)"))
//!     .with("measured", Ink::Series(0), Mark::Line(vec![(1.0, 8.0), (10.0, 3.0), (100.0, 1.0)]))
//!     .with("bound", Ink::Guide, Mark::HorizontalRule(9.0));
//! assert!(Figure::from(panel).svg()?.contains("time (s)"));
//! # Ok::<(), kolmos::Error>(())
//! ```
//!
//! A point that an axis cannot show (NaN, an infinity, or 0 on a log axis) is omitted, and leaves a
//! gap in a line. Legends are drawn outside the data area.

mod canvas;
mod figure;
mod file;
mod labels;
mod layout;
mod marks;
mod render;
mod scale;

pub use self::figure::{Axis, Figure, Ink, Mark, Panel, Point, SHADE_COUNT};
pub use self::file::PlotFile;
use crate::error::Result;

impl Figure {
    /// Renders the figure as an SVG document.
    pub fn svg(&self) -> Result<String> {
        render::render_svg(&layout::draw_figure(self))
    }

    /// Renders the figure as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        render::render_png(&layout::draw_figure(self))
    }
}
