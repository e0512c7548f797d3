//! The result of a run. Serialized, the [`Report`] is what `--json` prints, and the command's
//! `--help` explains its keys.

use std::{collections::BTreeMap, slice, time::Duration};

use serde::Serialize;
use serde_json::Number;

use super::{
    counters::{Counters, Latencies, LatencyGroup, millis},
    engine::Measured,
    judgement::{self, Check, Warning},
    plan::{Kind, Plan, Workload},
};
use crate::{
    cli::console::{Failure, counted},
    connection::Address,
};

/// The least length that is assumed of a run, so that rates never divide by zero.
const MIN_SECONDS: f64 = 1e-9;

#[derive(Serialize)]
pub(crate) struct Report {
    server: String,
    /// The seed is a string, because many JSON readers round numbers past 2^53.
    pub(super) seed: String,
    pub(super) seconds: f64,
    pub(super) interrupted: bool,
    pub(super) streams: u32,
    pub(super) connections: u32,
    rate: Option<Number>,
    pub(super) rounds: u64,
    pub(super) rounds_per_second: f64,
    pub(super) rounds_unsent: u64,
    pub(super) latency_ms: Percentiles,
    pub(super) histogram: Vec<Bucket>,
    pub(super) matches: Calls,
    pub(super) resumes: u64,
    pub(super) errors: BTreeMap<&'static str, u64>,
    pub(super) error_examples: BTreeMap<&'static str, String>,
    error_rate: f64,
    pub(super) wrong_answers: u64,
    pub(super) wrong_answer_examples: Vec<String>,
    pub(super) workloads: Vec<WorkloadReport>,
    pub(super) thresholds: Vec<Check>,
    pub(crate) warnings: Vec<Warning>,
}

/// Latencies in milliseconds. All are `None` if no round was timed.
#[derive(Serialize)]
pub(super) struct Percentiles {
    pub(super) p50: Option<f64>,
    pub(super) p90: Option<f64>,
    p95: Option<f64>,
    pub(super) p99: Option<f64>,
    p999: Option<f64>,
    pub(super) max: Option<f64>,
}

/// The rounds that were slower than the previous bucket's, and took at most `up_to_ms`.
#[derive(Serialize, Debug, PartialEq)]
pub(super) struct Bucket {
    pub(super) up_to_ms: f64,
    pub(super) rounds: u64,
}

/// How many calls were started, and how they ended.
#[derive(Serialize, Default)]
pub(super) struct Calls {
    pub(super) started: u64,
    pub(super) finished: u64,
    /// The calls that ended in an error or a wrong answer.
    pub(super) failed: u64,
    /// The calls that were still in progress when the run ended.
    pub(super) cut_short: u64,
}

#[derive(Serialize)]
pub(super) struct WorkloadReport {
    pub(super) kind: &'static str,
    streams: u32,
    #[serde(flatten)]
    pub(super) calls: Calls,
    #[serde(flatten)]
    pub(super) work: Work,
}

/// How much a workload got done, in the unit that suits its kind.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Work {
    Rounds {
        rounds: u64,
        latency_ms: Percentiles,
    },
    Sequences {
        sequences: u64,
    },
    Games {
        games: u64,
    },
}

impl Report {
    /// Builds the report from a run's raw measurements. `server` is `None` if the load was put on
    /// the service inside this process.
    pub(super) fn new(plan: &Plan, server: Option<&Address>, measured: &Measured) -> Self {
        let seconds = measured.elapsed.as_secs_f64();
        let rounds = measured.total(|counters| counters.rounds);
        let timed_rounds = rounds - measured.total(|counters| counters.rounds_in_drain);
        let rounds_per_second = timed_rounds as f64 / seconds.max(MIN_SECONDS);
        let calls = measured.total(|counters| counters.calls_started);
        let error_rate = measured.total(Counters::error_count) as f64 / calls.max(1) as f64;
        let latencies = combined_latencies(&measured.counters, &measured.backlog);
        // With `--local` and no rate, the service shares this process and runs flat out. Busy
        // threads are then expected, and earn no warning.
        let is_meant_to_be_busy = server.is_none() && plan.rate.is_none();

        let mut report = Self {
            server: server.map_or_else(|| "local".to_owned(), Address::to_string),
            seed: plan.seed.to_string(),
            seconds,
            interrupted: measured.interrupted,
            streams: plan.workloads.iter().map(|workload| workload.streams).sum(),
            connections: server.map_or(0, |_| plan.connections()),
            rate: plan.rate.and_then(json_number),
            rounds,
            rounds_per_second,
            rounds_unsent: measured.rounds_unsent(),
            latency_ms: Percentiles::of(&latencies),
            histogram: histogram(&latencies),
            matches: Calls::default(),
            resumes: measured.total(|counters| counters.resumes),
            errors: BTreeMap::new(),
            error_examples: BTreeMap::new(),
            error_rate,
            wrong_answers: measured.total(|counters| counters.wrong_answers),
            wrong_answer_examples: Vec::new(),
            workloads: Vec::new(),
            thresholds: judgement::checks(
                &plan.thresholds,
                &latencies,
                error_rate,
                rounds_per_second,
            ),
            warnings: judgement::warnings(measured, is_meant_to_be_busy),
        };
        for (workload, counters) in plan.workloads.iter().zip(&measured.counters) {
            report.add_workload(workload, counters);
        }
        report
    }

    /// Adds a workload's own section, and its matches, errors and wrong answers to the run's.
    fn add_workload(&mut self, workload: &Workload, counters: &Counters) {
        self.workloads.push(WorkloadReport::new(workload, counters));
        if workload.plays_matches() {
            self.matches.add(counters);
        }
        for (&code, tally) in &counters.errors {
            *self.errors.entry(code).or_default() += tally.count;
            self.error_examples
                .entry(code)
                .or_insert_with(|| tally.first_message.clone());
        }
        self.wrong_answer_examples
            .extend_from_slice(&counters.wrong_answer_examples);
    }

