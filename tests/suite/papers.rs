//! Checks that every command, module and test named in docs/papers.md exists.

use std::path::Path;

use kolmos::data::Source;

use crate::support::{build_kolmos_command, get_stdout};

/// Returns the backquoted names in column `column_index` of the tables in docs/papers.md.
fn extract_column_names(column_index: usize) -> Vec<&'static str> {
    let rows = include_str!("../../docs/papers.md").lines();
    let cells = rows
        .map(|row| Vec::from_iter(row.split('|').skip(1)))
        .filter(|row_cells| row_cells.len() > 5);
    let names = Vec::from_iter(
        cells.flat_map(|row_cells| row_cells[column_index].split('`').skip(1).step_by(2)),
    );
    assert!(names.len() > 40, "expected more than 40 names; the table layout has changed");
    names
}

#[test]
fn each_command_on_the_page_exists_with_its_options() {
    let commands = get_stdout(&build_kolmos_command("--help").assert().success());
    for text in extract_column_names(2) {
        let (options, words): (Vec<_>, Vec<_>) =
            text.split(' ').partition(|word| word.starts_with("--"));
        // A single word that is not a command is an output field name.
        if text.contains(' ') || commands.contains(&format!("  {text} ")) {
            let help = get_stdout(
                &build_kolmos_command(&format!("{} --help", words[0])).assert().success(),
            );
            assert!(options.iter().all(|option| help.contains(option)), "{text}");
        }
    }
}

#[test]
fn each_module_on_the_page_exists() {
    for module in extract_column_names(3) {
        let path = Path::new("src").join(module.replace("::", "/"));
        assert!(path.with_extension("rs").is_file() || path.join("mod.rs").is_file(), "{module}");
    }
}

#[test]
fn each_test_on_the_page_exists() {
    let sources = ["src", "tests"]
        .into_iter()
        .flat_map(|directory| Source::expand_path(Path::new(directory)));
    let code = sources.map(|source| String::from_utf8_lossy_owned(source.unwrap().read().unwrap()));
    let code = String::from_iter(code);
    let tests = Vec::from_iter(code.split("#[test]").skip(1).filter_map(|remaining| {
        remaining.split_once("fn ")?.1.split_once('(').map(|(name, _)| name)
    }));
    for test in extract_column_names(4) {
        assert!(tests.contains(&test), "{test}");
    }
}
