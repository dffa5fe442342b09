//! Realistic input files either parse, or produce an error that says how to fix them.

use kolmos::data::{Examples, InputFormat};
use serde_json::Value;

use crate::reading::{encode_variants, read_and_format, read_sequence};
use crate::support::{
    build_kolmos_command, generate_random_bytes, get_stderr, get_stdout, parse_json_lines,
};
use crate::test_command::{generate_die_rolls, run_expecting_error, run_json_report};

/// The commands that learn a sequence. They read text as symbols by default.
const LEARNING_COMMANDS: [&str; 3] = ["predict --defaults light", "select markov", "select urn"];

/// Twenty bytes in hexadecimal, and as each dump tool prints them.
const HEX_DIGITS: &str = "4869207c3e20fe01020304050607a80920207a0b";
const DUMPS: [&str; 7] = [
    "4869207C3E20FE01020304050607A809\n20207A0B\n",
    "00000000: 4869 207C 3E20 FE01 0203 0405 0607 A809  Hi |> ..........\n\
     00000010: 2020 7A0B                                  z.\n",
    "00000000  48 69 20 7c 3e 20 fe 01  02 03 04 05 06 07 a8 09  |Hi |> ..........|\n\
     00000010  20 20 7a 0b                                       |  z.|\n00000014\n",
    "0000000 48 69 20 7c 3e 20 fe 01 02 03 04 05 06 07 a8 09\n0000020 20 20 7a 0b\n0000024\n",
    "000000 48 69 20 7c 3e 20 fe 01 02 03 04 05 06 07 a8 09  >Hi |> ..........<\n\
     000010 20 20 7a 0b                                      >  z.<\n000014\n",
    "1234560 4869207c 3e20fe01 02030405 0607a809\n1234600 20207a0b\n1234604\n",
    "0000   48 69 20 7c 3e 20 fe 01 02 03 04 05 06 07 a8 09\n0010   20 20 7a 0b\n",
];

fn run_json(command: &str, input: impl Into<Vec<u8>>) -> Value {
    parse_json_lines(
        &build_kolmos_command(&format!("{command} --json -")).write_stdin(input).assert().success(),
    )
    .remove(0)
}

/// Asserts that `estimate --as format`, and each learning command with `flags`, read `symbol_count`
/// symbols from `input`.
fn assert_symbol_count(format: &str, flags: &str, input: &[u8], symbol_count: usize) {
    let estimate = run_json(&format!("estimate --verify --as {format}"), input);
    assert_eq!((&estimate["symbols"], &estimate["verified"]), (&symbol_count.into(), &true.into()));
    for command in LEARNING_COMMANDS {
        let output = run_json(&format!("{command} {flags}"), input);
        let subject = output["subject"].as_str().unwrap_or_default().replace(',', "");
        let subject_has_count = subject.starts_with(&format!("{symbol_count} symbols"));
        assert!(subject_has_count || output["symbols"] == symbol_count, "{command}: {output}");
    }
}

fn assert_randomness_test_passes(flags: &str, input: impl Into<Vec<u8>>, symbol_count: usize) {
    let report = run_json_report(flags, input);
    assert_eq!((&report["verdict"], &report["symbols"]), (&"pass".into(), &symbol_count.into()));
}

#[test]
fn bits_in_lines_of_64_are_independent_of_encoding_and_line_endings() {
    let format_line = |word: &[u8; 8]| format!("{:064b}\n", u64::from_be_bytes(*word));
    let text =
        String::from_iter(generate_random_bytes(1, 64).as_chunks().0.iter().map(format_line));
    for command in ["test", "estimate --as bits"].into_iter().chain(LEARNING_COMMANDS) {
        let expected = run_json(command, text.replace('\n', ""));
        encode_variants(&text)
            .into_iter()
            .for_each(|encoded| assert_eq!(run_json(command, encoded), expected));
    }
    assert_randomness_test_passes("", text, 512);
}

