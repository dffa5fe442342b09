//! Hypotheses whose prior is over the reference machine.

use crate::code::Machine;
use crate::data::Source;
use crate::error::{Error, Result};
use crate::hypothesis::{Hypotheses, Spec};

impl Default for Hypotheses {
    fn default() -> Self {
        Self::new(Machine::default())
    }
}

impl Hypotheses {
    /// Reads the SPECs in the file `hypotheses`, with the prior conditioned on the file
    /// `definitions`.
    pub fn read(hypotheses: Option<&Source>, definitions: Option<&Source>) -> Result<Self> {
        let mut result = Self::default();
        if let Some(source) = hypotheses {
            result.specs = Spec::read_all(source)?;
            if result.specs.is_empty() {
                let message = "it holds no hypothesis; write one a line, such as markov(2)";
                return Err(Error::invalid(message).with_context(source.name()));
            }
        }
        if let Some(source) = definitions {
            result.prior = result.prior.with_definitions(source)?;
        }
        Ok(result)
    }
}
