//! Congruential generators that output only the high bits of their state, with all constants
//! unknown.
//!
//! As fractions, the differences u of their words satisfy Σ cⱼ·uᵢ₊ⱼ ≈ 0 mod 1 for any small c with
//! Σ cⱼ·aʲ = 0 mod m, and lattice reduction finds such c (Stern 1987). For the full states the sums
//! are integers, so k relations among k differences determine those differences exactly, and hence
//! m and a.

use dashu_int::IBig;

use super::algebra::{divide_mod, reduce_mod, solve_linear_system};
use super::congruential::{self, CongruentialGenerator};
use super::lagged::{self, LinearRelation};
use super::lattice::Lattice;
use super::search_context::SearchContext;
use super::seed::ObservedOutput;
use super::sequence_generator::SequenceGenerator;
use super::words::WordLayout;
use crate::bits::BitReader;
use crate::data::{Sequence, Spelling};
use crate::error::Result;

/// The maximum bits per word used in the lattice: the limit for reduction with 53-bit mantissas.
const MAX_PRECISION: u32 = 44;
/// The maximum number of terms in a relation. With more, the reduction misses the shortest vectors.
const MAX_TERMS: usize = 32;
/// The number of extra words that a relation must satisfy. A false relation passes each with
/// probability ½.
const CHECK_COUNT: usize = 40;
/// The number of words used to estimate the error of an inexact relation.
const ERROR_SAMPLE_SIZE: usize = 512;
/// The step budget of a reduction once a relation has confirmed that a generator exists.
const MAX_RECOVERY_STEPS: usize = 1 << 27;

/// A prefix of a sequence, read as words and as fractions.
struct Sample<'a> {
    sequence: &'a Sequence,
    layout: WordLayout,
    range: u128,
    /// The differences of successive words divided by `range`, in units of 2⁻⁶⁴.
    differences: Vec<u64>,
    precision: u32,
}

impl<'a> Sample<'a> {
    fn new(sequence: &'a Sequence, layout: WordLayout) -> Self {
        let words = layout.read_words(sequence, 3 * MAX_TERMS + CHECK_COUNT);
        let range = layout.estimate_range(sequence, &words);
        let fractions =
            Vec::from_iter(words.iter().map(|&word| ((u128::from(word) << 64) / range) as u64));
        let differences = fractions.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
        Self { sequence, layout, range, differences, precision: range.ilog2().min(MAX_PRECISION) }
    }

    /// Returns the number of terms per relation in `round`. A state of b bits needs about 2.6·b /
    /// precision: the first round covers 32-bit states from bytes and 64-bit states from 32-bit
    /// words.
    fn compute_term_count(&self, round: usize) -> Option<usize> {
        let initial_count = match self.precision {
            ..6 => return None,
            6..12 => 12,
            12..20 => 8,
            20..40 => 5,
            _ => 4,
        };
        let term_count = initial_count + initial_count * round / 2;
        (term_count <= MAX_TERMS && 2 * term_count + CHECK_COUNT <= self.differences.len())
            .then_some(term_count)
    }

    fn build_lattice(&self, term_count: usize, equation_count: usize) -> Lattice {
        Lattice::from_relations(&self.differences, term_count, equation_count, self.precision)
    }

    /// Returns whether `relation` is within ¼ of an integer on every window of the sample.
    fn satisfies_relation(&self, relation: &[i64]) -> bool {
        let is_satisfied = |differences: &[u64]| {
            let products = relation
                .iter()
                .zip(differences)
                .map(|(&c, &difference)| c.wrapping_mul(difference as i64));
            products.fold(0, i64::wrapping_add).unsigned_abs() < 1 << 62
        };
        relation.iter().any(|&c| c != 0)
            && relation.iter().all(|c| c.unsigned_abs() >> self.precision == 0)
            && self.differences.windows(relation.len()).all(is_satisfied)
    }

