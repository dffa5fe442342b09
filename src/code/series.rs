//! Codes for numeric series: differences, and adaptive linear prediction.

use super::{Effort, Fit, Known, Model, Task};
use crate::bits::{BitReader, BitWriter, Bits};
use crate::data::{Sequence, Spelling};
use crate::error::Result;
use crate::model::{Axis, ForecastMethod, Lattice, Predictor, SeriesPredictor, iter_log_losses};

/// A forecasting method and its candidate orders.
pub struct SeriesModel {
    name: &'static str,
    forecast: fn(usize) -> ForecastMethod,
    orders: &'static [usize],
    min_effort: Effort,
}

/// Finite differences, for random walks and polynomial trends.
pub const DIFFERENCES: SeriesModel = SeriesModel {
    name: "differences",
    forecast: ForecastMethod::Differences,
    orders: &[1, 2, 3, 4],
    min_effort: Effort::Fast,
};

/// Linear prediction, for autoregressions and sums of sinusoids.
pub const LINEAR: SeriesModel = SeriesModel {
    name: "linear",
    forecast: ForecastMethod::Linear,
    orders: &[1, 2, 3, 4, 8, 16, 32, 64],
    min_effort: Effort::Default,
};

/// The window lengths for estimating the error scale: short if volatility clusters, else long.
const SCALE_WINDOWS: [usize; 4] = [32, 8, 128, 1024];

/// Candidates are compared on 1/32 of the sequence, clamped to 1 to 16 times this many symbols.
const MIN_SAMPLE_LENGTH: usize = 2048;

/// The relative gain required of each higher order, which costs time and may overfit.
const ORDER_PENALTY: f64 = 2e-4;

/// The factor by which a sample may overestimate the cost of the whole sequence.
const SAMPLE_ERROR_FACTOR: f64 = 1.25;

/// One predictor of a [`SeriesModel`]: indices into its orders and [`SCALE_WINDOWS`], and the
/// mapping of symbols to values.
#[derive(Clone, Copy)]
struct SeriesParameters {
    order_index: usize,
    window_index: usize,
    axis: Axis,
    lattice: Option<Lattice>,
}

impl SeriesModel {
    /// Returns whether the input is numeric, or bytes that resemble a sampled signal.
    pub fn is_applicable(&self, task: &Task) -> bool {
        match task.known.spelling {
            Spelling::Bytes => task.effort > Effort::Fast && is_smooth(task.sequence.bytes()),
            spelling => {
                task.effort >= self.min_effort
                    && spelling.is_numeric()
                    && spelling.alphabet().depth() > 2
            }
        }
    }

    fn build_predictor(&self, known: &Known, parameters: SeriesParameters) -> Box<dyn Predictor> {
        let forecast = (self.forecast)(self.orders[parameters.order_index]);
        let series = SeriesPredictor::new(
            known.alphabet(),
            forecast,
            SCALE_WINDOWS[parameters.window_index],
        )
        .with_axis(parameters.axis);
        Box::new(parameters.lattice.into_iter().fold(series, SeriesPredictor::with_lattice))
    }

    fn write_parameters(&self, parameters: SeriesParameters, out: &mut BitWriter) {
        out.write_bits(parameters.order_index as u64, self.orders.len().ilog2());
        out.write_bits(parameters.window_index as u64, SCALE_WINDOWS.len().ilog2());
        if let Axis::Floats { max_exponent: magnitude, .. } = parameters.axis {
            out.write_integer(magnitude.into());
        }
        out.write_natural(parameters.lattice.map_or(0, |lattice| lattice.step() - 1));
        parameters
            .lattice
            .iter()
            .for_each(|lattice| out.write_natural(lattice.distance_to_point(0)));
    }

    fn read_parameters(&self, known: &Known, input: &mut BitReader) -> Result<SeriesParameters> {
        let order_index = input.read_bits(self.orders.len().ilog2())? as usize;
        let window_index = input.read_bits(SCALE_WINDOWS.len().ilog2())? as usize;
        let axis = match *known.spelling {
            Spelling::Floats { is_f32: single } => {
                Axis::Floats { single, max_exponent: input.read_integer()? as i16 }
            }
            _ => Axis::from_grid(known.spelling),
        };
        let lattice = match input.read_natural()?.saturating_add(1) {
            1 => None,
            step => Some(Lattice::new(step, input.read_natural()?)),
        };
        Ok(SeriesParameters { order_index, window_index, axis, lattice })
    }

