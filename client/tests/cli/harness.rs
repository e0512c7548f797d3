//! Starting `rps` and `rps-server` as child processes, and reading what they print.

use std::{
    env,
    io::{BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const RPS_PATH: &str = env!("CARGO_BIN_EXE_rps");

/// Prepares `rps` with these arguments.
pub(crate) fn rps(arguments: &[&str]) -> Command {
    isolated_command(Path::new(RPS_PATH), arguments)
}

/// Prepares `rps-server` with these arguments.
pub(crate) fn rps_server(arguments: &[&str]) -> Command {
    let file_name = format!("rps-server{}", env::consts::EXE_SUFFIX);
    let path = Path::new(RPS_PATH).with_file_name(file_name);
    assert!(
        path.exists(),
        "rps-server is not built: run the tests with `cargo test --workspace`"
    );
    isolated_command(&path, arguments)
}

/// Prepares a command with piped streams, which sees none of the developer's settings or saved files.
pub(crate) fn isolated_command(program: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    for (name, _value) in env::vars_os() {
        if name.to_string_lossy().starts_with("RPS_") {
            command.env_remove(name);
        }
    }
    // All tests share this folder, so a test that depends on saved files chooses its own.
    command.env("RPS_DATA_DIR", env!("CARGO_TARGET_TMPDIR"));
    command.env("RPS_CONFIG_DIR", env!("CARGO_TARGET_TMPDIR"));
    command.args(arguments);
    command.stdin(Stdio::piped());
    command.stdout(Stdio::piped());
    command.stderr(Stdio::piped());
    command
}

pub(crate) fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// Starts `rps` with the words of `line` as its arguments.
pub(crate) fn spawn(line: &str) -> Process {
    Process::start(&mut rps(&words(line)))
}

/// Starts `rps` as `spawn` does, with its saved seats in `data_folder`.
pub(crate) fn spawn_in(data_folder: &Path, line: &str) -> Process {
    Process::start(rps(&words(line)).env("RPS_DATA_DIR", data_folder))
}

/// Runs `rps` to its end, with the words of `line` as its arguments and no input.
pub(crate) fn run(line: &str) -> Ran {
    spawn(line).finish()
}

/// Runs a prepared command to its end, with no input.
pub(crate) fn run_command(command: &mut Command) -> Ran {
    Process::start(command).finish()
}

/// Parses output that has a JSON value on each line.
pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Returns the text of a JSON string.
#[track_caller]
pub(crate) fn string(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

/// How a process ended, and what it printed.
#[derive(Debug)]
pub(crate) struct Ran {
    /// The exit status, or `None` if a signal ended the process.
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Ran {
    /// Checks that the process succeeded and wrote no error output, and returns its output.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert!(self.status == Some(0) && self.err.is_empty(), "{self:?}");
        self.out
    }

    /// Checks that the process exited with `status`, and that its error output has `cause` in it. With
    /// a status of 0, this checks for a warning.
    #[track_caller]
    pub(crate) fn fails(&self, status: i32, cause: &str) {
        assert!(
            self.status == Some(status) && self.err.contains(cause),
            "expected {status} and {cause:?}: {self:?}"
        );
    }
}

/// A running child process. Dropping this kills it.
pub(crate) struct Process {
    child: Child,
    output: Option<BufReader<ChildStdout>>,
}

impl Process {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let output = child.stdout.take().map(BufReader::new);
        Self { child, output }
    }

    /// Writes to the process's standard input.
    pub(crate) fn write(&mut self, input: impl AsRef<[u8]>) -> &mut Self {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(input.as_ref()).unwrap();
        self
    }

    /// Waits for the next line of output, and returns it without its line end.
    pub(crate) fn line(&mut self) -> String {
        let mut line = String::new();
        let output = self.output.as_mut().unwrap();
        if output.read_line(&mut line).unwrap() == 0 {
            panic!("the output ended: {:?}", self.finish());
        }
        line.trim_end().to_owned()
    }

    /// Skips the output up to the next line that has `text` in it, and returns that line.
    pub(crate) fn line_with(&mut self, text: &str) -> String {
        loop {
            let line = self.line();
            if line.contains(text) {
                return line;
            }
        }
    }

    /// Skips JSON lines of output up to the next event of this kind, and returns that event.
    pub(crate) fn event(&mut self, kind: &str) -> Value {
        loop {
            let event: Value = serde_json::from_str(&self.line()).unwrap();
            if event["event"] == kind {
                return event;
            }
        }
    }

    /// Waits for a server to say where it listens, and returns that address.
    pub(crate) fn listening_address(&mut self) -> String {
        let line = self.line();
        line.strip_prefix("listening on ").unwrap().to_owned()
    }

    /// Skips the error output up to the next line that has `text` in it, and returns that line.
    #[cfg(unix)]
    pub(crate) fn logged(&mut self, text: &str) -> String {
        // This reader is dropped on return, so a larger buffer would lose what it had read ahead.
        let reader = BufReader::with_capacity(1, self.child.stderr.as_mut().unwrap());
        for line in reader.lines() {
            let line = line.unwrap();
            if line.contains(text) {
                return line;
            }
        }
        panic!("{text:?} was never logged");
    }

    pub(crate) fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Returns the most memory that the process has had resident.
    #[cfg(target_os = "linux")]
    pub(crate) fn peak_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let (_, after_label) = status.split_once("VmHWM:").unwrap();
        let kibibytes: u64 = words(after_label)[0].parse().unwrap();
        kibibytes * 1024
    }

    /// Closes the pipe that the process writes to, as `head` does when it has read enough.
    pub(crate) fn close_output(&mut self) {
        self.output = None;
    }

    #[cfg(unix)]
    pub(crate) fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Sends the process the signal with this name, such as "TERM".
    #[cfg(unix)]
    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        let status = Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(status.success());
    }

    /// Closes the process's input, and then does what `wait` does.
    pub(crate) fn finish(&mut self) -> Ran {
        self.child.stdin = None;
        self.wait()
    }

    /// Waits for the process to end, and collects the output that has not been read yet.
    pub(crate) fn wait(&mut self) -> Ran {
        let mut out = String::new();
        if let Some(output) = &mut self.output {
            output.read_to_string(&mut out).unwrap();
        }
        let mut err = String::new();
        let mut error_output = self.child.stderr.take().unwrap();
        error_output.read_to_string(&mut err).unwrap();
        let status = self.child.wait().unwrap().code();
        Ran { status, out, err }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// An `rps-server` on a free loopback port.
pub(crate) struct Server {
    pub(crate) process: Process,
    pub(crate) address: String,
    /// The folder for the server's database, and for the saved seats of clients from `spawn`.
    pub(crate) folder: TempDir,
}

impl Server {
    pub(crate) fn start(flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut process = Self::launch(flags, folder.path());
        let address = process.listening_address();
        Self {
            process,
            address,
            folder,
        }
    }

    fn launch(flags: &str, data_folder: &Path) -> Process {
        let mut command = rps_server(&words(flags));
        command.env("RPS_LISTEN", "127.0.0.1:0");
        command.env("RPS_LOG", "error");
        command.env("RPS_DATA_DIR", data_folder);
        Process::start(&mut command)
    }

    /// Kills the server. After `outage`, starts one with the same database, on another port and with
    /// no flags.
    pub(crate) fn crash_and_restart(&mut self, outage: Duration) {
        self.process.kill();
        thread::sleep(outage);
        self.process = Self::launch("", self.folder.path());
        self.address = self.process.listening_address();
    }

    /// Starts `rps` as a client of this server, with the words of `line` as its arguments.
    pub(crate) fn spawn(&self, line: &str) -> Process {
        let mut command = rps(&words(line));
        command.env("RPS_SERVER", &self.address);
        command.env("RPS_DATA_DIR", self.folder.path());
        Process::start(&mut command)
    }

    /// Runs a client of this server to its end, with no input.
    pub(crate) fn run(&self, line: &str) -> Ran {
        self.spawn(line).finish()
    }

    /// Makes an account, and returns its token. The token is saved nowhere that `spawn` looks.
    pub(crate) fn sign_up(&self, name: &str) -> String {
        string(&self.sign_up_with(name, "")["player_token"])
    }

    /// Makes an account as `sign_up` does but with more flags, and returns the JSON that is printed.
    pub(crate) fn sign_up_with(&self, name: &str, flags: &str) -> Value {
        let config_folder = tempfile::tempdir().unwrap();
        let mut command = rps(&["signup", name, "--json", "--server", &self.address]);
        command.args(words(flags));
        command.env("RPS_CONFIG_DIR", config_folder.path());
        serde_json::from_str(&run_command(&mut command).ok()).unwrap()
    }
}
