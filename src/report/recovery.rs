//! Formats the rate of exact formula recovery as a table, text and a plot.

use super::plot::{Axis, Figure, Ink, Mark, Panel};
use super::{Cell, Report, Table};
use crate::select::dnf::{Recovery, RecoveryPoint};
use crate::universal::Distribution;

const DISTRIBUTIONS: [(Distribution, &str); 2] =
    [(Distribution::Simple, "simple"), (Distribution::Uniform, "uniform")];

impl Recovery {
    fn filter_points(&self, distribution: Distribution) -> impl Iterator<Item = &RecoveryPoint> {
        self.points.iter().filter(move |point| point.distribution == distribution)
    }

    fn build_panel(&self, title: &str, get_success_count: fn(&RecoveryPoint) -> usize) -> Panel {
        let y = Axis::from_zero(format!("exact in {} trials (%)", self.trials));
        let panel = Panel::new(title, Axis::log("examples"), y).aspect(0.6);
        DISTRIBUTIONS.into_iter().enumerate().fold(
            panel,
            |panel, (series_index, (distribution, name))| {
                let compute_percentage =
                    |point| 100.0 * get_success_count(point) as f64 / self.trials as f64;
                let curve = self
                    .filter_points(distribution)
                    .map(|point| (point.examples as f64, compute_percentage(point)));
                let (ink, curve) = (Ink::Series(series_index), Vec::from_iter(curve));
                panel.with("", ink, Mark::Line(curve.clone())).with(name, ink, Mark::Points(curve))
            },
        )
    }

    /// Plots each learner's percentage of exact recoveries against the number of examples.
    pub fn figure(&self) -> Figure {
        let panels = vec![
            self.build_panel("Li and Vitányi's monotone algorithm", |point| point.monotone),
            self.build_panel("select dnf", |point| point.selected),
        ];
        Figure { panels, column_count: 2 }
    }
}

impl Report for Recovery {
    fn to_table(&self) -> Table {
        Table::from_records(DISTRIBUTIONS.into_iter().flat_map(|(distribution, name)| {
            self.filter_points(distribution).map(move |point| {
                vec![
                    ("distribution", Cell::from(name)),
                    ("examples", point.examples.into()),
                    ("monotone", point.monotone.into()),
                    ("selected", point.selected.into()),
                    ("trials", self.trials.into()),
                ]
            })
        }))
    }

    fn text(reports: &[Self]) -> String {
        let format_report = |report: &Self| {
            format!(
                "Trials in which the formula was learnt exactly, by the algorithm for monotone \
                 formulas alone and as 'select dnf' selects:\n\n{}\n",
                report.to_table()
            )
        };
        reports.iter().map(format_report).collect()
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        reports.as_array().map(|[report]| report.figure())
    }
}
