//! Tests the shapes of sequences, and the header that states them.

use kolmos::bits::BitWriter;
use kolmos::data::{Header, Shape, Spelling};
use kolmos::{Bits, Error, Sequence};
use proptest::prelude::*;

use crate::support::create_seeded_config;

fn build_sequence(spelling: Spelling, dimensions: &[usize], channel_count: usize) -> Sequence {
    let shape = Shape::new(dimensions, channel_count).unwrap();
    let symbols = (0..shape.element_count() as u64).map(|index| index % 2);
    Sequence::new(spelling, symbols).unwrap().with_shape(shape).unwrap()
}

fn flatten(sequence: &Sequence) -> Sequence {
    sequence.clone().with_shape(Shape::flat(sequence.len())).unwrap()
}

fn write_header(sequence: &Sequence, given: Option<&Sequence>) -> BitWriter {
    let mut out = BitWriter::new();
    Header::new(sequence).write(given, &mut out);
    out
}

fn arbitrary_sequence() -> impl Strategy<Value = Sequence> {
    let spellings =
        vec![Spelling::Bytes, Spelling::Bits, Spelling::Tokens(["a".into(), "b".into()].into())];
    (prop::sample::select(spellings), prop::collection::vec(0..4usize, 0..4), 1..3usize).prop_map(
        |(spelling, dimensions, channel_count)| {
            build_sequence(spelling, &dimensions, channel_count)
        },
    )
}

proptest! {
    #![proptest_config(create_seeded_config(1000))]

    #[test]
    fn a_header_is_self_delimiting_and_restores_the_shape(x in arbitrary_sequence(), y in prop::option::of(arbitrary_sequence()), suffix: Vec<u8>) {
        let mut out = write_header(&x, y.as_ref());
        let length = out.length();
        out.write_bytes(&suffix);
        let mut input = out.reader();
        let header = Header::read(y.as_ref(), &mut input)?;
        prop_assert_eq!((input.position(), header.spelling()), (length, x.spelling()));
        prop_assert_eq!(header.restore_shape(flatten(&x))?, x);
    }

    #[test]
    fn a_flat_header_is_the_codeword_of_the_spelling(x in arbitrary_sequence()) {
        let out = write_header(&flatten(&x), None);
        let mut input = out.reader();
        prop_assert_eq!(&Spelling::read(&mut input)?, x.spelling());
        prop_assert_eq!(input.remaining(), Bits(0));
        prop_assert_eq!(write_header(&x, None).length() > out.length(), !x.shape().is_flat());
    }

    #[test]
    fn any_bits_after_the_shape_tag_are_a_header_or_not_a_program(fields in prop::collection::vec(prop_oneof![0..4u64, any::<u64>()], 0..8)) {
        let mut out = BitWriter::new();
        [10].iter().chain(&fields).for_each(|&field| out.write_natural(field));
        let result = Header::read(None, &mut out.reader()).and_then(|header| header.restore_shape("abcdef".into()));
        prop_assert!(matches!(result, Ok(_) | Err(Error::NotAProgram(_))));
    }
}

#[test]
fn a_header_pays_for_all_but_the_first_dimension() {
    let image = build_sequence(Spelling::Bytes, &[5, 7], 3);
    // The tag, 3 channels, 1 further dimension, its size, and bytes.
    let expected: u64 = [10, 2, 1, 6, 0].map(|field| Bits::of_natural(field).0).iter().sum();
    assert_eq!(write_header(&image, None).length(), Bits(expected));
    assert_eq!(write_header(&image, Some(&image)).length(), Bits(Bits::of_natural(10).0 + 2));
    assert!(Header::new(&image).restore_shape("abc".into()).is_err());
}

#[test]
fn unit_dimensions_are_dropped_and_empty_ones_are_kept() {
    for (dimensions, channel_count, expected) in [
        (&[6, 1][..], 1, "6"),
        (&[1, 1], 6, "6"),
        (&[], 1, "1"),
        (&[0, 1], 1, "0"),
        (&[3, 0], 1, "3 × 0"),
        (&[1, 2, 1, 3], 2, "2 × 3 with 2 channels"),
    ] {
        let sequence = build_sequence(Spelling::Bits, dimensions, channel_count);
        assert_eq!(sequence.shape().to_string(), expected);
        assert_eq!(sequence == flatten(&sequence), sequence.shape().is_flat());
    }
    assert!(Sequence::from("abc").with_shape(Shape::new([2, 2], 1).unwrap()).is_err());
    assert!(Shape::new([2], 0).is_err());
    assert!(matches!(Shape::new([1; Shape::MAX_RANK + 1], 1), Err(Error::Limit(_))));
}

#[test]
fn operations_keep_the_shape_only_while_it_applies() {
    let mut sequence = build_sequence(Spelling::Bits, &[4, 3], 2);
    for (range, expected) in
        [(6..18, "2 × 3 with 2 channels"), (6..12, "3 with 2 channels"), (1..13, "12"), (0..7, "7")]
    {
        assert_eq!(sequence.slice(range).shape().to_string(), expected);
    }
    assert_eq!(sequence.transcode(&Spelling::Digits).shape(), sequence.shape());
    assert_eq!(
        sequence.transcode(&Spelling::from_characters(&['1', 'x'])).shape(),
        Shape::flat(12)
    );
    sequence.push(1).unwrap();
    assert_eq!(sequence.shape(), Shape::flat(25));
}
