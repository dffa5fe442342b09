//! Solomonoff's convergence theorem, computed exactly and as measured by `converge`.

use kolmos::converge::{Converger, Trial};
use kolmos::data::{Reading, Symbol};
use kolmos::hypothesis::{Defaults, Hypotheses, PredictorConfig};
use kolmos::model::Predictor;
use serde_json::Value;

use crate::hypotheses::{create_digit_config, parse_spec};
use crate::support::{build_kolmos_command, get_stderr, get_stdout, parse_json_lines};

const SOURCES: [&str; 8] = [
    "bernoulli(1/2)",
    "bernoulli(0.03)",
    "markov(1, 0.1, 0.7)",
    "tree(1, tree(0.2, 0.9))",
    "periodic(0110)",
    "periodic(011, 1/8)",
    "switch(0.9, 6, 0.1)",
    "categorical(0.1, 0, 0.9)",
];

fn create_converger(length: usize, trial_count: usize) -> Converger {
    Converger { length, trials: trial_count, codes: Vec::new(), ..Converger::default() }
}

/// Adds the expected squared error and divergence of each future prediction to `sums`, over every
/// continuation of a prefix of probability `probability`.
fn accumulate_expected_errors(
    source: &dyn Predictor,
    mixture: &dyn Predictor,
    probability: f64,
    sums: &mut [(f64, f64)],
) {
    let Some((current, remaining)) = sums.split_first_mut() else { return };
    let (source_distribution, mixture_distribution) =
        (source.distribution(), mixture.distribution());
    for (symbol, (p, q)) in source_distribution.iter().zip(&mixture_distribution).enumerate() {
        if source_distribution.len() > 2 || symbol == 1 {
            current.0 += probability * (p - q).powi(2);
        }
        if *p > 0.0 {
            current.1 += probability * p * (p / q).log2();
            let [mut source, mut mixture] = [source, mixture].map(dyn_clone::clone_box);
            source.update(symbol as Symbol);
            mixture.update(symbol as Symbol);
            accumulate_expected_errors(&*source, &*mixture, probability * p, remaining);
        }
    }
}

#[test]
fn the_exact_expected_error_is_under_the_bound_and_matches_the_trial_mean() {
    const LENGTH: usize = 12;
    for source in SOURCES.map(parse_spec) {
        let config = PredictorConfig::new(source.infer_spelling().unwrap(), LENGTH).unwrap();
        let class =
            Hypotheses::default().build_class(Some(&source), Defaults::Light, &config).unwrap();
        let mut sums = [(0.0, 0.0); LENGTH];
        accumulate_expected_errors(
            &*class.members()[0].predictor,
            &class.build_mixture(),
            1.0,
            &mut sums,
        );

        let factor = if config.alphabet().size() == 2 { 0.5 } else { 1.0 };
        let solomonoff_bound = factor * class.members()[0].prior_bits * 2f64.ln();
        for point in create_converger(LENGTH, 1500).source(&source).unwrap().points {
            let (errors, sums) = (point.errors.unwrap(), &sums[..point.n]);
            let (squared, kl) = sums.iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            assert!(
                (errors.prior_bound - solomonoff_bound).abs() < 1e-12
                    && errors.bound <= solomonoff_bound + 1e-12
            );
            assert!(squared < errors.bound && kl < errors.kl_bound, "{source} at {}", point.n);
            let is_near = |exact: f64, mean: f64, standard_error: Option<f64>| {
                (exact - mean).abs() < 4.5 * standard_error.unwrap() + 1e-9
            };
            assert!(is_near(squared, errors.squared_error, errors.squared_error_se), "{source}");
            assert!(is_near(kl, errors.kl_bits, errors.kl_bits_se), "{source}");
        }
    }
}

/// Returns the maximum of log μ(x)/P(x) over all x of `length` symbols.
fn compute_max_log_ratio(source: &dyn Predictor, learner: &dyn Predictor, length: usize) -> f64 {
    let support = (0..=source.alphabet().max_symbol())
        .filter(|&symbol| length > 0 && source.probability(symbol) > 0.0);
    let compute_log_ratio = |symbol| {
        let log_ratio = (source.probability(symbol) / learner.probability(symbol)).log2();
        let [mut source, mut learner] = [source, learner].map(dyn_clone::clone_box);
        source.update(symbol);
        learner.update(symbol);
        log_ratio + compute_max_log_ratio(&*source, &*learner, length - 1)
    };
    support.map(compute_log_ratio).reduce(f64::max).unwrap_or(0.0)
}

