//! Convergence, enumeration, the measures and the generator searches, compared with peer tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use crate::support::{
    KOLMOS, Run, get_generator_program, list_data_files, report_at_least, report_at_most,
    report_cpu, run_each, run_zpaq,
};

/// Each script prints its measure of the bits in a file, and the CPU seconds of that call alone.
const ANTROPY_SCRIPT: &str = "
import antropy, sys, time
bits = open(sys.argv[1]).read()
antropy.lziv_complexity(bits[:100])
start = time.process_time()
print(antropy.lziv_complexity(bits), time.process_time() - start)";
const PYBDM_SCRIPT: &str = "
import numpy, pybdm, sys, time
bits, bdm = numpy.array(list(open(sys.argv[1]).read()), dtype=int), pybdm.BDM(ndim=1)
start = time.process_time()
print(bdm.bdm(bits), time.process_time() - start)";

/// pybdm's values for five states.
const FIVE_STATE_REFERENCE_BITS: [(&str, f64); 7] = [
    ("0", 2.514),
    ("00", 3.327),
    ("0000", 7.931),
    ("0101", 8.259),
    ("01101001", 22.111),
    ("000000000000", 25.610),
    ("010101010101", 26.991),
];

const MIB: usize = 1 << 20;
const MIB_BITS: f64 = 8.0 * MIB as f64;

/// Groups of generators, with the maximum code length in bits for 1 MiB of output from any of them.
const WEAK_GENERATORS: [(&str, &str, f64); 3] = [
    ("Mersenne Twisters", "mt19937 mt19937_64", 20_500.0),
    (
        "whole-state generators",
        "lcg32 lcg64 lfsr32 xorshift32 xorshift64 xorshift128 lfib55 well512",
        0.005 * MIB_BITS,
    ),
    (
        "top-bit generators",
        "randu minstd java glibc lcg64_top32 mwc32 ranlux24_base",
        0.2 * MIB_BITS,
    ),
];
const STRONG_GENERATORS: &str = "chacha20 pcg64 sfc64 splitmix64 xoshiro256ss";

/// Runs kolmos on each of `files`, with `options` split at spaces.
fn run_kolmos(options: &str, files: &[PathBuf]) -> Run {
    run_each(&Vec::from_iter([KOLMOS].into_iter().chain(options.split(' '))), files)
}

fn run_kolmos_once(options: &str) -> Run {
    run_kolmos(options, &[PathBuf::new()])
}

fn write_file(directory: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    fs::write(directory.join(name), bytes).expect("the input file is writable");
    directory.join(name)
}

pub fn run() {
    let directory = tempfile::tempdir().expect("a temporary directory");
    let zpaq_seconds = run_zpaq(&list_data_files("calgary")).cpu_seconds;
    bench_convergence(zpaq_seconds);
    bench_enumeration(zpaq_seconds);
    bench_measures(directory.path());
    bench_generators(directory.path());
}

fn bench_convergence(zpaq_seconds: f64) {
    let measure_cpu = |size: &str| {
        run_kolmos_once(&format!("converge --source markov(1,0.1,0.7) {size}")).cpu_seconds
    };
    report_cpu(
        "converge, 1,000 trials of 10,000, over zpaq on Calgary",
        measure_cpu("--trials 1000 --length 10000"),
        zpaq_seconds,
        1.0,
    );
    let [short, long] = [100_000, 1_000_000]
        .map(|length| measure_cpu(&format!("--trials 10 --codes none --length {length}")));
    report_cpu("converge, ten times the length", long, short, 12.0);
}

