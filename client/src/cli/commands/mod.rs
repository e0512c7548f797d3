//! The command line: the list of commands, and the code that each one runs.

mod account;
mod arena;
mod bots;
mod completions;
mod enumerate;
mod health;
mod load;
mod play;
mod records;
mod self_play;
mod tournament;

use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal},
    net::SocketAddr,
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use tokio::runtime::Runtime;

use crate::cli::{
    console::{self, Failure, Interrupt},
    lan_address::lan_address,
    program,
    settings::Target,
    tui::{Appearance, run_menu},
};

/// Runs the `rps` command. It is no part of the library's API.
pub fn main() -> ExitCode {
    match run() {
        Ok(exit_code) => exit_code,
        Err(failure) => {
            if let Some(message) = failure.message() {
                console::note(format_args!("rps: {message}"));
            }
            failure.exit_code()
        }
    }
}

fn run() -> Result<ExitCode, Failure> {
    // The server's own parser takes all the arguments after `serve`. If the client's parser saw
    // them, it would claim the flags that both have, such as --shared-key.
    let is_serve = env::args_os().nth(1).is_some_and(|word| word == "serve");
    if is_serve {
        let mut words = vec![OsString::from("rps serve")];
        words.extend(env::args_os().skip(2));
        return Ok(block_on(rps_server::cli::run(words, announce_page))?);
    }
    let cli = Cli::parse();
    let outcome = block_on(cli.run())?;
    outcome.map(|()| ExitCode::SUCCESS)
}

/// Tells a person who has started a server the address to type into a browser, which for a server
/// on every interface is the one that a phone can reach.
fn announce_page(scheme: &str, mut address: SocketAddr) {
    if address.ip().is_unspecified() {
        address.set_ip(lan_address().into());
    }
    if io::stderr().is_terminal() {
        console::note(format_args!("Play in a browser at {scheme}://{address}"));
    }
}

/// Runs `command` on this thread, and then ends any programs that it started.
///
/// A slow reader of the output can block this thread. Connections are driven by the runtime's
/// worker threads, so they answer the server's pings all the same.
fn block_on<F: Future>(command: F) -> io::Result<F::Output> {
    let runtime = Runtime::new()?;
    let output = runtime.block_on(command);
    program::end_all();
    // Dropping the runtime would wait for any thread that is still blocked on standard input.
    runtime.shutdown_background();
    Ok(output)
}

/// Rock paper scissors: play it, list it, or have the computer play itself at full speed
#[derive(Parser)]
#[command(name = "rps", version, long_about = None, after_help = AFTER_HELP)]
struct Cli {
    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    appearance: Appearance,

    #[command(subcommand)]
    command: Option<Command>,
}

const AFTER_HELP: &str = "Examples:
  rps                  the game's menu, on a terminal
  rps play --best-of 5
  rps enumerate 3

A count is typed as 1000000, 1,000,000 or 1e6, and a duration as 10 (seconds), 1m30s or 2 hours.

Exit status: 0 done (a lost match too), 1 failed, 2 wrong usage or bad input, 130 interrupted.";

#[derive(Subcommand)]
enum Command {
    /// Play a match against the computer
    Play(play::Play),
    /// Invite a friend to a match
    Host(play::Host),
    /// Accept an invitation to a match or a tournament
    Join(play::Join),
    /// Play anyone who asks a server for the same settings
    Quick(play::Quick),
    /// Go back to a match that you left
    Resume(play::Resume),
    /// Watch a match between two people, or a tournament
    Watch(play::Watch),
    /// Run a knock-out or a free-for-all, which a whole room joins from one code
    Tournament(tournament::Arguments),
    /// Claim a name on a server, so that your matches are recorded and rated
    Signup(account::SignUp),
    /// Use your account on this machine too
    Signin(account::SignIn),
    /// Forget your account on this machine
    Signout(account::SignOut),
    /// Show your account, or print or replace its token, or delete it
    Account(account::Manage),
    /// List your matches
    History(records::History),
    /// Show a player's results, streaks and habits
    Stats(records::Stats),
    /// Show a finished match round by round
    Replay(records::Replay),
    /// List a server's players by rating
    Leaderboard(records::Leaderboard),
    /// List the computer's players
    Bots(bots::Arguments),
    /// Rank bots and your own programs in a round robin
    Arena(arena::Arguments),
    /// Print every sequence of throws over some rounds
    Enumerate(enumerate::Arguments),
    /// Have the computer play itself as fast as it can
    SelfPlay(self_play::Arguments),
    /// Put a server under load, and check every answer
    Load(load::Arguments),
    /// Run a server, with its page for browsers; `rps serve --help` lists its flags and commands
    #[command(after_help = "Examples:\n  rps serve --listen 0.0.0.0:50051")]
    Serve {
        /// Those of rps-server
        #[arg(allow_hyphen_values = true)]
        flags: Vec<OsString>,
    },
    /// Ask a server whether it is serving
    Health(health::Arguments),
    /// Print a script that lets your shell complete commands and flags
    Completions(completions::Arguments),
}

