//! Pen traces, written `x y;x y;…` in a table's cell.

use super::Table;
use super::text::quote_text;
use crate::error::Result;

/// The path of a pen, centred on 0 and scaled so that its longer side is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// Each point's x, y and cumulative arc length.
    points: Vec<[f32; 3]>,
}

fn parse_point(text: &str) -> Option<[f64; 2]> {
    let mut numbers = text.split_whitespace().map(|word| word.parse::<f64>().ok());
    let point = [numbers.next()??, numbers.next()??];
    (numbers.next().is_none() && point.iter().all(|coordinate| coordinate.is_finite()))
        .then_some(point)
}

fn split_points(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(';').filter(|text| !text.trim().is_empty())
}

impl Trace {
    /// Creates the path through `points`. An empty slice gives a single point.
    pub fn new(points: &[[f64; 2]]) -> Self {
        let points = if points.is_empty() { &[[0.0; 2]] } else { points };
        let [(x, width), (y, height)] = [0, 1].map(|axis| {
            let halves = points.iter().map(|point| point[axis] / 2.0);
            let low = halves.clone().fold(f64::MAX, f64::min);
            let high = halves.fold(f64::MIN, f64::max);
            (low + high, high - low)
        });
        let half_extent = width.max(height).max(f64::MIN_POSITIVE);
        let normalise = |offset: f64| (offset / half_extent / 2.0) as f32;
        let mut path: Vec<[f32; 3]> = Vec::with_capacity(points.len());
        for point in points {
            let (x, y) = (normalise(point[0] - x), normalise(point[1] - y));
            let arc_length = path.last().map_or(0.0, |previous| {
                previous[2] + compute_norm(x - previous[0], y - previous[1])
            });
            path.push([x, y, arc_length]);
        }
        Self { points: path }
    }

    /// Returns the bit patterns of the coordinates, as a key for sorting or hashing.
    pub(crate) fn coordinate_bits(&self) -> impl Iterator<Item = u32> {
        self.points.iter().flat_map(|point| [point[0].to_bits(), point[1].to_bits()])
    }

    /// Returns the point at `fraction` of the total arc length.
    fn interpolate_point(&self, fraction: f32) -> [f32; 2] {
        let arc_length = fraction.clamp(0.0, 1.0) * self.points[self.points.len() - 1][2];
        let next = self.points.partition_point(|point| point[2] < arc_length);
        let (from, to) = (self.points[next.saturating_sub(1)], self.points[next]);
        let segment_fraction = (arc_length - from[2]) / (to[2] - from[2]).max(f32::MIN_POSITIVE);
        [0, 1].map(|axis| from[axis] + segment_fraction * (to[axis] - from[axis]))
    }

    /// Returns `count` points at equal arc-length intervals, each as x, y and the unit direction
    /// vector. Directions are computed from these points only, so finer detail is discarded.
    pub fn resample(&self, count: usize) -> Vec<[f32; 4]> {
        let last_index = count.saturating_sub(1);
        let points = Vec::from_iter(
            (0..count).map(|index| self.interpolate_point(index as f32 / last_index.max(1) as f32)),
        );
        let sample = |index: usize| {
            let (from, to) = (points[index.saturating_sub(1)], points[last_index.min(index + 1)]);
            let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
            let step = compute_norm(dx, dy).max(1e-9);
            [points[index][0], points[index][1], dx / step, dy / step]
        };
        (0..count).map(sample).collect()
    }
}

fn compute_norm(dx: f32, dy: f32) -> f32 {
    (dx * dx + dy * dy).sqrt()
}

impl Table {
    /// Returns whether most cells of `column` start with two valid points.
    pub(crate) fn has_traces(&self, column: usize) -> bool {
        if self.array(column).is_some() {
            return false;
        }
        let cells = (0..self.row_count()).filter_map(|row| self.cell(row, column));
        let is_trace =
            |cell: &&str| split_points(cell).take(2).filter_map(parse_point).count() == 2;
        2 * cells.clone().filter(is_trace).count() > cells.count()
    }

    /// Parses the traces in `column`. A missing cell gives a single point.
    pub fn parse_traces(&self, column: usize) -> Result<Vec<Trace>> {
        let parse_row = |row| {
            let parse_or_error = |text| {
                parse_point(text).ok_or_else(|| {
                    let message =
                        format!("{} is no point; write a trace as x y;x y;…", quote_text(text));
                    self.make_cell_error(row, column, message)
                })
            };
            let points =
                split_points(self.cell(row, column).unwrap_or_default()).map(parse_or_error);
            Ok(Trace::new(&points.collect::<Result<Vec<_>>>()?))
        };
        (0..self.row_count()).map(parse_row).collect()
    }
}
