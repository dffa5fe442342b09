//! Held-out scores of the candidates, by model size.

use super::{Data, Score, Selection};
use crate::error::Result;

/// The maximum number of candidates to score.
const MAX_SCORED_CANDIDATES: usize = 24;

impl Selection {
    /// Returns (size, score on `queries`) for the best candidate of each size, up to 24 candidates,
    /// in ascending order of size. The result is empty unless the queries include targets.
    pub fn score_candidates(&self, queries: &Data) -> Result<Vec<(usize, Score)>> {
        let queries = self.read_queries(queries)?;
        let mut scores: Vec<(usize, Score)> = Vec::new();
        for candidate in &self.candidates {
            if scores.len() < MAX_SCORED_CANDIDATES
                && scores.iter().all(|entry| entry.0 != candidate.size)
            {
                let apply = |queries: &Data| self.models.apply(&[(candidate.index, 1.0)], queries);
                let Some(score) = Score::from_predictions(&queries.run_with_error_context(apply)?)
                else {
                    break;
                };
                scores.push((candidate.size, score));
            }
        }
        scores.sort_by_key(|entry| entry.0);
        Ok(scores)
    }
}
