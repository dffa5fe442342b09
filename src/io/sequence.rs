//! Reads a source as a sequence, by the reader for its type and format.

use super::audio::decode_wav;
use super::binning::Binning;
use super::content::unpack;
use super::image::decode_image;
use super::input::Input;
use super::matrix::TextMatrix;
use super::npy::{is_npy, parse_npy, read_large_npy};
use super::stream::SymbolStream;
use super::text::remove_lines;
use super::values::Values;
use super::{characters, fasta};
use crate::data::text::quote_text;
use crate::data::{
    Array, Decoded, ElementType, InputFormat, Interval, Provenance, Reading, SampleType, Sequence,
    Shape, Source, Table,
};
use crate::error::{Error, Result};
use crate::message::{Message, Parameter, message};

/// A sequence, and the bins if its symbols are bin indices.
type Symbols = (Sequence, Option<Binning>);

impl Reading {
    /// Reads all of `source`. A compressed file is unpacked, unless the format is bytes.
    ///
    /// An array is read as its values, with its shape. So is a table of numbers unless `column` is
    /// set, with a channel for each column.
    pub fn read(&self, source: &Source) -> Result<Sequence> {
        Ok(self.decode(source)?.sequence)
    }

    /// Like [`read`](Self::read), and also returns how `source` was read.
    pub fn decode(&self, source: &Source) -> Result<Decoded> {
        Ok(self.decode_with_bins(source)?.0)
    }

    /// Like [`decode`](Self::decode), and also returns the bins, if any.
    pub(crate) fn decode_with_bins(&self, source: &Source) -> Result<(Decoded, Option<Binning>)> {
        let mut provenance = Provenance::new(self.resolve_defaults(source)?.resolve_format()?);
        let notes = &mut provenance.input_notes;
        let (sequence, binning) = self.read_source(source.clone(), notes)?;
        if !sequence.shape().is_flat() {
            notes.push(format!("The shape is {}.", sequence.shape()).into());
        }
        notes.extend(binning.iter().flat_map(|binning| binning.describe(&sequence)));
        Ok((Decoded { sequence, provenance }, binning))
    }

    /// Reads `source`, and adds to `notes` if it is unpacked.
    fn read_source(&self, source: Source, notes: &mut Vec<Message>) -> Result<Symbols> {
        let (reading, name) = (self.resolve_defaults(&source)?, source.name());
        let format = reading.resolve_format()?;
        let result = match source {
            Source::Array { array, .. } => reading.read_array(format, &array),
            Source::Table { table, .. } => {
                notes.extend(table.provenance().input_notes);
                reading.read_table(format, &table)
            }
            Source::Memory { bytes, .. } => return self.read_file(format, name, bytes, notes),
            _ if matches!(
                format,
                InputFormat::Ints | InputFormat::Numbers | InputFormat::Array
            ) && self.dtype.is_none()
                && let Some(array) = read_large_npy(&source)? =>
            {
                let reading = Self { form: Some(format), ..self.clone() };
                return reading.read_source(Source::Array { name, array }, notes);
            }
            Source::File(_) | Source::Stdin => return self.read_source(source.load()?, notes),
        };
        result.map_err(|error| error.with_context(name))
    }

    fn read_file(
        &self,
        format: InputFormat,
        name: String,
        bytes: Vec<u8>,
        notes: &mut Vec<Message>,
    ) -> Result<Symbols> {
        use InputFormat::{Array, Bytes, Ints, Numbers};
        let add_name = |error: Error| error.with_context(&name);
        let (bytes, note) =
            if format == Bytes { (bytes, None) } else { unpack(bytes).map_err(add_name)? };
        notes.extend(note);
        let is_table =
            self.column.is_some() || self.table.header.is_some() || self.table.sheet.is_some();
        let array = match self.dtype {
            Some(sample_type) => self.parse_samples(sample_type, bytes),
            None if is_npy(&bytes) && (is_table || matches!(format, Ints | Numbers | Array)) => {
                parse_npy(bytes)
            }
            None if is_table => {
                let file = Source::Memory { name: name.clone(), bytes };
                let table = Table::read_with_options(&file, &self.table)?;
                drop(file);
                let reading = Self { form: Some(format), ..self.clone() };
                return reading.read_source(Source::Table { name, table }, notes);
            }
            None => return self.parse_content(format, bytes).map_err(add_name),
        };
        let array = array.map_err(add_name)?;
        Self { form: Some(format), ..self.clone() }
            .read_source(Source::Array { name, array }, notes)
    }

