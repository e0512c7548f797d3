//! What a load run is to do: its workloads, its stages and its thresholds.

use std::{str::FromStr, sync::Arc, time::Duration};

use rps_core::{Variant, bots};

use super::tokens::PlayerTokens;

/// Unless the user chooses a number, a workload opens at least this many connections, but never
/// more connections than it has streams.
const MIN_DEFAULT_CONNECTIONS: u32 = 4;
const DEFAULT_STREAMS_PER_CONNECTION: u32 = 1000;

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) workloads: Vec<Workload>,
    pub(crate) stages: Vec<Stage>,
    /// The time after the last stage in which calls that are in progress may finish.
    pub(crate) drain: Duration,
    /// Rounds a second over all streams, at full load. With no rate, streams play flat out.
    pub(crate) rate: Option<f64>,
    /// The number of matches after which the run ends.
    pub(crate) matches: Option<u32>,
    /// The number of connections for each workload, if the user chose one.
    pub(crate) connections: Option<u32>,
    pub(crate) seed: u64,
    pub(crate) thresholds: Thresholds,
}

impl Plan {
    /// The length of all the stages together. It leaves out the drain, the extra time in which
    /// calls may finish.
    pub(crate) fn duration(&self) -> Duration {
        self.stages.iter().map(|stage| stage.duration).sum()
    }

    /// The number of connections over all workloads.
    pub(crate) fn connections(&self) -> u32 {
        self.workloads
            .iter()
            .map(|workload| self.connections_of(workload))
            .sum()
    }

    pub(crate) fn connections_of(&self, workload: &Workload) -> u32 {
        let default = workload
            .streams
            .div_ceil(DEFAULT_STREAMS_PER_CONNECTION)
            .max(MIN_DEFAULT_CONNECTIONS);
        self.connections.unwrap_or(default).min(workload.streams)
    }

    /// Whether any workload is of one of these kinds.
    pub(crate) fn has_workload(&self, kinds: &[Kind]) -> bool {
        self.workloads
            .iter()
            .any(|workload| kinds.contains(&workload.kind()))
    }

    pub(crate) fn plays_matches(&self) -> bool {
        self.has_workload(Kind::PLAYING_MATCHES)
    }
}

/// A part of the run, over which the load moves evenly from the previous stage's to this one's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stage {
    pub(crate) duration: Duration,
    /// The share of the full streams and rate at the end of the stage, from 0 to 1.
    pub(crate) load: f64,
}

impl Stage {
    /// The stages of a run that rises to the full load over `ramp`, and holds it until `total`.
    pub(crate) fn ramp_and_hold(ramp: Duration, total: Duration) -> Vec<Self> {
        let rise = Self {
            duration: ramp,
            load: 1.0,
        };
        let hold = Self {
            duration: total.saturating_sub(ramp),
            load: 1.0,
        };
        vec![rise, hold]
    }
}

/// The kinds of workload. Each is a variant of [`Task`] without its settings.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Bot,
    Pairs,
    Calls,
    Tournament,
    FreeForAll,
    Enumerate,
    SelfPlay,
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Bot,
        Self::Pairs,
        Self::Enumerate,
        Self::SelfPlay,
        Self::Calls,
        Self::Tournament,
        Self::FreeForAll,
    ];
    pub(crate) const PLAYING_MATCHES: &[Self] = &[
        Self::Bot,
        Self::Pairs,
        Self::Calls,
        Self::Tournament,
        Self::FreeForAll,
    ];
    pub(crate) const WITH_VARIANT: &[Self] = &[
        Self::Bot,
        Self::Pairs,
        Self::Calls,
        Self::Tournament,
        Self::FreeForAll,
        Self::Enumerate,
    ];

    /// The kind's name in flags, scenarios and reports.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bot => "bot",
            Self::Pairs => "pairs",
            Self::Calls => "calls",
            Self::Tournament => "tournament",
            Self::FreeForAll => "free-for-all",
            Self::Enumerate => "enumerate",
            Self::SelfPlay => "self-play",
        }
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        match Self::ALL.into_iter().find(|kind| kind.name() == name) {
            Some(kind) => Ok(kind),
            None => {
                let names = Self::ALL.map(Self::name).join(", ");
                Err(format!("the workloads are {names}"))
            }
        }
    }
}

