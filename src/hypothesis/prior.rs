//! The prior of a hypothesis: 2^−(the length of its description).

use std::collections::HashMap;

use super::spec::{Argument, ArgumentKind};
use super::{PredictorConfig, Spec};
use crate::bits::{BitWriter, Bits};
use crate::code::{Machine, Task};
use crate::data::{Source, Spelling};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// The name of the code that mixes the default hypotheses. No string is described by it.
pub(super) const MIXTURE_CODE_NAME: &str = "mixture";

/// A prefix code for SPECs, so their weights sum to at most 1.
///
/// A description encodes the syntax tree: a family's number, then its arguments, with a presence
/// bit before each optional one. A string costs its shortest program on the reference machine,
/// given the user's definitions. Family number 0 is followed by the index of a definition.
#[derive(Clone)]
pub struct Prior {
    machine: Machine,
    definitions: Option<Vec<u8>>,
    /// The index of each SPEC among the definitions.
    definition_indices: HashMap<Spec, u64>,
}

impl Prior {
    /// Creates a prior whose strings are compressed by the codes of `machine`, except the mixture.
    pub fn new(machine: Machine) -> Self {
        Self { machine, definitions: None, definition_indices: HashMap::new() }
    }

    /// Solomonoff's change of reference machine. Strings similar to those in `definitions` get
    /// shorter descriptions, and so does each line that is a SPEC.
    pub fn with_definitions(self, definitions: &Source) -> Result<Self> {
        let lines = definitions.read_lines()?;
        let mut definition_indices = HashMap::new();
        for (spec, index) in lines.iter().filter_map(|line| line.name().parse().ok()).zip(0..) {
            definition_indices.entry(spec).or_insert(index);
        }
        let lines = lines.iter().map(Source::read).collect::<Result<Vec<_>>>()?;
        Ok(Self { definitions: Some(lines.join(&b'\n')), definition_indices, ..self })
    }

    /// Returns the description length of `spec`.
    pub fn compute_description_length(
        &self,
        spec: &Spec,
        config: &PredictorConfig,
    ) -> Result<Bits> {
        let (family, argument_count) = (&spec.family, spec.arguments.len());
        let optional_indices = (family.required_count..=argument_count)
            .filter(|&index| family.get_argument_kind(index).is_some());
        let mut bits =
            Bits::of_natural(spec.family_index as u64 + 1) + Bits(optional_indices.count() as u64);
        for (index, argument) in spec.arguments.iter().enumerate() {
            let argument_bits = match (argument, family.get_argument_kind(index)) {
                (&Argument::Natural(number), Some(ArgumentKind::Natural(min, _))) => {
                    Bits::of_natural(number - min)
                }
                (&Argument::Natural(number), _) => Bits::of_natural(number),
                (&Argument::Choice(choice), _) => Bits::of_natural(choice as u64),
                (&Argument::Probability(_, denominator), _) => {
                    // In lowest terms, a denominator d above 1 has fewer than d numerators.
                    let numerator_bits =
                        (denominator.max(3) - 2).ilog2() + u32::from(denominator != 2);
                    Bits::of_natural(denominator - 1) + Bits(numerator_bits.into())
                }
                (Argument::Text(text), _) => self.compute_string_bits(text, config)?,
                (Argument::Spec(inner), _) => self.compute_description_length(inner, config)?,
            };
            bits = bits + argument_bits;
        }
        let reference_bits = self
            .definition_indices
            .get(spec)
            .map(|&definition_index| Bits::of_natural(0) + Bits::of_natural(definition_index));
        Ok(reference_bits.map_or(bits, |reference_bits| reference_bits.min(bits)))
    }

    /// Returns the length of the shortest program for `text`, excluding the known symbol type.
    fn compute_string_bits(&self, text: &str, config: &PredictorConfig) -> Result<Bits> {
        let (string, progress) = (config.parse_sequence(text)?, Progress::default());
        let given = self
            .definitions
            .as_ref()
            .map(|bytes| config.parse_sequence_lossy(bytes))
            .transpose()?;
        let mut task = Task::new(&string, &progress);
        task.known.given = given.as_ref();
        let spelling = config.spelling();
        let priming_modes =
            [(true, spelling), (false, &Spelling::Bytes)].map(|(is_primed, given_spelling)| {
                (is_primed, BitWriter::count_bits(|out| spelling.write_given(given_spelling, out)))
            });
        let mut best: Option<Bits> = None;
        for opcode in self.machine.opcodes() {
            let code = self.machine.code(opcode);
            for (is_primed, header_bits) in priming_modes {
                task.best_length = best.map(|best| best + header_bits);
                if code.name() != MIXTURE_CODE_NAME
                    && code.is_applicable(&task.keep_given(is_primed))
                {
                    let program =
                        self.machine.encode(opcode, is_primed, &task, BitWriter::new_counter())?;
                    let length = program.map(|program| Bits(program.length().0 - header_bits.0));
                    best = length.into_iter().chain(best).min();
                }
            }
        }
        best.ok_or_else(|| Error::internal("the machine has no program for a string"))
    }
}
