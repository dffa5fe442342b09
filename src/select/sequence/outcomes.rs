//! The symbols that a sequence model predicts, and the queries over them.

use std::collections::HashMap;

use crate::data::{Alphabet, Examples, Sequence, Spelling, Symbol};
use crate::error::{Error, Result};
use crate::io::SEPARATORS;
use crate::io::text::{decode_text, split_lines};
use crate::learn::cost::{compute_choice_bits, compute_subset_bits};
use crate::message::{Parameter, message};
use crate::select::{Data, Prediction, Probabilities};

/// The maximum number of distinct symbols in a sequence.
const MAX_OUTCOMES: usize = (1 << 16) - 1;

/// The maximum sequence length, at which sorting the contexts takes 2 GiB.
const MAX_LENGTH: usize = 1 << 28;

/// The symbols that a model assigns probabilities to: those that occur, or both symbols of a binary
/// alphabet.
pub struct Outcomes {
    symbols: Vec<Symbol>,
    pub names: Vec<String>,
    spelling: Spelling,
    pub sequence_length: usize,
}

impl Outcomes {
    pub fn from_sequence(sequence: &Sequence) -> Result<Self> {
        if sequence.len() > MAX_LENGTH {
            let message = format!("the limit is {MAX_LENGTH} symbols; use a shorter input");
            return Err(Error::limit(message));
        }
        let mut symbols: Vec<_> = match sequence.alphabet() {
            Alphabet::BINARY => vec![0, 1],
            byte_alphabet if byte_alphabet.byte_width() == 1 => {
                (0..=255).filter(|byte| sequence.bytes().contains(byte)).map(Symbol::from).collect()
            }
            _ => sequence.iter().collect(),
        };
        symbols.sort_unstable();
        symbols.dedup();
        if symbols.len() > MAX_OUTCOMES {
            return Err(Error::limit(message!(
                "the limit is {MAX_OUTCOMES} distinct symbols; use {} for numbers",
                Parameter::new("bins")
            )));
        }
        let spelling = sequence.spelling().clone();
        let names = symbols.iter().map(|&symbol| spelling.format_symbols([symbol])).collect();
        Ok(Self { symbols, names, spelling, sequence_length: sequence.len() })
    }

    pub fn count(&self) -> usize {
        self.symbols.len()
    }

    /// Returns the code length of the set of outcomes as a subset of the alphabet.
    pub fn compute_symbol_set_bits(&self) -> f64 {
        match self.spelling.alphabet() {
            Alphabet::BINARY => 0.0,
            large_alphabet if large_alphabet.depth() > 24 => {
                (self.count() * large_alphabet.depth() + 16) as f64
            }
            alphabet => {
                let size = alphabet.size() as usize;
                compute_choice_bits(size) + compute_subset_bits(size, self.count())
            }
        }
    }

    /// Returns the outcome index of each symbol of `sequence`.
    pub fn find_indices(&self, sequence: &Sequence) -> impl Iterator<Item = usize> {
        sequence.iter().map(|symbol| self.symbols.partition_point(|&other| other < symbol))
    }

    /// Formats the outcomes with `indices` as a printable string.
    pub fn format_symbols(&self, indices: impl IntoIterator<Item = usize>) -> String {
        let text =
            self.spelling.format_symbols(indices.into_iter().map(|index| self.symbols[index]));
        let is_printable = text.trim() == text && !text.contains(char::is_control);
        if is_printable { text } else { format!("{text:?}") }
    }

    /// Formats the most probable outcomes with their `probabilities`.
    pub fn format_probabilities(&self, probabilities: &[f64]) -> String {
        const MAX_DISPLAYED: usize = 6;
        let mut indices = Vec::from_iter(0..probabilities.len());
        if indices.len() > MAX_DISPLAYED {
            indices.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
        }
        let format_entry = |&index: &usize| {
            format!("P({}) = {:.3}", self.format_symbols([index]), probabilities[index])
        };
        let entries: Vec<_> = indices.iter().take(MAX_DISPLAYED).map(format_entry).collect();
        entries.join("  ") + if indices.len() > MAX_DISPLAYED { "  …" } else { "" }
    }

    /// Predicts the next symbol of each string in `queries`. `predict_next` receives a model index
    /// and the string's history, most recent symbol first, truncated at the first symbol that is
    /// not an outcome.
    pub fn predict(
        &self,
        mixture: &[(usize, f64)],
        queries: &Data,
        predict_next: impl Fn(usize, &[usize]) -> Vec<f64>,
    ) -> Result<Vec<Prediction>> {
        let indices: HashMap<_, _> = self.names.iter().map(String::as_str).zip(0..).collect();
        let strings = self.parse_queries(queries)?;
        let labels = Probabilities::validate_labels(&self.list_labels(), strings.len())?;
        // Unseen symbols split the weight of one additional observation.
        let unseen_count = labels.len() - self.count();
        let escape_probability =
            if unseen_count > 0 { 1.0 / (self.sequence_length + 2) as f64 } else { 0.0 };
        let predict = |(line, string): (u64, Vec<String>)| {
            let history: Vec<_> =
                string.iter().rev().map_while(|name| indices.get(&**name).copied()).collect();
            let components = mixture.iter().map(|&(model_index, weight)| {
                (weight * (1.0 - escape_probability), predict_next(model_index, &history))
            });
            let escape_distribution =
                [vec![0.0; self.count()], vec![1.0 / unseen_count as f64; unseen_count]].concat();
            Prediction::from_labels(
                line,
                &labels,
                components.chain([(escape_probability, escape_distribution)]),
            )
        };
        Ok((1..).zip(strings).map(predict).collect())
    }

    /// Returns the names of the outcomes, followed by the unseen symbols if the alphabet is small.
    fn list_labels(&self) -> Vec<String> {
        let last = self.spelling.alphabet().max_symbol();
        let unseen_symbols =
            (0..=last).take_while(|_| last < 32).filter(|symbol| !self.symbols.contains(symbol));
        self.names
            .iter()
            .cloned()
            .chain(unseen_symbols.map(|symbol| self.spelling.format_symbols([symbol])))
            .collect()
    }

    /// Parses each query into the names of its symbols.
    fn parse_queries(&self, queries: &Data) -> Result<Vec<Vec<String>>> {
        let is_tokenized =
            self.spelling.is_numeric() || matches!(self.spelling, Spelling::Tokens(_));
        if let (true, Data::Source(source)) = (is_tokenized, queries) {
            let text = decode_text(&source.load_content()?.0.read()?)?.into_owned();
            let has_commas = self.names.iter().any(|name| name.contains(SEPARATORS));
            let split_tokens = |line: &str| {
                let is_separator =
                    |c: char| c.is_whitespace() || SEPARATORS.contains(&c) && !has_commas;
                line.split(is_separator)
                    .filter(|token| !token.is_empty())
                    .map(String::from)
                    .collect()
            };
            return Ok(split_lines(&text).map(split_tokens).collect());
        }
        let examples = queries.to_examples(Examples::from_lines)?;
        let name = |&symbol: &u32| examples.symbols()[symbol as usize].clone();
        Ok(examples
            .strings()
            .iter()
            .map(|example| example.string.iter().map(name).collect())
            .collect())
    }
}
