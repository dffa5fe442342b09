//! The optimal subtree of each size, for any tree whose cost is a sum over its nodes.

use std::rc::Rc;

use super::candidate::compute_size_bucket;
use super::{Cost, Criterion};

/// A node of a grown tree. The root is node 0.
pub(super) trait PrunableNode {
    /// Returns the cost of the node as a leaf.
    fn leaf_cost(&self) -> Cost;

    /// Returns the code length of the node's split.
    fn split_bits(&self) -> f64;

    /// Returns the indices of the child nodes.
    fn children(&self) -> &[usize];
}

/// A subtree with the same root.
#[derive(Clone, Debug)]
pub(super) struct Pruning {
    pub leaf_count: usize,
    pub cost: Cost,
    /// The indices of the internal nodes, sorted.
    internal_nodes: Vec<usize>,
}

impl Pruning {
    pub fn is_internal(&self, node: usize) -> bool {
        self.internal_nodes.binary_search(&node).is_ok()
    }
}

/// A persistent set of internal nodes, with structural sharing.
enum NodeSet {
    Singleton(usize),
    Union(Rc<NodeSet>, Rc<NodeSet>),
}

#[derive(Clone)]
struct PartialPruning {
    leaf_count: usize,
    cost: Cost,
    internal_nodes: Option<Rc<NodeSet>>,
}

struct Pruner<'a, N> {
    nodes: &'a [N],
    criterion: Criterion,
    max_leaves: usize,
}

impl<N: PrunableNode> Pruner<'_, N> {
    /// Keeps the best of `options` in each [size bucket](compute_size_bucket).
    fn keep_best_per_bucket<T>(
        &self,
        options: impl Iterator<Item = (usize, Cost, T)>,
    ) -> Vec<(usize, Cost, T)> {
        let mut best: Vec<Option<(usize, Cost, T)>> = Vec::new();
        for option in options.filter(|option| option.0 <= self.max_leaves) {
            let bucket = compute_size_bucket(option.0);
            best.resize_with(best.len().max(bucket + 1), || None);
            if best[bucket]
                .as_ref()
                .is_none_or(|current| self.criterion.compare(option.1, current.1).is_lt())
            {
                best[bucket] = Some(option);
            }
        }
        best.into_iter().flatten().collect()
    }

    fn join_prunings(
        &self,
        left: &[PartialPruning],
        right: &[PartialPruning],
    ) -> Vec<PartialPruning> {
        let pairs = left.iter().flat_map(|a| {
            right.iter().map(move |b| (a.leaf_count + b.leaf_count, a.cost + b.cost, (a, b)))
        });
        let join = |(leaf_count, cost, (a, b)): (_, _, (&PartialPruning, &PartialPruning))| {
            let internal_nodes = match (a.internal_nodes.clone(), b.internal_nodes.clone()) {
                (Some(a), Some(b)) => Some(Rc::new(NodeSet::Union(a, b))),
                (a, b) => a.or(b),
            };
            PartialPruning { leaf_count, cost, internal_nodes }
        };
        self.keep_best_per_bucket(pairs).into_iter().map(join).collect()
    }

    /// Returns the best prunings of the forest rooted at `nodes`, joined by bisection to keep the
    /// sets shallow.
    fn prune_forest(&self, nodes: &[usize]) -> Vec<PartialPruning> {
        let &[index] = nodes else {
            let (left, right) = nodes.split_at(nodes.len() / 2);
            return self.join_prunings(&self.prune_forest(left), &self.prune_forest(right));
        };
        let node = &self.nodes[index];
        let leaf = PartialPruning { leaf_count: 1, cost: node.leaf_cost(), internal_nodes: None };
        if node.children().is_empty() {
            return vec![leaf];
        }
        let internal_nodes = Some(Rc::new(NodeSet::Singleton(index)));
        let split =
            PartialPruning { leaf_count: 0, cost: Cost::model(node.split_bits()), internal_nodes };
        let options = [leaf]
            .into_iter()
            .chain(self.join_prunings(&[split], &self.prune_forest(node.children())));
        self.keep_best_per_bucket(
            options.map(|pruning| (pruning.leaf_count, pruning.cost, pruning)),
        )
        .into_iter()
        .map(|option| option.2)
        .collect()
    }
}

/// Returns the optimal subtree for each leaf count up to 64, good subtrees for larger counts, and
/// the overall optimum.
pub(super) fn find_prunings(
    nodes: &[impl PrunableNode],
    criterion: Criterion,
    max_leaves: Option<usize>,
) -> Vec<Pruning> {
    let pruner = Pruner { nodes, criterion, max_leaves: max_leaves.unwrap_or(usize::MAX) };
    let to_pruning = |PartialPruning { leaf_count, cost, internal_nodes: set }| {
        let (mut internal_nodes, mut pending) = (Vec::new(), Vec::from_iter(set.as_deref()));
        while let Some(set) = pending.pop() {
            match set {
                NodeSet::Singleton(node) => internal_nodes.push(*node),
                NodeSet::Union(a, b) => pending.extend([&**a, &**b]),
            }
        }
        internal_nodes.sort_unstable();
        Pruning { leaf_count, cost, internal_nodes }
    };
    pruner.prune_forest(&[0]).into_iter().map(to_pruning).collect()
}
