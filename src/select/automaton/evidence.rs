//! Evidence functions that score the merge of two states from their label counts.

use super::machine::Sample;

/// Returns the accepted count minus the rejected count of a state.
fn compute_margin(counts: &[u32]) -> i64 {
    i64::from(counts[1]) - i64::from(counts[0])
}

impl Sample {
    /// Returns the evidence function for noiseless labels: the bits saved by coding one label for
    /// two states, or −∞ if their labels differ.
    pub fn build_exact_evidence(&self) -> impl Fn(&[u32], &[u32]) -> f64 + use<> {
        let [rejected_bits, accepted_bits] =
            self.compute_label_priors().map(|probability| -libm::log2(probability));
        move |a, b| match (compute_margin(a).signum(), compute_margin(b).signum()) {
            (0, _) | (_, 0) => 0.0,
            (1, 1) => accepted_bits,
            (-1, -1) => rejected_bits,
            _ => f64::NEG_INFINITY,
        }
    }

    fn compute_label_priors(&self) -> [f64; 2] {
        let totals = self.label_counts.map(|total| f64::from(total) + 1.0);
        totals.map(|total| total / (totals[0] + totals[1]))
    }

    /// Returns the evidence function for labels that are flipped with probability `noise`. Apart
    /// from a term that merging does not change, the cost of a state's labels then depends only on
    /// their margin.
    pub fn build_noisy_evidence(&self, noise: f64) -> impl Fn(&[u32], &[u32]) -> f64 + use<> {
        const MAX_MARGIN: i64 = 32;
        let ([rejected_prior, accepted_prior], log_odds) =
            (self.compute_label_priors(), libm::log2(1.0 / noise - 1.0));
        let compute_label_bits = |margin: i64| {
            let joint_probability = |prior: f64, opposing_margin: i64| {
                prior * libm::exp2(-log_odds * opposing_margin.max(0) as f64)
            };
            -libm::log2(
                joint_probability(accepted_prior, -margin)
                    + joint_probability(rejected_prior, margin),
            )
        };
        let label_bits_table: Vec<_> = (-MAX_MARGIN..=MAX_MARGIN).map(compute_label_bits).collect();
        move |a, b| {
            let (a, b) = (compute_margin(a), compute_margin(b));
            if a == 0 || b == 0 {
                return 0.0;
            }
            let label_bits = |margin: i64| {
                label_bits_table[(margin.clamp(-MAX_MARGIN, MAX_MARGIN) + MAX_MARGIN) as usize]
            };
            let cancelled = (a.abs() + b.abs() - (a + b).abs()) / 2;
            label_bits(a) + label_bits(b) - label_bits(a + b) - log_odds * cancelled as f64
        }
    }
}
