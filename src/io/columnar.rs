//! Refuses text that would parse as a list of numbers, but whose numbers are not one sequence.

use super::text::split_lines;
use crate::data::text::quote_text;
use crate::message::{Message, Parameter, message};

/// The minimum number of rows in a table.
const MIN_ROW_COUNT: usize = 5;
/// The minimum number of rows whose columns are compared. Independent values have a monotonic
/// column, or two with disjoint ranges, with probability about 10⁻⁶ per pair.
const MIN_COMPARED_ROW_COUNT: usize = 12;
/// Lists are rarely wrapped at this many numbers per line, or fewer.
const MAX_NARROW_COLUMN_COUNT: usize = 4;
/// Rows with more numbers are always a wrapped list.
const MAX_COLUMN_COUNT: usize = 8;
/// The column count and the line length of `od -An` for words of 8 and 4 bytes.
const OD_ROW_SIZES: [(usize, usize); 3] = [(2, 42), (4, 44), (4, 48)];

/// Fails if the complete lines in `text` have thousands separators, times or columns.
///
/// If `allows_similar_columns`, columns whose values do not evidently differ are a wrapped list.
pub fn check_list_layout(text: &str, allows_similar_columns: bool) -> Result<(), Message> {
    let lines = Vec::from_iter(split_lines(text).filter(|line| !line.trim().is_empty()));
    check_thousands_separators(&lines)?;
    let rows = Vec::from_iter(lines.iter().map(|line| split_cells(line)));
    let column_count = rows.first().map_or(0, Vec::len);
    if rows.len() < 2 || rows.iter().any(|row| row.len() != column_count) {
        return Ok(());
    }
    let suggest_column = |index: usize| Parameter::with_value("column", index + 1);
    let is_time_column = |&index: &usize| rows.iter().all(|row| is_time(row[index]));
    if let Some(time_index) = (0..column_count).find(is_time_column) {
        let value_index = (0..column_count).rfind(|index| !is_time_column(index));
        return Err(message!(
            "{} is a time, not a list of numbers; give {} to read one column",
            quote_text(rows[0][time_index]),
            suggest_column(value_index.unwrap_or(time_index))
        ));
    }
    let is_wrapped = OD_ROW_SIZES.contains(&(column_count, lines[0].len()))
        && lines[0].starts_with(' ')
        || lines[0].trim_end().ends_with(',');
    if is_wrapped || rows.len() < MIN_ROW_COUNT || !(2..=MAX_COLUMN_COUNT).contains(&column_count) {
        return Ok(());
    }
    let parse_column = |index: usize| rows.iter().map(|row| row[index].parse().ok()).collect();
    let Some(columns) = (0..column_count).map(parse_column).collect::<Option<Vec<Vec<f64>>>>()
    else {
        return Ok(());
    };
    let is_narrow = column_count <= MAX_NARROW_COLUMN_COUNT && !allows_similar_columns;
    if !is_narrow && (rows.len() < MIN_COMPARED_ROW_COUNT || !have_different_values(&columns)) {
        return Ok(());
    }
    let value_index = columns.iter().rposition(|column| !is_increasing(column));
    Err(message!(
        "the lines are rows of {column_count} columns, which would be interleaved; give {} or \
         another position to read one column, or {} to read them all",
        suggest_column(value_index.unwrap_or(column_count - 1)),
        Parameter::with_value("as", "array")
    ))
}

/// Splits `line` at whitespace and at the delimiters of tables. A comma splits only if there is no
/// semicolon, beside which it is a decimal mark.
pub fn split_cells(line: &str) -> Vec<&str> {
    let delimiter = if line.contains(';') { ';' } else { ',' };
    let cells = line.split([delimiter, ' ', '\t', '|']).map(|cell| cell.trim_matches('"'));
    cells.filter(|cell| !cell.is_empty()).collect()
}

/// Returns whether `cell` is a time such as `9:05`, `[09:05:01.5]` or `09:05:01:`.
fn is_time(cell: &str) -> bool {
    let mut fields = cell.trim_matches(['[', ']', '(', ')', ':']).split(':');
    let is_sexagesimal =
        |field: &str| matches!(field.as_bytes(), [b'0'..=b'5', b'0'..=b'9'] | [_, _, b'.', ..]);
    fields.next().is_some_and(|hours| hours.len() <= 2 && hours.parse::<u8>().is_ok())
        && matches!(fields.clone().count(), 1 | 2)
        && fields.all(is_sexagesimal)
}

/// Returns whether `column` is an index or a timestamp, which may repeat a value.
fn is_increasing(column: &[f64]) -> bool {
    let increase_count = column.array_windows().filter(|[a, b]| a < b).count();
    column.is_sorted() && increase_count >= (column.len() - 1).min(MIN_COMPARED_ROW_COUNT)
}

/// Returns whether only some of `columns` increase, or two have disjoint ranges.
fn have_different_values(columns: &[Vec<f64>]) -> bool {
    let increasing_count = columns.iter().filter(|column| is_increasing(column)).count();
    let minima = columns.iter().map(|column| column.iter().copied().fold(f64::MAX, f64::min));
    let maxima = columns.iter().map(|column| column.iter().copied().fold(f64::MIN, f64::max));
    (1..columns.len()).contains(&increasing_count)
        || minima.fold(f64::MIN, f64::max) > maxima.fold(f64::MAX, f64::min)
}

/// Fails if each of several numbers in `lines` is in groups of three digits.
fn check_thousands_separators(lines: &[&str]) -> Result<(), Message> {
    const MAX_GROUP_COUNT: usize = 7;
    for mark in [',', '\'', ' ', '\u{A0}', '\u{202F}', '\u{2009}'] {
        let is_delimiter =
            |character| character != mark && matches!(character, ' ' | '\t' | ';' | '|' | '"');
        let words = lines.iter().flat_map(|line| line.trim().split(is_delimiter));
        let numbers = words.map(|word| word.trim_matches(['-', '[', ']', mark]));
        let is_grouped = |number: &str| {
            let integer = number.split_once('.').filter(|(_, rest)| !rest.contains(mark));
            let mut groups = integer.map_or(number, |(integer, _)| integer).split(mark);
            groups.clone().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
                && groups.clone().count() <= MAX_GROUP_COUNT
                && groups.next().is_some_and(|group| group.len() <= 3)
                && groups.all(|group| group.len() == 3)
                && !(number.starts_with('0') && number.contains(mark))
        };
        let mut marked_numbers = numbers.clone().filter(|number| number.contains(mark));
        // Spaces also separate the items of a wrapped list, which have no leading zeros.
        if numbers.clone().all(is_grouped)
            && (mark != ' ' || marked_numbers.clone().any(|number| number.contains(" 0")))
            && !lines.iter().any(|line| line.starts_with(['[', '(']) && line.contains(mark))
            && let Some(number) = marked_numbers.nth(1)
        {
            return Err(message!(
                "{} may be one number with thousands separators, or several; for one, remove the \
                 separators; for several, write each on its own line",
                quote_text(number)
            ));
        }
    }
    Ok(())
}
