//! Tests that arrays, in memory and in `.npy` files, are read as their values.

use std::fmt::LowerExp;

use kolmos::data::{
    Array, ByteOrder, Column, Decimal, ElementType, Shape, Source, Spelling, Table,
};
use kolmos::randomness::Tester;
use kolmos::{Error, Result, Sequence};
use proptest::prelude::*;

use crate::reading::{parse_reading, read_and_format, read_sequence};
use crate::support::{create_seeded_config, generate_random_bytes};

/// A primitive type that NumPy has.
pub trait Scalar: bytemuck::NoUninit {
    const DESCRIPTOR: &str;
}

macro_rules! impl_scalar {
    ($($type:ty: $descriptor:literal),*) => {$(
        impl Scalar for $type {
            const DESCRIPTOR: &str = $descriptor;
        }
    )*};
}

impl_scalar!(bool: "|b1", u8: "|u1", i16: "=i2", i64: "=i8", u64: "=u8", f32: "=f4", f64: "=f8");

pub fn build_shaped_array<T: Scalar>(values: &[T], dimensions: &[usize]) -> Array {
    let (element_type, byte_order) = ElementType::parse_descriptor(T::DESCRIPTOR).unwrap();
    let shape = Shape::new(dimensions, 1).unwrap();
    Array::new(bytemuck::cast_slice(values).into(), element_type, byte_order, shape).unwrap()
}

pub fn build_array<T: Scalar>(values: &[T]) -> Array {
    build_shaped_array(values, &[values.len()])
}

