//! Selection of the order of a Markov chain.

use std::cell::RefCell;
use std::collections::HashMap;

use super::contexts::{Contexts, MAX_DEPTH};
use crate::error::Result;
use crate::learn::cost::compute_natural_bits;
use crate::learn::ngrams::{Context, CountBuffer};
use crate::select::family::format_listing;
use crate::select::{Candidate, Cost, Data, Family, Models, Prediction, Problem, Proposal};

const DEFAULT_MAX_ORDER: usize = 12;

/// Chains of each order k. The code is k, the first k symbols uniformly, then an adaptive code in
/// each context.
pub struct MarkovChains;

/// The index of a chain is its order.
struct FittedChains(Contexts);

impl FittedChains {
    /// Adds the contribution of `context` and its extensions to the cost of each order.
    fn add_costs(&self, context: &Context, costs: &mut [Cost], buffer: &mut CountBuffer) {
        let [current_cost, higher_order_costs @ ..] = costs else { return };
        *current_cost = *current_cost + self.0.compute_cost(context, buffer).0;
        if !higher_order_costs.is_empty() {
            let initial_symbol_bits = self.0.compute_initial_symbol_bits(context);
            higher_order_costs.iter_mut().for_each(|cost| cost.model += initial_symbol_bits);
            self.0
                .iter_children(context)
                .for_each(|child| self.add_costs(&child, higher_order_costs, buffer));
        }
    }
}

impl Family for MarkovChains {
    fn name(&self) -> &str {
        "markov"
    }

    fn unit(&self) -> &str {
        "order"
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let max_order = problem.options.resolve_max_size(DEFAULT_MAX_ORDER, MAX_DEPTH)?;
        let sequence = problem.sequence()?;
        let chains = FittedChains(Contexts::from_sequence(&sequence, max_order)?);
        let (depth, outcomes) = (chains.0.depth(), &chains.0.outcomes);
        let mut costs: Vec<_> = (0..=depth)
            .map(|order| {
                Cost::model(compute_natural_bits(order) + outcomes.compute_symbol_set_bits())
            })
            .collect();
        problem.progress.check_interrupted()?;
        chains.add_costs(&chains.0.root(), &mut costs, &mut CountBuffer::default());
        let candidates = (0..)
            .zip(costs)
            .map(|(order, cost)| Candidate::new(format!("order {order}"), order, cost));
        let is_truncated = problem.options.max_size > Some(depth);
        let note = is_truncated.then(|| format!("This input allows orders up to {depth}."));
        Ok(Proposal::new(candidates.collect(), sequence.into_owned()).with_notes(note).with(chains))
    }
}

impl Models for FittedChains {
    fn describe(&self, order: usize) -> Option<String> {
        let extend = |contexts: Vec<Context>, _| {
            contexts.iter().flat_map(|context| self.0.iter_children(context)).collect()
        };
        let contexts = (0..order).fold(vec![self.0.root()], extend);
        Some(format_listing(contexts.iter().map(|context| self.0.format_rule(context))))
    }

    /// An unseen or truncated context backs off to its longest suffix that occurred in training.
    fn apply(&self, mixture: &[(usize, f64)], queries: &Data) -> Result<Vec<Prediction>> {
        let cache = RefCell::new(HashMap::new());
        self.0.outcomes.predict(mixture, queries, |order, history| {
            let mut context = self.0.root();
            for (offset, &symbol) in history.iter().take(order).enumerate() {
                let mut children = self.0.iter_children(&context);
                let Some(child) =
                    children.find(|child| self.0.get_outcome(child, offset) == symbol)
                else {
                    break;
                };
                context = child;
            }
            let mut cache = cache.borrow_mut();
            let entry = cache.entry(history[..context.depth].to_vec());
            entry.or_insert_with(|| self.0.compute_probabilities(&context)).clone()
        })
    }
}
