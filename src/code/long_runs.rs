//! Detects very long runs of one symbol, which decide between run-length coding and slower codes.

use std::ops::Range;

use super::{Effort, Task};
use crate::data::Sequence;

/// The base-2 logarithm of the minimum run length. No context spans such a run, so removing it
/// loses no context.
pub const MIN_RUN_LENGTH_LOG2: u32 = 13;
/// The length in bytes of the shortest run that is coded as one.
pub const MIN_RUN_LENGTH: usize = 1 << MIN_RUN_LENGTH_LOG2;

/// Removing runs shifts the column alignment of later data, so runs must cover over 1/8 of the
/// input.
pub const MIN_COVERAGE_DIVISOR: usize = 8;

/// Returns the long runs. Each covers a whole block of half the minimum run length, so most bytes
/// are never read.
pub fn find_long_runs(bytes: &[u8]) -> Vec<Range<usize>> {
    const BLOCK_SIZE: usize = MIN_RUN_LENGTH / 2;
    let (mut runs, mut position) = (Vec::new(), 0);
    while let Some(block) = bytes.get(position..position + BLOCK_SIZE) {
        if block[1..] != block[..BLOCK_SIZE - 1] {
            position += BLOCK_SIZE;
            continue;
        }
        let is_run_byte = |byte: &&u8| **byte == block[0];
        let start = position - bytes[..position].iter().rev().take_while(is_run_byte).count();
        position += BLOCK_SIZE
            * bytes[position..]
                .chunks(BLOCK_SIZE)
                .take_while(|next_block| *next_block == block)
                .count();
        position += bytes[position..].iter().take_while(is_run_byte).count();
        runs.extend(Some(start..position).filter(|run| run.len() >= MIN_RUN_LENGTH));
    }
    runs
}

/// Returns whether long runs cover more than 1/`divisor` of `sequence`.
pub fn has_run_coverage(sequence: &Sequence, divisor: usize) -> bool {
    let covered_bytes: usize = find_long_runs(sequence.bytes()).iter().map(Range::len).sum();
    sequence.alphabet().byte_width() == 1 && covered_bytes > sequence.len() / divisor
}

/// Returns whether run-length coding replaces context mixing, which it applies to the residual.
pub fn replaces_context_mixing(task: &Task) -> bool {
    task.effort == Effort::Default
        && task.known.given.is_none()
        && has_run_coverage(task.sequence, MIN_COVERAGE_DIVISOR)
}

/// Returns whether it also replaces other slow codes, which would spend most time on the runs.
pub fn replaces_slow_codes(task: &Task) -> bool {
    replaces_context_mixing(task) && has_run_coverage(task.sequence, 2)
}
