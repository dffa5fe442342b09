//! Kemeny's urn and von Mises's dice: the simplest rational probabilities that fit the draws.

use std::collections::BTreeMap;

use super::outcomes::Outcomes;
use crate::error::{Error, Result};
use crate::learn::cost::{compute_natural_bits, compute_subset_bits};
use crate::message::{Parameter, message};
use crate::select::candidate::compute_size_bucket;
use crate::select::family::format_listing;
use crate::select::{Candidate, Cost, Data, Family, Fit, Models, Prediction, Problem, Proposal};

const MAX_URN_SYMBOLS: usize = 256;
const DEFAULT_MAX_DENOMINATOR: usize = 100_000;
const MAX_DENOMINATOR: usize = 10_000_000;

/// Categorical distributions with rational probabilities. An urn with denominator q over k symbols
/// is coded as q, then as one of C(q + k − 1, k − 1) compositions.
pub struct Urns;

struct FittedUrns {
    outcomes: Outcomes,
    symbol_counts: Vec<f64>,
    urns: Vec<Vec<usize>>,
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn compute_probabilities(urn: &[usize]) -> Vec<f64> {
    let denominator = urn.iter().sum::<usize>() as f64;
    urn.iter().map(|&count| count as f64 / denominator).collect()
}

/// Returns the maximum-likelihood urns in lowest terms. The log-likelihood is concave in each
/// numerator, so the best urn with denominator q + 1 is the best with q plus the increment of
/// highest gain.
fn find_best_urns(
    symbol_counts: &[f64],
    max_denominator: usize,
    problem: &Problem,
) -> Result<Vec<(Cost, Vec<usize>)>> {
    let mut urn: Vec<_> = symbol_counts.iter().map(|&count| usize::from(count > 0.0)).collect();
    let compute_gain = |symbol: usize, numerator: usize| {
        symbol_counts[symbol] * libm::log2(1.0 + 1.0 / numerator.max(1) as f64)
    };
    let mut gains: Vec<_> = (0..urn.len()).map(|symbol| compute_gain(symbol, 1)).collect();
    let mut best = BTreeMap::<_, (Cost, Vec<usize>)>::new();
    let stage = problem.progress.start_stage(max_denominator as u64);
    for denominator in urn.iter().sum()..=max_denominator {
        stage.advance(1)?;
        if urn.iter().fold(0, |divisor, &count| gcd(count, divisor)) == 1 {
            let terms = symbol_counts.iter().zip(&urn).filter(|term| *term.1 > 0);
            let cost = Cost {
                model: compute_natural_bits(denominator - 1)
                    + compute_subset_bits(denominator + urn.len() - 1, urn.len() - 1),
                data: terms
                    .map(|(count, &numerator)| {
                        count * libm::log2(denominator as f64 / numerator as f64)
                    })
                    .sum(),
            };
            let current =
                best.entry(compute_size_bucket(denominator)).or_insert_with(|| (cost, urn.clone()));
            if problem.options.criterion.compare(cost, current.0).is_lt() {
                *current = (cost, urn.clone());
            }
        }
        let symbol = (0..urn.len()).max_by(|&a, &b| gains[a].total_cmp(&gains[b])).unwrap_or(0);
        urn[symbol] += 1;
        gains[symbol] = compute_gain(symbol, urn[symbol]);
    }
    Ok(best.into_values().collect())
}

impl Family for Urns {
    fn name(&self) -> &str {
        "urn"
    }

    fn unit(&self) -> &str {
        "denominator"
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let sequence = problem.sequence()?;
        let outcomes = Outcomes::from_sequence(&sequence)?;
        if outcomes.count() > MAX_URN_SYMBOLS {
            return Err(Error::limit(message!(
                "an urn supports at most {MAX_URN_SYMBOLS} distinct symbols; use {} for numbers",
                Parameter::new("bins")
            )));
        }
        let mut symbol_counts = vec![0.0; outcomes.count()];
        outcomes.find_indices(&sequence).for_each(|index| symbol_counts[index] += 1.0);
        let max_denominator = problem
            .options
            .resolve_max_size(sequence.len().min(DEFAULT_MAX_DENOMINATOR), MAX_DENOMINATOR)?;
        let (costs, urns): (Vec<_>, Vec<_>) =
            find_best_urns(&symbol_counts, max_denominator, problem)?.into_iter().unzip();
        let candidates = costs.iter().zip(&urns).map(|(&cost, urn)| {
            let denominator: usize = urn.iter().sum();
            let model = match urn[..] {
                [_, second] => {
                    format!("P({}) = {second}/{denominator}", outcomes.format_symbols([1]))
                }
                _ if urn.len() > 10 => format!("{denominator} balls"),
                _ => urn
                    .iter()
                    .map(|numerator| format!("{numerator}/{denominator}"))
                    .collect::<Vec<_>>()
                    .join(", "),
            };
            Candidate::new(
                model,
                denominator,
                cost + Cost::model(outcomes.compute_symbol_set_bits()),
            )
            .with_parameters(compute_probabilities(urn))
        });
        let proposal = Proposal::new(candidates.collect(), sequence.into_owned());
        Ok(proposal.with(FittedUrns { outcomes, symbol_counts, urns }))
    }
}

impl Models for FittedUrns {
    fn describe(&self, index: usize) -> Option<String> {
        let (denominator, length) =
            (self.urns[index].iter().sum::<usize>(), self.outcomes.sequence_length);
        Some(format_listing(self.urns[index].iter().enumerate().map(|(symbol, count)| {
            let (name, draw_count) =
                (self.outcomes.format_symbols([symbol]), self.symbol_counts[symbol]);
            format!("P({name}) = {count}/{denominator}  ({draw_count} of {length} draws)")
        })))
    }

    fn compute_fit(&self, index: usize) -> Option<Fit> {
        let x_values = || (0..).map(f64::from);
        let length = self.outcomes.sequence_length as f64;
        Some(Fit {
            axis_labels: ["symbol".into(), "share of the draws".into()],
            category_labels: self.outcomes.names.clone(),
            observed: x_values()
                .zip(self.symbol_counts.iter().map(|count| count / length))
                .collect(),
            fitted: x_values().zip(compute_probabilities(&self.urns[index])).collect(),
            prediction_band: Vec::new(),
        })
    }

    /// An urn may give a symbol probability 0, so it is mixed with the uniform distribution at the
    /// weight of one additional draw.
    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let smoothing_weight = 1.0 / (self.outcomes.sequence_length + 1) as f64;
        let uniform_probability = smoothing_weight / self.symbol_counts.len() as f64;
        self.outcomes.predict(mixture, queries, |index, _| {
            compute_probabilities(&self.urns[index])
                .iter()
                .map(|probability| probability * (1.0 - smoothing_weight) + uniform_probability)
                .collect()
        })
    }
}
