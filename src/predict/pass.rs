//! One pass of a hypothesis class over a sequence.

use std::ops::Range;

use crate::bits::BitWriter;
use crate::code::{Code, Task};
use crate::data::{Sequence, Symbol};
use crate::error::{Error, Result};
use crate::hypothesis::{Class, Member};
use crate::model::{Mixture, Predictor, Weights};
use crate::progress::{Progress, Stage};

/// Scores each [`Member`] of a class on successive blocks of a sequence.
pub struct PredictionPass<'a> {
    /// The prior bits of each member of the class.
    pub prior_bits: Vec<f64>,
    pub(super) sequence: &'a Sequence,
    pub(super) progress: &'a Progress,
    /// The sequential members. `None` if there are none, or all have ruled out the data.
    pub(super) mixture: Option<Mixture>,
    /// The index in the class of each member of `mixture`.
    mixture_indices: Vec<usize>,
    pub(super) block_scored_members: Vec<BlockScoredMember>,
    stage: Stage<'a>,
    position: usize,
}

pub(super) struct BlockScoredMember {
    /// The index in the class.
    index: usize,
    code: &'static dyn Code,
    /// The initial predictor, which serves only for the symbol after the sequence.
    predictor: Box<dyn Predictor>,
}

impl<'a> PredictionPass<'a> {
    pub fn new(class: Class, sequence: &'a Sequence, progress: &'a Progress) -> Self {
        let prior_bits = class.list_prior_bits();
        let (mut predictors, mut mixture_indices, mut block_scored_members) =
            (Vec::new(), Vec::new(), Vec::new());
        for (index, member) in class.into_members().enumerate() {
            match member {
                Member::Sequential(hypothesis) => {
                    mixture_indices.push(index);
                    predictors.push((hypothesis.prior_bits, hypothesis.predictor));
                }
                Member::BlockScored(hypothesis, code) => {
                    let predictor = hypothesis.predictor;
                    block_scored_members.push(BlockScoredMember { index, code, predictor });
                }
            }
        }
        let mixture =
            (!predictors.is_empty()).then(|| Mixture::new(sequence.alphabet(), predictors));
        let stage = progress.start_stage(sequence.len() as u64);
        Self {
            prior_bits,
            sequence,
            progress,
            mixture,
            mixture_indices,
            block_scored_members,
            stage,
            position: 0,
        }
    }

    /// Processes the block that ends at `end`, and returns each member's cumulative loss.
    pub fn advance(&mut self, end: usize) -> Result<Vec<f64>> {
        let block = std::mem::replace(&mut self.position, end)..end;
        if let Some(mixture) = &mut self.mixture
            && let Some(index) = update_until_ruled_out(mixture, self.sequence, block, &self.stage)?
        {
            // A compressor never assigns probability 0.
            if self.block_scored_members.is_empty() {
                return Err(create_ruled_out_error(self.sequence, index));
            }
            self.mixture = None;
        }
        self.compute_losses(self.mixture.as_ref(), &[])
    }

    /// Returns each member's loss on the processed symbols and `continuation`. `mixture` must have
    /// been updated with all of them.
    pub(super) fn compute_losses(
        &self,
        mixture: Option<&Mixture>,
        continuation: &[Symbol],
    ) -> Result<Vec<f64>> {
        let mut losses = vec![f64::INFINITY; self.prior_bits.len()];
        let mixture_losses = mixture.into_iter().flat_map(Mixture::compute_member_losses);
        self.mixture_indices
            .iter()
            .zip(mixture_losses)
            .for_each(|(&index, loss)| losses[index] = loss);
        for member in &self.block_scored_members {
            let (mut extended_sequence, mut out) =
                (self.sequence.slice(0..self.position), BitWriter::new_counter());
            continuation.iter().try_for_each(|&symbol| extended_sequence.push(symbol))?;
            if member
                .code
                .encode(&Task::new(&extended_sequence, self.progress), &mut out)?
                .is_some()
            {
                losses[member.index] = out.length().as_f64();
            }
        }
        Ok(losses)
    }

    /// Returns the posterior predictive distribution of the symbol after the end of the sequence.
    pub(super) fn predict_next(&mut self, losses: &[f64]) -> Result<Vec<f64>> {
        let sequential = self.mixture.iter().map(|mixture| {
            (mixture.weights().compute_total_bits(), <dyn Predictor>::distribution(mixture))
        });
        let block_scored = self.block_scored_members.iter().map(|member| {
            let mut predictor = member.predictor.clone();
            self.sequence.iter().for_each(|symbol| predictor.update(symbol));
            (self.prior_bits[member.index] + losses[member.index], predictor.distribution())
        });
        let (bits, distributions): (Vec<_>, Vec<_>) = sequential.chain(block_scored).unzip();
        self.mixture.iter_mut().try_for_each(Mixture::check_failure)?;
        Ok(Weights::from_bits(bits).mix_distributions(&distributions))
    }
}

/// Updates `mixture` with `range` of `sequence`. Fails if a symbol has probability 0.
pub fn update_mixture(
    mixture: &mut Mixture,
    sequence: &Sequence,
    range: Range<usize>,
    stage: &Stage,
) -> Result<()> {
    let ruled_out_index = update_until_ruled_out(mixture, sequence, range, stage)?;
    ruled_out_index.map_or(Ok(()), |index| Err(create_ruled_out_error(sequence, index)))
}

/// Updates `mixture` with `range` of `sequence`. If a symbol has probability 0, stops and returns
/// its index.
fn update_until_ruled_out(
    mixture: &mut Mixture,
    sequence: &Sequence,
    range: Range<usize>,
    stage: &Stage,
) -> Result<Option<usize>> {
    const BLOCK_SIZE: usize = 1 << 13;
    let (alphabet, mut bit_probabilities) = (sequence.alphabet(), Vec::new());
    for start in range.clone().step_by(BLOCK_SIZE) {
        let symbols = Vec::from_iter(sequence.symbols(start..range.end.min(start + BLOCK_SIZE)));
        bit_probabilities.resize(symbols.len() * alphabet.depth(), 0.0);
        mixture.predict_all(&symbols, &mut bit_probabilities);
        mixture.check_failure()?;
        if mixture.compute_log_loss().is_infinite() {
            let mut predicted = symbols.iter().zip(bit_probabilities.chunks(alphabet.depth()));
            let offset = predicted.position(|(&symbol, bit_probabilities)| {
                alphabet.probability(symbol, bit_probabilities) == 0.0
            });
            return Ok(Some(start + offset.unwrap_or_default()));
        }
        stage.advance(symbols.len() as u64)?;
    }
    Ok(None)
}

fn create_ruled_out_error(sequence: &Sequence, index: usize) -> Error {
    Error::invalid(format!(
        "every hypothesis rules out the data by symbol {}, {:?}; \
         add one that allows it, such as uniform",
        index + 1,
        sequence.spelling().format_symbols(sequence.symbols(index..index + 1))
    ))
}
