//! Tests compressed files, raw samples, matrices, images, audio, records and exact numbers.

use std::io::{Cursor, Read};

use kolmos::data::{Array, ByteOrder, Decimal, ElementType, Shape, Source, Spelling};
use kolmos::{Error, Sequence};
use proptest::prelude::*;

use crate::arrays::{build_array, format_values, serialise_npy};
use crate::reading::{encode_variants, parse_reading, read_and_format, read_sequence};
use crate::support::{build_verifying_estimator, create_seeded_config, generate_random_bytes};

fn get_error(flags: &str, bytes: impl Into<Vec<u8>>) -> String {
    read_sequence(flags, bytes).unwrap_err().to_string()
}

/// Returns the shape and the values, as in `2 × 2: 0 1 1 0`.
fn describe_sequence(flags: &str, bytes: impl Into<Vec<u8>>) -> String {
    let sequence = read_sequence(flags, bytes).unwrap();
    format!("{}: {}", sequence.shape(), format_values(&sequence))
}

fn read_array(array: Array) -> kolmos::Result<Sequence> {
    parse_reading("--as array").read(&Source::Array { name: "array".into(), array })
}

fn compress_in_each_format(bytes: &[u8]) -> [(&'static str, Vec<u8>); 4] {
    fn read_all(mut reader: impl Read) -> Vec<u8> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        bytes
    }
    [
        ("gzip", read_all(flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()))),
        ("bzip2", read_all(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast()))),
        ("xz", read_all(xz2::read::XzEncoder::new(bytes, 0))),
        ("zstd", zstd::encode_all(bytes, 1).unwrap()),
    ]
}

#[test]
fn every_member_of_an_archive_is_unpacked_unless_bytes_are_read() {
    for (format, member) in compress_in_each_format(b"1 2 3\n") {
        assert_eq!(read_and_format("--as ints", member.repeat(2)), "1 2 3 1 2 3");
        assert_eq!(read_sequence("", &*member).unwrap().bytes(), member);
        for end in 6..member.len() {
            let error = get_error("--as ints", &member[..end]);
            assert!(error.contains(&format!("the {format} file is truncated")), "{error}");
        }
    }
}

#[test]
fn options_give_the_values_and_their_shape() {
    for (flags, bytes, expected) in [
        ("--dtype i16be", &b"\xFF\xFE\x01\x00"[..], "2: -2 256"),
        ("--dtype u8 --shape 2x2 --skip-lines 1", b"P\n\x01\x02\n\x04", "2 × 2: 1 2 10 4"),
        ("--as array", b"# x\n1,2.5\n3,4\n", "2 × 2: 1.0 2.5 3.0 4.0"),
        ("--as array", b"1,5;2\r\n3;4\r\n", "2 × 2: 1.5 2.0 3.0 4.0"),
        ("--as array", b"010\n110\n\n", "2 × 3: 0 1 0 1 1 0"),
        ("--as array --skip-lines 1", b"title\n[[1 2]\n [3 4]]", "2 × 2: 1 2 3 4"),
        ("--as ints", b"1 2\n3 4\n5 6\n", "3 with 2 channels: 1 2 3 4 5 6"),
        ("--quantiles 2", b"5 1 3 900 4", "5: 1 0 0 1 1"),
        ("--quantiles 2", b"1 1 1 7", "4: 0 0 0 1"),
        ("--quantiles 3", b"6 5 4 3 2 1", "6: 2 2 1 1 0 0"),
        ("--as image", b"P1 # c\n3 2\n010 1 1 0", "2 × 3: 0 1 0 1 1 0"),
        ("--as image", b"P4 3 2\n\x40\xC0", "2 × 3: 0 1 0 1 1 0"),
        ("--as image", b"P5 2 2 255\n\n #\x01", "2 × 2: 10 32 35 1"),
        ("--as image", b"P3 2 1 999 1 2 3 4 5 999", "2 with 3 channels: 1 2 3 4 5 999"),
    ] {
        assert_eq!(describe_sequence(flags, bytes), expected, "{flags}");
    }
    for (flags, bytes, expected) in [
        ("--dtype u16le", "abc", "3 bytes are not a whole number of 2-byte samples"),
        ("--dtype u8 --shape 2x2", "abc", "has 4 elements, but the input has 3"),
        ("--shape 3", "abc", "`dtype = u8`"),
        ("--bins 2 --quantiles 2", "1", "not both"),
        ("--as array", "1 2\n3\n", "line 2: the row has 1 values"),
        ("--as image", "P5 99999 99999 255\n", "PNM image is truncated"),
    ] {
        assert!(get_error(flags, bytes).contains(expected), "{flags}");
    }
    for text in encode_variants("a\nb\n1\nx\n") {
        assert!(get_error("--as ints --skip-lines 2", text).contains("line 4: 'x'"));
    }
}

