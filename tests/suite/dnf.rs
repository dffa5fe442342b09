//! The simple distribution, and DNF learning under it.

use kolmos::bits::BitReader;
use kolmos::data::Source;
use kolmos::select::dnf::Recovery;
use kolmos::select::{Selection, Selector};
use kolmos::universal::{Distribution, Formula, Sampler, Term, VectorCode};
use kolmos::{Bits, Progress};
use proptest::prelude::*;

use crate::support::{
    build_kolmos_command, create_seeded_config, generate_random_bytes, get_stderr, get_stdout,
    parse_json_lines,
};

#[test]
fn the_bound_is_the_shortest_program_length_and_exactly_one_program_is_accepted() {
    for length in [1, 2, 7, 11] {
        let (code, mut programs) = (VectorCode::new(length).unwrap(), vec![vec![]; 1 << length]);
        for program_bits in 0..=u16::MAX {
            let bytes = program_bits.to_be_bytes();
            let mut input = BitReader::new(&bytes);
            let Ok((vector, is_accepted)) = code.run(&mut input) else { continue };
            if u64::from(program_bits.trailing_zeros()) >= input.remaining().0 {
                programs[vector as usize].push((input.position(), is_accepted));
            }
        }
        for (vector, programs) in (0..).zip(programs) {
            let accepted = Vec::from_iter(
                programs.iter().filter(|program| program.1).map(|program| program.0),
            );
            assert_eq!(accepted, [code.compute_bound(vector)]);
            assert_eq!(
                programs.iter().map(|program| program.0).min(),
                Some(code.compute_bound(vector))
            );
        }
    }
}

#[test]
fn vectors_are_drawn_in_proportion_to_two_to_the_minus_bound() {
    let (code, count, mut histogram) = (VectorCode::new(8).unwrap(), 200_000, [0.0; 256]);
    Sampler::new(8, count)
        .sample_vectors()
        .unwrap()
        .for_each(|vector| histogram[vector as usize] += 1.0);
    let weights =
        Vec::from_iter((0..256).map(|vector| (-code.compute_bound(vector).as_f64()).exp2()));
    let scale = count as f64 / weights.iter().sum::<f64>();
    let terms = histogram.iter().zip(weights).map(|(n, w)| (n - w * scale).powi(2) / (w * scale));
    // The 99.9th percentile of χ² with 255 degrees of freedom.
    assert!(terms.sum::<f64>() < 330.6);
}

#[test]
fn simple_64_bit_vectors_have_short_programs() {
    let code = VectorCode::new(64).unwrap();
    assert_eq!(
        [u64::MAX, !(1 << 40)].map(|vector| code.compute_bound(vector)),
        [Bits(5), Bits(14)]
    );
    assert!(Sampler::new(64, 1000).sample_vectors().unwrap().any(|vector| vector == u64::MAX / 3));
}

/// Generates three monotone terms, each with 12 to 15 of 20 variables.
fn generate_long_term_formula(seed: u64) -> Formula {
    let generate_term = |index| {
        let keys = generate_random_bytes(3 * seed + index, 21);
        let mut variables = Vec::from_iter(0..20);
        variables.sort_by_key(|&variable| keys[variable]);
        let ones =
            variables[..12 + usize::from(keys[20] % 4)].iter().map(|variable| 1 << variable).sum();
        Term { ones, zeros: 0 }
    };
    Formula((0..3).map(generate_term).collect())
}

#[test]
fn long_monotone_terms_are_recovered_from_a_million_simple_examples() {
    let is_recovered = |seed| {
        let formula = Some(generate_long_term_formula(seed));
        let sampler = Sampler { formula, seed, ..Sampler::new(20, 1_000_000) };
        let points = Recovery::measure(&sampler, 1, &Progress::default()).unwrap().points;
        let last = points.iter().rfind(|point| point.distribution == Distribution::Simple).unwrap();
        last.monotone == 1 && last.selected == 1
    };
    assert!((0..10).filter(|&seed| is_recovered(seed)).count() >= 9);
}

fn select_dnf(table: &str) -> Selection {
    Selector::default().select("dnf", &Source::text(table).into()).unwrap()
}

/// Formats a CSV table with `variable_count` feature columns and a label, one line for each of
/// `rows`.
fn format_table(variable_count: u32, rows: impl Iterator<Item = (u64, bool)>) -> String {
    let header: String = (1..=variable_count).map(|number| format!("x{number},")).collect();
    rows.fold(header + "label\n", |table, (vector, label)| {
        let cells: String =
            (0..variable_count).map(|variable| format!("{},", vector >> variable & 1)).collect();
        table + &cells + if label { "1\n" } else { "0\n" }
    })
}

