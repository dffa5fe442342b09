//! Codes from count-based predictors: KT, Markov chains and context-tree weighting.

use std::collections::HashSet;

use super::{Effort, Fit, Known, Model, Task, long_runs};
use crate::bits::{BitReader, Bits};
use crate::data::{Alphabet, Sequence, Symbol};
use crate::error::Result;
use crate::model::{ContextTreeWeighting, Markov, Predictor};

/// Independent symbols with unknown frequencies.
pub struct Kt;

/// The Markov chain of the best order above 0.
pub struct BestMarkov;

/// Context-tree weighting, with a depth selected from the number of distinct symbols.
pub struct Ctw;

/// Below this length, running a count-based code is faster than estimating its code length.
const SHORT_INPUT_LENGTH: usize = 256;

/// From this length, a pass is slow enough to skip when its expected gain is small.
const LONG_INPUT_LENGTH: usize = 1 << 19;

/// The maximum size of the n-gram table used to evaluate an order.
const MAX_NGRAMS: usize = 1 << 18;

/// The ranks, from 0, of the distinct bytes in a sequence of one-byte symbols.
struct SymbolRanks {
    ranks: [u8; 256],
    symbol_count: usize,
}

impl SymbolRanks {
    fn from_sequence(sequence: &Sequence) -> Option<Self> {
        if sequence.alphabet().byte_width() > 1 {
            return None;
        }
        let mut seen = [false; 256];
        sequence.bytes().iter().for_each(|&byte| seen[usize::from(byte)] = true);
        let mut symbol_ranks = Self { ranks: [0; 256], symbol_count: 0 };
        for byte in (0..256).filter(|&byte| seen[byte]) {
            symbol_ranks.ranks[byte] = symbol_ranks.symbol_count as u8;
            symbol_ranks.symbol_count += 1;
        }
        Some(symbol_ranks)
    }

    /// Returns the highest order with few enough n-grams to count and learn from `length` symbols.
    fn compute_max_order(&self, length: usize) -> usize {
        (MAX_NGRAMS.min(64 * length.max(4)).ilog(self.symbol_count.max(2)) as usize)
            .saturating_sub(1)
    }

    /// Estimates the KT code length of each order up to `max_order`: the empirical entropy, plus
    /// half the logarithm of each context's count for each additional symbol seen in it, or for
    /// each of the `decision_count` binary decisions that it must learn even if it is
    /// deterministic.
    fn estimate_code_lengths(
        &self,
        sequence: &Sequence,
        max_order: usize,
        decision_count: usize,
    ) -> Vec<f64> {
        let symbol_count = self.symbol_count.max(1);
        let mut ngram_counts = vec![0u32; symbol_count.pow(max_order as u32 + 1)];
        let (context_count, mut ngram_index) = (ngram_counts.len() / symbol_count, 0);
        let get_rank =
            |position: usize| usize::from(self.ranks[usize::from(sequence.bytes()[position])]);
        for position in 0..sequence.len() {
            let oldest_rank = position.checked_sub(max_order + 1).map_or(0, get_rank);
            ngram_index =
                (ngram_index - oldest_rank * context_count) * symbol_count + get_rank(position);
            ngram_counts[ngram_index] += 1;
        }
        let mut lengths = Vec::new();
        for _ in 0..=max_order {
            lengths.push(
                ngram_counts
                    .chunks(symbol_count)
                    .map(|counts| estimate_context_bits(counts, decision_count))
                    .sum(),
            );
            let lower_order_size = ngram_counts.len() / symbol_count;
            ngram_counts = (0..lower_order_size)
                .map(|ngram_index| {
                    ngram_counts[ngram_index..].iter().step_by(lower_order_size).sum()
                })
                .collect();
        }
        lengths.reverse();
        lengths
    }
}

