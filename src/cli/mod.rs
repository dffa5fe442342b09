//! The command line: it parses arguments into a request, and prints the reports.

mod arguments;
mod console;
mod interrupt;
mod manual;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use self::arguments::{Arguments, Command};
use self::console::Console;
use crate::api::Request;
use crate::data::Source;
use crate::error::{Error, Result};
use crate::parallel::configure_thread_pool;

/// Runs the command that the process was given.
pub fn run() -> ExitCode {
    let arguments = Arguments::parse_or_exit();
    let console = Console::new(arguments.format());
    console.supervise(|| {
        if arguments.threads.is_some() {
            configure_thread_pool(arguments.threads)?.build_global().map_err(Error::internal)?;
        }
        run_command(arguments.command, &console)
    })
}

fn run_command(command: Command, console: &Console) -> Result<()> {
    match command {
        Command::Estimate(mut request) => {
            if request.text.is_empty() {
                default_to_stdin(&mut request.data)?;
            }
            request.run(console)
        }
        Command::Test(mut request) => {
            default_to_stdin(&mut request.data)?;
            request.run(console)
        }
        Command::Bench(request) => request.run(console),
        Command::Predict(request) => request.run(console),
        Command::Converge(request) => request.run(console),
        Command::Select(request) => request.run(console),
        Command::Score(request) => request.run(console),
        Command::Classify(request) => request.run(console),
        Command::Distance(request) => request.run(console),
        Command::Enumerate(request) => request.run(console),
        Command::Sample(request) => request.run(console),
        Command::Manual(manual) => manual.print(Arguments::build_all_commands()),
    }
}

/// Adds standard input to an empty list of `inputs`. Fails if that is a terminal.
fn default_to_stdin(inputs: &mut Vec<Source>) -> Result<()> {
    if inputs.is_empty() {
        if io::stdin().is_terminal() {
            let message = "there is no input; give a file, a directory or a pipe, or '-' to type";
            return Err(Error::invalid(message));
        }
        inputs.push(Source::Stdin);
    }
    Ok(())
}
