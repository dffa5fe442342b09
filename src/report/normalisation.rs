//! The plot panel that compares normalised and unnormalised prediction.

use super::converge_figure::build_curve_mark;
use super::plot::{Axis, Ink, Panel};
use crate::converge::{Convergence, Normalisation};

impl Convergence {
    /// Plots the monotone machine's normalised and unnormalised log loss, for a figure with
    /// `column_count` columns. Returns `None` if the machine is not among the hypotheses.
    pub(super) fn build_normalisation_panel(&self, column_count: usize) -> Option<Panel> {
        let build_curve = |get_bits: fn(&Normalisation) -> f64| {
            build_curve_mark(
                self.normalisation.iter().map(|point| (point.n as f64, get_bits(point))).collect(),
            )
        };
        let (x, y) = (Axis::log("symbols seen"), Axis::log("summed log loss (bits)"));
        let panel = Panel::new("Normalising M", x, y)
            .with("unnormalised, M", Ink::Series(1), build_curve(|point| point.unnormalised_bits))
            .with("normalised, M′", Ink::Series(0), build_curve(|point| point.normalised_bits));
        (!self.normalisation.is_empty()).then(|| panel.aspect(0.25 * column_count as f64))
    }
}
