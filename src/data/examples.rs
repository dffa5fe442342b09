//! Strings labelled as accepted or rejected, as in Abbadingo files.

use std::collections::HashMap;

use super::text::{make_line_error, quote_text};
use crate::error::Result;

/// One string.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// The 1-based line number.
    pub line: u64,
    /// Whether it is accepted, if that is known.
    pub label: Option<bool>,
    /// The symbols, as indices into [`Examples::symbols`].
    pub string: Vec<u32>,
}

/// Strings over one alphabet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Examples {
    symbols: Vec<String>,
    symbol_indices: HashMap<String, u32>,
    strings: Vec<Example>,
}

impl Examples {
    /// Creates examples from strings of characters, each with an optional label.
    pub fn from_strings<'a>(strings: impl IntoIterator<Item = (&'a str, Option<bool>)>) -> Self {
        let mut examples = Self::default();
        for (line, (text, label)) in (1..).zip(strings) {
            let string = text
                .chars()
                .map(|character| examples.intern_symbol(character.encode_utf8(&mut [0; 4])))
                .collect();
            examples.strings.push(Example { line, label, string });
        }
        examples
    }

    /// Appends `example`, whose symbols [`intern_symbol`](Self::intern_symbol) returned.
    pub(crate) fn push(&mut self, example: Example) {
        self.strings.push(example);
    }

    /// Returns the index of `symbol`, which is added to the alphabet if it is new.
    pub(crate) fn intern_symbol(&mut self, symbol: &str) -> u32 {
        self.symbol_indices.get(symbol).copied().unwrap_or_else(|| {
            let index = self.symbols.len() as u32;
            self.symbol_indices.insert(symbol.into(), index);
            self.symbols.push(symbol.into());
            index
        })
    }

    /// The alphabet.
    pub fn symbols(&self) -> &[String] {
        &self.symbols
    }

    /// The strings, in input order.
    pub fn strings(&self) -> &[Example] {
        &self.strings
    }

    /// Returns the strings with their symbols as indices into `alphabet`, which must contain every
    /// symbol that occurs.
    pub(crate) fn transcode(&self, alphabet: &[String]) -> Result<Vec<Example>> {
        let target_indices: HashMap<_, _> = alphabet.iter().zip(0..).collect();
        let index_map: Vec<_> =
            self.symbols.iter().map(|symbol| target_indices.get(symbol).copied()).collect();
        let transcode_example = |example: &Example| {
            let map_symbol = |&symbol: &u32| {
                index_map[symbol as usize].ok_or_else(|| {
                    let symbol = quote_text(&self.symbols[symbol as usize]);
                    make_line_error(
                        example.line,
                        format!("{symbol} is not in the training alphabet"),
                    )
                })
            };
            let string = example.string.iter().map(map_symbol).collect::<Result<_>>()?;
            Ok(Example { string, ..*example })
        };
        self.strings.iter().map(transcode_example).collect()
    }
}
