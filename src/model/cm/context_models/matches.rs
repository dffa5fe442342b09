//! The match model: predicts from earlier occurrences of the last bytes, and recovers from
//! mismatches.

use super::HistoryBuffer;
use super::context_model::{ContextModel, hash};
use super::history_buffer::hash_suffix;
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};
use crate::model::cm::engine::memory::AlignedTable;

/// A match is dropped once it has mispredicted more than this many of the last 16 bytes.
const MAX_MISSES: u32 = 8;

/// The maximum number of entries in one candidate's position table: 16 MiB.
const MAX_POSITIONS: usize = 1 << 22;

/// Determines when a newer occurrence replaces the current match.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ReplacementPolicy {
    Longest,
    MostRecent,
}

#[derive(Clone)]
struct MatchCandidate {
    /// The position after the latest occurrence of each string of `order` bytes.
    positions: AlignedTable<u32>,
    order: u32,
    policy: ReplacementPolicy,
    /// The position of the predicted byte, or 0 if there is no match.
    pointer: u32,
    /// The number of bytes since the last mismatch.
    length: u32,
    /// One bit per recent byte, set on a mismatch.
    miss_history: u32,
}

#[derive(Clone, Copy, Default)]
struct BytePrediction {
    byte: u8,
    confidence: u32,
    /// The match length plus 1, or 0 if there is no match.
    rank: u32,
}

impl MatchCandidate {
    fn new(order: u32, policy: ReplacementPolicy, length: usize) -> Self {
        let positions = AlignedTable::zeroed(length.clamp(1, MAX_POSITIONS));
        Self { positions, order, policy, pointer: 0, length: 0, miss_history: 0 }
    }

    #[inline(always)]
    fn update(&mut self, history: &HistoryBuffer) -> BytePrediction {
        if self.pointer != 0 {
            let is_hit = history.byte_at(self.pointer) == history.last_bytes(1);
            self.length = (self.length + 1).min(u16::MAX.into()) * u32::from(is_hit);
            self.miss_history = self.miss_history << 1 | u32::from(!is_hit);
            self.pointer = self.pointer.wrapping_add(1)
                * u32::from((self.miss_history as u16).count_ones() <= MAX_MISSES);
        }
        self.positions.prefetch(hash_suffix(history.lookahead, self.order));
        // At half the lookahead distance the entry is already cached, and gives the position of the
        // bytes to compare.
        history.prefetch_before(
            *self.positions.entry(hash_suffix(history.lookahead >> 32, self.order)),
        );
        let candidate = std::mem::replace(
            self.positions.entry(hash_suffix(history.recent, self.order)),
            history.position,
        );
        if (self.length < self.order || self.policy == ReplacementPolicy::MostRecent)
            && candidate != 0
            && candidate != self.pointer
        {
            let length = history.compute_match_length(candidate);
            if length >= self.order {
                (self.pointer, self.length, self.miss_history) = (candidate, length, 0);
            }
        }
        if self.pointer == 0 {
            return BytePrediction::default();
        }
        // Lengths are exact up to 15, then quantised to two buckets per power of two.
        let log2_length = (self.length | 16).ilog2();
        let length_bucket = if self.length < 16 {
            self.length
        } else {
            (6 + 2 * log2_length + (self.length >> (log2_length - 1))).min(30)
        };
        let confidence =
            1 + length_bucket + 31 * (self.miss_history & 0xFF_FFFF).count_ones().min(3);
        BytePrediction {
            byte: history.byte_at(self.pointer) as u8,
            confidence,
            rank: self.length + 1,
        }
    }
}

/// Predicts from several candidate matches.
#[derive(Clone)]
pub struct MatchModel {
    base_matches: [MatchCandidate; 2],
    extra_matches: Option<[MatchCandidate; 3]>,
}

impl MatchModel {
    pub fn new(is_large: bool, length: usize) -> Self {
        let build_candidate = |(order, policy)| MatchCandidate::new(order, policy, length);
        Self {
            base_matches: [(12, ReplacementPolicy::Longest), (5, ReplacementPolicy::Longest)]
                .map(build_candidate),
            extra_matches: is_large.then(|| {
                [
                    (16, ReplacementPolicy::MostRecent),
                    (8, ReplacementPolicy::MostRecent),
                    (3, ReplacementPolicy::Longest),
                ]
                .map(build_candidate)
            }),
        }
    }
}

impl ContextModel for MatchModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        let (long, short) =
            (self.base_matches[0].update(history), self.base_matches[1].update(history));
        let (best, second) = if long.rank >= short.rank { (long, short) } else { (short, long) };
        buffer.add_byte_prediction(best.byte, best.confidence);
        buffer.add_byte_prediction(second.byte, second.confidence);
        let length_bits = best.rank.bit_width().min(7);
        buffer.add_selector(
            2 * length_bits + u32::from(best.byte == second.byte),
            16,
            MixerSelector::Match,
        );
        let Some(extra_matches) = &mut self.extra_matches else { return };
        let mut predicted_bytes = u32::from(second.byte);
        for candidate in extra_matches {
            let prediction = candidate.update(history);
            buffer.add_byte_prediction(prediction.byte, prediction.confidence);
            predicted_bytes = predicted_bytes << 8 | u32::from(prediction.byte);
        }
        let expected_byte = u32::from(best.byte);
        buffer.add_contexts([
            hash([expected_byte, length_bits.min(1), history.last_bytes(1)]),
            hash([expected_byte, length_bits]),
            hash([expected_byte, predicted_bytes]),
            hash([expected_byte, history.last_bytes(2)]),
        ]);
        buffer.add_selector(expected_byte, 256, MixerSelector::Match);
        buffer.add_apm_context(expected_byte << 3 | length_bits);
    }
}
