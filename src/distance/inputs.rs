//! Reads the inputs of a distance matrix alike.

use super::{DistanceEstimator, MAX_INPUT_BYTES};
use crate::data::{Decoded, InputFormat, Provenance, Reading, Sequence, Source, Spelling};
use crate::error::{Error, Result};
use crate::io::detect_format;
use crate::message::{Message, Parameter, message};

/// The formats that are detected if no option implies one.
const CANDIDATES: [InputFormat; 3] = [InputFormat::Fasta, InputFormat::Fastq, InputFormat::Bytes];

/// The inputs of a distance matrix, each as bytes.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The name of each input.
    pub names: Vec<String>,
    /// Each input's content, or the canonical text of the sequence that it encodes.
    pub sequences: Vec<Sequence>,
    /// How they were read.
    pub provenance: Provenance,
}

/// A source whose format is to be detected, in memory and unpacked.
struct Content {
    source: Source,
    format: InputFormat,
    unpacking_note: Option<Message>,
}

impl Content {
    fn load(source: &Source) -> Result<Self> {
        let (source, unpacking_note) = source.load_content()?;
        let format = match &source {
            Source::Memory { bytes, .. } => detect_format(&CANDIDATES, bytes),
            _ => InputFormat::Bytes,
        };
        Ok(Self { source, format, unpacking_note })
    }

    /// If `prefers_residues`, text that is a bare sequence of residues is read as one.
    fn decode(self, prefers_residues: bool) -> Result<Decoded> {
        let decode_as = |format| Reading::from_format(format).decode(&self.source);
        let mut decoded = match self.format {
            InputFormat::Bytes if prefers_residues => {
                decode_as(InputFormat::Fasta).or_else(|_| decode_as(InputFormat::Bytes))
            }
            format => decode_as(format),
        }?;
        decoded.provenance.input_notes.extend(self.unpacking_note);
        Ok(decoded)
    }
}

impl DistanceEstimator {
    /// Reads `sources`. The error of one that cannot be read goes to `skip`, which may end the work.
    ///
    /// Unless an option implies a format, files are unpacked and FASTA and FASTQ are detected. If
    /// there is any, bare sequences are read as they are, so that equal residues compare as equal.
    pub fn read_inputs(
        &self,
        sources: &[Source],
        mut skip: impl FnMut(Error) -> Result<()>,
    ) -> Result<Inputs> {
        let is_detected = self.is_format_detected()? && !sources.iter().any(Source::has_values);
        let mut contents = Vec::new();
        for source in sources {
            let content = check_size(source.size_hint() as usize)
                .map_err(|error| error.with_context(source.name()))
                .and_then(|()| is_detected.then(|| Content::load(source)).transpose());
            match content {
                Ok(content) => contents.push((source, content)),
                Err(error) => skip(error)?,
            }
        }
        let mut formats =
            contents.iter().flat_map(|(_, content)| content).map(|content| content.format);
        let has_residues = formats.any(|format| format != InputFormat::Bytes);
        let mut inputs = Inputs::default();
        for (source, content) in contents {
            let decoded = match content {
                Some(content) => content.decode(has_residues),
                None => self.reading.decode(source),
            };
            let result =
                decoded.and_then(|decoded| self.add_input(&mut inputs, source.name(), decoded));
            result.or_else(&mut skip)?;
        }
        Ok(inputs)
    }

    /// Returns the records of `source` if it is a FASTA or FASTQ file, and else the source itself.
    pub fn split_lone_input(&self, source: Source) -> Result<Vec<Source>> {
        use InputFormat::{Fasta, Fastq};
        let source = source.load()?;
        let format = match self.is_format_detected()? {
            true => Content::load(&source)?.format,
            false => self.reading.resolve_format()?,
        };
        if matches!(format, Fasta | Fastq) { source.split_records() } else { Ok(vec![source]) }
    }

    fn is_format_detected(&self) -> Result<bool> {
        let Reading { form, range, table, .. } = &self.reading;
        let has_options = form.is_some() || range.is_some() || table.skip_lines > 0;
        Ok(!has_options && self.reading.resolve_format()? == InputFormat::Bytes)
    }

    fn add_input(&self, inputs: &mut Inputs, name: String, decoded: Decoded) -> Result<()> {
        let Decoded { sequence, provenance } = decoded;
        let sequence = to_canonical_bytes(sequence);
        check_size(sequence.len())
            .and_then(|()| self.check_window_size(&sequence))
            .map_err(|error| error.with_context(&name))?;
        inputs.provenance.merge(provenance);
        inputs.names.push(name);
        inputs.sequences.push(sequence);
        Ok(())
    }

    /// Fails if `input` is longer than the selected code's window, which must span two concatenated
    /// copies.
    fn check_window_size(&self, input: &Sequence) -> Result<()> {
        let Some(name) = &self.code else { return Ok(()) };
        let window_size = self.machine.code(self.machine.find_opcode(name)?).descriptor.window_size;
        let length = input.len();
        if length <= window_size {
            return Ok(());
        }
        Err(Error::limit(message!(
            "{name} finds matches only within {window_size} bytes, so this input of {length} bytes \
             would not match itself; omit {}",
            Parameter::new("code")
        )))
    }
}

fn check_size(byte_count: usize) -> Result<()> {
    match byte_count {
        ..=MAX_INPUT_BYTES => Ok(()),
        _ => Err(Error::limit("distances take inputs of up to 256 MiB; compare parts")),
    }
}

/// Returns bytes that depend on the values of `sequence`, and not on its alphabet.
fn to_canonical_bytes(sequence: Sequence) -> Sequence {
    let spelling = sequence.spelling();
    let text = match spelling {
        Spelling::Bytes => return sequence,
        // Without the trailing zeros that the finest number of the input would add to the rest.
        Spelling::Decimals { .. } => {
            let numbers = sequence.iter().filter_map(|symbol| spelling.decode_number(symbol));
            Vec::from_iter(numbers.map(|number| number.to_string())).join(" ")
        }
        _ => spelling.format_symbols(sequence.iter()),
    };
    text.into_bytes().into()
}
