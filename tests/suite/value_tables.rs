//! Tests that a table of values behaves as its CSV file does.

use kolmos::data::{Column, Source, Table};
use kolmos::induce::Classifier;
use kolmos::randomness::Tester;

use crate::arrays::{
    Scalar, build_array, build_shaped_array, format_values, serialise_npy_with_header,
};
use crate::reading::parse_reading;

/// The CSV file of [`build_frame`], with each value as Python prints it.
const CSV: &str = "count,single,double,gaps,flag,word,numeral
3,0.1,0.30000000000000004,1e-05,True,é,1.5
-1,1e-10,-0.0,NA,False,NA,2
3,20.0,1e+16,inf,True,NA,\"1,200\"
7,0.33333334,2.5,1.0,True,b,4
";

fn to_column<T: Scalar>(values: &[T]) -> Column {
    Column::Numbers(build_array(values))
}

fn to_text_column(cells: &[&str]) -> Column {
    Column::Text(cells.iter().map(|&cell| Some(cell.into())).collect())
}

fn build_source<const N: usize>(columns: [(&str, Column); N]) -> Source {
    let table = Table::from_values(columns.map(|(name, column)| (name.into(), column)).into());
    Source::Table { name: "frame".into(), table: table.unwrap() }
}

fn build_frame() -> Source {
    build_source([
        ("count", to_column(&[3i16, -1, 3, 7])),
        ("single", to_column(&[0.1f32, 1e-10, 20.0, 1.0 / 3.0])),
        ("double", to_column(&[0.1 + 0.2, -0.0, 1e16, 2.5])),
        ("gaps", to_column(&[1e-5, f64::NAN, f64::INFINITY, 1.0])),
        ("flag", to_column(&[true, false, true, true])),
        (
            "word",
            Column::Text(vec![Some(" e\u{301}".into()), None, Some("NA".into()), Some("b".into())]),
        ),
        ("numeral", to_text_column(&["1.5", "2", "1,200", "4"])),
    ])
}

fn build_csv_source() -> Source {
    Source::Memory { name: "frame".into(), bytes: CSV.into() }
}

#[test]
fn cells_numbers_and_errors_equal_those_of_the_csv_file() {
    let describe_column = |table: &Table, column: usize| {
        let cells = Vec::from_iter((0..table.row_count()).map(|row| table.cell(row, column)));
        let (numbers, floats) = (table.parse_numbers(column), table.parse_floats(column));
        format!(
            "{:?}",
            (&table.column_names()[column], table.is_numeric(column), numbers, floats, cells)
        )
    };
    let [actual, expected] =
        [build_frame(), build_csv_source()].map(|source| Table::read(&source).unwrap());
    for column in 0..expected.column_names().len() {
        assert_eq!(describe_column(&actual, column), describe_column(&expected, column));
    }
}

#[test]
fn a_column_is_read_like_that_of_the_csv_file() {
    let sources = [build_frame(), build_csv_source()];
    for column in ["count", "single", "gaps", "word", "numeral", "absent"] {
        for flags in ["", "--as ints", "--as tokens", "--as symbols", "--bins 3", "--range 0..20"] {
            let reading = parse_reading(&format!("--column {column} {flags}"));
            let [actual, expected] = sources.each_ref().map(|source| reading.read(source).ok());
            assert_eq!(actual, expected, "{column} {flags}");
        }
    }
    for flags in ["--column gaps", "--column single --as ints", "--column count --range 0..9"] {
        let [actual, expected] = sources
            .each_ref()
            .map(|source| parse_reading(flags).read(source).unwrap_err().to_string());
        assert_eq!(actual, expected);
    }
    let tester = Tester { reading: parse_reading("--column flag"), ..Tester::default() };
    assert_eq!(tester.test_source(&sources[0], |_| {}).unwrap().symbols, 4);
}

#[test]
fn a_table_of_numbers_has_a_channel_for_each_column() {
    for (first, second, expected) in [
        (to_column(&[1u8, 2]), to_column(&[3u8, 4]), "1 3 2 4"),
        (to_column(&[0.1f32, 2.0]), to_column(&[true, false]), "0.1 1.0 2.0 0.0"),
        (to_column(&[0.0, -0.0]), to_column(&[3i64, 4]), "0 3 -0 4"),
        (to_column(&[u64::MAX, 2]), to_column(&[3.0, 4.0]), "18446744073709551615 3 2 4"),
        (to_column(&[1u8, 2]), to_text_column(&["0.5", "4"]), "1.0 0.5 2.0 4.0"),
    ] {
        let sequence =
            parse_reading("").read(&build_source([("a", first), ("b", second)])).unwrap();
        assert_eq!(format_values(&sequence), expected);
        assert_eq!(sequence.shape().to_string(), "2 with 2 channels");
    }
    let format_error = |source| parse_reading("").read(&source).unwrap_err().to_string();
    assert!(
        format_error(build_frame()).contains("'word' of the table is not numeric; give `column")
    );
    let gaps = build_source([("a", to_column(&[1.0, 2.0])), ("b", to_column(&[1.0, f64::NAN]))]);
    assert!(format_error(gaps).starts_with("frame: line 3: in column 'b', the value is missing"));
}

#[test]
fn a_matrix_is_a_table_with_numbered_columns() {
    let array = build_shaped_array(&[1u8, 2, 3, 4, 5, 6], &[3, 2]);
    let file = serialise_npy_with_header("|u1", false, "(3, 2)", &[1, 2, 3, 4, 5, 6]);
    for source in [Source::Array { name: "array".into(), array }, Source::text(file)] {
        let table = Table::read(&source).unwrap();
        assert_eq!(table.column_names(), ["x0", "x1"]);
        assert_eq!(table.parse_floats(0).unwrap(), [1.0, 3.0, 5.0].map(Some));
        assert_eq!(format_values(&parse_reading("--column x1").read(&source).unwrap()), "2 4 6");
    }
    for dimensions in [&[0][..], &[0, 1 << 40]] {
        let array = build_shaped_array::<u8>(&[], dimensions);
        assert!(Table::read(&Source::Array { name: "array".into(), array }).is_err());
    }
}

#[test]
fn columns_must_be_flat_and_of_equal_length() {
    let matrix = Column::Numbers(build_shaped_array(&[0u8; 4], &[2, 2]));
    for (second, expected) in [(matrix, "the shape 2 × 2"), (to_column(&[1u8]), "1 cells")] {
        let columns = vec![("a".into(), to_column(&[0u8; 4])), ("b".into(), second)];
        assert!(Table::from_values(columns).unwrap_err().to_string().contains(expected));
    }
}

#[test]
fn a_table_survives_serialisation_and_has_no_bytes() {
    let source = build_frame();
    assert_eq!(Table::read(&source).unwrap().cell(0, 1), Some("0.1"));
    let bytes = rmp_serde::to_vec_named(&source).unwrap();
    assert_eq!(rmp_serde::from_slice::<Source>(&bytes).unwrap(), source);
    assert!(source.read().unwrap_err().to_string().contains("reads no table of values"));
}

#[test]
fn labelled_texts_may_have_numeric_labels() {
    let texts = ["a good film", "a bad film", "good", "bad"].map(|text| Some(text.into()));
    let table = Table::from_labelled_texts(to_column(&[1u8, 0, 1, 0]), texts.into()).unwrap();
    let file = Table::parse_texts(b"1\ta good film\n0\ta bad film\n1\tgood\n0\tbad\n").unwrap();
    let [actual, expected] = [&table, &file]
        .map(|table| Classifier::default().fit(table).unwrap().probabilities(table).unwrap());
    assert_eq!(actual, expected);
}
