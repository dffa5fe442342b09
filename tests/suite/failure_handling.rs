//! A full disk, SIGINT or a concurrently modified input causes no partial output and no incorrect
//! result.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::UNIX_EPOCH;

use kolmos::data::Source;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::tempdir;

use crate::support::run_bash;

const KOLMOS_BINARY: &str = env!("CARGO_BIN_EXE_kolmos");

/// Runs `kolmos` with `arguments` in `directory`, with a file size limit of two blocks.
fn run_with_file_size_limit(arguments: &str, directory: &Path) -> Output {
    let samples = fs::canonicalize("corpora/samples").unwrap();
    run_bash(&format!("SAMPLES={samples:?}; ulimit -f 2; kolmos {arguments}"), directory)
}

fn list_file_names(directory: &Path) -> Vec<String> {
    fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().display().to_string())
        .collect()
}

#[test]
fn full_disk_preserves_the_existing_file_and_leaves_no_temp_file() {
    for arguments in [
        "estimate --text abc",
        "test \"$SAMPLES\"/random.bin",
        "distance \"$SAMPLES\"/p*",
        "converge --source 'bernoulli(1/3)' --trials 2 --length 20",
    ] {
        let directory = tempdir().unwrap();
        fs::write(directory.path().join("plot.svg"), "<svg>old</svg>").unwrap();
        let output =
            run_with_file_size_limit(&format!("{arguments} --plot plot.svg"), directory.path());
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{arguments}: {message}");
        assert!(message.contains("plot.svg: File too large"), "{arguments}: {message}");
        assert_eq!(fs::read(directory.path().join("plot.svg")).unwrap(), b"<svg>old</svg>");
        assert_eq!(list_file_names(directory.path()), ["plot.svg"]);
    }
}

#[test]
fn benchmark_on_a_full_disk_writes_only_complete_rows() {
    let directory = tempdir().unwrap();
    let output = run_with_file_size_limit(
        "bench \"$SAMPLES\" --codes zstd,deflate --out .",
        directory.path(),
    );
    assert_eq!(output.status.code(), Some(2));
    let rows = fs::read_to_string(directory.path().join("rows.jsonl")).unwrap();
    assert!(rows.ends_with('\n') && rows.lines().count() < 16);
    assert!(rows.lines().all(|row| serde_json::from_str::<Value>(row).is_ok()));
}

#[test]
#[cfg(target_os = "linux")]
fn stdout_write_failure_is_an_error() {
    for arguments in [
        "estimate --text a",
        "estimate --text a --json",
        "sample --variables 3 --formula x1",
        "man",
    ] {
        let mut command = Command::new(KOLMOS_BINARY);
        let output = command
            .args(arguments.split(' '))
            .stdout(File::create("/dev/full").unwrap())
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("standard output: No space"),
            "{arguments}"
        );
    }
}

#[test]
fn sigint_leaves_complete_lines_and_no_plot_file() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("lines"), "a line of some length\n".repeat(100_000)).unwrap();
    let mut command = Command::new(KOLMOS_BINARY);
    command
        .args("estimate --lines lines --json --plot plot.svg".split(' '))
        .current_dir(&directory);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut reader, mut output_text) =
        (BufReader::new(child.stdout.take().unwrap()), String::new());
    reader.read_line(&mut output_text).unwrap();
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    reader.read_to_string(&mut output_text).unwrap();
    let status = child.wait().unwrap();
    assert!(output_text.ends_with('\n'));
    assert!(output_text.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    // If the test process ignores SIGINT, the child inherits that disposition and exits normally.
    if !status.success() {
        assert_eq!(status.signal(), Some(Signal::SIGINT as i32));
        assert_eq!(list_file_names(directory.path()), ["lines"]);
    }
}

#[test]
fn file_modified_during_reading_is_an_error() {
    let modifications: [fn(&mut File); 3] = [
        |file| file.write_all(b"same size!").unwrap(),
        |file| file.set_len(7).unwrap(),
        |file| file.set_len(20).unwrap(),
    ];
    for modify in modifications {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "0123456789").unwrap();
        file.as_file().set_modified(UNIX_EPOCH).unwrap();
        let source = Source::from_path(file.path());
        let mut stream = source.open().unwrap();
        stream.read_exact(&mut [0; 5]).unwrap();
        modify(file.as_file_mut());
        let error = stream.read_to_end(&mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("changed while it was read"));
    }
}
