//! Ctrl-C, which ends the process between writes and never within one.

use std::sync::{Arc, OnceLock};
use std::thread;

use nix::sys::signal::{SigSet, Signal, raise};

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::report::finish_writes;

/// The work that the first Ctrl-C stops, if it has something to report then.
pub type StopHandle = Arc<OnceLock<Progress>>;

/// Handles Ctrl-C on a dedicated thread. Call it before any other thread starts.
pub fn install_handler(stop_handle: StopHandle) -> Result<()> {
    let interrupt = SigSet::from(Signal::SIGINT);
    // With SIGXFSZ blocked, a write past the quota fails as it does on a full disk.
    (interrupt | Signal::SIGXFSZ).thread_block().map_err(Error::internal)?;
    let handle_signals = move || -> nix::Result<()> {
        loop {
            interrupt.wait()?;
            if let Some(progress) =
                stop_handle.get().filter(|progress| progress.check_interrupted().is_ok())
            {
                progress.stop();
                continue;
            }
            // A second Ctrl-C must get through, as a write to a full pipe may never end.
            interrupt.thread_unblock()?;
            let _write_lock = finish_writes();
            raise(Signal::SIGINT)?;
            // Only a process that was started with Ctrl-C ignored gets here.
            interrupt.thread_block()?;
        }
    };
    thread::Builder::new().spawn(handle_signals).map(drop).map_err(Error::io("starting a thread"))
}
