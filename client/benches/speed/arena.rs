//! The job `arena`: a class of Python bots in the sandbox, beside the same bots driven by a bare
//! pipe loop with no sandbox.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::{LazyLock, Mutex},
    thread,
    time::{Duration, Instant},
};

use crate::{
    binaries::rps,
    options::sized,
    process::{Process, seconds_to_run},
};

const ROUNDS: usize = 1000;
const MATCHES_PER_PAIR: usize = 10;
const BOT: &str = r#"import sys
BEATEN_BY = {"rock": "paper", "paper": "scissors", "scissors": "rock"}
seen = dict.fromkeys(BEATEN_BY, 0)
print("rock", flush=True)
for line in sys.stdin:
    seen[line.strip()] += 1
    print(BEATEN_BY[max(seen, key=seen.get)], flush=True)
"#;

/// The interpreter itself. The arena goes round a wrapper such as pyenv's, so the baseline does too.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let mut python = Command::new("python3");
    python.args(["-c", "import sys; print(sys.executable, end='')"]);
    String::from_utf8(python.output().unwrap().stdout).unwrap()
});

/// Each figure is taken only once, since it is already a sum over thousands of matches.
pub(crate) fn run() {
    let folder = tempfile::tempdir().unwrap();
    let class = folder.path().join("class");
    fs::create_dir(&class).unwrap();
    let mut bots = Vec::new();
    for number in 0..sized(30, 4) {
        let path = class.join(format!("bot{number}.py"));
        fs::write(&path, BOT).unwrap();
        bots.push(path);
    }
    compare_time(folder.path(), &bots);
    compare_memory(folder.path(), bots.len());
}

/// The command `rps arena`, writing a report and a log in `folder`.
fn arena(folder: &Path, flags: &str) -> Command {
    let mut command = rps(&format!(
        "arena --out report.html --log log --rounds {ROUNDS} {flags}"
    ));
    command.current_dir(folder).env_remove("PYTHONUNBUFFERED");
    command
}

fn compare_time(folder: &Path, bots: &[PathBuf]) {
    // Half of the baseline runs before the arena and half after, so that a machine's changing speed
    // affects both alike.
    let mut baseline = bare_seconds(bots, MATCHES_PER_PAIR / 2);
    let flags = format!("--class class --matches {MATCHES_PER_PAIR}");
    let subject = seconds_to_run(&mut arena(folder, &flags));
    baseline += bare_seconds(bots, MATCHES_PER_PAIR / 2);
    println!(
        "  {} Python bots in the sandbox: {subject:.1} beside {baseline:.1} s = {:.2}x",
        bots.len(),
        subject / baseline
    );
}

fn compare_memory(folder: &Path, entrants: usize) {
    // Built-in bots are quicker, and what the arena keeps of a match is the same whoever played it.
    let bots = "--bot random ".repeat(entrants);
    let more = peak_megabytes(&mut arena(folder, &format!("{bots} --matches 100")));
    let fewer = peak_megabytes(&mut arena(folder, &format!("{bots} --matches 10")));
    println!(
        "  memory for 100 matches a pair, and for 10: {more:.1} beside {fewer:.1} MB = {:.2}x",
        more / fewer
    );
}

/// Runs a command to its end. Its peak memory has to be polled, since it is gone once it exits.
fn peak_megabytes(command: &mut Command) -> f64 {
    let mut process = Process::start_discarding_output(command);
    let mut peak = 0.0;
    while let Some(so_far) = process.peak_megabytes() {
        peak = so_far;
        thread::sleep(Duration::from_millis(1));
    }
    process.wait_for_success();
    peak
}

/// The time for every pair of bots to play `matches` bare matches, one at a time on each core.
fn bare_seconds(bots: &[PathBuf], matches: usize) -> f64 {
    let mut pairs = Vec::new();
    for (index, one) in bots.iter().enumerate() {
        for two in &bots[..index] {
            pairs.push((one, two));
        }
    }
    let queue = Mutex::new(pairs.repeat(matches));
    let next_pair = || queue.lock().unwrap().pop();

    let started = Instant::now();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some((one, two)) = next_pair() {
                    bare_match(one, two);
                }
            });
        }
    });
    started.elapsed().as_secs_f64()
}

/// Passes each bot's lines to the other, with no checking, timing or scoring.
fn bare_match(one: &Path, two: &Path) {
    let mut one = BareBot::start(one);
    let mut two = BareBot::start(two);
    for _ in 0..ROUNDS {
        one.read_throw();
        two.read_throw();
        one.input.write_all(two.throw.as_bytes()).unwrap();
        two.input.write_all(one.throw.as_bytes()).unwrap();
    }
    drop(one.input);
    drop(two.input);
    assert!(one.child.wait().unwrap().success());
    assert!(two.child.wait().unwrap().success());
}

struct BareBot {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The line that the bot printed last.
    throw: String,
}

impl BareBot {
    fn start(path: &Path) -> Self {
        let mut child = Command::new(&*PYTHON)
            .arg(path)
            .env_remove("PYTHONUNBUFFERED")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            input: child.stdin.take().unwrap(),
            output: BufReader::new(child.stdout.take().unwrap()),
            throw: String::new(),
            child,
        }
    }

    fn read_throw(&mut self) {
        self.throw.clear();
        let length = self.output.read_line(&mut self.throw).unwrap();
        assert!(length > 0, "a bot stopped playing");
    }
}
