//! The output distribution of small Turing machines, and the block decomposition method based on
//! it.

use std::assert_matches;
use std::collections::BTreeMap;

use kolmos::data::Spelling;
use kolmos::measures::bdm;
use kolmos::universal::Turing;
use kolmos::{Error, Progress, Sequence};

use crate::support::{
    build_kolmos_command, get_stderr, get_stdout, parse_json_lines, resolve_data_path,
};

type Counts = BTreeMap<String, u64>;

fn count_outputs(turing: Turing) -> Counts {
    let distribution = turing.enumerate(&Progress::default()).unwrap();
    distribution.strings.into_iter().map(|output| (output.string, output.count)).collect()
}

/// Runs every machine on both blank tapes, without optimisations.
fn count_outputs_by_brute_force(states: usize, steps: usize) -> Counts {
    let (rule_count, mut counts) = (4 * states + 2, Counts::new());
    for machine in 0..rule_count.pow(2 * states as u32) {
        let table: [usize; 6] =
            std::array::from_fn(|slot| machine / rule_count.pow(slot as u32) % rule_count);
        for blank in *b"01" {
            let (mut tape, mut state, mut head, mut left, mut right) = ([blank; 64], 0, 32, 32, 32);
            for _ in 0..steps {
                let rule = table[2 * state + usize::from(tape[head] - b'0')];
                tape[head] = b'0' + rule as u8 % 2;
                if rule >= 4 * states {
                    let output = String::from_utf8(tape[left..=right].to_vec()).unwrap();
                    *counts.entry(output).or_default() += 1;
                    break;
                }
                (state, head) = (rule / 4, head + (rule & 2) - 1);
                (left, right) = (left.min(head), right.max(head));
            }
        }
    }
    counts
}

#[test]
fn counts_equal_brute_force_at_any_step_limit() {
    for (states, steps) in [(1, 5), (2, 1), (2, 2), (2, 3), (2, 5), (2, 6), (2, 30), (3, 17)] {
        let turing = Turing { steps: Some(steps), ..Turing::of(states) };
        assert_eq!(
            count_outputs(turing),
            count_outputs_by_brute_force(states, steps),
            "{states} states, {steps} steps"
        );
    }
}

#[test]
fn the_last_machine_to_halt_is_the_busy_beaver() {
    for (states, busy_beaver_steps) in [(2, 6), (3, 21), (4, 107)] {
        let count_with_limit =
            |steps| count_outputs(Turing { steps: Some(steps), ..Turing::of(states) });
        assert_ne!(count_with_limit(busy_beaver_steps - 1), count_outputs(Turing::of(states)));
        assert_eq!(count_with_limit(1000), count_outputs(Turing::of(states)));
    }
}

#[test]
fn four_states_give_delahaye_and_zenils_totals_on_any_number_of_threads() {
    let run_enumeration = |threads| {
        parse_json_lines(
            &build_kolmos_command(&format!(
                "enumerate turing --states 4 --json --threads {threads}"
            ))
            .assert(),
        )
    };
    let distribution = &run_enumeration(1)[0];
    assert_eq!(distribution["machines"], 11_019_960_576u64);
    assert_eq!(distribution["halting"], 5_970_768_960u64);
    assert_eq!(distribution["strings"].as_array().unwrap().len(), 1832);
    assert_eq!(&run_enumeration(3)[0], distribution);
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn counts_equal_the_reference_tables() {
    for states in 2..=4 {
        let table =
            std::fs::read_to_string(resolve_data_path(&format!("turing/D{states}_2.tsv"))).unwrap();
        let rows = table.lines().skip(2).map(|row| Vec::from_iter(row.split('\t')));
        let expected = rows.map(|row| (row[0].into(), row[1].parse().unwrap())).collect();
        assert_eq!(count_outputs(Turing::of(states)), expected);
    }
}

#[test]
fn max_length_and_distinct_filter_the_output_list() {
    let run = build_kolmos_command("enumerate turing --states 2 --max-length 2 --distinct --csv")
        .assert();
    let text = get_stdout(&run);
    let rows = Vec::from_iter(text.lines().map(|row| row.rsplit_once(',').unwrap().0));
    assert_eq!(rows, ["string,count", "0,2000", "00,508", "01,508"]);
}

#[test]
fn out_of_range_options_fail_and_report_the_limit() {
    for (arguments, limit) in [
        ("turing --states 6", "1 to 5"),
        ("turing --states 0", "1 to 5"),
        ("turing --states 5 --steps 10001", "1 to 10000"),
        ("monotone --steps 10000000001", "1 to 10000000000"),
        ("monotone --max-length 33", "1 to 32"),
    ] {
        let run = build_kolmos_command(&format!("enumerate {arguments}")).assert().code(2);
        assert!(get_stderr(&run).contains(limit), "{arguments}");
    }
}

#[test]
fn an_enumeration_can_be_interrupted() {
    let progress = Progress::default();
    progress.stop();
    assert_matches!(Turing::of(5).enumerate(&progress), Err(Error::Interrupted));
}

pub fn parse_bits(string: &str) -> Sequence {
    Sequence::new(Spelling::Bits, string.chars().map(|digit| (digit == '1').into())).unwrap()
}

fn compute_bdm(string: &str) -> f64 {
    bdm(&parse_bits(string)).unwrap()
}

#[test]
fn short_strings_have_the_values_of_soler_toscano_and_others() {
    for (string, published) in [
        ("0", 2.514),
        ("00", 3.327),
        ("0000", 7.931),
        ("0101", 8.259),
        ("01101001", 22.111),
        ("000000000000", 25.610),
        ("010101010101", 26.991),
    ] {
        assert!(
            (compute_bdm(string) - published).abs() < 0.005,
            "{string}: {}",
            compute_bdm(string)
        );
    }
}

#[test]
fn every_block_has_a_value_and_they_form_a_semimeasure() {
    let strings = (2..1u32 << 13).map(|index| format!("{index:b}").split_off(1));
    let total: f64 = strings.map(|string| (-compute_bdm(&string)).exp2()).sum();
    assert!((0.9999..1.0).contains(&total), "{total}");
}

#[test]
fn the_two_unobserved_blocks_cost_one_bit_more_than_the_rarest() {
    for unseen in ["000110100111", "111001011000"] {
        assert_eq!(compute_bdm(unseen), compute_bdm("001111000011") + 1.0);
    }
}

#[test]
fn a_repeated_block_adds_the_log_of_its_count_and_the_tail_is_included() {
    let (a, b, tail) = ("011010011001", "000000111111", "101");
    let total = compute_bdm(&[a, b, a, a, a, tail].concat());
    assert!((total - (compute_bdm(a) + 2.0 + compute_bdm(b) + compute_bdm(tail))).abs() < 1e-9);
    assert_eq!(compute_bdm(""), 0.0);
}

#[test]
fn bdm_is_reported_with_the_bound_and_requires_binary_input() {
    let command = "estimate --text 0101 --as bits --measures lz76,bdm";
    let estimate =
        &parse_json_lines(&build_kolmos_command(&format!("{command} --json")).assert().success())
            [0];
    assert!((estimate["bdm"].as_f64().unwrap() - 8.259).abs() < 0.005);
    assert!(estimate["bits"].as_u64() > Some(9));
    assert!(
        get_stdout(&build_kolmos_command(command).assert())
            .contains("BDM, which is an estimate and no bound")
    );
    let failed_run = build_kolmos_command("estimate --text hello --measures bdm").assert().code(2);
    assert!(get_stderr(&failed_run).contains("--as bits"));
}
