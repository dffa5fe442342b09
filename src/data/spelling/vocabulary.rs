//! A list of words, arithmetic-coded.
//!
//! Each word is front-coded: the length of its common prefix with the previous word, then its
//! remaining bytes. If both lists are sorted, a word that the decoder already knows takes one
//! binary decision instead.

use crate::bits::{BitReader, BitWriter, Decoder, Encoder};
use crate::data::MAX_BYTES;
use crate::error::{Error, Result};

/// The word terminator. It never occurs in UTF-8.
const TERMINATOR: u8 = 0xFF;

/// Contexts 0 to 255 are the previous byte. These special contexts follow.
const ORDER0_CONTEXT: usize = 256;
const PREFIX_LENGTH_CONTEXT: usize = 257;
const MEMBERSHIP_CONTEXT: usize = 258;

/// The weight of the order-0 estimate, in pseudo-counts of an order-1 context.
const BACKOFF_WEIGHT: f64 = 3.0;

/// Bit counts by context and by node of a byte's binary tree. `code` takes a bit and its
/// probability of being 1, and returns the actual bit, so the encoder and the decoder share one
/// traversal.
struct VocabularyModel<F> {
    counts: Vec<[u32; 2]>,
    code: F,
}

impl<F: FnMut(bool, f64) -> Result<bool>> VocabularyModel<F> {
    fn new(code: F) -> Self {
        Self { counts: vec![[0; 2]; (MEMBERSHIP_CONTEXT + 1) << 8], code }
    }

    fn code_bit(&mut self, context: usize, node: usize, bit: bool) -> Result<bool> {
        let estimate = |context: usize, prior: f64, weight: f64| {
            let [zeros, ones] = self.counts[context << 8 | node].map(f64::from);
            (ones + prior * weight) / (zeros + ones + weight)
        };
        let backoff_context = context.max(ORDER0_CONTEXT);
        let backoff_probability = estimate(backoff_context, 0.5, 1.0);
        let p_one = if backoff_context == context {
            backoff_probability
        } else {
            estimate(context, backoff_probability, BACKOFF_WEIGHT)
        };
        let bit = (self.code)(bit, p_one)?;
        self.counts[backoff_context << 8 | node][usize::from(bit)] +=
            u32::from(backoff_context != context);
        self.counts[context << 8 | node][usize::from(bit)] += 1;
        Ok(bit)
    }

    fn code_byte(&mut self, context: usize, byte: u8) -> Result<u8> {
        let descend = |node: usize, bit_index: u8| {
            Ok(node << 1 | usize::from(self.code_bit(context, node, byte >> bit_index & 1 == 1)?))
        };
        (0..8).rev().try_fold(1, descend).map(|node| node as u8)
    }

    /// Codes one word and replaces the previous `word` with it. The encoder passes the new word as
    /// `next`.
    fn code_word(&mut self, word: &mut Vec<u8>, next: &[u8]) -> Result<()> {
        let prefix_length = word.iter().zip(next).take(255).take_while(|(a, b)| a == b).count();
        word.truncate(self.code_byte(PREFIX_LENGTH_CONTEXT, prefix_length as u8)?.into());
        loop {
            let context = word.last().map_or(TERMINATOR, |&byte| byte).into();
            match self.code_byte(context, next.get(word.len()).map_or(TERMINATOR, |&byte| byte))? {
                TERMINATOR => return Ok(()),
                byte => word.push(byte),
            }
        }
    }
}

pub fn write_vocabulary(words: &[String], known: &[String], out: &mut BitWriter) {
    let is_ascending = |words: &[String]| words.is_sorted_by(|a, b| a < b);
    let reuses_known = is_ascending(words) && is_ascending(known);
    if !known.is_empty() {
        out.write_bit(reuses_known);
    }
    let known = if reuses_known { known } else { &[] };
    let new_words: Vec<_> =
        words.iter().filter(|word| known.binary_search(word).is_err()).collect();
    out.write_natural(new_words.len() as u64);
    let mut encoder = Encoder::new(out);
    let mut model = VocabularyModel::new(|bit, p_one| {
        encoder.encode(bit, p_one);
        Ok(bit)
    });
    let mut previous_word = Vec::new();
    (known.iter().map(|word| words.binary_search(word).is_ok()))
        .try_for_each(|is_member| model.code_bit(MEMBERSHIP_CONTEXT, 0, is_member).map(drop))
        .and_then(|()| {
            new_words
                .iter()
                .try_for_each(|word| model.code_word(&mut previous_word, word.as_bytes()))
        })
        .expect("encoding cannot fail");
    encoder.finish();
}

pub fn read_vocabulary(known: &[String], input: &mut BitReader) -> Result<Vec<String>> {
    let known = if !known.is_empty() && input.read_bit()? { known } else { &[] };
    let new_word_count = input.read_bounded_natural(MAX_BYTES)?;
    let mut decoder = Decoder::new(input);
    let mut model = VocabularyModel::new(|_, p_one| decoder.decode(p_one));
    let (mut words, mut previous_word) = (Vec::new(), Vec::new());
    for word in known {
        words.extend(model.code_bit(MEMBERSHIP_CONTEXT, 0, false)?.then(|| word.clone()));
    }
    for _ in 0..new_word_count {
        model.code_word(&mut previous_word, &[])?;
        words.push(String::from_utf8(previous_word.clone()).map_err(Error::not_a_program)?);
    }
    if !known.is_empty() {
        words.sort();
    }
    decoder.finish().map(|()| words)
}
