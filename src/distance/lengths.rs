//! The code lengths from which distances are computed, for any block of the matrix.

use crate::bits::{BitWriter, Bits};
use crate::code::{Entry, Machine, Task};
use crate::data::Sequence;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};
use crate::model::cm::{PredictedSequence, ReferenceIndex};
use crate::parallel::for_each_in_order;
use crate::progress::Progress;

/// The number of input bytes whose predictions are cached at once; they take 512 MiB.
const MAX_BATCH_BYTES: usize = 1 << 25;

/// The bits that select one of four encodings of an input: literal, by its own predictions, by
/// those and y, or as an edit of y.
const MODE_BITS: f64 = 2.0;

/// Code lengths in bits, for columns x and rows y. Each depends only on its own x and y.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lengths {
    /// K(x), or C(x).
    pub unconditional: Vec<f64>,
    /// For each y, K(x|y), or C(yx).
    pub pairwise: Vec<Vec<f64>>,
}

/// Applies `work` to each item in parallel, preserving order.
fn parallel_map<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results = Vec::new();
    for_each_in_order(items, work, |result| result.map(|result| results.push(result)))?;
    Ok(results)
}

fn measure_code_length(code: &Entry, task: &Task) -> Result<Option<f64>> {
    let mut out = BitWriter::new_counter();
    Ok(code.encode(task, &mut out)?.map(|_| out.length().as_f64()))
}

/// Measures [`Lengths`] with the codes of `machine`.
pub(super) struct LengthCalculator<'a> {
    pub machine: &'a Machine,
    pub progress: &'a Progress,
}

impl LengthCalculator<'_> {
    fn find_code(&self, name: &str) -> Result<&Entry> {
        Ok(self.machine.code(self.machine.find_opcode(name)?))
    }

    /// Computes C(x) and C(yx) with the code `name`.
    pub fn compute_concatenated_lengths(
        &self,
        name: &str,
        rows: &[Sequence],
        columns: &[Sequence],
    ) -> Result<Lengths> {
        let code = self.find_code(name)?;
        let stage = self.progress.start_stage((rows.len() * columns.len()) as u64);
        let measure_length = |sequence: &Sequence| {
            let length = measure_code_length(code, &Task::new(sequence, self.progress))?;
            length.ok_or_else(|| {
                Error::invalid(message!(
                    "{} has no program for these inputs; omit {}",
                    code.name(),
                    Parameter::new("code")
                ))
            })
        };
        let measure_concatenation = |y: &Sequence, x: &Sequence| {
            stage.advance(1).and_then(|()| measure_length(&[y.bytes(), x.bytes()].concat().into()))
        };
        let pairwise =
            parallel_map(rows, |y| columns.iter().map(|x| measure_concatenation(y, x)).collect())?;
        Ok(Lengths { unconditional: parallel_map(columns, measure_length)?, pairwise })
    }

    /// Computes K(x) and K(x|y).
    pub fn compute_conditional_lengths(
        &self,
        rows: &[Sequence],
        mut columns: &[Sequence],
    ) -> Result<Lengths> {
        let total_size: usize = columns.iter().map(Sequence::len).sum();
        let stage = self.progress.start_stage((total_size * (rows.len() + 1)) as u64);
        let mut lengths =
            Lengths { unconditional: Vec::new(), pairwise: vec![Vec::new(); rows.len()] };
        while !columns.is_empty() {
            let mut capacity = MAX_BATCH_BYTES;
            let batch_columns = columns.iter().take_while(|x| {
                capacity.checked_sub(x.len()).map(|remaining| capacity = remaining).is_some()
            });
            let batch;
            (batch, columns) = columns.split_at(batch_columns.count().max(1));
            let batch = parallel_map(&Vec::from_iter(batch), |x| {
                stage.advance(x.len() as u64).and_then(|()| self.prepare_column(x))
            })?;
            lengths.unconditional.extend(batch.iter().map(|x| x.unconditional));
            let compute_row = |y: &Sequence| {
                let reference = ReferenceIndex::new(y.bytes());
                let measure_column = |x: &Column| {
                    stage
                        .advance(x.sequence.len() as u64)
                        .and_then(|()| self.compute_conditional_length(x, y, &reference))
                };
                batch.iter().map(measure_column).collect::<Result<Vec<_>>>()
            };
            lengths
                .pairwise
                .iter_mut()
                .zip(parallel_map(rows, compute_row)?)
                .for_each(|(row, batch_lengths)| row.extend(batch_lengths));
        }
        Ok(lengths)
    }

    fn prepare_column<'a>(&self, sequence: &'a Sequence) -> Result<Column<'a>> {
        let task = Task::new(sequence, self.progress);
        let predictor = self
            .find_code("cm")?
            .build_predictor(&task)?
            .ok_or_else(|| Error::internal("cm has no predictor of bytes"))?;
        let predicted = PredictedSequence::new(predictor, sequence, self.progress)?;
        let header_bits = MODE_BITS + Bits::of_natural(sequence.len() as u64).as_f64();
        // The conditional model's gain with an empty y must not be credited to any y.
        let information =
            predicted.code_length.min(ReferenceIndex::new(&[]).compute_code_length(&predicted));
        let unconditional = header_bits + information.min(Bits::of_bytes(sequence.len()).as_f64());
        Ok(Column { sequence, predicted, header_bits, unconditional })
    }

    /// Computes K(x|y). K(x|x), a constant, counts as 0.
    fn compute_conditional_length(
        &self,
        x: &Column,
        y: &Sequence,
        reference: &ReferenceIndex,
    ) -> Result<f64> {
        if x.sequence == y {
            return Ok(0.0);
        }
        let mut task = Task::new(x.sequence, self.progress);
        task.known.given = Some(y);
        // Try the edit encoding only if x and y have a common prefix or suffix.
        let (x_bytes, affix_length) = (x.sequence.bytes(), (x.sequence.len() / 4).min(32));
        let has_common_affix = y.bytes().starts_with(&x_bytes[..affix_length])
            || y.bytes().ends_with(&x_bytes[x_bytes.len() - affix_length..]);
        let edit_length = if has_common_affix {
            measure_code_length(self.find_code("copy")?, &task)?
        } else {
            None
        };
        let edit_length = edit_length.map_or(f64::INFINITY, |length| MODE_BITS + length);
        Ok((x.header_bits + reference.compute_code_length(&x.predicted))
            .min(edit_length)
            .min(x.unconditional))
    }
}

/// An input x with its cached predictions, reusable for any y.
struct Column<'a> {
    sequence: &'a Sequence,
    predicted: PredictedSequence,
    /// The bits that encode its mode and its length.
    header_bits: f64,
    unconditional: f64,
}