#[test]
fn a_dump_parses_to_its_bytes_without_offsets() {
    for dump in DUMPS {
        encode_variants(dump).into_iter().for_each(|encoded| {
            assert_eq!(read_and_format("--as hex", encoded), HEX_DIGITS, "{dump}")
        });
        assert_randomness_test_passes(
            if dump == DUMPS[0] { "--as hex" } else { "" },
            dump,
            HEX_DIGITS.len(),
        );
    }
    assert_symbol_count("hex", "--as hex", DUMPS[1].as_bytes(), HEX_DIGITS.len());
    let (bits, ints) = ("00000000: 01001000 01101001  Hi\n", "0000000  72 105   0\n0000003\n");
    assert_eq!(read_and_format("--as bits", bits), "0100100001101001");
    assert_randomness_test_passes("", bits, 16);
    assert_eq!(read_and_format("--as ints", ints), "72 105 0");
    assert_randomness_test_passes("--range 0..255", ints, 3);
}

#[test]
fn an_unsupported_dump_error_suggests_a_fix() {
    let octal = "0000000 064510 076040 020076 000776 001402 002404 003406 004650\n0000020\n";
    for (flags, dump, expected) in [
        ("--as hex", octal, "line 1: this is a dump, whose word '064510' does not match"),
        (
            "--as hex",
            &octal.replace("0000000", "000000").replace("0000020", "000010"),
            "od -v -tx1",
        ),
        ("--as ints", octal, "od -v -tx1"),
        ("--as hex", "0000000 01000000000000ff\n0000001\n", "line 2: the offset"),
        ("--as digits", octal, "od -v -tx1"),
        ("--as ints", DUMPS[1], "`as = hex`"),
        ("--as hex", "0000000 0000 0000\n*\n0000100\n", "line 2: this dump omits"),
        ("--as hex", "00000000: 48 69 20 7c  Hi |\n00000005: 3e  >\n", "line 2: the offset"),
        ("--as hex", &format!("{}ff\n", DUMPS[3]), "line 4: 'ff' has no offset"),
    ] {
        let message = read_sequence(flags, dump).unwrap_err().to_string();
        assert!(message.contains(expected), "{flags} on {dump}: {message}");
    }
    assert!(run_expecting_error("", octal).contains("od -v -tx1"));
}

#[test]
fn rows_of_numbers_are_not_detected_as_a_dump() {
    assert_eq!(read_and_format("--as hex", "00000000 00000001\n00000008 00000009\n").len(), 32);
    assert_eq!(read_and_format("--as bits", "000000 01\n000001\n").len(), 14);
    assert_eq!(read_and_format("--as ints", "100000 5 6\n100016 7 8\n"), "100000 5 6 100016 7 8");
    assert_eq!(read_and_format("--as ints", "000001 5\n000002 7\n"), "1 5 2 7");
}

#[test]
fn fifty_dice_rolls_need_only_their_range() {
    for separator in ["\r\n", " ", ", ", ",", ""] {
        let text = generate_die_rolls(50, 6, separator);
        assert!(run_expecting_error("", text.clone()).contains("--range A..B"), "{separator:?}");
        assert_randomness_test_passes("--range 1..6", text, 50);
    }
    assert_symbol_count("ints", "", generate_die_rolls(50, 6, "\r\n").as_bytes(), 50);
    assert_symbol_count("ints", "--as ints", generate_die_rolls(50, 6, ", ").as_bytes(), 50);
}

#[test]
fn one_digit_per_line_needs_only_a_range() {
    let uniform_bytes =
        generate_random_bytes(3, 600).into_iter().filter(|&byte| byte < 250).take(500);
    let text = String::from_iter(uniform_bytes.map(|byte| format!("{}\n", byte % 10)));
    assert!(
        run_expecting_error("", text.clone())
            .contains("integers from 0 to 9.\nGive --as ints --range")
    );
    assert_symbol_count("digits", "", text.as_bytes(), 500);
    assert_randomness_test_passes("--range 0..9", text, 500);
}

