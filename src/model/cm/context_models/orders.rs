//! Order-n and sparse contexts.

use super::HistoryBuffer;
use super::context_model::{ContextModel, hash};
use super::history_buffer::hash_suffix;
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};

/// Order-n contexts (the last n bytes), for several n.
#[derive(Clone)]
pub struct OrderModel {
    pub is_large: bool,
    /// The order of the fifth context, which follows orders 0 to 3.
    pub fifth_order: u32,
}

impl ContextModel for OrderModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        buffer.add_contexts([
            0,
            history.last_bytes(1),
            history.last_bytes(2),
            history.last_bytes(3),
            hash_suffix(history.recent, self.fifth_order),
        ]);
        buffer.add_selector(0, 1, MixerSelector::Order);
        buffer.add_selector(0, 1, MixerSelector::Prefix);
        buffer.add_selector(history.last_bytes(1), 256, MixerSelector::BitPosition);
        if !self.is_large {
            return;
        }
        buffer.add_contexts([5, 6, 8, 12].map(|order| hash_suffix(history.recent, order)));
        buffer.add_selector(history.byte_at_distance(2), 256, MixerSelector::BitPosition);
        buffer.add_selector(history.byte_at_distance(3), 256, MixerSelector::BitPosition);
        buffer.add_selector(history.last_bytes(1) >> 3, 32, MixerSelector::Prefix);
        buffer.add_apm_context(history.last_bytes(1));
        buffer.add_apm_context(history.last_bytes(2));
        buffer.add_apm_context(hash_suffix(history.recent, 3));
    }
}

/// One order-n context.
#[derive(Clone)]
pub struct SingleOrderModel(pub u32);

impl ContextModel for SingleOrderModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        buffer.add_contexts([hash_suffix(history.recent, self.0)]);
    }
}

/// Masked subsets of the last eight bytes, for fields at fixed offsets.
#[derive(Clone)]
pub struct SparseModel {
    pub is_large: bool,
}

/// The bit mask of each context. The last byte is the lowest.
const SMALL_MODEL_MASKS: [u32; 3] = [0x0000_FF00, 0x00FF_FF00, 0xFFFF_0000];
const LARGE_MODEL_MASKS: [u64; 16] = [
    0x0000_0000_00FF_00FF,
    0x0000_0000_00FF_0000,
    0x0000_0000_FF00_0000,
    0x0000_0000_FF00_00FF,
    0x0000_0000_FF00_FF00,
    0x0000_0000_FFFF_FF00,
    0x0000_0000_FFFF_00FF,
    0x0000_0000_FF00_FFFF,
    0x0000_0000_00F8_C0FF,
    0x0000_0000_F0F0_F0F0,
    0x0000_00FF_0000_00FF,
    0x0000_FF00_0000_00FF,
    0x0000_E0E0_E0E0_E0E0,
    0x0000_FFFF_0000_0000,
    0x00FF_FF00_0000_0000,
    0xFF00_0000_FF00_0000,
];

impl ContextModel for SparseModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        buffer.add_contexts(SMALL_MODEL_MASKS.map(|mask| history.last_bytes(4) & mask));
        if !self.is_large {
            return;
        }
        buffer.add_contexts(
            LARGE_MODEL_MASKS.map(|mask| hash_suffix(history.recent & u128::from(mask), 8)),
        );
        let alignment = history.position % 4;
        let zero_mask = (history.recent as u64)
            .to_le_bytes()
            .iter()
            .fold(0, |zero_mask, &byte| zero_mask << 1 | u32::from(byte == 0));
        buffer.add_contexts([
            hash([alignment, history.byte_at_distance(2)]),
            hash([alignment, zero_mask]),
        ]);
        buffer.add_selector(zero_mask & !3 | alignment, 256, MixerSelector::BitPosition);
        buffer.add_selector(history.byte_at_distance(4), 256, MixerSelector::BitPosition);
    }
}
