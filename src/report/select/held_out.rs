//! The figure of a selection with its error on held-out rows that have target values.

use crate::report::plot::{Axis, Figure, Ink, Mark, Panel, Point};
use crate::select::{Score, Selection};

impl Selection {
    /// Returns the [`figure`](Self::figure), with a panel for the held-out error in `scores` below
    /// the description lengths.
    pub fn build_figure_with_scores(&self, scores: &[(usize, Score)]) -> Figure {
        let mut figure = self.figure();
        let Some((_, first_score)) = scores.first() else { return figure };
        let axis_label = match first_score {
            Score::Labels { .. } => "wrong answers (%)",
            Score::Numbers { .. } => "root mean squared error",
        };
        let to_point = |&(size, score): &(usize, Score)| match score {
            Score::Labels { accuracy, .. } => (size as f64, 100.0 * (1.0 - accuracy)),
            Score::Numbers { error, .. } => (size as f64, error),
        };
        let points: Vec<Point> = scores.iter().map(to_point).collect();
        let use_log_axis = points.iter().all(|point| point.1 > 0.0);
        let y = if use_log_axis { Axis::log(axis_label) } else { Axis::from_zero(axis_label) };
        let panel =
            Panel::new("Error on new data, which the choice never saw", self.build_size_axis(), y)
                .with("", Ink::Series(0), Mark::Line(points.clone()))
                .with("", Ink::Series(0), Mark::Points(points))
                .with("winner", Ink::Guide, Mark::VerticalRule(self.best.size as f64));
        figure.panels.insert(figure.panels.len().min(2), panel.aspect(0.4));
        figure
    }
}
