//! Tests the bounds on public corpora against the results of other compressors.

use kolmos::{Codes, Effort, Estimator};
use rayon::prelude::*;

use crate::codes::assert_round_trips;
use crate::support::load_corpus_files;

fn compute_total_bytes(estimator: &Estimator, corpus_name: &str) -> u64 {
    load_corpus_files(corpus_name)
        .par_iter()
        .map(|(_, file)| estimator.estimate(file).unwrap().bits.0.div_ceil(8))
        .sum()
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn every_code_round_trips_the_corpora() {
    for name in ["calgary", "artificial", "sequences"] {
        load_corpus_files(name)
            .par_iter()
            .for_each(|(_, file)| assert_round_trips(&Estimator::default(), file, &[b"junk"]));
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn fast_effort_matches_bzip3_on_calgary() {
    assert!(
        compute_total_bytes(&Estimator { effort: Effort::Fast, ..Estimator::default() }, "calgary")
            <= 760_000
    );
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn default_effort_beats_zpaq() {
    for (name, zpaq_bytes) in [("calgary", 667_686), ("canterbury", 350_575), ("large", 4_795_350)]
    {
        assert!(compute_total_bytes(&Estimator::default(), name) <= zpaq_bytes, "{name}");
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn max_effort_is_within_six_percent_of_paq8px() {
    let max_effort_estimator = Estimator { effort: Effort::Max, ..Estimator::default() };
    assert!(compute_total_bytes(&max_effort_estimator, "calgary") <= 605_000);
    assert!(compute_total_bytes(&max_effort_estimator, "canterbury") <= 322_000);
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn dna_beats_geco3_at_either_effort() {
    for effort in [Effort::Default, Effort::Max] {
        assert!(
            compute_total_bytes(&Estimator { effort, ..Estimator::default() }, "dna") <= 277_826
        );
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn default_codes_are_within_tolerance_of_all_codes() {
    let all_codes_estimator = Estimator { codes: Codes::All, ..Estimator::default() };
    for corpus_name in ["calgary", "canterbury", "artificial", "dna", "sequences"] {
        load_corpus_files(corpus_name).par_iter().for_each(|(name, file)| {
            let [default_bits, best_bits] = [&Estimator::default(), &all_codes_estimator]
                .map(|estimator| estimator.estimate(file).unwrap().bits.0);
            assert!(
                default_bits <= best_bits + (best_bits / 1000).max(16),
                "{name}: {default_bits} against {best_bits}"
            );
        });
    }
}