    /// Estimates the bits for `length` symbols, extrapolating from the second half of `sample`.
    fn estimate_bits(mut predictor: Box<dyn Predictor>, sample: &Sequence, length: usize) -> f64 {
        let mut half_losses = [0.0; 2];
        let losses = iter_log_losses(&mut *predictor, sample.iter(), f64::MIN_POSITIVE);
        for (position, loss) in losses.enumerate() {
            half_losses[2 * position / sample.len()] += loss;
        }
        let extrapolation_factor =
            (length - sample.len()) as f64 / (sample.len() / 2).max(1) as f64;
        half_losses[0] + half_losses[1] * (1.0 + extrapolation_factor)
    }
}

/// Returns whether, at evenly spaced positions, adjacent bytes are much closer in value than
/// distant bytes, as in a sampled signal and unlike in text or code. It takes constant time.
fn is_smooth(bytes: &[u8]) -> bool {
    const SAMPLE_COUNT: usize = 128;
    let half_length = bytes.len() / 2;
    let (mut neighbour_distance, mut remote_distance, mut change_count) = (0, 0, 0);
    for position in (0..SAMPLE_COUNT)
        .map(|sample_index| sample_index * bytes.len().saturating_sub(1) / SAMPLE_COUNT)
    {
        let Some(&[current, next]) = bytes.get(position..position + 2) else { return false };
        neighbour_distance += usize::from(current.abs_diff(next));
        remote_distance +=
            usize::from(current.abs_diff(bytes[(position * 7 + half_length) % bytes.len()]));
        change_count += usize::from(current != next);
    }
    half_length >= SAMPLE_COUNT
        && 3 * neighbour_distance < remote_distance
        && 3 * change_count > SAMPLE_COUNT
}

impl Model for SeriesModel {
    fn name(&self) -> &str {
        self.name
    }

    fn fit(&self, task: &Task) -> Result<Option<Fit>> {
        let length = task.sequence.len();
        let sample_length =
            (length / 32).clamp(MIN_SAMPLE_LENGTH, 16 * MIN_SAMPLE_LENGTH).min(length);
        let sample =
            task.sequence.slice((length - sample_length) / 2..(length + sample_length) / 2);
        let evaluate_candidate = |parameters: SeriesParameters| {
            let parameter_bits =
                BitWriter::count_bits(|out| self.write_parameters(parameters, out)).as_f64();
            let data_bits =
                Self::estimate_bits(self.build_predictor(&task.known, parameters), &sample, length);
            (
                parameter_bits + data_bits * (1.0 + ORDER_PENALTY * parameters.order_index as f64),
                parameters,
            )
        };
        let select_best = |best: (f64, SeriesParameters), parameters| {
            let candidate = evaluate_candidate(parameters);
            if candidate.0 < best.0 { candidate } else { best }
        };
        // The order, scale window and lattice are nearly independent, so they are selected in
        // sequence.
        let initial_parameters = SeriesParameters {
            order_index: 0,
            window_index: 0,
            axis: Axis::from_sequence(task.sequence),
            lattice: None,
        };
        let order_indices = (1..self.orders.len())
            .filter(|&order_index| 2 * self.orders[order_index] <= sample_length);
        let best = order_indices
            .map(|order_index| SeriesParameters { order_index, ..initial_parameters })
            .fold(evaluate_candidate(initial_parameters), select_best);
        let best = (1..SCALE_WINDOWS.len())
            .map(|window_index| SeriesParameters { window_index, ..best.1 })
            .fold(best, select_best);
        let lattice = Lattice::detect(&sample)
            .map(|lattice| SeriesParameters { lattice: Some(lattice), ..best.1 });
        let (bits, parameters) = lattice.into_iter().fold(best, select_best);
        let is_noise = sample_length < length
            && bits >= length as f64 * libm::log2(task.sequence.alphabet().size() as f64);
        let is_uncompetitive = *task.known.spelling == Spelling::Bytes
            && task.exceeds_best_length(Bits((bits / SAMPLE_ERROR_FACTOR) as u64));
        if is_noise && task.best_length.is_some() || is_uncompetitive {
            return Ok(None);
        }
        let description = match (self.forecast)(self.orders[parameters.order_index]) {
            ForecastMethod::Differences(order) => {
                format!("a series with small differences of order {order}")
            }
            ForecastMethod::Linear(order) => {
                format!("a series with linear prediction of order {order}")
            }
        };
        Ok(Some(Fit::new(description, |out| self.write_parameters(parameters, out))))
    }

    fn build(&self, known: &Known, _: usize, input: &mut BitReader) -> Result<Box<dyn Predictor>> {
        Ok(self.build_predictor(known, self.read_parameters(known, input)?))
    }

    fn supports_shorter_input(&self) -> bool {
        true
    }
}
