//! Text and CSV reports for convergence curves.

use super::predict::format_relative_note;
use super::{
    Cell, MAX_NAME_WIDTH, Report, Table, escape_unprintable, format_thousands, truncate_middle,
};
use crate::converge::{Convergence, Point};
use crate::message::Syntax;
use crate::report::plot::Figure;

fn to_real_cell(value: impl Into<Option<f64>>) -> Cell {
    value.into().map_or(Cell::Empty, |value| Cell::Real(value, 4))
}

impl Convergence {
    fn format_summary(&self, last_point: &Point) -> String {
        let (name, n) = (
            escape_unprintable(&truncate_middle(&self.input, MAX_NAME_WIDTH)),
            format_thousands(last_point.n as u64),
        );
        let rate = format!("{:.4} bits a symbol", last_point.bits_per_symbol);
        let (Some(errors), Some(entropy)) = (last_point.errors, self.entropy_rate) else {
            return format!(
                "{name}: the mixture takes {rate} over {n} symbols ({}).",
                self.alphabet
            );
        };
        let margin =
            errors.squared_error_se.map(|standard_error| format!(" ± {:.3}", 2.0 * standard_error));
        format!(
            "{name}: over {n} symbols the squared error sums to {:.3}{}, and its expectation is \
             at most {:.3}.\nThe mixture takes {rate}; the entropy rate is {entropy:.4}. \
             Trials: {}. Alphabet: {}.",
            errors.squared_error,
            margin.unwrap_or_default(),
            errors.bound,
            format_thousands(self.trials as u64),
            self.alphabet
        )
    }

    /// Tabulates the mixture at each power of ten and at the last point.
    pub(super) fn build_checkpoint_table(&self) -> Table {
        let is_checkpoint = |&(index, point): &(usize, &Point)| {
            10usize.pow(point.n.max(1).ilog10()) == point.n || index + 1 == self.points.len()
        };
        Table::from_records(self.points.iter().enumerate().filter(is_checkpoint).map(
            |(index, point)| {
                let mut record = vec![
                    ("n", point.n.into()),
                    ("bits/symbol", to_real_cell(point.bits_per_symbol)),
                ];
                record.extend(point.errors.iter().flat_map(|errors| {
                    [
                        ("squared error", to_real_cell(errors.squared_error)),
                        ("bound", to_real_cell(errors.bound)),
                        ("KL bits", to_real_cell(errors.kl_bits)),
                        ("KL bound", to_real_cell(errors.kl_bound)),
                    ]
                }));
                let top_hypothesis = self
                    .hypotheses
                    .iter()
                    .max_by(|a, b| a.weight[index].total_cmp(&b.weight[index]));
                record.extend(top_hypothesis.into_iter().flat_map(|curve| {
                    let name = Cell::Text(truncate_middle(&curve.hypothesis, MAX_NAME_WIDTH / 2));
                    [("leader", name), ("posterior", to_real_cell(curve.weight[index]))]
                }));
                record
            },
        ))
    }

    /// Tabulates the best hypotheses, the user's models and all codes at `point_index`.
    fn build_ranking_table(&self, point_index: usize) -> Table {
        const MAX_DISPLAYED_HYPOTHESES: usize = 12;
        let mut hypotheses = Vec::from_iter(&self.hypotheses);
        let rate = |rate: Option<f64>| rate.unwrap_or(f64::INFINITY);
        hypotheses.sort_by(|a, b| {
            rate(a.bits_per_symbol[point_index]).total_cmp(&rate(b.bits_per_symbol[point_index]))
        });
        let hypotheses = hypotheses.into_iter().enumerate().filter(|(rank, curve)| {
            *rank < MAX_DISPLAYED_HYPOTHESES || self.relative_to.contains(&curve.hypothesis)
        });
        let hypotheses = hypotheses.map(|(_, curve)| {
            (
                &curve.hypothesis,
                curve.bits_per_symbol[point_index],
                Some(curve.prior_bits),
                Some(curve.weight[point_index]),
            )
        });
        let codes = self
            .codes
            .iter()
            .map(|curve| (&curve.code, curve.bits_per_symbol[point_index], None, None));
        Table::from_records(hypotheses.chain(codes).map(|(name, rate, prior_bits, weight)| {
            vec![
                ("hypothesis or code", Cell::Text(truncate_middle(name, MAX_NAME_WIDTH))),
                ("bits/symbol", to_real_cell(rate)),
                ("prior bits", prior_bits.map(|bits| Cell::Real(bits, 0)).into()),
                ("posterior", to_real_cell(weight)),
            ]
        }))
    }
}

impl Report for Convergence {
    /// Returns one row per point. Each hypothesis and code adds columns named after it.
    fn to_table(&self) -> Table {
        let hypotheses = self.hypotheses.iter().flat_map(|curve| {
            ["weight", "bits_per_symbol"].map(|field| format!("{field} {}", curve.hypothesis))
        });
        let codes = self.codes.iter().map(|curve| format!("bits_per_symbol code {}", curve.code));
        let column_names: Vec<_> = hypotheses.chain(codes).collect();
        Table::from_records(self.points.iter().enumerate().map(|(index, point)| {
            let mut record = vec![
                ("n", point.n.into()),
                ("bits_per_symbol", to_real_cell(point.bits_per_symbol)),
            ];
            record.extend(point.errors.iter().flat_map(|errors| {
                [
                    ("squared_error", to_real_cell(errors.squared_error)),
                    ("squared_error_se", to_real_cell(errors.squared_error_se)),
                    ("kl_bits", to_real_cell(errors.kl_bits)),
                    ("kl_bits_se", to_real_cell(errors.kl_bits_se)),
                    ("bound", to_real_cell(errors.bound)),
                    ("kl_bound", to_real_cell(errors.kl_bound)),
                    ("prior_bound", to_real_cell(errors.prior_bound)),
                    ("family_bound", to_real_cell(errors.family_bound)),
                    ("ratio_5", to_real_cell(errors.ratio[0])),
                    ("ratio_50", to_real_cell(errors.ratio[1])),
                    ("ratio_95", to_real_cell(errors.ratio[2])),
                ]
            }));
            let hypotheses = self.hypotheses.iter();
            let hypotheses = hypotheses.flat_map(|curve| {
                [to_real_cell(curve.weight[index]), to_real_cell(curve.bits_per_symbol[index])]
            });
            let codes = self.codes.iter().map(|curve| to_real_cell(curve.bits_per_symbol[index]));
            record.extend(column_names.iter().map(String::as_str).zip(hypotheses.chain(codes)));
            record
        }))
    }

    fn text(reports: &[Self]) -> String {
        let format_report = |report: &Self| {
            let (last_point, earlier_points) = report.points.split_last()?;
            let (checkpoints, ranking) =
                (report.build_checkpoint_table(), report.build_ranking_table(earlier_points.len()));
            let (summary, note) = (
                report.format_summary(last_point),
                report.provenance.describe() + &format_relative_note(&report.relative_to),
            );
            Some(format!("{summary}\n{note}\n{checkpoints}\n\n{ranking}\n"))
        };
        reports.iter().filter_map(format_report).collect::<Vec<_>>().join("\n")
    }

    fn apply_syntax(&mut self, syntax: Syntax) {
        self.provenance.apply_syntax(syntax);
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        reports.as_array().map(|[report]| report.figure())
    }
}
