//! Decision trees, in Quinlan and Rivest's code as Wallace and Patrick corrected it.
//!
//! A node takes one bit for whether it is internal. An internal node codes a feature and a
//! predicate. A leaf codes its labels adaptively, so it needs no default class and gives no class
//! probability 0.

mod render;

use std::iter::successors;

use super::family::format_count;
use super::labels::sort_labels_by_features;
use super::pruning::{PrunableNode, Pruning, find_prunings};
use super::{
    Candidate, Cost, Criterion, Data, Family, InputKind, Models, Prediction, Probabilities,
    Problem, Proposal,
};
use crate::data::{Feature, Features};
use crate::error::Result;
use crate::learn::row_hash::{hash_rows, hash_values};
use crate::learn::tree::{GrowthConfig, Node, Tree};

/// The number of consecutive splits that may fail to reduce the total, since later splits can
/// compensate, as in parity.
const MAX_UNPROFITABLE_SPLITS: usize = 5;

/// Binary trees over numeric and categorical features.
pub(super) struct DecisionTrees;

struct FittedTrees {
    features: Vec<Feature>,
    classes: Feature,
    tree: Tree,
    prunings: Vec<Pruning>,
}

/// Wallace and Patrick give a node a split probability of 1 / (its parent's arity): here, one bit.
impl PrunableNode for Node {
    fn leaf_cost(&self) -> Cost {
        self.label_cost + Cost::model(1.0)
    }

    fn split_bits(&self) -> f64 {
        1.0 + self.split.as_ref().map_or(0.0, |split| split.bits)
    }

    fn children(&self) -> &[usize] {
        self.split.as_ref().map_or(&[], |split| &split.children)
    }
}

impl Family for DecisionTrees {
    fn name(&self) -> &str {
        "tree"
    }

    fn unit(&self) -> &str {
        "leaves"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::MixedTable
    }

    fn check_queries(&self, problem: &Problem, queries: &Data) -> Result<()> {
        let (Ok(table), roles) = (problem.data.to_table(), &problem.options.roles) else {
            return Ok(());
        };
        let (_, columns) = roles.columns(&table).unwrap_or_default();
        roles.check_questions(&table, &columns, &*queries.to_table()?)
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let (table, options) = (problem.data.to_table()?, problem.options);
        let (classes, columns) = options.roles.read_classes(&table)?;
        let Features { columns: features, mut notes, .. } =
            Features::from_table(&table, &columns, &options.roles.find_categories(&table)?)?;
        notes.extend(classes.check_case_collisions());
        let max_unprofitable_splits =
            if options.criterion == Criterion::Ml { usize::MAX } else { MAX_UNPROFITABLE_SPLITS };
        let progress = problem.progress;
        let config = GrowthConfig {
            features: &features,
            classes: &classes,
            max_unprofitable_splits,
            bucket_count: u32::MAX,
            feature_sampling: None,
            progress,
        };
        let tree = Tree::grow(config, (0..table.row_count() as u32).collect())?;
        let prunings = find_prunings(tree.nodes(), options.criterion, options.max_size);
        let build_candidate = |pruning: &Pruning| {
            Candidate::new(
                format_count(pruning.leaf_count, "leaf", "leaves"),
                pruning.leaf_count,
                pruning.cost,
            )
        };
        let subject = format!(
            "{} from {} in {}",
            classes.name,
            format_count(features.len(), "column", "columns"),
            format_count(table.row_count(), "row", "rows")
        );
        let candidates = prunings.iter().map(build_candidate).collect();
        let proposal = Proposal::new(candidates, sort_labels_by_features(&features, &classes)?);
        Ok(proposal.with_subject(subject).with_notes(notes).with(FittedTrees {
            features,
            classes,
            tree,
            prunings,
        }))
    }
}

impl Models for FittedTrees {
    fn describe(&self, index: usize) -> Option<String> {
        Some(self.format_rules(&self.prunings[index]))
    }

    fn to_graphviz(&self, index: usize) -> Option<String> {
        Some(self.format_graph(&self.prunings[index]))
    }

    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let table = queries.to_table()?;
        let labels =
            Probabilities::validate_labels(self.classes.category_names(), table.row_count())?;
        let (values, training_hashes) =
            (Feature::extract_values(&self.features, &table)?, hash_rows(&self.features));
        let target = table.find_named_column(&self.classes.name).ok();
        // The total weight of the trees in which each node is internal. The remainder of its
        // parent's weight belongs to trees in which it is a leaf.
        let compute_internal_weight = |node| {
            let trees =
                mixture.iter().filter(|component| self.prunings[component.0].is_internal(node));
            trees.map(|component| component.1).sum()
        };
        let internal_weights: Vec<f64> =
            (0..self.tree.nodes().len()).map(compute_internal_weight).collect();
        let predict = |row: usize| {
            let path = successors(Some(0), |&node| {
                self.tree.find_child(node, |feature| values[feature][row])
            });
            let leaves = path.scan(1.0, |remaining_weight, node| {
                let node_weight = std::mem::replace(remaining_weight, internal_weights[node]);
                (node_weight > 0.0).then_some((node_weight - internal_weights[node], node))
            });
            let leaves = leaves
                .filter(|leaf| leaf.0 > 0.0)
                .map(|leaf| (leaf.0, self.tree.compute_probabilities(leaf.1)));
            let actual = target.and_then(|column| table.cell(row, column));
            Prediction::from_labels(table.line_number(row), &labels, leaves)
                .with_actual_label(actual)
                .with_unseen_category(Feature::find_unseen_category(
                    &self.features,
                    &values,
                    &table,
                    row,
                ))
                .with_repeats_training(
                    training_hashes.contains(&hash_values(values.iter().map(|column| column[row]))),
                )
        };
        Ok((0..table.row_count()).map(predict).collect())
    }
}
