//! Transforms from symbols to the samples that bets see: unchanged, packed into bytes, or split
//! into bytes.

use std::borrow::Cow;

use crate::data::{Alphabet, Sequence, Spelling, Symbol};

/// The number of values of a one-byte sample.
pub(super) const BYTE_VALUE_COUNT: usize = 256;

/// How samples are derived from symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TransformKind {
    /// A sample is a symbol.
    Identity,
    /// A sample is this many symbols, the first most significant.
    Packed(usize),
    /// A sample is one byte of a symbol, starting from bit `shift`.
    Bytes { shift: usize },
    /// A sample is the index of the symbol's bin, among 256 equal bins of the range.
    Bins,
    /// A sample is a symbol modulo 256.
    Residues,
}

/// The data as a sequence of samples (cells), with the reference distribution that sets the
/// payouts.
///
/// Samples are independent under this distribution, which is fixed before each block.
#[derive(Clone, Debug)]
pub struct View {
    pub(super) transform: TransformKind,
    source: Spelling,
    spelling: Spelling,
    probabilities: Vec<f64>,
    is_uniform: bool,
}

impl View {
    /// Creates all views of symbols of type `source`. Unless `is_uniform`, the caller sets their
    /// probabilities.
    pub(super) fn create_all(source: &Spelling, is_uniform: bool) -> Vec<Self> {
        let alphabet = source.alphabet();
        let mut transforms = vec![TransformKind::Identity];
        match (alphabet.byte_width(), alphabet.is_full()) {
            (1, _) => transforms.extend(
                Some(compute_group_size(alphabet))
                    .filter(|&group_size| group_size > 1)
                    .map(TransformKind::Packed),
            ),
            (_, true) => transforms
                .extend([0, alphabet.depth() % 8].map(|shift| TransformKind::Bytes { shift })),
            (_, false) => transforms.extend([TransformKind::Bins, TransformKind::Residues]),
        }
        transforms.dedup();
        transforms.into_iter().map(|transform| Self::new(source, transform, is_uniform)).collect()
    }

    fn new(source: &Spelling, transform: TransformKind, is_uniform: bool) -> Self {
        let size = source.alphabet().size();
        let spelling = match transform {
            TransformKind::Identity => source.clone(),
            TransformKind::Packed(group_size)
                if size.pow(group_size as u32) < BYTE_VALUE_COUNT as u128 =>
            {
                Spelling::Naturals(Alphabet::with_max_symbol(
                    size.pow(group_size as u32) as Symbol - 1,
                ))
            }
            _ => Spelling::Bytes,
        };
        let value_count = spelling.alphabet().size();
        let compute_probability = |sample: u128| match transform {
            TransformKind::Bins => {
                let compute_bin_start = |bin: u128| (bin * size).div_ceil(value_count);
                (compute_bin_start(sample + 1) - compute_bin_start(sample)) as f64 / size as f64
            }
            TransformKind::Residues => (size - sample).div_ceil(value_count) as f64 / size as f64,
            _ => 1.0 / value_count as f64,
        };
        let table_size = if spelling.alphabet().byte_width() == 1 { value_count } else { 0 };
        let has_equal_bins = !matches!(transform, TransformKind::Bins | TransformKind::Residues)
            || size.is_multiple_of(value_count);
        let (probabilities, is_uniform) =
            ((0..table_size).map(compute_probability).collect(), is_uniform && has_equal_bins);
        Self { transform, source: source.clone(), spelling, probabilities, is_uniform }
    }

    /// The alphabet of a sample.
    pub fn alphabet(&self) -> Alphabet {
        self.spelling.alphabet()
    }

    /// Whether a sample is one byte, and so has [`chances`](Self::chances). Wider samples are
    /// uniform.
    pub fn is_single_byte(&self) -> bool {
        !self.probabilities.is_empty()
    }

    /// The probability of each value of a one-byte sample. All are positive.
    pub fn chances(&self) -> &[f64] {
        &self.probabilities
    }

    /// Whether all values are equally likely, in every block.
    pub fn is_uniform(&self) -> bool {
        self.is_uniform
    }

    /// Returns −log₂ of the probability of `samples`.
    pub fn compute_log_loss(&self, samples: impl ExactSizeIterator<Item = Symbol>) -> f64 {
        if self.is_uniform {
            return samples.len() as f64 * libm::log2(self.alphabet().size() as f64);
        }
        let mut counts = [0; BYTE_VALUE_COUNT];
        samples.for_each(|sample| counts[sample as usize] += 1);
        self.compute_log_loss_from_counts(&counts)
    }

