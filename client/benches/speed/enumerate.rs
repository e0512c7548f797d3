use std::{process::Command, thread, time::Duration};

use crate::{
    binaries::{Process, Server, rps, seconds},
    compare, driver,
    options::sized,
};

pub(crate) fn run() {
    let rounds = sized(17, 13);
    let (line, bytes) = (format!("enumerate {rounds} --format letters"), 3u64.pow(rounds) * u64::from(rounds + 1));
    let rate = |seconds: f64| bytes as f64 / 1e9 / seconds;

    let (label, in_process) = (format!("{rounds} rounds in letters, in-process"), || rate(seconds(&mut rps(&line))));
    if Command::new("mp64").arg("--version").output().is_ok() {
        let mask = "?1".repeat(rounds as usize);
        let maskprocessor = || rate(seconds(Command::new("mp64").args(["-1", "rps", &mask])));
        compare::ratio(&format!("{label}, beside maskprocessor"), "GB/s", in_process, maskprocessor);
    } else {
        compare::alone(&format!("{label} (install maskprocessor's mp64 to compare)"), "GB/s", in_process);
    }

    let (server, bare) = (Server::start(), Server::bare());
    compare::ratio(
        "the same from a server, beside a bare stream of 64 KiB blocks",
        "GB/s",
        || rate(seconds(&mut server.rps(&line))),
        || rate(driver::seconds_to_read(&bare, bytes)),
    );

    let peak_megabytes = |process: &Process| process.status("VmHWM") * 1024.0 / 1e6;
    compare::alone("the client's peak memory, at 1,000 rounds with a stalled reader", "MB", || {
        let stalled = Process::start(&mut server.rps("enumerate 1000 --format json"));
        thread::sleep(Duration::from_millis(500));
        peak_megabytes(&stalled)
    });
    println!("  the server's peak memory, over all of these: {:.2} MB", peak_megabytes(&server.process));
}
