//! `rps load`: its flags, and how they override a scenario to make the plan of a run.

use std::{env, path::PathBuf, sync::Arc, time::Duration};

use clap::Args;
use rps_core::{
    Variant,
    quantity::{format_count, format_duration, parse_u64},
};

use crate::{
    cli::{
        console::{self, Failure, Interrupt},
        load::{
            self, LoadTarget,
            plan::{Kind, Plan, Stage, Task, Thresholds, Workload},
            scenario,
            tokens::PlayerTokens,
            values::{self, MAX_STREAMS},
        },
        settings::Target,
    },
    connection::Address,
};

const DEFAULT_DURATION: Duration = Duration::from_secs(5);
/// A run with a count of matches ends when they are played, so its duration is only an upper bound.
const DEFAULT_DURATION_WITH_MATCHES: Duration = Duration::from_secs(3600);

const EXAMPLES: &str = "Examples:
  rps load --server localhost:50051
  rps load --server localhost:50051 --streams 200 --rate 1000 --duration 1m --max-p99 20ms
  rps load --local --workload bot=100,pairs=20,self-play --json
  rps load --local --scenario examples/scenarios/ramp.toml";

/// What `--help` adds to `-h`.
const REFERENCE: &str = "\
Workloads:
  Each stream makes one call after another. A call is:
  bot           a match against a bot, with all the checks of `rps play`
  pairs         a match between two streams, with the same checks; the players
                must agree, and nothing acknowledged may be lost or changed
  calls         the same by CreateMatch, SubmitThrow and a GetMatch that waits
  tournament    a knock-out among the streams, first to 2 with no pause; each
                match is checked, and the draw, byes, winners and places
  free-for-all  one among up to 10,000 streams, with no pause; every throw,
                count, gain and place is checked
  enumerate     1,000,000 sequences of 20 rounds as letters, from a random
                offset; the total and every byte are checked
  self-play     1e9 games, checked against the same games played here

  After an error, a stream waits from 50 ms up to 2 s, and for up to a minute of
  the server's retry hint. A workload that the server has turned off, or whose
  budget is used up before it begins, stops the run with status 1.

Keys of a scenario:
  Each means what the flag of the same name means. A value is in quotes unless
  it is a plain number.
  at the top    duration, drain, matches, rate, connections, seed
  [[workload]]  kind, which is required, and streams, rounds, think_time,
                variant, bot and player_tokens (relative to the file's folder).
                For enumerate: rounds, and the sequences in a call.
                For self-play: games, up to 1e12, and threads (0 leaves that to
                the server). think_time and rate exclude each other, and either
                flag replaces the other's key.
  [[stage]]     duration, and load as a percentage of the streams and the rate.
                --ramp replaces the stages with one rise and a hold.
  [thresholds]  max_p50, max_p90, max_p95, max_p99, max_p999, max_latency,
                max_error_rate, min_rounds_per_second

Keys of --json:
  server, seed          HOST:PORT or local; the seed as a string
  seconds, interrupted  the length without the drain; whether Ctrl-C ended it
  streams, connections, rate
                        as planned; rate may be null
  rounds, rounds_per_second
                        rounds answered rightly; a pair's round counts once
  rounds_unsent         rounds that were due and never sent
  latency_ms            p50, p90, p95, p99, p999 and max; null with no round
  histogram             a list of {up_to_ms, rounds}, not cumulative
  matches               started, the sum of finished, failed and cut_short
  resumes               times that a seat came back
  errors, error_examples
                        for each status code, the count and the first message;
                        a broken connection is UNAVAILABLE, and a turn clock
                        that ran out is DEADLINE_EXCEEDED
  error_rate            errors over calls started, from 0 to 1
  wrong_answers, wrong_answer_examples
                        calls ended by one; up to five from each workload
  workloads             for each: kind, streams, the four counts of calls, and
                        rounds with latency_ms, or sequences, or games
  thresholds            a list of {name, limit, value, met}; latencies are in
                        milliseconds, and the error rate is from 0 to 1
  warnings              a list of {reason, message}

Exit status:
  0 the run ended; errors alone fail it only through --max-error-rate
  1 a threshold was missed, an answer was wrong, no work was done, or the server
    could not be reached
  2 a mistake in a flag or a file, a setting that the server refuses, or a key
    or token that needs TLS
  130 Ctrl-C, which still reports";

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(after_long_help = format!("{EXAMPLES}\n\n{REFERENCE}"))]
pub(crate) struct Arguments {
    /// Load the service inside this process, not a server
    #[arg(long)]
    local: bool,

