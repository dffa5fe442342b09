//! Detects constants and pseudo-random generators in the data so far, and bets on their
//! continuation.

use crate::data::Sequence;
use crate::model::generator::{Depth, search};
use crate::progress::Progress;
use crate::randomness::view::TransformKind;
use crate::randomness::wealth::FractionalBet;
use crate::randomness::{Bet, Block, View};

/// The entire prefix is searched until it exceeds this many bytes.
const MAX_PREFIX_BYTES: usize = 1 << 20;
/// This many recent samples are searched too, in case a generator starts late.
const RECENT_SAMPLE_COUNT: usize = 1 << 14;
/// The number of samples that a detected generator is bet on. It gives enough evidence and bounds
/// the running time.
const BET_SAMPLE_COUNT: usize = 1 << 18;

pub struct GeneratorBet {
    prefix: Option<Sequence>,
    recent: Sequence,
    /// The position of the next search: 2ᵏ or 3·2ᵏ.
    next_search_position: u64,
    bet: FractionalBet,
    /// The latest detection, with the wealth and position at which betting on it started.
    detection: Option<(String, f64, u64)>,
    /// The detection with the largest gain, and that gain.
    best_detection: (String, f64),
}

impl GeneratorBet {
    pub fn from_view(view: &View) -> Option<Self> {
        // A generator may be detectable sooner in the data's bytes than in its digits or integers.
        let is_bytes = view.is_packed() && view.has_bits()
            || view.transform == TransformKind::Bytes { shift: 0 };
        let is_applicable = view.transform == TransformKind::Identity || is_bytes;
        let empty = Sequence::empty(view.spelling().clone());
        is_applicable.then(|| Self {
            prefix: Some(empty.clone()),
            recent: empty,
            next_search_position: 4,
            bet: FractionalBet::new(),
            detection: None,
            best_detection: (String::new(), f64::NEG_INFINITY),
        })
    }

    /// Stakes half of the wealth on the best generator of the samples before `position`, if any.
    fn search_generator(&mut self, position: u64) {
        let recent = (position >= 2 * RECENT_SAMPLE_COUNT as u64).then_some(&self.recent);
        for history in self.prefix.iter().chain(recent) {
            let progress = Progress::default();
            let Some(Ok(detection)) = search(history, Depth::Normal, &progress).next() else {
                continue;
            };
            let Ok(mut predictor) = detection.predictor() else { continue };
            history.iter().for_each(|sample| predictor.update(sample));
            self.bet.stake_on_predictor(predictor, 0.5, BET_SAMPLE_COUNT);
            let description = match position - history.len() as u64 {
                0 => detection.description,
                start => format!("counting from offset {start}: {}", detection.description),
            };
            self.detection = Some((description, self.bet.compute_wealth(), position));
            return;
        }
    }

    fn append_history(&mut self, samples: &Sequence) {
        let concat_suffix = |a: &Sequence, b: &[u8], max_bytes: usize| {
            let (a, b) = (a.bytes(), &b[b.len().saturating_sub(max_bytes)..]);
            let bytes = [&a[(a.len() + b.len()).saturating_sub(max_bytes)..], b].concat();
            Sequence::from_bytes(samples.spelling().clone(), bytes)
                .expect("the bytes form complete samples")
        };
        self.recent = concat_suffix(
            &self.recent,
            samples.bytes(),
            RECENT_SAMPLE_COUNT * samples.alphabet().byte_width(),
        );
        self.prefix = (self.prefix.take())
            .filter(|prefix| prefix.bytes().len() + samples.bytes().len() <= MAX_PREFIX_BYTES)
            .map(|prefix| concat_suffix(&prefix, samples.bytes(), MAX_PREFIX_BYTES));
    }
}

impl Bet for GeneratorBet {
    fn settle(&mut self, block: &Block) -> f64 {
        if block.start >= self.next_search_position {
            let power = 1 << block.start.ilog2();
            self.next_search_position =
                if block.start < power / 2 * 3 { power / 2 * 3 } else { 2 * power };
            // While the current generator predicts well, another search would only find it again,
            // at extra cost.
            let max_gain_per_sample = libm::log2(block.view.alphabet().size() as f64);
            let is_winning = self.detection.as_ref().is_some_and(|(_, wealth, start)| {
                self.bet.compute_wealth() - wealth
                    > 0.9 * max_gain_per_sample * (block.start - start) as f64
            });
            if !is_winning {
                self.search_generator(block.start);
            }
        }
        self.bet.settle(block);
        self.append_history(block.cells);
        if let Some((description, wealth, _)) = &self.detection
            && self.bet.compute_wealth() - wealth > self.best_detection.1
        {
            self.best_detection = (description.clone(), self.bet.compute_wealth() - wealth);
        }
        self.bet.compute_wealth()
    }

    fn explain(&self, _: &View) -> String {
        self.best_detection.0.clone()
    }
}
