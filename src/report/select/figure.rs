//! The figure of a selection: code lengths against model size, and the fit.

use crate::report::plot::{Axis, Figure, Ink, Mark, Panel, Point};
use crate::report::{MAX_NAME_WIDTH, truncate_middle};
use crate::select::{Candidate, Fit, Selection};

/// The maximum number of observations plotted. Larger data is subsampled at a fixed stride.
const MAX_POINTS: usize = 2000;

/// Sizes or totals that span more than this factor get a logarithmic axis.
const LOG_AXIS_RATIO: f64 = 100.0;

impl Selection {
    /// Plots code lengths against model size, each total's excess over the minimum, and the fit if
    /// there is one.
    pub fn figure(&self) -> Figure {
        let length_panels = self
            .rival
            .is_some()
            .then(|| [self.build_components_panel(), self.build_totals_panel()]);
        let fit = self.compute_fit().map(|fit| self.build_fit_panel(fit));
        Figure::stacked(
            length_panels.into_iter().flatten().chain(fit).map(|panel| panel.aspect(0.4)),
        )
    }

    pub(super) fn build_size_axis(&self) -> Axis {
        let sizes = || self.candidates.iter().map(|candidate| candidate.size as f64);
        let use_log_axis =
            sizes().all(|size| size > 0.0) && sizes().any(|size| size > LOG_AXIS_RATIO);
        if use_log_axis { Axis::log(&self.unit) } else { Axis::linear(&self.unit) }
    }

    /// Returns (size, `get_bits`) for the best candidate of each size. `candidates` must be sorted
    /// best first.
    fn compute_curve<'a>(
        candidates: impl IntoIterator<Item = &'a Candidate>,
        get_bits: impl Fn(&Candidate) -> f64,
    ) -> Vec<Point> {
        let mut best = Vec::from_iter(candidates);
        best.sort_by_key(|candidate| candidate.size);
        best.dedup_by_key(|candidate| candidate.size);
        best.iter().map(|candidate| (candidate.size as f64, get_bits(candidate))).collect()
    }

    /// Groups the candidates by kind. If sizes repeat, the kind is the first word of the model's
    /// name.
    fn group_by_kind(&self) -> Vec<(&str, Vec<&Candidate>)> {
        let has_duplicate_sizes =
            Self::compute_curve(&self.candidates, |_| 0.0).len() < self.candidates.len();
        let mut groups: Vec<(&str, Vec<_>)> = Vec::new();
        for candidate in &self.candidates {
            let kind_name =
                candidate.model.split(' ').next().filter(|_| has_duplicate_sizes).unwrap_or("");
            match groups.iter_mut().find(|group| group.0 == kind_name) {
                Some(group) => group.1.push(candidate),
                None => groups.push((kind_name, vec![candidate])),
            }
        }
        groups
    }

    fn build_components_panel(&self) -> Panel {
        let name = truncate_middle(&self.input, MAX_NAME_WIDTH / 2);
        let title = [name, self.best.model.clone()].join(": ");
        let (_, group) = self.group_by_kind().swap_remove(0);
        let build_line = |get_bits: fn(&Candidate) -> f64| {
            Mark::Line(Self::compute_curve(group.clone(), get_bits))
        };
        let baseline_bits = self.rival.as_ref().map_or(f64::NAN, |baseline| baseline.bits.as_f64());
        let best_point = vec![(self.best.size as f64, self.best.total_bits)];
        // On a linear axis, a much longer baseline would flatten the curves.
        let use_log_axis = baseline_bits > LOG_AXIS_RATIO / 2.0 * self.best.total_bits
            && group.iter().all(|candidate| candidate.data_bits > 0.0);
        let bits_axis = if use_log_axis { Axis::log("bits") } else { Axis::from_zero("bits") };
        Panel::new(title.trim_start_matches(": "), self.build_size_axis(), bits_axis)
            .with("model", Ink::Series(2), build_line(|candidate| candidate.model_bits))
            .with("data", Ink::Series(1), build_line(|candidate| candidate.data_bits))
            .with("total", Ink::Series(0), build_line(|candidate| candidate.total_bits))
            .with("winner", Ink::Series(0), Mark::Points(best_point))
            .with("rival", Ink::Guide, Mark::HorizontalRule(baseline_bits))
    }

    fn build_totals_panel(&self) -> Panel {
        let min_total_bits =
            self.candidates.iter().map(|candidate| candidate.total_bits).fold(f64::MAX, f64::min);
        let excess_axis = Axis::log("1 + bits above the least total");
        let panel =
            Panel::new("How far each candidate is behind", self.build_size_axis(), excess_axis);
        self.group_by_kind().into_iter().enumerate().fold(panel, |panel, (index, (name, group))| {
            let points =
                Self::compute_curve(group, |candidate| 1.0 + candidate.total_bits - min_total_bits);
            let ink = Ink::Series(index);
            panel.with("", ink, Mark::Line(points.clone())).with(name, ink, Mark::Points(points))
        })
    }

    fn build_fit_panel(&self, fit: Fit) -> Panel {
        let Fit {
            axis_labels: [x, y],
            category_labels: names,
            observed,
            fitted,
            prediction_band: band,
        } = fit;
        let model = if names.is_empty() { Mark::Line(fitted) } else { Mark::Points(fitted) };
        let x = if names.is_empty() { Axis::linear(x) } else { Axis::categories(names) };
        let y = if band.is_empty() { Axis::from_zero(y) } else { Axis::linear(y) };
        let mut panel = Panel::new(format!("The fit: {}", self.best.model), x, y);
        if !band.is_empty() {
            panel = panel.with("95% interval", Ink::Series(1), Mark::Band(band));
        }
        if !observed.is_empty() {
            let subsample = observed.iter().copied().step_by(observed.len().div_ceil(MAX_POINTS));
            panel = panel.with("data", Ink::Series(0), Mark::Points(subsample.collect()));
        }
        panel.with("model", Ink::Series(1), model)
    }
}
