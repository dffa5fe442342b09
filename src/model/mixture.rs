//! The Bayesian mixture of predictors.

use rayon::prelude::*;

use super::{Categorical, Predictor, Weights};
use crate::data::{Alphabet, Symbol};
use crate::error::Result;

/// M(x) = Σ w(h)·P_h(x) / Σ w(h): Solomonoff's equation 1 over the members h, normalised as in his
/// equation 2. Its log loss is at most any member's plus −log w(h).
#[derive(Clone)]
pub struct Mixture {
    alphabet: Alphabet,
    members: Vec<Box<dyn Predictor>>,
    prior: Weights,
    weights: Weights,
    /// For a switching mixture: the normalised prior and the number of observed symbols.
    switching: Option<(Vec<f64>, f64)>,
}

/// The maximum number of buffered predictions, summed over all members.
const MAX_BUFFERED_PREDICTIONS: usize = 1 << 19;

/// The minimum number of decisions per block at which members run in parallel.
const MIN_PARALLEL_DECISIONS: usize = 1 << 13;

impl Mixture {
    /// Creates a mixture over `alphabet`. Each of `members` is `(bits, predictor)`, with prior
    /// weight 2^−bits.
    pub fn new(
        alphabet: Alphabet,
        members: impl IntoIterator<Item = (f64, Box<dyn Predictor>)>,
    ) -> Self {
        let (bits, members): (Vec<_>, Vec<Box<dyn Predictor>>) = members.into_iter().unzip();
        assert!(!members.is_empty(), "members must not be empty");
        assert!(
            members.iter().all(|member| member.alphabet() == alphabet),
            "a member's alphabet differs from the mixture's"
        );
        let prior = Weights::from_bits(bits);
        Self { alphabet, members, weights: prior.clone(), prior, switching: None }
    }

    /// Converts to a mixture over all sequences of members: after symbol t, with probability 1/(t +
    /// 1), the member is resampled from the prior. Tracking s switches costs at most (s + 1)(log n
    /// − log w).
    #[must_use]
    pub fn with_switching(self) -> Self {
        Self { switching: Some((self.prior.posterior(), 0.0)), ..self }
    }

    /// Returns the members' current weights.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// Returns −log₂ M(x) for the observed symbols x: infinite if every member gave them
    /// probability 0.
    pub fn compute_log_loss(&self) -> f64 {
        (self.weights.compute_total_bits() - self.prior.compute_total_bits()).max(0.0)
    }

    /// Returns −log₂ P_h(x) for each member h of a non-switching mixture.
    pub fn compute_member_losses(&self) -> Vec<f64> {
        self.weights
            .iter_code_lengths()
            .zip(self.prior.iter_code_lengths())
            .map(|(current, prior)| current - prior)
            .collect()
    }

    #[inline(always)]
    fn update_weights(&mut self, likelihoods: &[f64]) {
        self.weights.update(likelihoods);
        if let Some((prior, symbol_count)) = &mut self.switching {
            *symbol_count += 1.0;
            self.weights.redistribute_mass(1.0 / (*symbol_count + 1.0), prior);
        }
    }

    /// Mixes `member_p_one(member, level)` along the path of `symbol` into `bit_probabilities`, and
    /// stores each member's probability of `symbol` in `likelihoods`.
    #[inline(always)]
    fn mix_predictions(
        &self,
        alphabet: Alphabet,
        symbol: Symbol,
        member_p_one: impl Fn(usize, usize) -> f64,
        likelihoods: &mut [f64],
        bit_probabilities: &mut [f64],
    ) {
        if alphabet.max_symbol() == 0 {
            return likelihoods.fill(1.0);
        }
        for decision in alphabet.path(symbol) {
            let (is_zero, mut masses) = (f64::from(u8::from(!decision.bit)), [0.0; 2]);
            let members = likelihoods.iter_mut().zip(self.weights.mantissas());
            for (member, (likelihood, weight)) in members.enumerate() {
                let p_one = member_p_one(member, decision.level);
                let prefix_likelihood = if decision.level == 0 { 1.0 } else { *likelihood };
                let mass = weight * prefix_likelihood;
                masses = [masses[0] + mass * (1.0 - p_one), masses[1] + mass * p_one];
                *likelihood = prefix_likelihood * (is_zero - p_one).abs();
            }
            bit_probabilities[decision.level] = Categorical::compute_p_one(masses[0], masses[1]);
        }
    }
}

impl Predictor for Mixture {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let (member_count, depth) = (self.members.len(), bit_probabilities.len());
        let mut buffer = vec![0.0; member_count * (depth + 1)];
        let (likelihoods, member_probabilities) = buffer.split_at_mut(member_count);
        for (member, bit_probabilities) in
            self.members.iter().zip(member_probabilities.chunks_exact_mut(depth))
        {
            member.probabilities(candidate, bit_probabilities);
        }
        let member_p_one = |member, level| member_probabilities[member * depth + level];
        self.mix_predictions(
            self.alphabet,
            candidate,
            member_p_one,
            likelihoods,
            bit_probabilities,
        );
    }

    fn update(&mut self, symbol: Symbol) {
        let mut likelihoods = Vec::with_capacity(self.members.len());
        for member in &mut self.members {
            likelihoods.push(member.probability(symbol));
            member.update(symbol);
        }
        self.update_weights(&likelihoods);
    }

    fn predict_all(&mut self, symbols: &[Symbol], bit_probabilities: &mut [f64]) {
        let (member_count, depth) = (self.members.len(), self.alphabet.depth());
        let block_size = (MAX_BUFFERED_PREDICTIONS / (member_count * depth)).max(1);
        let (mut member_probabilities, mut likelihoods) = (Vec::new(), vec![0.0; member_count]);
        for (symbols, bit_probabilities) in
            symbols.chunks(block_size).zip(bit_probabilities.chunks_mut(block_size * depth))
        {
            let stride = symbols.len() * depth;
            member_probabilities.resize(member_count * stride, 0.0);
            let predict = |(member, bit_probabilities): (&mut Box<dyn Predictor>, &mut [f64])| {
                member.predict_all(symbols, bit_probabilities);
            };
            if stride < MIN_PARALLEL_DECISIONS {
                self.members
                    .iter_mut()
                    .zip(member_probabilities.chunks_mut(stride))
                    .for_each(predict);
            } else {
                self.members
                    .par_iter_mut()
                    .zip(member_probabilities.par_chunks_mut(stride))
                    .for_each(predict);
            }
            let mut remaining_probabilities = &member_probabilities[..];
            self.alphabet.for_each_symbol(
                symbols,
                bit_probabilities,
                #[inline(always)]
                |alphabet, symbol, bit_probabilities| {
                    let member_p_one =
                        |member, level| remaining_probabilities[member * stride + level];
                    self.mix_predictions(
                        alphabet,
                        symbol,
                        member_p_one,
                        &mut likelihoods,
                        bit_probabilities,
                    );
                    self.update_weights(&likelihoods);
                    remaining_probabilities = &remaining_probabilities[depth..];
                },
            );
        }
    }

    fn check_failure(&mut self) -> Result<()> {
        self.members.iter_mut().try_for_each(|member| member.check_failure())
    }
}
