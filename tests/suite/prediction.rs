//! `predict`, and the mixture as a code.

use kolmos::code::Task;
use kolmos::data::{InputFormat, Reading, Source, Spelling};
use kolmos::hypothesis::{Defaults, Hypotheses};
use kolmos::predict::{Forecaster, Prediction};
use kolmos::{Bits, Effort, Estimator, Progress, Sequence};
use proptest::prelude::*;

use crate::hypotheses::parse_spec;
use crate::support::{
    build_kolmos_command, build_verifying_estimator, create_seeded_config, generate_random_bytes,
    get_stderr, parse_json_lines, resolve_data_path,
};

fn predict_text(text: &str) -> Prediction {
    Forecaster::default().predict_source(&Source::text(text)).unwrap()
}

fn create_single_spec_forecaster(text: &str) -> Forecaster {
    let hypotheses = Hypotheses {
        defaults: Some(Defaults::None),
        specs: vec![parse_spec(text)],
        ..Hypotheses::default()
    };
    Forecaster { hypotheses, ..Forecaster::default() }
}

/// Generates bits whose probability of 1 alternates between 0.3 and 0.7 every 1,500 bits.
fn generate_switching_bits(length: usize) -> Sequence {
    let to_bit = |(index, byte): (usize, u8)| u64::from((byte < 77) == (index / 1500 % 2 == 0));
    Sequence::new(
        Spelling::Bits,
        generate_random_bytes(3, length).into_iter().enumerate().map(to_bit),
    )
    .unwrap()
}

#[test]
fn pi_and_thue_morse_are_continued() {
    let pi = include_str!("../../corpora/samples/pi.txt").replace('.', "");
    let thue_morse: String = (0..84u32).map(|n| (n.count_ones() % 2).to_string()).collect();
    let in_letters = thue_morse.replace('0', "b").replace('1', "a");
    let flipped = in_letters.replace('a', "0").replace('b', "1");
    for (text, prefix_length) in [(pi, 200), (thue_morse, 64), (flipped, 64), (in_letters, 64)] {
        assert_eq!(
            predict_text(&text[..prefix_length]).continuation,
            text[prefix_length..prefix_length + 20]
        );
    }
}

proptest! {
    #![proptest_config(create_seeded_config(60))]

    #[test]
    fn six_repeats_of_seven_symbols_are_continued(period in "[01]{7}|[0-9]{7}|[acgt]{7}|[a-z]{7}") {
        prop_assert_eq!(predict_text(&period.repeat(6)).continuation, &period.repeat(3)[..20]);
    }
}

#[test]
fn a_noisy_period_is_continued() {
    let clean = "3141592653".repeat(32);
    let add_noise =
        |(digit, byte): (char, u8)| if byte < 64 { char::from(b'0' + byte % 10) } else { digit };
    let text: String = clean.chars().zip(generate_random_bytes(1, 300)).map(add_noise).collect();
    assert_eq!(predict_text(&text).continuation, clean[300..]);
}

