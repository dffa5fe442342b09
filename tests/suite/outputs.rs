//! Output never destroys data.

use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};

use crate::support::run_bash;

const SETUP: &str = "mkdir d; seq 100 > d/a; seq 2 101 > d/b; seq 500 600 > 'd/c (1)'; printf 'x,y\\n0,a\\n1,b\\n' > t.csv";

fn create_inputs() -> TempDir {
    let directory = tempdir().unwrap();
    run_script(SETUP, directory.path());
    directory
}

/// Returns the standard output of `script`, which must succeed.
fn run_script(script: &str, directory: &Path) -> String {
    let output = run_bash(script, directory);
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn check_refusal(script: &str, expected_text: &str, directory: &Path) {
    let output = run_bash(script, directory);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{script}: {message}");
    assert!(message.contains(expected_text) && output.stdout.is_empty(), "{script}: {message}");
}

/// Commands, each with a file that it writes.
const OUTPUTS: [(&str, &str); 9] = [
    ("distance d --tree out", "out"),
    ("distance d --phylip out", "out"),
    ("select tree t.csv --graphviz out", "out"),
    ("estimate d --plot out.svg", "out.svg"),
    ("estimate t.csv --plot out.png", "out.png"),
    ("bench t.csv --codes literal --out .", "summary.md"),
    ("bench t.csv --codes literal --out .", "results.json"),
    ("bench t.csv --codes literal --out .", "rows.csv"),
    ("bench t.csv --codes literal --out .", "setup.json"),
];

#[test]
fn a_file_of_another_kind_is_kept() {
    let contents =
        ["3\n1\n4\n", "(see the notes)\n", "{\"version\" 2}", "# Benchmark ideas", "<html>"];
    for (command, name) in OUTPUTS {
        let directory = create_inputs();
        for content in contents {
            fs::write(directory.path().join(name), content).unwrap();
            check_refusal(&format!("kolmos {command}"), "is not replaced", directory.path());
            assert_eq!(fs::read_to_string(directory.path().join(name)).unwrap(), content);
        }
    }
}

#[test]
fn an_empty_file_and_an_earlier_output_are_replaced() {
    for (command, name) in &OUTPUTS[..6] {
        let script = format!("touch {name}; kolmos {command}; kolmos {command}; test -s {name}");
        run_script(&script, create_inputs().path());
    }
}

#[test]
fn the_first_file_of_a_glob_after_a_flag_is_kept() {
    let directory = create_inputs();
    check_refusal("kolmos distance --tree d/*", "is not a Newick tree", directory.path());
    run_script("seq 100 | cmp - d/a", directory.path());
}

#[test]
fn a_read_only_file_is_kept() {
    let script = "echo '(a,b);' > out; chmod a-w out; kolmos distance d --tree out";
    check_refusal(script, "read-only", create_inputs().path());
}

#[test]
fn standard_streams_and_pipes_are_appended_to() {
    let directory = create_inputs();
    let tree = run_script("kolmos distance d --tree out > /dev/null; cat out", directory.path());
    for redirection in [
        "/dev/stdout >> log",
        "- >> log",
        "log >> log",
        "/dev/stderr 2>> log > /dev/null",
        "/dev/fd/3 3>> log > /dev/null",
        ">(cat >> log) > /dev/null; wait $!",
    ] {
        let script = format!("echo old > log; kolmos distance d --tree {redirection}; cat log");
        let log = run_script(&script, directory.path());
        assert!(log.starts_with(&format!("old\n{tree}")), "{redirection}: {log}");
    }
}

#[test]
fn two_outputs_to_one_file_are_refused() {
    let directory = create_inputs();
    for command in [
        "distance d --tree o.svg --plot o.svg",
        "distance d --tree o --phylip d/../o",
        "select tree t.csv --graphviz o.svg --plot ./o.svg",
        "bench d --out . --plot files.svg",
    ] {
        check_refusal(&format!("kolmos {command}"), "two outputs", directory.path());
    }
    assert_eq!(run_script("ls", directory.path()), "d\nt.csv\n");
}

#[test]
fn a_phylip_matrix_has_distinct_labels_and_the_distances() {
    let directory = create_inputs();
    let script = "cp d/a d/c__1_; kolmos distance d --phylip out --json";
    let json: serde_json::Value =
        serde_json::from_str(&run_script(script, directory.path())).unwrap();
    let text = fs::read_to_string(directory.path().join("out")).unwrap();
    let rows = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row[0])),
        ["4", "d/a", "d/b", "d/c__1_", "d/c__1__"]
    );
    for (i, row) in rows[1..].iter().enumerate() {
        let expected = json["matrix"][i].as_array().unwrap().iter();
        assert_eq!(
            row[1..],
            Vec::from_iter(expected.map(|cell| format!("{:.6}", cell.as_f64().unwrap())))
        );
    }
}
