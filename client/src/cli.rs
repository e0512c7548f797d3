//! The command line's top level.

use clap::{Parser, Subcommand};

use crate::{
    commands::{arena, bots, enumerate, health, load, play, self_play},
    connection::Target,
    failure::Failure,
    interrupt::Interrupt,
};

/// Rock paper scissors: play it, list it, or have the computer play itself at full speed
#[derive(Parser)]
#[command(name = "rps", version, about, long_about = None, after_help = EXIT_STATUS)]
pub(crate) struct Cli {
    #[command(flatten)]
    target: Target,

    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str =
    "Exit status: 0 done (a lost match too), 1 failed, 2 wrong usage or bad input, 130 interrupted.";

#[derive(Subcommand)]
enum Command {
    /// Play a match against the computer
    Play(play::Play),
    /// Invite a friend to a match
    Host(play::Host),
    /// Accept a friend's invitation
    Join(play::Join),
    /// Play anyone who asks a server for the same settings
    Quick(play::Quick),
    /// Go back to a match that you left
    Resume(play::Resume),
    /// Watch a match between two people
    Watch(play::Watch),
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
    /// Ask a server whether it is serving
    Health(health::Arguments),
}

impl Cli {
    pub(crate) async fn run(self) -> Result<(), Failure> {
        let (target, interrupt) = (&self.target, Interrupt::listen());
        match self.command {
            Command::Play(arguments) => arguments.errand()?.run(target, &interrupt).await,
            Command::Host(arguments) => arguments.errand()?.run(target, &interrupt).await,
            Command::Join(arguments) => arguments.errand()?.run(target, &interrupt).await,
            Command::Quick(arguments) => arguments.errand()?.run(target, &interrupt).await,
            Command::Resume(arguments) => arguments.errand()?.run(target, &interrupt).await,
            Command::Watch(arguments) => arguments.errand()?.run(target, &interrupt).await,
            Command::Bots(arguments) => interrupt.abandons(bots::run(arguments, target)).await,
            Command::Arena(arguments) => interrupt.abandons(arena::run(arguments)).await,
            Command::Enumerate(arguments) => interrupt.abandons(enumerate::run(arguments, target)).await,
            Command::SelfPlay(arguments) => self_play::run(arguments, target, &interrupt).await,
            Command::Load(arguments) => load::run(arguments, target, &interrupt).await,
            Command::Health(arguments) => interrupt.abandons(health::run(arguments, target)).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_valid_flags_and_examples() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.starts_with("Examples:") && help.contains(command.get_name()), "{}", command.get_name());
        }
    }
}
