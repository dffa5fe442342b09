//! Every command on tiny, typical and tenfold inputs of edge-case shapes that were not used for
//! tuning.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use kolmos::data::Source;
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use crate::support::{KOLMOS, report_at_most, run_each};

/// The maximum time ratio for ten times the input. It exceeds 10 because tables outgrow the caches.
const MAX_GROWTH: f64 = 15.0;

/// Writes an input of the given size at the given path.
type InputWriter = fn(usize, &Path);

/// The input's description, its base size, its writer, and the command.
const WORKLOADS: &[(&str, usize, InputWriter, &str)] = &[
    ("bytes of source code", 100_000, write_source_code, "estimate"),
    ("zero bytes", 10_000_000, write_zeros, "estimate"),
    ("bytes in long runs", 10_000_000, write_runs, "estimate"),
    ("random bytes", 10_000_000, write_random_bytes, "estimate"),
    ("bytes of zstd's output", 30_000, write_compressed, "estimate"),
    ("words of a huge alphabet", 100_000, write_words, "estimate --as tokens"),
    ("small files", 10_000, write_small_files, "estimate"),
    ("lines", 10_000, write_lines, "estimate --lines"),
    ("bytes of source code", 100_000, write_source_code, "bench"),
    ("random bytes", 10_000_000, write_random_bytes, "test"),
    ("bytes of source code", 100_000, write_source_code, "predict"),
    ("bytes of source code", 100_000, write_source_code, "converge"),
    ("random bits", 100_000, write_random_bits, "select markov"),
    ("rows of 10 columns", 10_000, write_tall_table, "select tree"),
    ("columns of 200 rows", 200, write_wide_table, "select tree"),
    ("rows of 10 columns", 10_000, write_tall_table, "classify --train {}"),
    ("columns of 200 rows", 200, write_wide_table, "classify --train {}"),
    ("lines", 10_000, write_lines, "score --set {}"),
    ("pairs of small files", 100_000, write_paired_files, "distance"),
];

pub fn run() {
    println!("CPU for a size of 20, the size named, and ten times that; the figure is the growth.");
    for &(input, base_size, write_input, command_line) in WORKLOADS {
        let [tiny_seconds, base_seconds, tenfold_seconds] =
            [20, base_size, 10 * base_size].map(|size| {
                let directory = tempfile::tempdir().expect("a temporary directory");
                let path = directory.path().join("input");
                write_input(size, &path);
                let arguments =
                    [KOLMOS].into_iter().chain(command_line.split(' ')).chain(["{}", "--json"]);
                run_each(&Vec::from_iter(arguments), &[path]).cpu_seconds
            });
        let command = command_line.split(" --").next().unwrap_or(command_line);
        let label = format!(
            "{command}, {base_size} {input}: {tiny_seconds:.3}, {base_seconds:.2}, {tenfold_seconds:.2} s"
        );
        report_at_most(&label, tenfold_seconds / base_seconds, MAX_GROWTH);
    }
}

fn write_file(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::write(path, bytes).expect("the input file is writable");
}

/// Returns seeded random integers below `limit`.
fn generate_integers(limit: u32) -> impl Iterator<Item = u32> {
    let mut rng = ChaCha8Rng::seed_from_u64(limit.into());
    std::iter::repeat_with(move || rng.next_u32() % limit)
}

/// Returns this crate's source code.
fn read_source_code() -> Vec<u8> {
    let files = Source::expand_path("src".as_ref()).into_iter();
    files.flat_map(|file| file.and_then(|file| file.read()).expect("readable source")).collect()
}

fn write_source_code(size: usize, path: &Path) {
    write_file(path, &read_source_code()[..size]);
}

fn write_compressed(size: usize, path: &Path) {
    write_file(path, &zstd::encode_all(&read_source_code()[..], 1).expect("memory")[..size]);
}

fn write_zeros(size: usize, path: &Path) {
    write_file(path, vec![0; size]);
}

fn write_runs(size: usize, path: &Path) {
    let runs = generate_integers(200_000).flat_map(|length| vec![length as u8; length as usize]);
    write_file(path, Vec::from_iter(runs.take(size)));
}

fn write_random_bytes(size: usize, path: &Path) {
    write_file(path, Vec::from_iter(generate_integers(256).take(size).map(|byte| byte as u8)));
}

fn write_random_bits(size: usize, path: &Path) {
    write_file(path, Vec::from_iter(generate_integers(2).take(size).map(|bit| b'0' + bit as u8)));
}

fn write_words(size: usize, path: &Path) {
    write_file(
        path,
        String::from_iter(
            generate_integers(size as u32).take(size).map(|word| format!("w{word} ")),
        ),
    );
}

fn write_lines(count: usize, path: &Path) {
    let code = read_source_code();
    let words = code.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    write_file(path, Vec::from_iter(words.take(count)).join(&b'\n'));
}

fn write_small_files(count: usize, path: &Path) {
    let code = read_source_code();
    fs::create_dir(path).expect("the input directory can be created");
    for (name, start) in generate_integers(1_000_000).take(count).enumerate() {
        write_file(&path.join(name.to_string()), &code[start as usize..][..200]);
    }
}

fn write_paired_files(pair_count: usize, path: &Path) {
    write_small_files(pair_count.isqrt(), path);
}

/// Writes a table of integers, with a class that depends mostly on the first two columns.
fn write_table(row_count: usize, column_count: usize, path: &Path) {
    let mut text =
        String::from_iter((0..column_count).map(|column| format!("x{column},"))) + "class\n";
    let mut values = generate_integers(100);
    for _ in 0..row_count {
        let row = Vec::from_iter(values.by_ref().take(column_count + 1));
        row[..column_count].iter().for_each(|value| _ = write!(text, "{value},"));
        text += if row[0] + row[1] + row[column_count] / 4 > 110 { "high\n" } else { "low\n" };
    }
    write_file(path, text);
}

fn write_tall_table(row_count: usize, path: &Path) {
    write_table(row_count, 10, path);
}

fn write_wide_table(column_count: usize, path: &Path) {
    write_table(200, column_count, path);
}
