//! The `rps-server` binary. The whole command is in the library, where `rps serve` finds it too.

use std::{env, process::ExitCode};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    rps_server::cli::run(env::args_os().collect(), |_, _| {}).await
}
