use std::{thread, time::Duration};

use crate::{
    binaries::{Process, Server, rps, seconds},
    compare,
};

const LINE: &str = "enumerate 17 --format letters";
const GIGABYTES: f64 = 3u64.pow(17) as f64 * 18.0 / 1e9;

pub(crate) fn run() {
    compare::alone("17 rounds in letters, in-process", "GB/s", || GIGABYTES / seconds(&mut rps(LINE)));
    let server = Server::start();
    compare::alone("the same from a server", "GB/s", || GIGABYTES / seconds(&mut server.rps(LINE)));

    let peak_megabytes = |process: &Process| process.status("VmHWM") * 1024.0 / 1e6;
    compare::alone("the client's peak memory, at 1,000 rounds with a stalled reader", "MB", || {
        let stalled = Process::start(&mut server.rps("enumerate 1000 --format json"));
        thread::sleep(Duration::from_millis(500));
        peak_megabytes(&stalled)
    });
    println!("  the server's peak memory, over all of these: {:.2} MB", peak_megabytes(&server.process));
}
