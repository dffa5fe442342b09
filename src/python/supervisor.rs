//! Runs work on Rust's threads. Meanwhile the calling thread releases the interpreter, and wakes
//! only for signals and to call the executor.

use std::cell::Cell;
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{mem, process, thread};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use rayon::{ThreadBuilder, ThreadPool};

use super::errors::catch_panic;
use crate::api::Executor;
use crate::error::{Error, Result};
use crate::parallel::configure_thread_pool;
use crate::progress::Progress;

/// The maximum time for which Ctrl-C goes unnoticed.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The stack size of the command's main thread.
const STACK_BYTES: usize = 8 << 20;

enum Event<T> {
    Submit(Vec<u8>),
    Receive(Sender<Vec<u8>>),
    Done(Result<T>),
}

/// A Python executor.
pub struct Remote<'py> {
    /// Takes a tile and returns a future of its result.
    pub submit: Bound<'py, PyAny>,
    pub max_pending: Option<NonZeroUsize>,
}

/// Forwards tiles to the calling thread. A closed channel means that the caller was interrupted.
struct ChannelExecutor<T> {
    events: Sender<Event<T>>,
    max_pending: Option<NonZeroUsize>,
}

impl<T: Send> Executor for ChannelExecutor<T> {
    fn max_pending(&self) -> Option<NonZeroUsize> {
        self.max_pending
    }

    fn submit(&self, tile: Vec<u8>) -> Result<()> {
        self.events.send(Event::Submit(tile)).map_err(|_| Error::Interrupted)
    }

    fn receive(&self) -> Result<Vec<u8>> {
        let (sender, receiver) = mpsc::channel();
        self.events.send(Event::Receive(sender)).map_err(|_| Error::Interrupted)?;
        receiver.recv().map_err(|_| Error::Interrupted)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PoolConfig {
    /// By default, one for each core.
    pub thread_count: Option<usize>,
    /// Whether the work calls Python objects.
    pub has_callbacks: bool,
}

/// The threads of one calling thread. Rayon's global pool would make callers wait for each other,
/// and would be missing after a fork.
struct Pool {
    process_id: u32,
    config: PoolConfig,
    threads: ThreadPool,
}

thread_local!(static IDLE_POOL: Cell<Option<Pool>> = const { Cell::new(None) });

impl Pool {
    fn acquire(config: PoolConfig) -> Result<Self> {
        match IDLE_POOL.take() {
            Some(pool) if pool.process_id != process::id() => mem::forget(pool),
            Some(pool) if pool.config == config => return Ok(pool),
            _ => {}
        }
        let spawn_worker = |worker: ThreadBuilder| {
            let run_worker = move || match config.has_callbacks {
                // This keeps one interpreter state for the thread, instead of one for each callback.
                true => Python::attach(|py| py.detach(|| worker.run())),
                false => worker.run(),
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn(run_worker).map(drop)
        };
        // Callbacks on several threads would contend for the interpreter lock.
        let thread_count = config.thread_count.or(config.has_callbacks.then_some(1));
        let threads = configure_thread_pool(thread_count)?.spawn_handler(spawn_worker).build();
        Ok(Self { process_id: process::id(), config, threads: threads.map_err(Error::internal)? })
    }
}

/// Returns the result of `work`, which is given an executor if there is a `remote`. An exception
/// stops `progress` and is raised at once.
pub fn supervise<T: Send + 'static>(
    py: Python<'_>,
    config: PoolConfig,
    progress: &Progress,
    remote: Option<Remote<'_>>,
    work: impl FnOnce(Option<Arc<dyn Executor>>) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (pool, (sender, events)) = (Pool::acquire(config)?, mpsc::channel());
    let executor = remote.as_ref().map(|remote| {
        Arc::new(ChannelExecutor { events: sender.clone(), max_pending: remote.max_pending }) as _
    });
    pool.threads.spawn(move || drop(sender.send(Event::Done(catch_panic(|| work(executor))))));
    let mut futures = VecDeque::new();
    let result = handle_events(py, events, remote.as_ref(), &mut futures);
    match result {
        Ok(_) => IDLE_POOL.set(Some(pool)),
        Err(_) => progress.stop(),
    }
    // A future that fails to cancel must not hide the first exception.
    futures.iter().for_each(|future| drop(future.call_method0("cancel")));
    result
}

fn handle_events<'py, T: Send>(
    py: Python<'py>,
    mut events: Receiver<Event<T>>,
    remote: Option<&Remote<'py>>,
    futures: &mut VecDeque<Bound<'py, PyAny>>,
) -> PyResult<T> {
    loop {
        let events = &mut events;
        let event = py.detach(move || events.recv_timeout(SIGNAL_POLL_INTERVAL));
        py.check_signals()?;
        match (event, remote) {
            (Ok(Event::Done(result)), _) => return Ok(result?),
            (Ok(Event::Submit(tile)), Some(remote)) => {
                futures.push_back(remote.submit.call1((PyBytes::new(py, &tile),))?);
            }
            (Ok(Event::Receive(reply)), _) if !futures.is_empty() => {
                let result: PyBackedBytes = futures[0].call_method0("result")?.extract()?;
                futures.pop_front();
                reply.send(result.to_vec()).map_err(Error::internal)?;
            }
            _ => {}
        }
    }
}
