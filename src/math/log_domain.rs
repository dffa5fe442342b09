//! Sums of probabilities that are held as logarithms.

/// Returns −log₂ Σ 2^−length over `lengths`: the code length of the sum of their probabilities.
pub fn neg_log2_sum_exp2(lengths: impl IntoIterator<Item = f64> + Clone) -> f64 {
    let min_length = lengths.clone().into_iter().fold(f64::INFINITY, f64::min);
    if min_length.is_infinite() {
        return min_length;
    }
    let sum: f64 = lengths.into_iter().map(|length| libm::exp2(min_length - length)).sum();
    min_length - libm::log2(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neg_log2_sum_exp2_does_not_underflow() {
        assert_eq!(neg_log2_sum_exp2([1e6 + 1.0, 1e6 + 2.0, 1e6 + 2.0]), 1e6);
        assert_eq!(neg_log2_sum_exp2([f64::INFINITY]), f64::INFINITY);
    }
}
