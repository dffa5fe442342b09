//! The monotone machine's instruction set and execution state.

use crate::bits::{BitReader, BitWriter};
use crate::error::Result;

/// A run is aborted if it needs more instructions, or leaves the `TAPE_LENGTH` cells centred on its
/// start.
const MAX_INSTRUCTIONS: usize = 32;
const TAPE_LENGTH: u8 = u128::BITS as u8;

/// An instruction of the machine, whose binary tape is initially all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Zero,
    One,
    /// Jumps back to the matching [`While`](Self::While), or else to the first instruction.
    EndLoop,
    /// Outputs the current cell.
    Print,
    /// Reads the program's next bit into the current cell.
    Read,
    Flip,
    MoveRight,
    MoveLeft,
    /// If the current cell is 0, skips past the matching [`EndLoop`](Self::EndLoop).
    While,
    Halt,
}

impl Instruction {
    pub const ALL: [Self; 10] = {
        use Instruction::*;
        [Zero, One, EndLoop, Print, Read, Flip, MoveRight, MoveLeft, While, Halt]
    };

    /// Returns the mnemonic, and the codeword and its length in a complete prefix code.
    const fn encoding(self) -> (char, u8, u8) {
        match self {
            Self::Zero => ('0', 0b00, 2),
            Self::One => ('1', 0b01, 2),
            Self::EndLoop => (']', 0b100, 3),
            Self::Print => ('.', 0b1010, 4),
            Self::Read => (',', 0b1011, 4),
            Self::Flip => ('~', 0b1100, 4),
            Self::MoveRight => ('>', 0b1101, 4),
            Self::MoveLeft => ('<', 0b11100, 5),
            Self::While => ('[', 0b11101, 5),
            Self::Halt => ('!', 0b1111, 4),
        }
    }

    pub const fn length(self) -> u8 {
        self.encoding().2
    }

    pub fn read(input: &mut BitReader) -> Result<Self> {
        let (mut codeword, mut length) = (0, 0);
        loop {
            (codeword, length) = (2 * codeword + u8::from(input.read_bit()?), length + 1);
            let is_match = |instruction: &Self| {
                (instruction.encoding().1, instruction.length()) == (codeword, length)
            };
            if let Some(instruction) = Self::ALL.into_iter().find(is_match) {
                return Ok(instruction);
            }
        }
    }
}

/// The reason that a run paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Printed(bool),
    /// The caller must continue with [`Run::with_instruction`].
    NeedsInstruction,
    /// The caller must continue with [`Run::with_bit`].
    NeedsBit,
    Halted,
    /// The run exceeded its step, tape or instruction limit, or entered a cycle without output.
    Aborted,
}

/// The state of the machine during a program's execution.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    code: [Instruction; MAX_INSTRUCTIONS],
    instruction_count: u8,
    /// The index in `code` of the next instruction.
    program_counter: u8,
    /// The nesting depth of the loops being skipped.
    skip_depth: u8,
    head: u8,
    tape: u128,
    /// The last 128 program bits read.
    program: u128,
    /// The number of program bits read.
    pub length: u64,
    /// The number of those bits that encode instructions.
    pub code_length: u8,
    /// The number of instructions executed or skipped.
    pub step_count: u64,
}

impl Run {
    /// The initial state.
    pub const START: Self = Self {
        code: [Instruction::Halt; MAX_INSTRUCTIONS],
        instruction_count: 0,
        program_counter: 0,
        skip_depth: 0,
        head: TAPE_LENGTH / 2,
        tape: 0,
        program: 0,
        length: 0,
        code_length: 0,
        step_count: 0,
    };

    /// Runs until the next event, or until `step_count` reaches `step_limit`.
    pub fn advance(&mut self, step_limit: u64) -> Event {
        // Brent's cycle detection, on the states at backward jumps.
        let (mut jump_count, mut saved_state) = (0u64, None);
        while self.step_count < step_limit && self.head < TAPE_LENGTH {
            let Some(&instruction) = self.code().get(usize::from(self.program_counter)) else {
                let is_full = self.code().len() == MAX_INSTRUCTIONS;
                return if is_full { Event::Aborted } else { Event::NeedsInstruction };
            };
            (self.program_counter, self.step_count) =
                (self.program_counter + 1, self.step_count + 1);
            let cell = self.tape >> self.head & 1 == 1;
            match instruction {
                Instruction::While if self.skip_depth > 0 || !cell => self.skip_depth += 1,
                Instruction::EndLoop if self.skip_depth > 0 => self.skip_depth -= 1,
                Instruction::While => {}
                _ if self.skip_depth > 0 => {}
                Instruction::Zero => return Event::Printed(false),
                Instruction::One => return Event::Printed(true),
                Instruction::Print => return Event::Printed(cell),
                Instruction::Read => return Event::NeedsBit,
                Instruction::Halt => return Event::Halted,
                Instruction::Flip => self.tape ^= 1 << self.head,
                Instruction::MoveRight => self.head += 1,
                Instruction::MoveLeft => self.head = self.head.wrapping_sub(1),
                Instruction::EndLoop => {
                    (self.program_counter, jump_count) = (self.find_loop_start(), jump_count + 1);
                    let state = Some((self.program_counter, self.head, self.tape));
                    if state == saved_state {
                        break;
                    } else if jump_count.is_power_of_two() {
                        saved_state = state;
                    }
                }
            }
        }
        Event::Aborted
    }

