//! The bins of `bins` and `quantiles`: their edges, and their description in a report.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use super::quantiser::Quantiser;
use crate::data::{Alphabet, Decimal, Interval, Sequence, Spelling, Symbol};
use crate::error::Result;
use crate::message::{Message, Parameter, message};

/// The maximum number of bins whose edges and counts are listed.
const MAX_LISTED_BINS: u64 = 10;

/// The fraction of the values in one bin from which `quantiles` is recommended.
const DOMINANT_BIN_FRACTION: f64 = 0.9;

/// A partition of the numbers into bins.
pub struct Binning {
    bin_count: NonZeroU64,
    edges: Edges,
}

enum Edges {
    /// Bins of equal width over this range.
    Uniform(Interval),
    /// The minimum and the index of each bin that is not empty, in ascending order.
    Quantiles(Vec<(Decimal, Symbol)>),
}

/// Returns the number that `symbol` of a numeric sequence represents.
fn decode_number(values: &Sequence, symbol: Symbol) -> Decimal {
    let spelling = values.spelling();
    let number = spelling.decode_number(symbol);
    number.or_else(|| spelling.format_symbols([symbol]).parse().ok()).expect("symbols are numbers")
}

/// Calls `visit` with each distinct symbol and its count, in ascending order.
fn for_each_count(sequence: &Sequence, mut visit: impl FnMut(Symbol, usize)) {
    if sequence.alphabet().byte_width() <= 2 {
        let mut counts = vec![0; sequence.alphabet().size() as usize];
        sequence.iter().for_each(|symbol| counts[symbol as usize] += 1);
        (0..)
            .zip(counts)
            .filter(|&(_, count)| count > 0)
            .for_each(|(symbol, count)| visit(symbol, count));
    } else {
        let mut sorted = Vec::from_iter(sequence.iter());
        sorted.sort_unstable();
        sorted.chunk_by(Symbol::eq).for_each(|run| visit(run[0], run.len()));
    }
}

impl Binning {
    /// Creates `bin_count` bins of equal width.
    pub fn from_range(range: Interval, bin_count: NonZeroU64) -> Self {
        Self { bin_count, edges: Edges::Uniform(range) }
    }

    /// Creates `bin_count` bins of equal count for the numeric sequence `values`, and returns the
    /// bin of each value.
    ///
    /// A value that is at least r of the n values is in bin ⌈r × `bin_count` / n⌉ − 1, so equal values
    /// share a bin, and the median split is x ≥ median. The minimum is always in bin 0.
    pub fn from_quantiles(values: &Sequence, bin_count: NonZeroU64) -> Result<(Self, Sequence)> {
        let (mut minima, mut rank, mut previous) = (Vec::new(), 0, None);
        let (length, negative_zero) = (values.len(), values.spelling().find_negative_zero());
        for_each_count(values, |symbol, count| {
            rank += count;
            let bin = ((rank as u128 * u128::from(bin_count.get()) - 1) / length as u128) as Symbol;
            let follows_negative_zero = previous
                .replace(symbol)
                .is_some_and(|previous| Some(previous) == negative_zero && symbol == previous + 1);
            match minima.last() {
                None => minima.push((symbol, 0)),
                Some(&(_, last_bin)) if last_bin == bin || follows_negative_zero => {}
                Some(_) => minima.push((symbol, bin)),
            }
        });
        let edges = minima.iter().map(|&(symbol, bin)| (decode_number(values, symbol), bin));
        let binning = Self { bin_count, edges: Edges::Quantiles(edges.collect()) };
        let indices = binning.map_values(values, |symbol| Ok(find_bin(&minima, symbol)))?;
        Ok((binning, indices))
    }

    /// Returns the bin of each number in `values`, or the nearest bin if it is in none.
    pub fn assign_bins(&self, values: &Sequence) -> Result<Sequence> {
        let to_number = |symbol| decode_number(values, symbol);
        match &self.edges {
            Edges::Uniform(range) => {
                let quantiser = Quantiser::with_bins(*range, self.bin_count);
                self.map_values(values, |symbol| {
                    quantiser.quantise(to_number(symbol).clamp(range.low, range.high))
                })
            }
            Edges::Quantiles(minima) => {
                self.map_values(values, |symbol| Ok(find_bin(minima, to_number(symbol))))
            }
        }
    }

