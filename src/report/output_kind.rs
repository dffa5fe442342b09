//! The kinds of output file, and how an existing file of each is recognised.

/// A file format that kolmos writes. Only a file of the same kind is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// An SVG image.
    Svg,
    /// A PNG image.
    Png,
    /// A tree in Newick format.
    Newick,
    /// A distance matrix in PHYLIP format.
    Phylip,
    /// A graph in the DOT language.
    Graphviz,
    /// A file of a benchmark's directory, which starts with this text, white space aside.
    Benchmark(&'static str),
}

impl OutputKind {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Svg => "an SVG image",
            Self::Png => "a PNG image",
            Self::Newick => "a Newick tree",
            Self::Phylip => "a PHYLIP distance matrix",
            Self::Graphviz => "a Graphviz graph",
            Self::Benchmark(_) => "a benchmark's output",
        }
    }

    /// Returns whether a file that starts with `head` and ends with `tail` is of this kind.
    pub(super) fn matches(self, head: &[u8], tail: &[u8]) -> bool {
        let text = String::from_utf8_lossy(head);
        let text = text.trim_start();
        match self {
            Self::Svg => text.starts_with('<') && text.contains("<svg") && !text.contains("<html"),
            Self::Png => head.starts_with(b"\x89PNG\r\n\x1A\n"),
            Self::Newick => text.starts_with('(') && tail.trim_ascii_end().ends_with(b";"),
            Self::Phylip => is_phylip_matrix(text),
            Self::Graphviz => text.starts_with("digraph") && tail.trim_ascii_end().ends_with(b"}"),
            Self::Benchmark(prefix) => {
                String::from_iter(text.split_whitespace()).starts_with(prefix)
            }
        }
    }
}

/// A matrix starts with its size alone on a line, then a name and that name's distance to itself.
fn is_phylip_matrix(text: &str) -> bool {
    let Some((size, rows)) = text.split_once('\n') else { return false };
    let first_row = rows.lines().next().unwrap_or_default();
    size.trim().parse::<usize>().is_ok()
        && matches!(first_row.split_whitespace().nth(1), Some(cell) if cell.starts_with("0.0"))
}
