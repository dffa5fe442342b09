//! Deviations in the frequencies of samples or of sample pairs, estimated from earlier blocks.

use std::iter::repeat_n;

use crate::randomness::wealth::{argmax, log2_mean_exp2};
use crate::randomness::{Bet, Block, View};

/// Bets on the frequencies observed so far in each context.
///
/// The probability of the value v is (nᵥ + κ·pᵥ) / (n + κ), where p is the reference distribution
/// and the counts n are from earlier blocks. A large κ concentrates the prior around p, and loses
/// little.
pub struct FrequencyBet {
    /// The alphabet size of a sample.
    alphabet_size: usize,
    /// The previous sample, if it is the context.
    previous: Option<u8>,
    /// Indexed by context and value, over all blocks.
    counts: Vec<u64>,
    /// For each prior: κ / `alphabet_size`, the log₂ probabilities by context and value, and its
    /// wealth. Nothing is staked until the probabilities are first estimated.
    priors: Vec<(f64, Vec<f64>, f64)>,
    /// The position from which the probabilities must be re-estimated.
    stale_at: u64,
}

/// Tables with more entries are re-estimated only when the data has grown by a quarter.
const MAX_SMALL_TABLE_ENTRIES: usize = 1 << 10;

impl FrequencyBet {
    /// The priors range from one that adapts immediately to one that targets a small deviation.
    pub fn for_samples(view: &View) -> Option<Self> {
        Self::new(view, None, &[0.5, 4.0, 32.0, 256.0, 4096.0, 65536.0, 1048576.0])
    }

    pub fn for_pairs(view: &View) -> Option<Self> {
        Self::new(view, Some(0), &[0.25, 8.0, 256.0, 16384.0])
    }

    fn new(view: &View, previous: Option<u8>, priors: &[f64]) -> Option<Self> {
        let alphabet_size = view.chances().len();
        let entry_count =
            if previous.is_some() { alphabet_size * alphabet_size } else { alphabet_size };
        view.is_single_byte().then(|| Self {
            alphabet_size,
            previous,
            counts: vec![0; entry_count],
            priors: priors.iter().map(|&prior| (prior, Vec::new(), 0.0)).collect(),
            stale_at: if entry_count > MAX_SMALL_TABLE_ENTRIES {
                entry_count as u64 / 32
            } else {
                1
            },
        })
    }

    fn estimate_probabilities(&mut self, reference: &[f64]) {
        for (prior, log_probabilities, _) in &mut self.priors {
            let weight = *prior * self.alphabet_size as f64;
            let runs = reference.chunk_by(|a, b| a == b);
            let zero_count_logs =
                runs.flat_map(|run| repeat_n(libm::log2(weight * run[0]), run.len()));
            let zero_count_logs = Vec::from_iter(zero_count_logs);
            log_probabilities.clear();
            for counts in self.counts.chunks(self.alphabet_size) {
                let log_total = libm::log2(counts.iter().sum::<u64>() as f64 + weight);
                log_probabilities.extend(counts.iter().enumerate().map(
                    |(value, &count)| match count {
                        0 => zero_count_logs[value] - log_total,
                        _ => libm::log2(count as f64 + weight * reference[value]) - log_total,
                    },
                ));
            }
        }
    }

    /// Updates the wealth and counts with a block's (entry, count) `occurrences`. `log_loss` is the
    /// mean reference log loss per sample.
    fn add_occurrences(
        &mut self,
        occurrences: impl Iterator<Item = (usize, u32)> + Clone,
        log_loss: f64,
    ) {
        for (_, log_probabilities, wealth) in
            self.priors.iter_mut().filter(|prior| !prior.1.is_empty())
        {
            // Each term is relative to the reference, which keeps the sum and its rounding error
            // small.
            let compute_gain = |(entry, count): (usize, u32)| {
                f64::from(count) * (log_probabilities[entry] + log_loss)
            };
            *wealth += occurrences.clone().map(compute_gain).sum::<f64>();
        }
        occurrences.for_each(|(entry, count)| self.counts[entry] += u64::from(count));
    }
}

/// Returns the row-major `alphabet_size` × `alphabet_size` table of the counts of adjacent pairs in
/// `samples`.
fn count_pairs(previous: u8, samples: &[u8], alphabet_size: usize) -> Vec<u32> {
    let mut table = vec![0u32; 1 << 16];
    let (counts, mut pair) = (&mut table[..1 << 16], u16::from(previous));
    for &sample in samples {
        pair = pair << 8 | u16::from(sample);
        counts[usize::from(pair)] += 1;
    }
    Vec::from_iter(table.chunks(1 << 8).take(alphabet_size).map(|row| &row[..alphabet_size]))
        .concat()
}

impl Bet for FrequencyBet {
    fn settle(&mut self, block: &Block) -> f64 {
        if block.start >= self.stale_at {
            self.estimate_probabilities(block.view.chances());
            self.stale_at =
                if self.counts.len() > MAX_SMALL_TABLE_ENTRIES { block.start / 4 * 5 } else { 0 };
        }
        let (samples, alphabet_size) = (block.cells.bytes(), self.alphabet_size);
        let log_loss = block.compute_log_loss() / samples.len() as f64;
        match self
            .previous
            .as_mut()
            .map(|previous| std::mem::replace(previous, samples[samples.len() - 1]))
        {
            None if samples.len() < alphabet_size => {
                self.add_occurrences(samples.iter().map(|&sample| (sample.into(), 1)), log_loss);
            }
            None => self.add_occurrences(block.count_values().into_iter().enumerate(), log_loss),
            Some(previous) if samples.len() < self.counts.len() => {
                let pairs = std::iter::once(&previous).chain(samples).zip(samples);
                let entries =
                    pairs.map(|(&a, &b)| (usize::from(a) * alphabet_size + usize::from(b), 1));
                self.add_occurrences(entries, log_loss);
            }
            Some(previous) => {
                self.add_occurrences(
                    count_pairs(previous, samples, alphabet_size).iter().copied().enumerate(),
                    log_loss,
                );
            }
        }
        log2_mean_exp2(&Vec::from_iter(self.priors.iter().map(|prior| prior.2)))
    }

    fn explain(&self, view: &View) -> String {
        let (reference, noun) = (view.chances(), view.get_sample_noun());
        let totals = Vec::from_iter(
            self.counts.chunks(self.alphabet_size).map(|row| row.iter().sum::<u64>()),
        );
        let compute_expected = |entry: usize| {
            totals[entry / self.alphabet_size] as f64 * reference[entry % self.alphabet_size]
        };
        let compute_residual = |entry| (self.counts[entry] as f64 - compute_expected(entry)).abs();
        let compute_deviation =
            |entry| compute_residual(entry) / (compute_expected(entry) + 1.0).sqrt();
        let entry = argmax((0..self.counts.len()).map(compute_deviation));
        let value = view.format_sample(entry % self.alphabet_size);
        let frequency_text =
            format!("{} times, against {:.1}", self.counts[entry], compute_expected(entry));
        if self.previous.is_some() {
            let context = view.format_sample(entry / self.alphabet_size);
            return format!(
                "a {noun} depends on the last: {value} follows {context} {frequency_text}"
            );
        }
        let missing_suffix = match self.counts.iter().filter(|&&count| count == 0).count() {
            0 => String::new(),
            missing_count => format!(
                "; {} of the {} values occur",
                self.alphabet_size - missing_count,
                self.alphabet_size
            ),
        };
        format!("{noun} frequencies are off: {value} occurs {frequency_text}{missing_suffix}")
    }
}
