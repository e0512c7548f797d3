//! The environment variables that choose which binaries are measured, and for how long.

use std::{
    env,
    path::{Path, PathBuf},
};

/// The path of a binary to measure: in the folder `RPS_BENCH_BINARIES`, or else from this build.
pub(crate) fn binary(name: &str) -> PathBuf {
    let path = match env::var_os("RPS_BENCH_BINARIES") {
        Some(folder) => Path::new(&folder).join(name),
        None => Path::new(env!("CARGO_BIN_EXE_rps")).with_file_name(name),
    };
    assert!(
        path.exists(),
        "{} is not built: run `cargo build --release` first",
        path.display()
    );
    path
}

/// The path of an earlier release's binary, in the folder `RPS_BENCH_RELEASE`. If that variable is
/// not set, this says so and returns `None`.
pub(crate) fn released(name: &str) -> Option<PathBuf> {
    let Some(folder) = env::var_os("RPS_BENCH_RELEASE") else {
        println!("  no release is compared: set RPS_BENCH_RELEASE to a folder with its binaries");
        return None;
    };
    Some(Path::new(&folder).join(name))
}

/// Chooses the size of a measurement. With `RPS_BENCH_QUICK` set it is `quick`, which shows only
/// that the benchmark works: such a run's figures mean nothing.
pub(crate) fn sized<T>(full: T, quick: T) -> T {
    let is_quick = env::var_os("RPS_BENCH_QUICK").is_some_and(|value| !value.is_empty());
    if is_quick { quick } else { full }
}

/// How many times each measurement is made: `RPS_BENCH_REPEATS`, or else nine.
pub(crate) fn repeats() -> usize {
    match env::var("RPS_BENCH_REPEATS") {
        Ok(count) => count.parse().expect("RPS_BENCH_REPEATS is a number"),
        Err(_) => sized(9, 1),
    }
}
