//! Runs each parser on seeded mutations of valid inputs. It must not panic or hang, and its errors
//! must be descriptive.
//!
//! `KOLMOS_FUZZ_CASES=1000000 cargo test --test suite fuzz` runs more cases.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use kolmos::data::{Examples, InputFormat, Source, Table};
use kolmos::hypothesis::Spec;
use kolmos::randomness::Tester;
use kolmos::universal::Formula;
use kolmos::{Error, Result};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use crate::arrays::{serialise_npy, serialise_npy_with_header};
use crate::reading::{
    ChunkedReader, collect_stream, encode_variants, parse_reading, read_and_format, read_sequence,
};
use crate::table_layouts::{SHEET_ROWS, build_workbook};
use crate::tables::format_table;

/// The number of cases per parser, unless `KOLMOS_FUZZ_CASES` overrides it.
const DEFAULT_CASE_COUNT: u64 = 3000;
/// The time after which a case counts as hung.
const CASE_TIMEOUT: Duration = Duration::from_secs(60);

/// The `~`-separated tokens that mutations insert, in addition to seed fragments and random bytes.
const DICTIONARY: &str = "\n~\r~\r\n~\t~ ~,~;~:~|~\"~\"\"~'~(~)~[~#~# ~>~*~=~-~.~..~/~?~0~1~0x~e~é~−~\u{301}~\
    \u{A0}~\u{FEFF}~\0~NaN~1e400~1e-400~1e308~65536~4294967296~18446744073709551615~\
    99999999999999999999999999999999999999~1,234~Total";

fn mutate_seed(seeds: &[Vec<u8>], case: u64) -> Vec<u8> {
    let mut rng = ChaCha8Rng::seed_from_u64(case);
    let mut random_below = |count: usize| rng.next_u32() as usize % count;
    let tokens = Vec::from_iter(DICTIONARY.split('~'));
    let mut bytes = seeds[random_below(seeds.len())].clone();
    for _ in 0..=random_below(4) {
        let start = random_below(bytes.len() + 1);
        let end = bytes.len().min(start + [0, 1, 1, 4, 30, 999][random_below(6)]);
        let replacement = match random_below(10) {
            0..2 => Vec::new(),
            2 => vec![random_below(256) as u8],
            3 => bytes[start..end.min(start + 30)].repeat([2, 3, 200][random_below(3)]),
            4 => {
                let other = &seeds[random_below(seeds.len())];
                other[random_below(other.len())..].iter().copied().take(random_below(40)).collect()
            }
            _ => tokens[random_below(tokens.len())].into(),
        };
        bytes.splice(start..end, replacement);
    }
    match str::from_utf8(&bytes) {
        Ok(text) if random_below(8) == 0 => encode_variants(text)[random_below(5)].clone(),
        _ => bytes,
    }
}

/// Returns whether `result` is `Ok`. Asserts that an error is `Error::Invalid` or `Error::Limit`,
/// with a message of at least four words.
fn check_result<T>(result: &Result<T>) -> bool {
    if let Err(error) = result {
        let is_descriptive = error.to_string().split_whitespace().count() >= 4;
        assert!(
            matches!(error, Error::Invalid(_) | Error::Limit(_)) && is_descriptive,
            "{error:?}"
        );
    }
    result.is_ok()
}

/// Runs `parse` on mutations of `seeds`. It returns whether it accepted the input.
fn fuzz_parser(seeds: &[impl AsRef<[u8]>], parse: fn(&[u8]) -> bool) {
    let case_count = std::env::var("KOLMOS_FUZZ_CASES")
        .map_or(DEFAULT_CASE_COUNT, |value| value.parse().unwrap());
    let seeds = Vec::from_iter(seeds.iter().map(|seed| seed.as_ref().to_vec()));
    let (inputs, (sender, results)) = (seeds.clone(), mpsc::channel());
    thread::spawn(move || {
        (0..case_count).try_for_each(|case| sender.send(parse(&mutate_seed(&inputs, case))))
    });
    let is_accepted = |&case: &u64| {
        results.recv_timeout(CASE_TIMEOUT).unwrap_or_else(|error| {
            let failure = if error == RecvTimeoutError::Timeout { "hung" } else { "panicked" };
            panic!("case {case} {failure}: \"{}\"", mutate_seed(&seeds, case).escape_ascii())
        })
    };
    let accepted_count = (0..case_count).filter(is_accepted).count() as u64;
    assert!(
        0 < accepted_count && accepted_count < case_count,
        "{accepted_count} of {case_count} cases were accepted; expected both accepted and rejected cases"
    );
}

