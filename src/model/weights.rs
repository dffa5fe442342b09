//! Bayes's rule on a list of weights.

use crate::math::neg_log2_sum_exp2;

/// The weight w(h)·P_h(x) of each hypothesis h, for the data x so far.
///
/// Each weight is stored as a mantissa and an integer base-2 exponent, so it never underflows, and
/// an update nearly always takes one multiplication.
#[derive(Clone, Debug)]
pub struct Weights {
    /// A weight is its mantissa times 2^exponent. A mantissa is 0 once its hypothesis has
    /// probability 0.
    mantissas: Vec<f64>,
    /// Equal to `max_exponent`, except for weights so small that their mantissas were clamped by
    /// [`MIN_EXPONENT`].
    exponents: Vec<i64>,
    max_exponent: i64,
}

/// The log₂ of the value that smaller mantissas are clamped to: negligible, but not 0.
const MIN_EXPONENT: i64 = -400;
/// Mantissas are rescaled before the largest falls below `MIN_LEADING_MANTISSA`, or any below
/// `MIN_MANTISSA`. Between rescalings, a clamped mantissa stays negligible and cannot underflow.
const MIN_LEADING_MANTISSA: f64 = compute_pow2(-128);
const MIN_MANTISSA: f64 = compute_pow2(MIN_EXPONENT - 200);

const fn compute_pow2(exponent: i64) -> f64 {
    f64::from_bits((exponent + 1023).cast_unsigned() << 52)
}

impl Weights {
    /// Creates the weights 2^−`bits`.
    pub fn from_bits(bits: impl IntoIterator<Item = f64>) -> Self {
        let weight = |bits: f64| match bits.is_finite() {
            true => (libm::exp2(bits.floor() - bits), -bits.floor() as i64),
            false => (0.0, 0),
        };
        let (mantissas, exponents) = bits.into_iter().map(weight).unzip();
        let mut weights = Self { mantissas, exponents, max_exponent: 0 };
        weights.rescale(|_| 1.0);
        weights
    }

    /// Returns a mixture's log loss and weights, from its members' `prior_bits` and log `losses`.
    pub(crate) fn from_losses(prior_bits: &[f64], losses: &[f64]) -> (f64, Self) {
        let weights =
            Self::from_bits(prior_bits.iter().zip(losses).map(|(prior, loss)| prior + loss));
        let total_prior_bits = neg_log2_sum_exp2(prior_bits.iter().copied());
        ((weights.compute_total_bits() - total_prior_bits).max(0.0), weights)
    }

    /// Multiplies each weight by its hypothesis's entry in `likelihoods`.
    #[inline]
    pub fn update(&mut self, likelihoods: &[f64]) {
        let mut has_leading_mantissa = false;
        for (index, (mantissa, likelihood)) in
            self.mantissas.iter_mut().zip(likelihoods).enumerate()
        {
            let product = *mantissa * likelihood;
            if product < MIN_MANTISSA && *mantissa > 0.0 {
                return self.rescale(|other_index| {
                    if other_index < index { 1.0 } else { likelihoods[other_index] }
                });
            }
            has_leading_mantissa |= product >= MIN_LEADING_MANTISSA;
            *mantissa = product;
        }
        if !has_leading_mantissa {
            self.rescale(|_| 1.0);
        }
    }

    /// Removes the fraction `rate` of every weight and redistributes it by `fractions`, which sum
    /// to 1.
    #[inline]
    pub(super) fn redistribute_mass(&mut self, rate: f64, fractions: &[f64]) {
        let redistributed_mass = rate * self.mantissas.iter().sum::<f64>();
        for ((mantissa, exponent), fraction) in
            self.mantissas.iter_mut().zip(&mut self.exponents).zip(fractions)
        {
            (*mantissa, *exponent) =
                ((1.0 - rate) * *mantissa + redistributed_mass * fraction, self.max_exponent);
        }
    }

    /// Returns values proportional to the non-negligible weights. Only a weight of 0 has mantissa
    /// 0.
    pub(crate) fn mantissas(&self) -> &[f64] {
        &self.mantissas
    }

