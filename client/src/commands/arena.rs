//! `rps arena`.

use std::{num::NonZero, path::PathBuf, thread, time::Duration};

use clap::Args;
use rps_core::{
    Variant,
    quantity::{format_count, parse_duration, parse_u64},
};

use crate::{
    arena::{ArenaTerms, Entries, Log, Report, Tournament, check, csv, text},
    console::{self, Failure},
    input::counts::one_to,
    program,
};

const EXAMPLES: &str = "Examples:
  rps arena
  rps arena mine.py --bot markov --bot champion
  rps arena --check submissions/*.py
  rps arena submissions/*.py --csv > standings.csv
  rps arena --program 'yes rock' --bot frequency --seed 1 --json

Programs run on this machine, with your rights. --run can put them in a sandbox.";

const MOST_ROUNDS: u32 = 100_000;
const MOST_MATCHES: u32 = 1_000_000;
const MOST_JOBS: u32 = 256;
/// Two programs, each with three pipes and a handle.
const FILES_PER_JOB: u64 = 8;

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// Programs, each named by its file; a lone one plays the built-in bots
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Enter a built-in bot; `rps bots` lists them
    #[arg(long = "bot", value_name = "NAME")]
    bots: Vec<String>,

    /// Enter a shell command that prints throws
    #[arg(long = "program", value_name = "CMD", value_parser = program::parse_command)]
    programs: Vec<String>,

    /// How to run each FILE, which replaces {} or else comes last [default: by its extension]
    #[arg(long, value_name = "CMD", value_parser = program::parse_command, requires = "files")]
    run: Option<String>,

    /// Try each program briefly and explain what is wrong, with no tournament
    #[arg(long, conflicts_with_all = ["csv", "log"])]
    check: bool,

    /// Rounds in a match
    #[arg(long, value_name = "N", default_value = "1000", value_parser = one_to::<MOST_ROUNDS>)]
    rounds: u32,

    /// Matches between each pair; more give narrower intervals
    #[arg(long, value_name = "N", default_value = "10", value_parser = one_to::<MOST_MATCHES>)]
    matches: u32,

    /// classic or lizard-spock
    #[arg(long, value_name = "V", default_value_t)]
    variant: Variant,

    /// Make the table repeatable [default: a random seed]
    #[arg(long, value_name = "S", value_parser = parse_u64)]
    seed: Option<u64>,

    /// Time that a program has for each throw, with 2s more for its first
    #[arg(long, value_name = "D", default_value = "2s", value_parser = some_time)]
    turn_time: Duration,

    /// Matches to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = one_to::<MOST_JOBS>)]
    jobs: Option<u32>,

    /// Write every match's throws to FILE, a line of JSON for each match
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,

    /// Print the standings and the cross-table as CSV
    #[arg(long)]
    csv: bool,
}

fn some_time(text: &str) -> Result<Duration, String> {
    match parse_duration(text).map_err(|error| error.to_string())? {
        Duration::ZERO => Err("it must be more than 0".into()),
        time => Ok(time),
    }
}

pub(crate) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let Arguments { files, bots, programs, run, rounds, matches, variant, turn_time, .. } = arguments;
    let entries = Entries { files, bots, programs, run };
    let terms = ArenaTerms { variant, rounds, turn_time, seed: arguments.seed.unwrap_or_else(rand::random) };
    let cores = || thread::available_parallelism().map_or(1, NonZero::get);
    let jobs = arguments.jobs.map_or_else(cores, |jobs| jobs as usize);
    // If the limit is too low all the same, the program that cannot start says so.
    _ = console::allow_open_files(FILES_PER_JOB * jobs as u64);
    if arguments.check {
        return check::run(entries.programs(variant)?, terms, jobs, arguments.json).await;
    }
    let tournament = Tournament { entrants: entries.field(variant)?, terms, matches };
    if tournament.length() > MOST_MATCHES.into() {
        return Err(Failure::BadInput(format!(
            "that makes {} matches, and a tournament has at most {}; lower --matches",
            format_count(tournament.length()),
            format_count(MOST_MATCHES.into())
        )));
    }
    let log = arguments.log.map(Log::create).transpose()?;
    let report = Report::new(&tournament, &tournament.play(jobs, log).await?);
    if arguments.json {
        console::json_line(&report)
    } else if arguments.csv {
        console::prompt(text::forfeits(&report));
        console::write(&csv::table(&report)?)
    } else {
        console::write(text::summary(&report).as_bytes())
    }
}
