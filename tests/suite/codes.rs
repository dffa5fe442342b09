//! Every bound is the length of a decodable program.

use std::assert_matches;

use kolmos::bits::{BitReader, BitWriter};
use kolmos::code::{Arithmetic, Code, Descriptor, Entry, Known, Machine, Task};
use kolmos::data::{Alphabet, Spelling};
use kolmos::model::Uniform;
use kolmos::{Bits, Codes, Effort, Error, Estimator, Progress, Sequence};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::support::{build_verifying_estimator, create_seeded_config, generate_random_bytes};

/// Checks that each code's program, primed and unprimed, decodes with each of `suffixes` appended.
pub fn assert_round_trips(estimator: &Estimator, sequence: &Sequence, suffixes: &[&[u8]]) {
    let (machine, task) = (&estimator.machine, estimator.create_task(sequence));
    for (opcode, is_primed) in
        machine.opcodes().flat_map(|opcode| [(opcode, false), (opcode, true)])
    {
        let name = machine.code(opcode).name();
        let Some(program) = machine.encode(opcode, is_primed, &task, BitWriter::new()).unwrap()
        else {
            continue;
        };
        for suffix in suffixes {
            let mut bits = program.bits.clone();
            bits.write_bytes(suffix);
            let mut input = bits.reader();
            let decoded = machine.run(&mut input, task.known.given, &estimator.progress);
            assert!(
                decoded.unwrap_or_else(|error| panic!("{name}: {error}")) == *sequence,
                "{name}"
            );
            assert_eq!(input.position(), program.length(), "{name}");
        }
    }
}

/// Generates random segments, each repeated a random number of times.
fn repeated_segments_strategy<T: Clone + std::fmt::Debug>(
    symbol: impl Strategy<Value = T>,
) -> impl Strategy<Value = Vec<T>> {
    let segment = (prop::collection::vec(symbol, 0..40), prop_oneof![1..3usize, 1..60usize]);
    prop::collection::vec(segment, 0..5).prop_map(|segments| {
        segments
            .into_iter()
            .flat_map(|(segment, repeat_count)| vec![segment; repeat_count])
            .flatten()
            .collect()
    })
}

fn bytes_strategy() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        repeated_segments_strategy(any::<u8>()),
        repeated_segments_strategy(prop::sample::select(&b"acgt"[..])),
        repeated_segments_strategy(0..2u8)
    ]
}

fn effort_strategy() -> impl Strategy<Value = Effort> {
    prop::sample::select(&[Effort::Fast, Effort::Default, Effort::Max][..])
}

proptest! {
    #![proptest_config(create_seeded_config(48))]

    #[test]
    fn every_code_round_trips_bytes_with_any_suffix(
        x in bytes_strategy(), y in prop::option::of(bytes_strategy()), effort in effort_strategy(), suffix: Vec<u8>,
    ) {
        let estimator = Estimator { given: y.map(Into::into), effort, ..Estimator::default() };
        assert_round_trips(&estimator, &x.into(), &[&[], &[0xFF; 16], &suffix]);
    }

    #[test]
    fn every_code_round_trips_any_alphabet(
        symbols in repeated_segments_strategy(any::<u64>()),
        max_symbol in prop_oneof![0..9u64, 0..600u64, any::<u64>(), Just(u64::MAX)],
        suffix: Vec<u8>,
    ) {
        let alphabet = Alphabet::with_max_symbol(max_symbol);
        let symbols = symbols.into_iter().map(|symbol| (u128::from(symbol) % alphabet.size()) as u64);
        let sequence = Sequence::new(Spelling::Naturals(alphabet), symbols)?;
        assert_round_trips(&Estimator::default(), &sequence, &[&suffix]);
    }

    #[test]
    fn conditioning_adds_at_most_one_bit(x in bytes_strategy(), y in bytes_strategy()) {
        let unconditional = build_verifying_estimator(&["all"]).estimate(&x.clone().into())?;
        let conditional = Estimator { given: Some(y.into()), ..build_verifying_estimator(&["all"]) }.estimate(&x.into())?;
        prop_assert!(conditional.bits <= unconditional.bits + Bits(1));
    }

    #[test]
    fn counted_lengths_equal_written_lengths(x in bytes_strategy()) {
        let written = build_verifying_estimator(&["all"]).estimate(&x.clone().into())?;
        let counted = Estimator { verify: false, ..build_verifying_estimator(&["all"]) }.estimate(&x.into())?;
        prop_assert_eq!(written.codes, counted.codes);
    }
}

