//! Starting `rps` and the servers that it is measured against.

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
};

use serde::Deserialize;
use tempfile::TempDir;

use crate::{bare, database::Database, options::binary, process::Process};

/// The command `rps` with the words of `line`.
pub(crate) fn rps(line: &str) -> Command {
    rps_from(&binary("rps"), line)
}

/// The same as [`rps`], for a binary of the caller's choosing.
pub(crate) fn rps_from(binary: &Path, line: &str) -> Command {
    let mut command = Command::new(binary);
    command
        .args(line.split_whitespace())
        .env_remove("RPS_SERVER")
        .stdout(Stdio::piped());
    command
}

/// A server on a free port, which is killed when this is dropped.
pub(crate) struct Server {
    pub(crate) process: Process,
    pub(crate) address: String,
    _data_folder: TempDir,
}

impl Server {
    /// Starts `rps-server` with its default database, in a temporary folder.
    pub(crate) fn start() -> Self {
        Self::launch(Command::new(binary("rps-server")).args(["--listen", "127.0.0.1:0"]))
    }

    pub(crate) fn on(database: &Database) -> Self {
        Self::from_binary(&binary("rps-server"), &database.location())
    }

    pub(crate) fn with_flags(database: &Database, flags: &str) -> Self {
        let mut command = Command::new(binary("rps-server"));
        command.args([
            "--listen",
            "127.0.0.1:0",
            "--database",
            &database.location(),
        ]);
        Self::launch(command.args(flags.split_whitespace()))
    }

    pub(crate) fn from_binary(binary: &Path, database: &str) -> Self {
        Self::launch(Command::new(binary).args(["--listen", "127.0.0.1:0", "--database", database]))
    }

    /// Starts the baseline server of the module `bare`.
    pub(crate) fn bare() -> Self {
        Self::launch(Command::new(env::current_exe().unwrap()).arg(bare::ARGUMENT))
    }

    fn launch(command: &mut Command) -> Self {
        let data_folder = tempfile::tempdir().unwrap();
        // A developer's own database must not be filled with the benchmark's matches.
        command.env_remove("RPS_DATABASE");
        command.env_remove("DATABASE_URL");
        command.env("RPS_DATA_DIR", data_folder.path());
        let mut process = Process::start(command);
        let announcement = process.first_line();
        Self {
            process,
            address: announcement.trim_start_matches("listening on ").to_owned(),
            _data_folder: data_folder,
        }
    }

    /// The command `rps` with the words of `line`, pointed at this server.
    pub(crate) fn rps(&self, line: &str) -> Command {
        rps(&format!("{line} --server {}", self.address))
    }

    pub(crate) fn load(&self, flags: &str) -> LoadReport {
        load(&self.address, flags)
    }
}

/// The figures that the benchmark takes from `rps load --json`.
#[derive(Deserialize)]
pub(crate) struct LoadReport {
    pub(crate) seconds: f64,
    pub(crate) rounds: u64,
    pub(crate) rounds_per_second: f64,
    pub(crate) latency_ms: Latency,
}

#[derive(Deserialize)]
pub(crate) struct Latency {
    pub(crate) p99: f64,
    pub(crate) max: f64,
}

/// Runs `rps load`, which has to meet no error and no wrong answer.
pub(crate) fn load(address: &str, flags: &str) -> LoadReport {
    let line = format!("load --server {address} --json --max-error-rate 0 {flags}");
    let ran = rps(&line).output().unwrap();
    let report = String::from_utf8_lossy(&ran.stdout);
    let errors = String::from_utf8_lossy(&ran.stderr);
    assert!(
        ran.status.success(),
        "rps load {flags} failed: {errors}{report}"
    );
    serde_json::from_str(&report).unwrap()
}
