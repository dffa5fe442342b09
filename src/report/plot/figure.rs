//! The description of a figure: its panels, axes and marks.

/// An (x, y) pair.
pub type Point = (f64, f64);

/// A grid of panels, with the width of a page's text block.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// The panels, in row-major order.
    pub panels: Vec<Panel>,
    /// The number of panels per row.
    pub column_count: usize,
}

/// One pair of axes and the series plotted on them.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    pub(super) aspect: f64,
}

/// An axis label and scale type. The range is computed from the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(super) label: String,
    pub(super) kind: AxisKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum AxisKind {
    Linear,
    FromZero,
    Log,
    Categories(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Series {
    pub(super) name: String,
    pub(super) ink: Ink,
    pub(super) mark: Mark,
}

/// A style: a colour and a marker shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// The n-th style of a colour-blind-safe sequence. The first 35 are distinct.
    Series(usize),
    /// Grey, for thresholds and other reference lines.
    Guide,
    /// One of [`SHADE_COUNT`] levels from light to dark, for magnitudes.
    Shade(usize),
}

/// The number of [`Ink::Shade`]s.
pub const SHADE_COUNT: usize = 7;

/// A plot element.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// Points joined by straight lines.
    Line(Vec<Point>),
    /// A step function that keeps each point's y until the next point's x.
    Steps(Vec<Point>),
    /// A marker at each point.
    Points(Vec<Point>),
    /// Markers with labels, which are positioned to avoid overlaps.
    Labelled(Vec<(Point, String)>),
    /// A lightly shaded area between two curves, as (x, low y, high y).
    Band(Vec<(f64, f64, f64)>),
    /// Horizontal bars from the y axis to each point, each with an annotation at its end.
    Bars(Vec<(Point, String)>),
    /// Unit squares centred on the points, for a heat map.
    Cells(Vec<Point>),
    /// A dashed line at this y.
    HorizontalRule(f64),
    /// A dashed line at this x.
    VerticalRule(f64),
}

impl Axis {
    /// A linear axis fitted to the data range. `label` should include the unit.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: AxisKind::Linear }
    }

    /// A linear axis that includes 0.
    pub fn from_zero(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: AxisKind::FromZero }
    }

    /// A logarithmic axis.
    pub fn log(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: AxisKind::Log }
    }

    /// A categorical axis with `names` at the coordinates 0, 1, 2, …, from the left or from the
    /// top.
    pub fn categories(names: impl IntoIterator<Item = String>) -> Self {
        Self { label: String::new(), kind: AxisKind::Categories(names.into_iter().collect()) }
    }
}

impl Panel {
    /// Creates a panel with no series.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new(), aspect: 0.55 }
    }

    /// Adds a mark on top of the others. The legend lists it unless `name` is empty.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, ink: Ink, mark: Mark) -> Self {
        self.series.push(Series { name: name.into(), ink, mark });
        self
    }

    /// Sets the data area's height as a fraction of the panel's width. Ignored if the y axis is
    /// categorical.
    #[must_use]
    pub fn aspect(self, aspect: f64) -> Self {
        Self { aspect, ..self }
    }
}

impl From<Panel> for Figure {
    fn from(panel: Panel) -> Self {
        Self::stacked([panel])
    }
}

impl Figure {
    /// Creates a figure with `panels` in one column.
    pub fn stacked(panels: impl IntoIterator<Item = Panel>) -> Self {
        Self { panels: panels.into_iter().collect(), column_count: 1 }
    }
}
