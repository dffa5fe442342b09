//! General-purpose predictors. They are slow, so they run only on exponentially spaced windows of
//! the data.

use crate::data::Alphabet;
use crate::model::cm::{ContextMixing, DataType, SampleFormat};
use crate::model::{ContextTreeWeighting, Predictor};
use crate::randomness::view::TransformKind;
use crate::randomness::wealth::FractionalBet;
use crate::randomness::{Bet, Block, View};

/// The number of samples in a window. One starts at 0, and another each time the data has doubled.
const WINDOW_SIZE: usize = 1 << 15;
/// The fraction of the wealth staked on each window.
const BET_FRACTION: f64 = 0.25;

pub struct PredictorBet {
    name: &'static str,
    build_predictor: fn(Alphabet) -> Box<dyn Predictor>,
    next_window_start: u64,
    bet: FractionalBet,
}

impl PredictorBet {
    pub fn with_context_tree(view: &View) -> Option<Self> {
        let build_predictor = |alphabet: Alphabet| {
            Box::new(ContextTreeWeighting::new(alphabet, 16 / alphabet.depth())) as _
        };
        let is_applicable =
            view.transform == TransformKind::Identity && view.alphabet().depth() <= 4;
        is_applicable.then(|| Self::new("context-tree weighting", build_predictor))
    }

    pub fn with_context_mixing(view: &View) -> Option<Self> {
        let build_predictor = |alphabet| {
            let kind = DataType::Binary { stride: 4, sample_format: SampleFormat::LittleEndian };
            ContextMixing { data_type: kind, is_large: false }
                .build_predictor(alphabet, WINDOW_SIZE)
        };
        (view.is_single_byte() && view.alphabet().depth() > 4)
            .then(|| Self::new("context mixing", build_predictor))
    }

    fn new(name: &'static str, build_predictor: fn(Alphabet) -> Box<dyn Predictor>) -> Self {
        Self { name, build_predictor, next_window_start: 0, bet: FractionalBet::new() }
    }
}

impl Bet for PredictorBet {
    fn settle(&mut self, block: &Block) -> f64 {
        if block.start >= self.next_window_start {
            self.bet.stake_on_predictor(
                (self.build_predictor)(block.view.alphabet()),
                BET_FRACTION,
                WINDOW_SIZE,
            );
            self.next_window_start = 2 * block.start.max(WINDOW_SIZE as u64);
        }
        self.bet.settle(block);
        self.bet.compute_wealth()
    }

    fn explain(&self, view: &View) -> String {
        format!("{} predicts {}s from those before them", self.name, view.get_sample_noun())
    }
}
