//! The mixture of all bets: its wealth after each block, and the running maximum.

use super::bet::{Bet, Block, Test};
use super::reference::ReferenceDistribution;
use super::view::{View, compute_group_size};
use super::wealth::log2_sum_exp2;
use crate::data::Sequence;

/// The number of blocks per doubling of the data, until blocks reach [`MAX_BLOCK_SAMPLES`].
const BLOCKS_PER_OCTAVE: u64 = 8;
const MAX_BLOCK_SAMPLES: u64 = 1 << 20;

/// Bits subtracted from the wealth, once and per symbol, to exceed all rounding errors.
const ROUNDING_MARGIN: (f64, f64) = (1e-9, 1e-12);

/// The wealth at the end of a block, in bits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The number of symbols so far.
    pub symbol_count: u64,
    /// The deficiency so far: the running maximum of `wealth`, and at least 0.
    pub deficiency: f64,
    /// log₂ of the mixture's wealth against the null.
    pub wealth: f64,
    /// log₂ of each test's contribution to the wealth.
    pub test_wealths: Vec<f64>,
}

/// A test's maximum contribution to the wealth, and its explanation at that point.
#[derive(Clone)]
pub struct Peak {
    pub bits: f64,
    pub explanation: String,
}

struct Component {
    test_index: usize,
    /// log₂ of its initial wealth.
    log2_weight: f64,
    bet: Box<dyn Bet>,
}

pub struct TestMixture {
    pub reference: ReferenceDistribution,
    views: Vec<(View, Vec<Component>)>,
    /// The number of symbols in the largest sample.
    group_size: u64,
    /// The name of each active test, with its peak once it has gained wealth.
    pub peaks: Vec<(String, Option<Peak>)>,
    initial_wealth: f64,
    /// The maximum log₂ likelihood ratio of the reference distribution to the null, plus log₂
    /// of the initial wealth.
    pub max_reference_gain: f64,
    pub latest: Checkpoint,
}

impl TestMixture {
    /// Format detection chooses among `format_count` formats based on the data, so each gets an
    /// equal share of the initial wealth.
    pub fn new(tests: &[Test], reference: ReferenceDistribution, format_count: usize) -> Self {
        let initial_wealth = 1.0 / format_count as f64;
        let mut views = View::create_all(&reference.spelling, reference.is_uniform());
        views.iter_mut().for_each(|view| reference.configure_view(view));
        let create_bets = |test: &Test| {
            let bets = views.iter().map(|view| (test.factory)(view)).enumerate();
            Vec::from_iter(bets.filter_map(|(view_index, bet)| Some((view_index, bet?))))
        };
        let mut active_tests = Vec::from_iter(tests.iter().map(|test| (test, create_bets(test))));
        active_tests.retain(|(test, bets)| test.weight > 0 && !bets.is_empty());
        let total_weight: f64 = active_tests.iter().map(|(test, _)| f64::from(test.weight)).sum();
        let peaks = active_tests.iter().map(|(test, _)| (test.name.clone(), None)).collect();

        let mut views = Vec::from_iter(views.into_iter().map(|view| (view, Vec::new())));
        for (test_index, (Test { weight, .. }, bets)) in active_tests.into_iter().enumerate() {
            let log2_weight =
                libm::log2(initial_wealth * f64::from(*weight) / total_weight / bets.len() as f64);
            bets.into_iter().for_each(|(view_index, bet)| {
                views[view_index].1.push(Component { test_index, log2_weight, bet })
            });
        }
        let latest =
            Checkpoint { symbol_count: 0, deficiency: 0.0, wealth: 0.0, test_wealths: Vec::new() };
        Self {
            group_size: compute_group_size(reference.spelling.alphabet()) as u64,
            reference,
            views,
            peaks,
            initial_wealth,
            max_reference_gain: 0.0,
            latest,
        }
    }

    /// Returns the number of symbols in the next block, which depends only on the position.
    pub fn compute_block_size(&self) -> usize {
        let octave = 1 << (self.latest.symbol_count / self.group_size).max(1).ilog2();
        (self.group_size * (octave / BLOCKS_PER_OCTAVE).clamp(1, MAX_BLOCK_SAMPLES)) as usize
    }

    /// Processes the last symbols of the data, which are fewer than a block.
    ///
    /// Bets on packed samples have no defined wealth inside a sample. Ville's inequality holds at
    /// all times simultaneously, so a long `tail` is truncated to its last complete sample.
    pub fn finish(&mut self, tail: &Sequence) {
        let group_size = self.group_size as usize;
        let remainder = if tail.len() < 8 * group_size { 0 } else { tail.len() % group_size };
        self.update(&tail.slice(0..tail.len() - remainder));
    }

    /// Processes the next block.
    pub fn update(&mut self, symbols: &Sequence) {
        let (start, is_complete) =
            (self.latest.symbol_count, symbols.len() == self.compute_block_size());
        let end = start + symbols.len() as u64;
        let mut contributions = vec![f64::NEG_INFINITY; self.peaks.len()];
        let mut reference_gain = 0.0;
        for (index, (view, components)) in self.views.iter_mut().enumerate() {
            self.reference.configure_view(view);
            let Some(samples) = view.extract_samples(symbols) else { continue };
            let sample_offset = u128::from(start) * samples.len() as u128 / symbols.len() as u128;
            let block = Block::new(view, &samples, sample_offset as u64, is_complete);
            if index == 0 {
                reference_gain = self.reference.observe_block(&block)
                    - ROUNDING_MARGIN.0
                    - ROUNDING_MARGIN.1 * end as f64;
            }
            for component in components {
                let wealth = component.bet.settle(&block);
                // A NaN or infinite wealth from a custom bet is not evidence.
                let wealth = if wealth < f64::INFINITY { wealth } else { f64::NEG_INFINITY };
                let contribution = component.log2_weight + wealth
                    - ROUNDING_MARGIN.1 * wealth.abs()
                    + reference_gain;
                contributions[component.test_index] =
                    log2_sum_exp2([contributions[component.test_index], contribution]);
                // The gain of the reference distribution over the null is not attributed to this
                // bet.
                let (bits, peak) = (
                    contribution - reference_gain.max(0.0),
                    &mut self.peaks[component.test_index].1,
                );
                if bits > peak.as_ref().map_or(component.log2_weight.max(-4.0), |peak| peak.bits) {
                    *peak = Some(Peak {
                        bits,
                        explanation: component.bet.explain(view) + &view.describe_transform(),
                    });
                }
            }
        }
        self.reference.update_estimate();
        self.max_reference_gain =
            self.max_reference_gain.max(reference_gain + libm::log2(self.initial_wealth));
        let wealth = log2_sum_exp2(contributions.iter().copied());
        let deficiency = self.latest.deficiency.max(wealth);
        self.latest =
            Checkpoint { symbol_count: end, deficiency, wealth, test_wealths: contributions };
    }
}
