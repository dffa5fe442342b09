//! The literal code, which stores the symbols uncompressed.

use super::symbols::{read_symbols, write_symbols};
use super::{Code, Known, Task};
use crate::bits::{BitReader, BitWriter};
use crate::data::{Alphabet, MAX_BYTES, Sequence};
use crate::error::Result;
use crate::model::{Predictor, Uniform};

/// The length, then log₂ |alphabet| bits per symbol: K(x) ≤ |x| + 2 log |x| + O(1).
pub struct Literal;

impl Code for Literal {
    fn name(&self) -> &str {
        "literal"
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        let (sequence, alphabet) = (task.sequence, task.sequence.alphabet());
        out.write_natural(sequence.len() as u64);
        if alphabet == Alphabet::BYTES {
            out.write_bytes(sequence.bytes());
        } else if alphabet.is_full() {
            sequence.iter().for_each(|symbol| out.write_bits(symbol, alphabet.depth() as u32));
        } else if !write_symbols(&mut Uniform(alphabet), task, out)? {
            return Ok(None);
        }
        Ok(Some("the data as it is".into()))
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        let (length, alphabet) = (input.read_bounded_natural(MAX_BYTES)?, known.alphabet());
        if !alphabet.is_full() {
            return read_symbols(&mut Uniform(alphabet), known, length, input);
        }
        let mut sequence = Sequence::empty(known.spelling.clone());
        (0..length).try_for_each(|_| sequence.push(input.read_bits(alphabet.depth() as u32)?))?;
        Ok(sequence)
    }

    fn build_predictor(&self, task: &Task) -> Result<Option<Box<dyn Predictor>>> {
        Ok(Some(Box::new(Uniform(task.sequence.alphabet()))))
    }
}
