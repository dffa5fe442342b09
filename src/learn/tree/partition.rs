//! A two-way partition of rows, and the code length of its labels.

use crate::learn::Dirichlet;

/// A cell of a contingency table: the number of rows with one level (or bucket of levels) and one
/// class.
#[derive(Clone, Copy)]
pub struct Cell {
    pub level: u32,
    pub class: u32,
    pub count: u32,
}

/// A partition whose label code length is updated incrementally as rows move between its sides.
pub struct Partition<'a> {
    code: &'a Dirichlet,
    counts: Vec<[u32; 2]>,
    pub totals: [u32; 2],
    log_numerator: f64,
}

impl<'a> Partition<'a> {
    pub fn new(code: &'a Dirichlet, counts: &[u32]) -> Self {
        let log_numerator = counts.iter().map(|&count| code.compute_log_numerator(count)).sum();
        let totals = [0, counts.iter().sum()];
        Self {
            code,
            counts: counts.iter().map(|&count| [0, count]).collect(),
            totals,
            log_numerator,
        }
    }

    /// Moves `cells` to side `destination`, which is 0 or 1.
    #[inline(always)]
    pub fn move_cells(&mut self, cells: &[Cell], destination: usize) {
        for &Cell { class, count, .. } in cells {
            let side_counts = &mut self.counts[class as usize];
            let previous_term = self.code.compute_log_numerator(side_counts[0])
                + self.code.compute_log_numerator(side_counts[1]);
            (side_counts[destination], side_counts[1 - destination]) =
                (side_counts[destination] + count, side_counts[1 - destination] - count);
            self.log_numerator += self.code.compute_log_numerator(side_counts[0])
                + self.code.compute_log_numerator(side_counts[1])
                - previous_term;
            self.totals[destination] += count;
            self.totals[1 - destination] -= count;
        }
    }

    #[inline(always)]
    pub fn compute_code_length(&self) -> f64 {
        self.code.compute_log_denominator(self.totals[0])
            + self.code.compute_log_denominator(self.totals[1])
            - self.log_numerator
    }
}

pub fn group_by_level(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|a, b| a.level == b.level)
}
