//! `kolmos classify` compared with scikit-learn's random forest, `select` with its decision tree
//! and `zpaq -m5`, and the scaling of each family and of `score` with input size.

use std::path::Path;

use serde_json::Value;

use crate::support::{
    KOLMOS, Run, list_data_files, report_at_least, report_at_most, report_cpu, run_each, run_once,
    run_zpaq,
};

/// Writes the inputs into a directory. Each table has a test split one fifth of its training size.
const INPUT_SCRIPT: &str = r"
import os, sys, numpy as np
from sklearn.datasets import make_classification
os.chdir(sys.argv[1])
random = np.random.default_rng(0)
def write_lines(name, lines):
    open(name, 'w').write('\n'.join(lines) + '\n')
def format_columns(X):
    return [['%.4f' % x for x in column] for column in X.T]
def write_table(name, columns, y):
    header = ','.join([f'x{i}' for i in range(len(columns))] + ['class'])
    rows, split = [','.join(row) for row in zip(*columns, map(str, y))], len(y) * 5 // 6
    write_lines(f'{name}-train.csv', [header, *rows[:split]])
    write_lines(f'{name}-test.csv', [header, *rows[split:]])
for name, n_rows, n_columns, n_classes, n_informative in [
    ('tall', 120000, 20, 3, 10), ('wide', 2400, 1000, 2, 20), ('classes', 12000, 20, 100, 12)]:
    X, y = make_classification(
        n_rows, n_columns, n_informative=n_informative, n_redundant=0, n_classes=n_classes, random_state=1)
    write_table(name, format_columns(X), y)
X = random.integers(0, 100, (120000, 20))
write_table('rule', X.T.astype(str), 1 * (X[:, 0] > 30) * (X[:, 1] > 50))
X = random.integers(0, 4, (60000, 20))
y = 1 * ((X[:, 0] == X[:, 1]) | (X[:, 5:10].sum(1) > 10))
write_table('categories', np.array(list('acgt'))[X.T], y)
X, group = random.normal(size=(36000, 6)), random.integers(0, 2000, 36000)
y = 1 * (X[:, 0] * X[:, 1] + random.normal(size=2000)[group] + random.normal(size=36000) / 2 > 0)
names = [[f'u{i}' for i in random.permutation(36000)], [f'p{i}' for i in group]]
write_table('ids', names + format_columns(X), y)
text = open(sys.argv[2], errors='ignore').read()
states, accepts = random.integers(0, 80, (80, 2)), random.integers(0, 2, 80)
def format_example(number):
    string, state = bin(number)[3:], 0
    for bit in string:
        state = states[state, int(bit)]
    return ' '.join([str(accepts[state]), str(len(string)), *string])
for size in [1, 10]:
    write_lines(f'text{size}', [text[:50000 * size]])
    write_lines(f'bits{size}', [''.join(map(str, 1 * (random.random(100000 * size) < 1 / 3)))])
    write_lines(f'throws{size}', map(str, random.binomial(20, 0.3, 100000 * size)))
    x = random.uniform(-1, 1, 10000 * size)
    write_lines(f'points{size}', ['x,y', *(f'{x:.5f},{x * x + random.normal() / 10:.4f}' for x in x)])
    X = random.integers(0, 2, (10000 * size, 20))
    y = X[:, :3].all(1) | X[:, 3:7].all(1) ^ (random.random(len(X)) < 0.02)
    rows = (','.join(map(str, [*row, int(label)])) for row, label in zip(X.tolist(), y))
    write_lines(f'rows{size}', [','.join(f'x{i}' for i in range(21)), *rows])
    numbers = 1 + random.permutation(65535)[:4456 * size]
    write_lines(f'strings{size}', [f'{len(numbers)} 2', *map(format_example, numbers)])
    write_lines(f'words{size}', text.split()[:10000 * size])
    write_lines(f'traces{size}', open(sys.argv[3]).read().splitlines()[:1 + 300 * size])";

/// Fits a forest or a tree with default parameters, and prints its log loss in bits. Probabilities
/// are clipped at 0.001 to keep the loss finite.
const PEER_SCRIPT: &str = "
import sys, numpy as np
def read_tables(dtype):
    return [np.loadtxt(path, dtype, delimiter=',', skiprows=1) for path in sys.argv[2:]]
def encode_column(column):
    try:
        return column.astype(float)
    except ValueError:
        return np.unique(column, return_inverse=True)[1]
try:
    train, test = read_tables(float)
    X = np.vstack([train, test])
except ValueError:
    train, test = read_tables(str)
    X = np.array([encode_column(column) for column in np.vstack([train, test]).T]).T
X, y, split = X[:, :-1], np.unique(X[:, -1], return_inverse=True)[1], len(train)
if sys.argv[1] == 'forest':
    from sklearn.ensemble import RandomForestClassifier as Model
else:
    from sklearn.tree import DecisionTreeClassifier as Model
probabilities = Model(random_state=0).fit(X[:split], y[:split]).predict_proba(X[split:])
print(-np.log2(probabilities[np.arange(len(test)), y[split:]].clip(1e-3)).mean())";