fn estimate_context_bits(counts: &[u32], decision_count: usize) -> f64 {
    let total = f64::from(counts.iter().sum::<u32>());
    if total == 0.0 {
        return 0.0;
    }
    let nonzero_counts = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count));
    let deterministic_count =
        (decision_count + 1).saturating_sub(nonzero_counts.clone().count()) as f64;
    let learning_bits =
        0.5 * deterministic_count * libm::log2(nonzero_counts.clone().fold(1.0, f64::max));
    let symbol_bits = nonzero_counts.map(|count| {
        count * libm::log2(total / count) + 0.5 * libm::log2(total) * (1.0 - count / total) + 1.0
    });
    symbol_bits.sum::<f64>() + learning_bits
}

/// Estimates the KT code length of each order that can be counted, up to `order_limit`.
fn estimate_lengths_by_order(task: &Task, order_limit: usize) -> Option<Vec<f64>> {
    let compute_lengths = || compute_lengths_by_order(task, order_limit);
    let Some(cache) = task.known.order_cache else { return compute_lengths() };
    cache.get_or_compute(task.sequence, (order_limit, task.known.given.is_some()), compute_lengths)
}

fn compute_lengths_by_order(task: &Task, order_limit: usize) -> Option<Vec<f64>> {
    let (sequence, alphabet) = (task.sequence, task.sequence.alphabet());
    let symbol_ranks = SymbolRanks::from_sequence(sequence)?;
    // The cost of deterministic decisions is reliable only for a long input that is not primed.
    let counts_decision_cost =
        alphabet.is_full() && task.known.given.is_none() && sequence.len() >= LONG_INPUT_LENGTH;
    let max_order = symbol_ranks.compute_max_order(sequence.len()).min(order_limit);
    Some(symbol_ranks.estimate_code_lengths(
        sequence,
        max_order,
        if counts_decision_cost { alphabet.depth() } else { 0 },
    ))
}

/// Returns whether an estimated `length` in bits, reduced by the fraction `margin`, is close to the
/// best length. On a long input it must be shorter: a contribution to the prior does not justify a
/// pass.
fn is_near_best_length(task: &Task, length: f64, margin: f64) -> bool {
    let (length, symbol_count) = (Bits((length * (1.0 - margin)) as u64), task.sequence.len());
    match task.best_length {
        Some(best) if symbol_count >= LONG_INPUT_LENGTH => {
            length + Bits::of_natural(symbol_count as u64) < best
        }
        _ => !task.exceeds_best_length(length),
    }
}

/// Returns whether any order in `orders` is within `margin` of the best length.
fn has_competitive_order(
    task: &Task,
    orders: std::ops::RangeInclusive<usize>,
    margin: f64,
) -> bool {
    let has_competitive_length = |lengths: Vec<f64>| {
        lengths
            .iter()
            .skip(*orders.start())
            .any(|&length| is_near_best_length(task, length, margin))
    };
    let is_competitive = || {
        estimate_lengths_by_order(task, *orders.end())
            .map_or_else(|| has_repeats(task.sequence), has_competitive_length)
    };
    task.known.given.is_some() && task.sequence.len() < SHORT_INPUT_LENGTH
        || !task.is_near_minimum_length() && is_competitive()
}

/// Returns whether a long input shows no dependence at any order, so a context tree gains nothing.
fn is_memoryless(task: &Task) -> bool {
    const MIN_RELATIVE_GAIN: f64 = 5e-4;
    let has_no_gain = |lengths: Vec<f64>| {
        lengths.iter().all(|&length| length >= lengths[0] * (1.0 - MIN_RELATIVE_GAIN))
    };
    task.effort < Effort::Max
        && task.known.given.is_none()
        && task.sequence.len() >= LONG_INPUT_LENGTH
        && estimate_lengths_by_order(task, usize::MAX).is_some_and(has_no_gain)
}

/// Returns whether over 5% of a sample of wide symbols are duplicates. Counting needs duplicates.
fn has_repeats(sequence: &Sequence) -> bool {
    let sample: Vec<_> = sequence.iter().take(1 << 16).collect();
    sequence.len() < SHORT_INPUT_LENGTH
        || 20 * HashSet::<&Symbol>::from_iter(&sample).len() < 19 * sample.len()
}

impl Kt {
    /// Returns whether the input is short, or order 0 is near the best length.
    pub fn is_applicable(task: &Task) -> bool {
        task.sequence.len() < SHORT_INPUT_LENGTH || has_competitive_order(task, 0..=0, 0.0)
    }
}

