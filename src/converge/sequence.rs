//! Convergence along one given sequence, whose source is unknown.

use super::positions::compute_positions;
use super::prefixes::compute_code_lengths;
use super::trial::Snapshot;
use super::{Convergence, Converger, Normalisation, Trial};
use crate::data::{Decoded, Sequence, Source};
use crate::error::{Error, Result};
use crate::hypothesis::{Defaults, PredictorConfig};
use crate::predict::{PredictionPass, decode_sequence};

impl Converger {
    /// Reads `source` and returns its curves.
    pub fn run_on_file(&self, source: &Source) -> Result<Convergence> {
        let (input, Decoded { sequence, provenance }) =
            (source.name(), decode_sequence(&self.reading, source)?);
        let convergence =
            self.run_on_sequence(&sequence).map_err(|error| error.with_context(&input))?;
        Ok(Convergence { input, provenance, ..convergence })
    }

    /// Computes the bits per symbol and the posterior along `sequence`, in one pass.
    pub fn run_on_sequence(&self, sequence: &Sequence) -> Result<Convergence> {
        if sequence.is_empty() {
            return Err(Error::invalid("the input contains no symbols"));
        }
        let progress = self.progress.create_child();
        let config = PredictorConfig::new(sequence.spelling().clone(), sequence.len())?
            .with_progress(&progress);
        let class = self.hypotheses.build_class(None, Defaults::Full, &config)?;
        let (opcodes, positions) = (self.resolve_opcodes()?, compute_positions(sequence.len()));
        let mut tally = self.create_tally(&class, &opcodes, &positions);
        let prefix = sequence.iter().take(Normalisation::MAX_LENGTH).collect();
        let normalisation = Normalisation::compute_curve(&class, [Ok(prefix)].into_iter())?;
        let pass = PredictionPass::new(class, sequence, &progress);
        let (snapshots, codes) = progress.try_join(
            || take_snapshots(pass, &positions),
            || compute_code_lengths(&self.machine, &opcodes, sequence, &positions, &progress),
        )?;
        tally.add(&Trial { snapshots, codes })?;
        let curves = tally.finish(String::new(), sequence.spelling().clone(), |_| None)?;
        Ok(Convergence { normalisation, ..curves })
    }
}

/// Runs `pass`, and returns a snapshot at each of `positions`.
fn take_snapshots(mut pass: PredictionPass, positions: &[usize]) -> Result<Vec<Snapshot>> {
    let take_snapshot = |&end: &usize| {
        pass.advance(end).map(|losses| Snapshot::from_losses(&pass.prior_bits, &losses, None))
    };
    positions.iter().map(take_snapshot).collect()
}
