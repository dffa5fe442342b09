//! Detects a table's separator and first row.

use std::cmp::Reverse;

use super::content::Content;
use super::labelled::is_labelled_text;
use super::records::{NO_SEPARATOR, Records, SPACES};
use super::sample::{Row, Sample};
use crate::data::{Unit, is_missing, parse_number, parse_quantity};
use crate::error::{Error, Result};

/// In order of preference: a comma is the most likely to occur inside a cell.
pub const SEPARATORS: [u8; 4] = *b"\t;,|";

/// The role of a table's first row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Header {
    /// It is data.
    Absent,
    /// It names each column.
    Full,
    /// It names each column after the first, which holds row names.
    Short,
}

/// The layout of delimited text.
#[derive(Clone, Copy)]
pub struct Layout {
    pub separator: u8,
    /// The number of rows above the first row of the table.
    pub title_row_count: usize,
    pub header: Header,
}

/// The format of a table's text.
pub enum Format {
    /// `label<TAB>text` lines, starting at `line`.
    LabelledText {
        line: u64,
    },
    Delimited(Layout),
}

impl Sample {
    /// Returns the layout without a header. A full-width row is a title only if `is_stated` is
    /// false and it has no number.
    pub fn build_headerless_layout(&self, is_stated: bool) -> Layout {
        let titles = &self.rows[..self.count_title_rows()];
        let is_data = |row: &&Row| {
            row.width == self.width && !row.is_comment() && (is_stated || row.has_number())
        };
        let start = titles.len() - titles.iter().rev().take_while(is_data).count();
        let comment_count =
            self.rows[start..self.rows.len() - 1].iter().take_while(|row| row.is_comment()).count();
        Layout {
            separator: self.separator,
            title_row_count: start + comment_count,
            header: Header::Absent,
        }
    }

    /// Returns the layout, given whether there is a header if that is stated.
    fn detect_layout(&self, has_header: Option<bool>) -> Result<Layout> {
        let (separator, index) = (self.separator, self.count_title_rows());
        let short_header = (index.saturating_sub(1)..=index)
            .find(|&index| has_header != Some(false) && self.is_short_header(index));
        if let Some(title_row_count) = short_header {
            return Ok(Layout { separator, title_row_count, header: Header::Short });
        }
        if has_header.map_or_else(|| self.detect_header(index), Ok)? {
            return Ok(Layout { separator, title_row_count: index, header: Header::Full });
        }
        Ok(self.build_headerless_layout(has_header.is_some()))
    }

    /// Returns whether this sample, split at spaces, is a table and not one column that has spaces.
    fn is_space_separated(&self, unsplit: &Sample, has_header: Option<bool>) -> bool {
        let has_unit =
            |row: &Row| parse_quantity(row.cell(0)).is_some_and(|(_, unit)| unit != Unit::Plain);
        if self.width < 2 || unsplit.rows.last().is_some_and(has_unit) {
            return false;
        }
        let Ok(Layout { title_row_count, header, .. }) = self.detect_layout(has_header) else {
            return true;
        };
        let (titles, rows) = self.rows.split_at(title_row_count);
        let is_column_name = |title: &Row| !title.is_comment() && title.line + 1 == rows[0].line;
        let is_rectangular = rows.iter().all(|row| row.width == self.width);
        match header {
            Header::Short => true,
            Header::Full if titles.is_empty() && is_rectangular => true,
            Header::Full => rows[0].width == self.width && self.is_numeric_header(title_row_count),
            Header::Absent => is_rectangular && !titles.last().is_some_and(is_column_name),
        }
    }

    /// Returns whether the separator is the one between the points of a pen trace.
    fn splits_trace(&self) -> bool {
        let is_point = |cell: &&str| {
            let is_pair = cell
                .split_once(' ')
                .is_some_and(|(x, y)| x.parse::<f64>().and(y.parse::<f64>()).is_ok());
            is_pair && parse_number(cell).is_none()
        };
        self.separator == b';'
            && self.rows.iter().any(|row| row.cells.iter().filter(is_point).count() > 2)
    }
}

/// Splits `text` by the separator that gives the most rows an equal width.
fn detect_separator(text: &str, has_header: Option<bool>) -> Sample {
    let unsplit = Sample::new(text, NO_SEPARATOR);
    // Below a single column name, "1,5" is a decimal rather than two cells.
    let is_one_column = |split: &Sample| {
        let is_number = |row: &Row| {
            row.cells.get(0).is_none_or(|cell| is_missing(cell) || parse_number(cell).is_some())
        };
        split.separator == b','
            && split.rows.get(unsplit.count_title_rows()).is_some_and(|header| header.width == 1)
            && unsplit.rows.iter().skip(unsplit.count_title_rows() + 1).all(is_number)
    };
    let splits = SEPARATORS.into_iter().map(|separator| Sample::new(text, separator));
    let best = splits
        .filter(|sample| sample.width > 1 && !sample.splits_trace())
        .min_by_key(|sample| Reverse(sample.matching_row_count));
    let best = best.filter(|split| !is_one_column(split));
    let spaced = Sample::new(text, SPACES);
    // Spaces override a comma only if it is a decimal mark, which the header lacks.
    let has_decimal_commas = |best: &Sample| {
        best.separator == b','
            && best.rows[0].width == 1
            && spaced.matching_row_count > best.matching_row_count
    };
    match best.as_ref().is_none_or(has_decimal_commas)
        && spaced.is_space_separated(&unsplit, has_header)
    {
        true => spaced,
        false => best.unwrap_or(unsplit),
    }
}

impl Format {
    /// Detects the format of `content`, given whether it has a header if that is stated.
    pub fn detect(content: &Content, has_header: Option<bool>) -> Result<Self> {
        let text = &*content.text;
        let is_labelled = |line| {
            has_header != Some(true) && content.separator.is_none() && is_labelled_text(text, line)
        };
        if is_labelled(1) {
            return Ok(Self::LabelledText { line: 1 });
        }
        let sample = match content.separator {
            Some(separator) => Sample::new(text, separator),
            None => detect_separator(text, has_header),
        };
        if sample.rows.is_empty() {
            Records::new(text, b',').advance()?;
            return Err(Error::invalid("the table is empty"));
        }
        let line = sample.rows[sample.count_title_rows()].line;
        if sample.separator == b'\t' && is_labelled(line) {
            return Ok(Self::LabelledText { line });
        }
        let layout = sample.detect_layout(has_header)?;
        if layout.header == Header::Full {
            sample.reject_second_header(layout.title_row_count)?;
        }
        Ok(Self::Delimited(layout))
    }
}
