//! Compressors and their settings.

use std::io::Write;

use kolmos::select::{Compressors, Options, Selection};
use kolmos::{Bits, Sequence};

use super::{TestRng, create_selector, select_default};
use crate::support::{build_verifying_estimator, load_corpus_files};

const PROSE: &[u8] = include_bytes!("../../../corpora/samples/prose.txt");

fn select_setting(code: &str, bytes: &[u8]) -> Selection {
    let mut selector = create_selector(Options::default());
    selector.replace(Compressors { codes: vec![code.into()] }).unwrap();
    selector.select("code", &Sequence::from(bytes).into()).unwrap()
}

#[test]
fn the_order_equals_brute_force_over_the_library() {
    let compute_length = |order: u32| {
        let mut encoder = ppmd_rust::Ppmd7Encoder::new(Vec::new(), order, 1 << 24).unwrap();
        encoder.write_all(PROSE).unwrap();
        Bits::of_bytes(encoder.finish(false).unwrap().len()) + Bits::of_natural((order - 2).into())
    };
    assert_eq!(
        Some(select_setting("ppmd", PROSE).best.size as u32),
        (2..=64).min_by_key(|&order| compute_length(order))
    );
}

#[test]
fn a_setting_is_counted_once_in_the_total() {
    let selection = select_default("code", &Sequence::from(PROSE).into());
    for (code, model, unencoded_setting_count) in
        [("ppmd", "PPMd of order 6", 1f64), ("deflate", "deflate at level 9", 9.0)]
    {
        let program_bits =
            build_verifying_estimator(&[code]).estimate(&PROSE.into()).unwrap().bits.as_f64();
        let candidate =
            selection.candidates.iter().find(|candidate| candidate.model == model).unwrap();
        assert!(
            (candidate.total_bits - program_bits - unencoded_setting_count.log2()).abs() < 1e-9,
            "{code}"
        );
    }
}

/// Random bytes that repeat at a distance of 6,000 can be matched only with a window at least that
/// large.
#[test]
fn only_windows_above_the_match_distance_compress_repeats() {
    let mut rng = TestRng::new(1);
    let bytes = Vec::from_iter((0..6000).map(|_| rng.next_below(256) as u8)).repeat(2);
    for code in ["zstd", "lzma"] {
        let selection = select_setting(code, &bytes);
        let [narrow, wide] = ["of 4 KiB", "of 8 KiB"].map(|window| {
            selection
                .candidates
                .iter()
                .find(|candidate| candidate.model.ends_with(window))
                .unwrap()
                .data_bits
        });
        assert!(narrow > 8.0 * 12_000.0 && wide < 8.0 * 6_500.0, "{code}: {narrow} {wide}");
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn a_longer_text_selects_a_higher_order() {
    let (_, book) = load_corpus_files("calgary/book2").remove(0);
    let [short, long] =
        [&book.bytes()[..300], book.bytes()].map(|text| select_setting("ppmd", text).best.size);
    println!("{short} and {long}");
    assert!(short <= 4 && long >= 6);
}
