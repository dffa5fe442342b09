//! `kolmos completions` and `kolmos man`, both made from the commands' own definitions.

use std::io::{self, Write};

use clap_complete::Shell;
use clap_mangen::Man;

use crate::error::{Error, Result};

/// The heading of the flags that all commands take.
pub const SHARED_HEADING: &str = "Every command";

#[derive(clap::Subcommand)]
pub enum Manual {
    /// Print the script that completes commands and options in a shell
    #[command(after_help = "Examples:
  source <(kolmos completions bash)
  mkdir -p ~/.zfunc && kolmos completions zsh > ~/.zfunc/_kolmos")]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the manual page
    #[command(after_help = "Examples:
  mkdir -p ~/.local/share/man/man1 && kolmos man > ~/.local/share/man/man1/kolmos.1")]
    Man,
}

impl Manual {
    pub fn print(self, mut command: clap::Command) -> Result<()> {
        let mut text = Vec::new();
        match self {
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut command, "kolmos", &mut text);
            }
            Self::Man => write_page(command, &mut text).map_err(Error::internal)?,
        }
        io::stdout().write_all(&text).map_err(Error::io("standard output"))
    }
}

/// Writes one page, with a section for each command.
fn write_page(command: clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    let man = Man::new(command.clone());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_options_section(out)?;
    write_sections("kolmos", &command, out)
}

fn write_sections(name: &str, command: &clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    let subcommands = command.get_subcommands();
    subcommands
        .filter(|subcommand| subcommand.get_name() != "help")
        .try_for_each(|subcommand| write_section(name, subcommand, out))
}

fn write_section(parent: &str, command: &clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    let name = format!("{parent} {}", command.get_name());
    let standalone = command.clone().bin_name(&name).mut_args(|argument| {
        let is_shared =
            argument.get_help_heading() == Some(SHARED_HEADING) || argument.get_id() == "help";
        if is_shared { argument.hide(true) } else { argument }
    });
    let (man, mut body) = (Man::new(standalone), Vec::new());
    man.render_synopsis_section(&mut body)?;
    man.render_description_section(&mut body)?;
    man.render_options_section(&mut body)?;
    writeln!(out, ".SH {}", name.to_uppercase())?;
    out.extend(String::from_utf8_lossy(&body).replace("\n.SH ", "\n.SS ").bytes());
    if let Some(examples) = command.get_after_help() {
        let mut verbatim = clap_mangen::roff::Roff::new();
        verbatim.control("PP", []).control("nf", []);
        verbatim.text([clap_mangen::roff::roman(examples.to_string())]).control("fi", []);
        verbatim.to_writer(out)?;
    }
    write_sections(&name, command, out)
}
