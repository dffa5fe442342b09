//! The detection of incompressible input.

use kolmos::code::is_noise;
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

fn generate_noise(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 200_000];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

#[test]
fn is_noise_accepts_random_bytes_and_rejects_weak_structure() {
    assert!((0..10).all(|seed| is_noise(&generate_noise(seed))));
    let (selectors, text) = (generate_noise(99), include_bytes!("../../corpora/samples/prose.txt"));
    let inject_pattern = |mean_interval: u8, pattern: fn(&[u8]) -> u8| {
        let mut bytes = generate_noise(1);
        for index in
            (1000..bytes.len()).filter(|&index| selectors[index].is_multiple_of(mean_interval))
        {
            bytes[index] = pattern(&bytes[..index]);
        }
        bytes
    };
    let cases = [
        ("text at the end", [&generate_noise(1), &text[..300]].concat()),
        ("long-distance repeat", [&generate_noise(1), &generate_noise(1)[500..900]].concat()),
        ("biased byte value", inject_pattern(128, |_| 7)),
        (
            "constant difference",
            inject_pattern(128, |prefix| prefix[prefix.len() - 1].wrapping_add(3)),
        ),
        ("records", inject_pattern(3, |prefix| prefix[prefix.len() - 100])),
    ];
    for (label, bytes) in cases {
        assert!(!is_noise(&bytes), "{label}");
    }
}
