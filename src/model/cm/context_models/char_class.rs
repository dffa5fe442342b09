//! Character classes.

/// A character class, in three bits. Non-ASCII bytes count as lower-case letters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CharClass {
    Lower,
    Upper,
    Digit,
    Space,
    LineEnd,
    SentenceEnd,
    ClauseSeparator,
    Other,
}

static CHAR_CLASSES: [CharClass; 256] = {
    let mut classes = [CharClass::Other; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | 128.. => CharClass::Lower,
            b'A'..=b'Z' => CharClass::Upper,
            b'0'..=b'9' => CharClass::Digit,
            b' ' | b'\t' => CharClass::Space,
            b'\n' | b'\r' => CharClass::LineEnd,
            b'.' | b'!' | b'?' => CharClass::SentenceEnd,
            b',' | b';' | b':' => CharClass::ClauseSeparator,
            _ => CharClass::Other,
        };
        byte += 1;
    }
    classes
};

impl CharClass {
    #[inline]
    pub fn from_byte(byte: u32) -> Self {
        CHAR_CLASSES[byte as usize & 255]
    }

    #[inline]
    pub fn is_letter(self) -> bool {
        self <= Self::Upper
    }

    #[inline]
    pub fn is_whitespace(self) -> bool {
        matches!(self, Self::Space | Self::LineEnd)
    }

    /// Returns `class_history` with this class appended. A run of one letter, digit or whitespace
    /// class counts once.
    #[inline]
    pub fn append_to(self, class_history: u32) -> u32 {
        std::hint::select_unpredictable(
            (self as u32 != class_history & 7) | (self > Self::LineEnd),
            class_history << 3 | self as u32,
            class_history,
        )
    }
}
