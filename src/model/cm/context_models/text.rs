//! The text model: sentence-level contexts from stems, phonetic classes, proper nouns, numbers and
//! quotes.

use super::HistoryBuffer;
use super::char_class::CharClass;
use super::context_model::{ContextModel, hash};
use super::history_buffer::hash_suffix;
use super::indirect::{ByteHistory, compute_confidence};
use super::words::WordModel;
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};
use crate::model::cm::engine::memory::AlignedTable;

/// The parser state. The latest item is first in arrays, and lowest in packed integers.
#[derive(Clone, Default)]
struct TextState {
    /// The length of the current word, and those of the previous words in four bits each.
    word_length: u32,
    previous_lengths: u32,
    /// One bit per word, set if it is capitalised.
    capital_flags: u32,
    /// The last letters, in lower case.
    letters: u32,
    /// The text in lower case with whitespace collapsed, so that phrases match across line breaks.
    normalized_text: u128,
    /// Three bits per character, which distinguish vowels, liquids and other consonants.
    phonetic_classes: u32,
    /// The stems of the current and the previous word, and the suffixes of the two previous words.
    stems: [u32; 2],
    suffixes: [u32; 2],
    /// Hashes of whitespace-delimited tokens, and of digit strings.
    tokens: [u32; 3],
    numbers: [u32; 3],
    words_in_sentence: u32,
    first_word: u32,
    last_proper_noun: u32,
    last_long_word: u32,
    in_quotes: bool,
}

/// The number of letters in a stem. Words at least this long also serve as the topic context.
const STEM_LENGTH: u32 = 5;

/// Hashes `byte` into `hashes[0]` if `is_in_token`, and otherwise starts a new token.
fn update_token_hashes(hashes: &mut [u32; 3], byte: u32, is_in_token: bool) {
    if is_in_token {
        hashes[0] = hash([hashes[0], byte]);
    } else if hashes[0] != 0 {
        *hashes = [0, hashes[0], hashes[1]];
    }
}

impl TextState {
    fn update(&mut self, word_model: &WordModel, history: &HistoryBuffer) {
        let (last_byte, class) =
            (history.last_bytes(1), CharClass::from_byte(history.last_bytes(1)));
        let lowercase = (last_byte as u8).to_ascii_lowercase();
        if class.is_letter() {
            if self.word_length == 0 {
                self.capital_flags = self.capital_flags << 1 | class as u32;
            }
            self.word_length = self.word_length.saturating_add(1);
            self.letters = self.letters << 8 | u32::from(lowercase);
            if self.word_length <= STEM_LENGTH {
                self.stems[0] = word_model.word;
            }
        } else if self.word_length > 0 {
            self.end_word(word_model.previous_words[0]);
        }
        if class == CharClass::SentenceEnd {
            (self.words_in_sentence, self.first_word) = (0, 0);
        }
        if lowercase == b'"' {
            self.in_quotes = matches!(
                CharClass::from_byte(history.byte_at_distance(2)),
                CharClass::Space | CharClass::LineEnd | CharClass::Other
            );
        }
        if !class.is_whitespace() || self.normalized_text as u8 != b' ' {
            self.normalized_text = self.normalized_text << 8
                | u128::from(if class.is_whitespace() { b' ' } else { lowercase });
        }
        self.phonetic_classes = self.phonetic_classes << 3
            | match lowercase {
                b'a' | b'e' | b'i' | b'o' | b'u' => 6,
                b'l' | b'm' | b'n' | b'r' | b's' => 7,
                _ => class.min(CharClass::SentenceEnd) as u32,
            };
        update_token_hashes(&mut self.tokens, last_byte, !class.is_whitespace());
        update_token_hashes(&mut self.numbers, last_byte, class == CharClass::Digit);
    }

    fn end_word(&mut self, word: u32) {
        if self.words_in_sentence == 0 {
            self.first_word = word;
        } else if self.capital_flags & 1 == 1 {
            self.last_proper_noun = word;
        }
        if self.word_length >= STEM_LENGTH {
            self.last_long_word = word;
        }
        self.suffixes = [self.letters & 0xFFFF | self.word_length.min(4) << 16, self.suffixes[0]];
        self.stems[1] = self.stems[0];
        self.words_in_sentence = (self.words_in_sentence + 1).min(3);
        (self.previous_lengths, self.word_length) =
            (self.previous_lengths << 4 | self.word_length.min(15), 0);
    }
}