const SEQUENCES: [&str; 19] = [
    "0000000 04030201 000000b7\n0000005\n",
    "-----BEGIN A-----\nB: c\n\naGVs\n=njUN\n-----END A-----\n",
    "mTBiLg\n5NRDvg\ndAuzCg\n4hg4vQ\nhS9KMg\n",
    "da876356-e473-4400-86ad-1c37e9c55227\n",
    "09:00 1,234\n09:01 5\n09:02 7\n",
    "0110 1001\n0x01, 0b1\n",
    "3.14159\n26535\n",
    "0xDE, 0xad\nBE ef\n",
    "00000000: 4869 207C  Hi |\n00000004: 3E20       > \n",
    "00000000  48 69 20 7c 3e 20 fe 01  |Hi |> ..|\n00000008  02  |.|\n00000009\n",
    "0000000  72 105   0  14\n0000010   7\n0000012\n",
    "00000000: 01001000 01101001  Hi\n",
    "[1, -2, 30]\n4.0|1e2\n",
    "# made by\ntype: d\ncount: 2\nnumbit: 8\n7\n99\n",
    "20,5;21,25;3\n",
    "0.30000000000000004\n-1.5e-30\n12.25\n",
    "aGVs\nbG8=\nPz8-Pz8_IQ\n",
    ">one é\nACgt\n;note\nnNrA\n",
    "to be\n or né to be\n",
];

#[test]
fn buffered_and_streamed_reads_agree() {
    const STREAMABLE_FLAGS: [&str; 10] = [
        "--range 10..120",
        "--as bits",
        "--as digits",
        "--as digits --range 1..6",
        "--as hex",
        "--as ints --range -999..999",
        "--bins 7 --range -9..99.5",
        "--as base64",
        "--as fasta",
        "--alphabet 01acgtné",
    ];
    fuzz_parser(&SEQUENCES, |bytes| {
        let check_agreement = |flags: &&str| {
            let (buffered, stream) = (read_sequence(flags, bytes), collect_stream(flags, bytes));
            assert_eq!(
                collect_stream(flags, ChunkedReader(bytes, 1 + bytes.len() % 7)),
                stream,
                "{flags}"
            );
            // A stream has only bases, so it rejects a protein.
            let is_protein = |sequence: &kolmos::Sequence| {
                sequence
                    .spelling()
                    .format_symbols(sequence.iter())
                    .contains(|code| "efijlopqxz*.".contains(code))
            };
            if *flags == "--as fasta" && buffered.as_ref().is_ok_and(is_protein) {
                return false;
            }
            assert_eq!(check_result(&buffered), stream.1.starts_with("Ok"), "{flags}");
            let text =
                || parse_reading(flags).stream(bytes).unwrap().spelling().format_symbols(stream.0);
            buffered
                .map(|sequence| {
                    assert_eq!(
                        sequence.spelling().format_symbols(sequence.iter()),
                        text(),
                        "{flags}"
                    )
                })
                .is_ok()
        };
        STREAMABLE_FLAGS.into_iter().filter(check_agreement).count() > 1
    });
}

#[test]
fn sequences_with_inferred_alphabets_round_trip_through_text() {
    fuzz_parser(&SEQUENCES, |bytes| {
        let detected_flags = format!("--as {}", InputFormat::detect(bytes));
        let is_accepted = |flags: &&str| {
            let result = read_sequence(flags, bytes);
            if let (Ok(sequence), "--as ints" | "--as tokens") = (&result, *flags) {
                let text = sequence.spelling().format_symbols(sequence.iter());
                assert_eq!(read_and_format(flags, format!(" {text}")), text, "{flags}");
            }
            check_result(&result)
        };
        let flag_sets = [
            "--as ints",
            "--as numbers",
            "--bins 9",
            "--as symbols",
            "--as tokens",
            &detected_flags,
        ];
        flag_sets.into_iter().filter(is_accepted).count() > 3
    });
}

#[test]
fn randomness_tester_accepts_input_or_returns_a_descriptive_error() {
    fuzz_parser(&SEQUENCES, |bytes| {
        let source = Source::Memory { name: "file".into(), bytes: bytes.into() };
        let is_accepted = |flags: &&str| {
            let tester =
                Tester { reading: parse_reading(flags), tests: Vec::new(), ..Tester::default() };
            check_result(&tester.test_source(&source, |_| {}))
        };
        ["", "--range 0..199", "--as hex --range 0..999", "--dtype i16le"]
            .into_iter()
            .filter(is_accepted)
            .count()
            > 1
    });
}

