//! The file that a figure is written to.

use std::path::Path;

use super::Figure;
use crate::data::Source;
use crate::error::{Error, Result};
use crate::report::{OutputFile, OutputKind};

/// The output file of a plot. Its extension determines the format.
#[derive(Clone, Debug)]
pub struct PlotFile {
    file: OutputFile,
    is_png: bool,
}

impl PlotFile {
    /// Like [`OutputFile::try_new`], but a regular file's name must end in `.svg` or `.png`. A
    /// stream with another name takes SVG.
    pub fn try_new<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Source>) -> Result<Self> {
        let has_extension = |expected| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(expected))
        };
        let is_png = has_extension("png");
        let kind = if is_png { OutputKind::Png } else { OutputKind::Svg };
        let file = OutputFile::try_new(path, kind, inputs)?;
        if !is_png && !has_extension("svg") && !file.is_stream() {
            let message = "a plot's name must end in .svg or .png";
            return Err(Error::invalid(message).with_context(path.display().to_string()));
        }
        Ok(Self { file, is_png })
    }

    /// Returns the underlying file.
    pub fn file(&self) -> &OutputFile {
        &self.file
    }

    /// Renders `figure` into the file.
    pub fn write(&self, figure: &Figure) -> Result<()> {
        self.file.write(&if self.is_png { figure.to_png()? } else { figure.svg()?.into_bytes() })
    }
}
