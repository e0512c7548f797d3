//! Variables for checking the benchmark itself, or for comparing two builds.

use std::{
    env,
    path::{Path, PathBuf},
};

/// A binary from the folder `RPS_BENCH_BINARIES`, or else from this build.
pub(crate) fn binary(name: &str) -> PathBuf {
    let built = || Path::new(env!("CARGO_BIN_EXE_rps")).with_file_name(name);
    let path = env::var_os("RPS_BENCH_BINARIES").map_or_else(built, |folder| Path::new(&folder).join(name));
    assert!(path.exists(), "{} is not built: run `cargo build --release` first", path.display());
    path
}

/// The second of two sizes if `RPS_BENCH_QUICK` is set. Figures from a quick run mean nothing.
pub(crate) fn sized<T>(full: T, quick: T) -> T {
    if env::var_os("RPS_BENCH_QUICK").is_some_and(|value| !value.is_empty()) { quick } else { full }
}
