//! Decision trees.

use kolmos::data::Source;
use kolmos::select::{Data, Options, Target};

use super::{
    TestRng, assert_rejects, build_table, compute_accuracy, input_text, select_by_likelihood,
    select_default, select_with_options,
};
use crate::support::resolve_data_path;

fn generate_labelled_table(seed: u64, rule: impl Fn([f64; 3], &mut TestRng) -> bool) -> Data {
    let mut rng = TestRng::new(seed);
    let generate_row = |_| {
        let [a, b, c] = [(); 3].map(|()| rng.next_below(100) as f64);
        [a, b, c, rule([a, b, c], &mut rng).into()]
    };
    build_table("abcy", &Vec::from_iter((0..1000).map(generate_row)))
}

#[test]
fn random_labels_give_one_leaf_except_under_maximum_likelihood() {
    for seed in 0..10 {
        assert_eq!(
            select_default("tree", &generate_labelled_table(seed, |_, rng| rng.next_below(2) == 0))
                .best
                .size,
            1
        );
    }
    assert!(
        select_by_likelihood("tree", &generate_labelled_table(0, |_, rng| rng.next_below(2) == 0))
            .best
            .size
            > 100
    );
}

#[test]
fn a_rule_is_recovered_from_noisy_labels() {
    let rule = |[a, b, _]: [f64; 3]| a < 50.0 && b >= 30.0;
    let selection = select_default(
        "tree",
        &generate_labelled_table(1, |row, rng| rule(row) != (rng.next_below(20) == 0)),
    );
    assert_eq!(selection.best.size, 3);
    assert!(compute_accuracy(&selection, &generate_labelled_table(2, |row, _| rule(row))) > 0.98);
}

#[test]
fn parity_is_found_although_the_first_split_has_no_gain() {
    let rows = (0..200).map(|row| [row % 2, row / 2 % 2, (row + row / 2) % 2].map(f64::from));
    assert_eq!(select_default("tree", &build_table("aby", &Vec::from_iter(rows))).best.size, 4);
}

#[test]
fn the_total_matches_the_wallace_patrick_code() {
    let best = select_default(
        "tree",
        &input_text(&format!("a,b,y\n{}", "1,u,p\n2,v,p\n3,u,q\n3,v,q\n".repeat(2))),
    )
    .best;
    let leaf = -f64::log2(0.5 * 0.75 * (5.0 / 6.0) * 0.875);
    let (nodes, feature, threshold) = (3.0, 1.0, 1.0);
    assert!((best.total_bits - (nodes + feature + threshold + 2.0 * leaf)).abs() < 1e-9);
}

#[test]
fn missing_and_unseen_values_are_predicted_with_positive_probabilities() {
    let rows = "1,red,low\n2,blue,low\n8,red,high\n9,blue,high\n?,red,none\n".repeat(20);
    let selection = select_default("tree", &input_text(&format!("size,colour,kind\n{rows}")));
    let predictions =
        selection.apply(&input_text("Colour,Size\ngreen,0\n?,7.5\nred,NA\n")).unwrap();
    for (prediction, label) in predictions.iter().zip(["low", "high", "none"]) {
        assert_eq!(prediction.prediction, Target::Label(label.into()));
        assert!(prediction.probabilities.values().all(|&probability| probability > 0.0));
        assert!((prediction.probabilities.values().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_malformed_cell_does_not_make_a_numeric_column_categorical() {
    let malformed = "x,y\n1,a\n2,a\n3,b\n4o,b\n5,b\n";
    assert_rejects("tree", malformed, "line 5: in column 'x', '4o' is not a number");
    let mut options = Options::default();
    options.roles.categories.push("x".into());
    assert!(select_with_options(options, "tree", &input_text(malformed)).is_ok());
    let ordinal = select_default(
        "tree",
        &input_text(&format!("seats,y\n{}", "2,a\n4,a\nmore,b\n".repeat(9))),
    );
    assert!(
        ordinal.description.contains("seats = more") && ordinal.notes[0].contains("categories")
    );
}

#[test]
fn degenerate_tables_are_fitted_and_invalid_tables_are_rejected() {
    assert_eq!(select_default("tree", &input_text("x,y\n1,a\n1,b\n1,a\n")).best.size, 1);
    assert_eq!(select_default("tree", &input_text("x,y\n1,a\n2,a\n")).best.size, 1);
    assert_rejects("tree", "x,y\n", "no rows");
    assert_rejects("tree", "x,y\n1,a\n2,?\n", "line 3: in column 'y', the value is missing");
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn small_trees_classify_mushrooms_and_splice_junctions() {
    for (name, accuracy, leaves) in [("mushroom", 1.0, 20), ("splice", 0.945, 30)] {
        let [train, test] = ["train", "test"].map(|split| {
            Source::from_path(&resolve_data_path(&format!("tables/{name}-{split}.csv"))).into()
        });
        let selection = select_default("tree", &train);
        assert!(selection.best.size <= leaves && compute_accuracy(&selection, &test) >= accuracy);
    }
}

#[test]
fn a_malformed_table_is_named_once_in_the_error() {
    let malformed = input_text("x,y\n1,a\n2\n");
    let selection = select_default("tree", &input_text("x,y\n1,a\n2,b\n"));
    let training_error = select_with_options(Options::default(), "tree", &malformed).unwrap_err();
    for error in [training_error, selection.apply(&malformed).unwrap_err()] {
        assert!(error.to_string().starts_with("input: line 3: "), "{error}");
    }
}
