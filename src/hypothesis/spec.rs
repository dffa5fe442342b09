//! A SPEC as a syntax tree, whose nodes are the constructors of families.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::PredictorConfig;
use crate::data::{Alphabet, InputFormat, Reading, Source, Spelling};
use crate::error::Result;
use crate::model::Predictor;

/// An expression that names a source or a hypothesis, such as `bernoulli(1/3)`, `periodic(0110)` or
/// `markov(2)`. It is created by `parse`, and displays as its source text.
#[derive(Clone)]
pub struct Spec {
    pub(super) family: Arc<Family>,
    /// The family's index in the registry that parsed the SPEC.
    pub(super) family_index: usize,
    pub(super) arguments: Vec<Argument>,
    pub(super) source_text: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    Natural(u64),
    /// A numerator and a denominator, in lowest terms.
    Probability(u64, u64),
    Text(String),
    /// An index into a list of names.
    Choice(usize),
    Spec(Spec),
}

impl Spec {
    /// The maximum size of a SPEC in bytes.
    pub const MAX_BYTES: usize = 1 << 20;
    /// The maximum nesting depth of parentheses.
    pub const MAX_NESTING: usize = 64;

    /// Builds the predictor that the SPEC names, before any symbol.
    pub fn build_predictor(&self, config: &PredictorConfig) -> Result<Box<dyn Predictor>> {
        (self.family.build)(self, config)
            .map_err(|error| error.with_context(self.format_abbreviated()))
    }

    /// Infers a symbol type when no data determines one: one digit per probability; or bits, digits
    /// or bases if they cover its strings; or else the characters of its strings.
    pub fn infer_spelling(&self) -> Result<Spelling> {
        let nodes = self.collect_nodes();
        let texts: String = nodes.iter().filter_map(|node| node.text()).collect();
        let read_symbols =
            |text: &str| Reading::from_format(InputFormat::Symbols).read(&Source::text(text));
        Ok(match nodes.iter().find_map(|node| (node.family.infer_alphabet_size)(node)) {
            Some(size @ ..=10) => {
                Spelling::from_characters(&Vec::from_iter(('0'..='9').take(size)))
            }
            Some(size) => Spelling::Naturals(Alphabet::with_max_symbol(size as u64 - 1)),
            None => match read_symbols(&String::from_iter(texts.split_whitespace()))?.spelling() {
                standard_spelling @ (Spelling::Bits | Spelling::Digits | Spelling::Dna) => {
                    standard_spelling.clone()
                }
                other => match Vec::from_iter(BTreeSet::from_iter(texts.chars()))[..] {
                    [_] => other.clone(),
                    ref characters => Spelling::from_characters(characters),
                },
            },
        })
    }

    /// Estimates the peak memory of its predictor, in bytes.
    pub(super) fn estimate_memory(&self, config: &PredictorConfig) -> usize {
        (self.family.estimate_memory)(self, config)
    }

    /// Returns the source text, truncated for error messages.
    pub(super) fn format_abbreviated(&self) -> String {
        const MAX_CHARS: usize = 60;
        let ellipsis = self.source_text.chars().nth(MAX_CHARS).map(|_| '…');
        self.source_text.chars().take(MAX_CHARS).chain(ellipsis).collect()
    }

    /// Returns this SPEC and all nested SPECs, in pre-order.
    pub(super) fn collect_nodes(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.child_specs().flat_map(Self::collect_nodes)).collect()
    }

    pub(super) fn child_specs(&self) -> impl Iterator<Item = &Self> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Spec(spec) => Some(spec),
            _ => None,
        })
    }

    pub(super) fn probabilities(&self) -> impl Iterator<Item = f64> {
        self.arguments.iter().filter_map(|argument| match *argument {
            Argument::Probability(numerator, denominator) => {
                Some(numerator as f64 / denominator as f64)
            }
            _ => None,
        })
    }

    pub(super) fn text(&self) -> Option<&str> {
        self.arguments.iter().find_map(|argument| match argument {
            Argument::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// Returns the argument at `index`, if it is a natural number or a choice.
    pub(super) fn get_natural(&self, index: usize) -> Option<usize> {
        match *self.arguments.get(index)? {
            Argument::Natural(number) => Some(number as usize),
            Argument::Choice(choice) => Some(choice),
            _ => None,
        }
    }
}

/// SPECs are equal if they differ only in notation, as `0.5` and `1/2` do.
impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        self.family_index == other.family_index && self.arguments == other.arguments
    }
}

impl Eq for Spec {}

impl std::hash::Hash for Spec {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.family_index, &self.arguments).hash(state);
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source_text)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A constructor of SPECs.
pub(super) struct Family {
    pub name: &'static str,
    /// The usage string for error messages.
    pub usage: &'static str,
    /// The argument types. The first `required_count` are required; the last repeats if
    /// `is_variadic`.
    pub argument_kinds: &'static [ArgumentKind],
    pub required_count: usize,
    pub is_variadic: bool,
    /// Validates well-typed arguments, independently of the alphabet.
    pub validate: fn(&Spec) -> Result<(), String>,
    /// Returns the alphabet size, if the arguments imply it.
    pub infer_alphabet_size: fn(&Spec) -> Option<usize>,
    /// Estimates the predictor's peak memory in bytes, if it can be large.
    pub estimate_memory: fn(&Spec, &PredictorConfig) -> usize,
    /// Builds the predictor, which must depend only on past symbols. It may own shared
    /// data, such as a model's weights.
    pub build: Box<BuildFn>,
}

type BuildFn = dyn Fn(&Spec, &PredictorConfig) -> Result<Box<dyn Predictor>> + Send + Sync;

/// The type of an argument.
#[derive(Clone, Copy)]
pub(super) enum ArgumentKind {
    /// A natural number, with its inclusive minimum and maximum.
    Natural(u64, u64),
    Probability,
    /// A string of symbols.
    Text,
    /// One of a list of names.
    Choice(&'static [&'static str]),
    Spec,
}

impl Family {
    /// Creates a family with no arguments, for any alphabet.
    pub fn new(
        name: &'static str,
        usage: &'static str,
        build: impl Fn(&Spec, &PredictorConfig) -> Result<Box<dyn Predictor>> + Send + Sync + 'static,
    ) -> Self {
        let (argument_kinds, required_count, is_variadic) = (&[], 0, false);
        Self {
            name,
            usage,
            argument_kinds,
            required_count,
            is_variadic,
            validate: |_| Ok(()),
            infer_alphabet_size: |_| None,
            estimate_memory: |spec, config| {
                spec.child_specs().map(|child| child.estimate_memory(config)).sum()
            },
            build: Box::new(build),
        }
    }

    /// Returns the type of the argument at `index`, if the family accepts one.
    pub fn get_argument_kind(&self, index: usize) -> Option<ArgumentKind> {
        self.argument_kinds
            .get(index)
            .or(self.argument_kinds.last().filter(|_| self.is_variadic))
            .copied()
    }
}
