//! Each job beside its baseline, through the release binaries. See `docs/performance.md`.
//!
//! `cargo build --release && cargo bench -p rps-client --bench speed [-- JOB...]`

mod binaries;
mod compare;
mod enumerate;
mod self_play;

use std::env;

fn main() {
    let jobs: [(&str, fn()); 2] = [("self-play", self_play::run), ("enumerate", enumerate::run)];
    let asked: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for name in &asked {
        assert!(
            jobs.iter().any(|(job, _)| job == name),
            "there is no job {name}; the jobs are {:?}",
            jobs.map(|(job, _)| job)
        );
    }
    for (name, run) in jobs {
        if asked.is_empty() || asked.iter().any(|asked| asked == name) {
            println!("\n{name}");
            run();
        }
    }
}
