//! Maps characters to outcomes: the terminator, each character of the set, and an escape for all
//! other characters.

use std::collections::BTreeSet;

use crate::data::{InputFormat, Reading, Source, Spelling};
use crate::error::{Error, Result};
use crate::learn::cost::{compute_choice_bits, compute_natural_bits};

/// The outcome that ends a string.
pub const END: u32 = 0;

/// The maximum number of distinct characters in a set.
const MAX_CHARACTERS: usize = 1 << 15;

/// The extra code length of an unseen character that is also outside the alphabet.
const OUT_OF_ALPHABET_BITS: f64 = 8.0;

pub struct SymbolTable {
    pub spelling: Spelling,
    /// The set's characters, sorted. Their outcomes start at 1.
    pub seen: Vec<char>,
    /// The rest of the alphabet, sorted.
    unseen: Vec<char>,
}

impl SymbolTable {
    pub fn from_set(set: &[&str], alphabet: Option<&str>) -> Result<Self> {
        let input_options = Reading {
            alphabet: alphabet.map(String::from),
            ..Reading::from_format(InputFormat::Symbols)
        };
        let text = Source::Memory { name: "the set".into(), bytes: set.join("\n").into() };
        let spelling = input_options.read(&text)?.spelling().clone();
        let mut unseen =
            spelling.characters().map_or_else(|| Vec::from_iter('\0'..='ÿ'), Vec::from);
        let mut seen = BTreeSet::new();
        seen.extend(set.iter().flat_map(|string| string.chars()));
        if seen.len() > MAX_CHARACTERS {
            let message = format!(
                "the set has {} characters, and the limit is {MAX_CHARACTERS}; drop the rarest",
                seen.len()
            );
            return Err(Error::limit(message));
        }
        unseen.retain(|character| !seen.contains(character));
        unseen.sort_unstable();
        Ok(Self { spelling, seen: seen.into_iter().collect(), unseen })
    }

    /// Returns the number of outcomes.
    pub fn outcome_count(&self) -> usize {
        self.seen.len() + 2
    }

    /// Returns the outcomes of `string`, and the bits needed to identify its escaped characters.
    pub fn encode(&self, string: &str) -> (Vec<u32>, f64) {
        let mut bits = 0.0;
        let outcome = |character| {
            1 + self.seen.binary_search(&character).unwrap_or_else(|_| {
                bits += self.compute_escape_bits(character);
                self.seen.len()
            }) as u32
        };
        (string.chars().map(outcome).collect(), bits)
    }

    fn compute_escape_bits(&self, character: char) -> f64 {
        match self.unseen.binary_search(&character) {
            Ok(_) => {
                compute_choice_bits(self.unseen.len())
                    - libm::log2(1.0 - libm::exp2(-OUT_OF_ALPHABET_BITS))
            }
            Err(_) => OUT_OF_ALPHABET_BITS + compute_natural_bits(character as usize),
        }
    }
}
