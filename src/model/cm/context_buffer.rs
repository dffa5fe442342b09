//! The buffer in which context models pass each byte's contexts to the engine.

/// What selects the row of a weight set, together with the value from a context model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MixerSelector {
    /// The decision's bit position in the nibble.
    BitPosition,
    /// The preceding bits of the byte (the partial byte, paq's `c0`).
    Prefix,
    /// The bit position, and whether the first byte prediction matches the preceding bits.
    Match,
    /// The bit position, and how many of the first eight contexts have a nonempty bit history.
    Order,
}

/// The context sets of consecutive bytes, stored contiguously. Context models add the same number
/// of entries for every byte.
#[derive(Clone, Debug, Default)]
pub struct ContextBuffer {
    contexts: Vec<u32>,
    byte_predictions: Vec<u32>,
    selectors: Vec<u32>,
    apm_contexts: Vec<u32>,
    /// The layout of every context set, known once the first is finished.
    pub layout: ContextLayout,
    set_count: usize,
}

/// The number of entries of each type in a context set.
#[derive(Clone, Debug, Default)]
pub struct ContextLayout {
    /// The number of groups of four contexts.
    pub context_quad_count: usize,
    /// The number of groups of four byte predictions.
    pub prediction_quad_count: usize,
    /// For each weight set, the range of its selector value and the selector type.
    pub weight_sets: Vec<(u32, MixerSelector)>,
    pub apm_count: usize,
}

/// The contexts, byte predictions and mixer selectors for one byte.
#[derive(Clone, Copy)]
pub struct ContextSet<'a> {
    pub contexts: &'a [[u32; 4]],
    /// The predicted byte in the low byte of each word, and twice its confidence in the next.
    pub byte_predictions: &'a [[u32; 4]],
    pub selectors: &'a [u32],
    pub apm_contexts: &'a [u32],
}

impl ContextBuffer {
    /// Adds `contexts`, each of which predicts the byte from the bit histories of its value.
    #[inline]
    pub fn add_contexts<const N: usize>(&mut self, contexts: [u32; N]) {
        self.contexts.extend_from_slice(&contexts);
    }

    /// Adds a prediction of `byte`. A state map learns the reliability of each `confidence` below
    /// 128; 0 means no prediction.
    #[inline]
    pub fn add_byte_prediction(&mut self, byte: u8, confidence: u32) {
        debug_assert!(confidence < 128);
        self.byte_predictions.push(u32::from(byte) | confidence << 9);
    }

    /// Adds a mixer weight set, with rows for each `value` below `range`.
    #[inline]
    pub fn add_selector(&mut self, value: u32, range: u32, selector: MixerSelector) {
        debug_assert!(value < range);
        self.selectors.push(value);
        if self.set_count == 0 {
            self.layout.weight_sets.push((range, selector));
        }
    }

    /// Adds an APM that corrects the final prediction in `context`.
    #[inline]
    pub fn add_apm_context(&mut self, context: u32) {
        self.apm_contexts.push(context);
    }

    /// Finishes a context set, padding its contexts and byte predictions to multiples of four.
    #[inline]
    pub fn finish_set(&mut self) {
        self.contexts.resize(self.contexts.len().next_multiple_of(4), 0);
        self.byte_predictions.resize(self.byte_predictions.len().next_multiple_of(4), 0);
        if self.set_count == 0 {
            self.layout.context_quad_count = self.contexts.len() / 4;
            self.layout.prediction_quad_count = self.byte_predictions.len() / 4;
            self.layout.apm_count = self.apm_contexts.len();
        }
        self.set_count += 1;
    }

    pub fn len(&self) -> usize {
        self.set_count
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> ContextSet<'_> {
        let ContextLayout { context_quad_count, prediction_quad_count, ref weight_sets, apm_count } =
            self.layout;
        ContextSet {
            contexts: &self.contexts.as_chunks().0[index * context_quad_count..]
                [..context_quad_count],
            byte_predictions: &self.byte_predictions.as_chunks().0[index * prediction_quad_count..]
                [..prediction_quad_count],
            selectors: &self.selectors[index * weight_sets.len()..][..weight_sets.len()],
            apm_contexts: &self.apm_contexts[index * apm_count..][..apm_count],
        }
    }

    /// Moves the context sets to `front_buffer`, which has the same layout, and keeps a copy of the
    /// last.
    pub fn swap_into(&mut self, front_buffer: &mut Self) {
        std::mem::swap(self, front_buffer);
        self.clear();
        let last = front_buffer.get(front_buffer.set_count - 1);
        self.contexts.extend_from_slice(last.contexts.as_flattened());
        self.byte_predictions.extend_from_slice(last.byte_predictions.as_flattened());
        self.selectors.extend_from_slice(last.selectors);
        self.apm_contexts.extend_from_slice(last.apm_contexts);
        self.set_count = 1;
    }

    /// Removes the context sets and keeps the layout.
    pub fn clear(&mut self) {
        let lists = [
            &mut self.contexts,
            &mut self.byte_predictions,
            &mut self.selectors,
            &mut self.apm_contexts,
        ];
        lists.into_iter().for_each(Vec::clear);
    }
}
