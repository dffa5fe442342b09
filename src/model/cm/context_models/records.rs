//! The record model, for tables and images: contexts from the previous records or rows.

use super::HistoryBuffer;
use super::context_model::{ContextModel, hash, pack_flags};
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};

/// The number of consecutive repeat votes after which a candidate record length is accepted.
const MIN_VOTES: u32 = 3;

/// Contexts for two record lengths: the fixed `stride` of the whole input, and the most recently
/// detected length.
#[derive(Clone)]
pub struct RecordModel {
    is_large: bool,
    stride: u32,
    detected_length: u32,
    candidate_length: u32,
    vote_count: u32,
    /// The last three positions of each byte value.
    last_positions: [[u32; 3]; 256],
}

impl RecordModel {
    pub fn new(is_large: bool, stride: u32) -> Self {
        Self {
            is_large,
            stride,
            detected_length: stride,
            candidate_length: 0,
            vote_count: 0,
            last_positions: [[0; 3]; 256],
        }
    }

    /// Counts a vote for a record length if `byte` has occurred four times at that spacing. Returns
    /// the distance to its previous occurrence.
    #[inline]
    fn update_record_length(&mut self, byte: u32, position: u32) -> u32 {
        let [a, b, c] = self.last_positions[byte as usize];
        self.last_positions[byte as usize] = [position, a, b];
        let distance = position.wrapping_sub(a);
        if (distance > 2) & (distance == a.wrapping_sub(b)) & (distance == b.wrapping_sub(c)) {
            self.vote_count = if distance == self.candidate_length {
                self.vote_count.saturating_add(1)
            } else {
                0
            };
            self.candidate_length = distance;
            if self.vote_count >= MIN_VOTES {
                self.detected_length = distance;
            }
        }
        distance
    }
}

impl ContextModel for RecordModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        let west = history.last_bytes(1);
        let distance = self.update_record_length(west, history.position);
        let (record_length, row_length) = (self.detected_length, self.stride);
        let (above, offset) = (
            history.byte_at_distance(record_length),
            hash([record_length, history.position % record_length]),
        );
        let (north, north_east, north_west) = (
            history.byte_at_distance(row_length),
            history.byte_at_distance(row_length - 1),
            history.byte_at_distance(row_length + 1),
        );
        let column = history.position % row_length;
        buffer.add_contexts([hash([offset, above]), hash([north, north_east, north_west, west])]);
        buffer.add_selector(column.min(31), 32, MixerSelector::BitPosition);
        if !self.is_large {
            return;
        }
        let (above2, north2, north3) = (
            history.byte_at_distance(record_length.wrapping_mul(2)),
            history.byte_at_distance(2 * row_length),
            history.byte_at_distance(3 * row_length),
        );
        buffer.add_contexts([
            offset,
            hash([offset, west]),
            hash([record_length, above, above2]),
            hash([record_length, above, west]),
            column,
            hash([column, north]),
            hash([column, west]),
            hash([north, west]),
            hash([north, north2, north3]),
            hash([north, north2, north_east >> 4, west & 15]),
            hash([north, north_east]),
            hash([north, north2, north3, history.byte_at_distance(4 * row_length), west]),
            hash([offset, history.last_bytes(2)]),
            hash([column, north, west, north_west]),
            hash([distance.min(255), west]),
            hash([(2 * north).wrapping_sub(north2) & 255, column.min(64)]),
            (north + west).wrapping_sub(north_west) & 255,
        ]);
        let equality_flags = pack_flags([
            north == north2,
            north == north3,
            west == north_west,
            history.byte_at_distance(2) == history.byte_at_distance(row_length + 2),
        ]);
        buffer.add_byte_prediction(north as u8, 1 + equality_flags + 16 * (west & 3));
        buffer.add_byte_prediction(
            above as u8,
            1 + pack_flags([
                above == above2,
                west == history.byte_at_distance(record_length.wrapping_add(1)),
            ]),
        );
        buffer.add_selector(north, 256, MixerSelector::BitPosition);
    }
}
