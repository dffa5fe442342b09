//! Independent symbols, with explicit or unknown probabilities.

use crate::error::Result;
use crate::hypothesis::spec::{Argument, ArgumentKind, Family};
use crate::hypothesis::{PredictorConfig, Spec};
use crate::model::{Categorical, Markov, Predictor, Uniform};

pub fn create_uniform_family() -> Family {
    Family::new("uniform", "uniform", |_, config| Ok(Box::new(Uniform(config.alphabet()))))
}

pub fn create_bernoulli_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Probability],
        infer_alphabet_size: |_| Some(2),
        ..Family::new("bernoulli", "bernoulli or bernoulli(P)", build_predictor)
    }
}

pub fn create_categorical_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Probability],
        is_variadic: true,
        validate: validate_probability_sum,
        infer_alphabet_size: |spec| Some(spec.arguments.len()).filter(|&count| count > 0),
        ..Family::new("categorical", "categorical or categorical(P0, P1, …)", build_predictor)
    }
}

impl Spec {
    /// Returns the probabilities of the symbols 0, 1, …, if they are explicit and constant, as in
    /// `bernoulli(0.3)` and `categorical(1/2, 1/4, 1/4)`.
    pub fn fixed_probabilities(&self) -> Option<Vec<f64>> {
        let &Argument::Probability(numerator, denominator) = self.arguments.first()? else {
            return None;
        };
        match self.family.name {
            "bernoulli" => Some(
                [denominator - numerator, numerator]
                    .map(|weight| weight as f64 / denominator as f64)
                    .into(),
            ),
            "categorical" => Some(self.probabilities().collect()),
            _ => None,
        }
    }
}

fn validate_probability_sum(spec: &Spec) -> Result<(), String> {
    let sum: f64 = spec.probabilities().sum();
    if spec.arguments.is_empty() || (sum - 1.0).abs() < 1e-11 {
        return Ok(());
    }
    let sum = (sum * 1e12).round() / 1e12;
    Err(format!("the probabilities sum to {sum}, not 1 (fractions such as 1/3 are exact)"))
}

fn build_predictor(spec: &Spec, config: &PredictorConfig) -> Result<Box<dyn Predictor>> {
    (spec.family.infer_alphabet_size)(spec)
        .map_or(Ok(()), |size| config.check_alphabet_size(size))?;
    Ok(match spec.fixed_probabilities() {
        Some(probabilities) => Box::new(Categorical::new(&probabilities)),
        None => Box::new(Markov::new(config.alphabet(), 0)),
    })
}