/// The maximum time ratio for ten times the input, and the floor on the baseline time.
const MAX_GROWTH: f64 = 20.0;
const MIN_SECONDS: f64 = 0.05;

fn format_path(path: &Path) -> String {
    path.display().to_string()
}

fn get_data_path(path: &str) -> String {
    format_path(&list_data_files(path)[0])
}

/// Returns the mean of `measure` over the predictions that `run` printed.
fn compute_mean(run: &Run, measure: impl Fn(&Value) -> f64) -> f64 {
    let answers = run.parse_json();
    answers.iter().map(measure).sum::<f64>() / answers.len() as f64
}

fn run_classify(train: &str, test: &str) -> Run {
    run_once(&[KOLMOS, "classify", "--json", "--train", train, test])
}

fn compare_with_forest(table: &str, [train, test]: [String; 2]) {
    let (peer, run) = (
        run_once(&["python3", "-c", PEER_SCRIPT, "forest", &train, &test]),
        run_classify(&train, &test),
    );
    let loss = compute_mean(&run, |answer| {
        let probability = &answer["probabilities"][answer["actual"].as_str().expect("a label")];
        -probability.as_f64().expect("a known class").log2()
    });
    report_cpu(
        &format!("classify {table}, over the forest"),
        run.cpu_seconds,
        peer.cpu_seconds,
        0.5,
    );
    let peer_loss = peer.output.trim().parse().expect("a number");
    report_at_most(&format!("classify {table}: log loss, against the forest's"), loss, peer_loss);
}

pub fn run() {
    let directory = tempfile::tempdir().expect("a temporary directory");
    let generated_path = |file: String| format_path(&directory.path().join(file));
    let [book, traces] = ["calgary/book2", "pendigits/traces-train.csv"].map(get_data_path);
    run_once(&["python3", "-c", INPUT_SCRIPT, &format_path(directory.path()), &book, &traces]);
    let splits = ["train", "test"];
    let uci_paths =
        |table: &str| splits.map(|split| get_data_path(&format!("tables/{table}-{split}.csv")));
    for table in ["car", "house-votes", "iris", "mushroom", "pendigits", "splice"] {
        compare_with_forest(table, uci_paths(table));
    }
    for (table, shape) in [
        ("tall", "100,000 × 20"),
        ("rule", "100,000 × 20, an easy rule"),
        ("wide", "2,000 × 1,000"),
        ("classes", "10,000 × 20, 100 classes"),
        ("categories", "50,000 × 20 categories"),
        ("ids", "30,000 × 8, with ids"),
    ] {
        compare_with_forest(
            shape,
            splits.map(|split| generated_path(format!("{table}-{split}.csv"))),
        );
    }

    let zpaq_run = run_zpaq(&list_data_files("calgary"));
    let news = run_classify(&get_data_path("r8/train.tsv"), &get_data_path("r8/test.tsv"));
    report_cpu("classify R8, over zpaq on Calgary", news.cpu_seconds, zpaq_run.cpu_seconds, 1.0);
    let accuracy = compute_mean(&news, |answer| f64::from(answer["label"] == answer["actual"]));
    report_at_least("classify R8: accuracy, %", 100.0 * accuracy, 97.5);
    let automaton_run =
        run_once(&[KOLMOS, "select", "automaton", &generated_path("strings1".into())]);
    report_cpu(
        "select automaton, 64 states, over zpaq on Calgary",
        automaton_run.cpu_seconds,
        zpaq_run.cpu_seconds,
        1.0,
    );
    let tall = splits.map(|split| generated_path(format!("tall-{split}.csv")));
    for (table, [train, test]) in [("splice", uci_paths("splice")), ("100,000 × 20", tall)] {
        let peer = run_once(&["python3", "-c", PEER_SCRIPT, "tree", &train, &test]);
        let run = run_once(&[KOLMOS, "select", "tree", &train, "--apply", &test, "--json"]);
        report_cpu(
            &format!("select tree {table}, over scikit-learn's"),
            run.cpu_seconds,
            peer.cpu_seconds,
            0.5,
        );
    }

    for (command, input, size) in [
        ("select code", "text", "50 kB"),
        ("select markov", "bits", "100,000 bits"),
        ("select context-tree", "bits", "100,000 bits"),
        ("select urn", "bits", "100,000 draws"),
        ("select polynomial", "points", "10,000 points"),
        ("select maxent", "throws", "100,000 throws"),
        ("select tree", "rows", "10,000 rows"),
        ("select dnf", "rows", "10,000 rows"),
        ("select automaton", "strings", "4,456 strings"),
        ("select elastic", "traces", "300 traces"),
        ("score {} --set", "words", "10,000 words"),
    ] {
        let arguments =
            Vec::from_iter([KOLMOS].into_iter().chain(command.split(' ')).chain(["{}"]));
        let [baseline, large] = [1, 10].map(|scale| {
            run_each(&arguments, &[generated_path(format!("{input}{scale}")).into()]).cpu_seconds
        });
        let command = command.trim_end_matches(" {} --set");
        let label = format!("{command}, 10 × {size}: CPU, {large:.2} s over {baseline:.2} s");
        report_at_most(&label, large / baseline.max(MIN_SECONDS), MAX_GROWTH);
    }
}
