//! The word model.

use super::HistoryBuffer;
use super::char_class::CharClass;
use super::context_model::{ContextModel, hash};
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};

/// Case-insensitive hashes of the current word and the preceding words.
#[derive(Clone, Default)]
pub struct WordModel {
    /// The hash of the current word's prefix, or 0 between words.
    pub word: u32,
    pub previous_words: [u32; 4],
    /// The hash of the bytes since the last word ended, with whitespace collapsed to one space.
    pub separator: u32,
    pub class_history: u32,
    pub punctuation: u32,
}

impl WordModel {
    /// Returns the hash of the current word, or of the separator between words.
    pub fn current_hash(&self) -> u32 {
        if self.word == 0 { self.separator } else { self.word }
    }
}

impl ContextModel for WordModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        let (last_byte, class) =
            (history.last_bytes(1), CharClass::from_byte(history.last_bytes(1)));
        if class.is_letter() {
            self.word = hash([self.word, (last_byte as u8).to_ascii_lowercase().into()]) | 1 << 31;
        } else {
            if self.word != 0 {
                let [a, b, c, _] = self.previous_words;
                (self.previous_words, self.word, self.separator) = ([self.word, a, b, c], 0, 0);
            }
            if !(class.is_whitespace()
                && CharClass::from_byte(history.byte_at_distance(2)).is_whitespace())
            {
                self.separator = hash([
                    self.separator,
                    if class == CharClass::LineEnd { b' '.into() } else { last_byte },
                ]);
            }
            if class > CharClass::LineEnd {
                self.punctuation = self.punctuation << 8 | last_byte;
            }
        }
        self.class_history = class.append_to(self.class_history);
        let word = self.current_hash();
        buffer.add_contexts([
            word,
            hash([word, self.previous_words[0], self.separator]),
            hash([word, self.previous_words[1]]),
            hash([word, self.punctuation & 0xFFFF]),
        ]);
        buffer.add_selector(self.class_history & 0o777, 512, MixerSelector::BitPosition);
    }
}