/// A number of streams that all do the same task over and over.
#[derive(Clone)]
pub(crate) struct Workload {
    pub(crate) task: Task,
    pub(crate) streams: u32,
}

impl Workload {
    pub(crate) fn with_defaults(kind: Kind) -> Self {
        let task = match kind {
            Kind::Bot => Task::Bot(MatchSettings::with_rounds(100)),
            Kind::Pairs => Task::Pairs(MatchSettings::with_rounds(10)),
            Kind::Calls => Task::Calls(MatchSettings::with_rounds(10)),
            Kind::Tournament => Task::Tournament(MatchSettings::with_rounds(0)),
            Kind::FreeForAll => Task::FreeForAll(MatchSettings::with_rounds(10)),
            Kind::Enumerate => Task::Enumerate(EnumerateSettings {
                variant: Variant::Classic,
                rounds: 20,
                sequences: 1_000_000,
            }),
            Kind::SelfPlay => Task::SelfPlay(SelfPlaySettings {
                games: 1_000_000_000,
                threads: 0,
            }),
        };
        let streams = match kind {
            Kind::Bot => 50,
            Kind::Pairs | Kind::Calls => 20,
            Kind::Tournament | Kind::FreeForAll => 32,
            Kind::Enumerate | Kind::SelfPlay => 1,
        };
        Self { task, streams }
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.task {
            Task::Bot(_) => Kind::Bot,
            Task::Pairs(_) => Kind::Pairs,
            Task::Calls(_) => Kind::Calls,
            Task::Tournament(_) => Kind::Tournament,
            Task::FreeForAll(_) => Kind::FreeForAll,
            Task::Enumerate(_) => Kind::Enumerate,
            Task::SelfPlay(_) => Kind::SelfPlay,
        }
    }

    pub(crate) fn plays_matches(&self) -> bool {
        Kind::PLAYING_MATCHES.contains(&self.kind())
    }

    /// Whether the workload sends accounts' tokens to the server.
    pub(super) fn seats_accounts(&self) -> bool {
        match &self.task {
            Task::Pairs(settings) | Task::Calls(settings) => settings.player_tokens.is_some(),
            _ => false,
        }
    }

    /// How many of the workload's streams one worker uses for a match: two where the worker plays
    /// both seats, and otherwise one.
    pub(crate) fn seats_per_match(&self) -> u32 {
        match self.kind() {
            Kind::Pairs | Kind::Calls => 2,
            _ => 1,
        }
    }

    pub(crate) fn set_streams(&mut self, streams: u32) -> Result<(), String> {
        if !streams.is_multiple_of(self.seats_per_match()) {
            return Err("a pair takes two streams, so the number must be even".into());
        }
        self.streams = streams;
        Ok(())
    }

    /// How many workers the workload has, each of which makes one call at a time. A tournament
    /// workload has one, since all of its streams are entrants in the same tournament.
    pub(crate) fn workers(&self) -> u32 {
        match self.kind() {
            Kind::Tournament | Kind::FreeForAll => 1,
            _ => self.streams / self.seats_per_match(),
        }
    }
}

/// What one call of a workload does.
#[derive(Clone)]
pub(crate) enum Task {
    /// A match against a bot, on one stream.
    Bot(MatchSettings),
    /// A match between two people, on two streams.
    Pairs(MatchSettings),
    /// A match between two people, played with single calls in place of streams.
    Calls(MatchSettings),
    /// A whole knock-out, whose entrants are the workload's streams.
    Tournament(MatchSettings),
    /// A whole free-for-all, likewise.
    FreeForAll(MatchSettings),
    Enumerate(EnumerateSettings),
    SelfPlay(SelfPlaySettings),
}

