//! Periodic sequences, with error tolerance.

use memchr::memmem;

use super::search_context::SearchContext;
use super::sequence_generator::{Prediction, SequenceGenerator};
use crate::bits::{BitReader, BitWriter};
use crate::data::{Sequence, Spelling, Symbol};
use crate::error::Result;

/// The maximum period. The generator stores 16 bytes per symbol of the period.
const MAX_PERIOD: usize = 1 << 22;
/// The length of a pattern whose next occurrence gives a candidate period.
const PATTERN_LENGTH: usize = 48;
/// The maximum number of occurrences tried for each pattern.
const MAX_OCCURRENCES: usize = 4;
/// The number of positions, spread over the sequence, at which a period is tested before it is
/// submitted.
const MAX_PROBES: usize = 128;

/// Predicts the symbol from one period earlier, unless that symbol was itself mispredicted.
#[derive(Clone)]
struct PeriodicGenerator {
    period: usize,
    /// For each observed phase, the expected symbol and the last observed symbol.
    phases: Vec<(Symbol, Symbol)>,
    phase: usize,
}

impl SequenceGenerator for PeriodicGenerator {
    fn predict(&self) -> Prediction {
        self.phases
            .get(self.phase)
            .map_or(Prediction::Any, |&(expected, _)| Prediction::Exact(expected))
    }

    fn update(&mut self, observed: Symbol) {
        match self.phases.get_mut(self.phase) {
            Some((expected, last)) if *last == observed => *expected = observed,
            Some((_, last)) => *last = observed,
            None => self.phases.push((observed, observed)),
        }
        self.phase = if self.phase + 1 == self.period { 0 } else { self.phase + 1 };
    }
}

/// Counts the probes at which `sequence` does not repeat with `period`. Returns `None` if at least
/// one in eight mismatches.
fn count_mismatches(sequence: &Sequence, period: usize) -> Option<usize> {
    let (pair_count, mut mismatch_count) = (sequence.len() - period, 0);
    let probe_count = pair_count.min(MAX_PROBES);
    for probe in 0..probe_count {
        // Successive probes fall at different phases for any period.
        let index = probe * pair_count / probe_count + probe * probe % (pair_count / probe_count);
        mismatch_count += usize::from(
            sequence
                .symbols(index..index + 1)
                .ne(sequence.symbols(index + period..index + period + 1)),
        );
        if 8 * mismatch_count >= probe_count {
            return None;
        }
    }
    Some(mismatch_count)
}

pub fn search(context: &mut SearchContext) {
    let (sequence, width) = (context.sequence, context.sequence.alphabet().byte_width());
    let (pattern_length, max_period) =
        (PATTERN_LENGTH.min(sequence.len() / 3), MAX_PERIOD.min(sequence.len() / 2));
    if pattern_length < 4 {
        return;
    }
    let mut periods = Vec::new();
    // A single pattern may contain an error or lie within a run.
    let start_count = if sequence.len() < 4 * PATTERN_LENGTH { 1 } else { 4 };
    for start in (0..start_count).map(|index| index * sequence.len() / 11) {
        let text = &sequence.bytes()
            [start * width..sequence.len().min(start + max_period + pattern_length) * width];
        let (finder, mut shift) = (memmem::Finder::new(&text[..pattern_length * width]), 0);
        for _ in 0..MAX_OCCURRENCES {
            let Some(distance) = finder.find(&text[shift + 1..]) else { break };
            shift += distance + 1;
            periods.extend(shift.is_multiple_of(width).then_some(shift / width));
        }
    }
    periods.sort_unstable();
    periods.dedup();
    let mut min_mismatches = usize::MAX;
    for period in periods {
        // A constant with frequent exceptions is a skewed distribution, not a generator.
        let mismatch_limit = if period == 1 { 1 } else { min_mismatches };
        if let Some(mismatch_count) = count_mismatches(sequence, period)
            .filter(|&mismatch_count| mismatch_count < mismatch_limit)
        {
            let write = |out: &mut BitWriter| out.write_natural(period as u64 - 1);
            if context.submit_candidate(|| format!("repeats with period {period}"), write) {
                min_mismatches = mismatch_count;
            }
        }
    }
}

pub fn build_generator(
    _: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let period = input.read_bounded_natural(MAX_PERIOD - 1)? + 1;
    Ok(Box::new(PeriodicGenerator { period, phases: Vec::new(), phase: 0 }))
}
