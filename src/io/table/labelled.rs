//! Parses lines of text with optional labels, which have no header and no quoting.

use std::collections::HashSet;

use super::records::unquote_cell;
use super::rows::Rows;
use super::sample::SAMPLE_ROWS;
use crate::data::text::make_line_error;
use crate::data::{Table, parse_number};
use crate::error::Result;
use crate::io::text::split_lines;

/// Returns the lines of `text` that are not blank, with their line numbers.
fn enumerate_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(split_lines(text)).filter(|(_, row)| !row.trim().is_empty())
}

/// Parses `label<TAB>text` lines, starting at `first_line`.
pub fn parse_labelled_text(text: &str, first_line: u64) -> Result<Table> {
    let mut rows = Rows::new(["label", "text"]);
    for (line, row) in enumerate_lines(text).filter(|&(line, _)| line >= first_line) {
        let (label, text) = (row.split_once('\t'))
            .ok_or_else(|| make_line_error(line, "there is no tab between a label and its text"))?;
        rows.push(line, [label, text].map(unquote_cell));
    }
    Ok(rows.into_table(b'\t').into_labelled_text())
}

/// Parses one text per line, as the column `text`.
pub fn parse_unlabelled_text(text: &str) -> Table {
    let mut rows = Rows::new(["text"]);
    enumerate_lines(text).for_each(|(line, row)| rows.push(line, [unquote_cell(row)]));
    rows.into_table(b'\t')
}

/// Returns whether `text` consists of headerless `label<TAB>text` lines from `line` on.
pub fn is_labelled_text(text: &str, line: u64) -> bool {
    /// The maximum number of words in a column name.
    const MAX_NAME_WORDS: usize = 3;
    let rows = split_lines(text)
        .skip(line as usize - 1)
        .filter(|line| !line.trim().is_empty())
        .map(|line| {
            let (label, text) = line.trim_end().split_once('\t')?;
            Some((unquote_cell(label), unquote_cell(text))).filter(|(_, text)| !text.contains('\t'))
        });
    let Some(Some((label, first_text))) = rows.clone().next() else { return false };
    let sample: Vec<_> = rows.clone().take(SAMPLE_ROWS).flatten().collect();
    let is_non_numeric = |text: &str| parse_number(text).is_none() && !text.is_empty();
    if label.is_empty()
        || !is_non_numeric(first_text)
        || 2 * sample.iter().filter(|row| is_non_numeric(row.1)).count() <= sample.len()
    {
        return false;
    }
    let (labels, texts): (HashSet<_>, HashSet<_>) = sample.iter().copied().unzip();
    let (label_count, text_count) = (labels.len(), texts.len());
    let label_recurs = rows.flatten().skip(1).any(|row| row.0 == label);
    let has_numeric_labels =
        sample.len() > 1 && sample[1..].iter().all(|row| !is_non_numeric(row.0));
    // Texts are at least as varied as their labels. A header is unlike the cells below it.
    if text_count < label_count
        || is_non_numeric(label) && has_numeric_labels
        || !label_recurs && 2 * text_count <= sample.len()
    {
        return false;
    }
    let labels_repeat = label_count < sample.len();
    let word_count = first_text.split_whitespace().count();
    let is_header = ["label", "class", "category"].contains(&&*label.to_lowercase());
    !is_header && (word_count > MAX_NAME_WORDS || word_count > 1 && !labels_repeat || label_recurs)
}
