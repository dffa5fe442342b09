//! Greedy top-down construction of a decision tree.

mod partition;
mod predicate;
mod split;
mod subset;

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

pub use self::predicate::Predicate;
use self::split::{NodeRows, SplitCandidate};
use super::cost::compute_choice_bits;
use super::{Cost, Dirichlet};
use crate::data::Feature;
use crate::error::Result;
use crate::progress::Progress;

/// The maximum number of splits on a path from the root.
const MAX_DEPTH: usize = 256;

/// The minimum rows × features at which the split search runs in parallel.
const MIN_PARALLEL_WORK: usize = 1 << 16;

/// The split of an internal node.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeSplit {
    /// The index of the tested feature.
    pub feature: usize,
    pub predicate: Predicate,
    /// The code length of `feature` and `predicate`.
    pub bits: f64,
    /// The indices of the child nodes for true and for false.
    pub children: [usize; 2],
}

/// A tree node, with the statistics of the training rows that reach it.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The (class, row count) of each class that occurs at the node.
    pub counts: Box<[(u32, u32)]>,
    /// The cost of the labels if the node is a leaf.
    pub label_cost: Cost,
    /// The split, or `None` for a leaf.
    pub split: Option<NodeSplit>,
}

impl Node {
    pub fn row_count(&self) -> u32 {
        self.counts.iter().map(|entry| entry.1).sum()
    }
}

/// The training data and parameters for growing a tree.
#[derive(Clone, Copy)]
pub struct GrowthConfig<'a> {
    pub features: &'a [Feature],
    /// The target classes, with no missing values.
    pub classes: &'a Feature,
    /// A branch ends when it is pure, or after this many consecutive splits that do not reduce the
    /// total code length.
    pub max_unprofitable_splits: usize,
    /// At nodes with many rows, features are compared on at most this many thresholds, evenly
    /// spaced in rank, and only the best feature's threshold is refined. Must be at least 16.
    pub bucket_count: u32,
    /// The (seed, feature count) for random feature sampling at each node, if enabled.
    pub feature_sampling: Option<(u64, usize)>,
    pub progress: &'a Progress,
}

/// An overgrown tree, to be pruned or weighted.
#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
    class_count: usize,
    code: Dirichlet,
}

struct TreeBuilder<'a> {
    config: GrowthConfig<'a>,
    tree: Tree,
    /// The feature indices, in the order of the latest sampling.
    feature_order: Vec<usize>,
    rng: Option<ChaCha8Rng>,
    /// The index of each class among the classes at the current node.
    local_class_indices: Vec<u32>,
}

impl Tree {
    /// Grows a tree on `rows` of the features. The rows may be in any order.
    pub fn grow(config: GrowthConfig, rows: Vec<u32>) -> Result<Self> {
        let class_count = config.classes.missing_code() as usize;
        let mut builder = TreeBuilder {
            config,
            tree: Self {
                nodes: Vec::new(),
                class_count,
                code: Dirichlet::new(class_count, rows.len()),
            },
            feature_order: (0..config.features.len()).collect(),
            rng: config
                .feature_sampling
                .map(|sampling_config| ChaCha8Rng::seed_from_u64(sampling_config.0)),
            local_class_indices: vec![0; class_count],
        };
        builder.grow_subtree(rows, 0, 0)?;
        Ok(builder.tree)
    }

    /// The nodes. The first is the root, and parents precede their children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The adaptive code for the labels of a leaf.
    pub fn code(&self) -> &Dirichlet {
        &self.code
    }

    /// Returns the probability of each class at `node`. All are positive.
    pub fn compute_probabilities(&self, node: usize) -> Vec<f64> {
        let mut counts = vec![0; self.class_count];
        self.nodes[node].counts.iter().for_each(|&(class, count)| counts[class as usize] = count);
        self.code.compute_probabilities(&counts)
    }

    /// Returns the child of `node` for a row, or `None` at a leaf. `value` gives each feature's
    /// value as in [`Feature::extract_values`]. If the predicate is undefined for it, the larger
    /// child is used.
    #[inline]
    pub fn find_child(&self, node: usize, value: impl Fn(usize) -> f64) -> Option<usize> {
        let NodeSplit { feature, predicate, children, .. } = self.nodes[node].split.as_ref()?;
        let is_first_child_larger =
            || self.nodes[children[0]].row_count() >= self.nodes[children[1]].row_count();
        Some(
            children[usize::from(
                !predicate.evaluate(value(*feature)).unwrap_or_else(is_first_child_larger),
            )],
        )
    }
}

