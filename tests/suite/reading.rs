//! Tests every input format, with realistic encodings and layouts.

use std::io::Read;

use clap::Parser;
use kolmos::Sequence;
use kolmos::data::{Reading, Source, Spelling, Symbol};
use proptest::prelude::*;

use crate::support::{build_kolmos_command, create_seeded_config, get_stderr, parse_json_lines};

pub fn parse_reading(flags: &str) -> Reading {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        input: kolmos::api::InputParameters,
    }
    Flags::parse_from(["kolmos"].into_iter().chain(flags.split_whitespace())).input.to_reading()
}

pub fn read_sequence(flags: &str, bytes: impl Into<Vec<u8>>) -> kolmos::Result<Sequence> {
    parse_reading(flags).read(&Source::Memory { name: "file".into(), bytes: bytes.into() })
}

pub fn read_and_format(flags: &str, bytes: impl Into<Vec<u8>>) -> String {
    let sequence = read_sequence(flags, bytes).unwrap();
    sequence.spelling().format_symbols(sequence.iter())
}

/// Encodes `text` as Unix, classic Mac OS, Windows and Notepad (UTF-16) save it.
pub fn encode_variants(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let (little_endian, big_endian) = (utf16(u16::to_le_bytes), utf16(u16::to_be_bytes));
    [text.into(), text.replace('\n', "\r").into(), windows.into(), little_endian, big_endian]
}

#[test]
fn each_format_parses_the_expected_symbols() {
    for (flags, text, expected) in [
        ("--as bits", "  11.00\n1, 0\n0x01 0b1\n", "110010011"),
        ("--as digits", "3.14\n15\n", "31415"),
        ("--as digits --range 1..6", "61\n3\n", "6 1 3"),
        ("--as hex", "0xDE, 0Xad\nBE\u{A0}ef\n", "deadbeef"),
        ("--as ints", "[1, -2;\t+3]\n4.0|1e2\n", "1 -2 3 4 100"),
        ("--as ints", "18446744073709551615,0", "18446744073709551615 0"),
        ("--as ints", "#==\n# generator x\ntype: d\ncount: 2\nnumbit: 32\n  7\n 9\n", "7 9"),
        ("--as numbers", "20.50\n−3\n1.25e1\n.5\n", "20.5 -3.0 12.5 0.5"),
        ("--as numbers", "1,2,3\n4,5\n", "1 2 3 4 5"),
        ("--as numbers", "20,5;21,25;3\n", "20.50 21.25 3.00"),
        ("--as numbers", "1.000000000000000056e-01 3e-30\n", "0.1 3e-30"),
        ("--bins 100 --range 0..1", "0.57 0.29 0 1 1e-300\n", "57 29 0 99 0"),
        ("--bins 2", "-1 0 -0.01 1\n", "0 1 0 1"),
        ("--column TEMP", "day;temp\n1;20,5\n2;-1\n", "20.5 -1.0"),
        ("--column c --as tokens", "n,c\n1,a b\n2,c\n", "a b c"),
        ("--as base64", "aGVs\nbG8=\nPz8-Pz8_IQ\n", "hello??>???!"),
        ("--as fasta", ">one > é\nACgt\n;note\n\n>two\nnNrA\n", "acgtnnra"),
        ("--as symbols", "hé\nllo \n", "héllo "),
        ("--as symbols", "he\u{301}", "hé"),
        ("--as tokens", "e\u{301} é", "é é"),
        ("--as ints", "1,2\n3,456\n", "1 2 3 456"),
        ("--as symbols", "01 \n10\n", "0110"),
        ("--alphabet HT", "HT\nTH\n", "HTTH"),
        ("--as tokens", "to be\n or\tnot to  be\n", "to be or not to be"),
    ] {
        for encoded in encode_variants(text) {
            assert_eq!(read_and_format(flags, encoded), expected, "{flags} on {text:?}");
        }
    }
}

