//! The state that the families' searches share, and the candidates that they submit.

use super::Depth;
use super::frame::TextFrame;
use super::validator::{BuildGenerator, Validator};
use super::words::WordLayout;
use crate::bits::BitWriter;
use crate::data::Sequence;

/// Lattice reduction steps per input byte. Each step takes under a nanosecond.
const STEPS_PER_BYTE: usize = 20;
/// The minimum step budget for an apparently random input of at least [`FULL_BUDGET_BYTES`] bytes.
const BASE_STEPS: usize = 3_600_000;
/// Below this input size, the step budget scales with the square of the size.
const FULL_BUDGET_BYTES: usize = 1024;
const MAX_DEPTH_STEPS: usize = 2_000_000_000;

/// The number of predictions used to rank candidates, before the best is verified on the entire
/// sequence.
pub const RANKING_SAMPLE_SIZE: usize = 1024;
/// An exact generator whose warm-up is at most this many symbols ends the expensive searches. A
/// longer seed, such as a full period, may itself have a generator.
const MAX_SHORT_SEED_LENGTH: usize = 16;

/// A search function that [submits](SearchContext::submit_candidate) parameters, and the function
/// that builds a generator from them.
pub type Family = (fn(&mut SearchContext), BuildGenerator);

/// The input and state of a family's search.
pub struct SearchContext<'a> {
    /// The symbols to search: the input, or a prefix of the content of its [`TextFrame`].
    pub sequence: &'a Sequence,
    pub depth: Depth,
    input: &'a Sequence,
    frame: &'a TextFrame,
    layouts: &'a [WordLayout],
    family_index: usize,
    build_generator: BuildGenerator,
    remaining_steps: usize,
    is_solved: bool,
    candidates: Vec<Candidate>,
}

impl<'a> SearchContext<'a> {
    /// Runs the search of each of `families`, and returns their candidates.
    pub(super) fn collect_candidates(
        families: &[Family],
        input: &Sequence,
        sequence: &Sequence,
        frame: &TextFrame,
        depth: Depth,
    ) -> Vec<Candidate> {
        let byte_count = sequence.bytes().len();
        let scale_budget = |step_count: usize| {
            (step_count / FULL_BUDGET_BYTES * byte_count.min(FULL_BUDGET_BYTES)) / FULL_BUDGET_BYTES
                * byte_count.min(FULL_BUDGET_BYTES)
        };
        let remaining_steps = match depth {
            Depth::Fast => 0,
            Depth::Normal => {
                scale_budget(BASE_STEPS).max(STEPS_PER_BYTE.saturating_mul(byte_count))
            }
            Depth::Max => scale_budget(MAX_DEPTH_STEPS),
        };
        // Framed input is text, so it has no binary word layouts.
        let is_framed = sequence.len() < input.len();
        let layouts =
            &if is_framed { Vec::new() } else { WordLayout::find_candidates(sequence, depth) };
        let (family_index, is_solved, candidates) = (0, false, Vec::new());
        let mut search = SearchContext {
            sequence,
            depth,
            input,
            frame,
            layouts,
            family_index,
            build_generator: families[family_index].1,
            remaining_steps,
            is_solved,
            candidates,
        };
        for (family_index, &(search_family, build_generator)) in families.iter().enumerate() {
            (search.family_index, search.build_generator) = (family_index, build_generator);
            search_family(&mut search);
        }
        search.candidates
    }

    /// Returns the candidate word layouts for a pseudo-random generator, most probable first.
    pub fn layouts(&self) -> &'a [WordLayout] {
        if self.is_solved { &[] } else { self.layouts }
    }

    /// Returns the step budget for the expensive searches, which is 0 once a candidate predicts
    /// every bit.
    pub fn remaining_steps(&self) -> usize {
        if self.is_solved { 0 } else { self.remaining_steps }
    }

    pub fn consume_steps(&mut self, step_count: usize) {
        self.remaining_steps = self.remaining_steps.saturating_sub(step_count);
    }

    /// Submits the generator whose parameters `write` writes, and returns whether it matches a
    /// prefix of the data. Every candidate is validated, so a search may submit false positives.
    pub fn submit_candidate(
        &mut self,
        describe: impl FnOnce() -> String,
        write: impl FnOnce(&mut BitWriter),
    ) -> bool {
        let mut parameters = BitWriter::new();
        parameters.write_natural(self.family_index as u64);
        self.frame.write(&mut parameters);
        write(&mut parameters);
        let Ok(mut validator) = Validator::new(self.input, self.build_generator, &parameters)
        else {
            return false;
        };
        while validator.prediction_count < RANKING_SAMPLE_SIZE
            && !validator.has_failed()
            && validator.advance()
        {}

        let Some(gain_bits) = validator.estimate_gain(&parameters) else { return false };
        let predicted_bits =
            (validator.position - validator.warm_up_length) * self.input.alphabet().depth();
        self.is_solved |= validator.miss_count == 0
            && validator.correct_bits >= predicted_bits as f64
            && validator.warm_up_length <= MAX_SHORT_SEED_LENGTH;
        let description = describe() + self.frame.describe();
        self.candidates.push(Candidate {
            family_index: self.family_index,
            parameters,
            description,
            gain_bits,
        });
        true
    }
}

pub struct Candidate {
    pub family_index: usize,
    pub parameters: BitWriter,
    pub description: String,
    pub gain_bits: f64,
}
