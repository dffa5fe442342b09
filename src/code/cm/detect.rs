//! Detects the data type of an input from a sample of its content.

use crate::code::Task;
use crate::data::Alphabet;
use crate::model::cm::{BaseEncoding, ContextMixing, DataType, SampleFormat};
use crate::model::iter_log_losses;

/// The valid lengths of a record or a row, in bytes.
pub const STRIDE_RANGE: std::ops::RangeInclusive<u32> = 3..=8192;

/// The number and the size of the evenly spaced chunks that are sampled.
const SAMPLE_CHUNK_COUNT: usize = 64;
const SAMPLE_CHUNK_SIZE: usize = 512;

/// The number of bytes on which two candidate data types are compared.
const TRIAL_LENGTH: usize = 1 << 14;

/// Selects the configuration for `task`. If detection is ambiguous, compares both candidates on a
/// sample.
pub fn select_config(task: &Task, is_large: bool) -> ContextMixing {
    let (input, given) = (task.sequence.bytes(), task.known.given_bytes());
    let bytes =
        if input.len() < SAMPLE_CHUNK_SIZE && given.len() > input.len() { given } else { input };
    let alphabet = task.sequence.alphabet();
    let data_type = match detect_data_types(bytes, alphabet, is_large) {
        (data_type, None) => data_type,
        (primary, Some(alternative)) => {
            let sample = slice_middle(bytes, TRIAL_LENGTH);
            if compute_code_length(alternative, alphabet, sample)
                <= compute_code_length(primary, alphabet, sample)
            {
                alternative
            } else {
                primary
            }
        }
    };
    ContextMixing { data_type, is_large }
}

/// Whether the mixer for the detected data type compresses the middle `length` bytes of `bytes`.
pub fn is_sample_compressible(bytes: &[u8], length: usize) -> bool {
    let (sample, data_type) =
        (slice_middle(bytes, length), detect_data_types(bytes, Alphabet::BYTES, false).0);
    compute_code_length(data_type, Alphabet::BYTES, sample) < 8.0 * sample.len() as f64
}

fn slice_middle(bytes: &[u8], length: usize) -> &[u8] {
    let start = bytes.len().saturating_sub(length) / 2;
    &bytes[start..bytes.len().min(start + length)]
}

/// Returns the code length of `sample`, in bits, under the small model for `data_type`.
fn compute_code_length(data_type: DataType, alphabet: Alphabet, sample: &[u8]) -> f64 {
    let mut predictor =
        ContextMixing { data_type, is_large: false }.build_predictor(alphabet, sample.len());
    iter_log_losses(&mut *predictor, sample.iter().map(|&byte| byte.into()), 0.0).sum()
}

fn detect_data_types(
    bytes: &[u8],
    alphabet: Alphabet,
    is_large: bool,
) -> (DataType, Option<DataType>) {
    let chunks = bytes
        .chunks(SAMPLE_CHUNK_SIZE)
        .step_by(bytes.len().div_ceil(SAMPLE_CHUNK_SIZE * SAMPLE_CHUNK_COUNT).max(1));
    let sample: Vec<u8> = chunks.flatten().copied().collect();
    let to_fraction = |count: usize| count as f64 / sample.len().max(1) as f64;

    let encoding = match alphabet.max_symbol() {
        3..32 => BaseEncoding::Numeric,
        _ if sample.iter().filter(|byte| b"uU".contains(byte)).count() > sample.len() / 16 => {
            BaseEncoding::Rna
        }
        _ => BaseEncoding::Dna,
    };
    let base_fraction =
        to_fraction(sample.iter().filter(|byte| encoding.symbols().contains(byte)).count());
    let gap_fraction = to_fraction(sample.iter().filter(|byte| b"nN\r\n".contains(byte)).count());
    let dna = (encoding.fits_alphabet(alphabet) && base_fraction > 0.4)
        .then_some(DataType::Dna(encoding));
    if let Some(dna) = dna.filter(|_| base_fraction + gap_fraction > 0.98) {
        return (dna, None);
    }

    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let invalid_count: usize = sample.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    if alphabet == Alphabet::BYTES
        && to_fraction(invalid_count + sample.iter().filter(|byte| is_control(byte)).count()) < 0.1
    {
        return (DataType::Text, dna.filter(|_| base_fraction > 0.7));
    }

    let stride = detect_stride(bytes);
    let binary = DataType::Binary {
        stride,
        sample_format: if is_large { detect_sample_format(bytes) } else { SampleFormat::Bytes },
    };
    let is_bitmap = alphabet == Alphabet::BYTES && has_pixel_runs(&sample);
    (binary, dna.or(is_bitmap.then_some(DataType::Bitmap { stride })))
}

