//! The monotone code: a program for the monotone machine, and the number of output bits.

use super::{Code, Effort, Known, Task};
use crate::bits::{BitReader, BitWriter, Bits};
use crate::data::{Alphabet, Sequence};
use crate::error::{Error, Result};
use crate::model::Predictor;
use crate::model::monotone::{Beam, Event, Instruction, Run};

/// The maximum sequence length. Above it, the other codes amortise their parameters.
const MAX_SYMBOLS: usize = 64;

/// The shortest useful program, excluding the sequence length: opcode, symbol type and `0]`.
const MIN_PROGRAM_BITS: Bits = Bits(9 + 4 + 5);

/// The length of a short binary sequence, then the shortest program found whose output starts with
/// it.
pub struct Monotone;

impl Monotone {
    /// Returns whether a search at the task's effort can improve on the best length.
    pub fn is_applicable(task: &Task) -> bool {
        let is_worth_searching = || match task.effort {
            Effort::Fast => false,
            Effort::Default => has_periodic_repeats(task.sequence.bytes()),
            Effort::Max => true,
        };
        let compute_min_length = || Bits::of_natural(task.sequence.len() as u64) + MIN_PROGRAM_BITS;
        is_supported(task.sequence)
            && task.best_length.is_none_or(|best| best > compute_min_length())
            && is_worth_searching()
    }
}

impl Code for Monotone {
    fn name(&self) -> &str {
        "monotone"
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        let sequence = task.sequence;
        if !is_supported(sequence) {
            return Ok(None);
        }
        out.write_natural(sequence.len() as u64);
        // Every two additional instruction bits multiply the search time by about four.
        let max_search_bits = match task.effort {
            Effort::Fast => 11,
            Effort::Default => 15,
            Effort::Max => 19,
        };
        let budget_bits = task
            .best_length
            .map_or(max_search_bits, |best| best.0.saturating_sub(out.length().0 + 1));
        let mut beam =
            Beam::new(budget_bits.clamp(Beam::MIN_CODE_LENGTH.into(), max_search_bits) as u8);
        sequence.iter().for_each(|symbol| beam.update(symbol));
        let run = beam.shortest_run();
        run.write(out);
        let data_description = match run.data_length() {
            0 => String::new(),
            count => format!(", which reads {}", Bits(count)),
        };
        Ok(Some(format!("the monotone program '{}'{data_description}", run.format_listing())))
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        let length = input.read_bounded_natural(MAX_SYMBOLS)?;
        if known.alphabet() != Alphabet::BINARY {
            return Err(Error::not_a_program("the monotone machine prints only bits"));
        }
        let (mut sequence, mut run) = (Sequence::empty(known.spelling.clone()), Run::START);
        let mut step_limit = Beam::MAX_STEPS_PER_OUTPUT;
        while sequence.len() < length {
            match run.advance(step_limit) {
                Event::Printed(bit) => {
                    sequence.push(bit.into())?;
                    step_limit = run.step_count + Beam::MAX_STEPS_PER_OUTPUT;
                }
                Event::NeedsInstruction => run = run.with_instruction(Instruction::read(input)?),
                Event::NeedsBit => run = run.with_bit(input.read_bit()?),
                Event::Halted | Event::Aborted => {
                    return Err(Error::not_a_program("the monotone machine stops printing"));
                }
            }
        }
        Ok(sequence)
    }
}

fn is_supported(sequence: &Sequence) -> bool {
    sequence.alphabet() == Alphabet::BINARY && sequence.len() <= MAX_SYMBOLS
}

/// Returns whether the bits at some stride all equal the bit a short distance earlier. A 15-bit
/// loop outputs at most six bits per iteration, or three if it reads input, so every sequence that
/// it compresses has this property.
fn has_periodic_repeats(bits: &[u8]) -> bool {
    let periods = (1..=6).map(|period| (period, 1));
    periods.chain([(1, 2), (2, 2), (3, 3)]).any(|(distance, stride)| {
        let is_repeat = |index: usize| bits[index] == bits[index - distance];
        (0..stride).any(|phase| (distance + phase..bits.len()).step_by(stride).all(is_repeat))
    })
}
