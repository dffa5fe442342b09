//! Builds an automaton from a prefix tree by merging states when that reduces the code length.

use crate::error::Result;
use crate::learn::Dirichlet;
use crate::learn::state_merging::{Merger, PrefixTree};
use crate::progress::Progress;

/// One search runs per threshold: a merge is rejected if any pair of states that it joins loses
/// more than this many bits. The sum over all pairs is insufficient, because paths from different
/// states soon converge, and their gains mask a difference near the root.
pub const REJECTION_THRESHOLDS: [f64; 3] = [2.0, 5.0, 12.0];

/// A pair of states can reject a merge only if each has at least this many visits.
const MIN_REJECTION_COUNT: u32 = 4;

/// The maximum number of counter comparisons and of red (final) states per search.
const MAX_COMPARISONS: u64 = 1 << 26;
const MAX_STATES: usize = 1 << 10;

/// For each state and outcome, the next state if the description specifies it.
pub type ExplicitTransitions = Vec<Option<u32>>;

/// Returns the transitions between the red states. The most frequent unresolved transition is
/// directed to the state with the largest gain in bits, or else to a new state.
pub fn merge_states(
    tree: PrefixTree,
    code: &Dirichlet,
    rejection_threshold: f64,
    progress: &Progress,
) -> Result<ExplicitTransitions> {
    let compute_gain = |a: &[u32], b: &[u32]| {
        let (mut gain_bits, mut totals) = (0.0, [0; 2]);
        for (&a, &b) in a.iter().zip(b) {
            totals = [totals[0] + a, totals[1] + b];
            if a.min(b) > 0 {
                gain_bits += code.compute_log_numerator(a + b)
                    - code.compute_log_numerator(a)
                    - code.compute_log_numerator(b);
            }
        }
        let [a, b] = totals;
        gain_bits += code.compute_log_denominator(a) + code.compute_log_denominator(b)
            - code.compute_log_denominator(a + b);
        if gain_bits < -rejection_threshold && a.min(b) >= MIN_REJECTION_COUNT {
            f64::NEG_INFINITY
        } else {
            gain_bits
        }
    };
    let (outcome_count, mut merger) = (tree.symbol_count(), Merger::new(tree));
    while merger.step_count() * (outcome_count as u64) < MAX_COMPARISONS
        && merger.red_states().len() < MAX_STATES
        && merger.advance(1, -rejection_threshold, &compute_gain)
    {
        progress.check_interrupted()?;
    }
    Ok(merger.build_transitions())
}
