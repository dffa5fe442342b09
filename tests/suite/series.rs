//! Tests the predictive codes against the entropy rates of known processes.

use std::f64::consts::{E, TAU};

use kolmos::data::{Alphabet, Reading, Source, Spelling};
use kolmos::model::{ForecastMethod, Lattice, Predictor, SeriesPredictor};
use kolmos::{Estimator, Sequence};
use proptest::prelude::*;

use crate::reading::{parse_reading, read_sequence};
use crate::support::{
    build_verifying_estimator, create_seeded_config, generate_random_bytes, resolve_data_path,
};

const LENGTH: usize = 20_000;
const STANDARD_DEVIATION: f64 = 30.0;

/// Asserts that the default bound is within `tolerance` bits per value of the entropy rate.
/// `next_value` computes each value from the history and Gaussian noise.
fn assert_near_entropy_rate(tolerance: f64, unit: f64, next_value: impl Fn(&[f64], f64) -> f64) {
    let mut values = vec![0.0; 2];
    for pair in generate_random_bytes(1, 8 * LENGTH).as_chunks::<4>().0.chunks(2) {
        let [u, v] = [0, 1].map(|i| (f64::from(u32::from_le_bytes(pair[i])) + 0.5) / 2f64.powi(32));
        values.push(next_value(
            &values,
            STANDARD_DEVIATION * (-2.0 * u.ln()).sqrt() * (TAU * v).cos(),
        ));
    }
    let text: String =
        values[2..].iter().map(|value| format!("{} ", value.round() * unit)).collect();
    let estimate = build_verifying_estimator(&[])
        .estimate(&read_sequence("--as numbers", text).unwrap())
        .unwrap();
    let excess =
        estimate.bits.as_f64() / LENGTH as f64 - (STANDARD_DEVIATION * (TAU * E).sqrt()).log2();
    assert!((-0.03..tolerance).contains(&excess), "{excess} by {}", estimate.description);
}

#[test]
fn random_walk_costs_its_entropy_rate_in_any_unit() {
    for unit in [1.0, 0.25, 1e9] {
        assert_near_entropy_rate(0.04, unit, |history, noise| history[history.len() - 1] + noise);
    }
}

#[test]
fn autoregression_costs_its_innovation_entropy() {
    assert_near_entropy_rate(0.04, 1.0, |history, noise| {
        1.6 * history[history.len() - 1] - 0.9 * history[history.len() - 2] + noise
    });
}

#[test]
fn trend_and_sinusoid_cost_about_the_noise_entropy() {
    assert_near_entropy_rate(0.1, 1.0, |history, noise| 3.7 * history.len() as f64 + noise);
    assert_near_entropy_rate(0.15, 1.0, |history, noise| {
        1e4 * (0.05 * history.len() as f64).sin() + noise
    });
}

#[test]
fn floats_are_predicted_by_their_values() {
    // Each value of a sinusoid is determined by the previous two, up to rounding.
    let text: String =
        (0..5000).map(|n| format!("{:e} ", (0.3 * f64::from(n)).sin() / 7e5)).collect();
    let wave = read_sequence("--as numbers", text).unwrap();
    assert_eq!(*wave.spelling(), Spelling::Floats { is_f32: false });
    let bits = build_verifying_estimator(&["linear"]).estimate(&wave).unwrap().bits;
    assert!(bits.0 < 5000 * 53 / 2, "{bits}");
}

#[test]
fn a_cubic_costs_little_more_than_its_first_four_values() {
    let cubes = (0..5000u64).map(|n| u64::MAX - n.pow(3));
    let cubes =
        Sequence::new(Spelling::Naturals(Alphabet::with_max_symbol(u64::MAX)), cubes).unwrap();
    let bits = build_verifying_estimator(&["differences"]).estimate(&cubes).unwrap().bits;
    assert!(bits.0 < 8 * 64, "{bits}");
}

#[test]
fn linear_code_is_applicable_only_to_smooth_bytes() {
    let estimator = Estimator::default();
    let linear = estimator.machine.code(estimator.machine.find_opcode("linear").unwrap());
    let is_applicable =
        |bytes: Vec<u8>| linear.is_applicable(&estimator.create_task(&bytes.into()));
    assert!(is_applicable(
        (0..5000).map(|n| (128.0 + 99.0 * (0.07 * f64::from(n)).sin()) as u8).collect()
    ));
    assert!(
        !is_applicable(generate_random_bytes(1, 5000))
            && !is_applicable(include_bytes!("series.rs").into())
    );
}

proptest! {
    #![proptest_config(create_seeded_config(100))]

    #[test]
    fn probabilities_are_positive_and_sum_to_one(
        history: Vec<u8>, last in 0..300u64, order in 1..5usize, step in 1..9u64, linear: bool,
    ) {
        let forecast = if linear { ForecastMethod::Linear(order) } else { ForecastMethod::Differences(order) };
        let base_predictor = SeriesPredictor::new(Alphabet::with_max_symbol(last), forecast, 32);
        let series: &mut dyn Predictor = &mut if step > 1 { base_predictor.with_lattice(Lattice::new(step, 3)) } else { base_predictor };
        history.iter().for_each(|&value| series.update(u64::from(value) % (last + 1)));
        let probabilities: Vec<_> = (0..=last).map(|symbol| series.probability(symbol)).collect();
        prop_assert!(probabilities.iter().all(|&probability| probability > 0.0));
        prop_assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn linear_prediction_beats_general_compressors_on_real_series() {
    let cases: [(Reading, _); 2] = [
        (parse_reading("--as numbers"), "well_log.txt"),
        (parse_reading("--column volume"), "nile.csv"),
    ];
    for (options, name) in cases {
        let series =
            options.read(&Source::from_path(&resolve_data_path("numbers").join(name))).unwrap();
        let estimate_bits =
            |codes| build_verifying_estimator(codes).estimate(&series).unwrap().bits;
        assert!(
            estimate_bits(&["linear"])
                < estimate_bits(&["literal", "lzma", "ppmd", "brotli", "ctw"]),
            "{name}"
        );
    }
}