#[test]
fn a_range_fixes_the_alphabet_of_samples() {
    for (flags, bytes) in
        [("--dtype u8", "\x03"), ("--as array", "3"), ("--as image", "P2 1 1 9 3")]
    {
        let sequence = read_sequence(&format!("{flags} --range 1..6"), bytes).unwrap();
        assert_eq!(sequence.spelling().to_string(), "integers 1..6");
    }
    assert!(read_sequence("--as array --range 1..6", "3.5").is_err());
}

fn encode_png(color: png::ColorType, depth: png::BitDepth, rows: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 2);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(rows).unwrap();
    file
}

fn encode_gif() -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), 2, 2, &[7, 7, 7, 9, 9, 9]).unwrap();
    encoder.write_frame(&gif::Frame::from_indexed_pixels(2, 2, [0, 1, 1, 0], None)).unwrap();
    encoder.into_inner().unwrap()
}

/// Encodes one column of three pixels, which are stored from the bottom, as blue, green and red.
fn encode_bmp() -> Vec<u8> {
    let header = [66u32, 0, 54, 40, 1, 3, 24 << 16 | 1, 0, 12, 0, 0, 0, 0].map(u32::to_le_bytes);
    [b"BM", header.as_flattened(), &[9, 8, 7, 0, 6, 5, 4, 0, 3, 2, 1, 0]].concat()
}

/// Encodes 2 × 2 grey pixels whose coefficients are all 0, so that they are 128.
fn encode_jpeg() -> Vec<u8> {
    let encode_table = |class| [&b"\xFF\xC4\0\x14"[..], &[class, 1], &[0; 16]].concat();
    let frame = b"\xFF\xC0\0\x0B\x08\0\x02\0\x02\x01\x01\x11\0";
    let scan = b"\xFF\xDA\0\x08\x01\x01\0\0\x3F\0\x3F\xFF\xD9";
    [&b"\xFF\xD8\xFF\xDB\0\x43\0"[..], &[1; 64], frame, &encode_table(0), &encode_table(16), scan]
        .concat()
}

fn encode_wav() -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 8000, bits_per_sample: 24, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    [1, -2, 70000, 4].into_iter().for_each(|sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    file.into_inner()
}

