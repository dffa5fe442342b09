//! A process group that does not outlive its owner.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// Waits for its standard input to close, which happens only if kolmos terminates, then cleans up.
/// Ctrl-C does not reach another process group, and a library must not install a signal handler.
const WATCHDOG_SCRIPT: &str = r#"trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0"#;

/// A command and its descendant processes. Dropping the group kills them.
pub struct ProcessGroup {
    /// The group leader. While it is unreaped, the group ID cannot be reused by another process.
    watchdog: Child,
    command_process: Option<Child>,
}

impl ProcessGroup {
    /// Creates an empty group, which removes `temp_directory` if kolmos terminates.
    pub fn new(temp_directory: &Path) -> io::Result<Self> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG_SCRIPT, "kolmos-guard"]).arg(temp_directory).process_group(0);
        watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { watchdog: watchdog.spawn()?, command_process: None })
    }

    /// Spawns the group's single command.
    pub fn spawn(&mut self, command: &mut Command) -> io::Result<&mut Child> {
        Ok(self
            .command_process
            .insert(command.process_group(self.watchdog.id().cast_signed()).spawn()?))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        for child in self.command_process.iter_mut().chain([&mut self.watchdog]) {
            // The command may lead its own group, as `timeout` does. Once it is reaped, its ID may
            // be reused. These calls fail only if the processes have already exited.
            if let Ok(None) = child.try_wait() {
                let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
                let _ = child.kill().and_then(|()| child.wait());
            }
        }
    }
}
