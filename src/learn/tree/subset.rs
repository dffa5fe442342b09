//! The best split of a categorical feature into two subsets.

use super::partition::{Cell, Partition, group_by_level};
use super::split::{Cut, NodeRows, SplitCandidate};
use crate::learn::cost::compute_choice_bits;

/// Categories are sorted by their fraction of each class, for this many of the most frequent
/// classes.
const MAX_ORDERINGS: usize = 8;

impl NodeRows<'_> {
    /// Returns the best subset split. A subset is coded as the size of the smaller side, then its
    /// members. Each singleton is tried. For two classes the purest subsets are prefixes of the
    /// categories sorted by the fraction of one class (Breiman).
    pub fn find_best_subset(&self, cells: &[Cell]) -> Option<SplitCandidate> {
        let levels = Vec::from_iter(group_by_level(cells));
        let level_count = levels.len();
        let bits_by_size = tabulate_subset_bits(level_count);
        let singleton_bits = *bits_by_size.first()?;
        let mut partition = Partition::new(self.code, self.counts);
        let (mut min_total, mut members) = (f64::INFINITY, vec![0]);
        for cells in &levels {
            partition.move_cells(cells, 0);
            if partition.compute_code_length() + singleton_bits < min_total {
                (min_total, members[0]) =
                    (partition.compute_code_length() + singleton_bits, cells[0].level);
            }
            partition.move_cells(cells, 1);
        }
        let mut classes = Vec::from_iter((0..self.counts.len()).filter(|_| level_count >= 4));
        classes.sort_by_key(|&class| std::cmp::Reverse(self.counts[class]));
        classes.truncate(if classes.len() == 2 { 1 } else { MAX_ORDERINGS });
        for class in classes {
            let compute_class_fraction = |cells: &[Cell]| {
                let class_count = cells
                    .iter()
                    .find(|cell| cell.class as usize == class)
                    .map_or(0, |cell| cell.count);
                f64::from(class_count) / f64::from(cells.iter().map(|cell| cell.count).sum::<u32>())
            };
            let mut order: Vec<_> =
                levels.iter().map(|&cells| (compute_class_fraction(cells), cells)).collect();
            order.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut partition, mut best_size) = (Partition::new(self.code, self.counts), None);
            for size in 1..level_count {
                partition.move_cells(order[size - 1].1, 0);
                let total = partition.compute_code_length()
                    + bits_by_size[size.min(level_count - size) - 1];
                if total < min_total - 1e-9 {
                    (min_total, best_size) = (total, Some(size));
                }
            }
            if let Some((first, rest)) = best_size.map(|size| order.split_at(size)) {
                let smaller = if first.len() <= rest.len() { first } else { rest };
                members = smaller.iter().map(|entry| entry.1[0].level).collect();
            }
        }
        members.sort_unstable();
        Some(SplitCandidate {
            predicate_bits: bits_by_size[members.len() - 1],
            cut: Cut::Subset(members),
            total_bits: min_total,
        })
    }
}

/// Returns the code length of the smaller side of `level_count` categories, for each size from 1.
fn tabulate_subset_bits(level_count: usize) -> Vec<f64> {
    let mut member_bits = 0.0;
    let compute_bits = |size: usize| {
        member_bits += libm::log2((level_count + 1 - size) as f64 / size as f64);
        match level_count {
            2 => 0.0,
            3 => member_bits,
            _ if size == 1 => 1.0 + member_bits,
            _ => 1.0 + compute_choice_bits(level_count / 2 - 1) + member_bits,
        }
    };
    (1..=level_count / 2).map(compute_bits).collect()
}
