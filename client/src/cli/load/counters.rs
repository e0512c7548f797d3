//! What one workload has counted and timed so far.

use std::{collections::BTreeMap, time::Duration};

use hdrhistogram::Histogram;
use rps_core::text::printable;
use tonic::Code;

use super::error::WorkloadError;
use crate::connection::Error;

const MAX_WRONG_ANSWER_EXAMPLES: usize = 5;
const MAX_EXAMPLE_CHARACTERS: usize = 200;
/// The longest latency that a histogram holds, about 25 days. A longer one is recorded as this.
const MAX_LATENCY_MICROS: u64 = 1 << 41;
const SIGNIFICANT_DIGITS: u8 = 3;

/// A number of rounds that all took about the same time.
#[derive(Clone, Copy)]
pub(super) struct LatencyGroup {
    pub(super) latency: Duration,
    pub(super) rounds: u64,
}

/// A histogram of rounds' latencies.
#[derive(Clone)]
pub(super) struct Latencies {
    micros: Histogram<u64>,
}

impl Default for Latencies {
    fn default() -> Self {
        let micros = Histogram::new_with_max(MAX_LATENCY_MICROS, SIGNIFICANT_DIGITS)
            .expect("these bounds are valid");
        Self { micros }
    }
}

impl Latencies {
    pub(super) fn record(&mut self, latency: Duration, rounds: u64) {
        self.micros
            .saturating_record_n(latency.as_micros() as u64, rounds);
    }

    /// Records rounds that were counted in groups of equal latency, each round as one sample.
    pub(super) fn add(&mut self, groups: impl Iterator<Item = LatencyGroup>) {
        for group in groups {
            self.record(group.latency, group.rounds);
        }
    }

    /// The latency that this share of the rounds did not exceed, or `None` if none was timed.
    pub(super) fn quantile(&self, quantile: f64) -> Option<Duration> {
        if self.micros.is_empty() {
            return None;
        }
        Some(Duration::from_micros(
            self.micros.value_at_quantile(quantile),
        ))
    }

    /// Everything that was recorded, quickest first.
    pub(super) fn groups(&self) -> impl Iterator<Item = LatencyGroup> {
        self.micros.iter_recorded().map(|step| LatencyGroup {
            latency: Duration::from_micros(step.value_iterated_to()),
            rounds: step.count_at_value(),
        })
    }
}

pub(super) fn millis(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

/// Formats a latency to about three significant digits, in milliseconds or seconds.
pub(super) fn format_latency(millis: f64) -> String {
    if millis >= 1000.0 {
        format!("{} s", round_to_three_digits(millis / 1000.0))
    } else {
        format!("{} ms", round_to_three_digits(millis))
    }
}

fn round_to_three_digits(value: f64) -> f64 {
    let scale = match value {
        ..1.0 => 1000.0,
        1.0..10.0 => 100.0,
        10.0..100.0 => 10.0,
        _ => 1.0,
    };
    (value * scale).round() / scale
}

/// The errors that had one status code.
#[derive(Clone)]
pub(super) struct ErrorTally {
    pub(super) count: u64,
    pub(super) first_message: String,
}

/// One workload's counts. A call is a match, a tournament, an enumeration or a self-play run.
#[derive(Clone, Default)]
pub(super) struct Counters {
    pub(super) calls_started: u64,
    pub(super) calls_finished: u64,
    /// The calls that ended in an error, by the name of its status code.
    pub(super) errors: BTreeMap<&'static str, ErrorTally>,
    pub(super) wrong_answers: u64,
    pub(super) wrong_answer_examples: Vec<String>,
    /// The rounds that the server answered rightly, including those in the drain: the time after
    /// the end of the run in which calls may finish.
    pub(super) rounds: u64,
    /// The rounds that were played after the end of the run, which are counted but not timed.
    pub(super) rounds_in_drain: u64,
    pub(super) latencies: Latencies,
    /// How long rounds had waited when an error or the end of the run cut them off.
    pub(super) unanswered: Latencies,
    /// How many times a player in a match lost its stream. Each time, the player has since resumed
    /// the match, has given up, or is still trying to resume.
    pub(super) seats_dropped: u64,
    pub(super) resumes: u64,
    pub(super) seats_given_up: u64,
    pub(super) sequences: u64,
    pub(super) games: u64,
}

impl Counters {
    /// Counts a round that was answered rightly. One from the drain has no `latency`.
    pub(super) fn record_round(&mut self, latency: Option<Duration>) {
        self.rounds += 1;
        match latency {
            Some(latency) => self.latencies.record(latency, 1),
            None => self.rounds_in_drain += 1,
        }
    }

    /// Counts a call that ended in an error or a wrong answer.
    pub(super) fn record_failure(&mut self, failure: &WorkloadError) {
        match failure {
            WorkloadError::Call(error) => self.record_error(error),
            WorkloadError::WrongAnswer(fault) => self.record_wrong_answer(fault),
        }
    }

    fn record_error(&mut self, error: &Error) {
        // An error with no code is a request that the client itself refused to send.
        let code = error.code().unwrap_or(Code::InvalidArgument);
        let tally = self
            .errors
            .entry(rps_proto::code_name(code))
            .or_insert_with(|| ErrorTally {
                count: 0,
                first_message: example_of_error(error),
            });
        tally.count += 1;
    }

    fn record_wrong_answer(&mut self, fault: &str) {
        self.wrong_answers += 1;
        let example = example(fault);
        let examples = &mut self.wrong_answer_examples;
        if examples.len() < MAX_WRONG_ANSWER_EXAMPLES && !examples.contains(&example) {
            examples.push(example);
        }
    }

    pub(super) fn error_count(&self) -> u64 {
        self.errors.values().map(|tally| tally.count).sum()
    }

    /// How many players have lost their stream, and are still trying to resume their match.
    pub(super) fn seats_away(&self) -> u64 {
        self.seats_dropped - self.resumes - self.seats_given_up
    }

    /// Whether the server has done any of this workload's work.
    pub(super) fn has_results(&self) -> bool {
        self.rounds > 0 || self.sequences > 0 || self.calls_finished > 0
    }
}

fn example_of_error(error: &Error) -> String {
    match error {
        // The report names the server already, so the part of the message that does is left out.
        Error::ConnectionLost { cause, .. } | Error::NoAnswer { cause, .. } => example(cause),
        _ => example(&error.to_string()),
    }
}

/// Shortens and escapes a message, which may have come from the server, for the report.
fn example(message: &str) -> String {
    let start: String = message.chars().take(MAX_EXAMPLE_CHARACTERS).collect();
    printable(&start)
}