    /// A TOML file of workloads, stages and thresholds; flags override it
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,

    /// One or more of bot, pairs, calls, tournament, free-for-all, enumerate and self-play, as in bot=100,enumerate [default: bot]
    #[arg(long, value_name = "KIND[=STREAMS]", value_delimiter = ',', value_parser = parse_workload, conflicts_with = "scenario")]
    workload: Vec<Workload>,

    /// Streams that play matches; a pair takes two [default: 50 for bot, 20 for pairs and calls, 32 for tournament and free-for-all]
    ///
    /// The number is shared in proportion among the workloads that play matches, or among all of
    /// them if none does.
    #[arg(long, value_name = "N", value_parser = values::streams)]
    streams: Option<u32>,

    /// Connections for each workload [default: one for each 1,000 streams, and at least 4]
    #[arg(long, value_name = "N", value_parser = values::connections)]
    connections: Option<u32>,

    /// Rounds a second over all streams, such as 500, 0.5 or 30/m, each timed from when it was due [default: as fast as answers come]
    ///
    /// Timers tick once a millisecond, so a round may leave up to 1 ms early, and is then timed
    /// from its throw. On Windows that is 17 ms, and a high rate goes out in bursts.
    #[arg(long, value_name = "R", value_parser = values::rate)]
    rate: Option<f64>,

    /// Mean pause before each throw
    ///
    /// Each pause is 0.5 to 1.5 times this.
    #[arg(long, value_name = "D", value_parser = values::time, conflicts_with = "rate")]
    think_time: Option<Duration>,

    /// Length of the run; a scenario's stages are stretched to fit [default: 5s]
    #[arg(long, value_name = "D", value_parser = values::positive_time)]
    duration: Option<Duration>,

    /// Rise from no load to the full load over this first part of the run
    #[arg(long, value_name = "D", value_parser = values::time)]
    ramp: Option<Duration>,

    /// Time after the run for work in progress to finish [default: 0]
    ///
    /// Rounds in that time are played at once and checked. They count as rounds, but not in the
    /// latencies or the rate.
    #[arg(long, value_name = "D", value_parser = values::time)]
    drain: Option<Duration>,

    /// End after this many matches or whole tournaments; --duration is then a bound, of 1h by default
    #[arg(long, value_name = "N", value_parser = values::matches)]
    matches: Option<u32>,

    /// Rounds in each match or free-for-all [default: 100 for bot, otherwise 10]
    #[arg(long, value_name = "N", value_parser = values::rounds)]
    rounds: Option<u32>,

    /// classic or lizard-spock [default: classic]
    #[arg(long, value_name = "V")]
    variant: Option<Variant>,

    /// The bot to play [default: random]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,

    /// A file of player tokens, one a line, for the seats of pairs and calls
    ///
    /// It needs two or more different tokens. Blank lines, and lines that start with #, are
    /// skipped. Matches go through every pairing of two players.
    #[arg(long, value_name = "FILE")]
    player_tokens: Option<PathBuf>,

    /// Makes each stream's requests repeatable [default: a random one]
    #[arg(long, value_name = "S", value_parser = parse_u64)]
    seed: Option<u64>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    thresholds: ThresholdFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Thresholds (a miss exits 1)")]
struct ThresholdFlags {
    /// Longest median latency of a round, such as 2ms
    #[arg(long, value_name = "D", value_parser = values::latency)]
    max_p50: Option<Duration>,

