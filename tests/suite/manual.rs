//! Shell completions and the manual page.

use std::process::Command;

use crate::support::{build_kolmos_command, get_stdout, list_subcommands};

/// Returns each subcommand with the long options that its help lists.
fn list_options() -> Vec<(String, Vec<String>)> {
    let read_options = |name: String| {
        let help = get_stdout(&build_kolmos_command(&format!("{name} -h")).assert().success());
        let flags =
            help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
        (name, flags.map(|flag| format!("--{flag}")).collect())
    };
    list_subcommands().into_iter().map(read_options).collect()
}

#[test]
fn the_manual_page_has_every_command_and_option() {
    let (page, options) =
        (get_stdout(&build_kolmos_command("man").assert().success()), list_options());
    assert!(options.iter().any(|(name, flags)| name == "estimate" && flags.len() > 10));
    for (name, flags) in options {
        assert!(page.contains(&format!("\n.SH KOLMOS {}\n", name.to_uppercase())), "{name}");
        for flag in flags {
            assert!(page.contains(&flag.replace('-', "\\-")), "{name} {flag}");
        }
    }
}

#[test]
fn the_command_reference_has_every_command() {
    let page = std::fs::read_to_string("docs/commands.md").unwrap();
    for name in list_subcommands() {
        assert!(page.contains(&format!("\n$ kolmos {name} -h\n")), "{name}");
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    let script = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &script,
        get_stdout(&build_kolmos_command("completions bash").assert().success()),
    )
    .unwrap();
    let program = r#"source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _kolmos kolmos "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
    for (line, expected) in [
        ("kolmos est", "estimate\n"),
        ("kolmos estimate --veri", "--verify\n"),
        ("kolmos estimate --effort m", "max\n"),
    ] {
        let mut bash = Command::new("bash");
        let output = bash.args(["-c", program]).arg(script.path()).args(line.split(' ')).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), expected);
    }
}