#[test]
fn binary_input_keeps_its_cr_and_lf_bytes() {
    let bytes = generate_random_bytes(1, 1024);
    assert!(bytes.contains(&b'\n'));
    assert_symbol_count("bytes", "", &bytes, 1024);
    assert_randomness_test_passes("", bytes, 1024);
    assert_eq!(read_sequence("--as symbols", [1, 10, 13, 2]).unwrap().len(), 4);
}

#[test]
fn three_bases_are_dna_and_too_few_to_reject() {
    for bases in ["ACG", "aca\n"] {
        assert!(run_expecting_error("", bases).contains("Give --as fasta"));
        assert_eq!(run_json_report("--as fasta", bases)["too_short"], true);
        assert_symbol_count("fasta", "", bases.as_bytes(), 3);
    }
}

const FASTA: &str = ">chr1 a test\r\nACGTacgtNNnn\r\nGattaca\r\n";
const TEMPERATURES: &str = "20.5\r\n21\r\n-0.5\r\n19.25\r\n";

#[test]
fn fasta_may_have_lower_case_and_n() {
    assert_eq!(read_and_format("--as fasta", FASTA), "acgtacgtnnnngattaca");
    assert_symbol_count("fasta", "--as fasta", FASTA.as_bytes(), 19);
    assert!(run_expecting_error("", FASTA).contains("Give --as fasta"));
    assert_randomness_test_passes("--as fasta", FASTA, 15);
}

#[test]
fn decimal_temperatures_are_exact_or_binned() {
    assert_eq!(read_and_format("--as numbers", TEMPERATURES), "20.50 21.00 -0.50 19.25");
    assert_symbol_count("numbers", "--bins 4", TEMPERATURES.as_bytes(), 4);
    assert!(run_expecting_error("", TEMPERATURES).contains("--bins N"));
    assert!(run_expecting_error("--range -5..35", TEMPERATURES).contains("--bins N"));
    assert_randomness_test_passes("--range -5..35 --bins 4 --null iid", TEMPERATURES, 4);
    let non_uniform = run_json_report("--range -5..35 --bins 4", TEMPERATURES.repeat(20));
    assert!(non_uniform["advice"].as_str().unwrap().contains("--null iid"));
}

#[test]
fn format_detection_defaults_to_symbols() {
    for (text, format) in [
        (FASTA, InputFormat::Fasta),
        (TEMPERATURES, InputFormat::Numbers),
        ("20,5\n21,3\n", InputFormat::Numbers),
        ("12\n7\n150\n", InputFormat::Numbers),
        (DUMPS[2], InputFormat::Hex),
        ("\x01\n\x02", InputFormat::Bytes),
        ("3.14159\n2653589\n79", InputFormat::Symbols),
        ("3\n1\n6\n", InputFormat::Symbols),
        ("0\n01\n011\n", InputFormat::Symbols),
        ("8 9 10 11", InputFormat::Symbols),
        ("> Quoted mail\nis prose.", InputFormat::Symbols),
        ("", InputFormat::Symbols),
    ] {
        encode_variants(text)
            .iter()
            .for_each(|encoded| assert_eq!(InputFormat::detect(encoded), format, "{text:?}"));
    }
}

#[test]
fn trailing_blank_lines_in_queries_are_ignored() {
    let directory = tempfile::tempdir().unwrap();
    let sample = "3 2\n1 1 0\n0 2 0 0\n0 1 1\n";
    assert_eq!(Examples::from_abbadingo(sample.as_bytes()).unwrap().strings().len(), 3);
    std::fs::write(directory.path().join("sample"), sample).unwrap();
    for queries in encode_variants("0\n\n01\n\n \n") {
        let mut command = build_kolmos_command("select automaton sample --apply - --json");
        let run = command.current_dir(&directory).write_stdin(queries).assert().success();
        assert_eq!(parse_json_lines(&run).len(), 3);
    }
}

