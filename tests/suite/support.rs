//! Shared test helpers.

use std::path::{Path, PathBuf};
use std::process::{self, Output, Stdio};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use kolmos::data::Source;
use kolmos::{Codes, Estimator, Sequence};
use proptest::test_runner::{Config, RngSeed};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use serde_json::Value;

/// Returns a proptest configuration with a fixed seed, so that every run tests the same
/// `case_count` inputs.
pub fn create_seeded_config(case_count: u32) -> Config {
    Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn generate_random_bytes(seed: u64, byte_count: usize) -> Vec<u8> {
    let mut bytes = vec![0; byte_count];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

/// Builds an estimator with verification enabled and the codes in `names`, as `--codes` accepts
/// them.
pub fn build_verifying_estimator(names: &[&str]) -> Estimator {
    let names: Vec<_> = names.iter().map(ToString::to_string).collect();
    Estimator { codes: Codes::from_names(&names), verify: true, ..Estimator::default() }
}

/// Resolves `path` relative to the public data directory in `KOLMOS_DATA`.
pub fn resolve_data_path(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("KOLMOS_DATA").expect("KOLMOS_DATA must be the data directory"))
        .join(path)
}

/// Returns the name and contents of each file under `path` in the public data directory.
pub fn load_corpus_files(path: &str) -> Vec<(String, Sequence)> {
    let sources = Source::expand_path(&resolve_data_path(path)).into_iter().map(Result::unwrap);
    sources.map(|source| (source.name(), source.read().unwrap().into())).collect()
}

/// Builds a `kolmos` command, with `arguments` split at whitespace.
pub fn build_kolmos_command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kolmos"));
    command.args(arguments.split_whitespace());
    command
}

/// Adds the binary under test to `PATH`, and stubs `cargo` so that examples that build it use that
/// binary.
const PRELUDE: &str = r#"
PATH=$(dirname "$KOLMOS"):$PATH
cargo() { if [[ $1 == run ]]; then kolmos "${@:4}"; fi; }
"#;

/// Runs `script` in bash, with `directory` as the working directory and `HOME`.
pub fn run_bash(script: &str, directory: &Path) -> Output {
    let mut bash = process::Command::new("bash");
    bash.args(["-e", "-c", &format!("{PRELUDE}{script}")])
        .current_dir(directory)
        .stdin(Stdio::null());
    bash.env("KOLMOS", env!("CARGO_BIN_EXE_kolmos")).env("HOME", directory).output().unwrap()
}

/// Returns the subcommand names that `kolmos -h` lists.
pub fn list_subcommands() -> Vec<String> {
    let help = get_stdout(&build_kolmos_command("-h").assert().success());
    let command_lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let command_lines =
        command_lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = command_lines.filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(String::from).collect()
}

pub fn get_stdout(run: &Assert) -> String {
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

pub fn get_stderr(run: &Assert) -> String {
    String::from_utf8(run.get_output().stderr.clone()).unwrap()
}

/// Parses the standard output of a `--json` run, one object per line.
pub fn parse_json_lines(run: &Assert) -> Vec<Value> {
    get_stdout(run).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
