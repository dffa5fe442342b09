//! Complexity profiles and their plots.

use std::fs;
use std::num::NonZeroUsize;

use kolmos::code::External;
use kolmos::estimate::{Method, Profile};
use kolmos::report::plot::{Axis, Figure, Ink, Mark, Panel};
use kolmos::{Effort, Estimator, Sequence};
use tempfile::tempdir;

use crate::support::{
    build_kolmos_command, build_verifying_estimator, generate_random_bytes, get_stdout,
};

fn compute_profile(codes: &[&str], window: usize, bytes: Vec<u8>) -> (f64, Profile) {
    let estimator = Estimator {
        profile: true,
        window: NonZeroUsize::new(window),
        ..build_verifying_estimator(codes)
    };
    let estimate = estimator.estimate(&Sequence::from(bytes)).unwrap();
    (estimate.bits.as_f64(), estimate.profile.unwrap())
}

#[test]
fn literal_costs_eight_bits_per_byte_in_every_window() {
    let (_, profile) = compute_profile(&["literal"], 4, generate_random_bytes(1, 10));
    let windows: Vec<_> =
        profile.windows.iter().map(|window| (window.start, window.end, window.bits)).collect();
    assert_eq!(windows, [(0, 4, 32.0), (4, 8, 32.0), (8, 10, 16.0)]);
}

#[test]
fn predictor_windows_sum_to_the_bound_minus_the_header() {
    let (bound, profile) = compute_profile(&["ctw"], 0, "to be or not ".repeat(99).into());
    assert_eq!((profile.method, &*profile.code), (Method::Predictor, "ctw"));
    assert!((0.0..48.0).contains(&(bound - profile.bits)), "{bound} {}", profile.bits);
}

#[test]
fn random_window_has_the_highest_rate_for_every_code() {
    let bytes = [vec![0; 4000], generate_random_bytes(1, 4000), vec![0; 4000]].concat();
    for codes in [&[][..], &["ctw"], &["zstd"], &["lzma"], &["ppmd"], &["deflate"]] {
        let (_, profile) = compute_profile(codes, 4000, bytes.clone());
        let rates: Vec<_> = profile.windows.iter().map(|window| window.bits_per_symbol).collect();
        assert!(rates[0] < 1.0 && rates[1] > 7.5 && rates[2] < 1.0, "{codes:?}: {rates:?}");
    }
}

#[test]
fn best_code_much_shorter_than_every_predictor_is_profiled_by_prefixes() {
    let (directory, noise) = (tempdir().unwrap(), generate_random_bytes(1, 40));
    let data_path = directory.path().join("secret");
    fs::write(&data_path, &noise).unwrap();
    let decompress_command = format!("xargs -I % head -c % {}", data_path.display());
    let mut estimator = Estimator { profile: true, ..Estimator::default() };
    estimator
        .machine
        .add(
            External::new("knowing", "wc -c", &decompress_command, External::DEFAULT_TIMEOUT)
                .unwrap(),
        )
        .unwrap();
    let estimate = estimator.estimate(&noise.into()).unwrap();
    let profile = estimate.profile.unwrap();
    assert_eq!((profile.method, profile.bits), (Method::Prefixes, estimate.bits.as_f64()));
    assert!(profile.windows.iter().all(|window| window.bits >= 0.0));
}

#[test]
fn library_code_is_profiled_by_a_fallback_predictor_of_similar_length() {
    let estimator = Estimator { profile: true, effort: Effort::Fast, ..Estimator::default() };
    let text = Sequence::from(include_str!("../../corpora/samples/prose.txt"));
    let estimate = estimator.estimate(&text).unwrap();
    let profile = estimate.profile.unwrap();
    assert!(profile.method == Method::Predictor && profile.bits <= 1.25 * estimate.bits.as_f64());
}

#[test]
fn csv_has_one_header_and_a_row_for_each_window_even_after_an_empty_input() {
    let run = build_kolmos_command(
        "estimate --csv --profile --window 2 --codes literal --text= --text abc",
    )
    .assert()
    .success();
    assert_eq!(
        get_stdout(&run),
        "input,code,start,end,bits,bits_per_symbol\nabc,literal,0,2,16.0,8.0\nabc,literal,2,3,8.0,8.0\n"
    );
}

#[test]
fn each_estimate_mode_writes_its_plot_type() {
    let directory = tempdir().unwrap();
    for (options, input, expected_text) in [
        ("--profile", "abc".into(), "position (bytes)"),
        ("--profile", String::new(), "position (bytes)"),
        ("--codes all", "abc".into(), "deflate"),
        ("--lines", "abc\n\nd".into(), "for each input"),
        ("--lines", "abc\n\n".repeat(30), "input length (bytes)"),
    ] {
        let mut command =
            build_kolmos_command(&format!("estimate --effort fast --plot p.SVG {options}"));
        command.current_dir(&directory).write_stdin(input).assert().success();
        assert!(
            fs::read_to_string(directory.path().join("p.SVG")).unwrap().contains(expected_text),
            "{options}"
        );
    }
}

#[test]
fn points_outside_the_axis_domain_are_ignored() {
    let build_figure = |points: &[(f64, f64)]| {
        let panel = Panel::new("", Axis::log("x"), Axis::linear("y"));
        Figure::from(panel.with("p", Ink::Series(0), Mark::Points(points.into())))
    };
    let valid_points = [(1.0, 1.0), (10.0, 2.0)];
    let invalid_points = [(0.0, 1.0), (-1.0, 1.0), (f64::INFINITY, 1.0), (1.0, f64::NAN)];
    assert_eq!(
        build_figure(&[&valid_points[..], &invalid_points].concat()).svg().unwrap(),
        build_figure(&valid_points).svg().unwrap()
    );
    assert!(build_figure(&invalid_points[..1]).to_png().unwrap().starts_with(b"\x89PNG"));
}
