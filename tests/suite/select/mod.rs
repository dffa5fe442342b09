//! The model selector and its families.

mod automaton;
mod code;
mod command;
mod maxent;
mod parameters;
mod polynomial;
mod sequence;
mod tree;

use kolmos::data::{Source, Table};
use kolmos::select::{Criterion, Data, Options, Score, Selection, Selector};
use kolmos::{Codes, Result};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

pub struct TestRng(ChaCha8Rng);

impl TestRng {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn next_uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2f64.powi(32)
    }

    pub fn next_below(&mut self, count: usize) -> usize {
        (self.next_uniform() * count as f64) as usize
    }

    pub fn next_normal(&mut self) -> f64 {
        (-2.0 * self.next_uniform().ln()).sqrt()
            * (std::f64::consts::TAU * self.next_uniform()).cos()
    }
}

fn input_text(text: &str) -> Data {
    Source::Memory { name: "input".into(), bytes: text.into() }.into()
}

/// Builds a numeric table whose columns are named by the letters of `names`.
fn build_table<const N: usize>(names: &str, rows: &[[f64; N]]) -> Data {
    let build_column = |index: usize| {
        (&names[index..=index], rows.iter().map(|row| row[index].to_string()).collect())
    };
    Table::from_columns(&Vec::from_iter((0..N).map(build_column))).unwrap().into()
}

/// Creates a selector with only the literal code as the baseline, which is fast.
fn create_selector(options: Options) -> Selector {
    let mut selector = Selector::new(options);
    selector.estimator.codes = Codes::Named(vec!["literal".into()]);
    selector
}

fn select_with_options(options: Options, family: &str, data: &Data) -> Result<Selection> {
    create_selector(options).select(family, data)
}

fn select_default(family: &str, data: &Data) -> Selection {
    select_with_options(Options::default(), family, data).unwrap()
}

fn select_by_likelihood(family: &str, data: &Data) -> Selection {
    select_with_options(Options { criterion: Criterion::Ml, ..Options::default() }, family, data)
        .unwrap()
}

#[track_caller]
fn assert_rejects(family: &str, input: &str, expected_message: &str) {
    let error = select_with_options(Options::default(), family, &input_text(input))
        .unwrap_err()
        .to_string();
    assert!(error.contains(expected_message), "{error}");
}

/// Returns the accuracy for labels, or the interval coverage for numbers.
fn compute_accuracy(selection: &Selection, queries: &Data) -> f64 {
    match Score::from_predictions(&selection.apply(queries).unwrap()).unwrap() {
        Score::Labels { accuracy, .. } => accuracy,
        Score::Numbers { coverage, .. } => coverage,
    }
}
