//! The result of a randomness test.

use std::f64::consts::{LN_2, LOG10_2};

use serde::Serialize;

use super::mixture::{Checkpoint, Peak, TestMixture};
use super::view::BYTE_VALUE_COUNT;
use super::{Null, Tester};
use crate::data::{InputFormat, Spelling};
use crate::message::{Message, Parameter, message};

/// The approximate cost of a simple bet, in bits, for its mixture weight and for learning.
const OVERHEAD_BITS: f64 = 10.0;

/// Whether the null is rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The p-value is at most α.
    Reject,
    /// No deviation was detected, which does not prove that the data is random.
    Pass,
}

/// The reason that reading stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    /// The input ended.
    Input,
    /// The [limit](Tester::limit) was reached.
    Limit,
    /// The null was rejected and [`Tester::stop`] is set.
    Rejection,
    /// [`Progress::stop`](crate::Progress::stop) was called.
    Interrupted,
}

/// One test's evidence against the null.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The test's name.
    pub test: String,
    /// log₂ of its maximum contribution to the wealth. The bits of different findings are not
    /// additive.
    pub bits: f64,
    /// A description of the detected deviation.
    pub explanation: String,
}

/// The result for one input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The input's name.
    pub input: String,
    /// The input format, or `None` for an in-memory sequence.
    pub read_as: Option<InputFormat>,
    /// Sentences on anything else that reading did, such as unpacking.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input_notes: Vec<Message>,
    /// A description of the alphabet.
    pub alphabet: String,
    /// The null, as its parameter takes it.
    pub null: String,
    /// The significance level.
    pub alpha: f64,
    /// The number of symbols read.
    pub symbols: u64,
    /// The reason that reading stopped.
    pub ended: End,
    /// Whether the null is rejected at level `alpha`.
    pub verdict: Verdict,
    /// log₂ of the maximum wealth that the mixture of bets reached, and at least 0.
    pub deficiency_bits: f64,
    /// 2^−deficiency, clamped to at least `f64::MIN_POSITIVE`.
    pub p_value: f64,
    /// log₁₀ of 2^−deficiency, without clamping.
    pub log10_p_value: f64,
    /// The number of symbols after which the p-value was first at most α.
    pub detected_at: Option<u64>,
    /// On rejection, the tests that each reject on their own, or else the strongest one; by
    /// descending `bits`.
    pub findings: Vec<Finding>,
    /// Whether the input passed and is too short for any data of its length to be rejected, roughly.
    pub too_short: bool,
    /// On a pass, the approximate minimum detectable bias in the probability of a bit, or else of a
    /// symbol. `None` if the null does not specify that probability, or if no such bias is
    /// possible.
    pub detectable_bias: Option<f64>,
    /// Options that may suit the input better.
    pub advice: Option<Message>,
    /// The parameter that selects `read_as`, for the text report.
    #[serde(skip)]
    pub(crate) format_parameter: Message,
    /// The names of the tests that applied to the input.
    #[serde(skip)]
    pub test_names: Vec<String>,
    /// The wealth at successive checkpoints, downsampled on long inputs.
    #[serde(skip)]
    pub trace: Vec<Checkpoint>,
}

impl Outcome {
    pub(super) fn new(
        tester: &Tester,
        mixture: &TestMixture,
        trace: Vec<Checkpoint>,
        (symbol_count, ended): (u64, End),
    ) -> Self {
        let (threshold, deficiency) = (tester.compute_threshold(), mixture.latest.deficiency);
        let first_rejection = trace.iter().find(|checkpoint| checkpoint.deficiency >= threshold);
        let is_rejected = first_rejection.is_some();
        let required_bits = threshold + OVERHEAD_BITS;
        Self {
            input: String::new(),
            read_as: None,
            input_notes: Vec::new(),
            format_parameter: Message::default(),
            alphabet: mixture.reference.spelling.to_string(),
            null: tester.null.to_string(),
            alpha: tester.alpha,
            symbols: symbol_count,
            ended,
            verdict: if is_rejected { Verdict::Reject } else { Verdict::Pass },
            deficiency_bits: deficiency,
            p_value: libm::exp2(-deficiency).max(f64::MIN_POSITIVE),
            log10_p_value: 0.0 - deficiency * LOG10_2,
            detected_at: first_rejection.map(|checkpoint| checkpoint.symbol_count),
            findings: if is_rejected { collect_findings(mixture, threshold) } else { Vec::new() },
            too_short: !is_rejected
                && mixture.reference.compute_max_log_loss(symbol_count)
                    < required_bits - OVERHEAD_BITS / 4.0,
            detectable_bias: compute_detectable_bias(
                &tester.null,
                &mixture.reference.spelling,
                symbol_count,
                required_bits,
            )
            .filter(|_| !is_rejected),
            advice: (is_rejected && tester.null == Null::Uniform)
                .then(|| suggest_options(tester, mixture))
                .flatten(),
            test_names: mixture.peaks.iter().map(|(name, _)| name.clone()).collect(),
            trace,
        }
    }
}

