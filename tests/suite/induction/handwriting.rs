//! Pen traces, and the selection of their sampling resolution.

use std::assert_matches;

use kolmos::data::{Table, Trace};
use kolmos::induce::Classifier;
use kolmos::select::{Score, Selector};

use super::{TestRng, parse_table};

/// Returns strokes with two or three peaks, and random position, scale and speed. The endpoints are
/// independent of the class.
fn generate_strokes(count: usize, seed: u64) -> Table {
    let mut rng = TestRng::new(seed);
    let row = |index: usize| {
        let (peak_count, size, x_offset) =
            (2 + index % 2, 50.0 + 200.0 * rng.next_uniform(), 500.0 * rng.next_uniform());
        let speed = 0.7 + 0.6 * rng.next_uniform();
        let point = |step: i32| {
            let x = (f64::from(step) / 40.0).powf(speed);
            let y = 0.3 * (x * peak_count as f64 * std::f64::consts::PI).sin().abs()
                + 0.01 * rng.next_normal();
            format!("{:.0} {:.0}", x_offset + size * x, size * y)
        };
        format!("{},{peak_count}", Vec::from_iter((0..=40).map(point)).join(";"))
    };
    parse_table("trace,humps", &Vec::from_iter((0..count).map(row)))
}

#[test]
fn resampling_is_uniform_in_arc_length_and_invariant_to_position_scale_and_speed() {
    let corner =
        Trace::new(&[[10.0, 10.0], [11.0, 10.0], [11.0, 10.0], [14.0, 10.0], [14.0, 14.0]]);
    let points = Vec::from_iter(corner.resample(5).into_iter().map(|[x, y, ..]| [x, y]));
    assert_eq!(points, [[-0.5, -0.5], [0.0, -0.5], [0.5, -0.5], [0.5, 0.0], [0.5, 0.5]]);
    assert_eq!(Trace::new(&[[3.0, 3.0]]).resample(2), [[0.0; 4]; 2]);
}

#[test]
fn mdl_selects_enough_points_to_separate_the_classes() {
    let selection =
        Selector::default().select("elastic", &generate_strokes(120, 1).into()).unwrap();
    let endpoints_only = selection.candidates.iter().find(|candidate| candidate.size == 2).unwrap();
    assert!(endpoints_only.total_bits > 110.0 && selection.best.total_bits < 40.0, "{selection:?}");
    let test_data = generate_strokes(100, 2).into();
    let is_perfect = |score| matches!(score, Score::Labels { accuracy: 1.0, .. });
    assert!(is_perfect(Score::from_predictions(&selection.apply(&test_data).unwrap()).unwrap()));
    let scores = selection.score_candidates(&test_data).unwrap();
    assert!(scores[0].0 == 2 && !is_perfect(scores[0].1));
    assert!(selection.build_figure_with_scores(&scores).svg().unwrap().contains("wrong answers"));
}

#[test]
fn classify_detects_trace_columns_automatically() {
    let fitted = Classifier::default().fit(&generate_strokes(120, 1)).unwrap();
    assert!(fitted.operators().iter().any(|operator| operator.model.starts_with("elastic")));
    let score = fitted.classify(&generate_strokes(100, 2)).unwrap().score;
    assert_matches!(score, Some(Score::Labels { accuracy: 1.0, .. }));
}