/// Returns the smallest lag whose byte similarity is near the maximum. Bytes inside runs are
/// uninformative, and are skipped.
fn detect_stride(bytes: &[u8]) -> u32 {
    /// The number of byte comparisons per input byte.
    const COMPARISONS_PER_BYTE: usize = 16;
    let (min_stride, max_stride) =
        (*STRIDE_RANGE.start() as usize, (bytes.len() / 8).min(*STRIDE_RANGE.end() as usize));
    if max_stride <= min_stride {
        return *STRIDE_RANGE.start();
    }
    let probe_count = (COMPARISONS_PER_BYTE * bytes.len() / max_stride).clamp(256, 4000);
    let spacing = ((bytes.len() - max_stride) / probe_count).max(1);
    let mut similarity = vec![0u16; max_stride + 1];
    for (probe_index, start) in (max_stride..bytes.len()).step_by(spacing).enumerate() {
        // A varying offset prevents aliasing between the probe spacing and the record length.
        let mut candidates =
            (start + probe_index * probe_index % spacing..bytes.len()).take(spacing.min(64));
        let Some(position) = candidates.find(|&position| bytes[position] != bytes[position - 1])
        else {
            continue;
        };
        let byte = bytes[position];
        for (sum, &earlier) in similarity.iter_mut().zip(&bytes[position - max_stride..=position]) {
            let difference = earlier.abs_diff(byte);
            *sum += u16::from(
                u8::from(difference == 0)
                    + u8::from(difference < 2)
                    + u8::from(difference < 4)
                    + u8::from(difference < 8),
            );
        }
    }
    let score = |stride: usize| u32::from(similarity[max_stride - stride]);
    let best_score = (min_stride..=max_stride).map(score).max().unwrap_or(0);
    (min_stride..=max_stride)
        .find(|&stride| 100 * score(stride) >= 97 * best_score)
        .unwrap_or(min_stride) as u32
}

/// Returns the format that minimises each sample's differences from the two preceding samples.
fn detect_sample_format(bytes: &[u8]) -> SampleFormat {
    let estimate_residual_bits = |&format: &SampleFormat| {
        let width = format.width() as usize;
        let decode_sample = |start: usize| format.decode(bytes[start], bytes[start + width - 1]);
        let count_residual_bits = |start: usize, lag: usize| {
            (2 * (decode_sample(start) - decode_sample(start - lag * width)).unsigned_abs() + 1)
                .ilog2()
        };
        let pairs = (4..bytes.len().saturating_sub(2)).step_by(2 * ((bytes.len() / 20_000) | 1));
        let starts = pairs
            .flat_map(|pair| [pair, pair + 1])
            .filter(|&start| format.is_sample_start(start as u32));
        starts
            .map(|start| count_residual_bits(start, 1) + count_residual_bits(start, 2))
            .sum::<u32>()
    };
    SampleFormat::ALL.into_iter().min_by_key(estimate_residual_bits).unwrap_or(SampleFormat::Bytes)
}

/// Whether the bytes other than 0x00 and 0xFF have fewer bit transitions than text or numbers do.
fn has_pixel_runs(sample: &[u8]) -> bool {
    let nonuniform_pairs = sample.windows(2).filter(|pair| !matches!(pair[1], 0 | 0xFF));
    let transition_counts = nonuniform_pairs
        .clone()
        .map(|pair| (pair[1] ^ (pair[1] >> 1 | pair[0] << 7)).count_ones() as usize);
    let (high_bit_count, pair_count) =
        (nonuniform_pairs.clone().filter(|pair| pair[1] >= 0x80).count(), nonuniform_pairs.count());
    2 * transition_counts.sum::<usize>() < 5 * pair_count
        && (pair_count / 4..=pair_count * 3 / 4).contains(&high_bit_count)
}
