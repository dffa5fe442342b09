//! The matrix of distances, from code lengths.

use serde::Serialize;

use super::lengths::LengthCalculator;
use super::{Lengths, Tree};
use crate::code::Machine;
use crate::data::{Provenance, Reading, Sequence};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// The maximum number of inputs, whose matrix takes 3 GiB.
pub const MAX_INPUTS: usize = 20_000;

/// The maximum size of one input. Its predictions take 16 times as much memory.
pub const MAX_INPUT_BYTES: usize = 1 << 28;

/// Estimates the pairwise distances between inputs.
#[derive(Clone, Default)]
pub struct DistanceEstimator {
    /// The machine whose codes are used.
    pub machine: Machine,
    /// A code for the classical formula, (C(xy) − min(C(x), C(y))) / max(C(x), C(y)).
    /// Without one, lengths come from true conditional codes.
    pub code: Option<String>,
    /// The input options. By default files are unpacked, FASTA and FASTQ are read as
    /// residues, and everything else as bytes.
    pub reading: Reading,
    /// The progress reporter.
    pub progress: Progress,
}

/// The pairwise distances between inputs, and their tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Distances {
    /// The input names.
    pub names: Vec<String>,
    /// From 0 for the same data to about 1 for unrelated data. It is symmetric.
    pub matrix: Vec<Vec<f64>>,
    /// The tree, in Newick format.
    pub newick: String,
    /// How the inputs were read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The neighbour-joining tree.
    #[serde(skip)]
    pub tree: Tree,
}

impl DistanceEstimator {
    /// Computes the code length of each of `columns`, on its own and paired with each of `rows`.
    pub fn compute_lengths(&self, rows: &[Sequence], columns: &[Sequence]) -> Result<Lengths> {
        let calculator = LengthCalculator { machine: &self.machine, progress: &self.progress };
        match &self.code {
            Some(name) => calculator.compute_concatenated_lengths(name, rows, columns),
            None => calculator.compute_conditional_lengths(rows, columns),
        }
    }

    /// Computes the distances between `inputs`, as returned by [`read_inputs`](Self::read_inputs).
    pub fn compare(&self, names: Vec<String>, inputs: &[Sequence]) -> Result<Distances> {
        Self::check_input_count(inputs.len())?;
        Ok(self.compute_distances(names, self.compute_lengths(inputs, inputs)?))
    }

    /// Fails unless `count` is in `2..=MAX_INPUTS`.
    pub fn check_input_count(count: usize) -> Result<()> {
        if (2..=MAX_INPUTS).contains(&count) {
            return Ok(());
        }
        Err(Error::limit(format!("distances need from 2 to 20,000 inputs, and there are {count}")))
    }

    /// Computes the distances from the all-pairs result of
    /// [`compute_lengths`](Self::compute_lengths).
    pub fn compute_distances(&self, names: Vec<String>, lengths: Lengths) -> Distances {
        let Lengths { unconditional, pairwise: mut matrix } = lengths;
        for (i, j) in (0..unconditional.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let numerator = match self.code {
                None => matrix[i][j].max(matrix[j][i]),
                Some(_) => matrix[i][j].min(matrix[j][i]) - unconditional[i].min(unconditional[j]),
            };
            let distance = numerator.max(0.0) / unconditional[i].max(unconditional[j]);
            (matrix[i][j], matrix[j][i]) = (distance, distance);
        }
        let tree = Tree::from_distances(&matrix);
        Distances {
            newick: tree.to_newick(&names),
            names,
            matrix,
            provenance: Provenance::default(),
            tree,
        }
    }
}