    /// The same for the 90th percentile
    #[arg(long, value_name = "D", value_parser = values::latency)]
    max_p90: Option<Duration>,

    /// The same for the 95th percentile
    #[arg(long, value_name = "D", value_parser = values::latency)]
    max_p95: Option<Duration>,

    /// The same for the 99th percentile
    #[arg(long, value_name = "D", value_parser = values::latency)]
    max_p99: Option<Duration>,

    /// The same for the 99.9th percentile
    #[arg(long, value_name = "D", value_parser = values::latency)]
    max_p999: Option<Duration>,

    /// The same for the slowest round
    #[arg(long, value_name = "D", value_parser = values::latency)]
    max_latency: Option<Duration>,

    /// Largest share of calls that may end in an error, such as 0.1%
    #[arg(long, value_name = "PERCENT", value_parser = values::percentage)]
    max_error_rate: Option<f64>,

    /// Fewest rounds a second, over the whole run
    #[arg(long, value_name = "R", value_parser = values::rate)]
    min_rounds_per_second: Option<f64>,
}

impl ThresholdFlags {
    fn thresholds(&self) -> Thresholds {
        Thresholds {
            max_p50: self.max_p50,
            max_p90: self.max_p90,
            max_p95: self.max_p95,
            max_p99: self.max_p99,
            max_p999: self.max_p999,
            max_latency: self.max_latency,
            max_error_rate: self.max_error_rate,
            min_rounds_per_second: self.min_rounds_per_second,
        }
    }
}

/// Parses `KIND` or `KIND=STREAMS`.
fn parse_workload(text: &str) -> Result<Workload, String> {
    let Some((kind, streams)) = text.split_once('=') else {
        return Ok(Workload::with_defaults(text.parse()?));
    };
    let mut workload = Workload::with_defaults(kind.parse()?);
    workload.set_streams(values::streams(streams)?)?;
    Ok(workload)
}

pub(crate) async fn run(
    arguments: Arguments,
    target: &Target,
    interrupt: &Interrupt,
) -> Result<(), Failure> {
    let plan = arguments.plan().map_err(Failure::BadInput)?;
    let load_target = match target.server() {
        Some(address) if !arguments.local => LoadTarget::Server(target, address),
        // `--local` overrides a server that only the environment names.
        Some(address) if !is_named_by_environment(address) => {
            return Err(Failure::bad_input("give --server or --local, not both"));
        }
        None if !arguments.local => {
            return Err(Failure::bad_input(
                "say what to load: --server HOST:PORT, or --local for the service inside this process",
            ));
        }
        _ => interrupt.or_interrupted(LoadTarget::local(&plan)).await?,
    };

    let report = load::run(&plan, &load_target, interrupt).await?;
    if arguments.json {
        console::json_line(&report)?;
    } else {
        console::line(load::summary(&report, &load_target.description()))?;
    }
    for warning in &report.warnings {
        console::note(format_args!("rps: warning: {}", warning.message));
    }
    report.verdict()
}

/// Whether `RPS_SERVER` holds this address. Clap fills `--server` from that variable too, and
/// `--local` may override the variable but not the flag.
fn is_named_by_environment(address: &Address) -> bool {
    let Ok(text) = env::var("RPS_SERVER") else {
        return false;
    };
    text.parse::<Address>().is_ok_and(|named| named == *address)
}

impl Arguments {
    /// Makes the plan of the run: the scenario's or else the default one, with the flags applied.
    fn plan(&self) -> Result<Plan, String> {
        let mut plan = match &self.scenario {
            Some(path) => scenario::read(path)?,
            None => Plan {
                workloads: self.workload.clone(),
                seed: rand::random(),
                ..Plan::default()
            },
        };
        if plan.workloads.is_empty() {
            plan.workloads.push(Workload::with_defaults(Kind::Bot));
        }
        self.refuse_flags_without_effect(&plan)?;

        // A rate and a think time both set the pace, so either flag replaces the scenario's rate.
        if self.rate.is_some() || self.think_time.is_some() {
            plan.rate = self.rate;
        }
        plan.matches = self.matches.or(plan.matches);
        plan.connections = self.connections.or(plan.connections);
        plan.drain = self.drain.unwrap_or(plan.drain);
        plan.seed = self.seed.unwrap_or(plan.seed);
        plan.thresholds = self.thresholds.thresholds().or(plan.thresholds);
        plan.stages = self.stages(&plan)?;
        self.override_tasks(&mut plan)?;
        if let Some(streams) = self.streams {
            share_streams(&mut plan, streams);
        }

        let streams = plan.workloads.iter().map(|workload| workload.streams);
        if streams.map(u64::from).sum::<u64>() > MAX_STREAMS.into() {
            let limit = format_count(MAX_STREAMS.into());
            return Err(format!("a run has at most {limit} streams"));
        }
        Ok(plan)
    }

