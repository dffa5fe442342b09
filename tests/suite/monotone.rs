//! The monotone machine: as a semimeasure, a predictor and a code; and the Shannon–Fano code.

use std::collections::HashMap;

use kolmos::bits::{BitReader, BitWriter};
use kolmos::code::{Machine, Task};
use kolmos::converge::Converger;
use kolmos::data::Spelling;
use kolmos::hypothesis::{PredictorConfig, Spec};
use kolmos::model::Predictor;
use kolmos::universal::{Dovetail, LowerBounds, ShannonFano};
use kolmos::{Bits, Estimator, Progress};
use proptest::prelude::*;

use crate::codes::assert_round_trips;
use crate::support::{
    build_kolmos_command, build_verifying_estimator, create_seeded_config, generate_random_bytes,
    parse_json_lines,
};
use crate::turing::parse_bits;

fn run_dovetail(steps: u64) -> LowerBounds {
    Dovetail { steps, ..Dovetail::default() }.enumerate(&Progress::default()).unwrap()
}

fn compute_masses(steps: u64) -> HashMap<String, f64> {
    let strings =
        run_dovetail(steps).strings.into_iter().map(|entry| (entry.string, entry.probability));
    strings.chain([(String::new(), 1.0)]).collect()
}

fn generate_bit_string(seed: u64, length: usize) -> String {
    generate_random_bytes(seed, length).iter().map(|byte| char::from(b'0' + byte % 2)).collect()
}

#[test]
fn lower_bound_is_a_semimeasure_and_monotone_in_the_step_budget() {
    let mut previous_masses = HashMap::new();
    for steps in (1..200).chain((5..16).map(|power| 3u64.pow(power))) {
        let current_masses = compute_masses(steps);
        let mass = |string: &str| current_masses.get(string).copied().unwrap_or(0.0);
        for (x, &prefix_mass) in &current_masses {
            assert!(
                prefix_mass >= mass(&format!("{x}0")) + mass(&format!("{x}1")),
                "{x} at {steps}"
            );
            assert!(prefix_mass <= mass(&x[..x.len().saturating_sub(1)]), "{x} at {steps}");
        }
        assert!(
            previous_masses
                .iter()
                .all(|(x, &previous_mass): (&String, _)| mass(x) >= previous_mass),
            "{steps}"
        );
        previous_masses = current_masses;
    }
}

#[test]
fn step_budget_of_a_program_scales_with_its_prior() {
    // The program `0` has two bits and takes one step; `0!` has six bits and takes two.
    assert_eq!((compute_masses(3).get("0"), compute_masses(4).get("0")), (None, Some(&0.25)));
    let halting_program_bits = |steps| {
        run_dovetail(steps).strings[0].halted.as_ref().map(|halted_run| halted_run.program_bits)
    };
    assert_eq!((halting_program_bits(127), halting_program_bits(128)), (None, Some(6)));
}

#[test]
fn a_periodic_12_bit_prefix_predicts_the_next_bit() {
    let masses = compute_masses(Dovetail::default().steps);
    for (prefix, expected_bit, other_bit) in
        [("0".repeat(12), 0, 1), ("01".repeat(6), 0, 1), ("001".repeat(4), 0, 1)]
    {
        let mass = |next| masses.get(&format!("{prefix}{next}")).copied().unwrap_or(0.0);
        assert!(mass(expected_bit) > 100.0 * mass(other_bit), "{prefix}");
    }
}

#[test]
fn each_shortest_program_prints_its_string_on_the_reference_machine() {
    let (machine, progress) = (Machine::default(), Progress::default());
    let code = machine.code(machine.find_opcode("monotone").unwrap());
    for entry in run_dovetail(1 << 26).strings {
        let (sequence, mut program) = (parse_bits(&entry.string), BitWriter::new());
        program.write_natural(sequence.len() as u64);
        entry.program.chars().for_each(|bit| program.write_bit(bit == '1'));
        let mut input = program.reader();
        let printed = code.decode(&Task::new(&sequence, &progress).known, &mut input).unwrap();
        assert_eq!((printed, input.remaining()), (sequence, Bits(0)));
        assert!(entry.bits <= entry.program_bits as f64);
        assert!(entry.halted.is_none_or(|m| m.shannon_fano.len() as f64 <= m.bits + 2.0));
    }
}

fn build_monotone_predictor() -> Box<dyn Predictor> {
    let spec: Spec = "monotone".parse().unwrap();
    spec.build_predictor(&PredictorConfig::new(Spelling::Bits, 100).unwrap()).unwrap()
}

fn compute_log_loss(mut predictor: Box<dyn Predictor>, string: &str) -> f64 {
    let loss = |symbol| {
        let probability = predictor.probability(symbol);
        predictor.update(symbol);
        -probability.log2()
    };
    parse_bits(string).iter().map(loss).sum()
}

#[test]
fn log_loss_is_bounded_by_program_length() {
    let initial_predictor = build_monotone_predictor();
    for pattern in (2..64u32).chain([0b1_0000_0001, 0b1_0110_1001, 0b1111_1110]) {
        let period = format!("{pattern:b}").split_off(1);
        let program_bits = (2 * period.len() + 3) as f64;
        assert!(
            compute_log_loss(initial_predictor.clone(), &period.repeat(40)) <= program_bits,
            "{period}"
        );
    }
    for string in [generate_bit_string(1, 3000), "0".repeat(2000) + &generate_bit_string(2, 100)] {
        assert!(compute_log_loss(initial_predictor.clone(), &string) <= string.len() as f64 + 11.0);
    }
}

