//! The job `self-play`: each kernel's speed, how it scales over cores, and how soon it starts and
//! stops.

use std::{
    hint::black_box,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use rps_core::self_play::Kernel;

use crate::{
    binaries::{Server, rps, rps_from},
    ceiling, compare,
    options::{binary, released, sized},
    process::{Process, seconds_to_run},
};

const UNIT: &str = "billion games/s";

pub(crate) fn run() {
    let ours = binary("rps");
    compare_kernels(&ours);
    compare_avx512f_with_avx2(&ours);
    compare_threads_with_processes(&ours);

    let millis = |line| 1e3 * seconds_to_run(&mut rps(line));
    compare::ratio(
        "1,000 games, beside `rps --version`",
        "ms",
        || millis("self-play --games 1000"),
        || millis("--version"),
    );
    let server = Server::start();
    compare::alone("from a cancelled call to free cores", "ms", || {
        millis_to_stop(&server)
    });
}

fn compare_kernels(ours: &Path) {
    let release = released("rps");
    for kernel in Kernel::supported() {
        let our_speed = || speed_on_one_core(ours, kernel);
        let label = format!("{kernel} on one core, beside the plain loop");
        compare::ratio(&label, UNIT, our_speed, speed_of_plain_loop);
        let operations = kernel.operations_per_step();
        let label = format!("the same, beside its ceiling at {operations} operations a step");
        compare::ratio(&label, UNIT, our_speed, || ceiling::speed(kernel));
        if let Some(release) = &release
            && has_kernel(release, kernel)
        {
            let label = "the same, beside the release";
            let its_speed = || speed_on_one_core(release, kernel);
            compare::ratio(label, UNIT, our_speed, its_speed);
        }
    }
}

/// A release refuses the name of a kernel that was added after it.
fn has_kernel(binary: &Path, kernel: Kernel) -> bool {
    let mut command = rps_from(binary, "self-play --games 1");
    let output = command.env("RPS_KERNEL", kernel.name()).output().unwrap();
    output.status.success()
}

/// These two are the choices of a CPU that has AVX-512 but no vector popcount.
fn compare_avx512f_with_avx2(ours: &Path) {
    if let (Ok(avx512f), Ok(avx2)) = ("avx512f".parse(), "avx2".parse()) {
        compare::ratio(
            "avx512f beside avx2",
            UNIT,
            || speed_on_one_core(ours, avx512f),
            || speed_on_one_core(ours, avx2),
        );
    }
}

/// Separate processes share nothing, so their total is the most that threads could reach.
fn compare_threads_with_processes(ours: &Path) {
    let kernel = Kernel::fastest();
    let cores = thread::available_parallelism().unwrap().get();
    let with_threads = || speed_of(&mut start_run(ours, kernel, cores));
    let with_processes = || {
        // All are started before any is waited for.
        let mut runs: Vec<Process> = (0..cores).map(|_| start_run(ours, kernel, 1)).collect();
        runs.iter_mut().map(speed_of).sum()
    };
    let label = format!("{cores} threads, beside {cores} one-thread runs");
    compare::ratio(&label, UNIT, with_threads, with_processes);
}

fn speed_on_one_core(binary: &Path, kernel: Kernel) -> f64 {
    speed_of(&mut start_run(binary, kernel, 1))
}

fn start_run(binary: &Path, kernel: Kernel, threads: usize) -> Process {
    let line = format!("self-play --json --duration 0.5s --threads {threads}");
    Process::start(rps_from(binary, &line).env("RPS_KERNEL", kernel.name()))
}

/// Waits for a run's report, and returns its speed in billions of games a second.
fn speed_of(run: &mut Process) -> f64 {
    let report: serde_json::Value = serde_json::from_str(&run.first_line()).unwrap();
    report["games_per_second"].as_f64().unwrap() / 1e9
}

/// The speed of the loop that defines the games, written in the obvious way.
///
/// Each nibble of a xorshift word is two throws of two bits each. The value 3 is no throw, so only
/// nine of the sixteen nibbles are games.
fn speed_of_plain_loop() -> f64 {
    let started = Instant::now();
    let mut word = black_box(42u64);
    let mut counts_by_nibble = [0u64; 16];
    for _ in 0..sized(50_000_000, 1_000_000) {
        word ^= word << 13;
        word ^= word >> 7;
        word ^= word << 17;
        for place in 0..16 {
            let nibble = (word >> (4 * place)) & 0b1111;
            counts_by_nibble[nibble as usize] += 1;
        }
    }
    let counts_by_nibble = black_box(counts_by_nibble);
    let mut games = 0;
    for one in 0..3 {
        for two in 0..3 {
            games += counts_by_nibble[4 * one + two];
        }
    }
    games as f64 / started.elapsed().as_secs_f64() / 1e9
}

/// The time from killing a caller to the end of the server's self-play threads.
fn millis_to_stop(server: &Server) -> f64 {
    let is_playing = || server.process.has_thread("self-play");
    let caller = Process::start(&mut server.rps("self-play --duration 5s"));
    thread::sleep(Duration::from_millis(300));
    assert!(is_playing(), "the run has not started");
    let cancelled = Instant::now();
    drop(caller);
    while is_playing() {
        thread::sleep(Duration::from_micros(200));
    }
    1e3 * cancelled.elapsed().as_secs_f64()
}
