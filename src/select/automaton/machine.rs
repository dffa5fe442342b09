//! Automata, and their cost as descriptions of labels.

use crate::learn::cost::{
    compute_choice_bits, compute_empirical_bits, compute_natural_bits, compute_subset_bits,
};
use crate::learn::state_merging::{Merger, PrefixTree};
use crate::math::gamma::log2_gamma;
use crate::select::Cost;

/// The labelled strings as a prefix tree whose counters are [rejected, accepted].
pub struct Sample {
    pub tree: PrefixTree,
    /// The (parent, symbol) of each non-root state of the tree, in breadth-first order.
    edges: Vec<(u32, u32)>,
    /// The breadth-first index and the counters of each state where a string ends.
    terminals: Vec<(u32, [u32; 2])>,
    pub label_counts: [u32; 2],
}

/// A deterministic automaton that starts in state 0. Each state has the majority label of the
/// strings that end there; the other strings are exceptions.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub symbol_count: usize,
    pub transitions: Vec<u32>,
    pub is_accepting: Vec<bool>,
    pub exception_count: u32,
    pub cost: Cost,
}

impl Machine {
    pub fn state_count(&self) -> usize {
        self.is_accepting.len()
    }

    pub fn transitions_from(&self, state: usize) -> &[u32] {
        &self.transitions[state * self.symbol_count..][..self.symbol_count]
    }

    pub fn accepts_string(&self, string: &[u32]) -> bool {
        self.is_accepting[string
            .iter()
            .fold(0, |state, &symbol| self.transitions_from(state)[symbol as usize] as usize)]
    }
}

impl Sample {
    pub fn new(tree: PrefixTree) -> Self {
        let (mut order, mut edges, mut terminals) = (vec![0], Vec::new(), Vec::new());
        for index in 0..tree.state_count() {
            if let &[rejected, accepted] = tree.counts(order[index])
                && rejected + accepted > 0
            {
                terminals.push((index as u32, [rejected, accepted]));
            }
            for symbol in 0..tree.symbol_count() {
                if let Some(child) = tree.next_state(order[index], symbol) {
                    order.push(child);
                    edges.push((index as u32, symbol as u32));
                }
            }
        }
        let label_counts =
            [0, 1].map(|label| terminals.iter().map(|terminal| terminal.1[label]).sum());
        Self { tree, edges, terminals, label_counts }
    }

    /// Returns the number of exceptions that every automaton has because of strings with both
    /// labels.
    pub fn count_contradictions(&self) -> u32 {
        self.terminals.iter().map(|terminal| terminal.1[0].min(terminal.1[1])).sum()
    }

    /// Returns the label counts of each state under `transitions`. Writes the state that each
    /// prefix reaches to `reached`.
    pub fn count_labels(
        &self,
        transitions: &[u32],
        state_count: usize,
        reached: &mut Vec<u32>,
    ) -> Vec<[u32; 2]> {
        let symbol_count = self.tree.symbol_count();
        reached.resize(self.edges.len() + 1, 0);
        for (child, &(parent, symbol)) in (1..).zip(&self.edges) {
            reached[child] =
                transitions[reached[parent as usize] as usize * symbol_count + symbol as usize];
        }
        let mut counts = vec![[0; 2]; state_count];
        for &(terminal, [rejected, accepted]) in &self.terminals {
            let counts = &mut counts[reached[terminal as usize] as usize];
            *counts = [counts[0] + rejected, counts[1] + accepted];
        }
        counts
    }

    /// Builds the automaton with `transitions`, without the states that no string reaches.
    ///
    /// Its code consists of the number of states n, one bit per state, and a target state for each
    /// transition that some string uses, minus log₂ (n − 1)! for the equivalent state numberings.
    /// The number of exceptions and the set of exception strings follow.
    pub fn build_machine(&self, transitions: &[u32], state_count: usize) -> Machine {
        let (symbol_count, mut reached) = (self.tree.symbol_count(), Vec::new());
        let counts = self.count_labels(transitions, state_count, &mut reached);
        let (mut order, mut new_indices) = (vec![0], vec![None; state_count]);
        let (mut is_used, mut in_degrees) = (vec![false; transitions.len()], vec![0; state_count]);
        new_indices[0] = Some(0);
        for (&(parent, symbol), &state) in self.edges.iter().zip(&reached[1..]) {
            let edge = reached[parent as usize] as usize * symbol_count + symbol as usize;
            in_degrees[state as usize] += u32::from(!std::mem::replace(&mut is_used[edge], true));
            new_indices[state as usize].get_or_insert_with(|| {
                order.push(state as usize);
                order.len() as u32 - 1
            });
        }
        // An unused transition goes to the state with the highest in-degree.
        let default_target =
            order.iter().copied().max_by_key(|&state| in_degrees[state]).unwrap_or(0);
        let edges = order.iter().flat_map(|state| state * symbol_count..(state + 1) * symbol_count);
        let resolve_target = |edge: usize| {
            new_indices[if is_used[edge] { transitions[edge] as usize } else { default_target }]
        };
        let (size, used_count) = (order.len(), f64::from(in_degrees.iter().sum::<u32>()));
        let structure_bits =
            compute_natural_bits(size - 1) + size as f64 + used_count * compute_choice_bits(size)
                - log2_gamma(size as f64);
        let (string_count, exception_count) =
            (self.label_counts[0] + self.label_counts[1], count_exceptions(&counts));
        let exception_bits = compute_natural_bits(exception_count as usize)
            + compute_subset_bits(string_count as usize, exception_count as usize);
        let data_bits =
            compute_empirical_bits([exception_count, string_count - exception_count].into_iter());
        Machine {
            symbol_count,
            transitions: edges.filter_map(resolve_target).collect(),
            is_accepting: order.iter().map(|&state| counts[state][1] > counts[state][0]).collect(),
            exception_count,
            cost: Cost::from_total(structure_bits + exception_bits, data_bits),
        }
    }

    /// Builds the automaton of the red states of `merger`. Other transitions go to the start state.
    pub fn build_merged_machine(&self, merger: &Merger) -> Machine {
        let transitions = Vec::from_iter(
            merger.build_transitions().into_iter().map(|target| target.unwrap_or(0)),
        );
        self.build_machine(&transitions, merger.red_states().len())
    }
}

/// Returns the number of strings whose label differs from the majority label of their state.
pub fn count_exceptions(counts: &[[u32; 2]]) -> u32 {
    counts.iter().map(|&[rejected, accepted]| rejected.min(accepted)).sum()
}