fn serialise_npy_with_dictionary(dictionary: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{dictionary}   \n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn serialise_npy_with_header(
    descriptor: &str,
    is_fortran_order: bool,
    shape: &str,
    data: &[u8],
) -> Vec<u8> {
    let order = if is_fortran_order { "True" } else { "False" };
    let dictionary =
        format!("{{'descr': '{descriptor}', 'fortran_order': {order}, 'shape': {shape}, }}");
    serialise_npy_with_dictionary(&dictionary, data)
}

pub fn serialise_npy<T: Scalar>(values: &[T]) -> Vec<u8> {
    let shape = format!("({},)", values.len());
    serialise_npy_with_header(T::DESCRIPTOR, false, &shape, bytemuck::cast_slice(values))
}

fn create_source<T: Scalar>(values: &[T]) -> Source {
    Source::Array { name: "array".into(), array: build_array(values) }
}

fn read_values<T: Scalar>(flags: &str, values: &[T]) -> Result<Sequence> {
    parse_reading(flags).read(&create_source(values))
}

pub fn format_values(sequence: &Sequence) -> String {
    sequence.spelling().format_symbols(sequence.iter())
}

/// Formats an integer exactly, and any other float as its shortest decimal.
fn format_float(value: impl Into<f64> + LowerExp + Copy) -> String {
    let wide: f64 = value.into();
    if wide.fract() == 0.0 && wide.abs() < 1e38 {
        format!("{wide:.0}")
    } else {
        format!("{value:e}")
    }
}

fn parse_decimals(array: Array) -> Vec<Decimal> {
    let table = Table::from_values(vec![("x".into(), Column::Numbers(array))]).unwrap();
    table.parse_numbers(0).unwrap().into_iter().flatten().collect()
}

const FLAG_SETS: [&str; 8] = [
    "--as numbers",
    "--as ints",
    "--as numbers --range -1000.5..1e4",
    "--as ints --range -1000..1000",
    "--bins 10",
    "--bins 1000 --range -100..100",
    "--bins 3 --range -1e308..1e308",
    "--bins 18446744073709551615",
];

/// Generates short decimals, dyadic fractions, narrow ranges at full precision, and any magnitude.
/// The integers from 10^38 that fit in an `i128` have no text form, and are excluded.
fn arbitrary_floats() -> impl Strategy<Value = Vec<f64>> {
    let digits = || {
        (1..18u32).prop_flat_map(|count| {
            prop::collection::vec(-10i64.pow(count)..10i64.pow(count), 0..12)
        })
    };
    let parse_scaled = |(digits, exponent): (Vec<i64>, i32)| {
        Vec::from_iter(
            digits.iter().map(|digits| format!("{digits}e{exponent}").parse::<f64>().unwrap()),
        )
    };
    prop_oneof![
        (digits(), -6..3).prop_map(parse_scaled),
        (digits(), -60..20).prop_map(parse_scaled),
        (digits(), 0..30).prop_map(|(digits, shift)| Vec::from_iter(
            digits.iter().map(|&digits| digits as f64 / f64::from(1 << shift))
        )),
        (prop::collection::vec(0.0..1.0, 0..12), -200.0..200.0).prop_map(
            |(values, offset): (Vec<f64>, f64)| Vec::from_iter(
                values.iter().map(|value| value + offset)
            )
        ),
        prop::collection::vec(any::<f64>(), 0..4),
    ]
    .prop_filter("no text form", |values| {
        !values.iter().any(|value| (9e37..2e38).contains(&value.abs()))
    })
}

proptest! {
    #![proptest_config(create_seeded_config(1500))]

    #[test]
    fn f64_elements_equal_their_text(values in arbitrary_floats()) {
        let values = Vec::from_iter(values.iter().map(|value| value + 0.0));
        let text = String::from_iter(values.iter().map(|&value| format_float(value) + " "));
        for flags in FLAG_SETS {
            prop_assert_eq!(read_values(flags, &values).ok(), read_sequence(flags, &*text).ok(), "{}", flags);
        }
    }

    #[test]
    fn f32_elements_equal_their_text_unless_the_grid_exceeds_32_bits(values in arbitrary_floats()) {
        let values = Vec::from_iter(values.iter().map(|&value| value as f32 + 0.0));
        let text = String::from_iter(values.iter().map(|&value| format_float(value) + " "));
        for flags in FLAG_SETS {
            let (actual, expected) = (read_values(flags, &values).ok(), read_sequence(flags, &*text).ok());
            let is_too_fine = |sequence: &Sequence| match sequence.spelling() {
                Spelling::Decimals { scale: 1.., alphabet, .. } => alphabet.depth() > 32,
                other => matches!(other, Spelling::Floats { .. }),
            };
            if expected.as_ref().is_some_and(is_too_fine) {
                let (actual, expected_words) = (actual.unwrap(), values.iter().map(|value| format!("{value:?}")));
                prop_assert_eq!(actual.spelling(), &Spelling::Floats { is_f32: true });
                prop_assert_eq!(format_values(&actual), Vec::from_iter(expected_words).join(" "));
            } else {
                prop_assert_eq!(actual, expected, "{}", flags);
            }
        }
    }

    #[test]
    fn integer_elements_equal_their_text(values: Vec<i64>, shift in 0..64) {
        let values = Vec::from_iter(values.iter().take(9).map(|value| value >> shift));
        let text = String::from_iter(values.iter().map(|value| format!("{value} ")));
        for flags in FLAG_SETS.into_iter().chain(["--as numbers --range -1e30..1e30"]) {
            prop_assert_eq!(read_values(flags, &values).ok(), read_sequence(flags, &*text).ok(), "{}", flags);
        }
    }
}

#[test]
fn a_float_stands_for_the_decimal_that_the_standard_library_prints() {
    fn check<T: Scalar + Into<f64> + LowerExp>(values: impl Iterator<Item = T>) {
        let has_text_form =
            |&value: &T| value.into().is_finite() && !(9e37..2e38).contains(&value.into().abs());
        let values = Vec::from_iter(values.filter(has_text_form));
        for (decimal, value) in parse_decimals(build_array(&values)).into_iter().zip(values) {
            assert_eq!(decimal, format_float(value).parse().unwrap(), "{value:e}");
        }
    }
    let noise = generate_random_bytes(1, 80_000);
    check(noise.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    check(noise.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)));
    // The rounding interval of a power of two is asymmetric, and quarters are ties.
    let powers = || (-1074..1024).map(|exponent| libm::scalbn(1.0, exponent));
    check(powers().flat_map(|power| [power.next_down(), power, power.next_up()]));
    check(powers().map(|power| power as f32).flat_map(|power| [power.next_down(), power]));
    check((0..100).map(|quarters| (1 << 21) as f32 + quarters as f32 / 4.0));
    check((0..100).map(|quarters| (1u64 << 50) as f64 + f64::from(quarters) / 4.0));
}

#[test]
fn every_f16_stands_for_a_shortest_decimal_that_rounds_to_it() {
    const INFINITY_BITS: u16 = 0x7C00;
    let to_f64 = |bits: u16| match i32::from(bits >> 10) {
        0 => libm::scalbn(bits.into(), -24),
        exponent => libm::scalbn((bits & 0x3FF | 0x400).into(), exponent - 25),
    };
    let bytes = Vec::from_iter((1..INFINITY_BITS).flat_map(u16::to_be_bytes));
    let shape = Shape::flat(bytes.len() / 2);
    let array = Array::new(bytes, ElementType::F16, ByteOrder::Big, shape).unwrap();
    for (decimal, bits) in parse_decimals(array).into_iter().zip(1..) {
        let [low, high] = [bits - 1, bits + 1].map(|other| to_f64(other).midpoint(to_f64(bits)));
        assert!(low < decimal.to_f64() && decimal.to_f64() < high, "{decimal}");
        let coarser_units = 10f64.powi(decimal.scale() as i32 - 1);
        let has_shorter = (low * coarser_units).floor() < (high * coarser_units).floor();
        assert!(
            if decimal.scale() == 0 { decimal.to_f64() == to_f64(bits) } else { !has_shorter },
            "{decimal}"
        );
    }
}

