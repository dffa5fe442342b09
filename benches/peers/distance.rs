//! `kolmos distance` compared with the same matrix computed by Python's `lzma`.

use crate::support::{KOLMOS, list_data_files, report_cpu, run_each};

const LZMA_MATRIX: &str = "
import lzma, pathlib, sys
files = [path.read_bytes() for path in pathlib.Path(sys.argv[1]).iterdir()]
print([len(lzma.compress(x + y)) for x in files for y in [b'', *files]])";

pub fn run() {
    for (corpus, target) in [("mammals", 0.25), ("udhr", 0.5)] {
        let directory = [list_data_files(corpus)[0].with_file_name("")];
        let peer = run_each(&["python3", "-c", LZMA_MATRIX, "{}"], &directory);
        let run = run_each(&[KOLMOS, "distance", "--json", "{}"], &directory);
        report_cpu(
            &format!("distance, {corpus}, over lzma"),
            run.cpu_seconds,
            peer.cpu_seconds,
            target,
        );
    }
}
