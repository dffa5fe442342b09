//! Measures CPU and wall-clock time.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// Elapsed CPU and wall-clock time.
pub struct Timing {
    pub cpu: Duration,
    pub wall: Duration,
}

/// Returns the user and system time of all threads, and of the child processes that have been
/// waited for.
fn read_cpu_time() -> Duration {
    let microseconds = [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN].map(|who| {
        let usage = getrusage(who).expect("getrusage succeeds for the calling process");
        (usage.user_time() + usage.system_time()).num_microseconds().unsigned_abs()
    });
    Duration::from_micros(microseconds.iter().sum())
}

/// Runs and times `work`. The CPU clock is process-wide, so a mutex serialises the calls.
pub fn measure_time<T>(work: impl FnOnce() -> T) -> (T, Timing) {
    static TIMING_LOCK: Mutex<()> = Mutex::new(());
    let _guard = TIMING_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let (cpu_start, wall_start) = (read_cpu_time(), Instant::now());
    let result = work();
    (result, Timing { wall: wall_start.elapsed(), cpu: read_cpu_time().saturating_sub(cpu_start) })
}
