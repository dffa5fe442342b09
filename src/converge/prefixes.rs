//! The code lengths of a sequence's prefixes.

use super::positions::iter_spans;
use crate::bits::BitWriter;
use crate::code::{Machine, Opcode, Task};
use crate::data::Sequence;
use crate::error::Result;
use crate::model::Mixture;
use crate::predict::update_mixture;
use crate::progress::Progress;

/// Returns the stride, counted from the last position, at which a non-sequential code encodes
/// prefixes of `length` symbols.
fn choose_stride(length: usize) -> usize {
    match length {
        ..=0x1_0000 => 1,
        0x1_0001..=0x4_0000 => 3,
        _ => 6,
    }
}

/// Returns each code's lengths in bits for the prefixes of `sequence` that end at `positions`.
pub(super) fn compute_code_lengths(
    machine: &Machine,
    opcodes: &[Opcode],
    sequence: &Sequence,
    positions: &[usize],
    progress: &Progress,
) -> Result<Vec<Vec<Option<f64>>>> {
    opcodes
        .iter()
        .map(|&opcode| compute_prefix_lengths(machine, opcode, sequence, positions, progress))
        .collect()
}

/// Returns one code's length for each prefix: the header plus the cumulative log loss for a
/// sequential code, or else the length of the prefix's program.
fn compute_prefix_lengths(
    machine: &Machine,
    opcode: Opcode,
    sequence: &Sequence,
    positions: &[usize],
    progress: &Progress,
) -> Result<Vec<Option<f64>>> {
    let task = Task::new(sequence, progress);
    if let Some(predictor) = machine.code(opcode).build_predictor(&task)? {
        let mut mixture = Mixture::new(sequence.alphabet(), [(0.0, predictor)]);
        let stage = progress.start_stage(sequence.len() as u64);
        // The header selects the predictor, which depends on the entire sequence.
        let program = machine.encode(opcode, false, &task, BitWriter::new_counter())?;
        let compute_loss = |range| {
            update_mixture(&mut mixture, sequence, range, &stage)
                .map(|()| mixture.compute_log_loss())
        };
        let losses = iter_spans(positions).map(compute_loss).collect::<Result<Vec<_>>>()?;
        let header_bits = program
            .map(|program| (program.length().as_f64() - mixture.compute_log_loss()).max(0.0));
        return Ok(losses.into_iter().map(|loss| Some(header_bits? + loss)).collect());
    }
    let last_index = positions.len() - 1;
    let selected = positions.iter().enumerate();
    let selected = selected.map(|(index, &end)| {
        (last_index - index).is_multiple_of(choose_stride(end)).then_some(end)
    });
    let stage = progress.start_stage(selected.clone().flatten().map(|end| end as u64).sum());
    let encode_prefix = |end: Option<usize>| {
        let Some(end) = end else { return Ok(None) };
        let task = Task { sequence: &sequence.slice(0..end), ..task };
        let program = machine.encode(opcode, false, &task, BitWriter::new_counter())?;
        stage.advance(end as u64)?;
        Ok(program.map(|program| program.length().as_f64()))
    };
    selected.map(encode_prefix).collect()
}
