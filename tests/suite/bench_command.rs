//! End-to-end tests of `kolmos bench`.

use std::assert_matches;
use std::fs;

use kolmos::bench::{Bench, Corpus};
use kolmos::data::Source;
use kolmos::{Error, Result};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::{
    build_kolmos_command, generate_random_bytes, get_stderr, get_stdout, parse_json_lines,
};

/// Creates a temporary directory that contains the corpus `set`.
fn create_corpus_directory() -> TempDir {
    let directory = tempdir().unwrap();
    fs::create_dir(directory.path().join("set")).unwrap();
    let files =
        [("abc", b"abc".to_vec()), ("empty", vec![]), ("noise", generate_random_bytes(1, 500))];
    for (name, bytes) in files.into_iter().chain([("text", "to be or not ".repeat(99).into())]) {
        fs::write(directory.path().join("set").join(name), bytes).unwrap();
    }
    directory
}

fn extract_column(rows: &[Value], field: &str) -> Vec<Value> {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn bench_bits_equal_estimate_bits_for_each_entry() {
    let directory = create_corpus_directory();
    let run_command = |arguments: &str| {
        parse_json_lines(
            &build_kolmos_command(arguments).current_dir(&directory).assert().success(),
        )
    };
    for (codes, options) in [
        ("kolmos", ""),
        ("kolmos:fast", "--effort fast"),
        ("zstd:max", "--codes zstd --effort max"),
    ] {
        let rows = run_command(&format!("bench set --json --codes {codes}"));
        assert_eq!(
            extract_column(&rows, "bits"),
            extract_column(&run_command(&format!("estimate set --json {options}")), "bits")
        );
        assert_eq!(extract_column(&rows, "verified"), [true; 4]);
    }
}

#[test]
fn effort_list_applies_to_codes_without_an_explicit_effort() {
    let arguments = "bench - --json --codes zstd,ZSTD:max,lzma:default --effort fast,max";
    let rows =
        parse_json_lines(&build_kolmos_command(arguments).write_stdin("abc").assert().success());
    assert_eq!(extract_column(&rows, "code"), ["zstd", "zstd", "lzma"]);
    assert_eq!(extract_column(&rows, "effort"), ["fast", "max", "default"]);
    // The test vector from FIPS 180.
    assert_eq!(
        rows[0]["sha256"],
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
}

#[test]
fn output_directory_contains_rows_totals_and_plots_without_absolute_paths() {
    let directory = create_corpus_directory();
    let (corpus_directory, output_directory) =
        (directory.path().join("set"), directory.path().join("new/out"));
    let run = build_kolmos_command("bench --json --codes literal,copy,deflate --out")
        .args([&output_directory, &corpus_directory])
        .assert()
        .success();
    let read_output =
        |name| String::from_utf8_lossy_owned(fs::read(output_directory.join(name)).unwrap());
    assert_eq!(read_output("rows.jsonl"), get_stdout(&run));
    assert_eq!(read_output("rows.csv").lines().count(), 1 + 3 * 4);
    let results: Value = serde_json::from_str(&read_output("results.json")).unwrap();
    let deflate = parse_json_lines(&run).into_iter().filter(|row| row["code"] == "deflate");
    let totals = results["totals"].as_array().unwrap();
    assert_eq!(totals[0]["bits"], deflate.map(|row| row["bits"].as_u64().unwrap()).sum::<u64>());
    assert_eq!((&totals[2]["code"], &totals[2]["bits"]), (&"copy".into(), &Value::Null));
    assert!(
        read_output("frontier.svg").contains("Pareto front")
            && read_output("files.png").contains("PNG")
    );
    for name in ["setup.json", "rows.csv", "totals.csv", "results.json", "summary.md", "files.svg"]
    {
        assert!(!read_output(name).contains(directory.path().to_str().unwrap()), "{name}");
    }
}

#[test]
fn interrupted_run_keeps_its_rows_and_removes_stale_output() {
    let output_directory = tempdir().unwrap();
    fs::write(output_directory.path().join("totals.csv"), "corpus,code,stale").unwrap();
    let bench = Bench { codes: vec!["literal".into(), "deflate".into()], ..Bench::default() };
    let corpus = Corpus { name: "set".into(), inputs: vec![("x".into(), Source::text("x"))] };
    let interrupt = |_| -> Result<()> {
        bench.progress.stop();
        Ok(())
    };
    assert_matches!(
        bench.run_to_directory(output_directory.path(), &[corpus], interrupt),
        Err(Error::Interrupted)
    );
    assert_eq!(
        fs::read_to_string(output_directory.path().join("rows.jsonl")).unwrap().lines().count(),
        1
    );
    assert!(
        output_directory.path().join("setup.json").exists()
            && !output_directory.path().join("totals.csv").exists()
    );
}

#[test]
fn output_never_overwrites_an_input() {
    let directory = create_corpus_directory();
    let input_path = directory.path().join("set/rows.csv");
    fs::write(&input_path, "precious").unwrap();
    fs::hard_link(&input_path, directory.path().join("link.svg")).unwrap();
    for arguments in [
        "bench set --out set",
        "bench set --plot link.svg",
        "estimate set/rows.csv --lines --plot link.svg",
        "estimate --text a --given set/rows.csv --plot link.svg",
    ] {
        let run = build_kolmos_command(arguments).current_dir(&directory).assert().code(2);
        assert!(
            get_stderr(&run).contains("is an input") && get_stdout(&run).is_empty(),
            "{arguments}"
        );
    }
    assert_eq!(fs::read_to_string(input_path).unwrap(), "precious");
}

#[test]
fn invalid_options_fail_early_and_unreadable_inputs_are_skipped() {
    let directory = create_corpus_directory();
    let run_command =
        |arguments: &str| build_kolmos_command(arguments).current_dir(&directory).assert().code(2);
    for (options, expected_message) in [
        ("--codes zstd:best", "no effort named 'best'"),
        ("--codes gzip", "no code named 'gzip'"),
        ("--plot a.pdf", ".svg or .png"),
        ("--plot no/a.svg", "directory does not exist"),
        ("./set", "given twice"),
    ] {
        let run = run_command(&format!("bench --json set {options}"));
        assert!(
            get_stderr(&run).contains(expected_message) && get_stdout(&run).is_empty(),
            "{options}"
        );
    }
    assert_eq!(parse_json_lines(&run_command("bench --json --codes literal missing set")).len(), 4);
}

#[test]
fn file_names_are_escaped_in_markdown_and_svg() {
    let directory = create_corpus_directory();
    fs::write(directory.path().join("set/<b>|\x1b*"), "x").unwrap();
    build_kolmos_command("bench set --codes literal --out out")
        .current_dir(&directory)
        .assert()
        .success();
    let read_output = |name| fs::read_to_string(directory.path().join("out").join(name)).unwrap();
    assert!(read_output("summary.md").contains(r"| \<b\>\|\\u{1b}\* |"));
    assert!(read_output("files.svg").contains(r"&lt;b&gt;|\u{1b}*"));
}