/// Extends [`WordModel`] with many more contexts.
#[derive(Clone)]
pub struct TextModel {
    word_model: WordModel,
    state: TextState,
    /// The word that last followed each word.
    next_words: AlignedTable<u32>,
    /// The byte histories of the current word's prefix, alone and with the previous word.
    byte_histories: [ByteHistory; 2],
}

impl TextModel {
    pub fn new(length: usize) -> Self {
        let next_words = AlignedTable::zeroed(length.clamp(1, 1 << 18));
        Self {
            word_model: WordModel::default(),
            state: TextState::default(),
            next_words,
            byte_histories: [20, 22].map(|index_bits| ByteHistory::new(length, index_bits)),
        }
    }
}

impl ContextModel for TextModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        self.word_model.update(history, buffer);
        let word_model = &self.word_model;
        self.state.update(word_model, history);
        let (last_byte, class, state) = (
            history.last_bytes(1),
            CharClass::from_byte(history.last_bytes(1)) as u32,
            &self.state,
        );
        let (word, [first, second, third, fourth]) =
            (word_model.current_hash(), word_model.previous_words);
        *self.next_words.entry(second) = first;
        let (in_quotes, word_length) = (u32::from(state.in_quotes), state.word_length.min(7));
        let word_contexts = [
            first,
            third,
            fourth,
            hash([first, second]),
            hash([first, third]),
            hash([second, third]),
            hash([word_model.separator, state.capital_flags & 1]),
            state.suffixes[0],
            hash(state.suffixes),
            state.stems[1],
            state.last_proper_noun,
            state.last_long_word,
            hash([state.first_word, in_quotes]),
            *self.next_words.entry(first),
            history.position >> 11,
        ];
        buffer.add_contexts(word_contexts.map(|other| hash([word, other])));
        buffer.add_contexts([3, 5, 7, 10].map(|order| hash_suffix(state.normalized_text, order)));
        let (unigram_history, bigram_history) = (
            self.byte_histories[0].update(history, word),
            self.byte_histories[1].update(history, hash([word, first])),
        );
        buffer.add_contexts([
            state.tokens[0],
            hash([state.tokens[0], state.tokens[1]]),
            hash([state.tokens[0], state.tokens[2]]),
            hash([state.numbers[0], state.numbers[1], class]),
            hash([state.numbers[0], state.numbers[2], last_byte]),
            word_model.class_history & 0o7777_7777,
            hash([word_model.class_history & 0o7777, last_byte]),
            hash([word_model.punctuation & 0xFF_FFFF, class]),
            state.phonetic_classes & 0o77_7777,
            state.phonetic_classes & 0o77_7777_7777,
            hash([state.letters, class.min(2)]),
            hash([state.word_length, last_byte, state.previous_lengths & 15]),
            hash([
                state.words_in_sentence,
                in_quotes,
                word_model.punctuation & 0xFF,
                state.capital_flags & 7,
                word_length.min(2),
                class,
            ]),
            hash([unigram_history & 0xFFFF, last_byte]),
            hash([bigram_history & 0xFFFF, unigram_history & 0xFF]),
        ]);
        buffer.add_byte_prediction(
            unigram_history as u8,
            compute_confidence(unigram_history) + 10 * word_length,
        );
        buffer.add_byte_prediction(
            bigram_history as u8,
            compute_confidence(bigram_history) + 10 * word_length,
        );
        buffer.add_selector(
            word_length << 4
                | (state.capital_flags & 1) << 3
                | (state.previous_lengths & 15).min(7),
            128,
            MixerSelector::BitPosition,
        );
        buffer.add_selector(
            in_quotes << 7 | word_model.punctuation & 127,
            256,
            MixerSelector::BitPosition,
        );
        buffer.add_selector(state.phonetic_classes & 0o777, 512, MixerSelector::BitPosition);
        let after_short_word = state.previous_lengths & 15 <= 3 && word_length < 2;
        buffer.add_selector(
            if after_short_word { 1 + first % 251 } else { 0 },
            252,
            MixerSelector::BitPosition,
        );
        buffer.add_selector(word % 1021, 1021, MixerSelector::BitPosition);
        buffer.add_apm_context(word);
    }
}
