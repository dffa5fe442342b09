//! Recovery of the seed and increment of a truncated congruential generator.

use dashu_int::ops::{BitTest, PowerOfTwo};
use dashu_int::{IBig, UBig};

use super::algebra::{divide_mod, gcd, reduce_mod};
use super::congruential::{CongruentialGenerator, OutputFunction};
use super::words::WordLayout;
use crate::data::Sequence;

/// The number of words that a generator with no increment must match.
const SAMPLE_SIZE: usize = 512;
/// The maximum number of words used to constrain the truncated low bits of the seed.
const MAX_SEED_WORDS: usize = 1 << 20;
/// The maximum number of seeds compared to find the smallest increment.
const MAX_SEEDS: usize = 1 << 16;

/// A generator's output: words below `range`.
pub struct ObservedOutput<'a> {
    pub sequence: &'a Sequence,
    pub layout: WordLayout,
    pub range: u128,
}

impl ObservedOutput<'_> {
    /// Recovers the generator whose states differ by `first_difference`,
    /// `multiplier`·`first_difference` and so on. Also returns a suffix for its description.
    pub fn recover_generator(
        &self,
        modulus: UBig,
        multiplier: UBig,
        first_difference: UBig,
    ) -> Option<(CongruentialGenerator, &'static str)> {
        // The offsets of the states from the first state are also congruential, starting at 0.
        let (seed, output) = (UBig::ZERO, OutputFunction::Shifted(0));
        let offsets = CongruentialGenerator {
            modulus,
            multiplier,
            increment: first_difference,
            seed,
            output,
        };
        if let Some(generator) = self.fit_without_increment(&offsets) {
            return Some((generator, ""));
        }
        self.enumerate_output_functions(&offsets.modulus)
            .find_map(|output| self.fit_with_increment(&offsets, output))
    }

    fn enumerate_output_functions(
        &self,
        modulus: &UBig,
    ) -> impl Iterator<Item = OutputFunction> + use<> {
        let hidden_bits = (modulus - 1u8).bit_len().checked_sub(self.range.ilog2() as usize);
        let shifted =
            hidden_bits.filter(|_| self.range.is_power_of_two()).map(OutputFunction::Shifted);
        let is_equivalent = shifted.is_some() && modulus.is_power_of_two();
        shifted
            .into_iter()
            .chain((!is_equivalent).then(|| OutputFunction::Scaled(self.range.into())))
    }

    /// Fits a multiplicative generator to the state `offsets`. Its modulus may be a small multiple
    /// of the one inferred from the differences, for example if all its states are odd.
    fn fit_without_increment(
        &self,
        offsets: &CongruentialGenerator,
    ) -> Option<CongruentialGenerator> {
        let words = self.layout.read_words(self.sequence, SAMPLE_SIZE);
        let lifts = [1u8, 2, 4, 8, 16]
            .into_iter()
            .flat_map(|scale| (0..scale).map(move |lift| (scale, lift)));
        lifts.into_iter().find_map(|(scale, lift)| {
            let modulus = &offsets.modulus * scale;
            let multiplier = &offsets.multiplier + &offsets.modulus * lift;
            // (a − 1)·seed is the first difference, which determines the seed modulo `spacing`.
            let factor = IBig::from(multiplier.clone()) - 1;
            let common_divisor = gcd(&modulus, &factor);
            let (first_difference, spacing) =
                (IBig::from(&offsets.increment * scale), &modulus / &common_divisor);
            let root = divide_mod(
                &(first_difference / &common_divisor),
                &(factor / &common_divisor),
                &spacing,
            )?;
            self.enumerate_output_functions(&modulus).find_map(|output| {
                let min_state = output.compute_min_state(words[0].into(), &modulus);
                let seed = reduce_mod(IBig::from(root.clone()) - &min_state, &spacing) + min_state;
                let (modulus, multiplier) = (modulus.clone(), multiplier.clone());
                let generator = CongruentialGenerator {
                    modulus,
                    multiplier,
                    increment: UBig::ZERO,
                    seed,
                    output,
                };
                let matching_words = generator
                    .clone()
                    .into_words()
                    .zip(&words)
                    .filter(|(generated, observed)| generated == *observed);
                (matching_words.count() + words.len() / 32 >= words.len()).then_some(generator)
            })
        })
    }

    /// Fits a generator to the state `offsets` and `output`. Each word confines the seed to an
    /// interval. Each remaining seed implies an increment, and the smallest increment is the most
    /// probable.
    fn fit_with_increment(
        &self,
        offsets: &CongruentialGenerator,
        output: OutputFunction,
    ) -> Option<(CongruentialGenerator, &'static str)> {
        let modulus = &offsets.modulus;
        let state_bounds = |index| {
            let word = u128::from(self.layout.read_word(self.sequence, index));
            [word, word + 1].map(|word| IBig::from(output.compute_min_state(word, modulus)))
        };
        let [mut low, mut high] = state_bounds(0);
        let word_count = self.layout.count_words(self.sequence).min(MAX_SEED_WORDS);
        let mut conflict_count = 0;
        for (index, offset) in offsets.clone().into_states().take(word_count).enumerate() {
            let [mut word_low, mut word_high] = state_bounds(index).map(|state| state - &offset);
            if word_high <= low {
                (word_low, word_high) = (word_low + modulus, word_high + modulus);
            }
            if word_low < high && low < word_high {
                (low, high) = (low.max(word_low), high.min(word_high));
                continue;
            }
            conflict_count += 1;
            if conflict_count > 2 + index / 32 {
                return None;
            }
        }
        let seed_count = usize::try_from(&high - &low).unwrap_or(usize::MAX);
        let first_seed = if seed_count > MAX_SEEDS { (low + high - MAX_SEEDS) / 2 } else { low };
        let factor = IBig::from(offsets.multiplier.clone()) - 1;
        let (increment, seed) = (0..seed_count.min(MAX_SEEDS))
            .map(|index| &first_seed + index)
            .map(|seed| (reduce_mod(&offsets.increment - &factor * &seed, modulus), seed))
            .min()?;
        let is_certain = seed_count == 1 || &increment * seed_count * 4096u16 < *modulus;
        let note = if is_certain { "" } else { " (other increments fit too)" };
        Some((
            CongruentialGenerator {
                increment,
                seed: reduce_mod(seed, modulus),
                output,
                ..offsets.clone()
            },
            note,
        ))
    }
}
