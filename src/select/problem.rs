//! The input data of model selection.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::Options;
use crate::data::{Decoded, Examples, InputFormat, Provenance, Reading, Sequence, Source, Table};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// Training data, or queries to predict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Data {
    /// No data, as when a distribution is determined by constraints alone.
    Nothing,
    /// An input that the family reads.
    Source(Source),
    /// A sequence of symbols.
    Sequence(Sequence),
    /// A table.
    Table(Table),
    /// Strings, with or without labels.
    Examples(Examples),
}

macro_rules! impl_from_for_data {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Data {
            fn from(data: $kind) -> Self {
                Self::$kind(data)
            }
        }
    )*};
}

impl_from_for_data!(Source, Sequence, Table, Examples);

impl Data {
    /// Returns the input name for reports, which is empty unless the data is a source.
    pub fn name(&self) -> String {
        if let Self::Source(source) = self { source.name() } else { String::new() }
    }

    /// Creates the data of a `table` that was read from `source`.
    pub(super) fn from_parsed_table(source: &Source, table: Table) -> Self {
        Self::Source(Source::Table { name: source.name(), table })
    }

    /// Returns the data as a table, reading a source.
    pub fn to_table(&self) -> Result<Cow<'_, Table>> {
        match self {
            Self::Table(table) => Ok(Cow::Borrowed(table)),
            Self::Source(source) => Table::read(source).map(Cow::Owned),
            _ => Err(self.make_type_error("a table")),
        }
    }

    /// Returns the data as example strings, parsing a source with `parse`.
    pub fn to_examples(&self, parse: fn(&[u8]) -> Result<Examples>) -> Result<Cow<'_, Examples>> {
        match self {
            Self::Examples(examples) => Ok(Cow::Borrowed(examples)),
            Self::Source(source) => parse(&source.load_content()?.0.read()?).map(Cow::Owned),
            _ => Err(self.make_type_error("a list of strings")),
        }
    }

    fn make_type_error(&self, expected_type: &str) -> Error {
        let hint = if matches!(self, Self::Nothing) { "; give a file, or '-'" } else { "" };
        Error::invalid(format!("this family needs {expected_type}{hint}"))
    }

    /// Runs `operation`, and prefixes its error with the input name unless it already has that
    /// prefix.
    pub(super) fn run_with_error_context<T>(
        &self,
        operation: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let name = self.name();
        operation(self).map_err(|error| {
            let has_prefix = name.is_empty() || error.to_string().starts_with(&format!("{name}: "));
            if has_prefix { error } else { error.with_context(&name) }
        })
    }
}

/// The input to [`Family::propose`](super::Family::propose).
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    /// The training data.
    pub data: &'a Data,
    /// The options common to all families.
    pub options: &'a Options,
    /// The progress reporter.
    pub progress: &'a Progress,
    /// How the data was read, once it has been.
    pub(super) provenance: &'a OnceLock<Provenance>,
}

impl<'a> Problem<'a> {
    /// Returns the data as a non-empty sequence. Unless options override it, text is read as
    /// characters, or as items if it is a list.
    pub fn sequence(&self) -> Result<Cow<'a, Sequence>> {
        self.read_sequence_as(InputFormat::Symbols)
    }

    /// Like [`sequence`](Self::sequence), with `default_format` instead of symbols.
    pub fn read_sequence_as(&self, default_format: InputFormat) -> Result<Cow<'a, Sequence>> {
        let sequence = match self.data {
            Data::Sequence(sequence) => Cow::Borrowed(sequence),
            Data::Source(source) => {
                let Options { reading, roles, .. } = self.options;
                let column = reading.column.clone().or(roles.target.clone());
                let reading = Reading { column, ..reading.clone() };
                let Decoded { sequence, provenance } =
                    reading.decode_with_format_detection(default_format, source)?;
                self.provenance.get_or_init(|| provenance);
                Cow::Owned(sequence)
            }
            other => return Err(other.make_type_error("a sequence")),
        };
        if sequence.is_empty() {
            return Err(Error::invalid("the input is empty; give at least one symbol"));
        }
        Ok(sequence)
    }
}
