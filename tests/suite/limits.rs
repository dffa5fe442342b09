//! Past each limit of docs/limits.md, a request fails with [`Error::Limit`]. The command states the
//! limit, exits with status 2 before any output, and needs little memory.

use std::fs;

use kolmos::Error;
use tempfile::tempdir;

use crate::requests::run_request;
use crate::support::run_bash;

/// Runs `arguments` on what `setup` prints, for which `INPUT` stands. `setup` may instead create
/// the file `$INPUT` itself. Shell syntax in `arguments` is expanded.
fn check_refusal(expected_text: &str, setup: &str, arguments: &str) {
    let directory = tempdir().unwrap();
    let prepare = format!(
        "INPUT=$PWD/input; ({setup}) >> $INPUT; printf '%s\\0' {} > arguments",
        arguments.replace("INPUT", "$INPUT").replace("PLOT", "$PWD/plot.svg")
    );
    assert!(run_bash(&prepare, directory.path()).status.success(), "{prepare}");

    // Each thread has its own arena, which takes address space.
    let command = "mapfile -d '' arguments < arguments; ulimit -v 2000000 -t 120
        RAYON_NUM_THREADS=2 kolmos \"${arguments[@]}\"";
    let output = run_bash(command, directory.path());
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains(expected_text) && output.stdout.is_empty(), "{message}");

    let arguments = fs::read_to_string(directory.path().join("arguments")).unwrap();
    let result = run_request(arguments.split_terminator('\0'));
    assert!(matches!(result, Err(Error::Limit(_))), "{result:?}");
}

macro_rules! define_cases {
    ($($name:ident: $expected_text:literal, $setup:literal, $arguments:literal;)*) => {$(
        #[test]
        fn $name() {
            check_refusal($expected_text, $setup, $arguments);
        }
    )*};
}

#[test]
fn thread_count() {
    let output = run_bash("kolmos estimate --text a --threads 1025", tempdir().unwrap().path());
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("limits are 1 to 1024"));
}

mod reading {
    use super::check_refusal;

    define_cases! {
        input_size: "limit of 4 GiB", "truncate -s 4G $INPUT", "estimate INPUT";
        significant_digits: "limit of 38 digits", "echo 123456789012345678901234567890123456789", "estimate INPUT --as numbers";
        integer_range: "at most 2^64 integers", "echo -1 18446744073709551615", "estimate INPUT --as ints";
        comment_length: "limit of 64 KiB", r"printf '#%070000d\n1\n' 0", "estimate INPUT --as ints";
        dump_line_length: "limit of 2 KiB", r"printf '00000000: %03000d\n' 0", "estimate INPUT --as hex";
        npy_header_length: "past 10,000 bytes", r"printf '\223NUMPY\002\000\377\377\377\377'", "estimate INPUT --as ints";
    }
}

mod estimation {
    use super::check_refusal;

    define_cases! {
        profile_window_count: "a million windows", "head -c 1000001 /dev/zero", "estimate INPUT --profile --window 1";
        distance_input_count: "20,000 inputs", "echo a", "distance $(yes INPUT | head -20001)";
        distance_plot_size: "at most 500 inputs", "echo a", "distance $(yes INPUT | head -501) --plot PLOT";
        distance_input_size: "up to 256 MiB", "truncate -s 257M $INPUT", "distance INPUT INPUT";
        compressor_window: "within 32506 bytes", "truncate -s 32507 $INPUT", "distance INPUT INPUT --code deflate";
    }
}

mod randomness {
    use super::check_refusal;

    define_cases! {
        null_alphabet_size: "at most 256 symbols", "echo 1 2", "test INPUT --null iid --range 0..999";
        plot_size: "at most 40 inputs", "echo a", "test --plot PLOT $(yes INPUT | head -41)";
        significance_level: "is no level", "echo a", "test INPUT --alpha 1e-320";
    }
}

mod prediction {
    use super::check_refusal;

