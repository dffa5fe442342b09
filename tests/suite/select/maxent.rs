//! Maximum entropy.

use kolmos::select::maxent::{Constraint, distribution};

use super::{TestRng, input_text, select_default};

const DIE: [f64; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

fn solve_die(constraints: &str) -> kolmos::Result<Vec<f64>> {
    distribution(
        &DIE,
        &constraints.split(',').map(str::parse).collect::<Result<Vec<Constraint>, _>>()?,
    )
}

/// Returns the fraction that starts with each face, among all sequences of `throw_count` throws
/// with mean 4.5.
fn count_first_faces(throw_count: usize) -> Vec<f64> {
    let sum = throw_count * 9 / 2;
    let sequence_counts =
        (1..throw_count).fold([vec![1.0], vec![0.0; sum]].concat(), |sequence_counts, _| {
            (0..=sum)
                .map(|total| {
                    sequence_counts[total.saturating_sub(6)..total].iter().sum::<f64>() / 5.0
                })
                .collect()
        });
    let first_face_counts = &sequence_counts[sum - 6..sum];
    first_face_counts
        .iter()
        .rev()
        .map(|count| count / first_face_counts.iter().sum::<f64>())
        .collect()
}

#[test]
fn jaynes_die_is_the_limit_of_counting_sequences() {
    let jaynes = solve_die("mean=4.5").unwrap();
    assert_eq!(format!("{jaynes:.3?}"), "[0.054, 0.079, 0.114, 0.165, 0.240, 0.347]");
    let compute_distance = |throw_count| {
        count_first_faces(throw_count).iter().zip(&jaynes).map(|(a, b)| (a - b).abs()).sum()
    };
    let distances: [f64; 3] = [10, 100, 1000].map(compute_distance);
    assert!(distances.windows(2).all(|pair| pair[1] < pair[0] / 5.0) && distances[2] < 1e-3);
}

#[test]
fn boundary_and_duplicate_constraints_are_satisfied() {
    for (constraints, expected) in [
        ("mean=6", [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
        ("P(6)=1/2", [0.1, 0.1, 0.1, 0.1, 0.1, 0.5]),
        ("mean=3.5,variance=0.25", [0.0, 0.0, 0.5, 0.5, 0.0, 0.0]),
        ("mean=3.5,E[x]=3.5", [1.0 / 6.0; 6]),
    ] {
        let actual = solve_die(constraints).unwrap();
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{actual:?}");
    }
}

#[test]
fn the_error_names_the_infeasible_constraint() {
    for constraints in ["mean=6.001", "mean=4.5,variance=0.2", "mean=2,mean=3", "P(7)=0.1"] {
        let (error, infeasible_constraint) =
            (solve_die(constraints).unwrap_err().to_string(), constraints.rsplit(',').next());
        assert!(error.contains(&format!("has {}", infeasible_constraint.unwrap())), "{error}");
    }
}

#[test]
fn the_selected_moments_match_the_generating_distribution() {
    let mut rng = TestRng::new(1);
    for (moment_count, constraints) in
        ["mean=3.5", "mean=4.5", "mean=4,variance=1"].iter().enumerate()
    {
        let probabilities = solve_die(constraints).unwrap();
        let sample_throw = |_| {
            let remainders =
                probabilities.iter().scan(rng.next_uniform(), |remainder, probability| {
                    Some(std::mem::replace(remainder, *remainder - probability))
                });
            format!("{}\n", remainders.filter(|&remainder| remainder > 0.0).count())
        };
        assert_eq!(
            select_default("maxent", &input_text(&String::from_iter((0..3000).map(sample_throw))))
                .best
                .size,
            moment_count
        );
    }
}

#[test]
fn a_small_high_order_moment_is_satisfied_or_rejected() {
    let die = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0f64];
    let probabilities = distribution(&die, &[Constraint::Moment(20, 3.0)]).unwrap();
    let moment: f64 =
        die.iter().zip(probabilities).map(|(x, probability)| probability * x.powi(20)).sum();
    assert!((moment - 3.0).abs() < 1e-5, "{moment}");
    let error = distribution(&die, &[Constraint::Moment(255, 3.0)]).unwrap_err();
    assert!(error.to_string().contains("use a lower power"));
}
