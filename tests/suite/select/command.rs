//! `kolmos select`.

use std::fs;

use crate::support::{build_kolmos_command, get_stderr, get_stdout, parse_json_lines};

#[test]
fn json_ranks_candidates_whose_posteriors_sum_to_one() {
    for family in ["code", "markov", "context-tree", "urn", "maxent"] {
        let run = build_kolmos_command(&format!("select {family} - --json"))
            .write_stdin("0010".repeat(50))
            .assert()
            .success();
        let selection = &parse_json_lines(&run)[0];
        let candidates = selection["candidates"].as_array().unwrap();
        let read_column = |name: &str| {
            Vec::from_iter(candidates.iter().map(|candidate| candidate[name].as_f64().unwrap()))
        };
        assert_eq!(selection["best"], candidates[0]);
        assert!(read_column("total_bits").is_sorted());
        assert!((read_column("posterior").iter().sum::<f64>() - 1.0).abs() < 1e-9);
        assert!(
            (read_column("model_bits")[0] + read_column("data_bits")[0]
                - read_column("total_bits")[0])
                .abs()
                < 1e-9
        );
        let deficiency = read_column("data_bits")[0] - selection["rival"]["bits"].as_f64().unwrap();
        assert!((selection["deficiency_bits"].as_f64().unwrap() - deficiency).abs() < 1e-9);
    }
}

#[test]
fn a_tree_is_plotted_graphed_and_applied_with_escaped_labels() {
    let directory = tempfile::tempdir().unwrap();
    let rows = "\"say \"\"hi\"\"\\\",=yes\nother,no\n".repeat(20);
    fs::write(directory.path().join("t.csv"), format!("word,kind\n{rows}")).unwrap();
    let mut command =
        build_kolmos_command("select tree t.csv --apply t.csv --csv --plot t.svg --graphviz t.dot");
    let run = command.current_dir(&directory).assert().success();
    assert!(
        get_stdout(&run)
            .starts_with("line,prediction,probability,actual,repeats_training\n2,'=yes,0.97")
    );
    assert!(get_stderr(&run).contains("accuracy 100.00%"));
    let read_file = |name: &str| fs::read_to_string(directory.path().join(name)).unwrap();
    assert!(
        read_file("t.svg").contains("leaves") && read_file("t.dot").contains("0 -> 1 [label=yes]")
    );
}

#[test]
fn maxent_constraints_need_no_input_file() {
    let run = build_kolmos_command("select maxent --range 1..6 --mean 4.5").assert().success();
    assert!(get_stdout(&run).contains("P(6) = 0.347"));
}

#[test]
fn invalid_usage_exits_with_2_and_reports_the_error() {
    for (arguments, expected_message) in [
        ("forest -", "the families are code, markov"),
        ("tree - --target z", "-: there is no column 'z'; the columns are 'x', 'y'"),
        ("tree", "needs a table; give a file"),
        ("polynomial - --mean 3", "--mean does not apply to polynomial"),
        ("code - --constraint x=3", "--constraint does not apply to code"),
        ("maxent - --codes ppmd", "--codes does not apply to maxent"),
        ("markov - --features x", "--features does not apply to markov"),
        ("polynomial - --max-size 1000", "limit of 100"),
        ("tree - --max-size 0", "raise --max-size"),
        ("tree - --apply -", "standard input can be read only once"),
        ("maxent --range 1..6 --mean 7", "infeasible"),
        ("code - --codes rar", "the valid names are ppmd"),
    ] {
        let run = build_kolmos_command(&format!("select {arguments}"))
            .write_stdin("x,y\n1,2\n2,3\n3,5\n")
            .assert()
            .code(2);
        assert!(get_stderr(&run).contains(expected_message), "{}", get_stderr(&run));
    }
}

#[test]
fn duplicates_of_training_rows_are_counted_and_scored_separately() {
    let directory = tempfile::tempdir().unwrap();
    let rows = format!("a,b,y\n{}", "0,0,0\n0,1,0\n1,0,1\n".repeat(20));
    for (family, train, queries, expected_score) in [
        ("tree", &*rows, "a,b,y\n0,1,0\n1,1,0\n", "accuracy 0.00%"),
        ("dnf", &rows, "a,b,y\nno,yes,0\n1,1,0\n", "accuracy 0.00%"),
        ("polynomial", "x,y\n1,2\n2,3\n3,5\n", "x,y\n2,3.0\n2,4\n", "root mean squared"),
        ("automaton", "2 2\n1 1 0\n1 2 0 1\n", "2 2\n1 2 0 1\n0 2 1 0\n", "accuracy 0.00%"),
        ("elastic", "t,y\n0 0;1 1,a\n0 0;1 0,b\n", "t,y\n0 0;1 0,b\n0 0;9 8,b\n", "accuracy 0.00%"),
    ] {
        fs::write(directory.path().join("t"), train).unwrap();
        let mut command = build_kolmos_command(&format!("select {family} t --apply - --json"));
        let run = command.current_dir(&directory).write_stdin(queries).assert().success();
        let repeats = Vec::from_iter(
            parse_json_lines(&run)
                .into_iter()
                .map(|prediction| prediction["repeats_training"].clone()),
        );
        assert_eq!(repeats, [true, false], "{family}");
        let expected_message =
            format!("1 of 2 questions repeat training rows; without them, {expected_score}");
        assert!(get_stderr(&run).contains(&expected_message), "{family}: {}", get_stderr(&run));
    }
}
