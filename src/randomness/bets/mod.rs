//! The built-in tests. `docs/validity.md` shows that each is a fair bet.

mod bias;
mod compressor;
mod differences;
mod drift;
mod frequencies;
mod generator;
mod position;
mod predictor;
mod repeats;
mod reversed;
mod runs;
mod serial;

use super::bet::Test;

impl Test {
    /// Returns the built-in tests.
    pub fn all() -> Vec<Self> {
        vec![
            Self::new("bias", 2, bias::Bias::from_view),
            Self::new("frequencies", 2, frequencies::FrequencyBet::for_samples),
            Self::new("bit position", 1, position::PositionBet::for_bits),
            Self::new("value position", 1, position::PositionBet::for_values),
            Self::new("serial", 1, serial::Serial::from_view),
            Self::new("pairs", 1, frequencies::FrequencyBet::for_pairs),
            Self::new("drift", 2, drift::Drift::from_view),
            Self::new("runs", 1, runs::Runs::from_view),
            Self::new("repeats", 1, repeats::Repeats::from_view),
            Self::new("generator", 2, generator::GeneratorBet::from_view),
            Self::new("reversed words", 1, reversed::ReversedWords::from_view),
            Self::new("context tree", 1, predictor::PredictorBet::with_context_tree),
            Self::new("context mixing", 1, predictor::PredictorBet::with_context_mixing),
            Self::new("zstd", 1, compressor::CompressorBet::from_view),
        ]
    }
}
