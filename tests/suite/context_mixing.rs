//! Tests that `cm` detects the structure of synthetic inputs, and that its predictions do not
//! depend on the SIMD level, the thread count or batching.

use fearless_simd::Level;
use kolmos::data::{Alphabet, Symbol};
use kolmos::model::cm::{BaseEncoding, ContextMixing, DataType, SampleFormat};
use kolmos::{Effort, Estimate, Estimator, Sequence};

use crate::support::{build_verifying_estimator, generate_random_bytes};

fn estimate_with_cm(effort: Effort, bytes: &[u8]) -> Estimate {
    Estimator { effort, ..build_verifying_estimator(&["cm"]) }.estimate(&bytes.into()).unwrap()
}

fn generate_random_bases(count: usize) -> Vec<u8> {
    generate_random_bytes(7, count).iter().map(|byte| b"acgt"[usize::from(byte % 4)]).collect()
}

#[test]
fn estimate_is_independent_of_thread_count() {
    let input = Sequence::from(include_bytes!("../../Cargo.lock").repeat(2));
    for effort in [Effort::Default, Effort::Max] {
        let estimator = Estimator { effort, ..Estimator::default() };
        let estimate_with_threads = |thread_count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
            pool.install(|| estimator.estimate(&input).unwrap())
        };
        assert_eq!(estimate_with_threads(1), estimate_with_threads(3));
    }
}

#[test]
fn mutated_reverse_complement_costs_about_the_mutation_entropy() {
    let bases = generate_random_bases(20_000);
    let find_base_index = |base| b"acgt".iter().position(|&letter| letter == base).unwrap();
    // One base in 32 is resampled, which costs 0.2 bits per base.
    let mutate = |(&base, noise): (&u8, u8)| {
        if noise < 8 { b"acgt"[usize::from(noise % 4)] } else { b"tgca"[find_base_index(base)] }
    };
    let reverse_complement: Vec<u8> =
        bases.iter().rev().zip(generate_random_bytes(8, bases.len())).map(mutate).collect();
    let bits =
        estimate_with_cm(Effort::Default, &[bases, reverse_complement].concat()).bits.as_f64();
    assert!((2.0..2.3).contains(&(bits / 20_000.0)), "{bits}");
}

#[test]
fn fasta_formatting_adds_little_overhead() {
    let bases = generate_random_bases(12_000);
    for line_end in ["\n", "\r\n"] {
        let lines =
            bases.chunks(60).map(|line| String::from_utf8_lossy(line).to_uppercase() + line_end);
        let fasta = format!(">a test{line_end}") + &lines.collect::<String>();
        assert!(estimate_with_cm(Effort::Default, fasta.as_bytes()).bits.0 < 24_000 + 600);
    }
}

#[test]
fn bitmap_and_its_width_are_detected_from_content() {
    let centres = generate_random_bytes(9, 120);
    let is_black = |x: i32, y: i32| {
        centres.chunks(2).any(|centre| {
            (x - 2 * i32::from(centre[0])).pow(2) + (y - i32::from(centre[1])).pow(2) < 150
        })
    };
    let pack_pixels = |index: i32| {
        (0..8).fold(0, |byte, bit| byte << 1 | u8::from(is_black(index % 61 * 8 + bit, index / 61)))
    };
    let image: Vec<u8> = (0..61 * 256).map(pack_pixels).collect();
    assert_eq!(
        estimate_with_cm(Effort::Default, &image).description,
        "context mixing for a bitmap 488 pixels wide"
    );
}

#[test]
fn sixteen_bit_samples_cost_about_the_noise_entropy() {
    let noise = generate_random_bytes(10, 20_000);
    let wave = noise
        .iter()
        .enumerate()
        .map(|(time, &noise)| (9000.0 * (time as f64 / 40.0).sin()) as i16 + i16::from(noise % 16));
    let samples: Vec<i16> = wave.collect();
    for to_bytes in [i16::to_le_bytes, i16::to_be_bytes] {
        let bytes: Vec<u8> = samples.iter().copied().flat_map(to_bytes).collect();
        let bits_per_sample =
            estimate_with_cm(Effort::Max, &bytes).bits.as_f64() / samples.len() as f64;
        assert!((4.0..6.5).contains(&bits_per_sample), "{bits_per_sample}");
    }
}

