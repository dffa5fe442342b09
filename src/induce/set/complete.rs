//! The most probable completions of a prefix, by beam search.

use rayon::prelude::*;

use super::symbol_table::END;
use super::{Language, Scored};
use crate::data::text::quote_text;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// The beam width is this constant plus four per requested completion.
const BASE_BEAM_WIDTH: usize = 64;

/// The maximum of beam width × characters, which narrows the beam for large alphabets.
const MAX_EXPANSIONS: usize = 1 << 23;

/// A completion's suffix may exceed the length of the set's longest string by this many symbols, up
/// to an absolute limit.
const MAX_EXTRA_LENGTH: usize = 32;
const MAX_SUFFIX_LENGTH: usize = 1 << 12;

/// The maximum number of completions that can be requested.
const MAX_COMPLETIONS: usize = 10_000;

impl Language {
    /// Returns the `count` most probable strings starting with `prefix` that a beam search finds,
    /// best first. The suffixes use only characters that occur in the set.
    pub fn complete(&self, prefix: &str, count: usize) -> Result<Vec<Scored>> {
        if !(1..=MAX_COMPLETIONS).contains(&count) {
            return Err(Error::limit(message!(
                "{} must be from 1 to {MAX_COMPLETIONS}",
                Parameter::new("top")
            )));
        }
        let mut initial_state = self.create_initial_state();
        self.symbol_table
            .encode(prefix)
            .0
            .into_iter()
            .for_each(|outcome| initial_state.advance_without_counting(outcome));
        // The search does not update the counts, so it finds extra candidates to rerank exactly.
        let (candidate_count, beam_width) = (
            2 * count + 8,
            (4 * count + BASE_BEAM_WIDTH).min(MAX_EXPANSIONS / self.symbol_table.outcome_count()),
        );
        let (mut beam, mut completions) = (vec![(0.0, String::new(), initial_state)], Vec::new());
        let max_length = MAX_SUFFIX_LENGTH.min(self.max_string_length + MAX_EXTRA_LENGTH);
        let stage = self.scorer.progress.start_stage(max_length as u64);
        for _ in 0..=max_length {
            stage.advance(1)?;
            let distributions: Vec<_> =
                beam.par_iter().map(|entry| entry.2.compute_distribution()).collect();
            let bits = |parent: usize, outcome: usize| {
                beam[parent].0 - libm::log2(distributions[parent][outcome])
            };
            completions.extend(
                (0..beam.len()).map(|parent| (bits(parent, END as usize), beam[parent].1.clone())),
            );
            completions.sort_by(|a, b| a.0.total_cmp(&b.0));
            completions.truncate(candidate_count);
            let cutoff_bits =
                completions.get(candidate_count - 1).map_or(f64::INFINITY, |entry| entry.0);
            let expansions = (0..beam.len()).flat_map(|parent| {
                (1..=self.symbol_table.seen.len()).map(move |outcome| (parent, outcome))
            });
            let expansions =
                expansions.map(|(parent, outcome)| (bits(parent, outcome), parent, outcome));
            let mut expansions =
                Vec::from_iter(expansions.filter(|expansion| expansion.0 < cutoff_bits));
            let compare = |a: &(f64, usize, usize), b: &(f64, usize, usize)| {
                a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2)))
            };
            if expansions.len() > beam_width {
                expansions.select_nth_unstable_by(beam_width, compare);
                expansions.truncate(beam_width);
            }
            expansions.sort_unstable_by(compare);
            let extend_entry = |&(bits, parent, outcome): &(f64, usize, usize)| {
                let (_, mut suffix, mut state) = beam[parent].clone();
                suffix.push(self.symbol_table.seen[outcome - 1]);
                state.advance_without_counting(outcome as u32);
                (bits, suffix, state)
            };
            beam = expansions.iter().map(extend_entry).collect();
        }
        let strings =
            Vec::from_iter(completions.into_iter().map(|entry| format!("{prefix}{}", entry.1)));
        let mut ranked = self.rank(prefix, &strings)?;
        ranked.truncate(count);
        Ok(ranked)
    }

    /// Scores the `candidates` that start with `prefix`, and returns them best first.
    pub fn rank(&self, prefix: &str, candidates: &[impl AsRef<str>]) -> Result<Vec<Scored>> {
        let candidates = candidates.iter().map(AsRef::as_ref);
        let mut ranked = self
            .score(&Vec::from_iter(candidates.filter(|candidate| candidate.starts_with(prefix))))?;
        if ranked.is_empty() {
            let message =
                format!("no candidate starts with {}; write each in full", quote_text(prefix));
            return Err(Error::invalid(message));
        }
        let prefix_bits = self.read_prefix(prefix).0;
        ranked
            .iter_mut()
            .for_each(|scored| scored.probability = Some(libm::exp2(prefix_bits - scored.bits)));
        ranked.sort_by(|a, b| a.bits.total_cmp(&b.bits));
        Ok(ranked)
    }
}
