//! The parameters that name inputs and say how to read them.

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::builder::{
    BoolishValueParser, MapValueParser, PathBufValueParser, TypedValueParser, ValueParserFactory,
};
use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::request::{Frontend, accept_input, check_unset};
use crate::data::{InputFormat, Interval, Reading, SampleType, Shape, Source, Table, TableOptions};
use crate::error::{Error, Result};
use crate::message::Parameter;
use crate::select::Roles;

/// The value of `column` that selects every column, unless one has this name.
const ALL_COLUMNS: &str = "all";

/// How to read an input.
#[derive(Clone, Debug, Default, clap::Args, BindFields!)]
pub struct InputParameters {
    /// Read the sequence that the input spells, so that its layout costs nothing
    #[arg(long, value_name = "FORM", value_enum, ignore_case = true)]
    pub as_: Option<InputFormat>,
    /// The values that could occur, both ends included
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    pub range: Option<Interval>,
    /// Quantise numbers into N bins of equal width, over the range or else the data's own
    #[arg(long, value_name = "N")]
    pub bins: Option<NonZeroU64>,
    /// Quantise numbers into N bins of equal count; 2 is the median split
    #[arg(long, value_name = "N")]
    pub quantiles: Option<NonZeroU64>,
    /// Read this column of a table, by name or by position from 1. If repeated, or 'all', each
    /// column is an input
    #[arg(long, value_name = "NAME|N")]
    pub column: Vec<ColumnName>,
    /// The layout of a table.
    #[command(flatten)]
    pub table: TableParameters,
    /// Read raw binary samples: u, i or f, a width in bits, and le or be, as in u16le
    #[arg(long, value_name = "TYPE")]
    pub dtype: Option<SampleType>,
    /// The dimensions of raw samples, slowest first, as in 512x768x3
    #[arg(long, value_name = "AxB…")]
    pub shape: Option<Shape>,
    /// Each record of a FASTA or FASTQ file is an input
    #[arg(long)]
    pub records: bool,
    /// The characters that could occur
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    pub alphabet: Option<String>,
}

impl InputParameters {
    /// Returns the inputs in `sources`: every record, or every one of several columns, or else
    /// `sources` themselves.
    pub(super) fn split_inputs(
        &self,
        frontend: &impl Frontend,
        sources: Vec<Source>,
    ) -> Result<Vec<Source>> {
        if !self.has_several_inputs() {
            return Ok(sources);
        }
        if self.records {
            check_unset(&[("column", !self.column.is_empty())], Parameter::new("records"))?;
            let is_other_format =
                !matches!(self.as_, None | Some(InputFormat::Fasta | InputFormat::Fastq));
            check_unset(&[("records", is_other_format)], "a format other than FASTA or FASTQ")?;
        }
        let mut inputs = Vec::new();
        for source in sources {
            let parts =
                if self.records { source.split_records() } else { self.split_columns(&source) };
            inputs.extend(accept_input(frontend, parts)?.unwrap_or_default());
        }
        Ok(inputs)
    }

    /// Returns whether one source may hold several inputs.
    pub(super) fn has_several_inputs(&self) -> bool {
        self.records
            || self.column.len() > 1
            || self.column.iter().any(|name| name.0 == ALL_COLUMNS)
    }

    /// Returns a table of one column for each selected column of `source`.
    fn split_columns(&self, source: &Source) -> Result<Vec<Source>> {
        let table = Table::read_with_options(source, &self.table.to_options())?;
        let mut columns = Vec::new();
        for ColumnName(name) in &self.column {
            match table.find_column(name) {
                Ok(column) => columns.push(column),
                Err(_) if name == ALL_COLUMNS => columns.extend(0..table.column_names().len()),
                Err(error) => return Err(error.with_context(source.name())),
            }
        }
        let to_source = |column: usize| Source::Table {
            name: format!("{}:{}", source.name(), table.column_names()[column]),
            table: table.select_column(column),
        };
        Ok(columns.into_iter().map(to_source).collect())
    }

    /// Returns the options that read each input, after the split into records or columns.
    pub fn to_reading(&self) -> Reading {
        let Self { as_, range, bins, quantiles, column, table, dtype, shape, records, alphabet } =
            self.clone();
        let (column, table) = match self.has_several_inputs() {
            true => ((!records).then(|| "1".into()), TableOptions::default()),
            false => (column.into_iter().next().map(|column| column.0), table.to_options()),
        };
        let form = if records { Some(InputFormat::Fasta) } else { as_ };
        Reading { form, range, bins, quantiles, column, table, dtype, shape, alphabet }
    }
}

/// The name or the position of a column, which may contain commas.
#[derive(Clone, Debug)]
pub struct ColumnName(pub String);

impl From<String> for ColumnName {
    fn from(name: String) -> Self {
        Self(name)
    }
}

/// The layout of a table, where detection cannot settle it.
#[derive(Clone, Debug, Default, clap::Args, BindFields!)]
pub struct TableParameters {
    /// Whether a table's first row names its columns [default: detected]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub header: Option<bool>,
    /// Ignore the first N lines of each file
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<usize>,
    /// Read this sheet of a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
}

impl TableParameters {
    pub(super) fn to_options(&self) -> TableOptions {
        let Self { header, skip_lines, sheet } = self.clone();
        TableOptions { header, skip_lines: skip_lines.unwrap_or(0), sheet }
    }
}

/// The roles of a table's columns.
#[derive(Clone, Debug, Default, clap::Args, BindFields!)]
pub struct ColumnParameters {
    /// The column to predict [default: the last]
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,
    /// The columns to predict it from [default: all others]
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',')]
    pub features: Vec<String>,
    /// Read these columns as categories, whatever they hold
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',')]
    pub categories: Vec<String>,
}

impl ColumnParameters {
    pub(super) fn to_roles(&self) -> Roles {
        let Self { target, features, categories } = self.clone();
        Roles { target, features, categories }
    }
}

impl ValueParserFactory for Source {
    type Parser = MapValueParser<PathBufValueParser, fn(PathBuf) -> Self>;

    fn value_parser() -> Self::Parser {
        PathBufValueParser::new().map(|path| Self::from_path(&path))
    }
}

/// Returns `data`, with each directory replaced by its files, and then `texts`.
pub(super) fn list_inputs(
    frontend: &impl Frontend,
    data: Vec<Source>,
    texts: &[OsString],
) -> Result<Vec<Source>> {
    let mut inputs = Vec::new();
    for source in data {
        let Source::File(path) = source else {
            inputs.push(source);
            continue;
        };
        for entry in Source::expand_path(&path) {
            inputs.extend(accept_input(frontend, entry)?);
        }
    }
    inputs.extend(texts.iter().map(|text| Source::text(text.as_encoded_bytes())));
    Ok(inputs)
}

/// Fails if more than one of `sources` is standard input.
pub(super) fn check_stdin_count<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Result<()> {
    match sources.into_iter().filter(|source| matches!(source, Source::Stdin)).count() {
        ..=1 => Ok(()),
        _ => Err(Error::invalid("standard input can be read only once; put the rest in files")),
    }
}
