//! Detection of Mersenne Twisters by their known recurrences (Matsumoto and Nishimura 1998;
//! Nishimura 2000).

use super::recurrence::Recurrence;
use super::search_context::SearchContext;
use super::sequence_generator::{
    Prediction, SequenceGenerator, make_bit_mask, make_iterator_generator,
};
use super::words::WordLayout;
use crate::bits::BitReader;
use crate::data::Spelling;
use crate::error::Result;

/// The mask of the bits that a new word takes from the second oldest word.
const LOWER_MASK: u64 = make_bit_mask(31);
/// The number of words that must match the recurrence before it is submitted.
const CHECK_COUNT: usize = 2;

#[derive(Clone, Copy)]
struct MersenneTwister {
    name: &'static str,
    bits: usize,
    degree: usize,
    middle_offset: usize,
    twist_matrix: u64,
    /// Each step is y ^= (y << shift) & mask, to the right if the shift is negative.
    tempering: [(i32, u64); 4],
    /// The multiplier that initialises the state from a seed.
    seed_multiplier: u64,
}

const TWISTERS: [MersenneTwister; 2] = [
    MersenneTwister {
        name: "MT19937",
        bits: 32,
        degree: 624,
        middle_offset: 397,
        twist_matrix: 0x9908_B0DF,
        tempering: [(-11, !0), (7, 0x9D2C_5680), (15, 0xEFC6_0000), (-18, !0)],
        seed_multiplier: 1_812_433_253,
    },
    MersenneTwister {
        name: "MT19937-64",
        bits: 64,
        degree: 312,
        middle_offset: 156,
        twist_matrix: 0xB502_6F5A_A966_19E9,
        tempering: [
            (-29, 0x5555_5555_5555_5555),
            (17, 0x71D6_7FFF_EDA6_0000),
            (37, 0xFFF7_EEE0_0000_0000),
            (-43, !0),
        ],
        seed_multiplier: 6_364_136_223_846_793_005,
    },
];

fn shift_and_mask(word: u64, (shift, mask): (i32, u64)) -> u64 {
    (if shift < 0 { word >> -shift } else { word << shift }) & mask
}

impl MersenneTwister {
    fn temper(&self, state: u64) -> u64 {
        self.tempering.iter().fold(state, |word, &step| word ^ shift_and_mask(word, step))
    }

    fn untemper(&self, word: u64) -> u64 {
        self.tempering.iter().rfold(word, |word, &step| {
            let round_count = (self.bits - 1) / step.0.unsigned_abs() as usize;
            (0..round_count).fold(word, |untempered, _| word ^ shift_and_mask(untempered, step))
        })
    }

    /// Returns the next state word, where `history(lag)` is the state word at `lag`.
    fn compute_next_word(&self, history: impl Fn(usize) -> u64) -> u64 {
        let joined = history(self.degree) & !LOWER_MASK | history(self.degree - 1) & LOWER_MASK;
        history(self.degree - self.middle_offset)
            ^ (joined >> 1)
            ^ ((joined & 1) * self.twist_matrix)
    }

    /// Returns the output for `seed` with the reference initialisation, which C++ and NumPy also
    /// use.
    fn generate_output(self, seed: u64) -> impl Iterator<Item = u64> + Clone {
        let mut state = vec![seed];
        for index in 1..self.degree {
            let mixed = state[index - 1] ^ state[index - 1] >> (self.bits - 2);
            state.push(
                mixed.wrapping_mul(self.seed_multiplier).wrapping_add(index as u64)
                    & make_bit_mask(self.bits),
            );
        }
        let mut state = std::collections::VecDeque::from(state);
        std::iter::repeat_with(move || {
            let word = self.compute_next_word(|lag| state[self.degree - lag]);
            state.pop_front();
            state.push_back(word);
            self.temper(word)
        })
    }

    /// Returns the seed for which [`generate_output`](Self::generate_output) starts with the words
    /// `word(index)`, if any.
    fn recover_seed(self, word: impl Fn(usize) -> u64) -> Option<u64> {
        // Two outputs `distance` apart differ by the twist of two words of the initial state.
        let distance = self.degree - self.middle_offset;
        let joined = |index: usize| {
            let twisted = self.untemper(word(index)) ^ self.untemper(word(index - distance));
            let low_bit = twisted >> (self.bits - 1);
            (twisted ^ (low_bit * self.twist_matrix)) << 1 | low_bit
        };
        // Each Newton iteration for the inverse modulo 2^64 doubles the number of correct bits.
        let inverse = (0..5).fold(self.seed_multiplier, |inverse, _| {
            inverse.wrapping_mul(2u64.wrapping_sub(self.seed_multiplier.wrapping_mul(inverse)))
        });
        let state_word = joined(distance + 1) & !LOWER_MASK | joined(distance) & LOWER_MASK;
        let seed = (1..=distance as u64 + 1).rfold(state_word, |state, index| {
            let mixed = state.wrapping_sub(index).wrapping_mul(inverse) & make_bit_mask(self.bits);
            mixed ^ mixed >> (self.bits - 2)
        });
        self.generate_output(seed).take(CHECK_COUNT).eq((0..CHECK_COUNT).map(word)).then_some(seed)
    }
}

impl Recurrence for MersenneTwister {
    fn max_lag(&self) -> usize {
        self.degree
    }

    fn predict(&self, history: impl Fn(usize) -> u64) -> Prediction {
        Prediction::Exact(self.temper(self.compute_next_word(|lag| self.untemper(history(lag)))))
    }
}

pub fn search(context: &mut SearchContext) {
    let sequence = context.sequence;
    for &layout in context.layouts() {
        for twister in TWISTERS.iter().filter(|twister| twister.bits == layout.bits_per_word()) {
            let word = |index| layout.read_word(sequence, index);
            let matches_recurrence =
                |index| twister.predict(|lag| word(index - lag)) == Prediction::Exact(word(index));
            let end = twister.degree + CHECK_COUNT;
            if layout.count_words(sequence) < end || !(twister.degree..end).all(matches_recurrence)
            {
                continue;
            }
            for seed in twister.recover_seed(word).map(Some).into_iter().chain([None]) {
                let seed_clause = seed.map_or(String::new(), |seed| format!(" with seed {seed}"));
                let name = format!("the Mersenne Twister {}{seed_clause}", twister.name);
                context.submit_candidate(
                    || name + &layout.describe(),
                    |out| {
                        layout.write(out);
                        out.write_bit(seed.is_some());
                        seed.iter().for_each(|&seed| out.write_natural(seed));
                    },
                );
            }
        }
    }
}

pub fn build_generator(
    spelling: &Spelling,
    _: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let layout = WordLayout::read(spelling, input)?;
    let twister = TWISTERS[usize::from(layout.bits_per_word() > 32)];
    let is_seeded = input.read_bit()?;
    Ok(layout.split_words(if is_seeded {
        make_iterator_generator(twister.generate_output(input.read_natural()?))
    } else {
        twister.into_generator()
    }))
}
