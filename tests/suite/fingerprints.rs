//! Checksums of every code's programs and of every command's JSON.
//!
//! They show that a refactoring changes no result, and that results are equal on every CPU. After
//! an intended change, `scripts/fingerprints` records them again.

use std::fs;
use std::path::Path;

use kolmos::bits::BitWriter;
use kolmos::code::{Machine, Task};
use kolmos::data::{InputFormat, Reading, Source};
use kolmos::{Effort, Progress, Sequence};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::support::{generate_random_bytes, run_bash};

const COMMANDS: &str = "
estimate corpora/samples --verify
estimate corpora/samples --effort fast --profile
estimate corpora/samples/weather.csv --codes all --measures lz76
estimate corpora/samples/weather.csv --column sky --as tokens --effort max
estimate corpora/examples/names.txt --lines --given corpora/samples/prose.txt
estimate corpora/examples/fall.csv --column metres --bins 16
estimate --text 011010011001011010010110 --as bits --measures bdm,lz76
bench corpora/examples --codes all --effort fast,default
test corpora/samples/random.bin corpora/samples/minstd.bin
test corpora/samples/random.bin --null 'bernoulli(0.49)'
test corpora/examples/rolls.txt --range 1..6 --null iid
test corpora/examples/rolls.txt --range 1..7
predict corpora/samples/prose.txt corpora/samples/dna.txt
predict corpora/examples/rolls.txt --hypothesis 'compressor(ppmd)' --hypothesis 'recent(4, markov(1))'
predict --text 0110110110110110 --defaults none --hypothesis 'compressor(deflate)'
predict --text 0101010101 --hypothesis monotone --hypothesis 'periodic(01, 0.1)'
converge --source 'markov(1, 0.1, 0.7)' --length 300 --trials 10 --codes all
converge --source 'categorical(1/2, 1/4, 1/4)' --length 100 --trials 5 --hypothesis 'compressor(zstd)'
converge --source 'bernoulli(1/3)' --kind set --length 100 --trials 5
converge --source 'bernoulli(1/3)' --kind operator --length 100 --trials 5
converge corpora/samples/prose.txt --hypothesis 'compressor(lzma)'
select code corpora/samples/prose.txt
select markov corpora/samples/dna.txt corpora/samples/prose.txt
select context-tree corpora/samples/dna.txt corpora/samples/prose.txt
select urn corpora/examples/rolls.txt
select maxent corpora/examples/rolls.txt
select maxent --range 1..6 --mean 4.5
select polynomial corpora/examples/fall.csv
select polynomial corpora/examples/fall.csv --apply corpora/examples/fall.csv
select tree corpora/samples/weather.csv
select tree corpora/examples/fruit.csv --apply corpora/examples/fruit-new.csv
select automaton <(printf '4 2\\n1 1 0\\n0 2 0 0\\n1 3 0 0 0\\n0 1 1\\n')
select elastic <(printf 't,y\\n0 0;1 1,a\\n0 0;1 0,b\\n0 0;2 2,a\\n0 0;2 0,b\\n')
select dnf <(kolmos sample --variables 8 --formula 'x1 & x2 | x3 & !x4')
score --set corpora/examples/names.txt corpora/examples/candidates.txt
score --set corpora/examples/names.txt --complete Jo
classify --train corpora/examples/fruit.csv corpora/examples/fruit-new.csv
classify --train corpora/samples/weather.csv
distance corpora/samples
distance corpora/samples --code zstd
enumerate turing --states 3
enumerate monotone --steps 100000
sample --variables 12 --count 50
sample --variables 6 --count 200 --formula 'x1 x2' --trials 3
";