    /// Parses `bytes`, which are not a table, raw samples or a `.npy` file.
    fn parse_content(&self, format: InputFormat, bytes: Vec<u8>) -> Result<Symbols> {
        use InputFormat::{
            Array, Audio, Bytes, Fasta, Fastq, Image, Ints, Numbers, Symbols, Tokens,
        };
        let is_text = !matches!(format, Bytes | Image | Audio);
        let bytes = remove_lines(bytes, self.table.skip_lines, is_text);
        let sequence = match format {
            Ints | Numbers => return Values::List(&bytes).read(self, format),
            Array => {
                let matrix = TextMatrix::parse(&{ bytes })?;
                return Values::Matrix(&matrix).read(self, self.select_number_format(format));
            }
            Image | Audio => {
                let decode = if format == Image { decode_image } else { decode_wav };
                let array = decode(&{ bytes })?;
                self.check_float_range(format, &array)?;
                return self.read_array(format, &array);
            }
            Bytes if self.range.is_none() => bytes.into(),
            Symbols if self.alphabet.is_none() => characters::read_symbols(bytes)?,
            Tokens => characters::read_tokens(&bytes)?,
            Fasta | Fastq => fasta::read_residues(&bytes)?,
            _ => SymbolStream::new(self, format, Input::from_bytes(&bytes))?.into_sequence()?,
        };
        Ok((sequence, None))
    }

    /// Interprets `bytes` as raw samples, in `shape` if that is set.
    fn parse_samples(&self, sample_type: SampleType, bytes: Vec<u8>) -> Result<Array> {
        let SampleType { element_type, byte_order } = sample_type;
        let bytes = remove_lines(bytes, self.table.skip_lines, false);
        let (byte_count, width) = (bytes.len(), element_type.byte_width());
        let (sample_count, dtype) = (byte_count / width, Parameter::new("dtype"));
        if !byte_count.is_multiple_of(width) {
            return Err(Error::invalid(message!(
                "{byte_count} bytes are not a whole number of {width}-byte samples; correct {}, or \
                 remove any header",
                dtype
            )));
        }
        let shape = self.shape.clone().unwrap_or_else(|| Shape::flat(sample_count));
        let expected_count = shape.element_count();
        if expected_count != sample_count {
            return Err(Error::invalid(message!(
                "the shape {shape} has {expected_count} elements, but the input has {sample_count} \
                 {width}-byte samples; correct {} or {}",
                Parameter::new("shape"),
                dtype
            )));
        }
        Array::new(bytes, element_type, byte_order, shape)
    }

    /// Returns whether the values of `format` are read as integers or as numbers. Those of an array,
    /// an image or audio are integers if `range` alone is set, so that it fixes the alphabet.
    fn select_number_format(&self, format: InputFormat) -> InputFormat {
        match format {
            InputFormat::Ints | InputFormat::Numbers => format,
            _ if self.range.is_some() && self.bins.or(self.quantiles).is_none() => {
                InputFormat::Ints
            }
            _ => InputFormat::Numbers,
        }
    }

    fn check_float_range(&self, format: InputFormat, array: &Array) -> Result<()> {
        if array.element_type().is_float() && self.select_number_format(format) == InputFormat::Ints
        {
            let (bins, range) = (Parameter::with_value("bins", "N"), Parameter::new("range"));
            return Err(Error::invalid(message!(
                "the samples are floats; add {}, or drop {}",
                bins,
                range
            )));
        }
        Ok(())
    }

