//! Generation of a likely continuation.

use memchr::memmem;

use super::PredictionPass;
use crate::data::Symbol;
use crate::error::Result;
use crate::model::{Mixture, Predictor, Weights};

impl PredictionPass<'_> {
    /// Returns `symbol_count` symbols that continue the sequence, and the loss including them.
    ///
    /// The predictors are decoded greedily. Compressors cannot resolve single symbols, so if there
    /// are any, a copy from the history is a second candidate, and both are scored as whole
    /// strings.
    pub(super) fn generate_continuation(
        mut self,
        symbol_count: usize,
    ) -> Result<(Vec<Symbol>, f64)> {
        let Some(mut mixture) = self.mixture.take() else {
            return self.score_copy(None, symbol_count);
        };
        let copy_candidate = (!self.block_scored_members.is_empty())
            .then(|| self.score_copy(Some(mixture.clone()), symbol_count))
            .transpose()?;
        let stage = self.progress.start_stage(symbol_count as u64);
        let generate_symbol = |_| {
            let symbol = <dyn Predictor>::find_argmax_symbol(&mixture);
            mixture.update(symbol);
            mixture.check_failure()?;
            stage.advance(1).map(|()| symbol)
        };
        let greedy = (0..symbol_count).map(generate_symbol).collect::<Result<_>>()?;
        let greedy = self.score_continuation(Some(&mixture), greedy)?;
        Ok(copy_candidate.filter(|candidate| candidate.1 < greedy.1).unwrap_or(greedy))
    }

    /// Returns `symbol_count` symbols copied from the history, and the loss including them.
    fn score_copy(
        &self,
        mut mixture: Option<Mixture>,
        symbol_count: usize,
    ) -> Result<(Vec<Symbol>, f64)> {
        let symbols = extend_by_longest_match(self.sequence.bytes(), symbol_count);
        if let Some(mixture) = &mut mixture {
            symbols.iter().for_each(|&symbol| mixture.update(symbol));
            mixture.check_failure()?;
        }
        self.score_continuation(mixture.as_ref(), symbols)
    }

    fn score_continuation(
        &self,
        mixture: Option<&Mixture>,
        continuation: Vec<Symbol>,
    ) -> Result<(Vec<Symbol>, f64)> {
        let losses = self.compute_losses(mixture, &continuation)?;
        let (bits, _) = Weights::from_losses(&self.prior_bits, &losses);
        Ok((continuation, bits))
    }
}

/// Returns the symbols after the previous occurrence of a long suffix of `history`, repeated
/// cyclically.
fn extend_by_longest_match(history: &[u8], symbol_count: usize) -> Vec<Symbol> {
    let lengths =
        (0..usize::BITS).map(|exponent| 1 << exponent).take_while(|&length| length < history.len());
    let find_match_end = |length: usize| {
        memmem::rfind(&history[..history.len() - 1], &history[history.len() - length..])
            .map(|match_start| match_start + length)
    };
    let start = lengths.map_while(find_match_end).last().unwrap_or(0);
    history[start..]
        .iter()
        .cycle()
        .chain([0].iter().cycle())
        .take(symbol_count)
        .map(|&byte| byte.into())
        .collect()
}
