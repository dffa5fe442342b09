//! The parameters that choose the members of a mixture.

use macro_rules_attribute::derive;

use super::binding::BindFields;
use crate::data::Source;
use crate::error::{Error, Result};
use crate::hypothesis::{Defaults, Hypotheses, Spec, UserModel};
use crate::message::Parameter;

/// A hypothesis to mix.
#[derive(Clone, Debug)]
pub enum HypothesisChoice {
    /// The text of a SPEC.
    Spec(String),
    /// A user's model.
    Custom(UserModel),
}

impl From<String> for HypothesisChoice {
    fn from(text: String) -> Self {
        Self::Spec(text)
    }
}

/// The hypotheses to mix, and their prior.
#[derive(Clone, Default, clap::Args, BindFields!)]
pub struct MixtureParameters {
    /// Also mix the SPECs in this file, one a line
    #[arg(long, value_name = "FILE")]
    pub hypotheses: Option<Source>,
    /// Also mix this SPEC, such as 'periodic(0110, 0.1)'; may be repeated
    #[arg(long, value_name = "SPEC")]
    pub hypothesis: Vec<HypothesisChoice>,
    /// Prime the prior with this file, so that strings and SPECs like those in it are cheap
    #[arg(long, value_name = "FILE")]
    pub definitions: Option<Source>,
    /// The built-in hypotheses to mix [default: full, but light for a known source]
    #[arg(long, value_enum, value_name = "CLASS")]
    pub defaults: Option<Defaults>,
}

impl MixtureParameters {
    pub(super) fn iter_sources(&self) -> impl Iterator<Item = &Source> + Clone {
        self.hypotheses.iter().chain(&self.definitions)
    }

    pub(super) fn read_hypotheses(&self) -> Result<Hypotheses> {
        let mut hypotheses = Hypotheses::read(self.hypotheses.as_ref(), self.definitions.as_ref())?;
        for choice in &self.hypothesis {
            match choice {
                HypothesisChoice::Spec(text) => {
                    hypotheses.specs.push(parse_spec("hypothesis", text)?)
                }
                HypothesisChoice::Custom(model) => hypotheses.models.push(model.clone()),
            }
        }
        hypotheses.defaults = self.defaults;
        Ok(hypotheses)
    }
}

/// Parses `text`, the value of the parameter `name`.
pub(super) fn parse_spec(name: &'static str, text: &str) -> Result<Spec> {
    text.parse().map_err(|error: Error| error.with_context(Parameter::new(name)))
}
