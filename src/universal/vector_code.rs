//! Short programs for bit vectors of known length.

use crate::bits::{BitReader, Bits};
use crate::error::{Error, Result, check_limits};

/// The program types. The opcode is the variant's index in unary, terminated by a 0 except for the
/// last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ProgramKind {
    /// The number of ones, then the rank among the vectors with that many.
    Sparse,
    /// The bits.
    Literal,
    /// The sparse program of the indices where a bit differs from the previous one.
    Runs,
    /// A period, then the bits of one period.
    Periodic,
}

const PROGRAM_KINDS: [ProgramKind; 4] =
    [ProgramKind::Sparse, ProgramKind::Literal, ProgramKind::Runs, ProgramKind::Periodic];

/// A machine that takes n as input and prints n bits, so that its programs bound K(x|n).
///
/// The reference machine is unsuitable here: on a few dozen bits, its opcodes cost more than they
/// save. Vectors are the low n bits of an integer, the first bit lowest.
#[derive(Clone, Debug)]
pub struct VectorCode {
    length: u32,
    /// Pascal's triangle.
    binomials: Vec<[u64; 65]>,
}

/// Returns the number of bits needed for an integer below `count`.
fn compute_index_width(count: u64) -> u32 {
    (count - 1).bit_width()
}

impl VectorCode {
    /// Creates the code for vectors of `length` bits, from 1 to 64.
    pub fn new(length: u32) -> Result<Self> {
        check_limits("variables", length, 1..=u64::BITS)?;
        let compute_next_row = |row: &[u64; 65]| {
            Some(std::array::from_fn(|k| if k == 0 { 1 } else { row[k - 1] + row[k] }))
        };
        let first_row = std::array::from_fn(|k| u64::from(k == 0));
        let rows =
            std::iter::successors(Some(first_row), compute_next_row).take(length as usize + 1);
        Ok(Self { length, binomials: rows.collect() })
    }

    /// Returns the length of the shortest program for `vector`.
    pub fn compute_bound(&self, vector: u64) -> Bits {
        self.find_shortest_program(vector).0
    }

    /// Runs the program at the start of `input`. Returns its output, and whether it is the first of
    /// the shortest programs for that output, of which each vector has exactly one.
    pub fn run(&self, input: &mut BitReader) -> Result<(u64, bool)> {
        let (start, mut opcode) = (input.position(), 0);
        while opcode < PROGRAM_KINDS.len() - 1 && input.read_bit()? {
            opcode += 1;
        }
        let vector = match PROGRAM_KINDS[opcode] {
            ProgramKind::Sparse => self.read_sparse(input)?,
            ProgramKind::Literal => input.read_bits(self.length)?,
            ProgramKind::Runs => {
                (0..6).fold(self.read_sparse(input)?, |vector, step| vector ^ vector << (1 << step))
            }
            ProgramKind::Periodic => {
                let period = input.read_bounded_natural(self.length as usize - 1)? + 1;
                let block = input.read_bits(period as u32)?;
                (0..self.length).step_by(period).fold(0, |vector, offset| vector | block << offset)
            }
        } & self.mask();
        let length = Bits(input.position().0 - start.0);
        Ok((vector, self.find_shortest_program(vector) == (length, opcode)))
    }

    pub(super) fn mask(&self) -> u64 {
        u64::MAX >> (u64::BITS - self.length)
    }

    /// Returns the length and the opcode of the first shortest program for `vector`.
    fn find_shortest_program(&self, vector: u64) -> (Bits, usize) {
        let measure_program = |opcode: usize| {
            let payload_length = match PROGRAM_KINDS[opcode] {
                ProgramKind::Sparse => self.compute_sparse_length(vector),
                ProgramKind::Literal => Bits(self.length.into()),
                ProgramKind::Runs => {
                    self.compute_sparse_length((vector ^ vector << 1) & self.mask())
                }
                ProgramKind::Periodic => {
                    let is_period = |&p: &u32| (vector ^ vector >> p) & self.mask() >> p == 0;
                    let period = u64::from((1..self.length).find(is_period).unwrap_or(self.length));
                    Bits::of_natural(period - 1) + Bits(period)
                }
            };
            (Bits((opcode + 1).min(PROGRAM_KINDS.len() - 1) as u64) + payload_length, opcode)
        };
        (1..PROGRAM_KINDS.len()).map(measure_program).fold(measure_program(0), Ord::min)
    }

    fn get_binomial(&self, bit_count: u32, one_count: usize) -> u64 {
        self.binomials[bit_count as usize][one_count]
    }

    fn compute_sparse_length(&self, vector: u64) -> Bits {
        let combination_count = self.get_binomial(self.length, vector.count_ones() as usize);
        Bits(
            (compute_index_width(u64::from(self.length) + 1)
                + compute_index_width(combination_count))
            .into(),
        )
    }

    /// Reads a rank in the combinatorial number system.
    fn read_sparse(&self, input: &mut BitReader) -> Result<u64> {
        let mut read_index = |count: u64| match input.read_bits(compute_index_width(count))? {
            number if number < count => Ok(number),
            _ => Err(Error::not_a_program("the vector index is out of range")),
        };
        let mut one_count = read_index(u64::from(self.length) + 1)? as usize;
        let (mut rank, mut vector) = (read_index(self.get_binomial(self.length, one_count))?, 0);
        for index in (0..self.length).rev() {
            if let Some(remainder) = rank.checked_sub(self.get_binomial(index, one_count)) {
                (rank, one_count, vector) = (remainder, one_count - 1, vector | 1 << index);
            }
        }
        Ok(vector)
    }
}
