//! The copy code: a literal prefix that repeats, or a copy of y.

use memchr::memmem;

use super::literal::Literal;
use super::{Code, Known, Task};
use crate::bits::{BitReader, BitWriter};
use crate::data::{MAX_BYTES, Sequence};
use crate::error::{Error, Result};

/// An exact copy of y, of a substring of y, or of y with one range replaced. With no y, a periodic
/// repetition of the sequence's own prefix.
pub struct Copy;

/// The maximum number of candidate periods checked in full, which keeps the search linear.
const MAX_CANDIDATES: usize = 16;

/// Returns the smallest period found that is at most half of `bytes` and a multiple of `width`.
fn find_period(bytes: &[u8], width: usize) -> Option<usize> {
    // Building a finder for half of the input takes a full pass, so search for a short prefix
    // first.
    let half_length = bytes.len().div_ceil(2);
    memmem::find(bytes.get(1..)?, &bytes[..half_length.min(64)])?;
    let prefix_finder = memmem::Finder::new(&bytes[..half_length]);
    let mut shift = 0;
    for _ in 0..MAX_CANDIDATES {
        shift += 1 + prefix_finder.find(bytes.get(shift + 1..)?)?;
        if shift.is_multiple_of(width) && bytes.starts_with(&bytes[shift..]) {
            return Some(shift);
        }
    }
    None
}

/// Encodes the sequence as a substring of `given`, or as `given` with less than half replaced.
fn encode_with_given(given: &Sequence, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
    let (sequence, width) = (task.sequence, task.sequence.alphabet().byte_width());
    let start = memmem::find_iter(given.bytes(), sequence.bytes())
        .find(|start| start.is_multiple_of(width));
    out.write_bit(start.is_some());
    if let Some(start) = start.map(|start| start / width) {
        out.write_natural(start as u64);
        out.write_natural(sequence.len() as u64);
        return Ok(Some(format!("a copy of the given input from position {start}")));
    }
    let prefix_length = sequence.iter().zip(given.iter()).take_while(|(x, y)| x == y).count();
    let reversed_pairs =
        sequence.iter().skip(prefix_length).rev().zip(given.iter().skip(prefix_length).rev());
    let suffix_length = reversed_pairs.take_while(|(x, y)| x == y).count();
    if prefix_length + suffix_length <= sequence.len() / 2 {
        return Ok(None);
    }
    out.write_natural(prefix_length as u64);
    out.write_natural((given.len() - prefix_length - suffix_length) as u64);
    let description = Literal.encode(
        &Task { sequence: &sequence.slice(prefix_length..sequence.len() - suffix_length), ..*task },
        out,
    )?;
    Ok(description.map(|_| format!("the given input, edited at position {prefix_length}")))
}

fn decode_with_given(given: &Sequence, known: &Known, input: &mut BitReader) -> Result<Sequence> {
    let is_substring = input.read_bit()?;
    let start = input.read_bounded_natural(given.len())?;
    let end = start + input.read_bounded_natural(given.len() - start)?;
    if is_substring {
        return Ok(given.slice(start..end));
    }
    let inserted = Literal.decode(known, input)?;
    let symbols =
        given.symbols(0..start).chain(inserted.iter()).chain(given.symbols(end..given.len()));
    Sequence::new(known.spelling.clone(), symbols)
}

impl Code for Copy {
    fn name(&self) -> &str {
        "copy"
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        let (sequence, width) = (task.sequence, task.sequence.alphabet().byte_width());
        let Some(given) = task.known.given else {
            let Some(period) = find_period(sequence.bytes(), width) else { return Ok(None) };
            let pattern = sequence.slice(0..period / width);
            out.write_natural((sequence.len() - pattern.len()) as u64);
            let description = Literal.encode(&Task { sequence: &pattern, ..*task }, out)?;
            return Ok(description.map(|_| format!("repeats with period {}", pattern.len())));
        };
        out.write_bit(sequence == given);
        if sequence == given {
            return Ok(Some("a copy of the given input".into()));
        }
        encode_with_given(given, task, out)
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        let Some(given) = known.given else {
            let copy_length = input.read_bounded_natural(MAX_BYTES)?;
            let pattern = Literal.decode(known, input)?;
            if pattern.is_empty() {
                return Err(Error::not_a_program("the repeated pattern is empty"));
            }
            return Sequence::new(
                known.spelling.clone(),
                pattern.iter().cycle().take(pattern.len() + copy_length),
            );
        };
        if input.read_bit()? {
            return Sequence::from_bytes(known.spelling.clone(), given.bytes().to_vec());
        }
        decode_with_given(given, known, input)
    }

    fn supports_conditioning(&self) -> bool {
        true
    }
}
