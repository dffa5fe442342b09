//! The sequence on which the measures are computed, which need not be that of the bound.

use std::collections::HashSet;
use std::num::NonZeroU64;

use crate::data::{Alphabet, InputFormat, Reading, Sequence, Source, Spelling};
use crate::error::Result;
use crate::io::Binning;
use crate::measures::{Measure, Measures};

/// Integers with at most this many distinct values, such as die rolls, are categories.
const MAX_CATEGORIES: usize = 20;

/// Computes `measures` on the sequence that `source` spells. `reading` gave `sequence` for it.
pub fn measure_source(
    measures: &[Measure],
    reading: &Reading,
    source: &Source,
    sequence: &Sequence,
) -> Result<Measures> {
    if reading.bins.or(reading.quantiles).is_some() {
        return compute_measures(measures, sequence, "the bin indices".into());
    }
    // Text whose format is ambiguous spells only its bytes, as the report then states.
    let spelled = (reading.form.is_none()
        && reading.range.is_none()
        && *sequence.spelling() == Spelling::Bytes)
        .then(|| reading.decode_with_format_detection(InputFormat::Symbols, source).ok())
        .flatten();
    measure_sequence(measures, spelled.as_ref().map_or(sequence, |decoded| &decoded.sequence))
}

/// Computes `measures` on `sequence`, split at the median if its values are continuous.
pub fn measure_sequence(measures: &[Measure], sequence: &Sequence) -> Result<Measures> {
    if measures.is_empty() || !needs_median_split(sequence) {
        return compute_measures(measures, sequence, sequence.spelling().to_string());
    }
    let (binning, bits) = Binning::from_quantiles(sequence, const { NonZeroU64::new(2).unwrap() })?;
    let threshold = binning.get_last_quantile().expect("the sequence has two distinct values");
    compute_measures(
        measures,
        &bits,
        format!("the median split: 1 for {threshold} or more, else 0"),
    )
}

fn compute_measures(measures: &[Measure], sequence: &Sequence, name: String) -> Result<Measures> {
    let measured_as = (!measures.is_empty()).then(|| format!("{} symbols, {name}", sequence.len()));
    Ok(Measures { measured_as, ..Measures::compute(sequence, measures)? })
}

/// Returns whether `sequence` has numbers that are not categories, or just two distinct ones, which
/// the split only renames.
fn needs_median_split(sequence: &Sequence) -> bool {
    let spelling = sequence.spelling();
    if !spelling.is_numeric() || sequence.alphabet() == Alphabet::BINARY {
        return false;
    }
    let mut distinct = HashSet::new();
    let has_many_values =
        sequence.iter().any(|symbol| distinct.insert(symbol) && distinct.len() > MAX_CATEGORIES);
    let has_fractions = (distinct.iter())
        .any(|&symbol| spelling.decode_number(symbol).is_some_and(|number| number.scale() > 0));
    let rarely_repeats =
        sequence.alphabet().size() > MAX_CATEGORIES as u128 && 2 * distinct.len() > sequence.len();
    distinct.len() == 2
        || distinct.len() > 2 && (has_many_values || has_fractions || rarely_repeats)
}
