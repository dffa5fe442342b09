//! The coding theorem method, and block decomposition (Zenil, Soler-Toscano and others).

use std::sync::LazyLock;

use crate::data::{Alphabet, Sequence};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// The length of the longest strings in the table.
const BLOCK_LENGTH: usize = 12;

/// The CSV report of `enumerate turing` for 5 states and distinct strings of up to 12 bits.
const TABLE: &str = include_str!("five_states.csv");

/// Returns the table index of a bit string: its bits with a leading 1.
fn compute_index(bits: impl Iterator<Item = u8>) -> usize {
    bits.fold(1, |index, bit| 2 * index + usize::from(bit))
}

/// −log₂ D(x) by index. A string that no machine printed gets one bit more than the rarest string
/// of its length.
static CTM_VALUES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut values = vec![f64::NAN; 2 << BLOCK_LENGTH];
    for row in TABLE.lines().skip(1) {
        let (string, _) = row.split_once(',').expect("the first field is the string");
        let bits = row
            .rsplit(',')
            .next()
            .and_then(|field| field.parse().ok())
            .expect("the last field is the complexity in bits");
        for zero in *b"01" {
            let image = string.bytes().map(|digit| digit ^ zero);
            values[compute_index(image.clone().rev())] = bits;
            values[compute_index(image)] = bits;
        }
    }
    for length in 1..=BLOCK_LENGTH {
        let values = &mut values[1 << length..2 << length];
        let unseen_value = values.iter().copied().fold(0.0, f64::max) + 1.0;
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = unseen_value);
    }
    values
});

/// Estimates K(x) from the frequency with which five-state Turing machines print x, which must be
/// binary.
///
/// Up to 12 bits it is −log₂ D(x). A longer x is split into blocks of 12 bits and a shorter last
/// one, and each distinct block b that occurs n times adds −log₂ D(b) + log₂ n.
pub fn bdm(sequence: &Sequence) -> Result<f64> {
    if sequence.alphabet() != Alphabet::BINARY {
        let (spelling, bits) = (sequence.spelling(), Parameter::with_value("as", "bits"));
        return Err(Error::invalid(message!(
            "bdm needs a binary sequence, and this one is read as {spelling}; add {} for text of \
             0s and 1s, {} {} for two other characters, or {} {} for numbers; for a file's own \
             bits, pipe it through 'basenc --base2msbf' and add {}",
            bits.clone(),
            Parameter::with_value("as", "symbols"),
            Parameter::with_value("alphabet", "AB"),
            Parameter::with_value("as", "numbers"),
            Parameter::with_value("bins", 2),
            bits
        )));
    }
    let mut counts = vec![0u32; 2 << BLOCK_LENGTH];
    sequence
        .bytes()
        .chunks(BLOCK_LENGTH)
        .for_each(|block| counts[compute_index(block.iter().copied())] += 1);
    let blocks = counts.iter().zip(&*CTM_VALUES).filter(|&(&count, _)| count > 0);
    Ok(blocks.fold(0.0, |sum, (&count, value)| sum + value + libm::log2(count.into())))
}
