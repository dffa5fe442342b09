//! Tests what `estimate` measures, and what it reports about its input.

use serde_json::Value;

use crate::support::{build_kolmos_command, get_stdout, parse_json_lines};

fn run_estimate(flags: &str, input: &str) -> Vec<Value> {
    let mut command = build_kolmos_command(&format!("estimate --json --codes kt {flags}"));
    parse_json_lines(&command.write_stdin(input).assert().success())
}

#[test]
fn measures_use_the_spelled_sequence_and_the_bound_uses_the_bytes() {
    // Lempel and Ziv's example has 6 phrases.
    let bits = "1001111011000010";
    let report = &run_estimate("--measures lz76", &format!("{bits}\n"))[0];
    assert_eq!((&report["symbols"], &report["read_as"]), (&17.into(), &"bytes".into()));
    assert_eq!((&report["lz76"], &report["lz76_normalised"]), (&6.into(), &1.5.into()));
    let to_line = |(bit, index)| format!("{bit}.{index}\n");
    let numbers = String::from_iter(bits.chars().zip(10..).map(to_line));
    for flags in ["--measures lz76", "--measures lz76 --as numbers"] {
        let report = &run_estimate(flags, &numbers)[0];
        assert_eq!(report["lz76"], 6);
        assert!(report["measured_as"].as_str().unwrap().contains("median split"));
    }
    let report = &run_estimate("--measures lz76 --as ints", "1 2 3 4 5 6")[0];
    assert_eq!(report["measured_as"], "6 symbols, integers 1..6");
}

#[test]
fn a_dominant_bin_is_reported_and_quantiles_balance_it() {
    let numbers = "1 2 3 4 5 6 7 8 9 1001";
    let run = build_kolmos_command("estimate --codes kt --bins 2").write_stdin(numbers).assert();
    let text = get_stdout(&run.success());
    for expected in ["edges 1, 501, 1001; counts 9, 1", "bin indices", "--quantiles 2"] {
        assert!(text.contains(expected), "{text}");
    }
    let notes = run_estimate("--quantiles 2", numbers)[0]["input_notes"].to_string();
    assert!(notes.contains("lower edges 1, 6; counts 5, 5"), "{notes}");
}

#[test]
fn the_given_input_is_quantised_by_the_edges_of_the_input() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("y");
    let x = String::from_iter((0..200).map(|index| format!("{}\n", index * index % 101)));
    let run_given = |y: &str, flag| {
        std::fs::write(&path, y).unwrap();
        let flags = format!("{flag} 2 --codes copy --measures lz76 --given {}", path.display());
        run_estimate(&flags, &x).remove(0)
    };
    for flag in ["--bins", "--quantiles"] {
        let report = run_given(&(x.clone() + &"9999\n".repeat(300)), flag);
        assert_eq!(report["code"], "copy");
        assert!(report["bits"].as_u64() < Some(60), "{report}");
        assert_eq!(report["measures_ignore_given"], true);
    }
}

#[test]
fn lines_keep_their_numbers_in_the_file() {
    let reports = run_estimate("--lines --skip-lines 1", "title\nab\nabc\n");
    let to_pair = |report: &Value| [&report["line"], &report["symbols"]].map(Value::to_string);
    assert_eq!(Vec::from_iter(reports.iter().map(to_pair)), [["2", "2"], ["3", "3"]]);
}
