//! A run's report as text for people.

use rps_core::quantity::format_count;

use super::{
    counters::format_latency,
    judgement::format_rate,
    plan::Kind,
    report::{Bucket, Percentiles, Report, Work, WorkloadReport},
};
use crate::cli::console::counted;

/// The length of the histogram's longest bar.
const MAX_BAR_WIDTH: u64 = 40;

/// Lays out the report. `target` is a phrase for what was put under load.
pub(crate) fn summary(report: &Report, target: &str) -> String {
    let ending = if report.interrupted {
        " (stopped early)"
    } else {
        ""
    };
    let mut lines = vec![
        format!("Loaded {target} for {:.1} s{ending}.", report.seconds),
        String::new(),
        row("streams", &streams_text(report)),
        row("seed", &report.seed),
    ];
    lines.extend(work_rows(report));
    lines.extend(failure_rows(report));
    for check in &report.thresholds {
        let label = if check.met { "met" } else { "MISSED" };
        lines.push(row(label, &check.describe()));
    }
    lines.extend(histogram_lines(&report.histogram));
    lines.join("\n")
}

fn row(label: &str, text: &str) -> String {
    format!("{label:<15}{text}")
}

/// The rows about what got done: over the whole run, and then by workload.
fn work_rows(report: &Report) -> Vec<String> {
    let mut rows = Vec::new();
    if report.matches.started > 0 {
        rows.push(row("rounds", &rounds_text(report)));
    }
    if let Some(latency) = latency_text(&report.latency_ms) {
        rows.push(row("latency", &latency));
    }
    for workload in &report.workloads {
        rows.push(row(workload.kind, &calls_text(workload)));
        // A lone workload's rounds are the whole run's, which have been shown above.
        let is_shown_already =
            report.workloads.len() == 1 && matches!(workload.work, Work::Rounds { .. });
        if !is_shown_already && let Some(work) = work_text(&workload.work) {
            rows.push(row("", &work));
        }
    }
    rows
}

/// The rows about what went wrong: resumes, errors and wrong answers.
fn failure_rows(report: &Report) -> Vec<String> {
    let mut rows = Vec::new();
    if report.resumes > 0 {
        rows.push(row("resumes", &format_count(report.resumes)));
    }
    rows.push(row("errors", &format_count(report.errors.values().sum())));
    for (code, &count) in &report.errors {
        let example = &report.error_examples[code];
        rows.push(row(
            "",
            &format!("{} {code}: {example}", format_count(count)),
        ));
    }
    rows.push(row("wrong answers", &format_count(report.wrong_answers)));
    for example in &report.wrong_answer_examples {
        rows.push(row("", example));
    }
    rows
}

fn streams_text(report: &Report) -> String {
    let mut text = format_count(report.streams.into());
    if report.connections > 0 {
        text += &format!(" over {}", counted(report.connections, "connection"));
    }
    text
}

fn rounds_text(report: &Report) -> String {
    let rounds = format_count(report.rounds);
    let rate = format_rate(report.rounds_per_second);
    let mut text = format!("{rounds} at {rate} a second");
    if report.rounds_unsent > 0 {
        let unsent = format_count(report.rounds_unsent);
        text += &format!("; {unsent} more were due and not sent");
    }
    text
}

/// The main percentiles, or `None` if no round was timed.
fn latency_text(latency_ms: &Percentiles) -> Option<String> {
    Some(format!(
        "p50 {}, p90 {}, p99 {}, max {}",
        format_latency(latency_ms.p50?),
        format_latency(latency_ms.p90?),
        format_latency(latency_ms.p99?),
        format_latency(latency_ms.max?)
    ))
}

/// Says how many calls a workload started and how they ended. They are called tournaments or
/// matches if that is what they are.
fn calls_text(workload: &WorkloadReport) -> String {
    let calls = &workload.calls;
    let started = if [Kind::Tournament.name(), Kind::FreeForAll.name()].contains(&workload.kind) {
        counted(calls.started, "tournament")
    } else if !matches!(workload.work, Work::Rounds { .. }) {
        counted(calls.started, "call")
    } else if calls.started == 1 {
        "1 match".to_owned()
    } else {
        format!("{} matches", format_count(calls.started))
    };
    format!(
        "{started}: {} finished, {} failed, {} cut short",
        format_count(calls.finished),
        format_count(calls.failed),
        format_count(calls.cut_short)
    )
}

/// What one workload got done, or `None` if it plays matches and timed no round.
fn work_text(work: &Work) -> Option<String> {
    match work {
        Work::Rounds { rounds, latency_ms } => Some(format!(
            "{}, p50 {}, p99 {}",
            counted(*rounds, "round"),
            format_latency(latency_ms.p50?),
            format_latency(latency_ms.p99?)
        )),
        Work::Sequences { sequences } => Some(counted(*sequences, "sequence")),
        Work::Games { games } => Some(counted(*games, "game")),
    }
}

/// A bar chart of the latencies, with a blank line before it.
fn histogram_lines(buckets: &[Bucket]) -> Vec<String> {
    let Some(fullest) = buckets.iter().map(|bucket| bucket.rounds).max() else {
        return Vec::new();
    };
    let mut lines = vec![
        String::new(),
        format!("{:>13}  {:>11}", "latency up to", "rounds"),
    ];
    for bucket in buckets {
        let edge = format_latency(bucket.up_to_ms);
        let rounds = format_count(bucket.rounds);
        let bar = "#".repeat((bucket.rounds * MAX_BAR_WIDTH).div_ceil(fullest) as usize);
        let line = format!("{edge:>13}  {rounds:>11}  {bar}");
        lines.push(line.trim_end().to_owned());
    }
    lines
}