#[test]
fn predict_continues_a_period_by_the_monotone_machine_alone() {
    for (period, expected) in [("0", "000000"), ("01", "010101"), ("001", "001001")] {
        let text = period.repeat(12 / period.len());
        let command =
            format!("predict --text {text} --next 6 --defaults none --hypotheses - --json");
        let run = build_kolmos_command(&command).write_stdin("monotone\n").assert().success();
        assert_eq!(parse_json_lines(&run)[0]["continuation"], expected);
    }
}

#[test]
fn converge_reports_that_normalisation_reduces_log_loss() {
    let mut converger = Converger { length: 60, trials: 4, ..Converger::default() };
    let source = "bernoulli(1/3)".parse().unwrap();
    assert!(converger.source(&source).unwrap().normalisation.is_empty());
    converger.hypotheses.specs.push("monotone(16)".parse().unwrap());
    for curves in
        [converger.source(&source), converger.run_on_sequence(&parse_bits(&"011".repeat(20)))]
    {
        let curves = curves.unwrap();
        assert_eq!(curves.normalisation.last().unwrap().n, 60);
        assert!(
            curves
                .normalisation
                .iter()
                .all(|point| point.normalised_bits < point.unnormalised_bits)
        );
        assert!(curves.figure().svg().unwrap().contains("unnormalised"));
    }
}

#[test]
fn monotone_code_is_shortest_for_doubled_bits() {
    let doubled: String = generate_bit_string(3, 32).chars().flat_map(|bit| [bit, bit]).collect();
    let estimate = build_verifying_estimator(&[]).estimate(&parse_bits(&doubled)).unwrap();
    assert_eq!(estimate.description, "the monotone program ',..]', which reads 32 bits");
    // Opcode, symbol type, length, instructions and data.
    assert_eq!(estimate.bits, Bits(9 + 4 + 11 + 15 + 32));
}

#[test]
fn default_estimate_never_exceeds_the_monotone_code_length() {
    let (default_estimator, monotone_estimator) =
        (Estimator::default(), build_verifying_estimator(&["monotone"]));
    let bounds =
        Dovetail { steps: 1 << 30, max_length: 24 }.enumerate(&Progress::default()).unwrap();
    for entry in bounds.strings.iter().filter(|entry| entry.string.len() == 24).step_by(3) {
        let sequence = parse_bits(&entry.string);
        let [default_bits, monotone_bits] = [&default_estimator, &monotone_estimator]
            .map(|estimator| estimator.estimate(&sequence).unwrap().bits);
        assert!(default_bits <= monotone_bits, "{}", entry.string);
    }
}

#[test]
fn decoder_terminates_on_random_input() {
    let (machine, progress, sequence) = (Machine::default(), Progress::default(), parse_bits("0"));
    let code = machine.code(machine.find_opcode("monotone").unwrap());
    let known = Task::new(&sequence, &progress).known;
    let decode =
        |seed| code.decode(&known, &mut BitReader::new(&generate_random_bytes(seed, 400))).ok();
    let printed = Vec::from_iter((0..5000).filter_map(decode));
    assert!(
        (1000..5000).contains(&printed.len()) && printed.iter().all(|output| output.len() <= 64)
    );
}

#[test]
fn shannon_fano_accepts_rounding_error_and_rejects_invalid_measures() {
    assert!(ShannonFano::new([0.1; 10]).unwrap().word(9).is_some());
    assert_eq!(ShannonFano::new([1.0]).unwrap().word(0), Some(""));
    assert_eq!(ShannonFano::new([5e-324]).unwrap().word(0).map(str::len), Some(1074));
    for values in [[0.6, 0.5], [-0.1, 0.5], [f64::NAN, 0.5]] {
        assert!(ShannonFano::new(values).is_err());
    }
}

proptest! {
    #![proptest_config(create_seeded_config(48))]

    #[test]
    fn short_bit_strings_round_trip(block in "[01]{0,9}", repeat_count in 1..9usize, trailing_bytes: Vec<u8>) {
        assert_round_trips(&Estimator::default(), &parse_bits(&block.repeat(repeat_count)), &[&[], &trailing_bytes]);
    }

    #[test]
    fn shannon_fano_codewords_are_short_ordered_and_prefix_free(
        weights in prop::collection::vec((0.01..1.0, 0..90), 1..40), total in 0.1..0.999f64,
    ) {
        let weights = Vec::from_iter(weights.iter().map(|&(a, b): &(f64, i32)| a * 0.5f64.powi(b)));
        let sum: f64 = weights.iter().sum();
        let measure = Vec::from_iter(weights.iter().map(|weight| weight * total / sum));
        let (code, mut out) = (ShannonFano::new(measure.clone())?, BitWriter::new());
        let codewords = Vec::from_iter((0..measure.len()).filter_map(|x| code.word(x)));
        prop_assert!(codewords.windows(2).all(|pair| pair[0] < pair[1] && !pair[1].starts_with(pair[0])));
        for (x, probability) in measure.iter().enumerate() {
            prop_assert!(codewords[x].len() as f64 <= 2.0 - probability.log2());
            code.write(x, &mut out)?;
        }
        let mut input = out.reader();
        for x in 0..measure.len() {
            prop_assert_eq!(code.read(&mut input)?, x);
        }
    }
}
