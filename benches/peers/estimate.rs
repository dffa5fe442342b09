//! `kolmos estimate` compared with `zpaq -m5` and `xz -9e`, with one process per file.

use std::fs;
use std::path::PathBuf;

use crate::support::{
    KOLMOS, Run, list_data_files, report_at_least, report_at_most, report_cpu, run_each, run_zpaq,
};

fn run_estimate(options: &[&str], files: &[PathBuf]) -> Run {
    run_each(&[&[KOLMOS, "estimate", "--json", "{}"], options].concat(), files)
}

fn sum_field(run: &Run, field: &str) -> f64 {
    run.parse_json().iter().map(|object| object[field].as_f64().expect("a number")).sum()
}

/// Reports the compressed size of `corpus` with `options`, and the CPU time relative to `peer`.
fn compare_with_peer(
    corpus: &str,
    options: &[&str],
    peer: &Run,
    max_bytes: f64,
    max_cpu_ratio: f64,
) {
    let run = run_estimate(options, &list_data_files(corpus));
    let label = format!("{corpus} {}", options.join(" "));
    report_at_most(&format!("{label}: bytes"), sum_field(&run, "bits") / 8.0, max_bytes);
    report_cpu(&label, run.cpu_seconds, peer.cpu_seconds, max_cpu_ratio);
}

pub fn bench_corpora() {
    for (corpus, zpaq_bytes, max_bytes) in
        [("calgary", 667_686.0, 605_000.0), ("canterbury", 350_575.0, 322_000.0)]
    {
        let zpaq_run = run_zpaq(&list_data_files(corpus));
        compare_with_peer(corpus, &["--effort", "default"], &zpaq_run, zpaq_bytes, 1.0 / 3.0);
        compare_with_peer(corpus, &["--codes", "cm"], &zpaq_run, zpaq_bytes, 1.0 / 4.0);
        compare_with_peer(corpus, &["--effort", "max"], &zpaq_run, max_bytes, 4.0);
    }
    let xz = run_each(&["xz", "-9e", "--stdout", "{}"], &list_data_files("calgary"));
    compare_with_peer("calgary", &["--effort", "fast"], &xz, 760_000.0, 1.0 / 3.0);
    compare_with_peer(
        "large",
        &["--effort", "default"],
        &run_zpaq(&list_data_files("large")),
        1.01 * 4_795_350.0,
        1.0 / 3.0,
    );
    for (effort, target) in [("default", 1.8), ("max", 1.738)] {
        let run = run_estimate(&["--effort", effort], &list_data_files("dna"));
        report_at_most(
            &format!("dna --effort {effort}: bits a base"),
            sum_field(&run, "bits") / sum_field(&run, "symbols"),
            target,
        );
    }
}

pub fn bench_scaling() {
    let directory = tempfile::tempdir().expect("a temporary directory");
    let write_file = |name, bytes: &[u8]| {
        fs::write(directory.path().join(name), bytes)
            .map(|()| directory.path().join(name))
            .expect("the input file is writable")
    };
    let dickens = list_data_files("large/dickens");
    let text = fs::read(&dickens[0]).expect("readable data");

    let short = vec![write_file("short", &text[100_000..100_200]); 20];
    report_at_most(
        "200 bytes of text: CPU against zpaq's",
        run_estimate(&[], &short).cpu_seconds / run_zpaq(&short).cpu_seconds,
        0.1,
    );

    // Wall time varies with the host's load, so the median of five pairs of runs is used.
    let pairs = [["1", "2"]; 5]
        .map(|pair| pair.map(|threads| run_estimate(&["--threads", threads], &dickens)));
    assert!(pairs.iter().all(|[one_thread, two_threads]| one_thread.output == two_threads.output));
    let median = |metric: fn(&[Run; 2]) -> f64| {
        let mut values = pairs.each_ref().map(metric);
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    report_at_least(
        "10 MB: speed on two cores against one",
        median(|[one_thread, two_threads]| one_thread.wall_seconds / two_threads.wall_seconds),
        1.5,
    );

    // Ten rotations of the alphabet, so that no part duplicates another.
    let rotate_letters = |shift| {
        text.iter().map(move |&byte| {
            if byte.is_ascii_lowercase() { b'a' + (byte - b'a' + shift) % 26 } else { byte }
        })
    };
    let long = write_file("long", &(0..10).flat_map(rotate_letters).collect::<Vec<_>>());
    report_at_most(
        "100 MB: CPU against 10 MB",
        run_estimate(&[], &[long]).cpu_seconds / median(|[_, two_threads]| two_threads.cpu_seconds),
        12.0,
    );
}

/// Reports the largest per-file loss of the default effort, which runs only the applicable codes,
/// relative to `--codes all`.
pub fn bench_against_all_codes() {
    let loss = |file: PathBuf| {
        let file = [file];
        let [default, all] = [&[][..], &["--codes", "all"]]
            .map(|options| sum_field(&run_estimate(options, &file), "bits"));
        (default - all) / (all / 1000.0).max(16.0)
    };
    let files = ["calgary", "canterbury", "large"].into_iter().flat_map(list_data_files);
    let max_loss = files.map(loss).fold(0.0, f64::max);
    report_at_most("default against --codes all: worst loss, in 0.1% or 16 bits", max_loss, 1.0);
}

pub fn bench_large_at_max_effort() {
    for (file, zpaq_bytes) in [
        ("dickens", 2_093_729.0),
        ("enwik850k", 195_390.0),
        ("mr", 2_180_296.0),
        ("xml", 325_935.0),
    ] {
        let run = run_estimate(&["--effort", "max"], &list_data_files(&format!("large/{file}")));
        report_at_most(
            &format!("{file} --effort max: bytes"),
            sum_field(&run, "bits") / 8.0,
            0.96 * zpaq_bytes,
        );
    }
}