    define_cases! {
        spec_length: "limit is 1048576", r"printf 'periodic('; head -c 1100000 /dev/zero | tr '\0' 0; echo ')'", "predict --text 01 --hypotheses INPUT";
        spec_nesting: "limit of 64", ":", r#"converge --source "$(printf 'switching(%.0s' {1..65})uniform""#;
        context_tree_depth: "from 0 to 63", ":", "converge --source 'ctw(64)'";
        min_probability: "from 1e-19", ":", "converge --source 'bernoulli(1e-20)'";
        switch_position: "from 1 to 4294967295", ":", "converge --source 'switch(0.1, 4294967296, 0.9)'";
        recent_window: "from 1 to 30", ":", "converge --source 'recent(31, uniform)'";
        period_length: "from 1 to 16777216", ":", "converge --source 'period(16777217)'";
        monotone_program_length: "from 11 to 24", ":", "converge --source 'monotone(25)'";
        hypothesis_count: "from 1 to 100000", "seq 100001 | sed 's/.*/period(&)/'", "predict --text 01 --hypotheses INPUT";
        class_memory: "limit is 4 GiB", "seq 30 63 | sed 's/.*/ctw(&)/'", "converge --source uniform --length 1000000 --hypotheses INPUT";
        alphabet_size: "limit for prediction is 65536", "echo 1 99999999 5", "predict INPUT --as ints";
        context_mixing_alphabet_size: "at most 256", ":", "converge --source cm --range 0..999";
        continuation_length: "at most 1000000", ":", "predict --text 01 --next 1000001";
        plot_size: "at most 20", ":", "predict $(printf -- '--text 01 %.0s' {1..21}) --plot PLOT";
        trial_length: "from 1 to 1000000000", ":", "converge --source uniform --length 1000000001";
        trial_count: "from 1 to 1000000", ":", "converge --source uniform --trials 1000001";
        set_size: "at most 256", ":", "converge --kind set --source uniform --length 1000001";
    }
}

mod selection {
    use super::check_refusal;

    define_cases! {
        markov_order: "limit of 31", ":", "select markov --text 01 --max-size 32";
        sequence_length: "limit is 268435456", "truncate -s 268435457 $INPUT", "select markov INPUT --as bytes";
        distinct_symbol_count: "limit is 65535", "seq 70000", "select markov INPUT --as ints";
        urn_colour_count: "at most 256", "seq 300", "select urn INPUT --as ints";
        urn_size: "limit of 10000000", ":", "select urn --text 01 --max-size 10000001";
        polynomial_degree: "limit of 100", r"printf 'x,y\n1,2\n'", "select polynomial INPUT --max-size 101";
        polynomial_point_count: "limit is 1328888", "echo x,y; yes 1,2 | head -1400000", "select polynomial INPUT --max-size 100";
        moment_count: "limit of 16", ":", "select maxent --text '1 2 3' --max-size 17";
        maxent_value_count: "more than 262144", ":", "select maxent --range 0..300000 --mean 3";
        constraint_count: "at most 32", ":", "select maxent --range 1..6 $(yes -- '--constraint x=3' | head -33)";
        constraint_magnitude: "past 1e154", ":", "select maxent --range 1..6 --constraint 'x^255=3'";
        class_count: "limit is 1000", "echo x,y; seq -f 1,c%g 1001", "select tree INPUT";
        automaton_alphabet_size: "limit is 65536 symbols", r"printf '1 65537\n1 1 0\n'", "select automaton INPUT";
        automaton_state_count: "limit of 16384", r"printf '1 2\n1 1 0\n'", "select automaton INPUT --max-size 16385";
        prefix_tree_size: "over 3355", "echo 1 20000; echo 1 20000 $(seq 0 19999)", "select automaton INPUT";
        dnf_term_count: "limit of 1000", r"printf 'x,y\n0,0\n1,1\n'", "select dnf INPUT --max-size 1001";
        dnf_value_count: "limit for dnf is 64", "echo x,y; seq -f %g,0 65; echo 1,1", "select dnf INPUT";
        elastic_point_count: "limit of 256", r"printf 't,y\n0 0;1 1,a\n0 0;1 0,b\n'", "select elastic INPUT --max-size 257";
        prediction_count: "limit is 134217", "echo x,y; seq -f 1,c%g 1000; (echo x; yes 1 | head -140000) > $INPUT.new", "select tree INPUT --apply INPUT.new";
    }
}

mod induction {
    use super::check_refusal;

    define_cases! {
        category_count: "limit is 16777", r#"echo x,y; seq 20000 | awk '{print $1 ",c" $1 % 1000}'"#, "classify --train INPUT --categories x";
        set_symbol_count: "limit is 67108864", r"head -c 67108864 /dev/zero | tr '\0' a", "score --set INPUT --complete a";
        completion_count: "from 1 to 10000", "echo a", "score --set INPUT --complete a --top 10001";
    }
}

mod enumeration {
    use super::check_refusal;

    define_cases! {
        turing_state_count: "limits are 1 to 5", ":", "enumerate turing --states 6";
        turing_step_count: "limits are 1 to 10000", ":", "enumerate turing --steps 10001";
        monotone_step_count: "limits are 1 to 10000000000", ":", "enumerate monotone --steps 10000000001";
        monotone_output_length: "limits are 1 to 32", ":", "enumerate monotone --max-length 33";
        variable_count: "limits are 1 to 64", ":", "sample --variables 65";
        example_count: "limits are 1 to 10000000", ":", "sample --variables 8 --count 10000001";
        trial_count: "limits are 1 to 10000", ":", "sample --variables 8 --formula x1 --trials 10001";
    }
}
