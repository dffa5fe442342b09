//! Solomonoff's equation 12.

use std::f64::consts::LN_2;

use kolmos::converge::{Converger, Errors, StringConvergence};

fn get_errors(result: &StringConvergence, n: usize) -> Errors {
    result.curves.points.iter().find(|point| point.n == n).unwrap().errors.unwrap()
}

fn assert_bounded(result: &StringConvergence) {
    for errors in result.curves.points.iter().map(|point| point.errors.unwrap()) {
        // The squared error is at most the divergence in nats, prediction by prediction.
        assert!(errors.squared_error <= errors.kl_bits * LN_2 + 1e-9, "{errors:?}");
        assert!(
            errors.squared_error < errors.bound && errors.bound == errors.kl_bound * LN_2,
            "{errors:?}"
        );
    }
}

#[test]
fn cumulative_error_on_a_set_converges_below_k_ln_2() {
    let experiment = Converger { length: 1000, trials: 12, ..Converger::default() };
    for source in ["bernoulli(1/3)", "categorical(1/2, 1/4, 1/4)", "periodic(011)"] {
        let result = experiment.run_set_induction(&source.parse().unwrap()).unwrap();
        assert_bounded(&result);
        assert_eq!(get_errors(&result, 1).kl_bound, result.curves.hypotheses[0].prior_bits);
        let [early, late] = [100, 1000].map(|n| get_errors(&result, n).squared_error);
        assert!(early > 0.0 && late < 1.5 * early, "{source}: {early} then {late}");
    }
}

/// On average a string has 4 termination decisions and 3 symbols.
#[test]
fn sampled_strings_have_the_expected_entropy() {
    let experiment = Converger { length: 400, trials: 20, ..Converger::default() };
    let entropy = |p: f64| -p * p.log2() - (1.0 - p) * (1.0 - p).log2();
    let measured = experiment
        .run_set_induction(&"bernoulli(1/3)".parse().unwrap())
        .unwrap()
        .curves
        .entropy_rate;
    assert!((measured.unwrap() - 4.0 * entropy(0.25) - 3.0 * entropy(1.0 / 3.0)).abs() < 0.25);
}

#[test]
fn domain_change_increases_k_and_the_error() {
    let experiment = Converger { length: 600, trials: 20, ..Converger::default() };
    let result =
        experiment.run_operator_induction(&"bernoulli(1/3)".parse().unwrap(), None).unwrap();
    assert_bounded(&result);
    let [early, before, after] = [100, 300, 400].map(|n| get_errors(&result, n));
    assert_eq!(result.change_at, Some(300));
    assert_eq!(after.kl_bound, before.kl_bound + result.curves.hypotheses[1].prior_bits);
    let error_increase = |from: Errors, to: Errors| to.squared_error - from.squared_error;
    assert!(error_increase(before, after) > 5.0 * error_increase(early, before));
}
