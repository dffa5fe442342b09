//! Seeded samples from a source, each predicted by the mixture.

use std::f64::consts::LN_2;

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use super::positions::{compute_positions, iter_spans};
use super::prefixes::compute_code_lengths;
use super::tally::Bound;
use super::trial::{Deviation, LogCache, Snapshot};
use super::{Convergence, Converger, Normalisation, Tally, Trial};
use crate::code::Opcode;
use crate::data::{Alphabet, Sequence, Symbol};
use crate::error::Result;
use crate::hypothesis::{Class, Defaults, PredictorConfig, Spec};
use crate::model::{Mixture, Predictor};

/// The number of trials that the codes run on: their lengths vary little, and they are slow.
const ENCODED_TRIAL_COUNT: usize = 4;

/// The maximum number of symbols per trial passed to the codes, all of which must be stored.
const MAX_ENCODED_LENGTH: usize = 10_000_000;

/// The number of probabilities computed between two progress reports.
const PROGRESS_INTERVAL: usize = 1 << 12;

/// A source and a hypothesis class that contains it. Trials depend only on the seed and their
/// index, so they can run in any process and any order, provided that they are added to the tally
/// in order.
///
/// ```
/// use kolmos::converge::Converger;
///
/// let converger = Converger { length: 50, trials: 3, ..Converger::default() };
/// let source = "markov(1, 0.1, 0.7)".parse()?;
/// let experiment = converger.experiment(&source)?;
/// let mut tally = experiment.tally();
/// for index in 0..3 {
///     tally.add(&experiment.trial(index)?)?;
/// }
/// assert_eq!(experiment.conclude(tally)?, converger.source(&source)?);
/// # Ok::<(), kolmos::Error>(())
/// ```
pub struct Experiment<'a> {
    converger: &'a Converger,
    config: PredictorConfig,
    /// Its first member is the source.
    class: Class,
    opcodes: Vec<Opcode>,
    positions: Vec<usize>,
}

impl Converger {
    /// Returns the mean curves over seeded trials of `source`, which run on all threads.
    pub fn source(&self, source: &Spec) -> Result<Convergence> {
        let experiment = self.experiment(source)?;
        let mut tally = experiment.tally();
        let pending_stage = self.progress.start_stage(self.trials as u64 * self.length as u64);
        let run_trial = |index| {
            pending_stage.cancel_steps(self.length as u64);
            experiment.trial(index)
        };
        self.run_trials(&run_trial, &mut tally)?;
        experiment.conclude(tally)
    }

    /// Returns the individual steps of [`source`](Self::source), for running trials externally.
    pub fn experiment(&self, source: &Spec) -> Result<Experiment<'_>> {
        Experiment::new(self, source, self.resolve_config(source)?)
    }
}

impl<'a> Experiment<'a> {
    fn new(converger: &'a Converger, source: &Spec, config: PredictorConfig) -> Result<Self> {
        let class = converger.hypotheses.build_class(Some(source), Defaults::Light, &config)?;
        let (opcodes, positions) =
            (converger.resolve_opcodes()?, compute_positions(converger.length));
        Ok(Self { converger, config, class, opcodes, positions })
    }

    fn start_trial(&self, index: usize) -> TrialState {
        let mut state = TrialState {
            source: self.class.members()[0].predictor.clone(),
            mixture: self.class.build_mixture(),
            rng: ChaCha8Rng::seed_from_u64(self.converger.seed),
            deviation: Deviation::default(),
            log_cache: LogCache::default(),
        };
        state.rng.set_stream(index as u64);
        state
    }

    /// Runs the trial with the zero-based `index`.
    pub fn trial(&self, index: usize) -> Result<Trial> {
        let Converger { length, machine, progress, .. } = self.converger;
        let (mut state, prior_bits) = (self.start_trial(index), self.class.list_prior_bits());
        let is_encoded = index < ENCODED_TRIAL_COUNT && !self.opcodes.is_empty();
        let (stage, mut snapshots) = (progress.start_stage(*length as u64), Vec::new());
        let mut sampled = Sequence::empty(self.config.spelling().clone());
        let block_size = PROGRESS_INTERVAL.div_ceil(self.config.alphabet().size() as usize);
        for span in iter_spans(&self.positions) {
            let is_stored = is_encoded && span.end <= MAX_ENCODED_LENGTH;
            for start in span.clone().step_by(block_size) {
                let symbols = state.sample_symbols(block_size.min(span.end - start));
                state.mixture.check_failure()?;
                symbols
                    .iter()
                    .filter(|_| is_stored)
                    .try_for_each(|&symbol| sampled.push(symbol))?;
                stage.advance(symbols.len() as u64)?;
            }
            snapshots.push(Snapshot::from_losses(
                &prior_bits,
                &state.mixture.compute_member_losses(),
                Some(state.deviation),
            ));
        }
        let opcodes = if is_encoded { &self.opcodes[..] } else { &[] };
        let encoded_positions = &self.positions
            [..self.positions.partition_point(|&position| position <= MAX_ENCODED_LENGTH)];
        Ok(Trial {
            snapshots,
            codes: compute_code_lengths(machine, opcodes, &sampled, encoded_positions, progress)?,
        })
    }

