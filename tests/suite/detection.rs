//! Format detection, and the advice of `test` on inputs that need parameters.

use std::io::Write;

use kolmos::data::InputFormat::{Bytes, Fasta, Fastq};
use kolmos::io::detect_format;

use crate::reading::read_sequence;
use crate::support::generate_random_bytes;
use crate::test_command::{run_expecting_error, run_json_report};

fn format_lines(count: usize, format_line: impl Fn(usize, u8) -> String) -> String {
    let bytes = generate_random_bytes(4, count).into_iter().enumerate();
    bytes.map(|(index, byte)| format_line(index, byte) + "\n").collect()
}

fn assert_passes(flags: &str, input: impl Into<Vec<u8>>, symbol_count: usize) {
    let report = run_json_report(flags, input);
    assert_eq!(
        (&report["verdict"], &report["symbols"]),
        (&"pass".into(), &symbol_count.into()),
        "{flags}"
    );
}

/// Asserts that `input` is refused under `flags` with `advice`, and that it passes with both.
fn assert_advice_works(flags: &str, input: impl Into<Vec<u8>>, advice: &str, symbol_count: usize) {
    let input = input.into();
    let message = run_expecting_error(flags, input.clone());
    assert!(message.contains(advice), "{message}");
    assert_passes(&format!("{flags} {}", advice.replace("A..B", "0..255")), input, symbol_count);
}

#[test]
fn sequence_files_are_detected_and_mail_is_not() {
    for (text, expected) in [
        (format!(">one line\n{}\n", "ACGT".repeat(20_000)), Fasta),
        (">protein\nMKVLAAGIEPQWFF*\n".into(), Fasta),
        ("@read\nACGT\n+\n@@II\n".into(), Fastq),
        (format!("@long read\n{}", "ACGT".repeat(20_000)), Fastq),
        ("> Lunch?\nAbsolutely\n".into(), Bytes),
        ("@alice\nthanks\n".into(), Bytes),
    ] {
        assert_eq!(detect_format(&[Fasta, Fastq, Bytes], text.as_bytes()), expected);
    }
}

#[test]
fn advice_for_text_passes_when_followed() {
    let bits = format_lines(100, |_, byte| format!("{byte:b}"));
    assert_advice_works("", bits, "--as bits --range 0..255", 100);
    let hex = format_lines(100, |_, byte| format!("{byte:x}"));
    assert_advice_works("", hex, "--as hex --range 0..255", 100);
    let signs = format_lines(100, |_, byte| ["-1", "+1"][usize::from(byte % 2)].into());
    assert_advice_works("", signs.clone(), "--range -1..1 --bins 2", 100);
    let advice = run_json_report("--range -1..1", signs)["advice"].to_string();
    assert!(advice.contains("--range -1..1 --bins 2"), "{advice}");
    let coins = format_lines(100, |_, byte| ["Heads", "Tails,"][usize::from(byte % 2)].into());
    assert_advice_works("", coins, "--as tokens --alphabet Heads,Tails", 100);
    let log = format_lines(100, |_, byte| format!("{byte:02x}"));
    assert_advice_works("", format!("== log ==\r\n\r\nstarting\r\n{log}"), "--skip-lines 3", 200);
    assert_advice_works("--as hex", format!("log\n{log}"), "--skip-lines 1", 200);
    let rolls = format_lines(30, |index, byte| format!("{}-Mar-19,{byte}", index + 1));
    assert_advice_works("", format!("Date,Roll\n{rolls}"), "--column 2 --range A..B", 30);
}

#[test]
fn advice_for_headerless_columns_passes_when_followed() {
    let times = format_lines(50, |index, byte| format!("09:00:{index:02} {byte}"));
    assert_advice_works("--range 0..255", times, "--column 2", 50);
    let indexed = format_lines(50, |index, byte| format!("{index}\t{byte}"));
    assert_advice_works("--range 0..255", indexed, "--column 2", 50);
}

#[test]
fn columns_are_refused_and_wrapped_lists_are_not() {
    let pairs = format_lines(20, |index, byte| format!("{byte} {}", index % 3));
    assert!(read_sequence("--as ints", pairs).unwrap_err().to_string().contains("`column = 2`"));
    let counter = format_lines(120, |index, _| index.to_string());
    let rows = Vec::from_iter(counter.lines())
        .chunks(6)
        .map(|row| row.join(" ") + "\n")
        .collect::<String>();
    assert_eq!(read_sequence("--as ints", rows).unwrap().len(), 120);
}

#[test]
fn thousands_separators_are_refused() {
    for mark in [",", "'", " ", "\u{A0}"] {
        let text = format_lines(20, |index, byte| format!("{}{mark}{byte:03}{mark}500", index + 1));
        let message = read_sequence("--as ints", text).unwrap_err().to_string();
        assert!(message.contains("thousands separators"), "{message}");
    }
}

#[test]
fn a_dieharder_header_that_overstates_the_bits_gets_a_range() {
    let text = format!(
        "type: d\ncount: 99\nnumbit: 32\n{}",
        format_lines(99, |_, byte| (byte % 64).to_string())
    );
    assert!(
        run_json_report("--as ints", text.clone())["advice"].to_string().contains("--range 0..63")
    );
    assert_advice_works("", text, "--as ints --range 0..63", 99);
}

#[test]
fn a_uuid_has_122_random_bits() {
    let format_uuid = |bytes: &[u8; 16]| {
        let hex = format!(
            "{:032x}",
            u128::from_be_bytes(*bytes) & !(0xF << 76 | 3 << 62) | 4 << 76 | 2 << 62
        );
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-") + "\n"
    };
    let text =
        String::from_iter(generate_random_bytes(1, 160).as_chunks().0.iter().map(format_uuid));
    assert_passes("", text.clone(), 1220);
    assert!(run_expecting_error("--as hex", text).contains("--as bits"));
}

#[test]
fn raw_samples_are_read_by_their_type() {
    let bytes = generate_random_bytes(1, 200);
    let words = Vec::from_iter(bytes.iter().flat_map(|&byte| i32::from(byte % 8).to_le_bytes()));
    assert_advice_works("--range 0..7", words.clone(), "--dtype i32le", 200);
    assert!(
        run_json_report("", words)["advice"].to_string().contains("--dtype u32le --range 0..7")
    );
    assert_passes("--dtype i16be --skip-lines 1", [b"header\n", &bytes[..]].concat(), 100);
    let floats =
        Vec::from_iter(bytes.iter().flat_map(|&byte| (f32::from(byte) / 256.0).to_be_bytes()));
    assert!(run_expecting_error("--dtype f32be", floats.clone()).contains("--bins N"));
    assert_passes("--dtype f32be --range 0..1 --bins 4", floats, 200);
    assert!(run_expecting_error("--dtype u16le", "abc").contains("1 of its 2 bytes"));
    assert!(run_expecting_error("--quantiles 2", "1 2").contains("--bins N"));
}

#[test]
fn a_compressed_file_is_unpacked_only_for_a_stated_format() {
    let mut encoder = xz2::write::XzEncoder::new(Vec::new(), 0);
    encoder.write_all(format_lines(100, |_, byte| format!("{byte:02x}")).as_bytes()).unwrap();
    let file = encoder.finish().unwrap();
    assert_eq!(run_json_report("", file.clone())["symbols"], file.len());
    assert_passes("--as hex", file, 200);
}
