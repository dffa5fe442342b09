//! Selects the next pair to join: the one that minimises d(i, j) − a(i) − a(j), where a(i) = Σ d(i,
//! k) / (n − 2).
//!
//! Testing all pairs for each join would take cubic time. A join changes every a(k) only slightly,
//! so each row keeps a lower bound on its scores, and is searched only if that bound is below the
//! best score so far.

/// Scores that differ by less than this are ties, and do not trigger a search.
const TIE_TOLERANCE: f64 = 1e-12;

/// The distances between the subtrees that are not yet joined.
pub struct NeighbourMatrix {
    rows: Vec<Vec<f64>>,
    sums: Vec<f64>,
    /// A lower bound on d(i, j) − a(j), for every j that existed when row i was last searched. A
    /// pair of i with a newer subtree is covered by that subtree's row.
    lower_bounds: Vec<f64>,
}

impl NeighbourMatrix {
    pub fn new(matrix: &[Vec<f64>]) -> Self {
        let mut rows = matrix.to_vec();
        rows.iter_mut().enumerate().for_each(|(i, row)| row[i] = 0.0);
        let sums = rows.iter().map(|row| row.iter().sum()).collect();
        Self { rows, sums, lower_bounds: vec![f64::NEG_INFINITY; matrix.len()] }
    }

    pub fn distance(&self, i: usize, j: usize) -> f64 {
        self.rows[i][j]
    }

    /// Computes the net divergence a(i) of each subtree.
    fn compute_divergences(&self) -> Vec<f64> {
        let divisor = (self.rows.len() - 2).max(1) as f64;
        self.sums.iter().map(|sum| sum / divisor).collect()
    }

    /// Returns the pair to join, the lower index first.
    pub fn find_closest_pair(&mut self) -> (usize, usize) {
        let (divergences, mut min_score, mut pair) =
            (self.compute_divergences(), f64::INFINITY, (0, 1));
        for (i, (row, lower_bound)) in self.rows.iter().zip(&mut self.lower_bounds).enumerate() {
            if *lower_bound - divergences[i] >= min_score - TIE_TOLERANCE {
                continue;
            }
            let scores = row
                .iter()
                .zip(&divergences)
                .map(|(d, a)| d - a)
                .zip(0..)
                .filter(|entry| entry.1 != i);
            let select_min =
                |best: (f64, _), entry: (f64, _)| if entry.0 < best.0 { entry } else { best };
            let j;
            (*lower_bound, j) = scores.fold((f64::INFINITY, i), select_min);
            if *lower_bound - divergences[i] < min_score - TIE_TOLERANCE {
                (min_score, pair) = (*lower_bound - divergences[i], (i.min(j), i.max(j)));
            }
        }
        pair
    }

    /// Merges subtree `j` into `i`, where `i < j`, and moves the last subtree to index `j`. Returns
    /// the lengths of the two new branches, which are never negative.
    pub fn merge(&mut self, i: usize, j: usize) -> [f64; 2] {
        let (mut old_divergences, pair_distance) = (self.compute_divergences(), self.rows[i][j]);
        let total_length = pair_distance.max(0.0);
        let first_length = ((total_length + old_divergences[i] - old_divergences[j]) / 2.0)
            .clamp(0.0, total_length);

        self.rows.swap_remove(j);
        self.sums.swap_remove(j);
        self.lower_bounds.swap_remove(j);
        old_divergences.swap_remove(j);
        let mut merged = Vec::with_capacity(self.rows.len());
        for (row, sum) in self.rows.iter_mut().zip(&mut self.sums) {
            let distance_sum = row[i] + row.swap_remove(j);
            row[i] = (distance_sum - pair_distance) / 2.0;
            *sum += row[i] - distance_sum;
            merged.push(row[i]);
        }
        self.sums[i] = merged.iter().sum();
        self.rows[i] = merged;

        let increases =
            self.compute_divergences().into_iter().zip(old_divergences).map(|(new, old)| new - old);
        let max_increase = increases
            .zip(0..)
            .filter(|entry| entry.1 != i)
            .fold(f64::MIN, |maximum, entry| entry.0.max(maximum));
        self.lower_bounds.iter_mut().for_each(|lower_bound| *lower_bound -= max_increase);
        self.lower_bounds[i] = f64::NEG_INFINITY;
        [first_length, total_length - first_length]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::create_seeded_config;

    proptest! {
        #![proptest_config(create_seeded_config(50))]

        #[test]
        fn lower_bound_pruning_matches_brute_force(
            count in 3..30usize,
            values in prop::collection::vec(0.0..1.0f64, 900),
        ) {
            let row = |i: usize| (0..count).map(|j| values[30 * i.min(j) + i.max(j)]).collect();
            let mut neighbours = NeighbourMatrix::new(&Vec::from_iter((0..count).map(row)));
            for count in (3..=count).rev() {
                let rows = neighbours.rows.clone();
                let divergence = |i: usize| rows[i].iter().sum::<f64>() / (count - 2) as f64;
                let score = |(i, j): (usize, usize)| rows[i][j] - divergence(i) - divergence(j);
                let pairs = (0..count).flat_map(|j| (0..j).map(move |i| (i, j)));
                let (i, j) = neighbours.find_closest_pair();
                prop_assert!(pairs.map(score).all(|other| score((i, j)) <= other + 1e-9));
                neighbours.merge(i, j);
            }
        }
    }
}
