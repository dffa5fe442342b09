//! Decision trees, with all their prunings mixed by context-tree weighting.

use std::ops::Range;

use rayon::prelude::*;

use super::base::BaseClassifier;
use crate::data::shuffle_indices;
use crate::error::Result;
use crate::induce::classify::columns::{Sample, TrainingSet};
use crate::learn::tree::{GrowthConfig, Tree};
use crate::math::neg_log2_sum_exp2;
use crate::progress::Progress;

/// The maximum number of consecutive splits that do not reduce the code length before a branch
/// ends.
const MAX_UNPROFITABLE_SPLITS: usize = 4;

/// The number of candidate thresholds per column. More find slightly better splits, but are slower.
const BUCKET_COUNT: u32 = 32;

/// The number of trees in a forest, and the maximum number of training rows per tree.
const TREE_COUNT: u64 = 16;
const MAX_ROWS: usize = 1 << 15;

/// The path length, in nodes, for which capacity is preallocated.
const TYPICAL_DEPTH: usize = 24;

/// A node with no more than this weight on its path gets no per-class terms.
const MIN_NODE_WEIGHT: f64 = 1e-4;

/// A node's contribution to the class probabilities of the rows that reach it.
#[derive(Clone)]
struct NodeContribution {
    /// The term added to every class.
    uniform: f32,
    /// The terms added to individual classes, as a range of [`WeightedTree::class_terms`].
    class_terms: Range<u32>,
}

/// A tree in which each node is a leaf or a split with equal prior probability.
pub struct WeightedTree {
    tree: Tree,
    contributions: Vec<NodeContribution>,
    class_terms: Vec<(u32, f32)>,
    bits: f64,
}

impl WeightedTree {
    /// Fits a tree to all rows, with each split's description included in the code length. Returns
    /// `None` if there are no numeric or categorical features.
    pub fn fit(training: &TrainingSet, progress: &Progress) -> Result<Option<Self>> {
        let rows = (0..training.row_indices.len() as u32).collect();
        let grow =
            || Ok(Self::from_tree(Tree::grow(create_tree_options(training, progress), rows)?, 1.0));
        (!training.columns.features.is_empty()).then(grow).transpose()
    }

    /// Weights the prunings of `tree`. Each split's description length is multiplied by
    /// `split_cost_scale`.
    fn from_tree(tree: Tree, split_cost_scale: f64) -> Self {
        // For each node: the code length of its subtree, and the posterior probability of a leaf.
        let mut subtrees = vec![(0.0, 1.0); tree.nodes().len()];
        for (index, node) in tree.nodes().iter().enumerate().rev() {
            let leaf_bits = 1.0 + node.label_cost.total();
            let split_bits = node.split.as_ref().map_or(f64::INFINITY, |split| {
                1.0 + split_cost_scale * split.bits
                    + subtrees[split.children[0]].0
                    + subtrees[split.children[1]].0
            });
            let bits = neg_log2_sum_exp2([leaf_bits, split_bits]);
            subtrees[index] = (bits, libm::exp2(bits - leaf_bits).min(1.0));
        }
        let (mut path_weights, mut contributions, mut class_terms) =
            (vec![1.0; subtrees.len()], Vec::new(), Vec::new());
        for (index, node) in tree.nodes().iter().enumerate() {
            let (weight, split_probability) =
                (path_weights[index] * subtrees[index].1, 1.0 - subtrees[index].1);
            for child in node.split.iter().flat_map(|split| split.children) {
                path_weights[child] = path_weights[index] * split_probability;
            }
            let (start, row_count) = (class_terms.len() as u32, node.row_count());
            let weighted_probability =
                |count| weight * tree.code().compute_probability(count, row_count);
            let counts = node.counts.iter().filter(|_| weight > MIN_NODE_WEIGHT);
            class_terms.extend(counts.map(|&(class, count)| {
                (class, (weighted_probability(count) - weighted_probability(0)) as f32)
            }));
            contributions.push(NodeContribution {
                uniform: weighted_probability(0) as f32,
                class_terms: start..class_terms.len() as u32,
            });
        }
        Self { bits: subtrees[0].0, tree, contributions, class_terms }
    }

