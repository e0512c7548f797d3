//! The `rps` command.

mod chi_square;
mod cli;
mod commands;
mod connection;
mod console;
mod failure;
mod game;
mod interrupt;
mod program;
mod screen;
mod throws;
mod venue;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    // Commands run on this thread, where a slow reader may block them. Connections are served by
    // the workers, so they go on answering keepalives.
    let result = tokio::runtime::Runtime::new().map_err(failure::Failure::from).and_then(|runtime| {
        let result = runtime.block_on(cli.run());
        program::end_all();
        runtime.shutdown_background();
        result
    });
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
