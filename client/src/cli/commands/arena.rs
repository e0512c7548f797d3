//! `rps arena`: its flags, and the steps from them to a report.

use std::{
    io,
    num::NonZero,
    path::{self, Path, PathBuf},
    thread,
    time::Duration,
};

use clap::{ArgGroup, Args};
use rps_core::{
    Variant,
    quantity::{format_count, parse_duration, parse_size, parse_u64},
};
use tempfile::TempDir;

use crate::cli::{
    arena::{
        ArenaTerms, Check, Entries, RunStatus, Tournament,
        log::{self, Log},
        report::{self, FileFormat, PrintFormat, Report, ReportFile, Results},
    },
    console::{self, Failure, Interrupt},
    input::counts::one_to,
    program,
};

/// A smaller `--memory` is a number whose unit was forgotten.
const MIN_MEMORY_BYTES: u64 = 1 << 20;

const EXAMPLES: &str = "Examples:
  rps arena
  rps arena mine.py --bot markov --bot champion
  rps arena --class export.zip --check
  rps arena --class export.zip --out report.html --out grades.csv --log matches.jsonl
  rps arena --class hand-ins --against markov --against quincy.py
  rps arena --from matches.jsonl --out report.html
  rps arena --program 'yes rock' --bot frequency --seed 1 --json

The programs of a class run in a sandbox. Files and commands that you name run with your rights.";

const MAX_ROUNDS: u32 = 100_000;
const MAX_MATCHES: u32 = 1_000_000;
const MAX_JOBS: u32 = 256;
const DEFAULT_MEMORY: u64 = 2 << 30;
/// The seed of `--check`, which is fixed so that a program always gets the same verdict.
const CHECK_SEED: u64 = 1;
/// How many files one match between two programs may hold open: three pipes and a process handle
/// for each program, the files of the match's async runtime, and those being copied or watched.
const FILES_PER_JOB: u64 = 24;

/// What `--help` adds to `-h`.
const REFERENCE: &str = "\
The arena takes up to 500 bots, and a million matches of up to 100,000 rounds.
With fewer than two entrants, the built-in bots fill the field. Ctrl-C reports
what was played, with status 130. The status is 1 if no program of the class
could start, or if one fails --check.

Formats:
  --json, --out FILE.json
      {seed, variant, rounds, matches, entrants, played, left_out, unrepeatable,
      standings}, and with --against also against and opponents. A standing is
      {rank, name, label, file, style, notes, mean, margin, forfeits,
      first_forfeit, tied_with, worst, against}. The last two hold {name, mean,
      margin, won, lost, drawn}. margin is half the width of the 95% interval,
      or null with one match.
  --csv
      The standings, and then the mean against each opponent. With --against it
      also has the rounds, and the win rate, which leaves out draws.
  --out FILE.csv
      The same for a spreadsheet, with a byte-order mark, each verdict, and an
      apostrophe before a long seed.
  --log
      For each match {bots, match, scores, forfeits, throws, error_output,
      hints, unrepeatable, labels, programs, entrant_indexes, tournament}. The
      scores are the match's alone, so there a forfeit gives the opponent the
      rounds left. --from reads the log of any release, and refuses one whose
      scores contradict its throws.";

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(after_long_help = format!("{EXAMPLES}\n\n{REFERENCE}"))]
#[command(group = ArgGroup::new("paths").args(["files", "class"]).multiple(true))]
pub(crate) struct Arguments {
    /// Programs, each named by its file; a lone one plays the built-in bots
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Enter each student's work in a folder, or in the .zip that a learning platform exports
    #[arg(long, value_name = "FOLDER_OR_ZIP")]
    class: Option<PathBuf>,

    /// Enter a built-in bot; `rps bots` lists them
    #[arg(long = "bot", value_name = "NAME")]
    bots: Vec<String>,

    /// Enter a shell command that prints throws
    #[arg(long = "program", value_name = "CMD", value_parser = program::parse_command)]
    programs: Vec<String>,

    /// Have each entrant play only this built-in bot or program; may be repeated
    #[arg(long, value_name = "BOT_OR_FILE")]
    against: Vec<PathBuf>,

    /// How to run each FILE, which replaces {} or else comes last; with --class, a sandbox of your own around each whole command
    #[arg(long, value_name = "CMD", value_parser = program::parse_command, requires = "paths")]
    run: Option<String>,

    /// Run the programs of a class with your own rights
    #[arg(long)]
    no_sandbox: bool,

    /// Memory that each program may use, on Linux [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,

    /// Try each program and explain what is wrong, with no tournament
    #[arg(long, conflicts_with_all = ["csv", "log", "outputs"])]
    check: bool,