/// Returns flags, a file's format, its bytes, and its description.
fn list_media_files() -> [(&'static str, &'static str, Vec<u8>, &'static str); 7] {
    use png::{BitDepth, ColorType};
    let wide_png = encode_png(ColorType::Grayscale, BitDepth::Sixteen, &[1, 0, 0, 1, 0, 2, 0, 3]);
    let narrow_png = encode_png(ColorType::Grayscale, BitDepth::One, &[0x40, 0x80]);
    [
        ("--as image", "PNG", wide_png, "2 × 2: 256 1 2 3"),
        ("--as image", "PNG", narrow_png, "2 × 2: 0 1 1 0"),
        ("--as image", "GIF", encode_gif(), "2 × 2: 7 9 9 7"),
        ("--as image", "BMP", encode_bmp(), "3 with 3 channels: 1 2 3 4 5 6 7 8 9"),
        ("--as image", "JPEG", encode_jpeg(), "2 × 2: 128 128 128 128"),
        ("--as image", "PNM", b"P5 2 2 9\n\x01\x02\x03\x04".into(), "2 × 2: 1 2 3 4"),
        ("--as audio", "WAV", encode_wav(), "2 with 2 channels: 1 -2 70000 4"),
    ]
}

#[test]
fn images_and_audio_give_their_samples_and_truncation_names_the_format() {
    for (flags, format, file, expected) in list_media_files() {
        assert_eq!(describe_sequence(flags, &*file), expected);
        for end in 0..file.len() - 2 {
            assert!(get_error(flags, &file[..end]).contains(format), "{format} {end}");
        }
    }
    let mut huge_bmp = encode_bmp();
    (huge_bmp[20], huge_bmp[24]) = (1, 1);
    assert!(read_sequence("--as image", huge_bmp).is_err());
    let mut huge_gif = encode_gif();
    let descriptor = huge_gif.iter().position(|&byte| byte == b',').unwrap();
    huge_gif[descriptor + 5..][..4].fill(0xFF);
    assert!(matches!(read_sequence("--as image", huge_gif), Err(Error::Limit(_))));
}

#[test]
fn a_changed_byte_never_causes_a_panic() {
    let texts =
        [("--as fastq", "@a\nAC\n+\n@é\n@b\nG\n+\nI\n"), ("--as array", "1,5;2\n[3;4]#é\n")];
    let files = list_media_files().into_iter().map(|(flags, _, file, _)| (flags, file));
    for (flags, file) in files.chain(texts.map(|(flags, text)| (flags, text.into()))) {
        for index in 0..file.len() {
            for byte in [0, 1, 4, 8, b'\n', 16, b' ', 0x80, 0xFF] {
                let mut changed = file.clone();
                changed[index] = byte;
                let _ = read_sequence(flags, changed);
            }
        }
    }
}

#[test]
fn equal_residues_have_equal_text_in_any_format() {
    for (residues, wrapped) in [("acgtnacg", "ACGT\nNacg"), ("mkelpqx*", "MKEL\npqX*")] {
        let fastq = format!("@read 1\n{wrapped}\n+\n@III\n+III\n@empty\n\n+\n\n");
        for text in [wrapped.into(), format!(">a b\n{wrapped}\n"), fastq] {
            for bytes in encode_variants(&text) {
                assert_eq!(read_and_format("--as fasta", &*bytes), residues);
                assert_eq!(read_and_format("--as fastq", bytes), residues);
            }
        }
    }
    assert!(get_error("--as fastq", "@a\nA\n+\nI\n@b\nAC\n+\nI").contains("line 5: the FASTQ"));
}

#[test]
fn records_are_named_by_their_identifiers() {
    for text in [">a x\nAC\nG\n>b\nT\n", "@a x\nACG\n+\n@@@\n@b\nT\n+b\n>\n"] {
        let bytes = zstd::encode_all(text.as_bytes(), 1).unwrap();
        let records = Source::Memory { name: "file".into(), bytes }.split_records().unwrap();
        let describe = |record: &Source| {
            record.name() + ":" + &read_and_format("--as fasta", record.read().unwrap())
        };
        assert_eq!(Vec::from_iter(records.iter().map(describe)), ["a:acg", "b:t"]);
    }
    assert!(Source::text("acgt").split_records().is_err());
}

fn assert_same_equalities<T: PartialEq>(values: &[T], sequence: &Sequence) {
    let symbols = Vec::from_iter(sequence.iter());
    assert_eq!(symbols.len(), values.len());
    for (value, symbol) in values.iter().zip(&symbols) {
        assert!(values.iter().zip(&symbols).all(|other| (other.0 == value) == (other.1 == symbol)));
    }
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn distinct_decimals_stay_distinct(words in prop_oneof![
        prop::collection::vec("-?[0-9]{1,2}\\.[0-9]{0,35}(e-?[0-3]?[0-9]{1,2})?|-?0e0", 0..8)
            .prop_filter("exponent limit", |words| words.iter().all(|word| word.parse::<Decimal>().is_ok())),
        prop::collection::vec("-?[0-9]\\.[0-9]{17,19}e[+-][0-2][0-9]", 0..8),
        prop::collection::vec("-?[01]\\.[05]e0", 0..8),
        prop::collection::vec((0..36usize, prop::sample::select(&[0.1, 0.3, 1e-300, 0.0, -0.0]))
            .prop_map(|(digits, value)| format!("{value:.digits$e}")), 0..8),
    ]) {
        let parse = |word: &str| (word.parse::<Decimal>().unwrap(), word.starts_with('-'));
        let values = Vec::from_iter(words.iter().map(|word| parse(word)));
        let sequence = read_sequence("--as numbers", words.join(" ")).unwrap();
        assert_same_equalities(&values, &sequence);
        for (written, word) in format_values(&sequence).split_whitespace().zip(&words) {
            prop_assert_eq!(written.parse::<f64>()?, word.parse::<f64>()?);
            if let Ok(number) = written.parse::<Decimal>()
                && !matches!(sequence.spelling(), Spelling::Floats { .. })
            {
                prop_assert_eq!(number, parse(word).0);
            }
        }
    }

    #[test]
    fn distinct_elements_of_every_type_stay_distinct(
        bytes in prop::collection::vec(prop_oneof![4 => Just(0), 1 => Just(0x80), 1 => 0..0x7Cu8], 32),
    ) {
        use ElementType::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        for element_type in [F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64] {
            let elements = Vec::from_iter(bytes.chunks(element_type.byte_width()));
            let array = Array::new(bytes.clone(), element_type, ByteOrder::Big, Shape::flat(elements.len()))?;
            assert_same_equalities(&elements, &read_array(array)?);
        }
    }
}

#[test]
fn signed_zeros_cost_about_their_signs() {
    let noise = generate_random_bytes(1, 2000);
    let rounded =
        Vec::from_iter(noise.iter().map(|&byte| (f64::from(byte) / 32.0 - 4.0).round() / 10.0));
    let zero_count = rounded.iter().filter(|&&value| value == 0.0).count() as u64;
    let unsigned = Vec::from_iter(rounded.iter().map(|value| value + 0.0));
    let [signed_bits, unsigned_bits] = [rounded, unsigned].map(|values| {
        let sequence = read_array(build_array(&values)).unwrap();
        build_verifying_estimator(&["kt"]).estimate(&sequence).unwrap().bits.0
    });
    assert!(signed_bits.abs_diff(unsigned_bits + zero_count) < 32);
}

#[test]
fn a_large_npy_file_keeps_a_finer_value_after_many_coarse_ones() {
    let mut values = vec![1.0; 1 << 19];
    (values[0], values[1], values[9999]) = (0.0, 2.0, 1.5);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, serialise_npy(&values)).unwrap();
    let sequence = parse_reading("--as array").read(&Source::from_path(file.path())).unwrap();
    assert_eq!(sequence.spelling().to_string(), "decimals 0.0..2.0");
    assert!(sequence.iter().eq(values.iter().map(|value| (value * 10.0) as u64)));
}
