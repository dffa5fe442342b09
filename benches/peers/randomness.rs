//! `kolmos test` compared with `ent`, `xz` and the published batteries, and the parsers with NumPy.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::support::{
    KOLMOS, Run, get_generator_program, report_at_least, report_at_most, run_each,
};
use kolmos::data::{InputFormat, Reading, Source};

const MIB: u64 = 1 << 20;
/// The length of the strong generator's stream, equal to the range of the repeat detection table.
const LONG_STREAM_BYTES: u64 = 4096 * MIB;

const NUMPY_SCRIPT: &str = "
import numpy, sys
print(len(numpy.loadtxt(sys.argv[1])))";

/// Runs `script` in bash, with kolmos as `$1`, the generator program as `$2` and `directory` as
/// `$3`.
fn run_shell(script: &str, directory: &Path) -> Run {
    run_each(
        &["bash", "-ec", script, "bash", KOLMOS, &get_generator_program(), "{}"],
        &[directory.into()],
    )
}

/// Returns the user + system seconds of `command` on the long stream, and its peak memory in MiB.
fn measure_on_long_stream(command: &str, directory: &Path) -> (f64, f64) {
    let timed = format!("command time -o \"$3/time\" -f '%U %S %M' {command}");
    run_shell(&format!("\"$2\" splitmix64 1 {LONG_STREAM_BYTES} | {timed}"), directory);
    let measurements = fs::read_to_string(directory.join("time")).expect("GNU time reports");
    let measurements = Vec::from_iter(
        measurements.split_whitespace().filter_map(|field| field.parse::<f64>().ok()),
    );
    (measurements[0] + measurements[1], measurements[2] / 1024.0)
}

fn bench_speed(directory: &Path) {
    let ((cpu, memory), (peer, _)) = (
        measure_on_long_stream("\"$1\" test", directory),
        measure_on_long_stream("ent", directory),
    );
    report_at_most(&format!("test, 4 GiB: CPU, {cpu:.1} s of ent's {peer:.1} s"), cpu / peer, 0.5);
    report_at_most("test, 4 GiB: memory in MiB", memory, 256.0);

    run_shell(&format!("\"$2\" chacha20 1 {MIB} >\"$3/good\""), directory);
    let repeated_files = vec![directory.join("good"); 5];
    let cpu = run_each(&[KOLMOS, "test", "{}"], &repeated_files).cpu_seconds / 5.0;
    let peer = run_each(&["xz", "-9ec", "{}"], &repeated_files).cpu_seconds / 5.0;
    report_at_most(
        &format!("test, 1 MiB: CPU, {cpu:.2} s of xz -9e's {peer:.2} s"),
        cpu / peer,
        5.0,
    );
}

/// Compares detection of each flawed stream with the peers and targets in the published table.
fn bench_detection(directory: &Path) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let published = root.join("results/randomness/detection.tsv");
    let published = fs::read_to_string(published).expect("the table is published");
    let peer_columns = |row: &str| Vec::from_iter(row.split('\t').take(4)).join("\t") + "\n";
    let table = directory.join("peers.tsv");
    fs::write(&table, String::from_iter(published.lines().map(peer_columns)))
        .expect("the temporary file is writable");

    let mut script = Command::new(root.join("scripts/randomness"));
    let result = script
        .arg(get_generator_program())
        .arg(table)
        .env("KOLMOS", KOLMOS)
        .output()
        .expect("scripts/randomness starts");
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
    let parse_byte_counts =
        |row: &str| Vec::from_iter(row.split('\t').skip(2).take(3).flat_map(str::parse));
    let rows: Vec<Vec<f64>> =
        String::from_utf8_lossy(&result.stdout).lines().skip(1).map(parse_byte_counts).collect();
    let (row_count, on_target_count) =
        (rows.len() as f64, rows.iter().filter(|row| row[2] <= row[1]).count());
    report_at_least(
        "test: flawed streams rejected within their target",
        on_target_count as f64,
        row_count,
    );
    let log_ratio_sum: f64 = rows.iter().map(|row| (row[0] / row[2]).ln()).sum();
    report_at_least(
        "test: the best peer's data over ours, geometric mean",
        (log_ratio_sum / row_count).exp(),
        57.0,
    );
}

/// Times single-threaded parsing against a NumPy process that only parses the same file.
fn bench_reading(directory: &Path) {
    let integers_command = format!("\"$2\" chacha20 1 {} | od -An -v -w4 -td4", 32 * MIB);
    let decimals_command = "sed 's/..$/.&/' \"$3/ints\"";
    run_shell(
        &format!("{integers_command} >\"$3/ints\"; {decimals_command} >\"$3/numbers\""),
        directory,
    );
    for input_format in [InputFormat::Ints, InputFormat::Numbers] {
        let (file, start) = ([directory.join(input_format.to_string())], Instant::now());
        Reading::from_format(input_format)
            .read(&Source::from_path(&file[0]))
            .expect("the file holds numbers");
        let cpu = start.elapsed().as_secs_f64();
        let peer = run_each(&["python3", "-c", NUMPY_SCRIPT, "{}"], &file).cpu_seconds;
        report_at_most(
            &format!("read 100 MB of {input_format}: {cpu:.2} s of loadtxt's {peer:.2} s"),
            cpu / peer,
            0.5,
        );
    }
}

pub fn run() {
    let directory = tempfile::tempdir().expect("a temporary directory");
    [bench_speed, bench_detection, bench_reading].iter().for_each(|bench| bench(directory.path()));
}