    /// Recovers the generator and a description suffix, if a full set of relations with
    /// `term_count` terms exists.
    fn recover_generator(
        &self,
        term_count: usize,
    ) -> Option<(CongruentialGenerator, &'static str)> {
        let mut lattice = self.build_lattice(term_count, 2 * term_count);
        lattice.reduce(MAX_RECOVERY_STEPS);
        let equation = |relation: Vec<i64>| {
            let products = relation
                .iter()
                .zip(&self.differences)
                .map(|(&c, &u)| i128::from(c) * i128::from(u));
            let integer_sum = (products.sum::<i128>() + (1 << 63)) >> 64;
            relation.into_iter().map(IBig::from).chain([integer_sum.into()]).collect()
        };
        let relations = lattice.coefficients().filter(|relation| self.satisfies_relation(relation));
        let equations: Vec<_> = relations.take(term_count).map(equation).collect();
        let (differences, modulus) =
            (equations.len() == term_count).then(|| solve_linear_system(equations))??;
        let multiplier = divide_mod(&differences[1], &differences[0], &modulus)?;
        if !differences
            .windows(2)
            .all(|t| reduce_mod(&t[0] * &multiplier - &t[1], &modulus).is_zero())
        {
            return None;
        }
        let Self { sequence, layout, range, .. } = *self;
        let first_difference = reduce_mod(differences[0].clone(), &modulus);
        ObservedOutput { sequence, layout, range }.recover_generator(
            modulus,
            multiplier,
            first_difference,
        )
    }

    /// Fits a relation that approximates each word from the preceding `term_count` words.
    fn fit_relation(&self, term_count: usize) -> Option<LinearRelation> {
        let mut lattice =
            self.build_lattice(term_count + 1, 2 * term_count).with_last_term_penalty();
        lattice.reduce(MAX_RECOVERY_STEPS);
        let relation =
            lattice.coefficients().last().filter(|relation| self.satisfies_relation(relation))?;
        let terms = (1..=term_count)
            .map(|lag| (lag, -relation[term_count - lag]))
            .filter(|term| term.1 != 0);
        LinearRelation::fit(
            terms.collect(),
            self.range,
            &self.layout.read_words(self.sequence, ERROR_SAMPLE_SIZE),
        )
    }

    /// Submits the generator, or else an approximate relation, given that a relation with
    /// `term_count` terms exists.
    fn submit_recovered(&self, search: &mut SearchContext, term_count: usize) {
        let layout = self.layout;
        let term_counts = [term_count, term_count + term_count / 3]
            .into_iter()
            .filter(|&term_count| term_count <= MAX_TERMS);
        let term_counts = term_counts.filter(|term_count| 3 * term_count < self.differences.len());
        let is_recovered = term_counts
            .clone()
            .filter_map(|term_count| self.recover_generator(term_count))
            .any(|(generator, note)| {
                search.submit_candidate(
                    || generator.describe() + note + &layout.describe(),
                    |out| {
                        out.write_bit(true);
                        generator.write(layout, out);
                    },
                )
            });
        for relation in term_counts
            .filter(|_| !is_recovered)
            .filter_map(|term_count| self.fit_relation(term_count))
        {
            search.submit_candidate(
                || relation.describe() + &layout.describe(),
                |out| {
                    out.write_bit(false);
                    relation.write(layout, out);
                },
            );
        }
    }
}

pub fn search(context: &mut SearchContext) {
    if context.remaining_steps() == 0 {
        return;
    }
    let samples = context.layouts().iter().map(|&layout| Sample::new(context.sequence, layout));
    let samples = Vec::from_iter(samples);
    let mut jobs = Vec::new();
    for sample in &samples {
        let layout = sample.layout;
        let cost_factor = if layout.is_aligned() { 1 } else { 8 };
        for (round, term_count) in
            (0..).map_while(|round| sample.compute_term_count(round)).enumerate()
        {
            // Every layout gets a first round. The remaining steps go to the jobs with the lowest
            // expected cost per detection.
            let is_first = round == 0 && !layout.skips_header();
            let cost = if is_first {
                0
            } else {
                cost_factor * term_count.pow(3) * sample.precision as usize
            };
            jobs.push((cost, sample, term_count));
        }
    }
    jobs.sort_by_key(|job| job.0);
    let mut solved_layouts = Vec::new();
    for (_, sample, term_count) in jobs {
        if context.remaining_steps() == 0 || solved_layouts.contains(&sample.layout) {
            continue;
        }
        let mut lattice = sample.build_lattice(term_count, term_count);
        let step_count = lattice.reduce(context.remaining_steps());
        context.consume_steps(step_count);
        if lattice.coefficients().any(|relation| sample.satisfies_relation(&relation)) {
            sample.submit_recovered(context, term_count);
            solved_layouts.push(sample.layout);
        }
    }
}

pub fn build_generator(
    spelling: &Spelling,
    length: usize,
    input: &mut BitReader,
) -> Result<Box<dyn SequenceGenerator>> {
    let build_family =
        if input.read_bit()? { congruential::build_generator } else { lagged::build_generator };
    build_family(spelling, length, input)
}
