//! Running the binaries, and reading what they cost from Linux's `/proc`.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::Instant,
};

pub(crate) fn rps(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rps"));
    command.args(line.split_whitespace()).env_remove("RPS_SERVER").stdout(Stdio::piped());
    command
}

/// The wall time of a command whose output is thrown away.
pub(crate) fn seconds(command: &mut Command) -> f64 {
    let started = Instant::now();
    assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success(), "{command:?} failed");
    started.elapsed().as_secs_f64()
}

/// A child that is killed when this is dropped.
pub(crate) struct Process(Child);

impl Process {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub(crate) fn first_line(&mut self) -> String {
        BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
    }

    /// A number from `/proc/PID/status`, such as `Threads` or `VmHWM` (the peak memory in KiB).
    pub(crate) fn status(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).expect("this measurement needs Linux");
        let line = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap();
        line.split_whitespace().next().unwrap().parse().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(crate) struct Server {
    pub(crate) process: Process,
    pub(crate) address: String,
    _folder: tempfile::TempDir,
}

impl Server {
    pub(crate) fn start() -> Self {
        let path = Path::new(env!("CARGO_BIN_EXE_rps")).with_file_name("rps-server");
        assert!(path.exists(), "rps-server is not built: run `cargo build --release` first");
        let folder = tempfile::tempdir().unwrap();
        let mut process =
            Process::start(Command::new(path).args(["--listen", "127.0.0.1:0"]).env("RPS_DATA_DIR", folder.path()));
        let address = process.first_line().trim_start_matches("listening on ").to_owned();
        Self { process, address, _folder: folder }
    }

    pub(crate) fn rps(&self, line: &str) -> Command {
        rps(&format!("{line} --server {}", self.address))
    }
}
