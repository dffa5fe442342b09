//! Codes: each encodes a sequence as a self-delimiting bit string and decodes it.

mod arithmetic;
mod byte_code;
pub(crate) mod cm;
mod codec;
pub(crate) mod copy;
pub(crate) mod counting;
mod entry;
mod external;
pub(crate) mod generator;
pub(crate) mod library;
pub(crate) mod literal;
mod long_runs;
mod machine;
pub(crate) mod monotone;
mod order_cache;
mod predictor_cache;
pub(crate) mod runs;
pub(crate) mod series;
mod symbols;
pub(crate) mod transform;

pub use arithmetic::{Arithmetic, Fit, Model};
pub use codec::Codec;
pub use entry::{Descriptor, Entry};
pub use external::External;
// For the integration tests. A unit test that reaches these would compile every code again.
#[doc(hidden)]
pub use self::{
    cm::noise::is_noise,
    long_runs::{MIN_RUN_LENGTH, find_long_runs},
};
pub use machine::{Machine, Opcode, Program};
pub(crate) use order_cache::OrderLengthCache;
pub(crate) use predictor_cache::PrimedPredictorCache;

use crate::bits::{BitReader, BitWriter, Bits};
use crate::data::{Alphabet, Sequence, Spelling};
use crate::error::Result;
use crate::model::Predictor;
use crate::progress::Progress;

/// The search effort for a short program.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// Library compressors at quick settings.
    Fast,
    /// Context mixing, and whatever else can win on such an input.
    #[default]
    Default,
    /// The tightest bound on offer.
    Max,
}

/// The side information that a decoder has before it reads a code's bits.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a> {
    /// The symbol type.
    pub spelling: &'a Spelling,
    /// The y of K(x|y), over the same alphabet. Set only if [`Code::supports_conditioning`].
    pub given: Option<&'a Sequence>,
    /// The progress tracker.
    pub progress: &'a Progress,
    /// The encoder's cache of predictors primed with y. A decoder has none.
    pub(crate) predictor_cache: Option<&'a PrimedPredictorCache>,
    /// The encoder's cache of code lengths by Markov order. A decoder has none.
    pub(crate) order_cache: Option<&'a OrderLengthCache<'a>>,
}

impl<'a> Known<'a> {
    /// Creates side information with no y.
    pub fn new(spelling: &'a Spelling, progress: &'a Progress) -> Self {
        Self { spelling, given: None, progress, predictor_cache: None, order_cache: None }
    }

    /// Returns the alphabet.
    pub fn alphabet(&self) -> Alphabet {
        self.spelling.alphabet()
    }

    /// Returns the bytes of `given`, or an empty slice if it is `None`.
    pub fn given_bytes(&self) -> &[u8] {
        self.given.map_or(&[], Sequence::bytes)
    }
}

/// A sequence to encode.
#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    /// The x of K(x).
    pub sequence: &'a Sequence,
    /// The decoder's side information.
    pub known: Known<'a>,
    /// The search effort. It is not available to the decoder.
    pub effort: Effort,
    /// The length of the best program so far, if only a shorter program is needed.
    pub best_length: Option<Bits>,
}

impl<'a> Task<'a> {
    /// Creates a task for `sequence` at default effort, with no y and no `best_length`.
    pub fn new(sequence: &'a Sequence, progress: &'a Progress) -> Self {
        let known = Known::new(sequence.spelling(), progress);
        Self { sequence, known, effort: Effort::Default, best_length: None }
    }

    /// Returns a copy of the task, without `known.given` unless `is_primed` is true.
    pub fn keep_given(&self, is_primed: bool) -> Self {
        Self {
            known: Known { given: self.known.given.filter(|_| is_primed), ..self.known },
            ..*self
        }
    }

    /// Returns whether `length` exceeds `best_length` by more than 32 bits. Such a program adds
    /// less than 2⁻³² of the best program's weight to the prior.
    pub fn exceeds_best_length(&self, length: Bits) -> bool {
        self.best_length.is_some_and(|best| length > best + Bits(32))
    }

    /// Returns whether the sequence has at least 1,024 symbols and `best_length` is within 40 bits
    /// of the cost of encoding that count. An adaptive code cannot improve much on that.
    pub fn is_near_minimum_length(&self) -> bool {
        let min_length = Bits::of_natural(self.sequence.len() as u64);
        self.sequence.len() >= 1 << 10
            && self.best_length.is_some_and(|best| best <= min_length + Bits(40))
    }

    /// Returns whether the best program so far is over `ratio` times shorter than the input bytes.
    pub fn exceeds_compression_ratio(&self, ratio: u64) -> bool {
        self.best_length
            .is_some_and(|best| best.0 * ratio < Bits::of_bytes(self.sequence.bytes().len()).0)
    }
}

/// A prefix code for sequences.
///
/// The contract: `decode` on the bits that `encode` wrote, followed by any suffix, returns the
/// sequence and reads exactly those bits. So no program is a prefix of another, and Σ 2^−length ≤ 1
/// (Kraft's inequality).
///
/// When a search runs the code is stated apart from it, in a [`Descriptor`].
pub trait Code: Send + Sync {
    /// Returns the name that selects the code, and identifies it in reports.
    fn name(&self) -> &str;

    /// Appends the sequence, including its length, to `out` and returns a description. Returns
    /// `None` if the code has no program for it, or if `out` [exceeds the best
    /// length](Task::exceeds_best_length).
    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>>;

    /// Decodes one sequence from `input`.
    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence>;

    /// Returns whether the code can use the y of K(x|y).
    fn supports_conditioning(&self) -> bool {
        false
    }

    /// Builds the predictor that would encode the sequence, if any: primed, and before any symbol.
    fn build_predictor(&self, _task: &Task) -> Result<Option<Box<dyn Predictor>>> {
        Ok(None)
    }
}
