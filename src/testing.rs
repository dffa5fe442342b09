//! Helpers for unit tests.

use proptest::test_runner::{Config, RngSeed};

/// Returns a proptest configuration that generates the same `case_count` inputs on every run.
pub fn create_seeded_config(case_count: u32) -> Config {
    Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
