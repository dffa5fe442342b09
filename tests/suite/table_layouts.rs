//! Tests table layouts, workbooks, cell notations, and questions read like their training table.

use std::io::{Cursor, Write};

use assert_cmd::assert::Assert;
use kolmos::Error;
use kolmos::data::{Column, Table, TableOptions};
use kolmos::induce::Classifier;
use zip::write::SimpleFileOptions;

use crate::support::{build_kolmos_command, get_stderr, get_stdout, parse_json_lines};
use crate::tables::format_table;

/// Runs `kolmos` in a directory that has the files `train` and `test`.
fn run_with_files(arguments: &str, train: impl AsRef<[u8]>, test: impl AsRef<[u8]>) -> Assert {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("train"), train).unwrap();
    std::fs::write(directory.path().join("test"), test).unwrap();
    build_kolmos_command(arguments).current_dir(&directory).assert()
}

fn format_rows(header: &str, row_count: usize, format_row: impl Fn(usize) -> String) -> String {
    header.to_owned() + &String::from_iter((0..row_count).map(|row| format_row(row) + "\n"))
}

/// Asserts that `select tree --apply` and `classify` both predict the `expected` labels.
fn assert_predicts(options: &str, train: &str, test: &str, expected: &[&str]) {
    for (command, field) in
        [("select tree train --apply", "prediction"), ("classify --train train", "label")]
    {
        let run =
            run_with_files(&format!("{command} test --json {options}"), train, test).success();
        let results = parse_json_lines(&run);
        assert_eq!(
            Vec::from_iter(results.iter().map(|result| result[field].as_str().unwrap())),
            expected,
            "{test}"
        );
        assert!(results.iter().all(|result| result["read_as"] == "table"));
    }
}

#[test]
fn each_layout_keeps_every_row() {
    for (text, expected) in [
        ("5.1,setosa\n4.9,virginica\n", "column 1=5.1/4.9 column 2=setosa/virginica"),
        ("684,433,b\n641,624,a\n", "column 1=684/641 column 2=433/624 column 3=b/a"),
        ("y,n\nn,n\ny,y\n", "column 1=y/n/y column 2=n/n/y"),
        ("0\t1\n1\t3\n2\t5\n", "column 1=0/1/2 column 2=1/3/5"),
        ("4,\n6,1\n2,3\n", "column 1=4/6/2 column 2=_/1/3"),
        ("# log\n 1   2.5\n10  -3\n", "column 1=1/10 column 2=2.5/-3"),
        ("50\tplum\n150\tapple\n51\tplum\n", "column 1=50/150/51 column 2=plum/apple/plum"),
        ("0,1\n0.5,1.5\n2.5,3.5\n", "0=0.5/2.5 1=1.5/3.5"),
        ("city,2019,2020\nRio,5,6\nOslo,7,8\n", "city=Rio/Oslo 2019=5/7 2020=6/8"),
        ("x y\n1 1\n2 4\n", "x=1/2 y=1/4"),
        ("x y\n1,5 1\n2,5 4\n", "x=1.5/2.5 y=1/4"),
        ("# x y\n1 1\n2 4\n", "# x=1/2 y=1/4"),
        ("grams\tfruit type\n50\tplum\n150\tapple\n", "grams=50/150 fruit type=plum/apple"),
        ("\"x\"\t\"y\"\n\"1\"\t1\t4\n\"2\"\t2\t7\n", "x=1/2 y=4/7"),
        ("\"x\" \"y z\"\n\"a b\" 1 \"c d\"\n\"e\" 2 \"f\"\n", "x=1/2 y z=c d/f"),
        ("\"x\"\n\"1\" 5\n\"2\" 7\n", "x=5/7"),
        ("numbers\n05 13 15\n02 21 40\n", "numbers=05 13 15/02 21 40"),
        ("time stamp\n1970-01-01 00:01\n1970-01-02 00:00\n", "time stamp=60/86400"),
    ] {
        assert_eq!(
            format_table(text.as_bytes()).unwrap_or_else(|error| error.to_string()),
            expected,
            "{text:?}"
        );
    }
}

