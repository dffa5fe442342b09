//! Comparisons with scikit-learn's random forest and linear support vector machine.

use kolmos::data::{Source, Table};
use kolmos::induce::Classifier;
use kolmos::select::{Score, Selector};

use crate::support::resolve_data_path;

fn read_table(path: &str) -> Table {
    Table::read(&Source::from_path(&resolve_data_path(path))).unwrap()
}

/// Returns the row count, the accuracy and the log loss.
fn unpack_score(score: Option<Score>) -> (f64, f64, f64) {
    let Some(Score::Labels { answered, accuracy, log_loss }) = score else { panic!("no score") };
    (answered as f64, accuracy, log_loss)
}

fn evaluate_classifier(pattern: &str) -> (f64, f64, f64) {
    let fitted = Classifier::default().fit(&read_table(&pattern.replace('*', "train"))).unwrap();
    unpack_score(fitted.classify(&read_table(&pattern.replace('*', "test"))).unwrap().score)
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn tables_match_the_forests_accuracy_at_half_its_log_loss() {
    let forest = [
        ("car", 0.968, 0.231),
        ("splice", 0.964, 0.421),
        ("iris", 0.900, 0.230),
        ("house-votes", 0.977, 0.107),
        ("pendigits", 0.963, 0.266),
    ];
    let ratios = forest.map(|(name, forest_accuracy, forest_loss)| {
        let (row_count, accuracy, loss) = evaluate_classifier(&format!("tables/{name}-*.csv"));
        assert!(accuracy >= forest_accuracy - row_count.recip().max(0.01), "{name}: {accuracy}");
        assert!(loss < forest_loss, "{name}: {loss}");
        loss / forest_loss
    });
    assert!(ratios.iter().product::<f64>().powf(0.2) <= 0.5, "{ratios:?}");
    let (_, accuracy, loss) = evaluate_classifier("tables/mushroom-*.csv");
    assert!(accuracy >= 0.99 && loss <= 0.005);
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn news_is_classified_as_well_as_by_a_support_vector_machine() {
    assert!(evaluate_classifier("r8/*.tsv").1 >= 0.975);
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn digits_are_classified_accurately_at_the_mdl_sampling_resolution() {
    let selection =
        Selector::default().select("elastic", &read_table("pendigits/traces-train.csv").into());
    let predictions =
        selection.unwrap().apply(&read_table("pendigits/traces-test.csv").into()).unwrap();
    assert!(unpack_score(Score::from_predictions(&predictions)).1 >= 0.985);
    assert!(evaluate_classifier("pendigits/traces-*.csv").1 >= 0.985);
}
