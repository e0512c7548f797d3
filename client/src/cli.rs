//! The command line's top level.

use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    commands::{
        account, arena, bots, completions, enumerate, health, load, play,
        records::{history, leaderboard, replay, stats},
        self_play,
    },
    connection::Target,
    console,
    failure::Failure,
    interrupt::Interrupt,
    screen::{Appearance, run_menu},
};

/// Rock paper scissors: play it, list it, or have the computer play itself at full speed
#[derive(Parser)]
#[command(name = "rps", version, about, long_about = None, after_help = AFTER_HELP)]
pub(crate) struct Cli {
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

Exit status: 0 done (a lost match too), 1 failed, 2 wrong usage or bad input, 130 interrupted.";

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
    /// Claim a name on a server, so that your matches are recorded and rated
    Signup(account::SignUp),
    /// Use your account on this machine too
    Signin(account::SignIn),
    /// Forget your account on this machine
    Signout(account::SignOut),
    /// Show your account, or print or replace its token, or delete it
    Account(account::Manage),
    /// List your matches
    History(history::Arguments),
    /// Show a player's results, streaks and habits
    Stats(stats::Arguments),
    /// Show a finished match round by round
    Replay(replay::Arguments),
    /// List a server's players by rating
    Leaderboard(leaderboard::Arguments),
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
    /// Print a script that lets your shell complete commands and flags
    Completions(completions::Arguments),
}

impl Cli {
    pub(crate) async fn run(self) -> Result<(), Failure> {
        let (target, interrupt) = (&self.target, Interrupt::listen());
        let Some(command) = self.command else {
            let Some(look) = self.appearance.look() else {
                console::note(Self::command().render_help());
                return Err(Failure::bad_input("the menu needs the full screen; give a command, such as `rps play`"));
            };
            return run_menu(target, look, &interrupt).await;
        };
        match command {
            Command::Play(arguments) => arguments.errand()?.run(target, self.appearance, &interrupt).await,
            Command::Host(arguments) => arguments.errand()?.run(target, self.appearance, &interrupt).await,
            Command::Join(arguments) => arguments.errand()?.run(target, self.appearance, &interrupt).await,
            Command::Quick(arguments) => arguments.errand()?.run(target, self.appearance, &interrupt).await,
            Command::Resume(arguments) => arguments.errand()?.run(target, self.appearance, &interrupt).await,
            Command::Watch(arguments) => arguments.errand()?.run(target, self.appearance, &interrupt).await,
            Command::Signup(arguments) => interrupt.abandons(arguments.run(target)).await,
            Command::Signin(arguments) => interrupt.abandons(arguments.run(target)).await,
            Command::Signout(arguments) => arguments.run(target),
            Command::Account(arguments) => interrupt.abandons(arguments.run(target)).await,
            Command::History(arguments) => interrupt.abandons(history::run(arguments, target)).await,
            Command::Stats(arguments) => interrupt.abandons(stats::run(arguments, target)).await,
            Command::Replay(arguments) => interrupt.abandons(replay::run(arguments, target)).await,
            Command::Leaderboard(arguments) => interrupt.abandons(leaderboard::run(arguments, target)).await,
            Command::Bots(arguments) => interrupt.abandons(bots::run(arguments, target)).await,
            Command::Arena(arguments) => interrupt.abandons(arena::run(arguments)).await,
            Command::Enumerate(arguments) => interrupt.abandons(enumerate::run(arguments, target)).await,
            Command::SelfPlay(arguments) => self_play::run(arguments, target, &interrupt).await,
            Command::Load(arguments) => load::run(arguments, target, &interrupt).await,
            Command::Health(arguments) => interrupt.abandons(health::run(arguments, target)).await,
            Command::Completions(arguments) => completions::run(arguments, Self::command()),
        }
    }
}

#[cfg(test)]
mod tests {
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
