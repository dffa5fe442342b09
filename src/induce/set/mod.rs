//! Induction on an unordered set: P(x | D) = M(D ∪ x) / M(D), Solomonoff's equation 7.
//!
//! M(D) = Σ 2^−|grammar| Π P(string | grammar) is his equation 6. Each grammar's probabilities are
//! integrated out, so it depends on the set only through counts, which have no order.

mod automaton;
mod blank_lines;
mod complete;
mod context_tree;
mod lines;
mod mixture_state;
mod symbol_table;

use rayon::prelude::*;
use serde::Serialize;

use self::automaton::Automaton;
pub use self::blank_lines::BlankLines;
pub(crate) use self::context_tree::ContextTree;
pub(crate) use self::mixture_state::MixtureState;
use self::symbol_table::{END, SymbolTable};
use super::WeightedModel;
use crate::data::{Provenance, Spelling};
use crate::error::{Error, Result};
use crate::learn::cost::compute_choice_bits;
use crate::message::Message;
use crate::model::Weights;
use crate::progress::Progress;

/// The maximum number of symbols in a set, including one terminator per string.
const MAX_SYMBOLS: usize = 1 << 26;

/// Fits a probability distribution over strings to a set.
#[derive(Clone, Debug, Default)]
pub struct Scorer {
    /// The characters that could occur.
    pub alphabet: Option<String>,
    /// The interpretation of blank lines (default: layout, unless the set repeats strings of up to
    /// three characters and has blank lines before its last string).
    pub blank_lines: Option<BlankLines>,
    /// Receives progress updates and signals cancellation.
    pub progress: Progress,
}

/// A probability distribution over finite strings, conditioned on a set.
pub struct Language {
    symbol_table: SymbolTable,
    tree: ContextTree,
    automata: Vec<Automaton>,
    /// The context trees, then the automata.
    grammars: Vec<WeightedModel>,
    weights: Weights,
    max_string_length: usize,
    notes: Vec<Message>,
    provenance: Provenance,
    scorer: Scorer,
}

/// A string and its code length given a set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scored {
    /// The whole string.
    pub string: String,
    /// −log₂ of its probability as the set's next member.
    pub bits: f64,
    /// `bits` divided by the number of symbols, including the terminator.
    pub bits_per_symbol: f64,
    /// For a completion: its probability given the prefix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// How the set was read.
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl Scorer {
    /// Fits the grammars and their weights to `set`. Order is ignored, and duplicates are counted.
    pub fn fit(&self, set: &[impl AsRef<str>]) -> Result<Language> {
        let set = Vec::from_iter(set.iter().map(AsRef::as_ref));
        let symbol_count: usize = set.iter().map(|string| string.chars().count() + 1).sum();
        if set.is_empty() {
            return Err(Error::invalid("the set is empty; write one string a line"));
        }
        if symbol_count > MAX_SYMBOLS {
            return Err(Error::limit(format!(
                "the set has {symbol_count} symbols, and the limit is {MAX_SYMBOLS}; use a sample"
            )));
        }
        let stage = self.progress.start_stage(2);
        let symbol_table = SymbolTable::from_set(&set, self.alphabet.as_deref())?;
        let mut strings = Vec::from_iter(set.iter().map(|string| symbol_table.encode(string).0));
        strings.par_sort_unstable();
        stage.advance(1)?;
        let (tree, automata) = rayon::join(
            || ContextTree::from_strings(&strings, symbol_table.outcome_count()),
            || Automaton::find_candidates(&strings, symbol_table.outcome_count(), &self.progress),
        );
        let automata = automata?;
        // One bit codes the kind of grammar, followed by the tree's prior or the automaton.
        let tree_lengths = Vec::from_iter(tree.code_lengths());
        let tree_bits = 1.0 + compute_choice_bits(tree_lengths.len());
        let tree_lengths = tree_lengths.into_iter().map(|(name, bits)| (name, tree_bits, bits));
        let automaton_lengths = automata.iter().map(|automaton| {
            (automaton.name(), 1.0 + automaton.structure_bits, automaton.data_bits)
        });
        let grammars =
            WeightedModel::from_code_lengths(tree_lengths.chain(automaton_lengths).collect());
        Ok(Language {
            weights: Weights::from_bits(
                grammars.iter().map(|grammar| grammar.prior_bits + grammar.data_bits),
            ),
            max_string_length: strings.iter().map(Vec::len).max().unwrap_or(0),
            notes: Vec::new(),
            provenance: Provenance::default(),
            scorer: self.clone(),
            symbol_table,
            tree,
            automata,
            grammars,
        })
    }
}

impl Language {
    /// Returns the grammars, with their code lengths and weights.
    pub fn grammars(&self) -> &[WeightedModel] {
        &self.grammars
    }

    /// Returns the alphabet. Characters outside it have a much smaller, but nonzero, probability.
    pub fn alphabet(&self) -> &Spelling {
        &self.symbol_table.spelling
    }

    /// Returns diagnostic notes on how the set was parsed.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    fn create_initial_state(&self) -> MixtureState<'_> {
        MixtureState::new(&self.tree, &self.automata, self.weights.clone())
    }

    /// Returns −log₂ of the probability that the next member starts with `prefix`, and the mixture
    /// state after `prefix`.
    fn read_prefix(&self, prefix: &str) -> (f64, MixtureState<'_>) {
        let ((outcomes, escape_bits), mut state) =
            (self.symbol_table.encode(prefix), self.create_initial_state());
        let bits: f64 = outcomes.into_iter().map(|outcome| state.update(outcome)).sum();
        (escape_bits + bits, state)
    }

    /// Returns −log₂ of the probability that the set's next member is `string`.
    pub fn bits(&self, string: &str) -> f64 {
        let (bits, mut state) = self.read_prefix(string);
        bits + state.update(END)
    }

    /// Scores each of `strings` independently as the set's next member.
    pub fn score(&self, strings: &[impl AsRef<str> + Sync]) -> Result<Vec<Scored>> {
        let stage = self.scorer.progress.start_stage(strings.len() as u64);
        let score = |string: &str| {
            let bits = self.bits(string);
            let bits_per_symbol = bits / (string.chars().count() + 1) as f64;
            stage.advance(1)?;
            Ok(Scored {
                string: string.into(),
                bits,
                bits_per_symbol,
                probability: None,
                provenance: self.provenance.clone(),
            })
        };
        strings.par_iter().map(|string| score(string.as_ref())).collect()
    }
}
