//! The indirect model: runs and byte histories, the bytes that last followed each context.

use super::HistoryBuffer;
use super::context_model::{ContextModel, hash, pack_flags};
use super::history_buffer::hash_suffix;
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};
use crate::model::cm::engine::memory::AlignedTable;

/// The last four bytes that followed each value of a context, the latest in the low byte.
#[derive(Clone)]
pub struct ByteHistory {
    table: AlignedTable<u32>,
    context: u32,
}

impl ByteHistory {
    /// Creates a table sized for `length` bytes, with at most `2^max_index_bits` entries.
    pub fn new(length: usize, max_index_bits: u32) -> Self {
        Self { table: AlignedTable::zeroed((2 * length).clamp(1, 1 << max_index_bits)), context: 0 }
    }

    /// Records the last byte under the previous context, and returns the byte history of `context`.
    #[inline]
    pub fn update(&mut self, history: &HistoryBuffer, context: u32) -> u32 {
        let byte_history = self.table.entry(std::mem::replace(&mut self.context, context));
        *byte_history = *byte_history << 8 | history.last_bytes(1);
        *self.table.entry(context)
    }

    /// Calls [`update`](Self::update) with the last `order` bytes as the context.
    #[inline]
    fn update_with_order(&mut self, history: &HistoryBuffer, order: u32) -> u32 {
        self.table.prefetch(hash_suffix(history.lookahead, order));
        self.update(history, hash_suffix(history.recent, order))
    }
}

/// Returns the confidence, below 10, of predicting the latest byte of `byte_history`. It encodes
/// which of the earlier bytes equal that byte.
#[inline]
pub fn compute_confidence(byte_history: u32) -> u32 {
    let [latest, earlier @ ..] = byte_history.to_le_bytes();
    match byte_history {
        0 => 0,
        1..256 => 9,
        _ => 1 + pack_flags(earlier.map(|byte| byte == latest)),
    }
}

/// Uses the byte histories of low-order contexts as byte predictions and as indirect contexts.
#[derive(Clone)]
pub struct IndirectModel {
    base_tables: [ByteHistory; 2],
    extra_tables: Option<[ByteHistory; 4]>,
}

impl IndirectModel {
    pub fn new(is_large: bool, length: usize) -> Self {
        let build_table = |index_bits| ByteHistory::new(length, index_bits);
        Self {
            base_tables: [17, if is_large { 20 } else { 18 }].map(build_table),
            extra_tables: is_large.then(|| [12, 22, 22, 12].map(build_table)),
        }
    }
}

impl ContextModel for IndirectModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        let last_byte = history.last_bytes(1);
        let (order2, order3) = (
            self.base_tables[0].update_with_order(history, 2),
            self.base_tables[1].update_with_order(history, 3),
        );
        buffer.add_contexts([(order2 & 0xFFFF) << 8 | last_byte]);
        buffer.add_byte_prediction(order2 as u8, compute_confidence(order2));
        buffer.add_byte_prediction(order3 as u8, compute_confidence(order3));
        let Some([order1, order4, order6, skip]) = &mut self.extra_tables else { return };
        let (order1, order4, order6) = (
            order1.update(history, last_byte),
            order4.update_with_order(history, 4),
            order6.update_with_order(history, 6),
        );
        buffer.add_contexts([
            (order1 & 0xFF) << 8 | last_byte,
            (order1 & 0xFFFF) << 8 | last_byte,
            order1,
            order2 & 0xFF_FFFF,
            (order2 & 0xFF) << 16 | history.last_bytes(2),
            order3 & 0xFFFF,
            order3 << 8 | last_byte,
            (order4 & 0xFFFF) << 8 | last_byte,
            hash([order2, order3, order4, order6].map(|byte_history| byte_history & 0xFF)),
            (skip.update(history, history.byte_at_distance(2)) & 0xFFFF) << 8 | last_byte,
        ]);
        for byte_history in [order1, order4, order6] {
            buffer.add_byte_prediction(byte_history as u8, compute_confidence(byte_history));
        }
        buffer.add_byte_prediction((order2 >> 8) as u8, compute_confidence(order2));
        buffer.add_selector(order3 & 0xFF, 256, MixerSelector::BitPosition);
    }
}