#[test]
fn stated_options_settle_an_ambiguous_layout() {
    let text = format_rows("gene,5,30\n", 20, |row| format!("{},{row},7", ["a", "b"][row % 2]));
    assert!(Table::parse(text.as_bytes()).unwrap_err().to_string().contains("`header = yes`"));
    for (header, skip_lines, row_count, first_line) in
        [(true, 0, 20, 2), (false, 0, 21, 1), (false, 3, 18, 4)]
    {
        let options = TableOptions { header: Some(header), skip_lines, sheet: None };
        let table = Table::parse_with_options(text.as_bytes(), &options).unwrap();
        assert_eq!((table.row_count(), table.line_number(0)), (row_count, first_line));
    }
}

#[test]
fn a_column_is_found_by_name_before_position_and_keeps_its_context() {
    let table = Table::parse(b"a\t1\tc\n\n0,5\t1,250\t7\n2\t3\t\n").unwrap();
    assert_eq!(["1", "2", "3"].map(|name| table.find_column(name).unwrap()), [1, 1, 2]);
    assert!(table.find_column("0").is_err() && table.find_column("4").is_err());
    let column = table.select_column(1);
    assert_eq!(
        (column.parse_floats(0).unwrap(), column.line_number(0)),
        (vec![Some(1.25), Some(3.0)], 3)
    );
    assert_eq!([0, 2].map(|column| table.count_sequence_rows(column)), [2, 1]);
}

#[test]
fn percentages_money_and_times_are_numbers() {
    let parse_cells = |cells: &[&str]| {
        Table::from_columns(&[("v", Vec::from_iter(cells.iter().map(ToString::to_string)))])?
            .parse_floats(0)
    };
    for (cell, expected) in [
        ("37%", 37.0),
        ("-2,5 %", -2.5),
        ("$1,200", 1200.0),
        ("($5.25)", -5.25),
        ("1.234,50 €", 1234.5),
        ("USD -3", -3.0),
        ("2000-03-01", 951_868_800.0),
        ("2001-09-09T01:46:40Z", 1e9),
        ("2001-09-09 07:16:40.500+05:30", 1e9 + 0.5),
        ("1969-12-31T23:59:59.75", -0.25),
        ("9:30", 34_200.0),
        ("12:00:01 AM", 1.0),
    ] {
        assert_eq!(parse_cells(&[cell]).unwrap(), [Some(expected)], "{cell}");
    }
    for cells in
        [&["2019-02-29"][..], &["10:60"], &["$1", "€2"], &["5%", "0.5"], &["2020-01-01", "9:30"]]
    {
        assert!(parse_cells(cells).is_err(), "{cells:?}");
    }
    let label = |row| ["early", "late"][row / 10];
    let train = format_rows("day,y\n", 20, |row| {
        format!("2020-02-{:02},{}", 1 + row + row / 10, label(row))
    });
    assert!(
        get_stdout(&run_with_files("select tree train", train, "").success())
            .contains("day ≤ 2020-02-11:")
    );
}

#[test]
fn notations_of_a_category_are_equal_and_new_ones_are_counted() {
    let train = format_rows("m,y\n", 24, |row| ["True,7", "False,8", "TRUE,7.0"][row % 3].into());
    assert_predicts("", &train, "m\ntrue\n0.0\n1\n", &["7", "8", "7"]);
    let run = run_with_files("select tree train --apply test", &train, "m,y\nTRUE,7.00\nmaybe,\n")
        .success();
    assert!(get_stderr(&run).contains("accuracy 100.00%"));
    assert!(
        get_stderr(&run).contains(
            "1 of 2 questions have a category that the training rows lack, such as 'maybe'"
        )
    );
}

#[test]
fn a_numeric_target_is_classes_only_if_declared() {
    let train = format_rows("x,y\n", 66, |row| format!("{row},{}.5", row / 3));
    let message = get_stderr(&run_with_files("select tree train", &train, "").failure());
    assert!(message.contains("select regression") && message.contains("--categories"));
    run_with_files("select tree train --categories y", &train, "").success();
    let cells = || Vec::from_iter((0..8).map(|row| Some(format!("{row}.5"))));
    let fit_target = |target| {
        Classifier::default().fit(&Table::from_values(vec![
            ("x".into(), Column::Text(cells())),
            ("y".into(), target),
        ])?)
    };
    assert!(
        fit_target(Column::Text(cells())).is_err()
            && fit_target(Column::Categories(cells())).is_ok()
    );
}

