//! The benchmark: each job measures the release binaries beside a baseline. `docs/performance.md`
//! explains the jobs and has their figures.
//!
//! `cargo build --release && cargo bench -p rps-client --bench speed [-- JOB...]`
//!
//! The jobs share `options`, `compare`, `process`, `binaries`, `driver`, `database` and the `bare`
//! server, and `ceiling` serves `self_play`. Every other module holds one or more jobs.

mod arena;
mod bare;
mod binaries;
mod calls;
mod ceiling;
mod compare;
mod contention;
mod crowd;
mod database;
mod driver;
mod enumerate;
mod isolation;
mod options;
mod play;
mod process;
mod records;
mod replicas;
mod self_play;
mod soak;
mod storage;
mod throw_gap;
mod tournament;
mod visitor;

use std::env;

const JOBS: &[(&str, fn())] = &[
    ("self-play", self_play::run),
    ("enumerate", enumerate::run),
    ("round-cpu", play::cpu_per_round),
    ("match-memory", play::memory_per_match),
    ("scaling", play::scaling),
    ("contention", contention::run),
    ("stored-rounds", storage::stored_rounds),
    ("stored-cpu", storage::cpu_per_round),
    ("throw-gap", throw_gap::run),
    ("replicas", replicas::run),
    ("idle-replicas", replicas::idle),
    ("isolation", isolation::run),
    ("json-round", calls::json_round),
    ("waiting", calls::waiting),
    ("tournament", tournament::run),
    ("crowd", crowd::run),
    ("visitor", visitor::run),
    ("record-reads", records::run),
    ("arena", arena::run),
    ("soak", soak::run),
];
/// This job takes ten minutes, so it runs only when it is named.
const OPT_IN_JOB: &str = "soak";

fn main() {
    if env::args().any(|argument| argument == bare::ARGUMENT) {
        return bare::serve();
    }
    // Cargo passes flags of its own, such as `--bench`.
    let named: Vec<String> = env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let known: Vec<&str> = JOBS.iter().map(|&(name, _)| name).collect();
    for name in &named {
        assert!(
            known.contains(&name.as_str()),
            "there is no job {name}; the jobs are {known:?}"
        );
    }
    for &(name, run) in JOBS {
        let is_wanted = if named.is_empty() {
            name != OPT_IN_JOB
        } else {
            named.iter().any(|wanted| wanted == name)
        };
        if is_wanted {
            println!("\n{name}");
            run();
        }
    }
}
