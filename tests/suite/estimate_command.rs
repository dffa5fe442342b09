//! End-to-end tests of `kolmos estimate`.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use tempfile::tempdir;

use crate::support::{build_kolmos_command, get_stderr, get_stdout, parse_json_lines};

#[test]
fn a_file_standard_input_and_text_get_the_same_bound() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("x"), "abracadabra").unwrap();
    let mut command = build_kolmos_command("estimate --json --verify x - --text abracadabra");
    let results = parse_json_lines(
        &command.current_dir(&directory).write_stdin("abracadabra").assert().success(),
    );
    assert_eq!(
        results.iter().map(|result| &result["input"]).collect::<Vec<_>>(),
        ["x", "-", "abracadabra"]
    );
    for result in &results {
        assert_eq!((&result["symbols"], &result["verified"]), (&11.into(), &true.into()));
        assert_eq!(result["bits"], results[0]["codes"][0]["bits"]);
        assert!(result["prior_bits"].as_f64() <= result["bits"].as_f64());
    }
}

#[test]
fn an_empty_input_costs_one_bit_each_for_code_spelling_and_length() {
    assert_eq!(
        parse_json_lines(
            &build_kolmos_command("estimate --json --verify").write_stdin("").assert().success()
        )[0]["bits"],
        3
    );
}

#[test]
fn a_directory_expands_to_its_files_in_sorted_order() {
    let directory = tempdir().unwrap();
    fs::create_dir(directory.path().join("b")).unwrap();
    for name in ["c", "a", "b/z"] {
        fs::write(directory.path().join(name), name).unwrap();
    }
    let results = parse_json_lines(
        &build_kolmos_command("estimate --json .").current_dir(&directory).assert().success(),
    );
    assert_eq!(
        results.iter().map(|result| &result["input"]).collect::<Vec<_>>(),
        ["./a", "./b/z", "./c"]
    );
}

#[test]
fn lines_are_independent_of_encoding_and_line_endings() {
    let estimate_lines = |bytes: Vec<u8>| {
        parse_json_lines(
            &build_kolmos_command("estimate --lines --json").write_stdin(bytes).assert().success(),
        )
    };
    let expected = estimate_lines("één\n\ntwo\n".into());
    assert_eq!(expected.iter().map(|line| &line["symbols"]).collect::<Vec<_>>(), [5, 0, 3]);
    let utf16 = "\u{FEFF}één\r\n\r\ntwo\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encoded_file in ["\u{FEFF}één\r\n\r\ntwo".into(), "één\r\rtwo\r".into(), utf16] {
        assert_eq!(estimate_lines(encoded_file), expected);
    }
}

#[test]
fn invalid_inputs_are_reported_and_valid_inputs_are_processed() {
    let directory = tempdir().unwrap();
    File::create(directory.path().join("huge")).unwrap().set_len(1 << 32).unwrap();
    fs::write(directory.path().join("good"), "fine").unwrap();
    let run = build_kolmos_command("estimate --json missing huge good")
        .current_dir(&directory)
        .assert()
        .code(2);
    assert_eq!(parse_json_lines(&run).len(), 1);
    assert!(
        get_stderr(&run).contains("missing: No such file")
            && get_stderr(&run).contains("huge: the input reaches the limit")
    );
}

#[test]
fn unknown_code_error_lists_the_available_codes() {
    let message =
        get_stderr(&build_kolmos_command("estimate --text a --codes gzip").assert().code(2));
    assert!(message.contains("'gzip'") && message.contains("deflate"), "{message}");
}

#[test]
fn a_code_without_conditioning_rejects_a_given_input() {
    let run = build_kolmos_command("estimate --text a --codes lzma --given -")
        .write_stdin("a")
        .assert()
        .code(2);
    assert!(get_stderr(&run).contains("can be primed"));
}

#[test]
fn terminal_control_codes_and_csv_formulas_are_escaped() {
    assert!(
        !get_stdout(&build_kolmos_command("estimate --text \x1b[2J").assert().success())
            .contains('\x1b')
    );
    assert!(
        get_stdout(&build_kolmos_command("estimate --csv --text =1+1").assert().success())
            .contains("\n'=1+1,4,")
    );
}

#[test]
fn signed_numbers_are_not_escaped_as_formulas() {
    let rows = get_stdout(
        &build_kolmos_command("estimate --csv --text -1 --text +2.5 --text -1+A1 --text -inf")
            .assert(),
    );
    let inputs = rows.lines().skip(1).filter_map(|row| row.split(',').next());
    assert_eq!(Vec::from_iter(inputs), ["-1", "+2.5", "'-1+A1", "'-inf"]);
}

#[test]
fn a_closed_pipe_exits_successfully_without_an_error_message() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kolmos"));
    command
        .args(["estimate", "--json", "--lines", "Cargo.lock"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn lz76_is_reported_with_the_bound() {
    // Lempel and Ziv's own example: 0·001·10·100·1000·101.
    let run =
        build_kolmos_command("estimate --json --measures lz76 --as bits --text 0001101001000101")
            .assert()
            .success();
    assert_eq!(
        (&parse_json_lines(&run)[0]["lz76"], &parse_json_lines(&run)[0]["lz76_normalised"]),
        (&6.into(), &1.5.into())
    );
}

#[test]
fn batch_with_cached_priming_matches_single_runs() {
    let lines = ["the sea", "It was a dark and stormy night.", "0101", "and the keeper said"];
    let create_command =
        || build_kolmos_command("estimate --json --verify --given corpora/samples/prose.txt");
    let batch = parse_json_lines(
        &create_command().arg("--lines").write_stdin(lines.join("\n")).assert().success(),
    );
    let single_results = lines
        .map(|line| parse_json_lines(&create_command().args(["--text", line]).assert().success()));
    let mut expected = single_results.concat();
    expected.iter_mut().zip(1..).for_each(|(report, line)| report["line"] = line.into());
    assert_eq!(batch, expected);
}