fn parse_selected_formula(selection: &Selection) -> Formula {
    selection.description.parse().unwrap()
}

#[test]
fn parity_is_learnt_although_no_single_variable_is_informative() {
    let selection = select_dnf(&format_table(
        8,
        (0..256).map(|vector| (vector, (vector & 0b10110u64).count_ones() % 2 == 1)),
    ));
    assert_eq!((selection.best.size, selection.best.data_bits), (4, 0.0));
}

#[test]
fn wrong_labels_become_exceptions_and_noise_gives_no_term() {
    let target: Formula = "x1 & !x2 & x3 | x4 & x5 | !x6 & x7 & x8".parse().unwrap();
    let noise = generate_random_bytes(1, 4096);
    let rows =
        (0..4096).map(|vector| (vector, target.evaluate(vector) != (noise[vector as usize] < 13)));
    assert!(parse_selected_formula(&select_dnf(&format_table(12, rows))).is_equivalent(&target));
    let rows = (0..4096).map(|vector| (vector, noise[vector as usize] < 100));
    assert_eq!(select_dnf(&format_table(12, rows)).description, "false");
    assert_eq!(
        select_dnf(&format_table(3, (0..8).map(|vector| (vector, true)))).description,
        "true"
    );
}

#[test]
fn categorical_and_boolean_columns_are_parsed_and_predicted() {
    let rows =
        "red,yes,TRUE\nred,No,false\nblue,YES,false\ngreen,no,true\ngreen,?,true\nblue,no,false\n";
    let selection = select_dnf(&format!("colour,ripe,good\n{}", rows.repeat(20)));
    assert_eq!((selection.best.size, selection.best.data_bits), (2, 0.0));
    let test_table = Source::text("ripe,colour,good\n1.00,red,yes\n0,red,no\n1,pink,no\n");
    let predictions = selection.apply(&test_table.into()).unwrap();
    assert!(predictions.iter().all(|row| Some(&row.prediction) == row.actual.as_ref()));
}

#[test]
fn sample_output_is_valid_select_input() {
    let sample = get_stdout(
        &build_kolmos_command("sample --variables 9 --formula x1&x2|x3&!x9").assert().success(),
    );
    assert_eq!(sample.lines().count(), 1001);
    let run = build_kolmos_command("select dnf - --json").write_stdin(sample).assert().success();
    assert_eq!(parse_json_lines(&run)[0]["description"], "x1 & x2\n| x3 & !x9");
}

#[test]
fn invalid_input_fails_with_specific_messages() {
    let high_cardinality_rows: String =
        (0..70).map(|number| format!("{number},{}\n", number % 2)).collect();
    for (arguments, input, expected_message) in [
        ("sample --variables 65", "", "1 to 64"),
        ("sample --variables 4 --count 10000001", "", "1 to 10000000"),
        ("sample --variables 4 --formula x5", "", "--variables 5"),
        ("sample --variables 4 --formula x1|y", "", "is not a variable"),
        ("select dnf -", "a,b\n0,x\n1,y\n0,z\n", "has 3 values"),
        ("select dnf -", &format!("a,b\n{high_cardinality_rows}"), "limit for dnf is 64"),
        ("select dnf - --max-size 1001", "a,b\n0,1\n", "limit of 1000"),
    ] {
        let run = build_kolmos_command(arguments).write_stdin(input).assert().code(2);
        assert!(get_stderr(&run).contains(expected_message), "{arguments}: {}", get_stderr(&run));
    }
}

fn generate_formula() -> impl Strategy<Value = Formula> {
    let term = (0..16u64, 0..16u64).prop_map(|(ones, zeros)| Term { ones, zeros: zeros & !ones });
    prop::collection::vec(term, 0..6).prop_map(Formula)
}

proptest! {
    #![proptest_config(create_seeded_config(64))]

    #[test]
    fn equivalence_is_agreement_on_every_vector(a in generate_formula(), extra in generate_formula()) {
        let b = Formula([a.0.clone(), extra.0].concat());
        prop_assert_eq!(a.is_equivalent(&b), (0..16).all(|vector| a.evaluate(vector) == b.evaluate(vector)));
    }

    #[test]
    fn a_repeated_truth_table_is_fitted_without_exceptions(target in generate_formula()) {
        let selection = select_dnf(&format_table(4, (0..1600).map(|index| (index % 16, target.evaluate(index % 16)))));
        prop_assert_eq!(selection.best.data_bits, 0.0);
    }
}
