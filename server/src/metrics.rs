//! What the server counts for Prometheus. docs/operations.md describes each metric.
//!
//! Every label's value is a string of the server's own. A caller can therefore neither put a secret
//! into the metrics, nor make their number grow without bound.

use prometheus_client::{
    encoding::text,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
        info::Info,
    },
    registry::{Metric, Registry},
};
use rps_core::game::{Event, FinishReason};

/// The names and values of a sample's `N` labels.
type Labels<const N: usize> = [(&'static str, &'static str); N];

/// The value of the label `reason` for each way that a match can finish.
const FINISH_REASONS: [(FinishReason, &str); 4] = [
    (FinishReason::Completed, "completed"),
    (FinishReason::Resigned, "resigned"),
    (FinishReason::TimedOut, "timed_out"),
    (FinishReason::Abandoned, "abandoned"),
];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    call_seconds: Family<Labels<1>, Histogram>,
    in_use: Family<Labels<1>, Gauge>,
    limit: Family<Labels<1>, Gauge>,
    refusals: Family<Labels<1>, Counter>,
    matches_in_progress: Family<Labels<1>, Gauge>,
    /// When the TLS certificate expires. It is a family with no labels rather than a plain gauge,
    /// so that a server with no certificate can leave the sample out.
    certificate_expiry: Family<Labels<0>, Gauge>,
    database_bytes: Family<Labels<0>, Gauge>,
    pub(crate) matches_in_memory: Gauge,
    pub(crate) against_bots: PlayCounters,
    pub(crate) between_people: PlayCounters,
    /// Counts the matches against a bot, played in memory only, whose stream ended before the match
    /// did.
    pub(crate) unfinished_matches: Counter,
    pub(crate) tournaments: Counter,
    pub(crate) enumerated_sequences: Counter,
    pub(crate) self_play_games: Counter,
    pub(crate) stalled_streams: Counter,
    pub(crate) storage_up: Gauge,
    pub(crate) storage_append_seconds: Histogram,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut all = Registrar(Registry::with_prefix("rps"));
        let version = Info::new([("version", env!("CARGO_PKG_VERSION"))]);
        all.0.register("build", "The server's version", version);
        let play = PlayFamilies {
            rounds: all.add("rounds", "Rounds played"),
            matches: all.add("matches", "Matches finished"),
            finishes: all.add("match_finishes", "Matches ended, by why"),
        };
        let matches_in_progress: Family<Labels<1>, Gauge> =
            all.add("matches_in_progress", "Matches being played");
        Self {
            calls: all.add("calls", "Calls ended"),
            call_seconds: all.register(
                "call_seconds",
                "How long calls lasted",
                Family::new_with_constructor(call_time_histogram as fn() -> Histogram),
            ),
            in_use: all.add("in_use", "How much of a bounded resource is held"),
            limit: all.add("limit", "The total allowed of a bounded resource"),
            refusals: all.add("refusals", "Requests past a resource's bound"),
            certificate_expiry: all.add(
                "certificate_expiry_timestamp_seconds",
                "When the certificate expires",
            ),
            database_bytes: all.add("database_bytes", "The size of the database"),
            matches_in_memory: matches_in_progress.get_or_create_owned(&[("storage", "memory")]),
            matches_in_progress,
            unfinished_matches: play.finish_counter("bot", "unfinished"),
            against_bots: play.counters("bot"),
            between_people: play.counters("person"),
            tournaments: all.add("tournaments", "Tournaments played to a winner"),
            enumerated_sequences: all.add("enumerated_sequences", "Sequences sent"),
            self_play_games: all.add("self_play_games", "Self-play games played"),
            stalled_streams: all.add("stalled_streams", "Streams reset for not being read"),
            storage_up: all.add("storage_up", "Whether the database can be written"),
            storage_append_seconds: all.register(
                "storage_append_seconds",
                "Time to store an entry",
                append_time_histogram(),
            ),
            registry: all.0,
        }
    }

    /// Publishes the `limit` of a bounded resource, and returns the gauge of how much is held.
    pub(crate) fn in_use(&self, resource: &'static str, limit: u32) -> Gauge {
        let labels = [("resource", resource)];
        self.limit.get_or_create(&labels).set(limit.into());
        self.in_use.get_or_create_owned(&labels)
    }

    /// The counter of the requests that a bound or a budget refuses.
    pub(crate) fn refusals(&self, resource: &'static str) -> Counter {
        self.refusals.get_or_create_owned(&[("resource", resource)])
    }

    /// Counts a call that has ended with the status `code` after so many `seconds`.
    pub(crate) fn count_call(&self, method: &'static str, code: &'static str, seconds: f64) {
        self.calls
            .get_or_create(&[("method", method), ("code", code)])
            .inc();
        self.call_seconds
            .get_or_create(&[("method", method)])
            .observe(seconds);
    }

    /// Sets the number of stored matches in progress, or removes the sample if it is not known.
    pub(crate) fn set_stored_matches(&self, count: Option<i64>) {
        set_or_remove(&self.matches_in_progress, [("storage", "database")], count);
    }

    /// Sets the size of the database, or removes the sample if it is not known.
    pub(crate) fn set_database_bytes(&self, bytes: Option<i64>) {
        set_or_remove(&self.database_bytes, [], bytes);
    }

    /// Sets when the certificate expires, or removes the sample if that is not known.
    pub(crate) fn set_certificate_expiry(&self, unix_seconds: Option<i64>) {
        set_or_remove(&self.certificate_expiry, [], unix_seconds);
    }

    /// All the metrics, in the OpenMetrics text format.
    pub(crate) fn text(&self) -> String {
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("writing to a string cannot fail");
        page
    }
}