impl Model for Kt {
    fn name(&self) -> &str {
        "kt"
    }

    fn fit(&self, _: &Task) -> Result<Option<Fit>> {
        Ok(Some(Fit::new("independent symbols with unknown frequencies", |_| {})))
    }

    fn build(&self, known: &Known, _: usize, _: &mut BitReader) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(Markov::new(known.alphabet(), 0)))
    }

    fn supports_shorter_input(&self) -> bool {
        true
    }
}

impl BestMarkov {
    /// Returns whether an order above 0 is near the best length.
    pub fn is_applicable(task: &Task) -> bool {
        task.effort > Effort::Fast && has_competitive_order(task, 1..=usize::MAX, 0.0)
    }
}

impl Model for BestMarkov {
    fn name(&self) -> &str {
        "markov"
    }

    fn fit(&self, task: &Task) -> Result<Option<Fit>> {
        // A small alphabet in x would allow an order too high to learn from a y with more symbols.
        let compute_order_limit = |given: &Sequence| {
            Some(SymbolRanks::from_sequence(given)?.compute_max_order(MAX_NGRAMS))
        };
        let order_limit = task.known.given.and_then(compute_order_limit).unwrap_or(usize::MAX);
        let lengths = estimate_lengths_by_order(task, order_limit).unwrap_or_default();
        let order =
            (1..lengths.len()).min_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).unwrap_or(1);
        Ok(Some(Fit::new(format!("a Markov chain of order {order}"), |out| {
            out.write_natural(order as u64 - 1)
        })))
    }

    fn build(
        &self,
        known: &Known,
        _: usize,
        parameters: &mut BitReader,
    ) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(Markov::new(
            known.alphabet(),
            parameters.read_bounded_natural(MAX_NGRAMS.ilog2() as usize)? + 1,
        )))
    }

    fn supports_shorter_input(&self) -> bool {
        true
    }
}

impl Ctw {
    /// Depths, most frequently selected first. Each spans about 24 bits of some alphabet.
    const DEPTHS: [usize; 4] = [4, 12, 24, 2];

    /// The approximate relative gain of CTW over the best fixed order, on inputs where CTW
    /// outperforms context mixing.
    const RELATIVE_GAIN: f64 = 0.02;

    /// Returns whether the input is short, or has dependence that a context tree can use.
    pub fn is_applicable(task: &Task) -> bool {
        let has_low_entropy = task.sequence.alphabet().max_symbol() < Alphabet::BYTES.max_symbol()
            || task.exceeds_compression_ratio(2);
        let is_competitive = || {
            has_low_entropy
                && !long_runs::replaces_slow_codes(task)
                && !is_memoryless(task)
                && has_competitive_order(task, 0..=usize::MAX, Self::RELATIVE_GAIN)
        };
        task.effort > Effort::Fast
            && (task.sequence.len() < 2 * SHORT_INPUT_LENGTH || is_competitive())
    }
}

impl Model for Ctw {
    fn name(&self) -> &str {
        "ctw"
    }

    fn fit(&self, task: &Task) -> Result<Option<Fit>> {
        let count_symbols = |sequence| {
            SymbolRanks::from_sequence(sequence).map(|symbol_ranks| symbol_ranks.symbol_count)
        };
        let depth_index =
            match count_symbols(task.sequence).max(task.known.given.and_then(count_symbols)) {
                Some(..=2) => 2,
                Some(3..=8) => 1,
                Some(_) => 0,
                None => 3,
            };
        let description = format!("context-tree weighting to depth {}", Self::DEPTHS[depth_index]);
        Ok(Some(Fit::new(description, |out| out.write_bits(depth_index as u64, 2))))
    }

    fn build(
        &self,
        known: &Known,
        _: usize,
        parameters: &mut BitReader,
    ) -> Result<Box<dyn Predictor>> {
        let depth = Self::DEPTHS[parameters.read_bits(2)? as usize];
        Ok(Box::new(ContextTreeWeighting::new(known.alphabet(), depth)))
    }

    fn supports_shorter_input(&self) -> bool {
        true
    }
}
