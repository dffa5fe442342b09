//! Named sets of inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::data::Source;
use crate::error::{Error, Result};

/// A set of inputs that are compressed separately and reported with one total.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corpus {
    /// The name used in reports.
    pub name: String,
    /// Each input's name in reports, and its source.
    pub inputs: Vec<(String, Source)>,
}

impl Corpus {
    /// Creates one corpus per directory in `paths`, then one for all other paths. Directory listing
    /// errors are passed to `on_error`.
    ///
    /// Names omit parent directories unless two names would collide, so that results do not depend
    /// on the data's location.
    pub fn from_paths(paths: &[PathBuf], mut on_error: impl FnMut(Error)) -> Result<Vec<Self>> {
        let (mut corpora, mut files) = (Vec::new(), Vec::new());
        for (path, name) in paths.iter().zip(shorten_paths(paths)?) {
            if path.is_dir() {
                let sources = Source::expand_path(path)
                    .into_iter()
                    .filter_map(|result| result.map_err(&mut on_error).ok());
                let inputs =
                    sources.map(|source| (format_relative_name(path, &source), source)).collect();
                corpora.push(Self { name, inputs });
            } else {
                files.push((name, Source::from_path(path)));
            }
        }
        let mut name = if let [(file_name, _)] = files.as_slice() {
            file_name.clone()
        } else {
            "files".into()
        };
        while corpora.iter().any(|corpus| corpus.name == name) {
            name.push('+');
        }
        corpora.push(Self { name, inputs: files });
        corpora.retain(|corpus| !corpus.inputs.is_empty());
        Ok(corpora)
    }

    /// Returns the source of every input of `corpora`.
    pub fn iter_sources(corpora: &[Self]) -> impl Iterator<Item = &Source> + Clone {
        corpora.iter().flat_map(|corpus| corpus.inputs.iter().map(|(_, source)| source))
    }
}

fn format_relative_name(directory: &Path, source: &Source) -> String {
    match source {
        Source::File(path) => path.strip_prefix(directory).unwrap_or(path).display().to_string(),
        other => other.name(),
    }
}

/// Returns the last component of each path, or the path as given if that component is not unique.
fn shorten_paths(paths: &[PathBuf]) -> Result<Vec<String>> {
    let (mut seen, mut name_counts, mut names) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
    for path in paths {
        let canonical_path = fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        let last_component =
            path.file_name().or(canonical_path.file_name()).unwrap_or(path.as_os_str());
        let name = last_component.display().to_string();
        if !seen.insert(canonical_path) {
            return Err(Error::invalid(format!("{} is given twice; give it once", path.display())));
        }
        *name_counts.entry(name.clone()).or_insert(0) += 1;
        names.push(name);
    }
    let disambiguate = |(name, path): (String, &PathBuf)| {
        if name_counts[&name] == 1 { name } else { path.display().to_string() }
    };
    Ok(names.into_iter().zip(paths).map(disambiguate).collect())
}
