//! Polynomials.

use kolmos::data::{Source, Table};
use kolmos::select::Data;

use super::{
    TestRng, assert_rejects, build_table, compute_accuracy, input_text, select_by_likelihood,
    select_default,
};
use crate::support::resolve_data_path;

fn generate_noisy_points(coefficients: &[f64], point_count: usize, rng: &mut TestRng) -> Data {
    let generate_point = |_| {
        let x = 2.0 * rng.next_uniform() - 1.0;
        [
            x,
            coefficients.iter().fold(0.0, |y, coefficient| y * x + coefficient)
                + 0.1 * rng.next_normal(),
        ]
    };
    build_table("xy", &Vec::from_iter((0..point_count).map(generate_point)))
}

#[test]
fn prediction_intervals_have_nominal_coverage() {
    let mut rng = TestRng::new(1);
    for point_count in [12, 30, 150] {
        let measure_coverage = |trial: usize| {
            let coefficients: Vec<_> = (0..=trial % 6).map(|_| rng.next_normal()).collect();
            let selection = select_default(
                "polynomial",
                &generate_noisy_points(&coefficients, point_count, &mut rng),
            );
            compute_accuracy(&selection, &generate_noisy_points(&coefficients, 20, &mut rng))
        };
        let mean = (0..240).map(measure_coverage).sum::<f64>() / 240.0;
        println!("{point_count} points: {mean}");
        assert!((0.93..=0.97).contains(&mean));
    }
}

#[test]
fn rounding_does_not_increase_the_selected_degree() {
    let formatters: [fn(f64) -> String; 4] =
        [|y| format!("{y:.0}"), |y| format!("{y:.3}"), |y| format!("{y:.4e}"), |y| format!("{y}")];
    for format_value in formatters {
        let xs = (0..40).map(|step| f64::from(step) / 4.0);
        let rows = xs.map(|x| format!("{x},{}\n", format_value(x.powi(3) / 7.0 - x / 3.0 + 0.1)));
        assert_eq!(
            select_default("polynomial", &input_text(&format!("x,y\n{}", String::from_iter(rows))))
                .best
                .size,
            3
        );
    }
}

#[test]
fn points_far_from_zero_use_a_shifted_origin() {
    let points = Vec::from_iter((0..30).map(f64::from).map(|t| [1.7e9 + t, 3.0 * t * t + 5.0]));
    let formula = select_default("polynomial", &build_table("xy", &points)).description;
    assert!(formula.starts_with("y = 5 + 3 (x - 1700000000)^2\n"), "{formula}");
}

#[test]
fn columns_named_x_and_y_are_found_at_any_index() {
    let formula =
        select_default("polynomial", &input_text("Y,x,note\n10,1,a\n20,2,b\n30,3,c\n40,4,d\n"))
            .description;
    assert!(formula.starts_with("Y = 10 x\n"), "{formula}");
}

#[test]
fn maximum_likelihood_interpolates_every_point() {
    let points = generate_noisy_points(&[1.0, 0.0], 10, &mut TestRng::new(2));
    assert_eq!(select_default("polynomial", &points).best.size, 1);
    assert_eq!(select_by_likelihood("polynomial", &points).best.size, 9);
}

#[test]
fn degenerate_tables_are_fitted_and_invalid_tables_are_rejected() {
    assert_eq!(select_default("polynomial", &input_text("x,y\n1,0\n2,0\n3,0\n4,0\n")).best.size, 0);
    assert_rejects("polynomial", "x,y\n1,2\n2,3\n", "too few points");
    assert_rejects("polynomial", "x,y\n1,2\n1,3\n1,5\n", "line 2: in column 'x', every row");
    assert_rejects("polynomial", "x,y\n1,2\n2\n3,5\n4,6\n", "line 3: the row has 1 cells");
    assert_rejects("polynomial", "x,y\n1,2\n2,3\n3,five\n", "line 4: in column 'y', 'five'");
    assert_rejects(
        "polynomial",
        "x,y\n1,2\n2,?\n3,5\n",
        "line 3: in column 'y', the value is missing",
    );
    assert_rejects("polynomial", "u,v,y\n1,1,2\n2,2,3\n3,3,5\n", "`features = 'v'`");
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn nist_datasets_match_certified_degrees_and_coefficients() {
    let fit_dataset = |name: &str| {
        select_default(
            "polynomial",
            &Source::from_path(&resolve_data_path(&format!("nist-strd/{name}.csv"))).into(),
        )
    };
    for (name, degree) in
        [("Norris", 1), ("Pontius", 2), ("Wampler1", 5), ("Wampler2", 5), ("Wampler3", 5)]
    {
        assert_eq!(fit_dataset(name).best.size, degree, "{name}");
    }
    let certificate = std::fs::read_to_string(resolve_data_path("nist-strd/Filip.dat")).unwrap();
    let estimates = certificate.lines().filter(|line| line.trim_start().starts_with('B'));
    let certified: Vec<f64> =
        estimates.filter_map(|line| line.split_whitespace().nth(1)?.parse().ok()).collect();
    let actual = fit_dataset("Filip")
        .candidates
        .into_iter()
        .find(|candidate| candidate.size == 10)
        .unwrap()
        .parameters;
    let error = actual.iter().zip(&certified).map(|(a, b)| (a / b - 1.0).abs()).fold(0.0, f64::max);
    println!("Filip: {error:e}");
    assert!(certified.len() == 11 && error < 1e-10);
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn the_degree_is_correct_in_94_percent_of_trials() {
    for point_count in [30, 100] {
        let dataset = Table::read(&Source::from_path(&resolve_data_path(&format!(
            "polynomials/legendre_n{point_count}.csv"
        ))))
        .unwrap();
        let [degree, x, y] = [1, 2, 3].map(|column| dataset.parse_floats(column).unwrap());
        let points: Vec<_> = x.iter().zip(&y).map(|(x, y)| [x.unwrap(), y.unwrap()]).collect();
        let trials = points.chunks(point_count).zip(degree.iter().step_by(point_count));
        let correct_trials = trials.filter(|trial| {
            Some(select_default("polynomial", &build_table("xy", trial.0)).best.size as f64)
                == *trial.1
        });
        assert!(correct_trials.count() >= 188);
    }
}
