//! Good data keeps its symbols, and passes `test`, in every text form.

use std::io::Write;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use kolmos::data::{Reading, Source};
use kolmos::randomness::{Tester, Verdict};

use crate::reading::parse_reading;
use crate::support::generate_random_bytes;

/// An encoding of bytes as text.
struct Encoded {
    /// The shell command that prints `text`, or else a description.
    command: String,
    flags: String,
    text: String,
    symbols: Vec<u64>,
}

fn parse_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn split_nibbles(bytes: impl IntoIterator<Item = u8>) -> Vec<u64> {
    bytes.into_iter().flat_map(|byte| [byte >> 4, byte & 15]).map(u64::from).collect()
}

/// Returns the digits of little-endian words of `size` bytes, without padding.
fn split_word_nibbles(bytes: &[u8], size: usize) -> Vec<u64> {
    split_nibbles(bytes.chunks(size).flat_map(|word| word.iter().rev().copied()))
}

fn format_printable(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if (32..127).contains(&byte) { byte as char } else { '.' }).collect()
}

fn format_rows(bytes: &[u8], width: usize, format_row: impl Fn(usize, &[u8]) -> String) -> String {
    bytes
        .chunks(width)
        .enumerate()
        .map(|(index, row)| format_row(index * width, row) + "\n")
        .collect()
}

fn encode_od(bytes: &[u8], radix: char, kind: char, size: usize, width: usize) -> Encoded {
    let format_offset = |offset: usize| match radix {
        'o' => format!("{offset:07o}"),
        'd' => format!("{offset:07}"),
        'x' => format!("{offset:06x}"),
        _ => String::new(),
    };
    let format_word = |word: &[u8]| match (kind, parse_little_endian(word)) {
        ('x', word) => format!(" {word:00$x}", 2 * size),
        (_, word) => format!(" {word:0$}", [3, 5, 10, 20][size.ilog2() as usize]),
    };
    let mut text = format_rows(bytes, width, |offset, row| {
        format_offset(offset) + &String::from_iter(row.chunks(size).map(format_word))
    });
    text.extend((radix != 'n').then(|| format_offset(bytes.len()) + "\n"));
    // Without offsets, a last word with a zero byte at either end may be padded, and is left out.
    let last_word = bytes.chunks(size).next_back().unwrap();
    let may_be_padded = last_word[0] == 0 || last_word.get(size - 1).is_none_or(|&byte| byte == 0);
    let is_trimmed = radix == 'n' && size > 1 && may_be_padded;
    let kept_bytes = &bytes[..bytes.len() - usize::from(is_trimmed) * last_word.len()];
    let (flags, symbols) = match kind {
        'x' => (String::new(), split_word_nibbles(kept_bytes, size)),
        _ => (
            format!("--range 0..{}", u64::MAX >> (64 - 8 * size)),
            kept_bytes.chunks_exact(size).map(parse_little_endian).collect(),
        ),
    };
    Encoded { command: format!("od -v -A{radix} -t{kind}{size} -w{width}"), flags, text, symbols }
}

/// `mode` is empty, `-b` for bits or `-e` for little-endian groups.
fn encode_xxd(bytes: &[u8], mode: &str, size: usize, width: usize) -> Encoded {
    let format_group = |group: &[u8]| match mode {
        "-b" => String::from_iter(group.iter().map(|byte| format!("{byte:08b}"))),
        "-e" => format!(
            "{:>1$}",
            format!("{:01$x}", parse_little_endian(group), 2 * group.len()),
            2 * size
        ),
        _ => String::from_iter(group.iter().map(|byte| format!("{byte:02x}"))),
    };
    let data_width = width * if mode == "-b" { 8 } else { 2 } + width / size - 1;
    let text = format_rows(bytes, width, |offset, row| {
        let data = Vec::from_iter(row.chunks(size).map(format_group)).join(" ");
        format!("{offset:08x}: {data:data_width$}  {}", format_printable(row))
    });
    let symbols = match mode {
        "-b" => bytes
            .iter()
            .flat_map(|byte| (0..8).rev().map(move |bit| u64::from(byte >> bit & 1)))
            .collect(),
        _ => split_word_nibbles(bytes, if mode == "-e" { size } else { 1 }),
    };
    Encoded {
        command: format!("xxd {mode} -g{size} -c{width}"),
        flags: String::new(),
        text,
        symbols,
    }
}

