//! The x86 model: the next byte's field in its instruction, and call targets.

use super::HistoryBuffer;
use super::context_model::{ContextModel, hash};
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};
use crate::model::cm::engine::memory::AlignedTable;

/// The instruction field of the next byte.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Field {
    #[default]
    Opcode,
    SecondOpcode,
    ModRm,
    Sib,
    Operand,
}

/// An approximate instruction length decoder. It resynchronises quickly after an error.
#[derive(Clone, Default)]
struct InstructionDecoder {
    field: Field,
    /// The number of remaining displacement and immediate bytes.
    operand_bytes: u32,
    /// The bytes before the operands, for this instruction and the two previous ones.
    headers: [u32; 3],
}

impl InstructionDecoder {
    fn update(&mut self, byte: u8) {
        use Field::{ModRm, Opcode, Operand, SecondOpcode, Sib};
        if self.field != Operand {
            self.headers[0] = self.headers[0] << 8 | u32::from(byte);
        }
        let remaining_bytes = self.operand_bytes;
        (self.field, self.operand_bytes) = match (self.field, byte) {
            (
                Opcode,
                0x26 | 0x2E | 0x36 | 0x3E | 0x40..=0x4F | 0x64..=0x67 | 0xF0 | 0xF2 | 0xF3,
            ) => (Opcode, 0),
            (Opcode, 0x0F) => (SecondOpcode, 0),
            (Opcode, ..0x40) => [(ModRm, 0), (Operand, 1), (Operand, 4), (Operand, 0)]
                [usize::from(byte & 7).clamp(3, 6) - 3],
            (
                Opcode,
                0x63 | 0x84..=0x8F | 0xD0..=0xD3 | 0xD8..=0xDF | 0xF6 | 0xF7 | 0xFE | 0xFF,
            ) => (ModRm, 0),
            (Opcode, 0x6B | 0x80 | 0x83 | 0xC0 | 0xC1 | 0xC6)
            | (SecondOpcode, 0x70..=0x73 | 0xBA | 0xC2 | 0xC4..=0xC6) => (ModRm, 1),
            (Opcode, 0x69 | 0x81 | 0xC7) => (ModRm, 4),
            (Opcode, 0x6A | 0x70..=0x7F | 0xA8 | 0xB0..=0xB7 | 0xEB) => (Operand, 1),
            (Opcode, 0x68 | 0xA9 | 0xB8..=0xBF | 0xE8 | 0xE9) | (SecondOpcode, 0x80..=0x8F) => {
                (Operand, 4)
            }
            (Opcode, _) | (SecondOpcode, 0x05 | 0x0B | 0xA2 | 0xC8..=0xCF) => (Operand, 0),
            (SecondOpcode, _) => (ModRm, 0),
            (ModRm, _) => {
                let displacement =
                    if byte & 0xC7 == 5 { 4 } else { [0, 1, 4, 0][usize::from(byte >> 6)] };
                (
                    if byte < 0xC0 && byte & 7 == 4 { Sib } else { Operand },
                    remaining_bytes + displacement,
                )
            }
            (Sib, _) => {
                (Operand, remaining_bytes + if self.headers[0] & 0xC007 == 5 { 4 } else { 0 })
            }
            (Operand, _) => (Operand, remaining_bytes - 1),
        };
        if (self.field, self.operand_bytes) == (Operand, 0) {
            (self.field, self.headers) = (Opcode, [0, self.headers[0], self.headers[1]]);
        }
    }
}

/// A call encodes its target as a relative offset, so its bytes differ at each call site. Storing
/// the absolute targets lets the rest of an offset be predicted from its first byte.
#[derive(Clone)]
struct BranchTargetModel {
    by_low_byte: AlignedTable<u32>,
    by_low_word: AlignedTable<u32>,
    /// The position after the latest offset.
    offset_end: u32,
    /// 1 for a call, 2 for a jump, 3 for data.
    reference_type: u32,
}

impl BranchTargetModel {
    /// Returns the predicted next byte and its confidence.
    fn update(&mut self, history: &HistoryBuffer, in_operand: bool) -> (u8, u32) {
        let last_byte = history.last_bytes(1);
        let bytes_read = history.position.wrapping_sub(self.offset_end).wrapping_add(4);
        if (1..4).contains(&bytes_read) {
            let known_mask = (1 << (8 * bytes_read)) - 1;
            let target_low_bits = (history.last_bytes(bytes_read).swap_bytes()
                >> (32 - 8 * bytes_read))
                .wrapping_add(self.offset_end)
                & known_mask;
            let target = if bytes_read == 1 {
                *self.by_low_byte.entry(target_low_bits | self.reference_type << 8)
            } else {
                *self.by_low_word.entry(target_low_bits & 0xFFFF)
            };
            let byte = (target.wrapping_sub(self.offset_end) >> (8 * bytes_read)) as u8;
            return if target != 0 && target & known_mask == target_low_bits {
                (byte, 4 * bytes_read + self.reference_type)
            } else {
                (0, 0)
            };
        }
        if bytes_read == 4 && (last_byte == 0 || last_byte == 0xFF) {
            let target = history.last_bytes(4).swap_bytes().wrapping_add(self.offset_end);
            *self.by_low_byte.entry(target & 0xFF | self.reference_type << 8) = target;
            *self.by_low_word.entry(target & 0xFFFF) = target;
        }
        let offset_starts = [
            last_byte == 0xE8,
            last_byte == 0xE9 || history.last_bytes(2) & 0xFFF0 == 0x0F80,
            in_operand && last_byte & 0xC7 == 5,
        ];
        if let Some(index) = offset_starts.iter().position(|&starts_offset| starts_offset) {
            (self.offset_end, self.reference_type) =
                (history.position.wrapping_add(4), index as u32 + 1);
        }
        (0, 0)
    }
}

#[derive(Clone)]
pub struct X86Model {
    decoder: InstructionDecoder,
    targets: BranchTargetModel,
}

impl X86Model {
    pub fn new(length: usize) -> Self {
        let build_table = |max_entries| AlignedTable::zeroed(length.clamp(1, max_entries));
        Self {
            decoder: InstructionDecoder::default(),
            targets: BranchTargetModel {
                by_low_byte: build_table(1 << 12),
                by_low_word: build_table(1 << 18),
                offset_end: 0,
                reference_type: 0,
            },
        }
    }
}

impl ContextModel for X86Model {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        self.decoder.update(history.last_bytes(1) as u8);
        let InstructionDecoder {
            field,
            operand_bytes,
            headers: [header, previous_header, second_previous_header],
        } = self.decoder;
        let (predicted_byte, confidence) = self.targets.update(history, field == Field::Operand);
        buffer.add_byte_prediction(predicted_byte, confidence);
        let parse_state = 8 * field as u32 + operand_bytes.min(7);
        let instruction_context = hash([header, parse_state]);
        buffer.add_contexts([
            hash([predicted_byte.into(), confidence]),
            instruction_context,
            hash([instruction_context, history.last_bytes(1)]),
            hash([instruction_context, previous_header]),
            hash([instruction_context, second_previous_header]),
            hash([instruction_context, previous_header, second_previous_header]),
            hash([instruction_context, previous_header >> 8, second_previous_header >> 8]),
        ]);
        buffer.add_selector(
            2 * parse_state + u32::from(confidence > 0),
            80,
            MixerSelector::BitPosition,
        );
        buffer.add_selector(header & 0xFF, 256, MixerSelector::BitPosition);
        buffer.add_apm_context(instruction_context);
    }
}
