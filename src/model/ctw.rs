//! Context-tree weighting (Willems, Shtarkov and Tjalkens, 1995).

use super::context_trie::{ContextTrie, NodeIndex};
use super::{Counts, Predictor};
use crate::data::{Alphabet, Symbol};

/// The Bayesian mixture of all context trees up to some depth, with KT estimators at the leaves:
/// P_w(s) = ½ P_kt(s) + ½ Π_a P_w(as).
///
/// Contexts consist of complete symbols, and each decision of a symbol has a separate mixture. The
/// history before the first symbol is padded with symbol 0.
#[derive(Clone, Debug)]
pub struct ContextTreeWeighting {
    alphabet: Alphabet,
    trie: ContextTrie<Context>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Context {
    counts: Counts,
    /// P_kt(s) / Π_a P_w(as): the posterior odds that the tree has a leaf here.
    leaf_odds: Odds,
}

impl Context {
    /// Returns P(bit = 1) from this context's KT estimator, and its mixture with `p_deeper`, the
    /// prediction of the deeper contexts.
    #[inline]
    fn predict(&self, prior_p_one: f64, p_deeper: f64) -> (f64, f64) {
        let p_kt = self.counts.estimate(prior_p_one);
        (p_kt, p_deeper + self.leaf_odds.probability() * (p_kt - p_deeper))
    }
}

impl ContextTreeWeighting {
    /// The maximum context depth.
    pub const MAX_DEPTH: usize = 63;

    /// Creates a mixture of the trees with up to `depth` symbols of context. `depth` must not
    /// exceed [`Self::MAX_DEPTH`].
    pub fn new(alphabet: Alphabet, depth: usize) -> Self {
        assert!(depth <= Self::MAX_DEPTH, "context tree depth {depth} exceeds MAX_DEPTH");
        Self { alphabet, trie: ContextTrie::new(alphabet, depth) }
    }

    /// Returns an upper bound on the memory in bytes after `length` symbols.
    pub(crate) fn estimate_max_memory(alphabet: Alphabet, depth: usize, length: usize) -> usize {
        ContextTrie::<Context>::estimate_max_memory(alphabet, depth, length)
    }

    /// Updates with `symbol`. The update computes the prediction anyway, so it also fills
    /// `bit_probabilities`.
    #[inline(always)]
    fn predict_and_update(
        &mut self,
        alphabet: Alphabet,
        symbol: Symbol,
        bit_probabilities: &mut [f64],
    ) {
        self.trie.update(
            alphabet,
            symbol,
            #[inline(always)]
            |nodes, contexts, decision| {
                let prior_p_one = alphabet.compute_uniform_bit_probability(symbol, decision.level);
                // The probability of the observed bit. Branchless, because the bit is
                // unpredictable.
                let is_zero = f64::from(u8::from(!decision.bit));
                let likelihood = |p_one: f64| (is_zero - p_one).abs();
                let (&deepest, shorter) = contexts.split_last().expect("contexts includes order 0");
                let mut p_deeper = nodes.value(deepest).counts.estimate(prior_p_one);
                if let Some(leaf) = nodes.value_mut(deepest) {
                    leaf.counts.add(decision.bit);
                }
                for &node in shorter.iter().rev() {
                    let Some(context) = nodes.value_mut(node) else { continue };
                    let (p_kt, p_weighted) = context.predict(prior_p_one, p_deeper);
                    context.leaf_odds.multiply(likelihood(p_kt) / likelihood(p_deeper));
                    context.counts.add(decision.bit);
                    p_deeper = p_weighted;
                }
                bit_probabilities[decision.level] = p_deeper;
            },
        );
    }
}

impl Predictor for ContextTreeWeighting {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let (nodes, depth) = (&self.trie.nodes, self.trie.contexts.len() - 1);
        let contexts: &mut [NodeIndex] = &mut [0; Self::MAX_DEPTH + 1][..=depth];
        contexts.copy_from_slice(&self.trie.contexts);
        for decision in self.alphabet.path(candidate) {
            let prior_p_one =
                self.alphabet.compute_uniform_bit_probability(candidate, decision.level);
            let p_deepest = nodes.value(contexts[depth]).counts.estimate(prior_p_one);
            bit_probabilities[decision.level] =
                contexts[..depth].iter().rfold(p_deepest, |p_deeper, &node| {
                    nodes.value(node).predict(prior_p_one, p_deeper).1
                });
            contexts.iter_mut().for_each(|node| *node = nodes.child(*node, decision.bit));
        }
    }

    fn update(&mut self, symbol: Symbol) {
        self.predict_and_update(self.alphabet, symbol, &mut [0.0; Alphabet::MAX_DEPTH]);
    }

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        self.alphabet.for_each_symbol(
            symbols,
            bit_probabilities,
            #[inline(always)]
            |alphabet, symbol, bit_probabilities| {
                self.predict_and_update(alphabet, symbol, bit_probabilities)
            },
        );
    }
}

/// A positive number `mantissa · BASE^exponent`, which cannot overflow and needs no logarithm.
#[derive(Clone, Copy, Debug)]
struct Odds {
    mantissa: f64,
    exponent: i32,
}

impl Default for Odds {
    fn default() -> Self {
        Self { mantissa: 1.0, exponent: 0 }
    }
}

impl Odds {
    /// 2¹²⁸.
    const BASE: f64 = u128::MAX as f64;

    /// Multiplies by `factor`. `mantissa` stays within `BASE^±2`, and a nonzero `exponent` implies
    /// odds beyond `BASE^±1`.
    #[inline]
    fn multiply(&mut self, factor: f64) {
        const BASE_SQUARED: f64 = Odds::BASE * Odds::BASE;
        self.mantissa *= factor;
        let (low, high) = match self.exponent {
            0 => (1.0 / BASE_SQUARED, BASE_SQUARED),
            1.. => (1.0, BASE_SQUARED),
            _ => (1.0 / BASE_SQUARED, 1.0),
        };
        if self.mantissa > high {
            *self = Self { mantissa: self.mantissa / Self::BASE, exponent: self.exponent + 1 };
        } else if self.mantissa < low {
            *self = Self { mantissa: self.mantissa * Self::BASE, exponent: self.exponent - 1 };
        }
    }

    #[inline]
    fn probability(self) -> f64 {
        match self.exponent {
            0 => self.mantissa / (1.0 + self.mantissa),
            1.. => 1.0,
            _ => 0.0,
        }
    }
}
