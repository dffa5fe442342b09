//! Finite automata from accepted and rejected strings: Gold's inference, with coded exceptions.

mod evidence;
mod local_search;
mod machine;
mod search;

use std::collections::BTreeMap;

use self::machine::{Machine, Sample};
use self::search::Search;
use super::family::{format_count, quote_dot_string};
use super::{
    Candidate, Data, Family, InputKind, Labels, Models, Prediction, Problem, Proposal, Target,
};
use crate::data::text::make_line_error;
use crate::data::{Example, Examples, Sequence, Spelling};
use crate::error::{Error, Result};
use crate::learn::row_hash::{TrainingRowHashes, hash_items};
use crate::learn::state_merging::PrefixTree;

const DEFAULT_MAX_STATES: usize = 1024;
const MAX_STATES: usize = 1 << 14;

/// Deterministic finite automata.
pub(super) struct Automata;

struct FittedAutomata {
    symbols: Vec<String>,
    string_count: usize,
    training_hashes: TrainingRowHashes,
    machines: Vec<Machine>,
}

fn format_label(accepted: bool) -> String {
    u8::from(accepted).to_string()
}

/// Returns a note on the smallest machine without exceptions. Equal strings must be adjacent in
/// `sorted`.
fn describe_consistency(search: &Search, sorted: &[&Example]) -> Option<String> {
    let is_contradiction =
        |pair: &&[&Example]| pair[0].string == pair[1].string && pair[0].label != pair[1].label;
    if let Some(pair) = sorted.windows(2).find(is_contradiction) {
        return Some(format!(
            "Lines {} and {} give one string contradictory labels, so every machine has exceptions.",
            pair[0].line, pair[1].line
        ));
    }
    let state_count =
        search.best_by_size.values().find(|machine| machine.exception_count == 0)?.state_count();
    let size = format_count(state_count, "state", "states");
    Some(match search.state_lower_bound {
        lower_bound if lower_bound == state_count => {
            format!("By enumeration, the smallest consistent machine has {size}.")
        }
        lower_bound => {
            format!(
                "The smallest consistent machine found has {size}; none has under {lower_bound}."
            )
        }
    })
}

impl Family for Automata {
    fn name(&self) -> &str {
        "automaton"
    }

    fn unit(&self) -> &str {
        "states"
    }

    fn input_kind(&self) -> InputKind {
        InputKind::Examples
    }

    fn check_queries(&self, _: &Problem, queries: &Data) -> Result<()> {
        queries.to_examples(Examples::from_abbadingo_or_lines).map(drop)
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let max_states = problem.options.resolve_max_size(DEFAULT_MAX_STATES, MAX_STATES)?;
        let examples = problem.data.to_examples(Examples::from_abbadingo)?;
        if examples.strings().is_empty() {
            return Err(Error::invalid("there are no training strings"));
        }
        if let Some(example) = examples.strings().iter().find(|example| example.label.is_none()) {
            return Err(make_line_error(
                example.line,
                "the string has no label; write 1 or 0, or remove it",
            ));
        }
        let mut symbols = examples.symbols().to_vec();
        symbols.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        let strings = examples.transcode(&symbols)?;
        let mut sorted = Vec::from_iter(&strings);
        sorted.sort_by_key(|example| (example.string.len(), &example.string));
        let mut tree = PrefixTree::new(symbols.len(), 2);
        for Example { string, label, .. } in &sorted {
            let accepted = usize::from(*label == Some(true));
            tree.insert(string, |counts, next_symbol| {
                counts[accepted] += u32::from(next_symbol.is_none())
            })?;
        }
        let sample = Sample::new(tree);
        let search = Search::run(&sample, problem, max_states)?;
        let note = describe_consistency(&search, &sorted);
        let machines: Vec<_> = search.best_by_size.into_values().collect();
        let candidates = machines.iter().map(|machine| {
            let states = format_count(machine.state_count(), "state", "states");
            let exceptions =
                format_count(machine.exception_count as usize, "exception", "exceptions");
            Candidate::new(format!("{states}, {exceptions}"), machine.state_count(), machine.cost)
        });
        let labels = sorted.iter().map(|example| (example.label == Some(true)).into());
        let training_hashes =
            strings.iter().map(|example| hash_items(example.string.iter().copied())).collect();
        let [rejected, accepted] = sample.label_counts;
        Ok(Proposal::new(candidates.collect(), Sequence::new(Spelling::Bits, labels)?)
            .with_subject(format!("{accepted} accepted and {rejected} rejected strings"))
            .with_notes(note)
            .with(FittedAutomata {
                symbols,
                string_count: strings.len(),
                training_hashes,
                machines,
            }))
    }
}

impl Models for FittedAutomata {
    fn describe(&self, index: usize) -> Option<String> {
        let machine = &self.machines[index];
        let format_state = |state: usize| {
            let transitions = self.symbols.iter().zip(machine.transitions_from(state));
            let transitions: Vec<_> =
                transitions.map(|(symbol, target)| format!("{symbol} → q{target:<3}")).collect();
            let state_label = if machine.is_accepting[state] { "accept" } else { "reject" };
            let start = if state == 0 { "start" } else { "" };
            format!("{start:5} q{state:<3} {state_label}   {}", transitions.join("  ").trim_end())
        };
        Some((0..machine.state_count()).map(format_state).collect::<Vec<_>>().join("\n"))
    }

    fn to_graphviz(&self, index: usize) -> Option<String> {
        let machine = &self.machines[index];
        let mut dot =
            String::from("digraph {\n  rankdir=LR;\n  start [shape=point];\n  start -> q0;\n");
        for state in 0..machine.state_count() {
            let shape = if machine.is_accepting[state] { "doublecircle" } else { "circle" };
            dot += &format!("  q{state} [shape={shape}];\n");
            let mut edges = BTreeMap::<_, Vec<&str>>::new();
            for (symbol, target) in self.symbols.iter().zip(machine.transitions_from(state)) {
                edges.entry(target).or_default().push(symbol);
            }
            for (target, symbols) in edges {
                dot += &format!(
                    "  q{state} -> q{target} [label={}];\n",
                    quote_dot_string(&symbols.join(", "))
                );
            }
        }
        Some(dot + "}\n")
    }

    /// The predicted label error rate of a machine is estimated from its training exceptions.
    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let labels = Labels::from([false, true].map(format_label));
        let predict = |example: &Example| {
            let components = mixture.iter().map(|&(index, weight)| {
                let machine = &self.machines[index];
                let error_rate =
                    (f64::from(machine.exception_count) + 0.5) / (self.string_count + 1) as f64;
                let accept_probability = if machine.accepts_string(&example.string) {
                    1.0 - error_rate
                } else {
                    error_rate
                };
                (weight, vec![1.0 - accept_probability, accept_probability])
            });
            Prediction::from_labels(example.line, &labels, components)
                .with_actual(example.label.map(format_label).map(Target::Label))
                .with_repeats_training(
                    self.training_hashes.contains(&hash_items(example.string.iter().copied())),
                )
        };
        Ok(queries
            .to_examples(Examples::from_abbadingo_or_lines)?
            .transcode(&self.symbols)?
            .iter()
            .map(predict)
            .collect())
    }
}
