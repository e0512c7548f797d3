//! Fuzzes the reading of what the arena is given: the names in an export, a notebook's cells and a
//! program's error output. Each parser gets the whole input, as text.
#![no_main]

use std::path::Component;

use rps_client::cli::fuzzing::{
    export_owners, failed_line, notebook_scripts, resubmission, zipped_path,
};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    check_zipped_path(&text);
    check_names(&text);
    check_notebook(&text);
    check_error_output(&text);
});

fn check_zipped_path(name: &str) {
    if let Some(path) = zipped_path(name) {
        assert!(path.file_name().is_some());
        let mut components = path.components();
        assert!(components.all(|it| matches!(it, Component::Normal(_))));
    }
}

/// Whatever a student calls a file, a platform's name for it still says whose it is.
fn check_names(text: &str) {
    let names: Vec<&str> = text.lines().collect();
    assert_eq!(export_owners(&names).len(), names.len());
    _ = resubmission(text);

    let expected = [Some(("ada".to_owned(), text.to_owned()))];
    for prefix in [
        "ada_71_assignsubmission_file_",
        "ada_LATE_101_9001_",
        "Task_ada_attempt_2026-01-02-10-11-12_",
    ] {
        assert_eq!(export_owners(&[&format!("{prefix}{text}")]), expected);
    }
    if !text.trim_end().is_empty() {
        let first = format!("{}.py", text.trim_end());
        assert_eq!(resubmission(&format!("{text} (2).py")), Some((first, 2)));
    }
}

fn check_notebook(text: &str) {
    _ = notebook_scripts(text);
    let cells: Vec<_> = text
        .split('\0')
        .map(|source| json!({"cell_type": "code", "source": source}))
        .collect();
    let scripts = notebook_scripts(&json!({ "cells": cells }).to_string()).unwrap();
    for (script, traced_lines) in scripts {
        assert_eq!(script.matches('\n').count(), traced_lines);
    }
}

fn check_error_output(text: &str) {
    assert!(failed_line(text).is_none() || text.contains("bot.py"));
    let blamed = failed_line(&format!("bot.py:7: error\n{text}"));
    assert_eq!(blamed.as_deref(), Some("line 7 of bot.py"));
}
