//! Run-length coding of very long runs of one symbol, such as the padding of a disk image.

use super::cm::Cm;
use super::literal::Literal;
use super::long_runs::{
    MIN_COVERAGE_DIVISOR, MIN_RUN_LENGTH, MIN_RUN_LENGTH_LOG2, find_long_runs, has_run_coverage,
};
use super::transform::TransformedCode;
use super::{Arithmetic, Code, Effort, Known, Task};
use crate::bits::{BitReader, BitWriter};
use crate::data::{MAX_BYTES, Sequence};
use crate::error::{Error, Result};

/// The position and length of each long run, and the residual, coded literally or by context
/// mixing.
pub struct Runs;

/// The codes for the residual: the input without its long runs.
const RESIDUAL_CODES: [&dyn Code; 2] = [&Literal, &TransformedCode(Arithmetic(Cm))];

/// The number of raw low bits in each field of a run: the preceding gap, the symbol, and the length
/// above [`MIN_RUN_LENGTH`]. A field that equals that of the previous run takes one bit.
const RAW_BIT_COUNTS: [u32; 3] = [0, 0, MIN_RUN_LENGTH_LOG2];

impl Runs {
    /// Returns whether long runs cover enough of the input.
    pub fn is_applicable(task: &Task) -> bool {
        task.effort > Effort::Fast && has_run_coverage(task.sequence, MIN_COVERAGE_DIVISOR)
    }
}

impl Code for Runs {
    fn name(&self) -> &str {
        "runs"
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        let (bytes, runs) = (task.sequence.bytes(), find_long_runs(task.sequence.bytes()));
        if runs.is_empty() || task.sequence.alphabet().byte_width() > 1 {
            return Ok(None);
        }
        out.write_natural(runs.len() as u64 - 1);
        let (mut residual, mut end, mut previous_fields) = (Vec::new(), 0, [0; 3]);
        for run in &runs {
            let fields = [run.start - end, bytes[run.start].into(), run.len() - MIN_RUN_LENGTH];
            for ((field, previous_field), raw_bit_count) in
                fields.into_iter().zip(previous_fields).zip(RAW_BIT_COUNTS)
            {
                out.write_bit(field != previous_field);
                if field != previous_field {
                    out.write_natural(field as u64 >> raw_bit_count);
                    out.write_bits(field as u64, raw_bit_count);
                }
            }
            residual.extend_from_slice(&bytes[end..run.start]);
            (end, previous_fields) = (run.end, fields);
        }
        residual.extend_from_slice(&bytes[end..]);
        let residual = Sequence::from_bytes(task.sequence.spelling().clone(), residual)?;

        let mut programs = Vec::new();
        for (code_index, code) in RESIDUAL_CODES.into_iter().enumerate() {
            let mut bits = BitWriter::new();
            bits.write_bit(code_index == 1);
            let description = code.encode(&Task { sequence: &residual, ..*task }, &mut bits)?;
            programs.extend(description.zip(Some(bits)));
        }
        let shortest = programs.into_iter().min_by_key(|(_, bits)| bits.length());
        Ok(shortest.map(|(description, bits)| {
            out.append(&bits);
            match runs.len() {
                1 if residual.is_empty() => "a run of one symbol".into(),
                count if residual.is_empty() => format!("{count} long runs"),
                1 => format!("a long run, and around it {description}"),
                count => format!("{count} long runs, and around them {description}"),
            }
        }))
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        let (mut runs, mut fields) = (Vec::new(), [0; 3]);
        for _ in 0..=input.read_bounded_natural(MAX_BYTES / MIN_RUN_LENGTH)? {
            for (field, raw_bit_count) in fields.iter_mut().zip(RAW_BIT_COUNTS) {
                if input.read_bit()? {
                    let high_bits = input.read_bounded_natural(MAX_BYTES >> raw_bit_count)?;
                    *field = high_bits << raw_bit_count | input.read_bits(raw_bit_count)? as usize;
                }
            }
            runs.push(fields);
        }
        let residual = RESIDUAL_CODES[usize::from(input.read_bit()?)].decode(known, input)?;
        let (mut residual, mut bytes) = (residual.bytes(), Vec::new());
        for [gap, symbol, extra_length] in runs {
            let end = bytes.len() + gap + MIN_RUN_LENGTH + extra_length;
            let (Some(gap_bytes), Ok(symbol), ..=MAX_BYTES) =
                (residual.split_off(..gap), u8::try_from(symbol), end)
            else {
                return Err(Error::not_a_program("a run is out of range"));
            };
            bytes.extend_from_slice(gap_bytes);
            bytes.resize(end, symbol);
        }
        bytes.extend_from_slice(residual);
        Sequence::from_bytes(known.spelling.clone(), bytes)
    }
}