/// A registry that hands back each metric that is added to it. A metric's clones share its value.
struct Registrar(Registry);

impl Registrar {
    /// Adds a new metric of the type `M`.
    fn add<M: Metric + Clone + Default>(&mut self, name: &str, help: &str) -> M {
        self.register(name, help, M::default())
    }

    fn register<M: Metric + Clone>(&mut self, name: &str, help: &str, metric: M) -> M {
        self.0.register(name, help, metric.clone());
        metric
    }
}

/// A histogram with buckets from 1 ms to about 17 minutes, since a call may last a whole match.
fn call_time_histogram() -> Histogram {
    Histogram::new(exponential_buckets(0.001, 4.0, 11))
}

/// A histogram with buckets from 0.25 ms to about 4 s.
fn append_time_histogram() -> Histogram {
    Histogram::new(exponential_buckets(0.000_25, 2.0, 15))
}

fn set_or_remove<const N: usize>(
    family: &Family<Labels<N>, Gauge>,
    labels: Labels<N>,
    value: Option<i64>,
) {
    if let Some(value) = value {
        family.get_or_create(&labels).set(value);
    } else {
        family.remove(&labels);
    }
}

/// The metrics that have the label `opponent`, which is `bot` or `person`.
struct PlayFamilies {
    rounds: Family<Labels<1>, Counter>,
    matches: Family<Labels<1>, Counter>,
    finishes: Family<Labels<2>, Counter>,
}

impl PlayFamilies {
    fn counters(&self, opponent: &'static str) -> PlayCounters {
        let labels = [("opponent", opponent)];
        PlayCounters {
            rounds: self.rounds.get_or_create_owned(&labels),
            matches: self.matches.get_or_create_owned(&labels),
            finishes: FINISH_REASONS
                .map(|(reason, label)| (reason, self.finish_counter(opponent, label))),
        }
    }

    fn finish_counter(&self, opponent: &'static str, reason: &'static str) -> Counter {
        let labels = [("opponent", opponent), ("reason", reason)];
        self.finishes.get_or_create_owned(&labels)
    }
}

/// The counters for matches against one kind of opponent. They are looked up once, at the start, so
/// that counting a round takes no lock.
pub(crate) struct PlayCounters {
    rounds: Counter,
    matches: Counter,
    finishes: [(FinishReason, Counter); FINISH_REASONS.len()],
}

impl PlayCounters {
    /// Counts `event` if it ends a round or a match.
    pub(crate) fn count(&self, event: &Event) {
        match event {
            Event::RoundPlayed(_) => {
                self.rounds.inc();
            }
            Event::Finished(ending) => {
                self.matches.inc();
                for (reason, counter) in &self.finishes {
                    if *reason == ending.reason {
                        counter.inc();
                    }
                }
            }
            _ => {}
        }
    }
}