#[test]
fn signed_zeros_stay_distinct_and_integer_floats_are_exact() {
    assert_eq!(format_values(&read_values("", &[0.0, -0.0, 0.5]).unwrap()), "0.0 -0.0 0.5");
    assert_eq!(format_values(&read_values("", &[-0.0f32, 0.0]).unwrap()), "-0 0");
    assert_eq!(read_values("", &[-0.0, 0.5]).unwrap(), read_values("", &[0.0, 0.5]).unwrap());
    let large = [(1u64 << 40) as f32, ((1u64 << 40) + (1 << 17)) as f32];
    for flags in ["", "--as ints --range 1099511627776..1099511758848"] {
        assert_eq!(
            format_values(&read_values(flags, &large).unwrap()),
            "1099511627776 1099511758848"
        );
    }
}

#[test]
fn an_npy_array_parses_like_the_equivalent_text() {
    let read_numbers =
        |bytes: Vec<u8>| read_sequence("--as numbers", bytes).map_err(|error| error.to_string());
    assert_eq!(read_numbers(serialise_npy(&[20.1f32, -3.0])), read_numbers("20.1 -3".into()));
    assert_eq!(
        read_numbers(serialise_npy(&[0.1 + 0.2, -1e9])),
        read_numbers("0.30000000000000004 -1e9".into())
    );
    assert_eq!(read_and_format("--as numbers", serialise_npy(&[-1e-20f32, 3.5])), "-1e-20 3.5");
    let column = serialise_npy_with_header("<i2", false, "(2, 1)", &[0xFB, 0xFF, 7, 0]);
    assert_eq!(read_numbers(column), read_numbers("-5 7".into()));
    assert!(read_numbers(serialise_npy(&[1.0, f64::NAN])).unwrap_err().contains("index 1: 'NaN'"));
    assert!(read_sequence("--as ints", serialise_npy(&[1.5])).is_err());
    let npy_bytes = serialise_npy(&[1u8, 2, 3]);
    assert!((6..npy_bytes.len()).all(|end| read_numbers(npy_bytes[..end].to_vec()).is_err()));
    assert_eq!(read_sequence("", &*npy_bytes).unwrap().bytes(), npy_bytes);
    let nested = [&b"\x93NUMPY\x01\0\x29\x23"[..], &[b'('; 9000], b"\n"].concat();
    assert!(read_numbers(nested).unwrap_err().contains("named fields"));
    assert!(
        read_numbers(b"\x93NUMPY\x02\0\xFF\xFF\xFF\xFF".into())
            .unwrap_err()
            .contains("is truncated")
    );
}

#[test]
fn npy_headers_give_the_type_the_order_and_the_shape() {
    let indices = Vec::from_iter(0..12);
    for (descriptor, is_fortran_order, shape, data, expected_values, expected_shape) in [
        ("<b1", false, "(2L,)", &[1, 0][..], "1 0", "2"),
        ("<u1", false, "()", &[200], "200", "1"),
        ("|i1", false, "(1, 2)", &[200, 1], "-56 1", "2"),
        (">u2", false, "(1,)", &[1, 2], "258", "1"),
        (">i4", false, "(1,)", &[255, 255, 255, 254], "-2", "1"),
        ("<u4", false, "(1,)", &[0, 0, 0, 128], "2147483648", "1"),
        ("<u8", false, "(1,)", &[255; 8], "18446744073709551615", "1"),
        ("=i8", false, "(1,)", &[255; 8], "-1", "1"),
        ("<f2", false, "(2,)", &[0x66, 0x2E, 0, 0xC0], "0.1 -2.0", "2"),
        ("|u1", false, "(2, 3)", &indices[..6], "0 1 2 3 4 5", "2 × 3"),
        ("|u1", true, "(2, 3, 2)", &indices, "0 6 2 8 4 10 1 7 3 9 5 11", "2 × 3 × 2"),
        ("<u2", true, "(2, 2)", &[0, 0, 1, 0, 2, 0, 3, 0], "0 2 1 3", "2 × 2"),
        ("<f8", true, "(3, 0)", &[], "", "3 × 0"),
    ] {
        let file = serialise_npy_with_header(descriptor, is_fortran_order, shape, data);
        let sequence = read_sequence("--as numbers", file).unwrap();
        assert_eq!(format_values(&sequence), expected_values);
        assert_eq!(sequence.shape().to_string(), expected_shape);
    }
    let reordered = r#"{"shape":(1,),"descr":"u1","fortran_order":False}"#;
    assert_eq!(read_and_format("--as ints", serialise_npy_with_dictionary(reordered, &[7])), "7");
}