#[test]
fn priors_of_all_inputs_of_up_to_two_bytes_sum_to_at_most_one() {
    let estimator =
        Estimator { codes: Codes::All, effort: Effort::Default, ..Estimator::default() };
    let pairs = (0..=u16::MAX).map(|pair| pair.to_be_bytes().to_vec());
    let inputs: Vec<_> =
        [vec![]].into_iter().chain((0..=255).map(|byte| vec![byte])).chain(pairs).collect();
    let compute_prior =
        |input: Vec<u8>| (-estimator.estimate(&input.into()).unwrap().prior_bits).exp2();
    let total: f64 = inputs.into_par_iter().map(compute_prior).sum();
    // The literal programs alone have 1/8 + 1/64 + 1/64.
    assert!((0.15625..=1.0).contains(&total), "{total}");
}

#[test]
fn random_bytes_cost_at_most_48_bits_over_their_size() {
    for size in [0, 1, 2, 100, 4097, 300_000] {
        let bits = build_verifying_estimator(&[])
            .estimate(&generate_random_bytes(1, size).into())
            .unwrap()
            .bits;
        assert!(
            (Bits::of_bytes(size)..=Bits::of_bytes(size + 6)).contains(&bits),
            "{bits} for {size} bytes"
        );
    }
    let largest = build_verifying_estimator(&["literal"])
        .estimate(&generate_random_bytes(1, 1 << 24).into())
        .unwrap();
    assert!(largest.bits <= Bits::of_bytes((1 << 24) + 6));
}

#[test]
fn a_mebibyte_of_zeros_takes_at_most_64_bits() {
    assert!(
        build_verifying_estimator(&[]).estimate(&vec![0; 1 << 20].into()).unwrap().bits <= Bits(64)
    );
}

#[test]
fn an_input_given_itself_takes_at_most_80_bits() {
    let x = Sequence::from(generate_random_bytes(2, 10_000_000));
    assert!(
        Estimator { given: Some(x.clone()), ..build_verifying_estimator(&[]) }
            .estimate(&x)
            .unwrap()
            .bits
            <= Bits(80)
    );
}

#[test]
fn primed_codes_use_the_given_input() {
    let y = generate_random_bytes(3, 5000);
    let mut x = y.clone();
    x[2500] ^= 1;
    for name in ["deflate", "zstd", "ctw", "cm"] {
        let estimator =
            Estimator { given: Some(y.clone().into()), ..build_verifying_estimator(&[name]) };
        let bits = estimator.estimate(&x.clone().into()).unwrap().bits;
        assert!(bits < Bits::of_bytes(x.len() * 4 / 5), "{name}: {bits}");
    }
}

#[test]
fn bzip2_round_trips_multiple_blocks_expanded_by_run_length_encoding() {
    let runs_of_four: Vec<u8> =
        generate_random_bytes(4, 400_000).into_iter().flat_map(|byte| [byte; 4]).collect();
    assert!(build_verifying_estimator(&["bzip2"]).estimate(&runs_of_four.into()).unwrap().verified);
}

/// Writes bytes with no length prefix, so it is not self-delimiting.
struct Unterminated;

impl Code for Unterminated {
    fn name(&self) -> &str {
        "unterminated"
    }

    fn encode(&self, task: &Task, out: &mut BitWriter) -> kolmos::Result<Option<String>> {
        out.write_bytes(task.sequence.bytes());
        Ok(Some("the bytes".into()))
    }

    fn decode(&self, _: &Known, input: &mut BitReader) -> kolmos::Result<Sequence> {
        Ok(input.read_bytes(input.remaining().0 as usize / 8)?.into())
    }
}

#[test]
fn verification_rejects_a_code_that_is_not_self_delimiting() {
    let mut estimator = build_verifying_estimator(&["unterminated"]);
    estimator.machine.add(Unterminated).unwrap();
    assert_matches!(estimator.estimate(&"abc".into()), Err(Error::Internal(_)));
}

