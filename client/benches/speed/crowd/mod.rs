//! The job `crowd`: what an audience costs the server, and what it costs a stranger's round.

mod audience;
mod knockout;
mod stranger;

use std::time::Duration;

use audience::Protocol;
use knockout::Knockout;
use stranger::Stranger;
use tokio::{runtime::Runtime, time::sleep};

use crate::{binaries::Server, compare, driver, options::sized};

pub(crate) fn run() {
    // The callers stand for other machines, so they take only the CPU that the server leaves.
    let runtime = driver::runtime_at_low_priority();
    for protocol in [Protocol::GrpcStreams, Protocol::JsonLongPolls] {
        println!("  a knock-out with spectators on {protocol:?}, beside one with none");
        let spectators = sized(1000, 20);
        compare::ratios(
            [("the server's CPU", "s"), ("its peak memory", "MB")],
            || cost_of_knockout(&runtime, protocol, spectators),
            || cost_of_knockout(&runtime, protocol, 0),
        );
        let label = "a stranger's p99 beside that, and on an idle server";
        let beside_knockout = || p99_beside_knockout(&runtime, protocol, spectators);
        compare::ratio(label, "ms", beside_knockout, idle_p99);
    }

    let mut unread_costs = Vec::new();
    let label = "a stranger's p99 beside streams that are never read, and on an idle server";
    let beside_unread = || {
        let (p99, cost) = unread_streams(&runtime);
        unread_costs.push(cost);
        p99
    };
    compare::ratio(label, "ms", beside_unread, idle_p99);
    let refused = unread_costs.iter().map(|cost| cost.refused as f64);
    compare::print_sample("of those, refused with a reason", "streams", refused);
    let each = unread_costs.iter().map(|cost| cost.kilobytes_each);
    compare::print_sample("memory for each that was asked for", "kB", each);

    let label = "a stranger's p99 beside readers of one match, and on an idle server";
    compare::ratio(label, "ms", || p99_beside_readers(&runtime), idle_p99);
}

fn entrants() -> usize {
    sized(1024, 16)
}

fn measuring_time() -> Duration {
    sized(Duration::from_secs(4), Duration::from_millis(200))
}

/// A stranger's p99 while the server does whatever it has been given already.
fn p99(server: &Server) -> f64 {
    let stranger = Stranger::start(server);
    std::thread::sleep(measuring_time());
    stranger.stop()
}

fn idle_p99() -> f64 {
    p99(&Server::start())
}

/// The server's CPU seconds and peak megabytes for one knock-out.
fn cost_of_knockout(runtime: &Runtime, protocol: Protocol, spectators: usize) -> [f64; 2] {
    let server = Server::start();
    runtime.block_on(async {
        let knockout = Knockout::open(&server, entrants()).await;
        let _audience = audience::spectate(&server, &knockout, protocol, spectators).await;
        knockout.play().await;
    });
    let peak = server.process.peak_megabytes().unwrap();
    [server.process.cpu_seconds(), peak]
}

fn p99_beside_knockout(runtime: &Runtime, protocol: Protocol, spectators: usize) -> f64 {
    let server = Server::start();
    runtime.block_on(async {
        let knockout = Knockout::open(&server, entrants()).await;
        let _audience = audience::spectate(&server, &knockout, protocol, spectators).await;
        let stranger = Stranger::start(&server);
        knockout.play().await;
        stranger.stop()
    })
}

struct UnreadCost {
    refused: u64,
    kilobytes_each: f64,
}

/// Opens streams of a full tournament's view and reads none. Returns a stranger's p99 meanwhile.
fn unread_streams(runtime: &Runtime) -> (f64, UnreadCost) {
    let streams = sized(20_000, 200);
    let server = Server::start();
    let knockout = runtime.block_on(Knockout::open(&server, entrants()));
    runtime.block_on(knockout.draw());
    let kib_before = server.process.resident_kib();
    let unread = runtime.block_on(async {
        let unread = audience::never_read(&server, &knockout.code, streams).await;
        sleep(measuring_time()).await;
        unread
    });
    let p99 = p99(&server);
    let bytes = 1024.0 * (server.process.resident_kib() - kib_before);
    let cost = UnreadCost {
        refused: runtime.block_on(unread.count_refused()),
        kilobytes_each: bytes / 1000.0 / streams as f64,
    };
    (p99, cost)
}

fn p99_beside_readers(runtime: &Runtime) -> f64 {
    let server = Server::start();
    let _readers = runtime.block_on(audience::read_one_match(&server, sized(1000, 20)));
    p99(&server)
}