fn collect_findings(mixture: &TestMixture, threshold: f64) -> Vec<Finding> {
    let peaks = mixture.peaks.iter().filter_map(|(test, peak)| Some((test.clone(), peak.clone()?)));
    let to_finding =
        |(test, peak): (_, Peak)| Finding { test, bits: peak.bits, explanation: peak.explanation };
    let mut findings = Vec::from_iter(peaks.map(to_finding));
    if mixture.max_reference_gain > 0.0 {
        let explanation = "independent symbols account for the data better than the null".into();
        findings.push(Finding {
            test: "independence".into(),
            bits: mixture.max_reference_gain,
            explanation,
        });
    }
    findings.sort_by(|a, b| b.bits.total_cmp(&a.bits));
    findings.truncate(findings.iter().filter(|finding| finding.bits >= threshold).count().max(1));
    findings
}

/// Returns the bias ε at which an event of probability p is expected to yield `required_bits`. By
/// the normal approximation, a trial yields ε² / (2·p·(1 − p)) nats.
fn compute_detectable_bias(
    null: &Null,
    spelling: &Spelling,
    symbol_count: u64,
    required_bits: f64,
) -> Option<f64> {
    let alphabet = spelling.alphabet();
    let (probability, trial_count) = match null {
        Null::Uniform if alphabet.is_full() => (0.5, alphabet.depth() as f64 * symbol_count as f64),
        Null::Uniform => {
            (1.0 / alphabet.size().min(BYTE_VALUE_COUNT as u128) as f64, symbol_count as f64)
        }
        Null::Explicit(spec) if null.is_bernoulli() => {
            (spec.fixed_probabilities()?[1], alphabet.depth() as f64 * symbol_count as f64)
        }
        Null::Explicit(spec) => {
            (spec.fixed_probabilities()?.into_iter().fold(0.0, f64::max), symbol_count as f64)
        }
        Null::Iid => return None,
    };
    let bias =
        (2.0 * probability * (1.0 - probability) * required_bits * LN_2 / trial_count).sqrt();
    (bias > 0.0 && bias < probability.max(1.0 - probability)).then_some(bias)
}

/// Suggests options if a rejection of the uniform null may be due to binning, or to bytes with few
/// distinct values.
fn suggest_options(tester: &Tester, mixture: &TestMixture) -> Option<Message> {
    if tester.reading.bins.is_some() {
        return Some(message!(
            "The null is that all bins are equally likely. For measurements, or numbers so \
             coarsely rounded that bins hold unequally many, give {}.",
            Parameter::with_value("null", "iid")
        ));
    }
    let counts = &mixture.reference.counts;
    let values = Vec::from_iter((0..counts.len()).filter(|&value| counts[value] > 0));
    let has_few_values = values.len() <= BYTE_VALUE_COUNT / 2
        && mixture.latest.symbol_count >= 4 * values.len() as u64;
    let (low, high) = (values.first()?, values.last()?);
    (has_few_values && mixture.reference.spelling == Spelling::Bytes).then(|| {
        message!(
            "Only {} of the 256 byte values occur, from {low} to {high}. If each byte is one \
             sample, give {}, with the values that could occur.",
            values.len().to_string(),
            Parameter::with_value("range", "A..B")
        )
    })
}
