//! Text reports and figures for convergence on sets and operators.

use super::plot::{Axis, Figure, Ink, Mark, Panel};
use super::predict::{format_relative_note, format_relative_title};
use super::{MAX_NAME_WIDTH, Report, Table, escape_unprintable, format_thousands, truncate_middle};
use crate::converge::{Errors, StringConvergence};

impl StringConvergence {
    fn unit_name(&self) -> &str {
        if self.change_at.is_some() { "questions" } else { "strings" }
    }

    /// Plots the cumulative squared error and KL divergence with their bounds, and the posterior.
    pub fn figure(&self) -> Figure {
        let curves = &self.curves;
        let build_panel = |title: &str, y: &str| {
            let (x, y) = (format!("{} seen", self.unit_name()), Axis::from_zero(y));
            match self.change_at {
                Some(n) => Panel::new(title, Axis::linear(x), y).with(
                    "",
                    Ink::Guide,
                    Mark::VerticalRule(n as f64),
                ),
                None => Panel::new(title, Axis::log(x), y),
            }
        };
        let build_bound_mark = |get_bound: fn(&Errors) -> f64| match Vec::from_iter(
            curves.iter_errors().map(|(n, errors)| (n, get_bound(&errors))),
        ) {
            points if points.len() == 1 => Mark::Points(points),
            points => Mark::Steps(points),
        };
        let kind = if self.change_at.is_some() { "Answers" } else { "A set" };
        let error_panel =
            build_panel(&format!("{kind} from {}", curves.input), "summed squared error");
        let error_panel =
            curves.add_mean(error_panel, |errors| (errors.squared_error, errors.squared_error_se));
        let divergence_panel = build_panel("Divergence from the source", "summed KL (bits)");
        let divergence_panel =
            curves.add_mean(divergence_panel, |errors| (errors.kl_bits, errors.kl_bits_se));
        let posterior_panel = curves.add_weights(build_panel(
            &format_relative_title("Posterior", &curves.relative_to),
            "weight",
        ));
        let panels = [
            error_panel.with("k ln 2", Ink::Series(1), build_bound_mark(|errors| errors.bound)),
            divergence_panel.with("k", Ink::Series(1), build_bound_mark(|errors| errors.kl_bound)),
            posterior_panel,
        ];
        Figure::stacked(panels.map(|panel| panel.aspect(0.3)))
    }

    fn format_details(&self) -> Option<String> {
        let (n, errors) = self.curves.iter_errors().last()?;
        let margin =
            errors.squared_error_se.map(|standard_error| format!(" ± {:.3}", 2.0 * standard_error));
        let change_note = self.change_at.map(|n| {
            format!(
                " The domain changes after question {}, and k grows.",
                format_thousands(n as u64)
            )
        });
        let mut checkpoints = self.curves.build_checkpoint_table();
        checkpoints.header[1] = "bits/string".into();
        Some(format!(
            "{}: over {} {} the squared error sums to {:.3}{}, and its expectation is below \
             k ln 2 = {:.3}.\nTrials: {}. Alphabet: {}.{}\n{}\n{checkpoints}\n",
            escape_unprintable(&truncate_middle(&self.curves.input, MAX_NAME_WIDTH)),
            format_thousands(n as u64),
            self.unit_name(),
            errors.squared_error,
            margin.unwrap_or_default(),
            errors.bound,
            format_thousands(self.curves.trials as u64),
            self.curves.alphabet,
            change_note.unwrap_or_default(),
            format_relative_note(&self.curves.relative_to),
        ))
    }
}

impl Report for StringConvergence {
    fn to_table(&self) -> Table {
        self.curves.to_table()
    }

    fn text(reports: &[Self]) -> String {
        reports.iter().filter_map(Self::format_details).collect::<Vec<_>>().join("\n")
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        reports.as_array().map(|[report]| report.figure())
    }
}
