//! `kolmos test` on common input formats.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::{
    build_kolmos_command, generate_random_bytes, get_stderr, get_stdout, parse_json_lines,
    resolve_data_path,
};

/// Returns the JSON report for `input`, after asserting that the exit status matches its verdict.
pub fn run_json_report(flags: &str, input: impl Into<Vec<u8>>) -> Value {
    let run = build_kolmos_command(&format!("test --json {flags}")).write_stdin(input).assert();
    let report = parse_json_lines(&run).pop().unwrap_or_else(|| panic!("{}", get_stderr(&run)));
    run.code(i32::from(report["verdict"] == "reject"));
    report
}

pub fn run_expecting_error(flags: &str, input: impl Into<Vec<u8>>) -> String {
    get_stderr(&build_kolmos_command(&format!("test {flags}")).write_stdin(input).assert().code(2))
}

fn format_random_bytes(count: usize, format_byte: impl Fn(u8) -> String) -> String {
    generate_random_bytes(1, count).into_iter().map(format_byte).collect()
}

/// Returns `count` rolls of a fair die with `face_count` faces.
pub fn generate_die_rolls(count: usize, face_count: u8, separator: &str) -> String {
    let unbiased_bytes =
        generate_random_bytes(2, 2 * count).into_iter().filter(|&byte| byte < 240).take(count);
    unbiased_bytes.map(|byte| format!("{}{separator}", byte % face_count + 1)).collect()
}

fn generate_lcg_words(count: usize) -> impl Iterator<Item = u32> {
    let step = |x: &u64| Some(x.wrapping_mul(0x2875_A2E7_B175).wrapping_add(7) % (1 << 48));
    std::iter::successors(Some(12345), step).skip(1).take(count).map(|x| (x >> 16) as u32)
}

#[test]
fn random_data_passes_in_every_input_format() {
    let bits = format_random_bytes(1024, |byte| format!("{byte:08b}"));
    let format_lines = |line_ending: &str| {
        String::from_iter((0..128).map(|index| bits[64 * index..][..64].to_owned() + line_ending))
    };
    let utf16 = format!("\u{FEFF}{}", format_lines("\r\n"));
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    let expected = run_json_report("--as bits", bits.clone());
    assert_eq!((&expected["verdict"], &expected["symbols"]), (&"pass".into(), &8192.into()));
    for text in [format_lines("\n").into_bytes(), format_lines("\r\n").into_bytes(), utf16] {
        assert_eq!(run_json_report("", text), expected);
    }
    for (flags, input, expected_format) in [
        ("", generate_random_bytes(1, 1024), "bytes"),
        ("", format_random_bytes(3000, |byte| format!("{byte:02X} ")).into(), "hex"),
        ("", format_random_bytes(3000, |byte| format!("0x{byte:02x},")).into(), "hex"),
        ("--range 0..255", format_random_bytes(3000, |byte| format!("{byte}\r\n")).into(), "ints"),
        ("--range 1..6", generate_die_rolls(50, 6, " ").into(), "ints"),
        ("--range 1..6", generate_die_rolls(5000, 6, "").into(), "digits"),
        (
            "--column roll --range 1..6",
            format!("roll\n{}", generate_die_rolls(99, 6, "\n")).into(),
            "ints",
        ),
        (
            "--as fasta",
            format!(
                ">x\nNN{}",
                format_random_bytes(999, |byte| ["a", "C", "g", "T"][byte as usize % 4].into())
            )
            .into(),
            "fasta",
        ),
    ] {
        let report = run_json_report(flags, input);
        assert_eq!(
            (&report["verdict"], &report["read_as"]),
            (&"pass".into(), &expected_format.into())
        );
    }
}

#[test]
fn unrecognised_text_fails_with_suggested_flags() {
    for (text, expected_advice) in [
        (generate_die_rolls(50, 6, "\n"), "integers from 1 to 6.\nGive --as ints --range A..B"),
        (generate_die_rolls(50, 6, ""), "--as digits --range A..B"),
        ("20.5\n21.25\n-3.0\n".into(), "--as numbers --range A..B --bins N"),
        ("ACG".into(), "--as fasta"),
        ("3q2+7wABAgMEBQYHCAkKCwwNDg8QERITFBU=\n".into(), "--as base64"),
        ("type: d\ncount: 2\nnumbit: 32\n5\n77\n".into(), "Give --as ints."),
        (format_random_bytes(99, |byte| format!("{byte:x}\n")), "differ in width"),
        ("To be, or not to be".into(), "--alphabet CHARS"),
    ] {
        let message = run_expecting_error("", text);
        assert!(message.contains(expected_advice), "{message}");
    }
}

