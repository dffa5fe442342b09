//! Progress reporting and cancellation from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Shared counters of completed and total steps. Clones share the counters.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<ProgressState>);

#[derive(Debug, Default)]
struct ProgressState {
    completed_steps: AtomicU64,
    total_steps: AtomicU64,
    is_stopped: AtomicBool,
    /// For a child: the handle that holds the counters, and whose cancellation it inherits.
    parent: Option<Progress>,
}

impl Progress {
    /// Returns the completed and total step counts. The total grows as stages start.
    pub fn step_counts(&self) -> (u64, u64) {
        let root = self.root_state();
        (root.completed_steps.load(Relaxed), root.total_steps.load(Relaxed))
    }

    /// Requests cancellation: the operation soon returns [`Error::Interrupted`].
    pub fn stop(&self) {
        self.0.is_stopped.store(true, Relaxed);
    }

    /// Returns [`Error::Interrupted`] if [`stop`](Self::stop) has been called.
    pub fn check_interrupted(&self) -> Result<()> {
        if self.0.is_stopped.load(Relaxed) {
            return Err(Error::Interrupted);
        }
        self.0.parent.as_ref().map_or(Ok(()), Self::check_interrupted)
    }

    /// Starts a stage, and adds `step_count` to the total.
    pub fn start_stage(&self, step_count: u64) -> Stage<'_> {
        self.root_state().total_steps.fetch_add(step_count, Relaxed);
        Stage { progress: self, remaining_steps: AtomicU64::new(step_count) }
    }

    /// Creates a handle for part of the operation, which can be stopped without stopping the rest.
    pub(crate) fn create_child(&self) -> Self {
        Self(Arc::new(ProgressState { parent: Some(self.clone()), ..ProgressState::default() }))
    }

    /// Runs two jobs in parallel. If one fails, stops this handle, which interrupts the other, and
    /// returns that failure.
    pub(crate) fn try_join<A: Send, B: Send>(
        &self,
        first_job: impl FnOnce() -> Result<A> + Send,
        second_job: impl FnOnce() -> Result<B> + Send,
    ) -> Result<(A, B)> {
        let stop = |_: &Error| self.stop();
        match rayon::join(|| first_job().inspect_err(stop), || second_job().inspect_err(stop)) {
            (Err(Error::Interrupted), Err(error)) => Err(error),
            (first, second) => Ok((first?, second?)),
        }
    }

    fn root_state(&self) -> &ProgressState {
        self.0.parent.as_ref().map_or(&self.0, Self::root_state)
    }
}

/// A stage of an operation. Dropping it subtracts its remaining steps from the total.
#[derive(Debug)]
pub struct Stage<'a> {
    progress: &'a Progress,
    remaining_steps: AtomicU64,
}

impl Stage<'_> {
    /// Records `step_count` steps as completed, and fails if cancellation was requested.
    pub fn advance(&self, step_count: u64) -> Result<()> {
        self.progress
            .root_state()
            .completed_steps
            .fetch_add(self.consume_steps(step_count), Relaxed);
        self.progress.check_interrupted()
    }

    /// Subtracts `step_count` steps that will be skipped, or that another stage will count.
    pub fn cancel_steps(&self, step_count: u64) {
        self.progress.root_state().total_steps.fetch_sub(self.consume_steps(step_count), Relaxed);
    }

    fn consume_steps(&self, step_count: u64) -> u64 {
        self.remaining_steps
            .update(Relaxed, Relaxed, |remaining_steps| remaining_steps.saturating_sub(step_count))
            .min(step_count)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.cancel_steps(u64::MAX);
    }
}
