//! Output files that are written atomically, and never replace an input or a user's other data.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use tempfile::NamedTempFile;

use super::output_kind::OutputKind;
use crate::data::Source;
use crate::error::{Error, Result};

/// The number of bytes at each end of an existing file by which its kind is recognised.
const SIGNATURE_BYTES: u64 = 4096;

/// Each write in progress holds a read guard on this lock.
static WRITE_LOCK: RwLock<()> = RwLock::new(());

/// Runs `write` to completion, even if [`finish_writes`] is called concurrently.
pub(super) fn run_guarded_write<T>(write: impl FnOnce() -> T) -> T {
    let _guard = WRITE_LOCK.read();
    write()
}

/// Waits for the writes in progress, and blocks new ones until the returned guard is dropped.
pub(crate) fn finish_writes() -> impl Sized {
    WRITE_LOCK.write().unwrap_or_else(PoisonError::into_inner)
}

/// A validated output path. Create it before long-running work, so that an invalid path fails
/// early.
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    destination: Destination,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Destination {
    /// A file that is created or replaced in one step.
    Regular,
    /// A pipe, a character device or an inherited descriptor, which is appended to.
    Stream,
    /// Standard output and standard error are written where they stand, whatever they lead to.
    Stdout,
    Stderr,
}

/// Returns the device and inode numbers, which are the same for all links to a file.
fn get_file_id(metadata: io::Result<fs::Metadata>) -> Option<(u64, u64)> {
    metadata.ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

fn get_stream_id(stream: impl AsFd) -> Option<(u64, u64)> {
    get_file_id(stream.as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).metadata()))
}

impl OutputFile {
    /// Checks that `path` can take output of `kind`, without modifying it. `-` is standard output.
    ///
    /// An existing file must not be one of `inputs`, and must be empty or of that kind already.
    pub fn try_new<'a>(
        path: &Path,
        kind: OutputKind,
        inputs: impl IntoIterator<Item = &'a Source>,
    ) -> Result<Self> {
        let destination = find_destination(path, kind, inputs)
            .map_err(|error| error.with_context(path.display().to_string()))?;
        if destination != Destination::Regular {
            return Ok(Self { path: path.into(), destination });
        }
        let file = Self { path: resolve_links(path)?, destination };
        run_guarded_write(|| file.create_temp_file().map(drop))
            .map_err(Error::io(path.display()))?;
        Ok(file)
    }

    /// Fails if two of `files` are the same regular file, so that one output would be lost.
    pub fn check_distinct<'a>(files: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let mut paths = Vec::new();
        for file in files.into_iter().filter(|file| file.destination == Destination::Regular) {
            if paths.contains(&&file.path) {
                let message = "two outputs would be written to this file; give each its own path";
                return Err(Error::invalid(message).with_context(file.path.display().to_string()));
            }
            paths.push(&file.path);
        }
        Ok(())
    }

    /// Returns the file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns whether the output goes to a pipe, a device or a standard stream.
    pub(super) fn is_stream(&self) -> bool {
        self.destination != Destination::Regular
    }

    /// Atomically replaces a file's contents with `bytes`, or appends them to a stream.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|writer| writer.write_all(bytes))
    }

    /// Like [`write`](Self::write), with the bytes that `write` produces.
    pub fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let write_buffered = |writer: &mut dyn Write| {
            let mut writer = BufWriter::new(writer);
            write(&mut writer).and_then(|()| writer.flush())
        };
        let result = run_guarded_write(|| match self.destination {
            Destination::Stdout => write_buffered(&mut io::stdout()),
            Destination::Stderr => write_buffered(&mut io::stderr()),
            Destination::Stream => {
                write_buffered(&mut File::options().append(true).open(&self.path)?)
            }
            Destination::Regular => {
                let mut temp_file = self.create_temp_file()?;
                // Writing through the `File` keeps the temporary path out of error messages.
                write_buffered(temp_file.as_file_mut())?;
                temp_file.as_file().sync_all()?;
                Ok(temp_file.persist(&self.path).map(drop)?)
            }
        });
        result.map_err(Error::io(self.path.display()))
    }

    fn create_temp_file(&self) -> io::Result<NamedTempFile> {
        let permissions = fs::metadata(&self.path)
            .map_or(Permissions::from_mode(0o666), |metadata| metadata.permissions());
        let directory = self.path.parent().expect("the path is absolute and names a file");
        tempfile::Builder::new().permissions(permissions).tempfile_in(directory)
    }
}

/// Returns the absolute path without symbolic links of a file that need not exist.
fn resolve_links(path: &Path) -> Result<PathBuf> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let resolve_parent = || {
        let directory = fs::canonicalize(parent.unwrap_or(".".as_ref())).ok()?;
        directory.is_dir().then_some(directory.join(path.file_name()?))
    };
    fs::canonicalize(path).ok().or_else(resolve_parent).ok_or_else(|| {
        let message = "its parent directory does not exist; create it first";
        Error::invalid(message).with_context(path.display().to_string())
    })
}

fn find_destination<'a>(
    path: &Path,
    kind: OutputKind,
    inputs: impl IntoIterator<Item = &'a Source>,
) -> Result<Destination> {
    if path == Path::new("-") {
        return Ok(Destination::Stdout);
    }
    let Ok(metadata) = fs::metadata(path) else { return Ok(Destination::Regular) };
    let (file_id, file_type) = (Some((metadata.dev(), metadata.ino())), metadata.file_type());
    let is_same_file = |input: &Source| match input {
        Source::File(input) => get_file_id(fs::metadata(input)) == file_id,
        Source::Stdin => get_stream_id(io::stdin()) == file_id,
        _ => false,
    };
    let reject = |cause: &str| Err(Error::invalid(format!("{cause}; choose another path")));
    if !file_type.is_char_device() && inputs.into_iter().any(is_same_file) {
        reject("this is an input, and would be overwritten")
    } else if get_stream_id(io::stdout()) == file_id {
        Ok(Destination::Stdout)
    } else if get_stream_id(io::stderr()) == file_id {
        Ok(Destination::Stderr)
    } else if file_type.is_fifo() || file_type.is_char_device() || path.starts_with("/dev/fd") {
        Ok(Destination::Stream)
    } else if !file_type.is_file() {
        reject("this is not a regular file")
    } else if metadata.permissions().readonly() {
        reject("this file is read-only")
    } else if is_replaceable(path, metadata.len(), kind).map_err(Error::io(path.display()))? {
        Ok(Destination::Regular)
    } else {
        reject(&format!("this file exists and is not {}, so it is not replaced", kind.describe()))
    }
}

/// Returns whether the file at `path`, of `size` bytes, is empty or of `kind`.
fn is_replaceable(path: &Path, size: u64, kind: OutputKind) -> io::Result<bool> {
    let (file, length) = (File::open(path)?, size.min(SIGNATURE_BYTES));
    let (mut head, mut tail) = (vec![0; length as usize], vec![0; length as usize]);
    file.read_exact_at(&mut head, 0)?;
    file.read_exact_at(&mut tail, size - length)?;
    Ok(size == 0 || kind.matches(&head, &tail))
}