fn bench_enumeration(zpaq_seconds: f64) {
    report_cpu(
        "enumerate, 4 states, over zpaq on Calgary",
        run_kolmos_once("enumerate turing --states 4 --json").cpu_seconds,
        zpaq_seconds,
        0.2,
    );
    let run = run_kolmos_once("enumerate turing --states 5 --max-length 12 --json");
    report_cpu("enumerate, 5 states, over zpaq on Calgary", run.cpu_seconds, zpaq_seconds, 30.0);
    let distribution = run.parse_json().remove(0);
    let error = |(string, bits): (&str, f64)| {
        let matching =
            distribution["strings"].as_array()?.iter().find(|entry| entry["string"] == string)?;
        Some((matching["bits"].as_f64()? - bits).abs())
    };
    let max_error = FIVE_STATE_REFERENCE_BITS
        .map(|reference| error(reference).expect("a value"))
        .into_iter()
        .fold(0.0, f64::max);
    report_at_most("enumerate, 5 states: bits from pybdm's values", max_error, 0.005);
}

/// kolmos is timed as a whole process, and its peers on one call.
fn bench_measures(directory: &Path) {
    const RUN_COUNT: usize = 10;
    let compare = |measure: &str, script: &str, length: usize| {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let bits = Vec::from_iter((0..length).map(|_| b'0' + (rng.next_u32() % 2) as u8));
        let file = write_file(directory, measure, &bits);
        let options =
            format!("estimate {{}} --as bits --codes literal --json --measures {measure}");
        let run = run_kolmos(&options, &vec![file.clone(); RUN_COUNT]);
        let peer = run_each(&["python3", "-c", script, "{}"], &[file]).output;
        let peer = Vec::from_iter(
            peer.split_whitespace().map(|field| field.parse::<f64>().expect("a number")),
        );
        let value = run.parse_json()[0][measure].as_f64().expect("a number");
        (peer[1] / (run.cpu_seconds / RUN_COUNT as f64), (value - peer[0]).abs())
    };
    // The target is for 10^6 bits, where antropy takes minutes. Its time is quadratic, so half as
    // many bits is a stricter test.
    let (speedup, difference) = compare("lz76", ANTROPY_SCRIPT, 500_000);
    report_at_least("lz76 of 500,000 bits: times antropy's speed", speedup, 1000.0);
    report_at_most("lz76 of 500,000 bits: phrases from antropy's count", difference, 0.0);
    report_at_least(
        "bdm of 10^6 bits: times pybdm's speed",
        compare("bdm", PYBDM_SCRIPT, 1_000_000).0,
        10.0,
    );
}

fn bench_generators(directory: &Path) {
    let generate_stream = |name: &str| {
        let run =
            Command::new(get_generator_program()).args([name, "1", &MIB.to_string()]).output();
        run.expect("the generator program runs").stdout
    };
    let estimate_bits = |bytes: &[u8]| {
        let run =
            run_kolmos("estimate {} --verify --json", &[write_file(directory, "stream", bytes)]);
        run.parse_json()[0]["bits"].as_f64().expect("a number")
    };
    let mut max_extra_bits = 0f64;
    for (kind, names, target_bits) in WEAK_GENERATORS {
        let mut max_bits = 0f64;
        for mut bytes in names.split(' ').map(generate_stream) {
            let clean_bits = estimate_bits(&bytes);
            (0..10).for_each(|error_index| bytes[MIB / 2 + 50_021 * error_index] ^= 0x5A);
            (max_bits, max_extra_bits) =
                (max_bits.max(clean_bits), max_extra_bits.max(estimate_bits(&bytes) - clean_bits));
        }
        report_at_most(&format!("a MiB of {kind}: most bits"), max_bits, target_bits);
    }
    report_at_most("ten bytes overwritten in those: most bits more", max_extra_bits, 1000.0);
    let max_bits = STRONG_GENERATORS
        .split(' ')
        .map(|name| estimate_bits(&generate_stream(name)))
        .fold(0.0, f64::max);
    report_at_most("a MiB of good generators: most bits above 8n", max_bits - MIB_BITS, 48.0);

    let corpus_files = [list_data_files("calgary"), list_data_files("canterbury")].concat();
    let [total_seconds, with_search, without_search] =
        ["", " --codes generator,literal", " --codes literal"]
            .map(|codes| run_kolmos(&format!("estimate {{}}{codes}"), &corpus_files).cpu_seconds);
    report_cpu(
        "generator searches in estimate",
        (with_search - without_search).max(0.0),
        total_seconds,
        0.1,
    );
}