    /// Whether the run passed, which decides the exit status. Errors alone fail a run only through
    /// a threshold.
    pub(crate) fn verdict(&self) -> Result<(), Failure> {
        if self.interrupted {
            return Err(Failure::Interrupted);
        }
        let mut faults = Vec::new();
        if self.wrong_answers > 0 {
            let answers = counted(self.wrong_answers, "wrong answer");
            faults.push(format!("the server gave {answers}"));
        } else if self.workloads.iter().all(|each| each.work.amount() == 0) {
            faults.push("no work was done".to_owned());
        }
        for check in &self.thresholds {
            if !check.met {
                faults.push(format!("missed {}", check.describe()));
            }
        }
        if faults.is_empty() {
            Ok(())
        } else {
            Err(Failure::Failed(faults.join("; ")))
        }
    }
}

/// Converts a number so that a whole one is written as `500` rather than `500.0`.
fn json_number(value: f64) -> Option<Number> {
    if value.fract() == 0.0 {
        Some(Number::from(value as u64))
    } else {
        Number::from_f64(value)
    }
}

/// Merges the workloads' latencies with those of the rounds that were never answered or never sent.
///
/// An unanswered or unsent round took at least as long as it had waited, and leaving it out would
/// hide a stall that lasts to the end of the run. But a short wait says nothing of how long the
/// round would have taken, so only waits above the median latency count.
fn combined_latencies(workloads: &[Counters], backlog: &[LatencyGroup]) -> Latencies {
    let mut latencies = Latencies::default();
    for counters in workloads {
        latencies.add(counters.latencies.groups());
    }
    let median = latencies.quantile(0.5).unwrap_or_default();
    let is_slow = |group: &LatencyGroup| group.latency > median;
    for counters in workloads {
        latencies.add(counters.unanswered.groups().filter(is_slow));
    }
    latencies.add(backlog.iter().copied().filter(is_slow));
    latencies
}

/// Sorts the rounds into buckets, from the first bucket that holds a round to the last.
fn histogram(latencies: &Latencies) -> Vec<Bucket> {
    let mut groups = latencies.groups().peekable();
    let mut buckets = Vec::new();
    for edge in bucket_edges() {
        if groups.peek().is_none() {
            break;
        }
        let mut rounds = 0;
        while let Some(group) = groups.next_if(|group| group.latency <= edge) {
            rounds += group.rounds;
        }
        if rounds > 0 || !buckets.is_empty() {
            buckets.push(Bucket {
                up_to_ms: millis(edge),
                rounds,
            });
        }
    }
    buckets
}

/// The buckets' upper edges: 10, 20, 50, 100, 200, 500 µs and so on, to beyond any latency.
fn bucket_edges() -> impl Iterator<Item = Duration> {
    (1..15).flat_map(|power| [1, 2, 5].map(|step| Duration::from_micros(step * 10u64.pow(power))))
}

impl Percentiles {
    fn of(latencies: &Latencies) -> Self {
        let at = |quantile| latencies.quantile(quantile).map(millis);
        Self {
            p50: at(0.5),
            p90: at(0.9),
            p95: at(0.95),
            p99: at(0.99),
            p999: at(0.999),
            max: at(1.0),
        }
    }
}

impl Calls {
    fn add(&mut self, counters: &Counters) {
        self.started += counters.calls_started;
        self.finished += counters.calls_finished;
        self.failed += counters.error_count() + counters.wrong_answers;
        self.cut_short = self.started - self.finished - self.failed;
    }
}

impl WorkloadReport {
    fn new(workload: &Workload, counters: &Counters) -> Self {
        let work = match workload.kind() {
            Kind::Enumerate => Work::Sequences {
                sequences: counters.sequences,
            },
            Kind::SelfPlay => Work::Games {
                games: counters.games,
            },
            Kind::Bot | Kind::Pairs | Kind::Calls | Kind::Tournament | Kind::FreeForAll => {
                // Rounds that were due but never sent belong to no one workload, so they count only
                // in the whole run's latencies.
                let latencies = combined_latencies(slice::from_ref(counters), &[]);
                Work::Rounds {
                    rounds: counters.rounds,
                    latency_ms: Percentiles::of(&latencies),
                }
            }
        };
        let mut calls = Calls::default();
        calls.add(counters);
        Self {
            kind: workload.kind().name(),
            streams: workload.streams,
            calls,
            work,
        }
    }
}

impl Work {
    fn amount(&self) -> u64 {
        match *self {
            Self::Rounds { rounds, .. } => rounds,
            Self::Sequences { sequences } => sequences,
            Self::Games { games } => games,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unanswered_round_can_raise_the_percentiles_but_not_lower_them() {
        let mut counters = Counters::default();
        counters.latencies.record(Duration::from_micros(1500), 90);
        counters.unanswered.record(Duration::from_micros(10), 500);
        let unsent = LatencyGroup {
            latency: Duration::from_millis(15),
            rounds: 10,
        };
        let latencies = combined_latencies(&[counters], &[unsent]);

        let bucket = |up_to_ms, rounds| Bucket { up_to_ms, rounds };
        let expected = [
            bucket(2.0, 90),
            bucket(5.0, 0),
            bucket(10.0, 0),
            bucket(20.0, 10),
        ];
        assert_eq!(histogram(&latencies), expected);

        let percentiles = Percentiles::of(&latencies);
        assert_eq!(percentiles.p50, Some(1.5));
        assert_eq!(percentiles.p90, Some(1.5));
        assert_eq!(percentiles.p99.map(f64::round), Some(15.0));
    }
}
