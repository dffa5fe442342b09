//! Context-tree weighting over strings with a start and an end.
//!
//! A node's probability is ½ that of its own counts plus ½ the product of its children's.

mod overlay;

use std::ops::Range;

use rayon::prelude::*;

pub use self::overlay::CountOverlay;
use super::symbol_table::END;
use crate::learn::Dirichlet;
use crate::learn::ngrams::{Context, CountBuffer, NgramCounts, NgramLayout};
use crate::math::neg_log2_sum_exp2;

/// The maximum context length, and the maximum of symbols × depth: large sets get shallower trees.
const MAX_DEPTH: usize = 16;
const MAX_NODE_VISITS: usize = 1 << 27;

/// The total weight of the leaves' Dirichlet prior, for each tree. Small weights suit contexts that
/// allow few symbols.
const PRIOR_WEIGHTS: [f64; 3] = [3.0, 0.75, 0.1];

/// One value per tree.
pub type PerTree = [f64; PRIOR_WEIGHTS.len()];

/// The preceding outcomes, the latest in the highest bits. At the start of a string all are
/// [`END`].
pub type History = u128;

#[derive(Default)]
struct Node {
    /// One of the node's n-grams. Those of a leaf all have the same history.
    ngram: u128,
    children: Range<u32>,
    counts: Range<u32>,
    total: u32,
    /// log₂ of the ratio of the node's own probability to its children's.
    log2_odds: PerTree,
}

pub struct ContextTree {
    outcome_count: usize,
    layout: NgramLayout,
    codes: [Dirichlet; PRIOR_WEIGHTS.len()],
    nodes: Vec<Node>,
    /// (outcome, count), sorted within each node.
    counts: Vec<(u32, u32)>,
    bits: PerTree,
}

impl ContextTree {
    /// Builds the tree of `strings`, whose outcomes are in `1..outcome_count`.
    pub fn from_strings(strings: &[Vec<u32>], outcome_count: usize) -> Self {
        let field_width = (outcome_count - 1).bit_width() as usize;
        let symbol_count = strings.iter().map(|string| string.len() + 1).sum::<usize>();
        // The lowest 16 bits of an n-gram are reserved for an outcome or a depth.
        let depth = MAX_DEPTH.min(112 / field_width).min(MAX_NODE_VISITS / symbol_count.max(1));
        let codes = PRIOR_WEIGHTS.map(|weight| {
            Dirichlet::with_concentration(weight, outcome_count, symbol_count.min(1 << 12))
        });
        let (layout, nodes) = (NgramLayout { field_width, depth }, vec![Node::default()]);
        let (counts, bits) = Default::default();
        let mut tree = Self { outcome_count, layout, codes, nodes, counts, bits };
        let mut ngrams = Vec::with_capacity(symbol_count);
        for string in strings {
            string.iter().chain(&[END]).fold(0, |history, &outcome| {
                ngrams.push(history | History::from(outcome));
                tree.advance_history(history, outcome)
            });
        }
        ngrams.par_sort_unstable();
        let ngrams = NgramCounts::from_sorted(layout, ngrams);
        tree.bits = tree.build_subtree(0, &ngrams, &ngrams.root(), &mut CountBuffer::default());
        tree
    }

    /// Returns an empty tree, with contexts of at most `depth` outcomes.
    pub fn empty(outcome_count: usize, depth: usize) -> Self {
        let tree = Self::from_strings(&[], outcome_count);
        Self { layout: NgramLayout { depth: tree.layout.depth.min(depth), ..tree.layout }, ..tree }
    }

    pub fn outcome_count(&self) -> usize {
        self.outcome_count
    }

    /// Returns the name of each tree, and its code length for the set.
    pub fn code_lengths(&self) -> impl Iterator<Item = (String, f64)> {
        let name =
            |weight| format!("context trees of depth {}, leaf prior {weight}", self.layout.depth);
        PRIOR_WEIGHTS.map(name).into_iter().zip(self.bits)
    }

    /// Returns the history after `outcome`.
    pub fn advance_history(&self, history: History, outcome: u32) -> History {
        if outcome == END { 0 } else { self.layout.push_field(history, outcome) }
    }

    /// Builds node `index` and its descendants from `context`, and returns its code lengths.
    fn build_subtree(
        &mut self,
        index: usize,
        ngrams: &NgramCounts<u128>,
        context: &Context,
        buffer: &mut CountBuffer,
    ) -> PerTree {
        let successors = ngrams.count_successors(context, buffer);
        successors.sort_unstable();
        let counts = successors.iter().map(|&(_, count)| count);
        let node_bits = self.codes.each_ref().map(|code| code.compute_code_length(counts.clone()));
        let [first_ngram, last_ngram] = [<[_]>::first, <[_]>::last]
            .map(|get_ngram| get_ngram(ngrams.get_ngrams(context)).copied().unwrap_or(0));
        self.nodes[index] = Node {
            ngram: first_ngram,
            counts: self.counts.len() as u32..(self.counts.len() + successors.len()) as u32,
            total: counts.sum(),
            ..Node::default()
        };
        self.counts.extend_from_slice(successors);
        // With one history, every descendant has the same counts, so weighting changes nothing.
        if self.layout.truncate_history(first_ngram ^ last_ngram, self.layout.depth) == 0 {
            return node_bits;
        }
        let (first_child, mut child_bits) = (self.nodes.len(), PerTree::default());
        let children = Vec::from_iter(ngrams.iter_children(context));
        self.nodes.resize_with(first_child + children.len(), Node::default);
        self.nodes[index].children = first_child as u32..self.nodes.len() as u32;
        for (child_index, child) in (first_child..).zip(children) {
            let bits = self.build_subtree(child_index, ngrams, &child, buffer);
            child_bits.iter_mut().zip(bits).for_each(|(sum, bits)| *sum += bits);
        }
        self.nodes[index].log2_odds =
            std::array::from_fn(|tree| child_bits[tree] - node_bits[tree]);
        std::array::from_fn(|tree| 1.0 + neg_log2_sum_exp2([node_bits[tree], child_bits[tree]]))
    }

    fn get_counts(&self, node: &Node) -> &[(u32, u32)] {
        &self.counts[node.counts.start as usize..node.counts.end as usize]
    }
}
