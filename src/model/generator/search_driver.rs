//! Runs every family's search, and verifies the candidates against the data.

use super::families::FAMILIES;
use super::frame::TextFrame;
use super::line_layout::LineEnding;
use super::search_context::{Candidate, RANKING_SAMPLE_SIZE, SearchContext};
use super::validator::Validator;
use super::{Depth, Detection};
use crate::data::Sequence;
use crate::error::Result;
use crate::progress::Progress;

/// The maximum number of candidates per family that are verified on the entire sequence.
const MAX_ATTEMPTS: usize = 2;

/// Returns the generators that match `sequence`, at most one per family, best first.
///
/// Each is verified lazily against the entire sequence.
pub fn search<'a>(
    sequence: &'a Sequence,
    depth: Depth,
    progress: &'a Progress,
) -> impl Iterator<Item = Result<Detection>> + 'a {
    let mut candidates = SearchContext::collect_candidates(
        FAMILIES,
        sequence,
        sequence,
        &TextFrame::default(),
        depth,
    );
    for (frame, text) in TextFrame::detect(sequence) {
        candidates
            .extend(SearchContext::collect_candidates(FAMILIES, sequence, &text, &frame, depth));
    }
    candidates.sort_by(|a, b| b.gain_bits.total_cmp(&a.gain_bits));
    let mut remaining_attempts = [MAX_ATTEMPTS; FAMILIES.len()];
    candidates.into_iter().filter_map(move |candidate| {
        let remaining_attempts = &mut remaining_attempts[candidate.family_index];
        *remaining_attempts = remaining_attempts.checked_sub(1)?;
        let detection = candidate.verify(sequence, progress).transpose()?;
        *remaining_attempts = 0;
        Some(detection)
    })
}

impl Candidate {
    /// Returns the detection if the candidate matches all of `sequence`.
    fn verify(self, sequence: &Sequence, progress: &Progress) -> Result<Option<Detection>> {
        const PROGRESS_INTERVAL: usize = 1 << 16;
        let Self { mut parameters, mut description, .. } = self;
        let mut validator = Validator::new(sequence, FAMILIES[self.family_index].1, &parameters)?;
        let stage = progress.start_stage(sequence.len() as u64);
        while !validator.has_failed() && validator.advance() {
            if validator.position.is_multiple_of(PROGRESS_INTERVAL) {
                stage.advance(PROGRESS_INTERVAL as u64)?;
            }
        }
        if validator.estimate_gain(&parameters).is_none() {
            return Ok(None);
        }
        if let Some(last_index) = validator
            .last_prediction_index
            .filter(|last_index| last_index + RANKING_SAMPLE_SIZE < validator.end)
        {
            description += &format!(", for the first {} symbols", last_index + 1);
        }
        match validator.miss_count {
            0 => {}
            1 => description += ", with 1 exception",
            miss_count => description += &format!(", with {miss_count} exceptions"),
        }
        LineEnding::detect(sequence)
            .clear_if_predicted(validator.generator)
            .write(sequence.spelling(), &mut parameters);
        let (spelling, length) = (sequence.spelling().clone(), sequence.len());
        Ok(Some(Detection {
            parameters,
            description,
            exceptions: validator.miss_count,
            spelling,
            length,
        }))
    }
}
