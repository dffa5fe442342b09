//! Whole-process benchmarks against peer tools and kolmos's performance targets.
//!
//! Run on an idle machine, with the names of the suites to run, or with none for all:
//! `KOLMOS_DATA=… cargo bench -- corpora scaling`.

mod calls;
mod distance;
mod estimate;
mod learning;
mod prediction;
mod randomness;
mod support;
mod wide;

const SUITES: &[(&str, fn())] = &[
    ("corpora", estimate::bench_corpora),
    ("scaling", estimate::bench_scaling),
    ("large", estimate::bench_large_at_max_effort),
    ("all-codes", estimate::bench_against_all_codes),
    ("randomness", randomness::run),
    ("prediction", prediction::run),
    ("learning", learning::run),
    ("distance", distance::run),
    ("wide", wide::run),
    ("calls", calls::run),
];

fn main() {
    let requested =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    for &(name, run) in SUITES {
        if requested.is_empty() || requested.iter().any(|argument| argument == name) {
            println!("\n# {name}");
            run();
        }
    }
}
