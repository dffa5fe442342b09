//! The searches detect generators, describe them correctly, and predict their next output.

mod random;
mod streams;
mod structured;

use kolmos::data::{Alphabet, Spelling};
use kolmos::model::generator::{Depth, Detection, search};
use kolmos::{Estimate, Progress, Sequence};

use crate::support::{build_verifying_estimator, generate_random_bytes};

fn find_generator(sequence: &Sequence) -> Option<Detection> {
    search(sequence, Depth::Normal, &Progress::default()).next().map(Result::unwrap)
}

/// Returns the verified estimate from the `generator` code alone.
fn estimate_with_generator(sequence: impl Into<Sequence>) -> Estimate {
    build_verifying_estimator(&["generator"]).estimate(&sequence.into()).unwrap()
}

fn make_natural_sequence(max_symbol: u64, symbols: impl IntoIterator<Item = u64>) -> Sequence {
    Sequence::new(Spelling::Naturals(Alphabet::with_max_symbol(max_symbol)), symbols).unwrap()
}

/// Detects a generator in the first `prefix_length` symbols, and returns the probability that it
/// assigns to each later symbol.
fn predict_after_prefix(sequence: &Sequence, prefix_length: usize) -> Option<Vec<f64>> {
    let mut predictor = find_generator(&sequence.slice(0..prefix_length))?.predictor().unwrap();
    let step = |symbol| {
        let probability = predictor.probability(symbol);
        predictor.update(symbol);
        probability
    };
    Some(sequence.iter().map(step).collect::<Vec<_>>().split_off(prefix_length))
}

/// Returns `bytes` with ten bytes changed, at pseudo-random indices in the second half.
fn corrupt_bytes(mut bytes: Vec<u8>) -> Vec<u8> {
    let (half, noise) = (bytes.len() / 2, generate_random_bytes(9, 20));
    for (index, noise) in noise.chunks(2).enumerate() {
        bytes[half + (index * 256 + usize::from(noise[0])) * half / 2560] ^= noise[1].max(1);
    }
    bytes
}

#[test]
fn no_generator_is_detected_in_cryptographic_random_data() {
    for (seed, size) in (0..60).zip([8, 40, 200, 1000, 5000, 200_000].into_iter().cycle()) {
        let bytes = generate_random_bytes(seed, size);
        let bits = make_natural_sequence(1, bytes.iter().map(|byte| u64::from(byte & 1)));
        let digits = make_natural_sequence(9, bytes.iter().map(|byte| u64::from(byte % 10)));
        for sequence in [bytes.into(), bits, digits] {
            assert_eq!(find_generator(&sequence).map(|detection| detection.description), None);
        }
    }
}
