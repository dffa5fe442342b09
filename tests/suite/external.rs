//! `--external`, with correct, failing and side-channel commands.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use assert_cmd::assert::Assert;
use kolmos::Bits;
use tempfile::tempdir;

use crate::support::{build_kolmos_command, get_stderr, get_stdout, parse_json_lines};

const TEXT: &str = "Nothing but a decompressor that knows this sentence could be so brief.";

fn run_with_external(command_line: &str, compress: &str, decompress: &str) -> Assert {
    build_kolmos_command(command_line)
        .args(["--external", "mine", compress, decompress])
        .write_stdin(TEXT)
        .assert()
}

#[test]
fn program_length_covers_output_length_prefix_and_opcode_for_files_and_streams() {
    let measure_bits = |compress, decompress| {
        let rows = parse_json_lines(
            &run_with_external("bench - --json --codes mine", compress, decompress).success(),
        );
        rows[0]["bits"].as_u64().unwrap()
    };
    let output_bits = Bits::of_bytes(TEXT.len()) + Bits::of_natural(TEXT.len() as u64);
    assert!(measure_bits("cat", "cat") > output_bits.0);
    assert_eq!(measure_bits("cp {in} {out}", "dd of={out}"), measure_bits("cat", "cat {in}"));
    assert_eq!(measure_bits("sed s/^/x/", "sed s/^x//"), measure_bits("cat", "cat") + 8);
}

#[test]
fn best_external_code_is_always_verified_and_labelled_as_relative() {
    let run_with_hardcoded_decompressor = |command_line| {
        run_with_external(command_line, "printf x", &format!("printf '{TEXT}'")).success()
    };
    let estimate =
        &parse_json_lines(&run_with_hardcoded_decompressor("estimate --json --codes deflate"))[0];
    assert!(
        estimate["code"] == "mine" && estimate["verified"] == true && estimate["external"] == true
    );
    assert!(
        get_stdout(&run_with_hardcoded_decompressor("estimate"))
            .contains("relative to the decompressor of mine")
    );
}

#[test]
fn a_failing_code_is_reported_and_does_not_affect_the_bound() {
    let baseline = &parse_json_lines(
        &build_kolmos_command("estimate --json").write_stdin(TEXT).assert().success(),
    )[0];
    for (compress, decompress, expected_message) in [
        ("sh -c 'echo out of tape >&2; exit 7'", "cat", "7): out of tape"),
        ("cat", "false", "`false` failed"),
        ("true", "cat", "wrote nothing"),
        ("mkfifo {out}", "cat", "created no file"),
        ("head -c 1", "cat", "differs from the input"),
        ("yes", "cat", "output size limit"),
        ("cat", "yes", "output size limit"),
        ("yes {out}", "cat", "MiB of messages"),
        // The compressor's files are deleted, and the input has no other path.
        ("sh -c 'cp data $TMPDIR/kept; echo $TMPDIR/kept'", "xargs cat", "`xargs cat` failed"),
        ("realpath {in}", "xargs cat", "`xargs cat` failed"),
        ("printf x", "cp data {out}", "failed"),
    ] {
        let estimate_run = run_with_external("estimate --json", compress, decompress).code(2);
        assert!(
            get_stderr(&estimate_run).contains(expected_message),
            "{}",
            get_stderr(&estimate_run)
        );
        let estimate = &parse_json_lines(&estimate_run)[0];
        assert_eq!(estimate["failures"][0]["code"], "mine");
        assert!(
            ["bits", "prior_bits", "codes"].iter().all(|field| estimate[field] == baseline[field])
        );

        let rows = parse_json_lines(
            &run_with_external("bench - --json --codes literal", compress, decompress).code(2),
        );
        assert!(
            rows[0]["verified"] == true
                && rows[1]["verified"] == false
                && rows[1]["bits"].is_null()
        );
    }
}

/// Starts a command that hangs with a child process, and returns the standard error of kolmos once
/// both have exited. They hold a named pipe open, so it reaches end-of-file only then.
fn run_hanging_command(timeout: &str, kill_kolmos: bool) -> String {
    let (directory, temp_directory) = (tempdir().unwrap(), tempdir().unwrap());
    let pipe_path = directory.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe_path).status().unwrap().success());
    let hanging_command =
        format!("sh -c 'exec 3>{}; (sleep 60; echo survived >&3) & wait'", pipe_path.display());
    let mut kolmos = Command::new(env!("CARGO_BIN_EXE_kolmos"))
        .args([
            "estimate",
            "--text",
            "a",
            "--time-limit",
            timeout,
            "--external",
            "mine",
            &hanging_command,
            "cat",
        ])
        .env("TMPDIR", temp_directory.path())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pipe = fs::File::open(pipe_path).unwrap();
    if kill_kolmos {
        kolmos.kill().unwrap();
    }
    assert_eq!(pipe.read_to_end(&mut Vec::new()).unwrap(), 0, "a child process was not killed");
    let message = String::from_utf8(kolmos.wait_with_output().unwrap().stderr).unwrap();
    assert_eq!(
        fs::read_dir(&temp_directory).unwrap().count(),
        0,
        "temporary files were not removed"
    );
    message
}

#[test]
fn timeout_kills_the_command_and_its_child_processes() {
    assert!(run_hanging_command("2", false).contains("stopped after 2 s"));
}

#[test]
fn killing_kolmos_terminates_the_external_command() {
    run_hanging_command("600", true);
}

#[test]
fn child_cpu_time_is_attributed_to_the_step_that_spawned_it() {
    // The kernel terminates this loop after one second of CPU time.
    let busy_loop_command = r#"sh -c 'sh -c "ulimit -t 1; while :; do :; done"; cat'"#;
    let row = &parse_json_lines(
        &run_with_external("bench - --json --codes mine", "cat", busy_loop_command).success(),
    )[0];
    assert!(row["verify_cpu_seconds"].as_f64() > Some(0.9), "{row}");
    assert!(row["cpu_seconds"].as_f64() < row["verify_cpu_seconds"].as_f64(), "{row}");
}

#[test]
fn script_path_resolves_from_the_working_directory_without_shell_expansion() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("pass.sh"), r#"test "$1" = '$HOME;*' && cat"#).unwrap();
    let mut command = build_kolmos_command("bench pass.sh --json --codes mine --external mine");
    let run = command.args(["sh pass.sh $HOME;*"; 2]).current_dir(&directory).assert().success();
    assert_eq!(parse_json_lines(&run)[0]["verified"], true);
}

#[test]
fn an_invalid_command_is_rejected_before_any_output() {
    for (compress, expected_message) in [
        ("./absent", "no program"),
        ("cat | cat", "needs a shell"),
        ("cat '", "quote"),
        ("", "no command"),
    ] {
        let run = run_with_external("estimate", compress, "cat").code(2);
        assert!(
            get_stderr(&run).contains(expected_message) && get_stdout(&run).is_empty(),
            "{compress}"
        );
    }
}
