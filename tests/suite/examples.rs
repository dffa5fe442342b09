//! Runs the examples in the manual and in `--help` verbatim.
//!
//! A page's code blocks run in order, in a directory that contains only `corpora`. An `sh` block
//! must succeed, and its output must match the `text` block directly after it, if any. In a
//! `console` block, the output of each `$` line must match the lines after it. In both, `…` is a
//! wildcard, and consecutive whitespace counts as one space.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kolmos::data::Source;
use rayon::prelude::*;
use tempfile::{TempDir, tempdir};

use crate::support::{build_kolmos_command, get_stdout, list_subcommands, run_bash};

struct Example {
    script: String,
    must_succeed: bool,
    expected_output: Option<String>,
}

fn parse_examples(page: &str) -> Vec<Example> {
    let (mut examples, mut previous_language) = (Vec::<Example>::new(), "");
    for [prose, block] in Vec::from_iter(page.split("\n```")).as_chunks().0 {
        let (language, body) = block.split_once('\n').unwrap_or((block, ""));
        match language {
            "sh" => examples.push(Example {
                script: body.into(),
                must_succeed: true,
                expected_output: None,
            }),
            "text" if previous_language == "sh" && prose.trim().is_empty() => {
                examples.last_mut().unwrap().expected_output = Some(body.into());
            }
            "console" => examples
                .extend(format!("\n{body}").split("\n$ ").skip(1).map(parse_console_example)),
            _ => {}
        }
        previous_language = language;
    }
    examples
}

/// Parses a command, which may have line continuations, and its expected output.
fn parse_console_example(text: &str) -> Example {
    let text = text.replace("\\\n", "");
    let (script, expected_output) = text.split_once('\n').unwrap_or((&text, ""));
    Example {
        script: script.into(),
        must_succeed: false,
        expected_output: Some(expected_output.into()),
    }
}

fn matches_pattern(expected: &str, actual: &str) -> bool {
    let [expected, actual] =
        [expected, actual].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    let parts = Vec::from_iter(expected.split('…').map(str::trim));
    let [first, middle @ .., last] = &parts[..] else { return expected == actual };
    let interior = actual.strip_circumfix(first, last);
    middle.iter().fold(interior, |remaining, part| Some(remaining?.split_once(part)?.1)).is_some()
}

fn create_working_directory() -> TempDir {
    let directory = tempdir().unwrap();
    assert!(
        Command::new("cp")
            .args(["-R", "corpora"])
            .arg(directory.path())
            .status()
            .unwrap()
            .success()
    );
    directory
}

/// Runs the examples in `page`, and returns a message for each that fails.
fn collect_failures(page: &Path) -> Vec<String> {
    let examples = parse_examples(&fs::read_to_string(page).unwrap());
    let (directory, log_directory) = (create_working_directory(), tempdir().unwrap());
    let get_log_path =
        |index: usize, stream: &str| log_directory.path().join(format!("{index}.{stream}"));
    let format_step = |(index, example): (usize, &Example)| {
        let [out, err, done] = ["out", "err", "done"].map(|stream| get_log_path(index, stream));
        let ignore_failure_suffix = if example.must_succeed { "" } else { "|| true" };
        format!(
            "{{ {}\n}} >{out:?} 2>{err:?} {ignore_failure_suffix}\n: >{done:?}\n",
            example.script
        )
    };
    run_bash(&String::from_iter(examples.iter().enumerate().map(format_step)), directory.path());
    let describe_failure = |(index, example): (usize, &Example)| {
        let read_log = |stream| fs::read(get_log_path(index, stream)).unwrap_or_default();
        let actual = String::from_utf8_lossy_owned([read_log("out"), read_log("err")].concat());
        let is_output_expected = example
            .expected_output
            .as_ref()
            .is_none_or(|expected_output| matches_pattern(expected_output, &actual));
        (!is_output_expected || !get_log_path(index, "done").exists())
            .then(|| format!("{}:\n$ {}\n{actual}\n", page.display(), example.script))
    };
    examples.iter().enumerate().filter_map(describe_failure).collect()
}

fn list_pages() -> Vec<PathBuf> {
    let docs =
        Source::expand_path("docs".as_ref()).into_iter().map(|page| page.unwrap().name().into());
    docs.chain(["README.md", "corpora/README.md", "CHANGELOG.md"].map(PathBuf::from)).collect()
}

#[test]
fn ellipsis_is_a_wildcard_and_other_text_matches_literally() {
    assert!(matches_pattern("a  b\n…\nd…", "a b\nc\nc\nde") && matches_pattern("", "\n"));
    assert!(
        !matches_pattern("a … c", "a b d")
            && !matches_pattern("a", "a b")
            && !matches_pattern("… b … a …", "a b")
    );
}

#[test]
fn documentation_examples_produce_their_expected_output() {
    assert_eq!(
        parse_examples(&fs::read_to_string("README.md").unwrap())
            .iter()
            .flat_map(|example| &example.expected_output)
            .count(),
        1
    );
    let failures: Vec<_> =
        list_pages().par_iter().flat_map(|page| collect_failures(page)).collect();
    assert!(failures.is_empty(), "{}", failures.concat());
}

#[test]
fn every_command_has_examples_in_its_help_and_they_run() {
    list_subcommands().par_iter().for_each(|name| {
        let (help, directory) = (
            get_stdout(&build_kolmos_command(&format!("{name} --help")).assert()),
            create_working_directory(),
        );
        let (_, examples) = help.split_once("\nExamples:\n").expect(name);
        for example in examples.split("\n\n").next().unwrap().lines() {
            let output = run_bash(example, directory.path());
            let rejected = name == "test" && output.status.code() == Some(1);
            assert!(output.status.success() || rejected, "{example}: {output:?}");
        }
    });
}

#[test]
fn every_relative_link_target_exists() {
    for page in list_pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets =
            text.split("](").skip(1).filter_map(|remaining| remaining.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(
                page.parent().unwrap().join(target).exists() || target.is_empty(),
                "{page:?}: {target}"
            );
        }
    }
}
