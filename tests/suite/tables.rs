//! Tests table parsing on realistic exports.

use kolmos::data::{Source, Table};
use proptest::prelude::*;

use crate::reading::encode_variants;
use crate::support::{create_seeded_config, resolve_data_path};

/// Parses a table and formats each column's name and values.
pub fn format_table(bytes: &[u8]) -> kolmos::Result<String> {
    let table = Table::parse(bytes)?;
    let column = |(column, name): (usize, &String)| {
        let values: Vec<_> = if table.is_numeric(column) {
            table
                .parse_numbers(column)?
                .iter()
                .map(|number| number.map(|n| n.to_string()))
                .collect()
        } else {
            (0..table.row_count()).map(|row| table.cell(row, column).map(String::from)).collect()
        };
        let values: Vec<_> = values.iter().map(|value| value.as_deref().unwrap_or("_")).collect();
        Ok(format!("{name}={}", values.join("/")))
    };
    let columns: kolmos::Result<Vec<_>> =
        table.column_names().iter().enumerate().map(column).collect();
    Ok(columns?.join(" "))
}

fn assert_parses_to(texts: &[&str], expected: &str) {
    for (text, encoded) in
        texts.iter().flat_map(|text| encode_variants(text).map(|encoded| (text, encoded)))
    {
        assert_eq!(
            format_table(&encoded).unwrap_or_else(|error| error.to_string()),
            expected,
            "{text:?}"
        );
    }
}

#[test]
fn csv_dialects_parse_to_the_same_table() {
    assert_parses_to(
        &[
            "x,city,n\n1.5,\"Rio, BR\",1200\n-2,Oslo,?\n",
            "x;city;n\n1,5;Rio, BR;1200\n-2;Oslo;NA\n",
            "x\tcity\tn\n1.5\tRio, BR\t1200\n-2\tOslo\t",
            "\"x\",\"city\",\"n\"\n\"1,5\",\"Rio, BR\",\"1200\"\n\"-2\",\"Oslo\",\"\"\n",
            "x,city,n\n1.5,\"Rio, BR\",\"1,200\"\n-2,Oslo,\n",
            "\n x , city , n \n\n 1.50 ,\"Rio, BR\" , 1 200\n,,\n-2, \"Oslo\", ? \n\n",
            ",x,city,n\n7,1.5,\"Rio, BR\",1200\n0,-2,Oslo,\n",
            "\"\",\"x\",\"city\",\"n\"\n\"1\",1.5,\"Rio, BR\",1200\n\"2\",-2,\"Oslo\",NA\n",
            "Report\n\nx,city,n\n1.5,\"Rio, BR\",1200\n-2,Oslo,?\n",
            "Report, March, 2020\n\nx,city,n\n1.5,\"Rio, BR\",1200\n-2,Oslo,?\n",
            "sep=;\n;Report;;;\n;x;city;n;\n;1,5;Rio, BR;1200;\n;-2;Oslo;;\n",
        ],
        "x=1.5/-2 city=Rio, BR/Oslo n=1200/_",
    );
}

#[test]
fn one_column_may_have_decimal_commas_and_a_title() {
    let texts = [
        "t\n20.5\n3\n1.25\n",
        "t\n20,5\n3\n1,25\n",
        "Log\nby me\n\nt\n20,5\n3\n1,25\n",
        "Log\n\"\"\nt\n20.5\n3\n1.25",
        "# log\nt\n20.5\n3\n1.25",
    ];
    assert_parses_to(&texts, "t=20.5/3/1.25");
}

#[test]
fn an_unnamed_column_is_kept_unless_it_is_a_row_index() {
    assert_parses_to(&[",y\n1,a\n1,b\n"], "column 1=1/1 y=a/b");
    assert_parses_to(&[",y\nu,a\nv,b\n"], "column 1=u/v y=a/b");
}

#[test]
fn composed_and_decomposed_accents_are_equal() {
    assert_parses_to(&["ne\u{301},y\nZu\u{308}rich,1\nZürich,2\n"], "né=Zürich/Zürich y=1/2");
    assert_eq!(
        Table::parse("y,né\n1,2\n".as_bytes()).unwrap().find_column("NE\u{301}").unwrap(),
        1
    );
}

