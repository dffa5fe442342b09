//! Reads tables from delimited text and workbooks, as spreadsheets and other tools export them.

mod content;
mod delimited;
mod header;
mod labelled;
mod layout;
mod questions;
mod records;
mod rows;
mod sample;
mod workbook;

use self::content::Content;
use self::labelled::parse_labelled_text;
use self::layout::Format;
use self::questions::{parse_questions, parse_texts};
use self::workbook::is_workbook;
use super::npy::{is_npy, parse_npy};
use crate::data::{Source, Table, TableOptions};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

impl Table {
    /// Reads the table in `source`, which may be compressed. An array or a `.npy` file of two
    /// dimensions has the columns x0, x1, …
    pub fn read(source: &Source) -> Result<Self> {
        Self::read_with_options(source, &TableOptions::default())
    }

    /// Like [`read`](Self::read), with the layout that `options` state. They have no effect on
    /// arrays and on tables in memory.
    pub fn read_with_options(source: &Source, options: &TableOptions) -> Result<Self> {
        Self::read_with_parser(source, |bytes| Self::parse_with_options(bytes, options))
    }

    /// Like [`read`](Self::read), but parses a file by [`parse_texts`](Self::parse_texts).
    pub fn read_texts(source: &Source) -> Result<Self> {
        Self::read_with_parser(source, Self::parse_texts)
    }

    /// Reads a `training` table, and then `questions` by [`read_questions`](Self::read_questions).
    /// The `sheet` of `options` applies to each of them that is a workbook.
    pub(crate) fn read_with_questions(
        training: &Source,
        questions: &Source,
        options: &TableOptions,
        target: Option<&str>,
    ) -> Result<[Self; 2]> {
        let has_workbook_questions =
            matches!(questions, Source::Memory { bytes, .. } if is_workbook(bytes));
        let table = Self::read_with_parser(training, |bytes| {
            let sheet =
                options.sheet.clone().filter(|_| is_workbook(bytes) || !has_workbook_questions);
            Self::parse_with_options(bytes, &TableOptions { sheet, ..*options })
        })?;
        let target =
            table.find_target(target).map_err(|error| error.with_context(training.name()))?;
        let questions = table.read_questions(questions, options, target)?;
        Ok([table, questions])
    }

    /// Reads `source` with this table's layout: its separator, header or none, decimal marks, or
    /// labelled text. It may lack the column at the index `target`.
    pub(crate) fn read_questions(
        &self,
        source: &Source,
        options: &TableOptions,
        target: usize,
    ) -> Result<Self> {
        let table = Self::read_with_parser(source, |bytes| {
            let content = Content::decode(bytes, options, false)?;
            Ok(parse_questions(&content, self, target)?.with_notes(content.note))
        })?;
        Ok(table.inherit_decimal_marks(self))
    }

    fn read_with_parser(
        source: &Source,
        parse: impl FnOnce(&[u8]) -> Result<Self>,
    ) -> Result<Self> {
        let (content, note) = source.load_content()?;
        let table = match content {
            Source::Table { table, .. } => Ok(table),
            Source::Array { array, .. } => Self::from_array(&array),
            Source::Memory { bytes, .. } if is_npy(&bytes) => {
                parse_npy(bytes).and_then(|array| Self::from_array(&array))
            }
            Source::Memory { bytes, .. } => parse(&bytes),
            Source::File(_) | Source::Stdin => unreachable!("the content is in memory"),
        };
        Ok(table.map_err(|error| error.with_context(source.name()))?.with_notes(note))
    }

    /// Parses a table from `bytes`, which are text or an `.xlsx` workbook.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::parse_with_options(bytes, &TableOptions::default())
    }

    /// Like [`parse`](Self::parse), with the layout that `options` state.
    pub fn parse_with_options(bytes: &[u8], options: &TableOptions) -> Result<Self> {
        if options.sheet.is_some() && !is_workbook(bytes) {
            let sheet = Parameter::new("sheet");
            return Err(Error::invalid(message!(
                "{} applies only to an .xlsx workbook; drop it",
                sheet
            )));
        }
        let content = Content::decode(bytes, options, true)?;
        let layout = match Format::detect(&content, options.header)? {
            Format::LabelledText { line } => return parse_labelled_text(&content.text, line),
            Format::Delimited(layout) => layout,
        };
        let table = layout.parse(&content.text)?;
        let notes = layout.describe_guesses(&table, options.header.is_some());
        Ok(table.with_notes(content.note).with_notes(notes))
    }

    /// Parses texts from a table with a `text` column, from `label<TAB>text` lines, or from one
    /// text per line.
    pub fn parse_texts(bytes: &[u8]) -> Result<Self> {
        parse_texts(&Content::decode(bytes, &TableOptions::default(), true)?)
    }
}