#[test]
fn a_learner_is_within_its_redundancy_of_each_source_in_its_family_on_every_string() {
    let cases = [
        ("bernoulli", "bernoulli(0.2)", 2, 12),
        ("markov(1)", "markov(1, 0.9, 0.2)", 2, 12),
        ("markov(2)", "tree(1, tree(1, 0))", 2, 500),
        ("categorical", "categorical(0.2, 0.3, 0.5)", 3, 8),
        ("categorical", "categorical(0, 0, 0, 0, 1)", 5, 500),
    ];
    for (learner, source, size, length) in cases {
        let (learner, source, config) =
            (parse_spec(learner), parse_spec(source), create_digit_config(size));
        let [p, q] =
            [&source, &learner].map(|hypothesis| hypothesis.build_predictor(&config).unwrap());
        let bound = learner.compute_redundancy_bound(&source, &config, length).unwrap();
        assert!(compute_max_log_ratio(&*p, &*q, length) <= bound, "{learner} on {source}");
    }
    for non_member in ["markov(2, 0.1, 0.2, 0.3, 0.4)", "periodic(001)", "markov(1)"] {
        assert_eq!(
            parse_spec("markov(1)").compute_redundancy_bound(
                &parse_spec(non_member),
                &create_digit_config(2),
                9
            ),
            None
        );
    }
}

#[test]
fn on_a_markov_chain_the_rate_converges_to_the_entropy_and_the_ratio_to_one() {
    let convergence =
        create_converger(4000, 40).source(&parse_spec("markov(1, 0.1, 0.7)")).unwrap();
    let compute_entropy = |p: f64| -p * p.log2() - (1.0 - p) * (1.0 - p).log2();
    // The stationary probability of a 1 is ¼.
    let rate = 0.75 * compute_entropy(0.1) + 0.25 * compute_entropy(0.7);
    let last = convergence.points.last().unwrap();
    assert!((convergence.entropy_rate.unwrap() - rate).abs() < 0.005);
    assert!((last.bits_per_symbol - rate).abs() < 0.02);
    assert!(last.errors.unwrap().ratio.iter().all(|ratio| (ratio - 1.0).abs() < 0.15));
}

#[test]
fn trials_run_separately_and_out_of_order_give_the_same_result() {
    let (converger, source) = (
        Converger { length: 60, trials: 7, ..Converger::default() },
        parse_spec("random-tree(3, 1)"),
    );
    let run_trial = |index| converger.experiment(&source).unwrap().trial(index).unwrap();
    let reversed_trials: Vec<Trial> = (0..7).rev().map(run_trial).collect();
    let experiment = converger.experiment(&source).unwrap();
    let mut tally = experiment.tally();
    reversed_trials.iter().rev().for_each(|trial| tally.add(trial).unwrap());
    assert_eq!(experiment.conclude(tally).unwrap(), converger.source(&source).unwrap());
}

#[test]
fn a_source_in_the_class_is_not_duplicated_and_may_have_an_explicit_alphabet() {
    let reading = Reading { alphabet: Some("acgt".into()), ..Reading::default() };
    let convergence =
        Converger { reading, ..create_converger(5, 2) }.source(&parse_spec("MARKOV( 1 )")).unwrap();
    assert_eq!(
        convergence.hypotheses.len(),
        Defaults::Light.list_specs(&create_digit_config(4)).len()
    );
    assert_eq!(convergence.alphabet.to_string(), "DNA bases");
}

#[test]
fn a_source_alphabet_may_exceed_256_symbols() {
    let reading = Reading { range: Some("1..1000".parse().unwrap()), ..Reading::default() };
    let convergence =
        Converger { reading, ..create_converger(3, 1) }.source(&parse_spec("uniform")).unwrap();
    assert!((convergence.entropy_rate.unwrap() - 1000f64.log2()).abs() < 1e-9);
}