    /// Rounds in a match
    #[arg(long, value_name = "N", default_value = "1000", value_parser = one_to::<MAX_ROUNDS>)]
    rounds: u32,

    /// Matches between each pair; more give narrower intervals
    #[arg(long, value_name = "N", default_value = "10", value_parser = one_to::<MAX_MATCHES>)]
    matches: u32,

    /// classic or lizard-spock
    #[arg(long, value_name = "V", default_value_t)]
    variant: Variant,

    /// Make the table repeatable [default: a random seed, or 1 with --check]
    #[arg(long, value_name = "S", value_parser = parse_u64)]
    seed: Option<u64>,

    /// Time that a program may compute or sleep for each throw, with 2s more for its first
    #[arg(long, value_name = "D", default_value = "2s", value_parser = parse_turn_time)]
    turn_time: Duration,

    /// Matches to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = one_to::<MAX_JOBS>)]
    jobs: Option<u32>,

    /// Write every match's throws to FILE, a line of JSON for each match
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Also write the report to a .html, .csv or .json file; may be repeated
    #[arg(long = "out", value_name = "FILE", value_parser = ReportFile::parse)]
    outputs: Vec<ReportFile>,

    /// Report on the matches of a --log, and play none
    #[arg(long, value_name = "LOG", conflicts_with_all = [
        "paths", "bots", "programs", "run", "check", "rounds", "matches", "variant", "seed", "turn_time", "log",
        "against", "no_sandbox", "memory",
    ])]
    from: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,

    /// Print the standings and the cross-table as CSV
    #[arg(long)]
    csv: bool,
}

fn parse_turn_time(text: &str) -> Result<Duration, String> {
    let time = parse_duration(text).map_err(|error| error.to_string())?;
    if time.is_zero() {
        return Err("it must be more than 0".into());
    }
    Ok(time)
}

fn parse_memory(text: &str) -> Result<u64, String> {
    if !cfg!(target_os = "linux") {
        return Err("memory can be limited only on Linux, or by the command of --run".into());
    }
    match parse_size(text) {
        Ok(..MIN_MEMORY_BYTES) => Err("it must be at least 1MiB; give a unit, as in 512MiB".into()),
        Ok(bytes) => Ok(bytes),
        Err(error) => Err(error.to_string()),
    }
}

pub(crate) async fn run(arguments: Arguments, interrupt: &Interrupt) -> Result<(), Failure> {
    refuse_report_over_log(&arguments)?;
    if let Some(log) = &arguments.from {
        return report_on_log(&arguments, log);
    }

    // Built-in bots and commands need no scratch folder, so a run goes on without one until a file
    // has to be prepared.
    let scratch = create_scratch_folder().ok();
    let entries = arguments.entries(scratch.as_ref());
    let jobs = arguments.jobs();
    // A failure to raise the limit on open files is ignored here. If it matters, a program will
    // fail to start, and that error gives the cause.
    _ = console::allow_open_files(FILES_PER_JOB * jobs as u64);

    if arguments.check {
        let checking = async {
            let check = Check {
                field: entries.for_check(arguments.variant, jobs).await?,
                terms: arguments.terms(),
                matches_per_pair: arguments.matches,
            };
            check.run(jobs, arguments.json).await
        };
        return interrupt.or_interrupted(checking).await;
    }
    let preparing = entries.for_tournament(arguments.variant, jobs);
    let field = interrupt.or_interrupted(preparing).await?;
    let tournament = Tournament::new(field, arguments.terms(), arguments.matches);
    if tournament.total_matches() > MAX_MATCHES.into() {
        return Err(Failure::BadInput(format!(
            "that makes {} matches, and a tournament has at most {}; lower --matches",
            format_count(tournament.total_matches()),
            format_count(MAX_MATCHES.into())
        )));
    }
    play_and_report(&arguments, &tournament, scratch, interrupt).await
}

/// Refuses an `--out` that names the same file as `--log` or `--from`.
fn refuse_report_over_log(arguments: &Arguments) -> Result<(), Failure> {
    let Some(log) = arguments.from.as_ref().or(arguments.log.as_ref()) else {
        return Ok(());
    };
    // A file that does not exist yet has no canonical path, so its absolute path has to do.
    let full_path = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path)).ok();
    for output in &arguments.outputs {
        if full_path(&output.path) == full_path(log) {
            return Err(Failure::BadInput(format!(
                "--out {}: that would overwrite the log",
                log.display()
            )));
        }
    }
    Ok(())
}

