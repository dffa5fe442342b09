//! The search for candidate formulas.

use std::collections::BTreeMap;

use super::cover::{Cover, Penalties};
use super::monotone;
use super::rows::RowSet;
use super::sample::{Sample, Term};
use crate::error::Result;
use crate::progress::Progress;
use crate::select::{Cost, Criterion};

/// The number of consecutive terms that may fail to reduce the cost, since later terms can
/// compensate, as in parity.
const MAX_UNPROFITABLE_TERMS: usize = 8;

/// A formula with its cost and confusion matrix on a sample.
pub struct FittedFormula {
    pub terms: Vec<Term>,
    pub cost: Cost,
    /// As returned by [`Sample::compute_confusion_matrix`].
    pub confusion_matrix: [[u32; 2]; 2],
}

struct Search<'a> {
    sample: &'a Sample,
    criterion: Criterion,
    progress: &'a Progress,
    all_rows: RowSet,
    no_rows: RowSet,
    candidates: BTreeMap<Vec<Term>, (Cost, [[u32; 2]; 2])>,
}

impl Search<'_> {
    /// Records the formula of `terms`, which is true on `covered`, and returns its cost.
    fn record_formula(&mut self, terms: &[Term], covered: &RowSet) -> Cost {
        let mut terms = terms.to_vec();
        terms.sort_unstable();
        let cost = self.sample.compute_cost(terms.iter(), covered);
        let confusion_matrix = self.sample.compute_confusion_matrix(covered);
        // Skip a formula that is true mostly on the negative examples, which would also code the
        // labels well.
        let [[true_negatives, false_negatives], [false_positives, true_positives]] =
            confusion_matrix.map(|counts| counts.map(u64::from));
        if true_positives * true_negatives >= false_positives * false_negatives {
            self.candidates.insert(terms, (cost, confusion_matrix));
        }
        cost
    }

    /// Records the formula of each prefix of `terms`, then the best of them without the terms that
    /// later ones make redundant.
    fn record_prefixes(
        &mut self,
        terms: impl Iterator<Item = Term>,
        max_unprofitable_terms: usize,
    ) -> Result<()> {
        let (mut chosen, mut prefix_coverage) = (Vec::new(), vec![self.no_rows.clone()]);
        let (mut best_size, mut best) = (0, self.sample.compute_cost([].iter(), &self.no_rows));
        for term in terms {
            self.progress.check_interrupted()?;
            let covered = prefix_coverage[chosen.len()]
                .union(&self.sample.filter_matching(&self.all_rows, &term));
            chosen.push(term);
            let cost = self.record_formula(&chosen, &covered);
            prefix_coverage.push(covered);
            if self.criterion.compare(cost, best).is_lt() {
                (best_size, best) = (chosen.len(), cost);
            } else if chosen.len() - best_size >= max_unprofitable_terms {
                break;
            }
        }
        chosen.truncate(best_size);
        let mut suffix_coverage = self.no_rows.clone();
        for index in (0..best_size).rev() {
            let (term, covered) =
                (chosen.remove(index), prefix_coverage[index].union(&suffix_coverage));
            let cost = self.sample.compute_cost(chosen.iter(), &covered);
            if self.criterion.compare(cost, best).is_lt() {
                best = self.record_formula(&chosen, &covered);
            } else {
                suffix_coverage =
                    suffix_coverage.union(&self.sample.filter_matching(&self.all_rows, &term));
                chosen.insert(index, term);
            }
        }
        Ok(())
    }
}

/// Returns distinct formulas of at most `max_terms` terms: the constant for the majority label, the
/// prefixes of the exact algorithm's formula, and the prefixes of two greedy covers.
pub fn find_formulas(
    sample: &Sample,
    max_terms: usize,
    criterion: Criterion,
    progress: &Progress,
) -> Result<Vec<FittedFormula>> {
    let all_rows = sample.positive.union(&sample.negative);
    let (no_rows, candidates) = (all_rows.difference(&all_rows), BTreeMap::new());
    let mut search = Search { sample, criterion, progress, all_rows, no_rows, candidates };
    match max_terms > 0 && sample.positive.count() > sample.negative.count() {
        true => search.record_formula(&[Term::new()], &search.all_rows.clone()),
        false => search.record_formula(&[], &search.no_rows.clone()),
    };
    let exact = monotone::learn_formula(sample, max_terms, progress)?;
    search.record_prefixes(exact.into_iter().flatten(), max_terms)?;
    let max_unprofitable_terms =
        if criterion == Criterion::Ml { max_terms } else { MAX_UNPROFITABLE_TERMS };
    for penalties in [Penalties::NOISELESS, Penalties::NOISY] {
        search.record_prefixes(
            Cover::new(sample, penalties).take(max_terms),
            max_unprofitable_terms,
        )?;
    }
    let to_fitted_formula =
        |(terms, (cost, confusion_matrix))| FittedFormula { terms, cost, confusion_matrix };
    Ok(search.candidates.into_iter().map(to_fitted_formula).collect())
}