    /// Returns −log₂ Σ 2^−(a pruning's description length + the labels' code length given it).
    pub fn bits(&self) -> f64 {
        self.bits
    }

    pub fn predict(&self, sample: &Sample, class_count: usize) -> Vec<f64> {
        predict_mean(std::slice::from_ref(self), sample, class_count)
    }
}

/// Returns the mean class probabilities of `trees`, or the uniform distribution if there are none.
fn predict_mean(trees: &[WeightedTree], sample: &Sample, class_count: usize) -> Vec<f64> {
    // The traversals are interleaved, so that their cache misses overlap.
    let (mut visited, mut cursor) = (Vec::with_capacity(TYPICAL_DEPTH * trees.len()), 0);
    visited.extend(trees.iter().map(|tree| (tree, 0)));
    while let Some(&(weighted_tree, node)) = visited.get(cursor) {
        visited.extend(
            weighted_tree
                .tree
                .find_child(node, |feature| sample.values[feature])
                .map(|next| (weighted_tree, next)),
        );
        cursor += 1;
    }
    let (mut sums, mut uniform) = (vec![0.0; class_count], 0.0);
    for (tree, node) in visited {
        let contribution = &tree.contributions[node];
        uniform += f64::from(contribution.uniform);
        for &(class, term) in &tree.class_terms
            [contribution.class_terms.start as usize..contribution.class_terms.end as usize]
        {
            sums[class as usize] += f64::from(term);
        }
    }
    sums.iter_mut().for_each(|sum| *sum += uniform.max(f64::EPSILON));
    let total: f64 = sums.iter().sum();
    sums.iter_mut().for_each(|sum| *sum /= total);
    sums
}

fn create_tree_options<'a>(training: &'a TrainingSet, progress: &'a Progress) -> GrowthConfig<'a> {
    let (features, labels) = (&training.columns.features, training.classes);
    GrowthConfig {
        features,
        classes: labels,
        max_unprofitable_splits: MAX_UNPROFITABLE_SPLITS,
        bucket_count: BUCKET_COUNT,
        feature_sampling: None,
        progress,
    }
}

/// A random forest. Each refit grows the trees on random subsets of the earlier rows, with random
/// columns at each node. The splits depend only on earlier rows, so they cost no bits.
pub struct Forest {
    class_count: usize,
    trees: Vec<WeightedTree>,
}

impl Forest {
    pub fn new(class_count: usize) -> Self {
        Self { class_count, trees: Vec::new() }
    }
}

impl BaseClassifier for Forest {
    fn name(&self) -> String {
        "forest of weighted trees".into()
    }

    fn min_rows_before_pruning(&self) -> usize {
        usize::MAX
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        predict_mean(&self.trees, sample, self.class_count).into_iter().map(libm::log).collect()
    }

    fn refit(
        &mut self,
        training: &TrainingSet,
        seen_count: usize,
        progress: &Progress,
    ) -> Result<()> {
        let features_per_split = 1 + 3 * training.columns.features.len().isqrt() / 2;
        let grow = |seed| {
            let indices = shuffle_indices(seen_count, seed, |_| ()).into_iter();
            let indices = indices.take((2 * seen_count).div_ceil(3).min(MAX_ROWS));
            let mut rows = Vec::from_iter(indices.map(|index| training.row_indices[index] as u32));
            // Sorting into table order makes the lookups faster.
            rows.sort_unstable();
            let options = GrowthConfig {
                feature_sampling: Some((seed, features_per_split)),
                ..create_tree_options(training, progress)
            };
            Ok(WeightedTree::from_tree(Tree::grow(options, rows)?, 0.0))
        };
        self.trees.clear();
        self.trees = (0..TREE_COUNT).into_par_iter().map(grow).collect::<Result<_>>()?;
        Ok(())
    }
}