#[test]
fn adding_a_code_does_not_change_other_programs() {
    let (plain, mut extended) =
        (build_verifying_estimator(&["ppmd"]), build_verifying_estimator(&["ppmd"]));
    extended.machine.add(Unterminated).unwrap();
    assert_eq!(plain.estimate(&"abc".into()).unwrap(), extended.estimate(&"abc".into()).unwrap());
    assert!(extended.machine.add(Unterminated).is_err());
}

fn create_uniform_entry(name: impl ToString, descriptor: Descriptor) -> Entry {
    Entry::new(Arithmetic((&*name.to_string().leak(), Uniform)), descriptor)
}

#[test]
fn built_in_opcodes_skip_the_escape_number() {
    let create_entry = |index| create_uniform_entry(index, Descriptor::default());
    let mut machine = Machine::from_entries((0..40).map(create_entry).collect());
    let user_opcode = machine.add_entry(create_entry(40)).unwrap();
    let (sequence, progress) = (Sequence::from("abc"), Progress::default());
    let task = Task::new(&sequence, &progress);
    let expected_numbers = (0..30).chain(31..=40).chain([30]);
    for (opcode, expected_number) in machine.opcodes().zip(expected_numbers) {
        let program = machine.encode(opcode, false, &task, BitWriter::new()).unwrap().unwrap();
        let mut input = program.bits.reader();
        assert_eq!(input.read_natural().unwrap(), expected_number);
        assert!(opcode != user_opcode || input.read_natural().unwrap() == 0);
        machine.verify(&program, &task).unwrap();
    }
    let mut unassigned_opcode = BitWriter::new();
    unassigned_opcode.write_natural(41);
    let result = machine.run(&mut unassigned_opcode.reader(), None, &progress);
    assert_matches!(result, Err(Error::NotAProgram(_)));
}

#[test]
fn descriptor_schedules_a_code_unless_it_is_named() {
    let first_only = Descriptor::new(|task| task.best_length.is_none());
    let is_run = |code_names, descriptor| {
        let mut estimator = build_verifying_estimator(code_names);
        estimator.machine.add_entry(create_uniform_entry("mine", descriptor)).unwrap();
        let estimate = estimator.estimate(&"abc".into()).unwrap();
        estimate.codes.iter().any(|length| length.code == "mine")
    };
    assert!(!is_run(&[], first_only.clone()));
    assert!(is_run(&[], first_only.with_priority()));
    assert!(is_run(&["mine"], Descriptor::new(|_| false)));
}

#[test]
fn a_truncated_program_is_an_error() {
    let (machine, progress) = (Machine::default(), Progress::default());
    let sequence = Sequence::from(generate_random_bytes(5, 300).repeat(2));
    for opcode in machine.opcodes() {
        let program =
            machine.encode(opcode, false, &Task::new(&sequence, &progress), BitWriter::new());
        let Some(program) = program.unwrap() else { continue };
        let truncated = program.bits.reader().peek_bytes_up_to(program.length().0 as usize / 16);
        assert!(
            machine.run(&mut BitReader::new(&truncated), None, &progress).is_err(),
            "{}",
            machine.code(opcode).name()
        );
    }
}

#[test]
fn padding_is_run_length_coded_and_skips_context_mixing() {
    let text_bytes = include_bytes!("../../corpora/samples/weather.csv").to_vec();
    let padded = [&[0; 300_000][..], &text_bytes, &[0xFF; 700_001]].concat();
    let estimate_bytes =
        |bytes: Vec<u8>| build_verifying_estimator(&[]).estimate(&bytes.into()).unwrap();
    let (plain, padded) = (estimate_bytes(text_bytes), estimate_bytes(padded));
    // Each run needs a position, a symbol and a length: three numbers of up to 20 bits.
    assert!(padded.bits <= plain.bits + Bits(2 * 60), "{} and {}", padded.bits, plain.bits);
    assert!(padded.codes.iter().all(|code_length| code_length.code != "cm"));
}

#[test]
fn context_mixing_runs_on_noise_that_contains_a_repeat_or_text() {
    let noise = generate_random_bytes(5, 100_000);
    let text_bytes = include_bytes!("../../corpora/samples/prose.txt");
    for extra in [&noise[40_000..41_000], &text_bytes[..1000]] {
        let sequence = Sequence::from([&noise[..], extra].concat());
        let [default, named] =
            [&[][..], &["cm"]].map(|codes| build_verifying_estimator(codes).estimate(&sequence));
        assert_eq!(default.unwrap().bits, named.unwrap().bits);
    }
}
