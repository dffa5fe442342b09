//! Li and Vitányi's exact algorithm for monotone k-term DNF (their section 7.3).

use super::sample::{Literal, Sample, Term};
use crate::error::Result;
use crate::progress::Progress;

/// Returns a monotone formula consistent with `sample`, if the algorithm finds one of at most
/// `max_terms` terms.
///
/// A term starts as the true variables of a positive example. Each variable that is false in
/// another positive example is removed, unless the term would then cover a negative example. If a
/// formula of k terms labelled the sample, and the sample contains every vector with at most k
/// zeros, then that formula is the result.
pub fn learn_formula(
    sample: &Sample,
    max_terms: usize,
    progress: &Progress,
) -> Result<Option<Vec<Term>>> {
    let booleans =
        (0..sample.variables.len()).filter(|&variable| sample.variables[variable].is_boolean);
    let positive_literals = Vec::from_iter(booleans.map(|variable| Literal { variable, value: 1 }));
    let (mut uncovered, mut terms) = (sample.positive.clone(), Vec::new());
    while !uncovered.is_empty() {
        progress.check_interrupted()?;
        // Any example works, but one with few true variables leaves the fewest literals to remove.
        let (mut examples, mut term) = (uncovered.clone(), Term::new());
        for &literal in &positive_literals {
            match examples.difference(sample.get_rows(literal)) {
                unsatisfied if unsatisfied.is_empty() => term.push(literal),
                unsatisfied => examples = unsatisfied,
            }
        }
        if terms.len() == max_terms || !sample.filter_matching(&sample.negative, &term).is_empty() {
            return Ok(None);
        }
        let find_first_unsatisfied = |&literal: &Literal| {
            Some((uncovered.difference(sample.get_rows(literal)).iter().next()?, literal))
        };
        let mut removable = Vec::from_iter(term.iter().filter_map(find_first_unsatisfied));
        removable.sort_unstable();
        for (_, literal) in removable {
            let reduced_term =
                Term::from_iter(term.iter().copied().filter(|&other| other != literal));
            if sample.filter_matching(&sample.negative, &reduced_term).is_empty() {
                term = reduced_term;
            }
        }
        uncovered = uncovered.difference(&sample.filter_matching(&uncovered, &term));
        terms.push(term);
    }
    Ok(Some(terms))
}