    /// Returns the jump target of the `EndLoop` that was just fetched.
    fn find_loop_start(&self) -> u8 {
        let mut depth = 0;
        let start =
            self.code[..usize::from(self.program_counter)].iter().rposition(|&instruction| {
                depth += i32::from(instruction == Instruction::EndLoop)
                    - i32::from(instruction == Instruction::While);
                depth == 0
            });
        start.unwrap_or(0) as u8
    }

    /// Returns the state after reading `instruction`.
    pub fn with_instruction(mut self, instruction: Instruction) -> Self {
        let (_, codeword, length) = instruction.encoding();
        self.code[usize::from(self.instruction_count)] = instruction;
        (self.instruction_count, self.code_length) =
            (self.instruction_count + 1, self.code_length + length);
        self.append_program_bits(codeword, length)
    }

    /// Returns the state after reading `bit` into the current cell.
    pub fn with_bit(mut self, bit: bool) -> Self {
        self.tape = self.tape & !(1 << self.head) | u128::from(bit) << self.head;
        self.append_program_bits(bit.into(), 1)
    }

    fn append_program_bits(mut self, codeword: u8, length: u8) -> Self {
        self.program = self.program << length | u128::from(codeword);
        self.length += u64::from(length);
        self
    }

    fn code(&self) -> &[Instruction] {
        &self.code[..usize::from(self.instruction_count)]
    }

    /// Returns whether the program loops forever without inspecting the tape, so its data bits are
    /// unused.
    pub fn is_tape_ignored(&self) -> bool {
        let has_instruction = |instruction| self.code().contains(&instruction);
        has_instruction(Instruction::EndLoop)
            && !has_instruction(Instruction::Print)
            && !has_instruction(Instruction::While)
    }

    /// Returns the number of data bits read into cells.
    pub fn data_length(&self) -> u64 {
        self.length - u64::from(self.code_length)
    }

    /// Returns whether the code is `,.]`, which outputs the rest of its program, and so can output
    /// any sequence.
    pub fn is_copy_program(&self) -> bool {
        self.code() == [Instruction::Read, Instruction::Print, Instruction::EndLoop]
    }

    /// Returns the instructions as mnemonics.
    pub fn format_listing(&self) -> String {
        self.code().iter().map(|instruction| instruction.encoding().0).collect()
    }

    /// Returns the program bits read. `length` must be at most 128.
    pub fn program_bits(&self) -> impl Iterator<Item = bool> {
        (0..self.length).rev().map(|bit_index| self.program >> bit_index & 1 == 1)
    }

    /// Appends [`program_bits`](Self::program_bits) to `out`.
    pub fn write(&self, out: &mut BitWriter) {
        self.program_bits().for_each(|bit| out.write_bit(bit));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the instructions `listing` on `data`, and returns the output and the final event.
    fn run_program(listing: &str, data: &str) -> (String, Event) {
        let parse_instruction = |name| {
            Instruction::ALL
                .into_iter()
                .find(|instruction| instruction.encoding().0 == name)
                .unwrap()
        };
        let (mut code, mut data) = (listing.chars().map(parse_instruction), data.chars());
        let (mut run, mut printed) = (Run::START, String::new());
        loop {
            let event = run.advance(u64::MAX);
            let next = match event {
                Event::Printed(bit) if printed.len() < 15 => {
                    printed.push(if bit { '1' } else { '0' });
                    Some(run)
                }
                Event::NeedsInstruction => {
                    code.next().map(|instruction| run.with_instruction(instruction))
                }
                Event::NeedsBit => data.next().map(|digit| run.with_bit(digit == '1')),
                _ => None,
            };
            let Some(next) = next else { return (printed, event) };
            run = next;
        }
    }

    #[test]
    fn instruction_codewords_satisfy_kraft_with_equality() {
        assert_eq!(
            Instruction::ALL.map(|instruction| 32 >> instruction.length()).iter().sum::<u32>(),
            32
        );
    }

    #[test]
    fn programs_produce_the_expected_output() {
        assert_eq!(run_program("001]", "").0, "001001001001001");
        assert_eq!(run_program("1~[0]", "").0, "100000000000000");
        assert_eq!(run_program(",..]", "011"), ("001111".into(), Event::NeedsBit));
        assert_eq!(run_program("[0[1]0]1!", ""), ("1".into(), Event::Halted));
        assert_eq!(run_program("0~[>~<]", ""), ("0".into(), Event::Aborted));
        assert_eq!(run_program("<]", ""), ("".into(), Event::Aborted));
        // A unary counter: it outputs a 1 for each set cell, sets one more, and moves back.
        assert_eq!(run_program("0[1>]~[<]>]", "").0, "001011011101111");
    }

    #[test]
    fn a_skipped_loop_is_loaded_before_any_data_is_read() {
        assert_eq!(run_program("[,~.[~]~]~]", "0110").0, "1001");
    }
}
