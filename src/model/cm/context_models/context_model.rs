//! The trait of context models, and the hashes that they build contexts from.

use super::HistoryBuffer;
use crate::model::cm::context_buffer::ContextBuffer;

pub trait ContextModel: dyn_clone::DynClone + Send + Sync {
    /// Updates the model with the last byte of `history`, and adds the next byte's contexts to
    /// `buffer`.
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer);
}

dyn_clone::clone_trait_object!(ContextModel);

/// Hashes `values` into one word.
#[inline]
pub fn hash<const N: usize>(values: [u32; N]) -> u32 {
    let mix = |hash: u32, value| {
        (hash ^ hash >> 15).wrapping_mul(0x2545_F491).wrapping_add(value).wrapping_add(0x3C6E_F372)
    };
    values.into_iter().reduce(mix).unwrap_or(0)
}

/// Packs up to eight `flags` into a bit mask, the first in the lowest bit.
#[inline]
pub fn pack_flags<const N: usize>(flags: [bool; N]) -> u32 {
    flags.into_iter().rfold(0, |mask, flag| mask << 1 | u32::from(flag))
}
