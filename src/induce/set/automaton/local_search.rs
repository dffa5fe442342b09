//! Local search on total description length, to correct merges that were based on little data.

use super::{Automaton, END};
use crate::error::Result;
use crate::progress::Progress;

/// A change is first estimated on this many affected positions, with this lookahead from each.
const MAX_SAMPLED_POSITIONS: usize = 256;
const LOOKAHEAD: usize = 12;

/// A change is fully evaluated unless its estimated loss exceeds the maximum cost of a state.
const MAX_ESTIMATED_LOSS_BITS: f64 = 32.0;

/// The maximum number of symbols read, over all evaluations.
const MAX_SYMBOL_READS: usize = 1 << 26;

/// The transitions that an automaton takes on a text.
struct ExecutionTrace {
    /// For each transition, the positions where it is taken, and the code length of its outcome.
    positions: Vec<Vec<u32>>,
    bits: Vec<f32>,
}

impl Automaton {
    fn total_bits(&self) -> f64 {
        self.structure_bits + self.data_bits
    }

    fn trace_execution(&self, text: &[u32]) -> ExecutionTrace {
        let mut positions = vec![Vec::new(); self.next.len()];
        text.iter().zip(0..).fold(0, |state, (&outcome, position)| {
            positions[state as usize * self.outcome_count + outcome as usize].push(position);
            self.next_state(state, outcome)
        });
        let probability = |(edge, &count): (usize, _)| {
            self.code.compute_probability(count, self.totals[edge / self.outcome_count])
        };
        ExecutionTrace {
            positions,
            bits: self
                .counts
                .iter()
                .enumerate()
                .map(|entry| -libm::log2f(probability(entry) as f32))
                .collect(),
        }
    }

    /// Returns the extra bits to code `suffix` from `new_state` instead of `old_state`, until the
    /// paths converge.
    fn estimate_loss(
        &self,
        trace: &ExecutionTrace,
        suffix: &[u32],
        mut old_state: u32,
        mut new_state: u32,
    ) -> f64 {
        let mut loss = 0.0;
        for &outcome in suffix.iter().take(LOOKAHEAD) {
            if old_state == new_state {
                break;
            }
            let bits =
                |state: u32| trace.bits[state as usize * self.outcome_count + outcome as usize];
            loss += bits(new_state) - bits(old_state);
            (old_state, new_state) =
                (self.next_state(old_state, outcome), self.next_state(new_state, outcome));
        }
        loss.into()
    }

    /// Returns the best alternative target for `edges`, which all have the same target, or `None`
    /// if its estimated loss is too large.
    fn find_alternative_target(
        &self,
        trace: &ExecutionTrace,
        text: &[u32],
        edges: &[usize],
        read_count: &mut usize,
    ) -> Option<u32> {
        let count: usize = edges.iter().map(|&edge| trace.positions[edge].len()).sum();
        let (old_state, stride) =
            (self.next[*edges.first()?], count.div_ceil(MAX_SAMPLED_POSITIONS).max(1));
        let positions = edges.iter().flat_map(|&edge| &trace.positions[edge]).step_by(stride);
        let suffixes = Vec::from_iter(positions.map(|&position| &text[position as usize + 1..]));
        *read_count += suffixes.len() * self.totals.len() * LOOKAHEAD / 2;
        let alternatives =
            (0..self.totals.len() as u32).filter(|&new_state| new_state != old_state && count > 0);
        let losses = alternatives.map(|new_state| {
            (
                suffixes
                    .iter()
                    .map(|suffix| self.estimate_loss(trace, suffix, old_state, new_state))
                    .sum::<f64>(),
                new_state,
            )
        });
        losses
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|entry| entry.0 < MAX_ESTIMATED_LOSS_BITS)
            .map(|entry| entry.1)
    }

    /// Redirects all the transitions into one state, or a single transition, while that shortens
    /// the description of `text`. The newest states are tried first, as they have the least data.
    pub(super) fn run_local_search(mut self, text: &[u32], progress: &Progress) -> Result<Self> {
        let (mut trace, mut read_count, mut iteration, mut unchanged_count) =
            (self.trace_execution(text), 0, 0, 0);
        while unchanged_count < self.totals.len() + self.next.len() && read_count < MAX_SYMBOL_READS
        {
            progress.check_interrupted()?;
            let (state_count, edge_count) = (self.totals.len(), self.next.len());
            let mut selected_edges = match iteration % (state_count + edge_count) {
                rank if rank < state_count => {
                    read_count += edge_count;
                    Vec::from_iter(
                        (0..edge_count)
                            .filter(|&edge| self.next[edge] as usize == state_count - 1 - rank),
                    )
                }
                rank => vec![rank - state_count],
            };
            selected_edges
                .retain(|edge| edge % self.outcome_count != END as usize && self.counts[*edge] > 0);
            (iteration, unchanged_count) = (iteration + 1, unchanged_count + 1);
            let Some(target) =
                self.find_alternative_target(&trace, text, &selected_edges, &mut read_count)
            else {
                continue;
            };
            let mut transitions = self.transitions.clone();
            selected_edges.iter().for_each(|&edge| transitions[edge] = Some(target));
            let candidate =
                Self::from_transitions(transitions, text, self.code.clone(), self.outcome_count);
            read_count += text.len() + 16 * edge_count;
            if candidate.total_bits() < self.total_bits() - 1e-6 {
                (trace, unchanged_count) = (candidate.trace_execution(text), 0);
                self = candidate;
            }
        }
        Ok(self)
    }
}