/// Makes a temporary folder, which other users cannot read, for copies of the programs that a class
/// of students has handed in.
fn create_scratch_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("rps-arena-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    // The sandbox's watch and a program's errors name its files by the paths that the kernel gives,
    // which are absolute and have no links in them. On macOS, the temporary folder is behind a link.
    let parent = std::env::temp_dir();
    if cfg!(unix) {
        return builder.tempdir_in(parent.canonicalize()?);
    }
    builder.tempdir_in(parent)
}

/// Carries out `rps arena --from`: reports on the matches in an earlier run's log, and plays none.
fn report_on_log(arguments: &Arguments, log: &Path) -> Result<(), Failure> {
    let mut results = Results::new(arguments.wants_web_page());
    log::read(log, |entry| results.add(entry))?;
    if results.matches_played == 0 {
        return Err(Failure::BadInput(format!(
            "--from {}: the log has no matches",
            log.display()
        )));
    }
    publish(arguments, &results, Ok(()))
}

/// Plays the tournament, and reports on the matches that were played even if it ends early.
async fn play_and_report(
    arguments: &Arguments,
    tournament: &Tournament,
    scratch: Option<TempDir>,
    interrupt: &Interrupt,
) -> Result<(), Failure> {
    let mut log = match &arguments.log {
        Some(path) => Some(Log::create(path)?),
        None => None,
    };
    let mut results = Results::new(arguments.wants_web_page());
    let playing = tournament.play(arguments.jobs(), log.as_mut(), &mut results);
    let mut ending = interrupt.or_interrupted(playing).await;
    if ending.is_ok() && arguments.class.is_some() && !tournament.has_class_thrown() {
        ending = Err(Failure::Failed(
            "no program of the class could start".into(),
        ));
    }

    // Ctrl-C soon ends the process without running destructors, so the log and the scratch folder
    // are dealt with before the report, which may take a while.
    let log_closed = match log {
        Some(log) => log.close(status_of(&ending)),
        None => Ok(()),
    };
    drop(scratch);
    if results.matches_played > 0 {
        ending = publish(arguments, &results, ending);
    }
    log_closed.and(ending)
}

fn status_of(ending: &Result<(), Failure>) -> RunStatus {
    match ending {
        Ok(()) => RunStatus::Complete,
        Err(_) => RunStatus::Incomplete,
    }
}

/// Saves and prints the report of a run that ended with `ending`. Returns the first failure among
/// the saving, the run and the printing, in that order.
fn publish(
    arguments: &Arguments,
    results: &Results,
    ending: Result<(), Failure>,
) -> Result<(), Failure> {
    let report = Report::new(results);
    // The files are saved first, since printing may block on a pipe. Every file is tried, so that
    // one that fails does not lose the others.
    let mut saved = Ok(());
    for output in &arguments.outputs {
        let this_file = output.save(&report, status_of(&ending));
        saved = saved.and(this_file);
    }
    let printed = report::print(&report, arguments.print_format());
    saved.and(ending).and(printed)
}

impl Arguments {
    /// Gathers the flags that say which programs and bots take part, with the paths that this run
    /// writes to and the folder for temporary copies.
    fn entries(&self, scratch: Option<&TempDir>) -> Entries {
        let mut outputs: Vec<PathBuf> = self.outputs.iter().map(|file| file.path.clone()).collect();
        outputs.extend(self.log.clone());
        Entries {
            class: self.class.clone(),
            files: self.files.clone(),
            bots: self.bots.clone(),
            programs: self.programs.clone(),
            against: self.against.clone(),
            run: self.run.clone(),
            no_sandbox: self.no_sandbox,
            max_memory: self.memory.unwrap_or(DEFAULT_MEMORY),
            outputs,
            scratch: scratch.map(|folder| folder.path().to_owned()),
        }
    }

    /// The terms of every match. Without `--seed`, each call draws a new seed for a tournament.
    fn terms(&self) -> ArenaTerms {
        ArenaTerms {
            variant: self.variant,
            rounds: self.rounds,
            turn_time: self.turn_time,
            seed: match self.seed {
                Some(seed) => seed,
                None if self.check => CHECK_SEED,
                None => rand::random(),
            },
        }
    }

    fn jobs(&self) -> usize {
        match self.jobs {
            Some(jobs) => jobs as usize,
            None => thread::available_parallelism().map_or(1, NonZero::get),
        }
    }

    fn wants_web_page(&self) -> bool {
        self.outputs
            .iter()
            .any(|output| output.format == FileFormat::Html)
    }

    fn print_format(&self) -> PrintFormat {
        if self.json {
            PrintFormat::Json
        } else if self.csv {
            PrintFormat::Csv
        } else {
            PrintFormat::Text
        }
    }
}