impl TreeBuilder<'_> {
    /// Adds the node for `rows` and its subtree, below `unprofitable_count` consecutive
    /// unprofitable splits.
    fn grow_subtree(
        &mut self,
        rows: Vec<u32>,
        depth: usize,
        unprofitable_count: usize,
    ) -> Result<usize> {
        self.config.progress.check_interrupted()?;
        let (index, (counts, classes)) = (self.tree.nodes.len(), self.count_classes(&rows));
        let label_cost = self.tree.code.compute_cost(counts.iter().map(|entry| entry.1));
        let class_sizes = Vec::from_iter(counts.iter().map(|entry| entry.1));
        self.tree.nodes.push(Node { counts, label_cost, split: None });
        if class_sizes.len() < 2
            || depth == MAX_DEPTH
            || unprofitable_count == self.config.max_unprofitable_splits
        {
            return Ok(index);
        }
        let (code, bucket_count) = (&self.tree.code, self.config.bucket_count);
        let node_rows =
            NodeRows { rows: &rows, classes: &classes, counts: &class_sizes, code, bucket_count };
        let splits =
            find_splits(&node_rows, self.config, &mut self.feature_order, self.rng.as_mut());
        // Only the features that vary at this node can be split on.
        let feature_bits = compute_choice_bits(splits.len());
        let best = splits.into_iter().min_by(|a, b| a.1.total_bits.total_cmp(&b.1.total_bits));
        let Some((feature, mut candidate)) = best else { return Ok(index) };
        let (predicate, results) =
            node_rows.finalize_split(&self.config.features[feature], &mut candidate);
        let [true_rows, false_rows] = partition_rows(rows, results);
        drop(classes);
        let is_profitable = 2.0 + feature_bits + candidate.total_bits < label_cost.total();
        let unprofitable_count = if is_profitable { 0 } else { unprofitable_count + 1 };
        let children = [
            self.grow_subtree(true_rows, depth + 1, unprofitable_count)?,
            self.grow_subtree(false_rows, depth + 1, unprofitable_count)?,
        ];
        let bits = feature_bits + candidate.predicate_bits;
        self.tree.nodes[index].split = Some(NodeSplit { feature, predicate, bits, children });
        Ok(index)
    }

    /// Returns the (class, count) pairs of `rows`, and each row's class as an index into those
    /// pairs.
    fn count_classes(&mut self, rows: &[u32]) -> (Box<[(u32, u32)]>, Vec<u32>) {
        let codes = &self.config.classes.codes;
        let mut classes = Vec::from_iter(rows.iter().map(|&row| codes[row as usize]));
        self.local_class_indices.fill(0);
        classes.iter().for_each(|&class| self.local_class_indices[class as usize] += 1);
        let counts = Box::from_iter(
            (0..).zip(self.local_class_indices.iter().copied()).filter(|entry| entry.1 > 0),
        );
        counts
            .iter()
            .zip(0..)
            .for_each(|(entry, index)| self.local_class_indices[entry.0 as usize] = index);
        classes.iter_mut().for_each(|class| *class = self.local_class_indices[*class as usize]);
        (counts, classes)
    }
}

/// Returns the best split of each feature that varies in `node_rows`, or of as many as `config`
/// samples.
fn find_splits(
    node_rows: &NodeRows,
    config: GrowthConfig,
    feature_order: &mut [usize],
    rng: Option<&mut ChaCha8Rng>,
) -> Vec<(usize, SplitCandidate)> {
    let evaluate_feature =
        |&feature: &usize| Some((feature, node_rows.find_split(&config.features[feature])?));
    let Some(((_, sample_size), rng)) = config.feature_sampling.zip(rng) else {
        return match node_rows.rows.len() * feature_order.len() {
            ..MIN_PARALLEL_WORK => feature_order.iter().filter_map(evaluate_feature).collect(),
            _ => feature_order.par_iter().filter_map(evaluate_feature).collect(),
        };
    };
    let sampled_features = (0..feature_order.len()).map(|index| {
        feature_order.swap(index, index + rng.next_u32() as usize % (feature_order.len() - index));
        feature_order[index]
    });
    sampled_features.filter_map(|feature| evaluate_feature(&feature)).take(sample_size).collect()
}

/// Partitions `rows` into those whose result is true and the others. The loop is branchless.
fn partition_rows(mut rows: Vec<u32>, results: Vec<bool>) -> [Vec<u32>; 2] {
    let (mut false_rows, mut true_count) = (vec![0; rows.len()], 0);
    for (index, is_true) in results.into_iter().enumerate() {
        let row = rows[index];
        (rows[true_count], false_rows[index - true_count]) = (row, row);
        true_count += usize::from(is_true);
    }
    false_rows.truncate(rows.len() - true_count);
    false_rows.shrink_to_fit();
    rows.truncate(true_count);
    [rows, false_rows]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Table;

    #[test]
    fn bucketed_search_finds_the_exact_threshold() {
        for cut in [20, 1234, 4096, 4970] {
            let build_column =
                |cell: &dyn Fn(u32) -> u32| (0..5000).map(|row| cell(row).to_string()).collect();
            let columns =
                [("x", build_column(&|row| row)), ("y", build_column(&|row| (row >= cut).into()))];
            let table = Table::from_columns(&columns).unwrap();
            let config = GrowthConfig {
                features: &[Feature::from_numeric_column(&table, 0).unwrap()],
                classes: &Feature::from_categorical_column(&table, 1),
                max_unprofitable_splits: 1,
                bucket_count: 32,
                feature_sampling: None,
                progress: &Progress::default(),
            };
            let tree = Tree::grow(config, (0..5000).collect()).unwrap();
            let expected =
                Predicate::LessOrEqual { threshold: f64::from(cut) - 0.5, missing_result: None };
            assert_eq!(tree.nodes()[0].split.as_ref().unwrap().predicate, expected);
        }
    }
}
