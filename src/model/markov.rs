//! Markov chains of a fixed order with unknown probabilities.

use super::context_trie::ContextTrie;
use super::{Counts, Predictor};
use crate::data::{Alphabet, Symbol};

/// A Krichevsky–Trofimov estimator for each decision in each context of `order` symbols. The
/// history before the first symbol is padded with symbol 0.
#[derive(Clone, Debug)]
pub struct Markov {
    alphabet: Alphabet,
    order: usize,
    trie: ContextTrie<Counts>,
}

impl Markov {
    /// Creates a chain with zero counts. Order 0 is the plain KT estimator.
    pub fn new(alphabet: Alphabet, order: usize) -> Self {
        Self { alphabet, order, trie: ContextTrie::new(alphabet, order) }
    }

    /// Returns an upper bound on the memory in bytes after `length` symbols.
    pub(crate) fn estimate_max_memory(alphabet: Alphabet, order: usize, length: usize) -> usize {
        ContextTrie::<Counts>::estimate_max_memory(alphabet, order, length)
    }
}

impl Predictor for Markov {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let (nodes, mut node) = (&self.trie.nodes, self.trie.contexts[self.order]);
        for decision in self.alphabet.path(candidate) {
            let prior_p_one =
                self.alphabet.compute_uniform_bit_probability(candidate, decision.level);
            bit_probabilities[decision.level] = nodes.value(node).estimate(prior_p_one);
            node = nodes.child(node, decision.bit);
        }
    }

    fn update(&mut self, symbol: Symbol) {
        self.trie.update(self.alphabet, symbol, |nodes, contexts, decision| {
            if let Some(counts) = nodes.value_mut(contexts[self.order]) {
                counts.add(decision.bit);
            }
        });
    }

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        self.alphabet.for_each_symbol(
            symbols,
            bit_probabilities,
            #[inline(always)]
            |alphabet, symbol, bit_probabilities| {
                self.trie.update(
                    alphabet,
                    symbol,
                    #[inline(always)]
                    |nodes, contexts, decision| {
                        let node = contexts[self.order];
                        let prior_p_one =
                            alphabet.compute_uniform_bit_probability(symbol, decision.level);
                        bit_probabilities[decision.level] = nodes.value(node).estimate(prior_p_one);
                        if let Some(counts) = nodes.value_mut(node) {
                            counts.add(decision.bit);
                        }
                    },
                );
            },
        );
    }
}
