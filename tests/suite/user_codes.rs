//! A user's compressors and models as codes, in estimates and benchmarks.

use std::time::Duration;
use std::{assert_matches, fmt, fs};

use kolmos::bench::{Bench, Corpus, Results, Row};
use kolmos::bits::BitWriter;
use kolmos::code::{Arithmetic, Codec, Entry, External, Task};
use kolmos::data::Source;
use kolmos::model::Uniform;
use kolmos::report::Report;
use kolmos::{Bits, Effort, Error, Estimate, Estimator, Parameter, Result};
use tempfile::tempdir;

use crate::support::build_verifying_estimator;

const TEXT: &str = "Nothing but a decompressor that knows this sentence could be so brief.";
const RELATIVE_TO: &str = "the user's compressor 'mine'";

type ByteFunction = fn(&[u8]) -> Result<Vec<u8>>;

/// A compressor and a decompressor.
struct FunctionCodec(ByteFunction, ByteFunction);

impl Codec for FunctionCodec {
    fn compress(&self, data: &[u8]) -> Result<Vec<u8>> {
        self.0(data)
    }

    fn decompress(&self, compressed: &[u8]) -> Result<Vec<u8>> {
        self.1(compressed)
    }
}

const IDENTITY: ByteFunction = |bytes| Ok(bytes.into());

/// Compresses [`TEXT`] to one byte.
const HARDCODED_CODEC: FunctionCodec = FunctionCodec(|_| Ok(vec![0]), |_| Ok(TEXT.into()));

fn build_estimator(code_names: &[&str], entry: Result<Entry>) -> Estimator {
    let mut estimator = Estimator { verify: false, ..build_verifying_estimator(code_names) };
    estimator.machine.add_entry(entry.unwrap()).unwrap();
    estimator
}

fn build_bench(code_names: &[&str], entry: Result<Entry>) -> Bench {
    let codes = code_names.iter().map(ToString::to_string).collect();
    Bench { codes, user_codes: vec![entry.unwrap()], ..Bench::default() }
}

fn create_corpora() -> [Corpus; 1] {
    [Corpus { name: "set".into(), inputs: vec![("text".into(), Source::text(TEXT))] }]
}

fn run_bench(bench: &Bench) -> Result<Results> {
    bench.run(&create_corpora(), |_| Ok(()))
}

fn list_entry_names(bench: &Bench) -> Vec<String> {
    bench.collect_setup().unwrap().contestants
}

#[test]
fn codec_is_always_run_and_verified_and_its_bound_is_marked_as_relative() {
    // The escape, the code's index, the flag for bytes, the output's length and the output.
    let expected_bits =
        Bits::of_natural(30) + Bits::of_natural(0) + Bits(1) + Bits::of_natural(1) + Bits(8);
    for code_names in [&[][..], &["literal"], &["mine"]] {
        let estimator = build_estimator(code_names, Entry::from_codec("mine", HARDCODED_CODEC));
        let estimate = estimator.estimate(&TEXT.into()).unwrap();
        assert_eq!(estimate.bits, expected_bits);
        assert!(estimate.verified && estimate.external);
        assert_eq!(serde_json::to_value(&estimate).unwrap()["relative_to"], RELATIVE_TO);
        for estimate_count in [1, 2] {
            let text = Estimate::text(&vec![estimate.clone(); estimate_count]);
            assert!(text.contains(&format!("relative to {RELATIVE_TO}")), "{text}");
        }
    }
}

#[test]
fn bound_by_a_built_in_code_has_no_relative_to_field() {
    let estimator =
        build_estimator(&[], Entry::from_codec("mine", FunctionCodec(IDENTITY, IDENTITY)));
    let estimate = estimator.estimate(&TEXT.into()).unwrap();
    assert!(estimate.codes.iter().any(|length| length.code == "mine") && !estimate.external);
    assert!(serde_json::to_value(&estimate).unwrap().get("relative_to").is_none());
}

#[test]
fn user_model_is_verified_and_marked_as_relative() {
    let entry = Entry::from_user_code(Arithmetic(("mine", Uniform)), "the model 'mine'");
    let estimate = build_estimator(&["mine"], entry).estimate(&TEXT.into()).unwrap();
    assert!(estimate.verified && estimate.external);
    assert_eq!(estimate.relative_to.as_deref(), Some("the model 'mine'"));
}

#[test]
fn invalid_reserved_and_duplicate_names_are_rejected() {
    for name in ["", "ALL", "a,b", "a:max", "two words"] {
        assert_matches!(Entry::from_codec(name, HARDCODED_CODEC), Err(Error::Invalid(_)));
        let code = Arithmetic((name, Uniform));
        assert_matches!(Entry::from_user_code(code, "a model"), Err(Error::Invalid(_)));
    }
    for name in ["Zstd", "kolmos"] {
        let bench = build_bench(&[], Entry::from_codec(name, HARDCODED_CODEC));
        assert_matches!(run_bench(&bench), Err(Error::Invalid(_)));
    }
}

