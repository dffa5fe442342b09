//! The mixture of operators, on tables and text.

use std::assert_matches;

use kolmos::data::{Source, Table};
use kolmos::induce::{Classifier, Fitted};
use kolmos::select::Score;
use kolmos::{Error, Progress};

use super::{TestRng, parse_table};

fn fit_classifier(table: &Table) -> Fitted {
    Classifier::default().fit(table).unwrap()
}

/// Returns the accuracy and the log loss on `test_table`.
fn evaluate_classifier(fitted: &Fitted, test_table: &Table) -> (f64, f64) {
    match fitted.classify(test_table).unwrap().score {
        Some(Score::Labels { accuracy, log_loss, .. }) => (accuracy, log_loss),
        other => panic!("{other:?}"),
    }
}

const MIXED_HEADER: &str = "size,colour,note,path,class";

/// Returns rows with every column type, some missing values, and uniformly random binary labels.
fn generate_random_rows(count: usize) -> Vec<String> {
    let mut rng = TestRng::new(1);
    let row = |_| {
        let [a, b, c, d, e] = [0; 5].map(|_| rng.next_below(30));
        let size = if a == 0 { "?".into() } else { format!("{:.2}", rng.next_normal()) };
        let colour = ["red", "green", "blue", ""][rng.next_below(4)];
        format!(
            "{size},{colour},w{a} w{b} w{c},0 0;{d} {e};{a} {b},{}",
            ["no", "yes"][rng.next_below(2)]
        )
    };
    (0..count).map(row).collect()
}

/// A code saves k bits on uniformly random labels with probability at most 2^−k, so one that does
/// has read a label before coding it.
#[test]
fn no_operator_compresses_random_labels() {
    let fitted = fit_classifier(&parse_table(MIXED_HEADER, &generate_random_rows(400)));
    assert!(fitted.operators().len() > 15);
    for operator in fitted.operators() {
        assert!(operator.data_bits > 400.0 - 10.0, "{operator:?}");
    }
    let sum = |term: fn(&kolmos::induce::WeightedModel) -> f64| {
        fitted.operators().iter().map(term).sum::<f64>()
    };
    assert!(sum(|operator| (-operator.prior_bits).exp2()) < 1.0 + 1e-9);
    assert!((sum(|operator| operator.weight) - 1.0).abs() < 1e-9);
}

/// The same property for the operators used only on large tables, and for a pruned stacker.
#[test]
fn no_operator_compresses_random_labels_in_a_large_table() {
    let mut rng = TestRng::new(6);
    let row = |_| format!("{:.3},k{},{}", rng.next_normal(), rng.next_below(9), rng.next_below(2));
    let fitted = fit_classifier(&parse_table("x,kind,class", &Vec::from_iter((0..7000).map(row))));
    assert!(fitted.operators().iter().any(|operator| operator.model == "neural network"));
    assert!(fitted.notes()[0].contains("dropped"));
    for operator in fitted.operators() {
        assert!(operator.data_bits > 7000.0 - 10.0, "{operator:?}");
    }
}

#[test]
fn feature_interactions_are_learnt_in_a_large_table() {
    let mut rng = TestRng::new(7);
    let rows = Vec::from_iter((0..7000).map(|_| {
        let cells = [0; 12].map(|_| rng.next_below(4));
        format!(
            "{},{}",
            cells.map(|value| ["a", "c", "g", "t"][value]).join(","),
            cells[2] == cells[7]
        )
    }));
    let header = "a,b,c,d,e,f,g,h,i,j,k,l,class";
    let (_, loss) = evaluate_classifier(
        &fit_classifier(&parse_table(header, &rows[..6000])),
        &parse_table(header, &rows[6000..]),
    );
    assert!(loss < 0.02, "{loss}");
}

#[test]
fn predictions_are_invariant_to_row_order_thread_count_and_batch() {
    let mut rows = generate_random_rows(150);
    let test_table = parse_table(MIXED_HEADER, &rows[..20]);
    let expected =
        fit_classifier(&parse_table(MIXED_HEADER, &rows)).probabilities(&test_table).unwrap();
    let single_row = parse_table(MIXED_HEADER, &rows[7..8]);
    rows.reverse();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let fitted = pool.install(|| fit_classifier(&parse_table(MIXED_HEADER, &rows)));
    assert_eq!(fitted.probabilities(&test_table).unwrap(), expected);
    assert_eq!(fitted.probabilities(&single_row).unwrap(), expected[7..8]);
}

/// Two normal classes 2σ apart have the posterior 1 / (1 + e^−2x).
#[test]
fn probabilities_approach_the_true_posterior() {
    let mut rng = TestRng::new(2);
    let row = |index: i32| {
        let (x, irrelevant) =
            (f64::from(2 * (index % 2) - 1) + rng.next_normal(), rng.next_normal());
        format!("{x:.3},{irrelevant:.3},{}", index % 2)
    };
    let fitted = fit_classifier(&parse_table("x,idle,class", &Vec::from_iter((0..1000).map(row))));
    let xs = [-2.0, -0.5, 0.0, 0.5, 2.0f64];
    let test_table = parse_table("idle,x", &xs.map(|x| format!("0.1,{x}")));
    for (x, probabilities) in xs.into_iter().zip(fitted.probabilities(&test_table).unwrap()) {
        assert!(
            (probabilities[1] - 1.0 / (1.0 + (-2.0 * x).exp())).abs() < 0.05,
            "{x}: {probabilities:?}"
        );
    }
}

