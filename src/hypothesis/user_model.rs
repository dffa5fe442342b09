//! A user's model as a hypothesis and as a code.

use std::fmt;
use std::sync::Arc;

use super::PredictorConfig;
use crate::bits::BitReader;
use crate::code::{Fit, Known, Model, Task};
use crate::error::{Error, Result};
use crate::model::{DistributionAdapter, DistributionModel, Predictor, PredictorFactory, Purpose};

/// A named [`DistributionModel`], for any alphabet of up to [`PredictorConfig::MAX_SYMBOLS`].
///
/// It is a hypothesis in [`Hypotheses::models`](super::Hypotheses::models), and
/// [`Arithmetic`](crate::code::Arithmetic) makes it a code. Results are relative to the model.
///
/// ```
/// use std::sync::Arc;
///
/// use kolmos::Result;
/// use kolmos::data::{Source, Symbol};
/// use kolmos::hypothesis::UserModel;
/// use kolmos::model::{DistributionModel, DistributionPredictor};
/// use kolmos::predict::Forecaster;
///
/// /// Laplace's rule of succession.
/// struct Laplace;
/// struct Counts(Vec<f64>);
///
/// impl DistributionModel for Laplace {
///     fn create_predictor(&self, alphabet_size: usize) -> Result<Box<dyn DistributionPredictor>> {
///         Ok(Box::new(Counts(vec![1.0; alphabet_size])))
///     }
/// }
///
/// impl DistributionPredictor for Counts {
///     fn predict(&mut self, probabilities: &mut Vec<f64>) -> Result<()> {
///         let total: f64 = self.0.iter().sum();
///         probabilities.extend(self.0.iter().map(|count| count / total));
///         Ok(())
///     }
///
///     fn update(&mut self, symbol: Symbol) -> Result<()> {
///         self.0[symbol as usize] += 1.0;
///         Ok(())
///     }
/// }
///
/// let mut forecaster = Forecaster::default();
/// let model = UserModel { name: "laplace".into(), model: Arc::new(Laplace), prior_bits: 8.0 };
/// forecaster.hypotheses.models.push(model);
/// assert_eq!(forecaster.predict_source(&Source::text("0010001"))?.relative_to, ["laplace"]);
/// # Ok::<(), kolmos::Error>(())
/// ```
#[derive(Clone)]
pub struct UserModel {
    /// The name in reports and errors.
    pub name: String,
    /// The source of its predictors.
    pub model: Arc<dyn DistributionModel>,
    /// −log₂ of its prior weight as a hypothesis. As a code, it pays for an opcode instead.
    pub prior_bits: f64,
}

impl UserModel {
    /// Builds a predictor for `config`, which will first learn `given_length` symbols of y.
    pub(super) fn build_predictor(
        &self,
        config: &PredictorConfig,
        purpose: Purpose,
        given_length: usize,
    ) -> Box<dyn Predictor> {
        let factory = PredictorFactory {
            name: self.name.clone(),
            model: self.model.clone(),
            alphabet_size: config.alphabet_size(),
            given_length,
            progress: config.progress().clone(),
        };
        Box::new(DistributionAdapter::new(factory, purpose, config.length()))
    }
}

impl Model for UserModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn fit(&self, task: &Task) -> Result<Option<Fit>> {
        PredictorConfig::new(task.sequence.spelling().clone(), task.sequence.len())
            .map_err(|error| error.with_context(format!("model '{}'", self.name)))?;
        Ok(Some(Fit::new("a user-defined model", |_| {})))
    }

    fn build(&self, known: &Known, length: usize, _: &mut BitReader) -> Result<Box<dyn Predictor>> {
        let config = PredictorConfig::new(known.spelling.clone(), length)
            .map_err(Error::not_a_program)?
            .with_progress(known.progress);
        let given_length = known.given.map_or(0, |given| given.len());
        Ok(self.build_predictor(&config, Purpose::Coding, given_length))
    }
}

impl fmt::Debug for UserModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("UserModel").field("name", &self.name))
            .field("prior_bits", &self.prior_bits)
            .finish_non_exhaustive()
    }
}
