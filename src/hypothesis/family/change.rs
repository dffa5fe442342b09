//! Non-stationary sources.

use crate::data::{Alphabet, Symbol};
use crate::error::Result;
use crate::hypothesis::spec::{ArgumentKind, Family};
use crate::hypothesis::{PredictorConfig, Spec};
use crate::model::{Mixture, Predictor};

pub fn create_switch_family() -> Family {
    Family {
        argument_kinds: &[
            ArgumentKind::Spec,
            ArgumentKind::Natural(1, u32::MAX as u64),
            ArgumentKind::Spec,
        ],
        required_count: 3,
        ..Family::new("switch", "switch(SPEC, AFTER, SPEC)", |spec, config| {
            let remaining_symbols = spec.get_natural(1).unwrap_or(1);
            Ok(Box::new(Switch { predictors: build_members(spec, config)?, remaining_symbols }))
        })
    }
}

pub fn create_switching_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Spec],
        is_variadic: true,
        ..Family::new("switching", "switching or switching(SPEC, SPEC, …)", |spec, config| {
            if spec.arguments.is_empty() {
                let (short_depth, long_depth) =
                    if config.alphabet_size() <= 8 { (2, 4) } else { (1, 1) };
                let default_spec = format!(
                    "switching(recent(5, categorical), recent(8, ctw({short_depth})), recent(11, ctw({long_depth})))"
                );
                return default_spec.parse::<Spec>()?.build_predictor(config);
            }
            let equal_weight_members =
                build_members(spec, config)?.into_iter().map(|member| (0.0, member));
            Ok(Box::new(Mixture::new(config.alphabet(), equal_weight_members).with_switching()))
        })
    }
}

pub fn create_recent_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Natural(1, 30), ArgumentKind::Spec],
        required_count: 2,
        // Each nesting level would double the number of predictor copies.
        validate: |spec| match spec.collect_nodes()[1..]
            .iter()
            .any(|child| child.family_index == spec.family_index)
        {
            true => Err("one recent cannot hold another".into()),
            false => Ok(()),
        },
        estimate_memory: |spec, config| {
            let config = config.with_max_length(get_window_size(spec));
            3 * spec.child_specs().map(|child| child.estimate_memory(&config)).sum::<usize>()
        },
        ..Family::new("recent", "recent(K, SPEC), to learn from the last 2^K symbols", build_recent)
    }
}

fn get_window_size(spec: &Spec) -> usize {
    1 << spec.get_natural(0).unwrap_or(1)
}

fn build_recent(spec: &Spec, config: &PredictorConfig) -> Result<Box<dyn Predictor>> {
    let prototype = build_members(spec, &config.with_max_length(get_window_size(spec)))?.remove(0);
    let (older, newer, restart_interval) =
        (prototype.clone(), prototype.clone(), get_window_size(spec) / 2);
    Ok(Box::new(SlidingWindow {
        prototype,
        older,
        newer,
        restart_interval,
        remaining_symbols: restart_interval,
    }))
}

fn build_members(spec: &Spec, config: &PredictorConfig) -> Result<Vec<Box<dyn Predictor>>> {
    spec.child_specs().map(|member| member.build_predictor(config)).collect()
}

/// Uses the first predictor for `remaining_symbols` symbols, then the second from its initial
/// state.
#[derive(Clone)]
struct Switch {
    predictors: Vec<Box<dyn Predictor>>,
    remaining_symbols: usize,
}

impl Predictor for Switch {
    fn alphabet(&self) -> Alphabet {
        self.predictors[0].alphabet()
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        self.predictors[usize::from(self.remaining_symbols == 0)]
            .probabilities(candidate, bit_probabilities);
    }

    fn update(&mut self, symbol: Symbol) {
        self.predictors[usize::from(self.remaining_symbols == 0)].update(symbol);
        self.remaining_symbols = self.remaining_symbols.saturating_sub(1);
    }
}

/// A sliding-window learner. A new copy starts every `restart_interval` symbols, and the previous
/// copy predicts.
#[derive(Clone)]
struct SlidingWindow {
    prototype: Box<dyn Predictor>,
    older: Box<dyn Predictor>,
    newer: Box<dyn Predictor>,
    restart_interval: usize,
    remaining_symbols: usize,
}

impl SlidingWindow {
    /// Records that both copies were updated with `symbol_count` symbols, at most
    /// `remaining_symbols`.
    fn advance(&mut self, symbol_count: usize) {
        self.remaining_symbols -= symbol_count;
        if self.remaining_symbols == 0 {
            self.older = std::mem::replace(&mut self.newer, self.prototype.clone());
            self.remaining_symbols = self.restart_interval;
        }
    }
}

impl Predictor for SlidingWindow {
    fn alphabet(&self) -> Alphabet {
        self.prototype.alphabet()
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        self.older.probabilities(candidate, bit_probabilities);
    }

    fn update(&mut self, symbol: Symbol) {
        self.older.update(symbol);
        self.newer.update(symbol);
        self.advance(1);
    }

    fn predict_all(&mut self, mut symbols: &[Symbol], mut bit_probabilities: &mut [f64]) {
        let depth = self.alphabet().depth();
        while !symbols.is_empty() {
            let (chunk, later_symbols) =
                symbols.split_at(self.remaining_symbols.min(symbols.len()));
            let (chunk_probabilities, later_probabilities) =
                bit_probabilities.split_at_mut(chunk.len() * depth);
            // The newer copy's predictions are overwritten.
            self.newer.predict_all(chunk, chunk_probabilities);
            self.older.predict_all(chunk, chunk_probabilities);
            self.advance(chunk.len());
            (symbols, bit_probabilities) = (later_symbols, later_probabilities);
        }
    }
}
