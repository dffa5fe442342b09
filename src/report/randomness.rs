//! Text reports, CSV and plots for the outcome of a randomness test.

use super::plot::{Axis, Figure, Ink, Mark, Panel};
use super::{
    Cell, MAX_NAME_WIDTH, Report, Table, escape_unprintable, format_thousands, truncate_middle,
};
use crate::data::InputFormat;
use crate::message::Syntax;
use crate::randomness::{Checkpoint, End, Outcome, Verdict};

/// The maximum number of tests named in a plot's legend. The others are drawn in grey.
const MAX_LABELLED_TESTS: usize = 6;

impl Outcome {
    fn format_input_name(&self) -> String {
        escape_unprintable(&truncate_middle(&self.input, MAX_NAME_WIDTH))
    }

    /// Formats the p-value to two significant digits, rounded up.
    fn format_p_value(&self) -> String {
        let exponent = self.log10_p_value.floor();
        let mantissa = (10.0 * libm::exp10(self.log10_p_value - exponent)).ceil() / 10.0;
        let (mantissa, exponent) =
            if mantissa < 10.0 { (mantissa, exponent) } else { (1.0, exponent + 1.0) };
        match exponent {
            0.0.. => "1".into(),
            -4.0.. => format!("{:.*}", (1.0 - exponent) as usize, mantissa * libm::exp10(exponent)),
            _ => format!("{mantissa:.1}e{exponent}"),
        }
    }

    fn format_verdict(&self) -> &'static str {
        if self.verdict == Verdict::Reject { "reject" } else { "pass" }
    }

    /// Describes the number of symbols read, the input format, and why reading stopped.
    fn describe_input(&self) -> String {
        let unit = match self.read_as {
            Some(InputFormat::Bytes) if self.alphabet == "bytes" => "bytes".into(),
            Some(InputFormat::Fasta | InputFormat::Fastq) => {
                "DNA bases (other codes, such as N, are left out)".into()
            }
            Some(_) => format!("symbols ({}, read {})", self.alphabet, self.format_parameter),
            None => format!("symbols ({})", self.alphabet),
        };
        let stop_reason = match self.ended {
            End::Input => "",
            End::Limit => ", up to the limit",
            End::Rejection => ", up to the rejection",
            End::Interrupted => ", up to the interruption",
        };
        format!(
            "Tested {} {unit} against the null {}{stop_reason}.",
            format_thousands(self.symbols),
            self.null
        )
    }

    /// Describes the statistical power of a test that passed.
    fn describe_power(&self) -> String {
        let power_note = match self.detectable_bias {
            _ if self.too_short => {
                return "This is too little data to reject at this level, whatever it holds."
                    .into();
            }
            Some(bias) => {
                let decimals = (1.0 - libm::log10(bias).floor()) as usize;
                format!(" It would have shown a bias of about {bias:.decimals$} in a probability.")
            }
            None if self.null == "iid" => " Any fixed frequencies would pass.".into(),
            None => String::new(),
        };
        format!("No fault was found, which does not prove that the data is random.{power_note}")
    }

    fn format_details(&self) -> String {
        let mut lines = vec![
            format!(
                "{}: {} at α = {:?}: p ≤ {}, from a deficiency of {:.1} bits",
                self.format_input_name(),
                self.format_verdict(),
                self.alpha,
                self.format_p_value(),
                (10.0 * self.deficiency_bits).floor() / 10.0,
            ),
            escape_unprintable(&self.describe_input()),
        ];
        lines.extend(self.input_notes.iter().map(|note| escape_unprintable(&note.to_string())));
        if let Some(position) = self.detected_at {
            let findings = Table::from_records(self.findings.iter().map(|detection| {
                vec![
                    ("test", Cell::from(&detection.test)),
                    ("bits", Cell::Real(detection.bits, 1)),
                    ("finding", Cell::from(&detection.explanation)),
                ]
            }));
            lines.push(format!(
                "The evidence sufficed after {} of them.\n\n{findings}",
                format_thousands(position)
            ));
        } else {
            lines.push(self.describe_power());
        }
        lines.extend(self.advice.iter().map(|advice| format!("\n{advice}")));
        lines.join("\n")
    }

    fn format_comparison(outcomes: &[Self]) -> String {
        let table = Table::from_records(outcomes.iter().map(|outcome| {
            let explanation =
                outcome.findings.first().map(|detection| detection.explanation.as_str());
            vec![
                ("input", Cell::Text(outcome.format_input_name())),
                ("verdict", outcome.format_verdict().into()),
                ("p ≤", Cell::Text(outcome.format_p_value())),
                ("symbols", Cell::Integer(outcome.symbols)),
                (
                    "read as",
                    outcome
                        .read_as
                        .map_or(Cell::Empty, |input_format| Cell::Text(input_format.to_string())),
                ),
                (
                    "finding",
                    explanation.or(outcome.too_short.then_some("too little data to reject")).into(),
                ),
            ]
        }));
        let rejected_count =
            outcomes.iter().filter(|outcome| outcome.verdict == Verdict::Reject).count();
        let format_advice = |outcome: &Self| {
            Some(format!("\n{}: {}", outcome.format_input_name(), outcome.advice.as_ref()?))
        };
        format!(
            "{table}\n\n{rejected_count} of {} rejected, each at α = {:?} against the null {}. \
             A pass does not prove that data is random.{}",
            outcomes.len(),
            outcomes[0].alpha,
            escape_unprintable(&outcomes[0].null),
            outcomes.iter().filter_map(format_advice).collect::<String>()
        )
    }

    /// Plots, for each outcome, the deficiency and each test's contribution against the number of
    /// symbols read.
    pub fn figure(outcomes: &[Self]) -> Figure {
        Figure::stacked(outcomes.iter().map(Self::build_panel))
    }

    fn build_panel(&self) -> Panel {
        let threshold = -libm::log2(self.alpha);
        let use_log_axis = self.deficiency_bits > 8.0 * threshold.max(10.0);
        // Values below `min_bits`, from tests that have lost their wealth, are clamped to it.
        let (y, min_bits) = match use_log_axis {
            true => (Axis::log("evidence (bits)"), 1.0),
            false => (Axis::linear("evidence (bits)"), -20.0),
        };
        let build_curve = |get_bits: &dyn Fn(&Checkpoint) -> f64| {
            Mark::Line(
                self.trace
                    .iter()
                    .map(|checkpoint| {
                        (checkpoint.symbol_count as f64, get_bits(checkpoint).max(min_bits))
                    })
                    .collect(),
            )
        };
        let compute_max_bits = |test_index: usize| {
            self.trace
                .iter()
                .map(|checkpoint| checkpoint.test_wealths[test_index])
                .fold(f64::MIN, f64::max)
        };
        let mut test_indices = Vec::from_iter(0..self.test_names.len());
        test_indices.sort_by(|&a, &b| compute_max_bits(b).total_cmp(&compute_max_bits(a)));

        let title = format!(
            "{}: {}, p ≤ {}",
            self.format_input_name(),
            self.format_verdict(),
            self.format_p_value()
        );
        let unit = if self.alphabet == "bytes" { "bytes read" } else { "symbols read" };
        let mut panel = Panel::new(title, Axis::log(unit), y);
        for (rank, &test_index) in test_indices.iter().enumerate().skip(MAX_LABELLED_TESTS) {
            let name = if rank == MAX_LABELLED_TESTS { "other tests" } else { "" };
            panel = panel.with(
                name,
                Ink::Guide,
                build_curve(&|checkpoint| checkpoint.test_wealths[test_index]),
            );
        }
        panel = panel.with(
            "deficiency",
            Ink::Series(MAX_LABELLED_TESTS),
            build_curve(&|checkpoint| checkpoint.deficiency),
        );
        for (rank, &test_index) in test_indices.iter().enumerate().take(MAX_LABELLED_TESTS) {
            panel = panel.with(
                &self.test_names[test_index],
                Ink::Series(rank),
                build_curve(&|checkpoint| checkpoint.test_wealths[test_index]),
            );
        }
        panel.with(format!("α = {:?}", self.alpha), Ink::Guide, Mark::HorizontalRule(threshold))
    }
}