fn encode_in_all_forms(bytes: &[u8]) -> Vec<Encoded> {
    let mut forms = Vec::new();
    for (radix, size) in "odxn".chars().flat_map(|radix| [1, 2, 4, 8].map(|size| (radix, size))) {
        for width in [size, 2 * size, 16 + 16 * (size / 8)] {
            forms.extend("xu".chars().map(|kind| encode_od(bytes, radix, kind, size, width)));
        }
    }
    let xxd_layouts =
        [("", 2, 16), ("", 1, 1), ("", 4, 8), ("-e", 4, 16), ("-b", 1, 6), ("-b", 2, 4)];
    forms.extend(xxd_layouts.map(|(mode, size, width)| encode_xxd(bytes, mode, size, width)));

    let mut add_form = |command: &str, flags: &str, text: String, symbols: &[u64]| {
        forms.push(Encoded {
            command: command.into(),
            flags: flags.into(),
            text,
            symbols: symbols.into(),
        })
    };
    let (length, values) = (bytes.len(), Vec::from_iter(bytes.iter().map(|&byte| u64::from(byte))));
    let format_bytes =
        |row: &[u8], format_byte: fn(&u8) -> String| String::from_iter(row.iter().map(format_byte));
    let (nibbles, swapped_nibbles) = (split_word_nibbles(bytes, 1), split_word_nibbles(bytes, 2));
    let canonical = format_rows(bytes, 16, |offset, row| {
        let halves = row.chunks(8).map(|half| format_bytes(half, |byte| format!(" {byte:02x}")));
        format!("{offset:08x} {:49}  |{}|", Vec::from_iter(halves).join(" "), format_printable(row))
    });
    add_form("hexdump -v -C", "", format!("{canonical}{length:08x}\n"), &nibbles);
    for (command, gap) in [("hexdump -v", " "), ("hexdump -v -x", "    ")] {
        let rows = format_rows(bytes, 16, |offset, row| {
            let words = row.chunks(2).map(|word| format!("{gap}{:04x}", parse_little_endian(word)));
            format!("{offset:07x}{:1$}", String::from_iter(words), 8 * (4 + gap.len()))
        });
        add_form(command, "", format!("{rows}{length:07x}\n"), &swapped_nibbles);
    }
    add_form(
        "xxd -p",
        "",
        format_rows(bytes, 30, |_, row| format_bytes(row, |byte| format!("{byte:02x}"))),
        &nibbles,
    );

    let wrap =
        |text: String, width| format_rows(text.as_bytes(), width, |_, row| format_printable(row));
    for width in [7, 64, 70] {
        add_form(
            &format!("base64 -w{width}"),
            "--as base64",
            wrap(STANDARD.encode(bytes), width),
            &values,
        );
        add_form(
            "unpadded base64",
            "--as base64",
            wrap(STANDARD_NO_PAD.encode(bytes), width),
            &values,
        );
    }
    for size in [4, 16, 32] {
        add_form(
            "tokens",
            "--as base64",
            format_rows(bytes, size, |_, row| URL_SAFE_NO_PAD.encode(row)),
            &values,
        );
        add_form(
            "padded tokens",
            "--as base64",
            format_rows(bytes, size, |_, row| STANDARD.encode(row)),
            &values,
        );
    }
    let body = wrap(STANDARD.encode(bytes), 64);
    let armoured = format!(
        "-----BEGIN PGP MESSAGE-----\nVersion: 2\n\n{body}=njUN\n-----END PGP MESSAGE-----\n"
    );
    add_form("armour", "--as base64", armoured, &values);
    for (separator, width) in [(" ", 1), (" ", 3), (",", 2), (",", 4), (", ", 10), ("\t", 1000)] {
        let text = format_rows(bytes, width, |_, row| {
            Vec::from_iter(row.iter().map(u8::to_string)).join(separator)
        });
        // Pairs such as `20,5` could be decimals.
        add_form(
            "list",
            if width == 2 { "--as ints --range 0..255" } else { "--range 0..255" },
            text,
            &values,
        );
    }
    add_form(
        "unpadded bits",
        "--as bits --range 0..255",
        format_bytes(bytes, |byte| format!("{byte:b}\n")),
        &values,
    );
    add_form(
        "unpadded hex",
        "--as hex --range 0..255",
        format_bytes(bytes, |byte| format!("{byte:#x}, ")),
        &values,
    );
    forms
}

