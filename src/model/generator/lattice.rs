//! Lattice reduction (Lenstra, Lenstra and Lovász 1982), to find linear relations modulo 1.
//!
//! It uses only exactly rounded IEEE operations, in a fixed order, so results are identical on
//! every CPU.

use fearless_simd::{Level, dispatch};

/// Lovász's δ: a value closer to 1 is slower and finds shorter vectors.
const DELTA: f64 = 0.9;

/// The number of entries per SIMD vector.
const LANES: usize = 4;

/// A basis in lower triangular form. Each row is followed by its integer coefficients.
pub struct Lattice {
    /// The rows, each padded to `stride` entries.
    entries: Vec<f64>,
    /// The offset of each row in `entries`, so that a swap moves no entries.
    row_offsets: Vec<usize>,
    term_count: usize,
    stride: usize,
}

impl Lattice {
    /// Creates the lattice of vectors (c, 2^`precision` Σⱼ cⱼ·uᵢ₊ⱼ mod 1 for each i <
    /// `equation_count`), for all c of `term_count` integers. The fractions `u` are in units of
    /// 2⁻⁶⁴. A short vector is a relation among them.
    pub fn from_relations(
        u: &[u64],
        term_count: usize,
        equation_count: usize,
        precision: u32,
    ) -> Self {
        let size = term_count + equation_count;
        let stride = (size + term_count).next_multiple_of(LANES);
        let mut entries = vec![0.0; size * stride];
        for (index, row) in entries.chunks_mut(stride).enumerate() {
            let Some(term) = index.checked_sub(equation_count) else {
                row[index] = (1u64 << precision) as f64;
                continue;
            };
            for (entry, fraction) in row.iter_mut().zip(&u[term..term + equation_count]) {
                *entry = (fraction.cast_signed() >> (64 - precision)) as f64;
            }
            (row[index], row[size + term]) = (1.0, 1.0);
        }
        Self {
            entries,
            row_offsets: (0..size).map(|row| row * stride).collect(),
            term_count,
            stride,
        }
    }

    /// Weights the last term so heavily that its coefficient is 1 in the last vector and 0 in the
    /// others.
    pub fn with_last_term_penalty(mut self) -> Self {
        let last = self.row_offsets.len() - 1;
        self.entries[self.row_offsets[last] + last] = 1e30;
        self
    }

    /// Reduces the basis, stopping after `max_steps` steps, and returns the number of steps taken.
    pub fn reduce(&mut self, max_steps: usize) -> usize {
        dispatch!(Level::new(), _simd => self.reduce_inline(max_steps))
    }

    #[inline(always)]
    fn reduce_inline(&mut self, max_steps: usize) -> usize {
        let (entries, row_offsets, stride) =
            (&mut self.entries[..], &mut self.row_offsets[..], self.stride);
        let (size, width) = (row_offsets.len(), row_offsets.len() + self.term_count);
        let (mut row_index, mut step_count) = (1, 0);
        while row_index < size && step_count < max_steps {
            let (previous_offset, current_offset) =
                (row_offsets[row_index - 1], row_offsets[row_index]);
            let (previous_diagonal, current_diagonal) =
                (entries[previous_offset + row_index - 1], entries[current_offset + row_index]);
            // Subtract even if `multiple` is 0: a branch would cost more than the subtraction.
            let multiple =
                round_to_nearest(entries[current_offset + row_index - 1] / previous_diagonal);
            let off_diagonal =
                entries[current_offset + row_index - 1] - multiple * previous_diagonal;
            subtract_row(entries, current_offset, previous_offset, stride, multiple);
            let swapped_norm_squared =
                off_diagonal * off_diagonal + current_diagonal * current_diagonal;
            step_count += 24 + width;
            if swapped_norm_squared >= DELTA * previous_diagonal * previous_diagonal {
                let mut reduction_count = 0;
                for (column, &start) in row_offsets[..row_index - 1].iter().enumerate().rev() {
                    let (entry, diagonal) =
                        (entries[current_offset + column], entries[start + column]);
                    if 2.0 * entry.abs() > diagonal.abs() {
                        subtract_row(
                            entries,
                            current_offset,
                            start,
                            stride,
                            round_to_nearest(entry / diagonal),
                        );
                        reduction_count += 1;
                    }
                }
                step_count += 2 * row_index + reduction_count * (8 + width / 2);
                row_index += 1;
                continue;
            }
            // A Givens rotation of two columns restores the triangular form.
            row_offsets.swap(row_index - 1, row_index);
            let scale = 1.0 / swapped_norm_squared.sqrt();
            let (cosine, sine) = (off_diagonal * scale, current_diagonal * scale);
            for &start in &row_offsets[row_index - 1..] {
                let pair = &mut entries[start + row_index - 1..][..2];
                let (x, y) = (pair[0], pair[1]);
                (pair[0], pair[1]) = (cosine * x + sine * y, cosine * y - sine * x);
            }
            entries[current_offset + row_index] = 0.0;
            row_index = (row_index - 1).max(1);
        }
        step_count
    }

    /// Returns the coefficients c of each basis vector.
    pub fn coefficients(&self) -> impl Iterator<Item = Vec<i64>> {
        let integers =
            |start: &usize| &self.entries[start + self.row_offsets.len()..][..self.term_count];
        self.row_offsets
            .iter()
            .map(move |start| integers(start).iter().map(|&c| c as i64).collect())
    }
}

#[inline(always)]
fn round_to_nearest(x: f64) -> f64 {
    /// Adding this leaves no mantissa bits for a fractional part.
    const ROUNDING_BIAS: f64 = (3u64 << 51) as f64;
    x + ROUNDING_BIAS - ROUNDING_BIAS
}

/// Subtracts `multiple` times the row at `source_offset` from the row at `target_offset`.
#[inline(always)]
fn subtract_row(
    entries: &mut [f64],
    target_offset: usize,
    source_offset: usize,
    stride: usize,
    multiple: f64,
) {
    let [row, other] = (entries.get_disjoint_mut([
        target_offset..target_offset + stride,
        source_offset..source_offset + stride,
    ]))
    .expect("the source and target rows are disjoint");
    for (row, other) in row.as_chunks_mut::<LANES>().0.iter_mut().zip(other.as_chunks::<LANES>().0)
    {
        let (mut result, other) = (*row, *other);
        for lane in 0..LANES {
            result[lane] -= multiple * other[lane];
        }
        *row = result;
    }
}
