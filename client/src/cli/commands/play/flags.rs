//! The flags that the match commands share.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use rps_core::{Variant, game::Length, quantity::parse_duration};

use crate::{
    cli::{
        console::{Failure, counted},
        input::counts::one_to,
        plain::Source,
        program,
        tui::Appearance,
    },
    session::Terms,
};

/// What the match is to be.
#[derive(Args)]
pub(super) struct TermsFlags {
    /// Play exactly N rounds, draws included [default: 3, or as many as the throws listed]
    #[arg(long, value_name = "N", value_parser = one_to::<{ u32::MAX }>, group = "length")]
    rounds: Option<u32>,

    /// Play until one side has won most of N, which is odd; draws do not count
    #[arg(long, value_name = "N", value_parser = parse_odd_count, group = "length")]
    best_of: Option<u32>,

    /// Play until one side has won N rounds
    #[arg(long, value_name = "N", value_parser = one_to::<{ u32::MAX }>, group = "length")]
    first_to: Option<u32>,

    /// classic or lizard-spock
    #[arg(long, value_name = "V", default_value_t)]
    variant: Variant,

    /// Time allowed for each throw, such as 30s; running out loses the match
    ///
    /// By default it is 10 minutes against a bot, 60 seconds in a quick match, and 5 minutes in any
    /// other. Between people it may be up to 7 days.
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    turn_time: Option<Duration>,
}

/// Who plays, and how.
#[derive(Args)]
pub(super) struct PlayerFlags {
    /// Your throws, such as rps or "rock, paper" [default: the keyboard, or a pipe]
    ///
    /// Throws may be in any letter case. Separate them with commas, semicolons, spaces, tabs or
    /// line ends, run them together as letters (r, p, s, l, and k for Spock), or write a JSON array
    /// of names. Cells of a CSV may be in quotes, and "stone" and "scissor" are understood.
    #[arg(long, value_name = "LIST", group = "source")]
    throws: Option<String>,

    /// A file of your throws; - is standard input
    ///
    /// A file or a pipe is UTF-8, or UTF-16 with a byte-order mark. A file has at most 16 MiB.
    #[arg(long, value_name = "FILE", group = "source")]
    throws_file: Option<PathBuf>,

    /// A shell command that prints your throws, and may read your opponent's
    #[arg(long, value_name = "CMD", group = "source", value_parser = program::parse_command)]
    pub(super) program: Option<String>,

    #[command(flatten)]
    pub(super) output: Output,
}

/// How the match is shown.
#[derive(Args)]
pub(crate) struct Output {
    /// Print each event as a line of JSON
    #[arg(long)]
    pub(crate) json: bool,

    #[command(flatten)]
    pub(crate) appearance: Appearance,
}

#[derive(Args)]
pub(super) struct Name {
    /// Your name [default: Guest]
    #[arg(long, env = "RPS_NAME", default_value = "", hide_default_value = true)]
    pub(super) name: String,
}

fn parse_odd_count(text: &str) -> Result<u32, String> {
    let count = one_to::<{ u32::MAX }>(text)?;
    if count.is_multiple_of(2) {
        return Err("it must be odd, such as 3 or 5".into());
    }
    Ok(count)
}

impl TermsFlags {
    /// The terms of a match whose throws come from `source`. A list of throws gives the default
    /// length, and one that could not finish the match is refused before it starts.
    pub(super) fn terms(&self, source: Option<&Source>) -> Result<Terms, Failure> {
        let mut list_length = None;
        if let Some(source) = source {
            source.check(self.variant).map_err(Failure::bad_input)?;
            list_length = source.list_length();
        }
        if let Some(list_length) = list_length {
            self.check_list_length(list_length)?;
        }
        let length = match (self.wins_needed(), self.rounds.or(list_length)) {
            (Some(wins), _) => Length::FirstTo(wins),
            (None, Some(rounds)) => Length::Rounds(rounds),
            (None, None) => Length::default(),
        };
        let terms = Terms::from(length).variant(self.variant);
        Ok(terms.turn_time(self.turn_time))
    }

    /// The wins that take the match, if `--first-to` or `--best-of` was given.
    fn wins_needed(&self) -> Option<u32> {
        match self.best_of {
            Some(rounds) => Some(rounds.div_ceil(2)),
            None => self.first_to,
        }
    }

    /// Refuses a list of throws that is empty, or too short to finish the match even if the player
    /// wins every round.
    fn check_list_length(&self, list_length: u32) -> Result<(), Failure> {
        if list_length == 0 {
            return Err(Failure::bad_input("the list has no throws"));
        }
        if let Some(fewest_rounds) = self.rounds.or(self.wins_needed())
            && list_length < fewest_rounds
        {
            let needed = counted(fewest_rounds, "throw");
            return Err(Failure::BadInput(format!(
                "too few throws: the list has {list_length}, and the match needs {needed}"
            )));
        }
        Ok(())
    }
}

impl PlayerFlags {
    /// The source of throws that the flags name. `None` stands for standard input, which is not
    /// opened here, because the full-screen game may need it for the keyboard.
    pub(super) fn source(&self) -> Result<Option<Source>, Failure> {
        if let Some(list) = &self.throws {
            return Ok(Some(Source::list(list)?));
        }
        if let Some(path) = &self.throws_file {
            return Ok(Some(Source::file(path)?));
        }
        Ok(self.program.as_deref().map(Source::program))
    }
}
