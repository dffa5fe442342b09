//! Context mixing as a code.

mod detect;
pub(super) mod noise;

use self::detect::STRIDE_RANGE;
use super::{Effort, Fit, Known, Model, Task, long_runs, transform};
use crate::bits::{BitReader, BitWriter};
use crate::error::{Error, Result};
use crate::model::Predictor;
use crate::model::cm::{BaseEncoding, ContextMixing, DataType, SampleFormat};

/// The context mixer for the detected data type, with the large model at max effort.
pub struct Cm;

impl ContextMixing {
    fn write(self, out: &mut BitWriter) {
        let write_stride = |out: &mut BitWriter, stride: u32| {
            out.write_natural((stride - STRIDE_RANGE.start()).into())
        };
        out.write_bit(self.is_large);
        match self.data_type {
            DataType::Text => out.write_natural(0),
            DataType::Binary { stride, sample_format } => {
                out.write_natural(1);
                write_stride(out, stride);
                out.write_natural(sample_format as u64);
            }
            DataType::Dna(encoding) => {
                out.write_natural(2);
                out.write_bits(encoding as u64, 2);
            }
            DataType::Bitmap { stride } => {
                out.write_natural(3);
                write_stride(out, stride);
            }
        }
    }

    fn read(input: &mut BitReader) -> Result<Self> {
        let read_stride = |input: &mut BitReader| {
            Ok::<_, Error>(
                input.read_bounded_natural(STRIDE_RANGE.count() - 1)? as u32 + STRIDE_RANGE.start(),
            )
        };
        let is_large = input.read_bit()?;
        let data_type = match input.read_bounded_natural(3)? {
            0 => DataType::Text,
            1 => DataType::Binary {
                stride: read_stride(input)?,
                sample_format: SampleFormat::ALL[input.read_bounded_natural(3)?],
            },
            2 => DataType::Dna(
                *BaseEncoding::ALL
                    .get(input.read_bits(2)? as usize)
                    .ok_or_else(|| Error::not_a_program("invalid base encoding"))?,
            ),
            _ => DataType::Bitmap { stride: read_stride(input)? },
        };
        Ok(Self { data_type, is_large })
    }

    fn describe(self) -> String {
        let type_name = match self.data_type {
            DataType::Text => "text".into(),
            DataType::Binary { .. } => "binary data".into(),
            DataType::Dna(_) => "nucleotides".into(),
            DataType::Bitmap { stride } => format!("a bitmap {} pixels wide", 8 * stride),
        };
        format!("{}context mixing for {type_name}", if self.is_large { "rich " } else { "" })
    }
}

impl Cm {
    /// Returns false at fast effort, and for noise and input that another code covers.
    pub fn is_applicable(task: &Task) -> bool {
        let is_noise = || {
            let is_skippable = task.effort < Effort::Max && task.known.given.is_none();
            is_skippable
                && transform::pack_dense_bytes(task.sequence)
                    .is_some_and(|sequence| noise::is_noise(sequence.bytes()))
        };
        task.effort > Effort::Fast
            && !task.is_near_minimum_length()
            && !long_runs::replaces_context_mixing(task)
            && !is_noise()
    }
}

impl Model for Cm {
    fn name(&self) -> &str {
        "cm"
    }

    fn fit(&self, task: &Task) -> Result<Option<Fit>> {
        if task.sequence.alphabet().byte_width() > 1 {
            return Ok(None);
        }
        let config = detect::select_config(task, task.effort == Effort::Max);
        Ok(Some(Fit::new(config.describe(), |out| config.write(out))))
    }

    fn build(
        &self,
        known: &Known,
        length: usize,
        parameters: &mut BitReader,
    ) -> Result<Box<dyn Predictor>> {
        if known.alphabet().byte_width() > 1 {
            return Err(Error::not_a_program("context mixing requires a symbol width of 1 byte"));
        }
        Ok(ContextMixing::read(parameters)?
            .build_predictor(known.alphabet(), known.given_bytes().len() + length))
    }

    fn supports_shorter_input(&self) -> bool {
        true
    }
}