#[test]
fn the_alphabet_is_explicit_or_the_smallest_that_covers_the_input() {
    for (flags, text, expected) in [
        ("--as symbols", "0000", "bits"),
        ("--as symbols", "012", "decimal digits"),
        ("--as symbols", "cat", "DNA bases"),
        ("--as symbols", "dog", "bytes"),
        ("--as fasta", "ACG", "DNA bases"),
        ("--as fasta", "NT", "the characters \"acgtn\""),
        ("--as fasta", "GUN", "the characters \"acgun\""),
        ("--as ints", "3 5", "integers 3..5"),
        ("--as ints --range -1..6", "3 5", "integers -1..6"),
        ("--as ints", "type: d\nnumbit: 16\n3", "integers 0..65535"),
        ("--as numbers --range 0..1", "0.25", "decimals 0.00..1.00"),
        ("--range 0..15", "\x03", "integers 0..15"),
    ] {
        assert_eq!(read_sequence(flags, text).unwrap().spelling().to_string(), expected);
    }
    let bases = read_sequence("--as fasta", "yACGTn").unwrap();
    assert!(bases.spelling().is_nucleotides() && bases.symbols(1..5).eq(0..4));
}

#[test]
fn bad_input_is_an_error_that_names_the_line_and_the_value() {
    for (flags, text, expected) in [
        ("--as bits", "01\n\n021", "line 3: '2' is not 0 or 1"),
        ("--as digits", "1.5\n2.5", "line 2: a second '.'"),
        ("--as digits --range 1..6", "1\n7", "line 2: 7 is outside the range 1..6"),
        ("--as hex", "48:65", "line 1: ':' is not"),
        ("--as ints", "7\n1,234\n", "line 2: '1,234' may be one number or two"),
        ("--as ints --range 1..6", "1\n2\n0\n", "line 3: 0 is outside the range 1..6"),
        ("--as ints", "1\n2.5\n", "line 2: 2.5 is not an integer"),
        ("--as ints --range 1..6", "1\n2.5\n", "line 2: 2.5 is not an integer"),
        ("--as ints", "1\n2x\n", "line 2: '2x' is not a number"),
        ("--as ints", "-1 18446744073709551615", "at most 2^64 integers"),
        ("--as numbers", "1\nNaN\n", "line 2: 'NaN' is not a finite number"),
        ("--bins 4", "1\n-inf\n", "line 2: '-inf' is not a finite number"),
        ("--as numbers", "20,5\n21,3\n", "line 1: '20,5' may be one number or two"),
        ("--as numbers", "7\n1,234.5\n", "line 2: '1,234.5' may be one number or two"),
        ("--as numbers", "temp\n1\n", "give `column = NAME`"),
        ("--as numbers --range 0..5", "0.12345678901234567890123 5", "`bins = N`"),
        ("--column z", "x,y\n1,2\n", "no column 'z'; the columns are 'x', 'y'"),
        ("--column y", "x,y\n1,2\n2,\n3,4\n", "line 3: in column 'y', the value is missing"),
        ("--as base64", "aGVs\nb!", "line 2: '!' is not"),
        ("--as base64", "aGVsb", "ends inside a byte"),
        ("--as fasta", ">p\nMK3L", "line 2: '3' is not a base or an amino acid"),
        ("--alphabet ab", "ab\nc", "line 2: 'c' is not in the alphabet 'ab'"),
        ("--alphabet aba", "ab", "twice"),
        ("--as bits --bins 2", "1", "`bins` does not apply to `as = bits`"),
    ] {
        for encoded in encode_variants(text) {
            let message = read_sequence(flags, encoded).unwrap_err().to_string();
            assert!(message.contains(expected), "{flags} on {text:?}: {message}");
        }
    }
    let message = read_sequence("--range 1..6", "\x01\x065").unwrap_err().to_string();
    assert!(
        message.starts_with("file: byte 3 has the value 53") && message.contains("`as = ints`")
    );
}

/// A reader over the first field that returns at most the second field's number of bytes per read.
pub struct ChunkedReader<'a>(pub &'a [u8], pub usize);

impl Read for ChunkedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(self.1 as u64).read(buffer)
    }
}