    pub(super) fn compute_log_loss_from_counts(&self, counts: &[u32]) -> f64 {
        let observed = counts.iter().zip(&self.probabilities).filter(|(count, _)| **count > 0);
        observed.map(|(&count, &probability)| -f64::from(count) * libm::log2(probability)).sum()
    }

    pub(super) fn spelling(&self) -> &Spelling {
        &self.spelling
    }

    /// Whether each sample consists of several symbols.
    pub(super) fn is_packed(&self) -> bool {
        matches!(self.transform, TransformKind::Packed(_))
    }

    /// Whether every bit of a sample can take either value and is a bit of the data.
    pub(super) fn has_bits(&self) -> bool {
        self.is_single_byte()
            && self.alphabet().is_full()
            && !matches!(self.transform, TransformKind::Bins)
    }

    /// Sets the distribution to that of independent one-byte symbols with these `probabilities`.
    pub(super) fn set_probabilities(&mut self, probabilities: &[f64]) {
        let group_size =
            if let TransformKind::Packed(group_size) = self.transform { group_size } else { 1 };
        self.probabilities = (0..group_size).fold(vec![1.0], |prefixes: Vec<f64>, _| {
            prefixes
                .iter()
                .flat_map(|prefix| {
                    probabilities.iter().map(move |probability| prefix * probability)
                })
                .collect()
        });
    }

    /// Converts `symbols` to samples. Returns `None` if they end in the middle of a sample.
    pub(super) fn extract_samples<'a>(&self, symbols: &'a Sequence) -> Option<Cow<'a, Sequence>> {
        let (size, depth) = (symbols.alphabet().size(), symbols.alphabet().depth());
        let bytes = match self.transform {
            TransformKind::Identity => return Some(Cow::Borrowed(symbols)),
            TransformKind::Packed(group_size) if !symbols.len().is_multiple_of(group_size) => {
                return None;
            }
            TransformKind::Packed(group_size) => {
                let pack = |group: &[u8]| {
                    group.iter().fold(0, |sample, symbol| sample * size as u8 + symbol)
                };
                symbols.bytes().chunks(group_size).map(pack).collect()
            }
            TransformKind::Bytes { shift } => {
                let to_bytes = |symbol: Symbol| (symbol >> shift).to_le_bytes().into_iter();
                symbols.iter().flat_map(|symbol| to_bytes(symbol).take(depth / 8)).collect()
            }
            TransformKind::Bins => {
                symbols.iter().map(|symbol| ((u128::from(symbol) << 8) / size) as u8).collect()
            }
            TransformKind::Residues => symbols.iter().map(|symbol| symbol as u8).collect(),
        };
        let samples = Sequence::from_bytes(self.spelling.clone(), bytes);
        Some(Cow::Owned(samples.expect("samples are within their alphabet")))
    }

    /// Returns the noun that explanations use for a sample.
    pub(super) fn get_sample_noun(&self) -> String {
        match self.transform {
            TransformKind::Identity if self.spelling != Spelling::Bytes => "symbol".into(),
            TransformKind::Packed(group_size) if self.spelling != Spelling::Bytes => {
                format!("{group_size}-tuple")
            }
            TransformKind::Bins | TransformKind::Residues => "symbol".into(),
            _ => "byte".into(),
        }
    }

    /// Formats the value `sample` in the notation of the input.
    pub(super) fn format_sample(&self, sample: usize) -> String {
        let size = self.source.alphabet().size() as Symbol;
        match self.transform {
            TransformKind::Identity if self.spelling != Spelling::Bytes => {
                self.source.format_symbols([sample as Symbol])
            }
            TransformKind::Packed(group_size) if self.source != Spelling::Bytes => {
                let extract_digit = |exponent| sample as Symbol / size.pow(exponent) % size;
                self.source.format_symbols((0..group_size as u32).rev().map(extract_digit))
            }
            _ => sample.to_string(),
        }
    }

    /// Returns a suffix for explanations that describes the transform, or an empty string if none
    /// is needed.
    pub(super) fn describe_transform(&self) -> String {
        let depth = self.source.alphabet().depth();
        match self.transform {
            TransformKind::Bytes { shift } if !depth.is_multiple_of(8) => {
                format!(", in bits {shift} to {} of the symbols", shift + depth / 8 * 8 - 1)
            }
            TransformKind::Bins => ", with the range cut into bins 0 to 255".into(),
            TransformKind::Residues => ", with symbols counted from 0 and taken modulo 256".into(),
            _ => String::new(),
        }
    }
}

/// Returns the maximum number of symbols of `alphabet` that fit in one byte.
pub(super) fn compute_group_size(alphabet: Alphabet) -> usize {
    (BYTE_VALUE_COUNT as u128).ilog(alphabet.size().max(2)).max(1) as usize
}
