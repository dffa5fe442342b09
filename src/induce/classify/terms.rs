//! TF-IDF vectors of a text's words and phrases (n-grams).

use std::cmp::Reverse;
use std::collections::HashMap;

use rayon::prelude::*;

use crate::learn::row_hash::combine_hash;

/// Texts with fewer words than this on average, such as names and codes, are also split into
/// character n-grams of these lengths.
const SHORT_TEXT_WORDS: usize = 12;
const CHAR_NGRAM_LENGTHS: [usize; 4] = [2, 3, 4, 5];

/// Texts tend to state their topic first, so the first word gets this extra weight. The boost falls
/// to half after this many words, or after an eighth of the text if that is longer.
const POSITION_BOOST: f32 = 4.0;
const MIN_BOOST_HALF_LENGTH: usize = 16;

/// With more distinct terms than this, terms that occur in only one row are dropped.
const MAX_UNPRUNED_TERMS: usize = 1 << 13;

/// The inverse document frequency (IDF) is this constant + ln(texts / texts with the term).
const BASE_IDF: f32 = 3.0;

/// These scripts put no spaces between words, so each character counts as one.
const CJK_RANGE: std::ops::RangeInclusive<char> = '\u{2E80}'..='\u{9FFF}';

/// A sparse vector of (term ID, weight), with unit L2 norm.
pub type Terms = Vec<(u32, f32)>;

/// Returns the hashes of the lowercased words of `text`. A symbol such as $ or ! is also a word.
fn hash_words(text: &str, salt: u64) -> Vec<u64> {
    let (mut words, mut word) = (Vec::new(), None);
    for character in text.chars() {
        if character.is_alphanumeric() && !CJK_RANGE.contains(&character) {
            word = Some(character.to_lowercase().fold(word.unwrap_or(salt), combine_hash));
        } else {
            words.extend(word.take());
            words.extend((!character.is_whitespace()).then(|| combine_hash(salt, character)));
        }
    }
    words.extend(word);
    words
}

/// Returns whether `texts` have at least `min_words` words on average.
pub fn has_min_mean_words<'a>(
    texts: impl ExactSizeIterator<Item = &'a str>,
    min_words: usize,
) -> bool {
    let required_count = min_words * texts.len();
    let mut word_count = 0;
    texts.into_iter().any(|text| {
        word_count += hash_words(text, 0).len();
        word_count >= required_count
    })
}

/// The kind of term that a text is split into.
#[derive(Clone, Copy, PartialEq)]
enum Tokenization {
    Words,
    Bigrams,
    BigramsAndCharNgrams,
}

impl Tokenization {
    /// Returns the sorted (hash, weight) of each term occurrence in a row's `texts`. Terms from
    /// different columns are distinct.
    fn extract_terms(self, texts: &[&str]) -> Vec<(u64, f32)> {
        let mut terms = Vec::new();
        for (text, column) in texts.iter().zip(0u64..) {
            let salt = combine_hash(0, column);
            let words = hash_words(text, salt);
            let half_length = MIN_BOOST_HALF_LENGTH.max(words.len() / 8) as f32;
            let weights =
                (0..).map(|index| 1.0 + POSITION_BOOST / (1.0 + index as f32 / half_length));
            if self == Self::Words {
                terms.extend(words.into_iter().zip(weights));
            } else {
                terms.extend(
                    words.windows(2).map(|pair| combine_hash(pair[0], pair[1])).zip(weights),
                );
            }
            if self == Self::BigramsAndCharNgrams {
                let padded = Vec::from_iter(format!(" {text} ").to_lowercase().chars());
                let ngrams = CHAR_NGRAM_LENGTHS.iter().flat_map(|&length| padded.windows(length));
                terms.extend(
                    ngrams.map(|ngram| (ngram.iter().copied().fold(!salt, combine_hash), 2.0)),
                );
            }
        }
        terms.sort_unstable_by_key(|term| (term.0, term.1.to_bits()));
        terms
    }
}

/// The terms of the training rows, with their IDs and inverse document frequencies.
pub struct Vocabulary {
    tokenization: Tokenization,
    terms: HashMap<u64, (u32, f32)>,
}

impl Vocabulary {
    /// Builds the word and phrase vocabularies of `rows`, each with the `limit` most frequent
    /// terms.
    pub fn build_words_and_phrases(rows: &[Vec<&str>], limit: usize) -> [Self; 2] {
        let is_long_text = has_min_mean_words(rows.concat().into_iter(), SHORT_TEXT_WORDS);
        let phrases =
            if is_long_text { Tokenization::Bigrams } else { Tokenization::BigramsAndCharNgrams };
        [Tokenization::Words, phrases]
            .map(|tokenization| Self::from_rows(tokenization, rows, limit))
    }

    fn from_rows(tokenization: Tokenization, rows: &[Vec<&str>], limit: usize) -> Self {
        let distinct_terms = |texts: &Vec<&str>| {
            let mut terms =
                Vec::from_iter(tokenization.extract_terms(texts).into_iter().map(|term| term.0));
            terms.dedup();
            terms
        };
        let mut all_terms: Vec<_> = rows.par_iter().flat_map_iter(distinct_terms).collect();
        all_terms.par_sort_unstable();
        let is_small = all_terms.chunk_by(u64::eq).nth(MAX_UNPRUNED_TERMS).is_none();
        let groups = all_terms.chunk_by(u64::eq).filter(|group| is_small || group.len() > 1);
        let mut by_frequency = Vec::from_iter(groups.map(|group| (Reverse(group.len()), group[0])));
        by_frequency.sort_unstable();
        let entry = |((Reverse(count), term), term_id): ((Reverse<usize>, u64), u32)| {
            (term, (term_id, BASE_IDF + libm::logf(rows.len() as f32 / count as f32)))
        };
        Self {
            tokenization,
            terms: by_frequency.into_iter().take(limit).zip(0..).map(entry).collect(),
        }
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// Returns the known terms of a row's `texts`, weighted by ln(count) × IDF.
    pub fn vectorize(&self, texts: &[&str]) -> Terms {
        let weight_term = |group: &[(u64, f32)]| {
            let &(term_id, idf) = self.terms.get(&group[0].0)?;
            Some((term_id, libm::logf(group.iter().map(|occurrence| occurrence.1).sum()) * idf))
        };
        let mut terms = Vec::from_iter(
            self.tokenization
                .extract_terms(texts)
                .chunk_by(|a, b| a.0 == b.0)
                .filter_map(weight_term),
        );
        let norm = terms.iter().map(|term| term.1 * term.1).sum::<f32>().sqrt();
        terms.iter_mut().for_each(|term| term.1 /= norm);
        terms
    }
}
