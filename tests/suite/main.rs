//! Tests through the public interfaces, built as one program so that they link once.

mod bench_command;
mod codes;
mod context_mixing;
mod convergence;
mod corpora;
mod distance;
mod dnf;
mod estimate_command;
mod examples;
mod external;
mod failure_handling;
mod fetch;
mod fingerprints;
mod fuzz;
mod generators;
mod hypotheses;
mod induction;
#[cfg(target_os = "linux")]
mod limits;
mod lz76;
mod manual;
mod monotone;
mod papers;
mod prediction;
mod predictors;
mod profile;
mod randomness;
mod reading;
mod real_files;
mod select;
mod series;
mod spellings;
mod support;
mod tables;
mod test_command;
mod turing;