#[test]
fn questions_are_read_with_the_training_layout() {
    let label = |row| ["lo", "hi"][row / 10];
    let headerless = format_rows("", 20, |row| format!("{} {row} u", label(row)));
    assert_predicts("--target 1", &headerless, "0 u\n19 u\n", &["lo", "hi"]);
    let decimal_commas = format_rows("v;y\n", 20, |row| format!("{row},5;{}", label(row)));
    assert_predicts("", &decimal_commas, "v\n1,250\n18,250\n", &["lo", "hi"]);
    let traces =
        format_rows("trace,y\n", 20, |row| ["0 0;5 5;9 9,up", "0 9;5 5;9 0,down"][row % 2].into());
    let run = run_with_files("classify --train train test --json", traces, "trace\n0 0;4 4;8 8\n")
        .success();
    assert_eq!(parse_json_lines(&run)[0]["label"], "up");
    for command in ["select tree train --apply test", "classify --train train test"] {
        let run = run_with_files(command, &decimal_commas, "v\nabc\n").failure();
        assert!(get_stderr(&run).contains("test: line 2: in column 'v', 'abc' is not a number"));
    }
}

/// Builds a workbook from each sheet's name and rows in XML. Style 1 is a date.
pub fn build_workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const SCHEMA: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add_member = |name: &str, xml: String| {
        archive
            .start_file(
                name,
                SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut entries, mut links) = (String::new(), String::new());
    for (id, (name, rows)) in (1..).zip(sheets) {
        entries += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        links += &format!(
            r#"<Relationship Id="r{id}" Type="{SCHEMA}/worksheet" Target="worksheets/{id}.xml"/>"#
        );
        add_member(
            &format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
    }
    let root = format!(
        r#"<Relationship Id="r" Type="{SCHEMA}/officeDocument" Target="xl/workbook.xml"/>"#
    );
    add_member("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    add_member("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add_member(
        "xl/workbook.xml",
        format!(r#"<workbook xmlns:r="{SCHEMA}"><sheets>{entries}</sheets></workbook>"#),
    );
    add_member(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#
            .into(),
    );
    archive.finish().unwrap().into_inner()
}

pub const SHEET_ROWS: &str = r#"<row r="2"><c r="B2" t="str"><v>day</v></c><c r="C2" t="str"><v>a, "b"</v></c></row>
<row r="3"><c r="B3" s="1"><v>25570</v></c><c r="C3"><v>1.234</v></c></row>
<row r="4"><c r="B4" s="1"><v>25571.5</v></c></row>"#;

#[test]
fn a_workbook_keeps_numbers_and_dates_and_names_its_sheets() {
    let workbook = build_workbook(&[("Empty", ""), ("Data", SHEET_ROWS)]);
    assert_eq!(format_table(&workbook).unwrap(), "day=86400/216000 a, \"b\"=1.234/_");
    let workbook = build_workbook(&[("One", SHEET_ROWS), ("Two", SHEET_ROWS)]);
    assert!(
        Table::parse(&workbook)
            .unwrap_err()
            .to_string()
            .contains("`sheet = NAME` with one of 'One', 'Two'")
    );
    let options = TableOptions { sheet: Some("Two".into()), ..TableOptions::default() };
    assert_eq!(Table::parse_with_options(&workbook, &options).unwrap().line_number(0), 3);
}

#[test]
fn a_damaged_or_oversized_workbook_is_refused() {
    let mut workbook = build_workbook(&[("Data", SHEET_ROWS)]);
    assert!(
        Table::parse(&workbook[..workbook.len() / 2]).unwrap_err().to_string().contains(".xlsx")
    );
    // The uncompressed size is at offset 24 of each entry of the central directory.
    for offset in Vec::from_iter(memchr::memmem::find_iter(&workbook, b"PK\x01\x02")) {
        workbook[offset + 27] = 0xF0;
    }
    assert!(matches!(Table::parse(&workbook), Err(Error::Limit(_))));
    let rows = format!(r#"{SHEET_ROWS}<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#);
    assert!(matches!(Table::parse(&build_workbook(&[("Data", &rows)])), Err(Error::Limit(_))));
}
