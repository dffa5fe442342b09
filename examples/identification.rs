//! Plots Gold's identification in the limit: the conjecture changes finitely often, then converges.

use std::path::PathBuf;

use kolmos::data::Examples;
use kolmos::report::plot::{Axis, Figure, Ink, Mark, Panel, PlotFile, Point};
use kolmos::select::{Criterion, Data, Options, Selector};
use kolmos::{Error, Result};

const EXAMPLE_COUNT: usize = 400;

/// Accepts the multiples of 7 in binary, whose minimal automaton has one state per remainder.
fn is_accepted(string: &str) -> bool {
    string.bytes().fold(0, |remainder, bit| (2 * remainder + bit - b'0') % 7) == 0
}

/// Returns the first `count` binary strings, shortest first, with their labels.
fn generate_examples(count: usize) -> Data {
    let strings: Vec<_> = (1..=count).map(|number| format!("{number:b}").split_off(1)).collect();
    Examples::from_strings(
        strings.iter().map(|string| (string.as_str(), Some(is_accepted(string)))),
    )
    .into()
}

/// Returns the conjecture's state count and error rate after each example, and its change points.
fn compute_history(criterion: Criterion) -> Result<[Vec<Point>; 3]> {
    let selector = Selector::new(Options { criterion, ..Options::default() });
    let (test_set, mut previous_description) = (generate_examples((1 << 11) - 1), String::new());
    let [mut states, mut errors, mut changes] = [const { Vec::new() }; 3];
    for count in 3..=EXAMPLE_COUNT {
        let selection = selector.select("automaton", &generate_examples(count))?;
        let predictions = selection.apply(&test_set)?;
        let error_count = predictions
            .iter()
            .filter(|prediction| prediction.actual.as_ref() != Some(&prediction.prediction))
            .count();
        states.push((count as f64, selection.best.size as f64));
        errors.push((count as f64, 100.0 * error_count as f64 / predictions.len() as f64));
        if selection.description != previous_description {
            changes.extend(states.last());
            previous_description = selection.description;
        }
    }
    Ok([states, errors, changes])
}

fn main() -> Result<()> {
    let usage_error = || Error::invalid("missing argument: the output path of the plot");
    let file = PlotFile::try_new(
        &std::env::args_os().nth(1).map(PathBuf::from).ok_or_else(usage_error)?,
        [],
    )?;
    let create_panel = |title, y_label| {
        Panel::new(title, Axis::log("examples seen, shortest first"), Axis::from_zero(y_label))
    };
    let mut size_panel =
        create_panel("Identifying the multiples of 7: each marker is a new conjecture", "states");
    let mut error_panel =
        create_panel("Errors on all strings of up to 10 bits", "wrong labels (%)");
    let learners =
        [(Criterion::Ml, "smallest consistent (Gold)"), (Criterion::Mdl, "shortest description")];
    for (index, (criterion, name)) in learners.into_iter().enumerate() {
        let ([states, error_rates, changes], style) =
            (compute_history(criterion)?, Ink::Series(index));
        size_panel = size_panel.with(name, style, Mark::Steps(states)).with(
            "",
            style,
            Mark::Points(changes),
        );
        error_panel = error_panel.with(name, style, Mark::Steps(error_rates));
    }
    file.write(&Figure::stacked([size_panel.aspect(0.4), error_panel.aspect(0.3)]))
}
