//! The generator code: a sequence generator, with corrections where it mispredicts.

use super::{Effort, Fit, Known, Model, Task};
use crate::bits::{BitReader, Bits};
use crate::error::Result;
use crate::model::Predictor;
use crate::model::generator::{self, Depth};

/// The best generator that the [searches](generator::search) find.
pub struct Generator;

/// The approximate length of the shortest generator program, excluding the sequence length.
const MIN_PROGRAM_BITS: Bits = Bits(20);

impl From<Effort> for Depth {
    fn from(effort: Effort) -> Self {
        match effort {
            Effort::Fast => Self::Fast,
            Effort::Default => Self::Normal,
            Effort::Max => Self::Max,
        }
    }
}

impl Generator {
    /// Returns whether the shortest generator program would improve on the best length.
    pub fn is_applicable(task: &Task) -> bool {
        task.best_length.is_none_or(|best| {
            best > Bits::of_natural(task.sequence.len() as u64) + MIN_PROGRAM_BITS
        })
    }
}

impl Model for Generator {
    fn name(&self) -> &str {
        "generator"
    }

    fn fit(&self, task: &Task) -> Result<Option<Fit>> {
        let mut detections =
            generator::search(task.sequence, task.effort.into(), task.known.progress);
        let best = detections.next().transpose()?;
        Ok(best.map(|best| Fit { parameters: best.parameters, description: best.description }))
    }

    fn build(
        &self,
        known: &Known,
        length: usize,
        parameters: &mut BitReader,
    ) -> Result<Box<dyn Predictor>> {
        generator::read_predictor(known.spelling, length, parameters)
    }

    fn supports_conditioning(&self) -> bool {
        false
    }
}
