//! A code together with its descriptor, as a machine lists it.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::{Code, Task};
use crate::error::{Error, Result};

/// The properties of a code that schedule it and qualify its results. No decoder depends on them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Descriptor {
    /// Whether the code runs before the others, so that they receive its program's length.
    pub has_priority: bool,
    /// Returns whether the code is worth running on a task when the user has not named any codes.
    pub is_applicable: fn(&Task) -> bool,
    /// The maximum input size in bytes at which the code detects an appended second copy.
    pub window_size: usize,
    /// What the decoder depends on outside the machine, such as "the user's compressor 'mine'".
    ///
    /// Such a code is always run and verified, and its failure discards only its own program.
    pub relative_to: Option<String>,
}

impl Default for Descriptor {
    /// No priority, applicable to every task, an unlimited window, and relative to nothing.
    fn default() -> Self {
        Self::new(|_| true)
    }
}

impl Descriptor {
    /// Creates a descriptor that differs from the default only in `is_applicable`.
    pub fn new(is_applicable: fn(&Task) -> bool) -> Self {
        Self { has_priority: false, is_applicable, window_size: usize::MAX, relative_to: None }
    }

    /// Returns the descriptor with [`has_priority`](Self::has_priority) set.
    pub fn with_priority(self) -> Self {
        Self { has_priority: true, ..self }
    }

    /// Returns the descriptor with the given [`window_size`](Self::window_size).
    pub fn with_window_size(self, window_size: usize) -> Self {
        Self { window_size, ..self }
    }
}

/// A code and its descriptor. It dereferences to the code, which its clones share.
#[derive(Clone)]
pub struct Entry {
    /// The code.
    pub code: Arc<dyn Code>,
    /// Its descriptor.
    pub descriptor: Descriptor,
}

impl Entry {
    /// Creates the entry of `code` with `descriptor`.
    pub fn new(code: impl Code + 'static, descriptor: Descriptor) -> Self {
        Self { code: Arc::new(code), descriptor }
    }

    /// Creates the entry of a `code` that is [relative to](Descriptor::relative_to) a user's
    /// object. Fails unless its name is a word of letters, digits and `-_.+`, other than `all`.
    pub fn from_user_code(
        code: impl Code + 'static,
        relative_to: impl Into<String>,
    ) -> Result<Self> {
        if !is_valid_name(code.name()) {
            return Err(Error::invalid(format!(
                "'{}' cannot name a code; give a word of letters, digits and -_.+, other than \
                 'all'",
                code.name()
            )));
        }
        Ok(Self::new_relative(code, relative_to.into()))
    }

    /// Like [`from_user_code`](Self::from_user_code), for a name that is known to be valid.
    pub(super) fn new_relative(code: impl Code + 'static, relative_to: String) -> Self {
        Self::new(code, Descriptor { relative_to: Some(relative_to), ..Descriptor::default() })
    }

    /// See [`Descriptor::is_applicable`].
    pub fn is_applicable(&self, task: &Task) -> bool {
        (self.descriptor.is_applicable)(task)
    }

    /// See [`Descriptor::relative_to`].
    pub fn relative_to(&self) -> Option<&str> {
        self.descriptor.relative_to.as_deref()
    }
}

impl<C: Code + 'static> From<C> for Entry {
    /// Creates the entry of `code` with the default descriptor.
    fn from(code: C) -> Self {
        Self::new(code, Descriptor::default())
    }
}

impl Deref for Entry {
    type Target = dyn Code;

    fn deref(&self) -> &Self::Target {
        &*self.code
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("Entry");
        output.field("code", &self.name()).field("descriptor", &self.descriptor).finish()
    }
}

/// Returns whether `name` is unambiguous in a list of code names.
pub(super) fn is_valid_name(name: &str) -> bool {
    let is_name_character =
        |character: char| character.is_alphanumeric() || "-_.+".contains(character);
    !name.is_empty() && name.chars().all(is_name_character) && !name.eq_ignore_ascii_case("all")
}
