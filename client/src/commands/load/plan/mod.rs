//! What a run is to do, from flags, a scenario file, or a file with flags on top.

mod flags;
mod scenario;
mod section;
mod text_file;
mod tokens;
mod values;

use std::{sync::Arc, time::Duration};

pub(crate) use flags::Arguments;
use rps_core::{Variant, bots};
pub(super) use tokens::PlayerTokens;

const DEFAULT_DURATION: Duration = Duration::from_secs(5);
/// With a count of matches, the duration is only a bound.
const DEFAULT_DURATION_WITH_MATCHES: Duration = Duration::from_secs(3600);
const FEWEST_CONNECTIONS: u32 = 4;
const STREAMS_PER_CONNECTION: u32 = 1000;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) workloads: Vec<Workload>,
    pub(super) stages: Vec<Stage>,
    pub(super) drain: Duration,
    /// Rounds a second over all streams, at full load.
    pub(super) rate: Option<u32>,
    pub(super) matches: Option<u32>,
    pub(super) connections: Option<u32>,
    pub(super) seed: u64,
    pub(super) thresholds: Thresholds,
}

impl Plan {
    pub(super) fn duration(&self) -> Duration {
        self.stages.iter().map(|stage| stage.duration).sum()
    }

    pub(super) fn connections_of(&self, workload: &Workload) -> u32 {
        let fitting = workload.streams.div_ceil(STREAMS_PER_CONNECTION).max(FEWEST_CONNECTIONS);
        self.connections.unwrap_or(fitting).min(workload.streams)
    }

    fn plays_matches(&self) -> bool {
        self.workloads.iter().any(|workload| workload.task.terms().is_some())
    }
}

/// Over `duration`, the load moves evenly to this share of the full streams and rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stage {
    pub(super) duration: Duration,
    pub(super) load: f64,
}

impl Stage {
    fn ramp_and_hold(ramp: Duration, whole: Duration) -> Vec<Self> {
        [ramp, whole.saturating_sub(ramp)].map(|duration| Self { duration, load: 1.0 }).into()
    }
}

#[derive(Clone)]
pub(super) struct Workload {
    pub(super) task: Task,
    pub(super) streams: u32,
}

impl Workload {
    const KINDS: [&str; 4] = ["bot", "pairs", "enumerate", "self-play"];

    /// The defaults of a kind.
    fn of_kind(kind: &str) -> Result<Self, String> {
        let terms = |rounds| Terms { variant: Variant::Classic, rounds, think_time: Duration::ZERO };
        let (task, streams) = match kind.trim().to_ascii_lowercase().as_str() {
            "bot" => (Task::Bot { terms: terms(100), name: bots::DEFAULT.into() }, 50),
            "pairs" => (Task::Pairs { terms: terms(10), tokens: None }, 20),
            "enumerate" => (Task::Enumerate { variant: Variant::Classic, rounds: 20, sequences: 1_000_000 }, 1),
            "self-play" | "self_play" => (Task::SelfPlay { games: 1_000_000_000, threads: 0 }, 1),
            _ => return Err(format!("the workloads are {}", Self::KINDS.join(", "))),
        };
        Ok(Self { task, streams })
    }

    fn set_streams(&mut self, streams: u32) -> Result<(), String> {
        if !streams.is_multiple_of(self.task.seats()) {
            return Err("a pair takes two streams, so the number must be even".into());
        }
        self.streams = streams;
        Ok(())
    }

    pub(super) fn players(&self) -> u32 {
        self.streams / self.task.seats()
    }
}

#[derive(Clone)]
pub(super) enum Task {
    Bot { terms: Terms, name: String },
    Pairs { terms: Terms, tokens: Option<Arc<PlayerTokens>> },
    Enumerate { variant: Variant, rounds: u32, sequences: u64 },
    SelfPlay { games: u64, threads: u32 },
}

impl Task {
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Bot { .. } => "bot",
            Self::Pairs { .. } => "pairs",
            Self::Enumerate { .. } => "enumerate",
            Self::SelfPlay { .. } => "self-play",
        }
    }

    /// None for work that is not a match.
    pub(super) fn terms(&self) -> Option<&Terms> {
        match self {
            Self::Bot { terms, .. } | Self::Pairs { terms, .. } => Some(terms),
            _ => None,
        }
    }

    pub(super) fn seats(&self) -> u32 {
        if matches!(self, Self::Pairs { .. }) { 2 } else { 1 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub(super) variant: Variant,
    pub(super) rounds: u32,
    pub(super) think_time: Duration,
}

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Thresholds (a miss exits 1)")]
pub(super) struct Thresholds {
    /// Longest median latency of a round, such as 2ms
    #[arg(long, value_name = "D", value_parser = values::latency)]
    pub(super) max_p50: Option<Duration>,

    /// The same for the 90th percentile
    #[arg(long, value_name = "D", value_parser = values::latency)]
    pub(super) max_p90: Option<Duration>,

    /// The same for the 99th percentile
    #[arg(long, value_name = "D", value_parser = values::latency)]
    pub(super) max_p99: Option<Duration>,

    /// The same for the slowest round
    #[arg(long, value_name = "D", value_parser = values::latency)]
    pub(super) max_latency: Option<Duration>,

    /// Largest share of calls that may end in an error, such as 0.1%
    #[arg(long, value_name = "PERCENT", value_parser = values::percentage)]
    pub(super) max_error_rate: Option<f64>,

    /// Fewest rounds a second, over the whole run
    #[arg(long, value_name = "R", value_parser = values::rate)]
    pub(super) min_rounds_per_second: Option<u32>,
}

impl Thresholds {
    fn or(self, other: Self) -> Self {
        Self {
            max_p50: self.max_p50.or(other.max_p50),
            max_p90: self.max_p90.or(other.max_p90),
            max_p99: self.max_p99.or(other.max_p99),
            max_latency: self.max_latency.or(other.max_latency),
            max_error_rate: self.max_error_rate.or(other.max_error_rate),
            min_rounds_per_second: self.min_rounds_per_second.or(other.min_rounds_per_second),
        }
    }

    fn concern_rounds(&self) -> bool {
        self.max_p50.or(self.max_p90).or(self.max_p99).or(self.max_latency).is_some()
            || self.min_rounds_per_second.is_some()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    pub(in super::super) fn plan(flags: &str) -> Plan {
        let command = Arguments::augment_args(Command::new("load")).no_binary_name(true);
        let matches = command.try_get_matches_from(flags.split_whitespace()).unwrap();
        Arguments::from_arg_matches(&matches).unwrap().plan().unwrap()
    }

    #[test]
    fn streams_are_shared_among_the_workloads_that_play_matches() {
        let streams = |flags| plan(flags).workloads.iter().map(|workload| workload.streams).collect::<Vec<_>>();
        assert_eq!(streams("--workload bot=30,pairs=10,enumerate=2 --streams 400"), [300, 100, 2]);
        assert_eq!(streams("--workload bot,pairs --streams 1"), [1, 2]);
        assert_eq!(streams("--workload enumerate --streams 7"), [7]);
    }

    #[test]
    fn a_duration_stretches_a_scenarios_stages() {
        let plan = plan("--scenario ../examples/scenarios/ramp.toml --duration 6s");
        assert_eq!(plan.stages.iter().map(|stage| stage.duration.as_millis()).collect::<Vec<_>>(), [2000, 3000, 1000]);
    }
}