#[test]
fn npy_parser_handles_mutated_input() {
    let seeds = [
        serialise_npy(&[1.5, -3e-20, 1e300]),
        serialise_npy(&[20.1f32, -3.0]),
        serialise_npy(&[i64::MIN, i64::MAX]),
        serialise_npy(&[true, false]),
        serialise_npy_with_header("<u2", false, "(2, 1)", &[5, 0, 7, 0]),
        serialise_npy_with_header(">f2", true, "(2L, 2L)", &[60, 0, 46, 102, 0, 1, 128, 0]),
    ];
    fuzz_parser(&seeds, |bytes| {
        let flag_sets = ["--as ints", "--as numbers", "--bins 3", "--column x0"];
        flag_sets.into_iter().filter(|flags| check_result(&read_sequence(flags, bytes))).count() > 0
    });
}

#[test]
fn workbook_reader_handles_mutated_sheets() {
    fuzz_parser(&[SHEET_ROWS], |bytes| {
        check_result(&Table::parse(&build_workbook(&[("Data", &String::from_utf8_lossy(bytes))])))
    });
}

#[test]
fn table_and_trace_parsers_handle_mutated_input() {
    let seeds = [
        "a,city,n\n1.5,\"Rio,\nBR\",1200\n-2,Oslo,?\n3,Oslo,\"1,200\"\n4,né,7\n",
        "sep=;\nReport;;\n\n;a;b\n0;1,5;1.200\n1;-2;3\n2;4;5\n",
        "# log\na\n20,5\n3\n\"\"\n1,25\n",
        "pos\tgood, I think so\nneg\t\"bad; dull\npos\tfine\n",
        "\"a\" \"b c\"\n\"1\" 5% \"x y\"\n\"2\" 7,5% \"z\"\n",
        "($1,200.50),2020-02-29T23:59:59.5+05:30\n$3,1969-12-31\n-$4,2001-01\n",
        "# a b\n 3€  9:30\n10€ 23:59:01.25\n",
        "a|b\nx|2\ny|3\nSum|6\n",
        "a,class\n1 2;3 4;5 6,x\n0 0;1e3 -2.5,y\n7 7;7 7,x\n",
    ];
    fuzz_parser(&seeds, |bytes| {
        check_result(&Table::parse_texts(bytes));
        check_result(&read_sequence("--column a", bytes));
        check_result(&read_sequence("--column a --as symbols", bytes));
        if let Ok(table) = Table::parse(bytes) {
            let target = table.find_target(None).unwrap();
            assert!(target < table.column_names().len());
            check_result(&table.parse_floats(target));
            let traces = table.parse_traces(0);
            check_result(&traces);
            let points = traces.iter().flatten().flat_map(|trace| trace.resample(5));
            assert!(points.flatten().all(f32::is_finite));
        }
        check_result(&format_table(bytes))
    });
}

#[test]
fn abbadingo_parser_handles_mutated_input() {
    let seeds = ["3 2\n1 1 0\n0 0\n-1 3 0 1 1\n", "# made by\n2,3\n1,2,a,b\n?,1,c\n"];
    fuzz_parser(&seeds, |bytes| {
        let examples = Examples::from_abbadingo(bytes);
        if let Ok(examples) = &examples {
            let mut symbols = examples.strings().iter().flat_map(|example| &example.string);
            assert!(symbols.all(|&symbol| (symbol as usize) < examples.symbols().len()));
        }
        check_result(&examples)
    });
}

#[test]
fn spec_parser_handles_mutated_input() {
    let seeds = [
        "bernoulli(1/3)",
        "categorical(1/2, 1/4, 0.25)",
        "markov(1, 0.2, 0.7)",
        "tree(0.1, tree(0.2, 0.9))",
        "random-tree(5, 1)",
        "switch(periodic(0110, 0.1), 500, ctw(8))",
        "switching(recent(8, markov(2)), period(7))",
        "cm(\"an \\\"example\\\"\")",
        "compressor(zstd)",
    ];
    fuzz_parser(&seeds, |bytes| {
        let spec = String::from_utf8_lossy(bytes).parse::<Spec>();
        if let Ok(spec) = &spec {
            assert_eq!(&spec.to_string().parse::<Spec>().unwrap(), spec);
        }
        check_result(&spec)
    });
}

#[test]
fn formula_parser_handles_mutated_input() {
    fuzz_parser(&["x1 & !x2 | x3", "(x64 ∧ ¬x7) ∨ (x1 x2)", "~X1 && x20 || x3"], |bytes| {
        check_result(&String::from_utf8_lossy(bytes).parse::<Formula>())
    });
}