/// Returns the symbols of a stream, and its final result in debug format.
pub fn collect_stream(flags: &str, input: impl Read) -> (Vec<Symbol>, String) {
    let mut symbols = Vec::new();
    let result = parse_reading(flags).stream(input).and_then(|mut stream| {
        while let Some(block) = stream.next_block()? {
            symbols.extend(block.iter());
        }
        Ok(())
    });
    (symbols, format!("{:?}", result.map_err(|error| error.to_string())))
}

const STREAM_CASES: [(&str, &str); 9] = [
    ("--range 48..57", "[0-9]{0,30}a?1"),
    ("--as bits", "(0x|0b|[01]{1,9}|[01 ,\n\r\u{A0}]{3}){0,12}[.x]?[01]*"),
    ("--as hex", "( 0x|[0-9a-fA-F]{1,4}|\r\n){0,20}é?0"),
    ("--as base64", "([A-Za-z0-9+/]{4}|\r\n|QQ==){0,12}[A-Z=!]{0,3}"),
    ("--as ints --range -99..999", "(-?[0-9]{1,2}[ ,\r\n\u{A0}]{1,2}){0,20}[0-9x.]{0,4}"),
    ("--as ints", "(# .{0,5}\r?\n){0,2}type: d\r?\nnumbit: 8\r?\n( ?[0-9]{1,2}\r?\n){0,9}x?"),
    ("--bins 7 --range 0..99", "([0-9]{1,2}([.,][0-9])?[ ;,\n]){0,12}"),
    ("--as fasta", "(>[a-zé]{0,5}\r?\n|[acgtN]{1,9}\n){0,9}7?"),
    ("--alphabet aé€", "[aé€\r\n]{0,20}b?"),
];

fn stream_inputs() -> impl Strategy<Value = (&'static str, String)> {
    prop::sample::select(&STREAM_CASES[..]).prop_flat_map(|(flags, pattern)| (Just(flags), pattern))
}

proptest! {
    #![proptest_config(create_seeded_config(1000))]

    #[test]
    fn streamed_symbols_are_independent_of_read_boundaries((flags, text) in stream_inputs(), chunk_size in 1..8usize) {
        let unchunked = collect_stream(flags, text.as_bytes());
        prop_assert_eq!(&collect_stream(flags, ChunkedReader(text.as_bytes(), chunk_size)), &unchunked);
        match read_sequence(flags, text) {
            Ok(sequence) => prop_assert_eq!(sequence.len(), unchunked.0.len()),
            Err(_) => prop_assert!(unchunked.1.starts_with("Err")),
        }
    }

    #[test]
    fn numbers_are_exact(digits in prop::collection::vec(-999_999..999_999i64, 1..20), scale in 0..9usize) {
        let words: Vec<_> = digits.iter().map(|digits| format!("{digits}e-{scale}")).collect();
        let sequence = read_sequence("--as numbers", words.join(" "))?;
        for (symbol, word) in sequence.iter().zip(words) {
            prop_assert_eq!(sequence.spelling().decode_number(symbol), Some(word.parse()?));
        }
    }
}

#[test]
fn an_unbounded_word_is_streamed_or_rejected() {
    let mut bits = parse_reading("--as bits").stream(std::io::repeat(b'1')).unwrap();
    assert_eq!(*bits.spelling(), Spelling::Bits);
    assert!((0..100).all(|_| bits.next_block().unwrap().unwrap().len() <= 1 << 16));
    assert!(collect_stream("--as ints --range 0..9", std::io::repeat(b'1')).1.contains("limit"));
    assert!(collect_stream("--as ints", "1 2".as_bytes()).1.contains("`range = A..B`"));
}

#[test]
fn line_layout_does_not_affect_the_cli_estimate() {
    let run = |text: &str| {
        build_kolmos_command("estimate --as bits --verify --json").write_stdin(text).assert()
    };
    assert_eq!(
        parse_json_lines(&run("0110\r\n1001\r\n").success()),
        parse_json_lines(&run("01101001").success())
    );
    assert!(get_stderr(&run("01\n2").code(2)).contains("-: line 2: '2'"));
}
