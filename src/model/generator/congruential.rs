//! Linear congruential generators, and the search for those that output their full state.

use dashu_int::ops::{BitTest, PowerOfTwo};
use dashu_int::{IBig, UBig};

use super::algebra::{
    divide_mod, format_lag, format_modulus, format_sum, gcd, read_big_integer, read_modulus,
    reduce_mod, write_big_integer, write_modulus,
};
use super::search_context::SearchContext;
use super::sequence_generator::{SequenceGenerator, make_iterator_generator};
use super::words::WordLayout;
use crate::bits::{BitReader, BitWriter};
use crate::data::Spelling;
use crate::error::Result;

const MAX_MODULUS_BITS: usize = 1024;
/// The number of words used to infer the modulus. Each extra word halves the probability of a
/// spurious factor.
const SAMPLE_WORD_COUNT: usize = 24;
/// The maximum number of multipliers compared when the differences do not determine one.
const MAX_LIFTS: usize = 64;

/// The function from a generator's state x to its output word.
#[derive(Clone, Debug)]
pub enum OutputFunction {
    /// x shifted right by this many bits.
    Shifted(usize),
    /// ⌊range·x / modulus⌋.
    Scaled(UBig),
}

impl OutputFunction {
    pub fn compute_word(&self, state: &UBig, modulus: &UBig) -> u64 {
        let word = match self {
            Self::Shifted(bits) => state >> *bits,
            Self::Scaled(range) => state * range / modulus,
        };
        u64::try_from(word).unwrap_or(u64::MAX)
    }

    /// Returns the minimum state whose output is at least `word`.
    pub fn compute_min_state(&self, word: u128, modulus: &UBig) -> UBig {
        match self {
            Self::Shifted(bits) => UBig::from(word) << *bits,
            Self::Scaled(range) => (modulus * word + range - 1u8) / range,
        }
    }
}

/// x\[n\] = `multiplier`·x\[n − 1\] + `increment` mod `modulus`, from x\[0\] = `seed`.
#[derive(Clone, Debug)]
pub struct CongruentialGenerator {
    pub modulus: UBig,
    pub multiplier: UBig,
    pub increment: UBig,
    pub seed: UBig,
    pub output: OutputFunction,
}

impl CongruentialGenerator {
    pub fn into_states(self) -> impl Iterator<Item = UBig> + Clone {
        let Self { modulus, multiplier, increment, seed, .. } = self;
        let low_mask = modulus.is_power_of_two().then(|| &modulus - 1u8);
        std::iter::successors(Some(seed), move |state| {
            let next = state * &multiplier + &increment;
            Some(match &low_mask {
                Some(low_mask) => next & low_mask,
                None => next % &modulus,
            })
        })
    }

    pub fn into_words(self) -> impl Iterator<Item = u64> + Clone {
        let (output, modulus) = (self.output.clone(), self.modulus.clone());
        self.into_states().map(move |state| output.compute_word(&state, &modulus))
    }

    pub fn describe(&self) -> String {
        let Self { modulus, multiplier, increment, .. } = self;
        let terms = [(multiplier, format_lag(1)), (increment, String::new())];
        let sum = format_sum(terms.map(|(factor, name)| (factor.clone().into(), name)));
        let recurrence = format!("x[n] = {sum} mod {}", format_modulus(modulus));
        match &self.output {
            OutputFunction::Shifted(0) => recurrence,
            OutputFunction::Shifted(bits) => {
                format!("the top {} bits of {recurrence}", (modulus - 1u8).bit_len() - bits)
            }
            // Marsaglia's multiply-with-carry generator is equivalent to this one (Couture and
            // L'Ecuyer 1997).
            OutputFunction::Scaled(range)
                if multiplier * range == modulus + 1u8 && increment.is_zero() =>
            {
                format!("x[n] = {multiplier}·x[n−1] + carry mod {}", format_modulus(range))
            }
            OutputFunction::Scaled(range) => {
                format!("{recurrence}, scaled to below {}", format_modulus(range))
            }
        }
    }

    pub fn write(&self, layout: WordLayout, out: &mut BitWriter) {
        layout.write(out);
        write_modulus(&self.modulus, out);
        [&self.multiplier, &self.increment, &self.seed]
            .iter()
            .for_each(|n| write_big_integer(n, out));
        out.write_bit(matches!(self.output, OutputFunction::Scaled(_)));
        match &self.output {
            OutputFunction::Shifted(bits) => out.write_natural(*bits as u64),
            OutputFunction::Scaled(range) => write_modulus(range, out),
        }
    }

    /// Infers the generator whose states are `words`. Successive differences t form a geometric
    /// sequence, so the modulus divides every t₀t₂ − t₁² (Boyar 1989).
    fn from_states(words: &[u64]) -> Option<Self> {
        let differences =
            Vec::from_iter(words.windows(2).map(|pair| IBig::from(pair[1]) - pair[0]));
        let common_divisor = differences.iter().try_fold(UBig::ZERO, |divisor, difference| {
            (!difference.is_zero()).then(|| gcd(&divisor, difference))
        })?;
        let differences =
            Vec::from_iter(differences.iter().map(|difference| difference / &common_divisor));
        let modulus_lower_bound = UBig::from(*words.iter().max()?) / &common_divisor;
        let reduced_modulus = differences.windows(3).try_fold(UBig::ZERO, |divisor, t| {
            Some(gcd(&divisor, &(&t[0] * &t[2] - &t[1] * &t[1])))
                .filter(|divisor| divisor.is_zero() || *divisor > modulus_lower_bound)
        })?;
        let (multiplier, modulus) = (
            divide_mod(&differences[1], &differences[0], &reduced_modulus)?,
            &reduced_modulus * &common_divisor,
        );
        let lifts = (0..MAX_LIFTS).take_while(|&lift| UBig::from(lift) < common_divisor);
        let (increment, multiplier) = lifts
            .map(|lift| &multiplier + &reduced_modulus * lift)
            .map(|factor| (reduce_mod(IBig::from(words[1]) - &factor * words[0], &modulus), factor))
            .min()?;
        Some(Self {
            modulus,
            multiplier,
            increment,
            seed: words[0].into(),
            output: OutputFunction::Shifted(0),
        })
    }
}

pub fn search(context: &mut SearchContext) {
    let sequence = context.sequence;
    for &layout in context
        .layouts()
        .iter()
        .filter(|layout| layout.count_words(sequence) >= SAMPLE_WORD_COUNT / 2)
    {
        if let Some(generator) =
            CongruentialGenerator::from_states(&layout.read_words(sequence, SAMPLE_WORD_COUNT))
        {
            context.submit_candidate(
                || generator.describe() + &layout.describe(),
                |out| generator.write(layout, out),
            );
        }
    }
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let layout = WordLayout::read(spelling, input)?;
    let modulus = read_modulus(input, MAX_MODULUS_BITS)?;
    let mut read_number = || read_big_integer(input, modulus.bit_len());
    let (multiplier, increment, seed) = (read_number()?, read_number()?, read_number()?);
    let output = if input.read_bit()? {
        OutputFunction::Scaled(read_modulus(input, 64)?)
    } else {
        OutputFunction::Shifted(input.read_bounded_natural(MAX_MODULUS_BITS)?)
    };
    Ok(layout.split_words(make_iterator_generator(
        CongruentialGenerator { modulus, multiplier, increment, seed, output }.into_words(),
    )))
}
