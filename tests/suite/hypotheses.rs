//! SPECs name measures, their prior obeys Kraft's inequality, and the mixture obeys Bayes's rule.

use kolmos::data::{Alphabet, Source, Spelling, Symbol};
use kolmos::hypothesis::{Defaults, Hypotheses, Hypothesis, PredictorConfig, Spec};
use kolmos::model::{Categorical, Mixture, Predictor, Uniform, Weights};
use proptest::prelude::*;

use crate::support::{create_seeded_config, generate_random_bytes};

pub fn parse_spec(text: &str) -> Spec {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

pub fn create_digit_config(alphabet_size: usize) -> PredictorConfig {
    PredictorConfig::new(
        Spelling::from_characters(&Vec::from_iter(('0'..='9').take(alphabet_size))),
        100,
    )
    .unwrap()
}

/// Returns the probability that the SPEC `text` assigns to `string`, over `alphabet_size` digits.
fn compute_probability(text: &str, alphabet_size: usize, string: &str) -> f64 {
    let mut predictor =
        parse_spec(text).build_predictor(&create_digit_config(alphabet_size)).unwrap();
    let predict_digit = |digit: u8| {
        let probability = predictor.probability((digit - b'0').into());
        predictor.update((digit - b'0').into());
        probability
    };
    string.bytes().map(predict_digit).product()
}

fn compute_prior_bits(hypotheses: &Hypotheses, text: &str) -> u64 {
    hypotheses
        .prior
        .compute_description_length(&parse_spec(text), &create_digit_config(2))
        .unwrap()
        .0
}

fn generate_random_bits(seed: u64, bit_count: usize) -> String {
    generate_random_bytes(seed, bit_count).iter().map(|byte| char::from(b'0' + byte % 2)).collect()
}

fn get_parse_error(text: &str) -> String {
    text.parse::<Spec>().unwrap_err().to_string()
}

#[test]
fn specs_give_the_probabilities_of_their_definitions() {
    let cases = [
        ("uniform", 3, "012", 1.0 / 27.0),
        ("bernoulli(1/3)", 2, "011", 2.0 / 27.0),
        ("bernoulli", 2, "011", 1.0 / 16.0),
        ("categorical(0.5, 0, 1/2)", 3, "022", 1.0 / 8.0),
        ("categorical(0.5, 0, 1/2)", 3, "01", 0.0),
        // The contexts are 00, 01, 11 and 10 in turn.
        ("markov(2, 0.1, 0.2, 0.3, 0.4)", 2, "1101", 0.1 * 0.2 * 0.6 * 0.3),
        // After a 1, the preceding symbol selects the leaf.
        ("tree(0.1, tree(0.2, 0.4))", 2, "1101", 0.1 * 0.2 * 0.6 * 0.1),
        ("periodic(012)", 3, "0120", 1.0),
        ("periodic(012)", 3, "011", 0.0),
        ("periodic(04, 0.2)", 5, "0414", 0.8 * 0.8 * 0.05 * 0.8),
        ("period(2)", 3, "01010", 1.0 / 9.0 * 0.5 * 0.75 * 5.0 / 6.0),
        ("switch(0.1, 2, periodic(10))", 2, "0110", 0.09),
        ("recent(1, bernoulli)", 2, "111", 0.5 * 0.75 * 0.75),
        ("switching(0, 1)", 2, "001", 0.5 * 0.75 / 6.0),
    ];
    for (text, alphabet_size, string, expected) in cases {
        let actual = compute_probability(text, alphabet_size, string);
        assert!(
            (actual - expected).abs() < 1e-12,
            "{text} gives {string} {actual}, not {expected}"
        );
    }
}

#[test]
fn equivalent_notations_parse_to_equal_specs() {
    for text in ["Bernoulli( 0.25 )", " bernoulli (2 / 8) ", "bernoulli(.250)", "bernoulli(25e-2)"]
    {
        assert_eq!(parse_spec(text), parse_spec("bernoulli(1/4)"));
        assert_eq!(parse_spec(text).fixed_probabilities(), Some(vec![0.75, 0.25]));
    }
    assert_eq!(parse_spec("periodic(\"ab\")"), parse_spec("periodic(ab)"));
    assert_eq!(parse_spec("markov(2)").fixed_probabilities(), None);
}

#[test]
fn parser_accepts_typographic_quotes_comments_and_csv_quoting() {
    let notations = [
        "periodic(“011”, 10%)",
        "PERIODIC ( '011' , 1 / 10 )  # noisy (a little)",
        "\u{FEFF}periodic(‘011’,\u{A0}0.1)\r\n",
        "'periodic(011, 0.1)'",
        r#""periodic(""011"", 0.1)";;"#,
        "periodic(011, 0.1000000000000000000001),,",
    ];
    for text in notations {
        assert_eq!(parse_spec(text), parse_spec("periodic(011, 0.1)"), "{text}");
    }
    assert_eq!(parse_spec("periodic(ae\u{301})"), parse_spec("periodic(a\u{E9})"));
    assert_eq!(parse_spec("uniform # the null"), parse_spec("uniform"));
    assert_eq!(parse_spec("random_tree(3, 1)"), parse_spec("random-tree(3, 1)"));
    assert_eq!(parse_spec("periodic(0 1 1)").infer_spelling().unwrap(), Spelling::Bits);
    assert_eq!(compute_probability("periodic(0 1 1)", 2, "0110"), 1.0);
    assert!(compute_probability("bernoulli(0.999999999999999999)", 2, "0") > 0.0);
}

#[test]
fn batch_prediction_equals_stepwise_prediction_for_each_family() {
    let extra_specs =
        ["period", "periodic(0, 0.1)", "recent(3, cm)", "switch(ctw(1), 50, markov(3))"];
    let hypotheses =
        Hypotheses { specs: extra_specs.map(parse_spec).into(), ..Hypotheses::default() };
    for config in [
        create_digit_config(1),
        create_digit_config(2),
        create_digit_config(6),
        PredictorConfig::new(Spelling::Bytes, 400).unwrap(),
    ] {
        let (alphabet, noise) = (config.alphabet(), generate_random_bytes(5, 400));
        // A periodic prefix for the generator search to detect, followed by noise.
        let bytes = (0..400).map(|index| noise[if index < 200 { index % 7 } else { index }]);
        let x = Vec::from_iter(bytes.map(|byte| Symbol::from(byte) % (alphabet.max_symbol() + 1)));
        let class = hypotheses.build_class(None, Defaults::Full, &config).unwrap();
        let members = class.members().iter().map(|member| member.predictor.clone());
        for mut stepwise in members.chain([Box::new(class.build_mixture()) as Box<dyn Predictor>]) {
            let mut bit_probabilities = vec![0.0; x.len() * alphabet.depth()];
            stepwise.clone().predict_all(&x, &mut bit_probabilities);
            for (&symbol, bit_probabilities) in
                x.iter().zip(bit_probabilities.chunks(alphabet.depth()))
            {
                assert_eq!(
                    stepwise.probability(symbol),
                    alphabet.probability(symbol, bit_probabilities)
                );
                stepwise.update(symbol);
            }
        }
    }
}

#[test]
fn a_class_over_the_memory_limit_is_rejected_before_allocation() {
    let specs = Vec::from_iter((4..40).map(|depth| parse_spec(&format!("ctw({depth})"))));
    let build_class = |specs, length| {
        let config = PredictorConfig::new(Spelling::Bytes, length).unwrap();
        Hypotheses { specs, ..Hypotheses::default() }.build_class(None, Defaults::Light, &config)
    };
    assert!(build_class(specs.clone(), 1000).is_ok() && build_class(Vec::new(), 1 << 32).is_ok());
    assert!(build_class(specs, 1 << 20).err().unwrap().to_string().contains("the limit is 4 GiB"));
}

#[test]
fn parse_errors_report_the_column_and_cause() {
    let message = get_parse_error("switch(uniform, 5, markof(2))");
    assert!(message.starts_with("column 20: no such hypothesis"), "{message}");
    assert!(message.contains(&format!("\n  {}^\n", " ".repeat(19))), "{message}");
    assert!(message.contains("markov(ORDER)") && message.contains("periodic(STRING)"));
    let cases = [
        ("", "column 1: a name is missing"),
        ("bernoulli(1.5)", "column 11: expected a probability"),
        ("bernoulli(1/0)", "column 11: expected a probability"),
        ("bernoulli(NaN)", "column 11: expected a probability"),
        ("bernoulli(0,5)", "column 13: one argument too many"),
        ("markov(1, 0,1, 0,75)", "if 0,1 has a decimal comma, write 0.1"),
        ("categorical(0,5; 0,5)", "if 0,5 has a decimal comma"),
        ("bernoulli(.+5)", "expected a probability"),
        ("bernoulli(1e-20)", "from 1e-19 to 1"),
        ("uniform 2", "should end here"),
        ("bernoulli(1/3", "column 14: a ',' or a ')' is missing"),
        ("ctw", "column 4: an argument is missing"),
        ("ctw(64)", "from 0 to 63"),
        ("ctw(2) ctw(3)", "column 8: the SPEC should end here"),
        ("categorical(0.5, 0.4)", "sum to 0.9, not 1"),
        ("markov(2, 0.1, 0.2)", "takes 2^2 rows, not 2"),
        ("markov(1, cm, cm)", "cm is not a row"),
        ("periodic(\"01)", "expected a string"),
        ("compressor(rar)", "one of deflate"),
        ("recent(3, recent(3, cm))", "cannot hold another"),
    ];
    for (text, expected_message) in cases {
        assert!(
            get_parse_error(text).contains(expected_message),
            "{text}: {}",
            get_parse_error(text)
        );
    }
}

#[test]
fn spec_nesting_and_size_limits_are_enforced() {
    let build_nested_spec =
        |levels| "switching(uniform, ".repeat(levels) + "uniform" + &")".repeat(levels);
    assert!(
        (compute_probability(&build_nested_spec(Spec::MAX_NESTING), 2, "01") - 0.25).abs() < 1e-12
    );
    assert!(get_parse_error(&build_nested_spec(Spec::MAX_NESTING + 1)).contains("limit of 64"));
    assert!(
        get_parse_error(&format!("periodic({})", "0".repeat(Spec::MAX_BYTES)))
            .contains("the limit is")
    );
}

#[test]
fn simpler_hypotheses_have_higher_prior_weight() {
    let compute_bits = |text: &str| compute_prior_bits(&Hypotheses::default(), text);
    assert!(compute_bits("bernoulli(1/2)") < compute_bits("bernoulli(0.4871)"));
    let (regular, random) = ("001".repeat(300) + "1", generate_random_bits(1, 200));
    assert!(
        compute_bits(&format!("periodic({regular})"))
            < compute_bits(&format!("periodic({random})"))
    );
}

#[test]
fn string_description_length_excludes_the_vocabulary() {
    let words = (0..1024).map(|number| format!("w{}", number * 7919 % 10_007));
    let config = PredictorConfig::new(Spelling::Tokens(words.collect()), 10).unwrap();
    let bits = Hypotheses::default()
        .prior
        .compute_description_length(&parse_spec("periodic(w0 w7919)"), &config)
        .unwrap();
    // Two words of 10 bits, the family, the opcode and the length.
    assert!((20..48).contains(&bits.0), "{bits}");
}

#[test]
fn definitions_shorten_the_descriptions_of_similar_hypotheses() {
    let string = generate_random_bits(2, 600);
    let definitions = Source::text(format!("{string}\r\nbernoulli(0.4871)\r\n"));
    let (plain, primed) =
        (Hypotheses::default(), Hypotheses::read(None, Some(&definitions)).unwrap());
    let similar_spec = format!("periodic({}1)", &string[50..]);
    assert!(
        compute_prior_bits(&primed, &similar_spec) < 200
            && compute_prior_bits(&plain, &similar_spec) > 550
    );
    assert!(
        compute_prior_bits(&primed, "bernoulli(4871/10000)")
            < compute_prior_bits(&plain, "bernoulli(1/2)")
    );
    assert_eq!(compute_prior_bits(&primed, "markov(2)"), compute_prior_bits(&plain, "markov(2)"));
}

#[test]
fn weights_within_a_family_sum_to_at_most_its_prior_weight() {
    let hypotheses = Hypotheses::default();
    let sum_weights = |texts: Vec<String>| {
        let distinct: std::collections::HashSet<_> =
            texts.iter().map(|text| parse_spec(text)).collect();
        distinct
            .iter()
            .map(|spec| (-(compute_prior_bits(&hypotheses, &spec.to_string()) as f64)).exp2())
            .sum::<f64>()
    };
    let bernoulli_specs =
        (1..130).flat_map(|d| (0..=d).map(move |n| format!("bernoulli({n}/{d})")));
    let periodic_specs = (2..512u32).map(|bits| format!("periodic({})", &format!("{bits:b}")[1..]));
    // Elias's δ code gives the families 2, 5 and 7 the weights 2⁻⁴, 2⁻⁵ and 2⁻⁸.
    assert!(sum_weights(bernoulli_specs.chain(["bernoulli".into()]).collect()) <= 1.0 / 16.0);
    assert!(sum_weights((0..64).map(|depth| format!("ctw({depth})")).collect()) <= 1.0 / 32.0);
    assert!(sum_weights(periodic_specs.collect()) <= 1.0 / 256.0);
}

#[test]
fn custom_prior_weights_must_sum_to_at_most_one() {
    let build_class = |prior_bits| {
        let predictor = Box::new(Uniform(Alphabet::BINARY));
        let own = vec![Hypothesis { name: "mine".into(), prior_bits, predictor }];
        Hypotheses { own, ..Hypotheses::default() }.build_class(
            None,
            Defaults::Light,
            &create_digit_config(2),
        )
    };
    assert_eq!(build_class(1.0).unwrap().members().last().unwrap().name, "mine");
    assert!(build_class(0.0).is_err() && build_class(f64::NAN).is_err());
}

#[test]
fn a_hypothesis_with_negligible_weight_is_retained_and_can_recover() {
    let create_bernoulli_member =
        |p_one: f64| (1.0, Box::new(Categorical::new(&[1.0 - p_one, p_one])) as Box<dyn Predictor>);
    let mut mixture = Mixture::new(
        Alphabet::BINARY,
        [create_bernoulli_member(1.0), create_bernoulli_member(0.5)],
    );
    (0..5000).for_each(|_| mixture.update(1));
    assert!(<dyn Predictor>::probability(&mixture, 0) > 0.0);
    mixture.update(0);
    assert_eq!(
        (mixture.compute_log_loss(), mixture.weights().posterior()),
        (5002.0, vec![0.0, 1.0])
    );
    assert_eq!(Weights::from_bits([1e9, 1e9, f64::INFINITY]).posterior(), [0.5, 0.5, 0.0]);
}

/// Returns one hypothesis of every family, over three symbols.
fn create_hypotheses_of_every_family() -> Hypotheses {
    let texts = [
        "categorical(1/2, 1/2, 0)",
        "random-tree(3, 1)",
        "periodic(0112)",
        "periodic(01, 0.3)",
        "period(3)",
        "switch(uniform, 4, markov(3))",
        "recent(2, ctw(2))",
        "cm(012012)",
        "compressor(deflate)",
    ];
    Hypotheses { specs: texts.map(parse_spec).into(), ..Hypotheses::default() }
}

proptest! {
    #![proptest_config(create_seeded_config(24))]

    #[test]
    fn the_mixture_is_the_normalised_sum_of_its_members(x in prop::collection::vec(0..3 as Symbol, 0..60)) {
        let class = create_hypotheses_of_every_family().build_class(None, Defaults::Full, &create_digit_config(3))?;
        let (mut mixture, mut members) = (class.build_mixture(), class.members().to_vec());
        let mut weights = Vec::from_iter(members.iter().map(|member| (-member.prior_bits).exp2()));
        let (prior, mut product) = (weights.iter().sum::<f64>(), 1.0);
        for &symbol in &x {
            for (member, weight) in members.iter_mut().zip(&mut weights) {
                let probabilities = member.predictor.distribution();
                prop_assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-12, "{}", member.name);
                *weight *= probabilities[symbol as usize];
                member.predictor.update(symbol);
            }
            product *= <dyn Predictor>::probability(&mixture, symbol);
            mixture.update(symbol);
        }
        let expected = -(weights.iter().sum::<f64>() / prior).log2();
        prop_assert!((mixture.compute_log_loss() - expected).abs() < 1e-8 && (-product.log2() - expected).abs() < 1e-6);
        // So its loss is at most any member's loss plus that member's prior bits.
        prop_assert!(weights.iter().all(|weight| mixture.compute_log_loss() <= -weight.log2()));

        let mut batch_mixture = class.build_mixture();
        batch_mixture.predict_all(&x, &mut vec![0.0; 2 * x.len()]);
        prop_assert_eq!(batch_mixture.compute_member_losses(), mixture.compute_member_losses());
    }

    #[test]
    fn parser_never_panics(text in "(markov|tree|periodic|cm|[(),\"/.e é\\\\]|[0-9]{1,20}){0,12}") {
        let result = text.parse::<Spec>().and_then(|spec| spec.build_predictor(&create_digit_config(2)));
        prop_assert!(result.is_ok() || matches!(result, Err(kolmos::Error::Invalid(_))));
    }
}
