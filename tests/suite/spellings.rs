//! Tests that programs encode their symbol type, count its length, and decode it.

use kolmos::bits::BitWriter;
use kolmos::data::{Alphabet, Spelling};
use kolmos::{Bits, Estimator, Sequence};
use proptest::prelude::*;

use crate::codes::assert_round_trips;
use crate::reading::read_sequence;
use crate::support::{build_verifying_estimator, create_seeded_config, generate_random_bytes};

fn arbitrary_sequence() -> impl Strategy<Value = Sequence> {
    let formats = [
        ("--as bytes", ".{0,20}"),
        ("--as bits", "[01]{0,40}"),
        ("--as hex", "[0-9a-f]{0,40}"),
        ("--as fasta", "[acgt]{0,30}[nruw]{0,2}"),
        ("--as symbols", "[ACGT]{0,9}[aé€]{0,4}"),
        ("--as ints", "(-?[0-9]{1,18} ){0,20}"),
        ("--as numbers", "(-?[0-9]{1,2}[.][05]{1,2} ){0,30}"),
        ("--as numbers", "(-?[1-9]e-?[0-9]{1,2} ){0,9}"),
        ("--as tokens", "([abé]{1,3} ){0,30}"),
    ];
    prop::sample::select(formats.to_vec()).prop_flat_map(|(flags, text)| {
        text.prop_map(move |text| read_sequence(flags, text).unwrap())
    })
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn every_code_round_trips_any_spelling_given_any_other(x in arbitrary_sequence(), y in arbitrary_sequence(), trailing_bytes: Vec<u8>) {
        assert_round_trips(&Estimator { given: Some(y), ..Estimator::default() }, &x, &[&trailing_bytes]);
    }

    #[test]
    fn any_vocabulary_round_trips(words: Vec<String>) {
        let (spelling, mut out) = (Spelling::Tokens(words.into()), BitWriter::new());
        spelling.write(&mut out);
        let mut input = out.reader();
        prop_assert_eq!(Spelling::read(&mut input)?, spelling);
        prop_assert_eq!(input.remaining(), Bits(0));
    }
}

#[test]
fn common_spellings_take_a_few_bits() {
    let spellings =
        [Spelling::Bytes, Spelling::Bits, Spelling::Digits, Spelling::Hex, Spelling::Dna];
    let lengths = spellings.map(|spelling| BitWriter::count_bits(|out| spelling.write(out)).0);
    assert_eq!(lengths, [1, 4, 5, 5, 5]);
}

#[test]
fn transcoding_preserves_symbol_values() {
    for (flags, y, x, expected) in [
        ("--as tokens", "c a z b", "a b c d", "c a b"),
        ("--as fasta", "acnrgt", "ur", "acrgu"),
        ("--as ints", "1 5 9", "4 7", "4 5 7"),
        ("--as numbers", "1 2", "0.5 2.5", "1.0 2.0"),
        ("--as symbols", "0110", "a1", "0110"),
    ] {
        let (y, x) = (read_sequence(flags, y).unwrap(), read_sequence(flags, x).unwrap());
        assert_eq!(x.spelling().format_symbols(y.transcode(x.spelling()).iter()), expected);
    }
}

#[test]
fn a_substring_of_the_given_text_has_a_short_code_despite_a_different_vocabulary() {
    let words: Vec<_> = generate_random_bytes(1, 1600)
        .chunks(8)
        .map(|word| format!("{word:?}").replace(' ', ""))
        .collect();
    let read_tokens = |words: &[String]| read_sequence("--as tokens", words.join(" ")).unwrap();
    let estimator =
        Estimator { given: Some(read_tokens(&words)), ..build_verifying_estimator(&[]) };
    assert!(estimator.estimate(&read_tokens(&words)).unwrap().bits < Bits(16));
    // One bit for each word of y encodes whether x contains it.
    assert!(estimator.estimate(&read_tokens(&words[50..150])).unwrap().bits < Bits(200 + 64));
}

#[test]
fn byte_compressors_approach_the_entropy_on_narrow_and_wide_symbols() {
    let noise = generate_random_bytes(2, 20_001);
    let bits =
        Sequence::new(Spelling::Bits, noise.iter().map(|&byte| u64::from(byte & 1))).unwrap();
    let words = noise.iter().map(|&byte| 0x0123_4500 + u64::from(byte));
    let words =
        Sequence::new(Spelling::Naturals(Alphabet::with_max_symbol(u32::MAX.into())), words)
            .unwrap();
    for name in ["zstd", "deflate", "brotli", "lzma", "ppmd"] {
        for (sequence, entropy) in [(&bits, 1.0), (&words, 8.0)] {
            let rate = build_verifying_estimator(&[name]).estimate(sequence).unwrap().bits.as_f64()
                / noise.len() as f64;
            assert!(rate < 1.12 * entropy, "{name}: {rate}");
        }
    }
}