#[derive(Clone)]
pub(crate) struct MatchSettings {
    pub(crate) variant: Variant,
    /// The length of a match or a free-for-all. A knock-out ignores this, since its matches are played
    /// to a score.
    pub(crate) rounds: u32,
    /// The mean pause before each throw.
    pub(crate) think_time: Duration,
    /// The opponent in a `bot` workload.
    pub(crate) bot: String,
    /// The accounts that take the seats in `pairs` and `calls`. Without them, guests play.
    pub(crate) player_tokens: Option<Arc<PlayerTokens>>,
}

impl MatchSettings {
    fn with_rounds(rounds: u32) -> Self {
        Self {
            variant: Variant::Classic,
            rounds,
            think_time: Duration::ZERO,
            bot: bots::DEFAULT.to_owned(),
            player_tokens: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct EnumerateSettings {
    pub(crate) variant: Variant,
    /// The number of throws in a sequence.
    pub(crate) rounds: u32,
    /// The number of sequences that one call reads.
    pub(crate) sequences: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct SelfPlaySettings {
    pub(crate) games: u64,
    /// The number of threads to ask for. 0 leaves the choice to the server.
    pub(crate) threads: u32,
}

/// The limits that a run has to keep to in order to pass.
#[derive(Clone, Copy, Default)]
pub(crate) struct Thresholds {
    pub(crate) max_p50: Option<Duration>,
    pub(crate) max_p90: Option<Duration>,
    pub(crate) max_p95: Option<Duration>,
    pub(crate) max_p99: Option<Duration>,
    pub(crate) max_p999: Option<Duration>,
    pub(crate) max_latency: Option<Duration>,
    /// The largest share of calls that may end in an error, from 0 to 1.
    pub(crate) max_error_rate: Option<f64>,
    pub(crate) min_rounds_per_second: Option<f64>,
}

/// A limit on one quantile of the rounds' latencies.
pub(super) struct LatencyLimit {
    pub(super) name: &'static str,
    pub(super) quantile: f64,
    pub(super) limit: Duration,
}

impl Thresholds {
    /// These thresholds, with each that is unset taken from `fallback`.
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self {
            max_p50: self.max_p50.or(fallback.max_p50),
            max_p90: self.max_p90.or(fallback.max_p90),
            max_p95: self.max_p95.or(fallback.max_p95),
            max_p99: self.max_p99.or(fallback.max_p99),
            max_p999: self.max_p999.or(fallback.max_p999),
            max_latency: self.max_latency.or(fallback.max_latency),
            max_error_rate: self.max_error_rate.or(fallback.max_error_rate),
            min_rounds_per_second: self
                .min_rounds_per_second
                .or(fallback.min_rounds_per_second),
        }
    }

    /// The latency thresholds that are set, lowest quantile first.
    pub(super) fn latency_limits(&self) -> Vec<LatencyLimit> {
        let mut limits = Vec::new();
        let mut add = |name, quantile, limit: Option<Duration>| {
            if let Some(limit) = limit {
                limits.push(LatencyLimit {
                    name,
                    quantile,
                    limit,
                });
            }
        };
        add("max_p50", 0.5, self.max_p50);
        add("max_p90", 0.9, self.max_p90);
        add("max_p95", 0.95, self.max_p95);
        add("max_p99", 0.99, self.max_p99);
        add("max_p999", 0.999, self.max_p999);
        add("max_latency", 1.0, self.max_latency);
        limits
    }

    /// Whether any threshold is about rounds, and so needs a workload that plays matches.
    pub(crate) fn concern_rounds(&self) -> bool {
        !self.latency_limits().is_empty() || self.min_rounds_per_second.is_some()
    }
}