    /// Returns −log₂ of each weight.
    pub fn iter_code_lengths(&self) -> impl Iterator<Item = f64> + Clone {
        self.mantissas.iter().zip(&self.exponents).map(|(&mantissa, &exponent)| {
            let (factor, exponent) = normalise_mantissa(mantissa, exponent);
            -libm::log2(factor) - exponent as f64
        })
    }

    /// Returns −log₂ of the sum of the weights: infinite if every weight is 0.
    pub fn compute_total_bits(&self) -> f64 {
        neg_log2_sum_exp2(self.iter_code_lengths())
    }

    /// Returns the normalised weights, or all zeros if every weight is 0.
    pub fn posterior(&self) -> Vec<f64> {
        let relative = self.mantissas.iter().zip(&self.exponents).map(|(&mantissa, exponent)| {
            libm::scalbn(mantissa, (exponent - self.max_exponent).clamp(i32::MIN.into(), 0) as i32)
        });
        let total = relative.clone().sum::<f64>().max(f64::MIN_POSITIVE);
        relative.map(|weight| weight / total).collect()
    }

    /// Returns the posterior mean of `distributions`, which has one entry per hypothesis.
    pub(crate) fn mix_distributions(&self, distributions: &[Vec<f64>]) -> Vec<f64> {
        let mut mean = vec![0.0; distributions.first().map_or(0, Vec::len)];
        for (weight, probabilities) in self.posterior().into_iter().zip(distributions) {
            mean.iter_mut()
                .zip(probabilities)
                .for_each(|(sum, probability)| *sum += weight * probability);
        }
        mean
    }

    /// Multiplies each weight by `factor(index)`, and rescales so that the largest mantissa is near
    /// 1.
    #[cold]
    fn rescale(&mut self, factor: impl Fn(usize) -> f64) {
        let mut max_exponent = None;
        for (index, (mantissa, exponent)) in
            self.mantissas.iter_mut().zip(&mut self.exponents).enumerate()
        {
            let previous = normalise_mantissa(*mantissa, *exponent);
            (*mantissa, *exponent) = normalise_mantissa(previous.0 * factor(index), previous.1);
            max_exponent = max_exponent.max((*mantissa > 0.0).then_some(*exponent));
        }
        self.max_exponent = max_exponent.unwrap_or(0);
        for (mantissa, exponent) in self.mantissas.iter_mut().zip(&mut self.exponents) {
            let shift = (*exponent - self.max_exponent).clamp(MIN_EXPONENT, 0);
            (*mantissa, *exponent) = (*mantissa * compute_pow2(shift), *exponent - shift);
        }
    }
}

/// Returns `value`·2^`exponent` as a mantissa that is 0 or in [½, 1), and an exponent.
fn normalise_mantissa(value: f64, exponent: i64) -> (f64, i64) {
    let (factor, exponent_shift) = libm::frexp(value);
    (factor, exponent + i64::from(exponent_shift))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::create_seeded_config(64))]

        #[test]
        fn weights_match_log_domain_sums_without_underflow(
            steps in prop::collection::vec([0.0..900.0f64, 0.0..2.0, 0.0..900.0], 0..200),
        ) {
            let (mut weights, mut sums) = (Weights::from_bits([0.0; 3]), [0.0; 3]);
            for (step_index, mut bits) in steps.into_iter().enumerate() {
                // Rotate which hypothesis has the largest weight.
                bits.rotate_left(step_index / 20 % 3);
                weights.update(&bits.map(|length| (-length).exp2()));
                sums = std::array::from_fn(|index| sums[index] + bits[index]);
                let (total, mantissas) = (neg_log2_sum_exp2(sums), weights.mantissas());
                for (index, actual) in weights.iter_code_lengths().enumerate() {
                    let probability = mantissas[index] / mantissas.iter().sum::<f64>();
                    prop_assert!((actual - sums[index]).abs() < 1e-8);
                    prop_assert!(probability > 0.0 && (probability - (total - sums[index]).exp2()).abs() < 1e-8);
                }
            }
        }
    }
}