#[test]
fn generator_hypothesis_is_a_normalised_measure() {
    // It is a measure: its probabilities of all strings of one length sum to 1.
    let forecaster = Forecaster { next: 0, ..create_single_spec_forecaster("generator") };
    let compute_probability = |bits: u32| {
        let sequence =
            Sequence::new(Spelling::Bits, (0..11).map(|index| u64::from(bits >> index & 1)));
        (-forecaster.predict(&sequence.unwrap()).unwrap().bits).exp2()
    };
    assert!(((0..1 << 11).map(compute_probability).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn compressor_loss_is_its_code_length_and_ranks_whole_continuations() {
    let period = "the quick brown fox jumps over a lazy dog; ";
    let text = Sequence::from(period.repeat(4).as_str());
    for name in ["deflate", "zstd", "ppmd", "brotli", "lzma", "bzip2"] {
        let prediction =
            create_single_spec_forecaster(&format!("compressor({name})")).predict(&text).unwrap();
        let program_bits =
            build_verifying_estimator(&[name]).estimate(&text).unwrap().bits.as_f64();
        // A program also encodes its opcode and the symbol type.
        assert!((program_bits - 12.0..program_bits).contains(&prediction.bits), "{name}");
        assert!((prediction.next.iter().map(|entry| entry.1).sum::<f64>() - 1.0).abs() < 1e-9);
        assert!(prediction.next.iter().all(|entry| entry.1 > 0.0), "{name}");
        assert_eq!(prediction.continuation, period[..20]);
    }
    let mut forecaster = create_single_spec_forecaster("periodic(the)");
    forecaster.hypotheses.specs.push(parse_spec("compressor(deflate)"));
    let posterior = forecaster.predict(&text).unwrap().posterior;
    assert_eq!((posterior[0].weight, posterior[1].bits), (1.0, None));
}

#[test]
fn an_example_primes_cm() {
    let text = Sequence::from("colourless green ideas sleep furiously");
    let compute_loss =
        |hypothesis| create_single_spec_forecaster(hypothesis).predict(&text).unwrap().bits;
    assert!(
        compute_loss("cm(\"some say, colourless green ideas sleep furiously\")")
            < compute_loss("cm") / 2.0
    );
}

#[test]
fn command_outputs_documented_fields_and_positive_probability_for_unseen_symbols() {
    let result = parse_json_lines(
        &build_kolmos_command("predict --text 0000 --next 3 --json").assert().success(),
    )
    .remove(0);
    let [p_zero, p_one] = ["0", "1"].map(|symbol| result["next"][symbol].as_f64().unwrap());
    assert!(p_zero > p_one && p_one > 0.0 && (p_zero + p_one - 1.0).abs() < 1e-12);
    assert_eq!(result["continuation"], "000");
    let posterior = result["posterior"].as_array().unwrap();
    let to_f64 = |value: &serde_json::Value| value.as_f64().unwrap();
    assert!(
        (posterior.iter().map(|entry| to_f64(&entry["weight"])).sum::<f64>() - 1.0).abs() < 1e-12
    );
    assert!(
        posterior.iter().all(|entry| to_f64(&result["bits"])
            <= to_f64(&entry["bits"]) + to_f64(&entry["prior_bits"]))
    );
}

#[test]
fn hypotheses_file_parsing_is_independent_of_encoding_and_line_endings() {
    let clean = "periodic(0010111)\nbernoulli(1/3)\n";
    let unnormalised =
        "\u{FEFF}# mine\r\n\r\n  periodic(0010111) \r\nbernoulli(1/3)\r\nbernoulli(2/6)";
    let utf16: Vec<u8> = unnormalised.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let run_predict = |file: &[u8]| {
        let mut command =
            build_kolmos_command("predict --text 00101110010111001 --hypotheses - --json");
        parse_json_lines(&command.write_stdin(file).assert().success())
    };
    let expected = run_predict(clean.as_bytes());
    assert!(expected[0]["posterior"].to_string().contains("periodic(0010111)"));
    assert_eq!(
        (run_predict(unnormalised.as_bytes()), run_predict(&utf16)),
        (expected.clone(), expected)
    );
}

#[test]
fn newlines_separate_numbers_but_not_rows_of_digits() {
    for line_ending in ["\n", "\r\n"] {
        let list = String::from_iter((1..=50).map(|number| format!("{number}{line_ending}")));
        assert!(predict_text(&list).continuation.starts_with("51\n52\n"));
    }
    assert!(predict_text("3141592653\n5897932384\n626").continuation.starts_with("43383"));
    assert_eq!(predict_text("3\n1\n6\n6\n2\n").alphabet, Spelling::Digits);
}

#[test]
fn monotonic_integers_continue_beyond_the_observed_range() {
    let reading = Reading::from_format(InputFormat::Ints);
    let forecaster = Forecaster { reading, next: 2, ..Forecaster::default() };
    let predict_numbers = |numbers: Vec<i32>| {
        let text = String::from_iter(numbers.iter().map(|number| format!("{number} ")));
        forecaster.predict_source(&Source::text(text)).unwrap()
    };
    assert_eq!(predict_numbers((1..=50).collect()).continuation, "51 52");
    assert_eq!(predict_numbers((1..=50).map(|number| -number).collect()).continuation, "-51 -52");
    assert_eq!(predict_numbers(vec![3, 6, 1, 2, 6]).next.len(), 6);
}

#[test]
fn invalid_input_reports_a_specific_error() {
    let cases = [
        ("--text 01 --hypotheses -", "uniform\nmarkov(x)", "line 2: column 8: expected a whole"),
        ("--text 01 --hypotheses -", "categorical(0.6, 0.6)", "sum to 1.2, not 1"),
        ("--text 01 --hypotheses -", "# none", "holds no hypothesis"),
        ("--text 01 --hypotheses -", "periodic(012)", "\"2\" is outside the alphabet"),
        ("--text 012 --alphabet 01", "", "in the alphabet '01'"),
        (
            "--text 0111 --defaults none --hypotheses -",
            "periodic(01)\nbernoulli(0)",
            "rules out the data by symbol 3",
        ),
        ("--text 01 --defaults none", "", "there are 0 hypotheses"),
        ("--text 01 --next 1000001", "", "at most 1000000"),
        ("- --as ints", "1 99999999", "--bins"),
        ("- --hypotheses -", "", "only once"),
    ];
    for (options, input, expected_message) in cases {
        let run =
            build_kolmos_command(&format!("predict {options}")).write_stdin(input).assert().code(2);
        assert!(get_stderr(&run).contains(expected_message), "{options}: {}", get_stderr(&run));
    }
}

#[test]
fn mixture_is_shortest_on_a_switching_source_and_independent_of_effort() {
    let sequence = generate_switching_bits(6000);
    let estimate = build_verifying_estimator(&[]).estimate(&sequence).unwrap();
    assert_eq!(estimate.code, "mixture");
    let loss = Forecaster::default().predict(&sequence).unwrap().bits;
    assert!((loss..loss + 48.0).contains(&estimate.bits.as_f64()));
    for effort in [Effort::Fast, Effort::Max] {
        let estimator = Estimator { effort, ..build_verifying_estimator(&["mixture"]) };
        assert_eq!(estimator.estimate(&sequence).unwrap().bits, estimate.bits);
    }
}

#[test]
fn mixture_is_not_applicable_to_bytes_or_short_sequences() {
    let (machine, progress) = (Estimator::default().machine, Progress::default());
    let code = machine.code(machine.find_opcode("mixture").unwrap());
    for sequence in [generate_random_bytes(1, 5000).into(), generate_switching_bits(200)] {
        let task = Task {
            best_length: Some(Bits(1 << 20)),
            effort: Effort::Max,
            ..Task::new(&sequence, &progress)
        };
        assert!(!code.is_applicable(&task));
    }
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn default_class_loss_is_close_to_context_tree_weighting() {
    // Bits per symbol of context-tree weighting to depth 10, given the first ten symbols.
    let reference_rates = [
        ("el_nino", "01", 0.8117),
        ("enterophage", "ACGT", 1.9665),
        ("gene_s", "0123", 1.9187),
        ("pewee", "012", 0.4022),
        ("sars_cov_2", "0123", 1.9259),
        ("simian_40", "acgt", 1.9155),
        ("sp500", "0123456", 1.2193),
        ("three_changes", "012", 1.5510),
    ];
    for (name, alphabet, rate) in reference_rates {
        let reading = Reading { alphabet: Some(alphabet.into()), ..Reading::default() };
        let source = Source::from_path(&resolve_data_path(&format!("sequences/{name}.txt")));
        let prediction =
            Forecaster { reading, ..Forecaster::default() }.predict_source(&source).unwrap();
        let reference_bits = rate * prediction.symbols as f64;
        let limit =
            if name == "three_changes" { reference_bits } else { 1.01 * reference_bits + 30.0 };
        assert!(prediction.bits < limit, "{name}: {}", prediction.bits);
    }
}
