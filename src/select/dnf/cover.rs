//! Candidate terms, and a greedy cover of the positive examples by them.

use super::rows::RowSet;
use super::sample::{Literal, Sample, Term};

/// The number of seed examples from which candidates are grown for each term. More seeds find
/// better terms.
const SEED_COUNT: usize = 16;

/// The penalties for a covered negative example and for a literal, in units of positive examples.
#[derive(Clone, Copy)]
pub struct Penalties {
    negative: i64,
    literal: i64,
}

impl Penalties {
    /// For noiseless labels (Valiant's setting).
    pub const NOISELESS: Self = Self { negative: 1 << 30, literal: 0 };
    /// For noisy labels.
    pub const NOISY: Self = Self { negative: 1, literal: 1 };

    fn compute_score(self, positive: u32, negative: u32) -> i64 {
        i64::from(positive) - self.negative * i64::from(negative)
    }
}

/// An iterator over the terms of a greedy cover, in order of selection.
pub struct Cover<'a> {
    sample: &'a Sample,
    penalties: Penalties,
    /// The examples that no term covers yet.
    positive: RowSet,
    negative: RowSet,
}

impl<'a> Cover<'a> {
    pub fn new(sample: &'a Sample, penalties: Penalties) -> Self {
        let (positive, negative) = (sample.positive.clone(), sample.negative.clone());
        Self { sample, penalties, positive, negative }
    }

    /// Grows a term from the literals of example `seed`, added by Quinlan's gain until none
    /// excludes another negative example.
    fn grow_term(&self, seed: usize) -> Term {
        let (mut unused, mut term) = (self.sample.list_literals(seed), Term::new());
        let (mut positive, mut negative) = (self.positive.clone(), self.negative.clone());
        let compute_log_precision = |p: u32, n: u32| libm::log2(f64::from(p) / f64::from(p + n));
        loop {
            let (negative_count, mut best) = (negative.count(), None::<(f64, Literal)>);
            let base_log_precision = compute_log_precision(positive.count(), negative_count);
            unused.retain(|&literal| {
                let rows = self.sample.get_rows(literal);
                let (p, n) = (positive.count_intersection(rows), negative.count_intersection(rows));
                let gain = f64::from(p) * (compute_log_precision(p, n) - base_log_precision);
                if n < negative_count && best.is_none_or(|best| gain > best.0) {
                    best = Some((gain, literal));
                }
                n < negative_count
            });
            let Some((_, literal)) = best else { return term };
            let rows = self.sample.get_rows(literal);
            (positive, negative) = (positive.intersection(rows), negative.intersection(rows));
            term.push(literal);
        }
    }

    /// Removes literals from `term`, least useful first, while that does not reduce its score.
    fn prune_term(&self, mut term: Term) -> Term {
        while term.len() > 1 {
            let sets = Vec::from_iter(term.iter().map(|&literal| self.sample.get_rows(literal)));
            let [p, n] =
                [&self.positive, &self.negative].map(|rows| rows.count_unique_exclusions(&sets));
            let gains = (0..term.len())
                .map(|index| (self.penalties.compute_score(p[index], n[index]), index));
            match gains.max() {
                Some((gain, index)) if gain + self.penalties.literal >= 0 => term.remove(index),
                _ => break,
            };
        }
        term.sort_unstable();
        term
    }
}

impl Iterator for Cover<'_> {
    type Item = Term;

    fn next(&mut self) -> Option<Term> {
        let stride = (self.positive.count() as usize).div_ceil(SEED_COUNT).max(1);
        let mut candidates: Vec<(i64, Term, [RowSet; 2])> = Vec::new();
        for seed in self.positive.iter().step_by(stride) {
            if !candidates.iter().any(|(score, _, [rows, _])| *score > 0 && rows.contains(seed)) {
                let term = self.prune_term(self.grow_term(seed));
                let rows = [&self.positive, &self.negative]
                    .map(|examples| self.sample.filter_matching(examples, &term));
                let literal_penalty = self.penalties.literal * term.len() as i64;
                let score = self.penalties.compute_score(rows[0].count(), rows[1].count())
                    - literal_penalty;
                candidates.push((score, term, rows));
            }
        }
        let (_, term, [positive, negative]) =
            candidates.into_iter().max_by_key(|candidate| candidate.0)?;
        self.positive = self.positive.difference(&positive);
        self.negative = self.negative.difference(&negative);
        Some(term)
    }
}
