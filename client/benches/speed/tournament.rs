//! The job `tournament`: a whole knock-out and a whole free-for-all, each from one address, with the
//! default bounds and SQLite.

use crate::{binaries::Server, compare, options::sized};

/// What one tournament cost a fresh server.
struct Cost {
    cpu_seconds: f64,
    wall_seconds: f64,
    peak_megabytes: f64,
    /// The longest latency of a round. In a free-for-all, that counts from the round's last throw.
    slowest_seconds: f64,
}

pub(crate) fn run() {
    println!("  A knock-out");
    measure("tournament", sized(1024, 40));

    println!("  A free-for-all of ten rounds, on shared connections");
    let costs = measure("free-for-all", sized(10_000, 100));
    let delays = costs.iter().map(|cost| cost.slowest_seconds);
    compare::print_sample("the latest result after a round's close", "s", delays);
}

/// Prints what a tournament of this load `workload` costs, and returns the costs at its full size.
fn measure(workload: &str, entrants: u32) -> Vec<Cost> {
    let mut costs = Vec::new();
    let cpu_of_full_size = || {
        let cost = play(workload, entrants);
        let cpu_seconds = cost.cpu_seconds;
        costs.push(cost);
        cpu_seconds
    };
    compare::ratio(
        &format!("server CPU for {entrants} entrants, beside a tenth of them"),
        "s",
        cpu_of_full_size,
        || play(workload, entrants / 10).cpu_seconds,
    );
    let wall_seconds = costs.iter().map(|cost| cost.wall_seconds);
    compare::print_sample("from the first join to the winner", "s", wall_seconds);
    let peaks = costs.iter().map(|cost| cost.peak_megabytes);
    compare::print_sample("the server's peak memory", "MB", peaks);
    costs
}

fn play(workload: &str, entrants: u32) -> Cost {
    let server = Server::start();
    let report = server.load(&format!("--workload {workload}={entrants} --matches 1"));
    Cost {
        cpu_seconds: server.process.cpu_seconds(),
        wall_seconds: report.seconds,
        peak_megabytes: server.process.peak_megabytes().unwrap(),
        slowest_seconds: report.latency_ms.max / 1e3,
    }
}