impl Cli {
    async fn run(self) -> Result<(), Failure> {
        let target = &self.target;
        let appearance = self.appearance;
        let interrupt = &Interrupt::listen();
        let Some(command) = self.command else {
            return open_menu(target, appearance, interrupt).await;
        };
        let play = |command: play::MatchCommand| command.run(target, appearance, interrupt);

        // A command that is passed `interrupt` handles Ctrl-C itself, so that it can tidy up. One
        // that is wrapped in `or_interrupted` is simply dropped at Ctrl-C.
        match command {
            Command::Play(flags) => play(flags.command()?).await,
            Command::Host(flags) => play(flags.command()?).await,
            Command::Join(flags) => play(flags.command()?).await,
            Command::Quick(flags) => play(flags.command()?).await,
            Command::Resume(flags) => play(flags.command()?).await,
            Command::Watch(flags) => play(flags.command()?).await,
            Command::Tournament(flags) => flags.run(target, appearance, interrupt).await,
            Command::Signup(flags) => interrupt.or_interrupted(flags.run(target)).await,
            Command::Signin(flags) => interrupt.or_interrupted(flags.run(target)).await,
            Command::Signout(flags) => flags.run(target),
            Command::Account(flags) => interrupt.or_interrupted(flags.run(target)).await,
            Command::History(flags) => interrupt.or_interrupted(flags.run(target)).await,
            Command::Stats(flags) => interrupt.or_interrupted(flags.run(target)).await,
            Command::Replay(flags) => interrupt.or_interrupted(flags.run(target)).await,
            Command::Leaderboard(flags) => interrupt.or_interrupted(flags.run(target)).await,
            Command::Bots(flags) => interrupt.or_interrupted(bots::run(flags, target)).await,
            Command::Arena(flags) => arena::run(flags, interrupt).await,
            Command::Enumerate(flags) => {
                let listing = enumerate::run(flags, target);
                interrupt.or_interrupted(listing).await
            }
            Command::SelfPlay(flags) => self_play::run(flags, target, interrupt).await,
            Command::Load(flags) => load::run(flags, target, interrupt).await,
            // `rps serve` is handed to the server before this parser runs, so this arm is reached
            // only if a flag came before the word `serve`.
            Command::Serve { .. } => Err(Failure::bad_input(
                "the server's flags go after `rps serve`, and none before",
            )),
            Command::Health(flags) => interrupt.or_interrupted(health::run(flags, target)).await,
            Command::Completions(flags) => completions::run(flags, Self::command()),
        }
    }
}

/// Opens the game's menu, or prints the help if the full screen cannot be used.
async fn open_menu(
    target: &Target,
    appearance: Appearance,
    interrupt: &Interrupt,
) -> Result<(), Failure> {
    let Some(look) = appearance.look() else {
        console::note(Cli::command().render_help());
        return Err(Failure::bad_input(
            "the menu needs the full screen; give a command, such as `rps play`",
        ));
    };
    run_menu(target, look, interrupt).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_describes_the_game_and_not_the_crate() {
        let help = Cli::command().render_help().to_string();
        assert!(help.starts_with("Rock paper scissors"), "{help}");
    }

    #[test]
    fn every_command_has_valid_flags_and_examples() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            let Some(examples) = command.get_after_help() else {
                panic!("{name} has no examples");
            };
            let examples = examples.to_string();
            assert!(examples.starts_with("Examples:"), "{name}");
            assert!(examples.contains(name), "{name}");
        }
    }
}
