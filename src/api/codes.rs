//! The values of the parameters that select codes.

use crate::code::{Arithmetic, Entry, Machine};
use crate::error::Result;
use crate::hypothesis::UserModel;

/// A code to run.
#[derive(Clone, Debug)]
pub enum CodeChoice {
    /// The name of a built-in code, or a word such as `all`.
    Named(String),
    /// A user's code, which is added to the machine.
    Custom(Entry),
}

impl CodeChoice {
    /// Returns the arithmetic code of a user's `model`.
    pub fn from_model(model: UserModel) -> Result<Self> {
        let relative_to = format!("the user's model '{}'", model.name);
        Entry::from_user_code(Arithmetic(model), relative_to).map(Self::Custom)
    }
}

impl From<String> for CodeChoice {
    fn from(name: String) -> Self {
        Self::Named(name)
    }
}

/// Returns the names of `choices`, and the users' codes among them.
pub(super) fn split_choices(choices: &[CodeChoice]) -> (Vec<String>, Vec<Entry>) {
    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for choice in choices {
        match choice {
            CodeChoice::Named(name) => names.push(name.clone()),
            CodeChoice::Custom(entry) => {
                names.push(entry.name().into());
                entries.push(entry.clone());
            }
        }
    }
    (names, entries)
}

/// Returns the names of `choices`, and the reference machine with the users' codes among them.
pub(super) fn build_machine(choices: &[CodeChoice]) -> Result<(Vec<String>, Machine)> {
    let ((names, entries), mut machine) = (split_choices(choices), Machine::default());
    entries.into_iter().try_for_each(|entry| machine.add(entry).map(drop))?;
    Ok((names, machine))
}
