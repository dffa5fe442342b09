//! Parses a table of questions with the layout of its training table.

use std::cmp::Reverse;

use super::content::Content;
use super::labelled::{parse_labelled_text, parse_unlabelled_text};
use super::layout::{Format, Header, Layout, SEPARATORS};
use super::records::{NO_SEPARATOR, SPACES};
use super::sample::{Row, Sample};
use crate::data::Table;
use crate::error::Result;
use crate::io::text::split_lines;

/// Splits `content` by each possible separator, starting with that of `training`.
fn list_samples(content: &Content, training: &Table) -> Vec<Sample> {
    let separators = match content.separator {
        Some(separator) => vec![separator],
        None => [training.separator()].into_iter().chain(SEPARATORS).chain([SPACES]).collect(),
    };
    separators.into_iter().map(|separator| Sample::new(&content.text, separator)).collect()
}

/// Returns the layout whose header has the most column names of `training`, if it has any.
fn find_header(samples: &[Sample], training: &Table) -> Option<Layout> {
    let count_names = |row: &Row| row.cells.iter().filter(|cell| training.has_column(cell)).count();
    let rows = samples.iter().flat_map(|sample| {
        let title_row_count = sample.count_title_rows();
        (0..sample.rows.len()).take(title_row_count + 1).map(move |index| (sample, index))
    });
    let (sample, index) = rows
        .filter(|&(sample, index)| {
            let row = &sample.rows[index];
            2 * count_names(row) >= row.cells.iter().filter(|cell| !cell.is_empty()).count().max(1)
        })
        .min_by_key(|&(sample, index)| Reverse(count_names(&sample.rows[index])))?;
    let (separator, header) = match sample.rows[index].width {
        _ if sample.is_short_header(index) => (sample.separator, Header::Short),
        1 => (NO_SEPARATOR, Header::Full),
        _ => (sample.separator, Header::Full),
    };
    Some(Layout { separator, title_row_count: index, header })
}

/// Parses texts from a table with a `text` column, from `label<TAB>text` lines, or from one text per
/// line.
pub fn parse_texts(content: &Content) -> Result<Table> {
    let text = &*content.text;
    let table = match Format::detect(content, None) {
        Ok(Format::LabelledText { line }) => parse_labelled_text(text, line).ok(),
        Ok(Format::Delimited(layout)) if layout.separator != SPACES => layout.parse(text).ok(),
        _ => None,
    };
    match table {
        Some(table) if table.has_column("text") || content.separator.is_some() => Ok(table),
        _ if split_lines(text).any(|line| line.trim_end().contains('\t')) => {
            parse_labelled_text(text, 1)
        }
        _ => Ok(parse_unlabelled_text(text)),
    }
}

/// Parses `content` as questions for `training`, whose column at the index `target` they may lack.
pub fn parse_questions(content: &Content, training: &Table, target: usize) -> Result<Table> {
    if training.is_labelled_text() {
        return parse_texts(content);
    }
    let (samples, text) = (list_samples(content, training), &*content.text);
    if let Some(layout) = find_header(&samples, training) {
        return layout.parse(text);
    }
    let column_count = training.column_names().len();
    let has_training_width = |sample: &&Sample| {
        !sample.rows.is_empty() && (column_count - 1..=column_count).contains(&sample.width)
    };
    let layout = match samples.iter().find(has_training_width) {
        Some(sample) if training.is_headerless() => sample.build_headerless_layout(true),
        _ => match Format::detect(content, Some(!training.is_headerless()))? {
            Format::Delimited(layout) => layout,
            Format::LabelledText { line } => return parse_labelled_text(text, line),
        },
    };
    let table = layout.parse(text)?;
    if !training.is_headerless() || table.column_names().len() + 1 != column_count {
        return Ok(table);
    }
    let mut names = training.column_names().to_vec();
    names.remove(target);
    Ok(table.with_column_names(names))
}
