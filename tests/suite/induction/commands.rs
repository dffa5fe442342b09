//! End-to-end tests of `score`, `classify` and `converge --kind`.

use assert_cmd::assert::Assert;

use crate::support::{build_kolmos_command, get_stderr, get_stdout, parse_json_lines};

/// Runs kolmos with `arguments` in a temporary directory with files named `a` and `b`, which
/// contain `a` and `b`.
fn run_with_files(arguments: &str, a: &str, b: &str) -> Assert {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a"), a).unwrap();
    std::fs::write(directory.path().join("b"), b).unwrap();
    build_kolmos_command(arguments).current_dir(directory.path()).assert()
}

fn create_fruit_csv() -> String {
    let row = |index: usize| {
        format!(
            "{}.5,{}\n",
            index % 2 * 20 + index / 2,
            ["red,\"=plum, [\"\"ripe\"\"]\"", "green,melon"][index % 2]
        )
    };
    format!("size,colour,fruit\n{}", String::from_iter((0..20).map(row)))
}

#[test]
fn classify_reports_predictions_weights_duplicates_and_accuracy() {
    let test_csv = "colour,size,fruit\ngreen,21.5,melon\nred,2.7,?\n";
    let result =
        run_with_files("classify --train a b --json", &create_fruit_csv(), test_csv).success();
    let answers = parse_json_lines(&result);
    assert_eq!([&answers[0]["label"], &answers[1]["label"]], ["melon", "=plum, [\"ripe\"]"]);
    assert!(answers[0]["probabilities"]["melon"].as_f64().unwrap() > 0.9);
    let weights = answers[0]["weights"].as_object().unwrap().values();
    assert!((weights.map(|weight| weight.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-4);
    let operators = parse_json_lines(
        &run_with_files("classify --train a --json", &create_fruit_csv(), "").success(),
    );
    assert_eq!(operators[0]["model"], "frequencies of the answers");
    for expected in ["weight", "1 of 2 questions repeat training rows", "accuracy 100.00%"] {
        assert!(get_stderr(&result).contains(expected), "{}", get_stderr(&result));
    }
    let text = get_stdout(
        &run_with_files("classify --train a b --csv", &create_fruit_csv(), test_csv).success(),
    );
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    assert_eq!(&reader.headers().unwrap()[2], "probability =plum, [\"ripe\"]");
    assert_eq!(&reader.records().nth(1).unwrap().unwrap()[1], "'=plum, [\"ripe\"]");
}

#[test]
fn spreadsheet_csv_dialect_gives_the_same_predictions() {
    let clean = run_with_files(
        "classify --train a b --csv",
        &create_fruit_csv(),
        "size,colour\n3.25,red\n",
    )
    .success();
    let spreadsheet = run_with_files(
        "classify --train a b --csv",
        &create_fruit_csv(),
        "\u{FEFF}Colour;Size\r\n red ;3,25\r\n;\r\n",
    );
    assert_eq!(get_stdout(&spreadsheet.success()), get_stdout(&clean));
}

#[test]
fn score_reports_bits_and_completions() {
    let set = "north\r\nsouth\r\nnorthwest\r\nsouthwest\r\n".repeat(10);
    let scores = parse_json_lines(
        &run_with_files("score --set a b --json", &set, "south\nhtuos\n").success(),
    );
    assert_eq!(scores[1]["string"], "htuos");
    assert!(scores[0]["bits"].as_f64() < Some(3.0) && scores[1]["bits"].as_f64() > Some(20.0));
    let completions = parse_json_lines(
        &run_with_files("score --set a --complete northw --top 2 --json", &set, "").success(),
    );
    assert_eq!((completions.len(), &completions[0]["string"]), (2, &"northwest".into()));
    let ranked = parse_json_lines(
        &run_with_files("score --set a b --complete so --json", &set, "sow\nnorth\nsouth")
            .success(),
    );
    assert_eq!((ranked.len(), &ranked[0]["string"]), (2, &"south".into()));
}

#[test]
fn line_endings_and_trailing_whitespace_do_not_change_a_score() {
    let run_score =
        |set| get_stdout(&run_with_files("score --set a b --csv", set, "one\n").success());
    for set in ["one\rtwo\r", "one\ntwo\n\n\n", "\none\r\n \r\ntwo\r\n", "\u{FEFF}two \r\none\t"] {
        assert_eq!(run_score(set), run_score("one\ntwo\n"));
    }
}

#[test]
fn blank_line_is_the_empty_string_when_detected_or_specified() {
    let first_score = |options: &str, set: &str| {
        let arguments = format!("score --set a b --json{options}");
        parse_json_lines(&run_with_files(&arguments, set, "\nab\n").success()).remove(0)
    };
    let sample = "ab\n\nabab\n\n".repeat(50);
    let empty = first_score("", &sample);
    assert!(empty["string"] == "" && (empty["bits"].as_f64().unwrap() - 1.0).abs() < 0.1);
    assert_eq!(first_score(" --blank-lines layout", &sample)["string"], "ab");
    assert_eq!(first_score("", "ab\nab\n\n")["string"], "ab");
    assert_eq!(first_score("", "Al\n\nBo\n")["string"], "ab");
    assert_eq!(first_score(" --blank-lines empty", "Al\n\nBo\n")["string"], "");
}

#[test]
fn converge_reports_the_documented_fields_for_sets_and_operators() {
    for kind in ["set", "operator"] {
        let arguments =
            format!("converge --kind {kind} --source bernoulli(1/3) --length 20 --trials 3");
        let result = parse_json_lines(
            &run_with_files(&format!("{arguments} --json --plot p.svg"), "", "").success(),
        );
        let last = result[0]["points"].as_array().unwrap().last().unwrap();
        assert_eq!(last["n"], 20);
        assert!(
            last["squared_error"].as_f64() < last["bound"].as_f64() && last["kl_bits"].is_f64()
        );
        assert!(get_stdout(&run_with_files(&arguments, "", "").success()).contains("k ln 2"));
    }
}

#[test]
fn invalid_input_error_names_the_file_and_reason() {
    let (classify, fruit_csv) = ("classify --train a b", &*create_fruit_csv());
    let traces = "trace,class\n0 0;1 1,a\n0 0;1 2,b\n0 0;2 x,a\n";
    for (arguments, a, b, expected) in [
        (classify, "x,class\n1,a\n2,a\n", "x\n1\n", "a: every row has 'a' in column 'class'"),
        (classify, "x,class\n", "x\n1\n", "a: the table has no rows"),
        (classify, "", "x\n1\n", "a: the table is empty"),
        (classify, "x,class\n1,a\n2,?\n3,b\n", "x\n1\n", "a: line 3"),
        (classify, fruit_csv, "size,colour\n", "b: there are no questions"),
        (classify, fruit_csv, "size,fruit\n1,melon\n", "there is no column 'colour'"),
        (classify, fruit_csv, "size,colour,id\n1,red,7\n", "that has no column 'id'"),
        (classify, fruit_csv, "size,colour\n1,red\nbig,red\n", "b: line 3"),
        (classify, traces, "trace\n0 0;1 1\n", "a: line 4: in column 'trace', '2 x' is no point"),
        (classify, "x\tone two three four\ny\tfive\n", "x,one\ny,five\n", "put a tab after each"),
        ("classify --train - -", "", "", "standard input can be read only once"),
        ("select elastic a", fruit_csv, "", "no column holds pen traces"),
        ("score --set a b", "", "x", "a: the set is empty"),
        ("score --set a b --alphabet xy", "xy\nxz\n", "x", "line 2"),
        ("score --set a b --complete y", "xy\n", "x", "no candidate starts with 'y'"),
        ("converge --kind set a", "0101", "", "give --source"),
        ("converge --source uniform --then uniform", "", "", "--then goes with --kind operator"),
    ] {
        let message = get_stderr(&run_with_files(arguments, a, b).code(2));
        assert!(message.contains(expected), "{arguments}: {message}");
    }
}
