//! The configuration that a hypothesis receives before any data.

use std::collections::HashMap;

use crate::data::{Alphabet, Sequence, Spelling, Symbol};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};
use crate::progress::Progress;

/// The symbol type and the approximate sequence length for which predictors are built.
#[derive(Clone, Debug)]
pub struct PredictorConfig {
    spelling: Spelling,
    length: usize,
    /// The handle that interrupts a slow predictor within a block.
    progress: Progress,
}

impl PredictorConfig {
    /// The maximum alphabet size, as a prediction lists every symbol.
    pub const MAX_SYMBOLS: usize = 1 << 16;

    /// Creates a configuration. `length` only sizes tables: the actual length may differ.
    pub fn new(spelling: Spelling, length: usize) -> Result<Self> {
        let (size, limit) = (spelling.alphabet().size(), Self::MAX_SYMBOLS);
        if size > limit as u128 {
            return Err(Error::limit(message!(
                "the alphabet has {size} symbols, and the limit for prediction is {limit}; \
                 quantise numbers with {}",
                Parameter::with_value("bins", "N")
            )));
        }
        Ok(Self { spelling, length, progress: Progress::default() })
    }

    /// Sets the handle that interrupts user models.
    pub(crate) fn with_progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Returns the symbol type.
    pub fn spelling(&self) -> &Spelling {
        &self.spelling
    }

    /// Returns the alphabet.
    pub fn alphabet(&self) -> Alphabet {
        self.spelling.alphabet()
    }

    pub(super) fn alphabet_size(&self) -> usize {
        self.alphabet().size() as usize
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    pub(super) fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Returns a copy whose length is capped at `max_length`.
    pub(super) fn with_max_length(&self, max_length: usize) -> Self {
        Self { length: self.length.min(max_length), ..self.clone() }
    }

    /// Fails unless the alphabet has `expected_size` symbols.
    pub(super) fn check_alphabet_size(&self, expected_size: usize) -> Result<()> {
        if expected_size == self.alphabet_size() {
            return Ok(());
        }
        let (spelling, size) = (&self.spelling, self.alphabet_size());
        Err(Error::invalid(message!(
            "it is about {expected_size} symbols, but the alphabet ({spelling}) has {size}; \
             state the alphabet with {}",
            Parameter::new("alphabet")
        )))
    }

    /// Parses a string in a SPEC as characters, or else as space-separated numbers or words.
    pub(super) fn parse_sequence(&self, text: &str) -> Result<Sequence> {
        let symbols = self.parse_symbols(text).into_iter().collect::<Result<Vec<_>, _>>();
        let symbols = symbols.map_err(|token| {
            Error::invalid(message!(
                "{token:?} is outside the alphabet ({}); state the alphabet with {}",
                self.spelling.to_string(),
                Parameter::new("alphabet")
            ))
        })?;
        Sequence::new(self.spelling.clone(), symbols)
    }

    /// Like [`parse_sequence`](Self::parse_sequence), but skips tokens outside the alphabet.
    pub(super) fn parse_sequence_lossy(&self, bytes: &[u8]) -> Result<Sequence> {
        if self.spelling == Spelling::Bytes {
            return Ok(bytes.into());
        }
        let text = String::from_utf8_lossy(bytes);
        Sequence::new(self.spelling.clone(), self.parse_symbols(&text).into_iter().flatten())
    }

    /// Maps each token of `text` to its symbol, or to an error. Skips whitespace outside the
    /// alphabet.
    fn parse_symbols<'a>(&self, text: &'a str) -> Vec<Result<Symbol, &'a str>> {
        let tokens: Vec<&str> = match (&self.spelling, self.spelling.characters()) {
            (Spelling::Bytes, _) => return text.bytes().map(|byte| Ok(byte.into())).collect(),
            (_, Some(_)) => text.split_inclusive(|_| true).collect(),
            (_, None) => text.split_whitespace().collect(),
        };
        let symbols_by_token: HashMap<_, _> = (0..=self.alphabet().max_symbol())
            .map(|symbol| (self.spelling.format_symbols([symbol]), symbol))
            .collect();
        let results =
            tokens.into_iter().map(|token| symbols_by_token.get(token).copied().ok_or(token));
        results.filter(|result| !result.is_err_and(|token| token.trim().is_empty())).collect()
    }
}
