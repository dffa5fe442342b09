//! Named inputs: files, standard input, and bytes or values in memory.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Array, Table};

/// One input, or its location.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// A file, or anything else that can be opened, such as a named pipe.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// Bytes in memory.
    Memory {
        /// The name used in reports.
        name: String,
        /// The input.
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// An array of numbers in memory. A clone shares the elements.
    Array {
        /// The name used in reports.
        name: String,
        /// The input.
        array: Array,
    },
    /// A table in memory. A clone shares the cells.
    Table {
        /// The name used in reports.
        name: String,
        /// The input.
        table: Table,
    },
}

impl Source {
    /// Creates a source for the file at `path`, or for standard input if `path` is `-`.
    pub fn from_path(path: &Path) -> Self {
        if path == Path::new("-") { Self::Stdin } else { Self::File(path.into()) }
    }

    /// Creates an in-memory source whose name is its content.
    pub fn text(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::Memory { name: String::from_utf8_lossy(&bytes).into_owned(), bytes }
    }

    /// Returns the name used in reports.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "-".into(),
            Self::Memory { name, .. } | Self::Array { name, .. } | Self::Table { name, .. } => {
                name.clone()
            }
        }
    }

    /// Returns whether the source is an array or a table, and so has no bytes to parse.
    pub fn has_values(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::Table { .. })
    }
}
