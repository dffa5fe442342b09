//! Calls from Python against the same calls from Rust, and Python objects against built-in models.
//!
//! `python3` must have the package, built in the same profile. Each time is the minimum of several.

use std::path::Path;

use kolmos::data::{Array, Source};
use kolmos::estimate::Codes;
use kolmos::{Estimator, Sequence};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::support::{report_at_most, report_cpu, run_once};

const SHORT_TEXT: &str = "It is a truth universally acknowledged, that a single man in possession \
                          of a good fortune, must be in";
const SHORT_CALL_COUNT: usize = 300;
const ROUND_COUNT: usize = 5;

/// Defines `measure`, which prints the CPU seconds of `work` less those that it returns.
const PRELUDE: &str = "
import sys, time, numpy as np, kolmos
def measure(work, round_count):
    times = []
    for _ in range(round_count):
        start = time.process_time()
        excluded = work()
        times.append(time.process_time() - start - (excluded if type(excluded) is float else 0))
    print(min(times))
";

/// A first-order Markov model of bits, which records the CPU time that its own methods take.
const PREDICTOR_SCRIPT: &str = "
class Markov:
    seconds = 0.0
    def __init__(self, size):
        self.counts, self.last = np.ones((size, size)), 0
    def predict(self):
        return self.counts[self.last] / self.counts[self.last].sum()
    def update(self, symbol):
        self.counts[self.last, symbol] += 1
        self.last = symbol
    def predict_all(self, symbols):
        start = time.thread_time()
        contexts = np.append(self.last, symbols[:-1])
        events = np.eye(4)[2 * contexts + symbols].reshape(-1, 2, 2)
        counts = (self.counts + events.cumsum(axis=0) - events)[np.arange(len(symbols)), contexts]
        self.counts, self.last = self.counts + events.sum(axis=0), symbols[-1]
        rows = counts / counts.sum(axis=1, keepdims=True)
        Markov.seconds += time.thread_time() - start
        return rows
def predict(hypothesis):
    Markov.seconds = 0.0
    kolmos.predict(bits, hypothesis=hypothesis, defaults='none')
    return Markov.seconds
bits = np.random.default_rng(1).random(10**6) < 0.3
measure(lambda: predict('markov(1)'), 9)
measure(lambda: predict(kolmos.Hypothesis('mine', Markov)), 9)
";

fn measure_python(script: &str, argument: &str) -> Vec<f64> {
    let output = run_once(&["python3", "-c", &format!("{PRELUDE}{script}"), argument]).output;
    output.lines().map(|line| line.parse().expect("a number")).collect()
}

fn measure_rust(round_count: usize, work: impl Fn()) -> f64 {
    let get_cpu_seconds = || {
        let usage = getrusage(UsageWho::RUSAGE_SELF).expect("the system reports usage");
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let times = (0..round_count).map(|_| {
        let start = get_cpu_seconds();
        work();
        get_cpu_seconds() - start
    });
    times.fold(f64::INFINITY, f64::min)
}

fn bench_short_call() {
    let text = &SHORT_TEXT[..100];
    let rust_seconds = measure_rust(3 * ROUND_COUNT, || {
        for _ in 0..SHORT_CALL_COUNT {
            Estimator::default().estimate(&Sequence::from(text)).expect("an estimate");
        }
    });
    let script = format!(
        "data = sys.argv[1].encode()\n\
         measure(lambda: [kolmos.estimate(data).bits for _ in range({SHORT_CALL_COUNT})], {})",
        3 * ROUND_COUNT
    );
    let [rust, python] = [rust_seconds, measure_python(&script, text)[0]]
        .map(|seconds| 1e6 * seconds / SHORT_CALL_COUNT as f64);
    let label = format!("estimate, 100 bytes: µs more in Python, {python:.0} against {rust:.0}");
    report_at_most(&label, (python - rust).round(), 100.0);
}

fn bench_array(path: &Path) {
    let name = path.to_str().expect("a UTF-8 path");
    let script = "
np.save(sys.argv[1], np.random.default_rng(1).normal(size=10**7).cumsum())
measure(lambda: np.load(sys.argv[1]), 9)
values = np.load(sys.argv[1])
measure(lambda: kolmos.estimate(values, codes='differences'), 2)";
    let [load_seconds, python_seconds] = measure_python(script, name)[..] else {
        panic!("two times")
    };
    let file = Source::from_path(path);
    let read_seconds = measure_rust(9, || drop(Array::read(&file).expect("an array")));
    report_cpu("read 10^7 floats from .npy, over np.load", read_seconds, load_seconds, 2.0);
    let inputs =
        [Source::Array { name: name.into(), array: Array::read(&file).expect("an array") }];
    // The default codes take minutes, which would hide the cost of the call.
    let codes = Codes::from_names(&["differences".into()]);
    let estimator = Estimator { codes, ..Estimator::default() };
    let rust_seconds = measure_rust(2, || {
        estimator.estimate_each(&inputs, |result| result.map(drop)).expect("an estimate");
    });
    report_cpu("estimate, 10^7 floats, Python over Rust", python_seconds, rust_seconds, 1.05);
}

pub fn run() {
    bench_short_call();
    bench_array(&tempfile::tempdir().expect("a temporary directory").path().join("values.npy"));
    let seconds = measure_python(PREDICTOR_SCRIPT, "");
    report_cpu(
        "predict, 10^6 bits, a Python model less its own time, over markov(1)",
        seconds[1],
        seconds[0],
        2.0,
    );
}
