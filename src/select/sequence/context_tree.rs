//! The optimal context tree (Willems, Shtarkov and Tjalkens's context-tree maximising).

use std::fmt::Write;
use std::sync::OnceLock;

use super::contexts::{Contexts, MAX_DEPTH};
use crate::error::Result;
use crate::learn::ngrams::{Context, CountBuffer};
use crate::progress::Stage;
use crate::select::family::{format_count, format_listing, quote_dot_string};
use crate::select::pruning::{PrunableNode, Pruning, find_prunings};
use crate::select::{Candidate, Cost, Data, Family, Models, Prediction, Problem, Proposal};

/// A context that precedes at least 1 / `FREQUENT_CONTEXT_RATIO` of the symbols is split even if
/// that increases the total, to show overfitting.
const FREQUENT_CONTEXT_RATIO: usize = 64;

/// Trees of the observed contexts, coded with one bit per node and an adaptive code at each leaf.
pub struct ContextTrees;

struct Node {
    context: Context,
    leaf_cost: Cost,
    split_bits: f64,
    children: Vec<usize>,
    probabilities: OnceLock<Vec<f64>>,
}

impl PrunableNode for Node {
    fn leaf_cost(&self) -> Cost {
        self.leaf_cost
    }

    fn split_bits(&self) -> f64 {
        self.split_bits
    }

    fn children(&self) -> &[usize] {
        &self.children
    }
}

struct TreeBuilder<'a> {
    contexts: &'a Contexts,
    /// Has a step for each symbol, which is complete once its deepest context has been visited.
    stage: &'a Stage<'a>,
    completed_step_count: u64,
    nodes: Vec<Node>,
    buffer: CountBuffer,
}

impl TreeBuilder<'_> {
    /// Adds `context` and the extensions that can reduce the cost, and returns its minimum total.
    fn grow_subtree(&mut self, context: Context) -> Result<f64> {
        let initial_step_count = self.completed_step_count;
        let (contexts, index) = (self.contexts, self.nodes.len());
        let (cost, count, is_deterministic) = contexts.compute_cost(&context, &mut self.buffer);
        let leaf_cost = cost + Cost::model(1.0);
        let can_split = !is_deterministic && context.depth < contexts.depth();
        let split_bits =
            if can_split { 1.0 + contexts.compute_initial_symbol_bits(&context) } else { 0.0 };
        let extensions = can_split.then(|| contexts.iter_children(&context)).into_iter().flatten();
        let (children, probabilities) = Default::default();
        self.nodes.push(Node { context, leaf_cost, split_bits, children, probabilities });
        let is_frequent =
            count as usize * FREQUENT_CONTEXT_RATIO >= contexts.outcomes.sequence_length;
        let mut split_total = if can_split { split_bits } else { f64::INFINITY };
        for child in extensions {
            let child_index = self.nodes.len();
            self.nodes[index].children.push(child_index);
            split_total += self.grow_subtree(child)?;
            if split_total >= leaf_cost.total() && !is_frequent {
                self.nodes.truncate(index + 1);
                self.nodes[index].children.clear();
                break;
            }
        }
        let step_count =
            (initial_step_count + u64::from(count)).saturating_sub(self.completed_step_count);
        self.completed_step_count += step_count;
        self.stage.advance(step_count)?;
        Ok(split_total.min(leaf_cost.total()))
    }
}

struct FittedTrees {
    contexts: Contexts,
    nodes: Vec<Node>,
    prunings: Vec<Pruning>,
}

impl Family for ContextTrees {
    fn name(&self) -> &str {
        "context-tree"
    }

    fn unit(&self) -> &str {
        "leaves"
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let sequence = problem.sequence()?;
        let contexts = Contexts::from_sequence(&sequence, MAX_DEPTH)?;
        let (nodes, buffer) = Default::default();
        let stage = problem.progress.start_stage(sequence.len() as u64);
        let mut builder = TreeBuilder {
            contexts: &contexts,
            stage: &stage,
            completed_step_count: 0,
            nodes,
            buffer,
        };
        builder.grow_subtree(contexts.root())?;
        let nodes = builder.nodes;
        let prunings = find_prunings(&nodes, problem.options.criterion, problem.options.max_size);
        let trees = FittedTrees { contexts, nodes, prunings };
        let candidates = trees.prunings.iter().map(|tree| {
            let depth =
                trees.list_nodes(tree).iter().map(|&node| trees.nodes[node].context.depth).max();
            let leaf_description = format_count(tree.leaf_count, "leaf", "leaves");
            let cost = tree.cost + Cost::model(trees.contexts.outcomes.compute_symbol_set_bits());
            Candidate::new(
                format!("{leaf_description}, depth {}", depth.unwrap_or(0)),
                tree.leaf_count,
                cost,
            )
        });
        Ok(Proposal::new(candidates.collect(), sequence.into_owned()).with(trees))
    }
}

impl FittedTrees {
    fn get_children(&self, tree: &Pruning, node: usize) -> &[usize] {
        if tree.is_internal(node) { &self.nodes[node].children } else { &[] }
    }

    /// Returns the nodes of `tree` in depth-first order.
    fn list_nodes(&self, tree: &Pruning) -> Vec<usize> {
        let (mut visited, mut pending) = (Vec::new(), vec![0]);
        while let Some(node) = pending.pop() {
            visited.push(node);
            pending.extend(self.get_children(tree, node).iter().rev());
        }
        visited
    }

    /// Returns the outcome index on the edge from the parent of `node` to `node`.
    fn get_edge_outcome(&self, node: usize) -> usize {
        let context = &self.nodes[node].context;
        self.contexts.get_outcome(context, context.depth - 1)
    }

    fn get_probabilities(&self, node: usize) -> &[f64] {
        let node = &self.nodes[node];
        node.probabilities.get_or_init(|| self.contexts.compute_probabilities(&node.context))
    }
}

impl Models for FittedTrees {
    fn describe(&self, index: usize) -> Option<String> {
        let tree = &self.prunings[index];
        let mut leaves = self.list_nodes(tree);
        leaves.retain(|&node| !tree.is_internal(node));
        Some(format_listing(
            leaves.iter().map(|&leaf| self.contexts.format_rule(&self.nodes[leaf].context)),
        ))
    }

    fn to_graphviz(&self, index: usize) -> Option<String> {
        let (tree, outcomes) = (&self.prunings[index], &self.contexts.outcomes);
        let mut dot = String::from("digraph {\n  node [shape=box];\n");
        for node in self.list_nodes(tree) {
            let mut label = format!("…{}", self.contexts.format_context(&self.nodes[node].context));
            if !tree.is_internal(node) {
                write!(label, "\n{}", outcomes.format_probabilities(self.get_probabilities(node)))
                    .ok()?;
            }
            writeln!(dot, "  {node} [label={}];", quote_dot_string(&label)).ok()?;
            for &child in self.get_children(tree, node) {
                let symbol =
                    quote_dot_string(&outcomes.format_symbols([self.get_edge_outcome(child)]));
                writeln!(dot, "  {node} -> {child} [label={symbol}];").ok()?;
            }
        }
        Some(dot + "}\n")
    }

    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        self.contexts.outcomes.predict(mixture, queries, |index, history| {
            let path = history.iter().scan(0, |node, &symbol| {
                let children = self.get_children(&self.prunings[index], *node);
                *node = *children.iter().find(|&&child| self.get_edge_outcome(child) == symbol)?;
                Some(*node)
            });
            self.get_probabilities(path.last().unwrap_or(0)).to_vec()
        })
    }
}
