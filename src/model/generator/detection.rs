//! A detected generator, and its predictor.

use super::families::FAMILIES;
use super::line_layout::LineEnding;
use super::noisy_predictor::NoisyGeneratorPredictor;
use super::validator::read_framed_generator;
use crate::bits::{BitReader, BitWriter};
use crate::data::Spelling;
use crate::error::Result;
use crate::model::Predictor;

/// A generator that matches a sequence, with at most about one exception per 16 predictions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Detection {
    /// The generator's parameters in the prefix code that `read_predictor` decodes.
    pub(crate) parameters: BitWriter,
    /// A description of the generator that holds for the entire sequence and includes the exception
    /// count.
    pub description: String,
    /// The number of mispredicted symbols in the sequence.
    pub exceptions: usize,
    pub(super) spelling: Spelling,
    pub(super) length: usize,
}

impl Detection {
    /// Returns the predictor, positioned before the first symbol of the searched sequence.
    pub fn predictor(&self) -> Result<Box<dyn Predictor>> {
        read_predictor(&self.spelling, self.length, &mut self.parameters.reader())
    }
}

/// Builds a predictor from `parameters` that were detected in a sequence of `length` symbols.
pub(crate) fn read_predictor(
    spelling: &Spelling,
    length: usize,
    parameters: &mut BitReader,
) -> Result<Box<dyn Predictor>> {
    let (_, build) = FAMILIES[parameters.read_bounded_natural(FAMILIES.len() - 1)?];
    let generator = read_framed_generator(build, spelling, length, parameters)?;
    let generator = LineEnding::read(spelling, parameters)?.wrap_generator(generator, length);
    Ok(Box::new(NoisyGeneratorPredictor::new(spelling.alphabet(), generator)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::data::Alphabet;
    use crate::testing::create_seeded_config;

    proptest! {
        #![proptest_config(create_seeded_config(20_000))]

        #[test]
        fn arbitrary_parameters_are_rejected_or_give_a_valid_distribution(
            family in 0..12u64,
            numbers in prop::collection::vec((any::<u64>(), prop_oneof![0..64u32, 60..64u32], any::<bool>()), 60),
            max_symbol in prop_oneof![0..10u64, Just(255), any::<u64>(), Just(u64::MAX)],
        ) {
            let mut parameters = BitWriter::new();
            parameters.write_natural(family);
            for &(number, shift, is_single_bit) in &numbers {
                if is_single_bit { parameters.write_bit(number % 4 == 1) } else { parameters.write_natural(number >> shift) }
            }
            let alphabet = Alphabet::with_max_symbol(max_symbol);
            let spelling = if max_symbol == 255 { Spelling::Bytes } else { Spelling::Naturals(alphabet) };
            let Ok(mut predictor) = read_predictor(&spelling, 50, &mut parameters.reader()) else { return Ok(()) };
            for (number, ..) in numbers {
                if max_symbol < 10 {
                    let total: f64 = (0..=max_symbol).map(|symbol| predictor.probability(symbol)).sum();
                    prop_assert!((total - 1.0).abs() < 1e-9);
                }
                let symbol = (u128::from(number) % alphabet.size()) as u64;
                prop_assert!(predictor.probability(symbol) > 0.0);
                predictor.update(symbol);
            }
        }
    }
}
