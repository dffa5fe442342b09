//! Access to the bytes of files, directories and standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::SystemTime;

use walkdir::WalkDir;

use super::text::convert_to_utf8;
use crate::data::{MAX_BYTES, Source};
use crate::error::{Error, Result};

impl Source {
    /// Like [`from_path`](Self::from_path), but expands a directory recursively to its files, in
    /// sorted order.
    pub fn expand_path(path: &Path) -> Vec<Result<Self>> {
        let source = Self::from_path(path);
        if source == Self::Stdin || !path.is_dir() {
            return vec![Ok(source)];
        }
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let files: Vec<_> = entries
            .filter_map(|entry| match entry {
                Ok(entry) => entry.file_type().is_file().then(|| Ok(Self::File(entry.into_path()))),
                Err(error) => Some(Err(Error::invalid(error.to_string()))),
            })
            .collect();
        if files.is_empty() {
            return vec![Err(Error::invalid(format!(
                "{}: the directory contains no files",
                path.display()
            )))];
        }
        files
    }

    /// Returns the size in bytes, or 0 if it is unknown before reading.
    pub fn size_hint(&self) -> u64 {
        match self {
            Self::File(path) => fs::metadata(path).map_or(0, |metadata| metadata.len()),
            Self::Stdin => 0,
            Self::Memory { bytes, .. } => bytes.len() as u64,
            Self::Array { array, .. } => array.byte_count() as u64,
            Self::Table { table, .. } => table.byte_count() as u64,
        }
    }

    /// Opens a reader with no size limit. Reads fail if the file is modified meanwhile. An array or
    /// a table has no bytes to read, and is an error.
    pub fn open(&self) -> Result<Box<dyn Read + Send + '_>> {
        let make_type_error = |type_name| {
            let message =
                format!("this operation reads no {type_name}; pass bytes, text or a path");
            Error::invalid(message).with_context(self.name())
        };
        let file = match self {
            Self::File(path) => File::open(path),
            Self::Stdin => io::stdin().as_fd().try_clone_to_owned().map(File::from),
            Self::Memory { bytes, .. } => return Ok(Box::new(bytes.as_slice())),
            Self::Array { .. } => return Err(make_type_error("array of numbers")),
            Self::Table { .. } => return Err(make_type_error("table of values")),
        };
        let reader =
            file.and_then(|file| Ok(ChangeDetectingReader { version: read_version(&file)?, file }));
        Ok(Box::new(reader.map_err(Error::io(self.name()))?))
    }

    /// Reads all bytes. Fails if there are more than [`MAX_BYTES`].
    pub fn read(&self) -> Result<Vec<u8>> {
        let make_size_error = || {
            let message = "the input reaches the limit of 4 GiB; measure it in parts, as `split` or `head -c` makes them";
            Error::limit(message).with_context(self.name())
        };
        let expected_size = self.size_hint();
        if expected_size > MAX_BYTES as u64 {
            return Err(make_size_error());
        }
        let mut bytes = Vec::new();
        let mut stream = self.open()?;
        (bytes.try_reserve_exact(expected_size as usize).map_err(io::Error::from))
            .and_then(|()| stream.read_to_end(&mut bytes))
            .map_err(|source| Error::Io { name: self.name(), source })?;
        if bytes.len() > MAX_BYTES { Err(make_size_error()) } else { Ok(bytes) }
    }

    /// Returns the source in memory, so that a read error occurs now and not after long work.
    pub fn load(self) -> Result<Self> {
        match self {
            Self::File(_) | Self::Stdin => {
                Ok(Self::Memory { name: self.name(), bytes: self.read()? })
            }
            loaded => Ok(loaded),
        }
    }

    /// Reads each line as a separate source, without line endings or a byte-order mark.
    pub fn read_lines(&self) -> Result<Vec<Self>> {
        let text = convert_to_utf8(self.read()?);
        let (mut lines, mut rest) = (Vec::new(), text.as_slice());
        while !rest.is_empty() {
            let line;
            (line, rest) = split_first_line(rest);
            lines.push(Self::text(line));
        }
        Ok(lines)
    }
}

/// Returns the first line of `text` and what follows its line ending.
fn split_first_line(text: &[u8]) -> (&[u8], &[u8]) {
    let (line, end) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
    (line, end.strip_prefix(b"\r\n").or(end.get(1..)).unwrap_or_default())
}

/// A reader that fails if its file is modified after opening, so that no result mixes two versions.
struct ChangeDetectingReader {
    file: File,
    version: Option<(u64, SystemTime)>,
}

/// Returns the size and modification time of a regular file, or `None` for a pipe or device.
fn read_version(file: &File) -> io::Result<Option<(u64, SystemTime)>> {
    let metadata = file.metadata()?;
    metadata.is_file().then(|| Ok((metadata.len(), metadata.modified()?))).transpose()
}

impl ChangeDetectingReader {
    fn check_version(&self) -> io::Result<()> {
        if self.version.is_some() && read_version(&self.file)? != self.version {
            return Err(io::Error::other(
                "the file changed while it was read; wait until it is written, or give a copy",
            ));
        }
        Ok(())
    }
}

impl Read for ChangeDetectingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.check_version().map(|()| count)
    }

    /// Stops one byte after [`MAX_BYTES`]. Unlike the default, it does not zero `buffer` first.
    fn read_to_end(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let count = (&self.file).take(MAX_BYTES as u64 + 1).read_to_end(buffer)?;
        self.check_version().map(|()| count)
    }
}
