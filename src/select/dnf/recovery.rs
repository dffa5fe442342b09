//! The empirical sample complexity of learning a formula exactly.

use serde::Serialize;

use super::rows::RowSet;
use super::sample::{Sample, Term, Variable};
use super::{DEFAULT_MAX_TERMS, monotone, search};
use crate::error::{Error, Result, check_limits};
use crate::message::{Parameter, message};
use crate::parallel::for_each_in_order;
use crate::progress::Progress;
use crate::select::Criterion;
use crate::universal::{self, Distribution, Formula, Sampler};

const MAX_TRIALS: usize = 10_000;

/// The exact-recovery counts of a formula, by sample size and example distribution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recovery {
    /// The number of samples of each size. Their seeds are consecutive, starting at the sampler's.
    pub trials: usize,
    /// The results for the simple distribution and then the uniform, in ascending order of sample
    /// size.
    pub points: Vec<RecoveryPoint>,
}

/// For one sample size, the number of trials in which each learner's formula was equivalent to the
/// target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RecoveryPoint {
    /// The distribution of the examples.
    pub distribution: Distribution,
    /// The number of examples.
    pub examples: usize,
    /// The successes of Li and Vitányi's algorithm for monotone formulas, alone.
    pub monotone: usize,
    /// The successes of MDL selection in the family `dnf`.
    pub selected: usize,
}

impl Recovery {
    /// Learns the sampler's formula from 10, 30, 100, 300, … examples, up to `sampler.count`.
    pub fn measure(sampler: &Sampler, trials: usize, progress: &Progress) -> Result<Self> {
        check_limits("trials", trials, 1..=MAX_TRIALS)?;
        drop(sampler.sample_vectors()?);
        let target_formula = sampler.formula.as_ref().ok_or_else(|| {
            Error::invalid(message!(
                "there is no formula to learn; give {}",
                Parameter::new("formula")
            ))
        })?;
        let round_sizes = (1..8).flat_map(|power| [1, 3].map(|digit| digit * 10usize.pow(power)));
        let sizes =
            Vec::from_iter(round_sizes.filter(|&size| size < sampler.count).chain([sampler.count]));
        let (mut points, stage) = (Vec::new(), progress.start_stage(2 * trials as u64));
        for distribution in [Distribution::Simple, Distribution::Uniform] {
            let run_trial = |&index: &u64| {
                let seed = sampler.seed.wrapping_add(index);
                let sampler = Sampler { seed, distribution, ..sampler.clone() };
                let vectors = Vec::from_iter(sampler.sample_vectors()?);
                let samples = sizes
                    .iter()
                    .map(|&size| build_sample(&vectors[..size], sampler.variables, target_formula));
                samples.map(|sample| check_recovery(&sample, target_formula, progress)).collect()
            };
            let initial_point =
                |&examples| RecoveryPoint { distribution, examples, monotone: 0, selected: 0 };
            let mut curve = Vec::from_iter(sizes.iter().map(initial_point));
            let accumulate = |trial: Result<Vec<[bool; 2]>>| {
                for (point, [monotone, selected]) in curve.iter_mut().zip(trial?) {
                    point.monotone += usize::from(monotone);
                    point.selected += usize::from(selected);
                }
                stage.advance(1)
            };
            for_each_in_order(&Vec::from_iter(0..trials as u64), run_trial, accumulate)?;
            points.extend(curve);
        }
        Ok(Self { trials, points })
    }
}

fn build_sample(vectors: &[u64], variable_count: u32, target_formula: &Formula) -> Sample {
    let build_column = |bit_index| {
        [0, 1]
            .map(|bit| RowSet::from_predicate(vectors, |vector| vector >> bit_index & 1 == bit))
            .into()
    };
    let [negative, positive] = [false, true].map(|label| {
        RowSet::from_predicate(vectors, |&vector| target_formula.evaluate(vector) == label)
    });
    Sample {
        variables: (1..=variable_count)
            .map(|number| Variable::new_boolean(format!("x{number}")))
            .collect(),
        columns: (0..variable_count).map(build_column).collect(),
        positive,
        negative,
    }
}

/// Returns whether the exact algorithm finds `target_formula`, and whether MDL selection does.
fn check_recovery(
    sample: &Sample,
    target_formula: &Formula,
    progress: &Progress,
) -> Result<[bool; 2]> {
    let exact = monotone::learn_formula(sample, DEFAULT_MAX_TERMS, progress)?;
    let fitted = search::find_formulas(sample, DEFAULT_MAX_TERMS, Criterion::Mdl, progress)?;
    let best = fitted.into_iter().min_by(|a, b| Criterion::Mdl.compare(a.cost, b.cost));
    let to_masks = |term: &Term| {
        let literals_with_value = |value| term.iter().filter(move |literal| literal.value == value);
        let [zeros, ones] = [0, 1]
            .map(|value| literals_with_value(value).map(|literal| 1 << literal.variable).sum());
        universal::Term { ones, zeros }
    };
    let is_target = |terms: Vec<Term>| {
        Formula(terms.iter().map(to_masks).collect()).is_equivalent(target_formula)
    };
    Ok([exact, best.map(|formula| formula.terms)].map(|terms| terms.is_some_and(is_target)))
}
