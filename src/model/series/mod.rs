//! Numeric series: a forecast of the next value, and an adaptive distribution of its residual.

mod axis;
mod lattice;
mod least_squares;
mod residuals;

pub use self::axis::Axis;
pub use self::lattice::Lattice;
use self::least_squares::LeastSquares;
use self::residuals::{Edge, ResidualDistribution};
use super::{Predictor, Uniform};
use crate::data::{Alphabet, Decision, Symbol};

/// The forecasting method of a [`SeriesPredictor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForecastMethod {
    /// Assumes that the difference of this order, from 1 to 8, is 0: polynomial extrapolation of
    /// the latest values.
    Differences(usize),
    /// A constant plus a weighted sum of this many latest values, at least 1, refitted online.
    Linear(usize),
}

#[derive(Clone, Debug)]
enum ForecastState {
    /// The latest value's differences of order 0, 1, 2, …
    Differences(Vec<i128>),
    Linear(LeastSquares),
}

/// Predicts symbols as numeric values: those near the forecast are the most probable.
#[derive(Clone, Debug)]
pub struct SeriesPredictor {
    alphabet: Alphabet,
    axis: Axis,
    state: ForecastState,
    residuals: ResidualDistribution,
    /// An optional lattice, and the probability that the next symbol is drawn from it.
    lattice: Option<(Lattice, f64)>,
    sample_count: usize,
    /// The forecast is `anchor + offset`. The integer keeps all 64 bits of a wide symbol.
    anchor: Symbol,
    offset: f64,
}

impl SeriesPredictor {
    /// Creates a predictor that estimates the residual scale from about the last `scale_window`
    /// residuals.
    pub fn new(alphabet: Alphabet, method: ForecastMethod, scale_window: usize) -> Self {
        let (state, warm_up_count) = match method {
            ForecastMethod::Differences(order) => {
                (ForecastState::Differences(vec![0; order.clamp(1, 8)]), order.clamp(1, 8))
            }
            ForecastMethod::Linear(order) => {
                (ForecastState::Linear(LeastSquares::new(order.max(1))), 1)
            }
        };
        let residuals =
            ResidualDistribution::new(alphabet.size() as f64, scale_window, warm_up_count);
        Self {
            alphabet,
            axis: Axis::Uniform,
            state,
            residuals,
            lattice: None,
            sample_count: 0,
            anchor: alphabet.max_symbol() / 2,
            offset: 0.0,
        }
    }

    /// Sets the `axis` that maps symbols to values.
    pub fn with_axis(self, axis: Axis) -> Self {
        Self { axis, ..self }
    }

    /// Sets a `lattice` that most symbols lie on. The predictor learns the fraction that do.
    pub fn with_lattice(self, lattice: Lattice) -> Self {
        Self { lattice: Some((lattice, 0.75)), ..self }
    }

    /// Calls `visit` with the low, middle and high edges of each decision on the path to
    /// `candidate`, until it returns false. `compute_boundary` returns the residual at the boundary
    /// between a symbol and the one below, or above the last symbol for `None`.
    #[inline]
    fn visit_decisions(
        &self,
        candidate: Symbol,
        compute_boundary: impl Fn(Option<Symbol>) -> f64,
        mut visit: impl FnMut(Decision, [Edge; 3]) -> bool,
    ) {
        let compute_edge = |symbol| self.residuals.compute_edge(compute_boundary(symbol));
        let (mut low, mut high) = (compute_edge(Some(0)), compute_edge(None));
        for step in self.alphabet.path(candidate) {
            let middle = compute_edge(Some(
                self.alphabet.prefix(candidate, step.level) | self.alphabet.place(step.level),
            ));
            if !visit(step, [low, middle, high]) {
                return;
            }
            *(if step.bit { &mut low } else { &mut high }) = middle;
        }
    }

    /// Returns the position with the [index](Axis::to_index) `index`, minus the forecast.
    #[inline]
    fn compute_residual(&self, index: Symbol) -> f64 {
        self.axis.compute_difference(index, self.anchor) - self.offset
    }
}