#[test]
fn labelled_text_needs_no_header() {
    let rows = "pos\tgood, I think\nneg\t\"bad; dull\n";
    assert_parses_to(
        &[rows, &format!("Reviews\n\n{rows}")],
        "label=pos/neg text=good, I think/\"bad; dull",
    );
    assert_eq!(Table::parse(rows.as_bytes()).unwrap().find_target(None).unwrap(), 0);
    assert_parses_to(
        &["mood\treview\npos\tgood film\nneg\tbad film\n"],
        "mood=pos/neg review=good film/bad film",
    );
}

#[test]
fn errors_and_ambiguities_report_their_line() {
    for (text, expected) in [
        ("", "the table is empty"),
        ("a,b\n1,2\n\n3\n4,5\n", "line 4: the row has 1 cells"),
        ("a,b\n\"x\ny\",2\n3,4,5\n6,7\n", "line 4: the row has 3 cells"),
        ("a,b\n1,2\n3,\"x\n4,y\n", "line 3: a quoted cell has no closing quote"),
        ("a,b\n1,2\n3,\"x\n4,\"y\"\n", "line 3: a quoted cell has no closing quote"),
        ("a,b\nm,s\n1,2\n3,4\n5,6\n", "line 2: in column 'a', 'm' is not a number"),
        ("a,b\nx,#DIV/0!\ny,2\nz,4\nw,6\n", "line 2: in column 'b', '#DIV/0!' is not a number"),
        ("\"\"\n", "line 1: the header names no column"),
        ("a,b\nx,2\ny,3\nTotal,5\n", "line 4: the row is a total"),
        ("a,b\n1,2\n3,inf\n", "line 3: in column 'b', 'inf' is not a finite"),
        ("a,b\n1,\"1,200\"\n", "line 2: in column 'b', '1,200' may have"),
        ("a;b\n1;1.200\n2;15\n", "line 2: in column 'b', '1.200' may have"),
        ("a;b\n0.5;1.200\n2;15\n", "line 2: in column 'b', '1.200' may have"),
        ("a;b\n1;1,5\n2;2.5\n", "line 3: in column 'b', '2.5' has another decimal mark"),
    ] {
        for encoded in encode_variants(text) {
            let message = format_table(&encoded).unwrap_or_else(|error| error.to_string());
            assert!(message.starts_with(expected), "{text:?}: {message}");
        }
    }
    assert!(
        format_table(b"a\nb\n\xE9\n")
            .unwrap_err()
            .to_string()
            .starts_with("line 3: the text is not UTF-8")
    );
}

#[test]
fn column_lookup_ignores_case_unless_ambiguous() {
    let table = Table::parse(b"Sepal Length,ab,AB\n1,2,3\n").unwrap();
    assert_eq!(
        (table.find_column("sepal_length").unwrap(), table.find_column("AB").unwrap()),
        (0, 2)
    );
    assert!(table.find_column("Ab").unwrap_err().to_string().contains("2 columns are called"));
}

proptest! {
    #![proptest_config(create_seeded_config(500))]

    #[test]
    fn written_cells_round_trip(
        rows in prop::collection::vec(["[a-z][a-z,;\t\"\n ]{0,5}[a-z]", "[0-9]{1,3}", "[a-z]{1,3}"], 1..9),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["A", "B", "C"])?;
        rows.iter().try_for_each(|row| writer.write_record(row))?;
        let table = Table::parse(&writer.into_inner()?)?;
        let cells = |row| [0, 1, 2].map(|column| table.cell(row, column).unwrap().to_owned());
        prop_assert_eq!(Vec::from_iter((0..table.row_count()).map(cells)), rows);
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn public_tables_keep_every_row() {
    for directory in ["tables", "r8", "pendigits", "polynomials", "labels", "nist-strd"] {
        for source in
            Source::expand_path(&resolve_data_path(directory)).into_iter().map(Result::unwrap)
        {
            if source.name().ends_with("sv") {
                let line_count = source.read_lines().unwrap().len();
                let table = Table::read(&source).unwrap();
                assert_eq!(
                    table.row_count(),
                    line_count - usize::from(directory != "r8"),
                    "{}",
                    source.name()
                );
                assert!(table.column_names().len() > 1, "{}", source.name());
            }
        }
    }
}
