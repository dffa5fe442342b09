//! Runs one command on a temporary file, with a timeout and output size limits.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use super::group::ProcessGroup;
use crate::error::{Error, Result};
use crate::message::{Message, Parameter, message};
use crate::progress::Progress;

const INPUT_PLACEHOLDER: &str = "{in}";
const OUTPUT_PLACEHOLDER: &str = "{out}";

/// The maximum size of a command's diagnostic output.
const MAX_LOG_BYTES: u64 = 64 << 20;

/// The modification time of every input file, 1 January 2000. Some formats store it.
const INPUT_MODIFIED_TIME: Duration = Duration::from_secs(946_684_800);

/// A command line with placeholders.
#[derive(Clone, Debug)]
pub struct CommandTemplate {
    pub text: String,
    pub program: PathBuf,
    arguments: Vec<String>,
}

/// The input and resource limits for one run of a command.
pub struct Job<'a> {
    pub input: &'a [u8],
    /// The names of the input file and the output file.
    pub file_names: [&'a str; 2],
    pub max_output_bytes: u64,
    pub timeout: Duration,
    pub progress: &'a Progress,
}

impl CommandTemplate {
    pub fn parse(text: &str) -> Result<Self> {
        let invalid_command_error = |message: &str| Error::invalid(format!("`{text}` {message}"));
        let words = shlex::split(text)
            .ok_or_else(|| invalid_command_error("has a quote that is not closed"))?;
        let (program, arguments) =
            words.split_first().ok_or_else(|| invalid_command_error("contains no command"))?;
        if arguments.iter().any(|word| ["|", "<", ">", "&&", "||", ";"].contains(&word.as_str())) {
            return Err(invalid_command_error(
                "needs a shell, and none is used; write it as sh -c '…'",
            ));
        }
        let program = find_program(program).ok_or_else(|| {
            invalid_command_error("starts with no program that can be run; check its path")
        })?;
        Ok(Self { text: text.into(), program, arguments: arguments.to_vec() })
    }

    /// Runs the command and returns its output. Exceeding the timeout or a size limit is an
    /// [`Error::Limit`], and any other failure of the command an [`Error::Invalid`].
    pub fn run(&self, job: &Job) -> Result<Vec<u8>> {
        let io_error = || Error::io(format!("running `{}`", self.text));
        let text = &self.text;
        let fail_with = |cause: String| Err(Error::invalid(format!("`{text}` {cause}")));
        let stop_at_limit = |cause: Message| Err(Error::limit(message!("`{text}` {}", cause)));
        let temp_directory =
            tempfile::Builder::new().prefix("kolmos-").tempdir().map_err(io_error())?;
        let log_file = tempfile::tempfile().map_err(io_error())?;
        let mut command =
            self.prepare_command(job, temp_directory.path(), &log_file).map_err(io_error())?;
        let output_path = temp_directory.path().join(job.file_names[1]);

        let mut group = ProcessGroup::new(temp_directory.path()).map_err(io_error())?;
        let child = group.spawn(&mut command).map_err(io_error())?;
        let start_time = Instant::now();
        let status = loop {
            let status = child.try_wait().map_err(io_error())?;
            if fs::metadata(&output_path)
                .is_ok_and(|metadata| metadata.len() > job.max_output_bytes)
            {
                return stop_at_limit("exceeded the output size limit, and was stopped".into());
            }
            if log_file.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES) {
                return stop_at_limit("wrote over 64 MiB of messages, and was stopped".into());
            }
            if let Some(status) = status {
                break status;
            }
            if start_time.elapsed() > job.timeout {
                let timeout_seconds = job.timeout.as_secs_f64();
                return stop_at_limit(message!(
                    "was stopped after {timeout_seconds} s; {} allows more",
                    Parameter::new("time_limit")
                ));
            }
            job.progress.check_interrupted()?;
            // Poll frequently at first, to keep the latency of fast commands low.
            thread::sleep(Duration::from_millis(20).min(start_time.elapsed() / 8));
        };
        drop(group);

        if !status.success() {
            return fail_with(format!(
                "failed ({status}){}",
                read_last_log_line(log_file).map_err(io_error())?
            ));
        }
        if !output_path.is_file() {
            return fail_with(format!("created no file at {OUTPUT_PLACEHOLDER}"));
        }
        fs::read(output_path).map_err(io_error())
    }

    /// Writes the input file into `directory`, and builds the command to run there.
    fn prepare_command(&self, job: &Job, directory: &Path, log_file: &File) -> io::Result<Command> {
        let [input_path, output_path] = job.file_names.map(|name| directory.join(name));
        let mut file = File::create(&input_path)?;
        file.write_all(job.input)?;
        file.set_modified(SystemTime::UNIX_EPOCH + INPUT_MODIFIED_TIME)?;

        let has_placeholder =
            |placeholder| self.arguments.iter().any(|word| word.contains(placeholder));
        let mut command = Command::new(&self.program);
        command
            .args(self.arguments.iter().map(|word| expand_argument(word, job.file_names)))
            .current_dir(directory)
            .envs([("TMPDIR", directory), ("PWD", directory)])
            .stdin(if has_placeholder(INPUT_PLACEHOLDER) {
                Stdio::null()
            } else {
                File::open(input_path)?.into()
            })
            .stdout(if has_placeholder(OUTPUT_PLACEHOLDER) {
                log_file.try_clone()?
            } else {
                File::create(output_path)?
            })
            .stderr(log_file.try_clone()?);
        Ok(command)
    }
}

/// Substitutes the placeholders in `word`. The command runs in another directory, so a path such as
/// `pack.py` or `./model` is made absolute; a bare word such as `a` is not, even if that file
/// exists.
fn expand_argument(word: &str, [input_name, output_name]: [&str; 2]) -> OsString {
    match path::absolute(word) {
        Ok(path) if word.contains(['.', '/']) && path.is_file() => path.into(),
        _ => word
            .replace(INPUT_PLACEHOLDER, input_name)
            .replace(OUTPUT_PLACEHOLDER, output_name)
            .into(),
    }
}

/// Returns the executable file that a shell would run for `name`.
fn find_program(name: &str) -> Option<PathBuf> {
    let search_path = if name.contains('/') { OsString::new() } else { env::var_os("PATH")? };
    let is_executable =
        |metadata: fs::Metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0;
    env::split_paths(&search_path)
        .filter_map(|directory| path::absolute(directory.join(name)).ok())
        .find(|path| fs::metadata(path).is_ok_and(is_executable))
}

/// Returns the last line of `log_file` prefixed with a colon, or an empty string.
fn read_last_log_line(mut log_file: File) -> io::Result<String> {
    const TAIL_BYTES: u64 = 300;
    log_file.seek(SeekFrom::Start(log_file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::new();
    log_file.take(TAIL_BYTES).read_to_end(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    Ok(tail.trim().lines().last().map(|line| format!(": {line}")).unwrap_or_default())
}
