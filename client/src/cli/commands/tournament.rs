//! `rps tournament`, which opens a tournament and shows it to its host.

use std::{
    fs::File,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, ValueEnum};
use rps_core::{Variant, free_for_all::MAX_ROUNDS, quantity::parse_duration};
use rps_proto::v1;

use super::play::{Output, listen_address};
use crate::cli::{
    console::{self, Failure, Interrupt},
    display::tournament_data::save_results,
    input::counts::one_to,
    plain::{Source, show_by_lines},
    progress::ProgressFile,
    settings::Target,
    setup::{self, Activity},
    tui::{Appearance, show_on_screen},
};

const EXAMPLES: &str = "Examples:
  rps tournament --title 'Class 4b'
  rps tournament --format free-for-all --rounds 1 --decide last --title 'Who pays?' --play
  rps tournament --players 8 --pause 0 --csv results.csv --server localhost:50051

Everyone else scans the QR code, or runs `rps join` with the code.";

/// What `--help` adds to `-h`.
const REFERENCE: &str = "\
Line by line, with --plain, --json or a pipe, the host types these commands:
  start, pause, continue, end
  remove NAME   removes an entrant
  rename NAME   gives an entrant a made-up name
  names         gives everyone a made-up name
A host who plays types throws among them. A list of throws needs some to spare,
for play-offs. A late or refused throw is reported, and costs only its round.

The CSV has place,name,withdrawn, then a free-for-all's points, and in the
host's file typed_name if a name was replaced.

Events of --json, here and in `rps join` and `rps watch`:
  tournament  At each change: code, address, title, format, phase, paused,
              winner, entrants {name, place, withdrawn, away}, and pairings
              {stage, player_one, player_two, winner, score, watch_code,
              decision}. A decision is played, bye, walkover, timed_out or lot.
              A free-for-all adds rounds, decide, round, thrown_count,
              needed_count, loser, last_round {number, no_hand_count, hands
              {throw, count, gain}}, and each entrant's points, last_throw and
              last_gain.
  your_turn   round, and time_left in seconds
  standing    After a round: round, and you as an entrant
  rejected    round, reason, message
A knock-out also prints its matches' events. What is not known yet is null.";

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(after_long_help = format!("{EXAMPLES}\n\n{REFERENCE}"))]
pub(super) struct Arguments {
    /// How it is played
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Start when so many have joined [default: when you say]
    #[arg(long, value_name = "N", value_parser = one_to::<{ u32::MAX }>)]
    players: Option<u32>,

    /// The wins that take a match of a knock-out [default: 2]
    #[arg(long, value_name = "N", value_parser = one_to::<{ u32::MAX }>)]
    first_to: Option<u32>,

    /// Leave ratings as they are after a knock-out's matches
    #[arg(long)]
    unrated: bool,

    /// The rounds of a free-for-all, before any play-offs [default: 10]
    #[arg(long, value_name = "N", value_parser = one_to::<MAX_ROUNDS>)]
    rounds: Option<u32>,

    /// Which places of a free-for-all may not be shared [default: first]
    #[arg(long, value_name = "PLACES", value_enum, ignore_case = true)]
    decide: Option<Decide>,

    /// Be an entrant yourself, too
    #[arg(long)]
    play: bool,

    /// With --play, your name [default: a made-up one]
    #[arg(long, env = "RPS_NAME", default_value = "", hide_default_value = true)]
    name: String,

    /// With --play, your throws, such as rps [default: the keyboard, or a pipe]
    #[arg(long, value_name = "LIST", requires = "play")]
    throws: Option<String>,

    /// classic or lizard-spock
    #[arg(long, value_name = "V", default_value_t)]
    variant: Variant,

    /// Time allowed for each throw [default: 30s, or 20s in a free-for-all]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    turn_time: Option<Duration>,

    /// Time to get ready before each match, or each round of a free-for-all [default: 5s]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    pause: Option<Duration>,

    /// What everyone sees it called
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// Save everyone's place in FILE when it ends
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// With no server, the address to serve it on [default: every interface, on port 7770 or else a free one]
    #[arg(long, value_name = "ADDRESS", value_parser = listen_address)]
    listen: Option<SocketAddr>,

    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "knock-out")]
    Knockout,
    FreeForAll,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decide {
    First,
    Last,
    All,
}

impl Arguments {
    pub(super) async fn run(
        self,
        target: &Target,
        appearance: Appearance,
        interrupt: &Interrupt,
    ) -> Result<(), Failure> {
        let request = self.request()?;
        let source = self.throws.as_deref().map(Source::list).transpose()?;
        if let Some(source) = &source {
            source.check(self.variant).map_err(Failure::bad_input)?;
        }
        let csv = self.csv.as_deref();
        if let Some(path) = csv {
            check_writable(path)?;
        }
        let json = self.output.json;
        let screen_look = if json || source.is_some() {
            None
        } else {
            appearance.with(self.output.appearance).look()
        };
        let mut name = self.name;
        if self.play && screen_look.is_some() && name.is_empty() {
            name = ProgressFile::saved_name();
        }

        let player_name = self.play.then_some(name.as_str());
        let opening = setup::host_tournament(request, player_name, self.listen, target);
        let mut setup = interrupt.or_interrupted(opening).await?;
        if let Some(look) = screen_look {
            return show_on_screen(setup, csv, look, interrupt).await;
        }
        let showing = show_by_lines(&mut setup, source, json);
        let mut result = interrupt.or_interrupted(showing).await;
        if result.is_ok()
            && let Some(path) = csv
            && let Activity::Tournament(tournament) = &setup.activity
        {
            result = save_results(&tournament.state, path);
        }
        if let Some(advice) = setup.leave().await {
            console::note(advice);
        }
        result
    }

    /// The request for these flags. A flag that was not given leaves its field to the server's
    /// default.
    fn request(&self) -> Result<v1::CreateTournamentRequest, Failure> {
        let format = match self.format {
            Format::Knockout if self.rounds.is_some() || self.decide.is_some() => {
                let cause = "--rounds and --decide need --format free-for-all";
                return Err(Failure::bad_input(cause));
            }
            Format::FreeForAll if self.first_to.is_some() => {
                let cause = "--first-to is for a knock-out; a free-for-all has --rounds";
                return Err(Failure::bad_input(cause));
            }
            Format::Knockout => v1::TournamentFormat::Knockout,
            Format::FreeForAll => v1::TournamentFormat::FreeForAll,
        };
        let decide = match self.decide {
            None => v1::Decide::Unspecified,
            Some(Decide::First) => v1::Decide::First,
            Some(Decide::Last) => v1::Decide::Last,
            Some(Decide::All) => v1::Decide::All,
        };
        Ok(v1::CreateTournamentRequest {
            format: format.into(),
            rounds: self.rounds.unwrap_or_default(),
            decide: decide.into(),
            unrated: self.unrated,
            title: self.title.clone().unwrap_or_default(),
            variant: v1::Variant::from(self.variant).into(),
            players: self.players.unwrap_or_default(),
            first_to: self.first_to.unwrap_or_default(),
            turn_time: self.turn_time.map(rps_proto::duration),
            pause: self.pause.map(rps_proto::duration),
            ..Default::default()
        })
    }
}

/// Checks `--csv` before the tournament, since a failure at its end would lose the results.
fn check_writable(path: &Path) -> Result<(), Failure> {
    match File::options().create(true).append(true).open(path) {
        Ok(_) => Ok(()),
        Err(error) => {
            let path = path.display();
            Err(Failure::BadInput(format!("--csv {path}: {error}")))
        }
    }
}