#[derive(Debug, Default)]
struct Counts {
    total: usize,
    refused: usize,
    rejected: usize,
}

/// Tests random data of each of `lengths` in every form, and asserts that the symbols read are those
/// that were encoded.
fn count_false_alarms(tester: &Tester, lengths: impl Iterator<Item = usize>) -> Counts {
    let mut counts = Counts::default();
    for (seed, length) in (0..).zip(lengths) {
        for Encoded { command, flags, text, symbols } in
            encode_in_all_forms(&generate_random_bytes(seed, length))
        {
            counts.total += 1;
            let tester = Tester { reading: parse_reading(&flags), ..tester.clone() };
            let source = Source::Memory { name: command.clone(), bytes: text.clone().into() };
            let outcome = match tester.test_source(&source, |_| {}) {
                Ok(outcome) => outcome,
                Err(error) => {
                    // A first pair such as `159,191` is ambiguous at any length.
                    let is_ambiguous = length < 256 || flags.contains("--as ints");
                    assert!(is_ambiguous, "{length} bytes are refused: {error}");
                    counts.refused += 1;
                    continue;
                }
            };
            counts.rejected += usize::from(outcome.verdict == Verdict::Reject);
            let reading = Reading { form: outcome.read_as, ..tester.reading };
            let (mut stream, mut actual) = (reading.stream(text.as_bytes()).unwrap(), Vec::new());
            while let Some(block) = stream.next_block().unwrap() {
                actual.extend(block.iter());
            }
            assert_eq!(
                (&actual, outcome.symbols),
                (&symbols, symbols.len() as u64),
                "{command}\n{text}"
            );
        }
    }
    counts
}

#[test]
fn every_text_form_is_read_exactly_or_refused() {
    let tester = Tester { tests: Vec::new(), ..Tester::default() };
    let counts = count_false_alarms(&tester, (1..=20).chain([33, 67, 331]));
    assert!(counts.refused < counts.total / 8, "{counts:?}");
}

#[test]
fn short_good_data_passes_in_every_text_form() {
    assert_eq!(count_false_alarms(&Tester::default(), [1, 3].into_iter()).rejected, 0);
}

#[test]
#[ignore = "slow"]
fn text_form_false_alarms_are_at_most_alpha() {
    let tester = Tester { alpha: 0.01, ..Tester::default() };
    let counts = count_false_alarms(&tester, (1..=33).chain([63, 100, 331]));
    println!("{counts:?}");
    assert!(counts.rejected as f64 <= tester.alpha * (counts.total - counts.refused) as f64);
}

#[test]
#[ignore = "needs GNU od, xxd and hexdump"]
fn encodings_equal_the_output_of_the_tools() {
    for length in [1, 5, 16, 43] {
        let bytes = generate_random_bytes(1, length);
        for Encoded { command, text, .. } in encode_in_all_forms(&bytes) {
            let mut words = command.split_whitespace();
            let Some(tool @ ("od" | "xxd" | "hexdump" | "base64")) = words.next() else { continue };
            let mut process = Command::new(tool);
            let mut child =
                process.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            child.stdin.take().unwrap().write_all(&bytes).unwrap();
            let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
            // Versions of `xxd -e` differ in the spaces before the text column.
            let normalise = |text: &str| match command.contains("-e") {
                true => Vec::from_iter(text.split_whitespace()).join(" "),
                false => text.to_owned(),
            };
            assert_eq!(normalise(&text), normalise(&output), "{command}");
        }
    }
}
