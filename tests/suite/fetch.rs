//! Tests of `corpora/fetch` against a local mirror.

use std::fs;

use assert_cmd::Command;
use tempfile::tempdir;

use crate::support::{get_stderr, resolve_data_path};

fn build_fetch_command() -> Command {
    Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/corpora/fetch"))
}

#[test]
fn corpus_is_installed_only_if_checksums_match_and_is_never_overwritten() {
    let directory = tempdir().unwrap();
    let resolve_path = |name| directory.path().join(name);
    // The test vector from RFC 1321.
    fs::write(
        resolve_path("tiny.manifest"),
        "url tiny.tar\r\nmd5 900150983cd24fb0d6963f7d28e17f72 3 x\r\n",
    )
    .unwrap();
    let serve_and_fetch = |content| {
        fs::write(resolve_path("x"), content).unwrap();
        let mut tar = Command::new("tar");
        tar.args(["-cf", "tiny.tar", "x", "tiny.manifest"])
            .current_dir(&directory)
            .assert()
            .success();
        build_fetch_command()
            .args(["--mirror", ".", "data", "tiny.manifest"])
            .current_dir(&directory)
            .assert()
    };
    assert!(get_stderr(&serve_and_fetch("abd").failure()).contains("tiny/x differs"));
    assert_eq!(fs::read_dir(resolve_path("data")).unwrap().count(), 0);

    serve_and_fetch("abc").success();
    assert_eq!(fs::read_dir(resolve_path("data/tiny")).unwrap().count(), 1);

    fs::write(resolve_path("data/tiny/x"), "edited").unwrap();
    serve_and_fetch("abc").failure();
    assert_eq!(fs::read_to_string(resolve_path("data/tiny/x")).unwrap(), "edited");
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn the_manifests_match_the_public_data() {
    build_fetch_command()
        .arg("--check")
        .arg(resolve_data_path(""))
        .args(["calgary", "canterbury"])
        .assert()
        .success();
}
