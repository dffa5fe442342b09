//! The code lengths and predictions of every context of a sequence.

use super::outcomes::Outcomes;
use crate::data::Sequence;
use crate::error::Result;
use crate::learn::cost::compute_choice_bits;
use crate::learn::ngrams::{Context, CountBuffer, NgramCounts, NgramLayout};
use crate::learn::{Cost, Dirichlet};
use crate::math::neg_log2_sum_exp2;

/// The maximum context length.
pub const MAX_DEPTH: usize = 31;

/// The history field for a position before the start of the sequence. Any other field is an outcome
/// index plus 1.
const START: u32 = 0;

/// The contexts of a sequence, with an adaptive code for the successors of each.
pub struct Contexts {
    pub outcomes: Outcomes,
    ngrams: NgramCounts<u64>,
    code: Dirichlet,
}

impl Contexts {
    /// Builds the contexts of up to `depth` symbols, or as many as fit in an n-gram.
    pub fn from_sequence(sequence: &Sequence, depth: usize) -> Result<Self> {
        let outcomes = Outcomes::from_sequence(sequence)?;
        let field_width = outcomes.count().bit_width() as usize;
        let depth = depth.min(64 / field_width - 1).min(MAX_DEPTH).min(sequence.len() - 1);
        let (layout, mut history) = (NgramLayout { field_width, depth }, 0);
        let pack_ngram = |index| {
            let ngram = history | index as u64;
            history = layout.push_field(history, index as u32 + 1);
            ngram
        };
        let mut ngrams: Vec<u64> = outcomes.find_indices(sequence).map(pack_ngram).collect();
        ngrams.sort_unstable();
        let code = Dirichlet::new(outcomes.count(), sequence.len().min(1 << 12));
        Ok(Self { outcomes, ngrams: NgramCounts::from_sorted(layout, ngrams), code })
    }

    /// The maximum context length.
    pub fn depth(&self) -> usize {
        self.ngrams.depth()
    }

    /// The empty context.
    pub fn root(&self) -> Context {
        self.ngrams.root()
    }

    /// Returns the cost of the symbols after `context`, their count, and whether they are all
    /// equal.
    pub fn compute_cost(&self, context: &Context, buffer: &mut CountBuffer) -> (Cost, u32, bool) {
        let successors = self.ngrams.count_successors(context, buffer);
        let counts = successors.iter().map(|&(_, count)| count);
        let (mut cost, count) = (self.code.compute_cost(counts.clone()), counts.sum());
        // A context seen once costs exactly the uniform code length. On uniform noise over a large
        // alphabet, high orders would therefore beat order 0, unless order 0 is mixed with the
        // uniform distribution.
        if context.depth == 0 && self.outcomes.count() > 2 {
            let uniform_bits = f64::from(count) * compute_choice_bits(self.outcomes.count());
            cost =
                Cost::from_total(1.0 + neg_log2_sum_exp2([cost.total(), uniform_bits]), cost.data);
        }
        (cost, count, successors.len() == 1)
    }

    /// Returns the code length of the symbol, if any, whose entire history is `context`. Longer
    /// contexts do not cover that symbol.
    pub fn compute_initial_symbol_bits(&self, context: &Context) -> f64 {
        let is_initial = self.ngrams.get_field(context, context.depth) == START;
        if is_initial { compute_choice_bits(self.outcomes.count()) } else { 0.0 }
    }

    /// Returns the observed contexts that extend `context` by one symbol.
    pub fn iter_children(&self, context: &Context) -> impl Iterator<Item = Context> + use<'_> {
        let children = self.ngrams.iter_children(context);
        children.filter(|child| self.ngrams.get_field(child, child.depth - 1) != START)
    }

    /// Returns the outcome index in `context` at `offset` positions before its most recent symbol.
    pub fn get_outcome(&self, context: &Context, offset: usize) -> usize {
        self.ngrams.get_field(context, offset) as usize - 1
    }

    /// Returns the probability of each outcome after `context`.
    pub fn compute_probabilities(&self, context: &Context) -> Vec<f64> {
        let mut counts = vec![0; self.outcomes.count()];
        for (outcome, count) in self.ngrams.iter_successors(context) {
            counts[outcome as usize] += count;
        }
        self.code.compute_probabilities(&counts)
    }

    /// Formats `context`, oldest symbol first.
    pub fn format_context(&self, context: &Context) -> String {
        self.outcomes.format_symbols(
            (0..context.depth).rev().map(|offset| self.get_outcome(context, offset)),
        )
    }

    /// Formats the transition table row of `context`.
    pub fn format_rule(&self, context: &Context) -> String {
        let count: u32 = self.ngrams.iter_successors(context).map(|entry| entry.1).sum();
        let probabilities =
            self.outcomes.format_probabilities(&self.compute_probabilities(context));
        match context.depth {
            0 => format!("always: {probabilities}"),
            _ => format!("after {}: {probabilities}  (seen {count})", self.format_context(context)),
        }
    }
}
