//! Plot panels for convergence curves.

use super::plot::{Axis, Figure, Ink, Mark, Panel, Point};
use super::predict::format_relative_title;
use super::truncate_middle;
use crate::converge::{Convergence, Errors, HypothesisCurve};

/// The maximum number of hypotheses per panel, and of characters per legend entry.
const MAX_PLOTTED_HYPOTHESES: usize = 5;
const MAX_LEGEND_WIDTH: usize = 28;

/// Black, which no hypothesis uses.
const MIXTURE_STYLE: Ink = Ink::Series(6);

/// Returns a line through `points`, or a marker for a single point, where a line would be
/// invisible.
pub(super) fn build_curve_mark(points: Vec<Point>) -> Mark {
    if points.len() == 1 { Mark::Points(points) } else { Mark::Line(points) }
}

impl Convergence {
    /// For a source, plots the errors with their bounds, the posterior, Gács's ratio and bits per
    /// symbol. For a file, plots bits per symbol and the posterior.
    pub fn figure(&self) -> Figure {
        let mut figure = self.build_mixture_figure();
        figure.panels.extend(self.build_normalisation_panel(figure.column_count));
        figure
    }

    fn build_mixture_figure(&self) -> Figure {
        if self.iter_errors().next().is_none() {
            let rate_panel =
                self.build_rate_panel(format!("Code length along {}", self.input)).aspect(0.4);
            return Figure::stacked([rate_panel, self.build_posterior_panel().aspect(0.25)]);
        }
        let title = format!("Source {}", self.input);
        let panels = [
            self.build_squared_error_panel(title),
            self.build_divergence_panel(),
            self.build_posterior_panel(),
            self.build_ratio_panel(),
            self.build_rate_panel("Code length".into()),
            self.build_excess_rate_panel(),
        ];
        Figure { panels: panels.map(|panel| panel.aspect(0.5)).into(), column_count: 2 }
    }

    pub(super) fn iter_errors(&self) -> impl Iterator<Item = (f64, Errors)> {
        self.points.iter().filter_map(|point| Some((point.n as f64, point.errors?)))
    }

    fn build_empty_panel(title: impl Into<String>, y: Axis) -> Panel {
        Panel::new(title, Axis::log("symbols seen"), y)
    }

    /// Adds the mean from `get_mean` to `panel`, with a band of ± 2 standard errors.
    pub(super) fn add_mean(
        &self,
        panel: Panel,
        get_mean: impl Fn(&Errors) -> (f64, Option<f64>),
    ) -> Panel {
        let means = Vec::from_iter(self.iter_errors().map(|(n, errors)| (n, get_mean(&errors))));
        let band = means.iter().filter_map(|&(n, (mean, standard_error))| {
            standard_error.map(|standard_error| {
                (n, (mean - 2.0 * standard_error).max(0.0), mean + 2.0 * standard_error)
            })
        });
        let line = build_curve_mark(means.iter().map(|&(n, (mean, _))| (n, mean)).collect());
        let panel = panel.with("", Ink::Series(0), Mark::Band(band.collect()));
        panel.with(self.select_aggregate_label("mean ± 2 s.e."), Ink::Series(0), line)
    }