fn compute_checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns named sequences of every spelling, with structure that most codes can use.
fn generate_inputs() -> Vec<(&'static str, Sequence)> {
    let noise = generate_random_bytes(1, 6000);
    let walk = noise.iter().scan(0, |level, &byte| {
        *level += i64::from(byte % 7) - 3;
        Some(*level)
    });
    let words = ["the ", "model ", "of ", "a ", "source ", "predicts ", "data.\n", "Bits "];
    let text = String::from_iter(noise.iter().map(|&byte| words[usize::from(byte % 8)]));
    let map_noise = |symbols: &str| {
        let symbols = symbols.as_bytes();
        String::from_iter(noise.iter().map(|&byte| symbols[byte as usize % symbols.len()] as char))
    };
    let format_walk = |format: fn(i64) -> String| String::from_iter(walk.clone().map(format));
    let read = |form, text: String| Reading::from_format(form).read(&Source::text(text)).unwrap();
    let samples = walk.clone().flat_map(|level| ((50 * level) as i16).to_le_bytes());
    let counter = (0..2000u32).flat_map(|index| index.wrapping_mul(69069).to_le_bytes());
    vec![
        ("empty", "".into()),
        ("noise", noise.clone().into()),
        ("text", text.as_str().into()),
        ("runs", [&[0; 20_000], &noise[..100], &[7; 9000]].concat().into()),
        ("samples", Vec::from_iter(samples).into()),
        ("counter", Vec::from_iter(counter).into()),
        ("period", read(InputFormat::Bits, "011".repeat(9))),
        ("bits", read(InputFormat::Bits, map_noise("0001"))),
        ("digits", read(InputFormat::Digits, map_noise("0123456789"))),
        ("dna", read(InputFormat::Symbols, map_noise("aacgt").repeat(2))),
        ("tokens", read(InputFormat::Tokens, text)),
        ("integers", read(InputFormat::Ints, format_walk(|level| format!("{}\n", level * level)))),
        ("decimals", read(InputFormat::Numbers, format_walk(|level| format!("{level}.25\n")))),
        (
            "floats",
            read(InputFormat::Numbers, format_walk(|level| format!("{}\n", level as f64 / 7.0))),
        ),
    ]
}

/// Returns a line for each input, code and effort, covering the plain and the conditional program.
fn fingerprint_programs() -> Vec<String> {
    let (machine, progress) = (&Machine::default(), &Progress::default());
    let fingerprint_input = |(name, sequence): &(&str, Sequence)| {
        let given = sequence.slice(0..sequence.len() / 3);
        let lines = machine.opcodes().map(|opcode| {
            let checksums = [Effort::Fast, Effort::Default, Effort::Max].map(|effort| {
                let mut task = Task { effort, ..Task::new(sequence, progress) };
                let plain = machine.encode(opcode, false, &task, BitWriter::new()).unwrap();
                task.known.given = Some(&given);
                let conditional = machine.encode(opcode, true, &task, BitWriter::new()).unwrap();
                let mut bytes = Vec::new();
                for program in plain.iter().chain(&conditional) {
                    let mut reader = program.bits.reader();
                    let bits = (0..program.length().0).map(|_| reader.read_bit().unwrap());
                    bytes.extend(bits.map(u8::from).chain(program.description.bytes()));
                }
                compute_checksum(&bytes)
            });
            format!("{} {} on {name}", checksums.join(" "), machine.code(opcode).name())
        });
        Vec::from_iter(lines)
    };
    generate_inputs().par_iter().flat_map(fingerprint_input).collect()
}

/// Returns a line for each command. Times are left out of its JSON.
fn fingerprint_commands() -> Vec<String> {
    let fingerprint_command = |command: &str| {
        let script = format!("kolmos {command} --json | sed -E 's/\"[a-z_]*seconds\":[^,]*,//g'");
        let output = run_bash(&script, Path::new(env!("CARGO_MANIFEST_DIR")));
        assert!(!output.stdout.is_empty(), "{command}: {output:?}");
        format!("{} {command}", compute_checksum(&output.stdout))
    };
    COMMANDS.trim().par_lines().map(fingerprint_command).collect()
}

#[test]
#[ignore = "encodes every input with every code at every effort"]
fn programs_and_json_equal_the_recorded_checksums() {
    let actual = [fingerprint_programs(), fingerprint_commands()].concat().join("\n") + "\n";
    let output_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fingerprints.txt");
    fs::write(output_path, &actual).unwrap();
    let expected = include_str!("fingerprints.txt");
    let changed = Vec::from_iter(actual.lines().filter(|line| !expected.contains(line)));
    assert!(actual == expected, "these results have changed: {changed:#?}");
}
