//! Bit packing and byte-plane transforms that adapt non-byte symbols to a byte compressor.

use std::borrow::Cow;

use super::{Code, Known, Task};
use crate::bits::{BitReader, BitWriter};
use crate::data::{Alphabet, Sequence, Spelling};
use crate::error::{Error, Result};
use crate::model::Predictor;

/// Wraps a byte code, and encodes the sequence's raw bytes or a transform of them, whichever is
/// shorter. Narrow symbols are packed into bytes; wide symbols are split into byte planes. A flag
/// bit records the choice. Symbols of five to eight bits have no transform and no flag.
pub struct TransformedCode<C>(pub C);

#[derive(Clone, Copy)]
enum ByteTransform {
    /// Each symbol takes this many bits: 1, 2 or 4.
    Packed(usize),
    /// For symbols of this byte width: all first bytes, then all second bytes, and so on.
    Planes(usize),
}

impl ByteTransform {
    fn from_alphabet(alphabet: Alphabet) -> Option<Self> {
        match alphabet.depth() {
            depth @ ..=4 => Some(Self::Packed(depth.next_power_of_two())),
            5..=8 => None,
            _ => Some(Self::Planes(alphabet.byte_width())),
        }
    }

    /// Returns the bit width of the field that counts the padding symbols in the last byte.
    fn count_padding_field_bits(self) -> u32 {
        if let Self::Packed(symbol_bits) = self { (8 / symbol_bits).ilog2() } else { 0 }
    }

    fn apply(self, sequence: &Sequence) -> Sequence {
        let bytes = sequence.bytes();
        Sequence::from(match self {
            Self::Packed(symbol_bits) => {
                let pack = |group: &[u8]| {
                    group.iter().fold(0, |byte, symbol| byte << symbol_bits | symbol)
                        << (8 - symbol_bits * group.len())
                };
                bytes.chunks(8 / symbol_bits).map(pack).collect()
            }
            Self::Planes(width) => transpose_bytes(bytes, width),
        })
    }

    fn invert(self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Self::Packed(symbol_bits) => {
                let unpack = |&byte: &u8| {
                    (0..8).step_by(symbol_bits).map(move |shift| byte << shift >> (8 - symbol_bits))
                };
                bytes.iter().flat_map(unpack).collect()
            }
            Self::Planes(width) => transpose_bytes(bytes, bytes.len() / width),
        }
    }
}

/// Returns the sequence as bytes with no unused values, or `None` if its alphabet leaves some.
pub(super) fn pack_dense_bytes(sequence: &Sequence) -> Option<Cow<'_, Sequence>> {
    let alphabet = sequence.alphabet();
    match ByteTransform::from_alphabet(alphabet) {
        _ if !alphabet.is_full() || !alphabet.depth().is_power_of_two() => None,
        Some(packed @ ByteTransform::Packed(_)) => Some(Cow::Owned(packed.apply(sequence))),
        _ => Some(Cow::Borrowed(sequence)),
    }
}

/// Returns the transpose of `bytes`, a row-major matrix with `width` columns.
fn transpose_bytes(bytes: &[u8], width: usize) -> Vec<u8> {
    (0..width).flat_map(|column| bytes.iter().skip(column).step_by(width)).copied().collect()
}

impl<C: Code> TransformedCode<C> {
    /// Encodes `transform_sequence(x)` given `transform_sequence(y)`.
    fn encode_transformed(
        &self,
        task: &Task,
        transform_sequence: impl Fn(&Sequence) -> Sequence,
        out: &mut BitWriter,
    ) -> Result<Option<String>> {
        let (sequence, given) =
            (&transform_sequence(task.sequence), task.known.given.map(&transform_sequence));
        let known = Known { spelling: &Spelling::Bytes, given: given.as_ref(), ..task.known };
        self.0.encode(&Task { sequence, known, ..*task }, out)
    }

    fn decode_transformed(
        &self,
        known: &Known,
        transform_sequence: impl Fn(&Sequence) -> Sequence,
        input: &mut BitReader,
    ) -> Result<Sequence> {
        let given = known.given.map(transform_sequence);
        self.0.decode(&Known { spelling: &Spelling::Bytes, given: given.as_ref(), ..*known }, input)
    }
}

impl<C: Code> Code for TransformedCode<C> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
        let Some(transform) = ByteTransform::from_alphabet(task.sequence.alphabet()) else {
            return self.0.encode(task, out);
        };
        let (mut plain_bits, mut transformed_bits) = (BitWriter::new(), BitWriter::new());
        plain_bits.write_bit(false);
        let plain_description = match transform {
            ByteTransform::Packed(_) => self.0.encode(task, &mut plain_bits)?,
            ByteTransform::Planes(_) => {
                self.encode_transformed(task, |sequence| sequence.bytes().into(), &mut plain_bits)?
            }
        };

        transformed_bits.write_bit(true);
        transformed_bits.write_bits(
            task.sequence.len().wrapping_neg() as u64,
            transform.count_padding_field_bits(),
        );
        let transformed_description = self.encode_transformed(
            task,
            |sequence| transform.apply(sequence),
            &mut transformed_bits,
        )?;
        let transformed_description = transformed_description.map(|description| match transform {
            ByteTransform::Packed(_) => description + ", on symbols packed into bytes",
            ByteTransform::Planes(_) => description + ", on planes of bytes",
        });

        let programs = [
            plain_description.zip(Some(plain_bits)),
            transformed_description.zip(Some(transformed_bits)),
        ];
        let shortest = programs.into_iter().flatten().min_by_key(|(_, bits)| bits.length());
        Ok(shortest.map(|(description, bits)| {
            out.append(&bits);
            description
        }))
    }

    fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
        let transform = match ByteTransform::from_alphabet(known.alphabet()) {
            Some(transform) if input.read_bit()? => transform,
            Some(ByteTransform::Planes(_)) => {
                let bytes =
                    self.decode_transformed(known, |sequence| sequence.bytes().into(), input)?;
                return Sequence::from_bytes(known.spelling.clone(), bytes.bytes().to_vec());
            }
            _ => return self.0.decode(known, input),
        };
        let padding_count = input.read_bits(transform.count_padding_field_bits())? as usize;
        let mut bytes = transform.invert(
            self.decode_transformed(known, |sequence| transform.apply(sequence), input)?.bytes(),
        );
        let length = bytes.len().checked_sub(padding_count);
        bytes.truncate(length.ok_or_else(|| Error::not_a_program("the padding exceeds the data"))?);
        Sequence::from_bytes(known.spelling.clone(), bytes)
    }

    fn supports_conditioning(&self) -> bool {
        self.0.supports_conditioning()
    }

    fn build_predictor(&self, task: &Task) -> Result<Option<Box<dyn Predictor>>> {
        self.0.build_predictor(task)
    }
}