#[test]
fn parity_is_learnt_among_irrelevant_columns() {
    let mut rng = TestRng::new(3);
    let rows = Vec::from_iter((0..900).map(|_| {
        let bits = [0; 7].map(|_| rng.next_below(2));
        format!("{},{}", bits.map(|value| ["n", "y"][value]).join(","), bits[1] ^ bits[4] ^ bits[5])
    }));
    let header = "a,b,c,d,e,f,g,class";
    let (accuracy, loss) = evaluate_classifier(
        &fit_classifier(&parse_table(header, &rows[..700])),
        &parse_table(header, &rows[700..]),
    );
    assert!(accuracy > 0.99 && loss < 0.1, "{accuracy} {loss}");
}

#[test]
fn unseen_values_get_a_positive_normalised_distribution() {
    let fitted = fit_classifier(&parse_table(MIXED_HEADER, &generate_random_rows(60)));
    let rows = ["1e300,mauve,żółć,1e300 0;-1e300 5,maybe", "?,?,?,?,no", "-1e-300,red,,3 3,?"];
    let result = fitted.classify(&parse_table(MIXED_HEADER, &rows.map(String::from))).unwrap();
    assert_eq!((result.answers.len(), result.unknown_answers), (3, 1));
    for answer in result.answers {
        assert!(answer.probabilities.values().all(|&probability| probability > 0.0), "{answer:?}");
        assert!((answer.probabilities.values().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn duplicates_are_detected_by_feature_values_regardless_of_label() {
    let rows = ["1.5,red,a", "0,?,b", "2,blue,a", "3,blue,b"].map(String::from);
    let test_rows = ["1.50,red,b", "-0,NA,b", "2,red,a", "0,pink,a"].map(String::from);
    let result = fit_classifier(&parse_table("x,colour,class", &rows))
        .classify(&parse_table("X,Colour,class", &test_rows))
        .unwrap();
    let repeats = Vec::from_iter(result.answers.iter().map(|answer| answer.repeats_training));
    assert_eq!((result.repeats, repeats), (2, vec![true, true, false, false]));
}

#[test]
fn texts_are_classified_with_or_without_labels() {
    let mut rng = TestRng::new(4);
    let topics = [("sport", ["goal", "match", "team"]), ("money", ["bank", "loan", "rate"])];
    let line = |index: usize| {
        let (label, words) = topics[index % 2];
        format!(
            "{label}\tthe {} was, they say, a {}\n",
            words[rng.next_below(3)],
            words[rng.next_below(3)]
        )
    };
    let fitted =
        fit_classifier(&Table::parse(String::from_iter((0..60).map(line)).as_bytes()).unwrap());
    for text in [
        "Bank, loan\r\n\r\nour TEAM\r\n",
        "money\tbank\nsport\tteam\n",
        "label\ttext\n?\tbank\n?\tteam",
        "text,label\nbank,?\nteam,?",
    ] {
        let answers = fitted.classify(&fitted.read(&Source::text(text)).unwrap()).unwrap().answers;
        assert_eq!(
            Vec::from_iter(answers.iter().map(|answer| &answer.label)),
            ["money", "sport"],
            "{text}"
        );
    }
}

#[test]
fn four_training_texts_are_sufficient() {
    let lines = "spam\twin a free prize now\nham\tlunch with the team today\n\
                 spam\tcheap pills and easy money\nham\tnotes from our meeting\n";
    let fitted = fit_classifier(&Table::parse(lines.as_bytes()).unwrap());
    let test_table = fitted.read(&Source::text("spam\tfree money\nham\tteam meeting\n")).unwrap();
    assert_eq!(evaluate_classifier(&fitted, &test_table).0, 1.0);
}

#[test]
fn names_are_classified_by_character_ngrams() {
    let mut rng = TestRng::new(5);
    let rows = Vec::from_iter((0..300).map(|index| {
        let stem = String::from_iter((0..5).map(|_| char::from(b'a' + rng.next_below(26) as u8)));
        format!("{stem}{}", ["sson,north", "elli,south"][index % 2])
    }));
    let fitted = fit_classifier(&parse_table("name,region", &rows[..200]));
    assert!(evaluate_classifier(&fitted, &parse_table("name,region", &rows[200..])).0 > 0.98);
}

#[test]
fn training_can_be_cancelled() {
    let progress = Progress::default();
    progress.stop();
    let result = Classifier { progress, ..Classifier::default() }
        .fit(&parse_table(MIXED_HEADER, &generate_random_rows(20)));
    assert_matches!(result.err(), Some(Error::Interrupted));
}