    fn map_values(
        &self,
        values: &Sequence,
        to_bin: impl Fn(Symbol) -> Result<Symbol>,
    ) -> Result<Sequence> {
        let alphabet = Alphabet::with_max_symbol(self.bin_count.get() - 1);
        let mut indices = Sequence::empty(Spelling::Naturals(alphabet));
        values.iter().try_for_each(|symbol| indices.push(to_bin(symbol)?))?;
        indices.with_shape(values.shape())
    }

    /// Formats the lower edge of each bin, and for bins of equal width also the last upper edge.
    fn format_edges(&self) -> String {
        let bin_count = self.bin_count.get();
        let edges = match &self.edges {
            Edges::Uniform(range) if bin_count > MAX_LISTED_BINS => {
                return format!("from {} to {}", range.low, range.high);
            }
            Edges::Uniform(range) => {
                let (low, high) = (range.low.to_f64(), range.high.to_f64());
                let inner = (1..bin_count).map(|index| {
                    let fraction = index as f64 / bin_count as f64;
                    let edge = low * (1.0 - fraction) + high * fraction;
                    // Twelve digits hide the rounding error.
                    format!("{edge:.11e}").parse().unwrap_or(range.high)
                });
                Vec::from_iter([range.low].into_iter().chain(inner).chain([range.high]))
            }
            Edges::Quantiles(minima) => minima.iter().map(|&(minimum, _)| minimum).collect(),
        };
        match &edges[..] {
            [first, .., last] if bin_count > MAX_LISTED_BINS => format!("from {first} to {last}"),
            _ => Vec::from_iter(edges.iter().map(Decimal::to_string)).join(", "),
        }
    }

    /// Returns the last bin's minimum, if the bins are quantiles of any values.
    pub fn get_last_quantile(&self) -> Option<Decimal> {
        let Edges::Quantiles(minima) = &self.edges else { return None };
        minima.last().map(|&(minimum, _)| minimum)
    }

    /// Returns sentences on the edges and the counts, given the bin `indices` of the values.
    pub fn describe(&self, indices: &Sequence) -> Vec<Message> {
        let (bin_count, length) = (self.bin_count.get(), indices.len());
        let is_uniform = matches!(self.edges, Edges::Uniform(_));
        let mut listed_counts = BTreeMap::new();
        let (mut used_count, mut min_count, mut max_count) = (0u64, length, 0);
        for_each_count(indices, |bin, count| {
            listed_counts.extend((bin < MAX_LISTED_BINS).then_some((bin, count)));
            (used_count, min_count, max_count) =
                (used_count + 1, count.min(min_count), count.max(max_count));
        });
        let counts = if bin_count > MAX_LISTED_BINS {
            format!("from {min_count} to {max_count}")
        } else {
            let counts = (0..bin_count)
                .filter_map(|bin| listed_counts.get(&bin).copied().or(is_uniform.then_some(0)));
            Vec::from_iter(counts.map(|count| count.to_string())).join(", ")
        };
        let (kind, edge_name) =
            if is_uniform { ("width", "edges") } else { ("count", "lower edges") };
        let mut text = format!("Quantised into {bin_count} bins of equal {kind}");
        if used_count < bin_count {
            text += &format!(", {} of them empty", bin_count - used_count);
        }
        if length > 0 {
            text += &format!(": {edge_name} {}; counts {counts}", self.format_edges());
        }
        let mut notes =
            vec![format!("{text}. The result is on the bin indices, not the values.").into()];
        if is_uniform
            && bin_count > 1
            && length > 0
            && max_count as f64 >= DOMINANT_BIN_FRACTION * length as f64
        {
            notes.push(message!(
                "One bin holds {max_count} of the {length} values; for bins of equal count, give {} \
                 instead.",
                Parameter::with_value("quantiles", bin_count)
            ));
        }
        notes
    }
}

/// Returns the last bin whose minimum is at most `value`, or else the first.
fn find_bin<T: Ord>(minima: &[(T, Symbol)], value: T) -> Symbol {
    let count = minima.partition_point(|(minimum, _)| *minimum <= value);
    minima[..count].last().map_or(0, |&(_, bin)| bin)
}
