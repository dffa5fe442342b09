//! A cache of predictors primed with y, so that a batch of inputs trains on y only once.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use crate::bits::BitWriter;
use crate::data::Sequence;
use crate::error::Result;
use crate::model::Predictor;

/// The cache capacity: enough for the members that the built-in models typically select.
const MAX_ENTRIES: usize = 12;

/// All inputs that determine a primed predictor.
pub(super) struct CacheKey<'a> {
    pub model: &'a str,
    pub parameters: &'a BitWriter,
    pub length: usize,
    pub given: &'a Sequence,
}

struct CacheEntry {
    model: String,
    parameters: BitWriter,
    length: usize,
    given: Sequence,
    predictor: Box<dyn Predictor>,
}

impl CacheEntry {
    fn matches_key(&self, key: &CacheKey) -> bool {
        (&*self.model, &self.parameters, self.length, &self.given)
            == (key.model, key.parameters, key.length, key.given)
    }
}

/// A cache that affects only run time, never results.
#[derive(Default)]
pub(crate) struct PrimedPredictorCache(Mutex<Vec<Arc<CacheEntry>>>);

impl PrimedPredictorCache {
    /// Returns a clone of the predictor cached for `key`, or else calls `build_predictor`. No lock
    /// is held during that call.
    pub(super) fn get_or_build(
        &self,
        key: &CacheKey,
        build_predictor: impl FnOnce() -> Result<Box<dyn Predictor>>,
    ) -> Result<Box<dyn Predictor>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cached_entry = lock().iter().find(|entry| entry.matches_key(key)).cloned();
        if let Some(entry) = cached_entry {
            return Ok(entry.predictor.clone());
        }
        let (predictor, mut entries) = (build_predictor()?, lock());
        if entries.len() < MAX_ENTRIES && !entries.iter().any(|entry| entry.matches_key(key)) {
            entries.push(Arc::new(CacheEntry {
                model: key.model.into(),
                parameters: key.parameters.clone(),
                length: key.length,
                given: key.given.clone(),
                predictor: predictor.clone(),
            }));
        }
        Ok(predictor)
    }
}

impl fmt::Debug for PrimedPredictorCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrimedPredictorCache").finish_non_exhaustive()
    }
}