#[test]
fn learning_commands_detect_fasta_decimals_and_dumps() {
    assert_symbol_count("fasta", "", FASTA.as_bytes(), 19);
    assert_symbol_count("numbers", "", TEMPERATURES.as_bytes(), 4);
    assert_symbol_count("hex", "", DUMPS[2].as_bytes(), HEX_DIGITS.len());
    assert_symbol_count("hex", "", b"48 69 20 7C 3E 20 FE 01\n02 03\n", 20);
}

#[test]
fn dice_predictions_are_independent_of_the_separator() {
    let faces =
        Vec::from_iter(generate_random_bytes(3, 50).iter().map(|byte| (byte % 6 + 1).to_string()));
    let run_predict = |flags: &str, separator: &str| {
        let output = run_json(&format!("predict --defaults light {flags}"), faces.join(separator));
        (output["symbols"].clone(), output["bits"].clone(), output["next"].clone())
    };
    for flags in ["", "--range 1..6"] {
        let expected = run_predict(flags, "\n");
        assert_eq!(expected.0, 50);
        for separator in ["\r\n", " ", ",", ", ", "; ", "\t"] {
            assert_eq!(run_predict(flags, separator), expected, "{flags} {separator:?}");
        }
    }
}

#[test]
fn increasing_numbers_are_extrapolated_beyond_the_maximum() {
    let format_integers = |separator: &str| {
        Vec::from_iter((1..=30).map(|n| n.to_string())).join(separator) + separator
    };
    for separator in ["\n", " ", ",", ", "] {
        assert_eq!(
            run_json("predict --next 2", format_integers(separator))["continuation"],
            "31",
            "{separator:?}"
        );
    }
    let ramp = String::from_iter((1..=100).map(|n| format!("{}.{}\n", n / 10, n % 10)));
    assert_eq!(run_json("predict --next 1", ramp)["continuation"], "10.1");
}

#[test]
fn a_title_word_or_decimal_comma_among_numbers_is_reported() {
    for (text, expected) in [
        ("roll\n3\n5\n1\n6\n2\n", "line 1: 'roll'"),
        ("temp (C)\r\n21.5\r\n22.0\r\n-3.1\r\n", "line 1: 'temp'"),
        ("21.5\n22.0\n#DIV/0!\n19.8\n", "line 3: '#DIV/0!'"),
        ("21.5\n22.0\n19.8\nNaN\n", "line 4: 'NaN'"),
        ("19,9\n18,3\n21,0\n20,4\n", "comma"),
    ] {
        for command in LEARNING_COMMANDS {
            let run =
                build_kolmos_command(&format!("{command} -")).write_stdin(text).assert().code(2);
            assert!(
                get_stderr(&run).contains(expected),
                "{command} on {text:?}: {}",
                get_stderr(&run)
            );
        }
    }
    assert!(
        run_expecting_error("--range 0..30", "19,9\n18,3\n21,0\n20,4\n").contains("decimal comma")
    );
    assert!(
        run_expecting_error("", "heads\ntails\ntails\n".repeat(9))
            .contains("--alphabet heads,tails")
    );
}

#[test]
fn spreadsheet_error_labels_are_rejected_and_case_collisions_warn() {
    let make_table = |label: &str| format!("x,fruit\n1,plum\n2,plum\n8,lemon\n9,{label}\n");
    for command in ["classify --train -", "select tree -"] {
        let run = build_kolmos_command(command).write_stdin(make_table("#DIV/0!")).assert().code(2);
        assert!(
            get_stderr(&run).contains("line 5") && get_stderr(&run).contains("failed calculation")
        );
        let run = build_kolmos_command(command).write_stdin(make_table("Lemon")).assert().success();
        assert!(
            (get_stdout(&run) + &get_stderr(&run)).contains("'Lemon' and 'lemon' are two classes")
        );
    }
}
