//! Fuzzes the files that `rps` is given or keeps: an arena's log, a load scenario, a list of
//! accounts' tokens and `progress.json`. Each parser gets the whole input. Nothing is played.
#![no_main]

use std::{fs, path::Path};

use rps_client::cli::fuzzing::{arena_report, load_scenario, player_tokens, progress};
use rps_core::text::printable;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("file");
    // Without the line end, a log that is cut short would print a note for every input.
    fs::write(&path, [input, b"\n"].concat()).unwrap();
    let text = String::from_utf8_lossy(input);

    check_log(&path);
    // That key would have the fuzzer open any path that it spells.
    if !text.contains("tokens") {
        check_scenario(&path);
    }
    check_tokens(&path);
    if text.starts_with('{') {
        check_progress(&path);
    }
});

#[track_caller]
fn assert_safe_on_a_terminal(text: &str) {
    for line in text.split('\n') {
        assert_eq!(printable(line), line);
    }
}

fn check_log(path: &Path) {
    match arena_report(path) {
        Ok((text, page)) => {
            assert_safe_on_a_terminal(&text);
            assert!(!page.contains("<script"), "{page}");
        }
        Err(message) => assert_safe_on_a_terminal(&message),
    }
}

fn check_scenario(path: &Path) {
    if let Ok((connections, workers)) = load_scenario(path) {
        assert!(connections > 0 && workers > 0);
    }
}

/// Tokens are secrets, so a refusal quotes none, and the dictionary has one to look for.
fn check_tokens(path: &Path) {
    if let Err(message) = player_tokens(path) {
        assert!(!message.contains("SECRET"), "{message}");
    }
}

fn check_progress(path: &Path) {
    let (name, warnings) = progress(path);
    assert_eq!(printable(&name), name);
    assert_safe_on_a_terminal(&warnings.concat());
    // A damaged file has been moved aside by now.
    assert_eq!(progress(path), (name, Vec::new()));
}
