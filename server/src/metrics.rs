//! What the server counts for Prometheus. No label takes a value that a caller chose.

use prometheus_client::{
    encoding::text,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};
use rps_core::game::Event;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    call_seconds: Family<Labels<1>, Histogram>,
    in_use: Family<Labels<1>, Gauge>,
    limit: Family<Labels<1>, Gauge>,
    refusals: Family<Labels<1>, Counter>,
    pub(crate) against_bots: PlayCounters,
    pub(crate) between_people: PlayCounters,
    pub(crate) tournaments: Counter,
    pub(crate) enumerated_sequences: Counter,
    pub(crate) self_play_games: Counter,
    pub(crate) stalled_streams: Counter,
    pub(crate) storage_up: Gauge,
    pub(crate) storage_append_seconds: Histogram,
}

pub(crate) struct PlayCounters {
    rounds: Counter,
    matches: Counter,
}

impl PlayCounters {
    pub(crate) fn count(&self, event: &Event) {
        match event {
            Event::RoundPlayed(_) => _ = self.rounds.inc(),
            Event::Finished(_) => _ = self.matches.inc(),
            _ => {}
        }
    }
}

/// The metrics of one quota.
pub(crate) struct Usage {
    pub(crate) in_use: Gauge,
    pub(crate) refusals: Counter,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut registry = Registry::with_prefix("rps");
        let all = &mut registry;
        let rounds = add(all, "rounds", "Rounds played", Family::<Labels<1>, Counter>::default());
        let matches = add(all, "matches", "Matches finished", Family::<Labels<1>, Counter>::default());
        let played = |opponent| PlayCounters {
            rounds: rounds.get_or_create_owned(&[("opponent", opponent)]),
            matches: matches.get_or_create_owned(&[("opponent", opponent)]),
        };
        let call_times: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 11));
        let append_times = Histogram::new(exponential_buckets(0.000_25, 2.0, 15));
        Self {
            calls: add(all, "calls", "Calls ended", Family::default()),
            call_seconds: add(all, "call_seconds", "How long calls lasted", Family::new_with_constructor(call_times)),
            in_use: add(all, "in_use", "How much of a bounded resource is held", Family::default()),
            limit: add(all, "limit", "The total allowed of a bounded resource", Family::default()),
            refusals: add(all, "refusals", "Requests past a resource's bound", Family::default()),
            against_bots: played("bot"),
            between_people: played("person"),
            tournaments: add(all, "tournaments", "Tournaments played to a winner", Counter::default()),
            enumerated_sequences: add(all, "enumerated_sequences", "Sequences sent", Counter::default()),
            self_play_games: add(all, "self_play_games", "Self-play games played", Counter::default()),
            stalled_streams: add(all, "stalled_streams", "Streams reset for not being read", Counter::default()),
            storage_up: add(all, "storage_up", "Whether the database can be written", Gauge::default()),
            storage_append_seconds: add(all, "storage_append_seconds", "Time to store an entry", append_times),
            registry,
        }
    }

    pub(crate) fn usage(&self, resource: &'static str, limit: u32) -> Usage {
        let labels = [("resource", resource)];
        self.limit.get_or_create(&labels).set(limit.into());
        Usage { in_use: self.in_use.get_or_create_owned(&labels), refusals: self.refusals.get_or_create_owned(&labels) }
    }

    pub(crate) fn count_call(&self, method: &'static str, code: &'static str, seconds: f64) {
        self.calls.get_or_create(&[("method", method), ("code", code)]).inc();
        self.call_seconds.get_or_create(&[("method", method)]).observe(seconds);
    }

    /// In the OpenMetrics text format.
    pub(crate) fn text(&self) -> String {
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("writing to a string cannot fail");
        page
    }
}

/// The name of the RPC at a request's path, or "unknown".
pub(crate) fn method_at(path: &str) -> &'static str {
    const HEALTH_AND_REFLECTION: [&str; 3] = ["Check", "Watch", "ServerReflectionInfo"];
    let asked = path.rsplit('/').next();
    rps_proto::METHODS
        .iter()
        .copied()
        .chain(HEALTH_AND_REFLECTION)
        .find(|&method| Some(method) == asked)
        .unwrap_or("unknown")
}