    /// Refuses a flag that applies to none of the workloads, since it is a sign that the run is not
    /// the one that was meant.
    fn refuse_flags_without_effect(&self, plan: &Plan) -> Result<(), String> {
        if self.rate.is_some() {
            require_workload(plan, "--rate", Kind::PLAYING_MATCHES)?;
        }
        if self.think_time.is_some() {
            require_workload(plan, "--think-time", Kind::PLAYING_MATCHES)?;
        }
        if self.matches.is_some() {
            require_workload(plan, "--matches", Kind::PLAYING_MATCHES)?;
        }
        if self.rounds.is_some() {
            require_workload(
                plan,
                "--rounds",
                &[Kind::Bot, Kind::Pairs, Kind::Calls, Kind::FreeForAll],
            )?;
        }
        if self.thresholds.thresholds().concern_rounds() {
            require_workload(plan, "a threshold on rounds", Kind::PLAYING_MATCHES)?;
        }
        if self.variant.is_some() {
            require_workload(plan, "--variant", Kind::WITH_VARIANT)?;
        }
        if self.bot.is_some() {
            require_workload(plan, "--bot", &[Kind::Bot])?;
        }
        if self.player_tokens.is_some() {
            require_workload(plan, "--player-tokens", &[Kind::Pairs, Kind::Calls])?;
        }
        Ok(())
    }

    /// Returns the stages (the timed steps of load) of the run. `--ramp` replaces the scenario's
    /// stages with a rise and a plateau. Otherwise they are stretched to fit `--duration`, and a
    /// run with none is at full load throughout.
    fn stages(&self, plan: &Plan) -> Result<Vec<Stage>, String> {
        let has_stages = !plan.stages.is_empty();
        let duration = match self.duration {
            Some(duration) => duration,
            None if has_stages => plan.duration(),
            None if plan.matches.is_some() => DEFAULT_DURATION_WITH_MATCHES,
            None => DEFAULT_DURATION,
        };
        match self.ramp {
            Some(ramp) if ramp > duration => Err(format!(
                "--ramp is longer than the run's {}; raise --duration",
                format_duration(duration)
            )),
            Some(ramp) => Ok(Stage::ramp_and_hold(ramp, duration)),
            None if has_stages => Ok(stretch_stages(plan, duration)),
            None => Ok(Stage::ramp_and_hold(Duration::ZERO, duration)),
        }
    }