impl Predictor for SeriesPredictor {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// Each decision bisects an interval of symbols, and each half gets its mass under the residual
    /// distribution.
    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        /// The minimum probability of either bit value, which guards against rounding in the far
        /// tails.
        const MIN_PROBABILITY: f64 = 1e-10;
        let last = self.axis.to_index(self.alphabet.max_symbol());
        let compute_p_one = |[below, above]: [f64; 2]| {
            (above / (below + above)).clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY)
        };
        let compute_masses = |[low, middle, high]: [Edge; 3]| {
            [low.compute_mass_to(middle), middle.compute_mass_to(high)]
        };
        let compute_symbol_boundary = |symbol: Option<Symbol>| {
            symbol.map_or(self.compute_residual(last) + 0.5, |symbol| {
                let half_width = if self.axis.shares_position(symbol) { 0.0 } else { 0.5 };
                self.compute_residual(self.axis.to_index(symbol)) - half_width
            })
        };
        Uniform(self.alphabet).probabilities(candidate, bit_probabilities);
        if self.sample_count == 0 {
            return;
        }
        let Some((lattice, lattice_probability)) = self.lattice else {
            return self.visit_decisions(candidate, compute_symbol_boundary, |step, edges| {
                let is_nonuniform = step.level < self.axis.first_uniform_level()
                    || !edges[0].is_in_same_bin(edges[2]);
                if is_nonuniform {
                    bit_probabilities[step.level] = compute_p_one(compute_masses(edges));
                }
                is_nonuniform
            });
        };
        // Each lattice point gets the mass of the values that are nearest to it.
        let compute_lattice_boundary = |symbol: Option<Symbol>| {
            let index = symbol.map(|symbol| self.axis.to_index(symbol));
            let start = index.map_or(u128::from(last) + 1, u128::from);
            let distance = index.map_or(lattice.distance_to_next_point(last) - 1, |index| {
                lattice.distance_to_point(index)
            });
            if distance == 0 && symbol.is_some_and(|symbol| self.axis.shares_position(symbol)) {
                return compute_symbol_boundary(symbol);
            }
            let point = Symbol::try_from(start + u128::from(distance)).unwrap_or(Symbol::MAX);
            self.compute_residual(point) - lattice.step() as f64 / 2.0
        };
        let mut lattice_masses = [[0.0; 2]; Alphabet::MAX_DEPTH];
        self.visit_decisions(candidate, compute_lattice_boundary, |step, edges| {
            lattice_masses[step.level] = compute_masses(edges);
            true
        });
        self.visit_decisions(candidate, compute_symbol_boundary, |step, edges| {
            let (on_lattice, off_lattice) = (lattice_masses[step.level], compute_masses(edges));
            bit_probabilities[step.level] = compute_p_one([0, 1].map(|branch| {
                lattice_probability * on_lattice[branch]
                    + (1.0 - lattice_probability) * off_lattice[branch]
            }));
            true
        });
    }

    fn update(&mut self, symbol: Symbol) {
        let index = self.axis.to_index(symbol);
        let residual = self.compute_residual(index);
        self.residuals.update(residual);
        if let Some((lattice, lattice_probability)) = &mut self.lattice {
            *lattice_probability += (f64::from(lattice.distance_to_point(index) == 0)
                - *lattice_probability)
                / (self.sample_count + 3) as f64;
        }
        let last = self.axis.to_index(self.alphabet.max_symbol());
        match &mut self.state {
            ForecastState::Differences(differences) => {
                let mut next = i128::from(index);
                for difference in differences.iter_mut().take(self.sample_count + 1) {
                    next -= std::mem::replace(difference, next);
                }
                self.anchor = differences.iter().sum::<i128>().clamp(0, last.into()) as Symbol;
            }
            ForecastState::Linear(regression) => {
                if self.sample_count > 0 {
                    regression.update(
                        self.axis.compute_difference(index, self.anchor),
                        self.residuals.estimate_noise_scale(residual),
                    );
                }
                self.anchor = index;
                self.offset = regression.predict_difference().clamp(
                    self.axis.compute_difference(0, index),
                    self.axis.compute_difference(last, index),
                );
            }
        }
        self.sample_count += 1;
    }
}
