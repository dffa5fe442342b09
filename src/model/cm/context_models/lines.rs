//! The line model: columns, brackets, indentation and delimited fields.

use super::HistoryBuffer;
use super::char_class::CharClass;
use super::context_model::{ContextModel, hash, pack_flags};
use crate::model::cm::context_buffer::{ContextBuffer, MixerSelector};

/// The number of fields per line that have separate state.
const MAX_FIELDS: usize = 32;

/// The state of one line.
#[derive(Clone, Copy, Default)]
struct Line {
    start: u32,
    indent: u32,
    /// The first non-whitespace character, or 0.
    first_char: u32,
    /// The hash of the first word or symbol, and whether that token has ended.
    first_token: u32,
    first_token_ended: bool,
}

#[derive(Clone, Default)]
pub struct LineModel {
    is_large: bool,
    /// The current line and the two previous lines.
    lines: [Line; 3],
    /// The stack of open brackets, the innermost in the low byte.
    brackets: u64,
    class_history: u32,
    fields: FieldParser,
}

/// Tracks cells delimited by commas, tabs, semicolons or vertical bars.
#[derive(Clone, Default)]
struct FieldParser {
    index: usize,
    cell_hash: u32,
    /// The hash and the start position of each field's last cell.
    previous_cell_hashes: [u32; MAX_FIELDS],
    cell_starts: [u32; MAX_FIELDS],
    /// The position in the cell above that corresponds to the next byte.
    position_above: u32,
}

impl FieldParser {
    fn update(&mut self, byte: u8, position: u32) {
        if matches!(byte, b',' | b'\t' | b';' | b'|' | b'\n') {
            self.previous_cell_hashes[self.index % MAX_FIELDS] =
                std::mem::take(&mut self.cell_hash);
            self.index = if byte == b'\n' { 0 } else { self.index + 1 };
            self.position_above =
                std::mem::replace(&mut self.cell_starts[self.index % MAX_FIELDS], position);
        } else {
            (self.cell_hash, self.position_above) =
                (hash([self.cell_hash, byte.into()]), self.position_above.wrapping_add(1));
        }
    }
}

impl LineModel {
    pub fn new(is_large: bool) -> Self {
        Self { is_large, ..Self::default() }
    }

    #[inline]
    fn update_line_state(&mut self, last_byte: u32, class: CharClass, position: u32) {
        self.class_history = class.append_to(self.class_history);
        match last_byte as u8 {
            b'\n' => {
                return self.lines =
                    [Line { start: position, ..Line::default() }, self.lines[0], self.lines[1]];
            }
            b'(' | b'[' | b'{' | b'<' => self.brackets = self.brackets << 8 | u64::from(last_byte),
            b')' | b']' | b'}' | b'>' => self.brackets >>= 8,
            _ => {}
        }
        let line = &mut self.lines[0];
        if line.first_char == 0 && class == CharClass::Space {
            line.indent = line.indent.wrapping_add(1);
        } else if !line.first_token_ended {
            line.first_char = if line.first_char == 0 { last_byte } else { line.first_char };
            line.first_token = hash([line.first_token, last_byte]);
            line.first_token_ended = class > CharClass::Digit && last_byte != line.first_char;
        }
    }
}

impl ContextModel for LineModel {
    fn update(&mut self, history: &HistoryBuffer, buffer: &mut ContextBuffer) {
        let (last_byte, class) =
            (history.last_bytes(1), CharClass::from_byte(history.last_bytes(1)));
        self.update_line_state(last_byte, class, history.position);
        let [line, previous, second_previous] = &self.lines;
        let (column, previous_length) =
            (history.position.wrapping_sub(line.start), line.start.wrapping_sub(previous.start));
        let position_above = previous.start.wrapping_add(column);
        let byte_above = if column < previous_length { history.byte_at(position_above) } else { 0 };
        let (in_indent, brackets) = (line.first_char == 0, self.brackets as u32);
        buffer.add_contexts([
            hash([byte_above, last_byte, column.min(2)]),
            hash([line.first_char, brackets & 0xFF, self.class_history & 0o777]),
        ]);
        buffer.add_selector(
            2 * (column / 8).min(15) + u32::from(in_indent),
            32,
            MixerSelector::BitPosition,
        );
        if !self.is_large {
            return;
        }
        self.fields.update(last_byte as u8, history.position);
        let FieldParser {
            index,
            cell_hash,
            ref previous_cell_hashes,
            position_above: cell_position_above,
            ..
        } = self.fields;
        let (is_aligned, field_index) =
            (history.byte_at(position_above.wrapping_sub(1)) == last_byte, index as u32);
        buffer.add_contexts(if in_indent {
            let previous_last_char = history.byte_at(line.start.wrapping_sub(2));
            [
                hash([line.indent, previous.indent, previous_last_char, previous.first_char]),
                hash([line.indent, previous.indent, second_previous.indent, brackets]),
            ]
        } else {
            [
                hash([
                    line.first_token,
                    previous.first_token,
                    line.first_token_ended.into(),
                    last_byte,
                ]),
                hash([
                    line.first_char,
                    previous.first_char,
                    second_previous.first_char,
                    class as u32,
                ]),
            ]
        });
        buffer.add_contexts([
            hash([column, (class == CharClass::Space).into()]),
            hash([column, last_byte]),
            hash([previous_length.wrapping_sub(column).min(99), class as u32]),
            hash([byte_above, history.byte_at(position_above.wrapping_add(1)), is_aligned.into()]),
            hash([brackets & 0xFFFF, last_byte]),
            hash([line.first_token, history.last_bytes(2)]),
            hash([line.first_char, last_byte]),
            hash([field_index, cell_hash]),
            hash([field_index, cell_hash, previous_cell_hashes[index % MAX_FIELDS]]),
            hash([field_index, history.byte_at(cell_position_above), class as u32]),
        ]);
        buffer.add_byte_prediction(
            byte_above as u8,
            1 + pack_flags([is_aligned, in_indent]) + 4 * class as u32,
        );
        buffer.add_selector(line.first_char & 127, 128, MixerSelector::BitPosition);
    }
}