#[test]
fn invalid_input_is_an_error_and_not_a_pass() {
    for (flags, input, expected_message) in [
        ("", "", "no symbols"),
        ("", " \n", "no symbols"),
        ("--alpha 0", "01", "between 0 and 1"),
        ("--alpha nan", "01", "between 0 and 1"),
        ("--limit 1x", "01", "invalid size"),
        ("--null markov(2)", "01", "unspecified probabilities"),
        ("--null bernoulli(0.3)", "\0\x01\0", "--range 0..1"),
        ("--null bernoulli(0.3) --range 1..6", "1 2", "about 2 symbols"),
        ("--null iid --range 0..999", "1 2", "--bins"),
        ("--range 1..6", "1 2\n7\n", "line 2"),
        ("--range 0..255", "DEADBEEF", "drop --range"),
        ("--range 3..3", "3 3", "one symbol"),
        ("--as ints", "1 2", "--range A..B"),
        ("--column a --range 1..6 --limit 3", "a\n1\n2\n", "drop --limit"),
        ("--as ints --column a", "a\n1\n2\n", "--range A..B"),
    ] {
        let message = run_expecting_error(flags, input);
        assert!(message.contains(expected_message), "{flags}: {message}");
    }
    assert!(
        get_stdout(&build_kolmos_command("test").write_stdin("0000").assert().code(0))
            .contains("too little data")
    );
}

#[test]
fn a_die_that_never_shows_six_is_rejected() {
    let report = run_json_report("--range 1..6", generate_die_rolls(300, 5, " "));
    assert_eq!(report["findings"][0]["explanation"], "a symbol is never 6");
}

#[test]
fn advice_suggests_range_for_few_distinct_byte_values() {
    let bytes = Vec::from_iter(generate_random_bytes(1, 500).iter().map(|byte| byte % 4));
    assert!(run_json_report("", bytes.clone())["advice"].as_str().unwrap().contains("--range"));
    assert_eq!(run_json_report("--range 0..3", bytes)["verdict"], "pass");
}

#[test]
fn a_generator_is_detected_in_every_input_format() {
    let format_words = |format_word: fn(u32) -> String| {
        String::from_iter(generate_lcg_words(256).map(format_word)).into_bytes()
    };
    for (flags, input) in [
        ("", generate_lcg_words(256).flat_map(u32::to_be_bytes).collect()),
        ("", format_words(|word| format!("{word:08x}\n"))),
        ("", format_words(|word| format!("{:08X}", word.swap_bytes()))),
        ("--range 0..4294967295", format_words(|word| format!("{word}\n"))),
    ] {
        assert_eq!(
            run_json_report(&format!("--alpha 1e-10 {flags}"), input)["findings"][0]["test"],
            "generator"
        );
    }
}

#[test]
fn a_file_and_a_pipe_agree_and_the_plot_names_the_test() {
    let (directory, mut bytes) = (tempfile::tempdir().unwrap(), generate_random_bytes(3, 200_001));
    bytes[199_000..].fill(0);
    fs::write(directory.path().join("x"), &bytes).unwrap();
    let run =
        build_kolmos_command("test x --json --plot x.svg").current_dir(&directory).assert().code(1);
    let mut piped = run_json_report("", bytes);
    piped["input"] = "x".into();
    assert_eq!(parse_json_lines(&run), [piped]);
    assert!(fs::read_to_string(directory.path().join("x.svg")).unwrap().contains("runs"));
}

#[test]
fn plotting_too_many_inputs_is_an_error() {
    let inputs = " corpora/samples/random.bin".repeat(41);
    assert!(
        run_expecting_error(&format!("--plot never.svg {inputs}"), "")
            .contains("at most 40 inputs")
    );
}

#[test]
fn an_infinite_input_stops_at_the_limit_or_on_rejection() {
    let stopped = run_json_report("/dev/zero --stop", "");
    assert_eq!(
        (&stopped["ended"], &stopped["symbols"]),
        (&"rejection".into(), &stopped["detected_at"])
    );
    let limited = run_json_report("/dev/zero --limit 10K", "");
    assert_eq!((&limited["ended"], &limited["symbols"]), (&"limit".into(), &10240.into()));
    assert!(
        limited["p_value"].as_f64() > Some(0.0) && limited["log10_p_value"].as_f64() < Some(-2e4)
    );
    assert_eq!(run_json_report("--range 10..99 --limit 7", "12 34 56")["symbols"], 2);
}

#[test]
fn an_interruption_during_a_blocking_read_produces_a_report() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kolmos"));
    command.args(["test", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    // More than the pipe and read-ahead buffers hold, so the test has started when the write
    // returns.
    pipe.write_all(&generate_random_bytes(1, 4 << 20)).unwrap();
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["ended"], output.status.code()), (&"interrupted".into(), Some(0)));
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn nist_samples_have_the_expected_verdicts_and_explanations() {
    let read_sample = |name: &str| fs::read(resolve_data_path("nist-random").join(name)).unwrap();
    for (name, constant) in [("pi", "π"), ("e", "of e"), ("sqrt2", "√2"), ("sqrt3", "√3")] {
        let report = run_json_report("--stop", read_sample(&format!("data.{name}")));
        assert!(report["findings"][0]["explanation"].as_str().unwrap().contains(constant));
    }
    for (name, range, expected_verdict) in [
        ("ringOsc-nist.bin", "0..1", "reject"),
        ("biased-random-bits.bin", "0..1", "reject"),
        ("biased-random-bytes.bin", "0..255", "reject"),
        ("truerand_1bit.bin", "0..1", "pass"),
        ("truerand_4bit.bin", "0..15", "pass"),
        ("truerand_8bit.bin", "0..255", "pass"),
    ] {
        assert_eq!(
            run_json_report(&format!("--stop --range {range}"), read_sample(name))["verdict"],
            expected_verdict
        );
    }
}
