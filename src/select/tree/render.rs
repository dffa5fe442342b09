//! Rendering of a tree as text rules and as a Graphviz graph.

use super::FittedTrees;
use crate::learn::tree::{NodeSplit, Predicate};
use crate::select::family::quote_dot_string;
use crate::select::pruning::Pruning;

/// Replaces the line breaks in `name` with spaces.
fn to_single_line(name: &str) -> String {
    name.replace(['\n', '\r'], " ")
}

/// Rounds `threshold` to 12 significant digits if that removes only floating-point error.
fn round_threshold(threshold: f64) -> f64 {
    let rounded: f64 = format!("{threshold:.11e}").parse().unwrap_or(threshold);
    let is_same = (rounded - threshold).abs() <= 2.0 * f64::EPSILON * threshold.abs();
    if is_same { rounded } else { threshold }
}

impl FittedTrees {
    fn get_split(&self, pruning: &Pruning, node: usize) -> Option<&NodeSplit> {
        self.tree.nodes()[node].split.as_ref().filter(|_| pruning.is_internal(node))
    }

    /// Formats the condition on the rows for which `split` evaluates to `result`.
    fn format_condition(&self, split: &NodeSplit, result: bool) -> String {
        let feature = &self.features[split.feature];
        let choose_text = |if_true: &'static str, if_false| if result { if_true } else { if_false };
        let condition = match &split.predicate {
            Predicate::LessOrEqual { threshold: f64::INFINITY, .. } => {
                choose_text("is known", "is missing").into()
            }
            Predicate::LessOrEqual { threshold, missing_result } => {
                let suffix = if *missing_result == Some(result) { " or missing" } else { "" };
                let threshold = round_threshold(*threshold);
                format!(
                    "{} {}{suffix}",
                    choose_text("≤", ">"),
                    feature.unit.format_value(threshold)
                )
            }
            Predicate::InSet(levels) => {
                let level_name = |&level: &u32| {
                    feature.category_names().get(level as usize).map_or("?", |name| name)
                };
                match &levels.iter().map(level_name).collect::<Vec<_>>()[..] {
                    [only] => format!("{} {only}", choose_text("=", "≠")),
                    names => format!("{} {{{}}}", choose_text("in", "not in"), names.join(", ")),
                }
            }
        };
        to_single_line(&format!("{} {condition}", feature.name))
    }

    fn format_leaf(&self, node: usize) -> String {
        let leaf = &self.tree.nodes()[node];
        let (class, count) =
            leaf.counts.iter().rev().max_by_key(|entry| entry.1).map_or((0, 0), |entry| *entry);
        let name = to_single_line(&self.classes.category_names()[class as usize]);
        let probability = self.tree.code().compute_probability(count, leaf.row_count());
        format!("{name}  ({count} of {}, P = {probability:.4})", leaf.row_count())
    }

    pub(super) fn format_rules(&self, pruning: &Pruning) -> String {
        let (mut lines, mut pending) = (Vec::new(), vec![(0, 0, String::from("always"))]);
        while let Some((node, depth, line)) = pending.pop() {
            let Some(split) = self.get_split(pruning, node) else {
                lines.push(format!("{line}: {}", self.format_leaf(node)));
                continue;
            };
            lines.extend((depth > 0).then_some(line));
            for (child, result) in [(split.children[1], false), (split.children[0], true)] {
                let line = "|  ".repeat(depth) + &self.format_condition(split, result);
                pending.push((child, depth + 1, line));
            }
        }
        lines.join("\n")
    }

    pub(super) fn format_graph(&self, pruning: &Pruning) -> String {
        let (mut dot, mut pending) = (String::from("digraph {\n"), vec![0]);
        while let Some(node) = pending.pop() {
            let Some(split) = self.get_split(pruning, node) else {
                dot += &format!(
                    "  {node} [shape=box, label={}];\n",
                    quote_dot_string(&self.format_leaf(node))
                );
                continue;
            };
            dot += &format!(
                "  {node} [label={}];\n",
                quote_dot_string(&self.format_condition(split, true))
            );
            for (child, edge_label) in split.children.iter().zip(["yes", "no"]) {
                dot += &format!("  {node} -> {child} [label={edge_label}];\n");
            }
            pending.extend(split.children);
        }
        dot + "}\n"
    }
}