#[test]
fn code_rates_from_few_trials_are_not_below_the_source_rate() {
    // Each trial samples its own parameter, so a few trials can have much lower entropy than the
    // mean.
    for seed in 1..=8 {
        let converger = Converger { seed, codes: vec!["kt".into()], ..create_converger(500, 40) };
        let curves = converger.source(&parse_spec("bernoulli")).unwrap();
        let get_last = |rates: &[Option<f64>]| rates.last().unwrap().unwrap();
        let excess = get_last(&curves.codes[0].bits_per_symbol)
            - get_last(&curves.hypotheses[0].bits_per_symbol);
        // The code is the source's own predictor, after a header.
        assert!((0.0..48.0).contains(&(500.0 * excess)), "{seed}: {excess}");
    }
}

#[test]
fn results_depend_on_the_seed_and_not_on_the_thread_count() {
    let run_command = |options: &str| {
        let command =
            format!("converge --source bernoulli(1/3) --length 300 --trials 20 --json {options}");
        get_stdout(&build_kolmos_command(&command).assert().success())
    };
    let single_threaded = run_command("--threads 1");
    assert_eq!(single_threaded, run_command("--threads 3"));
    assert_ne!(single_threaded, run_command("--seed 2"));
    let last = &serde_json::from_str::<Value>(&single_threaded).unwrap()["points"]
        .as_array()
        .unwrap()
        .last()
        .cloned()
        .unwrap();
    assert_eq!(last["n"], 300);
    assert!(
        ["squared_error", "kl_bits", "bound"].iter().all(|field| last[field].as_f64() > Some(0.0))
    );
}

#[test]
fn the_last_point_for_a_file_matches_predict_and_estimate() {
    const FILE: &str = "corpora/samples/prose.txt --as bytes --json";
    let run_command = |command: &str| {
        parse_json_lines(&build_kolmos_command(&command.replace("FILE", FILE)).assert().success())
            .remove(0)
    };
    let curves = run_command("converge FILE --codes deflate,kt");
    let get_last = |list: &Value| list.as_array().unwrap().last().unwrap().clone();
    let point = get_last(&curves["points"]);
    let to_total_bits = |rate: &Value| rate.as_f64().unwrap() * point["n"].as_f64().unwrap();
    assert!(
        (to_total_bits(&point["bits_per_symbol"])
            - run_command("predict FILE")["bits"].as_f64().unwrap())
        .abs()
            < 1e-6
    );
    assert_eq!(curves["codes"].as_array().unwrap().len(), 2);
    for code in curves["codes"].as_array().unwrap() {
        let bits = run_command(&format!(
            "estimate FILE --codes {}",
            code["code"].as_str().unwrap()
        ))["bits"]
            .as_f64();
        assert!((to_total_bits(&get_last(&code["bits_per_symbol"])) - bits.unwrap()).abs() < 1e-6);
    }
}

#[test]
fn a_plot_has_every_panel_even_for_one_deterministic_symbol() {
    let directory = tempfile::tempdir().unwrap();
    let plot = directory.path().join("plot.svg");
    for options in
        ["--source periodic(<&>) --trials 3", "--source bernoulli(1) --length 1 --trials 1"]
    {
        let run = build_kolmos_command(&format!("converge {options} --csv --plot"))
            .arg(&plot)
            .assert()
            .success();
        assert!(!get_stdout(&run).contains("NaN") && !get_stdout(&run).contains("inf"));
        let svg = std::fs::read_to_string(&plot).unwrap();
        assert!(
            ["squared error", "KL", "Posterior", "ratio", "entropy rate"]
                .iter()
                .all(|label| svg.contains(label))
        );
        assert!(!svg.contains("<&>"));
    }
}

#[test]
fn invalid_options_fail_with_specific_messages() {
    let cases = [
        ("--source bernouli(1/3)", "these exist"),
        ("--source uniform --trials 0", "--trials must be from 1"),
        ("--source uniform --length 9999999999", "--length must be from 1"),
        ("--source bernoulli(1/3) --alphabet abc", "about 2 symbols"),
        ("--source uniform --codes rar", "no code named 'rar'"),
        ("- --source uniform", "--source does not apply to real data"),
        ("--source uniform --as tokens", "two symbols or more"),
        ("-", "no symbols"),
    ];
    for (options, expected_message) in cases {
        let run =
            build_kolmos_command(&format!("converge {options}")).write_stdin("").assert().code(2);
        assert!(get_stderr(&run).contains(expected_message), "{options}: {}", get_stderr(&run));
    }
}