#[test]
fn failed_round_trip_is_recorded_as_the_users_error() {
    let baseline = build_verifying_estimator(&["literal"]).estimate(&TEXT.into()).unwrap();
    let (truncate, fail): (ByteFunction, ByteFunction) =
        (|bytes| Ok(bytes[..1].into()), |_| Err(Error::invalid("unsupported input")));
    for (compress, decompress, expected_cause) in [
        (truncate, IDENTITY, "differs from the input"),
        (fail, IDENTITY, "unsupported input"),
        (IDENTITY, fail, "unsupported input"),
    ] {
        let create_entry = || Entry::from_codec("mine", FunctionCodec(compress, decompress));
        let estimate =
            build_estimator(&["literal"], create_entry()).estimate(&TEXT.into()).unwrap();
        assert_eq!((&estimate.codes, estimate.prior_bits), (&baseline.codes, baseline.prior_bits));
        assert!(estimate.failures[0].cause.to_string().contains(expected_cause));
        assert_matches!(estimate.errors().next(), Some(Error::Invalid(_)));

        let result = build_estimator(&["mine"], create_entry()).estimate(&TEXT.into());
        assert_matches!(result, Err(Error::Invalid(_)));

        let row = &run_bench(&build_bench(&["mine"], create_entry())).unwrap().rows[0];
        assert!(!row.verified && row.bits.is_none());
        assert_matches!(row.to_error(), Some(Error::Invalid(_)));
    }
}

#[test]
fn failed_verification_of_a_codec_is_not_an_internal_error() {
    let estimator = build_estimator(&[], Entry::from_codec("mine", HARDCODED_CODEC));
    let (machine, sequence) = (&estimator.machine, "other text".into());
    let task = Task::new(&sequence, &estimator.progress);
    let program =
        machine.encode(machine.find_opcode("mine").unwrap(), false, &task, BitWriter::new());
    assert_matches!(machine.verify(&program.unwrap().unwrap(), &task), Err(Error::Invalid(_)));
}

#[test]
fn callback_error_reaches_the_caller_unchanged() {
    let raise: ByteFunction = |_| Err(Error::Callback(Box::new(fmt::Error)));
    for (compress, decompress) in [(raise, IDENTITY), (IDENTITY, raise)] {
        let create_entry = || Entry::from_codec("mine", FunctionCodec(compress, decompress));
        let estimator = build_estimator(&["literal"], create_entry());
        let sources = [Source::text("a"), Source::text("b")];
        let full_machine_bench = Bench { machine: estimator.machine.clone(), ..Bench::default() };
        for result in [
            estimator.estimate(&TEXT.into()).map(drop),
            estimator.estimate_each(&sources, |_| Ok(())),
            run_bench(&build_bench(&["literal"], create_entry())).map(drop),
            run_bench(&full_machine_bench).map(drop),
        ] {
            assert_matches!(result, Err(Error::Callback(error)) if error.is::<fmt::Error>());
        }
    }
}

#[test]
fn user_code_is_benchmarked_once_and_outside_the_full_machine() {
    let create_bench = |code_names| Bench {
        efforts: vec![Effort::Fast],
        ..build_bench(code_names, Entry::from_codec("mine", HARDCODED_CODEC))
    };
    assert_eq!(list_entry_names(&create_bench(&["MINE", "mine:max", "kt"])), ["mine", "kt:fast"]);
    let all_names = list_entry_names(&create_bench(&["all"]));
    assert_eq!(all_names.iter().filter(|name| name.starts_with("mine")).count(), 1);

    let results = run_bench(&create_bench(&["kolmos"])).unwrap();
    let [full_machine_row, user_row] = &results.rows[..] else { panic!("{results:?}") };
    assert!(user_row.verified && user_row.bits < full_machine_row.bits);
    assert!(serde_json::to_value(full_machine_row).unwrap().get("relative_to").is_none());
    assert_eq!(serde_json::to_value(user_row).unwrap()["relative_to"], RELATIVE_TO);
    assert_eq!(results.totals[0].relative_to.as_deref(), Some(RELATIVE_TO));
    for report in [Row::text(&results.rows), results.to_markdown()] {
        assert!(report.contains(&format!("relative to {RELATIVE_TO}")), "{report}");
    }
}

#[test]
fn recorded_timeout_names_its_parameter_in_the_front_ends_syntax() {
    let external = External::new("mine", "cat", "sleep 60", Duration::from_millis(500)).unwrap();
    let syntax = |parameter: &Parameter| format!("<{}>", parameter.name);
    let expected_advice = "; <time_limit> allows more";

    let estimator = build_estimator(&["literal"], Ok(external.clone().into()));
    let mut estimate = estimator.estimate(&TEXT.into()).unwrap();
    assert!(estimate.errors().next().unwrap().render(syntax).ends_with(expected_advice));
    estimate.apply_syntax(syntax);
    assert!(estimate.failures[0].cause.to_string().ends_with(expected_advice));

    let bench = build_bench(&["mine"], Ok(external.into()));
    let mut row = run_bench(&bench).unwrap().rows.remove(0);
    assert!(row.to_error().unwrap().render(syntax).ends_with(expected_advice));
    row.apply_syntax(syntax);
    assert!(row.failure.unwrap().to_string().ends_with(expected_advice));

    let (bench, output_directory) = (Bench { syntax: Some(syntax), ..bench }, tempdir().unwrap());
    bench.run_to_directory(output_directory.path(), &create_corpora(), |_| Ok(())).unwrap();
    for file_name in ["rows.csv", "rows.jsonl", "results.json"] {
        let content = fs::read_to_string(output_directory.path().join(file_name)).unwrap();
        assert!(content.contains(expected_advice), "{content}");
    }
}