#[test]
fn an_invalid_npy_file_is_an_error_that_names_the_cause() {
    let build_file = |descriptor, shape: &str, data: &[u8]| {
        serialise_npy_with_header(descriptor, false, shape, data)
    };
    for (file, expected) in [
        (build_file("<c8", "(0,)", &[]), "type '<c8' are not supported"),
        (build_file("|b1", "(2,)", &[1, 2]), "the boolean at index 1 is 2"),
        (build_file("|u1", "(1,)", &[1, 2]), "continues after its last element"),
        (build_file("|u1", "(-1,)", &[]), "not a dictionary"),
        (build_file("|u1", "(1 1)", &[1]), "not a dictionary"),
        (build_file("|u1", "(1,), 'descr': 'i1'", &[1]), "not a dictionary"),
        (build_file("|u1", "(0, 4294967296, 4294967296)", &[]), "overflows"),
        (build_file("|u1", &format!("({})", "1,".repeat(65)), &[1]), "the limit is 64"),
        (b"\x93NUMPY\x04\0\0\0\0\0".into(), "version 4.0"),
    ] {
        let message = read_sequence("--as ints", file).unwrap_err().to_string();
        assert!(message.starts_with("file: ") && message.contains(expected), "{message}");
    }
    let error = Array::new(vec![0; 7], ElementType::F32, ByteOrder::Little, Shape::flat(2));
    assert!(matches!(error, Err(Error::Invalid(_))));
}

#[test]
fn an_array_is_read_by_value_and_has_no_bytes() {
    assert_eq!(read_values("", &[3i16, 5]).unwrap().spelling().to_string(), "integers 3..5");
    assert_eq!(
        read_values("--range 1..6", &[3u8]).unwrap().spelling().to_string(),
        "integers 1..6"
    );
    assert_eq!(read_values("", &[true]).unwrap().spelling().to_string(), "integers 0..1");
    assert_eq!(
        read_sequence("--as ints", serialise_npy(&[true])).ok(),
        read_values("", &[true]).ok()
    );
    for (flags, expected) in [
        (
            "--as bytes",
            "array: numbers are read by value, so `as = bytes` does not apply; pass the array's bytes",
        ),
        ("--alphabet ab", "`alphabet` does not apply"),
        ("--column x0", "drop `column`"),
        ("--range 1..2", "array: index 1: 3 is outside the range 1..2"),
    ] {
        let message = read_values(flags, &[1u8, 3]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let source = create_source(&[1u8]);
    for error in [source.read().unwrap_err(), source.read_lines().unwrap_err()] {
        assert!(error.to_string().contains("reads no array of numbers; pass"));
    }
    assert_eq!(
        rmp_serde::from_slice::<Source>(&rmp_serde::to_vec_named(&source).unwrap()).unwrap(),
        source
    );
}

#[test]
fn a_randomness_test_needs_the_possible_values_unless_they_are_booleans() {
    let count_symbols = |flags, limit, source: &Source| {
        let tester =
            Tester { reading: parse_reading(flags), limit, tests: Vec::new(), ..Tester::default() };
        let outcome = tester.test_source(source, |_| {}).map_err(|error| error.to_string());
        outcome.map(|outcome| outcome.symbols)
    };
    let (bits, integers, floats) =
        (create_source(&[true; 3]), create_source(&[1i16, 2]), create_source(&[0.5, 1.0]));
    assert_eq!(count_symbols("", None, &bits), Ok(3));
    assert_eq!(count_symbols("", None, &Source::text(serialise_npy(&[true; 3]))), Ok(3));
    assert!(count_symbols("", Some(2), &bits).unwrap_err().contains("drop `limit`"));
    assert!(count_symbols("", None, &integers).unwrap_err().contains("give `range = A..B`"));
    assert_eq!(count_symbols("--range 1..6", None, &integers), Ok(2));
    assert!(count_symbols("--range 0..1", None, &floats).unwrap_err().contains("and `bins = N`"));
    assert_eq!(count_symbols("--range 0..1 --bins 4", None, &floats), Ok(2));
}