    /// Applies `--variant`, `--rounds`, `--think-time`, `--bot` and `--player-tokens` to every
    /// workload of the plan that has such a setting.
    fn override_tasks(&self, plan: &mut Plan) -> Result<(), String> {
        let player_tokens = match &self.player_tokens {
            Some(path) => Some(Arc::new(PlayerTokens::read(path)?)),
            None => None,
        };
        for workload in &mut plan.workloads {
            match &mut workload.task {
                Task::Bot(settings)
                | Task::Pairs(settings)
                | Task::Calls(settings)
                | Task::Tournament(settings)
                | Task::FreeForAll(settings) => {
                    settings.variant = self.variant.unwrap_or(settings.variant);
                    settings.rounds = self.rounds.unwrap_or(settings.rounds);
                    settings.think_time = self.think_time.unwrap_or(settings.think_time);
                    if let Some(bot) = &self.bot {
                        settings.bot = bot.clone();
                    }
                    if let Some(tokens) = &player_tokens {
                        settings.player_tokens = Some(tokens.clone());
                    }
                }
                Task::Enumerate(settings) => {
                    settings.variant = self.variant.unwrap_or(settings.variant);
                }
                Task::SelfPlay(_) => {}
            }
        }
        Ok(())
    }
}

/// Fails, naming `flag`, unless the plan has a workload of one of these kinds.
fn require_workload(plan: &Plan, flag: &str, kinds: &[Kind]) -> Result<(), String> {
    if plan.has_workload(kinds) {
        return Ok(());
    }
    let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
    Err(format!("{flag} needs a {} workload", names.join(" or ")))
}

/// The plan's stages, each lengthened or shortened in proportion so that together they last
/// `duration`.
fn stretch_stages(plan: &Plan, duration: Duration) -> Vec<Stage> {
    let planned_nanos = plan.duration().as_nanos();
    let mut stages = plan.stages.clone();
    for stage in &mut stages {
        let nanos = stage.duration.as_nanos() * duration.as_nanos() / planned_nanos;
        stage.duration = Duration::from_nanos(nanos as u64);
    }
    stages
}

/// Applies `--streams`: shares that many streams among the workloads that play matches, or among
/// all workloads if none does. The workloads keep their proportions, rounded to whole matches, and
/// each keeps at least one match's worth.
fn share_streams(plan: &mut Plan, streams: u32) {
    let any_plays_matches = plan.plays_matches();
    let sharing: Vec<&mut Workload> = plan
        .workloads
        .iter_mut()
        .filter(|workload| workload.plays_matches() || !any_plays_matches)
        .collect();
    let streams_before: f64 = sharing
        .iter()
        .map(|workload| f64::from(workload.streams))
        .sum();
    for workload in sharing {
        let seats = workload.seats_per_match();
        let matches_before = f64::from(workload.streams / seats);
        let matches = (matches_before * f64::from(streams) / streams_before).round() as u32;
        workload.streams = matches.max(1) * seats;
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn plan(flags: &str) -> Plan {
        let command = Arguments::augment_args(Command::new("load")).no_binary_name(true);
        let matches = command.try_get_matches_from(flags.split_whitespace());
        let arguments = Arguments::from_arg_matches(&matches.unwrap()).unwrap();
        arguments.plan().unwrap()
    }

    fn streams(flags: &str) -> Vec<u32> {
        let workloads = plan(flags).workloads;
        workloads.iter().map(|workload| workload.streams).collect()
    }

    #[test]
    fn streams_are_shared_among_the_workloads_that_play_matches() {
        let mixed = "--workload bot=30,pairs=10,enumerate=2 --streams 400";
        assert_eq!(streams(mixed), [300, 100, 2]);
        assert_eq!(streams("--workload bot,pairs --streams 1"), [1, 2]);
        assert_eq!(streams("--workload enumerate --streams 7"), [7]);
    }

    #[test]
    fn a_duration_stretches_a_scenarios_stages() {
        let stages = plan("--scenario ../examples/scenarios/ramp.toml --duration 6s").stages;
        let millis: Vec<u128> = stages
            .iter()
            .map(|stage| stage.duration.as_millis())
            .collect();
        assert_eq!(millis, [2000, 3000, 1000]);
    }
}
