//! The context mixer for text and binary data: context models compute a context set for each byte,
//! and two nibble models predict from it.

use std::sync::Mutex;

use fearless_simd::{Level, dispatch};

use super::context_buffer::ContextBuffer;
use super::context_models::{ContextModel, HistoryBuffer};
use super::engine::math::write_probabilities;
use super::nibble::Nibble;
use super::nibble_model::NibbleModel;
use crate::data::{Alphabet, Symbol};
use crate::model::Predictor;

/// The minimum chunk length for two threads. Shorter chunks take less time than waking a thread.
const MIN_PARALLEL_LENGTH: usize = 1 << 11;

/// The number of bytes that the nibble models process while the next chunk's contexts are computed.
const CHUNK_SIZE: usize = 1 << 12;

/// Builds the predictor that mixes `models`, with tables sized for `length` symbols.
pub fn build_predictor(
    level: Level,
    alphabet: Alphabet,
    models: Vec<Box<dyn ContextModel>>,
    length: usize,
) -> Box<dyn Predictor> {
    let mut generator = ContextGenerator {
        history: HistoryBuffer::new(length),
        models,
        buffer: ContextBuffer::default(),
    };
    generator.compute_next_contexts();
    if generator.buffer.layout.context_quad_count + generator.buffer.layout.prediction_quad_count
        <= 4
    {
        Box::new(GeneralPredictor::<1>::new(level, alphabet, generator, length))
    } else {
        Box::new(GeneralPredictor::<6>::new(level, alphabet, generator, length))
    }
}

/// Runs the context models. Aligned to prevent false sharing, like [`NibbleModel`].
#[derive(Clone)]
#[repr(align(128))]
struct ContextGenerator {
    history: HistoryBuffer,
    models: Vec<Box<dyn ContextModel>>,
    /// Between calls of [`GeneralPredictor::process_bytes`], holds only the next byte's context
    /// set.
    buffer: ContextBuffer,
}

impl ContextGenerator {
    fn compute_next_contexts(&mut self) {
        self.models.iter_mut().for_each(|model| model.update(&self.history, &mut self.buffer));
        self.buffer.finish_set();
    }

    /// Continues through `bytes` until `byte_count` of them are consumed. The buffer's first
    /// context set belongs to `bytes[0]`.
    fn compute_contexts(&mut self, bytes: &[u8], byte_count: usize) {
        for index in self.buffer.len() - 1..byte_count.min(bytes.len()) {
            self.history.push(bytes[index], &bytes[index + 1..]);
            self.compute_next_contexts();
        }
    }
}

#[derive(Clone)]
struct GeneralPredictor<const G: usize> {
    level: Level,
    alphabet: Alphabet,
    generator: ContextGenerator,
    /// The context sets that the nibble models read while `generator` computes the next ones.
    front_buffer: ContextBuffer,
    /// `None` if the symbols fit in a nibble.
    high_model: Option<NibbleModel<G>>,
    low_model: NibbleModel<G>,
}

impl<const G: usize> GeneralPredictor<G> {
    fn new(level: Level, alphabet: Alphabet, generator: ContextGenerator, length: usize) -> Self {
        let build_model = |nibble| NibbleModel::new(nibble, &generator.buffer.layout, length);
        let (high_model, low_model) =
            ((alphabet.depth() > 4).then(|| build_model(Nibble::High)), build_model(Nibble::Low));
        Self {
            level,
            alphabet,
            front_buffer: generator.buffer.clone(),
            generator,
            high_model,
            low_model,
        }
    }

    /// Writes each nibble model's odds for each of `bytes`, and updates the models.
    fn process_bytes(&mut self, mut bytes: &[u8], [high_odds, low_odds]: [&mut [[f32; 4]]; 2]) {
        self.generator.compute_contexts(bytes, CHUNK_SIZE);
        for (high_odds, low_odds) in
            high_odds.chunks_mut(CHUNK_SIZE).zip(low_odds.chunks_mut(CHUNK_SIZE))
        {
            let chunk;
            (chunk, bytes) = bytes.split_at(low_odds.len());
            self.generator.buffer.swap_into(&mut self.front_buffer);
            let (level, buffer) = (self.level, &self.front_buffer);
            let run_model = |model: Option<&mut NibbleModel<G>>, odds: &mut [[f32; 4]]| {
                if let Some(model) = model {
                    dispatch_predict_and_update(level, model, buffer, chunk, odds);
                }
            };
            let generator = Mutex::new(&mut self.generator);
            let try_compute_contexts = |byte_count| {
                if let Ok(mut generator) = generator.try_lock() {
                    generator.compute_contexts(bytes, byte_count);
                }
            };
            // Three jobs run on two threads: one thread starts on the next chunk's contexts, and
            // the first to finish its nibble model completes them.
            let mut run_high = || {
                try_compute_contexts(CHUNK_SIZE / 2);
                run_model(self.high_model.as_mut(), high_odds);
                try_compute_contexts(CHUNK_SIZE);
            };
            let mut run_low = || {
                run_model(Some(&mut self.low_model), low_odds);
                try_compute_contexts(CHUNK_SIZE);
            };
            if chunk.len() < MIN_PARALLEL_LENGTH {
                run_high();
                run_low();
            } else {
                rayon::join(run_high, run_low);
            }
        }
        self.front_buffer.clear();
    }
}

/// Runs [`NibbleModel::predict_and_update`] at the SIMD `level`.
///
/// Never inlined: every codegen unit with a caller would get its own copy of each level's kernel.
#[inline(never)]
fn dispatch_predict_and_update<const G: usize>(
    level: Level,
    model: &mut NibbleModel<G>,
    buffer: &ContextBuffer,
    bytes: &[u8],
    odds: &mut [[f32; 4]],
) {
    dispatch!(level, simd => model.predict_and_update(simd, buffer, bytes, odds));
}

impl<const G: usize> Predictor for GeneralPredictor<G> {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let context_set = self.generator.buffer.get(0);
        let predict = |model: &NibbleModel<G>| dispatch!(self.level, simd => model.predict(simd, context_set, candidate as u8));
        write_probabilities(
            [self.high_model.as_ref().map_or([0.0; 4], predict), predict(&self.low_model)],
            bit_probabilities,
        );
    }

    fn update(&mut self, symbol: Symbol) {
        self.process_bytes(&[symbol as u8], [&mut [[0.0; 4]], &mut [[0.0; 4]]]);
    }

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        let bytes: Vec<u8> = symbols.iter().map(|&symbol| symbol as u8).collect();
        let (mut high_odds, mut low_odds) =
            (vec![[0.0; 4]; bytes.len()], vec![[0.0; 4]; bytes.len()]);
        self.process_bytes(&bytes, [&mut high_odds, &mut low_odds]);
        for (bit_probabilities, (high_odds, low_odds)) in bit_probabilities
            .chunks_exact_mut(self.alphabet.depth())
            .zip(high_odds.into_iter().zip(low_odds))
        {
            write_probabilities([high_odds, low_odds], bit_probabilities);
        }
    }
}
