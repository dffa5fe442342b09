//! Parallel execution of independent jobs, with results in input order.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::ThreadPoolBuilder;

use crate::error::{Result, check_limits};

/// Idle threads poll all others for work, so a far larger pool takes minutes to start.
const MAX_THREADS: usize = 1024;

/// Returns the builder of a pool with `thread_count` threads, or else with one for each core.
pub(crate) fn configure_thread_pool(thread_count: Option<usize>) -> Result<ThreadPoolBuilder> {
    thread_count.map_or(Ok(()), |count| check_limits("threads", count, 1..=MAX_THREADS))?;
    Ok(ThreadPoolBuilder::new().num_threads(thread_count.unwrap_or(0)))
}

/// Passes `process(item)` to `emit` for each item, in order and as early as possible, until `emit`
/// fails.
///
/// Unlike with a parallel iterator, a thread never starts a second item while it is blocked in its
/// first, so memory is bounded by one item per thread.
pub(crate) fn for_each_in_order<T: Sync, R: Send>(
    items: &[T],
    process: impl Fn(&T) -> R + Sync,
    mut emit: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    if let [single_item] = items {
        return emit(process(single_item));
    }
    let next_index = AtomicUsize::new(0);
    let output_state = Mutex::new((0, VecDeque::new(), emit));
    let run_worker = || loop {
        let index = next_index.fetch_add(1, Relaxed);
        let Some(item) = items.get(index) else { return Ok(()) };
        let result = process(item);
        let (emitted_count, pending_results, emit) =
            &mut *output_state.lock().expect("no thread panics here");
        let offset = index - *emitted_count;
        pending_results.resize_with(pending_results.len().max(offset + 1), || None);
        pending_results[offset] = Some(result);
        while let Some(result) = pending_results.front_mut().and_then(Option::take) {
            // After an error the front stays `None`, so no later result is emitted.
            emit(result).inspect_err(|_| next_index.store(items.len(), Relaxed))?;
            pending_results.pop_front();
            *emitted_count += 1;
        }
    };
    run_on_every_thread(&run_worker)
}

/// Returns the first error of `run_worker`. Not generic, so that `broadcast` is compiled once.
fn run_on_every_thread(run_worker: &(dyn Fn() -> Result<()> + Sync)) -> Result<()> {
    rayon::broadcast(|_| run_worker()).into_iter().collect()
}