    /// Returns `label`, or "one trial" if there is only one trial to aggregate.
    fn select_aggregate_label<'a>(&self, label: &'a str) -> &'a str {
        if self.trials > 1 { label } else { "one trial" }
    }

    /// Adds the prior and family bounds to `panel`. `get_scale` returns the factor from squared
    /// error to the panel's unit.
    fn add_bounds(&self, panel: Panel, get_scale: impl Fn(&Errors) -> f64) -> Panel {
        let Some((_, first_errors)) = self.iter_errors().next() else { return panel };
        let rule = Mark::HorizontalRule(first_errors.prior_bound * get_scale(&first_errors));
        let panel = panel.with("bound by prior", Ink::Guide, rule);
        // Omit the family bound where it is far above the prior bound: it would flatten the curve.
        let family_bounds = self.iter_errors().filter_map(|(n, errors)| {
            let bound = errors.family_bound.filter(|&bound| bound < 1.25 * errors.prior_bound)?;
            Some((n, bound * get_scale(&errors)))
        });
        match Vec::from_iter(family_bounds) {
            points if points.len() >= self.points.len().min(2) => {
                panel.with("bound by family", Ink::Series(1), build_curve_mark(points))
            }
            _ => panel,
        }
    }

    fn build_squared_error_panel(&self, title: String) -> Panel {
        let panel = Self::build_empty_panel(title, Axis::from_zero("summed squared error"));
        self.add_bounds(
            self.add_mean(panel, |errors| (errors.squared_error, errors.squared_error_se)),
            |_| 1.0,
        )
    }

    fn build_divergence_panel(&self) -> Panel {
        let panel = Self::build_empty_panel(
            "Divergence from the source",
            Axis::from_zero("summed KL (bits)"),
        );
        let panel = self.add_mean(panel, |errors| (errors.kl_bits, errors.kl_bits_se));
        self.add_bounds(panel, |errors| errors.kl_bound / errors.bound)
    }

    /// Returns the name, style and curve of the source, of the user's models, of the two hypotheses
    /// with the lowest final rate, and of those with the highest peak weight.
    fn select_top_hypotheses(&self) -> impl Iterator<Item = (String, Ink, &HypothesisCurve)> {
        let get_final_rate = |hypothesis: &HypothesisCurve| {
            hypothesis.bits_per_symbol.last().copied().flatten().unwrap_or(f64::INFINITY)
        };
        let compute_max_weight =
            |hypothesis: &HypothesisCurve| hypothesis.weight.iter().copied().fold(0.0, f64::max);
        let (source_count, hypothesis_count) =
            (usize::from(self.entropy_rate.is_some()), self.hypotheses.len());
        let mut ranked = Vec::from_iter(&self.hypotheses);
        ranked[source_count..].sort_by(|a, b| get_final_rate(a).total_cmp(&get_final_rate(b)));
        ranked[hypothesis_count.min(source_count + 2)..]
            .sort_by(|a, b| compute_max_weight(b).total_cmp(&compute_max_weight(a)));
        ranked[source_count..].sort_by_key(|curve| !self.relative_to.contains(&curve.hypothesis));
        ranked.into_iter().take(MAX_PLOTTED_HYPOTHESES).enumerate().map(
            move |(rank, hypothesis)| {
                let name = if rank < source_count {
                    "source".into()
                } else {
                    truncate_middle(&hypothesis.hypothesis, MAX_LEGEND_WIDTH)
                };
                (name, Ink::Series(rank), hypothesis)
            },
        )
    }

    fn compute_points(&self, values: impl IntoIterator<Item = Option<f64>>) -> Vec<(f64, f64)> {
        self.points.iter().zip(values).filter_map(|(point, y)| Some((point.n as f64, y?))).collect()
    }

    fn build_posterior_panel(&self) -> Panel {
        self.add_weights(Self::build_empty_panel("Posterior", Axis::from_zero("weight")))
    }

    pub(super) fn add_weights(&self, panel: Panel) -> Panel {
        self.select_top_hypotheses().fold(panel, |panel, (name, ink, hypothesis)| {
            panel.with(
                name,
                ink,
                build_curve_mark(self.compute_points(hypothesis.weight.iter().copied().map(Some))),
            )
        })
    }

    fn build_ratio_panel(&self) -> Panel {
        let band =
            self.iter_errors().map(|(n, errors)| (n, errors.ratio[0], errors.ratio[2])).collect();
        let median = self.iter_errors().map(|(n, errors)| (n, errors.ratio[1])).collect();
        Self::build_empty_panel("Gács's ratio", Axis::log("mixture / source"))
            .with(
                if self.trials > 1 { "5% to 95% of trials" } else { "" },
                Ink::Series(0),
                Mark::Band(band),
            )
            .with("", Ink::Guide, Mark::HorizontalRule(1.0))
            .with(self.select_aggregate_label("median"), Ink::Series(0), build_curve_mark(median))
    }

    /// Adds a curve for each hypothesis, each code and the mixture. `compute_y` maps a point index
    /// and a rate to a y value. `in_legend[0]` enables the legend entries of the hypotheses, and
    /// `in_legend[1]` those of the others.
    fn add_rates(
        &self,
        mut panel: Panel,
        in_legend: [bool; 2],
        compute_y: impl Fn(usize, f64) -> Option<f64>,
    ) -> Panel {
        let to_points = |rates: &[Option<f64>]| {
            self.compute_points(
                rates.iter().enumerate().map(|(point_index, &rate)| compute_y(point_index, rate?)),
            )
        };
        let make_label =
            |name: &str, in_legend| if in_legend { name.to_owned() } else { String::new() };
        for (name, ink, hypothesis) in self.select_top_hypotheses() {
            panel = panel.with(
                make_label(&name, in_legend[0]),
                ink,
                build_curve_mark(to_points(&hypothesis.bits_per_symbol)),
            );
        }
        for (index, code_curve) in self.codes.iter().enumerate() {
            // Where every point was measured, the markers would overlap.
            let (rates, last_index) = (&code_curve.bits_per_symbol, self.points.len() - 1);
            let is_visible = |point_index: usize| {
                (last_index - point_index).is_multiple_of(2) || rates[point_index + 1].is_none()
            };
            let visible_rates = rates
                .iter()
                .enumerate()
                .map(|(point_index, rate)| rate.filter(|_| is_visible(point_index)));
            let points = to_points(&Vec::from_iter(visible_rates));
            let mut used_names =
                self.hypotheses.iter().map(|hypothesis| &*hypothesis.hypothesis).chain(["mixture"]);
            let suffix = if used_names.any(|name| name == code_curve.code) { " code" } else { "" };
            panel = panel.with(
                make_label(&(code_curve.code.clone() + suffix), in_legend[1]),
                Ink::Series(7 + index),
                Mark::Points(points),
            );
        }
        let mixture_rates =
            Vec::from_iter(self.points.iter().map(|point| Some(point.bits_per_symbol)));
        panel.with(
            make_label("mixture", in_legend[1]),
            MIXTURE_STYLE,
            build_curve_mark(to_points(&mixture_rates)),
        )
    }

    fn build_rate_panel(&self, title: String) -> Panel {
        // On short prefixes a code's header would dominate the y range. NaN leaves a gap in the
        // line.
        let max_rate = libm::log2(self.alphabet.alphabet().size() as f64) * 1.1 + 0.5;
        let title = format_relative_title(&title, &self.relative_to);
        let panel = Self::build_empty_panel(title, Axis::linear("bits a symbol"));
        let panel = self.add_rates(panel, [true, self.entropy_rate.is_none()], |_, rate| {
            Some(if rate <= max_rate { rate } else { f64::NAN })
        });
        let entropy = self.entropy_rate.map(Mark::HorizontalRule);
        entropy.into_iter().fold(panel, |panel, rule| panel.with("entropy rate", Ink::Guide, rule))
    }

    /// Plots each rate minus the source's rate. A log-log slope of −1 means that the total excess
    /// is bounded.
    fn build_excess_rate_panel(&self) -> Panel {
        let panel =
            Self::build_empty_panel("Code length above the source's", Axis::log("bits a symbol"));
        let source_rates = &self.hypotheses[0].bits_per_symbol;
        self.add_rates(panel, [false, true], |point_index, rate| {
            Some(rate - source_rates[point_index]?).filter(|&excess_rate| excess_rate > 1e-12)
        })
    }
}
