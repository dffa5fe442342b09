//! Periodic strings, exact or with noise.

use std::hint::select_unpredictable;
use std::sync::Arc;

use crate::bits::Bits;
use crate::data::{Alphabet, Symbol};
use crate::hypothesis::spec::{ArgumentKind, Family};
use crate::model::{Categorical, Mixture, Predictor};

pub fn create_periodic_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Text, ArgumentKind::Probability],
        required_count: 1,
        ..Family::new("periodic", "periodic(STRING) or periodic(STRING, NOISE)", |spec, config| {
            let pattern = config.parse_sequence(spec.text().unwrap_or_default())?.iter().collect();
            let noise = spec.probabilities().next().unwrap_or(0.0);
            Ok(Box::new(FixedPeriodic { alphabet: config.alphabet(), pattern, noise, phase: 0 }))
        })
    }
}

pub fn create_period_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Natural(1, 1 << 24)],
        estimate_memory: |spec, config| {
            spec.get_natural(0).unwrap_or(0).min(config.length()) * size_of::<Vote>()
        },
        ..Family::new("period", "period or period(LENGTH)", |spec, config| {
            let alphabet = config.alphabet();
            let build_learner = |length| -> Box<dyn Predictor> {
                Box::new(AdaptivePeriodic {
                    alphabet,
                    length,
                    votes: Vec::new(),
                    phase: 0,
                    prediction_count: 0.0,
                    miss_count: 0.0,
                })
            };
            let build_weighted_learner =
                |length| (Bits::of_natural(length as u64).as_f64(), build_learner(length));
            Ok(match spec.get_natural(0) {
                Some(length) => build_learner(length),
                None => {
                    Box::new(Mixture::new(alphabet, DEFAULT_PERIODS.map(build_weighted_learner)))
                }
            })
        })
    }
}

/// The periods that are mixed if none is specified. Each takes as much time as a Markov chain.
const DEFAULT_PERIODS: std::ops::RangeInclusive<usize> = 2..=24;

/// Writes the bit probabilities of a symbol that equals `expected`, except that with probability
/// `noise` it is uniform over the other symbols.
#[inline(always)]
fn fill_bit_probabilities(
    alphabet: Alphabet,
    expected: Symbol,
    noise: f64,
    candidate: Symbol,
    bit_probabilities: &mut [f64],
) {
    if alphabet == Alphabet::BINARY {
        let p_one = (f64::from(expected as u8) - noise).abs();
        bit_probabilities[0] = if noise == 0.0 { p_one } else { p_one.min(1f64.next_down()) };
        return;
    }
    let p_other = noise / alphabet.max_symbol().max(1) as f64;
    let compute_mass = |first: Symbol, span: Symbol| {
        let count = (alphabet.max_symbol() + 1).saturating_sub(first).min(span) as f64;
        let contains_expected = (first..first + span).contains(&expected);
        if contains_expected { 1.0 - noise + (count - 1.0) * p_other } else { count * p_other }
    };
    for (level, p_one) in bit_probabilities.iter_mut().enumerate() {
        let (first, span) = (alphabet.prefix(candidate, level), alphabet.place(level));
        *p_one =
            Categorical::compute_p_one(compute_mass(first, span), compute_mass(first + span, span));
    }
}

#[derive(Clone)]
struct FixedPeriodic {
    alphabet: Alphabet,
    pattern: Arc<[Symbol]>,
    noise: f64,
    phase: usize,
}

impl Predictor for FixedPeriodic {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        fill_bit_probabilities(
            self.alphabet,
            self.pattern[self.phase],
            self.noise,
            candidate,
            bit_probabilities,
        );
    }

    fn update(&mut self, _: Symbol) {
        self.phase = (self.phase + 1) % self.pattern.len();
    }
}

/// The candidate symbol and its counter in the Boyer–Moore majority vote algorithm.
type Vote = (Symbol, u64);

/// An unknown string of known length, with unknown noise.
#[derive(Clone)]
struct AdaptivePeriodic {
    alphabet: Alphabet,
    length: usize,
    /// A vote for each phase so far.
    votes: Vec<Vote>,
    phase: usize,
    /// The number of symbols after the first period, and the number of those mispredicted.
    prediction_count: f64,
    miss_count: f64,
}

impl AdaptivePeriodic {
    #[inline(always)]
    fn predict(&self, alphabet: Alphabet, candidate: Symbol, bit_probabilities: &mut [f64]) {
        // With more noise than this, the expected symbol would be the least likely.
        let max_noise = 1.0 - 1.0 / (alphabet.max_symbol() + 1) as f64;
        let (expected, noise) = match self.votes.get(self.phase) {
            None => (0, max_noise),
            Some(vote) => {
                (vote.0, ((self.miss_count + 0.5) / (self.prediction_count + 1.0)).min(max_noise))
            }
        };
        fill_bit_probabilities(alphabet, expected, noise, candidate, bit_probabilities);
    }
}

impl Predictor for AdaptivePeriodic {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        self.predict(self.alphabet, candidate, bit_probabilities);
    }

    #[inline(always)]
    fn update(&mut self, symbol: Symbol) {
        if let Some((expected, vote_count)) = self.votes.get_mut(self.phase) {
            // On noisy data, a branch on either condition would be unpredictable.
            let (is_miss, has_no_candidate) = (*expected != symbol, *vote_count == 0);
            *expected = select_unpredictable(has_no_candidate, symbol, *expected);
            *vote_count = *vote_count + 1 - 2 * u64::from(is_miss & !has_no_candidate);
            self.miss_count += f64::from(u8::from(is_miss));
            self.prediction_count += 1.0;
        } else {
            self.votes.push((symbol, 1));
        }
        self.phase = if self.phase + 1 == self.length { 0 } else { self.phase + 1 };
    }

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        self.alphabet.for_each_symbol(
            symbols,
            bit_probabilities,
            #[inline(always)]
            |alphabet, symbol, bit_probabilities| {
                self.predict(alphabet, symbol, bit_probabilities);
                self.update(symbol);
            },
        );
    }
}