impl Report for Outcome {
    fn to_table(&self) -> Table {
        let first_detection = self.findings.first();
        Table::from_records([vec![
            ("input", Cell::from(&self.input)),
            (
                "read_as",
                self.read_as
                    .map_or(Cell::Empty, |input_format| Cell::Text(input_format.to_string())),
            ),
            ("symbols", Cell::Integer(self.symbols)),
            ("verdict", self.format_verdict().into()),
            ("deficiency_bits", Cell::Real(self.deficiency_bits, 1)),
            ("p_value", Cell::Real(self.p_value, 6)),
            ("log10_p_value", Cell::Real(self.log10_p_value, 2)),
            ("detected_at", self.detected_at.map_or(Cell::Empty, Cell::Integer)),
            ("too_short", self.too_short.into()),
            ("test", first_detection.map(|detection| &detection.test).into()),
            ("explanation", first_detection.map(|detection| &detection.explanation).into()),
        ]])
    }

    fn text(outcomes: &[Self]) -> String {
        if let [outcome] = outcomes {
            outcome.format_details()
        } else {
            Self::format_comparison(outcomes)
        }
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        Some(Self::figure(reports))
    }

    fn apply_syntax(&mut self, syntax: Syntax) {
        self.format_parameter.apply_syntax(syntax);
        let messages = self.advice.iter_mut().chain(&mut self.input_notes);
        messages.for_each(|message| message.apply_syntax(syntax));
    }

    fn discard_plot_data(&mut self) {
        self.trace = Vec::new();
    }
}
