//! The code for long runs of one byte.

use std::ops::Range;

use kolmos::Progress;
use kolmos::bits::BitWriter;
use kolmos::code::{MIN_RUN_LENGTH, Machine, Task, find_long_runs};
use proptest::prelude::*;

use crate::support::create_seeded_config;

proptest! {
    #![proptest_config(create_seeded_config(40))]

    #[test]
    fn every_long_run_is_found_and_decoded(
        segments in prop::collection::vec(
            (0..3u8, prop_oneof![0..9usize, MIN_RUN_LENGTH - 2..MIN_RUN_LENGTH + 2, 0..3 * MIN_RUN_LENGTH]),
            0..8,
        ),
    ) {
        let bytes: Vec<u8> = segments.into_iter().flat_map(|(byte, count)| vec![byte; count]).collect();
        let expected_lengths = bytes.chunk_by(|a, b| a == b).map(<[u8]>::len).filter(|&length| length >= MIN_RUN_LENGTH);
        prop_assert!(find_long_runs(&bytes).iter().map(Range::len).eq(expected_lengths.clone()));

        let (sequence, progress, machine) = (bytes.clone().into(), Progress::default(), Machine::default());
        let task = Task::new(&sequence, &progress);
        let program = machine.encode(machine.find_opcode("runs")?, false, &task, BitWriter::new())?;
        prop_assert_eq!(program.is_some(), expected_lengths.count() > 0);
        program.iter().try_for_each(|program| machine.verify(program, &task))?;
    }
}