    fn read_array(&self, format: InputFormat, array: &Array) -> Result<Symbols> {
        match self.column {
            Some(_) => self.read_table(format, &Table::from_array(array)?),
            None => Values::Array(array).read(self, self.select_number_format(format)),
        }
    }

    /// Returns these options with the defaults that the values of `source` imply, if it has any:
    /// the format of their element type, and the range 0..1 for booleans.
    pub(crate) fn resolve_defaults(&self, source: &Source) -> Result<Self> {
        let reading = match source {
            Source::Array { array, .. } => self.resolve_array_defaults(array),
            Source::Table { table, .. } => self.resolve_table_defaults(table),
            _ => Ok(self.clone()),
        };
        reading.map_err(|error| error.with_context(source.name()))
    }

    fn resolve_array_defaults(&self, array: &Array) -> Result<Self> {
        if self.column.is_some() && array.shape().dimensions().len() != 2 {
            let column = Parameter::new("column");
            return Err(Error::invalid(message!(
                "only an array of two dimensions has columns; drop {}",
                column
            )));
        }
        let advice = "pass the array's bytes to read them in another format";
        self.resolve_value_defaults(&[Some(array.element_type())], advice.into())
    }

    fn resolve_table_defaults(&self, table: &Table) -> Result<Self> {
        let advice =
            message!("give {} to read one column", Parameter::with_value("column", "NAME"));
        let columns = self.select_columns(table)?;
        let is_text = |&&column: &&usize| {
            self.column.is_none() && table.array(column).is_none() && !table.is_numeric(column)
        };
        if let Some(&column) = columns.iter().find(is_text) {
            let name = quote_text(&table.column_names()[column]);
            return Err(Error::invalid(message!(
                "column {name} of the table is not numeric; {}",
                advice
            )));
        }
        let element_types =
            columns.iter().map(|&column| table.array(column).map(Array::element_type));
        self.resolve_value_defaults(&Vec::from_iter(element_types), advice)
    }

    /// `element_types` has `None` for a column of text. `advice` is for a non-numeric format.
    fn resolve_value_defaults(
        &self,
        element_types: &[Option<ElementType>],
        advice: Message,
    ) -> Result<Self> {
        use InputFormat::{Array, Audio, Image, Ints, Numbers};
        let make_error = |parameter: Parameter| {
            Error::invalid(message!(
                "numbers are read by value, so {} does not apply; {}",
                parameter,
                advice
            ))
        };
        let are_integers =
            element_types.iter().all(|entry| entry.is_some_and(|entry| !entry.is_float()));
        let format = match self.form {
            _ if self.column.is_some() => self.resolve_format()?,
            Some(format @ (Ints | Numbers | Array | Image | Audio)) => format,
            Some(format) => return Err(make_error(Parameter::with_value("as", format))),
            None if self.alphabet.is_some() => return Err(make_error(Parameter::new("alphabet"))),
            None if are_integers && self.bins.or(self.quantiles).is_none() => Ints,
            None => Numbers,
        };
        let are_bits = matches!(format, Ints | Numbers | Array)
            && element_types.iter().all(|&entry| entry == Some(ElementType::Bool));
        let range = self.range.or(are_bits.then(|| Interval { low: 0.into(), high: 1.into() }));
        Ok(Self { form: Some(format), range, ..self.clone() })
    }

    /// Returns the index of `column`, or else of every column.
    fn select_columns(&self, table: &Table) -> Result<Vec<usize>> {
        match &self.column {
            Some(name) => Ok(vec![table.find_column(name)?]),
            None => Ok((0..table.column_names().len()).collect()),
        }
    }

    fn read_table(&self, format: InputFormat, table: &Table) -> Result<Symbols> {
        let columns = self.select_columns(table)?;
        match format {
            InputFormat::Symbols | InputFormat::Tokens => {
                Ok((characters::read_column(self, format, table, columns[0])?, None))
            }
            _ => Values::Columns(table, &columns).read(self, self.select_number_format(format)),
        }
    }
}