    /// Returns an empty tally.
    pub fn tally(&self) -> Tally {
        self.converger.create_tally(&self.class, &self.opcodes, &self.positions)
    }

    /// Returns the curves of the trials in `tally`, with their bounds.
    pub fn conclude(&self, tally: Tally) -> Result<Convergence> {
        let input = self.class.members()[0].name.clone();
        let sample_prefix = |index| {
            let mut state = self.start_trial(index);
            let symbols =
                state.sample_symbols(self.converger.length.min(Normalisation::MAX_LENGTH));
            state.mixture.check_failure().map(|()| symbols)
        };
        let prefixes = (0..self.converger.trials.min(Normalisation::MAX_TRIALS)).map(sample_prefix);
        let normalisation = Normalisation::compute_curve(&self.class, prefixes)?;
        let curves =
            tally.finish(input, self.config.spelling().clone(), |n| Some(self.compute_bound(n)))?;
        Ok(Convergence { normalisation, ..curves })
    }

    /// Returns the bound on the first `n` predictions.
    fn compute_bound(&self, n: usize) -> Bound {
        let (specs, members) = (self.class.specs(), self.class.members());
        let family_bounds = specs.iter().zip(members).filter_map(|(spec, member)| {
            Some(member.prior_bits + spec.compute_redundancy_bound(&specs[0], &self.config, n)?)
        });
        let is_binary = self.config.alphabet() == Alphabet::BINARY;
        Bound {
            prior_bits: members[0].prior_bits,
            family_bits: family_bounds.min_by(f64::total_cmp),
            error_per_bit: if is_binary { LN_2 / 2.0 } else { LN_2 },
        }
    }
}

/// The state of a running trial.
struct TrialState {
    source: Box<dyn Predictor>,
    mixture: Mixture,
    rng: ChaCha8Rng,
    deviation: Deviation,
    log_cache: LogCache,
}

impl TrialState {
    /// Samples `count` symbols from the source and predicts them with the mixture.
    fn sample_symbols(&mut self, count: usize) -> Vec<Symbol> {
        if self.source.alphabet() == Alphabet::BINARY {
            return self.sample_bits(count);
        }
        let sample_next = |_| {
            let source_distribution = self.source.distribution();
            let symbol = sample_index(&mut self.rng, &source_distribution) as Symbol;
            self.source.update(symbol);
            let mixture_distribution = <dyn Predictor>::distribution(&self.mixture);
            self.deviation.add(
                &source_distribution,
                &mixture_distribution,
                symbol as usize,
                &mut self.log_cache,
            );
            self.mixture.update(symbol);
            symbol
        };
        (0..count).map(sample_next).collect()
    }

    /// One probability determines a bit's distribution, so the mixture can predict a block in one
    /// batch.
    fn sample_bits(&mut self, count: usize) -> Vec<Symbol> {
        let to_distribution = |p_one: f64| [1.0 - p_one, p_one];
        let sample_next = |_| {
            let mut p_one = [0.0];
            self.source.probabilities(0, &mut p_one);
            // Equivalent to `sample_index`, but without an unpredictable branch.
            let symbol = Symbol::from(sample_uniform(&mut self.rng) >= 1.0 - p_one[0]);
            self.source.update(symbol);
            (symbol, p_one[0])
        };
        let (symbols, source_probabilities): (Vec<_>, Vec<_>) = (0..count).map(sample_next).unzip();
        let mut mixture_probabilities = vec![0.0; count];
        self.mixture.predict_all(&symbols, &mut mixture_probabilities);
        for ((&symbol, source_p_one), mixture_p_one) in
            symbols.iter().zip(source_probabilities).zip(mixture_probabilities)
        {
            self.deviation.add(
                &to_distribution(source_p_one),
                &to_distribution(mixture_p_one),
                symbol as usize,
                &mut self.log_cache,
            );
        }
        symbols
    }
}

/// Samples a uniform number in [0, 1).
fn sample_uniform(rng: &mut ChaCha8Rng) -> f64 {
    (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// Samples an index with the given `probabilities`. Never returns an index of probability 0.
pub(super) fn sample_index(rng: &mut ChaCha8Rng, probabilities: &[f64]) -> usize {
    let mut remaining = sample_uniform(rng);
    let selected = probabilities.iter().position(|probability| {
        remaining -= probability;
        remaining < 0.0
    });
    selected
        .or_else(|| probabilities.iter().rposition(|&probability| probability > 0.0))
        .unwrap_or(0)
}
