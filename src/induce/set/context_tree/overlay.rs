//! Prediction and count updates for new strings, without modifying the shared tree.

use std::collections::HashMap;

use super::{ContextTree, History, Node, PerTree};

/// The updates since the training set: for each depth and context, its total, its log odds and its
/// count of each outcome.
#[derive(Clone, Default)]
pub struct CountOverlay {
    nodes: HashMap<History, (u32, PerTree)>,
    counts: HashMap<(History, u32), u32>,
}

/// A node on the path from the root to a context.
struct PathNode {
    count: u32,
    total: u32,
    log2_odds: PerTree,
}

impl ContextTree {
    /// Returns the key of a node in [`CountOverlay`].
    fn compute_key(&self, history: History, depth: usize) -> History {
        self.layout.truncate_history(history, depth) | depth as History
    }

    /// Returns the child of `node`, at `depth`, on the path to `history`. A leaf represents all of
    /// its descendants.
    fn find_child<'a>(
        &'a self,
        node: &'a Node,
        history: History,
        depth: usize,
    ) -> Option<&'a Node> {
        let children = match &self.nodes[node.children.start as usize..node.children.end as usize] {
            [] => std::slice::from_ref(node),
            children => children,
        };
        let position = children
            .binary_search_by_key(&self.layout.truncate_history(history, depth), |child| {
                self.layout.truncate_history(child.ngram, depth)
            });
        position.ok().map(|index| &children[index])
    }

    /// Returns the nonempty nodes from the root to `history`, with their counts of `outcome`.
    fn collect_path(
        &self,
        overlay: &CountOverlay,
        history: History,
        outcome: u32,
    ) -> Vec<PathNode> {
        let (mut path, mut node) = (Vec::with_capacity(self.layout.depth + 1), self.nodes.first());
        let mut is_in_overlay = true;
        for depth in 0..=self.layout.depth {
            node = node.and_then(|parent| {
                if depth == 0 { Some(parent) } else { self.find_child(parent, history, depth) }
            });
            let key = self.compute_key(history, depth);
            let mut path_node = PathNode { count: 0, total: 0, log2_odds: PerTree::default() };
            if let Some(node) = node {
                let counts = self.get_counts(node);
                path_node.count = counts
                    .binary_search_by_key(&outcome, |entry| entry.0)
                    .map_or(0, |entry| counts[entry].1);
                (path_node.total, path_node.log2_odds) = (node.total, node.log2_odds);
            }
            match is_in_overlay.then(|| overlay.nodes.get(&key)).flatten() {
                Some(&(total, log2_odds)) => {
                    path_node.count += overlay.counts.get(&(key, outcome)).unwrap_or(&0);
                    (path_node.total, path_node.log2_odds) = (total, log2_odds);
                }
                None if node.is_none() => break,
                None => is_in_overlay = false,
            }
            path.push(path_node);
        }
        path
    }

    /// Returns each tree's probability of the outcome counted in `path`. Calls `on_ratio` with the
    /// depth, the tree, and the ratio of each node's own probability to that of its descendants.
    fn mix_path(&self, path: &[PathNode], mut on_ratio: impl FnMut(usize, usize, f64)) -> PerTree {
        std::array::from_fn(|tree| {
            let mut probability = 1.0 / self.outcome_count as f64;
            for (depth, path_node) in path.iter().enumerate().rev() {
                let node_probability =
                    self.codes[tree].compute_probability(path_node.count, path_node.total);
                let odds = match path_node.log2_odds[tree] {
                    _ if depth == self.layout.depth => {
                        probability = node_probability;
                        continue;
                    }
                    0.0 => 1.0,
                    bits => libm::exp2(bits.clamp(-64.0, 64.0)),
                };
                on_ratio(depth, tree, node_probability / probability);
                probability = (odds * node_probability + probability) / (odds + 1.0);
            }
            probability
        })
    }

    /// Returns each tree's probability of `outcome` after `history`.
    pub fn predict(&self, overlay: &CountOverlay, history: History, outcome: u32) -> PerTree {
        self.mix_path(&self.collect_path(overlay, history, outcome), |_, _, _| {})
    }

    /// Like [`predict`](Self::predict), and then counts `outcome` in `overlay`.
    pub fn update(&self, overlay: &mut CountOverlay, history: History, outcome: u32) -> PerTree {
        let path = self.collect_path(overlay, history, outcome);
        let mut nodes =
            Vec::from_iter(path.iter().map(|path_node| (path_node.total + 1, path_node.log2_odds)));
        let probabilities =
            self.mix_path(&path, |depth, tree, ratio| nodes[depth].1[tree] += libm::log2(ratio));
        nodes.resize(self.layout.depth + 1, (1, PerTree::default()));
        for (depth, node) in nodes.into_iter().enumerate() {
            let key = self.compute_key(history, depth);
            overlay.nodes.insert(key, node);
            *overlay.counts.entry((key, outcome)).or_default() += 1;
        }
        probabilities
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::induce::set::symbol_table::END;

    /// Equation 7: a string's probability is the ratio of the set's probabilities with and without
    /// it.
    #[test]
    fn incremental_code_length_equals_batch_code_length() {
        let mut set: Vec<Vec<u32>> = Vec::new();
        for seed in 0..40u32 {
            let string = Vec::from_iter(
                (0..seed * 7 % 23).map(|index| 1 + (index * index / 3 + seed / 9) % 3),
            );
            let (tree, mut overlay) = (ContextTree::from_strings(&set, 5), CountOverlay::default());
            let (mut bits, mut history) = (tree.bits, 0);
            for &outcome in string.iter().chain(&[END]) {
                let probabilities = tree.update(&mut overlay, history, outcome);
                bits.iter_mut()
                    .zip(probabilities)
                    .for_each(|(bits, probability)| *bits -= probability.log2());
                history = tree.advance_history(history, outcome);
            }
            set.push(string);
            for (incremental, batch) in
                bits.into_iter().zip(ContextTree::from_strings(&set, 5).bits)
            {
                assert!((incremental - batch).abs() < 1e-8, "{incremental} and {batch} at {seed}");
            }
        }
    }
}