#[test]
fn x86_calls_are_predicted_from_absolute_targets() {
    let targets = generate_random_bytes(11, 32);
    let encode_call = |(index, choice): (usize, u8)| {
        let target = &targets[usize::from(choice % 16) * 2..];
        let offset = i32::from(u16::from_le_bytes([target[0], target[1]])) - 5 * (index as i32 + 1);
        [[0xE8].as_slice(), &offset.to_le_bytes()].concat()
    };
    let code: Vec<u8> =
        generate_random_bytes(12, 4000).into_iter().enumerate().flat_map(encode_call).collect();
    // An offset has 16 variable bits, but its first byte costs at most 8.
    assert!(estimate_with_cm(Effort::Max, &code).bits.0 < 4000 * 9);
}

fn list_configs() -> impl Iterator<Item = ContextMixing> {
    let binary = DataType::Binary { stride: 7, sample_format: SampleFormat::LittleEndian };
    let data_types =
        [DataType::Text, binary, DataType::Bitmap { stride: 5 }, DataType::Dna(BaseEncoding::Dna)];
    data_types
        .into_iter()
        .flat_map(|data_type| [false, true].map(|is_large| ContextMixing { data_type, is_large }))
}

/// Returns text, bases, noise, then the bases again: longer than every warm-up period.
fn build_sample_input() -> Vec<Symbol> {
    let noise = (0..9000u32).map(|n| (n.wrapping_mul(n).wrapping_mul(0x9E37_79B1) >> 24) as u8);
    let bases: Vec<u8> = noise.clone().map(|byte| b"acgt"[usize::from(byte % 4)]).collect();
    let bytes = [
        include_bytes!("context_mixing.rs"),
        &bases[..],
        &noise.collect::<Vec<_>>(),
        &bases[..3000],
    ]
    .concat();
    bytes.into_iter().map(Symbol::from).collect()
}

fn compute_predictions(config: ContextMixing, level: Level, symbols: &[Symbol]) -> Vec<f64> {
    let mut bit_probabilities = vec![0.0; 8 * symbols.len()];
    config
        .build_predictor_for_level(level, Alphabet::BYTES, symbols.len())
        .predict_all(symbols, &mut bit_probabilities);
    bit_probabilities
}

#[test]
fn scalar_and_vector_kernels_agree_bit_for_bit() {
    let mut levels = vec![Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [
            levels[0].as_sse2().map(Level::Sse2),
            levels[0].as_sse4_2().map(Level::Sse4_2),
            levels[0].as_avx2().map(Level::Avx2),
        ]
        .into_iter()
        .flatten(),
    );
    let symbols = build_sample_input();
    for config in list_configs() {
        let scalar = compute_predictions(config, Level::fallback(), &symbols);
        for &level in &levels {
            assert!(
                compute_predictions(config, level, &symbols) == scalar,
                "{config:?} on {level:?}"
            );
        }
    }
}

#[test]
fn batch_and_incremental_predictions_are_equal() {
    let symbols = build_sample_input();
    for config in list_configs() {
        let expected = compute_predictions(config, Level::new(), &symbols);
        let mut predictor = config.build_predictor(Alphabet::BYTES, symbols.len());
        for (position, (&symbol, expected)) in symbols.iter().zip(expected.chunks(8)).enumerate() {
            let (bit_index, mut bit_probabilities) = (position % 8, [0.0; 8]);
            predictor.probabilities(symbol ^ 0xFF >> bit_index, &mut bit_probabilities);
            assert_eq!(
                bit_probabilities[..=bit_index],
                expected[..=bit_index],
                "{config:?} at {position}"
            );
            predictor.update(symbol);
            if position == 1000 {
                predictor = predictor.clone();
            }
        }
    }
}
