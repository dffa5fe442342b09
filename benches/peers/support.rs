//! Runs processes, and prints their measurements against targets.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use kolmos::data::Source;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

/// The command under test.
pub const KOLMOS: &str = env!("CARGO_BIN_EXE_kolmos");

/// A process's standard output and running time.
#[derive(Default)]
pub struct Run {
    pub output: String,
    /// User and system seconds.
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
}

impl Run {
    /// Parses the objects that `--json` printed.
    pub fn parse_json(&self) -> Vec<Value> {
        self.output.lines().map(|line| serde_json::from_str(line).expect("JSON")).collect()
    }
}

fn get_children_cpu_seconds() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("the system reports usage");
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// Runs `command` once for each of `files`, substituting the file's path for `{}`.
pub fn run_each(command: &[&str], files: &[PathBuf]) -> Run {
    let (start_cpu_seconds, start, mut output) =
        (get_children_cpu_seconds(), Instant::now(), String::new());
    for file in files {
        let arguments = command[1..]
            .iter()
            .map(|&argument| if argument == "{}" { file } else { Path::new(argument) });
        let result = Command::new(command[0]).args(arguments).stderr(Stdio::null()).output();
        let result = result.unwrap_or_else(|error| panic!("{}: {error}", command[0]));
        assert!(result.status.success(), "{command:?} failed on {}", file.display());
        output += &String::from_utf8_lossy(&result.stdout);
    }
    Run {
        output,
        cpu_seconds: get_children_cpu_seconds() - start_cpu_seconds,
        wall_seconds: start.elapsed().as_secs_f64(),
    }
}

/// Runs `command` once.
pub fn run_once(command: &[&str]) -> Run {
    run_each(command, &[PathBuf::new()])
}

/// Runs `zpaq -m5` on each of `files`.
pub fn run_zpaq(files: &[PathBuf]) -> Run {
    run_each(&["zpaq", "a", "", "{}", "-m5", "-t1"], files)
}

/// Returns the path of the program for which `ZOO NAME SEED BYTES` writes a generator's stream.
pub fn get_generator_program() -> String {
    std::env::var("KOLMOS_ZOO").expect("KOLMOS_ZOO names the generator program")
}

/// Returns the files at `path` in the public data directory `KOLMOS_DATA`.
pub fn list_data_files(path: &str) -> Vec<PathBuf> {
    let data_directory =
        std::env::var_os("KOLMOS_DATA").expect("KOLMOS_DATA names the data directory");
    let sources = Source::expand_path(&Path::new(&data_directory).join(path));
    sources.into_iter().map(|source| source.expect("readable data").name().into()).collect()
}

/// Prints one table row: the `measured` value and its upper bound, `target`.
pub fn report_at_most(label: &str, measured: f64, target: f64) {
    print_line(label, measured, "≤", target, measured <= target);
}

/// Like [`report_at_most`], for the ratio `cpu_seconds` / `baseline_seconds`.
pub fn report_cpu(label: &str, cpu_seconds: f64, baseline_seconds: f64, target: f64) {
    report_at_most(
        &format!("{label}: CPU, {cpu_seconds:.2} s of {baseline_seconds:.2} s"),
        cpu_seconds / baseline_seconds,
        target,
    );
}

/// Like [`report_at_most`], with `target` as a lower bound.
pub fn report_at_least(label: &str, measured: f64, target: f64) {
    print_line(label, measured, "≥", target, measured >= target);
}

fn print_line(label: &str, measured: f64, relation: &str, target: f64, is_met: bool) {
    let is_integer = measured.fract() == 0.0 && target.fract() == 0.0;
    let decimals = if is_integer || target >= 100.0 { 0 } else { 3 };
    let verdict = if is_met { "met" } else { "MISSED" };
    println!("{label:<80} {measured:>10.decimals$}  {relation} {target:>9.decimals$}  {verdict}");
}
