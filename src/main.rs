//! The `kolmos` command.

fn main() -> std::process::ExitCode {
    kolmos::cli::run()
}
